//! Searching GIN and GiST indexes, and bringing them up to date first.

use emulator_types::{Error, Result, Search, SqlState, Value};
use foldhash::HashMap;

use super::Runtime;
use crate::catalog::{Index, KeySource, Oid, Relation};
use crate::store::{Content, Coverage, Fetched, LARGE, RowId, decode_row, term_key};
use crate::transaction::{Cursor, Snapshot, intersect};

/// An index is extended once a search would have to try this many rows that it lacks.
const MOST_UNCOVERED: usize = 64;
/// So many terms are stored at a time. A statement that runs out of time keeps what it has stored.
const TERMS_AT_ONCE: usize = 1 << 20;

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

/// Extends the indexes that a commit has left far behind, given its tables and emptied indexes.
pub(crate) fn catch_up_with(session: &mut dyn Runtime, written: &[Oid]) -> Result<()> {
    let catalog = session.catalog().clone();
    for (table, index) in left_behind(&catalog, written) {
        let mode = emulator_syntax::ast::LockMode::AccessShare;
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
    catalog: &'c crate::catalog::Catalog,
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
    indexes.retain(|(_, index)| index.has_terms());
    indexes
}

fn catch_up(session: &mut dyn Runtime, table: &Relation, index: &Index) -> Result<Coverage> {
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
        let mut postings = Postings::new(table, index);
        let end = postings.read(session, uncovered(), root, latest)?;
        let mut postings = Vec::from_iter(postings.rows);
        postings.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        // A search needs no room on the disk.
        match session
            .transaction()
            .extend_index(index.oid, coverage, end, &postings)
        {
            Err(error) if error.code != SqlState::DISK_FULL => return Err(error),
            _ => {}
        }
    }
}

/// The terms of some rows.
struct Postings<'a> {
    index: &'a Index,
    /// By position, the columns that the keys read.
    wanted: Vec<bool>,
    rows: HashMap<Vec<u8>, Vec<RowId>>,
    count: usize,
    key: Vec<u8>,
}

impl<'a> Postings<'a> {
    fn new(table: &Relation, index: &'a Index) -> Self {
        let columns = index.columns();
        let is_read = |at| columns.as_ref().is_none_or(|it| it.contains(&at));
        Self {
            index,
            wanted: (0..table.columns.len()).map(is_read).collect(),
            rows: HashMap::default(),
            count: 0,
            key: Vec::new(),
        }
    }

    /// Gives the number that it has come to.
    fn read(
        &mut self,
        session: &mut dyn Runtime,
        mut cursor: Cursor,
        root: Oid,
        latest: Snapshot,
    ) -> Result<i64> {
        let mut batch = Fetched::default();
        while !cursor.is_done() {
            let transaction = session.transaction();
            transaction.budget().check_now()?;
            transaction.fetch_batch(&mut cursor, root, latest, 256, Content::Row, &mut batch)?;
            for (id, data) in batch.iter() {
                if self.count >= TERMS_AT_ONCE {
                    return Ok(id.number());
                }
                let row = decode_row(data, self.wanted.len(), &self.wanted, session)?;
                match self.add_row(session, id, &row) {
                    Err(error) if ends_statement(&error) => return Err(error),
                    // Such a row is for each search to try.
                    Err(_) => self.add(None, &[], id),
                    Ok(()) => {}
                }
            }
        }
        Ok(latest.horizon())
    }

    fn add_row(&mut self, session: &mut dyn Runtime, id: RowId, row: &[Value]) -> Result<()> {
        for (position, key) in self.index.keys.iter().enumerate() {
            if let Some(kind) = self.index.term_kind(position) {
                let value = match &key.source {
                    KeySource::Column(column) => row[*column].clone(),
                    KeySource::Expression(expression) => expression.evaluate(session, &[row])?,
                };
                kind.terms(&value, &mut |term| self.add(Some(position), term, id));
            }
        }
        Ok(())
    }

    fn add(&mut self, position: Option<usize>, term: &[u8], id: RowId) {
        /// A new term takes as much memory as this many more rows of a known one.
        const NEW_TERM: usize = 4;
        term_key(self.index.oid, position, term, &mut self.key);
        self.count += 1;
        match self.rows.get_mut(&self.key) {
            Some(rows) if rows.last() == Some(&id) => {}
            Some(rows) => rows.push(id),
            None => {
                self.rows.insert(self.key.clone(), vec![id]);
                self.count += NEW_TERM;
            }
        }
    }
}

fn ends_statement(error: &Error) -> bool {
    [
        SqlState::QUERY_CANCELED,
        SqlState::OUT_OF_MEMORY,
        SqlState::ADMIN_SHUTDOWN,
    ]
    .contains(&error.code)
}
