//! What a LIMIT asks of the plan below it.

use emulator_types::Type;

use super::Planner;
use super::pushdown::{is_movable, see_through};
use crate::plan::{Direction, Expr, Limit, Plan, Slot, SortKey};

/// Only the first rows, in the order of these keys if there are any.
#[derive(Clone)]
pub(super) struct Goal {
    pub keys: Vec<(Expr, Direction)>,
    count: Expr,
    offset: Option<Expr>,
    /// If there are any, the limit counts the distinct values of these, and not rows.
    groups: Vec<Expr>,
    /// No other row can reach the result or have an effect. Otherwise the goal is only a hint.
    pub is_exact: bool,
}

fn reads(slot: &Slot) -> Expr {
    Expr::slot(*slot, Type::UNKNOWN)
}

impl Goal {
    /// What is wanted of a node's input.
    pub fn below(plan: &Plan, goal: Option<Self>) -> Option<Self> {
        match (plan, goal) {
            (Plan::Limit(limit), _) => Some(Self {
                keys: Vec::new(),
                count: limit.count.clone()?,
                offset: limit.offset.clone(),
                groups: Vec::new(),
                is_exact: limit.ties.is_empty()
                    && limit.count.iter().chain(&limit.offset).all(is_movable),
            }),
            (Plan::Sort { keys, .. }, Some(goal)) if goal.keys.is_empty() => {
                let key = |key: &SortKey| (reads(&key.slot), key.direction);
                Some(goal.in_order(keys.iter().map(key).collect()))
            }
            (Plan::Project { outputs, .. }, Some(mut goal)) => {
                let keys = goal.keys.iter_mut().map(|it| &mut it.0);
                (keys.chain(&mut goal.groups)).for_each(|key| see_through(key, outputs));
                goal.is_exact &= !outputs.iter().any(|it| it.1.is_volatile());
                Some(goal)
            }
            (Plan::Distinct { keys, .. }, Some(goal)) if goal.keys.is_empty() => {
                Some(goal.over_groups(keys))
            }
            (Plan::Aggregate(aggregate), Some(mut goal)) if aggregate.sets.len() == 1 => {
                let mut same_in_group = aggregate.keys.iter().chain(&aggregate.dependents);
                let first = goal.keys.first()?.0.as_slot()?;
                same_in_group.find(|it| **it == first)?;
                goal.keys.truncate(1);
                Some(goal.over_groups(&aggregate.keys))
            }
            (Plan::LockRows(_) | Plan::Filter { .. } | Plan::Join(_), goal) => goal.map(Self::hint),
            _ => None,
        }
    }

    pub fn hint(self) -> Self {
        let is_exact = false;
        Self { is_exact, ..self }
    }

    pub fn in_order(&self, keys: Vec<(Expr, Direction)>) -> Self {
        Self {
            keys,
            ..self.clone()
        }
    }

    fn over_groups(self, keys: &[Slot]) -> Self {
        let groups = keys.iter().map(reads).collect();
        Self { groups, ..self }.hint()
    }

    /// The rows that it needs of a plan which gives them in its order.
    pub fn limit(&self, input: Plan, ties: Vec<Slot>) -> Plan {
        Plan::Limit(Box::new(Limit {
            input,
            count: Some(self.count.clone()),
            offset: self.offset.clone(),
            gives_skipped: true,
            ties,
        }))
    }
}

impl Planner<'_> {
    /// The fraction of `given` rows that a goal asks for, with the parameters at hand.
    pub(super) fn part_wanted(&mut self, goal: &Goal, given: f64) -> f64 {
        const GUESS: f64 = 100.0;
        let mut number = |it| match self.present_value(it) {
            Some(value) => value.as_int().map(|it| it as f64),
            None => Some(GUESS),
        };
        // A null limit is none.
        let Some(count) = number(&goal.count) else {
            return 1.0;
        };
        let wanted = count + goal.offset.as_ref().and_then(number).unwrap_or(0.0);
        let groups = goal.groups.iter().map(|it| self.distinct(it));
        let counted = groups.reduce(|a, b| a * b).unwrap_or(given);
        (wanted / given.min(counted)).min(1.0)
    }
}
