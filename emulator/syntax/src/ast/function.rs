//! Definitions of functions, procedures, triggers and rules.

use super::{Expr, QualifiedName, SetVariable, Sourced, Statement, TypeName};

/// `CREATE FUNCTION` or `CREATE PROCEDURE`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateFunction {
    pub name: QualifiedName,
    pub or_replace: bool,
    pub procedure: bool,
    /// The columns of `RETURNS TABLE` come last, in the mode `Table`.
    pub parameters: Vec<Parameter>,
    /// `None` without `RETURNS`, and for `RETURNS TABLE`.
    pub returns: Option<TypeName>,
    /// `RETURNS SETOF` or `RETURNS TABLE`
    pub returns_set: bool,
    pub language: Option<String>,
    pub body: Option<FunctionBody>,
    pub options: Vec<FunctionOption>,
}

/// A function's parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub name: Option<String>,
    pub mode: ParameterMode,
    pub ty: TypeName,
    pub default: Option<Sourced<Expr>>,
}

/// Which way a parameter's value travels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ParameterMode {
    #[default]
    In,
    Out,
    InOut,
    Variadic,
    Table,
}

/// A function's code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FunctionBody {
    /// `AS 'text'`. `position` is where the text starts, after the opening quote.
    Text {
        text: String,
        position: u32,
        lines_before: u32,
    },
    /// `RETURN expr` or `BEGIN ATOMIC ... END`. The text is an ordinary SQL function's body:
    /// `RETURN x` is written there as `SELECT x`.
    Standard(StandardBody),
}

/// An option of `CREATE FUNCTION` or `ALTER FUNCTION`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FunctionOption {
    Volatility(Volatility),
    Strict(bool),
    SecurityDefiner(bool),
    Leakproof(bool),
    /// `safe`, `restricted` or `unsafe`
    Parallel(String),
    Cost(String),
    Rows(String),
    Set(SetVariable),
    ResetAll,
    Window,
}

/// What a function promises about its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Volatility {
    Immutable,
    Stable,
    Volatile,
}

/// A function as `DROP`, `ALTER`, `GRANT` and `COMMENT` name it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionSignature {
    pub name: QualifiedName,
    /// The types of the input parameters; `None` without parentheses.
    pub args: Option<Vec<TypeName>>,
    /// Whether any parameter says `IN`, `OUT` or the like.
    pub has_modes: bool,
}

/// `CREATE [CONSTRAINT] TRIGGER`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateTrigger {
    pub name: String,
    pub or_replace: bool,
    pub constraint: bool,
    pub table: QualifiedName,
    /// The other table of a constraint trigger.
    pub from: Option<QualifiedName>,
    pub timing: TriggerTiming,
    pub events: Vec<TriggerEvent>,
    /// `UPDATE OF columns`
    pub update_columns: Vec<String>,
    pub for_each_row: bool,
    pub deferrable: bool,
    pub initially_deferred: bool,
    pub old_table: Option<String>,
    pub new_table: Option<String>,
    pub when: Option<Sourced<Expr>>,
    pub function: QualifiedName,
    pub args: Vec<String>,
}

/// When a trigger fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TriggerTiming {
    #[default]
    Before,
    After,
    InsteadOf,
}

/// What fires a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TriggerEvent {
    Insert,
    Update,
    Delete,
    Truncate,
}

/// `CREATE EVENT TRIGGER`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateEventTrigger {
    pub name: String,
    pub event: String,
    /// `WHEN TAG IN (...)`
    pub tags: Vec<String>,
    pub function: QualifiedName,
}

/// `CREATE RULE`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CreateRule {
    pub name: String,
    pub or_replace: bool,
    pub table: QualifiedName,
    /// Never `All`.
    pub event: super::Command,
    pub condition: Option<Sourced<Expr>>,
    pub instead: bool,
    /// Empty for `NOTHING`.
    pub actions: Vec<Sourced<Statement>>,
}

/// `RETURN expression`, or `BEGIN ATOMIC ... END`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StandardBody {
    pub is_atomic: bool,
    /// Each with whether it is a `RETURN`, which stands here as a `SELECT`.
    pub statements: Vec<(bool, Statement)>,
    /// The text of those statements.
    pub runnable: String,
    pub written: String,
}

impl Statement {
    /// Whether it is a query or changes rows.
    pub fn is_bindable(&self) -> bool {
        matches!(
            self,
            Self::Query(_) | Self::Insert(_) | Self::Update(_) | Self::Delete(_) | Self::Merge(_)
        )
    }
}
