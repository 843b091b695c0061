//! How a scan reaches its rows. The conditions stay above it, so a path need only be a superset.

use std::mem::take;
use std::sync::Arc;

use emulator_types::{Type, key_is_ordered};

use super::Planner;
use super::join::split_links;
use crate::catalog::Index;
use crate::plan::{
    Comparison, Expr, IndexPath, JoinKind, Op, Plan, Scan, ScanOrder, Slot, SortKey,
};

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

/// What a condition says of one column, or of an expression over the row.
enum Test {
    Compare(Comparison),
    Member,
}

struct Restriction<'a> {
    subject: &'a Expr,
    test: Test,
    value: &'a Expr,
}

fn restriction<'a>(scan: &Scan, condition: &'a Expr) -> Option<Restriction<'a>> {
    let of = |subject: &'a Expr, test, value: &'a Expr| {
        let reads_row =
            |expr: &Expr| expr.reads(&mut |slot| scan.columns.iter().any(|it| it.1 == slot));
        (reads_row(subject) && !reads_row(value) && !value.is_volatile()).then_some(Restriction {
            subject,
            test,
            value,
        })
    };
    match (&condition.op, &condition.args[..]) {
        (Op::Compare(comparison), [left, right]) => of(left, Test::Compare(*comparison), right)
            .or_else(|| of(right, Test::Compare(comparison.mirrored()), left)),
        (Op::Member { rows: false }, [left, array]) => of(left, Test::Member, array),
        _ => None,
    }
}

fn usable_indexes(scan: &Scan) -> impl Iterator<Item = &Arc<Index>> {
    scan.table
        .indexes
        .iter()
        .filter(|index| index.has_entries() && index.predicate.is_none())
}

/// Whether `expr` is what the index holds at this position.
fn is_key(scan: &Scan, index: &Index, position: usize, expr: &Expr) -> bool {
    match index.keys[position].source.column() {
        Some(column) => expr
            .as_slot()
            .is_some_and(|slot| scan.columns.contains(&(column, slot))),
        None => scan
            .computed_keys
            .iter()
            .any(|key| key.index == index.oid && key.position == position && key.expr == *expr),
    }
}

/// The best path through one index, with a score that is 0 when the index is of no use.
fn path_through(scan: &Scan, index: &Arc<Index>, restrictions: &[Restriction]) -> (u32, IndexPath) {
    let mut path = whole_index(index);
    let mut score = 0;
    for (position, key) in index.keys.iter().enumerate() {
        let find = |test: fn(&Test) -> bool| {
            let on_key =
                |it: &&Restriction| test(&it.test) && is_key(scan, index, position, it.subject);
            let matching = restrictions.iter().filter(on_key);
            matching
                .max_by_key(|it| it.value.is_correlated())
                .map(|it| it.value.clone())
        };
        if let Some(value) = find(|test| matches!(test, Test::Compare(Comparison::Equal))) {
            let has_few_values = key.ty == Type::BOOL || key.ty.info().is_none();
            score += if value.is_correlated() {
                40
            } else if has_few_values {
                2
            } else {
                10
            };
            path.prefix.push(value);
            continue;
        }
        path.any_of = find(|test| matches!(test, Test::Member));
        if path.any_of.is_some() {
            score += if index.unique && path.prefix.len() + 1 == index.keys.len() {
                20
            } else {
                6
            };
        } else if key_is_ordered(key.ty) {
            use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
            path.lower = find(|test| matches!(test, Test::Compare(Greater | GreaterOrEqual)));
            path.upper = find(|test| matches!(test, Test::Compare(Less | LessOrEqual)));
            score += 2 * (u32::from(path.lower.is_some()) + u32::from(path.upper.is_some()));
        }
        return (score, path);
    }
    (score + if index.unique { 1000 } else { 1 }, path)
}

fn whole_index(index: &Arc<Index>) -> IndexPath {
    IndexPath {
        index: index.clone(),
        prefix: Vec::new(),
        any_of: None,
        lower: None,
        upper: None,
        order: ScanOrder::Stored,
    }
}

fn best_path<'a>(
    scan: &Scan,
    conditions: impl Iterator<Item = &'a Expr>,
) -> Option<(u32, IndexPath)> {
    let restrictions: Vec<_> = conditions.filter_map(|it| restriction(scan, it)).collect();
    if restrictions.is_empty() {
        return None;
    }
    let paths = usable_indexes(scan).map(|index| path_through(scan, index, &restrictions));
    paths
        .filter(|(score, _)| *score > 0)
        .max_by_key(|(score, _)| *score)
}

/// How well an index narrows the table under `plan`, given these conditions.
pub(super) fn selectivity(plan: &Plan, conditions: &[&Expr]) -> u32 {
    match plan {
        Plan::Filter { input, .. } | Plan::Project { input, .. } => selectivity(input, conditions),
        Plan::Scan(scan) => best_path(scan, conditions.iter().copied()).map_or(0, |best| best.0),
        _ => 0,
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

impl Planner {
    /// Plans a source that has no input, under its conditions.
    pub(super) fn plan_access(&mut self, mut source: Plan, mut conditions: Vec<Expr>) -> Plan {
        conditions.sort_by_key(|condition| !is_leakproof(condition));
        let written = source.written();
        let is_fixed = match &mut source {
            Plan::Scan(scan) => {
                scan.path = best_path(scan, conditions.iter()).map(|best| best.1);
                scan.path.as_ref().is_none_or(|path| {
                    let bounds = [&path.any_of, &path.lower, &path.upper];
                    let mut values = path.prefix.iter().chain(bounds.into_iter().flatten());
                    let is_one_row =
                        path.index.unique && path.prefix.len() == path.index.keys.len();
                    !is_one_row && !values.any(Expr::is_correlated)
                })
            }
            Plan::Cte { depends, .. } => depends.is_empty(),
            _ => true,
        };
        if !is_fixed {
            return source.filter(conditions);
        }
        // The source gives the same rows for every outer row, so a hash table can stand for an index.
        let (links, _) = split_links(conditions.clone(), &written);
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
        // Computed rows cost too much to make more than once.
        if !links.is_empty() || matches!(source, Plan::Computed { .. }) {
            source = Plan::Hashed(Box::new(self.hashed(source, links)));
        }
        source.filter(conditions)
    }
}

/// The scan whose order is the order of the plan's rows.
fn driving_scan(plan: &mut Plan) -> Option<&mut Scan> {
    match plan {
        Plan::Scan(scan) => Some(scan),
        Plan::Filter { input, .. } | Plan::Project { input, .. } => driving_scan(input),
        Plan::Join(join) if join.kind != JoinKind::Full => driving_scan(&mut join.left),
        _ => None,
    }
}

pub(super) fn allow_any_order(plan: &mut Plan) {
    if let Some(path) = driving_scan(plan).and_then(|scan| scan.path.as_mut())
        && path.order == ScanOrder::Stored
    {
        path.order = ScanOrder::Forward;
    }
}

/// Replaces a sort by a walk along an index, where one has that order.
pub(super) fn order_by_index(plan: &mut Plan) {
    match plan {
        Plan::Project { input, .. } => order_by_index(input),
        Plan::LockRows(lock) => order_by_index(&mut lock.input),
        Plan::Sort { input, keys, .. } => {
            let Some(scan) = driving_scan(input) else {
                return;
            };
            let paths = match &scan.path {
                Some(path) => vec![path.clone()],
                None => usable_indexes(scan).map(whole_index).collect(),
            };
            if let Some(mut path) = paths.into_iter().find(|path| gives_order(scan, path, keys)) {
                let descending = keys[0].direction.descending;
                path.order = if descending {
                    ScanOrder::Backward
                } else {
                    ScanOrder::Forward
                };
                scan.path = Some(path);
                *plan = take(input);
            }
        }
        _ => {}
    }
}

fn gives_order(scan: &Scan, path: &IndexPath, keys: &[SortKey]) -> bool {
    let remaining = &path.index.keys[path.prefix.len()..];
    let descending = keys[0].direction.descending;
    path.any_of.is_none()
        && keys.len() <= remaining.len()
        && keys.iter().zip(remaining).all(|(key, indexed)| {
            indexed.source.column().is_some_and(|column| {
                scan.columns.contains(&(column, key.slot))
                    && key_is_ordered(indexed.ty)
                    && key.direction.descending == descending
                    && (key.direction.nulls_first == descending
                        || scan.table.columns[column].not_null)
            })
        })
}
