//! A compiled body: the syntax tree with its names resolved and its SQL prepared.

use std::sync::Arc;

use emulator_syntax::ast::plpgsql::{DiagnosticItem, RaiseLevel, RaiseOption};
use emulator_syntax::ast::{FetchDirection, TypeName};
use emulator_types::{SqlState, Type};

use super::layout::Layouts;
use super::scope::Scope;
use crate::execute::{Prepared, PreparedExpression};

/// A variable's place in a frame. The function's parameters come first, in order.
pub type Slot = usize;

/// Numbers a block or loop by how many others enclose it.
pub type Level = usize;

pub struct Program {
    pub variables: Vec<Variable>,
    /// The first variable that is declared over another of its name.
    pub shadowing: Option<String>,
    /// `FOUND`. In a trigger, the `TG_` variables, `NEW` and `OLD` follow it.
    pub found: Slot,
    pub body: Step,
    pub layouts: Layouts,
}

pub struct Variable {
    pub name: String,
    pub ty: DeclaredType,
    pub constant: bool,
    pub not_null: bool,
    /// `GET DIAGNOSTICS` assigns to it.
    pub is_diagnosed: bool,
    pub line: u32,
}

/// Types are looked up when the function runs, as the catalog may differ from call to call.
pub enum DeclaredType {
    Fixed(Type),
    Named(TypeName),
    /// `variable%TYPE`
    SameAs {
        slot: Slot,
        array: bool,
    },
    /// That of the parameter in the same slot.
    Parameter,
    /// The function's result type, or a trigger's row type.
    Result,
}

pub struct Expression {
    pub prepared: PreparedExpression,
    /// For a row constructor, the fields that are literals of no type yet.
    pub untyped_fields: Vec<usize>,
    pub scope: Scope,
}

pub struct Sql {
    pub prepared: Prepared,
    pub scope: Scope,
    pub text: Arc<str>,
}

pub enum RowSource {
    Static(Sql),
    Dynamic {
        command: Expression,
        using: Vec<Expression>,
    },
}

pub struct Target {
    pub slot: Slot,
    pub path: Vec<PathStep>,
}

pub enum PathStep {
    Field(String),
    Indexes(Vec<Expression>),
    Slices(Vec<(Option<Expression>, Option<Expression>)>),
}

/// Where an error's context says that it happened.
#[derive(Clone, Copy)]
pub struct Location {
    pub line: u32,
    /// `at RAISE`, `during function entry`
    pub activity: &'static str,
}

pub struct Step {
    pub action: Action,
    pub location: Location,
}

pub enum Action {
    Block(Block),
    Assign {
        target: Target,
        value: Expression,
    },
    /// `IF` and `CASE`. The operand of a `CASE` is put in a slot that the conditions read.
    Branch {
        operand: Option<(Slot, Expression)>,
        branches: Vec<(Expression, Vec<Step>)>,
        otherwise: Option<Vec<Step>>,
    },
    Loop {
        level: Level,
        driver: Driver,
        steps: Vec<Step>,
    },
    Jump {
        flow: Flow,
        when: Option<Expression>,
    },
    Return(Option<Expression>),
    ReturnNext(Option<Expression>),
    ReturnQuery(RowSource),
    Raise(Raise),
    Reraise,
    Assert {
        condition: Expression,
        message: Option<Expression>,
    },
    Run {
        source: RowSource,
        into: Option<Destination>,
    },
    Perform(Sql),
    Call(ProcedureCall),
    Diagnostics {
        stacked: bool,
        items: Vec<(Target, DiagnosticItem)>,
    },
    Open(Opening),
    Fetch {
        cursor: Slot,
        direction: FetchDirection<Expression>,
        targets: Vec<Target>,
    },
    Close(Slot),
    EndTransaction {
        commit: bool,
    },
}

/// How a step ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Next,
    Exit(Level),
    Continue(Level),
    Return,
}

pub struct Block {
    pub level: Level,
    /// Each variable that it declares, with its default.
    pub declarations: Vec<(Slot, Option<Expression>)>,
    pub steps: Vec<Step>,
    pub handlers: Vec<Handler>,
    /// `SQLSTATE`, which `SQLERRM` follows, if there are handlers.
    pub error_variables: Slot,
}

pub struct Handler {
    /// `None` is `OTHERS`.
    pub conditions: Vec<Option<SqlState>>,
    pub steps: Vec<Step>,
}

pub enum Driver {
    Forever,
    While(Expression),
    Integers {
        slot: Slot,
        reverse: bool,
        from: Expression,
        to: Expression,
        by: Option<Expression>,
    },
    Rows {
        targets: Vec<Target>,
        source: RowSource,
    },
    Cursor {
        targets: Vec<Target>,
        opening: Opening,
    },
    Elements {
        targets: Vec<Target>,
        slice: usize,
        array: Expression,
    },
}

/// `INTO`
pub struct Destination {
    pub strict: bool,
    pub targets: Vec<Target>,
}

pub struct ProcedureCall {
    pub sql: Sql,
    pub procedure: String,
    /// Each argument's name, and the variable that it is, for the outputs to be written to.
    pub arguments: Vec<(Option<String>, Option<Target>)>,
}

/// What `OPEN` does: sets a declared cursor's parameters, then runs the query.
pub struct Opening {
    pub cursor: Slot,
    pub arguments: Vec<(Slot, Expression)>,
    pub scroll: Option<bool>,
    pub source: RowSource,
}

pub struct Raise {
    pub level: RaiseLevel,
    /// A code or the name of one.
    pub condition: Option<String>,
    pub format: Option<String>,
    pub args: Vec<Expression>,
    pub options: Vec<(RaiseOption, Expression)>,
}

impl From<Slot> for Target {
    fn from(slot: Slot) -> Self {
        Self {
            slot,
            path: Vec::new(),
        }
    }
}
