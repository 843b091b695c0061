//! Statements that apply to many kinds of object, and publications.

use super::{Expr, FunctionSignature, NamedOption, QualifiedName, RoleSpec, Sourced, TypeName};

/// A kind of object that the catalog can hold. Statements on other kinds are `Unsupported`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    Table,
    View,
    MaterializedView,
    Index,
    Sequence,
    Type,
    Domain,
    Function,
    Procedure,
    Routine,
    Schema,
    Extension,
    Publication,
    Role,
    Database,
    Language,
    EventTrigger,
    Column,
    Constraint,
    DomainConstraint,
    Trigger,
    Policy,
    Rule,
    Aggregate,
    Operator,
    Cast,
    Collation,
    SearchConfiguration,
    SearchDictionary,
}

impl ObjectKind {
    /// The kind as it stands in a command tag: `MATERIALIZED VIEW`.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Table => "TABLE",
            Self::View => "VIEW",
            Self::MaterializedView => "MATERIALIZED VIEW",
            Self::Index => "INDEX",
            Self::Sequence => "SEQUENCE",
            Self::Type => "TYPE",
            Self::Domain => "DOMAIN",
            Self::Function => "FUNCTION",
            Self::Procedure => "PROCEDURE",
            Self::Routine => "ROUTINE",
            Self::Schema => "SCHEMA",
            Self::Extension => "EXTENSION",
            Self::Publication => "PUBLICATION",
            Self::Role => "ROLE",
            Self::Database => "DATABASE",
            Self::Language => "LANGUAGE",
            Self::EventTrigger => "EVENT TRIGGER",
            Self::Column => "COLUMN",
            Self::Constraint | Self::DomainConstraint => "CONSTRAINT",
            Self::Trigger => "TRIGGER",
            Self::Policy => "POLICY",
            Self::Rule => "RULE",
            Self::Aggregate => "AGGREGATE",
            Self::Operator => "OPERATOR",
            Self::Cast => "CAST",
            Self::Collation => "COLLATION",
            Self::SearchConfiguration => "TEXT SEARCH CONFIGURATION",
            Self::SearchDictionary => "TEXT SEARCH DICTIONARY",
        }
    }
}

/// An object's name. Its [`ObjectKind`] decides the variant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ObjectName {
    /// A schema, extension, publication, role, database, language or event trigger.
    Global(String),
    /// A table, view, materialized view, index or sequence.
    Relation(QualifiedName),
    /// A type or a domain.
    Type(TypeName),
    /// A function, procedure, routine or aggregate.
    Function(FunctionSignature),
    /// An operator, a cast, a collation, or a text search configuration or dictionary.
    Auxiliary(Box<super::AuxiliaryName>),
    /// A column, constraint, trigger, policy or rule, with its relation, type or domain.
    Member { parent: QualifiedName, name: String },
}

/// `DROP kind names`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DropObjects {
    pub kind: ObjectKind,
    pub names: Vec<ObjectName>,
    pub if_exists: bool,
    pub cascade: bool,
    pub concurrently: bool,
}

/// `ALTER kind name RENAME TO | SET SCHEMA | OWNER TO`, and the renaming of a member.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AlterObject {
    pub kind: ObjectKind,
    pub name: ObjectName,
    pub if_exists: bool,
    pub only: bool,
    pub change: ObjectChange,
}

/// What [`AlterObject`] changes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ObjectChange {
    Rename(String),
    /// Also `RENAME ATTRIBUTE` of a composite type.
    RenameColumn {
        from: String,
        to: String,
    },
    RenameConstraint {
        from: String,
        to: String,
    },
    SetSchema(String),
    Owner(RoleSpec),
}

/// `CREATE PUBLICATION`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct CreatePublication {
    pub name: String,
    pub all_tables: bool,
    pub objects: Vec<PublicationObject>,
    pub options: Vec<NamedOption>,
}

/// What a publication lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PublicationObject {
    Table {
        name: QualifiedName,
        columns: Vec<String>,
        filter: Option<Sourced<Expr>>,
    },
    /// `None` is `CURRENT_SCHEMA`.
    Schema(Option<String>),
}

/// The action of `ALTER PUBLICATION`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PublicationChange {
    Add(Vec<PublicationObject>),
    Set(Vec<PublicationObject>),
    Drop(Vec<PublicationObject>),
    Options(Vec<NamedOption>),
}
