//! Counting and sampling a table for the planner, with the transaction's own rows if they are many.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use emulator_types::Result;

use super::overlay::Overlay;
use super::{Shared, Transaction};
use crate::catalog::Oid;
use crate::store::{LARGE, RowId, Statistics, TableStatistics, new_epoch};

const SAMPLED_ROWS: usize = 1500;

/// The ways to run a query that the `enable_` settings have turned off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Avoided {
    pub seq_scan: bool,
    pub index_scan: bool,
    pub index_only_scan: bool,
    pub bitmap_scan: bool,
    pub hash_join: bool,
    pub nested_loop: bool,
    pub sort: bool,
    pub incremental_sort: bool,
}

impl Avoided {
    /// The flag of a setting.
    pub fn named(&mut self, setting: &str) -> Option<&mut bool> {
        Some(match setting.strip_prefix("enable_")? {
            "seqscan" => &mut self.seq_scan,
            "indexscan" => &mut self.index_scan,
            "indexonlyscan" => &mut self.index_only_scan,
            "bitmapscan" => &mut self.bitmap_scan,
            "hashjoin" => &mut self.hash_join,
            "nestloop" => &mut self.nested_loop,
            "sort" => &mut self.sort,
            "incremental_sort" => &mut self.incremental_sort,
            _ => return None,
        })
    }
}

/// Uneven steps, so that a pattern in the rows does not become one in the sample.
fn steps(rows: usize) -> impl Iterator<Item = usize> {
    let mut random = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(move || random.usize(..=2 * (rows / SAMPLED_ROWS).saturating_sub(1)))
}

impl Shared {
    pub(super) fn change_statistics(&self, change: impl FnOnce(&mut Statistics)) {
        let mut statistics = self.statistics.lock();
        change(&mut statistics);
        (self.statistics_epoch).store(statistics.epoch, Ordering::Relaxed);
    }

    /// Takes note of a commit.
    pub(super) fn count_changes(&self, overlay: &Overlay) {
        self.change_statistics(|statistics| {
            for table in &overlay.tables {
                let removed = overlay.dead.rows.range(RowId::all_of(*table));
                let removed = removed.take_while(|(id, _)| !id.is_provisional());
                let added = overlay.live.rows.range(RowId::all_of(*table));
                match overlay.is_cleared(*table) {
                    true => statistics.forget(*table),
                    false => statistics.count(*table, added.count(), removed.count()),
                }
            }
        });
    }
}

impl Transaction {
    /// Changes whenever what [`Self::statistics`] gives may have.
    pub fn statistics_epoch(&self) -> [u64; 2] {
        let committed = self.shared.statistics_epoch.load(Ordering::Relaxed);
        [committed, self.open.statistics_epoch]
    }

    /// For a table that has had this many rows written by the transaction.
    pub(super) fn note_growth(&mut self, rows: i64) {
        if rows >= LARGE as i64 && (rows as u64).is_power_of_two() {
            self.open.statistics_epoch = new_epoch();
            self.open.statistics.clear();
        }
    }

    fn has_written_much(&self, root: Oid) -> bool {
        let mut writes = self.open.writes.iter();
        self.open.command >= LARGE as i64
            && writes.any(|it| it.overlay.read().tables.contains(&root))
    }

    /// Its columns are there only once the planner has [sampled](Self::sample) them.
    pub fn statistics(&mut self, root: Oid) -> Result<Arc<TableStatistics>> {
        let committed = self.committed_statistics(root)?;
        let Some(writes) = (self.open.writes.as_ref()).filter(|_| self.has_written_much(root))
        else {
            return Ok(committed);
        };
        let key = (root, self.clearings(root));
        let overlay = writes.overlay.read();
        let own = self.open.statistics.entry(key).or_insert_with(|| {
            let added = overlay.live.rows.range(RowId::all_of(root)).count();
            let rows = added + if key.1 == 0 { committed.rows } else { 0 };
            match key.1 == 0 && added < committed.rows / 2 {
                true => committed,
                false => Arc::new(TableStatistics {
                    rows,
                    ..Default::default()
                }),
            }
        });
        Ok(own.clone())
    }

    fn committed_statistics(&self, root: Oid) -> Result<Arc<TableStatistics>> {
        let tables = self.shared.statistics.lock().tables.clone();
        if let Some(known) = tables.lock().get(&root) {
            return Ok(known.clone());
        }
        let measured = TableStatistics {
            rows: self.shared.store.read(|it| it.count_rows(root))?,
            ..Default::default()
        };
        Ok((tables.lock().entry(root).or_insert(measured.into())).clone())
    }

    /// The stored form of rows from all over a table, whether or not a snapshot would see them.
    pub fn sample(&mut self, root: Oid) -> Result<Vec<Arc<[u8]>>> {
        let (all, mut sample) = (self.statistics(root)?, Vec::new());
        let (mut steps, mut is_cleared) = (steps(all.rows), false);
        if !Arc::ptr_eq(&all, &self.committed_statistics(root)?)
            && let Some(writes) = &self.open.writes
        {
            let overlay = writes.overlay.read();
            let mut rows = overlay.live.rows.range(RowId::all_of(root));
            while let Some((_, row)) = steps.next().and_then(|step| rows.nth(step)) {
                sample.push(row.data.clone());
            }
            is_cleared = overlay.is_cleared(root);
        }
        let mut last = RowId::new(root, 0);
        // The table may have grown since it was counted.
        for step in steps.take(if is_cleared { 0 } else { 4 * SAMPLED_ROWS }) {
            let Some((id, data)) = self.shared.store.read(|it| it.row_after(last, step))? else {
                break;
            };
            sample.push(data.into());
            last = id;
        }
        Ok(sample)
    }
}
