//! Searching GIN and GiST indexes.

use emulator_types::{Result, Search};

use super::Runtime;
use super::catch_up::catch_up;
use crate::catalog::{Index, Relation};
use crate::store::{Coverage, RowId};
use crate::transaction::{Cursor, Snapshot, intersect};

/// What a search found.
pub(super) struct Found {
    /// In order. Among them are all that pass and that the snapshot sees.
    pub rows: Vec<RowId>,
    /// Those below this one do pass.
    pub exact_below: RowId,
}

/// The rows that may pass all the tests, each of the key at a position. `None` if any row may.
pub(super) fn find(
    session: &mut dyn Runtime,
    table: &Relation,
    index: &Index,
    tests: &[(usize, Search)],
    snapshot: Snapshot,
) -> Result<Option<Found>> {
    let Some((mut found, end)) = find_covered(session, table, index, tests, snapshot)? else {
        return Ok(None);
    };
    let (transaction, root) = (
        session.transaction(),
        session.catalog().partition_root(table).oid,
    );
    for mut later in Cursor::between_snapshots(root, end, snapshot) {
        transaction.fetch_ids(&mut later, root, snapshot, usize::MAX, &mut found.rows)?;
    }
    Ok(Some(found))
}

/// As [`find`], among the rows that the index covers. With them, the point where it ends.
pub(super) fn find_covered(
    session: &mut dyn Runtime,
    table: &Relation,
    index: &Index,
    tests: &[(usize, Search)],
    snapshot: Snapshot,
) -> Result<Option<(Found, Snapshot)>> {
    let tests = Vec::from_iter(tests.iter().filter(|it| it.1 != Search::Everything));
    let [(position, first), others @ ..] = &tests[..] else {
        return Ok(None);
    };
    let root = session.catalog().partition_root(table).oid;
    loop {
        let coverage = catch_up(session, table, index)?;
        if coverage == Coverage::default() {
            return Ok(None);
        }
        let transaction = session.transaction();
        let mut rows = transaction.search(index.oid, Some(*position), first)?;
        for (position, test) in others
            .iter()
            .take(if rows.is_empty() { 0 } else { usize::MAX })
        {
            intersect(
                &mut rows,
                &transaction.search(index.oid, Some(*position), test)?,
            );
        }
        let no_term = Search::Between(Vec::new(), Vec::new());
        let mut unknown = transaction.search(index.oid, None, &no_term)?;
        // It may have been emptied meanwhile.
        if transaction.coverage(index.oid)? != coverage {
            continue;
        }
        unknown.append(&mut transaction.gone_since(root, snapshot));
        let end = RowId::new(root, coverage.end);
        let exact_below = unknown.iter().copied().fold(end, RowId::min);
        if !unknown.is_empty() {
            rows.append(&mut unknown);
            rows.sort();
            rows.dedup();
        }
        rows.truncate(rows.partition_point(|row| *row < end));
        return Ok(Some((
            Found { rows, exact_below },
            Snapshot::before(coverage.end),
        )));
    }
}
