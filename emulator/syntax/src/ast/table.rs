//! Definitions of tables, indexes, views, sequences and types.

use super::{Expr, NamedOption, QualifiedName, Query, Sourced, TypeName, TypedName};

/// `CREATE TABLE`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateTable {
    pub name: QualifiedName,
    pub if_not_exists: bool,
    pub persistence: Persistence,
    pub elements: Vec<TableElement>,
    pub inherits: Vec<QualifiedName>,
    pub partition_of: Option<(QualifiedName, PartitionBound)>,
    pub partition_by: Option<PartitionBy>,
    pub options: Vec<NamedOption>,
    pub on_commit: OnCommit,
}

/// How long a relation lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Persistence {
    #[default]
    Permanent,
    Unlogged,
    Temporary,
}

/// What a commit does to a temporary table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum OnCommit {
    #[default]
    PreserveRows,
    DeleteRows,
    Drop,
}

/// An entry between the parentheses of `CREATE TABLE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TableElement {
    Column(ColumnDef),
    /// A partition's `column [WITH OPTIONS] constraints`.
    ColumnOptions {
        name: String,
        constraints: Vec<Constraint>,
    },
    Constraint(Constraint),
    /// `including` has what is left after `ALL` and `EXCLUDING`: `"defaults"`, `"indexes"`, ...
    Like {
        table: QualifiedName,
        including: Vec<String>,
    },
}

/// A column with its constraints, in the order written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ColumnDef {
    pub name: String,
    pub ty: TypeName,
    pub collation: Option<QualifiedName>,
    pub tuning: Vec<super::Tuning>,
    pub constraints: Vec<Constraint>,
    pub position: u32,
}

/// A constraint of a column, a table or a domain.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub name: Option<String>,
    pub kind: ConstraintKind,
    pub deferrable: bool,
    pub initially_deferred: bool,
    pub not_valid: bool,
    pub position: u32,
}

/// What a constraint demands. On a column, a key's `columns` already name that column.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstraintKind {
    NotNull,
    Null,
    Default(Sourced<Expr>),
    /// `GENERATED ALWAYS AS (...) STORED`
    Generated(Sourced<Expr>),
    Identity(Identity),
    Check {
        expr: Sourced<Expr>,
        no_inherit: bool,
    },
    PrimaryKey(KeyConstraint),
    Unique(KeyConstraint),
    ForeignKey(ForeignKey),
    Exclude(Box<Exclusion>),
}

/// `GENERATED ALWAYS | BY DEFAULT AS IDENTITY (options)`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    pub always: bool,
    pub options: Vec<SequenceOption>,
}

/// The body of a primary key or a unique constraint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KeyConstraint {
    pub columns: Vec<String>,
    pub include: Vec<String>,
    pub nulls_not_distinct: bool,
    /// `USING INDEX name`, in place of `columns`.
    pub using_index: Option<String>,
    /// The `WITH (...)` of its index.
    pub options: Vec<NamedOption>,
}

/// `FOREIGN KEY` or `REFERENCES`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub table: QualifiedName,
    /// Empty for the primary key.
    pub referenced_columns: Vec<String>,
    pub match_full: bool,
    pub on_delete: ReferentialAction,
    /// The list in `ON DELETE SET NULL (columns)`.
    pub on_delete_columns: Vec<String>,
    pub on_update: ReferentialAction,
}

/// What happens to rows that refer to a changed key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ReferentialAction {
    #[default]
    NoAction,
    Restrict,
    Cascade,
    SetNull,
    SetDefault,
}

/// `EXCLUDE USING method (key WITH operator, ...) WHERE (predicate)`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Exclusion {
    pub method: Option<String>,
    pub elements: Vec<(IndexKey, String)>,
    pub include: Vec<String>,
    pub options: Vec<NamedOption>,
    pub predicate: Option<Sourced<Expr>>,
}

/// `PARTITION BY strategy (keys)`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PartitionBy {
    pub strategy: PartitionStrategy,
    pub keys: Vec<IndexKey>,
}

/// How rows are assigned to partitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartitionStrategy {
    Range,
    List,
    Hash,
}

/// `FOR VALUES ...` or `DEFAULT`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PartitionBound {
    Default,
    List(Vec<Sourced<Expr>>),
    Range {
        from: Vec<RangeBound>,
        to: Vec<RangeBound>,
    },
    Hash {
        modulus: i64,
        remainder: i64,
    },
}

/// One value of a range partition's bound.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RangeBound {
    MinValue,
    Value(Sourced<Expr>),
    MaxValue,
}

/// `CREATE TABLE AS`, `SELECT INTO` or `CREATE MATERIALIZED VIEW`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateTableAs {
    pub name: QualifiedName,
    pub materialized_view: bool,
    pub if_not_exists: bool,
    pub persistence: Persistence,
    pub columns: Vec<String>,
    pub options: Vec<NamedOption>,
    pub on_commit: OnCommit,
    pub query: Sourced<Query>,
    pub with_data: bool,
}

/// `CREATE INDEX`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateIndex {
    pub name: Option<String>,
    pub table: QualifiedName,
    /// `ON ONLY`: the partitions get no index.
    pub only: bool,
    pub unique: bool,
    pub concurrently: bool,
    pub if_not_exists: bool,
    pub method: Option<String>,
    pub keys: Vec<IndexKey>,
    pub include: Vec<String>,
    pub nulls_not_distinct: bool,
    pub options: Vec<NamedOption>,
    pub predicate: Option<Sourced<Expr>>,
}

/// A key of an index, a partitioned table or a conflict target.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct IndexKey {
    /// A plain column is an `ExprKind::Column` of one part; see [`IndexKey::column`].
    pub expr: Sourced<Expr>,
    pub collation: Option<QualifiedName>,
    pub operator_class: Option<QualifiedName>,
    pub class_options: Vec<NamedOption>,
    pub descending: bool,
    pub nulls_first: Option<bool>,
}

impl IndexKey {
    /// The column's name, if the key is a plain column.
    pub fn column(&self) -> Option<&str> {
        match &self.expr.node.kind {
            super::ExprKind::Column(parts) if parts.len() == 1 => Some(&parts[0]),
            _ => None,
        }
    }
}

/// `CREATE VIEW`. A `RECURSIVE` view arrives with its query inside `WITH RECURSIVE`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateView {
    pub name: QualifiedName,
    pub or_replace: bool,
    pub temporary: bool,
    pub columns: Vec<String>,
    /// `WITH CHECK OPTION` arrives here, as `check_option` = `cascaded` or `local`.
    pub options: Vec<NamedOption>,
    pub query: Sourced<Query>,
}

/// `CREATE SEQUENCE`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateSequence {
    pub name: QualifiedName,
    pub if_not_exists: bool,
    pub persistence: Persistence,
    pub options: Vec<SequenceOption>,
}

/// An option of a sequence or an identity column. `None` is the `NO ...` form.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SequenceOption {
    As(TypeName),
    Increment(i64),
    MinValue(Option<i64>),
    MaxValue(Option<i64>),
    Start(i64),
    Restart(Option<i64>),
    Cache(i64),
    Cycle(bool),
    Logged(bool),
    /// A table and its column, or `NONE`.
    OwnedBy(Option<(QualifiedName, String)>),
    SequenceName(QualifiedName),
}

/// `CREATE TYPE`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CreateType {
    pub name: QualifiedName,
    pub definition: TypeDefinition,
}

/// What a new type is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeDefinition {
    Enum(Vec<String>),
    /// Each field with its collation.
    Composite(Vec<(TypedName, Option<QualifiedName>)>),
    Range {
        subtype: TypeName,
    },
}

/// `CREATE DOMAIN`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreateDomain {
    pub name: QualifiedName,
    pub ty: TypeName,
    pub collation: Option<QualifiedName>,
    pub constraints: Vec<Constraint>,
}
