//! A database: its stored rows, its committed catalog, and who hears of its commits.

use std::path::Path;
use std::sync::Arc;

use emulator_types::{Error, Result};

use super::Session;
use super::notify::Channels;
use crate::catalog::{Catalog, SUPERUSER, SYSTEM_RELATIONS, Schema, SystemRelations};
use crate::store::Image;
use crate::system;
use crate::transaction::{Commit, HttpReply, Shared};
use crate::watch::Watchers;

/// What a transaction may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `READ ONLY`, and all its statements see the same commits.
    Read,
    /// As after a plain `BEGIN`.
    Write,
}

/// Custom settings whose values are worked out only if SQL reads them.
pub trait LazySettings: Send + Sync {
    fn has(&self, name: &str) -> bool;
    fn get(&self, name: &str) -> Option<Arc<str>>;
}

/// Who a transaction runs as.
#[derive(Clone)]
pub struct Identity {
    /// `session_user`, such as `authenticator`.
    pub login: Arc<str>,
    /// `current_user`, as after `SET ROLE`.
    pub role: Arc<str>,
    /// Such as `request.jwt.claims`. Names are in lower case.
    pub settings: Vec<(&'static str, Arc<str>)>,
    pub lazy: Option<Arc<dyn LazySettings>>,
}

impl Identity {
    /// Logs in as a role.
    pub fn new(role: impl Into<Arc<str>>) -> Self {
        let role = role.into();
        Self {
            login: role.clone(),
            role,
            settings: Vec::new(),
            lazy: None,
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

/// A cheap handle to one database.
#[derive(Clone)]
pub struct Database {
    pub(super) shared: Arc<Shared>,
    pub(super) channels: Arc<Channels>,
    pub(super) watchers: Arc<Watchers>,
}

impl Database {
    /// Opens or creates the file. Refuses a newer format, and with `OBJECT_IN_USE` a file that
    /// another process has open. A new database has the roles `supabase_admin` and `postgres`.
    pub fn open(path: &Path) -> Result<Self> {
        let database = Self::new(Shared::open(path)?);
        database.drop_temporary_schemas()?;
        Ok(database)
    }

    /// An empty database that is never stored.
    pub fn memory() -> Result<Self> {
        Ok(Self::from_image(&Image::blank()?))
    }

    /// A copy-on-write copy of the image. It costs nothing until its first statement.
    pub fn from_image(image: &Image) -> Self {
        Self::new(Shared::from_image(image))
    }

    fn new(shared: Shared) -> Self {
        SYSTEM_RELATIONS.get_or_init(|| SystemRelations {
            by_oid: system::relation,
            by_name: system::relation_named,
        });
        let channels = Arc::<Channels>::default();
        let listener = channels.clone();
        shared.listen(Box::new(move |commit| {
            listener.deliver(&commit.notifications)
        }));
        let shared = Arc::new(shared);
        Self {
            shared,
            channels,
            watchers: Arc::default(),
        }
    }

    /// Removes the temporary tables of sessions that did not live to do it.
    pub(crate) fn drop_temporary_schemas(&self) -> Result<()> {
        let catalog = self.catalog();
        let schemas = catalog.all::<Schema>();
        let mut ids = schemas.filter_map(|it| it.name.strip_prefix("pg_temp_")?.parse().ok());
        ids.try_for_each(|id| Session::drop_abandoned(self, id))
    }

    /// The committed state.
    pub fn image(&self) -> Result<Image> {
        self.shared.image()
    }

    /// Replaces the whole state, and ends every session that is in a transaction. The clock and listeners stay.
    pub fn restore(&self, image: &Image) -> Result<()> {
        self.shared.restore(image)
    }

    /// The committed catalog.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.shared.catalog()
    }

    /// A number that changes whenever a commit adds or changes a row.
    pub fn horizon(&self) -> i64 {
        self.shared.horizon()
    }

    /// Sets what `now()` reads: microseconds since the Unix epoch.
    pub fn set_clock(&self, clock: impl Fn() -> i64 + Send + Sync + 'static) {
        self.shared.set_clock(Box::new(clock));
    }

    /// Gives the `http` extension a way to send its requests. Only the first one given counts.
    pub fn set_http_client(
        &self,
        client: impl Fn(String, HttpReply) -> std::io::Result<()> + Send + Sync + 'static,
    ) {
        self.shared.http_client.get_or_init(|| Box::new(client));
    }

    /// Reads the clock.
    pub fn now(&self) -> i64 {
        self.shared.now()
    }

    /// Adds a listener. It is called in commit order while other commits wait, so it must only
    /// hand the commit on, and not use the database.
    pub fn on_commit(&self, listener: impl Fn(&Arc<Commit>) + Send + Sync + 'static) {
        self.shared.listen(Box::new(listener));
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
        self.session_as(identity)?.transact(access, work)
    }
}
