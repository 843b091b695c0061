//! The one path by which rows change.
//!
//! A statement opens a [`Writer`] on its table. For each row it calls `before_*` (BEFORE triggers
//! and generated columns), checks row security, calls [`Writer::check`], and writes. A row that is
//! updated or deleted is locked on the way, and may then turn out to have changed. A write keeps the
//! indexes, feeds subscribers, and queues what must follow it. [`Writer::finish`] works
//! through that queue: foreign keys, their actions, and AFTER triggers. What is deferred waits in
//! the session until commit.

mod checks;
mod conflicts;
mod deferred;
mod foreign_keys;
mod indexes;
mod lookup;
mod maintenance;
mod moving;
mod queue;
mod replica_identity;
mod reports;
pub(crate) mod rules;
mod triggers;

use std::sync::Arc;

use emulator_syntax::ast::{LockMode, LockStrength, LockWait};
use emulator_types::{Result, Value, error};

pub use crate::catalog::{TriggerEvent as Event, TriggerTiming as Timing};
pub(crate) use deferred::{DeferredMark, run_deferred, set_constraints};
pub(crate) use maintenance::{
    build_index, refill, replace_rows, rewrite_in_place, truncate, validate_against,
    validate_constraint, validate_not_null,
};
pub(crate) use triggers::{TransitionTable, TriggerCall, with_transition_names};

use super::Runtime;
use super::rows::{self, Changed, lock_row, require_writable};
use crate::catalog::{Oid, Relation};
use crate::outcome::Row;
use crate::store::RowId;
use crate::transaction::{Change, ChangeKind, Extent};
use indexes::Replaced;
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

    /// Whether a BEFORE trigger sees each updated row.
    fn has_update_triggers(&self) -> bool {
        let mut triggers = self.tables().flat_map(|table| &table.triggers);
        triggers.any(|it| {
            it.timing == Timing::Before && it.for_each_row && it.events.contains(&Event::Update)
        })
    }
}

/// What writes keep in the session until the transaction ends.
#[derive(Default)]
pub(crate) struct WriteState {
    deferred: deferred::Deferred,
    lookups: lookup::Lookups,
    /// Of the innermost trigger function, with the call depth at which it runs.
    transition_tables: (usize, Vec<TransitionTable>),
    /// The table of each trigger that is running, outermost first.
    pub triggered: Vec<Oid>,
}

/// Whether a column that passes the test is one that a foreign key could refer to.
fn is_any_key(table: &Relation, mut test: impl FnMut(usize) -> bool) -> bool {
    let unique = table
        .indexes
        .iter()
        .filter(|it| it.unique && it.predicate.is_none());
    let plain = unique.filter(|it| it.keys.iter().all(|key| key.source.column().is_some()));
    plain
        .flat_map(|it| &it.keys)
        .any(|key| key.source.column().is_some_and(&mut test))
}

/// One statement's writes to one table or view.
pub(crate) struct Writer {
    table: Arc<Relation>,
    /// Of every row, unless the table has to do with partitions.
    lineage: Option<Lineage>,
    /// The positions in an UPDATE's SET list.
    assigned: Vec<usize>,
    /// The call depth of the statement.
    depth: usize,
    queue: Queue,
    /// The row that it last stored or deleted.
    pub(in crate::execute) last_id: RowId,
}

impl Writer {
    /// Locks the table and runs BEFORE STATEMENT triggers. `assigned` are the positions in
    /// an UPDATE's SET list.
    pub fn begin(
        session: &mut dyn Runtime,
        table: Oid,
        events: &[Event],
        assigned: &[usize],
    ) -> Result<Self> {
        Self::begin_in(Queue::default(), session, table, events, assigned)
    }

    /// As [`Self::begin`], for a statement that may write in `WITH` too. `begun` lists the writes
    /// of all its parts.
    pub fn begin_part(
        session: &mut dyn Runtime,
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
        session: &mut dyn Runtime,
        table: Oid,
        events: &[Event],
        assigned: &[usize],
    ) -> Result<Self> {
        match events {
            [Event::Insert] => session.transaction_mut().lock_for_insert(table)?,
            _ => (session.transaction_mut()).lock_table(table, LockMode::RowExclusive)?,
        }
        let table = rows::table(session, table)?.clone();
        for event in events {
            require_writable(session, event.keyword(), [table.oid])?;
            if rules::cancels_statement(session, &table, *event) {
                continue;
            }
            replica_identity::check(session.catalog(), &table, *event)?;
            queue.open_statement(session, &table, *event, assigned)?;
        }
        let is_plain = table.partition.is_none() && table.partition_key.is_none();
        Ok(Self {
            lineage: is_plain.then(|| Lineage(Arc::new([table.clone()]))),
            table,
            assigned: assigned.to_vec(),
            depth: session.state().depth,
            queue,
            last_id: RowId::from(0),
        })
    }

    fn lineage(&self, session: &mut dyn Runtime, row: &[Value]) -> Result<Lineage> {
        self.lineage
            .clone()
            .map_or_else(|| checks::route(session, &self.table, row), Ok)
    }

    /// Runs BEFORE ROW triggers and computes generated columns. `None` skips the row.
    pub fn before_insert(&mut self, session: &mut dyn Runtime, row: Row) -> Result<Option<Row>> {
        self.before_write(session, Event::Insert, None, row)
    }

    /// Also gives `None` for a row that this statement has changed already.
    pub fn before_update(
        &mut self,
        session: &mut dyn Runtime,
        id: RowId,
        old: &[Value],
        new: Row,
    ) -> Result<Option<Row>> {
        if !self.is_current(session, id, "updated")? {
            return Ok(None);
        }
        let mut new = self.before_write(session, Event::Update, Some(old), new)?;
        if self.table.partition_key.is_some()
            && let Some(row) = new.take()
        {
            new = self.before_move(session, id, old, row)?;
        }
        Ok(
            if new.is_some() && self.is_current(session, id, "updated")? {
                new
            } else {
                None
            },
        )
    }

    /// Whether to go on and delete the row.
    fn before_delete(
        &mut self,
        session: &mut dyn Runtime,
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
        session: &mut dyn Runtime,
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
        if let (Some(row), None, None) = (&fired, old, &self.lineage) {
            moving::require_in_place(session, &lineage, row)?;
        }
        let update = old.filter(|_| !lineage.has_update_triggers());
        let update = update.map(|old| (old, &self.assigned[..]));
        fired
            .map(|row| checks::with_generated(session, lineage.leaf(), row, update))
            .transpose()
    }

    /// A row that a join reaches twice is changed once. One that a trigger changed is an error.
    fn is_current(&self, session: &dyn Runtime, id: RowId, verb: &str) -> Result<bool> {
        match session.transaction().deleted_at_depth(id) {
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
    pub fn check(&self, session: &mut dyn Runtime, row: &[Value]) -> Result<()> {
        let lineage = self.lineage(session, row)?;
        checks::check_row(session, &lineage, row)
    }

    /// The present row that conflicts with `row` on one of the indexes; on any unique or
    /// exclusion index if there are none.
    pub fn find_conflict(
        &self,
        session: &mut dyn Runtime,
        row: &[Value],
        arbiters: &[Oid],
    ) -> Result<Option<(RowId, Row)>> {
        let lineage = self.lineage(session, row)?;
        conflicts::find_conflict(session, &lineage, row, arbiters)
    }

    /// Whether this statement wrote the row: ON CONFLICT DO UPDATE must not change it again.
    pub fn wrote(&self, id: RowId) -> bool {
        self.queue.has_written(id)
    }

    /// Takes a row through every step of an insert, where no policy applies. Gives whether a
    /// trigger let it in.
    pub fn insert_checked(&mut self, session: &mut dyn Runtime, row: Row) -> Result<bool> {
        let Some(row) = self.before_insert(session, row)? else {
            return Ok(false);
        };
        self.check(session, &row)?;
        self.insert(session, &row).map(|()| true)
    }

    /// Stores a new row.
    pub(in crate::execute) fn insert(
        &mut self,
        session: &mut dyn Runtime,
        row: &[Value],
    ) -> Result<()> {
        let lineage = self.lineage(session, row)?;
        self.store(session, &lineage, None, row, None).map(drop)
    }

    /// As [`Self::insert`], after [`Self::find_conflict`] found none. Gives false, and stores
    /// nothing, if another transaction has come to conflict on those indexes since.
    pub(in crate::execute) fn insert_unless_conflict(
        &mut self,
        session: &mut dyn Runtime,
        row: &[Value],
        arbiters: &[Oid],
    ) -> Result<bool> {
        let lineage = self.lineage(session, row)?;
        self.store(session, &lineage, None, row, Some(arbiters))
    }

    /// Locks a row for a delete, or for an update of the columns in the SET list.
    pub(in crate::execute) fn lock(
        &self,
        session: &mut dyn Runtime,
        id: RowId,
        event: Event,
    ) -> Result<Option<Changed>> {
        let strength = match event == Event::Update
            && !is_any_key(&self.table, |it| self.assigned.contains(&it))
        {
            true => LockStrength::NoKeyUpdate,
            false => LockStrength::Update,
        };
        lock_row(session, &self.table, id, strength, LockWait::Wait)
    }

    /// Locks a row that is to be updated, if BEFORE triggers may see it.
    pub(in crate::execute) fn lock_for_triggers(
        &self,
        session: &mut dyn Runtime,
        id: RowId,
        old: &[Value],
    ) -> Result<Option<Changed>> {
        let has_triggers = match &self.lineage {
            Some(lineage) => lineage.has_update_triggers(),
            None => self.lineage(session, old)?.has_update_triggers(),
        };
        match has_triggers {
            true => self.lock(session, id, Event::Update),
            false => Ok(None),
        }
    }

    /// Locks a row and replaces it, unless it has changed. `old` must be whole.
    pub(in crate::execute) fn update(
        &mut self,
        session: &mut dyn Runtime,
        id: RowId,
        old: &[Value],
        new: &[Value],
    ) -> Result<Option<Changed>> {
        let (from, to) = (self.lineage(session, old)?, self.lineage(session, new)?);
        let (extent, strength) = if from.leaf().oid != to.leaf().oid {
            (Extent::Partition, LockStrength::Update)
        } else if session.transaction().holds_for_update(id)
            || from
                .tables()
                .any(|table| is_any_key(table, |it| old.get(it) != new.get(it)))
        {
            (Extent::Key, LockStrength::Update)
        } else {
            (Extent::Values, LockStrength::NoKeyUpdate)
        };
        if let Some(changed) = lock_row(session, &self.table, id, strength, LockWait::Wait)? {
            return Ok(Some(changed));
        }
        let mut replaced = indexes::remove_row(session, &from, id, old, self.depth)?;
        replaced.origin = replaced.origin.map(|link| link.widened(extent));
        if from.leaf().oid != to.leaf().oid {
            self.queue.note_move(from);
        }
        self.store(session, &to, Some(&replaced), new, None)
            .map(|_| None)
    }

    /// Runs BEFORE ROW triggers and removes a row, which must be locked and whole. Gives whether
    /// it went.
    pub(in crate::execute) fn delete(
        &mut self,
        session: &mut dyn Runtime,
        id: RowId,
        old: &[Value],
    ) -> Result<bool> {
        if !self.before_delete(session, id, old)? {
            return Ok(false);
        }
        let lineage = self.lineage(session, old)?;
        indexes::remove_row(session, &lineage, id, old, self.depth)?;
        let (old, new) = (Some((id, old)), None);
        self.record(session, &lineage, Written { old, new }, &[])
            .map(|()| true)
    }

    fn store(
        &mut self,
        session: &mut dyn Runtime,
        lineage: &Lineage,
        old: Option<&Replaced>,
        new: &[Value],
        arbiters: Option<&[Oid]>,
    ) -> Result<bool> {
        let Some((id, rechecks)) = indexes::store_row(session, lineage, old, new, arbiters)? else {
            return Ok(false);
        };
        let (old, new) = (old.map(|old| (old.id, old.row)), Some((id, new)));
        self.record(session, lineage, Written { old, new }, &rechecks)
            .map(|()| true)
    }

    fn record(
        &mut self,
        session: &mut dyn Runtime,
        lineage: &Lineage,
        written: Written,
        rechecks: &[Oid],
    ) -> Result<()> {
        session.check_interrupt()?;
        self.last_id = written.new.or(written.old).map_or(self.last_id, |it| it.0);
        let kind = match written.event() {
            Event::Insert => ChangeKind::Insert,
            Event::Update => ChangeKind::Update,
            Event::Delete | Event::Truncate => ChangeKind::Delete,
        };
        session.transaction_mut().count_row(self.table.oid, kind);
        if let Some(table) = lineage
            .tables()
            .find(|table| session.catalog().is_published(table))
        {
            let [old, new] =
                [written.old, written.new].map(|version| version.map(|(_, row)| row.to_vec()));
            session.transaction_mut().publish(Change {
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
        session: &mut dyn Runtime,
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
    pub fn finish(self, session: &mut dyn Runtime) -> Result<()> {
        self.into_queue().run(session)
    }

    /// As [`Self::finish`], for all the parts of one statement.
    pub fn finish_parts(parts: Vec<Self>, session: &mut dyn Runtime) -> Result<()> {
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
