//! The one path by which rows change.
//!
//! A statement opens a [`Writer`] on its table. For each row it calls `before_*` (BEFORE triggers
//! and generated columns), checks row security, calls [`Writer::check`], and writes. A write keeps
//! the indexes, feeds subscribers, and queues what must follow it. [`Writer::finish`] works
//! through that queue: foreign keys, their actions, and AFTER triggers. What is deferred waits in
//! the session until commit.

mod checks;
mod deferred;
mod foreign_keys;
mod indexes;
mod lookup;
mod maintenance;
mod queue;
mod reports;
pub(crate) mod rules;
mod triggers;

use std::sync::Arc;

use emulator_types::{Result, Value, error};

pub use crate::catalog::{TriggerEvent as Event, TriggerTiming as Timing};
pub(crate) use deferred::{DeferredMark, run_deferred, set_constraints};
pub(crate) use maintenance::{
    build_index, replace_rows, truncate, validate_constraint, validate_not_null,
};
pub use triggers::{TransitionTable, TriggerCall};

use crate::catalog::{Oid, Relation, Trigger};
use crate::store::{RowId, Snapshot};
use crate::{Change, ChangeKind, Row, Session};
use queue::{Queue, Written};

/// The tables that a row is in: the one that stores it, then each partition down to its own. The
/// constraints, indexes and row triggers of all of them apply.
#[derive(Clone)]
struct Lineage(Arc<[Arc<Relation>]>);

impl Lineage {
    fn root(&self) -> &Arc<Relation> {
        &self.0[0]
    }

    /// The table that errors and triggers name.
    fn leaf(&self) -> &Arc<Relation> {
        &self.0[self.0.len() - 1]
    }

    fn tables(&self) -> impl Iterator<Item = &Arc<Relation>> {
        self.0.iter()
    }
}

/// What writes keep in the session until the transaction ends.
#[derive(Default)]
pub(crate) struct WriteState {
    deferred: deferred::Deferred,
    lookups: lookup::Lookups,
    /// Of the innermost trigger function, with the call depth at which it runs.
    transition_tables: (usize, Vec<TransitionTable>),
    pub trigger_depth: usize,
}

/// One statement's writes to one table or view.
pub struct Writer {
    table: Arc<Relation>,
    /// Of every row, unless the table has to do with partitions.
    lineage: Option<Lineage>,
    /// The positions in an UPDATE's SET list.
    assigned: Vec<usize>,
    start: Snapshot,
    /// The call depth of the statement.
    depth: usize,
    queue: Queue,
}

impl Writer {
    /// Takes the write lock and runs BEFORE STATEMENT triggers. `assigned` are the positions in
    /// an UPDATE's SET list.
    pub fn begin(
        session: &mut Session,
        table: Oid,
        events: &[Event],
        assigned: &[usize],
    ) -> Result<Self> {
        Self::begin_in(Queue::default(), session, table, events, assigned)
    }

    /// As [`Self::begin`], for a statement that may write in `WITH` too. `begun` lists the writes
    /// of all its parts.
    pub fn begin_part(
        session: &mut Session,
        table: Oid,
        events: &[Event],
        assigned: &[usize],
        begun: &mut Vec<(Oid, Event)>,
    ) -> Result<Self> {
        let queue = Queue::beside(begun);
        begun.extend(events.iter().map(|event| (table, *event)));
        Self::begin_in(queue, session, table, events, assigned)
    }

    /// A foreign key's action shares the queue of the statement that caused it.
    fn begin_in(
        mut queue: Queue,
        session: &mut Session,
        table: Oid,
        events: &[Event],
        assigned: &[usize],
    ) -> Result<Self> {
        let table = session.table(table)?.clone();
        for event in events {
            session.require_write(event.keyword())?;
            if rules::cancels_statement(session, &table, *event) {
                continue;
            }
            checks::check_replica_identity(session, &table, *event)?;
            queue.open_statement(session, &table, *event, assigned)?;
        }
        let is_plain = table.partition.is_none() && table.partition_key.is_none();
        Ok(Self {
            lineage: is_plain.then(|| Lineage(Arc::new([table.clone()]))),
            table,
            assigned: assigned.to_vec(),
            start: session.snapshot(),
            depth: session.depth(),
            queue,
        })
    }

    fn lineage(&self, session: &mut Session, row: &[Value]) -> Result<Lineage> {
        self.lineage
            .clone()
            .map_or_else(|| checks::route(session, &self.table, row), Ok)
    }

    /// Runs BEFORE ROW triggers and computes generated columns. `None` skips the row.
    pub fn before_insert(&mut self, session: &mut Session, row: Row) -> Result<Option<Row>> {
        self.before_write(session, Event::Insert, None, row)
    }

    /// Also gives `None` for a row that this statement has changed already.
    pub fn before_update(
        &mut self,
        session: &mut Session,
        id: RowId,
        old: &[Value],
        new: Row,
    ) -> Result<Option<Row>> {
        if !self.is_current(session, id, "updated")? {
            return Ok(None);
        }
        let new = self.before_write(session, Event::Update, Some(old), new)?;
        Ok(
            if new.is_some() && self.is_current(session, id, "updated")? {
                new
            } else {
                None
            },
        )
    }

    /// Whether to go on and delete the row.
    pub fn before_delete(
        &mut self,
        session: &mut Session,
        id: RowId,
        old: &[Value],
    ) -> Result<bool> {
        let lineage = self.lineage(session, old)?;
        Ok(self.is_current(session, id, "deleted")?
            && !rules::cancels_row(session, &self.table, Event::Delete, [old, &[]])?
            && triggers::fire_for_row(
                session,
                &lineage,
                Timing::Before,
                Event::Delete,
                &[],
                Some(old),
                None,
            )?
            .is_some()
            && self.is_current(session, id, "deleted")?)
    }

    fn before_write(
        &mut self,
        session: &mut Session,
        event: Event,
        old: Option<&[Value]>,
        mut new: Row,
    ) -> Result<Option<Row>> {
        new.resize(self.table.columns.len(), Value::Null);
        if rules::cancels_row(session, &self.table, event, [old.unwrap_or_default(), &new])? {
            return Ok(None);
        }
        let lineage = self.lineage(session, old.unwrap_or(&new))?;
        // A BEFORE trigger sees generated columns as null.
        for (value, column) in new.iter_mut().zip(&self.table.columns) {
            if column.generated.is_some() {
                *value = Value::Null;
            }
        }
        let fired = triggers::fire_for_row(
            session,
            &lineage,
            Timing::Before,
            event,
            &self.assigned,
            old,
            Some(new),
        )?;
        let may_change_row = |trigger: &Arc<Trigger>| {
            trigger.timing == Timing::Before
                && trigger.for_each_row
                && trigger.events.contains(&event)
        };
        let update = old.filter(|_| {
            !lineage
                .tables()
                .flat_map(|it| &it.triggers)
                .any(may_change_row)
        });
        let update = update.map(|old| (old, &self.assigned[..]));
        fired
            .map(|row| checks::with_generated(session, &self.table, row, update))
            .transpose()
    }

    /// A row that a join reaches twice is changed once. One that a trigger changed is an error.
    fn is_current(&self, session: &Session, id: RowId, verb: &str) -> Result<bool> {
        match session.lease()?.deleted_at_depth(id)? {
            None => Ok(true),
            Some(depth) if depth <= self.depth => Ok(false),
            Some(_) => Err(error!(
                TRIGGERED_DATA_CHANGE_VIOLATION,
                "tuple to be {verb} was already modified by an operation triggered by the current command"
            )
            .with_hint("Consider using an AFTER trigger instead of a BEFORE trigger to propagate changes to other rows.")),
        }
    }

    /// Checks NOT NULL, CHECK and the partition bound.
    pub fn check(&self, session: &mut Session, row: &[Value]) -> Result<()> {
        let lineage = self.lineage(session, row)?;
        checks::check_row(session, &lineage, row)
    }

    /// The present row that conflicts with `row` on one of the indexes; on any unique or
    /// exclusion index if there are none.
    pub fn find_conflict(
        &self,
        session: &mut Session,
        row: &[Value],
        arbiters: &[Oid],
    ) -> Result<Option<(RowId, Row)>> {
        let lineage = self.lineage(session, row)?;
        indexes::find_conflict(session, &lineage, row, arbiters)
    }

    /// Whether this statement wrote the row: ON CONFLICT DO UPDATE must not change it again.
    pub fn wrote(&self, id: RowId) -> bool {
        id.is_since(self.start) && self.queue.has_written(id)
    }

    /// Whether the row has been updated or deleted since it was read: MERGE must refuse it.
    pub fn is_stale(&self, session: &mut Session, id: RowId) -> Result<bool> {
        Ok(session.lease()?.deleted_at_depth(id)?.is_some())
    }

    /// Takes a row through every step of an insert, where no policy applies. Gives whether a
    /// trigger let it in.
    pub fn insert_checked(&mut self, session: &mut Session, row: Row) -> Result<bool> {
        let Some(row) = self.before_insert(session, row)? else {
            return Ok(false);
        };
        self.check(session, &row)?;
        self.insert(session, &row).map(|_| true)
    }

    /// Stores a new row.
    pub fn insert(&mut self, session: &mut Session, row: &[Value]) -> Result<RowId> {
        self.store(session, None, row)
    }

    /// Replaces a row. `old` must be whole.
    pub fn update(
        &mut self,
        session: &mut Session,
        id: RowId,
        old: &[Value],
        new: &[Value],
    ) -> Result<RowId> {
        let lineage = self.lineage(session, old)?;
        indexes::remove_row(session, &lineage, id, old, self.depth)?;
        self.store(session, Some((id, old)), new)
    }

    /// Removes a row. `old` must be whole.
    pub fn delete(&mut self, session: &mut Session, id: RowId, old: &[Value]) -> Result<()> {
        let lineage = self.lineage(session, old)?;
        indexes::remove_row(session, &lineage, id, old, self.depth)?;
        self.record(
            session,
            &lineage,
            Written {
                old: Some((id, old)),
                new: None,
            },
            &[],
        )
    }

    fn store(
        &mut self,
        session: &mut Session,
        old: Option<(RowId, &[Value])>,
        new: &[Value],
    ) -> Result<RowId> {
        let lineage = self.lineage(session, new)?;
        let (id, rechecks) = indexes::store_row(session, &lineage, new)?;
        self.record(
            session,
            &lineage,
            Written {
                old,
                new: Some((id, new)),
            },
            &rechecks,
        )?;
        Ok(id)
    }

    fn record(
        &mut self,
        session: &mut Session,
        lineage: &Lineage,
        written: Written,
        rechecks: &[Oid],
    ) -> Result<()> {
        session.check_interrupt()?;
        if let Some(table) = lineage
            .tables()
            .find(|table| session.catalog().is_published(table))
        {
            let kind = match written.event() {
                Event::Insert => ChangeKind::Insert,
                Event::Update => ChangeKind::Update,
                Event::Delete | Event::Truncate => ChangeKind::Delete,
            };
            let [old, new] =
                [written.old, written.new].map(|version| version.map(|(_, row)| row.to_vec()));
            session.publish(Change {
                table: table.oid,
                kind,
                old,
                new,
            });
        }
        self.queue.add_row(
            session,
            &self.table,
            lineage,
            written,
            &self.assigned,
            rechecks,
        )
    }

    /// Runs a view's INSTEAD OF triggers. Gives the row for RETURNING, or `None` if one skipped it.
    pub fn instead(
        &mut self,
        session: &mut Session,
        event: Event,
        old: Option<&[Value]>,
        new: Option<Row>,
    ) -> Result<Option<Row>> {
        let view = Lineage(Arc::new([self.table.clone()]));
        let row = triggers::fire_for_row(session, &view, Timing::InsteadOf, event, &[], old, new)?;
        Ok(row.map(|row| {
            if event == Event::Delete {
                old.unwrap_or_default().to_vec()
            } else {
                row
            }
        }))
    }

    /// Runs foreign-key checks and actions and AFTER triggers, once every row is written.
    pub fn finish(self, session: &mut Session) -> Result<()> {
        self.into_queue().run(session)
    }

    /// As [`Self::finish`], for all the parts of one statement.
    pub fn finish_parts(parts: Vec<Self>, session: &mut Session) -> Result<()> {
        let mut queues = parts.into_iter().map(Self::into_queue);
        let Some(mut whole) = queues.next() else {
            return Ok(());
        };
        queues.for_each(|part| whole.append(part));
        whole.run(session)
    }

    fn into_queue(mut self) -> Queue {
        self.queue.close_statements(self.table.oid);
        self.queue
    }
}
