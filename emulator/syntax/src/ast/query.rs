//! `SELECT`, `VALUES` and what they read from.

use super::{Expr, OrderBy, QualifiedName, Statement, TypeName, Window};

/// A whole query. As in Postgres, `(SELECT ... LIMIT 1) ORDER BY a` is one query with both clauses.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Query {
    pub with: Option<With>,
    pub body: QueryBody,
    pub order_by: Vec<OrderBy>,
    /// `LIMIT ALL` is a null literal.
    pub limit: Option<Expr>,
    pub offset: Option<Expr>,
    pub with_ties: bool,
    pub locking: Vec<Locking>,
}

impl From<Select> for Query {
    fn from(select: Select) -> Self {
        Self {
            body: QueryBody::Select(Box::new(select)),
            ..Self::default()
        }
    }
}

/// What a query orders and limits. `TABLE t` is `SELECT * FROM t`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum QueryBody {
    Select(Box<Select>),
    Values(Vec<Vec<Expr>>),
    SetOperation {
        operator: SetOperator,
        all: bool,
        left: Box<Query>,
        right: Box<Query>,
    },
}

impl Default for QueryBody {
    fn default() -> Self {
        Self::Values(Vec::new())
    }
}

/// How two queries combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

/// One `SELECT`. With `INTO table`, the statement parses as `CREATE TABLE AS`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Select {
    pub distinct: Distinct,
    pub items: Vec<SelectItem>,
    pub from: Vec<FromItem>,
    pub filter: Option<Expr>,
    pub group_by: Vec<GroupItem>,
    /// `GROUP BY DISTINCT`
    pub group_distinct: bool,
    pub having: Option<Expr>,
    pub windows: Vec<(String, Window)>,
}

/// Which duplicates a `SELECT` drops.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Distinct {
    #[default]
    No,
    Rows,
    On(Vec<Expr>),
}

/// An entry of a select list or of `RETURNING`. `*` is an expression too.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SelectItem {
    pub expr: Expr,
    pub alias: Option<String>,
}

/// An entry of `GROUP BY`. `(a, b)` is a row expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum GroupItem {
    Expr(Expr),
    /// `()`
    Empty,
    Rollup(Vec<Expr>),
    Cube(Vec<Expr>),
    Sets(Vec<GroupItem>),
}

/// `WITH [RECURSIVE] ...`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct With {
    pub recursive: bool,
    pub ctes: Vec<Cte>,
}

/// A common table expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cte {
    pub name: String,
    pub columns: Vec<String>,
    pub materialized: Option<bool>,
    /// A query, `INSERT`, `UPDATE`, `DELETE` or `MERGE`.
    pub statement: Statement,
    pub search: Option<Search>,
    pub cycle: Option<Cycle>,
    pub position: u32,
}

/// `SEARCH DEPTH | BREADTH FIRST BY columns SET sequence`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Search {
    pub breadth_first: bool,
    pub columns: Vec<String>,
    pub sequence: String,
}

/// `CYCLE columns SET mark [TO found DEFAULT otherwise] USING path`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cycle {
    pub columns: Vec<String>,
    pub mark: String,
    pub found: Expr,
    pub otherwise: Expr,
    pub path: String,
}

/// An entry of `FROM`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FromItem {
    Table(TableRef),
    Subquery {
        query: Box<Query>,
        lateral: bool,
        alias: Option<Alias>,
    },
    Function(Box<FunctionSource>),
    Join(Box<Join>),
    Sample(Box<TableSample>),
    /// `XMLTABLE`
    Unsupported {
        feature: String,
        position: u32,
    },
}

/// `[ONLY] name [AS alias]`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TableRef {
    pub name: QualifiedName,
    pub only: bool,
    pub alias: Option<Alias>,
}

/// `table TABLESAMPLE method (args) [REPEATABLE (seed)]`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TableSample {
    pub table: TableRef,
    pub method: QualifiedName,
    pub args: Vec<Expr>,
    pub seed: Option<Expr>,
}

/// `AS name (columns)`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Alias {
    pub name: String,
    pub columns: Vec<String>,
}

/// A function in `FROM`, or several in `ROWS FROM (...)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct FunctionSource {
    pub functions: Vec<SourceFunction>,
    pub lateral: bool,
    pub ordinality: bool,
    pub alias: Option<Alias>,
}

/// One function of a [`FunctionSource`]. `unnest(a, b)` arrives as `unnest(a), unnest(b)`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SourceFunction {
    /// Mostly a call, but also `COALESCE(...)`, `CAST(...)`, `CURRENT_DATE` and the like.
    pub call: Expr,
    /// The column definition list, wherever it was written.
    pub columns: Vec<TypedName>,
}

/// `name type`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypedName {
    pub name: String,
    pub ty: TypeName,
}

/// Two joined items.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Join {
    pub kind: JoinKind,
    pub left: FromItem,
    pub right: FromItem,
    pub condition: JoinCondition,
    /// `(a JOIN b ON ...) AS alias`
    pub alias: Option<Alias>,
}

/// Which unmatched rows a join keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
}

/// How a join matches rows.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum JoinCondition {
    Cross,
    On(Expr),
    Using {
        columns: Vec<String>,
        alias: Option<String>,
    },
    Natural,
}

/// `FOR UPDATE [OF tables] [NOWAIT | SKIP LOCKED]`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Locking {
    pub strength: LockStrength,
    pub tables: Vec<QualifiedName>,
    pub wait: LockWait,
}

/// The kind of row lock, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockStrength {
    KeyShare,
    Share,
    NoKeyUpdate,
    Update,
}

/// What to do about a row that another transaction has locked. Of two, the later counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockWait {
    Wait,
    SkipLocked,
    NoWait,
}
