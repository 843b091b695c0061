//! Moving conditions down to where they first can be tested.

use std::mem::take;

use super::Planner;
use super::goal::Goal;
use crate::plan::{Expr, Op, Plan, Slot};

/// Splits off the conditions that read none of `slots` and may run any number of times.
pub(super) fn split_independent(conditions: Vec<Expr>, slots: &[Slot]) -> (Vec<Expr>, Vec<Expr>) {
    let is_independent = |it: &Expr| !it.reads_any(slots) && !it.is_volatile();
    conditions.into_iter().partition(is_independent)
}

/// The conditions that may go to the inputs of a node which only hands rows on or groups them, and
/// those that must stay above it.
pub(super) fn split_at(plan: &mut Plan, mut conditions: Vec<Expr>) -> (Vec<Expr>, Vec<Expr>) {
    match plan {
        _ if conditions.is_empty() => Default::default(),
        Plan::Project { outputs, .. } => {
            conditions
                .iter_mut()
                .for_each(|condition| see_through(condition, outputs));
            split_independent(
                conditions,
                &outputs.iter().map(|it| it.0).collect::<Vec<_>>(),
            )
        }
        Plan::With { .. } | Plan::Sort { .. } => split_independent(conditions, &[]),
        Plan::Append(_) => conditions.into_iter().partition(is_movable),
        // As in Postgres, only rows that pass are locked. A newer version must pass too.
        Plan::LockRows(_) => {
            let below = conditions.iter().filter(|it| is_movable(it)).cloned();
            (below.collect(), conditions)
        }
        Plan::Distinct { input, keys } => split_on_keys(conditions, input.written(), keys),
        Plan::Aggregate(aggregate) if aggregate.sets.len() == 1 && !aggregate.keys.is_empty() => {
            let keys = aggregate.keys.clone();
            split_on_keys(conditions, plan.written(), &keys)
        }
        Plan::Window(window) => {
            let keys: Vec<Slot> = window.partition.iter().filter_map(Expr::as_slot).collect();
            split_on_keys(conditions, plan.written(), &keys)
        }
        _ => (Vec::new(), conditions),
    }
}

impl Planner<'_> {
    /// The plan with `conditions` applied to its rows, after its own.
    pub(super) fn push_down(
        &mut self,
        mut plan: Plan,
        mut conditions: Vec<Expr>,
        goal: Option<Goal>,
    ) -> Plan {
        match &mut plan {
            Plan::Filter {
                input,
                conditions: own,
            } => {
                let mut all = Vec::new();
                own.drain(..)
                    .for_each(|condition| condition.conjuncts(&mut all));
                all.append(&mut conditions);
                return self.push_down(take(input), all, goal);
            }
            Plan::Join(_) => return self.plan_join(plan, conditions, goal.map(Goal::hint)),
            Plan::Scan(_) | Plan::Computed { .. } | Plan::Cte { .. } => {
                return self.plan_access(plan, conditions, goal.as_ref());
            }
            Plan::Aggregate(aggregate) => {
                if let Some(ends) = self.ends_of_index(aggregate) {
                    aggregate.input = ends;
                    return plan.filter(conditions);
                }
            }
            _ => {}
        }
        let (mut below, above) = split_at(&mut plan, conditions);
        let goal = match plan {
            _ if above.is_empty() => goal,
            // HAVING may keep few groups, and then all the rows are read.
            Plan::Aggregate(_) => None,
            _ => goal.map(Goal::hint),
        };
        if let Some(goal) = &goal {
            self.limit_early(&mut plan, &mut below, goal);
        }
        let (goal, mut inputs) = (Goal::below(&plan, goal), plan.inputs());
        if let Some((last, others)) = inputs.split_last_mut() {
            for input in others {
                **input = self.push_down(take(*input), below.clone(), None);
            }
            **last = self.push_down(take(*last), take(&mut below), goal.clone());
        }
        if let (Plan::Limit(limit), Some(goal)) = (&mut plan, goal) {
            self.plan_order(&mut limit.input, &goal, limit.ties.is_empty());
        }
        plan.filter(above)
    }
}

/// A condition on the keys alone keeps or drops whole groups, so it may go below the grouping.
fn split_on_keys(
    conditions: Vec<Expr>,
    mut written: Vec<Slot>,
    keys: &[Slot],
) -> (Vec<Expr>, Vec<Expr>) {
    written.retain(|slot| !keys.contains(slot));
    split_independent(conditions, &written)
}

/// Makes a condition read what a projection reads, and not what it writes. It can then run first,
/// as in Postgres, and no other column is computed for a row that it drops.
pub(super) fn see_through(condition: &mut Expr, outputs: &[(Slot, Expr)]) {
    // Views on views could otherwise double a condition at each level.
    const MOST_PARTS: usize = 200;
    let mut parts = 0;
    let is_large = condition.any(&mut |_| {
        parts += 1;
        parts > MOST_PARTS
    });
    substitute(condition, outputs, is_large);
}

fn substitute(expr: &mut Expr, outputs: &[(Slot, Expr)], only_copies: bool) {
    let Op::Slot(slot) = expr.op else {
        for arg in &mut expr.args {
            substitute(arg, outputs, only_copies);
        }
        return;
    };
    if let Some((_, source)) = outputs.iter().find(|output| output.0 == slot)
        && (source.as_slot().is_some() || (!only_copies && is_movable(source)))
    {
        *expr = Expr {
            bytewise: expr.bytewise,
            ..source.clone()
        };
    }
}

/// Whether an output may be computed elsewhere, or more than once, at little cost.
pub(super) fn is_movable(output: &Expr) -> bool {
    !output.has_subquery() && !output.is_volatile()
}
