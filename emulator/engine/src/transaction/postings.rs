//! Reading and extending GIN, GiST and vector indexes. `store/postings.rs` says how they work.

use std::cmp::Ordering;

use emulator_types::{Error, Result, Search};

use super::{Snapshot, Transaction};
use crate::catalog::Oid;
use crate::store::{Additions, Coverage, LARGE, RowId, term_key};

/// The rows that are in both lists, which are in order.
pub(crate) fn intersect(rows: &mut Vec<RowId>, others: &[RowId]) {
    let mut at = 0;
    let is_lopsided = others.len() > 16 * rows.len();
    rows.retain(|row| {
        if is_lopsided {
            return others.binary_search(row).is_ok();
        }
        while let Some(other) = others.get(at) {
            match other.cmp(row) {
                Ordering::Less => at += 1,
                order => return order.is_eq(),
            }
        }
        false
    });
}

impl Transaction {
    /// An index that the transaction has made or emptied covers nothing.
    pub fn coverage(&self, index: Oid) -> Result<Coverage> {
        let mut writes = self.open.writes.iter();
        match index > RowId::LAST_TABLE || writes.any(|it| it.overlay.read().is_cleared(index)) {
            true => Ok(Coverage::default()),
            false => self.shared.store.read_rows(|reader| reader.coverage(index)),
        }
    }

    /// In order, the covered rows whose terms pass a test. With no position, those of unknown terms.
    pub fn search(
        &self,
        index: Oid,
        position: Option<usize>,
        search: &Search,
    ) -> Result<Vec<RowId>> {
        self.budget.check_now()?;
        let (needed, tests) = match search {
            Search::AtLeast(needed, tests) => (*needed, tests),
            Search::Between(low, high) => {
                let [low, high] = [low, high].map(|term| {
                    let mut key = Vec::new();
                    term_key(index, position, term, &mut key);
                    key
                });
                return (self.shared.store).read_rows(|reader| reader.postings(index, &low, &high));
            }
            Search::Everything => return Err(Error::internal("an index was asked for everything")),
        };
        let mut rows = Vec::new();
        for (at, test) in tests.iter().enumerate() {
            let mut found = self.search(index, position, test)?;
            match needed == tests.len() && at > 0 {
                true if found.len() < rows.len() => {
                    intersect(&mut found, &rows);
                    rows = found;
                }
                true => intersect(&mut rows, &found),
                false => rows.append(&mut found),
            }
            if needed == tests.len() && rows.is_empty() {
                break;
            }
        }
        if needed < tests.len() {
            rows.sort();
            let enough = rows.chunk_by(|a, b| a == b).filter(|it| it.len() >= needed);
            rows = enough.map(|it| it[0]).collect();
        }
        Ok(rows)
    }

    /// Visits each row that a vector index covers, with its code.
    pub fn for_each_code(
        &self,
        index: Oid,
        coverage: Coverage,
        mut visit: impl FnMut(RowId, &[u8]),
    ) -> Result<()> {
        for list in coverage.lists(index) {
            self.budget.check_now()?;
            (self.shared.store).read_rows(|reader| reader.codes(list, &mut visit))?;
        }
        Ok(())
    }

    /// The rows of a table that have gone since a snapshot, and that an index may so have missed.
    pub fn gone_since(&self, root: Oid, snapshot: Snapshot) -> Vec<RowId> {
        if !self.shared.history.has_burials_since(snapshot.horizon) {
            return Vec::new();
        }
        let graveyard = self.shared.history.graveyard();
        let buried = graveyard.versions.rows.range(RowId::all_of(root));
        let seen = buried.filter(|(_, old)| old.death.horizon > snapshot.horizon);
        seen.map(|(id, _)| *id).collect()
    }

    /// Whether it sees a table and its definition as they are committed, and so may index it for all.
    pub fn may_extend(&self, root: Oid, index: Oid) -> bool {
        let mut overlays = self.open.writes.iter().map(|it| it.overlay.read());
        index <= RowId::LAST_TABLE
            && !self.has_changed_catalog()
            && !overlays.any(|it| it.tables.contains(&root) || it.is_cleared(index))
    }

    /// Stores what an index needs of the rows from `from` up to the number `end`, unless another session
    /// has changed the index meanwhile.
    pub fn extend_index(&self, from: Coverage, end: i64, additions: &Additions) -> Result<()> {
        let (shared, index) = (&self.shared, additions.index);
        let _committer = shared.lock_committer();
        self.backend.check_alive()?;
        let catalog = shared.catalog();
        if catalog.index(index).is_none() || self.coverage(index)? != from {
            return Ok(());
        }
        (shared.store).write(&catalog, shared.history.horizon(), |batch| {
            batch.extend_index(from, end, additions)
        })
    }

    /// The tables that it may have filled, and the indexes that it has made or emptied.
    pub fn bulk_written(&self) -> Vec<Oid> {
        let Some(overlay) = self.open.writes.as_ref().map(|it| it.overlay.read()) else {
            return Vec::new();
        };
        let tables = overlay
            .tables
            .iter()
            .filter(|_| self.open.command >= LARGE as i64);
        tables
            .chain(overlay.cleared.iter().map(|it| &it.0))
            .copied()
            .collect()
    }
}
