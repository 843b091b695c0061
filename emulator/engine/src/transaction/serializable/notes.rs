//! Telling the other serializable transactions what this one reads and writes, if it is one.

use std::ops::Range;
use std::time::{Duration, Instant};

use emulator_types::Result;

use super::failure;
use super::footprint::{Footprint, Write};
use crate::catalog::Oid;
use crate::store::{Key, index_of};
use crate::transaction::{Cursor, Transaction};

/// About how many entries one page of a Postgres index holds.
const ENTRIES_IN_A_PAGE: usize = 300;

impl Transaction {
    /// Whether its reads must be noted.
    pub fn is_serializable(&self) -> bool {
        self.open.serial.is_some()
    }

    /// For all that a cursor has yet to read. `root` is the table that stores the rows.
    pub fn note_read(&self, cursor: &Cursor, root: Oid) -> Result<()> {
        match cursor.done {
            true => Ok(()),
            false => self.note_range(root, cursor.keys_left()),
        }
    }

    /// For a range of an index, or with `None` the whole table.
    pub fn note_range(&self, root: Oid, range: Option<Range<Key>>) -> Result<()> {
        const DOING: &str = "conflict out checking";
        let (Some(start), range) = (self.open.serial, range.as_ref()) else {
            return Ok(());
        };
        let mut records = self.shared.serializable.0.lock();
        records
            .record(start, DOING)?
            .footprint
            .add_read(root, range);
        let mut writers =
            (records.beside(start, |other| other.has_written(root, range))).into_iter();
        match writers.all(|writer| records.add_conflict(start, writer, start)) {
            true => Ok(()),
            false => Err(failure(DOING)),
        }
    }

    /// For a row that comes or goes with these index keys.
    pub fn note_row(&self, root: Oid, keys: &[Key]) -> Result<()> {
        let keys = keys.iter().cloned().map(Write::Key);
        self.note_writes(root, keys.chain([Write::Row(root)]), |_| false)
    }

    /// For all of a table's rows.
    pub(in crate::transaction) fn note_table(&self, root: Oid) -> Result<()> {
        self.note_writes(root, [Write::Table(root)], |_| false)
    }

    /// For keys that Postgres would add to its indexes. It tracks reads there by the page, so while
    /// an index has only one, a new entry conflicts with every search.
    pub fn note_new_entries(&self, root: Oid, keys: &[Key]) -> Result<()> {
        for index in keys
            .iter()
            .map(|key| index_of(key))
            .filter(|_| self.is_serializable())
        {
            let count =
                (self.shared.store).read(|it| it.count_entries(index, ENTRIES_IN_A_PAGE))?;
            if count < ENTRIES_IN_A_PAGE {
                self.note_writes(root, [], |other| other.has_searched(root, index))?;
            }
        }
        Ok(())
    }

    /// `also` picks readers that it conflicts with, beside those that read what it writes.
    fn note_writes(
        &self,
        root: Oid,
        writes: impl IntoIterator<Item = Write>,
        also: impl Fn(&Footprint) -> bool,
    ) -> Result<()> {
        const DOING: &str = "write";
        let Some(start) = self.open.serial else {
            return Ok(());
        };
        let (writes, mut records) = (Vec::from_iter(writes), self.shared.serializable.0.lock());
        let record = records.record(start, DOING)?;
        record.has_written = true;
        writes.iter().for_each(|it| record.footprint.add_write(it));
        let has_read =
            |other: &Footprint| also(other) || writes.iter().any(|it| other.has_read(root, it));
        let mut readers = records.beside(start, has_read).into_iter();
        match readers.all(|reader| records.add_conflict(reader, start, start)) {
            true => Ok(()),
            false => Err(failure(DOING)),
        }
    }

    /// For `READ ONLY DEFERRABLE`: waits for a snapshot that needs no watching, and so cannot fail.
    pub(in crate::transaction) fn take_safe_snapshot(&mut self) -> Result<()> {
        const POLL: Duration = Duration::from_millis(2);
        loop {
            self.snapshot();
            let (serializable, Some(start)) = (&self.shared.serializable, self.open.serial) else {
                return Ok(());
            };
            let is_safe = loop {
                match serializable.is_safe(start) {
                    Some(is_safe) => break is_safe,
                    None => self.budget.wait(Some(Instant::now() + POLL), || false)?,
                };
            };
            serializable.end(start, false);
            self.open.serial = None;
            if is_safe {
                return Ok(());
            }
            self.open.kept_horizon = None;
        }
    }
}
