//! Rows, index entries and the catalog in SQLite. No other module uses `rusqlite`.
//!
//! SQLite's own schema is fixed (see `format.sql`), so DDL never touches it and every statement
//! here stays prepared. A transaction holds a [`Lease`] on one of the [`Store`]'s connections.
//!
//! One counter ticks for each row that is written or deleted. A row's [`RowId`] holds the tick
//! that made it, and a [`Snapshot`] is a reading of the counter. So a [`Cursor`] hides the rows
//! made since its snapshot by their number alone, and finds those deleted since in the lease's
//! graveyard.

mod connections;
mod cursor;
mod format;
mod group;
mod image;
mod lease;
mod readers;
mod rows;
mod saved_file;
mod sequences;

use emulator_types::Value;

pub(crate) use connections::{Store, Wait};
pub use cursor::{Cursor, KeyRange};
pub use format::FORMAT_VERSION;
pub(crate) use group::PendingCommit;
pub use image::Image;
pub(crate) use lease::Lease;
pub(crate) use rows::{IndexEntry, decode_row};
pub(crate) use saved_file::{SavedFile, read_saved};
pub(crate) use sequences::SequenceState;

use crate::catalog::Oid;

/// Values by column position. A dropped column is null.
pub type Row = Vec<Value>;

/// The low bits of a [`RowId`], which hold the tick. The rest hold the table.
const TICK_BITS: u32 = 38;
const LAST_TICK: i64 = (1 << TICK_BITS) - 1;

/// One version of a row. An update gives the row a new, greater one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(i64);

impl From<RowId> for i64 {
    fn from(id: RowId) -> Self {
        id.0
    }
}

impl From<i64> for RowId {
    fn from(number: i64) -> Self {
        Self(number)
    }
}

impl RowId {
    fn new(table: Oid, tick: i64) -> Self {
        Self((i64::from(table) << TICK_BITS) | tick)
    }

    /// Whether this version was written at or after that point.
    pub(crate) fn is_since(self, snapshot: Snapshot) -> bool {
        self.0 & LAST_TICK >= snapshot.0
    }
}

/// A point in a transaction. A read from it does not see what the transaction wrote since.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Snapshot(i64);
