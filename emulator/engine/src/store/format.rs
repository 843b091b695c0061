//! The layout of the SQLite file, its version, and SQLite's errors as Postgres's.

use emulator_types::{Error, Result, bail, error};
use rusqlite::backup::{Backup, StepResult};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OptionalExtension};

use crate::catalog::{Catalog, Object, Oid};

/// The version of stored data and saved states that this build writes.
pub const FORMAT_VERSION: i32 = 1;

/// `SBEM`, in SQLite's `application_id` header field.
const APPLICATION_ID: i32 = 0x5342_454D;

/// No stored row has this number, or a greater one.
const NUMBERS_RESERVED: &str = "engine.ticks_reserved";

/// Turns SQLite's errors into Postgres's.
pub(super) trait OrSqlError<T> {
    fn or_sql_error(self) -> Result<T>;
}

impl<T> OrSqlError<T> for rusqlite::Result<T> {
    fn or_sql_error(self) -> Result<T> {
        self.map_err(|cause| match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => disk_full(),
            Some(ErrorCode::OutOfMemory) => error!(OUT_OF_MEMORY, "out of memory"),
            Some(ErrorCode::NotADatabase) => foreign_file(),
            Some(ErrorCode::DatabaseCorrupt) => {
                error!(DATA_CORRUPTED, "the stored data is damaged: {cause}")
            }
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => in_use(),
            Some(ErrorCode::TooBig) => error!(PROGRAM_LIMIT_EXCEEDED, "row is too big"),
            _ => error!(IO_ERROR, "could not access the database file: {cause}"),
        })
    }
}

impl<T> OrSqlError<T> for std::io::Result<T> {
    fn or_sql_error(self) -> Result<T> {
        self.map_err(|cause| match cause.kind() {
            std::io::ErrorKind::StorageFull => disk_full(),
            _ => error!(IO_ERROR, "could not access the database file: {cause}"),
        })
    }
}

fn disk_full() -> Error {
    error!(
        DISK_FULL,
        "could not extend the database file: no space left on device"
    )
    .with_hint("Check free disk space.")
}

fn foreign_file() -> Error {
    error!(DATA_CORRUPTED, "the file is not a database of the emulator")
}

/// For what comes after an error on which SQLite has undone its whole transaction.
pub(super) fn rolled_back() -> Error {
    error!(
        TRANSACTION_ROLLBACK,
        "the transaction was rolled back after a storage error"
    )
}

pub(super) fn in_use() -> Error {
    error!(OBJECT_IN_USE, "the data is in use by another process")
        .with_hint("Stop the other emulator, or choose another folder with --data.")
}

/// Whether the file holds nothing yet. Refuses one that is not ours, or that a later build wrote.
pub(super) fn is_blank(connection: &Connection) -> Result<bool> {
    let pragma = |name| {
        let value = connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        value.or_sql_error()
    };
    match (pragma("application_id")?, pragma("user_version")?) {
        (0, 0) if pragma("schema_version")? == 0 => Ok(true),
        (APPLICATION_ID, version) if version > FORMAT_VERSION => Err(error!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "the data has format version {version}, and this emulator reads up to {FORMAT_VERSION}"
        )
        .with_hint("Use a newer emulator. The file was not changed.")),
        (APPLICATION_ID, _) => Ok(false),
        _ => Err(foreign_file()),
    }
}

/// Lays out a blank file, with the catalog of a new database.
pub(super) fn create(connection: &Connection) -> Result<()> {
    let layout = include_str!("format.sql");
    let transaction = connection.unchecked_transaction().or_sql_error()?;
    let header = format!(
        "pragma application_id = {APPLICATION_ID}; pragma user_version = {FORMAT_VERSION};"
    );
    transaction
        .execute_batch(&(header + layout))
        .or_sql_error()?;
    for object in Catalog::bootstrap().objects() {
        write_object(&transaction, object.oid(), Some(object))?;
    }
    transaction.commit().or_sql_error()
}

/// Overwrites a database with another, in one transaction.
pub(super) fn copy(source: &Connection, target: &mut Connection) -> Result<()> {
    const ALL_PAGES: i32 = -1;
    let backup = Backup::new(source, target).or_sql_error()?;
    match backup.step(ALL_PAGES).or_sql_error()? {
        StepResult::Done => Ok(()),
        _ => Err(in_use()),
    }
}

pub(super) fn read_catalog(connection: &Connection) -> Result<Catalog> {
    let mut select = connection
        .prepare("select object from catalog")
        .or_sql_error()?;
    let mut rows = select.query([]).or_sql_error()?;
    let mut objects = Vec::new();
    while let Some(row) = rows.next().or_sql_error()? {
        let json = row.get_ref(0).or_sql_error()?.as_str().unwrap_or_default();
        match serde_json::from_str::<Object>(json) {
            Ok(object) => objects.push(object),
            Err(cause) => bail!(DATA_CORRUPTED, "the stored catalog is damaged: {cause}"),
        }
    }
    Ok(Catalog::load(objects))
}

/// Stores an object of the catalog, or with `None` removes it.
pub(super) fn write_object(
    connection: &Connection,
    oid: Oid,
    object: Option<&Object>,
) -> Result<()> {
    let Some(object) = object else {
        return execute(connection, "delete from catalog where oid = ?1", [oid]);
    };
    let json = serde_json::to_string(object).map_err(Error::internal)?;
    execute(
        connection,
        "replace into catalog values (?1, ?2)",
        (oid, json),
    )
}

pub(super) fn read_meta(connection: &Connection, key: &str) -> Result<Option<String>> {
    let select = connection.prepare_cached("select value from meta where key = ?1");
    let value = select.or_sql_error()?.query_row([key], |row| row.get(0));
    value.optional().or_sql_error()
}

pub(super) fn write_meta(connection: &Connection, key: &str, value: &str) -> Result<()> {
    execute(
        connection,
        "replace into meta values (?1, ?2)",
        [key, value],
    )
}

/// The first row number that is certain to be unused.
pub(super) fn read_numbers_reserved(connection: &Connection) -> Result<i64> {
    match read_meta(connection, NUMBERS_RESERVED)?.map(|text| text.parse()) {
        None => Ok(1),
        Some(Ok(number)) => Ok(number),
        Some(Err(_)) => bail!(DATA_CORRUPTED, "the stored row counter is damaged"),
    }
}

pub(super) fn write_numbers_reserved(connection: &Connection, number: i64) -> Result<()> {
    write_meta(connection, NUMBERS_RESERVED, &number.to_string())
}

/// Without this, SQLite plans some statements again for each new parameter value.
pub(super) fn keep_statements_prepared(connection: &Connection) -> rusqlite::Result<()> {
    const MORE_THAN_THE_STORE_HAS: usize = 48;
    connection.set_prepared_statement_cache_capacity(MORE_THAN_THE_STORE_HAS);
    connection
        .set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)
        .map(drop)
}

/// How many frames of the write-ahead log are committed. A crash leaves some.
pub(super) fn frames_in_log(connection: &Connection) -> Result<usize> {
    let frames = connection.query_row("pragma wal_checkpoint(noop)", [], |row| row.get(1));
    frames.map(|it: i32| it.max(0) as usize).or_sql_error()
}

/// Lets SQLite read a file's pages in place, and not copy each through its small cache.
pub(super) fn read_in_place(connection: &Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "mmap_size", i32::MAX)
}

/// Runs a statement that returns nothing, and keeps it prepared.
pub(super) fn execute(
    connection: &Connection,
    sql: &str,
    values: impl rusqlite::Params,
) -> Result<()> {
    let mut statement = connection.prepare_cached(sql).or_sql_error()?;
    statement.execute(values).map(drop).or_sql_error()
}
