//! What a commit tells those who listen.

use std::sync::Arc;

use super::Pid;
use crate::catalog::{Catalog, Oid};
use crate::outcome::Row;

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
    pub sender: Pid,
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
