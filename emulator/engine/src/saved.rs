//! Saved states: a whole database and its files, as one SQLite file to hand to someone else.

use std::io;
use std::path::Path;

use emulator_types::{Error, Result, Value, print};

use crate::catalog::{PUBLIC_SCHEMA, Relation};
use crate::execute::for_each_row;
use crate::session::{Database, Session};
use crate::store::{Image, SavedFile, read_saved};

/// Writes the committed state, with the named files. It replaces `path` only once it is whole.
pub fn write(
    database: &Database,
    files: impl Iterator<Item = io::Result<(String, Vec<u8>)>>,
    path: &Path,
) -> Result<()> {
    let frozen = Database::from_image(&database.image()?);
    frozen.drop_temporary_schemas()?;
    let saved = SavedFile::create(&frozen.image()?, path)?;
    frozen.read_everything(|session| {
        let catalog = session.catalog().clone();
        let mut tables = catalog
            .relations()
            .filter(|table| table.has_rows() && table.live_columns().next().is_some());
        tables.try_for_each(|table| add_view(&saved, session, table))
    })?;
    for file in files {
        let (name, contents) = file.map_err(Error::internal)?;
        saved.add_file(&name, &contents)?;
    }
    saved.finish(path)
}

/// Reads what [`write()`] wrote, and gives each of its files to `each_file`. Refuses a newer format.
pub fn read(
    path: &Path,
    mut each_file: impl FnMut(&str, &[u8]) -> io::Result<()>,
) -> Result<Image> {
    read_saved(path, &mut each_file)
}

/// A table of `public` goes by its own name, and any other by `"schema.table"`.
fn add_view(saved: &SavedFile, session: &mut Session, table: &Relation) -> Result<()> {
    let qualified = format!(
        "{}.{}",
        session.catalog().schema_name(table.schema),
        table.name
    );
    let names = [
        table.name.clone(),
        qualified.clone(),
        format!("{} {qualified}", table.oid),
    ];
    let columns: Vec<_> = table
        .live_columns()
        .map(|(_, column)| column.name.as_str())
        .collect();
    saved.add_view(
        table.oid,
        &names[usize::from(table.schema != PUBLIC_SCHEMA)..],
        &columns,
    )?;
    for_each_row(session, table.oid, |session, _, row| {
        let cells = table
            .live_columns()
            .map(|(position, _)| match &row[position] {
                Value::Null => serde_json::Value::Null,
                Value::Bool(value) => (*value).into(),
                Value::Int(value) => (*value).into(),
                value => print(value, session).into(),
            });
        saved.add_readable_row(table.oid, &serde_json::Value::from_iter(cells).to_string())
    })
}
