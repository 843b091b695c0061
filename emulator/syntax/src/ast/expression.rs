//! Expressions.
//!
//! Special syntax becomes the plain call that Postgres's grammar makes of it, in `pg_catalog` and
//! marked `sql_syntax`: `extract('year', x)`, `btrim`, `ltrim`, `rtrim`, `substring`, `position`,
//! `overlay`, `timezone`, `overlaps`, `normalize`, `is_normalized`, `like_escape`,
//! `similar_to_escape`. `LIKE` is the operator `~~` (`!~~`, `~~*`, `!~~*`), `SIMILAR TO` is `~`,
//! `!=` is `<>`, and `type 'text'` is a cast.

use super::{OrderBy, QualifiedName, Query, TypeName};

/// An expression and where Postgres would point at it: an operator's symbol, a call's name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub position: u32,
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Self {
        Self { kind, position: 0 }
    }
}

/// The kinds of expression. Parentheses leave no node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    Literal(Literal),
    /// `a`, `t.a`, `s.t.a`: a column, a whole row, or a PL/pgSQL variable and its fields.
    Column(Vec<String>),
    /// `*` (no qualifiers), `t.*` or `s.t.*`
    Star(Vec<String>),
    /// `$1` is 1.
    Parameter(u32),
    /// `DEFAULT`, which is valid only in `VALUES` of an insert and in `SET`.
    Default,
    /// `(base).field`
    Field {
        base: Box<Expr>,
        name: String,
    },
    /// `(base).*`
    AllFields(Box<Expr>),
    /// `base[1][2:3]`; adjacent subscripts share one node.
    Subscript {
        base: Box<Expr>,
        subscripts: Vec<Subscript>,
    },
    /// A prefix operator. A minus before a number is folded into the literal.
    Unary {
        operator: String,
        operand: Box<Expr>,
    },
    /// An infix operator. The schema in `OPERATOR(schema.+)` is dropped.
    Binary {
        operator: String,
        left: Box<Expr>,
        right: Box<Expr>,
    },
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Not(Box<Expr>),
    /// `operand IS [NOT] NULL | TRUE | FALSE | UNKNOWN | JSON`
    Is {
        operand: Box<Expr>,
        test: IsTest,
        negated: bool,
    },
    /// `left IS [NOT] DISTINCT FROM right`
    IsDistinct {
        left: Box<Expr>,
        right: Box<Expr>,
        negated: bool,
    },
    Between {
        operand: Box<Expr>,
        low: Box<Expr>,
        high: Box<Expr>,
        negated: bool,
        symmetric: bool,
    },
    /// `operand [NOT] IN (a, b)`
    InList {
        operand: Box<Expr>,
        list: Vec<Expr>,
        negated: bool,
    },
    /// `left operator ANY | ALL (array)`
    QuantifiedArray {
        left: Box<Expr>,
        operator: String,
        all: bool,
        array: Box<Expr>,
    },
    /// `left operator ANY | ALL (query)`. `IN (query)` is `= ANY`, and `NOT IN` is `Not` of that.
    QuantifiedQuery {
        left: Box<Expr>,
        operator: String,
        all: bool,
        query: Box<Query>,
    },
    Exists(Box<Query>),
    /// A scalar subquery.
    Subquery(Box<Query>),
    /// `ARRAY(query)`
    ArrayQuery(Box<Query>),
    /// `ARRAY[a, b]`, and each inner `[a, b]`.
    Array(Vec<Expr>),
    /// `ROW(a, b)` or `(a, b)`
    Row(Vec<Expr>),
    Case {
        operand: Option<Box<Expr>>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Box<Expr>>,
    },
    Cast {
        operand: Box<Expr>,
        ty: Box<TypeName>,
    },
    Collate {
        operand: Box<Expr>,
        collation: Box<QualifiedName>,
    },
    Call(Box<FunctionCall>),
    /// A form of SQL/JSON such as `JSON_ARRAY(...)`: its keyword, and the plain calls that it means.
    SqlJson {
        keyword: String,
        value: Box<Expr>,
    },
    /// `value FORMAT JSON`, perhaps with `ENCODING`.
    JsonFormat {
        value: Box<Expr>,
        has_encoding: bool,
    },
    JsonQuery(Box<super::JsonQuery>),
    Coalesce(Vec<Expr>),
    NullIf(Box<Expr>, Box<Expr>),
    Greatest(Vec<Expr>),
    Least(Vec<Expr>),
    /// `GROUPING(a, b)`
    Grouping(Vec<Expr>),
    /// `CURRENT_DATE`, `CURRENT_TIMESTAMP(3)`, `CURRENT_USER` and the like.
    SqlValue {
        function: SqlValue,
        precision: Option<u32>,
    },
    /// `WHERE CURRENT OF cursor`
    CurrentOf(String),
    /// Valid syntax that the engine does not run, by the name of its feature.
    Unsupported(String),
}

impl Default for ExprKind {
    fn default() -> Self {
        Self::Literal(Literal::Null)
    }
}

/// A constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Null,
    Bool(bool),
    /// An `integer` if it fits, else a `bigint`.
    Integer(i64),
    /// Any other number, in decimal, with its sign and exponent as written.
    Numeric(String),
    /// Of type `unknown`.
    String(String),
    /// `b0101` or `x1F`
    BitString(String),
}

/// What stands between one pair of brackets.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subscript {
    Index(Expr),
    Slice {
        lower: Option<Expr>,
        upper: Option<Expr>,
    },
}

/// The test of a postfix `IS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IsTest {
    Null,
    True,
    False,
    Unknown,
    Json { kind: JsonKind, unique_keys: bool },
}

/// What `IS JSON` asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JsonKind {
    Value,
    Scalar,
    Array,
    Object,
}

/// A function that is written without parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SqlValue {
    CurrentDate,
    CurrentTime,
    CurrentTimestamp,
    LocalTime,
    LocalTimestamp,
    CurrentRole,
    CurrentUser,
    User,
    SessionUser,
    CurrentCatalog,
    CurrentSchema,
}

impl SqlValue {
    /// The keyword, which is also the name of the result column.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::CurrentDate => "current_date",
            Self::CurrentTime => "current_time",
            Self::CurrentTimestamp => "current_timestamp",
            Self::LocalTime => "localtime",
            Self::LocalTimestamp => "localtimestamp",
            Self::CurrentRole => "current_role",
            Self::CurrentUser => "current_user",
            Self::User => "user",
            Self::SessionUser => "session_user",
            Self::CurrentCatalog => "current_catalog",
            Self::CurrentSchema => "current_schema",
        }
    }
}

/// A call of a function, an aggregate, a window function or a procedure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionCall {
    pub name: QualifiedName,
    pub args: Vec<Argument>,
    /// `count(*)`
    pub star: bool,
    pub distinct: bool,
    /// The last argument has `VARIADIC` before it.
    pub variadic: bool,
    /// From inside the parentheses, or from `WITHIN GROUP`.
    pub order_by: Vec<OrderBy>,
    pub within_group: bool,
    pub filter: Option<Expr>,
    pub over: Option<Over>,
    /// Written with keywords, as `EXTRACT(year FROM x)` is.
    pub sql_syntax: bool,
}

/// `value` or `name => value`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Argument {
    pub name: Option<String>,
    pub value: Expr,
}

impl From<Expr> for Argument {
    fn from(value: Expr) -> Self {
        Self { name: None, value }
    }
}

/// The window of a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Over {
    Named(String),
    Window(Box<Window>),
}

/// `([base] PARTITION BY ... ORDER BY ... frame)`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Window {
    pub base: Option<String>,
    pub partition_by: Vec<Expr>,
    pub order_by: Vec<OrderBy>,
    pub frame: Option<Frame>,
    pub position: u32,
}

/// A window frame. The parser has refused bounds that are in the wrong order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub units: FrameUnits,
    pub start: FrameBound,
    pub end: FrameBound,
    pub exclusion: FrameExclusion,
}

/// What a frame's offsets count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameUnits {
    Range,
    Rows,
    Groups,
}

/// One end of a frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FrameBound {
    UnboundedPreceding,
    Preceding(Expr),
    CurrentRow,
    Following(Expr),
    UnboundedFollowing,
}

/// `EXCLUDE ...`
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FrameExclusion {
    #[default]
    NoOthers,
    CurrentRow,
    Group,
    Ties,
}
