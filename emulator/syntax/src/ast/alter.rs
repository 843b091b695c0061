//! Changes to relations and types.

use super::{
    ColumnDef, Constraint, Expr, Identity, NamedOption, ObjectKind, PartitionBound, QualifiedName,
    RoleSpec, SequenceOption, Sourced, TypeName,
};

/// `ALTER TABLE | VIEW | MATERIALIZED VIEW | INDEX` with a list of actions, or `ALTER TYPE` on a
/// composite's attributes. A lone `OWNER TO` is an `AlterObject`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AlterTable {
    pub kind: ObjectKind,
    pub name: QualifiedName,
    pub if_exists: bool,
    pub only: bool,
    pub actions: Vec<TableAction>,
}

/// One action of [`AlterTable`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TableAction {
    AddColumn {
        column: ColumnDef,
        if_not_exists: bool,
    },
    DropColumn {
        name: String,
        if_exists: bool,
        cascade: bool,
    },
    AlterColumn {
        name: String,
        change: ColumnChange,
    },
    AddConstraint(Constraint),
    AlterConstraint {
        name: String,
        deferrable: bool,
        initially_deferred: bool,
    },
    ValidateConstraint(String),
    DropConstraint {
        name: String,
        if_exists: bool,
        cascade: bool,
    },
    RowSecurity(bool),
    ForceRowSecurity(bool),
    SetTriggers {
        which: TriggerSelection,
        mode: FiringMode,
    },
    SetRule {
        name: String,
        mode: FiringMode,
    },
    ReplicaIdentity(ReplicaIdentity),
    Owner(RoleSpec),
    SetOptions(Vec<NamedOption>),
    ResetOptions(Vec<String>),
    SetLogged(bool),
    AttachPartition {
        table: QualifiedName,
        bound: PartitionBound,
    },
    /// With whether it is `CONCURRENTLY`.
    DetachPartition(QualifiedName, bool),
    /// An index's `ATTACH PARTITION`.
    AttachIndex(QualifiedName),
    /// An index's `ALTER COLUMN number`.
    TuneKey(u32, Tuning),
    /// `CLUSTER ON index`, or `SET WITHOUT CLUSTER`.
    Cluster(Option<String>),
    /// Changes only where Postgres would keep the data: `SET TABLESPACE` and the like.
    Physical,
    Inherit(QualifiedName),
    NoInherit(QualifiedName),
    /// `OF type`, by the name of the feature.
    Unsupported(String),
}

/// The action of `ALTER COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ColumnChange {
    SetType {
        ty: TypeName,
        collation: Option<QualifiedName>,
        using: Option<Sourced<Expr>>,
    },
    SetDefault(Option<Sourced<Expr>>),
    SetNotNull(bool),
    SetExpression(Sourced<Expr>),
    DropExpression {
        if_exists: bool,
    },
    AddIdentity(Identity),
    AlterIdentity {
        always: Option<bool>,
        options: Vec<SequenceOption>,
    },
    DropIdentity {
        if_exists: bool,
    },
    Tune(Tuning),
}

/// How Postgres is to store or sample a column.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Tuning {
    /// -1 stands for `DEFAULT`.
    Statistics(i64),
    Storage(String),
    Compression(String),
    SetOptions(Vec<NamedOption>),
    ResetOptions(Vec<NamedOption>),
}

/// The triggers that `ENABLE TRIGGER` or `DISABLE TRIGGER` names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TriggerSelection {
    Named(String),
    All,
    User,
}

/// Under which `session_replication_role` a trigger or rule fires.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FiringMode {
    Origin,
    Replica,
    Always,
    Disabled,
}

/// `REPLICA IDENTITY ...`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ReplicaIdentity {
    Default,
    Full,
    Nothing,
    Index(String),
}

/// The action of `ALTER TYPE` on an enum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum EnumChange {
    AddValue {
        label: String,
        if_not_exists: bool,
        before: Option<String>,
        after: Option<String>,
    },
    RenameValue {
        from: String,
        to: String,
    },
}

/// The action of `ALTER DOMAIN`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DomainChange {
    SetDefault(Option<Sourced<Expr>>),
    SetNotNull(bool),
    AddConstraint(Constraint),
    DropConstraint { name: String, if_exists: bool },
    ValidateConstraint(String),
}
