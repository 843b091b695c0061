//! Transactions that run side by side: snapshots, pending writes, locks, savepoints and commits.
//! The crate's opening comment follows two of them through a conflict.
//!
//! What always holds:
//!
//! - The store has committed rows alone. All else that a transaction writes is in its `overlay`.
//! - Row numbers grow with each commit, so a [`Snapshot`] hides later rows by their number. It
//!   finds rows that were removed later in the graveyard of `history`, for as long as it is pinned.
//! - A committed row is changed only under a lock on its newest version, and a table is used only
//!   under a lock on the table. So two overlays never clash, and a `commit` need check no row.
//! - A commit becomes visible, and gives up its locks, in one step and only once it is stored.
//! - No mutex is held while a transaction waits or gives way, as its thread may then run another.

mod authors;
mod backend;
mod budget;
mod commit;
mod cursor;
mod definitions;
mod feed;
mod history;
mod http;
mod locks;
mod overlay;
mod postings;
mod read;
mod scheduler;
mod sequences;
mod serializable;
mod shared;
mod statistics;
mod versions;
mod write;

use std::sync::Arc;
use std::time::Duration;

use emulator_syntax::ast::LockMode;
use emulator_types::Result;
use foldhash::HashMap;

pub use backend::{Backend, Pid};
pub(crate) use budget::Budget;
pub(crate) use cursor::{Cursor, KeyRange};
pub use feed::{Change, ChangeKind, Commit, Notification};
pub use http::HttpReply;
pub(crate) use locks::{Lifetime, LockStatus, Locked, Patience, Tag, concurrent_change};
pub(crate) use overlay::Rewrite;
pub(crate) use postings::intersect;
pub use scheduler::{OwnThread, Scheduler, set_scheduler};
pub(crate) use shared::Shared;
pub(crate) use statistics::Avoided;
pub(crate) use versions::{Extent, Link, Snapshot};
pub(crate) use write::Rival;

use crate::catalog::{Catalog, Oid};
use crate::store::{Key, SequenceState, TableStatistics};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Isolation {
    #[default]
    ReadCommitted,
    RepeatableRead,
    Serializable,
}

impl Isolation {
    /// Whether all statements of a transaction see the same commits.
    pub fn keeps_snapshot(self) -> bool {
        self != Self::ReadCommitted
    }
}

/// The settings that a transaction goes by.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Modes {
    pub isolation: Isolation,
    pub read_only: bool,
    pub deferrable: bool,
    pub statement_timeout: Option<Duration>,
    pub lock_timeout: Option<Duration>,
    pub deadlock_timeout: Duration,
    /// In bytes. Zero for no limit.
    pub statement_memory: usize,
    pub transaction_memory: usize,
    pub avoided: Avoided,
}

/// What a rollback to a savepoint puts back. Most of it is the lengths of lists that only grow.
struct Savepoint {
    overlay: usize,
    serial_writes: usize,
    pending_bytes: usize,
    grants: usize,
    sequences: usize,
    meta: usize,
    changes: usize,
    notifications: usize,
    /// The committed catalog and its own. `None` where it had changed nothing.
    catalogs: Option<[Arc<Catalog>; 2]>,
}

/// What ends with each transaction.
#[derive(Default)]
struct Open {
    /// The oldest horizon that it may read as of.
    pin: Option<i64>,
    /// The horizon of all its statements, at the levels that keep a snapshot.
    kept_horizon: Option<i64>,
    has_taken_snapshot: bool,
    /// Its pin lasts from one statement to the next.
    keeps_pin: bool,
    serial: Option<serializable::Stamp>,
    writes: Option<Arc<write::Writes>>,
    command: i64,
    /// How many locks it has been granted.
    grants: usize,
    /// Its locks on relations, each with the value of `grants` just after it was granted, so that a
    /// rollback to a savepoint knows which to forget.
    relations: HashMap<(Oid, LockMode), usize>,
    has_update_locks: bool,
    /// The greatest stored key of some indexes, each as of a horizon and a count of failed commits.
    last_keys: HashMap<Oid, ((i64, usize), Option<Key>)>,
    /// The sequences that it has made or restarted. The last entry of each counts.
    sequences: Vec<(Oid, SequenceState)>,
    has_moved_sequence: bool,
    meta: Vec<(String, String)>,
    changes: Vec<Change>,
    /// The rows that it has written, also under savepoints that were undone.
    row_counts: HashMap<(Oid, ChangeKind), i64>,
    /// Of the tables that it has written much, each with how often it has emptied that table.
    statistics: HashMap<(Oid, usize), Arc<TableStatistics>>,
    /// Zero until it has written much.
    statistics_epoch: u64,
    notifications: Vec<Notification>,
    savepoints: Vec<Savepoint>,
}

/// The transactions of one session, one after another. Dropping it rolls back.
pub(crate) struct Transaction {
    shared: Arc<Shared>,
    backend: Arc<Backend>,
    budget: Budget,
    pub modes: Modes,
    /// The committed catalog that `catalog` was made from, and is the same as until DDL runs.
    base: Arc<Catalog>,
    catalog: Arc<Catalog>,
    has_session_locks: bool,
    open: Open,
}

impl Transaction {
    /// For a new session of the role `login`, which it found in `catalog`.
    pub fn connect(shared: Arc<Shared>, catalog: Arc<Catalog>, login: Oid) -> Self {
        let backend = Arc::new(Backend::new(login, shared.now()));
        shared.backends.lock().insert(backend.pid, backend.clone());
        Self {
            shared,
            budget: Budget::new(backend.clone()),
            backend,
            modes: Modes::default(),
            base: catalog.clone(),
            catalog,
            has_session_locks: false,
            open: Open::default(),
        }
    }

    pub fn shared(&self) -> &Shared {
        &self.shared
    }

    pub fn backend(&self) -> &Arc<Backend> {
        &self.backend
    }

    pub fn pid(&self) -> Pid {
        self.backend.pid
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn budget_mut(&mut self) -> &mut Budget {
        &mut self.budget
    }

    /// Begins a transaction, at a time of the database's clock.
    pub fn begin(&mut self, time: i64) {
        // Evaluating an expression outside any transaction may have left a pin or locks.
        self.unpin();
        self.release_locks(0);
        self.open = Open::default();
        let catalog = self.shared.catalog.read();
        self.backend.activity.lock().transaction_start = Some(time);
        (self.base, self.catalog) = (catalog.clone(), catalog.clone());
    }

    /// Starts the limits of a statement that the client sent.
    pub fn begin_statement(&mut self) {
        (self.budget).start(self.modes.statement_timeout, self.modes.statement_memory);
    }

    /// Follows [`Self::begin_statement`] for a statement that may read or write. A transaction that
    /// keeps its snapshot takes it here, before it waits for any lock.
    pub fn begin_query(&mut self) -> Result<()> {
        let Modes {
            isolation,
            read_only,
            deferrable,
            ..
        } = self.modes;
        if !std::mem::replace(&mut self.open.has_taken_snapshot, true) {
            match isolation {
                Isolation::Serializable if read_only && deferrable => self.take_safe_snapshot()?,
                Isolation::ReadCommitted => {}
                _ => drop(self.snapshot()),
            }
        }
        self.refresh_catalog()
    }

    /// Whether it is too late to choose an isolation level.
    pub fn has_begun_query(&self) -> bool {
        self.open.has_taken_snapshot
    }

    pub fn end_statement(&mut self) {
        self.budget.stop();
        if self.open.kept_horizon.is_none() && !self.open.keeps_pin {
            self.unpin();
        }
    }

    /// Lets later statements read the snapshots of earlier ones.
    pub fn keep_snapshots(&mut self) {
        self.open.keeps_pin = true;
    }

    /// What a query that starts now sees.
    pub fn snapshot(&mut self) -> Snapshot {
        let isolation = self.modes.isolation;
        if isolation == Isolation::Serializable && self.open.kept_horizon.is_none() {
            self.open.serial = Some(self.shared.serializable.begin(self.modes.read_only));
        }
        let mut snapshot = self.latest();
        if isolation.keeps_snapshot() {
            snapshot.horizon = *self.open.kept_horizon.get_or_insert(snapshot.horizon);
        }
        snapshot
    }

    /// Grows with each row that it writes.
    pub fn writes_made(&self) -> i64 {
        self.open.command
    }

    /// The newest commit, whatever the isolation level: what constraints and DDL must see.
    pub fn latest(&mut self) -> Snapshot {
        let history = &self.shared.history;
        self.open.pin.get_or_insert_with(|| history.pin());
        let horizon = history.horizon();
        // Newer rows may be of newer types. A clash is reported by the next lock, or the commit.
        let _ = self.refresh_catalog();
        let command = self.open.command;
        Snapshot { horizon, command }
    }

    fn unpin(&mut self) {
        if let Some(horizon) = self.open.pin.take() {
            self.shared.history.unpin(horizon);
        }
    }

    /// Makes a savepoint, whose level is the number of those before it.
    pub fn push_savepoint(&mut self) {
        let catalogs =
            (self.has_changed_catalog()).then(|| [self.base.clone(), self.catalog.clone()]);
        let open = &mut self.open;
        let overlay = open.writes.as_ref().map_or(0, |writes| {
            let mut overlay = writes.overlay.write();
            overlay.set_undoable(true);
            overlay.mark()
        });
        open.savepoints.push(Savepoint {
            overlay,
            serial_writes: (open.serial).map_or(0, |start| self.shared.serializable.mark(start)),
            pending_bytes: self.budget.pending_bytes,
            grants: open.grants,
            sequences: open.sequences.len(),
            meta: open.meta.len(),
            changes: open.changes.len(),
            notifications: open.notifications.len(),
            catalogs,
        });
    }

    /// Forgets a savepoint and all after it, and keeps what was done since.
    pub fn release_savepoint(&mut self, level: usize) {
        self.open.savepoints.truncate(level);
        if let Some(writes) = self.open.writes.as_ref().filter(|_| level == 0) {
            writes.overlay.write().set_undoable(false);
        }
    }

    /// Undoes what was done since a savepoint, and gives up the locks taken since. It stays.
    pub fn undo_savepoint(&mut self, level: usize) {
        let open = &mut self.open;
        open.savepoints.truncate(level + 1);
        let Some(savepoint) = open.savepoints.get(level) else {
            return;
        };
        open.sequences.truncate(savepoint.sequences);
        if let Some(start) = open.serial {
            self.shared
                .serializable
                .undo(start, savepoint.serial_writes);
        }
        open.meta.truncate(savepoint.meta);
        open.changes.truncate(savepoint.changes);
        open.notifications.truncate(savepoint.notifications);
        self.budget.pending_bytes = savepoint.pending_bytes;
        let unchanged = || [self.base.clone(), self.base.clone()];
        [self.base, self.catalog] = savepoint.catalogs.clone().unwrap_or_else(unchanged);
        let (mark, grants) = (savepoint.overlay, savepoint.grants);
        if (open.writes.as_ref()).is_some_and(|writes| writes.overlay.write().undo(mark)) {
            self.wake_rivals();
        }
        self.release_locks(grants);
        // A clash is reported by the next lock, or the commit.
        let _ = self.refresh_catalog();
    }

    /// Undoes the open transaction, if there is one.
    pub fn rollback(&mut self) {
        if let Some(start) = self.open.serial {
            self.shared.serializable.end(start, false);
        }
        if let Some(writes) = &self.open.writes {
            self.shared.withdraw(writes);
            self.shared.locks.wake_rivals(self.pid());
        }
        self.close();
    }

    fn close(&mut self) {
        if self.open.grants > 0 {
            self.shared.locks.release(self.pid(), 0);
        }
        self.unpin();
        self.open = Open::default();
        self.budget.pending_bytes = 0;
        self.backend.end_transaction();
        if self.has_changed_catalog() {
            self.base = self.shared.catalog();
            self.catalog = self.base.clone();
        }
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        self.rollback();
        self.unlock_all();
        self.shared.backends.lock().remove(&self.pid());
    }
}
