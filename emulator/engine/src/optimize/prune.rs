//! Dropping the columns that nothing reads, and telling operators which slots to keep.
//!
//! Consumers are visited before their producers, so when an operator is reached, `used` holds
//! every slot that anything after it reads.

use crate::plan::{Computed, Expr, JoinKind, Op, Plan, Recheck, RecheckStep, Slot};

/// Records the slots that an expression reads, and prunes its subqueries.
pub(super) fn mark(expr: &mut Expr, used: &mut [bool]) {
    match &mut expr.op {
        Op::Slot(slot) => used[*slot] = true,
        Op::Subquery(subquery) => {
            mark(&mut subquery.output, used);
            prune(&mut subquery.plan, used);
        }
        _ => {}
    }
    expr.args.iter_mut().for_each(|arg| mark(arg, used));
}

fn needed_from(plan: &mut Plan, used: &[bool]) -> Vec<Slot> {
    let mut slots = plan.written();
    slots.retain(|slot| used[*slot]);
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Drops the values that a recheck would compute for nothing.
fn prune_recheck(recheck: &mut Recheck, used: &[bool]) {
    let mut read = Vec::new();
    for step in recheck.0.iter_mut().rev() {
        match step {
            RecheckStep::Compute(outputs) => {
                outputs.retain(|(slot, _)| used[*slot] || read.contains(slot));
                outputs.iter().for_each(|it| it.1.collect_slots(&mut read));
            }
            RecheckStep::Test(conditions) | RecheckStep::Match(conditions, _) => {
                conditions.iter().for_each(|it| it.collect_slots(&mut read))
            }
        }
    }
}

pub(super) fn prune(plan: &mut Plan, used: &mut [bool]) {
    let mut read: Vec<Slot> = Vec::new();
    match plan {
        Plan::Scan(scan) => {
            scan.columns.retain(|(_, slot)| used[*slot]);
            scan.row_id = scan.row_id.filter(|slot| used[*slot]);
            scan.wanted = vec![false; scan.table.columns.len()];
            scan.columns
                .iter()
                .for_each(|(position, _)| scan.wanted[*position] = true);
        }
        Plan::Computed {
            source: Computed::System(_, wanted),
            slots,
        } => {
            *wanted = slots.iter().map(|slot| used[*slot]).collect();
        }
        Plan::Project { outputs, .. } => {
            outputs.retain(|(slot, expr)| used[*slot] || expr.is_volatile())
        }
        Plan::Sort {
            input,
            keys,
            carried,
        } => {
            *carried = needed_from(input, used);
            read.extend(keys.iter().map(|key| key.slot));
        }
        Plan::Hashed(hashed) => hashed.carried = needed_from(&mut hashed.input, used),
        Plan::Window(window) => {
            window
                .calls
                .retain(|(slot, call)| used[*slot] || call.args.iter().any(Expr::is_volatile));
            window.carried = needed_from(&mut window.input, used);
        }
        Plan::Aggregate(aggregate) => {
            aggregate
                .calls
                .retain(|(slot, call)| used[*slot] || call.args.iter().any(Expr::is_volatile));
            read.extend(aggregate.keys.iter().chain(&aggregate.dependents))
        }
        Plan::Distinct { keys: slots, .. }
        | Plan::Compare { slots, .. }
        | Plan::Cte { depends: slots, .. } => read.extend(&*slots),
        Plan::Limit(limit) => read.extend(&limit.ties),
        Plan::Modify(modify) => read.extend(modify.old.iter().chain([&modify.row_id])),
        Plan::LockRows(lock) => {
            read.extend(lock.marks.iter().map(|mark| mark.row_id));
            prune_recheck(&mut lock.recheck, used);
        }
        _ => {}
    }
    read.into_iter().for_each(|slot| used[slot] = true);
    plan.for_each_expr(&mut |expr| mark(expr, used));
    if let Plan::Join(join) = plan
        && join.kind != JoinKind::Inner
    {
        join.left_slots = needed_from(&mut join.left, used);
        join.right_slots = needed_from(&mut join.right, used);
    }
    // The right side of a join may read the left.
    plan.inputs()
        .into_iter()
        .rev()
        .for_each(|input| prune(input, used));
}
