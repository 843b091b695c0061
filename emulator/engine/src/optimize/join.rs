//! Join order, and how each inner side finds its rows.

use std::mem::take;

use emulator_types::key_is_ordered;

use super::Planner;
use super::access::{equality_on, has_one_match, selectivity};
use super::goal::Goal;
use super::join_order::{Member, Method};
use super::pushdown::{is_movable, see_through, split_independent};
use crate::plan::{Callee, Comparison, Expr, Hashed, Join, JoinKind, Op, Plan, Slot};

impl Planner<'_> {
    pub(super) fn plan_join(
        &mut self,
        mut plan: Plan,
        conditions: Vec<Expr>,
        goal: Option<Goal>,
    ) -> Plan {
        let is_costed = self.reads_large(&mut plan);
        if is_costed {
            make_inner(
                &mut plan,
                &mut conditions.iter().flat_map(required_slots).collect(),
            );
        }
        let mut join = match plan {
            Plan::Join(join) if join.kind != JoinKind::Inner => join,
            inner => return self.plan_inner_joins(inner, conditions, goal, is_costed),
        };
        if join.kind == JoinKind::Full {
            join.left = self.push_down(take(&mut join.left), Vec::new(), None);
            join.right = self.push_down(take(&mut join.right), Vec::new(), None);
            let mut on = Vec::new();
            join.conditions
                .drain(..)
                .for_each(|condition| condition.conjuncts(&mut on));
            (join.links, join.conditions) = split_links(on, &join.right.written());
            return Plan::Join(join).filter(conditions);
        }
        let (below, above) = split_independent(conditions, &join.right.written());
        let mut on = Vec::new();
        join.conditions
            .drain(..)
            .for_each(|condition| condition.conjuncts(&mut on));
        let is_limited = goal.is_some();
        let mut left = self.push_down(take(&mut join.left), below, goal);
        let method = match is_costed {
            true => self.outer_join_method(&mut left, &mut join.right, &on, is_limited),
            false => Method::ByRule,
        };
        let written = join.right.written();
        let is_removable = is_costed && has_one_match(&join.right, &on, &written);
        let mut joined = self.attach(left, (JoinKind::Left, method), take(&mut join.right), on);
        if let Plan::Join(join) = &mut joined {
            join.is_removable = is_removable && !join.right.is_volatile();
        }
        joined.filter(above)
    }

    /// By rule, it starts from the most selective input, and then takes one that is linked to it.
    fn plan_inner_joins(
        &mut self,
        plan: Plan,
        outer_conditions: Vec<Expr>,
        mut goal: Option<Goal>,
        is_costed: bool,
    ) -> Plan {
        let (mut members, mut conditions) = (Vec::new(), Vec::new());
        flatten(plan, &mut members, &mut conditions);
        conditions.extend(outer_conditions);
        let late = take_late_outputs(&mut members, &mut conditions);
        let (mut pending, mut last) = split_independent(conditions, &[]);
        last.splice(..0, pending.extract_if(.., |it| prints_definition(it)));
        let mut joined: Option<Plan> = None;
        let order = is_costed.then(|| self.order_by_cost(&mut members, &pending, goal.as_ref()));
        let mut methods = order.flatten().unwrap_or_default().into_iter();
        while !members.is_empty() {
            let (chosen, method) = match methods.next() {
                Some(method) => (0, method),
                None => (
                    choose_next(&mut members, &pending, joined.is_none()),
                    Method::ByRule,
                ),
            };
            let next = members.remove(chosen);
            let later: Vec<Slot> = members.iter().flat_map(|it| it.written.clone()).collect();
            let ready;
            (ready, pending) = split_independent(pending, &later);
            joined = Some(match joined {
                None => self.push_down(next.plan, ready, goal.take()),
                Some(left) => self.attach(left, (JoinKind::Inner, method), next.plan, ready),
            });
        }
        let plan = joined.unwrap_or_default().filter(last);
        late.into_iter().rfold(plan, Plan::project)
    }

    /// Joins `right` to a planned `left`, by look-up or through a hash table.
    fn attach(
        &mut self,
        mut left: Plan,
        (kind, method): (JoinKind, Method),
        mut right: Plan,
        conditions: Vec<Expr>,
    ) -> Plan {
        let (left_slots, free) = (left.written(), right.free_slots(&[]));
        let is_lateral = free.iter().any(|slot| left_slots.contains(slot));
        let mut forget = None;
        let looks_up = match method {
            Method::ByRule => can_look_up(&mut right, &conditions, &left_slots),
            method => method == Method::LookUp,
        };
        if is_lateral || looks_up {
            let outer = std::mem::replace(&mut self.is_looked_up, method == Method::LookUp);
            right = self.push_down(right, conditions, None);
            self.is_looked_up = outer;
        } else {
            let (local, links) = split_independent(conditions, &left_slots);
            let is_shaped = !free.is_empty() || {
                let written = right.written();
                local
                    .iter()
                    .any(|it| it.reads(&mut |slot| !written.contains(&slot)))
            };
            let (links, rest) = split_links(links, &right.written());
            let band = band(&rest, &right.written());
            let input = self.push_down(right, local, None);
            let hashed = self.hashed(input, links, band);
            forget = is_shaped.then_some(hashed.cache);
            right = Plan::Hashed(Box::new(hashed)).filter(rest);
        }
        Plan::Join(Box::new(Join {
            kind,
            left,
            right,
            conditions: Vec::new(),
            links: Vec::new(),
            left_slots: Vec::new(),
            right_slots: Vec::new(),
            forget,
            is_removable: false,
        }))
    }

    pub(super) fn hashed(
        &mut self,
        input: Plan,
        links: Vec<(Expr, Expr)>,
        band: Option<[(Expr, Expr); 2]>,
    ) -> Hashed {
        let (keys, probes) = links.into_iter().unzip();
        Hashed {
            input,
            keys,
            probes,
            carried: Vec::new(),
            cache: self.new_hash_table(),
            band,
        }
    }
}

/// Splits off the equalities between the `written` slots alone and other slots: each key and probe.
pub(super) fn split_links(
    conditions: Vec<Expr>,
    written: &[Slot],
) -> (Vec<(Expr, Expr)>, Vec<Expr>) {
    let is_key =
        |side: &Expr| !side.is_volatile() && !side.reads(&mut |slot| !written.contains(&slot));
    let (mut links, mut rest) = (Vec::new(), Vec::new());
    for condition in conditions {
        match equality_on(&condition, written, is_key).filter(|(_, probe)| probe.is_correlated()) {
            Some((key, probe)) => links.push((key.clone(), probe.clone())),
            None => rest.push(condition),
        }
    }
    (links, rest)
}

/// An upper and a lower bound that other slots put on the `written` ones, as [`Hashed::band`].
pub(super) fn band(conditions: &[Expr], written: &[Slot]) -> Option<[(Expr, Expr); 2]> {
    use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
    // A key is computed for rows that a policy hides, so nothing of the user's may see it.
    let is_plain = |side: &Expr| {
        let is_foreign = &mut |part: &Expr| match &part.op {
            Op::Call(call) => !matches!(call.callee, Callee::Builtin(_)),
            Op::Cast(_) => part.ty.info().is_none(),
            op => matches!(op, Op::Subquery(_)),
        };
        key_is_ordered(side.ty)
            && side.is_correlated()
            && !side.is_volatile()
            && !side.any(is_foreign)
    };
    let find = |wanted: [Comparison; 2]| {
        conditions.iter().find_map(|condition| {
            let (Op::Compare(test), [left, right]) = (&condition.op, &condition.args[..]) else {
                return None;
            };
            let orders = [(left, *test, right), (right, test.mirrored(), left)];
            let (key, _, probe) = orders.into_iter().find(|(key, test, probe)| {
                wanted.contains(test)
                    && is_plain(key)
                    && is_plain(probe)
                    && !key.reads(&mut |slot| !written.contains(&slot))
                    && !probe.reads_any(written)
            })?;
            Some((key.clone(), probe.clone()))
        })
    };
    Some([find([Less, LessOrEqual])?, find([Greater, GreaterOrEqual])?])
}

/// Slots that are not null in any row that a condition keeps.
fn required_slots(condition: &Expr) -> Vec<Slot> {
    let operands = match &condition.op {
        Op::And => return condition.args.iter().flat_map(required_slots).collect(),
        Op::Slot(slot) => return vec![*slot],
        Op::Compare(_) | Op::IsNull { negated: true } => &condition.args[..],
        Op::Member { rows: false } => &condition.args[..1],
        Op::Call(call) if matches!(call.callee, Callee::Builtin(it) if it.strict) => {
            &condition.args
        }
        _ => &[],
    };
    operands.iter().filter_map(Expr::as_slot).collect()
}

/// Makes an inner join of each left join whose rows with no match would be dropped anyway.
fn make_inner(plan: &mut Plan, required: &mut Vec<Slot>) {
    let Plan::Join(join) = plan else { return };
    if join.kind == JoinKind::Left && join.right.written().iter().any(|it| required.contains(it)) {
        join.kind = JoinKind::Inner;
    }
    if join.kind == JoinKind::Inner {
        required.extend(join.conditions.iter().flat_map(required_slots));
        make_inner(&mut join.right, required);
    }
    if join.kind != JoinKind::Full {
        make_inner(&mut join.left, required);
    }
}

/// Whether a condition calls `pg_get_constraintdef` or its kin, which cost far more than a join.
fn prints_definition(condition: &Expr) -> bool {
    condition.any(&mut |expr| {
        matches!(&expr.op, Op::Call(call) if call.callee.name().starts_with("pg_get_") && call.callee.name().ends_with("def"))
    })
}

fn flatten(mut plan: Plan, members: &mut Vec<Member>, conditions: &mut Vec<Expr>) {
    match plan {
        Plan::Join(join) if join.kind == JoinKind::Inner => {
            flatten(join.left, members, conditions);
            flatten(join.right, members, conditions);
            join.conditions
                .into_iter()
                .for_each(|condition| condition.conjuncts(conditions));
        }
        _ => members.push(Member {
            written: plan.written(),
            free: plan.free_slots(&[]),
            plan,
        }),
    }
}

/// Takes out the computed columns of subqueries and views that the join itself does not read. As
/// in Postgres, they are computed for the rows that it keeps, and so cannot fail on the others.
/// Each projection may read those after it.
fn take_late_outputs(members: &mut [Member], conditions: &mut [Expr]) -> Vec<Vec<(Slot, Expr)>> {
    let read: Vec<Slot> = members.iter().flat_map(|it| it.free.clone()).collect();
    let mut late = Vec::new();
    for member in members {
        let mut plan = &mut member.plan;
        // Those that an output which stays may read.
        let mut needed = read.clone();
        while let Plan::Project { input, outputs } = plan {
            let copies: Vec<_> = outputs
                .iter()
                .filter(|it| it.1.as_slot().is_some())
                .cloned()
                .collect();
            for condition in conditions.iter_mut() {
                see_through(condition, &copies);
                condition.collect_slots(&mut needed);
            }
            let moved: Vec<_> = outputs
                .extract_if(.., |(slot, expr)| {
                    !needed.contains(slot) && is_movable(expr)
                })
                .collect();
            member
                .written
                .retain(|slot| moved.iter().all(|it| it.0 != *slot));
            late.push(moved);
            outputs
                .iter()
                .for_each(|(_, expr)| expr.collect_slots(&mut needed));
            plan = input;
        }
    }
    late
}

/// The position of the member to join next. Ties go to the one that was written first.
fn choose_next(members: &mut [Member], conditions: &[Expr], is_first: bool) -> usize {
    let waiting: Vec<Slot> = members.iter().flat_map(|it| it.written.clone()).collect();
    let mut best = (0, None);
    for (position, member) in members.iter_mut().enumerate() {
        if member.free.iter().any(|slot| waiting.contains(slot)) {
            continue;
        }
        let is_other = |slot: Slot| waiting.contains(&slot) && !member.written.contains(&slot);
        let is_ready = |it: &&Expr| it.reads_any(&member.written) && !it.reads(&mut { is_other });
        let ready: Vec<&Expr> = conditions.iter().filter(is_ready).collect();
        let is_linked = ready
            .iter()
            .any(|it| it.reads(&mut |slot| !waiting.contains(&slot)));
        let score = match &mut member.plan {
            Plan::Cte { working: true, .. } => u32::MAX,
            plan if is_first => selectivity(plan, &ready),
            _ => u32::from(is_linked || !member.free.is_empty()),
        };
        if Some(score) > best.1 {
            best = (position, Some(score));
        }
    }
    best.0
}

/// Whether an equality with the left side names a column of a table that `right` merely filters.
fn can_look_up(right: &mut Plan, conditions: &[Expr], left: &[Slot]) -> bool {
    match right {
        Plan::Filter { input, .. } | Plan::Project { input, .. } => {
            can_look_up(input, conditions, left)
        }
        Plan::Scan(_) => {
            let written = right.written();
            conditions.iter().any(|condition| {
                let sides = equality_on(condition, &written, |side| side.as_slot().is_some());
                sides.is_some_and(|(_, probe)| probe.reads_any(left))
            })
        }
        _ => false,
    }
}
