//! A position in a table or an index.

use std::ops::{Bound, Range};

use emulator_types::{NULL_KEY, Value, encode_key};

use super::Snapshot;
use super::versions::{PROVISIONAL, Place};
use crate::catalog::Oid;
use crate::store::{AFTER_KEYS, Key, RowId, index_key};

/// Entries whose leading keys equal `prefix` and whose next key is within the bounds. With a
/// bound, entries whose next key is null are left out. A null in `prefix` matches null.
#[derive(Clone, Debug)]
pub(crate) struct KeyRange {
    pub prefix: Vec<Value>,
    pub lower: Bound<Value>,
    pub upper: Bound<Value>,
}

impl KeyRange {
    /// Entries whose leading keys equal `prefix`; all of them if it is empty.
    pub fn equal(prefix: Vec<Value>) -> Self {
        Self {
            prefix,
            lower: Bound::Unbounded,
            upper: Bound::Unbounded,
        }
    }

    /// The least stored key in the range, and the least one above it.
    fn encode(&self, index: Oid) -> (Key, Key) {
        let mut bytes = index_key(index, &self.prefix).to_vec();
        let prefix = bytes.len();
        let mut key = |value: Option<&Value>, last: Option<u8>| {
            bytes.truncate(prefix);
            value.inspect(|value| encode_key(value, &mut bytes));
            bytes.extend(last);
            Key::from_slice(&bytes[..])
        };
        let end = match (&self.upper, &self.lower) {
            (Bound::Included(value), _) => key(Some(value), Some(AFTER_KEYS)),
            (Bound::Excluded(value), _) => key(Some(value), None),
            (Bound::Unbounded, Bound::Unbounded) => key(None, Some(AFTER_KEYS)),
            (Bound::Unbounded, _) => key(None, Some(NULL_KEY)),
        };
        let start = match &self.lower {
            Bound::Included(value) => key(Some(value), None),
            Bound::Excluded(value) => key(Some(value), Some(AFTER_KEYS)),
            Bound::Unbounded => key(None, None),
        };
        (start, end)
    }
}

/// A position in a scan. It borrows nothing, so any code may run between two batches.
#[derive(Debug)]
pub(crate) struct Cursor {
    table: Oid,
    pub(super) index: Option<Oid>,
    /// What is left to read lies strictly between these. In a table scan their keys are empty.
    pub(super) low: Place,
    pub(super) high: Place,
    pub(super) backward: bool,
    pub(super) done: bool,
}

impl Cursor {
    /// All rows, oldest first. For a partition, only the rows within its bound.
    pub fn table(table: Oid) -> Self {
        Self::numbered(table, 1, RowId::END)
    }

    /// The rows that one snapshot includes and an earlier one does not: the committed ones, and
    /// the transaction's own.
    pub fn between_snapshots(table: Oid, start: Snapshot, end: Snapshot) -> [Self; 2] {
        [
            Self::numbered(table, start.horizon.max(1), end.horizon),
            Self::numbered(
                table,
                PROVISIONAL + start.command,
                PROVISIONAL + end.command,
            ),
        ]
    }

    pub(super) fn row(id: RowId) -> Self {
        Self::numbered(id.table(), id.number(), id.number() + 1)
    }

    /// The table that stores the rows is filled in when they are read.
    fn numbered(table: Oid, first: i64, end: i64) -> Self {
        Self {
            table,
            index: None,
            low: (Key::default(), RowId::new(0, first - 1)),
            high: (Key::default(), RowId::new(0, end)),
            backward: false,
            done: first >= end,
        }
    }

    /// Rows in key order: ascending with nulls last, or the reverse.
    pub fn index(table: Oid, index: Oid, range: &KeyRange, backward: bool) -> Self {
        let (start, end) = range.encode(index);
        Self::between(table, index, start, end, backward)
    }

    /// The rows that have one whole key.
    pub(super) fn key(table: Oid, key: &Key) -> Self {
        Self::between(
            table,
            crate::store::index_of(key),
            key.clone(),
            key.end(),
            false,
        )
    }

    fn between(table: Oid, index: Oid, start: Key, end: Key, backward: bool) -> Self {
        Self {
            table,
            index: Some(index),
            done: start >= end,
            low: (start, RowId::from(0)),
            high: (end, RowId::from(0)),
            backward,
        }
    }

    /// The keys that it has yet to read, if it reads an index.
    pub fn keys_left(&self) -> Option<Range<Key>> {
        self.index.map(|_| self.low.0.clone()..self.high.0.clone())
    }

    /// The part that it has read of what [`Self::keys_left`] once gave.
    pub fn keys_read(&self, all: &Range<Key>) -> Range<Key> {
        match (self.done, self.backward) {
            (true, _) => all.clone(),
            (false, true) => self.high.0.clone()..all.end.clone(),
            (false, false) => all.start.clone()..self.low.0.end(),
        }
    }

    /// Whether the last batch reached the end.
    pub fn is_done(&self) -> bool {
        self.done
    }

    /// The table that it reads.
    pub fn relation(&self) -> Oid {
        self.table
    }
}
