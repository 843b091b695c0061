//! Checks and triggers that wait for the commit, and SET CONSTRAINTS.

use emulator_syntax::ast::QualifiedName;
use emulator_types::{Result, bail};

use super::queue::{Action, Pending, Queue};
use super::{Event, WriteState};
use crate::catalog::{Catalog, Oid, ReferentialAction};
use crate::execute::Runtime;

/// What the transaction has put off. Both lists only grow, so a savepoint is their lengths.
#[derive(Default)]
pub(super) struct Deferred {
    /// Each with whether it has been run.
    pending: Vec<(Pending, bool)>,
    /// The positions in `pending` of those that have been run, in order.
    ran: Vec<usize>,
    /// Each SET CONSTRAINTS: the constraint, or `None` for all, and whether it is deferred.
    modes: Vec<(Option<Oid>, bool)>,
}

/// The state of what is deferred, at a savepoint.
#[derive(Clone, Copy)]
pub(crate) struct DeferredMark([usize; 3]);

impl WriteState {
    pub fn has_deferred(&self) -> bool {
        self.deferred.pending.len() > self.deferred.ran.len()
    }

    /// Whether no trigger is running or waiting.
    pub fn is_idle(&self) -> bool {
        self.triggered.is_empty() && !self.has_deferred()
    }

    /// Whether a check or a trigger for a row of this table waits for the commit.
    pub fn has_deferred_on(&self, table: Oid) -> bool {
        (self.deferred.pending.iter()).any(|(it, ran)| !ran && it.row.table == table)
    }

    /// How many have been put off in the transaction.
    pub fn deferred_count(&self) -> usize {
        self.deferred.pending.len()
    }

    pub fn mark(&self) -> DeferredMark {
        let Deferred {
            pending,
            ran,
            modes,
        } = &self.deferred;
        DeferredMark([pending.len(), ran.len(), modes.len()])
    }

    /// Goes back to a savepoint.
    pub fn undo(&mut self, DeferredMark([pending, ran, modes]): DeferredMark) {
        let deferred = &mut self.deferred;
        for position in deferred.ran.drain(ran.min(deferred.ran.len())..) {
            deferred.pending[position].1 = false;
        }
        deferred.pending.truncate(pending);
        deferred.modes.truncate(modes);
        self.forget_lookups();
    }
}

/// The deferrable constraint behind an action, and whether it starts out deferred.
fn deferrable(catalog: &Catalog, pending: &Pending) -> Option<(Oid, bool)> {
    let constraint = match &pending.action {
        Action::Trigger(trigger) => {
            return trigger
                .deferrable
                .then_some((trigger.oid, trigger.initially_deferred));
        }
        Action::CheckReference(constraint) => catalog.constraint(*constraint)?.1,
        Action::Recheck(index) => catalog.parent(*index)?.index_constraint(*index)?,
        Action::KeyGone(constraint) => {
            let (_, constraint) = catalog.constraint(*constraint)?;
            let key = constraint.foreign_key()?;
            let action = if pending.row.event == Event::Update {
                key.on_update
            } else {
                key.on_delete
            };
            (action == ReferentialAction::NoAction).then_some(constraint)?
        }
    };
    constraint
        .deferrable
        .then_some((constraint.oid, constraint.initially_deferred))
}

fn is_deferred(session: &dyn Runtime, pending: &Pending) -> bool {
    deferrable(session.catalog(), pending).is_some_and(|(constraint, initially)| {
        let mut modes = session.state().writes.deferred.modes.iter();
        modes
            .rfind(|(named, _)| named.is_none_or(|named| named == constraint))
            .map_or(initially, |mode| mode.1)
    })
}

/// Keeps an action for the commit, or gives it back if it is due now.
pub(super) fn defer(session: &mut dyn Runtime, pending: Pending) -> Option<Pending> {
    if !is_deferred(session, &pending) {
        return Some(pending);
    }
    session
        .state_mut()
        .writes
        .deferred
        .pending
        .push((pending, false));
    None
}

/// Runs what is no longer deferred; with `all`, everything.
pub(crate) fn run_deferred(session: &mut dyn Runtime, all: bool) -> Result<()> {
    if all {
        session
            .state_mut()
            .writes
            .deferred
            .modes
            .push((None, false));
    }
    let waiting = session.state().writes.deferred.pending.iter().enumerate();
    let due: Vec<_> = waiting
        .filter(|(_, (pending, ran))| !ran && !is_deferred(session, pending))
        .map(|(at, _)| at)
        .collect();
    let deferred = &mut session.state_mut().writes.deferred;
    deferred.ran.extend(&due);
    let queue = Queue::of(due.into_iter().map(|position| {
        deferred.pending[position].1 = true;
        deferred.pending[position].0.clone()
    }));
    queue.run(session)
}

/// `SET CONSTRAINTS`. No names means all.
pub(crate) fn set_constraints(
    session: &mut dyn Runtime,
    names: &[QualifiedName],
    deferred: bool,
) -> Result<()> {
    let mut constraints = Vec::from_iter(names.is_empty().then_some(None));
    for name in names {
        constraints.extend(
            find_constraints(session, name, deferred)?
                .into_iter()
                .map(Some),
        );
    }
    session.state_mut().writes.deferred.modes.extend(
        constraints
            .into_iter()
            .map(|constraint| (constraint, deferred)),
    );
    run_deferred(session, false)
}

/// The constraints and constraint triggers of that name in the first schema that has any.
fn find_constraints(
    session: &dyn Runtime,
    name: &QualifiedName,
    to_defer: bool,
) -> Result<Vec<Oid>> {
    let catalog = session.catalog();
    let schemas = match &name.schema {
        Some(schema) => Vec::from_iter(catalog.schema_named(schema).map(|schema| schema.oid)),
        None => session.search_path().schemas.clone(),
    };
    for schema in schemas {
        let mut found = Vec::new();
        for table in catalog.relations().filter(|table| table.schema == schema) {
            found.extend(
                table
                    .constraint_named(&name.name)
                    .map(|constraint| (constraint.oid, constraint.deferrable)),
            );
            let triggers = table
                .triggers
                .iter()
                .filter(|trigger| trigger.is_constraint && trigger.name == name.name);
            found.extend(triggers.map(|trigger| (trigger.oid, trigger.deferrable)));
        }
        if to_defer && found.iter().any(|(_, deferrable)| !deferrable) {
            bail!(
                WRONG_OBJECT_TYPE,
                "constraint \"{}\" is not deferrable",
                name.name
            );
        }
        if !found.is_empty() {
            return Ok(found.into_iter().map(|(oid, _)| oid).collect());
        }
    }
    bail!(
        UNDEFINED_OBJECT,
        "constraint \"{}\" does not exist",
        name.name
    )
}
