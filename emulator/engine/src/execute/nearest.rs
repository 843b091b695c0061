//! Searching a vector index: its rows, those that may be nearest first, for as long as any that is
//! left may be nearer than the last that the sort above wants.

use emulator_types::{Result, Value, VectorProbe};

use super::Run;
use super::catch_up::catch_up;
use crate::catalog::Oid;
use crate::plan::{Nearest, Scan, Slot};
use crate::store::{Coverage, RowId};
use crate::transaction::{Cursor, Snapshot, Transaction};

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

/// A search first lists at least so many rows. Most need no others.
const LEAST_LISTED: usize = 256;

/// The rows of least score among those that it is shown.
struct Shortlist {
    rows: Vec<(f32, RowId)>,
    length: usize,
    /// Those that it has left out score no less.
    divide: f32,
}

impl Shortlist {
    #[inline(never)]
    fn add(&mut self, score: f32, id: RowId) {
        self.rows.push((score, id));
        if self.rows.len() / 2 == self.length {
            let by_score = |a: &(f32, RowId), b: &(f32, RowId)| a.0.total_cmp(&b.0);
            self.divide = self.rows.select_nth_unstable_by(self.length, by_score).1.0;
            self.rows.truncate(self.length);
        }
    }
}

/// The rows that have yet to be read, each with the least that its score can be.
pub(super) struct Neighbours {
    probe: VectorProbe,
    index: Oid,
    root: Oid,
    rows: Vec<Candidate>,
    /// If some rows are not listed, the least that those can score.
    divide: Option<f32>,
    /// The rows that have been taken out while some are not listed.
    taken: Vec<RowId>,
    /// How many to take next.
    count: usize,
    pub cutoff: Slot,
}

impl Neighbours {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.divide.is_none()
    }

    /// Lists about `length` of the rows that the index covers, and all the others. It gives `false`
    /// if the index has changed meanwhile.
    fn list(
        &mut self,
        transaction: &Transaction,
        (coverage, snapshot): (Coverage, Snapshot),
        length: usize,
    ) -> Result<bool> {
        let (root, probe) = (self.root, &self.probe);
        let mut best = Shortlist {
            rows: Vec::new(),
            length,
            divide: f32::INFINITY,
        };
        transaction.for_each_code(self.index, coverage, |id, code| {
            let score = probe.least_score(code);
            if score <= best.divide {
                best.add(score, id);
            }
        })?;
        if coverage != Coverage::default() && transaction.coverage(self.index)? != coverage {
            return Ok(false);
        }
        let mut unknown = transaction.gone_since(root, snapshot);
        unknown.retain(|id| id.number() < coverage.end);
        self.divide = (best.rows.len() >= length).then_some(best.divide);
        best.rows.retain(|it| unknown.binary_search(&it.1).is_err());
        for mut later in Cursor::between_snapshots(root, Snapshot::before(coverage.end), snapshot) {
            transaction.fetch_ids(&mut later, root, snapshot, usize::MAX, &mut unknown)?;
        }
        self.count = self.count.saturating_add(unknown.len());
        best.rows
            .extend(unknown.iter().map(|id| (f32::NEG_INFINITY, *id)));
        self.taken.sort_unstable();
        let left = best
            .rows
            .into_iter()
            .filter(|it| self.taken.binary_search(&it.1).is_err());
        self.rows = Vec::from_iter(left.map(|(score, id)| Candidate::new(score, id.number())));
        Ok(true)
    }

    /// Takes out the next rows, in the order of the table.
    pub fn next(
        &mut self,
        transaction: &Transaction,
        snapshot: Snapshot,
        cutoff: &Value,
    ) -> Result<Vec<RowId>> {
        let cutoff = cutoff.as_float().filter(|it| it.is_finite());
        let last = cutoff.map(|it| self.probe.score(it));
        self.divide
            .take_if(|divide| last.is_some_and(|last| last < *divide));
        if self.rows.is_empty() && self.divide.is_some() {
            let coverage = transaction.coverage(self.index)?;
            if !self.list(transaction, (coverage, snapshot), usize::MAX)? {
                self.list(transaction, (Coverage::default(), snapshot), usize::MAX)?;
            }
        }
        if let Some(last) = last.map(|it| Candidate::new(it, RowId::END)) {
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
        if self.divide.is_some() {
            self.taken.extend(&next);
        }
        Ok(next)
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
        let transaction = self.session.transaction();
        let mut found = Neighbours {
            probe,
            index: search.index.oid,
            root,
            rows: Vec::new(),
            divide: None,
            taken: Vec::new(),
            count: wanted,
            cutoff: search.cutoff,
        };
        let length = wanted.saturating_mul(2).max(LEAST_LISTED);
        transaction.note_range(root, None)?;
        let is_listed = coverage != Coverage::default()
            && found.list(transaction, (coverage, self.snapshot), length)?;
        Ok(is_listed.then_some(found))
    }
}
