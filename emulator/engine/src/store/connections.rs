//! The connections of one database, and the lock that makes one transaction its only writer.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use emulator_types::{Error, Result, error};
use parking_lot::{Condvar, Mutex, RwLock};
use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::format::{self, OrSqlError};
use super::group::Group;
use super::image::{Image, OwnedConnection};
use super::readers::Readers;
use super::sequences::CachedSequence;
use crate::catalog::{Catalog, Oid};

/// Ticks are reserved in blocks, so that most commits need not write the counter.
const TICKS_RESERVED_AT_ONCE: i64 = 1 << 14;

/// How long to wait for another transaction, and what may end the wait sooner.
#[derive(Clone, Copy)]
pub(crate) struct Wait<'a> {
    pub limit: Duration,
    pub check_interrupt: &'a dyn Fn() -> Result<()>,
}

/// The connection that writes. A database in memory has no other.
enum Primary {
    /// A copy that nothing has used yet.
    Unopened(Image),
    Free(Box<OwnedConnection>),
    Leased,
}

/// One database's storage.
pub(crate) struct Store {
    // The fields close in this order, so that the last connection folds the log into the file
    // before another process can take the lock.
    pub(super) readers: Option<Readers>,
    primary: Mutex<Primary>,
    _process_lock: Option<File>,
    freed: Condvar,
    /// Brief transactions that have ended on the primary connection and are not yet stored.
    pub(super) group: Mutex<Option<Group>>,
    /// A commit that changes it holds the lock, so a reader gets the catalog of its rows.
    pub(super) catalog: RwLock<Arc<Catalog>>,
    /// Later than the tick of every committed row.
    pub(super) tick: AtomicI64,
    /// The file promises that no row has this tick. Zero where that must be written again.
    pub(super) ticks_reserved: AtomicI64,
    /// How many transactions have written.
    pub(super) commits: AtomicU64,
    pub(super) sequences: Mutex<HashMap<Oid, CachedSequence>>,
}

impl Store {
    /// Opens or creates a database file.
    pub fn open(path: &Path) -> Result<Self> {
        let process_lock = lock_against_other_processes(path)?;
        let connection = Connection::open(address(path)?).or_sql_error()?;
        format::keep_statements_prepared(&connection).or_sql_error()?;
        let blank = format::is_blank(&connection)?;
        // NORMAL syncs at checkpoints: a killed process loses nothing, and a power cut only the
        // last commits.
        let durability = "pragma journal_mode = wal; pragma synchronous = normal;
            pragma wal_autocheckpoint = 4000; pragma journal_size_limit = 20000000;
            pragma temp_store = memory";
        connection.execute_batch(durability).or_sql_error()?;
        if blank {
            format::create(&connection)?;
        }
        let catalog = Arc::new(format::read_catalog(&connection)?);
        let tick = format::read_ticks_reserved(&connection)?;
        let primary = Primary::Free(Box::new(OwnedConnection {
            connection,
            _memory: None,
        }));
        let mut store = Self::new(primary, catalog, tick);
        store.readers = Some(Readers::new(address(path)?));
        store._process_lock = Some(process_lock);
        Ok(store)
    }

    /// A copy of an image, opened on first use.
    pub fn from_image(image: &Image) -> Self {
        Self::new(
            Primary::Unopened(image.clone()),
            image.catalog.clone(),
            image.tick,
        )
    }

    fn new(primary: Primary, catalog: Arc<Catalog>, tick: i64) -> Self {
        Self {
            readers: None,
            primary: Mutex::new(primary),
            _process_lock: None,
            freed: Condvar::new(),
            group: Mutex::default(),
            catalog: RwLock::new(catalog),
            tick: AtomicI64::new(tick),
            ticks_reserved: AtomicI64::new(0),
            commits: AtomicU64::new(0),
            sequences: Mutex::default(),
        }
    }

    /// The committed catalog.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.read().clone()
    }

    /// Waits until no transaction has the primary connection, and takes its place.
    fn take_slot(&self, wait: Wait) -> Result<Primary> {
        const POLL: Duration = Duration::from_millis(20);
        let mut slot = self.primary.lock();
        let mut since = None;
        while matches!(*slot, Primary::Leased) {
            if since.get_or_insert_with(Instant::now).elapsed() >= wait.limit {
                return Err(lock_timeout(wait.limit));
            }
            if self
                .freed
                .wait_for(&mut slot, POLL.min(wait.limit))
                .timed_out()
            {
                (wait.check_interrupt)()?;
            }
        }
        Ok(std::mem::replace(&mut *slot, Primary::Leased))
    }

    fn fill_slot(&self, primary: Primary) {
        *self.primary.lock() = primary;
        self.freed.notify_one();
    }

    /// Takes the primary connection, with no transaction open. [`Self::give_back`] must follow.
    pub(super) fn take_primary(&self, wait: Wait) -> Result<Box<OwnedConnection>> {
        let owned = self.take_primary_as_it_is(wait)?;
        self.close_group(&owned.connection);
        Ok(owned)
    }

    /// Takes the primary connection of a file, unless `is_done` comes true first.
    pub(super) fn take_primary_unless(
        &self,
        is_done: &dyn Fn() -> bool,
    ) -> Option<Box<OwnedConnection>> {
        let mut slot = self.primary.lock();
        while !is_done() {
            match std::mem::replace(&mut *slot, Primary::Leased) {
                Primary::Free(owned) => return Some(owned),
                other => *slot = other,
            }
            self.freed.wait(&mut slot);
        }
        None
    }

    /// Makes those who wait for the primary connection look again.
    pub(super) fn wake_waiters(&self) {
        let _slot = self.primary.lock();
        self.freed.notify_all();
    }

    /// As [`Self::take_primary`], but a group may be open on it.
    pub(super) fn take_primary_as_it_is(&self, wait: Wait) -> Result<Box<OwnedConnection>> {
        match self.take_slot(wait)? {
            Primary::Free(connection) => Ok(connection),
            Primary::Unopened(image) => {
                let opened = image.open().map(Box::new);
                opened.inspect_err(|_| self.fill_slot(Primary::Unopened(image)))
            }
            Primary::Leased => Err(Error::internal("the write lock was taken twice")),
        }
    }

    pub(super) fn give_back(&self, connection: Box<OwnedConnection>) {
        self.fill_slot(Primary::Free(connection));
    }

    /// Commits SQLite's transaction, with the counters. `is_new` says that it changed the catalog.
    pub(super) fn commit(
        &self,
        connection: &Connection,
        catalog: &Arc<Catalog>,
        is_new: bool,
    ) -> Result<()> {
        self.write_sequences(connection, catalog)?;
        let tick = self.tick.load(Ordering::SeqCst);
        let mut reserved = self.ticks_reserved.load(Ordering::SeqCst);
        if tick > reserved {
            reserved = tick + TICKS_RESERVED_AT_ONCE;
            format::write_ticks_reserved(connection, reserved)?;
        }
        let published = is_new.then(|| self.catalog.write());
        format::execute(connection, "commit", [])?;
        if let Some(mut published) = published {
            *published = catalog.clone();
        }
        self.ticks_reserved.store(reserved, Ordering::SeqCst);
        self.commits.fetch_add(1, Ordering::SeqCst);
        self.mark_sequences_stored(catalog);
        Ok(())
    }

    /// Freezes the committed state.
    pub fn image(&self, wait: Wait) -> Result<Image> {
        if let Primary::Unopened(image) = &*self.primary.lock() {
            return Ok(image.clone());
        }
        let mut owned = self.take_primary(wait)?;
        let (catalog, tick) = (self.catalog(), self.tick.load(Ordering::SeqCst));
        let image = (self.write_sequences(&owned.connection, &catalog))
            .and_then(|()| Image::capture(&mut owned.connection, catalog, tick));
        self.give_back(owned);
        image
    }

    /// Replaces the whole state, at once.
    pub fn restore(&self, image: &Image, wait: Wait) -> Result<()> {
        let mut primary = self.take_slot(wait)?;
        if let Primary::Free(owned) = &primary {
            self.close_group(&owned.connection);
        }
        let mut catalog = self.catalog.write();
        let outcome = match &mut primary {
            Primary::Free(owned) if self.readers.is_some() => {
                copy_into(image, &mut owned.connection)
            }
            in_memory => {
                *in_memory = Primary::Unopened(image.clone());
                Ok(())
            }
        };
        if outcome.is_ok() {
            *catalog = image.catalog.clone();
            self.tick.fetch_max(image.tick, Ordering::SeqCst);
            self.ticks_reserved.store(0, Ordering::SeqCst);
            self.commits.fetch_add(1, Ordering::SeqCst);
            self.sequences.lock().clear();
        }
        drop(catalog);
        self.fill_slot(primary);
        outcome
    }
}

/// Overwrites a database with an image, in one transaction.
pub(super) fn copy_into(image: &Image, target: &mut Connection) -> Result<()> {
    const ALL_PAGES: i32 = -1;
    let source = image.open()?;
    let backup = Backup::new(&source.connection, target).or_sql_error()?;
    match backup.step(ALL_PAGES).or_sql_error()? {
        StepResult::Done => Ok(()),
        _ => Err(format::in_use()),
    }
}

fn lock_timeout(waited: Duration) -> Error {
    error!(LOCK_NOT_AVAILABLE, "canceling statement due to lock timeout: another transaction is open")
        .with_detail(format!(
            "The emulator runs one writing transaction at a time, and one was still open after {waited:?}."
        ))
        .with_hint("Commit or roll back the transaction that is open on the Postgres port.")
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
