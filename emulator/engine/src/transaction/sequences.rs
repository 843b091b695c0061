//! The values of sequences. They stand outside transactions, so a rollback takes no value back and
//! nobody waits to draw one. Each commit stores those that have moved.
//!
//! Creating or restarting a sequence can be undone, so until the commit it has a private value.

use emulator_syntax::ast::LockMode;
use emulator_types::Result;
use foldhash::HashMap;
use parking_lot::Mutex;

use super::Transaction;
use crate::catalog::Oid;
use crate::store::SequenceState;

struct Cached {
    state: SequenceState,
    is_stored: bool,
}

/// The sequences of one database that have been used since it was opened.
#[derive(Default)]
pub(super) struct Sequences(Mutex<HashMap<Oid, Cached>>);

impl Sequences {
    /// Those that have moved, for a commit to store.
    pub fn unstored(&self) -> Vec<(Oid, SequenceState)> {
        let sequences = self.0.lock();
        let moved = sequences.iter().filter(|(_, cached)| !cached.is_stored);
        moved.map(|(oid, cached)| (*oid, cached.state)).collect()
    }

    /// Notes what a commit has stored. Some may have moved on meanwhile.
    pub fn mark_stored(&self, stored: &[(Oid, SequenceState)]) {
        let mut sequences = self.0.lock();
        for (oid, state) in stored {
            if let Some(cached) = sequences.get_mut(oid) {
                cached.is_stored = cached.state == *state;
            }
        }
    }

    /// Forgets those that pass a test, so that the stored value counts again.
    pub fn forget(&self, test: impl Fn(Oid) -> bool) {
        self.0.lock().retain(|oid, _| !test(*oid));
    }
}

impl Transaction {
    /// Where a sequence stands. `None` if it has never been set or drawn from.
    pub fn sequence(&self, oid: Oid) -> Result<Option<SequenceState>> {
        let private = self.open.sequences.iter().rfind(|it| it.0 == oid);
        let cached = || Some(self.shared.sequences.0.lock().get(&oid)?.state);
        match private.map(|it| it.1).or_else(cached) {
            Some(state) => Ok(Some(state)),
            None => self.shared.store.read(|tables| tables.sequence(oid)),
        }
    }

    /// Moves a sequence as one step, and gives where it then stands. The caller has locked it.
    pub fn move_sequence(
        &mut self,
        oid: Oid,
        step: impl FnOnce(Option<SequenceState>) -> Result<SequenceState>,
    ) -> Result<SequenceState> {
        if let Some((_, state)) = self.open.sequences.iter_mut().rfind(|it| it.0 == oid) {
            *state = step(Some(*state))?;
            return Ok(*state);
        }
        let before = self.sequence(oid)?;
        let mut sequences = self.shared.sequences.0.lock();
        // After a restore, it would be a sequence of another database.
        self.backend.check_alive()?;
        let state = step(sequences.get(&oid).map(|it| it.state).or(before))?;
        let is_stored = false;
        sequences.insert(oid, Cached { state, is_stored });
        self.open.has_moved_sequence = true;
        Ok(state)
    }

    /// For CREATE SEQUENCE and RESTART: the next value will be `value`. A rollback undoes it.
    pub fn restart_sequence(&mut self, oid: Oid, value: i64) -> Result<()> {
        self.lock_table(oid, LockMode::ShareRowExclusive)?;
        let state = SequenceState {
            last_value: value,
            is_called: false,
        };
        self.open.sequences.push((oid, state));
        Ok(())
    }
}
