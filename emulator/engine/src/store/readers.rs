//! The connections that read a database file beside its writer.

use emulator_types::Result;
use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

use super::format::{self, OrSqlError};
use super::image::OwnedConnection;

/// Each has a cache of pages, so those beyond this many are closed when they fall idle.
const MOST_IDLE: usize = 16;

/// A reader never waits: if none is idle, it opens another.
pub(super) struct Readers {
    address: String,
    /// The last to come back is the first to go out, while its cache is warm.
    idle: Mutex<Vec<OwnedConnection>>,
}

impl Readers {
    pub fn new(address: String) -> Self {
        Self {
            address,
            idle: Mutex::default(),
        }
    }

    /// [`Self::give_back`] should follow.
    pub fn take(&self) -> Result<OwnedConnection> {
        if let Some(reader) = self.idle.lock().pop() {
            return Ok(reader);
        }
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
        let connection = Connection::open_with_flags(&self.address, flags).or_sql_error()?;
        format::keep_statements_prepared(&connection).or_sql_error()?;
        Ok(OwnedConnection {
            connection,
            _memory: None,
        })
    }

    pub fn give_back(&self, reader: OwnedConnection) {
        let mut idle = self.idle.lock();
        if idle.len() < MOST_IDLE {
            idle.push(reader);
        }
    }
}
