//! What must follow a statement's writes, in Postgres's order.
//!
//! A foreign key's action adds its own rows to the end of the same queue, so a cascade of any
//! length runs without recursion.

use std::collections::VecDeque;
use std::sync::Arc;

use emulator_types::{Result, Value};

use super::deferred::defer;
use super::foreign_keys::{Link, is_unchanged};
use super::triggers::{Occasion, fire_for_statement, triggers_of};
use super::{Event, Lineage, Timing, TransitionTable, conflicts};
use crate::catalog::{Oid, Relation, Trigger};
use crate::execute::Runtime;
use crate::outcome::Row;
use crate::store::RowId;

/// Postgres enforces foreign keys with triggers whose names start so, and fires triggers by name.
const CONSTRAINT_TRIGGERS: &str = "RI_ConstraintTrigger";

/// The versions of a row before and after a write.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub old: Option<(RowId, &'a [Value])>,
    pub new: Option<(RowId, &'a [Value])>,
}

impl Written<'_> {
    pub fn event(&self) -> Event {
        match (self.old, self.new) {
            (None, _) => Event::Insert,
            (Some(_), Some(_)) => Event::Update,
            (Some(_), None) => Event::Delete,
        }
    }
}

/// What is to be done about a written row.
#[derive(Clone)]
pub(super) enum Action {
    Trigger(Arc<Trigger>),
    /// The row's foreign key must have a referenced row.
    CheckReference(Oid),
    /// The key that this foreign key refers to has changed or gone.
    KeyGone(Oid),
    /// The row conflicted on this deferrable index.
    Recheck(Oid),
}

/// A written row, kept for its actions.
pub(super) struct Versions {
    pub table: Oid,
    pub event: Event,
    old: Option<Row>,
    new: Option<(RowId, Row)>,
}

/// An action that is still to be done.
#[derive(Clone)]
pub(super) struct Pending {
    pub action: Action,
    pub row: Arc<Versions>,
}

/// One kind of write to one table, for its statement triggers and transition tables.
struct Statement {
    table: Arc<Relation>,
    event: Event,
    assigned: Vec<usize>,
    /// The old and the new rows, if a trigger wants them.
    transitions: Option<[Arc<Vec<Row>>; 2]>,
    /// How often its AFTER triggers are in the queue. Only the last time counts.
    queued: usize,
}

enum Item {
    Row(Pending),
    /// An index into `statements`.
    AfterStatement(usize),
}

/// The follow-up work of one statement.
#[derive(Default)]
pub(super) struct Queue {
    items: VecDeque<Item>,
    /// Only for tables that have triggers.
    statements: Vec<Statement>,
    /// In ascending order, while only one table has been written.
    written: Vec<RowId>,
    /// The writes for which another part of the statement has fired BEFORE STATEMENT triggers.
    begun_elsewhere: Vec<(Oid, Event)>,
    /// Where the row that is added next was, if it changes partition.
    moved_from: Option<Lineage>,
}

impl Queue {
    /// Says that the next row's update takes it out of this partition.
    pub fn note_move(&mut self, from: Lineage) {
        self.moved_from = Some(from);
    }

    /// Queues the AFTER triggers of one half of a move.
    fn add_half(
        &mut self,
        session: &mut dyn Runtime,
        lineage: &Lineage,
        half: Written,
    ) -> Result<()> {
        let (table, event) = (lineage.leaf().oid, half.event());
        let [old, new] = [half.old, half.new].map(|version| version.map(|(_, row)| row));
        let occasion = Occasion {
            table,
            timing: Timing::After,
            event,
            assigned: &[],
            old,
            new,
        };
        for trigger in triggers_of(lineage) {
            if occasion.fires(session, trigger)? {
                let (old, new) = (
                    old.map(<[Value]>::to_vec),
                    half.new.map(|(id, row)| (id, row.to_vec())),
                );
                self.items.push_back(Item::Row(Pending {
                    action: Action::Trigger(trigger.clone()),
                    row: Arc::new(Versions {
                        table,
                        event,
                        old,
                        new,
                    }),
                }));
            }
        }
        Ok(())
    }

    pub fn of(pending: impl IntoIterator<Item = Pending>) -> Self {
        Self {
            items: pending.into_iter().map(Item::Row).collect(),
            ..Self::default()
        }
    }

    /// For one part of a statement whose other parts have begun these writes.
    pub fn beside(begun: &[(Oid, Event)]) -> Self {
        Self {
            begun_elsewhere: begun.to_vec(),
            ..Self::default()
        }
    }

    /// Takes on the work of another part of the statement. Where both made one kind of write to a
    /// table, its statement triggers fire once, with the rows of both.
    pub fn append(&mut self, other: Self) {
        let mut places = Vec::new();
        for statement in other.statements {
            let Some(place) = self.statement(statement.table.oid, statement.event) else {
                places.push(self.statements.len());
                self.statements.push(statement);
                continue;
            };
            let own = &mut self.statements[place];
            own.queued += statement.queued;
            own.assigned.extend(statement.assigned);
            let theirs = statement.transitions.into_iter().flatten();
            for (rows, more) in own.transitions.iter_mut().flatten().zip(theirs) {
                Arc::make_mut(rows).extend(Arc::unwrap_or_clone(more));
            }
            places.push(place);
        }
        self.items
            .extend(other.items.into_iter().map(|item| match item {
                Item::AfterStatement(index) => Item::AfterStatement(places[index]),
                row => row,
            }));
    }

    fn statement(&self, table: Oid, event: Event) -> Option<usize> {
        self.statements
            .iter()
            .position(|statement| (statement.table.oid, statement.event) == (table, event))
    }

    /// Fires BEFORE STATEMENT triggers, unless this kind of write to the table has already.
    pub fn open_statement(
        &mut self,
        session: &mut dyn Runtime,
        table: &Arc<Relation>,
        event: Event,
        assigned: &[usize],
    ) -> Result<()> {
        if table.triggers.is_empty() || self.statement(table.oid, event).is_some() {
            return Ok(());
        }
        let wants_rows = table
            .triggers
            .iter()
            .any(|trigger| trigger.old_table.is_some() || trigger.new_table.is_some());
        let transitions = wants_rows.then(Default::default);
        self.statements.push(Statement {
            table: table.clone(),
            event,
            assigned: assigned.to_vec(),
            transitions,
            queued: 0,
        });
        if self.begun_elsewhere.contains(&(table.oid, event)) {
            return Ok(());
        }
        fire_for_statement(session, table, Timing::Before, event, assigned)
    }

    /// Queues a table's AFTER STATEMENT triggers, behind its rows.
    pub fn close_statements(&mut self, table: Oid) {
        for (index, statement) in self.statements.iter_mut().enumerate().rev() {
            if statement.table.oid == table {
                statement.queued += 1;
                self.items.push_back(Item::AfterStatement(index));
            }
        }
    }

    pub fn has_written(&self, id: RowId) -> bool {
        self.written.binary_search(&id).is_ok()
    }

    /// Queues all that a write to `target` calls for.
    pub fn add_row(
        &mut self,
        session: &mut dyn Runtime,
        target: &Relation,
        lineage: &Lineage,
        written: Written,
        assigned: &[usize],
        rechecks: &[Oid],
    ) -> Result<()> {
        let (table, event) = (lineage.leaf().oid, written.event());
        let [old, new] = [written.old, written.new].map(|version| version.map(|(_, row)| row));
        self.written.extend(written.new.map(|(id, _)| id));
        if let Some(index) = self.statement(target.oid, event) {
            for (rows, row) in self.statements[index]
                .transitions
                .iter_mut()
                .flatten()
                .zip([old, new])
            {
                Arc::make_mut(rows).extend(row.map(<[Value]>::to_vec));
            }
        }
        let mut actions: Vec<_> = rechecks.iter().copied().map(Action::Recheck).collect();
        let mut before_keys = actions.len();
        let occasion = Occasion {
            table,
            timing: Timing::After,
            event,
            assigned,
            old,
            new,
        };
        let moved_from = self.moved_from.take();
        if let Some(from) = &moved_from {
            self.add_half(
                session,
                from,
                Written {
                    new: None,
                    ..written
                },
            )?;
            self.add_half(
                session,
                lineage,
                Written {
                    old: None,
                    ..written
                },
            )?;
        }
        for trigger in triggers_of(lineage) {
            if moved_from.is_none() && occasion.fires(session, trigger)? {
                before_keys += usize::from(trigger.name.as_str() < CONSTRAINT_TRIGGERS);
                actions.push(Action::Trigger(trigger.clone()));
            }
        }
        if !session.is_replica() {
            actions.splice(
                before_keys..before_keys,
                key_actions(session, lineage, written)?,
            );
        }
        if !actions.is_empty() {
            let checks_only = actions
                .iter()
                .all(|it| matches!(it, Action::CheckReference(_)));
            let new = written.new.map(|(id, row)| match checks_only {
                true => (id, references_of(lineage, row)),
                false => (id, row.to_vec()),
            });
            let row = Arc::new(Versions {
                table,
                event,
                old: old.filter(|_| !checks_only).map(<[Value]>::to_vec),
                new,
            });
            self.items.extend(actions.into_iter().map(|action| {
                Item::Row(Pending {
                    action,
                    row: row.clone(),
                })
            }));
        }
        Ok(())
    }

    /// Works through the queue. What is deferred goes to the session.
    pub fn run(mut self, session: &mut dyn Runtime) -> Result<()> {
        while let Some(item) = self.items.pop_front() {
            session.check_interrupt()?;
            match item {
                Item::Row(pending) => {
                    if let Some(pending) = defer(session, pending) {
                        self.perform(session, &pending)?;
                    }
                }
                Item::AfterStatement(index) => self.after_statement(session, index)?,
            }
        }
        Ok(())
    }

    fn after_statement(&mut self, session: &mut dyn Runtime, index: usize) -> Result<()> {
        self.statements[index].queued -= 1;
        let Statement {
            table,
            event,
            assigned,
            queued: 0,
            ..
        } = &self.statements[index]
        else {
            return Ok(());
        };
        let occasion = Occasion::of_statement(table.oid, Timing::After, *event, assigned);
        for trigger in &table.triggers {
            if occasion.fires(session, trigger)? {
                occasion.call(
                    session,
                    trigger,
                    self.transition_tables(table.oid, *event, trigger),
                )?;
            }
        }
        // Should a later action write to the table again, its triggers get only those rows.
        self.statements[index]
            .transitions
            .iter_mut()
            .for_each(|rows| *rows = Default::default());
        Ok(())
    }

    fn transition_tables(
        &self,
        table: Oid,
        event: Event,
        trigger: &Trigger,
    ) -> Vec<TransitionTable> {
        let rows = self
            .statement(table, event)
            .and_then(|index| self.statements[index].transitions.as_ref());
        let named = [&trigger.old_table, &trigger.new_table]
            .into_iter()
            .zip(rows.into_iter().flatten());
        named
            .filter_map(|(name, rows)| {
                Some(TransitionTable {
                    name: name.clone()?,
                    table,
                    rows: rows.clone(),
                })
            })
            .collect()
    }

    fn perform(&mut self, session: &mut dyn Runtime, pending: &Pending) -> Result<()> {
        match pending.action {
            Action::CheckReference(constraint) => Link::lock_parent_table(session, constraint)?,
            Action::KeyGone(constraint) => Link::lock_child_table(session, constraint)?,
            Action::Trigger(_) | Action::Recheck(_) => {}
        }
        let catalog = session.catalog().clone();
        let Versions {
            table,
            event,
            old,
            new,
        } = &*pending.row;
        let new_row = new.as_ref().map(|(_, row)| &row[..]);
        match (&pending.action, old, new) {
            (Action::Trigger(trigger), ..) if catalog.parent(trigger.oid).is_some() => {
                let (timing, old) = (Timing::After, old.as_deref());
                let occasion = Occasion {
                    table: *table,
                    timing,
                    event: *event,
                    assigned: &[],
                    old,
                    new: new_row,
                };
                occasion
                    .call(
                        session,
                        trigger,
                        self.transition_tables(*table, *event, trigger),
                    )
                    .map(drop)
            }
            (Action::CheckReference(constraint), _, Some((id, row)))
                if session.transaction().is_live(*id) =>
            {
                Link::find(&catalog, *constraint)
                    .map_or(Ok(()), |link| link.check_child(session, row, true))
            }
            (Action::KeyGone(constraint), Some(old), _) => Link::find(&catalog, *constraint)
                .map_or(Ok(()), |link| link.enforce(session, self, old, new_row)),
            (Action::Recheck(index), _, Some((id, row))) => {
                conflicts::recheck(session, *index, *id, row)
            }
            _ => Ok(()),
        }
    }
}

/// A row with only the values of its foreign keys, so that a large insert is not held twice.
fn references_of(lineage: &Lineage, row: &[Value]) -> Row {
    let keys = || lineage.tables().flat_map(|table| table.foreign_keys());
    let columns = || keys().flat_map(|(constraint, _)| &constraint.columns);
    let mut kept = vec![Value::Null; columns().max().map_or(0, |last| last + 1)];
    columns().for_each(|column| kept[*column] = row[*column].clone());
    kept
}

/// The foreign keys that a write bears on: first those to its table, then those from it.
fn key_actions(session: &dyn Runtime, lineage: &Lineage, written: Written) -> Result<Vec<Action>> {
    let mut actions = Vec::new();
    let keeps = |columns: &[usize]| {
        written
            .old
            .zip(written.new)
            .is_some_and(|((_, old), (_, new))| is_unchanged(old, new, columns))
    };
    if let Some((_, old)) = written.old {
        for (_, constraint, key) in lineage
            .tables()
            .flat_map(|table| session.catalog().referencing(table.oid))
        {
            let columns = &key.referenced_columns;
            if !keeps(columns) && !columns.iter().any(|column| old[*column].is_null()) {
                actions.push(Action::KeyGone(constraint.oid));
            }
        }
    }
    if let Some((_, new)) = written.new {
        // The check of a version from this transaction may be pending, and lapses with that version.
        let was_checked = written.old.is_some_and(|(id, _)| !id.is_provisional());
        for (constraint, _) in lineage.tables().flat_map(|table| table.foreign_keys()) {
            let columns = &constraint.columns;
            let is_null = columns.iter().all(|column| new[*column].is_null());
            if !(is_null || was_checked && keeps(columns)) {
                actions.push(Action::CheckReference(constraint.oid));
            }
        }
    }
    Ok(actions)
}
