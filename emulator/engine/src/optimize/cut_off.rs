//! Top-N sorts whose order no index has, but where an index can rule out the rows beyond the
//! "cutoff", which is the key of the Nth row so far. These are sorts by distance from a vector, and
//! by text. The index that serves those serves a range of texts too.

use std::cmp::Ordering;

use emulator_types::{Metric, Type};

use super::Planner;
use super::estimate::cost;
use super::goal::Goal;
use super::order::driving_scan;
use super::restriction::{Restriction, Test, restriction};
use crate::plan::{
    Access, Alphabetical, Callee, Comparison, Direction, Expr, Nearest, NextKey, Op, Plan, Scan,
    Slot, SortKey,
};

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

    /// For a scan that leads to `given` rows in all. Gives the slot for the sort's cutoff.
    pub(super) fn walk_alphabetically(
        &mut self,
        scan: &mut Scan,
        conditions: &[&Expr],
        goal: &Goal,
        given: f64,
    ) -> Option<Slot> {
        let (text, direction) = &goal.keys[0];
        let (mut walk, rows) = self.alphabetical(scan, conditions, text)?;
        let walking = walking_cost(rows * (2.0 * self.part_wanted(goal, given)).min(1.0));
        let sorting = self.cheapest(scan, conditions).cost + given * cost::SORT;
        if direction.bytewise || (sorting < walking && !self.avoided.sort) {
            return None;
        }
        let cutoff = walk.cutoff;
        walk.direction = *direction;
        scan.access = Access::Alphabetical(walk);
        Some(cutoff)
    }

    /// For conditions that bound a text, if reading that range costs less than `most`.
    pub(super) fn text_range(
        &mut self,
        scan: &Scan,
        conditions: &[&Expr],
        most: f64,
    ) -> Option<Access> {
        let restrictions = conditions.iter().filter_map(|it| restriction(scan, it));
        let mut texts = restrictions.filter(|it| {
            matches!(it.subject.ty, Type::TEXT | Type::VARCHAR)
                && bound_on(it.subject, it).is_some()
        });
        texts.find_map(|it| {
            let (walk, rows) = self.alphabetical(scan, conditions, it.subject)?;
            (walking_cost(rows) < most).then_some(Access::Alphabetical(walk))
        })
    }

    /// The narrowest walk along an index of a text, and how many rows it has within its bounds.
    fn alphabetical(
        &mut self,
        scan: &Scan,
        conditions: &[&Expr],
        text: &Expr,
    ) -> Option<(Box<Alphabetical>, f64)> {
        if self.avoided.index_scan {
            return None;
        }
        let restrictions = Vec::from_iter(conditions.iter().filter_map(|it| restriction(scan, it)));
        let paths = self.paths(scan, conditions, &restrictions).into_iter();
        let by_text = paths.filter(|(path, ..)| {
            let (index, at) = (&path.index, path.prefix.len());
            (index.keys.get(at)).is_some_and(|it| matches!(it.ty, Type::TEXT | Type::VARCHAR))
                && scan.is_key(index, at, text)
                && matches!(path.next, NextKey::Any | NextKey::Between(_))
        });
        let (path, _, share) = by_text.min_by(|a, b| a.2.total_cmp(&b.2))?;
        let bounds = restrictions.iter().filter_map(|it| bound_on(text, it));
        let (used, bounds): (Vec<_>, Vec<_>) = bounds.unzip();
        let rows = self.table_rows(&scan.table) * share * self.share(used);
        let walk = Alphabetical {
            path,
            direction: Direction::default(),
            bounds,
            cutoff: self.new_slot(),
        };
        Some((Box::new(walk), rows))
    }
}

fn walking_cost(rows: f64) -> f64 {
    /// About how many times it starts on the index before it has the first row.
    const SEEKS: f64 = 60.0;
    SEEKS * cost::SEEK + rows * (cost::SEEK / 4.0 + cost::FETCH)
}

/// If a restriction bounds the text: its condition, and the bound as in [`Alphabetical::bounds`].
fn bound_on<'a>(text: &Expr, it: &Restriction<'a>) -> Option<(&'a Expr, (Expr, Ordering))> {
    let (Test::Compare(test) | Test::Row(test, _)) = it.test else {
        return None;
    };
    let side = match test {
        Comparison::Greater | Comparison::GreaterOrEqual => Ordering::Less,
        Comparison::Less | Comparison::LessOrEqual => Ordering::Greater,
        _ => return None,
    };
    let is_own = text.as_slot().is_some() && it.subject.as_slot() == text.as_slot();
    let is_collated = !it.subject.bytewise && !it.value.bytewise;
    (is_own && is_collated).then(|| (it.condition, (it.value.clone().into_owned(), side)))
}
