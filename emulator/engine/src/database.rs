//! A database: its stored rows, its committed catalog, and who hears of its commits.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use emulator_types::{BareEnv, Env, Error, Result};
use parking_lot::RwLock;

use crate::catalog::{Catalog, Oid, SUPERUSER, Schema};
use crate::session::{AdvisoryLocks, Channels, LOCK_WAIT};
use crate::store::{PendingCommit, Store, Wait};
use crate::{Image, Row, Session};

/// What a transaction may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `READ ONLY`. On disk it runs beside other transactions.
    Read,
    /// It is the only writer from start to end.
    Write,
}

/// Who a transaction runs as.
#[derive(Clone, Debug)]
pub struct Identity {
    /// `session_user`, such as `authenticator`.
    pub login: Arc<str>,
    /// `current_user`, as after `SET ROLE`.
    pub role: Arc<str>,
    /// Such as `request.jwt.claims`. Names are in lower case.
    pub settings: Vec<(&'static str, Arc<str>)>,
}

impl Identity {
    /// Logs in as a role.
    pub fn new(role: impl Into<Arc<str>>) -> Self {
        let role = role.into();
        Self {
            login: role.clone(),
            role,
            settings: Vec::with_capacity(8),
        }
    }

    /// Switches to another role after logging in, and takes on its settings, as PostgREST does.
    pub fn acting_as(mut self, role: impl Into<Arc<str>>) -> Self {
        self.role = role.into();
        self
    }

    /// Adds a setting.
    pub fn with(mut self, name: &'static str, value: impl Into<Arc<str>>) -> Self {
        self.settings.push((name, value.into()));
        self
    }
}

/// What happened to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    Insert,
    Update,
    Delete,
}

/// A committed change to a row of a published table. Rows are whole, by column position.
#[derive(Clone, Debug)]
pub struct Change {
    pub table: Oid,
    pub kind: ChangeKind,
    pub old: Option<Row>,
    pub new: Option<Row>,
}

/// What `NOTIFY` sends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Notification {
    pub channel: String,
    pub payload: String,
    /// The sender's `pg_backend_pid()`.
    pub sender: i32,
}

/// What a transaction that wrote or notified tells the listeners.
#[derive(Clone, Debug)]
pub struct Commit {
    pub catalog: Arc<Catalog>,
    /// Microseconds since the Unix epoch, by the database's clock.
    pub time: i64,
    pub changes: Vec<Change>,
    pub notifications: Vec<Notification>,
    /// Every table that was written, published or not.
    pub tables: Vec<Oid>,
}

type Clock = Box<dyn Fn() -> i64 + Send + Sync>;
type Listener = Box<dyn Fn(&Arc<Commit>) + Send + Sync>;

/// What the sessions of one database share.
pub(crate) struct Shared {
    pub store: Arc<Store>,
    pub advisory_locks: AdvisoryLocks,
    pub channels: Channels,
    clock: RwLock<Clock>,
    listeners: RwLock<Vec<Listener>>,
}

/// A cheap handle to one database.
#[derive(Clone)]
pub struct Database(pub(crate) Arc<Shared>);

const WAIT: Wait = Wait {
    limit: LOCK_WAIT,
    check_interrupt: &|| Ok(()),
};

impl Database {
    /// Opens or creates the file. Refuses a newer format, and with `OBJECT_IN_USE` a file that
    /// another process has open. A new database has the roles `supabase_admin` and `postgres`.
    pub fn open(path: &Path) -> Result<Self> {
        let database = Self::new(Store::open(path)?);
        database.drop_temporary_schemas()?;
        Ok(database)
    }

    /// An empty database that is never stored.
    pub fn memory() -> Result<Self> {
        Ok(Self::from_image(&Image::blank()?))
    }

    /// A copy-on-write copy of the image. It costs nothing until its first statement.
    pub fn from_image(image: &Image) -> Self {
        Self::new(Store::from_image(image))
    }

    fn new(store: Store) -> Self {
        Self(Arc::new(Shared {
            store: Arc::new(store),
            advisory_locks: AdvisoryLocks::default(),
            channels: Channels::default(),
            clock: RwLock::new(Box::new(|| BareEnv.clock_time())),
            listeners: RwLock::default(),
        }))
    }

    /// Removes the temporary tables of sessions that did not live to do it.
    pub(crate) fn drop_temporary_schemas(&self) -> Result<()> {
        let catalog = self.catalog();
        let mut schemas = catalog
            .all::<Schema>()
            .filter(|schema| schema.is_temporary());
        schemas.try_for_each(|schema| Session::drop_abandoned(self, &schema.name))
    }

    /// The committed state.
    pub fn image(&self) -> Result<Image> {
        self.0.store.image(WAIT)
    }

    /// Replaces the whole state. The clock and listeners stay.
    pub fn restore(&self, image: &Image) -> Result<()> {
        self.0.store.restore(image, WAIT)
    }

    /// The committed catalog.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.0.store.catalog()
    }

    /// Sets what `now()` reads: microseconds since the Unix epoch.
    pub fn set_clock(&self, clock: impl Fn() -> i64 + Send + Sync + 'static) {
        *self.0.clock.write() = Box::new(clock);
    }

    /// Reads the clock.
    pub fn now(&self) -> i64 {
        (self.0.clock.read())()
    }

    /// Adds a listener. It is called in commit order with the write lock held, so it must only
    /// hand the commit on, and not use the database.
    pub fn on_commit(&self, listener: impl Fn(&Arc<Commit>) + Send + Sync + 'static) {
        self.0.listeners.write().push(Box::new(listener));
    }

    pub(crate) fn announce(&self, commit: Commit) {
        self.0.channels.deliver(&commit.notifications);
        let commit = Arc::new(commit);
        self.0
            .listeners
            .read()
            .iter()
            .for_each(|listener| listener(&commit));
    }

    /// A connection logged in as `role`. Each statement outside `BEGIN` commits by itself.
    pub fn session(&self, role: &str) -> Result<Session> {
        self.session_as(&Identity::new(role))
    }

    /// As [`Self::session`], with a role to switch to and settings.
    pub fn session_as(&self, identity: &Identity) -> Result<Session> {
        Session::connect(self, identity)
    }

    /// Runs `work` as the superuser, with an empty search path so that names print in full.
    pub(crate) fn read_everything<T>(
        &self,
        work: impl FnOnce(&mut Session) -> Result<T>,
    ) -> Result<T> {
        let superuser = Identity::new(self.catalog().role_name(SUPERUSER));
        self.transaction(
            Access::Read,
            &superuser.with("search_path", "").with("timezone", "UTC"),
            work,
        )
    }

    /// Runs `work` in one transaction, which commits unless `work` fails.
    pub fn transaction<T, E: From<Error>>(
        &self,
        access: Access,
        identity: &Identity,
        work: impl FnOnce(&mut Session) -> Result<T, E>,
    ) -> Result<T, E> {
        self.session_as(identity)?.transact(access, &mut None, work)
    }

    /// As [`Self::transaction`], unless that would take longer than `patience`, waiting included.
    /// Then it gives up and leaves no trace, not even in a sequence, so it can be run again.
    /// A single call of a built-in function may overrun the time.
    pub fn brief_transaction<T, E: From<Error>>(
        &self,
        access: Access,
        identity: &Identity,
        patience: Duration,
        work: impl FnOnce(&mut Session) -> Result<T, E>,
    ) -> Attempt<T, E> {
        let mut pending = None;
        let result = match self.session_as(identity) {
            Err(error) => Some(Err(error.into())),
            Ok(mut session) => {
                session.set_patience(Some(patience));
                let result = session.transact(access, &mut pending, work);
                session.set_patience(None);
                (!session.has_given_up()).then_some(result)
            }
        };
        Attempt { result, pending }
    }
}

/// A brief transaction that has ended. Others that end before [`Self::finish`] share its commit.
#[must_use]
pub struct Attempt<T, E> {
    result: Option<Result<T, E>>,
    pending: Option<PendingCommit>,
}

impl<T, E: From<Error>> Attempt<T, E> {
    /// Whether it is worth letting other transactions run first.
    pub fn can_share_commit(&self) -> bool {
        self.pending.is_some()
    }

    /// Sees that it is stored, and gives its result. `None` if it gave up.
    pub fn finish(self) -> Option<Result<T, E>> {
        let stored = self.pending.map_or(Ok(()), |pending| pending.wait());
        // Its own error may be about rows of the group, and is void if they were not stored.
        let result = self.result?;
        Some(stored.map_err(E::from).and(result))
    }
}
