//! Serializable snapshot isolation, by Postgres's rules.
//!
//! A reader *precedes* a concurrent writer if it read something that the writer changes. Every
//! anomaly has three transactions, first, pivot and last, of which each precedes the next and the
//! last commits before the other two. First and last may be one. Where that pattern forms, one that
//! has not yet committed fails with 40001.
//!
//! This file finds that pattern. `footprint` says what counts as a read or a write, and `notes` is
//! how a transaction reports them.

mod footprint;
mod notes;

use std::collections::{BTreeMap, BTreeSet};

use emulator_types::{Error, Result, error};
use parking_lot::Mutex;

use crate::catalog::Catalog;
use footprint::Footprint;

/// A reading of a counter that moves on whenever a serializable transaction begins or commits. The
/// one at its beginning also identifies the transaction.
pub(super) type Stamp = u64;

#[derive(Default)]
struct Record {
    /// Declared so, or committed without a write.
    is_read_only: bool,
    is_doomed: bool,
    /// When it passed its last check. It can no longer fail.
    committed: Option<Stamp>,
    /// When new snapshots were sure to see it.
    published: Option<Stamp>,
    has_written: bool,
    footprint: Footprint,
    /// Those that precede it.
    readers: BTreeSet<Stamp>,
    /// The first commit among those that it precedes.
    first_writer_commit: Option<Stamp>,
}

impl Record {
    /// Whether it had not committed by then.
    fn was_open_at(&self, stamp: Stamp) -> bool {
        self.committed.is_none_or(|commit| commit >= stamp)
    }

    fn overlaps(&self, start: Stamp) -> bool {
        !self.is_doomed && self.published.is_none_or(|published| published > start)
    }

    /// Whether it can be the first of a pattern whose last committed at `commit`.
    fn can_be_first(&self, start: Stamp, commit: Stamp) -> bool {
        !self.is_doomed && self.was_open_at(commit) && (!self.is_read_only || commit < start)
    }
}

#[derive(Default)]
struct Records {
    clock: Stamp,
    by_start: BTreeMap<Stamp, Record>,
}

fn failure(reason: &str) -> Error {
    error!(
        SERIALIZATION_FAILURE,
        "could not serialize access due to read/write dependencies among transactions"
    )
    .with_detail(format!(
        "Reason code: Canceled on identification as a pivot, during {reason}."
    ))
    .with_hint("The transaction might succeed if retried.")
}

impl Records {
    fn tick(&mut self) -> Stamp {
        self.clock += 1;
        self.clock
    }

    fn record(&mut self, start: Stamp, doing: &str) -> Result<&mut Record> {
        let record = self.by_start.get_mut(&start);
        record
            .filter(|record| !record.is_doomed)
            .ok_or_else(|| failure(doing))
    }

    /// Those that run, or ran, beside a transaction and pass a test.
    fn beside(&self, start: Stamp, test: impl Fn(&Footprint) -> bool) -> Vec<Stamp> {
        let others = self.by_start.iter().filter(|(other, _)| **other != start);
        let found = others.filter(|(_, record)| record.overlaps(start) && test(&record.footprint));
        found.map(|(other, _)| *other).collect()
    }

    /// Notes that `reader` precedes `writer`. Gives false if `running`, one of the two, must fail.
    fn add_conflict(&mut self, reader: Stamp, writer: Stamp, running: Stamp) -> bool {
        let (first, second) = (&self.by_start[&reader], &self.by_start[&writer]);
        if second.readers.contains(&reader) {
            return true;
        }
        let writer_is_pivot = second
            .first_writer_commit
            .is_some_and(|last| second.was_open_at(last) && first.can_be_first(reader, last));
        let reader_is_pivot = second.committed.is_some_and(|last| {
            let can_be_first = |it: &Stamp| {
                (self.by_start.get(it)).is_some_and(|record| record.can_be_first(*it, last))
            };
            first.readers.iter().any(can_be_first)
        });
        let (is_dangerous, commit) = (writer_is_pivot || reader_is_pivot, second.committed);
        if is_dangerous && (running == writer || commit.is_some()) {
            return false;
        }
        self.by_start.entry(writer).and_modify(|record| {
            record.is_doomed |= is_dangerous;
            record.readers.insert(reader);
        });
        self.by_start.entry(reader).and_modify(|record| {
            record.first_writer_commit = commit.into_iter().chain(record.first_writer_commit).min();
        });
        true
    }
}

/// The serializable transactions of one database that are open, or ran beside one that is.
#[derive(Default)]
pub(super) struct Serializable(Mutex<Records>);

impl Serializable {
    /// It must come before the transaction takes its snapshot.
    pub fn begin(&self, is_read_only: bool) -> Stamp {
        let mut records = self.0.lock();
        let start = records.tick();
        let record = Record {
            is_read_only,
            ..Record::default()
        };
        records.by_start.insert(start, record);
        start
    }

    /// The last check. It dooms each open transaction that this commit makes a pivot.
    pub fn commit(&self, start: Stamp) -> Result<()> {
        let mut records = self.0.lock();
        let pivots = records.record(start, "commit attempt")?.readers.clone();
        let commit = records.tick();
        for pivot in pivots {
            let can_be_first = |it: &Stamp| {
                let first = records.by_start.get(it);
                *it == start || first.is_some_and(|first| first.can_be_first(*it, commit))
            };
            let is_pivot = (records.by_start.get(&pivot))
                .is_some_and(|it| it.committed.is_none() && it.readers.iter().any(can_be_first));
            records.by_start.entry(pivot).and_modify(|record| {
                record.is_doomed |= is_pivot;
                record.first_writer_commit.get_or_insert(commit);
            });
        }
        let record = records.record(start, "commit attempt")?;
        record.committed = Some(commit);
        record.is_read_only |= !record.has_written;
        Ok(())
    }

    /// After a commit is visible, or after a rollback.
    pub fn end(&self, start: Stamp, is_committed: bool) {
        let mut records = self.0.lock();
        let now = records.tick();
        match records.by_start.get_mut(&start) {
            Some(record) if is_committed => record.published = Some(now),
            _ => drop(records.by_start.remove(&start)),
        }
        let mut open = records.by_start.iter();
        let oldest = open.find(|(_, record)| record.published.is_none());
        let oldest = oldest.map_or(Stamp::MAX, |(start, _)| *start);
        (records.by_start).retain(|_, record| record.published.is_none_or(|at| at > oldest));
    }

    /// For a commit that has changed the catalog.
    pub fn follow_indexes(&self, before: &Catalog, after: &Catalog) {
        for record in self.0.lock().by_start.values_mut() {
            record.footprint.follow_indexes(before, after);
        }
    }

    /// A point for [`Self::undo`].
    pub fn mark(&self, start: Stamp) -> usize {
        (self.0.lock().by_start.get(&start)).map_or(0, |record| record.footprint.mark())
    }

    /// Forgets the writes that a savepoint has undone. The conflicts that they made stay.
    pub fn undo(&self, start: Stamp, mark: usize) {
        (self.0.lock().by_start.entry(start)).and_modify(|record| record.footprint.undo(mark));
    }

    /// Whether a reader's snapshot can be part of no anomaly. `None` while that depends on writers
    /// that are still open.
    fn is_safe(&self, start: Stamp) -> Option<bool> {
        let records = self.0.lock();
        let earlier = records.by_start.range(..start).map(|(_, record)| record);
        let mut is_safe = true;
        for writer in earlier.filter(|it| !it.is_read_only && it.overlaps(start)) {
            writer.published?;
            is_safe &= writer.first_writer_commit.is_none_or(|last| last > start);
        }
        Some(is_safe)
    }
}
