//! The plan of INSERT, UPDATE, DELETE and MERGE.

use std::sync::Arc;

use super::{Expr, Guard, Plan, Recheck, Slot};
use crate::catalog::{Oid, Relation, TriggerEvent};

/// For each row of `source`, does what the first clause that applies says, and gives the row
/// that it wrote.
#[derive(Clone, Debug)]
pub struct Modify {
    /// A table, or a view with INSTEAD OF triggers.
    pub relation: Arc<Relation>,
    pub source: Plan,
    pub recheck: Recheck,
    /// Null where a MERGE found no row, and in a view.
    pub row_id: Slot,
    /// By column position, the row as it is.
    pub old: Vec<Slot>,
    /// By column position, the row as written. For a delete, the row that went.
    pub new: Vec<Slot>,
    /// 1 if the row was written by ON CONFLICT DO UPDATE, and else 0.
    pub conflicted: Slot,
    /// The identifier of the row in `new`.
    pub written_id: Slot,
    pub clauses: Vec<Clause>,
    /// Where a MERGE puts the name of each action.
    pub merge_action: Option<Slot>,
    /// Whether its rows are the statement's count, and not those of a WITH query.
    pub counted: bool,
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub condition: Option<Expr>,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    Insert(Insert),
    Update(Update),
    /// With what the row must satisfy.
    Delete(Vec<RowCheck>),
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Insert {
    /// By column position.
    pub values: Vec<Expr>,
    pub checks: Vec<RowCheck>,
    pub conflict: Option<Box<Conflict>>,
}

#[derive(Clone, Debug, Default)]
pub struct Update {
    /// Values that several assignments read, as in `SET (a, b) = (SELECT ...)`.
    pub shared: Vec<(Slot, Expr)>,
    /// Column positions and their new values.
    pub values: Vec<(usize, Expr)>,
    /// Of the old row, where policies could not filter it.
    pub guards: Vec<RowCheck>,
    pub checks: Vec<RowCheck>,
}

/// `ON CONFLICT`.
#[derive(Clone, Debug)]
pub struct Conflict {
    /// Indexes. None means any.
    pub arbiters: Vec<Oid>,
    pub excluded: Vec<Slot>,
    pub condition: Option<Expr>,
    pub update: Option<Update>,
}

/// A condition whose failure is an error.
#[derive(Clone, Debug)]
pub struct RowCheck {
    pub condition: Expr,
    pub rule: Rule,
}

#[derive(Clone, Debug)]
pub enum Rule {
    /// The permissive policies together, or the restrictive one with this name.
    Policy { guard: Guard, name: Option<String> },
    /// The `WITH CHECK OPTION` of the view with this name.
    View(String),
}

impl Modify {
    /// Every update that it may make.
    pub fn updates(&self) -> impl Iterator<Item = &Update> {
        self.clauses
            .iter()
            .filter_map(|clause| match &clause.action {
                Action::Update(update) => Some(update),
                Action::Insert(insert) => insert.conflict.as_ref()?.update.as_ref(),
                Action::Delete(_) | Action::Nothing => None,
            })
    }

    /// The kinds of write that it may make, in the order of their statement triggers.
    pub fn events(&self) -> Vec<TriggerEvent> {
        let has = |test: fn(&Action) -> bool| self.clauses.iter().any(|it| test(&it.action));
        let events = [
            (
                TriggerEvent::Insert,
                has(|action| matches!(action, Action::Insert(_))),
            ),
            (TriggerEvent::Update, self.updates().next().is_some()),
            (
                TriggerEvent::Delete,
                has(|action| matches!(action, Action::Delete(_))),
            ),
        ];
        events
            .into_iter()
            .filter_map(|(event, made)| made.then_some(event))
            .collect()
    }

    pub(super) fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.recheck.for_each_expr(visit);
        for clause in &mut self.clauses {
            clause.condition.iter_mut().for_each(&mut *visit);
            match &mut clause.action {
                Action::Insert(insert) => {
                    insert.values.iter_mut().for_each(&mut *visit);
                    visit_checks(&mut insert.checks, visit);
                    if let Some(conflict) = &mut insert.conflict {
                        conflict.condition.iter_mut().for_each(&mut *visit);
                        conflict
                            .update
                            .iter_mut()
                            .for_each(|update| update.for_each_expr(visit));
                    }
                }
                Action::Update(update) => update.for_each_expr(visit),
                Action::Delete(guards) => visit_checks(guards, visit),
                Action::Nothing => {}
            }
        }
    }
}

impl Update {
    fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        let values = self.shared.iter_mut().chain(&mut self.values);
        values.for_each(|(_, value)| visit(value));
        visit_checks(&mut self.guards, visit);
        visit_checks(&mut self.checks, visit);
    }
}

fn visit_checks(checks: &mut [RowCheck], visit: &mut dyn FnMut(&mut Expr)) {
    checks
        .iter_mut()
        .for_each(|check| visit(&mut check.condition));
}
