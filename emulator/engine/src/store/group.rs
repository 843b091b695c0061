//! Several brief transactions in one commit of SQLite's, since writing the log is most of what a
//! small transaction costs.
//!
//! Each runs alone, under a savepoint, and leaves SQLite's transaction open for the next. Nobody
//! else sees its rows, or hears of it, until the group is stored: by the first member to ask, or by
//! any other writer before it begins.

use std::sync::{Arc, OnceLock};

use emulator_types::Result;
use rusqlite::Connection;

use super::Store;
use super::format::{execute, rolled_back};

/// Tells the listeners of one transaction.
pub(crate) type Announcement = Box<dyn FnOnce() + Send>;

type Outcome = Arc<OnceLock<Result<()>>>;

/// The transactions that have ended since SQLite's own began.
#[derive(Default)]
pub(super) struct Group {
    /// One for each that wrote or notified.
    announcements: Vec<Announcement>,
    outcome: Outcome,
}

/// A transaction's share in a group. Its result must not be told to anyone before [`Self::wait`]
/// has succeeded. Dropping it stores the group too.
pub(crate) struct PendingCommit {
    store: Arc<Store>,
    outcome: Outcome,
}

impl PendingCommit {
    /// Stores the group, unless that has been done. It waits only for other brief transactions.
    pub fn wait(&self) -> Result<()> {
        let is_settled = || self.outcome.get().is_some();
        if let Some(owned) = self.store.take_primary_unless(&is_settled) {
            self.store.close_group(&owned.connection);
            self.store.give_back(owned);
        }
        self.outcome.get_or_init(|| Err(rolled_back())).clone()
    }
}

impl Drop for PendingCommit {
    fn drop(&mut self) {
        // Nobody is left to hear of a failure.
        let _ = self.wait();
    }
}

/// Only the holder of the primary connection may call these.
impl Store {
    /// Begins a member's transaction.
    pub(super) fn join_group(self: &Arc<Self>, connection: &Connection) -> Result<PendingCommit> {
        if connection.is_autocommit() {
            self.close_group(connection);
            execute(connection, "begin", [])?;
        }
        let outcome = self.group.lock().get_or_insert_default().outcome.clone();
        execute(connection, "savepoint member", [])?;
        let store = self.clone();
        Ok(PendingCommit { store, outcome })
    }

    /// Ends a member's transaction and keeps what it wrote.
    pub(super) fn keep_member(
        &self,
        connection: &Connection,
        announce: Announcement,
    ) -> Result<()> {
        execute(connection, "release member", [])?;
        let mut group = self.group.lock();
        group.get_or_insert_default().announcements.push(announce);
        Ok(())
    }

    /// Ends a member's transaction and undoes it. If that fails, the whole group is undone.
    pub(super) fn undo_member(&self, connection: &Connection) {
        let undone = execute(connection, "rollback to member", [])
            .and_then(|()| execute(connection, "release member", []));
        if undone.is_err() {
            let _ = execute(connection, "rollback", []);
        }
    }

    /// Stores the open group, if there is one, and tells its members what came of that.
    pub(super) fn close_group(&self, connection: &Connection) {
        let Some(group) = self.group.lock().take() else {
            return;
        };
        let outcome = if connection.is_autocommit() {
            Err(rolled_back())
        } else if group.announcements.is_empty() {
            Ok(())
        } else {
            self.commit(connection, &self.catalog(), false)
        };
        if !connection.is_autocommit() {
            let _ = execute(connection, "rollback", []);
        }
        if outcome.is_ok() {
            group.announcements.into_iter().for_each(|tell| tell());
        }
        let _ = group.outcome.set(outcome);
        self.wake_waiters();
    }
}
