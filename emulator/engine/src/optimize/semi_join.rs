//! `x IN (SELECT y ...)` and `EXISTS (SELECT ... WHERE y = x)` keep the same rows. The first runs
//! its subquery once, and can lead to an index on `x`. The second runs it for each row, through an
//! index on `y`. On a large table, the cheaper one is used, whichever was written. So too for
//! `NOT EXISTS`, which is `(x IN (...)) IS NOT TRUE`, and for EXISTS within an OR, as where a
//! table has several policies.

use emulator_types::Type;

use super::Planner;
use super::access::is_correlated;
use super::estimate::{conjuncts, cost};
use super::goal::Goal;
use crate::plan::{Comparison, Expr, Op, Plan, Scan, Subquery, SubqueryKind};

/// Each change plans a subquery again, with all those within it.
const MOST_CHANGES: usize = 32;

/// A condition's column, and its subquery as a list that is yet to be planned.
#[derive(Clone)]
pub(super) struct Forms {
    column: Expr,
    list: Subquery,
}

/// Where such a test stands in a scan's condition.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Whole,
    Denied,
    WithinOr,
}

/// The subquery of a condition in either form.
fn subquery_of(condition: &Expr) -> Option<&Subquery> {
    let (holder, kind) = match &condition.op {
        Op::Member { rows: false } => (&condition.args[1], SubqueryKind::List),
        _ => (condition, SubqueryKind::Exists),
    };
    match &holder.op {
        Op::Subquery(subquery) if subquery.kind == kind && !subquery.volatile => Some(subquery),
        _ => None,
    }
}

/// What NOT denies, if that may be EXISTS.
fn denied_exists(condition: &Expr) -> Option<&Expr> {
    let denied = condition.args.first().filter(|_| condition.op == Op::Not);
    denied.filter(|it| matches!(it.op, Op::Subquery(_)))
}

/// For EXISTS, the one equality with the outer row: its position, and the outer and inner sides.
fn outer_equality<'e>(
    exists: &Subquery,
    conditions: &[&'e Expr],
) -> Option<(usize, &'e Expr, &'e Expr)> {
    let at = conditions
        .iter()
        .position(|it| it.reads_any(&exists.free))?;
    let (Op::Compare(Comparison::Equal), [left, right]) =
        (&conditions[at].op, &conditions[at].args[..])
    else {
        return None;
    };
    let is_outer = |side: &Expr| side.as_slot().is_some_and(|slot| exists.free == [slot]);
    let mut orders = [(at, left, right), (at, right, left)].into_iter();
    orders.find(|(_, outer, _)| is_outer(outer))
}

impl Forms {
    fn equality(&self) -> Expr {
        let sides = vec![self.list.output.clone(), self.column.clone()];
        Expr::predicate(Op::Compare(Comparison::Equal), sides)
    }

    fn as_member(&self) -> Expr {
        let list = Expr::new(
            Op::Subquery(self.list.clone().into()),
            Vec::new(),
            Type::ANYARRAY,
        );
        Expr::predicate(Op::Member { rows: false }, vec![self.column.clone(), list])
    }

    fn as_exists(&self) -> Expr {
        let exists = Subquery {
            kind: SubqueryKind::Exists,
            plan: self.list.plan.clone().filter(vec![self.equality()]),
            output: Expr::null(Type::BOOL),
            free: self.column.as_slot().into_iter().collect(),
            ..self.list.clone()
        };
        Expr::predicate(Op::Subquery(exists.into()), Vec::new())
    }
}

impl Planner<'_> {
    fn is_of_large(&mut self, column: &Expr) -> bool {
        (self.origin(column)).is_some_and(|(table, _)| self.is_large(&table))
    }

    /// Must see a condition before its subquery is planned.
    pub(super) fn note_forms(&mut self, condition: &Expr) {
        if matches!(condition.op, Op::And | Op::Or) {
            return condition.args.iter().for_each(|it| self.note_forms(it));
        }
        let forms = self.forms_of(denied_exists(condition).unwrap_or(condition));
        self.other_forms.extend(forms);
    }

    fn forms_of(&mut self, condition: &Expr) -> Option<Forms> {
        let subquery = subquery_of(condition)?;
        if let [column, _] = &condition.args[..] {
            return (subquery.free.is_empty() && self.is_of_large(column)).then(|| Forms {
                column: column.clone(),
                list: subquery.clone(),
            });
        }
        let Plan::Filter { input, conditions } = &subquery.plan else {
            return None;
        };
        let mut conditions = conjuncts(conditions);
        let (at, column, output) = outer_equality(subquery, &conditions)?;
        conditions.remove(at);
        let mut list = self.is_of_large(column).then(|| Subquery {
            kind: SubqueryKind::List,
            plan: input
                .clone()
                .filter(conditions.into_iter().cloned().collect()),
            output: output.clone(),
            free: Vec::new(),
            name: String::new(),
            ..*subquery
        })?;
        let column = column.clone();
        let free = list.plan.free_slots(std::slice::from_ref(output));
        free.is_empty().then_some(Forms { column, list })
    }

    /// Gives each such condition on a scan its cheaper form.
    pub(super) fn choose_forms(
        &mut self,
        scan: &Scan,
        conditions: &mut [Expr],
        goal: Option<&Goal>,
    ) {
        for at in 0..conditions.len() {
            let mut condition = std::mem::replace(&mut conditions[at], Expr::null(Type::BOOL));
            let others = conditions[..at].iter().chain(&conditions[at + 1..]);
            let place = denied_exists(&condition).map_or(Place::Whole, |_| Place::Denied);
            self.choose_form(scan, (&mut condition, place), &Vec::from_iter(others), goal);
            conditions[at] = condition;
        }
    }

    fn choose_form(
        &mut self,
        scan: &Scan,
        (condition, place): (&mut Expr, Place),
        others: &[&Expr],
        goal: Option<&Goal>,
    ) -> Option<()> {
        let written = match (&condition.op, place) {
            (Op::And | Op::Or, _) => {
                for arm in &mut condition.args {
                    self.choose_form(scan, (arm, Place::WithinOr), others, goal);
                }
                return None;
            }
            (Op::Member { .. }, Place::WithinOr) => return None,
            (_, Place::Denied) => &condition.args[0],
            _ => &*condition,
        };
        let id = subquery_of(written)?.id;
        let is_own = |it: &&Forms| {
            it.list.id == id
                && scan.is_read_by(&it.column)
                && (written.args.first()).is_none_or(|column| *column == it.column)
        };
        let mut forms = self.other_forms.iter().find(is_own)?.clone();
        let prefers_list = self.prefers_list(scan, others, (&mut forms, place), goal)?;
        if prefers_list != written.args.is_empty() || self.forms_changed == MOST_CHANGES {
            return None;
        }
        self.forms_changed += 1;
        *condition = match (prefers_list, place) {
            (true, Place::Denied) => {
                let is_not_true = Op::IsBool {
                    value: Some(true),
                    negated: true,
                };
                Expr::predicate(is_not_true, vec![forms.as_member()])
            }
            (true, _) => forms.as_member(),
            (false, _) => forms.as_exists(),
        };
        self.prepare(condition);
        Some(())
    }

    /// `None` for a scan that runs an unknown number of times.
    fn prefers_list(
        &mut self,
        scan: &Scan,
        others: &[&Expr],
        (forms, place): (&mut Forms, Place),
        goal: Option<&Goal>,
    ) -> Option<bool> {
        let mut without = self.cheapest(scan, others);
        if is_correlated(&mut without.access) {
            return None;
        }
        let (member, equality) = (forms.as_member(), forms.equality());
        let rows = self.table_rows(&scan.table) * self.share(others.iter().copied());
        let share = self.share([&member]);
        let kept = rows
            * if place == Place::Denied {
                (1.0 - share).max(0.1)
            } else {
                share
            };
        let part = match goal {
            Some(goal)
                if goal.keys.is_empty() || self.best_walk(scan, others, goal, kept).is_some() =>
            {
                self.part_wanted(goal, kept)
            }
            _ => 1.0,
        };
        let (each, is_narrowed) = self.run_cost(&mut forms.list.plan, vec![equality]);
        let probing = part * (without.cost + rows * each);
        let with = match place {
            Place::Whole => self.cheapest(scan, &[others, &[&member]].concat()).cost,
            _ => without.cost,
        };
        let list = self.run_cost(&mut forms.list.plan, Vec::new()).0;
        let listing =
            list + self.rows(&forms.list.plan) * cost::BUILD + with.min(part * without.cost);
        Some(!is_narrowed || listing < probing)
    }
}
