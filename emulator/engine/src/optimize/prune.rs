//! Dropping the columns that nothing reads, and telling operators which slots to keep.
//!
//! Consumers are visited before their producers, so when an operator is reached, `used` holds
//! every slot that anything after it reads.

use std::mem::take;

use emulator_types::key_is_readable;

use super::uses::Uses;
use crate::plan::{
    Access, Computed, Expr, IndexPath, JoinKind, Op, Plan, Recheck, RecheckStep, RowReading, Scan,
    ScanOrder, Slot,
};

/// Records the slots that an expression reads, and prunes its subqueries.
pub(super) fn mark(expr: &mut Expr, used: &mut Uses) {
    if used.add_member(expr) {
        return;
    }
    match &mut expr.op {
        Op::Slot(slot) => used.add(*slot),
        Op::Subquery(subquery) => {
            mark(&mut subquery.output, used);
            prune(&mut subquery.plan, used);
        }
        _ => {}
    }
    expr.args.iter_mut().for_each(|arg| mark(arg, used));
}

fn needed_from(plan: &mut Plan, used: &Uses) -> Vec<Slot> {
    let mut slots = plan.written();
    slots.retain(|slot| used.has(*slot));
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// Drops the values that a recheck would compute for nothing.
fn prune_recheck(recheck: &mut Recheck, used: &Uses) {
    let mut read = Vec::new();
    for step in recheck.0.iter_mut().rev() {
        match step {
            RecheckStep::Compute(outputs) => {
                outputs.retain(|(slot, _)| used.has(*slot) || read.contains(slot));
                outputs.iter().for_each(|it| it.1.collect_slots(&mut read));
            }
            RecheckStep::Test(conditions) | RecheckStep::Match(conditions, _) => {
                conditions.iter().for_each(|it| it.collect_slots(&mut read))
            }
        }
    }
}

/// Sets [`Scan::stages`]. `used` must not yet have what the conditions read.
fn stage_columns(scan: &mut Scan, conditions: &[Expr], used: &mut Uses) {
    let flag = scan.access.bitmap().and_then(|it| it.is_proven);
    let mut read = [Vec::from_iter(scan.cutoff.map(|it| it.0.slot)), Vec::new()];
    for condition in conditions {
        let is_proven =
            condition.op == Op::Or && flag.is_some() && condition.args[0].as_slot() == flag;
        condition.collect_slots(&mut read[usize::from(is_proven)]);
    }
    let stage = |(_, slot): &(usize, Slot)| match read.iter().position(|it| it.contains(slot)) {
        Some(1) if used.has(*slot) => 0,
        stage => stage.unwrap_or(2),
    };
    scan.columns.sort_by_key(stage);
    scan.stages = [1, 2].map(|next| scan.columns.partition_point(|it| stage(it) < next));
    (scan.columns[..scan.stages[1]].iter()).for_each(|(_, slot)| used.keep(*slot));
    scan.cutoff.iter().for_each(|it| used.add(it.0.slot));
}

/// How to get a scan's columns from the keys of an index, if that has them all.
fn from_keys(scan: &Scan, path: &IndexPath) -> Option<RowReading> {
    let (mut keys, mut missing) = (Vec::new(), scan.columns.len());
    while missing > 0 {
        let column = path.index.keys.get(keys.len())?.source.column()?;
        let ty = Some(scan.table.columns[column].ty).filter(|ty| key_is_readable(*ty))?;
        let slot = scan
            .slot_of(column)
            .filter(|slot| !keys.contains(&(ty, Some(*slot))));
        missing -= usize::from(slot.is_some());
        keys.push((ty, slot));
    }
    (scan.table.partition.is_none()).then_some(RowReading::Never(keys))
}

fn spare_table(scan: &mut Scan) {
    let keys = match &scan.access {
        Access::Index(path) if !matches!(path.rows, RowReading::Always) => from_keys(scan, path),
        _ => return,
    };
    let Access::Index(path) = &mut scan.access else {
        return;
    };
    match keys {
        Some(keys) if path.order == ScanOrder::Stored => {
            (path.rows, path.order) = (keys, ScanOrder::Forward)
        }
        Some(keys) => path.rows = keys,
        None if matches!(path.rows, RowReading::Pointless) => scan.access = Access::Whole,
        None => {}
    }
}

/// What stands for a node whose work nothing reads: a removable join, or a window.
fn without_idle_node(plan: &mut Plan, used: &Uses) -> Option<Plan> {
    match plan {
        Plan::Join(join) if join.is_removable => {
            (needed_from(&mut join.right, used).is_empty()).then(|| take(&mut join.left))
        }
        Plan::Window(window) => {
            (window.calls).retain(|(slot, call)| {
                used.has(*slot) || call.args.iter().chain(&call.filter).any(Expr::is_volatile)
            });
            let mut is_idle = window.calls.is_empty();
            window.for_each_expr(&mut |key| is_idle &= !key.is_volatile());
            is_idle.then(|| take(&mut window.input))
        }
        _ => None,
    }
}

pub(super) fn prune(plan: &mut Plan, used: &mut Uses) {
    // An empty projection takes its place. Otherwise a filter above might come to stand on a scan
    // whose columns it has not staged.
    if let Some(input) = without_idle_node(plan, used).map(Box::new) {
        let outputs = Vec::new();
        *plan = Plan::Project { input, outputs };
    }
    let mut read: Vec<Slot> = Vec::new();
    match plan {
        Plan::Filter { input, conditions } => {
            if let Plan::Scan(scan) = &mut **input {
                stage_columns(scan, conditions, used);
            }
        }
        Plan::Scan(scan) => {
            if scan.cutoff.is_some() && scan.stages[0] == 0 {
                stage_columns(scan, &[], used);
            }
            scan.columns.retain(|(_, slot)| used.has(*slot));
            scan.row_id = scan.row_id.filter(|slot| used.has(*slot));
            let members = |(at, slot): &(usize, Slot)| Some((*at, used.only_members(*slot)?));
            scan.members = scan.columns.iter().filter_map(members).collect();
            spare_table(scan);
        }
        Plan::Computed {
            source: Computed::System(_, wanted),
            slots,
        } => {
            *wanted = slots.iter().map(|slot| used.has(*slot)).collect();
        }
        Plan::Project { outputs, .. } => {
            outputs.retain(|(slot, expr)| used.has(*slot) || expr.is_volatile())
        }
        Plan::Sort {
            input,
            keys,
            carried,
            ..
        } => {
            *carried = needed_from(input, used);
            carried.retain(|slot| keys.iter().all(|key| key.slot != *slot));
            read.extend(keys.iter().map(|key| key.slot));
        }
        Plan::Hashed(hashed) => hashed.carried = needed_from(&mut hashed.input, used),
        Plan::Window(window) => window.carried = needed_from(&mut window.input, used),
        Plan::Aggregate(aggregate) => {
            aggregate
                .calls
                .retain(|(slot, call)| used.has(*slot) || call.args.iter().any(Expr::is_volatile));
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
    read.into_iter().for_each(|slot| used.add(slot));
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
