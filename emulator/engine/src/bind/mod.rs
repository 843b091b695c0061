//! From a syntax tree to a typed plan: names, types, privileges, views and row security.
//!
//! `select name from pets where age > '3'` goes to `query`, then `select`. `from` finds `pets`
//! through `names`, and `relation` makes its scan, with `policy` putting the table's policies
//! directly on top. `expression` binds the condition: `column` finds `age` in the `scope`,
//! `operator` picks the comparison, and `coerce` reads `'3'` as an integer. What the statement
//! read and wrote is noted in `access`, and checked against the grants before it first runs.

mod access;
mod body;
mod collated;
mod compile;
mod context;
mod cursor;
mod definition;
mod deparse;
mod expression;
mod inheritance;
mod modify;
mod names;
mod origins;
mod policy;
mod probe;
mod query;
mod scope;
mod types;

use std::collections::BTreeSet;

use emulator_types::{Error, Result, Type};

pub(crate) use access::missing_grant_fix;
pub(crate) use body::{body_text, define_body};
pub(crate) use compile::{
    Bound, compile_call, compile_expression, compile_inlined, compile_statement,
    compile_visibility, describe_expression, describe_statement,
};
pub(crate) use context::Context;
pub(crate) use cursor::ROW_KEYS;
pub use definition::ViewColumn;
pub(crate) use definition::{define_expression, define_view, view_text};
pub(crate) use expression::coerce::conversion;
pub(crate) use expression::collation::{find_collation, result_collations};
pub(crate) use expression::column::{XMIN, unassigned_record};
pub(crate) use expression::support::{choose_support, is_binary_coercible, runnable};
pub(crate) use modify::target::{is_deletable, require_checkable, writable_columns};
pub(crate) use names::resolve_type;
pub(crate) use origins::sure_origins;
pub(crate) use policy::{Part, applicable, explain_guard};
pub(crate) use probe::{Source, compile_policy, compile_probes};
pub(crate) use query::locking::keywords as locking_keywords;
pub(crate) use types::{shape_of, type_name};

use crate::catalog::{Catalog, Oid, Use};
use crate::plan::{Derived, Expr, Guard, Op, Parameters, Program, RowMark, Slot};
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
    session: &'a dyn Context,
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
    /// The slots of each scan that policies filter.
    guarded: Vec<(Vec<Slot>, Guard)>,
    /// The tables under a locking clause whose query is still being bound.
    row_marks: Vec<RowMark>,
    /// The slots that may be keys of a sort or a grouping, and need a collation that SQL made.
    collated: Vec<(Slot, Derived)>,
    /// Whether any expression has been given a collation.
    has_collations: std::cell::Cell<bool>,
    /// The table that the next target stands for, in the place of the parent that it names.
    heir: Option<std::sync::Arc<crate::catalog::Relation>>,
    /// What stands for each parameter, in the body of a function that is being inlined.
    arguments: Vec<Expr>,
    /// Kept only for the printer.
    written: Option<deparse::Written>,
    depth: usize,
}

impl<'a> Binder<'a> {
    fn new(session: &'a dyn Context, purpose: Purpose, parameters: Parameters<'a>) -> Self {
        let mut scope = Scope::of_statement(session.current_role());
        if let Some(pins) = parameters.variables.and_then(|it| it.pins()) {
            scope.names = names::Names::Replay(pins.clone());
        }
        Self {
            session,
            catalog: session.catalog(),
            purpose,
            parameters,
            inferred: Vec::new(),
            scope,
            program: Program {
                reusable: true,
                ..Program::default()
            },
            accesses: Vec::new(),
            called: Vec::new(),
            uses: BTreeSet::new(),
            expanding: Vec::new(),
            guarded: Vec::new(),
            row_marks: Vec::new(),
            collated: Vec::new(),
            has_collations: false.into(),
            heir: None,
            arguments: Vec::new(),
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

    /// Adds the expression to `outputs` under a new slot, unless it already is a slot numbered
    /// `first` or higher.
    fn in_slot(
        &mut self,
        expr: Expr,
        first: Slot,
        outputs: &mut Vec<(Slot, Expr)>,
    ) -> (Slot, Expr) {
        if let Some(slot) = expr.as_slot().filter(|slot| *slot >= first) {
            self.note_collation(slot, &expr);
            return (slot, expr);
        }
        let slot = self.new_slot();
        self.note_collation(slot, &expr);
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
