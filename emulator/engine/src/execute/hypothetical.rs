//! Where a row would stand among a group's rows: `rank(x) WITHIN GROUP` and its kin.

use emulator_types::{Result, Value};

use super::Run;
use super::compare::compare_rows;
use super::held::HeldRows;
use crate::plan::{AggregateCall, WindowFunction};

impl Run<'_> {
    /// `rows` are the group's sort keys, and `order` their places once sorted.
    pub(super) fn standing(
        &mut self,
        call: &AggregateCall,
        rows: &HeldRows,
        order: &[usize],
    ) -> Result<Value> {
        let own = self.values(&call.args)?;
        let compare =
            |at: &usize| compare_rows(rows.get(*at), &own, call.order.iter().map(|it| it.1));
        let before = &order[..order.partition_point(|at| compare(at).is_lt())];
        let count = order.len() as f64;
        Ok(match call.hypothetical {
            Some(WindowFunction::DenseRank) => {
                (before.chunk_by(|a, b| rows.get(*a) == rows.get(*b)).count() + 1).into()
            }
            Some(WindowFunction::PercentRank) => (before.len() as f64 / count.max(1.0)).into(),
            Some(WindowFunction::CumeDist) => {
                ((order.partition_point(|at| compare(at).is_le()) + 1) as f64 / (count + 1.0))
                    .into()
            }
            _ => (before.len() + 1).into(),
        })
    }
}
