//! Copying a LIMIT to below a UNION ALL or a window, where an index may then give the first rows.

use std::mem::take;

use super::Planner;
use super::estimate::conjuncts;
use super::goal::Goal;
use super::order::driving_scan;
use crate::plan::{
    Direction, Expr, FrameBound, Plan, SortKey, Window, WindowCall, WindowFunction as Function,
};

/// Whether a row's result depends on no row after its peers.
fn looks_back(call: &WindowCall) -> bool {
    match call.function {
        Function::RowNumber | Function::Rank | Function::DenseRank => true,
        Function::Lag => call.args.get(1).is_none_or(|offset| {
            (offset.as_constant().and_then(|it| it.as_int())).is_some_and(|it| it >= 0)
        }),
        Function::FirstValue | Function::LastValue | Function::Aggregate(_) => {
            call.frame.end == FrameBound::CurrentRow
        }
        _ => false,
    }
}

/// Whether the rows that a goal wants are the first in a window's order.
fn wants_first(goal: &Goal, window: &Window) -> bool {
    let is_same = |((a, one), (b, other)): (&(Expr, Direction), &(Expr, Direction))| {
        one == other && a.as_slot().map_or(a == b, |slot| b.as_slot() == Some(slot))
    };
    let Some((first, direction)) = goal.keys.first() else {
        return true;
    };
    let is_by_rank = window.calls.iter().any(|(slot, call)| {
        first.as_slot() == Some(*slot)
            && !direction.descending
            && matches!(
                call.function,
                Function::RowNumber | Function::Rank | Function::DenseRank
            )
    });
    is_by_rank
        || (goal.keys.len() >= window.order.len()
            && goal.keys.iter().zip(&window.order).all(is_same))
}

impl Planner<'_> {
    /// `below` are the conditions that are about to go to the node's inputs. Where this limits an
    /// input, it has put them under that limit, and takes them.
    pub(super) fn limit_early(&mut self, plan: &mut Plan, below: &mut Vec<Expr>, goal: &Goal) {
        if !goal.is_exact {
            return;
        }
        match plan {
            Plan::Append(_) => self.limit_arms(plan, below, goal),
            Plan::Window(_) if below.is_empty() => self.limit_window(plan, goal),
            _ => None,
        };
    }

    fn limit_arms(&mut self, plan: &mut Plan, below: &mut Vec<Expr>, goal: &Goal) -> Option<()> {
        let written = plan.written();
        let keys = goal.keys.iter().map(|(key, direction)| {
            let slot = key.as_slot().filter(|it| written.contains(it))?;
            let direction = *direction;
            Some(SortKey { slot, direction })
        });
        let keys = keys.collect::<Option<Vec<_>>>()?;
        if keys.is_empty() || plan.is_volatile() || !self.reads_large(plan) {
            return None;
        }
        for arm in plan.inputs() {
            let sorted = take(arm).filter(below.clone()).sort(keys.clone());
            *arm = goal.limit(sorted, Vec::new());
        }
        below.clear();
        Some(())
    }

    /// Without an index Postgres sorts all the rows, and that sort decides the order of peers.
    fn limit_window(&mut self, plan: &mut Plan, goal: &Goal) -> Option<()> {
        let is_volatile = plan.is_volatile();
        let Plan::Window(window) = plan else {
            return None;
        };
        if is_volatile
            || !window.partition.is_empty()
            || window.order.is_empty()
            || !window.calls.iter().all(|it| looks_back(&it.1))
            || !wants_first(goal, window)
            || window.order.iter().any(|it| it.0.has_subquery())
            || !self.reads_large(&mut window.input)
        {
            return None;
        }
        let given = self.rows(&window.input);
        let mut own = Some(goal.in_order(window.order.clone()));
        let (scan, conditions) = driving_scan(&mut window.input, &mut own)?;
        self.best_walk(scan, &conjuncts(conditions), &own?, given)?;
        let (mut keys, mut outputs) = (Vec::new(), Vec::new());
        for (key, direction) in window.order.clone() {
            let slot = self.new_slot();
            keys.push(SortKey { slot, direction });
            outputs.push((slot, key));
        }
        let ties = keys.iter().map(|it| it.slot).collect();
        window.input = goal.limit(take(&mut window.input).project(outputs).sort(keys), ties);
        Some(())
    }
}
