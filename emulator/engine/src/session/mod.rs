//! A connection: its transaction, its settings and the statements that it runs.
//!
//! [`Session::run`] opens a transaction if none is open, takes a connection from the store, and
//! dispatches the statement (`statement.rs`). What the statement does beside writing rows, such
//! as changing the catalog or a setting, is kept so that a savepoint can undo it
//! (`transaction.rs`).

mod advisory;
mod control;
mod copy;
mod cursors;
mod env;
mod explain;
mod functions;
mod input;
mod leasing;
mod limits;
mod notify;
mod parameters;
mod rows;
mod script;
mod sequences;
mod setting_values;
mod settings;
mod statement;
mod transaction;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use emulator_syntax::SyntaxError;
use emulator_types::{Error, Result, SqlState, bail, error};

pub(crate) use advisory::AdvisoryLocks;
pub(crate) use functions::FUNCTIONS;
pub use limits::Canceller;
pub(crate) use limits::LOCK_WAIT;
pub(crate) use notify::Channels;
pub use script::ScriptError;
pub use transaction::TransactionStatus;

use crate::catalog::{Catalog, Oid, Origin};
use crate::store::Snapshot;
use crate::write::WriteState;
use crate::{Database, Identity};

/// Notices beyond this many are dropped until the client takes them.
const MAX_NOTICES: usize = 10_000;

/// The level of a [`Notice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Debug,
    Log,
    Info,
    Notice,
    Warning,
}

impl Severity {
    /// The level as Postgres prints it.
    pub fn keyword(self) -> &'static str {
        match self {
            Severity::Debug => "DEBUG",
            Severity::Log => "LOG",
            Severity::Info => "INFO",
            Severity::Notice => "NOTICE",
            Severity::Warning => "WARNING",
        }
    }
}

/// A message that does not stop the statement.
#[derive(Clone, Debug)]
pub struct Notice {
    pub severity: Severity,
    pub report: Error,
}

/// One connection to a database. Dropping it rolls back.
pub struct Session {
    /// Refuses UPDATE and DELETE with no WHERE, as Supabase's API roles do.
    pub safeupdate: bool,
    /// Why row security or a grant refused, for the request log.
    pub notes: Vec<String>,
    /// Of the statement that is running, when it comes from a file.
    pub origin: Option<Origin>,
    /// The snapshot of the calling statement, while a stable function runs.
    pub(crate) pinned_snapshot: Option<Snapshot>,
    /// The DDL statement that the running event trigger is about.
    pub(crate) ddl_event: Option<Arc<crate::ddl::event_trigger::DdlEvent>>,
    pub(crate) write_state: WriteState,
    pub(crate) call_stack: crate::plpgsql::CallStack,
    database: Database,
    id: i32,
    catalog: Arc<Catalog>,
    settings: setting_values::Settings,
    /// The owner of the innermost SECURITY DEFINER function that is running.
    definer: Option<Oid>,
    transaction: transaction::Transaction,
    limits: limits::Limits,
    /// How many function calls deep the running code is.
    depth: usize,
    /// The depth at which a procedure may end the transaction.
    procedure_depth: Option<usize>,
    /// Whether a statement is running, so that another would be nested in it.
    running: bool,
    statement_time: i64,
    /// Only a session that has changed the catalog can have temporary tables.
    has_run_ddl: bool,
    notices: Vec<Notice>,
    drawn: sequences::Drawn,
    prepared: HashMap<String, statement::Named>,
    cursors: cursors::Cursors,
    advisory: advisory::Held,
    mailbox: Option<Arc<notify::Mailbox>>,
}

impl Session {
    pub(crate) fn connect(database: &Database, identity: &Identity) -> Result<Self> {
        static IDS: AtomicI32 = AtomicI32::new(1);
        let catalog = database.catalog();
        let Some(login) = catalog.role_named(&identity.login).map(|role| role.oid) else {
            bail!(
                INVALID_AUTHORIZATION_SPECIFICATION,
                "role \"{}\" does not exist",
                identity.login
            );
        };
        Ok(Self {
            safeupdate: false,
            notes: Vec::new(),
            origin: None,
            pinned_snapshot: None,
            ddl_event: None,
            write_state: WriteState::default(),
            call_stack: Default::default(),
            database: database.clone(),
            id: IDS.fetch_add(1, Ordering::Relaxed) & i32::MAX,
            settings: settings::initial_settings(&catalog, login, identity)?,
            catalog,
            definer: None,
            transaction: transaction::Transaction::default(),
            limits: limits::Limits::default(),
            depth: 0,
            procedure_depth: None,
            running: false,
            statement_time: 0,
            has_run_ddl: false,
            notices: Vec::new(),
            drawn: sequences::Drawn::default(),
            prepared: HashMap::new(),
            cursors: cursors::Cursors::default(),
            advisory: advisory::Held::default(),
            mailbox: None,
        })
    }

    /// Drops the temporary schema of a session of an earlier process.
    pub(crate) fn drop_abandoned(database: &Database, schema: &str) -> Result<()> {
        let catalog = database.catalog();
        let mut session = database.session(catalog.role_name(crate::catalog::SUPERUSER))?;
        session.id = schema
            .trim_start_matches("pg_temp_")
            .parse()
            .unwrap_or_default();
        session.drop_temporary_tables()
    }

    fn drop_temporary_tables(&mut self) -> Result<()> {
        if self
            .database
            .catalog()
            .schema_named(&self.temp_schema_name())
            .is_none()
            && self
                .catalog
                .schema_named(&self.temp_schema_name())
                .is_none()
        {
            return Ok(());
        }
        self.statement(statement::Need::Write, &mut crate::ddl::drop_temporary)
    }

    /// The database that it is connected to.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// `pg_backend_pid()`.
    pub fn id(&self) -> i32 {
        self.id
    }

    /// The catalog, with this transaction's changes.
    pub fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    /// The session takes the write lock before any DDL statement, so this cannot fail.
    pub(crate) fn catalog_mut(&mut self) -> &mut Catalog {
        self.has_run_ddl = true;
        self.transaction.has_written = true;
        self.write_state.forget_lookups();
        Arc::make_mut(&mut self.catalog)
    }

    /// The name of this session's schema for temporary objects. DDL creates it on first use.
    pub(crate) fn temp_schema_name(&self) -> String {
        format!("pg_temp_{}", self.id)
    }

    /// How many function calls deep the running code is.
    pub(crate) fn depth(&self) -> usize {
        self.depth
    }

    /// Runs a function's body: as `owner` if it is SECURITY DEFINER, under its SET clauses, and
    /// one level deeper.
    pub(crate) fn with_function_context<T>(
        &mut self,
        owner: Option<Oid>,
        settings: &[(String, String)],
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.check_depth()?;
        let (definer, procedure_depth) = (self.definer, self.procedure_depth);
        if owner.is_some() || !settings.is_empty() {
            self.procedure_depth = None;
        }
        self.definer = owner.or(definer);
        self.depth += 1;
        let result = self.with_settings(settings, work);
        self.depth -= 1;
        (self.definer, self.procedure_depth) = (definer, procedure_depth);
        result
    }

    /// Sends the client a message, unless `client_min_messages` hides it.
    pub fn notice(&mut self, severity: Severity, report: Error) {
        let least = match self.setting("client_min_messages").as_deref() {
            Some("error") => None,
            Some("warning") => Some(Severity::Warning),
            Some("log") => Some(Severity::Log),
            Some(level) if level.starts_with("debug") => Some(Severity::Debug),
            _ => Some(Severity::Notice),
        };
        let shown = severity == Severity::Info || least.is_some_and(|least| severity >= least);
        if shown && self.notices.len() < MAX_NOTICES {
            self.notices.push(Notice { severity, report });
        }
    }

    /// The messages since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.rollback();
        self.release_advisory_locks();
        if self.has_run_ddl && !std::thread::panicking() {
            // What cannot be dropped now goes when the database is next opened.
            let _ = self.drop_temporary_tables();
        }
    }
}

/// The engine's error for a text that does not parse.
pub fn syntax_error(cause: SyntaxError) -> Error {
    let mut error = error!(SYNTAX_ERROR, "{}", cause.message).at(cause.position);
    error.code = SqlState::from_code(cause.code).unwrap_or(error.code);
    error.hint = cause.hint.map(String::from);
    error
}
