//! Typed plans: what the binder makes and the executor runs.
//!
//! A running statement has one flat array of values. Every column of every table, subquery and
//! aggregate in it owns a [`Slot`] there. An operator gives a row by writing its slots and calling
//! its consumer, so a correlated subquery or a lateral join just reads the outer row's slots, and
//! a view or a policy is bound in place with no renumbering.

mod collation;
mod expr;
mod folding;
mod json;
mod lock;
mod modify;
mod node;
mod parameters;
mod scan;
mod session_function;
mod walk;
mod window;

use std::sync::{Arc, OnceLock};

use emulator_syntax::ast::LockMode;
use emulator_types::{RecordShape, Type};

pub use collation::*;
pub use expr::*;
pub use folding::*;
pub use json::JsonQuery;
pub use lock::*;
pub use modify::*;
pub use node::*;
pub use parameters::*;
pub use scan::*;
pub(crate) use session_function::*;
pub use window::*;

use crate::catalog::{Oid, PolicyCommand};
use crate::outcome::Column;

/// A place in a running statement's array of values.
pub type Slot = usize;

/// A bound statement or expression.
#[derive(Debug, Default)]
pub struct Program {
    pub plan: Plan,
    /// Evaluated for each row of `plan`.
    pub outputs: Vec<Expr>,
    pub columns: Arc<[Column]>,
    pub ctes: Vec<Cte>,
    pub slot_count: usize,
    pub subquery_count: usize,
    /// How many [`Op::Once`] values and [`Hashed`] tables a run keeps.
    pub once_count: usize,
    pub hashed_count: usize,
    /// The relations to lock before it runs.
    pub relations: Vec<(Oid, LockMode)>,
    /// The catalog's functions that it calls.
    pub called: Vec<Oid>,
    /// The command that writes or locks rows, if any part of the statement does.
    pub writes: Option<&'static str>,
    /// Whether it calls `set_config`.
    pub changes_settings: bool,
    /// Whether an UPDATE or DELETE in it has no WHERE, and which.
    pub unrestricted: Option<&'static str>,
    /// The parameter types that it was bound for.
    pub assumptions: Vec<Assumption>,
    /// Tests of the parameters' values that the planner went by, and whether each was true.
    pub premises: Vec<(Expr, bool)>,
    /// The tables whose rows its policies filter.
    pub guards: Vec<Guard>,
    /// For coverage, a query for each scan of those tables. They are made on first use.
    pub probes: OnceLock<Vec<Probe>>,
    /// False when it depends on more than the catalog, the role and the search path.
    pub reusable: bool,
    /// Whether the planner went by the size of a table.
    pub is_sized: bool,
    /// Whether it went by costs, as a table is large.
    pub is_costed: bool,
}

impl Program {
    /// The one output of a query that has no clause but its select list.
    pub fn only_expression(&self) -> Option<&Expr> {
        let ([output], Plan::Project { input, outputs }) = (&self.outputs[..], &self.plan) else {
            return None;
        };
        match (&**input, &outputs[..]) {
            (Plan::Unit, [(slot, expr)]) if output.as_slot() == Some(*slot) => Some(expr),
            _ => None,
        }
    }
}

/// How many of each a program has, so that a query which is bound to join it can number on.
#[derive(Clone, Copy)]
pub struct Numbering {
    pub slots: usize,
    pub ctes: usize,
    pub subqueries: usize,
}

/// The type that a parameter had when a program was bound.
#[derive(Clone, Debug, PartialEq)]
pub struct Assumption {
    pub parameter: usize,
    pub ty: Type,
    pub shape: Option<Arc<RecordShape>>,
}

/// For coverage: a query for the rows that a statement asks of one scan, before its policies filter
/// them. Each output row is a table row.
#[derive(Debug)]
pub struct Probe {
    pub guards: Vec<Guard>,
    pub asked: Program,
    /// The same with the policies in place.
    pub admitted: Program,
    /// Whether `asked` leaves out another scan's policies. It may then miss a row, such as one
    /// that is wanted for how few rows match it.
    pub meets_other_policies: bool,
}

/// One application of a table's policies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub table: Oid,
    pub role: Oid,
    pub command: PolicyCommand,
}
