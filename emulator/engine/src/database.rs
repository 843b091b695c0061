//! A database: its stored rows, its committed catalog, and who hears of its commits.
#![allow(unused)]

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use emulator_types::{Error, Result};

use crate::catalog::{Catalog, Oid};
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
    pub fn new(role: impl Into<Arc<str>>) -> Self { todo!() }
    /// Switches to another role after logging in, as PostgREST does.
    pub fn acting_as(self, role: impl Into<Arc<str>>) -> Self { todo!() }
    /// Adds a setting.
    pub fn with(self, name: &'static str, value: impl Into<Arc<str>>) -> Self { todo!() }
}

/// What happened to a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind { Insert, Update, Delete }

/// A committed change to a row of a published table. Rows are whole, by column position.
#[derive(Clone, Debug)]
pub struct Change {
    pub table: Oid,
    pub kind: ChangeKind,
    pub old: Option<Row>,
    pub new: Option<Row>,
}

/// What `NOTIFY` sends.
#[derive(Clone, Debug, PartialEq, Eq)]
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

/// A cheap handle to one database.
#[derive(Clone)]
pub struct Database;

impl Database {
    /// Opens or creates the file. Refuses a newer format, and with `OBJECT_IN_USE` a file that
    /// another process has open. A new database has only the superuser `postgres`.
    pub fn open(path: &Path) -> Result<Self> { todo!() }
    /// An empty database that is never stored.
    pub fn memory() -> Result<Self> { todo!() }
    /// A copy-on-write copy of the image. It costs nothing until its first statement.
    pub fn from_image(image: &Image) -> Self { todo!() }
    /// The committed state.
    pub fn image(&self) -> Result<Image> { todo!() }
    /// Replaces the whole state. The clock and listeners stay.
    pub fn restore(&self, image: &Image) -> Result<()> { todo!() }
    /// The committed catalog.
    pub fn catalog(&self) -> Arc<Catalog> { todo!() }
    /// Sets what `now()` reads: microseconds since the Unix epoch.
    pub fn set_clock(&self, clock: impl Fn() -> i64 + Send + Sync + 'static) { todo!() }
    /// Adds a listener. It is called in commit order with the write lock held, so it must only
    /// hand the commit on, and not use the database.
    pub fn on_commit(&self, listener: impl Fn(&Arc<Commit>) + Send + Sync + 'static) { todo!() }
    /// A connection logged in as `role`. Each statement outside `BEGIN` commits by itself.
    pub fn session(&self, role: &str) -> Result<Session> { todo!() }
    /// Runs `work` in one transaction, which commits unless `work` fails.
    pub fn transaction<T, E: From<Error>>(
        &self,
        access: Access,
        identity: &Identity,
        work: impl FnOnce(&mut Session) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> { todo!() }
}
