//! Beginning, committing and undoing transactions and savepoints.

use std::sync::Arc;

use emulator_syntax::ast::FetchDirection;
use emulator_types::{Error, Result, bail, error};

use super::notify::Listening;
use super::setting_values::{Assignment, SavedSettings};
use super::statement::Need;
use super::{Access, Session};
use crate::catalog::{Catalog, Oid};
use crate::ddl;
use crate::execute::write::{self, DeferredMark};
use crate::execute::{Runtime, catch_up_with, left_behind};
use crate::plpgsql::Host;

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

/// What a rollback to a savepoint puts back, beside what the transaction itself does.
pub(super) struct Savepoint {
    /// `None` for one that the engine made.
    pub name: Option<String>,
    pub settings: SavedSettings,
    deferred: DeferredMark,
    listens: usize,
}

/// How far the session is with the open transaction.
#[derive(Default)]
pub(super) struct Progress {
    pub block: Block,
    /// A statement failed, and only a rollback may follow.
    pub failed: bool,
    pub time: Option<i64>,
    pub savepoints: Vec<Savepoint>,
    /// The settings to put back on rollback.
    settings: Option<SavedSettings>,
    /// The catalog at the last point where a nested script would have committed.
    pub settled_catalog: Option<Arc<Catalog>>,
    /// Each LISTEN and UNLISTEN, which wait for the commit.
    pub listens: Vec<Listening>,
    /// The modes that `AND CHAIN` began it with, which outlast its failure.
    pub chained: Vec<(&'static str, Arc<str>)>,
    /// The tables that it has made or emptied, each with how many savepoints it then had.
    pub fresh_tables: Vec<(Oid, usize)>,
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

    /// Runs `work` in a transaction of its own, which commits unless `work` fails.
    pub(super) fn transact<T, E: From<Error>>(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        self.open(Block::Explicit);
        if access == Access::Read {
            self.settings.make_read_only();
            self.state.shared_snapshot = Some(None);
            self.transaction.keep_snapshots();
        }
        let result = work(self)?;
        self.commit()?;
        Ok(result)
    }

    /// Makes the statements up to [`Self::end_batch`] one transaction, unless they say otherwise.
    pub fn begin_batch(&mut self) {
        if self.progress.block == Block::None {
            self.open(Block::Batch);
        }
    }

    /// Commits what [`Self::begin_batch`] began.
    pub fn end_batch(&mut self) -> Result<()> {
        if self.progress.block == Block::Batch {
            self.commit()
        } else {
            Ok(())
        }
    }

    pub(super) fn open(&mut self, block: Block) {
        if self.progress.block == Block::None {
            self.statement_time = self.database.now();
            self.transaction.begin(self.statement_time);
            self.progress.time = Some(self.statement_time);
            self.progress.settings = Some(self.settings.save());
            self.settings.begin_transaction();
            self.find_watchers();
        }
        self.progress.block = block;
    }

    /// Begins a block with the modes of the one before it.
    pub(super) fn open_chained(&mut self, modes: Vec<(&'static str, Arc<str>)>) {
        self.open(Block::Explicit);
        for (name, value) in &modes {
            self.settings
                .apply(Assignment::Text((*name).into(), Some(value.clone())), true);
        }
        self.progress.chained = modes;
    }

    /// Whether a transaction block is open, and whether it has failed.
    pub fn status(&self) -> TransactionStatus {
        match self.progress.block {
            Block::Explicit if self.progress.failed => TransactionStatus::Failed,
            Block::Explicit => TransactionStatus::Open,
            _ => TransactionStatus::Idle,
        }
    }

    /// Commits. If that cannot be done, the transaction is rolled back.
    pub fn commit(&mut self) -> Result<()> {
        self.stop_before_end("COMMIT");
        let written = self.transaction.bulk_written();
        let result = match self.progress.failed {
            true => Err(aborted()),
            false => self.run_commit_work().and_then(|()| self.store_commit()),
        };
        match result {
            Ok(()) => self.close(true),
            Err(_) => self.rollback(),
        }
        if result.is_ok() && !self.is_nested() && !left_behind(self.catalog(), &written).is_empty()
        {
            // The commit stands whatever becomes of this. The next search does what is left.
            let _ = self.statement(Need::Snapshot, |session| catch_up_with(session, &written));
        }
        result
    }

    /// Runs what waits for the commit: deferred checks and triggers, held cursors, and `ON COMMIT`.
    fn run_commit_work(&mut self) -> Result<()> {
        let has_temporary =
            self.transaction.backend().transaction_id().is_some() && self.has_temporary_schema();
        let held = self.cursors.unread_holds();
        if !has_temporary && held.is_empty() && !self.state.writes.has_deferred() {
            return Ok(());
        }
        self.guarded(|session| {
            for name in &held {
                session.read_ahead(name, FetchDirection::ForwardAll)?;
            }
            write::run_deferred(session, true)?;
            if has_temporary {
                ddl::before_commit(session)
            } else {
                Ok(())
            }
        })
    }

    /// Does all that a commit would do but store it, for a script nested in a longer transaction.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.run_commit_work()?;
        self.state.writes = Default::default();
        self.settings.end_transaction();
        self.progress.settled_catalog = Some(self.catalog().clone());
        Ok(())
    }

    fn store_commit(&mut self) -> Result<()> {
        // A session hears what its own transaction sends, so it must listen by then.
        let channels = self.apply_listens();
        (self.transaction_mut().commit()).inspect_err(|_| self.restore_listens(channels))
    }

    /// Undoes the open transaction, if there is one.
    pub fn rollback(&mut self) {
        self.transaction.rollback();
        if self.progress.block == Block::None {
            return;
        }
        if let Some(settings) = self.progress.settings.take() {
            self.settings.restore(settings);
        }
        self.close(false);
    }

    fn close(&mut self, committed: bool) {
        self.progress = Progress::default();
        (self.state.writes, self.state.shared_snapshot) = Default::default();
        self.settings.end_transaction();
        self.cursors.end_transaction(committed);
    }

    /// Records that a statement failed, as Postgres does after any error. What no savepoint can
    /// bring back is undone at once, so others need not wait for the ROLLBACK.
    pub fn fail(&mut self) {
        self.stop_before_end("ROLLBACK");
        if self.progress.block != Block::Explicit {
            return self.rollback();
        }
        match self.progress.savepoints.len().checked_sub(1) {
            Some(level) => self.undo_savepoint(level),
            None => {
                let chained = std::mem::take(&mut self.progress.chained);
                self.rollback();
                self.open_chained(chained);
            }
        }
        self.progress.failed = true;
    }

    /// COMMIT or ROLLBACK inside a procedure or DO block.
    pub(super) fn end_and_chain(&mut self, commit: bool) -> Result<()> {
        if self.calls.rights.procedure_depth != Some(self.state.depth) {
            bail!(
                INVALID_TRANSACTION_TERMINATION,
                "invalid transaction termination"
            );
        }
        if !self.progress.savepoints.is_empty() {
            let verb = if commit { "commit" } else { "roll back" };
            bail!(
                INVALID_TRANSACTION_TERMINATION,
                "cannot {verb} while a subtransaction is active"
            );
        }
        let result = if commit { self.commit() } else { Ok(()) };
        self.rollback();
        self.open(Block::Statement);
        result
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
        if self.progress.failed {
            return Err(aborted().into());
        }
        if self.progress.block == Block::None {
            self.open(Block::Explicit);
            let result = work(self);
            if keep && result.is_ok() {
                self.commit()?;
            }
            self.rollback();
            return result;
        }
        let level = self.begin_subtransaction();
        let result = work(self);
        self.end_subtransaction(level, keep && result.is_ok());
        result
    }

    /// Makes a savepoint, and gives its level.
    pub(super) fn push_savepoint(&mut self, name: Option<String>) -> usize {
        self.transaction.push_savepoint();
        self.progress.savepoints.push(Savepoint {
            name,
            settings: self.settings.save(),
            deferred: self.state.writes.mark(),
            listens: self.progress.listens.len(),
        });
        self.progress.savepoints.len() - 1
    }

    /// Forgets a savepoint and all after it, and keeps what was done since.
    pub(super) fn release_savepoint(&mut self, level: usize) {
        self.progress.savepoints.truncate(level);
        self.progress
            .fresh_tables
            .iter_mut()
            .for_each(|it| it.1 = it.1.min(level));
        self.cursors.end_savepoint(level, true);
        self.transaction.release_savepoint(level);
    }

    /// Undoes what was done since a savepoint, and forgets those after it.
    pub(super) fn undo_savepoint(&mut self, level: usize) {
        let progress = &mut self.progress;
        progress.savepoints.truncate(level + 1);
        let Some(savepoint) = progress.savepoints.get(level) else {
            return;
        };
        self.settings.restore(savepoint.settings.clone());
        self.state.writes.undo(savepoint.deferred);
        progress.listens.truncate(savepoint.listens);
        progress.failed = false;
        progress.fresh_tables.retain(|it| it.1 <= level);
        self.cursors.end_savepoint(level, false);
        self.transaction.undo_savepoint(level);
    }
}
