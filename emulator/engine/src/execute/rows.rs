//! Reading and locking a table's rows as values, with partitions and privileges of the catalog.

use std::sync::Arc;

use emulator_syntax::ast::{LockMode, LockStrength, LockWait};
use emulator_types::{Result, Value, bail, error};

use super::Runtime;
use super::runtime::statement_snapshot;
use crate::catalog::{Oid, Persistence, Relation};
use crate::outcome::Row;
use crate::store::{RowId, decode_row};
use crate::transaction::{Cursor, Locked, Snapshot, concurrent_change};

/// The relation with this identifier, which may have been dropped meanwhile.
pub(super) fn table(session: &dyn Runtime, oid: Oid) -> Result<&Arc<Relation>> {
    let table = session.catalog().relation(oid);
    table.ok_or_else(|| error!(UNDEFINED_TABLE, "relation with OID {oid} does not exist"))
}

/// Refuses a command in a read-only transaction, unless all that it changes is temporary.
pub(crate) fn require_writable(
    session: &mut dyn Runtime,
    command: &str,
    changed: impl IntoIterator<Item = Oid>,
) -> Result<()> {
    if !session.transaction_mut().modes.read_only {
        return Ok(());
    }
    let is_temporary = |oid| {
        let relation = session.catalog().relation(oid);
        relation.is_some_and(|it| matches!(it.persistence, Persistence::Temporary(_)))
    };
    let mut changed = changed.into_iter().peekable();
    if changed.peek().is_none() || !changed.all(is_temporary) {
        bail!(
            READ_ONLY_SQL_TRANSACTION,
            "cannot execute {command} in a read-only transaction"
        );
    }
    Ok(())
}

/// Appends up to `limit` rows to `out`, and at least one unless the cursor is done. Rows have the
/// table's full width; columns that `wanted` marks false may be null. Positions past the end of
/// `wanted` count as wanted, so `&[]` reads all.
pub(super) fn fetch(
    session: &mut dyn Runtime,
    cursor: &mut Cursor,
    snapshot: Snapshot,
    wanted: &[bool],
    limit: usize,
    out: &mut Vec<(RowId, Row)>,
) -> Result<()> {
    let transaction = session.transaction();
    transaction.budget().check()?;
    let limit = limit.max(1);
    let table = table(session, cursor.relation())?;
    let width = table.columns.len();
    if table.partition.is_none() {
        let decode = |data: &[u8]| decode_row(data, width, wanted, session);
        return transaction.fetch(cursor, table.oid, snapshot, limit, &decode, out);
    }
    let (root, partition) = (session.catalog().partition_root(table).oid, table.clone());
    let (before, mut batch) = (out.len(), Vec::new());
    while out.len() == before && !cursor.is_done() {
        let decode = |data: &[u8]| decode_row(data, width, &[], session);
        (session.transaction()).fetch(cursor, root, snapshot, limit, &decode, &mut batch)?;
        for (id, row) in batch.drain(..) {
            if is_within_bounds(session, &partition, &row)? {
                out.push((id, row));
            }
        }
    }
    Ok(())
}

/// Whether a row belongs in a partition and in each above it. Any row belongs in a plain table.
pub(super) fn is_within_bounds(
    session: &mut dyn Runtime,
    partition: &Relation,
    row: &[Value],
) -> Result<bool> {
    let Some(bound) = &partition.partition else {
        return Ok(true);
    };
    let parent = table(session, bound.parent)?.clone();
    Ok(bound.condition.evaluate(session, &[row])?.is_true()
        && is_within_bounds(session, &parent, row)?)
}

/// Calls `visit` with each row that the cursor finds in a snapshot, whatever `visit` then writes.
pub(super) fn for_each_found(
    session: &mut dyn Runtime,
    mut cursor: Cursor,
    snapshot: Snapshot,
    mut visit: impl FnMut(&mut dyn Runtime, RowId, Row) -> Result<()>,
) -> Result<()> {
    const BATCH: usize = 256;
    let mut batch = Vec::new();
    while !cursor.is_done() {
        fetch(session, &mut cursor, snapshot, &[], BATCH, &mut batch)?;
        (batch.drain(..)).try_for_each(|(id, row)| visit(session, id, row))?;
    }
    Ok(())
}

/// Calls `visit` with each row of a table as of the newest commit, or of the shared snapshot.
pub(crate) fn for_each_row(
    session: &mut dyn Runtime,
    table: Oid,
    visit: impl FnMut(&mut dyn Runtime, RowId, Row) -> Result<()>,
) -> Result<()> {
    (session.transaction_mut()).lock_table(table, LockMode::AccessShare)?;
    let snapshot = match session.state().shared_snapshot {
        Some(_) => statement_snapshot(session),
        None => session.transaction_mut().latest(),
    };
    for_each_found(session, Cursor::table(table), snapshot, visit)
}

/// The rows that [`for_each_row`] visits.
pub(crate) fn all_rows(session: &mut dyn Runtime, table: Oid) -> Result<Vec<(RowId, Row)>> {
    let mut rows = Vec::new();
    for_each_row(session, table, |_, id, row| {
        rows.push((id, row));
        Ok(())
    })?;
    Ok(rows)
}

/// As [`all_rows`], with no lock: for a look that must neither wait for DDL nor hold it up.
pub(crate) fn peek_rows(session: &mut dyn Runtime, table: Oid) -> Result<Vec<Row>> {
    let (snapshot, mut rows) = (session.transaction_mut().latest(), Vec::new());
    if session.catalog().relation(table).is_some() {
        for_each_found(session, Cursor::table(table), snapshot, |_, _, row| {
            rows.push(row);
            Ok(())
        })?;
    }
    Ok(rows)
}

/// One row of a table, if this version of it is the newest.
pub(super) fn present_row(
    session: &mut dyn Runtime,
    table: &Relation,
    id: RowId,
) -> Result<Option<Row>> {
    let snapshot = session.transaction_mut().latest();
    let decode = |data: &[u8]| decode_row(data, table.columns.len(), &[], session);
    session.transaction().row(id, snapshot, &decode)
}

/// What a statement finds in place of a row that it read, once it has the row's lock.
pub(super) enum Changed {
    /// Another transaction's update.
    Newer(RowId, Row),
    /// The row was deleted, or is to be skipped.
    Gone,
    /// The statement came to the newer version before, and has replaced it.
    Taken,
}

/// Locks a row. Gives `None` if the version that was read is still the one that counts.
pub(super) fn lock_row(
    session: &mut dyn Runtime,
    table: &Relation,
    id: RowId,
    strength: LockStrength,
    wait: LockWait,
) -> Result<Option<Changed>> {
    Ok(
        match session.transaction_mut().lock_row(id, strength, wait)? {
            Locked::AsRead => None,
            Locked::Gone => Some(Changed::Gone),
            Locked::Newer(id) => {
                let row = present_row(session, table, id)?;
                Some(row.map_or(Changed::Taken, |row| Changed::Newer(id, row)))
            }
        },
    )
}

/// A transaction that keeps its snapshot must not act on a row that only a constraint showed it.
pub(super) fn require_in_snapshot(session: &mut dyn Runtime, id: RowId) -> Result<()> {
    let transaction = session.transaction_mut();
    if transaction.modes.isolation.keeps_snapshot() && !transaction.snapshot().includes(id) {
        return Err(concurrent_change("update"));
    }
    Ok(())
}
