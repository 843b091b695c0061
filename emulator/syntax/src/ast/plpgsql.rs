//! PL/pgSQL. Positions count from the start of the function's body.

use super::{Expr, FetchDirection, PathStep, Sourced, Statement, TypeName, TypedName};

/// An expression as PL/pgSQL reads it. With `FROM` or another clause, it is a scalar subquery.
pub type Expression = Sourced<Expr>;

/// An embedded SQL statement, without its `INTO` clause.
pub type Sql = Sourced<Statement>;

/// A function's body or a `DO` block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Body {
    pub variable_conflict: VariableConflict,
    pub block: Block,
}

/// `#variable_conflict`: what a name means when both a variable and a column have it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum VariableConflict {
    #[default]
    Error,
    UseVariable,
    UseColumn,
}

/// `DECLARE ... BEGIN ... EXCEPTION ... END`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    pub label: Option<String>,
    pub declarations: Vec<Declaration>,
    pub steps: Vec<Step>,
    pub handlers: Vec<Handler>,
    /// The line of `BEGIN`, from 1.
    pub line: u32,
}

/// An entry of `DECLARE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Declaration {
    pub name: String,
    pub kind: DeclarationKind,
    pub line: u32,
    pub position: u32,
}

/// What a declaration declares.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DeclarationKind {
    Variable {
        ty: TypeName,
        constant: bool,
        not_null: bool,
        default: Option<Expression>,
    },
    /// `ALIAS FOR name`; a parameter is named `$1`.
    Alias(Vec<String>),
    Cursor {
        scroll: Option<bool>,
        parameters: Vec<TypedName>,
        query: Sql,
    },
}

/// `WHEN conditions THEN steps`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Handler {
    pub conditions: Vec<Condition>,
    pub steps: Vec<Step>,
}

/// An error condition's name, `others`, or the code in `SQLSTATE '23505'`.
pub type Condition = String;

/// A PL/pgSQL statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub kind: StepKind,
    pub line: u32,
    pub position: u32,
}

/// The kinds of PL/pgSQL statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StepKind {
    Block(Box<Block>),
    Assign {
        target: Target,
        value: Expression,
    },
    If {
        branches: Vec<(Expression, Vec<Step>)>,
        otherwise: Vec<Step>,
    },
    /// Without an operand, each branch has one expression: its condition.
    Case {
        operand: Option<Expression>,
        branches: Vec<(Vec<Expression>, Vec<Step>)>,
        otherwise: Option<Vec<Step>>,
    },
    Loop {
        label: Option<String>,
        kind: Box<LoopKind>,
        steps: Vec<Step>,
    },
    /// `EXIT`, or `CONTINUE` if `exit` is not set.
    Exit {
        exit: bool,
        label: Option<String>,
        when: Option<Expression>,
    },
    Return(Option<Expression>),
    ReturnNext(Option<Expression>),
    ReturnQuery(RowSource),
    Raise(Box<Raise>),
    Assert {
        condition: Expression,
        message: Option<Expression>,
    },
    /// An SQL statement or `EXECUTE`.
    Run {
        source: RowSource,
        into: Option<IntoClause>,
    },
    /// Holds the `SELECT` that `PERFORM` stands for.
    Perform(Sql),
    Diagnostics {
        stacked: bool,
        items: Vec<(Target, DiagnosticItem)>,
    },
    Open {
        cursor: Target,
        source: CursorSource,
    },
    /// `FETCH`, or `MOVE` if there are no targets.
    Fetch {
        cursor: Target,
        direction: FetchDirection<Expression>,
        targets: Vec<Target>,
    },
    Close(Target),
    Commit,
    Rollback,
    Null,
}

/// Something that is assigned to: a variable (`$1` for a parameter), with a label before it or
/// fields and subscripts after it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    pub name: String,
    pub path: Vec<PathStep>,
    pub position: u32,
}

/// `INTO [STRICT] targets`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntoClause {
    pub strict: bool,
    pub targets: Vec<Target>,
}

/// SQL that is written out, or built when it runs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RowSource {
    Static(Sql),
    Dynamic {
        command: Expression,
        using: Vec<Expression>,
    },
}

/// What `OPEN` opens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CursorSource {
    /// The query of a declared cursor, with its arguments.
    Bound(Vec<CursorArgument>),
    /// With whether it says `SCROLL` or `NO SCROLL`.
    For(RowSource, Option<bool>),
}

/// `value` or `name := value`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CursorArgument {
    pub name: Option<String>,
    pub value: Expression,
}

/// What drives a loop.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LoopKind {
    Forever,
    While(Expression),
    Integers {
        variable: String,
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
        variable: String,
        cursor: Target,
        args: Vec<CursorArgument>,
    },
    Elements {
        targets: Vec<Target>,
        slice: u32,
        array: Expression,
    },
}

/// `RAISE`. With nothing set, it raises again the error being handled.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Raise {
    pub level: RaiseLevel,
    pub condition: Option<Condition>,
    /// The parser has checked that it has one `%` for each argument.
    pub format: Option<String>,
    pub args: Vec<Expression>,
    pub options: Vec<(RaiseOption, Expression)>,
}

/// The severity of a `RAISE`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RaiseLevel {
    Debug,
    Log,
    Info,
    Notice,
    Warning,
    #[default]
    Exception,
}

/// An option of `RAISE ... USING`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RaiseOption {
    Errcode,
    Message,
    Detail,
    Hint,
    Column,
    Constraint,
    Datatype,
    Table,
    Schema,
}

/// An item of `GET [STACKED] DIAGNOSTICS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DiagnosticItem {
    RowCount,
    RoutineOid,
    Context,
    ReturnedSqlState,
    MessageText,
    ExceptionDetail,
    ExceptionHint,
    ExceptionContext,
    ColumnName,
    ConstraintName,
    DatatypeName,
    TableName,
    SchemaName,
}
