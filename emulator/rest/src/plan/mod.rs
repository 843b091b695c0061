//! From a request's shape to the statements that answer it.

mod call;
mod estimate;
mod write;

use emulator_engine::catalog::Definition;
use emulator_engine::catalog::Oid;
use emulator_engine::{Access, Prepared};
use emulator_platform::Pace;
use emulator_syntax::ast::Statement;
use emulator_types::Type;

use crate::error::Result;
use crate::query;
use crate::query::resource::Node;
use crate::request::media::MediaType;
use crate::request::tree::Slot;
use crate::request::{Action, Shape};
use crate::schema::SchemaCache;

pub struct Plan {
    pub access: Access,
    pub statement: Prepared,
    pub count: Counting,
    /// What `count=planned` gives while the table is too small to have been analyzed.
    pub guess: Option<u64>,
    /// Finds a row that passes the request's filters, to explain an empty result.
    pub probe: Option<Prepared>,
    pub yields: Yield,
    /// For a function that returns a domain named after a media type, such as `"text/html"`.
    pub media: Option<MediaType>,
    /// What each row of the body fills, in the order of the statement's parameters.
    pub inputs: Vec<Input>,
    /// Of the table written.
    pub primary_key: Vec<String>,
    /// For PUT: each key column's input, if the body has it, and the value that the URL gives.
    pub put_key: Vec<(Option<usize>, Slot)>,
    /// A function's own `statement_timeout`, which must be set before the call starts.
    pub timeout: Option<String>,
    /// A function's own `default_transaction_isolation`, which the transaction begins with.
    pub isolation: Option<String>,
    pub pace: Pace,
}

/// Where the total for `Content-Range` comes from.
pub enum Counting {
    No,
    Separate(Box<Prepared>),
    /// A function must run only once, so the statement gives the total and then an array of rows.
    Together,
}

/// What the result is, which decides whether the body is an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yield {
    Rows,
    Row,
    Scalars,
    Scalar,
    Nothing,
}

/// A parameter that comes from the body.
pub struct Input {
    /// The position of its key in the payload; `None` takes the whole body.
    pub key: Option<usize>,
    pub ty: Type,
    pub typmod: i32,
    pub variadic: bool,
    /// What a row without the key takes under `Prefer: missing=default`.
    pub fallback: Option<Fallback>,
}

pub enum Fallback {
    Expression(Definition),
    Sequence(Oid),
}

impl Plan {
    pub fn new(cache: &SchemaCache, shape: &Shape) -> Result<Self> {
        match shape.target.action {
            Action::Read => Self::read(cache, shape),
            Action::CallByGet | Action::CallByPost => call::plan(cache, shape),
            _ => write::plan(cache, shape),
        }
    }

    fn of(access: Access, statement: Statement) -> Self {
        Self {
            access,
            statement: Prepared::new(statement),
            count: Counting::No,
            guess: None,
            probe: None,
            yields: Yield::Rows,
            media: None,
            inputs: Vec::new(),
            primary_key: Vec::new(),
            put_key: Vec::new(),
            timeout: None,
            isolation: None,
            pace: Pace::default(),
        }
    }

    fn read(cache: &SchemaCache, shape: &Shape) -> Result<Self> {
        let table = cache.table(&shape.schema, &shape.target.name)?;
        let root = Node::root(cache, shape, &table.name, Some(table))?;
        let mut plan = Self::of(Access::Read, query::statement(query::read::rows(&root)?));
        plan.probe = Some(Prepared::new(query::statement(query::source::any(&root))));
        if shape.counted {
            let count = Prepared::new(query::statement(query::source::count(&root)));
            plan.guess = estimate::unanalyzed_rows(&root);
            plan.count = Counting::Separate(Box::new(count));
        }
        Ok(plan)
    }
}
