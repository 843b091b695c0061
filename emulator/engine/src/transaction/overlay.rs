//! A transaction's own writes, which lie over the store until it commits.

use std::collections::BTreeSet;
use std::sync::Arc;

use emulator_types::Value;

use super::versions::{Dead, Link, Place, Versions};
use crate::catalog::Oid;
use crate::store::{Key, RowId, index_key, with_value};

/// A row that the transaction has written.
pub(super) struct Written {
    pub data: Arc<[u8]>,
    /// For an update, the committed version that it descends from.
    pub origin: Option<Link>,
}

/// How the transaction deleted or replaced a version, stored or its own.
pub(super) struct Deletion {
    pub command: i64,
    /// How many function calls deep the statement was.
    pub depth: usize,
    /// `Some` if the version was the transaction's own, with its [`Written::origin`], for undoing
    /// the deletion.
    was_live: Option<Option<Link>>,
}

/// What DDL that stores all of a table's rows again means to older snapshots.
#[derive(Clone)]
pub(crate) enum Rewrite {
    /// They find the table empty, as after TRUNCATE in Postgres.
    Anew,
    /// The rows keep their numbers, since Postgres would not have touched them. If a column was
    /// added, this has its position and the value that every row has there.
    InPlace(Option<(usize, Value)>),
}

/// One step back toward a savepoint.
enum Undo {
    Row(RowId),
    Entry(Place),
    /// With the entries that it took out of `live`.
    Deletion(RowId, Vec<Place>),
    Clearing(Box<Versions<Written>>),
}

#[derive(Default)]
pub(super) struct Overlay {
    /// The entries of an index that the transaction built may be those of stored rows.
    pub live: Versions<Written>,
    pub dead: Versions<Dead<Deletion>>,
    /// The command counter as it was just after the last deletion.
    pub last_deletion: i64,
    /// The tables and indexes whose stored contents it hides, each table with the reason.
    pub cleared: Vec<(Oid, Option<Rewrite>)>,
    /// The tables that it has written, even under a savepoint that was undone.
    pub tables: BTreeSet<Oid>,
    /// Kept only while there is a savepoint.
    undo: Option<Vec<Undo>>,
}

impl Overlay {
    /// Starts or stops keeping what [`Self::undo`] needs.
    pub fn set_undoable(&mut self, is_undoable: bool) {
        self.undo = is_undoable.then(|| self.undo.take().unwrap_or_default());
    }

    /// A point for [`Self::undo`].
    pub fn mark(&self) -> usize {
        self.undo.as_ref().map_or(0, Vec::len)
    }

    fn log(&mut self, step: impl FnOnce() -> Undo) {
        if let Some(undo) = &mut self.undo {
            undo.push(step());
        }
    }

    pub fn is_cleared(&self, oid: Oid) -> bool {
        self.cleared.iter().any(|(cleared, _)| *cleared == oid)
    }

    /// An old version of a table's row as it now reads. `None` if the table was emptied.
    pub fn rewritten(&self, table: Oid, data: &Arc<[u8]>) -> Option<Arc<[u8]>> {
        let rewrites = self.cleared.iter().filter(|it| it.0 == table);
        rewrites.filter_map(|it| it.1.as_ref()).try_fold(
            data.clone(),
            |data, rewrite| match rewrite {
                Rewrite::Anew => None,
                Rewrite::InPlace(None) => Some(data),
                Rewrite::InPlace(Some((at, value))) => Some(with_value(&data, *at, value)),
            },
        )
    }

    /// The committed versions that it deletes or replaces.
    pub fn removed(&self) -> impl Iterator<Item = (RowId, &Dead<Deletion>)> {
        let dead = self.dead.rows.iter().map(|(id, old)| (*id, old));
        dead.filter(|(id, _)| !id.is_provisional())
    }

    /// Their index entries.
    pub fn removed_entries(&self) -> impl Iterator<Item = &Place> {
        (self.dead.entries.iter()).filter(|(_, id)| !id.is_provisional())
    }

    pub fn insert(&mut self, id: RowId, row: Written) {
        self.tables.insert(id.table());
        self.live.rows.insert(id, row);
        self.log(|| Undo::Row(id));
    }

    pub fn insert_entry(&mut self, place: Place) {
        self.log(|| Undo::Entry(place.clone()));
        self.live.entries.insert(place);
    }

    /// Removes a row that was just inserted, as if it never had been.
    pub fn retract(&mut self, id: RowId, keys: &[Key]) {
        self.live.rows.remove(&id);
        for key in keys {
            self.live.entries.remove(&(key.clone(), id));
        }
    }

    /// Gives the committed version that the row descends from, unless that is the row itself.
    pub fn delete(
        &mut self,
        id: RowId,
        encode: impl FnOnce() -> Arc<[u8]>,
        keys: Vec<Key>,
        command: i64,
        depth: usize,
    ) -> Option<Link> {
        self.tables.insert(id.table());
        let (data, was_live) = match self.live.rows.remove(&id) {
            Some(written) => (written.data, Some(written.origin)),
            None => (encode(), None),
        };
        let mut moved = Vec::new();
        for key in &keys {
            moved.extend(self.live.entries.take(&(key.clone(), id)));
        }
        let death = Deletion {
            command,
            depth,
            was_live,
        };
        self.dead.add(id, Dead { data, keys, death });
        self.last_deletion = command + 1;
        self.log(|| Undo::Deletion(id, moved));
        was_live.flatten()
    }

    /// Hides all that a table or an index holds.
    pub fn clear(&mut self, oid: Oid, rewrite: Option<Rewrite>) {
        let mut removed = Versions::default();
        if rewrite.is_some() {
            self.tables.insert(oid);
            let rows = self.live.rows.extract_if(RowId::all_of(oid), |_, _| true);
            removed.rows = rows.collect();
        } else {
            let (start, first) = (index_key(oid, &[]), RowId::from(0));
            let range = (start.clone(), first)..(start.end(), first);
            removed.entries = self.live.entries.extract_if(range, |_| true).collect();
        }
        self.cleared.push((oid, rewrite));
        self.log(|| Undo::Clearing(Box::new(removed)));
    }

    /// Goes back to a mark, and gives whether that changed anything.
    pub fn undo(&mut self, mark: usize) -> bool {
        let Some(undo) = &mut self.undo else {
            return false;
        };
        let steps = undo.split_off(mark.min(undo.len()));
        let has_steps = !steps.is_empty();
        for step in steps.into_iter().rev() {
            match step {
                Undo::Row(id) => drop(self.live.rows.remove(&id)),
                Undo::Entry(place) => drop(self.live.entries.remove(&place)),
                Undo::Deletion(id, entries) => {
                    self.live.entries.extend(entries);
                    if let Some(Dead { data, death, .. }) = self.dead.remove(id)
                        && let Some(origin) = death.was_live
                    {
                        self.live.rows.insert(id, Written { data, origin });
                    }
                }
                Undo::Clearing(removed) => {
                    self.cleared.pop();
                    self.live.rows.extend(removed.rows);
                    self.live.entries.extend(removed.entries);
                }
            }
        }
        has_steps
    }
}
