//! The one path by which rows change.
#![allow(unused)]

use std::sync::Arc;

use emulator_types::{Result, Value};

use crate::catalog::Oid;
use crate::store::RowId;
use crate::{Row, Session};

pub use crate::catalog::{TriggerEvent as Event, TriggerTiming as Timing};

/// What a trigger function is told: `TG_*`, `OLD` and `NEW`.
#[derive(Clone, Copy, Debug)]
pub struct TriggerCall<'a> {
    pub name: &'a str,
    pub table: Oid,
    pub timing: Timing,
    pub event: Event,
    pub for_each_row: bool,
    pub arguments: &'a [String],
    /// By column position, dropped columns included; so is the row that the function returns.
    pub old: Option<&'a [Value]>,
    pub new: Option<&'a [Value]>,
}

/// The rows of `REFERENCING ... TABLE AS name`, with the columns of `table`.
#[derive(Clone, Debug)]
pub struct TransitionTable {
    pub name: String,
    pub table: Oid,
    pub rows: Arc<Vec<Row>>,
}

impl Session {
    /// The transition table of that name, for the trigger function that is running.
    pub(crate) fn transition_table(&self, name: &str) -> Option<&TransitionTable> { todo!() }
}

/// One statement's writes to one table or view.
pub struct Writer;

impl Writer {
    /// Takes the write lock and runs BEFORE STATEMENT triggers. `assigned` are the positions in
    /// an UPDATE's SET list.
    pub fn begin(session: &mut Session, table: Oid, events: &[Event], assigned: &[usize]) -> Result<Self> { todo!() }
    /// Runs BEFORE ROW triggers and computes generated columns. `None` skips the row.
    pub fn before_insert(&mut self, session: &mut Session, row: Row) -> Result<Option<Row>> { todo!() }
    /// Also gives `None` for a row that this statement has changed already.
    pub fn before_update(&mut self, session: &mut Session, id: RowId, old: &[Value], new: Row) -> Result<Option<Row>> { todo!() }
    /// Whether to go on and delete the row.
    pub fn before_delete(&mut self, session: &mut Session, id: RowId, old: &[Value]) -> Result<bool> { todo!() }
    /// Checks NOT NULL, CHECK and the partition bound.
    pub fn check(&self, session: &mut Session, row: &[Value]) -> Result<()> { todo!() }
    /// The present row that conflicts with `row` on one of the indexes; on any unique or
    /// exclusion index if there are none.
    pub fn find_conflict(&self, session: &mut Session, row: &[Value], arbiters: &[Oid]) -> Result<Option<(RowId, Row)>> { todo!() }
    /// Whether this statement wrote the row: ON CONFLICT DO UPDATE must not change it again.
    pub fn wrote(&self, id: RowId) -> bool { todo!() }
    /// Whether the row has been updated or deleted since it was read: MERGE must refuse it.
    pub fn is_stale(&self, session: &mut Session, id: RowId) -> Result<bool> { todo!() }
    pub fn insert(&mut self, session: &mut Session, row: &[Value]) -> Result<RowId> { todo!() }
    pub fn update(&mut self, session: &mut Session, id: RowId, old: &[Value], new: &[Value]) -> Result<RowId> { todo!() }
    pub fn delete(&mut self, session: &mut Session, id: RowId, old: &[Value]) -> Result<()> { todo!() }
    /// Runs a view's INSTEAD OF triggers. Gives the row for RETURNING, or `None` if one skipped it.
    pub fn instead(&mut self, session: &mut Session, event: Event, old: Option<&[Value]>, new: Option<Row>) -> Result<Option<Row>> { todo!() }
    /// Runs foreign-key checks and actions and AFTER triggers. Call it when the whole statement,
    /// with its other writers, has written its rows.
    pub fn finish(self, session: &mut Session) -> Result<()> { todo!() }
}

// For DDL. Each acts on the catalog as it is now, so change that first. Rows, entries and
// sequence values of dropped objects go by themselves at commit.

/// Replaces the entries of an index, and checks it if it is unique or an exclusion.
pub(crate) fn build_index(session: &mut Session, index: Oid) -> Result<()> { todo!() }
/// Runs TRUNCATE triggers and empties the tables. DDL checks privileges and foreign keys.
pub(crate) fn truncate(session: &mut Session, tables: &[Oid]) -> Result<()> { todo!() }
/// Replaces all rows and rebuilds the indexes, with no triggers and no checks but the indexes'.
/// Read the rows with `session.all_rows` first. Generated columns are computed again.
pub(crate) fn replace_rows(session: &mut Session, table: Oid, rows: Vec<Row>) -> Result<()> { todo!() }
/// Checks the present rows against the table's CHECK or FOREIGN KEY constraint of that name.
pub(crate) fn validate_constraint(session: &mut Session, table: Oid, name: &str) -> Result<()> { todo!() }
/// Checks that no present row has a null in the column.
pub(crate) fn validate_not_null(session: &mut Session, table: Oid, column: usize) -> Result<()> { todo!() }
