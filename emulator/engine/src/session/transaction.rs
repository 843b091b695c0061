//! Beginning, committing and undoing transactions and savepoints.

use std::collections::HashSet;
use std::sync::Arc;

use emulator_types::{Error, Result, bail, error};

use super::Session;
use super::setting_values::SavedSettings;
use super::statement::Need;
use crate::catalog::{Catalog, Oid};
use crate::store::{Lease, PendingCommit, SequenceState};
use crate::write::DeferredMark;
use crate::{Access, Change, Commit, Notification};

/// As in the wire protocol's `ReadyForQuery`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransactionStatus {
    Idle,
    Open,
    Failed,
}

/// What will end the transaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Block {
    /// None is open.
    #[default]
    None,
    /// The end of its one statement.
    Statement,
    /// The end of a batch of statements, or an error.
    Batch,
    /// COMMIT or ROLLBACK.
    Explicit,
}

/// What a rollback to a savepoint puts back.
pub(super) struct Savepoint {
    /// `None` for one that the engine made.
    pub name: Option<String>,
    /// `None` where the transaction had not changed the catalog.
    catalog: Option<Arc<Catalog>>,
    settings: SavedSettings,
    changes: usize,
    notifications: usize,
    restarts: usize,
    deferred: DeferredMark,
}

/// The state of the open transaction.
#[derive(Default)]
pub(super) struct Transaction {
    pub block: Block,
    /// A statement failed, and only a rollback may follow.
    pub failed: bool,
    pub time: Option<i64>,
    pub id: Option<i64>,
    pub lease: Option<Lease>,
    /// It keeps its lease between statements even if it has not written.
    pub keeps_lease: bool,
    pub has_written: bool,
    /// The statement read rows that are no longer current, and then wanted to write.
    pub must_retry: bool,
    pub savepoints: Vec<Savepoint>,
    /// The settings to put back on rollback.
    settings: Option<SavedSettings>,
    /// The catalog at the last point where a nested script would have committed.
    settled_catalog: Option<Arc<Catalog>>,
    pub changes: Vec<Change>,
    pub notifications: Vec<Notification>,
    /// Restarted sequences, each with the state that it had.
    pub restarts: Vec<(Oid, Option<SequenceState>)>,
}

pub(super) fn aborted() -> Error {
    error!(
        IN_FAILED_SQL_TRANSACTION,
        "current transaction is aborted, commands ignored until end of transaction block"
    )
}

impl Session {
    /// Begins a transaction, unless one is open.
    pub fn begin(&mut self) -> Result<()> {
        self.open(Block::Explicit);
        Ok(())
    }

    /// Runs `work` in a transaction of its own, which holds its connection to the end and commits
    /// unless `work` fails. A brief one may leave its commit `pending`.
    pub(crate) fn transact<T, E: From<Error>>(
        &mut self,
        access: Access,
        pending: &mut Option<PendingCommit>,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        *pending = self.begin_with(access)?;
        let result = work(self)?;
        self.commit()?;
        Ok(result)
    }

    fn begin_with(&mut self, access: Access) -> Result<Option<PendingCommit>> {
        self.open(Block::Explicit);
        self.transaction.keeps_lease = true;
        if access == Access::Read {
            self.settings.make_read_only();
        }
        if self.settings.current.read_only || self.patience_left().is_none() {
            return self.acquire(Need::Write).map(|()| None);
        }
        let (lease, pending) = self.take_from_store(Lease::write_briefly)?;
        self.catalog = lease.catalog.clone();
        self.transaction.lease = Some(lease);
        Ok(pending)
    }

    /// Makes the statements up to [`Self::end_batch`] one transaction, unless they say otherwise.
    pub fn begin_batch(&mut self) {
        if self.transaction.block == Block::None {
            self.open(Block::Batch);
        }
    }

    /// Commits what [`Self::begin_batch`] began.
    pub fn end_batch(&mut self) -> Result<()> {
        if self.transaction.block == Block::Batch {
            self.commit()
        } else {
            Ok(())
        }
    }

    pub(super) fn open(&mut self, block: Block) {
        if self.transaction.block == Block::None {
            self.catalog = self.database.catalog();
            self.statement_time = self.database.now();
            self.transaction.time = Some(self.statement_time);
            self.transaction.settings = Some(self.settings.save());
            self.settings.begin_transaction();
        }
        self.transaction.block = block;
    }

    /// Whether a transaction block is open, and whether it has failed.
    pub fn status(&self) -> TransactionStatus {
        match self.transaction.block {
            Block::Explicit if self.transaction.failed => TransactionStatus::Failed,
            Block::Explicit => TransactionStatus::Open,
            _ => TransactionStatus::Idle,
        }
    }

    /// Whether other transactions may be waiting for this one.
    pub fn holds_write_lock(&self) -> bool {
        self.transaction
            .lease
            .as_ref()
            .is_some_and(Lease::can_write)
    }

    /// Commits. If that cannot be done, the transaction is rolled back.
    pub fn commit(&mut self) -> Result<()> {
        let result = match self.transaction.failed {
            true => Err(aborted()),
            false => self.run_commit_work().and_then(|()| self.store_commit()),
        };
        match result {
            Ok(()) => self.close(true),
            Err(_) => self.rollback(),
        }
        result
    }

    /// Runs what waits for the commit: deferred checks and triggers, and `ON COMMIT`.
    fn run_commit_work(&mut self) -> Result<()> {
        let has_temporary = self.has_run_ddl
            && self.transaction.has_written
            && self.catalog.has_temporary_schemas();
        if !has_temporary && !self.write_state.has_deferred() {
            return Ok(());
        }
        self.guarded(|session| {
            crate::write::run_deferred(session, true)?;
            if has_temporary {
                crate::ddl::before_commit(session)
            } else {
                Ok(())
            }
        })
    }

    /// Does all that a commit would do but store it, for a script nested in a longer transaction.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.run_commit_work()?;
        self.write_state = Default::default();
        self.settings.end_transaction();
        self.transaction.settled_catalog = Some(self.catalog.clone());
        Ok(())
    }

    fn store_commit(&mut self) -> Result<()> {
        let lease = self.transaction.lease.as_ref();
        let needs_own_commit = lease.is_some_and(|lease| {
            lease.is_in_group() && !Arc::ptr_eq(&lease.catalog, &self.catalog)
        });
        if needs_own_commit || self.has_given_up() && self.patience_left().is_some() {
            return Err(self.give_up());
        }
        let transaction = &mut self.transaction;
        let lease = transaction.lease.as_mut();
        if !transaction.has_written && transaction.notifications.is_empty() {
            return Ok(());
        }
        // A member's notifications wait for the rows that it may have read.
        let lease = lease.filter(|lease| transaction.has_written || lease.is_in_group());
        let mut notifications = std::mem::take(&mut transaction.notifications);
        let mut seen = HashSet::new();
        notifications.retain(|notification| seen.insert(notification.clone()));
        let written = lease.iter().flat_map(|lease| lease.written());
        let commit = Commit {
            catalog: self.catalog.clone(),
            time: self.database.now(),
            changes: std::mem::take(&mut transaction.changes),
            notifications,
            tables: (written.filter(|oid| self.catalog.object(*oid).is_some())).collect(),
        };
        let database = self.database.clone();
        let announce = move || database.announce(commit);
        match lease {
            Some(lease) => {
                lease.commit(&self.catalog, Box::new(announce))?;
                // Whoever takes its advisory locks next must see what it wrote.
                if self.advisory.may_have_any() {
                    lease.store_group();
                }
            }
            None => announce(),
        }
        Ok(())
    }

    /// Undoes the open transaction, if there is one.
    pub fn rollback(&mut self) {
        if self.transaction.block == Block::None {
            return;
        }
        self.undo_restarts(0);
        if let Some(lease) = self.transaction.lease.as_ref()
            && self.has_given_up()
        {
            lease.rewind_sequences();
        }
        if let Some(settings) = self.transaction.settings.take() {
            self.settings.restore(settings);
        }
        self.close(false);
        self.catalog = self.database.catalog();
    }

    fn close(&mut self, committed: bool) {
        self.transaction = Transaction::default();
        self.write_state = Default::default();
        self.settings.end_transaction();
        self.cursors.end_transaction(committed);
        self.release_transaction_locks();
    }

    /// Records that a statement failed, as Postgres does after any error.
    pub fn fail(&mut self) {
        if self.transaction.block != Block::Explicit {
            return self.rollback();
        }
        if self.transaction.savepoints.is_empty() {
            // Nothing can bring it back, so others need not wait for its ROLLBACK.
            self.rollback();
            self.open(Block::Explicit);
        }
        self.transaction.failed = true;
    }

    /// COMMIT or ROLLBACK inside a procedure or DO block.
    pub(crate) fn end_and_chain(&mut self, commit: bool) -> Result<()> {
        if self.procedure_depth != Some(self.depth) {
            bail!(
                INVALID_TRANSACTION_TERMINATION,
                "invalid transaction termination"
            );
        }
        if !self.transaction.savepoints.is_empty() {
            let verb = if commit { "commit" } else { "roll back" };
            bail!(
                INVALID_TRANSACTION_TERMINATION,
                "cannot {verb} while a subtransaction is active"
            );
        }
        let result = if commit { self.commit() } else { Ok(()) };
        self.rollback();
        self.open(Block::Statement);
        self.acquire(Need::Write).and(result)
    }

    /// The catalog as the transaction found it: an enum label that it lacks is not yet usable.
    pub(crate) fn committed_catalog(&self) -> &Arc<Catalog> {
        let leased = self.transaction.lease.as_ref().map(|lease| &lease.catalog);
        self.transaction
            .settled_catalog
            .as_ref()
            .or(leased)
            .unwrap_or(&self.catalog)
    }

    /// Runs `work`, and if it fails undoes it and leaves the transaction usable.
    pub fn savepoint<T, E: From<Error>>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.subtransaction(true, work)
    }

    /// Runs `work` and undoes it, whatever it gives: for trying a write against policies.
    pub fn dry_run<T, E: From<Error>>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.subtransaction(false, work)
    }

    fn subtransaction<T, E: From<Error>>(
        &mut self,
        keep: bool,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.transaction.failed {
            return Err(aborted().into());
        }
        if self.transaction.block == Block::None {
            self.open(Block::Explicit);
            let result = work(self);
            if keep && result.is_ok() {
                self.commit()?;
            }
            self.rollback();
            return result;
        }
        let level = self.push_savepoint(None);
        let result = work(self);
        if keep && result.is_ok() {
            self.release_savepoint(level)?;
        } else if let Err(cause) = self.undo_savepoint(level) {
            // The first error says more, as when a full disk has ended the transaction.
            return result.and(Err(cause.into()));
        }
        result
    }

    /// Makes a savepoint, and gives its level.
    pub(super) fn push_savepoint(&mut self, name: Option<String>) -> usize {
        let transaction = &mut self.transaction;
        transaction.savepoints.push(Savepoint {
            name,
            catalog: transaction.has_written.then(|| self.catalog.clone()),
            settings: self.settings.save(),
            changes: transaction.changes.len(),
            notifications: transaction.notifications.len(),
            restarts: transaction.restarts.len(),
            deferred: self.write_state.mark(),
        });
        transaction.savepoints.len() - 1
    }

    /// Forgets a savepoint and all after it, and keeps what was done since.
    pub(super) fn release_savepoint(&mut self, level: usize) -> Result<()> {
        self.transaction.savepoints.truncate(level);
        let lease = self.transaction.lease.as_mut();
        lease.map_or(Ok(()), |lease| lease.close_savepoints(level, true))
    }

    /// Forgets a savepoint and all after it, and undoes what was done since.
    pub(super) fn undo_savepoint(&mut self, level: usize) -> Result<()> {
        self.transaction.savepoints.truncate(level + 1);
        let Some(savepoint) = self
            .transaction
            .savepoints
            .drain(level.min(self.transaction.savepoints.len())..)
            .next()
        else {
            return Ok(());
        };
        self.undo_restarts(savepoint.restarts);
        self.settings.restore(savepoint.settings);
        self.write_state.undo(savepoint.deferred);
        let transaction = &mut self.transaction;
        transaction.failed = false;
        transaction.changes.truncate(savepoint.changes);
        transaction.notifications.truncate(savepoint.notifications);
        let Some(lease) = &mut transaction.lease else {
            return Ok(());
        };
        self.catalog = savepoint.catalog.unwrap_or_else(|| lease.catalog.clone());
        lease.close_savepoints(level, false)
    }

    fn undo_restarts(&mut self, remaining: usize) {
        let Transaction {
            restarts, lease, ..
        } = &mut self.transaction;
        for (sequence, state) in restarts.drain(remaining..).rev() {
            lease
                .iter()
                .for_each(|lease| lease.set_sequence(sequence, state));
        }
    }

    /// Adds a row to the change feed.
    pub(crate) fn publish(&mut self, change: Change) {
        self.transaction.changes.push(change);
    }
}
