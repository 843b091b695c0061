//! Taking a connection from the store, and the write lock with it.
//!
//! One transaction writes at a time, so none can lose an update or deadlock. A transaction that
//! has not written gives its connection back between statements and so sees later commits, as
//! READ COMMITTED does.

use std::sync::Arc;

use emulator_types::{Result, bail};

use super::statement::Need;
use super::transaction::{Transaction, aborted};
use super::{LOCK_WAIT, Session};
use crate::store::{Lease, Store, Wait};

impl Session {
    fn new_lease(&self, write: bool) -> Result<Lease> {
        self.take_from_store(if write { Lease::write } else { Lease::read })
    }

    pub(super) fn take_from_store<T>(&self, take: fn(&Arc<Store>, Wait) -> Result<T>) -> Result<T> {
        let limit = self.settings.current.lock_timeout.unwrap_or(LOCK_WAIT);
        let patience = self.patience_left();
        let wait = Wait {
            limit: patience.map_or(limit, |left| left.min(limit)),
            check_interrupt: &|| self.check_limits(),
        };
        take(&self.database.0.store, wait)
            .map_err(|error| patience.map_or(error, |_| self.give_up()))
    }

    /// Takes the connection that a statement needs, and with it the latest catalog.
    pub(super) fn acquire(&mut self, need: Need) -> Result<()> {
        if self.transaction.lease.is_some() {
            return Ok(());
        }
        if need == Need::Nothing {
            self.catalog = self.database.catalog();
            return Ok(());
        }
        let values = &self.settings.current;
        self.transaction.keeps_lease |= values.repeatable;
        let lease =
            self.new_lease(!values.read_only && (need == Need::Write || values.repeatable))?;
        self.catalog = lease.catalog.clone();
        self.transaction.lease = Some(lease);
        Ok(())
    }

    /// Ends a statement's use of the connection.
    pub(super) fn release_if_unneeded(&mut self) {
        match &mut self.transaction {
            Transaction {
                lease: Some(lease),
                has_written,
                keeps_lease,
                ..
            } if *has_written || *keeps_lease => {
                lease.forget_ghosts();
            }
            transaction => transaction.lease = None,
        }
    }

    /// Lets other transactions run during `wait`, if this one has nothing to keep from them.
    pub(super) fn while_waiting<T>(&mut self, wait: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let transaction = &self.transaction;
        if transaction.has_written || transaction.keeps_lease || !self.holds_write_lock() {
            return wait(self);
        }
        self.transaction.lease = None;
        let result = wait(self);
        // Without a lease the statement cannot go on, so no handler may catch this failure.
        let reacquired = self.acquire(Need::Write);
        self.transaction.failed |= reacquired.is_err();
        reacquired.and(result)
    }

    /// Takes the write lock to the end of the transaction, as `FOR UPDATE` and any DML need.
    pub(crate) fn require_write(&mut self, command: &str) -> Result<()> {
        if self.settings.current.read_only {
            bail!(
                READ_ONLY_SQL_TRANSACTION,
                "cannot execute {command} in a read-only transaction"
            );
        }
        if !self.holds_write_lock() {
            let writer = self.new_lease(true)?;
            let reader = self.transaction.lease.take();
            self.transaction.must_retry =
                reader.is_some_and(|reader| !reader.sees_same_rows_as(&writer));
            self.transaction.lease = Some(writer);
        }
        if self.transaction.must_retry {
            // PL/pgSQL's OTHERS does not catch this code, so it reaches `statement`, which retries.
            bail!(
                QUERY_CANCELED,
                "could not serialize access due to concurrent update"
            );
        }
        self.transaction.has_written = true;
        Ok(())
    }

    /// The connection, for reading.
    pub(crate) fn lease(&self) -> Result<&Lease> {
        self.transaction.lease.as_ref().ok_or_else(aborted)
    }

    /// The connection, ready for a write.
    pub(crate) fn write_lease(&mut self) -> Result<&mut Lease> {
        if !self.transaction.has_written {
            self.require_write("a write")?;
        }
        let lease = self.transaction.lease.as_mut().ok_or_else(aborted)?;
        lease.prepare_write(self.transaction.savepoints.len())?;
        Ok(lease)
    }
}
