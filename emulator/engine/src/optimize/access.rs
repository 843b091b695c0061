//! How a source reaches its rows: through indexes, or through a hash table that stands for one.

use emulator_types::Type;

use super::Planner;
use super::goal::Goal;
use super::join::split_links;
use super::restriction::{path_through, plain_restriction};
use crate::catalog::Constraint;
use crate::plan::{Access, Comparison, Expr, IndexPath, NextKey, Op, Plan, RowReading, Scan, Slot};
use crate::transaction::Avoided;

/// However small a table is, this many rows are looked up by index before a hash table replaces
/// that.
const LEAST_PATIENCE: usize = 100;

/// For `key = probe`, where only `key` reads the `written` slots, those two.
pub(super) fn equality_on<'a>(
    condition: &'a Expr,
    written: &[Slot],
    is_key: impl Fn(&Expr) -> bool,
) -> Option<(&'a Expr, &'a Expr)> {
    let (Op::Compare(Comparison::Equal), [left, right]) = (&condition.op, &condition.args[..])
    else {
        return None;
    };
    [(left, right), (right, left)]
        .into_iter()
        .find(|(key, probe)| {
            is_key(key)
                && key.reads_any(written)
                && !probe.reads_any(written)
                && !probe.is_volatile()
        })
}

/// How much a path narrows a small table. 0 when it is of no use.
fn score(path: &IndexPath) -> u32 {
    let index = &path.index;
    let equalities = path.prefix.iter().zip(&index.keys).map(|(value, key)| {
        let has_few_values = key.ty == Type::BOOL || key.ty.info().is_none();
        match (value.is_correlated(), has_few_values) {
            (true, _) => 40,
            (_, true) => 2,
            _ => 10,
        }
    });
    let rest = match &path.next {
        _ if path.is_one_key() && index.unique => 1000,
        _ if path.is_one_key() => 1,
        NextKey::Among(_) if index.unique && path.prefix.len() + 1 == index.keys.len() => 20,
        NextKey::Among(_) => 6,
        NextKey::Between(bounds) => 2 * bounds.iter().flatten().count() as u32,
        NextKey::Any | NextKey::Like(_) => 0,
    };
    equalities.sum::<u32>() + rest
}

/// By the rules for small tables.
fn best_path<'a>(
    scan: &Scan,
    conditions: impl Iterator<Item = &'a Expr>,
) -> Option<(u32, IndexPath)> {
    let restrictions = Vec::from_iter(conditions.filter_map(|it| plain_restriction(scan, it)));
    if restrictions.is_empty() {
        return None;
    }
    let indexes = scan.table.indexes.iter();
    let usable = indexes.filter(|index| index.has_entries() && index.predicate.is_none());
    let paths = usable.map(|index| path_through(scan, index, &restrictions).0);
    paths
        .map(|path| (score(&path), path))
        .filter(|(score, _)| *score > 0)
        .max_by_key(|(score, _)| *score)
}

/// Whether it depends on an outer row.
pub(super) fn is_correlated(access: &mut Access) -> bool {
    let mut is_correlated = false;
    access.for_each_expr(&mut |value| is_correlated |= value.is_correlated());
    is_correlated
}

/// How well an index narrows the table under `plan`, given these conditions.
pub(super) fn selectivity(plan: &Plan, conditions: &[&Expr]) -> u32 {
    match plan {
        Plan::Filter { input, .. } | Plan::Project { input, .. } => selectivity(input, conditions),
        Plan::Scan(scan) => best_path(scan, conditions.iter().copied()).map_or(0, |best| best.0),
        _ => 0,
    }
}

/// Whether a unique index lets at most one of the `written` rows meet the conditions.
pub(super) fn has_one_match(plan: &Plan, conditions: &[Expr], written: &[Slot]) -> bool {
    match plan {
        Plan::Filter { input, .. } | Plan::Project { input, .. } => {
            has_one_match(input, conditions, written)
        }
        Plan::Scan(scan) => best_path(scan, conditions.iter()).is_some_and(|(_, path)| {
            let may_wait = |it: &Constraint| it.deferrable && it.index() == Some(path.index.oid);
            path.is_one_row()
                && !path.prefix.iter().any(|it| it.reads_any(written))
                && !scan.table.constraints.iter().any(|it| may_wait(it))
        }),
        _ => false,
    }
}

/// Whether it can neither fail nor show a value to a function, so that it may precede a policy.
fn is_leakproof(condition: &Expr) -> bool {
    let is_plain = |arg: &Expr| match &arg.op {
        Op::Slot(_) | Op::Const(_) | Op::Parameter(_) => true,
        Op::Cast(_) => matches!(arg.args[0].op, Op::Const(_) | Op::Parameter(_)),
        _ => false,
    };
    matches!(
        condition.op,
        Op::Compare(_) | Op::Member { .. } | Op::IsNull { .. }
    ) && condition.args.iter().all(is_plain)
}

impl Planner<'_> {
    /// A scan may run for each of any number of outer rows. If no index serves its equality with
    /// those, one hash table does better than a wide range of some index for each of them.
    fn for_indexes<'a>(&mut self, scan: &Scan, conditions: &'a [Expr]) -> Vec<&'a Expr> {
        let slots = Vec::from_iter(scan.slots());
        let is_outer = |it: &Expr| it.reads(&mut |slot| !slots.contains(&slot));
        let is_link = |it: &Expr| {
            is_outer(it) && equality_on(it, &slots, |key| key.as_slot().is_some()).is_some()
        };
        let is_range = |it: &Expr| {
            is_outer(it) && matches!(it.op, Op::Compare(test) if test != Comparison::Equal)
        };
        let all = Vec::from_iter(conditions);
        if self.is_looked_up || !conditions.iter().any(is_link) || !conditions.iter().any(is_range)
        {
            return all;
        }
        let rest = Vec::from_iter(conditions.iter().filter(|it| !is_range(it)));
        let is_narrow = self.cheapest(scan, &all).cost < self.table_rows(&scan.table) / 10.0;
        match is_narrow || is_correlated(&mut self.cheapest(scan, &rest).access) {
            true => all,
            false => rest,
        }
    }

    fn choose_access(&mut self, scan: &mut Scan, conditions: &mut [Expr]) {
        let by_rule = best_path(scan, conditions.iter()).map(|best| best.1);
        let is_certain = by_rule.as_ref().is_some_and(IndexPath::is_one_row)
            && self.avoided == Avoided::default();
        let has_choice = !is_certain && !conditions.is_empty() && !scan.table.indexes.is_empty();
        if has_choice && self.is_large(&scan.table) {
            let usable = self.for_indexes(scan, conditions);
            let choice = self.cheapest(scan, &usable);
            let is_proven = |it: &Expr| choice.proven.iter().any(|own| std::ptr::eq(*own, it));
            let proven: Vec<bool> = conditions.iter().map(is_proven).collect();
            scan.access = match choice.access {
                Access::Whole => {
                    (self.text_range(scan, &usable, choice.cost)).unwrap_or(Access::Whole)
                }
                access => access,
            };
            if let Access::Bitmap(bitmap) = &mut scan.access
                && proven.contains(&true)
            {
                let flag = Expr::slot(*bitmap.is_proven.insert(self.new_slot()), Type::BOOL);
                for (condition, _) in conditions.iter_mut().zip(proven).filter(|it| it.1) {
                    *condition = Expr::predicate(Op::Or, vec![flag.clone(), condition.clone()]);
                }
            }
        } else if let Some(mut path) = by_rule {
            if path.is_one_key() {
                path.rows = RowReading::IfNeeded;
            }
            scan.access = Access::Index(Box::new(path));
        }
        if let Access::Index(path) = &mut scan.access
            && matches!(path.next, NextKey::Any)
            && path.prefix.iter().any(Expr::is_correlated)
            && !path.matches_null()
            && (path.index.keys[..path.prefix.len()].iter())
                .all(|key| key.source.column().is_some())
            && !self.avoided.hash_join
        {
            let rows = self.table_rows(&scan.table) as usize;
            path.patience = Some((LEAST_PATIENCE.max(rows / 3), self.new_hash_table()));
        }
    }

    /// Plans a source that has no input, under its conditions.
    pub(super) fn plan_access(
        &mut self,
        mut source: Plan,
        mut conditions: Vec<Expr>,
        goal: Option<&Goal>,
    ) -> Plan {
        conditions.sort_by_key(|condition| !is_leakproof(condition));
        let is_fixed = match &mut source {
            Plan::Scan(scan) => {
                self.choose_forms(scan, &mut conditions, goal);
                self.choose_access(scan, &mut conditions);
                !matches!(&scan.access, Access::Index(path) if path.is_one_row())
                    && !is_correlated(&mut scan.access)
            }
            Plan::Cte { depends, .. } => depends.is_empty(),
            _ => true,
        };
        if !is_fixed {
            return source.filter(conditions);
        }
        // The source gives the same rows for every outer row, so a hash table can stand for an index.
        let written = source.written();
        let is_outer = |it: &&Expr| it.reads(&mut |slot| !written.contains(&slot));
        let outer: Vec<Expr> = conditions.iter().filter(is_outer).cloned().collect();
        let (links, rest) = split_links(outer, &written);
        let (columns, computed): (Vec<_>, Vec<_>) = links
            .into_iter()
            .partition(|(key, _)| key.as_slot().is_some());
        let is_own = |it: &Expr| !it.reads(&mut |slot| !written.contains(&slot));
        let links = if columns.is_empty()
            && !computed.is_empty()
            && !conditions.iter().any(Expr::is_volatile)
        {
            // A computed key must not see a hidden row, so the policies go under it.
            source = source.filter(conditions.extract_if(.., |it| is_own(it)).collect());
            computed
        } else {
            columns
        };
        let band = super::join::band(&rest, &written);
        // Computed rows cost too much to make more than once.
        if !links.is_empty() || band.is_some() || matches!(source, Plan::Computed { .. }) {
            source = Plan::Hashed(Box::new(self.hashed(source, links, band)));
        }
        source.filter(conditions)
    }
}
