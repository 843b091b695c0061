//! The connections that read a database file while the primary one is busy.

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

/// The pool has a thread, so it is made when it is first needed.
pub(super) struct Readers {
    address: String,
    pool: OnceLock<Pool<Opener>>,
}

pub(super) struct Opener(String);

impl ManageConnection for Opener {
    type Connection = Connection;
    type Error = rusqlite::Error;

    fn connect(&self) -> rusqlite::Result<Connection> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let connection = Connection::open_with_flags(&self.0, flags)?;
        format::keep_statements_prepared(&connection)?;
        Ok(connection)
    }

    fn is_valid(&self, _: &mut Connection) -> rusqlite::Result<()> {
        Ok(())
    }

    fn has_broken(&self, _: &mut Connection) -> bool {
        false
    }
}

impl Readers {
    pub fn new(address: String) -> Self {
        Self {
            address,
            pool: OnceLock::new(),
        }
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
                .build_unchecked(Opener(self.address.clone()))
        });
        pool.get()
            .map_err(|cause| error!(IO_ERROR, "could not access the database file: {cause}"))
    }
}
