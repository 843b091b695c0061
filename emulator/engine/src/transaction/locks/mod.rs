//! Locks on tables, rows, definitions and advisory keys, with one graph of who waits for whom.
//!
//! `table` has the locks and their queues, `graph` finds deadlocks, and this file has the waiting.
//! A lock that a transaction takes lasts until it ends, or rolls back to an earlier savepoint.

mod graph;
mod rows;
mod table;

use std::time::Instant;

use emulator_syntax::ast::LockMode;
use emulator_types::{Result, bail};

pub(crate) use rows::{Locked, concurrent_change};
pub(super) use table::Locks;
pub(crate) use table::{LockStatus, Tag};

use super::{Rival, Transaction};
use crate::catalog::Oid;
use table::{Answer, Request};

/// What to do when others hold a lock that is wanted: wait, or give up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Patience {
    Wait,
    /// Wait, and let later requests go first. `CONCURRENTLY` asks so.
    WaitAside,
    GiveUp,
}

/// How long a lock lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    Transaction,
    /// Until it has been unlocked as often as it was locked.
    Session,
}

impl Transaction {
    /// Takes a lock, and gives whether it did. Only [`Patience::GiveUp`] gives false.
    pub fn lock(
        &mut self,
        tag: Tag,
        mode: LockMode,
        patience: Patience,
        lifetime: Lifetime,
    ) -> Result<bool> {
        let request = Request {
            backend: self.backend.clone(),
            mode,
            patience,
            lifetime,
            follows_updates: !self.modes.isolation.keeps_snapshot(),
        };
        self.has_session_locks |= lifetime == Lifetime::Session;
        match self.shared.locks.request(tag, request)? {
            Answer::Granted(grants) => self.open.grants = grants,
            Answer::Refused => return Ok(false),
            Answer::Queued => self.await_turn()?,
        }
        Ok(true)
    }

    /// Waits in the queue that it has joined.
    fn await_turn(&mut self) -> Result<()> {
        let (locks, pid, start) = (&self.shared.locks, self.pid(), Instant::now());
        let wait = |end| self.budget.wait(end, || !locks.is_waiting(pid));
        let end = self.modes.lock_timeout.map(|timeout| start + timeout);
        // As in Postgres, the look for a deadlock comes once, and the one who looks is the victim.
        let look = start + self.modes.deadlock_timeout;
        let waited = wait(Some(end.map_or(look, |end| end.min(look)))).and_then(|is_over| {
            if !is_over && end.is_none_or(|end| end > look) {
                locks.check_deadlock(pid)?;
            }
            wait(end)
        });
        let was_waiting;
        (was_waiting, self.open.grants) = locks.leave_queue(pid);
        if !waited? && was_waiting {
            bail!(
                LOCK_NOT_AVAILABLE,
                "canceling statement due to lock timeout"
            );
        }
        self.backend.check_alive()
    }

    /// Locks a relation but not its partitions, and takes in the definitions that were committed
    /// meanwhile. Gives false if it gave up.
    pub fn lock_relation(&mut self, oid: Oid, mode: LockMode, patience: Patience) -> Result<bool> {
        if !self.lock(Tag::Relation(oid), mode, patience, Lifetime::Transaction)? {
            return Ok(false);
        }
        self.refresh_catalog().map(|()| true)
    }

    /// Locks a relation with its partitions.
    pub fn lock_table(&mut self, oid: Oid, mode: LockMode) -> Result<()> {
        self.lock_partitions(oid, mode, Patience::Wait).map(drop)
    }

    /// As [`Self::lock_table`]. Gives false if it gave up.
    pub fn lock_partitions(
        &mut self,
        oid: Oid,
        mode: LockMode,
        patience: Patience,
    ) -> Result<bool> {
        if self.open.relations.contains_key(&(oid, mode)) {
            return Ok(true);
        }
        let mut is_locked = self.lock_relation(oid, mode, patience)?;
        if self.is_partitioned(oid) {
            for partition in Vec::from_iter(self.catalog.partitions(oid).map(|it| it.oid)) {
                is_locked = is_locked && self.lock_partitions(partition, mode, patience)?;
            }
        }
        if is_locked {
            self.open.relations.insert((oid, mode), self.open.grants);
        }
        Ok(is_locked)
    }

    /// Locks a table for new rows. Each partition is locked only once a row goes to it.
    pub fn lock_for_insert(&mut self, oid: Oid) -> Result<()> {
        let mode = LockMode::RowExclusive;
        match !self.open.relations.contains_key(&(oid, mode)) && self.is_partitioned(oid) {
            true => self.lock_relation(oid, mode, Patience::Wait).map(drop),
            false => self.lock_table(oid, mode),
        }
    }

    fn is_partitioned(&self, oid: Oid) -> bool {
        (self.catalog.relation(oid)).is_some_and(|it| it.partition_key.is_some())
    }

    /// Locks a definition other than a relation's.
    pub fn lock_object(&mut self, oid: Oid, mode: LockMode) -> Result<()> {
        self.lock(
            Tag::Object(oid),
            mode,
            Patience::Wait,
            Lifetime::Transaction,
        )?;
        self.refresh_catalog()
    }

    /// Waits until a rival has ended, or has undone some of its writes.
    pub fn wait_for(&mut self, rival: &Rival) -> Result<()> {
        let request = Request {
            backend: self.backend.clone(),
            mode: LockMode::Share,
            patience: Patience::Wait,
            lifetime: Lifetime::Transaction,
            follows_updates: false,
        };
        let owner = rival.writes.backend.pid;
        if (self.shared.locks).await_transaction(owner, request, || rival.is_undecided()) {
            self.await_turn()?;
        }
        Ok(())
    }

    /// Gives up one hold on a lock of the session's, and gives whether it had one.
    pub fn unlock(&mut self, tag: Tag, mode: LockMode) -> bool {
        self.shared.locks.unlock(self.pid(), tag, mode)
    }

    /// Gives up every lock of the session's.
    pub fn unlock_all(&mut self) {
        if std::mem::take(&mut self.has_session_locks) {
            self.shared.locks.unlock_all(self.pid());
        }
    }

    /// Gives up the transaction's locks but for the first `remaining`.
    pub(super) fn release_locks(&mut self, remaining: usize) {
        if self.open.grants > remaining {
            self.shared.locks.release(self.pid(), remaining);
            self.open.grants = remaining;
            self.open.relations.retain(|_, count| *count <= remaining);
        }
    }
}
