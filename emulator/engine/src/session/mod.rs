//! A connection: its transaction, its settings and the statements that it runs.
//!
//! [`Session::run`] opens a transaction if none is open, and dispatches the statement
//! (`statement.rs`). `transaction.rs` has what ends a transaction, and what a savepoint must undo
//! beside rows and definitions. `views.rs` shows the session to the layers below, and `services.rs`
//! lets the services use those layers.

mod calls;
mod cluster;
mod control;
mod copy;
mod cursors;
mod database;
mod dblink;
mod env;
mod explain;
mod functions;
mod input;
mod long_insert;
mod named;
mod natives;
mod notify;
mod parameters;
mod recurring;
mod refusals;
mod script;
mod services;
mod setting_values;
mod settings;
mod statement;
mod transaction;
mod views;
mod watched;

use std::sync::Arc;

use emulator_types::{Error, RandomState, Result, bail};
use foldhash::HashMap;

pub use cluster::Cluster;
pub use database::{Access, Database, Identity, LazySettings};
pub use natives::{Native, supply_natives};
pub use script::{FileKind, ScriptError, ScriptReport};
pub use transaction::TransactionStatus;

use crate::catalog::{Catalog, Origin, SUPERUSER};
use crate::ddl::routine::event_trigger::DdlEvent;
use crate::ddl::{self, Editor};
use crate::execute;
use crate::outcome::{Notice, Severity};
use crate::plpgsql::CallStack;
use crate::transaction::{Backend, Pid, Transaction};

/// Notices beyond this many are dropped until the client takes them.
const MAX_NOTICES: usize = 10_000;

/// One connection to a database. Dropping it rolls back.
pub struct Session {
    /// Refuses UPDATE and DELETE with no WHERE, as Supabase's API roles do.
    pub safeupdate: bool,
    /// Why row security or a grant refused, for the request log.
    pub notes: Vec<String>,
    /// Of the statement that is running, when it comes from a file.
    pub origin: Option<Origin>,
    database: Database,
    transaction: Transaction,
    progress: transaction::Progress,
    settings: setting_values::Settings,
    state: execute::State,
    calls: calls::Calls,
    call_stack: CallStack,
    ddl_event: Option<Arc<DdlEvent>>,
    /// Whether a statement is running, so that another would be nested in it.
    running: bool,
    statement_time: i64,
    /// What names its temporary schema. Set once it has changed the catalog, and so may have one.
    temp_id: Option<Pid>,
    notices: Vec<Notice>,
    random: RandomState,
    prepared: HashMap<String, named::Named>,
    recurring: Option<Box<recurring::Recurring>>,
    cursors: cursors::Cursors,
    mailbox: Option<Arc<notify::Mailbox>>,
    refusals: refusals::Refusals,
    cluster: Option<Arc<Cluster>>,
    links: dblink::Links,
    system_rows: Option<Box<crate::system::RowCache>>,
}

impl Session {
    fn connect(database: &Database, identity: &Identity) -> Result<Self> {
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
            database: database.clone(),
            settings: settings::initial_settings(&catalog, login, identity)?,
            transaction: Transaction::connect(database.shared.clone(), catalog, login),
            progress: Default::default(),
            state: Default::default(),
            calls: Default::default(),
            call_stack: Default::default(),
            ddl_event: None,
            running: false,
            statement_time: 0,
            temp_id: None,
            notices: Vec::new(),
            random: Default::default(),
            prepared: HashMap::default(),
            recurring: None,
            cursors: Default::default(),
            mailbox: None,
            refusals: Default::default(),
            cluster: None,
            links: Default::default(),
            system_rows: None,
        })
    }

    /// Drops the temporary schema of a session that has ended.
    fn drop_abandoned(database: &Database, id: Pid) -> Result<()> {
        let mut session = database.session(database.catalog().role_name(SUPERUSER))?;
        session.temp_id = Some(id);
        let dropped = session.drop_temporary_tables();
        session.temp_id = None;
        dropped
    }

    fn has_temporary_schema(&self) -> bool {
        self.temp_id.is_some()
            && self
                .catalog()
                .schema_named(&self.temp_schema_name())
                .is_some()
    }

    fn drop_temporary_tables(&mut self) -> Result<()> {
        if !self.has_temporary_schema() {
            return Ok(());
        }
        self.statement(statement::Need::Nothing, |session| {
            ddl::drop_temporary(session)
        })
    }

    /// The database that it is connected to.
    pub fn database(&self) -> &Database {
        &self.database
    }

    /// `pg_backend_pid()`.
    pub fn id(&self) -> Pid {
        self.transaction.pid()
    }

    /// What other threads can interrupt it by.
    pub fn backend(&self) -> &Arc<Backend> {
        self.transaction.backend()
    }

    /// The catalog, with this transaction's changes.
    pub fn catalog(&self) -> &Arc<Catalog> {
        self.transaction.catalog()
    }

    /// Has `pg_stat_activity` show that the client has sent this.
    pub fn report_query(&self, sql: Arc<str>) {
        let now = self.database.now();
        let mut activity = self.backend().activity.lock();
        (activity.query, activity.query_start) = (Some(sql), Some(now));
        (activity.is_running, activity.state_change) = (true, now);
    }

    /// Has `pg_stat_activity` show that the session waits for its client.
    pub fn report_idle(&self) {
        let (now, application) = (
            self.database.now(),
            self.settings.current.get("application_name"),
        );
        let mut activity = self.backend().activity.lock();
        (activity.is_running, activity.state_change) = (false, now);
        (activity.is_failed, activity.application) = (self.progress.failed, application.cloned());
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
        // The transaction rolls itself back. That is too late only for temporary tables, which
        // cannot be dropped while it has them locked.
        let Some(id) = self.temp_id else { return };
        self.rollback();
        if self.has_temporary_schema() && !std::thread::panicking() {
            // What cannot be dropped now goes when the database is next opened.
            let _ = Self::drop_abandoned(&self.database, id);
        }
    }
}
