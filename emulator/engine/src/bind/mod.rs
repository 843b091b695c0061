//! From a syntax tree to a typed plan: names, types, privileges, views and row security.
//!
//! `select name from pets where age > '3'` goes to `query`, then `select`. `from` finds `pets`
//! through `names`, and `relation` makes its scan, with `policy` putting the table's policies
//! directly on top. `expression` binds the condition: `column` finds `age` in the `scope`,
//! `operator` picks the comparison, and `coerce` reads `'3'` as an integer. What the statement
//! read and wrote is noted in `access`, and checked against the grants before it first runs.

mod access;
mod aggregate;
mod assignment;
mod call;
mod coerce;
mod column;
mod compile;
mod conflict;
mod cte;
mod cursor;
mod definition;
mod deparse;
mod expression;
mod filter;
mod from;
mod grouping;
mod hypothetical;
mod insert;
mod locking;
mod merge;
mod names;
mod operator;
mod output;
mod overload;
mod policy;
mod query;
mod recursion;
mod relation;
mod sample;
mod scope;
mod select;
pub mod session_function;
mod subquery;
mod subscript;
mod target;
mod types;
mod update;
mod visibility;
mod window;

use std::collections::BTreeSet;

use emulator_types::{Error, Result, Type};

pub use coerce::can_assign;
pub(crate) use coerce::conversion;
pub(crate) use column::unassigned_record;
pub use compile::resolve_call;
pub(crate) use compile::{
    compile_expression, compile_statement, describe_expression, describe_statement,
};
pub(crate) use cursor::ROW_KEYS;
pub(crate) use definition::view_text;
pub use definition::{Definition, DefinitionKind, Use, ViewColumn, define_expression, define_view};
pub use names::resolve_type;
pub(crate) use policy::explain_guard;
pub use session_function::{SessionBody, SessionFunction};
pub use target::writable_columns;
pub(crate) use types::{shape_of, type_name};
pub use visibility::RowVisibility;

use crate::Session;
use crate::catalog::{Catalog, Oid};
use crate::plan::{Expr, Op, Program, Slot};
use crate::prepared::Parameters;
use access::Access;
use scope::Scope;

/// How deep expressions, subqueries, views and policies may nest, all together.
const MAX_DEPTH: usize = 1000;

/// What the result of binding is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Run,
    /// As `Run`, but parameters need no values.
    Describe,
    /// Only the names and types matter, so views and policies are not expanded.
    Define,
}

/// The state of binding one statement.
struct Binder<'a> {
    session: &'a Session,
    catalog: &'a Catalog,
    purpose: Purpose,
    parameters: Parameters<'a>,
    /// The type that each untyped parameter was first read as.
    inferred: Vec<Type>,
    scope: Scope,
    program: Program,
    accesses: Vec<Access>,
    /// The functions that the current role must be allowed to execute.
    called: Vec<Oid>,
    uses: BTreeSet<Use>,
    /// The views and the tables' policies that are being expanded.
    expanding: Vec<Oid>,
    subquery_count: usize,
    /// Kept only for the printer.
    written: Option<deparse::Written>,
    depth: usize,
}

impl<'a> Binder<'a> {
    fn new(session: &'a Session, purpose: Purpose, parameters: Parameters<'a>) -> Self {
        Self {
            session,
            catalog: session.catalog(),
            purpose,
            parameters,
            inferred: Vec::new(),
            scope: Scope::of_statement(session.current_role()),
            program: Program {
                reusable: true,
                ..Program::default()
            },
            accesses: Vec::new(),
            called: Vec::new(),
            uses: BTreeSet::new(),
            expanding: Vec::new(),
            subquery_count: 0,
            written: None,
            depth: 0,
        }
    }

    fn new_slot(&mut self) -> Slot {
        self.program.slot_count += 1;
        self.program.slot_count - 1
    }

    fn new_slots(&mut self, count: usize) -> Vec<Slot> {
        (0..count).map(|_| self.new_slot()).collect()
    }

    /// Gives the expression a slot, unless it is one that was made at or after `first`.
    fn in_slot(
        &mut self,
        expr: Expr,
        first: Slot,
        outputs: &mut Vec<(Slot, Expr)>,
    ) -> (Slot, Expr) {
        if let Some(slot) = expr.as_slot().filter(|slot| *slot >= first) {
            return (slot, expr);
        }
        let slot = self.new_slot();
        let reference = expr.like(Op::Slot(slot), Vec::new());
        outputs.push((slot, expr));
        (slot, reference)
    }

    /// Runs one level of recursion.
    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::too_deep());
        }
        self.session.check_interrupt()?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn type_name(&self, ty: Type) -> String {
        type_name(self.session, ty)
    }
}
