//! Bringing GIN, GiST and vector indexes up to date, before a search and after a large commit.

use emulator_syntax::ast::LockMode;
use emulator_types::{Result, SqlState, Value, encode_vector};

use super::Runtime;
use crate::catalog::{Catalog, Index, KeySource, Oid, Relation};
use crate::store::{Additions, Content, Coverage, Fetched, LARGE, RowId, decode_row};
use crate::transaction::{Cursor, Snapshot};

/// An index is extended once a search would have to try this many rows that it lacks.
const MOST_UNCOVERED: usize = 64;

/// Extends the indexes that a commit has left far behind, given its tables and emptied indexes.
pub(crate) fn catch_up_with(session: &mut dyn Runtime, written: &[Oid]) -> Result<()> {
    let catalog = session.catalog().clone();
    for (table, index) in left_behind(&catalog, written) {
        let mode = LockMode::AccessShare;
        session.transaction_mut().lock_table(table.oid, mode)?;
        // The wait may have been for DDL.
        if let Some((table, index)) = session.catalog().clone().index(index.oid) {
            catch_up(session, table, index)?;
        }
    }
    Ok(())
}

/// The indexes that [`catch_up_with`] would look at.
pub(crate) fn left_behind<'c>(
    catalog: &'c Catalog,
    written: &[Oid],
) -> Vec<(&'c Relation, &'c Index)> {
    let mut indexes = Vec::new();
    for oid in written {
        let of_table = catalog.relation(*oid).into_iter();
        indexes.extend(
            of_table.flat_map(|table| table.indexes.iter().map(move |it| (&**table, &**it))),
        );
        indexes.extend(
            catalog
                .index(*oid)
                .map(|(table, index)| (&**table, &**index)),
        );
    }
    indexes.retain(|(_, index)| index.lags());
    indexes
}

pub(super) fn catch_up(
    session: &mut dyn Runtime,
    table: &Relation,
    index: &Index,
) -> Result<Coverage> {
    let (root, mut last) = (session.catalog().partition_root(table).oid, None);
    loop {
        let transaction = session.transaction_mut();
        let (latest, coverage) = (transaction.latest(), transaction.coverage(index.oid)?);
        if last.replace(coverage) == Some(coverage) || !transaction.may_extend(root, index.oid) {
            return Ok(coverage);
        }
        let enough = match coverage == Coverage::default() {
            _ if transaction.modes.avoided.seq_scan => 1,
            true => LARGE / 2,
            false => MOST_UNCOVERED,
        };
        let uncovered = || {
            let [committed, _] =
                Cursor::between_snapshots(root, Snapshot::before(coverage.end), latest);
            committed
        };
        let mut ids = Vec::new();
        transaction.fetch_ids(&mut uncovered(), root, latest, enough, &mut ids)?;
        if ids.len() < enough {
            return Ok(coverage);
        }
        let (additions, end) = read(session, (table, index), uncovered(), root, latest)?;
        // A full disk must not fail a read: the search then tries the unindexed rows itself.
        match session
            .transaction()
            .extend_index(coverage, end, &additions)
        {
            Err(error) if error.code != SqlState::DISK_FULL => return Err(error),
            _ => {}
        }
    }
}

/// What the index needs of the next rows, and the number that they go up to.
fn read(
    session: &mut dyn Runtime,
    (table, index): (&Relation, &Index),
    mut cursor: Cursor,
    root: Oid,
    latest: Snapshot,
) -> Result<(Additions, i64)> {
    let columns = index.columns();
    let is_read = |at| columns.as_ref().is_none_or(|it| it.contains(&at));
    let wanted: Vec<bool> = (0..table.columns.len()).map(is_read).collect();
    let (mut additions, mut batch) = (Additions::new(index.oid), Fetched::default());
    while !cursor.is_done() {
        let transaction = session.transaction();
        transaction.budget().check_now()?;
        transaction.fetch_batch(&mut cursor, root, latest, 256, Content::Row, &mut batch)?;
        for (id, data) in batch.iter() {
            if additions.is_full() {
                return Ok((additions, id.number()));
            }
            let row = decode_row(data, wanted.len(), &wanted, session)?;
            match add_row(session, index, id, &row, &mut additions) {
                Err(error) if error.is_interruption() || error.code == SqlState::OUT_OF_MEMORY => {
                    return Err(error);
                }
                // A row whose key cannot be computed is marked so that every search tries it.
                Err(_) if index.has_codes() => additions.add_code(id, |code| code.push(0)),
                Err(_) => additions.add_term(None, &[], id),
                Ok(()) => {}
            }
        }
    }
    Ok((additions, latest.horizon()))
}

fn add_row(
    session: &mut dyn Runtime,
    index: &Index,
    id: RowId,
    row: &[Value],
    additions: &mut Additions,
) -> Result<()> {
    for (position, key) in index.keys.iter().enumerate() {
        let mut value = || match &key.source {
            KeySource::Column(column) => Ok(row[*column].clone()),
            KeySource::Expression(expression) => expression.evaluate(session, &[row]),
        };
        if let Some(kind) = index.term_kind(position) {
            kind.terms(&value()?, &mut |term| {
                additions.add_term(Some(position), term, id)
            });
        } else if index.has_codes() {
            let vector = value()?;
            additions.add_code(id, |code| encode_vector(&vector, code));
        }
    }
    Ok(())
}
