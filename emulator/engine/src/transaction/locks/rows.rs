//! Locking a row that another transaction may have changed since it was read.

use emulator_syntax::ast::{LockMode, LockStrength, LockWait};
use emulator_types::{Error, Result, bail, error};

use super::{Lifetime, Patience, Tag};
use crate::store::RowId;
use crate::transaction::{Extent, Transaction};

/// About what one lock takes in memory.
const LOCK_BYTES: usize = 96;

/// What came of asking for a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Locked {
    /// The version that was read is locked.
    AsRead,
    /// It was updated, and this newest version is locked. The statement must test it again.
    Newer(RowId),
    /// It was deleted, or is locked by another and was to be skipped.
    Gone,
}

/// The four strengths conflict as these four modes do.
fn mode_of(strength: LockStrength) -> LockMode {
    match strength {
        LockStrength::KeyShare => LockMode::AccessShare,
        LockStrength::Share => LockMode::RowShare,
        LockStrength::NoKeyUpdate => LockMode::Exclusive,
        LockStrength::Update => LockMode::AccessExclusive,
    }
}

/// For a transaction that keeps its snapshot, and meets a row that has changed since.
pub(crate) fn concurrent_change(kind: &str) -> Error {
    error!(
        SERIALIZATION_FAILURE,
        "could not serialize access due to concurrent {kind}"
    )
}

impl Transaction {
    /// Locks a row that one of the transaction's snapshots saw.
    pub fn lock_row(
        &mut self,
        id: RowId,
        strength: LockStrength,
        wait: LockWait,
    ) -> Result<Locked> {
        if id.is_provisional() {
            // The row is this transaction's own, which no one else can lock. Others see its
            // committed version, on which a weaker lock may still allow `FOR KEY SHARE`, so `FOR
            // UPDATE` locks that.
            return match (strength == LockStrength::Update)
                .then(|| self.origin(id))
                .flatten()
            {
                Some(origin) => self.lock_row(origin.id, strength, wait),
                None => Ok(Locked::AsRead),
            };
        }
        self.backend.assign_transaction_id();
        let patience = match wait {
            LockWait::Wait => Patience::Wait,
            LockWait::NoWait | LockWait::SkipLocked => Patience::GiveUp,
        };
        let (mut newest, mut matters, grants) = (id, false, self.open.grants);
        let mut is_locked = false;
        loop {
            let Some(successor) = self.shared.history.fate(newest) else {
                if is_locked {
                    break;
                }
                let (tag, mode) = (Tag::Row(newest), mode_of(strength));
                is_locked = self.lock(tag, mode, patience, Lifetime::Transaction)?;
                match wait {
                    _ if is_locked => continue,
                    LockWait::SkipLocked => return Ok(Locked::Gone),
                    _ => return Err(self.row_not_available(id)),
                }
            };
            // The lock that was just taken is on a dead version, unless the commit moved it to the
            // successor. If it did not, release it.
            if std::mem::take(&mut is_locked)
                && self.shared.locks.last_grant(self.pid()) == Some(Tag::Row(newest))
            {
                self.release_locks(self.open.grants.saturating_sub(1).max(grants));
            }
            let keeps_snapshot = self.modes.isolation.keeps_snapshot();
            let Some(link) = successor else {
                self.release_locks(grants);
                return match keeps_snapshot {
                    true => Err(concurrent_change("delete")),
                    false => Ok(Locked::Gone),
                };
            };
            matters |= strength != LockStrength::KeyShare || link.extent > Extent::Values;
            if matters && keeps_snapshot {
                return Err(concurrent_change("update"));
            }
            if link.extent == Extent::Partition {
                bail!(
                    SERIALIZATION_FAILURE,
                    "tuple to be locked was already moved to another partition due to concurrent update"
                );
            }
            newest = link.id;
        }
        self.open.has_update_locks |= strength == LockStrength::Update;
        if self.open.grants > grants {
            self.charge(LOCK_BYTES)?;
        }
        Ok(match matters {
            true => Locked::Newer(newest),
            false => Locked::AsRead,
        })
    }

    /// Whether it has locked a row `FOR UPDATE`. In Postgres, an update then counts as one of the key.
    pub fn holds_for_update(&self, id: RowId) -> bool {
        let holds =
            |id| (self.shared.locks).holds(self.pid(), Tag::Row(id), mode_of(LockStrength::Update));
        self.open.has_update_locks && holds(self.origin(id).map_or(id, |origin| origin.id))
    }

    fn row_not_available(&self, id: RowId) -> Error {
        let table = self.catalog.relation(id.table());
        error!(
            LOCK_NOT_AVAILABLE,
            "could not obtain lock on row in relation \"{}\"",
            table.map_or("", |table| &table.name)
        )
    }
}
