//! Sorting by distance from a vector, under a limit: an index on the vectors spares most rows.

use emulator_types::Metric;

use super::Planner;
use super::order::driving_scan;
use crate::plan::{Access, Callee, Direction, Expr, Nearest, Op, Plan, Slot, SortKey};

/// The expression whose value the projections at the top of a plan put in a slot.
fn computed_into(plan: &Plan, slot: Slot) -> Option<&Expr> {
    let Plan::Project { input, outputs } = plan else {
        return None;
    };
    match outputs.iter().find(|it| it.0 == slot) {
        Some((_, expr)) if expr.as_slot().is_none() => Some(expr),
        copy => computed_into(input, copy.and_then(|it| it.1.as_slot()).unwrap_or(slot)),
    }
}

impl Planner<'_> {
    /// For the planned input of a limited sort. Gives the slot for the sort's cutoff.
    pub(super) fn search_nearest(&mut self, input: &mut Plan, key: SortKey) -> Option<Slot> {
        if key.direction != Direction::default() || self.avoided.index_scan {
            return None;
        }
        let distance = computed_into(input, key.slot)?.clone();
        let (Op::Call(call), [left, right]) = (&distance.op, &distance.args[..]) else {
            return None;
        };
        let Callee::Builtin(operator) = call.callee else {
            return None;
        };
        let (metric, written) = (Metric::of_operator(operator.name)?, input.written());
        let (scan, _) = driving_scan(input, &mut None)?;
        let mut sides = [(left, right), (right, left)].into_iter();
        let (column, vector) = sides.find(|(_, vector)| !vector.reads_any(&written))?;
        let mut indexes = scan.table.indexes.iter();
        let index = indexes.find(|it| it.has_codes() && scan.is_key(it, 0, column));
        let index = index
            .filter(|_| matches!(scan.access, Access::Whole))?
            .clone();
        let cutoff = self.new_slot();
        scan.access = Access::Nearest(Box::new(Nearest {
            index,
            metric,
            vector: vector.clone(),
            cutoff,
        }));
        Some(cutoff)
    }
}
