//! What a limit spares: an index may give the rows in order, so that the rest are never read.

use std::mem::take;

use emulator_types::{Type, key_is_ordered};

use super::Planner;
use super::estimate::{conjuncts, cost};
use super::goal::Goal;
use super::pushdown::is_movable;
use super::restriction::restriction;
use crate::plan::{
    Access, Aggregate, Callee, Direction, Expr, IndexPath, JoinKind, Limit, NextKey, Op, Plan,
    RowReading, Scan, ScanOrder, Selection, SortKey,
};

/// An index path that gives rows in the order of a goal's first keys.
pub(super) struct Walk {
    path: IndexPath,
    presorted: usize,
    pub cost: f64,
}

/// The scan whose order is the order of the plan's rows, with the conditions directly on it.
/// The goal becomes that of the scan.
pub(super) fn driving_scan<'p>(
    plan: &'p mut Plan,
    goal: &mut Option<Goal>,
) -> Option<(&'p mut Scan, &'p [Expr])> {
    if !matches!(plan, Plan::Scan(_)) {
        *goal = Goal::below(plan, goal.take());
    }
    match plan {
        Plan::Scan(scan) => Some((scan, &[])),
        Plan::Filter { input, conditions } => match &mut **input {
            Plan::Scan(scan) => Some((scan, conditions)),
            input => driving_scan(input, goal),
        },
        Plan::Project { input, .. } => driving_scan(input, goal),
        Plan::Join(join) if join.kind != JoinKind::Full => driving_scan(&mut join.left, goal),
        _ => None,
    }
}

pub(super) fn allow_any_order(plan: &mut Plan) {
    if let Some((scan, _)) = driving_scan(plan, &mut None)
        && let Access::Index(path) = &mut scan.access
        && path.order == ScanOrder::Stored
    {
        path.order = ScanOrder::Forward;
    }
}

/// Turns a path the way of the keys, and gives how many of them it then has in order.
fn orient(scan: &Scan, path: &mut IndexPath, keys: &[(Expr, Direction)]) -> usize {
    if matches!(path.next, NextKey::Among(_) | NextKey::Like(_)) {
        return 0;
    }
    let (index, fixed) = (&path.index, path.prefix.len());
    let (mut position, mut descending, mut count) = (fixed, None, 0);
    for (expr, direction) in keys {
        if !(0..fixed).any(|at| scan.is_key(index, at, expr)) {
            let Some(key) = index.keys.get(position) else {
                break;
            };
            let is_ordered = key_is_ordered(key.ty) || (key.ty == Type::TEXT && direction.bytewise);
            let swaps_nulls = direction.nulls_first != direction.descending
                && !(key.source.column()).is_some_and(|it| scan.table.columns[it].not_null);
            if !is_ordered
                || !scan.is_key(index, position, expr)
                || (swaps_nulls && position > fixed)
                || *descending.get_or_insert(direction.descending) != direction.descending
            {
                break;
            }
            path.swaps_nulls |= swaps_nulls;
            position += 1;
        }
        count += 1;
    }
    path.order = match descending {
        None => return 0,
        Some(true) => ScanOrder::Backward,
        Some(false) => ScanOrder::Forward,
    };
    count
}

fn searches_terms(selection: &Selection) -> bool {
    match selection {
        Selection::Keys(path) => matches!(path.next, NextKey::Like(_)),
        Selection::Terms(_) => true,
        Selection::All(parts) | Selection::Any(parts) => parts.iter().any(searches_terms),
    }
}

impl Planner<'_> {
    /// For a scan that leads to `given` rows in all.
    pub(super) fn best_walk(
        &mut self,
        scan: &Scan,
        conditions: &[&Expr],
        goal: &Goal,
        given: f64,
    ) -> Option<Walk> {
        let restrictions = Vec::from_iter(conditions.iter().filter_map(|it| restriction(scan, it)));
        let (rows, needed) = (self.table_rows(&scan.table), self.part_wanted(goal, given));
        let mut best: Option<Walk> = None;
        for (mut path, used, share) in self.paths(scan, conditions, &restrictions) {
            let presorted = orient(scan, &mut path, &goal.keys);
            let is_partial = presorted < goal.keys.len();
            if presorted == 0
                || self.avoided.index_scan
                || (is_partial && self.avoided.incremental_sort)
            {
                continue;
            }
            // The rows that other conditions keep may all come late.
            let risk = if used.len() < conditions.len() {
                2.0
            } else {
                1.0
            };
            let ties = match is_partial {
                true => 1.0 / self.distinct(&goal.keys[presorted - 1].0),
                false => 0.0,
            };
            let read = rows * share * (needed * risk + ties).min(1.0);
            let cost = cost::SEEK + read * (cost::ENTRY + cost::FETCH);
            if best.as_ref().is_none_or(|best| cost < best.cost) {
                if !self.avoided.index_only_scan {
                    path.rows = RowReading::IfNeeded;
                }
                best = Some(Walk {
                    path,
                    presorted,
                    cost,
                });
            }
        }
        best
    }

    /// For the planned input of a limit. `is_exact` if no row is read beyond that limit.
    pub(super) fn plan_order(&mut self, plan: &mut Plan, goal: &Goal, is_exact: bool) {
        match plan {
            Plan::Project { input, .. } => self.plan_order(input, goal, is_exact),
            Plan::LockRows(lock) => self.plan_order(&mut lock.input, goal, false),
            Plan::Distinct { .. } => {
                let goal = Goal::below(plan, Some(goal.clone())).filter(|_| self.reads_large(plan));
                if let (Plan::Distinct { input, .. }, Some(goal)) = (plan, goal) {
                    self.plan_order(input, &goal, false);
                }
            }
            Plan::Sort { method, .. } => {
                method.is_limited = is_exact;
                self.plan_sort(plan, goal);
            }
            _ => {
                if let Some((scan, _)) = driving_scan(plan, &mut None)
                    && matches!(&scan.access, Access::Index(path) if !path.is_one_key())
                    && self.is_large(&scan.table)
                {
                    allow_any_order(plan);
                }
            }
        }
    }

    fn plan_sort(&mut self, plan: &mut Plan, goal: &Goal) {
        let mut goal = Goal::below(plan, Some(goal.clone()));
        let Plan::Sort {
            input,
            keys,
            method,
            ..
        } = plan
        else {
            return;
        };
        if self.order_groups(input, goal.clone()).is_some() {
            method.presorted = 1;
            return;
        }
        let is_large = match driving_scan(input, &mut None) {
            None => return,
            Some((scan, _)) if matches!(&scan.access, Access::Index(it) if it.is_one_row()) => {
                return;
            }
            Some((scan, _)) => self.is_large(&scan.table),
        };
        let given = if is_large { self.rows(input) } else { 0.0 };
        let may_cut_off = is_large && method.is_limited && !input.is_volatile();
        if may_cut_off && let Some(cutoff) = self.search_nearest(input, keys[0]) {
            method.cutoff = Some(cutoff);
            return;
        }
        let (Some((scan, conditions)), Some(goal)) = (driving_scan(input, &mut goal), goal) else {
            return;
        };
        let first = goal.keys[0].0.as_slot();
        let first = first.filter(|slot| may_cut_off && scan.columns.iter().any(|it| it.1 == *slot));
        let walk = match is_large {
            true => self.walk_by_cost(scan, &conjuncts(conditions), &goal, given, first.is_some()),
            false => walk_by_rule(scan, &goal),
        };
        if let Some((path, presorted)) = walk {
            scan.access = Access::Index(Box::new(path));
            method.presorted = presorted;
            if presorted == keys.len() {
                *plan = take(input);
            }
        } else if may_cut_off
            && let Some(cutoff) =
                self.walk_alphabetically(scan, &conjuncts(conditions), &goal, given)
        {
            method.cutoff = Some(cutoff);
        } else if let Some(slot) = first {
            // Never switch to a hash table, which would be built without the rows that the cutoff
            // drops.
            if let Access::Index(path) = &mut scan.access {
                path.patience = None;
            }
            let key = SortKey { slot, ..keys[0] };
            scan.cutoff = Some((key, *method.cutoff.insert(self.new_slot())));
        }
    }

    /// Has a grouping give its groups in the order of the goal's first key, as they become whole.
    fn order_groups(&mut self, plan: &mut Plan, goal: Option<Goal>) -> Option<()> {
        let mut goal = Goal::below(plan, goal);
        let aggregate = match plan {
            Plan::Project { input, .. } => return self.order_groups(input, goal),
            Plan::Aggregate(aggregate) => aggregate,
            _ => return None,
        };
        let key = goal.as_ref()?.keys[0].0.as_slot()?;
        if !self.reads_large(&mut aggregate.input) || aggregate.input.is_volatile() {
            return None;
        }
        let given = self.rows(&aggregate.input);
        let (scan, conditions) = driving_scan(&mut aggregate.input, &mut goal)?;
        let (path, _) = self.walk_by_cost(scan, &conjuncts(conditions), &goal?, given, false)?;
        (scan.access, aggregate.presorted) = (Access::Index(Box::new(path)), Some(key));
        Some(())
    }

    fn walk_by_cost(
        &mut self,
        scan: &mut Scan,
        conditions: &[&Expr],
        goal: &Goal,
        given: f64,
        has_cutoff: bool,
    ) -> Option<(IndexPath, usize)> {
        let walk = self.best_walk(scan, conditions, goal, given)?;
        // How many rows a search finds is known only once it has run.
        if let Access::Bitmap(bitmap) = &mut scan.access
            && searches_terms(&bitmap.selection)
            && !self.avoided.sort
        {
            let rows = self.table_rows(&scan.table) as usize;
            let leads = walk.path.prefix.is_empty() && has_cutoff;
            bitmap.walk = leads.then_some((walk.path, rows));
            return None;
        }
        let sorting = self.cheapest(scan, conditions).cost + given * cost::SORT;
        (walk.cost < sorting || self.avoided.sort).then_some((walk.path, walk.presorted))
    }

    /// For `min` and `max` alone: a plan that gives just the rows at the ends of indexes.
    pub(super) fn ends_of_index(&mut self, aggregate: &mut Aggregate) -> Option<Plan> {
        let mut ends = Vec::new();
        for (_, it) in &aggregate.calls {
            let descending = match (&it.call.callee, &it.args[..], &it.filter) {
                (Callee::Builtin(call), [_], None) if call.name == "min" => false,
                (Callee::Builtin(call), [_], None) if call.name == "max" => true,
                _ => return None,
            };
            ends.push((Some(&it.args[0]).filter(|arg| is_movable(arg))?, descending));
        }
        let is_plain = aggregate.sets.len() == 1 && aggregate.keys.is_empty() && !ends.is_empty();
        let (scan, _) = driving_scan(&mut aggregate.input, &mut None).filter(|_| is_plain)?;
        let is_indexed = |value: &Expr| {
            let mut indexes = scan.table.indexes.iter();
            indexes.any(|it| (0..it.keys.len()).any(|at| scan.is_key(it, at, value)))
        };
        if !ends.iter().all(|it| is_indexed(it.0)) || aggregate.input.is_volatile() {
            return None;
        }
        let mut plans = Vec::new();
        for (value, descending) in ends {
            let key = SortKey {
                slot: self.new_slot(),
                direction: Direction {
                    descending,
                    nulls_first: descending,
                    bytewise: value.bytewise,
                },
            };
            let is_known = Expr::predicate(Op::IsNull { negated: true }, vec![value.clone()]);
            let rows = aggregate.input.clone().filter(vec![is_known]);
            let first = Plan::Limit(Box::new(Limit {
                input: rows
                    .project(vec![(key.slot, value.clone())])
                    .sort(vec![key]),
                count: Some(Expr::constant(1, Type::INT8)),
                offset: None,
                gives_skipped: false,
                ties: Vec::new(),
            }));
            let mut first = self.push_down(first, Vec::new(), None);
            if first
                .inputs()
                .iter()
                .any(|it| matches!(it, Plan::Sort { .. }))
            {
                return None;
            }
            plans.push(first);
        }
        Some(Plan::Append(plans))
    }
}

/// A small table is walked only along the path that it has, if any, and only for the whole order.
fn walk_by_rule(scan: &Scan, goal: &Goal) -> Option<(IndexPath, usize)> {
    let paths = match &scan.access {
        Access::Index(path) => vec![IndexPath {
            patience: None,
            ..(**path).clone()
        }],
        _ => (scan.table.indexes.iter())
            .filter(|index| index.has_entries() && index.predicate.is_none())
            .map(IndexPath::whole)
            .collect(),
    };
    paths.into_iter().find_map(|mut path| {
        let presorted = orient(scan, &mut path, &goal.keys);
        (presorted == goal.keys.len()).then_some((path, presorted))
    })
}
