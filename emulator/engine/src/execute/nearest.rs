//! Searching a vector index: its rows, those that may be nearest first, for as long as any that is
//! left may be nearer than the last that the sort above wants.

use emulator_types::{Result, Value, VectorProbe};

use super::Run;
use super::catch_up::catch_up;
use crate::catalog::Oid;
use crate::plan::{Nearest, Scan, Slot};
use crate::store::{Coverage, RowId};
use crate::transaction::{Cursor, Snapshot};

/// The rows that have yet to be read, each with the least that its distance can be.
pub(super) struct Neighbours {
    rows: Vec<(f64, RowId)>,
    /// How many to take next.
    count: usize,
    pub cutoff: Slot,
}

impl Neighbours {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Takes out the next rows, in the order of the table.
    pub fn next(&mut self, cutoff: &Value) -> Vec<RowId> {
        if let Some(cutoff) = cutoff.as_float().filter(|it| it.is_finite()) {
            self.rows.retain(|(least, _)| *least <= cutoff);
        }
        let rest = self.rows.len().saturating_sub(self.count);
        if rest > 0 {
            (self.rows).select_nth_unstable_by(rest, |a, b| b.0.total_cmp(&a.0));
        }
        self.count = self.count.saturating_mul(4);
        let mut next: Vec<_> = self.rows.drain(rest..).map(|it| it.1).collect();
        next.sort_unstable();
        next
    }
}

impl Run<'_> {
    /// `None` if the index tells nothing.
    pub(super) fn neighbours(
        &mut self,
        scan: &Scan,
        search: &Nearest,
        root: Oid,
        wanted: usize,
    ) -> Result<Option<Neighbours>> {
        let Some(probe) = VectorProbe::new(search.metric, &self.value(&search.vector)?) else {
            return Ok(None);
        };
        let coverage = catch_up(self.session, &scan.table, &search.index)?;
        let (transaction, snapshot) = (self.session.transaction(), self.snapshot);
        let mut rows = Vec::new();
        transaction.for_each_code(search.index.oid, coverage, |id, code| {
            rows.push((probe.least_distance(code), id));
        })?;
        // It may have been emptied meanwhile.
        if coverage == Coverage::default() || transaction.coverage(search.index.oid)? != coverage {
            return Ok(None);
        }
        transaction.note_range(root, None)?;
        let mut unknown = transaction.gone_since(root, snapshot);
        unknown.retain(|id| id.number() < coverage.end);
        if !unknown.is_empty() {
            rows.retain(|(_, id)| unknown.binary_search(id).is_err());
        }
        for mut later in Cursor::between_snapshots(root, Snapshot::before(coverage.end), snapshot) {
            transaction.fetch_ids(&mut later, root, snapshot, usize::MAX, &mut unknown)?;
        }
        rows.extend(unknown.iter().map(|id| (f64::NEG_INFINITY, *id)));
        Ok(Some(Neighbours {
            rows,
            count: wanted.saturating_add(unknown.len()),
            cutoff: search.cutoff,
        }))
    }
}
