//! What the planner knows of the stored rows. It is measured when first asked for, never stored,
//! and shared by the copies of a database until one has changed much.

use std::cmp::Ordering::{Greater, Less};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use emulator_types::{Value, compare_bytewise};
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::catalog::Oid;
use crate::outcome::Row;

/// From this many rows, a table is planned by cost.
pub(crate) const LARGE: usize = 1000;
const QUANTILES: usize = 250;
/// A longer text is not worth keeping as a quantile.
const LONGEST_TEXT: usize = 200;

#[derive(Default)]
pub(crate) struct TableStatistics {
    pub rows: usize,
    /// By position.
    pub columns: OnceLock<Vec<Option<Arc<ColumnStatistics>>>>,
}

pub(crate) struct ColumnStatistics {
    /// The share of rows.
    pub nulls: f64,
    pub distinct: f64,
    /// Whether the table is roughly in its order, so that the rows of a range lie together.
    pub is_clustered: bool,
    /// Values at even steps through the others, in byte order.
    pub quantiles: Vec<Value>,
}

impl ColumnStatistics {
    /// Of one column, from a sample of a table that has `rows` rows.
    pub fn of(sample: &[Row], position: usize, rows: usize) -> Self {
        let values = sample.iter().map(|row| &row[position]);
        let mut values: Vec<_> = values.filter(|it| !it.is_null()).collect();
        let steps = values.array_windows().map(|[a, b]| compare_bytewise(a, b));
        let [rises, falls] =
            [Less, Greater].map(|way| steps.clone().filter(|it| *it == way).count());
        values.sort_by(|a, b| compare_bytewise(a, b));
        let (mut seen, mut seen_once) = (0.0, 0.0);
        for equals in values.chunk_by(|a, b| a == b) {
            seen += 1.0;
            seen_once += f64::from(equals.len() == 1);
        }
        // The estimator of Haas and Stokes.
        let (sampled, share) = (values.len() as f64, sample.len() as f64 / rows as f64);
        let distinct = sampled * seen / (sampled - seen_once + seen_once * share.min(1.0));
        let quantiles = values.iter().step_by(values.len() / QUANTILES + 1);
        let is_short = |it: &&&Value| it.as_text().is_none_or(|it| it.len() <= LONGEST_TEXT);
        Self {
            nulls: 1.0 - sampled / sample.len().max(1) as f64,
            distinct: distinct.max(1.0),
            is_clustered: 20 * rises.min(falls) < rises.max(falls),
            quantiles: quantiles.filter(is_short).map(|it| (*it).clone()).collect(),
        }
    }
}

/// How a table has changed since it was last measured.
#[derive(Clone, Copy, Default)]
struct Drift {
    added: usize,
    removed: usize,
}

#[derive(Clone)]
pub(crate) struct Statistics {
    /// No other statistics have it. A plan that went by sizes is good while it stays.
    pub epoch: u64,
    pub tables: Arc<Mutex<HashMap<Oid, Arc<TableStatistics>>>>,
    drift: Arc<HashMap<Oid, Drift>>,
}

pub(crate) fn new_epoch() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Default for Statistics {
    fn default() -> Self {
        Self {
            epoch: new_epoch(),
            tables: Arc::default(),
            drift: Arc::default(),
        }
    }
}

impl Statistics {
    /// Takes note of a commit's rows.
    pub fn count(&mut self, table: Oid, added: usize, removed: usize) {
        let drift = Arc::make_mut(&mut self.drift).entry(table).or_default();
        (drift.added, drift.removed) = (drift.added + added, drift.removed + removed);
        if drift.added.max(drift.removed) < LARGE / 2 {
            return;
        }
        let rows = self.tables.lock().get(&table).map_or(0, |it| it.rows);
        let is_resized = drift.added.abs_diff(drift.removed) >= rows.max(LARGE) / 2;
        if is_resized || (rows >= LARGE && drift.removed >= rows) {
            self.forget(table);
        }
    }

    /// For a table whose rows are all new.
    pub fn forget(&mut self, table: Oid) {
        let mut tables = self.tables.lock().clone();
        tables.remove(&table);
        Arc::make_mut(&mut self.drift).remove(&table);
        (self.epoch, self.tables) = (new_epoch(), Arc::new(Mutex::new(tables)));
    }
}
