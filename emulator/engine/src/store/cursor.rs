//! Reading a table or an index in batches, as of a snapshot.

use std::ops::Bound;

use emulator_types::{NULL_KEY, Result, Value, encode_key};
use rusqlite::types::ValueRef;

use super::format::OrSqlError;
use super::rows::{AFTER_KEYS, IndexEntry};
use super::{Lease, Row, RowId, Snapshot};
use crate::catalog::Oid;

/// Entries whose leading keys equal `prefix` and whose next key is within the bounds. With a
/// bound, entries whose next key is null are left out. A null in `prefix` matches null.
#[derive(Clone, Debug)]
pub struct KeyRange {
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
    fn encode(&self, index: Oid) -> (Vec<u8>, Vec<u8>) {
        let prefix = IndexEntry::new(index, &self.prefix).key;
        let key = |value: Option<&Value>, last: Option<u8>| {
            let mut key = Vec::with_capacity(prefix.len() + 16);
            key.extend(&prefix);
            value.inspect(|value| encode_key(value, &mut key));
            key.extend(last);
            key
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
            Bound::Unbounded => prefix,
        };
        (start, end)
    }
}

/// A place in an index: a key, and a row among those with that key.
type Place = (Vec<u8>, RowId);

#[derive(Debug)]
enum Scan {
    /// The tick of the next row to read.
    Table(i64),
    /// What is left to read lies strictly between `low` and `high`.
    Index {
        low: Place,
        high: Place,
        backward: bool,
    },
}

/// A position in a scan. It borrows nothing, so any code may run between two batches.
#[derive(Debug)]
pub struct Cursor {
    table: Oid,
    scan: Scan,
    done: bool,
}

/// What one call of [`Lease::fetch`] reads.
struct Batch<'a> {
    snapshot: Snapshot,
    limit: usize,
    decode: &'a dyn Fn(&[u8]) -> Result<Row>,
}

impl Cursor {
    /// All rows, oldest first. For a partition, only the rows within its bound.
    pub fn table(table: Oid) -> Self {
        Self::since(table, Snapshot::default())
    }

    /// The rows written at or after a point, oldest first.
    pub(crate) fn since(table: Oid, start: Snapshot) -> Self {
        Self {
            table,
            scan: Scan::Table(start.0),
            done: false,
        }
    }

    /// Rows in key order: ascending with nulls last, or the reverse.
    pub fn index(table: Oid, index: Oid, range: &KeyRange, backward: bool) -> Self {
        let (start, end) = range.encode(index);
        let done = start >= end;
        let scan = Scan::Index {
            low: (start, RowId(0)),
            high: (end, RowId(0)),
            backward,
        };
        Self { table, scan, done }
    }

    /// Whether the last batch reached the end.
    pub fn is_done(&self) -> bool {
        self.done
    }

    /// The table that it reads.
    pub(crate) fn relation(&self) -> Oid {
        self.table
    }
}

fn blob<'a>(row: &'a rusqlite::Row, column: usize) -> &'a [u8] {
    match row.get_ref(column) {
        Ok(ValueRef::Blob(bytes)) => bytes,
        _ => &[],
    }
}

fn place(entry: &rusqlite::Row, id: RowId) -> Place {
    (blob(entry, 0).to_vec(), id)
}

impl Lease {
    /// Appends the next `limit` rows, or all that are left. `root` is the table that stores them.
    pub fn fetch(
        &self,
        cursor: &mut Cursor,
        root: Oid,
        snapshot: Snapshot,
        limit: usize,
        decode: &dyn Fn(&[u8]) -> Result<Row>,
        out: &mut Vec<(RowId, Row)>,
    ) -> Result<()> {
        let batch = Batch {
            snapshot,
            limit,
            decode,
        };
        let before = out.len();
        match &mut cursor.scan {
            _ if cursor.done => {}
            Scan::Table(next) => {
                self.fetch_rows(
                    RowId::new(root, *next),
                    RowId::new(root, snapshot.0),
                    &batch,
                    out,
                )?;
                if let Some((last, _)) = out[before..].last() {
                    *next = last.0 - RowId::new(root, 0).0 + 1;
                }
            }
            Scan::Index {
                low,
                high,
                backward,
            } => {
                if let Some(last) = self.fetch_entries(low, high, *backward, &batch, out)? {
                    *(if *backward { high } else { low }) = last;
                }
            }
        }
        cursor.done = out.len() - before < limit;
        Ok(())
    }

    fn has_ghosts_since(&self, snapshot: Snapshot) -> bool {
        self.graveyard.latest >= snapshot.0
    }

    /// The stored form of a row that the snapshot sees and that was deleted since.
    fn ghost(&self, id: RowId, snapshot: Snapshot) -> Option<&[u8]> {
        let ghost = self.graveyard.rows.get(&id)?;
        (ghost.tick >= snapshot.0 && !id.is_since(snapshot)).then_some(&ghost.data)
    }

    fn fetch_rows(
        &self,
        start: RowId,
        mut end: RowId,
        batch: &Batch,
        out: &mut Vec<(RowId, Row)>,
    ) -> Result<()> {
        let before = out.len();
        let sql = "select id, data from rows where id >= ?1 and id < ?2 order by id";
        let mut select = self.connection().prepare_cached(sql).or_sql_error()?;
        let mut rows = select.query([start.0, end.0]).or_sql_error()?;
        while let Some(row) = rows.next().or_sql_error()? {
            let id = RowId(row.get(0).or_sql_error()?);
            out.push((id, (batch.decode)(blob(row, 1))?));
            if out.len() - before == batch.limit {
                end = id;
                break;
            }
        }
        if self.has_ghosts_since(batch.snapshot) && start < end {
            let mut merged: Vec<_> = out.drain(before..).collect();
            let ids = self.graveyard.rows.range(start..end).map(|(id, _)| *id);
            let ghosts = ids.filter_map(|id| Some((id, self.ghost(id, batch.snapshot)?)));
            for (id, data) in ghosts.take(batch.limit) {
                merged.push((id, (batch.decode)(data)?));
            }
            merged.sort_by_key(|(id, _)| *id);
            merged.dedup_by_key(|(id, _)| *id);
            out.extend(merged.into_iter().take(batch.limit));
        }
        Ok(())
    }

    /// Gives the place of the last row, if the batch is full.
    fn fetch_entries(
        &self,
        low: &Place,
        high: &Place,
        backward: bool,
        batch: &Batch,
        out: &mut Vec<(RowId, Row)>,
    ) -> Result<Option<Place>> {
        if !self.has_ghosts_since(batch.snapshot) {
            let mut keep = |_: &rusqlite::Row, id, row| out.push((id, row));
            return self.step_entries(low, high, backward, batch, &mut keep);
        }
        let mut merged: Vec<(Place, Row)> = Vec::new();
        let mut keep = |entry: &rusqlite::Row, id, row| merged.push((place(entry, id), row));
        let (low, high) = match &self.step_entries(low, high, backward, batch, &mut keep)? {
            Some(last) if backward => (last.clone(), high.clone()),
            Some(last) => (low.clone(), last.clone()),
            None => (low.clone(), high.clone()),
        };
        let places = self
            .graveyard
            .entries
            .range((Bound::Excluded(low), Bound::Excluded(high)));
        let mut ghosts =
            places.filter_map(|place| Some((place, self.ghost(place.1, batch.snapshot)?)));
        let ghosts = std::iter::from_fn(|| {
            if backward {
                ghosts.next_back()
            } else {
                ghosts.next()
            }
        });
        for (place, data) in ghosts.take(batch.limit) {
            merged.push((place.clone(), (batch.decode)(data)?));
        }
        merged.sort_by(|(a, _), (b, _)| if backward { b.cmp(a) } else { a.cmp(b) });
        merged.dedup_by(|(a, _), (b, _)| a == b);
        let last = merged.get(batch.limit - 1).map(|(place, _)| place.clone());
        out.extend(
            merged
                .into_iter()
                .take(batch.limit)
                .map(|((_, id), row)| (id, row)),
        );
        Ok(last)
    }

    /// As [`Self::fetch_entries`], for the rows that SQLite still has.
    fn step_entries(
        &self,
        low: &Place,
        high: &Place,
        backward: bool,
        batch: &Batch,
        keep: &mut dyn FnMut(&rusqlite::Row, RowId, Row),
    ) -> Result<Option<Place>> {
        // Most scans end in their first batch, which needs no test of the row number.
        const FIRST: &str = "select key, row, data from entries cross join rows on id = row
            where key >= ?1 and key < ?3 order by key, row";
        const FORWARD: &str = "select key, row, data from entries cross join rows on id = row
            where (key, row) > (?1, ?2) and key < ?3 order by key, row";
        const BACKWARD: &str = "select key, row, data from entries cross join rows on id = row
            where (key, row) < (?1, ?2) and key >= ?3 order by key desc, row desc";
        let (sql, from, to) = match (backward, low.1) {
            (true, _) => (BACKWARD, high, low),
            (false, RowId(0)) => (FIRST, low, high),
            (false, _) => (FORWARD, low, high),
        };
        let mut select = self.connection().prepare_cached(sql).or_sql_error()?;
        let mut rows = select.query((&from.0, from.1.0, &to.0)).or_sql_error()?;
        let mut count = 0;
        while let Some(row) = rows.next().or_sql_error()? {
            let id = RowId(row.get(1).or_sql_error()?);
            if id.is_since(batch.snapshot) {
                continue;
            }
            keep(row, id, (batch.decode)(blob(row, 2))?);
            count += 1;
            if count == batch.limit {
                return Ok(Some(place(row, id)));
            }
        }
        Ok(None)
    }
}
