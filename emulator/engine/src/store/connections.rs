//! The SQLite connections of one database.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;

use emulator_types::{Error, Result, error};
use memmap2::Mmap;
use parking_lot::{Mutex, MutexGuard};
use rusqlite::Connection;
use rusqlite::hooks::Wal;

use super::checkpoint::{Checkpointer, PAGES_TO_START};
use super::format::{self, OrSqlError, execute};
use super::image::{Image, in_copy};
use super::mapped::Mapped;
use super::readers::Readers;
use super::tables::Tables;
use super::trees::{PageSource, Roots, Trees};
use super::{Reader, vfs};
use crate::catalog::Catalog;

/// Row numbers are reserved in blocks, so that most commits need not write the counter.
const NUMBERS_RESERVED_AT_ONCE: i64 = 1 << 14;
/// A long commit in memory lets readers have the connection after this many writes.
const WRITES_BETWEEN_READERS: usize = 512;
const PAGES_CACHED_IN_RESTORE: i32 = 32;
/// SQLite's default. A negative size is in KiB.
const USUAL_CACHE: i32 = -2000;

/// The one connection that writes. A database in memory has no other.
struct Primary {
    source: Source,
    /// A commit is under way, and has lent the connection to a reader.
    is_writing: bool,
    /// The file promises that no row has this number. Zero where that must be written again.
    numbers_reserved: i64,
    /// The catalog as SQLite has it. In memory nothing reads that, so it is left until an image is made.
    catalog: Arc<Catalog>,
    /// Those of a copy, once it has been read.
    roots: Option<Roots>,
}

enum Source {
    /// A copy that has run no SQL yet, with the image's bytes once it has read them.
    Unopened(Image, Option<Arc<Mmap>>),
    Open(Connection),
}

impl Primary {
    fn connection(&mut self) -> Result<&mut Connection> {
        if let Source::Unopened(image, _) = &self.source {
            self.source = Source::Open(image.open()?);
        }
        match &mut self.source {
            Source::Open(connection) => Ok(connection),
            Source::Unopened(..) => Err(Error::internal("a copy did not open")),
        }
    }

    /// The pages of a copy, unless a commit is under way.
    fn trees(&mut self) -> Result<Option<Trees<'_>>> {
        let source: Option<&dyn PageSource> = match &mut self.source {
            _ if self.is_writing => None,
            Source::Unopened(_, Some(bytes)) => Some(&**bytes),
            Source::Unopened(image, bytes) => Some(&**bytes.insert(image.map()?)),
            Source::Open(connection) => vfs::pages_of(connection).map(|it| it as _),
        };
        self.roots = self.roots.or_else(|| Roots::find(source?));
        Ok((source.zip(self.roots)).map(|(source, roots)| Trees { source, roots }))
    }

    /// No other connection writes, so SQLite's transaction can stay open from one read to the next.
    fn in_transaction(&mut self) -> Result<&Connection> {
        let is_writing = self.is_writing;
        let connection = self.connection()?;
        if connection.is_autocommit() {
            // After some errors SQLite has undone all that the commit wrote.
            if is_writing {
                return Err(format::rolled_back());
            }
            execute(connection, "begin", [])?;
        }
        Ok(connection)
    }

    fn outside_transaction(&mut self) -> Result<&mut Connection> {
        let connection = self.connection()?;
        if !connection.is_autocommit() {
            execute(connection, "rollback", [])?;
        }
        Ok(connection)
    }
}

/// One database's storage. Its owner runs one of `write`, `image` and `restore` at a time.
pub(crate) struct Store {
    // The fields close in this order, so that the last connection folds the log into the file
    // before another process can take the lock.
    readers: Option<Readers>,
    primary: Mutex<Primary>,
    mapped: Option<Arc<Mapped>>,
    _process_lock: Option<File>,
}

/// The writes of one SQLite transaction.
pub(crate) struct Batch<'a> {
    primary: MutexGuard<'a, Primary>,
    is_shared: bool,
}

impl Batch<'_> {
    /// The tables, for one write.
    pub fn tables(&mut self) -> Result<Tables<'_>> {
        self.primary.in_transaction().map(Tables)
    }

    /// Makes any number of writes of one kind.
    pub fn write_all<T>(
        &mut self,
        mut items: impl Iterator<Item = T>,
        write: impl Fn(Tables, &[T]) -> Result<()>,
    ) -> Result<()> {
        loop {
            let part: Vec<T> = items.by_ref().take(WRITES_BETWEEN_READERS).collect();
            if !part.is_empty() {
                write(self.tables()?, &part)?;
            }
            if part.len() < WRITES_BETWEEN_READERS {
                return Ok(());
            }
            if self.is_shared {
                MutexGuard::bump(&mut self.primary);
            }
        }
    }
}

impl Store {
    /// Opens or creates a database file. Also gives its catalog, and a number above every row's.
    pub fn open(path: &Path) -> Result<(Self, Arc<Catalog>, i64)> {
        let process_lock = lock_against_other_processes(path)?;
        let address = address(path)?;
        let mut connection = Connection::open(&address).or_sql_error()?;
        format::keep_statements_prepared(&connection).or_sql_error()?;
        let blank = format::is_blank(&connection)?;
        if blank {
            // Turning on the log is a commit. With nothing to roll back to, it needs no journal file.
            (connection.execute_batch("pragma journal_mode = memory")).or_sql_error()?;
        }
        // NORMAL syncs at checkpoints: a killed process loses nothing, and a power cut only the
        // last commits. On macOS, only `fullfsync` makes the drive itself write.
        let durability = "pragma journal_mode = wal; pragma synchronous = normal;
            pragma journal_size_limit = 32000000; pragma temp_store = memory; pragma fullfsync = on";
        connection.execute_batch(durability).or_sql_error()?;
        let mut checkpointer = Checkpointer::new(path.to_owned(), address.clone());
        let frames = format::frames_in_log(&connection)?;
        let mapped = Mapped::open(path, frames).map(Arc::new);
        let follower = mapped.clone();
        let after_commit = move |log: &mut Wal, pages| {
            if pages >= PAGES_TO_START {
                follower.iter().for_each(|it| it.pause());
            }
            let copied = checkpointer.after_commit(log, pages);
            (follower.iter()).for_each(|it| it.follow(pages as usize, copied));
            Ok(())
        };
        connection.wal_hook(Some(after_commit)).or_sql_error()?;
        if blank {
            format::create(&connection)?;
        }
        let catalog = Arc::new(format::read_catalog(&connection)?);
        let next_number = format::read_numbers_reserved(&connection)?;
        format::read_in_place(&connection).or_sql_error()?;
        let mut store = Self::new(Source::Open(connection), catalog.clone());
        store.readers = Some(Readers::new(address));
        store.mapped = mapped;
        store._process_lock = Some(process_lock);
        Ok((store, catalog, next_number))
    }

    /// A copy of an image, opened on first use.
    pub fn from_image(image: &Image) -> Self {
        Self::new(Source::Unopened(image.clone(), None), image.catalog.clone())
    }

    fn new(source: Source, catalog: Arc<Catalog>) -> Self {
        Self {
            readers: None,
            primary: Mutex::new(Primary {
                source,
                is_writing: false,
                numbers_reserved: 0,
                catalog,
                roots: None,
            }),
            mapped: None,
            _process_lock: None,
        }
    }

    pub fn is_on_disk(&self) -> bool {
        self.readers.is_some()
    }

    /// Lends a connection for a short read. It has every finished commit, and may have part of one
    /// that is under way. The primary is the first choice, as no commit empties its cache.
    pub fn read<T>(&self, work: impl FnOnce(Tables) -> Result<T>) -> Result<T> {
        let mut primary = match &self.readers {
            None => self.primary.lock(),
            Some(readers) => {
                let primary = (!readers.is_preferred()).then(|| self.primary.try_lock());
                match primary.flatten() {
                    Some(primary) => primary,
                    None => return work(Tables(&readers.take()?.connection)),
                }
            }
        };
        work(Tables(primary.in_transaction()?))
    }

    /// As [`Self::read`], for rows and index entries, which as a rule need no connection.
    pub fn read_rows<T>(&self, work: impl FnOnce(Reader) -> Result<T>) -> Result<T> {
        if let Some(view) = self.mapped.as_ref().and_then(|it| it.view())
            && let Some(trees) = view.trees()
        {
            return work(Reader::Pages(trees));
        }
        if !self.is_on_disk()
            && let Some(trees) = self.primary.lock().trees()?
        {
            return work(Reader::Pages(trees));
        }
        self.read(|tables| work(Reader::Sql(tables)))
    }

    /// Stores a catalog and all that `work` writes, or nothing. No row has `next_number` or more.
    pub fn write(
        &self,
        catalog: &Arc<Catalog>,
        next_number: i64,
        work: impl FnOnce(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        self.commit(self.is_on_disk().then_some(catalog), next_number, work)
    }

    fn commit(
        &self,
        catalog: Option<&Arc<Catalog>>,
        next_number: i64,
        work: impl FnOnce(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        let mut batch = Batch {
            primary: self.primary.lock(),
            is_shared: self.readers.is_none(),
        };
        batch.primary.in_transaction()?;
        batch.primary.is_writing = true;
        (self.mapped.iter()).for_each(|it| it.before_commit());
        let mut reserved = batch.primary.numbers_reserved;
        let changes = catalog.map(|it| it.changes_since(&batch.primary.catalog));
        let outcome = work(&mut batch).and_then(|()| {
            let connection = batch.primary.in_transaction()?;
            for (oid, object) in changes.iter().flatten() {
                format::write_object(connection, *oid, object.as_ref())?;
            }
            if next_number > reserved {
                reserved = next_number + NUMBERS_RESERVED_AT_ONCE;
                format::write_numbers_reserved(connection, reserved)?;
            }
            execute(connection, "commit", [])
        });
        batch.primary.is_writing = false;
        self.readers.iter().for_each(Readers::note_commit);
        match outcome {
            Ok(()) => {
                batch.primary.numbers_reserved = reserved;
                if let Some(catalog) = catalog {
                    batch.primary.catalog = catalog.clone();
                }
            }
            // If this fails, SQLite has rolled back already.
            Err(_) => {
                drop(batch.primary.outside_transaction());
                self.mapped.iter().for_each(|it| it.forget());
            }
        }
        self.mapped.iter().for_each(|it| it.resume());
        match self.is_on_disk() {
            true => outcome,
            false => outcome.map_err(in_copy),
        }
    }

    /// Freezes what is stored, whose catalog and next row number these are.
    pub fn image(&self, catalog: Arc<Catalog>, next_number: i64) -> Result<Image> {
        if !Arc::ptr_eq(&catalog, &self.primary.lock().catalog) {
            self.commit(Some(&catalog), next_number, |_| Ok(()))?;
        }
        let mut primary = self.primary.lock();
        match &primary.source {
            Source::Unopened(image, _) => Ok(image.clone()),
            Source::Open(_) => Image::capture(primary.outside_transaction()?, catalog, next_number),
        }
    }

    /// Replaces all that is stored, at once.
    pub fn restore(&self, image: &Image) -> Result<()> {
        let mut primary = self.primary.lock();
        if self.is_on_disk() {
            self.mapped.iter().for_each(|it| it.forget());
            let connection = primary.outside_transaction()?;
            // Each page is written once, so a full cache of them would only hold memory.
            (connection.pragma_update(None, "cache_size", PAGES_CACHED_IN_RESTORE))
                .or_sql_error()?;
            let copied = copy_into(image, connection);
            (connection.pragma_update(None, "cache_size", USUAL_CACHE)).or_sql_error()?;
            copied?;
            // SQLite tells of that commit only when a statement next ends.
            execute(connection, "select 1 where 0", [])?;
            self.mapped.iter().for_each(|it| it.resume());
        } else {
            (primary.source, primary.roots) = (Source::Unopened(image.clone(), None), None);
        }
        (primary.numbers_reserved, primary.catalog) = (0, image.catalog.clone());
        Ok(())
    }
}

/// Overwrites a database with an image, in one transaction.
pub(super) fn copy_into(image: &Image, target: &mut Connection) -> Result<()> {
    format::copy(&image.open()?, target)
}

/// The system drops the lock when the process ends, however it ends.
fn lock_against_other_processes(path: &Path) -> Result<File> {
    let file = File::create(path.with_added_extension("lock")).or_sql_error()?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(format::in_use()),
        Err(TryLockError::Error(cause)) => Err(cause).or_sql_error(),
    }
}

/// As this process is the file's only user, `unix-excl` lets its connections lock each other in
/// memory, which saves system calls in every transaction.
fn address(path: &Path) -> Result<String> {
    let path = std::path::absolute(path).or_sql_error()?;
    let Some(text) = path.to_str() else {
        return Err(error!(
            IO_ERROR,
            "the path {} is not valid UTF-8",
            path.display()
        ));
    };
    if !cfg!(unix) {
        return Ok(text.to_owned());
    }
    let escaped = text
        .replace('%', "%25")
        .replace('?', "%3f")
        .replace('#', "%23");
    Ok(format!("file://{escaped}?vfs=unix-excl"))
}
