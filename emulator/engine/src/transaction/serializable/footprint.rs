//! What one serializable transaction has read and written.
//!
//! A scan of a table reads all of it, and a scan of an index the range of keys that it came to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::catalog::{Catalog, Oid};
use crate::store::{Key, index_of};

/// With more ranges than this in one table, a transaction counts as having read it all.
const MOST_RANGES: usize = 256;

/// Something written.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Write {
    /// Any row of a table.
    Row(Oid),
    /// All rows of a table, as by TRUNCATE.
    Table(Oid),
    /// A row that has, or had, this key.
    Key(Key),
}

#[derive(Default)]
pub(super) struct Footprint {
    /// For each table, the ranges that it read, or `None` for all.
    reads: BTreeMap<Oid, Option<Vec<Range<Key>>>>,
    writes: BTreeSet<Write>,
    /// `writes`, oldest first.
    log: Vec<Write>,
    /// The indexes that were made after it wrote their tables, so that it has no keys of theirs.
    later_indexes: BTreeSet<Oid>,
}

impl Footprint {
    /// A range that shares an end with an earlier one is that scan's next step.
    pub fn add_read(&mut self, table: Oid, range: Option<&Range<Key>>) {
        let read = self.reads.entry(table).or_insert(Some(Vec::new()));
        let (Some(ranges), Some(range)) = (read.as_mut(), range) else {
            return *read = None;
        };
        let has_room = ranges.len() < MOST_RANGES;
        match (ranges.iter_mut()).rfind(|it| it.start == range.start || it.end == range.end) {
            Some(known) if known.start <= range.start && known.end >= range.end => {}
            Some(known) => *known = range.clone(),
            None if has_room => ranges.push(range.clone()),
            None => *read = None,
        }
    }

    pub fn add_write(&mut self, write: &Write) {
        if self.writes.insert(write.clone()) {
            self.log.push(write.clone());
        }
    }

    /// Whether it read what another writes in a table.
    pub fn has_read(&self, table: Oid, write: &Write) -> bool {
        match (self.reads.get(&table), write) {
            (None, _) | (Some(Some(_)), Write::Row(_)) => false,
            (Some(Some(ranges)), Write::Key(key)) => ranges.iter().any(|it| it.contains(key)),
            (Some(_), _) => true,
        }
    }

    /// Whether it read any part of an index.
    pub fn has_searched(&self, table: Oid, index: Oid) -> bool {
        let mut ranges = self.reads.get(&table).into_iter().flatten().flatten();
        ranges.any(|range| index_of(&range.start) == index)
    }

    /// Whether it wrote what another reads: a range of keys, or all of a table.
    pub fn has_written(&self, table: Oid, range: Option<&Range<Key>>) -> bool {
        let Some(Range { start, end }) = range else {
            return [Write::Row(table), Write::Table(table)]
                .iter()
                .any(|it| self.writes.contains(it));
        };
        let keys = Write::Key(start.clone())..Write::Key(end.clone());
        self.writes.range(keys).next().is_some()
            || self.writes.contains(&Write::Table(table))
            || self.later_indexes.contains(&index_of(start))
    }

    /// A read of an index that has gone counts as one of its table.
    pub fn follow_indexes(&mut self, before: &Catalog, after: &Catalog) {
        for read in self.reads.values_mut() {
            read.take_if(|ranges| {
                ranges
                    .iter()
                    .any(|it| after.index(index_of(&it.start)).is_none())
            });
        }
        for write in self.writes.range(..Write::Table(0)) {
            if let Write::Row(table) = write {
                let indexes = after
                    .relation(*table)
                    .into_iter()
                    .flat_map(|it| &it.indexes);
                let new = indexes
                    .map(|it| it.oid)
                    .filter(|it| before.index(*it).is_none());
                self.later_indexes.extend(new);
            }
        }
    }

    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for write in self.log.drain(mark.min(self.log.len())..) {
            self.writes.remove(&write);
        }
    }
}
