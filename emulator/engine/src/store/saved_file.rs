//! A saved state as one SQLite file: the tables of `format.sql`, the stored files, and a second
//! copy of the rows as JSON, under views that `sqlite3` can show.

use std::io;
use std::path::Path;

use emulator_types::{Result, bail};
use rusqlite::{Connection, OpenFlags};
use tempfile::TempPath;

use super::Image;
use super::connections::copy_into;
use super::format::{self, OrSqlError, execute};
use crate::catalog::Oid;

const STATE_TABLES: [&str; 5] = ["meta", "catalog", "rows", "entries", "sequences"];

/// A saved state that is being written. It gets its name only when it is whole.
pub(crate) struct SavedFile {
    connection: Connection,
    unfinished: TempPath,
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl SavedFile {
    /// Starts a file in the folder of `path`.
    pub fn create(image: &Image, path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).or_sql_error()?;
        let file = tempfile::Builder::new().make_in(path.parent().unwrap_or(&path), |name| {
            std::fs::File::create_new(name)
        });
        let unfinished = file.or_sql_error()?.into_temp_path();
        let mut connection = Connection::open(&unfinished).or_sql_error()?;
        copy_into(image, &mut connection)?;
        // Vacuuming drops the free pages, which hold what was deleted.
        let layout = "vacuum; begin;
            create table files (name text primary key, contents blob not null);
            create table readable_rows (oid integer not null, cells text not null);
            create index readable_rows_by_table on readable_rows (oid);";
        connection.execute_batch(layout).or_sql_error()?;
        Ok(Self {
            connection,
            unfinished,
        })
    }

    pub fn add_file(&self, name: &str, contents: &[u8]) -> Result<()> {
        execute(
            &self.connection,
            "replace into files values (?1, ?2)",
            (name, contents),
        )
    }

    /// Adds a table's view, under the first of `names` that is free.
    pub fn add_view(&self, table: Oid, names: &[String], columns: &[&str]) -> Result<()> {
        let cells = columns
            .iter()
            .enumerate()
            .map(|(at, name)| format!("json_extract(cells, '$[{at}]') as {}", quoted(name)));
        let query = format!(
            "select {} from readable_rows where oid = {table}",
            cells.collect::<Vec<_>>().join(", ")
        );
        let mut outcome = Ok(());
        for name in names {
            outcome = self
                .connection
                .execute_batch(&format!("create view {} as {query}", quoted(name)));
            if outcome.is_ok() {
                break;
            }
        }
        outcome.or_sql_error()
    }

    /// Adds a row to a view. `cells` is a JSON array.
    pub fn add_readable_row(&self, table: Oid, cells: &str) -> Result<()> {
        execute(
            &self.connection,
            "insert into readable_rows values (?1, ?2)",
            (table, cells),
        )
    }

    pub fn finish(self, path: &Path) -> Result<()> {
        self.connection.execute_batch("commit").or_sql_error()?;
        drop(self.connection);
        self.unfinished
            .persist(path)
            .map_err(|failed| failed.error)
            .or_sql_error()
    }
}

/// Reads a saved state without changing it. Only rows are taken from it, never its SQL.
pub(crate) fn read_saved(
    path: &Path,
    each_file: &mut dyn FnMut(&str, &[u8]) -> io::Result<()>,
) -> Result<Image> {
    std::fs::metadata(path).or_sql_error()?;
    let saved =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).or_sql_error()?;
    if format::is_blank(&saved)? || !saved.table_exists(None, "files").or_sql_error()? {
        bail!(
            DATA_CORRUPTED,
            "the file is not a saved state; `emulator snapshot save` makes one"
        );
    }
    let image = Image::build(|state| {
        format::create(state)?;
        state
            .execute_batch("begin; delete from catalog")
            .or_sql_error()?;
        STATE_TABLES
            .iter()
            .try_for_each(|table| copy_table(&saved, state, table).or_sql_error())?;
        state.execute_batch("commit").or_sql_error()
    })?;
    let mut select = saved
        .prepare("select name, contents from files")
        .or_sql_error()?;
    for file in select
        .query_map([], |row| <(String, Vec<u8>)>::try_from(row))
        .or_sql_error()?
    {
        let (name, contents) = file.or_sql_error()?;
        each_file(&name, &contents).or_sql_error()?;
    }
    Ok(image)
}

fn copy_table(from: &Connection, to: &Connection, table: &str) -> rusqlite::Result<()> {
    let mut select = from.prepare(&format!("select * from {table}"))?;
    let width = select.column_count();
    let mut insert = to.prepare(&format!(
        "insert into {table} values ({})",
        vec!["?"; width].join(", ")
    ))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        for column in 0..width {
            insert.raw_bind_parameter(
                column + 1,
                rusqlite::types::ToSqlOutput::Borrowed(row.get_ref(column)?),
            )?;
        }
        insert.raw_execute()?;
    }
    Ok(())
}
