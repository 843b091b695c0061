//! The values of sequences. They live in memory, outside any transaction, so that a rollback does
//! not take a value back; each commit stores those that have moved.

use emulator_types::Result;
use rusqlite::{Connection, OptionalExtension};

use super::format::{OrSqlError, execute};
use super::{Lease, Store};
use crate::catalog::{Catalog, Oid};

/// Where a sequence stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SequenceState {
    pub last_value: i64,
    /// Whether `last_value` has been handed out.
    pub is_called: bool,
}

pub(super) struct CachedSequence {
    state: SequenceState,
    stored: bool,
}

impl Lease {
    /// `None` for a sequence that has never been set or drawn from.
    pub fn sequence(&self, oid: Oid) -> Result<Option<SequenceState>> {
        if let Some(cached) = self.store.sequences.lock().get(&oid) {
            return Ok(Some(cached.state));
        }
        let sql = "select last_value, is_called from sequences where oid = ?1";
        let mut select = self.connection().prepare_cached(sql).or_sql_error()?;
        let state = select.query_row([oid], |row| {
            Ok(SequenceState {
                last_value: row.get(0)?,
                is_called: row.get(1)?,
            })
        });
        state.optional().or_sql_error()
    }

    /// With `None`, the sequence goes back to its stored value.
    pub fn set_sequence(&self, oid: Oid, state: Option<SequenceState>) {
        let mut sequences = self.store.sequences.lock();
        let stored = false;
        let before = match state {
            Some(state) => sequences.insert(oid, CachedSequence { state, stored }),
            None => sequences.remove(&oid),
        };
        let mut moved = self.moved_sequences.borrow_mut();
        moved.entry(oid).or_insert(before.map(|it| it.state));
    }

    /// Puts every sequence back where the transaction found it. Only the writer moves them, so no
    /// other transaction has drawn a value since.
    pub fn rewind_sequences(&self) {
        for (oid, state) in self.moved_sequences.take() {
            self.set_sequence(oid, state);
        }
    }
}

impl Store {
    pub(super) fn write_sequences(&self, connection: &Connection, catalog: &Catalog) -> Result<()> {
        for (oid, CachedSequence { state, stored }) in self.sequences.lock().iter() {
            if !stored && catalog.object(*oid).is_some() {
                let values = (oid, state.last_value, state.is_called);
                execute(
                    connection,
                    "replace into sequences values (?1, ?2, ?3)",
                    values,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn mark_sequences_stored(&self, catalog: &Catalog) {
        self.sequences.lock().retain(|oid, cached| {
            std::mem::replace(&mut cached.stored, true) || catalog.object(*oid).is_some()
        });
    }
}
