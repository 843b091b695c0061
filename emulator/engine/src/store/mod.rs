//! Rows, index entries and the catalog in SQLite.
#![allow(unused)]

use std::ops::Bound;
use std::path::Path;

use emulator_types::{Result, Value};

use crate::catalog::Oid;

/// Values by column position. A dropped column is null.
pub type Row = Vec<Value>;

/// One version of a row. An update gives the row a new, greater one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(i64);

/// A point in a transaction. A read from it does not see what the transaction wrote since.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Snapshot(i64);

/// Entries whose leading keys equal `prefix` and whose next key is within the bounds. With a
/// bound, entries whose next key is null are left out. A null in `prefix` matches null.
#[derive(Clone, Debug)]
pub struct KeyRange {
    pub prefix: Vec<Value>,
    pub lower: Bound<Value>,
    pub upper: Bound<Value>,
}

impl KeyRange {
    /// Entries whose leading keys equal `prefix`; all of them if it is empty.
    pub fn equal(prefix: Vec<Value>) -> Self {
        Self { prefix, lower: Bound::Unbounded, upper: Bound::Unbounded }
    }
}

/// A position in a scan. It borrows nothing, so any code may run between two batches.
#[derive(Debug)]
pub struct Cursor;

impl Cursor {
    /// All rows, oldest first. For a partition, only the rows within its bound.
    pub fn table(table: Oid) -> Self { todo!() }
    /// Rows in key order: ascending with nulls last, or the reverse.
    pub fn index(table: Oid, index: Oid, range: &KeyRange, backward: bool) -> Self { todo!() }
    /// Whether the last batch reached the end.
    pub fn is_done(&self) -> bool { todo!() }
}

/// A frozen state of a database, cheap to clone and to open copies of.
#[derive(Clone)]
pub struct Image;

impl Image {
    /// Reads a file written by [`Self::save`], with its attachments left out.
    pub fn load(path: &Path) -> Result<Self> { todo!() }
    /// Writes it as one SQLite file, atomically.
    pub fn save(&self, path: &Path) -> Result<()> { todo!() }
}
