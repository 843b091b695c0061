//! The connections that read a database file while the primary one is busy.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use emulator_types::{Result, error};
use r2d2::{ManageConnection, NopErrorHandler, Pool, PooledConnection};
use rusqlite::{Connection, OpenFlags};
use scheduled_thread_pool::ScheduledThreadPool;

use super::format;

/// Each is lent for one batch of rows, so a reader that finds none free waits only that long.
const MOST_READERS: u32 = 16;
const OPENING_TIMEOUT: Duration = Duration::from_secs(10);

thread_local! {
    /// The count of commits when this thread last took a connection, and which one it took.
    static LAST_TAKEN: Cell<Option<(u64, u64)>> = const { Cell::new(None) };
}

/// The pool has a thread, so it is made when it is first needed.
pub(super) struct Readers {
    address: String,
    pool: OnceLock<Pool<Opener>>,
    commits: AtomicU64,
}

pub(super) struct Reader {
    pub connection: Connection,
    number: u64,
}

/// The database's address, and how many connections have been opened.
pub(super) struct Opener(String, AtomicU64);

impl ManageConnection for Opener {
    type Connection = Reader;
    type Error = rusqlite::Error;

    fn connect(&self) -> rusqlite::Result<Reader> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let connection = Connection::open_with_flags(&self.0, flags)?;
        format::keep_statements_prepared(&connection)?;
        format::read_in_place(&connection)?;
        let number = self.1.fetch_add(1, Relaxed);
        Ok(Reader { connection, number })
    }

    fn is_valid(&self, _: &mut Reader) -> rusqlite::Result<()> {
        Ok(())
    }

    fn has_broken(&self, _: &mut Reader) -> bool {
        false
    }
}

impl Readers {
    pub fn new(address: String) -> Self {
        Self {
            address,
            pool: OnceLock::new(),
            commits: AtomicU64::new(0),
        }
    }

    pub fn note_commit(&self) {
        self.commits.fetch_add(1, Relaxed);
    }

    /// Whether this thread should stay with the pool. Threads that take turns at one connection
    /// move its memory between their cores for each lookup, which costs more than the lookup.
    pub fn is_preferred(&self) -> bool {
        (LAST_TAKEN.get()).is_some_and(|(commits, _)| commits == self.commits.load(Relaxed))
    }

    pub fn take(&self) -> Result<PooledConnection<Opener>> {
        let pool = self.pool.get_or_init(|| {
            Pool::builder()
                .max_size(MOST_READERS)
                .min_idle(Some(0))
                .max_lifetime(None)
                .test_on_check_out(false)
                .connection_timeout(OPENING_TIMEOUT)
                .error_handler(Box::new(NopErrorHandler))
                .thread_pool(Arc::new(
                    ScheduledThreadPool::builder()
                        .num_threads(1)
                        .thread_name_pattern("readers")
                        .build(),
                ))
                .build_unchecked(Opener(self.address.clone(), AtomicU64::new(0)))
        });
        let connection = (pool.get())
            .map_err(|cause| error!(IO_ERROR, "could not access the database file: {cause}"))?;
        let taken = (self.commits.load(Relaxed), connection.number);
        // If the thread was given another connection than last time, other threads use the pool
        // too. The primary may then be idle, so the thread stops preferring the pool.
        let is_shared = self.is_preferred() && LAST_TAKEN.get() != Some(taken);
        LAST_TAKEN.set((!is_shared).then_some(taken));
        Ok(connection)
    }
}
