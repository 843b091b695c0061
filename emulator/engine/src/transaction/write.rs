//! Writing to the overlay, and looking into those of other transactions, as constraints must.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use emulator_types::memory::{self, size_text};
use emulator_types::{Result, Value, bail, error, require_room_to_store};
use parking_lot::{RwLock, RwLockWriteGuard};

use super::overlay::{Overlay, Rewrite, Written};
use super::versions::{Extent, Link, PROVISIONAL};
use super::{Backend, Change, ChangeKind, Notification, Snapshot, Transaction};
use crate::catalog::Oid;
use crate::store::{Key, RowId, encode_row, index_of};

/// About what a row or an index entry takes in memory beside its own bytes.
const OVERHEAD: usize = 96;

/// A transaction's overlay, where others can find it.
pub(super) struct Writes {
    pub backend: Arc<Backend>,
    pub overlay: RwLock<Overlay>,
    /// Moves on after it has given up or committed any of its writes.
    pub generation: AtomicUsize,
}

/// Another open transaction, whose fate decides whether a write may go on.
pub(crate) struct Rival {
    pub(super) writes: Arc<Writes>,
    generation: usize,
}

impl Rival {
    /// It must be made before the look at the overlay.
    fn of(writes: &Arc<Writes>) -> Self {
        Self {
            generation: writes.generation.load(Ordering::SeqCst),
            writes: writes.clone(),
        }
    }

    /// Whether what was seen in its overlay still stands.
    pub(super) fn is_undecided(&self) -> bool {
        self.writes.generation.load(Ordering::SeqCst) == self.generation
    }
}

impl Transaction {
    fn writes(&mut self) -> &Arc<Writes> {
        self.open.writes.get_or_insert_with(|| {
            self.backend.assign_transaction_id();
            let mut overlay = Overlay::default();
            overlay.set_undoable(!self.open.savepoints.is_empty());
            let writes = Arc::new(Writes {
                backend: self.backend.clone(),
                overlay: RwLock::new(overlay),
                generation: AtomicUsize::new(0),
            });
            self.shared.writers.lock().push(writes.clone());
            writes
        })
    }

    fn overlay(&mut self) -> RwLockWriteGuard<'_, Overlay> {
        self.writes().overlay.write()
    }

    /// Counts memory that the transaction holds until it ends.
    pub(super) fn charge(&mut self, bytes: usize) -> Result<()> {
        self.budget.pending_bytes += bytes + OVERHEAD;
        memory::exempt(bytes + OVERHEAD);
        let limit = self.modes.transaction_memory;
        if limit > 0 && self.budget.pending_bytes > limit {
            return Err(error!(OUT_OF_MEMORY, "out of memory")
                .with_detail(format!(
                    "The transaction's uncommitted changes need more than {}.",
                    size_text(limit)
                ))
                .with_hint("Commit in smaller parts, or raise max_transaction_memory."));
        }
        Ok(())
    }

    fn next_command(&mut self) -> i64 {
        self.open.command += 1;
        self.open.command - 1
    }

    /// Adds a row. Its index entries must follow. `origin` is what [`Self::delete`] gave.
    pub fn insert(&mut self, root: Oid, row: &[Value], origin: Option<Link>) -> Result<RowId> {
        if root > RowId::LAST_TABLE {
            bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "the database has used up its object identifiers"
            );
        }
        let id = RowId::new(root, PROVISIONAL + self.next_command());
        self.put(id, row, origin).map(|()| id)
    }

    /// Adds a row under a number that it already has, after a [`Rewrite::InPlace`].
    pub fn put(&mut self, id: RowId, row: &[Value], origin: Option<Link>) -> Result<()> {
        require_room_to_store(row)?;
        let data = encode_row(row);
        self.charge(data.len())?;

        self.overlay().insert(id, Written { data, origin });
        Ok(())
    }

    /// The committed version that one of the transaction's own descends from.
    pub fn origin(&self, id: RowId) -> Option<Link> {
        let overlay = self.open.writes.as_ref()?.overlay.read();
        overlay.live.rows.get(&id)?.origin
    }

    pub fn insert_entry(&mut self, key: Key, id: RowId) -> Result<()> {
        self.charge(key.len())?;

        self.overlay().insert_entry((key, id));
        Ok(())
    }

    /// Adds an entry to a unique index, unless another open transaction has added or removed one
    /// with that key. Of two that try at once, one finds the other. The caller then looks for a
    /// committed row with the key.
    pub fn claim_entry(&mut self, key: &Key, id: RowId) -> Result<Option<Rival>> {
        self.charge(key.len())?;
        let own = self.writes().clone();
        let writers = self.shared.writers.lock();
        if let Some(rival) = self.rival_among(&writers, |it| has_key(it, key)) {
            return Ok(Some(rival));
        }
        own.overlay.write().insert_entry((key.clone(), id));
        Ok(None)
    }

    /// After [`Self::claim_entry`]: another row that has the key, in the newest commit or the overlay.
    pub fn other_with_key(&mut self, key: &Key, id: RowId) -> Result<Option<RowId>> {
        let latest = self.latest();
        if self.is_past_stored(key, latest)? {
            let overlay = self.writes().overlay.read();
            return Ok(overlay.live.with_key(key).find(|other| *other != id));
        }
        self.find(id.table(), key, latest, Some(id))
    }

    /// Whether a key is known to be greater than all that its index has stored. A bulk load of
    /// growing keys then need not look for each.
    fn is_past_stored(&mut self, key: &Key, latest: Snapshot) -> Result<bool> {
        const FEW_WRITES: i64 = 32;
        if latest.command < FEW_WRITES {
            return Ok(false);
        }
        let (known, now) = (
            &mut self.open.last_keys,
            (latest.horizon, self.shared.history.failures()),
        );
        let last = match known.entry(index_of(key)) {
            Entry::Occupied(entry) if entry.get().0 == now => entry.into_mut(),
            entry => {
                let last = self
                    .shared
                    .store
                    .read_rows(|reader| reader.last_key(index_of(key)))?;
                entry.insert_entry((now, last)).into_mut()
            }
        };
        Ok(last.1.as_ref() < Some(key))
    }

    /// Another open transaction that has added or removed an entry with this key.
    pub fn rival_for_key(&self, key: &Key) -> Option<Rival> {
        self.rival_among(&self.shared.writers.lock(), |it| has_key(it, key))
    }

    /// Another open transaction that has deleted or replaced this version.
    pub fn rival_for_row(&self, id: RowId) -> Option<Rival> {
        let has_deleted = |it: &Overlay| !id.is_provisional() && it.dead.rows.contains_key(&id);
        self.rival_among(&self.shared.writers.lock(), has_deleted)
    }

    fn rival_among(
        &self,
        writers: &[Arc<Writes>],
        test: impl Fn(&Overlay) -> bool,
    ) -> Option<Rival> {
        let others = writers.iter().filter(|it| it.backend.pid != self.pid());
        others
            .map(Rival::of)
            .find(|rival| test(&rival.writes.overlay.read()))
    }

    /// The other open transactions, each with the stored form of the rows that it adds to a table.
    pub fn rival_rows(&self, root: Oid) -> Vec<(Rival, Vec<Arc<[u8]>>)> {
        let writers = self.shared.writers.lock().clone();
        let others = writers.iter().filter(|it| it.backend.pid != self.pid());
        let with_rows = others.map(Rival::of).map(|rival| {
            let overlay = rival.writes.overlay.read();
            let rows = overlay.live.rows.range(RowId::all_of(root));
            let rows = rows.map(|(_, row)| row.data.clone()).collect();
            drop(overlay);
            (rival, rows)
        });
        with_rows.collect()
    }

    /// Takes back a row that was just inserted, with the entries that it has so far.
    pub fn retract(&mut self, id: RowId, keys: &[Key]) {
        self.overlay().retract(id, keys);
        self.wake_rivals();
    }

    /// Makes those who wait to see what becomes of this transaction's writes look again.
    pub(super) fn wake_rivals(&self) {
        if let Some(writes) = &self.open.writes {
            writes.generation.fetch_add(1, Ordering::SeqCst);
            self.shared.locks.wake_rivals(self.pid());
        }
    }

    /// Removes a row, which must be locked, with its index entries. Earlier snapshots go on seeing
    /// it. `depth` is the statement's call depth. Gives the origin for a version that replaces it.
    pub fn delete(
        &mut self,
        id: RowId,
        row: &[Value],
        keys: Vec<Key>,
        depth: usize,
    ) -> Result<Option<Link>> {
        self.note_row(id.table(), &keys)?;
        let mut bytes = keys.iter().map(|key| key.len() + OVERHEAD).sum::<usize>();
        let command = self.next_command();
        let encode = || {
            let data = encode_row(row);
            bytes += data.len();
            data
        };
        let origin = self.overlay().delete(id, encode, keys, command, depth);
        self.charge(bytes)?;
        let extent = Extent::Values;
        Ok(origin.or((!id.is_provisional()).then_some(Link { id, extent })))
    }

    /// Removes a table's rows, but not their index entries. No other transaction may be using it.
    pub fn clear_table(&mut self, root: Oid, rewrite: Rewrite) -> Result<()> {
        if matches!(rewrite, Rewrite::Anew) {
            self.note_table(root)?;
        }
        self.overlay().clear(root, Some(rewrite));
        Ok(())
    }

    /// How often the transaction has emptied or rewritten a table.
    pub fn clearings(&self, root: Oid) -> usize {
        let overlays = self.open.writes.iter().map(|it| it.overlay.read());
        let count = |it: &Overlay| it.cleared.iter().filter(|it| it.0 == root).count();
        overlays.map(|overlay| count(&overlay)).sum()
    }

    pub fn clear_index(&mut self, index: Oid) {
        self.overlay().clear(index, None);
    }

    /// Gives one of [`Self::old_versions`] its entry in a new index.
    pub fn insert_old_entry(&mut self, key: Key, id: RowId) {
        self.overlay().dead.add_key(id, key.clone());
        let mut graveyard = self.shared.history.graveyard_mut();
        graveyard.versions.add_key(id, key);
    }

    /// Sets what [`Self::meta`] gives.
    pub fn set_meta(&mut self, key: &str, value: &str) {
        self.open.meta.push((key.to_owned(), value.to_owned()));
    }

    /// Adds a row to the change feed.
    pub fn publish(&mut self, change: Change) {
        self.open.changes.push(change);
    }

    /// Counts a row for `pg_stat_xact_user_tables`.
    pub fn count_row(&mut self, table: Oid, kind: ChangeKind) {
        let count = self.open.row_counts.entry((table, kind)).or_default();
        *count += 1;
        let count = *count;
        self.note_growth(count);
    }

    /// What [`Self::count_row`] has counted.
    pub fn row_count(&self, table: Oid, kind: ChangeKind) -> i64 {
        *self.open.row_counts.get(&(table, kind)).unwrap_or(&0)
    }

    /// Sends a notification when the transaction commits.
    pub fn notify(&mut self, notification: Notification) {
        self.open.notifications.push(notification);
    }
}

fn has_key(overlay: &Overlay, key: &Key) -> bool {
    overlay.live.has_key(key) || overlay.dead.has_key(key)
}
