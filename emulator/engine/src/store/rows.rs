//! Writing rows and index entries, and remembering the deleted ones that a snapshot may yet read.

use std::collections::{BTreeMap, BTreeSet};

use emulator_types::{Env, Result, Value, bail, decode, encode, encode_key, skip};
use rusqlite::OptionalExtension;

use super::format::{OrSqlError, execute};
use super::{LAST_TICK, Lease, Row, RowId, TICK_BITS};
use crate::catalog::Oid;

/// Above the first byte of any value's key, so a key followed by it ends all keys that start so.
pub(super) const AFTER_KEYS: u8 = 0xFF;

/// The key that a row has in one index.
#[derive(Clone, Debug)]
pub(crate) struct IndexEntry {
    index: Oid,
    pub(super) key: Vec<u8>,
}

impl IndexEntry {
    pub fn new(index: Oid, values: &[Value]) -> Self {
        let mut key = Vec::with_capacity(48);
        key.extend(index.to_be_bytes());
        values.iter().for_each(|value| encode_key(value, &mut key));
        Self { index, key }
    }
}

/// A row that the running statement deleted or replaced.
pub(super) struct Ghost {
    pub tick: i64,
    /// How many function calls deep the statement that deleted it was.
    depth: usize,
    pub data: Vec<u8>,
}

/// The ghosts of the running statement. Rolling back a savepoint leaves its ghosts here, so a row
/// may be both alive and a ghost.
#[derive(Default)]
pub(super) struct Graveyard {
    pub rows: BTreeMap<RowId, Ghost>,
    pub entries: BTreeSet<(Vec<u8>, RowId)>,
    /// The tick of the newest ghost.
    pub latest: i64,
}

fn encode_row(row: &[Value]) -> Vec<u8> {
    let length = row
        .iter()
        .rposition(|value| !value.is_null())
        .map_or(0, |last| last + 1);
    let mut data = Vec::with_capacity(256);
    row[..length]
        .iter()
        .for_each(|value| encode(value, &mut data));
    data
}

/// Reads a stored row as `width` values. Those that `wanted` marks false are left null.
pub(crate) fn decode_row(
    mut data: &[u8],
    width: usize,
    wanted: &[bool],
    env: &dyn Env,
) -> Result<Row> {
    let mut row = Vec::with_capacity(width);
    let needed = match wanted.len() < width {
        true => width,
        false => wanted[..width]
            .iter()
            .rposition(|wanted| *wanted)
            .map_or(0, |last| last + 1),
    };
    while row.len() < needed && !data.is_empty() {
        if wanted.get(row.len()) == Some(&false) {
            skip(&mut data)?;
            row.push(Value::Null);
        } else {
            row.push(decode(&mut data, env)?);
        }
    }
    row.resize(width, Value::Null);
    Ok(row)
}

impl Lease {
    fn next_tick(&mut self) -> Result<i64> {
        if self.tick >= LAST_TICK {
            bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "the database has used up its row numbers"
            );
        }
        self.tick += 1;
        Ok(self.tick - 1)
    }

    /// Stores a row with its index entries.
    pub fn insert(&mut self, table: Oid, row: &[Value], entries: &[IndexEntry]) -> Result<RowId> {
        if table.leading_zeros() + 31 < TICK_BITS {
            bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "the database has used up its object identifiers"
            );
        }
        let id = RowId::new(table, self.next_tick()?);
        self.written.insert(table);
        execute(
            self.connection(),
            "insert into rows values (?1, ?2)",
            (id.0, encode_row(row)),
        )?;
        entries
            .iter()
            .try_for_each(|entry| self.insert_entry(entry, id))?;
        Ok(id)
    }

    pub fn insert_entry(&mut self, entry: &IndexEntry, id: RowId) -> Result<()> {
        self.written.insert(entry.index);
        execute(
            self.connection(),
            "insert into entries values (?1, ?2)",
            (&entry.key, id.0),
        )
    }

    /// Removes a row with its index entries. Earlier snapshots go on seeing it.
    pub fn delete(
        &mut self,
        id: RowId,
        row: &[Value],
        entries: Vec<IndexEntry>,
        depth: usize,
    ) -> Result<()> {
        let tick = self.next_tick()?;
        self.written.insert((id.0 >> TICK_BITS) as Oid);
        execute(self.connection(), "delete from rows where id = ?1", [id.0])?;
        for IndexEntry { key, .. } in entries {
            execute(
                self.connection(),
                "delete from entries where key = ?1 and row = ?2",
                (&key, id.0),
            )?;
            self.graveyard.entries.insert((key, id));
        }
        self.graveyard.rows.insert(
            id,
            Ghost {
                tick,
                depth,
                data: encode_row(row),
            },
        );
        self.graveyard.latest = tick;
        Ok(())
    }

    /// Forgets deleted rows. No snapshot from before now may be read again.
    pub fn forget_ghosts(&mut self) {
        self.graveyard = Graveyard::default();
    }

    /// If the running statement has deleted or replaced the row, the call depth at which it did.
    pub fn deleted_at_depth(&self, id: RowId) -> Result<Option<usize>> {
        match self.graveyard.rows.get(&id) {
            Some(ghost) if !self.contains(id)? => Ok(Some(ghost.depth)),
            _ => Ok(None),
        }
    }

    /// Whether this version of the row is the present one.
    pub fn contains(&self, id: RowId) -> Result<bool> {
        let select = self
            .connection()
            .prepare_cached("select 1 from rows where id = ?1");
        select.or_sql_error()?.exists([id.0]).or_sql_error()
    }

    /// The stored form of a row, if this version is the present one.
    pub fn row_data(&self, id: RowId) -> Result<Option<Vec<u8>>> {
        let select = self
            .connection()
            .prepare_cached("select data from rows where id = ?1");
        let data = select.or_sql_error()?.query_row([id.0], |row| row.get(0));
        data.optional().or_sql_error()
    }

    /// A present row other than `except` that has exactly this key.
    pub fn find_entry(&self, entry: &IndexEntry, except: Option<RowId>) -> Result<Option<RowId>> {
        let sql =
            "select row from entries cross join rows on id = row where key = ?1 and row <> ?2";
        let mut select = self.connection().prepare_cached(sql).or_sql_error()?;
        let values = (&entry.key, except.map_or(0, |id| id.0));
        select
            .query_row(values, |row| row.get(0).map(RowId))
            .optional()
            .or_sql_error()
    }

    /// Removes a table's rows, but not their index entries.
    pub fn clear_table(&mut self, table: Oid) -> Result<()> {
        self.written.insert(table);
        let range = [RowId::new(table, 0).0, RowId::new(table, LAST_TICK).0];
        execute(
            self.connection(),
            "delete from rows where id between ?1 and ?2",
            range,
        )
    }

    pub fn clear_index(&mut self, index: Oid) -> Result<()> {
        let start = index.to_be_bytes();
        let end = [&start[..], &[AFTER_KEYS]].concat();
        execute(
            self.connection(),
            "delete from entries where key >= ?1 and key < ?2",
            (start, end),
        )
    }
}
