//! Frozen databases, and copy-on-write copies of them.
//!
//! An image is a SQLite file that nothing writes to, as a rule an unnamed temporary one. Its copies
//! share one read-only mapping of it and keep the [pages](super::pages) that they change on the
//! heap, so a copy costs only those, whatever the database's size.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Weak};

use emulator_types::{Error, Result, SqlState, error, memory};
use memmap2::Mmap;
use parking_lot::Mutex;
use rusqlite::Connection;
use tempfile::NamedTempFile;

use super::format::{self, OrSqlError};
use super::pages::{Pages, most_held};
use super::vfs;
use crate::catalog::Catalog;

/// How much longer than its image a copy may become.
const MOST_GROWTH: usize = 1 << 30;
/// Linux caches one write as one block, and maps a whole block for a read of any of it.
const WRITTEN_AT_ONCE: usize = 64 << 10;

/// A frozen state of a database, cheap to clone and to open copies of.
#[derive(Clone)]
pub struct Image {
    file: Arc<ImageFile>,
    pub(crate) catalog: Arc<Catalog>,
    /// No row of the image has this number, or a greater one.
    pub(crate) next_number: i64,
    pub(crate) statistics: super::Statistics,
}

struct ImageFile {
    file: File,
    /// It goes with the last open copy, so that what was read is no longer resident.
    mapping: Mutex<Weak<Mmap>>,
}

impl Image {
    /// The image of a new database.
    pub(crate) fn blank() -> Result<Self> {
        Self::build(|connection| format::create(connection))
    }

    /// Freezes what `fill` puts in an empty SQLite database.
    pub(super) fn build(fill: impl FnOnce(&mut Connection) -> Result<()>) -> Result<Self> {
        Self::read(ImageFile::build(fill)?)
    }

    /// Takes up a file that [`Self::store`] wrote, without copying it. The file may be deleted
    /// while the image lives, but never changed.
    pub fn load(path: &Path) -> Result<Self> {
        Self::read(ImageFile::new(File::open(path).or_sql_error()?))
    }

    fn read(file: ImageFile) -> Result<Self> {
        let connection = file.open()?;
        Ok(Self {
            file: Arc::new(file),
            catalog: Arc::new(format::read_catalog(&connection)?),
            next_number: format::read_numbers_reserved(&connection)?,
            statistics: Default::default(),
        })
    }

    /// Freezes a database whose catalog is known. Sharing that value shares its cached plans.
    pub(super) fn capture(
        connection: &mut Connection,
        catalog: Arc<Catalog>,
        next_number: i64,
    ) -> Result<Self> {
        let file = match vfs::pages_of(connection) {
            Some(pages) => ImageFile::of(pages).map_err(in_temporary_folder)?,
            None => ImageFile::build(|target| format::copy(connection, target))?,
        };
        Ok(Self {
            file: Arc::new(file),
            catalog,
            next_number,
            statistics: Default::default(),
        })
    }

    /// Its length in bytes.
    pub fn size(&self) -> io::Result<u64> {
        Ok(self.file.file.metadata()?.len())
    }

    /// Writes it to a new file, and waits until that is on the disk.
    pub fn store(&self, path: &Path) -> io::Result<()> {
        let mut stored = File::create_new(path)?;
        // Whoever moves the file's position holds this.
        let position = self.file.mapping.lock();
        let mut source = &self.file.file;
        source.rewind()?;
        io::copy(&mut source, &mut stored)?;
        drop(position);
        stored.sync_all()
    }

    /// Its bytes.
    pub(super) fn map(&self) -> Result<Arc<Mmap>> {
        self.file.map()
    }

    /// Opens a private copy.
    pub(super) fn open(&self) -> Result<Connection> {
        self.file.open()
    }
}

impl ImageFile {
    fn new(file: File) -> Self {
        let mapping = Mutex::default();
        Self { file, mapping }
    }

    fn of(pages: &Pages) -> Result<Self> {
        let file = tempfile::tempfile().or_sql_error()?;
        let mut out = BufWriter::with_capacity(WRITTEN_AT_ONCE, file);
        pages.write_to(&mut out).or_sql_error()?;
        let file = out.into_inner().map_err(io::IntoInnerError::into_error);
        file.map(Self::new).or_sql_error()
    }

    /// SQLite writes straight to the file, so no size is too large and none of it is held in memory.
    fn build(fill: impl FnOnce(&mut Connection) -> Result<()>) -> Result<Self> {
        // The header's two journal-mode bytes must not say WAL, which a copy does not support.
        const JOURNAL_MODE: u64 = 18;
        let build = || {
            let named = NamedTempFile::with_prefix("emulator-image-").or_sql_error()?;
            let mut connection = Connection::open(named.path()).or_sql_error()?;
            let unguarded = "pragma journal_mode = off; pragma synchronous = off";
            connection.execute_batch(unguarded).or_sql_error()?;
            fill(&mut connection)?;
            drop(connection);
            let mut file = named.into_file();
            file.seek(SeekFrom::Start(JOURNAL_MODE)).or_sql_error()?;
            file.write_all(&[1, 1]).or_sql_error()?;
            Ok(Self::new(file))
        };
        build().map_err(in_temporary_folder)
    }

    fn open(&self) -> Result<Connection> {
        let connection = vfs::open(Pages::new(self.map()?, MOST_GROWTH)).or_sql_error()?;
        format::keep_statements_prepared(&connection).or_sql_error()?;
        Ok(connection)
    }

    fn map(&self) -> Result<Arc<Mmap>> {
        let mut shared = self.mapping.lock();
        if let Some(mapping) = shared.upgrade() {
            return Ok(mapping);
        }
        // SAFETY: nothing writes to the file of an image, or cuts it short.
        let mapping = unsafe { Mmap::map(&self.file) }
            .map_err(|_| error!(OUT_OF_MEMORY, "out of memory for a copy of the database"))?;
        let mapping = Arc::new(mapping);
        *shared = Arc::downgrade(&mapping);
        Ok(mapping)
    }
}

/// Says of a write to a copy that no disk is to blame.
pub(super) fn in_copy(cause: Error) -> Error {
    if cause.code != SqlState::DISK_FULL {
        return cause;
    }
    let detail = match most_held().filter(|most| *most <= MOST_GROWTH) {
        Some(most) => format!(
            "Under this cap on memory, all sandboxes may change {} between them.",
            memory::size_text(most)
        ),
        None => format!(
            "A sandbox, a seeded state or --memory may grow by {}.",
            memory::size_text(MOST_GROWTH)
        ),
    };
    error!(DISK_FULL, "no room in memory for the database to grow")
        .with_detail(detail)
        .with_hint("Load the rows into a data folder. Sandboxes can start from its snapshot.")
}

/// Says which disk is full.
fn in_temporary_folder(cause: Error) -> Error {
    if cause.code != SqlState::DISK_FULL {
        return cause;
    }
    error!(
        DISK_FULL,
        "no room in the temporary folder {} for a copy of the database",
        std::env::temp_dir().display()
    )
    .with_hint("Free some space there, or name another folder in TMPDIR.")
}
