//! Choosing the triggers that fire, and calling their functions.

use std::sync::Arc;

use emulator_types::{Error, Result, Type, Value, bail, error};

use super::{Event, Lineage, Timing};
use crate::catalog::{Function, Language, Oid, Relation, Trigger};
use crate::execute::{self, Runtime, in_function};
use crate::outcome::Row;
use crate::watch;

/// What a trigger function is told: `TG_*`, `OLD` and `NEW`.
#[derive(Clone, Copy, Debug)]
pub struct TriggerCall<'a> {
    pub name: &'a str,
    pub table: Oid,
    pub timing: Timing,
    pub event: Event,
    pub for_each_row: bool,
    pub arguments: &'a [String],
    /// By column position, dropped columns included; so is the row that the function returns.
    pub old: Option<&'a [Value]>,
    pub new: Option<&'a [Value]>,
}

/// The rows of `REFERENCING ... TABLE AS name`, with the columns of `table`.
#[derive(Clone, Debug)]
pub struct TransitionTable {
    pub name: String,
    pub table: Oid,
    pub rows: Arc<Vec<Row>>,
}

/// Runs `work` with empty transition tables, under every name that a function's triggers on a table
/// give them, so that its body can be bound.
pub(crate) fn with_transition_names<S: Runtime + ?Sized, T>(
    session: &mut S,
    function: Oid,
    table: &Relation,
    work: impl FnOnce(&mut S) -> T,
) -> T {
    let triggers = table
        .triggers
        .iter()
        .filter(|trigger| trigger.function == function);
    let names = triggers.flat_map(|trigger| trigger.old_table.iter().chain(&trigger.new_table));
    let tables = names.map(|name| TransitionTable {
        name: name.clone(),
        table: table.oid,
        rows: Arc::default(),
    });
    let transitions = (session.state().depth, tables.collect());
    let outer = std::mem::replace(
        &mut session.state_mut().writes.transition_tables,
        transitions,
    );
    let result = work(session);
    session.state_mut().writes.transition_tables = outer;
    result
}

impl execute::State {
    /// The transition table of that name, for the trigger function that is running.
    pub fn transition_table(&self, name: &str) -> Option<&TransitionTable> {
        let (depth, tables) = &self.writes.transition_tables;
        tables
            .iter()
            .find(|table| *depth == self.depth && table.name == name)
    }
}

/// One thing that happens to a table, for which triggers may fire.
#[derive(Clone, Copy)]
pub(super) struct Occasion<'a> {
    pub table: Oid,
    pub timing: Timing,
    pub event: Event,
    /// The positions in an UPDATE's SET list.
    pub assigned: &'a [usize],
    /// With neither row, it is the statement as a whole.
    pub old: Option<&'a [Value]>,
    pub new: Option<&'a [Value]>,
}

impl<'a> Occasion<'a> {
    pub fn of_statement(table: Oid, timing: Timing, event: Event, assigned: &'a [usize]) -> Self {
        Self {
            table,
            timing,
            event,
            assigned,
            old: None,
            new: None,
        }
    }

    fn is_for_row(&self) -> bool {
        self.old.is_some() || self.new.is_some()
    }

    /// Whether the trigger is for this occasion, is enabled, and has its WHEN condition met.
    pub fn fires(&self, session: &mut dyn Runtime, trigger: &Trigger) -> Result<bool> {
        let columns = &trigger.update_columns;
        let applies = (trigger.timing, trigger.for_each_row) == (self.timing, self.is_for_row())
            && trigger.events.contains(&self.event)
            && trigger.firing_on(self.table).fires(session.is_replica())
            && (self.event != Event::Update
                || columns.is_empty()
                || columns.iter().any(|column| self.assigned.contains(column)));
        match &trigger.condition {
            Some(condition) if applies => {
                let rows = [self.old.unwrap_or_default(), self.new.unwrap_or_default()];
                Ok(condition.evaluate(session, &rows)?.is_true())
            }
            _ => Ok(applies),
        }
    }

    /// Calls a trigger's function, and gives the row that it returns.
    pub fn call(
        &self,
        session: &mut dyn Runtime,
        trigger: &Trigger,
        transitions: Vec<TransitionTable>,
    ) -> Result<Option<Row>> {
        let function = session.catalog().function(trigger.function).cloned();
        let function =
            function.ok_or_else(|| Error::internal("a trigger has lost its function"))?;
        let Self {
            table,
            timing,
            event,
            old,
            new,
            ..
        } = *self;
        if session.state().coverage.is_some() {
            execute::count(session, watch::Event::Called(&function));
            if let Some(table) = session.catalog().parent(trigger.oid) {
                execute::count(session, watch::Event::Fired(table, trigger));
            }
        }
        let (name, arguments) = (&trigger.name, &trigger.arguments);
        let call = TriggerCall {
            name,
            table,
            timing,
            event,
            for_each_row: self.is_for_row(),
            arguments,
            old,
            new,
        };
        let transitions = (session.state().depth + 1, transitions);
        let outer_transitions = std::mem::replace(
            &mut session.state_mut().writes.transition_tables,
            transitions,
        );
        let outer_snapshot = session.state_mut().pinned_snapshot.take();
        session.state_mut().writes.triggered.push(table);
        let owner = function.security_definer.then_some(function.owner);
        let result = in_function(session, owner, &function.settings, |session| {
            run(session, &function, &call)
        });
        session.state_mut().writes.triggered.pop();
        session.state_mut().writes.transition_tables = outer_transitions;
        session.state_mut().pinned_snapshot = outer_snapshot;
        result
    }
}

/// The triggers of all the tables that a row is in, in the order in which they fire.
pub(super) fn triggers_of(lineage: &Lineage) -> Vec<&Arc<Trigger>> {
    let mut triggers: Vec<_> = lineage.tables().flat_map(|table| &table.triggers).collect();
    triggers.sort_by_key(|trigger| &trigger.name);
    triggers
}

/// Fires the BEFORE or INSTEAD OF triggers of a row, each on the NEW that the last one gave.
/// Gives `None` if one skips the row, and otherwise NEW, which for a delete is empty.
pub(super) fn fire_for_row(
    session: &mut dyn Runtime,
    lineage: &Lineage,
    timing: Timing,
    event: Event,
    assigned: &[usize],
    old: Option<&[Value]>,
    mut new: Option<Row>,
) -> Result<Option<Row>> {
    for trigger in triggers_of(lineage) {
        let occasion = Occasion {
            table: lineage.leaf().oid,
            timing,
            event,
            assigned,
            old,
            new: new.as_deref(),
        };
        if occasion.fires(session, trigger)? {
            let Some(returned) = occasion.call(session, trigger, Vec::new())? else {
                return Ok(None);
            };
            new = new.and(Some(returned));
        }
    }
    Ok(Some(new.unwrap_or_default()))
}

/// Fires a table's triggers for a whole statement, which have no transition tables.
pub(super) fn fire_for_statement(
    session: &mut dyn Runtime,
    table: &Relation,
    timing: Timing,
    event: Event,
    assigned: &[usize],
) -> Result<()> {
    let occasion = Occasion::of_statement(table.oid, timing, event, assigned);
    for trigger in &table.triggers {
        if occasion.fires(session, trigger)? {
            occasion.call(session, trigger, Vec::new())?;
        }
    }
    Ok(())
}

fn run(session: &mut dyn Runtime, function: &Function, call: &TriggerCall) -> Result<Option<Row>> {
    match (&function.language, function.body.as_str()) {
        (Language::Plpgsql, _) => session.call_plpgsql_trigger(function, call),
        (Language::Native, "moddatetime") => moddatetime(session, call).map(Some),
        (Language::Other(language), _) => {
            Err(Error::unsupported(format!("the language {language}")))
        }
        _ => Err(Error::unsupported(format!(
            "the trigger function {}",
            function.name
        ))),
    }
}

/// The extension of that name: sets the column that its argument names to the present time.
fn moddatetime(session: &mut dyn Runtime, call: &TriggerCall) -> Result<Row> {
    let fault = match call {
        TriggerCall {
            for_each_row: false,
            ..
        } => Some("must be fired for row"),
        TriggerCall {
            timing: Timing::After | Timing::InsteadOf,
            ..
        } => Some("must be fired before event"),
        TriggerCall {
            event: Event::Insert,
            ..
        } => Some("cannot process INSERT events"),
        TriggerCall {
            event: Event::Delete,
            ..
        } => Some("cannot process DELETE events"),
        _ => None,
    };
    if let Some(fault) = fault {
        bail!(INTERNAL_ERROR, "moddatetime: {fault}");
    }
    let table = crate::execute::rows::table(session, call.table)?.clone();
    let [name] = call.arguments else {
        bail!(
            INTERNAL_ERROR,
            "moddatetime ({}): A single argument was expected",
            table.name
        );
    };
    let position = table.column_position(name);
    let position = position.ok_or_else(|| {
        error!(
            TRIGGERED_ACTION_EXCEPTION,
            "\"{}\" has no attribute \"{name}\"", table.name
        )
    })?;
    let column = &table.columns[position];
    if ![Type::TIMESTAMP, Type::TIMESTAMPTZ].contains(&column.ty) {
        bail!(
            TRIGGERED_ACTION_EXCEPTION,
            "attribute \"{name}\" of \"{}\" must be type TIMESTAMP or TIMESTAMPTZ",
            table.name
        );
    }
    let mut row = call.new.unwrap_or_default().to_vec();
    let now = Value::TimestampTz(session.transaction_time());
    row[position] = execute::assign(session, now, Type::TIMESTAMPTZ, column.ty, column.typmod)?;
    Ok(row)
}
