//! Frozen databases, and copy-on-write copies of them.
//!
//! An image is an unnamed temporary file: the database, then a sparse tail. A copy maps that file
//! privately and gives the mapping to SQLite as an in-memory database, so it costs only the pages
//! that it changes, whatever the database's size.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::sync::Arc;

use emulator_types::{Result, bail};
use memmap2::{MmapMut, MmapOptions};
use rusqlite::{Connection, MAIN_DB, ffi};

use super::format::{self, OrSqlError};
use crate::catalog::Catalog;

/// How much a copy may grow. Windows reserves memory for a whole mapping, so it gets less.
const HEADROOM: usize = if cfg!(windows) { 64 << 20 } else { 1 << 30 };
/// The least room to settle for where address space is short.
const LEAST_HEADROOM: usize = 8 << 20;
/// Linux caches one write as one block, and maps a whole block into each copy that reads any of it.
const WRITTEN_AT_ONCE: usize = 64 << 10;

/// A frozen state of a database, cheap to clone and to open copies of.
#[derive(Clone)]
pub struct Image {
    file: Arc<File>,
    length: usize,
    pub(crate) catalog: Arc<Catalog>,
    /// No row of the image has this number, or a greater one.
    pub(crate) next_number: i64,
    pub(crate) statistics: super::Statistics,
}

/// A SQLite connection, and the memory that holds its database if no file does.
pub(super) struct OwnedConnection {
    // Declared first, so that it closes before its memory is unmapped.
    pub connection: Connection,
    pub _memory: Option<MmapMut>,
}

impl Image {
    /// The image of a new database.
    pub(crate) fn blank() -> Result<Self> {
        let mut connection = Connection::open_in_memory().or_sql_error()?;
        format::create(&connection)?;
        Self::read(&mut connection)
    }

    /// Freezes a database that is not open in a store.
    pub(super) fn read(connection: &mut Connection) -> Result<Self> {
        let catalog = Arc::new(format::read_catalog(connection)?);
        let next_number = format::read_numbers_reserved(connection)?;
        Self::capture(connection, catalog, next_number)
    }

    /// Freezes a database whose catalog is known. Sharing that value shares its cached plans.
    pub(super) fn capture(
        connection: &mut Connection,
        catalog: Arc<Catalog>,
        next_number: i64,
    ) -> Result<Self> {
        // The header's two journal-mode bytes must not say WAL, which memory does not support.
        const JOURNAL_MODE: u64 = 18;
        let bytes = connection.serialize(MAIN_DB).or_sql_error()?;
        let mut file = tempfile::tempfile().or_sql_error()?;
        for piece in bytes.chunks(WRITTEN_AT_ONCE) {
            file.write_all(piece).or_sql_error()?;
        }
        file.seek(SeekFrom::Start(JOURNAL_MODE)).or_sql_error()?;
        file.write_all(&[1, 1]).or_sql_error()?;
        // A limit on file sizes may refuse the tail; a copy then has that much less room.
        let mut sizes = headrooms().map(|room| file.set_len((bytes.len() + room) as u64));
        if !sizes.any(|outcome| outcome.is_ok()) {
            bail!(
                DISK_FULL,
                "no room in the temporary folder for a copy of the database"
            );
        }
        Ok(Self {
            file: Arc::new(file),
            length: bytes.len(),
            catalog,
            next_number,
            statistics: Default::default(),
        })
    }

    /// Opens a private copy.
    pub(super) fn open(&self) -> Result<OwnedConnection> {
        let mut memory = self.map()?;
        let connection = Connection::open_in_memory().or_sql_error()?;
        // SAFETY: the mapping is writable for its whole length, and `OwnedConnection` keeps it
        // until the connection has closed. With no flags, SQLite neither frees nor resizes it.
        let status = unsafe {
            ffi::sqlite3_deserialize(
                connection.handle(),
                c"main".as_ptr(),
                memory.as_mut_ptr(),
                self.length as i64,
                memory.len() as i64,
                0,
            )
        };
        let owned = OwnedConnection {
            connection,
            _memory: Some(memory),
        };
        if status != ffi::SQLITE_OK {
            return Err(rusqlite::Error::SqliteFailure(
                ffi::Error::new(status),
                None,
            ))
            .or_sql_error();
        }
        format::keep_statements_prepared(&owned.connection).or_sql_error()?;
        // Pages are read in place, so the cache need hold only those being changed.
        let tuning =
            "pragma mmap_size = 2000000000; pragma cache_size = 32; pragma temp_store = memory";
        owned.connection.execute_batch(tuning).or_sql_error()?;
        Ok(owned)
    }

    fn map(&self) -> Result<MmapMut> {
        let available = self.file.metadata().or_sql_error()?.len() as usize;
        for room in headrooms() {
            let mut options = MmapOptions::new();
            options
                .len(available.min(self.length + room))
                .no_reserve_swap();
            // SAFETY: the file has no name, and nothing writes to it after `capture`.
            if let Ok(memory) = unsafe { options.map_copy(&*self.file) } {
                return Ok(memory);
            }
        }
        bail!(OUT_OF_MEMORY, "out of memory for a copy of the database")
    }
}

fn headrooms() -> impl Iterator<Item = usize> {
    std::iter::successors(Some(HEADROOM), |room| {
        (*room > LEAST_HEADROOM).then_some(room / 2)
    })
}
