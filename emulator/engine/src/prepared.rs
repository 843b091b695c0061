//! Statements that are parsed once, and bound once for each catalog, role and search path.

use emulator_syntax::ast;
use emulator_types::{Result, Type, Value};

use crate::{Outcome, Session};

/// What a name means when both a column and a variable have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameConflict {
    Error,
    UseColumn,
    UseVariable,
}

/// The names of a function's variables, as one statement of its body sees them.
pub trait Variables {
    /// The parameter that a name's leading parts stand for, and how many parts that took: 1 for
    /// `name`, 2 for `label.name`. The binder reads further parts as fields.
    fn resolve(&self, parts: &[String]) -> Option<(usize, usize)>;

    fn on_conflict(&self) -> NameConflict;
}

/// The values of `$1`, `$2`, ... and of a function's variables, which are further parameters.
#[derive(Clone, Copy, Default)]
pub struct Parameters<'a> {
    pub values: &'a [Value],
    /// Declared types. Where there is none, or `UNKNOWN`, the value decides, and text is an
    /// untyped literal. A `RECORD` has the fields of the value that it holds.
    pub types: &'a [Type],
    pub variables: Option<&'a dyn Variables>,
}

impl<'a> From<&'a [Value]> for Parameters<'a> {
    fn from(values: &'a [Value]) -> Self {
        Self { values, ..Self::default() }
    }
}

/// What a statement takes and gives.
#[derive(Clone, Debug)]
pub struct Description {
    pub parameters: Vec<Type>,
    /// Empty unless it returns rows.
    pub columns: std::sync::Arc<[crate::Column]>,
}

/// A statement with its cache of plans. It may be shared between threads and sandboxes.
#[derive(Debug)]
pub struct Prepared {
    statement: ast::Statement,
}

impl Prepared {
    /// Takes any statement; only queries and DML can be given to [`Self::execute`].
    pub fn new(statement: ast::Statement) -> Self {
        Self { statement }
    }

    pub fn statement(&self) -> &ast::Statement {
        &self.statement
    }

    /// Runs a query or DML statement inside the session's open transaction.
    pub(crate) fn execute(&self, session: &mut Session, parameters: Parameters) -> Result<Outcome> {
        todo!()
    }

    /// As [`Self::execute`], but a query stops after `limit` rows.
    pub(crate) fn execute_limited(&self, session: &mut Session, parameters: Parameters, limit: usize) -> Result<Outcome> {
        todo!()
    }

    /// Binds a query or DML statement without running it or checking privileges. Values may be
    /// missing.
    pub fn describe(&self, session: &mut Session, parameters: Parameters) -> Result<Description> {
        todo!()
    }
}

/// An expression with its cache of plans.
#[derive(Debug)]
pub struct PreparedExpression {
    expr: ast::Expr,
}

impl PreparedExpression {
    pub fn new(expr: ast::Expr) -> Self {
        Self { expr }
    }

    /// Its value and type. An untyped literal gives text of type `UNKNOWN`.
    pub(crate) fn evaluate(&self, session: &mut Session, parameters: Parameters) -> Result<(Value, Type)> {
        todo!()
    }

    /// Binds it without running it, and gives its type.
    pub(crate) fn describe(&self, session: &mut Session, parameters: Parameters) -> Result<Type> {
        todo!()
    }
}
