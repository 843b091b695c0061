//! The statements that read and write the tables of `format.sql`.

use std::sync::LazyLock;

use emulator_types::Result;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use super::format::{self, OrSqlError, execute};
use super::{AFTER_KEYS, Content, RowId};
use crate::catalog::Oid;

/// Where a sequence stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SequenceState {
    pub last_value: i64,
    /// Whether `last_value` has been handed out.
    pub is_called: bool,
}

/// A borrowed connection.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'c>(pub(super) &'c Connection);

const DELETE_ROWS: &str = "delete from rows where id between ?1 and ?2";
/// Starting a statement costs SQLite more than adding a row does.
const PAIRS_AT_ONCE: usize = 32;

type VisitEntry<'a> = &'a mut dyn FnMut(&[u8], RowId, &[u8]) -> bool;
type Inserts = LazyLock<[String; 2]>;

/// The statements that add one row, and many. Under `or fail` SQLite keeps no journal for them.
fn inserts(target: &str) -> [String; 2] {
    [1, PAIRS_AT_ONCE].map(|count| {
        format!(
            "insert or fail into {target} values {}",
            vec!["(?, ?)"; count].join(", ")
        )
    })
}

/// An index's keys start at the first of these, and are below the second.
pub(super) fn keys_of(index: Oid) -> ([u8; 4], [u8; 5]) {
    let [a, b, c, d] = index.to_be_bytes();
    ([a, b, c, d], [a, b, c, d, AFTER_KEYS])
}

#[inline(always)]
fn row_id(row: &rusqlite::Row) -> RowId {
    match row.get_ref(0) {
        Ok(ValueRef::Integer(id)) => RowId(id),
        _ => RowId(0),
    }
}

#[inline(always)]
fn blob<'a>(row: &'a rusqlite::Row, column: usize) -> &'a [u8] {
    match row.get_ref(column) {
        Ok(ValueRef::Blob(bytes)) => bytes,
        _ => &[],
    }
}

impl Tables<'_> {
    /// See [`Reader::scan_rows`](super::Reader::scan_rows).
    pub(super) fn scan_rows(
        self,
        [low, high]: [RowId; 2],
        content: Content,
        visit: &mut dyn FnMut(RowId, &[u8]) -> bool,
    ) -> Result<()> {
        let sql = match content {
            Content::Row => "select id, data from rows where id > ?1 and id < ?2 order by id",
            _ => "select id from rows where id > ?1 and id < ?2 order by id",
        };
        let mut select = self.0.prepare_cached(sql).or_sql_error()?;
        let mut rows = select.query([low.0, high.0]).or_sql_error()?;
        while let Some(row) = rows.next().or_sql_error()? {
            let data = if content == Content::Row {
                blob(row, 1)
            } else {
                &[]
            };
            if !visit(row_id(row), data) {
                break;
            }
        }
        Ok(())
    }

    /// See [`Reader::rows_among`](super::Reader::rows_among).
    pub(super) fn rows_among(
        self,
        mut ids: &[RowId],
        visit: &mut dyn FnMut(RowId, &[u8]) -> bool,
    ) -> Result<()> {
        /// Stepping over this many rows costs about as much as a search from the root.
        const NEAR: i64 = 12;
        let mut goes_on = true;
        while let Some(first) = ids.first().filter(|_| goes_on) {
            let near = ids.array_windows().take_while(|[a, b]| b.0 - a.0 <= NEAR);
            let mut run;
            (run, ids) = ids.split_at(near.count() + 1);
            let bounds = [first.0 - 1, run[run.len() - 1].0 + 1].map(RowId);
            self.scan_rows(bounds, Content::Row, &mut |id, data| {
                while let [wanted, rest @ ..] = run
                    && *wanted <= id
                {
                    run = rest;
                    goes_on = *wanted < id || visit(id, data);
                }
                goes_on && !run.is_empty()
            })?;
        }
        Ok(())
    }

    /// See [`Reader::scan_entries`](super::Reader::scan_entries).
    pub(super) fn scan_entries(
        self,
        from: (&[u8], RowId),
        to: &[u8],
        backward: bool,
        content: Content,
        visit: VisitEntry,
    ) -> Result<()> {
        macro_rules! selecting {
            ($rest:literal) => {
                match content {
                    Content::Row => concat!(
                        "select row, key, data from entries cross join rows on id = row ",
                        $rest
                    ),
                    _ => concat!("select row, key from entries ", $rest),
                }
            };
        }
        let sql = match (backward, from.1) {
            (true, _) => {
                selecting!("where (key, row) < (?1, ?2) and key >= ?3 order by key desc, row desc")
            }
            // Most scans end in their first batch, which needs no test of the row number.
            (false, RowId(0)) => selecting!("where key >= ?1 and key < ?3 order by key, row"),
            (false, _) => selecting!("where (key, row) > (?1, ?2) and key < ?3 order by key, row"),
        };
        let mut select = self.0.prepare_cached(sql).or_sql_error()?;
        let mut rows = select.query((from.0, from.1.0, to)).or_sql_error()?;
        while let Some(row) = rows.next().or_sql_error()? {
            let data = if content == Content::Row {
                blob(row, 2)
            } else {
                &[]
            };
            if !visit(blob(row, 1), row_id(row), data) {
                break;
            }
        }
        Ok(())
    }

    pub fn count_rows(self, table: Oid) -> Result<usize> {
        let sql = "select count(*) from rows where id between ?1 and ?2";
        let (mut select, all) = (
            self.0.prepare_cached(sql).or_sql_error()?,
            RowId::all_of(table),
        );
        let count = select.query_row([all.start.0, all.end.0], |row| row.get::<_, i64>(0));
        Ok(count.or_sql_error()? as usize)
    }

    /// The row of the same table that comes after another and then `skipped` more.
    pub fn row_after(self, last: RowId, skipped: usize) -> Result<Option<(RowId, Vec<u8>)>> {
        let sql =
            "select id, data from rows where id > ?1 and id < ?2 order by id limit 1 offset ?3";
        let bounds = [last.0, RowId::all_of(last.table()).end.0, skipped as i64];
        let mut select = self.0.prepare_cached(sql).or_sql_error()?;
        let row = select.query_row(bounds, |row| Ok((row_id(row), row.get(1)?)));
        row.optional().or_sql_error()
    }

    /// `None` for a sequence that has never been set or drawn from.
    pub fn sequence(self, oid: Oid) -> Result<Option<SequenceState>> {
        let sql = "select last_value, is_called from sequences where oid = ?1";
        let mut select = self.0.prepare_cached(sql).or_sql_error()?;
        let state = select.query_row([oid], |row| {
            Ok(SequenceState {
                last_value: row.get(0)?,
                is_called: row.get(1)?,
            })
        });
        state.optional().or_sql_error()
    }

    /// A value that the server keeps beside the data.
    pub fn meta(self, key: &str) -> Result<Option<String>> {
        format::read_meta(self.0, key)
    }

    pub fn set_meta(self, key: &str, value: &str) -> Result<()> {
        format::write_meta(self.0, key, value)
    }

    pub fn set_sequence(self, oid: Oid, state: SequenceState) -> Result<()> {
        let values = (oid, state.last_value, state.is_called);
        execute(self.0, "replace into sequences values (?1, ?2, ?3)", values)
    }

    pub fn insert_rows(self, rows: &[(RowId, &[u8])]) -> Result<()> {
        static SQL: Inserts = LazyLock::new(|| inserts("rows (id, data)"));
        self.insert_pairs(&SQL, rows)
    }

    pub fn insert_entries(self, entries: &[(RowId, &[u8])]) -> Result<()> {
        static SQL: Inserts = LazyLock::new(|| inserts("entries (row, key)"));
        self.insert_pairs(&SQL, entries)
    }

    fn insert_pairs(self, [one, many]: &[String; 2], pairs: &[(RowId, &[u8])]) -> Result<()> {
        let (whole, rest) = pairs.split_at(pairs.len() - pairs.len() % PAIRS_AT_ONCE);
        for (sql, pairs, count) in [(many, whole, PAIRS_AT_ONCE), (one, rest, 1)] {
            if pairs.is_empty() {
                continue;
            }
            let mut insert = self.0.prepare_cached(sql).or_sql_error()?;
            for group in pairs.chunks(count) {
                for (at, (id, bytes)) in group.iter().enumerate() {
                    insert.raw_bind_parameter(2 * at + 1, id.0).or_sql_error()?;
                    insert
                        .raw_bind_parameter(2 * at + 2, bytes)
                        .or_sql_error()?;
                }
                insert.raw_execute().or_sql_error()?;
            }
        }
        Ok(())
    }

    /// They must be in order.
    pub fn delete_rows(self, ids: &[RowId]) -> Result<()> {
        ids.chunk_by(|a, b| a.0 + 1 == b.0)
            .try_for_each(|run| match run {
                [first, .., last] => execute(self.0, DELETE_ROWS, [first.0, last.0]),
                _ => execute(self.0, "delete from rows where id = ?1", [run[0].0]),
            })
    }

    /// Whether the entries are stored one after another, in this order.
    fn are_neighbours(self, entries: &[(RowId, &[u8])]) -> Result<bool> {
        let sql = "select row, key from entries where (key, row) >= (?1, ?2) order by key, row";
        let mut select = self.0.prepare_cached(sql).or_sql_error()?;
        let mut stored = select
            .query((entries[0].1, entries[0].0.0))
            .or_sql_error()?;
        for (id, key) in entries {
            let next = stored.next().or_sql_error()?;
            if !next.is_some_and(|row| row.get(0) == Ok(id.0) && blob(row, 1) == *key) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn delete_entries(self, entries: &[(RowId, &[u8])]) -> Result<()> {
        if let [(first_id, first), .., (last_id, last)] = entries
            && entries.len() >= PAIRS_AT_ONCE
            && self.are_neighbours(entries)?
        {
            let sql = "delete from entries where (key, row) >= (?1, ?2) and (key, row) <= (?3, ?4)";
            return execute(self.0, sql, (first, first_id.0, last, last_id.0));
        }
        let sql = "delete from entries where key = ?1 and row = ?2";
        let mut delete = self.0.prepare_cached(sql).or_sql_error()?;
        (entries.iter())
            .try_for_each(|(id, key)| delete.execute((key, id.0)).map(drop).or_sql_error())
    }

    /// How many entries an index has, or `most` if it has more.
    pub fn count_entries(self, index: Oid, most: usize) -> Result<usize> {
        let sql =
            "select count(*) from (select 1 from entries where key >= ?1 and key < ?2 limit ?3)";
        let (mut select, (start, end)) =
            (self.0.prepare_cached(sql).or_sql_error()?, keys_of(index));
        let count = select.query_row((start, end, most as u32), |row| row.get::<_, u32>(0));
        Ok(count.or_sql_error()? as usize)
    }

    /// Removes the rows of a table, or the entries of an index.
    pub fn clear(self, oid: Oid) -> Result<()> {
        if oid <= RowId::LAST_TABLE {
            let rows = RowId::all_of(oid);
            execute(self.0, DELETE_ROWS, [rows.start.0, rows.end.0])?;
        }

        let sql = "delete from entries where key >= ?1 and key < ?2";
        execute(self.0, sql, keys_of(oid))
    }

    pub fn delete_sequence(self, oid: Oid) -> Result<()> {
        execute(self.0, "delete from sequences where oid = ?1", [oid])
    }
}
