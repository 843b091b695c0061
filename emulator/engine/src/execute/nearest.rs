//! Searching a vector index: its rows, those that may be nearest first, for as long as any that is
//! left may be nearer than the last that the sort above wants.

use emulator_types::{Result, Value, VectorProbe};

use super::Run;
use super::catch_up::catch_up;
use crate::catalog::Oid;
use crate::plan::{Nearest, Scan, Slot};
use crate::store::{Coverage, RowId};
use crate::transaction::{Cursor, Snapshot};

/// A row's number, under the high bits of the least that its score can be. They sort by that.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u64);

impl Candidate {
    /// Rounding keeps scores in their order, though it may make two equal.
    #[inline(always)]
    fn new(score: f32, number: i64) -> Self {
        // Adding zero makes -0 and 0 alike.
        let bits = (score + 0.0).to_bits();
        let ordered = if bits >> 31 == 0 {
            bits | 1 << 31
        } else {
            !bits
        };
        Self(u64::from(ordered) << 32 & !(RowId::END as u64) | number as u64)
    }

    fn number(self) -> i64 {
        self.0 as i64 & RowId::END
    }
}

/// At least so many rows are set apart as the nearest. Most searches need no others.
const LEAST_NEAR: usize = 256;

/// The rows that have yet to be read, each with the least that its score can be.
pub(super) struct Neighbours {
    probe: VectorProbe,
    rows: Vec<Candidate>,
    /// Those beyond `divide`.
    far: Vec<Candidate>,
    divide: Candidate,
    root: Oid,
    /// How many to take next.
    count: usize,
    pub cutoff: Slot,
}

impl Neighbours {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.far.is_empty()
    }

    #[inline(always)]
    fn add(&mut self, id: RowId, code: &[u8]) {
        let candidate = Candidate::new(self.probe.least_score(code), id.number());
        match candidate > self.divide {
            true => self.far.push(candidate),
            false => self.add_near(candidate),
        }
    }

    #[inline(never)]
    fn add_near(&mut self, candidate: Candidate) {
        let kept = self.count.max(LEAST_NEAR);
        self.rows.push(candidate);
        if self.rows.len() / 2 == kept {
            self.divide = *self.rows.select_nth_unstable(kept).1;
            self.far.extend(self.rows.drain(kept + 1..));
        }
    }

    /// Takes out the next rows, in the order of the table.
    pub fn next(&mut self, cutoff: &Value) -> Vec<RowId> {
        let cutoff = cutoff.as_float().filter(|it| it.is_finite());
        let last = cutoff.map(|it| Candidate::new(self.probe.score(it), RowId::END));
        if last.is_some_and(|last| last <= self.divide) {
            self.far.clear();
        } else if self.rows.is_empty() {
            self.rows = std::mem::take(&mut self.far);
        }
        if let Some(last) = last {
            self.rows.retain(|it| *it <= last);
        }
        let rest = self.rows.len().saturating_sub(self.count);
        if rest > 0 {
            (self.rows).select_nth_unstable_by(rest, |a, b| b.cmp(a));
        }
        self.count = self.count.saturating_mul(4);
        let mut next: Vec<_> = self
            .rows
            .drain(rest..)
            .map(|it| RowId::new(self.root, it.number()))
            .collect();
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
        let mut found = Neighbours {
            probe,
            rows: Vec::new(),
            far: Vec::new(),
            divide: Candidate(u64::MAX),
            root,
            count: wanted,
            cutoff: search.cutoff,
        };
        transaction.for_each_code(search.index.oid, coverage, |id, code| found.add(id, code))?;
        // It may have been emptied meanwhile.
        if coverage == Coverage::default() || transaction.coverage(search.index.oid)? != coverage {
            return Ok(None);
        }
        transaction.note_range(root, None)?;
        let mut unknown = transaction.gone_since(root, snapshot);
        unknown.retain(|id| id.number() < coverage.end);
        if !unknown.is_empty() {
            for rows in [&mut found.rows, &mut found.far] {
                rows.retain(|it| (unknown.binary_search(&RowId::new(root, it.number()))).is_err());
            }
        }
        for mut later in Cursor::between_snapshots(root, Snapshot::before(coverage.end), snapshot) {
            transaction.fetch_ids(&mut later, root, snapshot, usize::MAX, &mut unknown)?;
        }
        let first = |id: &RowId| Candidate::new(f32::NEG_INFINITY, id.number());
        found.rows.extend(unknown.iter().map(first));
        found.count = wanted.saturating_add(unknown.len());
        Ok(Some(found))
    }
}
