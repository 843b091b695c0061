//! Committed rows, index entries and the catalog, in SQLite. No other module uses `rusqlite`.
//!
//! SQLite's own schema is fixed (see `format.sql`), so DDL never touches it and every statement
//! here stays prepared. The store knows nothing of transactions: it is read a batch at a time, and
//! written once for each commit.

mod checkpoint;
mod connections;
mod fetched;
mod format;
mod image;
mod mapped;
mod pages;
mod postings;
mod reader;
mod readers;
mod rows;
mod saved_file;
mod statistics;
mod tables;
mod trees;
mod vfs;

pub(crate) use connections::{Batch, Store};
pub(crate) use fetched::{Content, Fetched};
pub use format::FORMAT_VERSION;
pub use image::Image;
pub(crate) use postings::{Additions, Coverage, term_key};
pub(crate) use reader::Reader;
pub(crate) use rows::{
    AFTER_KEYS, Key, decode_into, decode_row, encode_row, index_key, index_of, with_value,
};
pub(crate) use saved_file::{SavedFile, read_saved};
pub(crate) use statistics::{ColumnStatistics, LARGE, Statistics, TableStatistics, new_epoch};
pub(crate) use tables::SequenceState;

use crate::catalog::Oid;

/// The low bits of a [`RowId`], which hold the row's number. The rest hold the table.
const NUMBER_BITS: u32 = 38;

/// One version of a row: its table and its number. One counter numbers the rows of all tables, so
/// a version that was committed later has a greater number. An update makes a new version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RowId(i64);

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
    /// No row has this number, or a greater one.
    pub const END: i64 = (1 << NUMBER_BITS) - 1;
    /// No table with rows has a greater identifier.
    pub const LAST_TABLE: Oid = (1 << (63 - NUMBER_BITS)) - 1;

    pub fn new(table: Oid, number: i64) -> Self {
        Self((i64::from(table) << NUMBER_BITS) | number)
    }

    /// Every identifier that a row of the table can have.
    pub fn all_of(table: Oid) -> std::ops::Range<Self> {
        Self::new(table, 0)..Self::new(table, Self::END)
    }

    pub fn table(self) -> Oid {
        (self.0 >> NUMBER_BITS) as Oid
    }

    pub fn number(self) -> i64 {
        self.0 & Self::END
    }
}
