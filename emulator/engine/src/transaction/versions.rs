//! Row versions that are in memory and not in the store, and which of them a snapshot sees.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::store::{Key, RowId};

/// A row that is not yet committed has this number plus that of the command that wrote it, so it
/// comes after every stored row.
pub(super) const PROVISIONAL: i64 = 1 << 37;

/// What a read sees: the commits before one point, and its own transaction before another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Snapshot {
    /// The commit number. Rows that were committed later have this number or a greater one.
    pub(super) horizon: i64,
    /// The command counter, which moves on with each row that the transaction writes or deletes.
    pub(super) command: i64,
}

impl Snapshot {
    /// What a transaction that has written nothing saw before the row with this number.
    pub fn before(number: i64) -> Self {
        Self {
            horizon: number,
            command: 0,
        }
    }

    pub fn horizon(self) -> i64 {
        self.horizon
    }

    /// Whether the version had been written by then. It may have been deleted too.
    #[inline(always)]
    pub fn includes(self, id: RowId) -> bool {
        match id.number() - PROVISIONAL {
            ..0 => id.number() < self.horizon,
            command => command < self.command,
        }
    }
}

impl RowId {
    /// Whether the running transaction wrote this version.
    pub fn is_provisional(self) -> bool {
        self.number() >= PROVISIONAL
    }

    /// The identifier that it gets in a commit whose rows are numbered from `first`.
    pub(super) fn committed(self, first: i64) -> Self {
        match self.is_provisional() {
            true => Self::new(self.table(), self.number() - PROVISIONAL + first),
            false => self,
        }
    }
}

/// A place in an index: a key, and a row among those with that key.
pub(super) type Place = (Key, RowId);

/// Versions of rows with their index entries, in the order of the store.
pub(super) struct Versions<V> {
    pub rows: BTreeMap<RowId, V>,
    pub entries: BTreeSet<Place>,
}

impl<V> Default for Versions<V> {
    fn default() -> Self {
        Self {
            rows: BTreeMap::new(),
            entries: BTreeSet::new(),
        }
    }
}

/// A version that was deleted or replaced. `D` says when and how.
pub(super) struct Dead<D> {
    pub data: Arc<[u8]>,
    pub keys: Vec<Key>,
    pub death: D,
}

impl<D> Versions<Dead<D>> {
    pub fn add(&mut self, id: RowId, version: Dead<D>) {
        let places = version.keys.iter().map(|key| (key.clone(), id));
        self.entries.extend(places);
        self.rows.insert(id, version);
    }

    pub fn remove(&mut self, id: RowId) -> Option<Dead<D>> {
        let version = self.rows.remove(&id)?;
        for key in &version.keys {
            self.entries.remove(&(key.clone(), id));
        }
        Some(version)
    }

    /// Gives a version its entry in an index that is newer than its death.
    pub fn add_key(&mut self, id: RowId, key: Key) {
        if let Some(version) = self.rows.get_mut(&id)
            && self.entries.insert((key.clone(), id))
        {
            version.keys.push(key);
        }
    }
}

impl<V> Versions<V> {
    /// Whether some row has exactly this key.
    pub fn has_key(&self, key: &Key) -> bool {
        self.with_key(key).next().is_some()
    }

    /// The rows that have exactly this key.
    pub fn with_key<'a>(&'a self, key: &'a Key) -> impl Iterator<Item = RowId> {
        let from = self.entries.range((key.clone(), RowId::from(0))..);
        from.map_while(move |(found, id)| (found == key).then_some(*id))
    }
}

/// How much an update changed, which decides what it means to those who locked the old version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    /// No column that a foreign key could refer to.
    Values,
    Key,
    /// The row went to another partition.
    Partition,
}

/// Ties two versions of one row: an update's new version to the committed one that it descends
/// from, or a replaced version to its successor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub(super) id: RowId,
    pub(super) extent: Extent,
}

impl Link {
    /// The link after one more update.
    pub fn widened(self, extent: Extent) -> Self {
        Self {
            extent: self.extent.max(extent),
            ..self
        }
    }
}
