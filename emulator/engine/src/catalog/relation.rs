//! Relations: tables, views, sequences and composite types, with their columns.

use std::sync::Arc;

use emulator_types::Type;
use serde::{Deserialize, Serialize};

use super::{
    Acl, Constraint, ConstraintKind, Definition, ForeignKey, Index, KeySource, Oid, Origin, Policy,
    Rule, Trigger,
};

/// What a relation is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelationKind {
    #[default]
    Table,
    View,
    /// Stored like a table, and filled from its `query`.
    MaterializedView,
    Sequence,
    /// The fields of a type made by `CREATE TYPE ... AS (...)`.
    Composite,
    /// A relation of `pg_catalog` or `information_schema`, computed by the module `system`.
    System,
}

impl RelationKind {
    /// The noun that Postgres's messages use.
    pub fn noun(self) -> &'static str {
        match self {
            RelationKind::Table | RelationKind::System => "table",
            RelationKind::View => "view",
            RelationKind::MaterializedView => "materialized view",
            RelationKind::Sequence => "sequence",
            RelationKind::Composite => "composite type",
        }
    }
}

/// Anything that has columns.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Relation {
    pub oid: Oid,
    pub schema: Oid,
    pub name: String,
    pub kind: RelationKind,
    pub owner: Oid,
    pub acl: Acl,
    /// The identifiers of its row type and of arrays of that. Zero where it has none.
    pub row_type_oid: Oid,
    pub array_type_oid: Oid,
    /// The name of the array type, unless it is the relation's after an underscore.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub array_name: Option<String>,
    /// By position in a stored row. A dropped column stays, and a short row ends in NULLs.
    pub columns: Vec<Column>,
    /// Oldest first.
    pub indexes: Vec<Arc<Index>>,
    /// Oldest first.
    pub constraints: Vec<Arc<Constraint>>,
    /// In order of name, which is the order in which they fire.
    pub triggers: Vec<Arc<Trigger>>,
    /// In order of name.
    pub policies: Vec<Arc<Policy>>,
    pub rules: Vec<Arc<Rule>>,
    pub row_security: bool,
    pub force_row_security: bool,
    /// The query of a view or materialized view.
    pub query: Option<Definition>,
    /// A materialized view made or refreshed `WITH NO DATA`.
    pub unpopulated: bool,
    pub sequence: Option<Sequence>,
    pub partition_key: Option<PartitionKey>,
    pub partition: Option<Partition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inheritance: Option<Box<super::Inheritance>>,
    pub persistence: Persistence,
    pub replica_identity: ReplicaIdentity,
    /// Its `relfilenode` since Postgres would last have rewritten it. Before that, it is `oid`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_number: Option<Oid>,
    /// From `WITH (...)`, as written.
    pub options: Vec<(String, String)>,
    pub comment: Option<String>,
    /// The extension whose script made it.
    pub extension: Option<Oid>,
    pub origin: Option<Origin>,
}

/// A column of a relation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub typmod: i32,
    pub not_null: bool,
    pub dropped: bool,
    /// Gives a value of the column's type. An identity column has none.
    pub default: Option<Definition>,
    /// The expression of `GENERATED ALWAYS AS (...) STORED`, over the table's row.
    pub generated: Option<Definition>,
    pub identity: Option<Identity>,
    pub collation: Option<super::Collation>,
    #[serde(default)]
    pub acl: Acl,
    pub comment: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Box<Tuning>>,
}

/// How Postgres would store and sample a column. It has no effect here, but dumps keep it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    pub statistics: Option<i16>,
    /// As `attstorage`, where that is not the type's.
    pub storage: Option<char>,
    /// As `attcompression`.
    pub compression: Option<char>,
    pub options: Vec<(String, String)>,
}

impl Column {
    /// A nullable column with no default.
    pub fn new(name: impl Into<String>, ty: Type, typmod: i32) -> Column {
        Column {
            name: name.into(),
            ty,
            typmod,
            not_null: false,
            dropped: false,
            default: None,
            generated: None,
            identity: None,
            collation: None,
            acl: Acl::default(),
            comment: None,
            tuning: None,
        }
    }
}

/// `GENERATED ... AS IDENTITY`. Drawing from the sequence needs no privilege on it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Identity {
    pub always: bool,
    pub sequence: Oid,
}

/// The parameters of a sequence. Its current value is in the store.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sequence {
    #[serde(rename = "type")]
    pub ty: Type,
    pub start: i64,
    pub increment: i64,
    pub min: i64,
    pub max: i64,
    pub cache: i64,
    pub cycle: bool,
    /// The table and column position that it is dropped with.
    pub owned_by: Option<(Oid, usize)>,
}

/// `PARTITION BY`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PartitionKey {
    /// `range`, `list` or `hash`.
    pub strategy: String,
    pub keys: Vec<KeySource>,
    /// The same keys with their collations and operator classes. The first release kept none.
    #[serde(default)]
    pub in_full: Vec<super::IndexKey>,
}

/// `PARTITION OF`. The rows are kept in the root table, whose column positions a partition shares.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Partition {
    pub parent: Oid,
    /// Such as `FOR VALUES IN (1, 2)` or `DEFAULT`.
    pub bound: String,
    /// True of exactly those rows of the parent that belong here. Never NULL.
    pub condition: Definition,
}

/// How long a table lasts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Persistence {
    #[default]
    Permanent,
    Unlogged,
    Temporary(OnCommit),
}

/// What a commit does to a temporary table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnCommit {
    PreserveRows,
    DeleteRows,
    Drop,
}

/// Which old values a published update or delete carries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplicaIdentity {
    /// The primary key.
    #[default]
    Default,
    Full,
    Nothing,
    Index(Oid),
}

/// A view's `WITH CHECK OPTION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckOption {
    Local,
    Cascaded,
}

impl Relation {
    /// The type of its rows. For a sequence or system relation, that is `record`.
    pub fn row_type(&self) -> Type {
        match self.row_type_oid {
            0 => Type::RECORD,
            oid => Type(oid),
        }
    }

    /// Whether the store holds rows for it, under its own or its partition root's identifier.
    pub fn has_rows(&self) -> bool {
        matches!(
            self.kind,
            RelationKind::Table | RelationKind::MaterializedView
        )
    }

    /// Whether a publication can include it.
    pub fn is_publishable(&self) -> bool {
        self.kind == RelationKind::Table && self.persistence == Persistence::Permanent
    }

    /// The columns that are not dropped, each with its position.
    pub fn live_columns(&self) -> impl Iterator<Item = (usize, &Column)> {
        self.columns
            .iter()
            .enumerate()
            .filter(|(_, column)| !column.dropped)
    }

    /// The position of the column with this name.
    pub fn column_position(&self, name: &str) -> Option<usize> {
        self.columns
            .iter()
            .position(|column| !column.dropped && column.name == name)
    }

    /// The name of the column at a position.
    pub fn column_name(&self, position: usize) -> &str {
        self.columns.get(position).map_or("", |column| &column.name)
    }

    /// One of its indexes.
    pub fn index(&self, oid: Oid) -> Option<&Arc<Index>> {
        self.indexes.iter().find(|index| index.oid == oid)
    }

    /// The constraint with this name.
    pub fn constraint_named(&self, name: &str) -> Option<&Arc<Constraint>> {
        self.constraints
            .iter()
            .find(|constraint| constraint.name == name)
    }

    /// The primary key, unique or exclusion constraint that an index enforces.
    pub fn index_constraint(&self, index: Oid) -> Option<&Arc<Constraint>> {
        self.constraints
            .iter()
            .find(|constraint| constraint.index() == Some(index))
    }

    /// Its primary key.
    pub fn primary_key(&self) -> Option<&Arc<Constraint>> {
        let mut constraints = self.constraints.iter();
        constraints.find(|constraint| matches!(constraint.kind, ConstraintKind::PrimaryKey { .. }))
    }

    /// Its foreign keys, oldest first.
    pub fn foreign_keys(&self) -> impl Iterator<Item = (&Arc<Constraint>, &ForeignKey)> {
        let constraints = self.constraints.iter();
        constraints.filter_map(|constraint| Some((constraint, constraint.foreign_key()?)))
    }

    /// The identifiers of its indexes, constraints, triggers, policies and rules.
    pub fn parts(&self) -> impl Iterator<Item = Oid> {
        (self.indexes.iter().map(|index| index.oid))
            .chain(self.constraints.iter().map(|constraint| constraint.oid))
            .chain(self.triggers.iter().map(|trigger| trigger.oid))
            .chain(self.policies.iter().map(|policy| policy.oid))
            .chain(self.rules.iter().map(|rule| rule.oid))
    }

    fn option(&self, name: &str) -> Option<String> {
        let found = self.options.iter().find(|(option, _)| option == name);
        found.map(|(_, value)| value.to_ascii_lowercase())
    }

    fn is_on(&self, name: &str) -> bool {
        self.option(name)
            .is_some_and(|value| value == "on" || value.starts_with(['t', 'y', '1']))
    }

    /// Whether a view reads its tables as the caller, and not as its owner.
    pub fn security_invoker(&self) -> bool {
        self.is_on("security_invoker")
    }

    /// Whether a view's own conditions must run before a caller's.
    pub fn security_barrier(&self) -> bool {
        self.is_on("security_barrier")
    }

    /// A view's `WITH CHECK OPTION`.
    pub fn check_option(&self) -> Option<CheckOption> {
        match self.option("check_option")?.as_str() {
            "local" => Some(CheckOption::Local),
            _ => Some(CheckOption::Cascaded),
        }
    }
}
