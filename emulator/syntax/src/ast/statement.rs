//! Statements, and the nodes of those that act on the session.

use super::*;

/// One SQL statement.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    Query(Box<Query>),
    Insert(Box<Insert>),
    Update(Box<Update>),
    Delete(Box<Delete>),
    Merge(Box<Merge>),

    Transaction(Transaction),
    Set(SetVariable),
    /// `RESET name` is a `Set` to the default.
    ResetAll,
    /// `SET CONSTRAINTS`; no names means `ALL`.
    SetConstraints {
        names: Vec<QualifiedName>,
        deferred: bool,
    },
    /// `SHOW ALL` has the name `all`.
    Show(String),
    /// `all`, `plans`, `sequences` or `temp`
    Discard(String),
    Copy(Box<CopyStatement>),
    /// `position` is where the body starts, after the opening quote.
    Do {
        language: Option<String>,
        body: String,
        position: u32,
    },
    Call(Box<FunctionCall>),
    Prepare {
        name: String,
        types: Vec<TypeName>,
        statement: Box<Sourced<Statement>>,
    },
    Execute {
        name: String,
        args: Vec<Expr>,
        /// `CREATE TABLE ... AS EXECUTE`, as yet without its query.
        into: Option<Box<CreateTableAs>>,
    },
    /// `None` is `ALL`.
    Deallocate(Option<String>),
    DeclareCursor {
        name: String,
        scroll: Option<bool>,
        hold: bool,
        query: Box<Query>,
    },
    /// `FETCH`, or `MOVE` if `discard` is set.
    Fetch {
        cursor: String,
        direction: FetchDirection<i64>,
        discard: bool,
    },
    /// `None` is `ALL`.
    CloseCursor(Option<String>),
    Listen(String),
    /// `None` is `*`.
    Unlisten(Option<String>),
    Notify {
        channel: String,
        payload: Option<String>,
    },
    Explain {
        options: Vec<NamedOption>,
        statement: Box<Statement>,
    },

    CreateDatabase {
        name: String,
        /// A value of `None` is `DEFAULT`.
        options: Vec<NamedOption>,
    },
    DropDatabase {
        name: String,
        if_exists: bool,
        force: bool,
    },
    CreateSchema {
        name: Option<String>,
        if_not_exists: bool,
        owner: Option<RoleSpec>,
        elements: Vec<Statement>,
    },
    CreateTable(Box<CreateTable>),
    CreateTableAs(Box<CreateTableAs>),
    CreateIndex(Box<CreateIndex>),
    CreateView(Box<CreateView>),
    CreateSequence(Box<CreateSequence>),
    CreateType(Box<CreateType>),
    CreateDomain(Box<CreateDomain>),
    CreateFunction(Box<CreateFunction>),
    CreateTrigger(Box<CreateTrigger>),
    CreateEventTrigger(Box<CreateEventTrigger>),
    CreateRule(Box<CreateRule>),
    Auxiliary(Box<AuxiliaryStatement>),
    CreatePolicy(Box<CreatePolicy>),
    CreatePublication(Box<CreatePublication>),
    CreateExtension {
        name: String,
        if_not_exists: bool,
        schema: Option<String>,
        version: Option<String>,
        cascade: bool,
    },
    CreateRole {
        name: String,
        options: Vec<RoleOption>,
    },

    AlterObject(Box<AlterObject>),
    AlterTable(Box<AlterTable>),
    AlterSequence {
        name: QualifiedName,
        if_exists: bool,
        options: Vec<SequenceOption>,
    },
    AlterEnum {
        name: QualifiedName,
        change: EnumChange,
    },
    AlterDomain {
        name: QualifiedName,
        change: Box<DomainChange>,
    },
    AlterFunction {
        kind: ObjectKind,
        function: FunctionSignature,
        options: Vec<FunctionOption>,
    },
    AlterPolicy(Box<AlterPolicy>),
    AlterPublication {
        name: String,
        change: PublicationChange,
    },
    AlterEventTrigger {
        name: String,
        mode: FiringMode,
    },
    /// `ALTER EXTENSION name UPDATE [TO version]`
    UpdateExtension(String, Option<String>),
    AlterRole {
        role: RoleSpec,
        options: Vec<RoleOption>,
    },
    /// `ALTER ROLE ... SET` or `ALTER DATABASE ... SET`. No `setting` means `RESET ALL`.
    AlterSettings {
        role: Option<RoleSpec>,
        database: Option<String>,
        setting: Option<SetVariable>,
    },

    Drop(Box<DropObjects>),
    DropOwned {
        roles: Vec<RoleSpec>,
        cascade: bool,
    },
    ReassignOwned {
        roles: Vec<RoleSpec>,
        to: RoleSpec,
    },
    /// Also `ALTER DEFAULT PRIVILEGES`.
    Grant(Box<Grant>),
    GrantRole(Box<GrantRole>),
    Comment {
        kind: ObjectKind,
        name: Box<ObjectName>,
        text: Option<String>,
    },
    Truncate {
        tables: Vec<QualifiedName>,
        /// Those of them that have `ONLY` before them.
        only: Vec<QualifiedName>,
        restart_identity: bool,
        cascade: bool,
    },
    RefreshMaterializedView {
        name: QualifiedName,
        concurrently: bool,
        with_data: bool,
    },
    Lock {
        /// Each with whether `ONLY` is before it.
        tables: Vec<(QualifiedName, bool)>,
        mode: LockMode,
        nowait: bool,
    },
    Reindex(Reindex),
    /// `VACUUM`, `ANALYZE`, `CLUSTER`, `CHECKPOINT` or `CREATE STATISTICS`: no effect on
    /// answers, but the relations must exist.
    Maintenance {
        /// The one that `CLUSTER` names.
        index: Option<String>,
        tag: &'static str,
        relations: Vec<QualifiedName>,
        /// For each relation, the columns that are listed after it.
        columns: Vec<Vec<String>>,
        /// The lock that Postgres takes on each.
        mode: LockMode,
    },

    /// Valid syntax that the engine does not run, by name: `CREATE SERVER`.
    Unsupported(String),
}

/// A statement of a text, and where it lies in that text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ParsedStatement {
    pub statement: Statement,
    /// Byte offsets, without the semicolon.
    pub span: std::ops::Range<usize>,
}

/// `REINDEX`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reindex {
    pub scope: ReindexScope,
    pub concurrently: bool,
}

/// What a [`Reindex`] names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ReindexScope {
    Index(QualifiedName),
    Table(QualifiedName),
    Schema(String),
    Database(Option<String>),
    System(Option<String>),
}

/// Transaction control.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Transaction {
    /// `BEGIN`, or `START TRANSACTION` if `start` is set.
    Begin {
        modes: TransactionModes,
        start: bool,
    },
    Commit {
        chain: bool,
    },
    Rollback {
        chain: bool,
    },
    Savepoint(String),
    Release(String),
    RollbackTo(String),
    /// `SET TRANSACTION`, or `SET SESSION CHARACTERISTICS AS TRANSACTION` if `session` is set.
    SetModes {
        modes: TransactionModes,
        session: bool,
    },
}

/// The modes of a transaction; `None` where not written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TransactionModes {
    /// As `SHOW transaction_isolation` prints it: `read committed`.
    pub isolation: Option<&'static str>,
    pub read_only: Option<bool>,
    pub deferrable: Option<bool>,
}

/// The modes of a lock on a table, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockMode {
    AccessShare,
    RowShare,
    RowExclusive,
    ShareUpdateExclusive,
    Share,
    ShareRowExclusive,
    Exclusive,
    AccessExclusive,
}

/// `SET name = value`. Special forms have their setting's name: `timezone`, `role`,
/// `session_authorization`, `search_path`, `client_encoding`, `xmloption`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SetVariable {
    /// In lower case.
    pub name: String,
    pub value: SetValue,
    pub local: bool,
    /// Written as `RESET name`.
    pub reset: bool,
}

/// The value of a `SET`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SetValue {
    Default,
    /// `FROM CURRENT`
    Current,
    /// The text that `SHOW` would give: a list is joined with `, `, and the names in a
    /// `search_path` are quoted where they need it.
    Text(String),
}

/// `COPY`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CopyStatement {
    pub source: CopySource,
    /// `FROM` rather than `TO`.
    pub from: bool,
    /// A file or program; `None` is `STDIN` or `STDOUT`.
    pub file: Option<String>,
    /// The old syntax arrives in the new names: `CSV` is `format` = `csv`. A list of columns is
    /// joined with commas.
    pub options: Vec<NamedOption>,
    pub filter: Option<Expr>,
}

/// What `COPY` reads or fills.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CopySource {
    Table {
        name: QualifiedName,
        columns: Vec<String>,
    },
    Statement(Statement),
}

/// How a cursor moves. `NEXT` is `Forward(1)`, `FIRST` is `Absolute(1)`, `LAST` is `Absolute(-1)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FetchDirection<Count> {
    Forward(Count),
    Backward(Count),
    Absolute(Count),
    Relative(Count),
    ForwardAll,
    BackwardAll,
}

impl<Count> FetchDirection<Count> {
    /// The count, unless the direction is `ALL`.
    pub fn count(&self) -> Option<&Count> {
        match self {
            Self::Forward(count)
            | Self::Backward(count)
            | Self::Absolute(count)
            | Self::Relative(count) => Some(count),
            Self::ForwardAll | Self::BackwardAll => None,
        }
    }

    /// The same direction with another count.
    pub fn map<Other>(&self, convert: impl FnOnce(&Count) -> Other) -> FetchDirection<Other> {
        match self {
            Self::Forward(count) => FetchDirection::Forward(convert(count)),
            Self::Backward(count) => FetchDirection::Backward(convert(count)),
            Self::Absolute(count) => FetchDirection::Absolute(convert(count)),
            Self::Relative(count) => FetchDirection::Relative(convert(count)),
            Self::ForwardAll => FetchDirection::ForwardAll,
            Self::BackwardAll => FetchDirection::BackwardAll,
        }
    }
}
