//! A position in a table or an index.

use std::ops::Range;

use emulator_types::{NULL_KEY, Value, encode_key};

use super::Snapshot;
use super::versions::{PROVISIONAL, Place};
use crate::catalog::Oid;
use crate::store::{AFTER_KEYS, Key, RowId, index_key, index_of};

/// A part of an index, whose entries all have the same leading keys.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct KeyRange {
    /// The least key in it, and the least one above it.
    start: Key,
    end: Key,
    /// How many bytes of those the index and the leading keys take.
    shared: usize,
}

impl KeyRange {
    /// Entries whose leading keys equal `prefix`; all of them if it is empty. A null matches null.
    pub fn equal(index: Oid, prefix: &[Value]) -> Self {
        let start = index_key(index, prefix);
        Self {
            end: start.end(),
            shared: start.len(),
            start,
        }
    }

    fn key(&self, values: &[Value], last: Option<u8>) -> Key {
        let mut bytes = self.start[..self.shared].to_vec();
        values
            .iter()
            .for_each(|value| encode_key(value, &mut bytes));
        bytes.extend(last);
        Key::from_slice(&bytes)
    }

    /// Those whose next key is not null, and those whose next key is.
    pub fn split_nulls(self) -> [Self; 2] {
        let null = self.key(&[], Some(NULL_KEY));
        let (mut known, mut nulls) = (self.clone(), self);
        known.end = known.end.min(null.clone());
        nulls.start = nulls.start.max(null);
        [known, nulls]
    }

    /// Leaves out those whose next keys are below these, or if `strict` equal to them.
    pub fn start_at(&mut self, values: &[Value], strict: bool) {
        self.start = self.key(values, strict.then_some(AFTER_KEYS));
    }

    /// Leaves out those whose next keys are above these, or if `strict` equal to them.
    pub fn end_at(&mut self, values: &[Value], strict: bool) {
        self.end = self.key(values, (!strict).then_some(AFTER_KEYS));
    }

    /// Those whose next key is a text with this beginning.
    pub fn beginning_with(&self, text: &[u8]) -> Self {
        let whole = self.key(&[text.into()], None);
        // The last byte of a text's key only marks its end.
        let start = Key::from_slice(&whole[..whole.len() - 1]);
        Self {
            end: start.end(),
            start,
            shared: self.shared,
        }
    }

    /// For a range that [`Self::beginning_with`] has just made, the offset in a key of the first
    /// byte after that prefix.
    pub fn beginning_length(&self) -> usize {
        self.start.len()
    }

    /// Takes out the keys that have this byte at that place, and drops those below them.
    pub fn split_off(&mut self, place: usize, byte: u8) -> Self {
        let with = |byte: u8| Key::from_slice(&[&self.start[..place], &[byte]].concat());
        // No text has the last byte, so there is a next one.
        let (start, end) = (with(byte), with(byte.saturating_add(1)));
        self.start = end.clone();
        Self {
            start,
            end,
            shared: self.shared,
        }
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
    pub fn index(table: Oid, range: KeyRange, backward: bool) -> Self {
        Self::between(table, range.start, range.end, backward)
    }

    /// The rows that have one whole key.
    pub(super) fn key(table: Oid, key: &Key) -> Self {
        Self::between(table, key.clone(), key.end(), false)
    }

    fn between(table: Oid, start: Key, end: Key, backward: bool) -> Self {
        Self {
            table,
            index: Some(index_of(&start)),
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
