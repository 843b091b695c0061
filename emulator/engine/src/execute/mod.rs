//! Runs plans.
//!
//! Execution pushes: an operator writes a row into the run's slots and calls its consumer, which
//! answers whether it wants more. No SQLite statement is stepping while a consumer runs, because
//! scans fetch a batch first, so a row may call any function and write any table.

mod aggregate;
mod alphabetical;
mod arithmetic;
mod assign;
mod catch_up;
mod compare;
mod convert;
mod cte;
mod cursor;
mod definition;
mod expression;
mod facts;
mod folding;
mod function;
mod hash_table;
mod held;
mod hypothetical;
mod join;
mod json;
mod lock;
mod modify;
mod nearest;
mod node;
mod plans;
mod prepared;
mod profile;
mod quicksort;
mod range_limit;
mod reader;
mod rows;
mod runtime;
mod scan;
pub(crate) mod sequences;
mod sort;
mod sql_function;
mod subscript;
mod terms;
mod visibility;
mod watched;
mod window;
pub(crate) mod write;

use emulator_types::{Record, Result, Value};

pub(crate) use assign::{Step, assign, assign_path};
pub(crate) use catch_up::{catch_up_with, left_behind};
pub(crate) use cursor::{Opened, Unread};
pub(crate) use function::{Returned, call_function};
pub use prepared::Prepared;
pub(crate) use prepared::{PreparedExpression, resolve_call};
pub(crate) use profile::{Profile, Work};
pub(crate) use rows::{all_rows, for_each_row, peek_rows, require_writable};
pub(crate) use runtime::{Runtime, State, in_function};
pub(crate) use sql_function::validate_function;
pub use visibility::RowVisibility;
pub(crate) use watched::count;

use crate::catalog::{Oid, TriggerEvent};
use crate::outcome::Row;
use crate::plan::{Program, Slot};
use crate::store::Fetched;
use crate::transaction::{Budget, Snapshot};
use write::Writer;

/// Whether a consumer wants more rows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Continue,
    Stop,
}

/// What takes each row of an operator, from the slots.
type Sink<'s, 'a> = &'s mut dyn FnMut(&mut Run<'a>) -> Result<Flow>;

/// Hands the row in the slots on, and returns from the operator if no more are wanted.
macro_rules! emit {
    ($flow:expr) => {
        if $flow? == Flow::Stop {
            return Ok(Flow::Stop);
        }
    };
}
use emit;

/// One execution of a program.
struct Run<'a> {
    session: &'a mut dyn Runtime,
    program: &'a Program,
    parameters: &'a [Value],
    /// What the statement reads, whatever it writes meanwhile.
    snapshot: Snapshot,
    slots: Vec<Value>,
    operands: Vec<Value>,
    once: Vec<compare::Kept>,
    hashed: Vec<hash_table::Hashing>,
    ctes: Vec<cte::State>,
    /// What the functions in FROM that run only once gave, each by its first slot.
    kept_sets: Vec<(crate::plan::Slot, Vec<Value>)>,
    /// The writers that have written their rows. Their foreign keys and AFTER triggers wait for the
    /// end of the statement.
    writers: Vec<Writer>,
    /// Each table that it has begun to write, and how.
    writes_begun: Vec<(Oid, TriggerEvent)>,
    written: u64,
    /// How many rows the next scan to start is likely to be asked for.
    expected_rows: Option<usize>,
    /// How many rows the last limit to start wants of its input.
    sort_limit: Option<usize>,
    /// Buffers that scans have done with.
    spare_batches: Vec<Fetched>,
    /// Only for a cursor that reads as it is fetched.
    paused: Option<Box<cursor::PausedScan>>,
    /// Only under `EXPLAIN ANALYZE`.
    profile: Option<Box<Profile>>,
}

/// What a program gave.
struct Produced {
    pub rows: Vec<Row>,
    /// The rows that its own INSERT, UPDATE, DELETE or MERGE changed.
    pub written: u64,
}

/// Runs a program to its end, or for a query to `limit` rows.
fn run(
    session: &mut dyn Runtime,
    program: &Program,
    parameters: &[Value],
    limit: usize,
) -> Result<Produced> {
    let mut run = Run::new(session, program, parameters);
    let mut rows = Vec::new();
    run.plan(&program.plan, &mut |run| {
        if !program.outputs.is_empty() || program.writes.is_none() {
            let row = run.values(&program.outputs)?;
            run.budget().check()?;
            // PL/pgSQL may make a record of the row.
            Record::check_depth(&row)?;
            rows.push(row);
        }
        Ok(if rows.len() < limit {
            Flow::Continue
        } else {
            Flow::Stop
        })
    })?;
    run.finish_writes()?;
    Ok(Produced {
        rows,
        written: run.written,
    })
}

/// The one output of a program that has no plan, over rows that fill its first slots, `width` each.
fn evaluate_over(
    session: &mut dyn Runtime,
    program: &Program,
    parameters: &[Value],
    rows: &[&[Value]],
    width: usize,
) -> Result<Value> {
    let mut run = Run::new(session, program, parameters);
    for (slots, row) in run.slots.chunks_mut(width.max(1)).zip(rows) {
        slots
            .iter_mut()
            .zip(*row)
            .for_each(|(slot, value)| slot.clone_from(value));
    }
    run.value(&program.outputs[0])
}

/// Whether a program's one output is true of each row, put in turn in its first `width` slots.
fn test_each(
    session: &mut dyn Runtime,
    program: &Program,
    rows: &[&[Value]],
    width: usize,
) -> Vec<Result<bool>> {
    let mut run = Run::new(session, program, &[]);
    let test = |row: &&[Value]| {
        for (position, slot) in run.slots[..width].iter_mut().enumerate() {
            *slot = row.get(position).cloned().unwrap_or_default();
        }
        Ok(run.value(&program.outputs[0])?.is_true())
    };
    rows.iter().map(test).collect()
}

/// Most runs are of one expression, and need none of each.
#[inline(always)]
fn defaults<T: Default>(count: usize) -> Vec<T> {
    match count {
        0 => Vec::new(),
        _ => (0..count).map(|_| T::default()).collect(),
    }
}

impl<'a> Run<'a> {
    fn new(session: &'a mut dyn Runtime, program: &'a Program, parameters: &'a [Value]) -> Self {
        let snapshot = runtime::statement_snapshot(session);
        Self::as_of(session, program, parameters, snapshot)
    }

    #[inline(always)]
    fn as_of(
        session: &'a mut dyn Runtime,
        program: &'a Program,
        parameters: &'a [Value],
        snapshot: Snapshot,
    ) -> Self {
        Self {
            snapshot,
            session,
            program,
            parameters,
            slots: defaults(program.slot_count),
            operands: Vec::new(),
            once: defaults(program.once_count),
            hashed: defaults(program.hashed_count),
            ctes: defaults(program.ctes.len()),
            kept_sets: Vec::new(),
            writers: Vec::new(),
            writes_begun: Vec::new(),
            written: 0,
            expected_rows: None,
            sort_limit: None,
            spare_batches: Vec::new(),
            paused: None,
            profile: None,
        }
    }

    fn budget(&self) -> &Budget {
        self.session.transaction().budget()
    }

    /// The values in some slots.
    #[inline(always)]
    fn at<'s>(&'s self, slots: &'s [Slot]) -> impl Iterator<Item = &'s Value> + Clone {
        slots.iter().map(|slot| &self.slots[*slot])
    }

    /// A copy of some slots.
    fn save(&self, slots: &[Slot]) -> Row {
        self.at(slots).cloned().collect()
    }

    /// As [`Self::save`], for a row that is kept until the operator ends.
    fn hold(&self, slots: &[Slot]) -> Result<Row> {
        let row = self.save(slots);
        self.budget().check()?;
        Ok(row)
    }

    /// Puts values in slots, and null in the slots that there are no values for.
    fn load(&mut self, slots: &[Slot], values: impl IntoIterator<Item = Value>) {
        let mut values = values.into_iter();
        slots
            .iter()
            .for_each(|slot| self.slots[*slot] = values.next().unwrap_or_default());
    }

    #[inline(always)]
    fn load_copy(&mut self, slots: &[Slot], values: &[Value]) {
        for (at, slot) in slots.iter().enumerate() {
            self.slots[*slot] = values.get(at).map_or(Value::Null, Value::clone);
        }
    }

    /// Runs the writes that nothing read, and then foreign keys and AFTER triggers.
    fn finish_writes(&mut self) -> Result<()> {
        for (index, cte) in self.program.ctes.iter().enumerate() {
            if cte.modifies {
                self.extend_cte(index)?;
            }
        }
        Writer::finish_parts(std::mem::take(&mut self.writers), self.session)
    }
}
