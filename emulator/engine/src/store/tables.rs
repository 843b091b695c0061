//! The statements that read and write the tables of `format.sql`.

use emulator_types::Result;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OptionalExtension};

use super::format::{self, OrSqlError, execute};
use super::{AFTER_KEYS, RowId};
use crate::catalog::{Object, Oid};

/// Where a sequence stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SequenceState {
    pub last_value: i64,
    /// Whether `last_value` has been handed out.
    pub is_called: bool,
}

/// Takes an index key (empty in a table scan), a row and its data. Gives whether to go on.
type Visitor<'a> = &'a mut dyn FnMut(&[u8], RowId, &[u8]) -> Result<bool>;

/// A borrowed connection.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'c>(pub(super) &'c Connection);

fn blob<'a>(row: &'a rusqlite::Row, column: usize) -> &'a [u8] {
    match row.get_ref(column) {
        Ok(ValueRef::Blob(bytes)) => bytes,
        _ => &[],
    }
}

impl Tables<'_> {
    /// Visits the rows strictly between two, in order.
    pub fn scan_rows(self, low: RowId, high: RowId, visit: Visitor) -> Result<()> {
        let sql = "select id, data from rows where id > ?1 and id < ?2 order by id";
        let mut select = self.0.prepare_cached(sql).or_sql_error()?;
        let mut rows = select.query([low.0, high.0]).or_sql_error()?;
        while let Some(row) = rows.next().or_sql_error()?
            && visit(&[], RowId(row.get(0).or_sql_error()?), blob(row, 1))?
        {}
        Ok(())
    }

    /// Visits the index entries after `from`, up to the key `to`. Going backward, `to` is included.
    pub fn scan_entries(
        self,
        from: (&[u8], RowId),
        to: &[u8],
        backward: bool,
        visit: Visitor,
    ) -> Result<()> {
        // Most scans end in their first batch, which needs no test of the row number.
        const FIRST: &str = "select key, row, data from entries cross join rows on id = row
            where key >= ?1 and key < ?3 order by key, row";
        const FORWARD: &str = "select key, row, data from entries cross join rows on id = row
            where (key, row) > (?1, ?2) and key < ?3 order by key, row";
        const BACKWARD: &str = "select key, row, data from entries cross join rows on id = row
            where (key, row) < (?1, ?2) and key >= ?3 order by key desc, row desc";
        let sql = match (backward, from.1) {
            (true, _) => BACKWARD,
            (false, RowId(0)) => FIRST,
            (false, _) => FORWARD,
        };
        let mut select = self.0.prepare_cached(sql).or_sql_error()?;
        let mut rows = select.query((from.0, from.1.0, to)).or_sql_error()?;
        while let Some(row) = rows.next().or_sql_error()?
            && visit(
                blob(row, 0),
                RowId(row.get(1).or_sql_error()?),
                blob(row, 2),
            )?
        {}
        Ok(())
    }

    /// The stored form of a row.
    pub fn row(self, id: RowId) -> Result<Option<Vec<u8>>> {
        let select = self.0.prepare_cached("select data from rows where id = ?1");
        let data = select.or_sql_error()?.query_row([id.0], |row| row.get(0));
        data.optional().or_sql_error()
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

    /// Stores an object of the catalog, or with `None` removes it.
    pub fn set_object(self, oid: Oid, object: Option<&Object>) -> Result<()> {
        format::write_object(self.0, oid, object)
    }

    pub fn insert_row(self, id: RowId, data: &[u8]) -> Result<()> {
        execute(self.0, "insert into rows values (?1, ?2)", (id.0, data))
    }

    pub fn delete_row(self, id: RowId) -> Result<()> {
        execute(self.0, "delete from rows where id = ?1", [id.0])
    }

    pub fn insert_entry(self, key: &[u8], id: RowId) -> Result<()> {
        execute(self.0, "insert into entries values (?1, ?2)", (key, id.0))
    }

    pub fn delete_entry(self, key: &[u8], id: RowId) -> Result<()> {
        let sql = "delete from entries where key = ?1 and row = ?2";
        execute(self.0, sql, (key, id.0))
    }

    /// Removes the rows of a table, or the entries of an index.
    pub fn clear(self, oid: Oid) -> Result<()> {
        if oid <= RowId::LAST_TABLE {
            let rows = RowId::all_of(oid);
            let sql = "delete from rows where id between ?1 and ?2";
            execute(self.0, sql, [rows.start.0, rows.end.0])?;
        }
        let start = oid.to_be_bytes();
        let end = [&start[..], &[AFTER_KEYS]].concat();
        let sql = "delete from entries where key >= ?1 and key < ?2";
        execute(self.0, sql, (start, end))
    }

    pub fn delete_sequence(self, oid: Oid) -> Result<()> {
        execute(self.0, "delete from sequences where oid = ?1", [oid])
    }
}
