//! Cursors and loops that do their work as their rows are fetched: one with `FOR UPDATE` locks each
//! row then, and one that only follows a table reads a batch at a time.

use std::collections::VecDeque;
use std::sync::Arc;

use emulator_types::{Error, Record, Result, Value, bail};

use super::compare::Kept;
use super::hash_table::Hashing;
use super::reader::{LARGEST_BATCH, Reader};
use super::{Flow, Run, Runtime, Sink};
use crate::catalog::Oid;
use crate::outcome::{Outcome, Row};
use crate::plan::{Expr, JoinKind, LockRows, Plan, Program, Scan};
use crate::transaction::Snapshot;

/// A query's result so far, and the rest of it.
pub(crate) type Opened = (Outcome, Option<Unread>);

/// The rows of a query that have yet to be fetched.
pub(crate) struct Unread {
    program: Arc<Program>,
    parameters: Row,
    snapshot: Snapshot,
    rest: Rest,
    /// Whether a cursor may go backward unless it says `NO SCROLL`.
    pub may_scroll: bool,
}

enum Rest {
    /// Rows that have been found but not yet locked, each as a copy of all the slots.
    Unlocked(std::vec::IntoIter<Row>),
    Unscanned(Stream),
    /// A query that runs to its end at the first fetch.
    Unstarted,
    Found(std::vec::IntoIter<Row>),
}

/// A run between two batches of its leading scan.
struct Stream {
    /// `None` once the scan has ended.
    scan: Option<Box<PausedScan>>,
    slots: Row,
    once: Vec<Kept>,
    hashed: Vec<Hashing>,
    /// How often the transaction had emptied the query's tables when it began.
    clearings: usize,
    rows: VecDeque<Row>,
    /// The error that the next row raised. It is reported when that row is fetched.
    failure: Option<Error>,
}

pub(super) struct PausedScan {
    /// The scan's address in memory, which identifies it within its program.
    address: usize,
    /// `None` before the first batch.
    reader: Option<Reader>,
    batch_size: usize,
}

impl PausedScan {
    pub fn is_of(&self, scan: &Scan) -> bool {
        self.address == std::ptr::from_ref(scan).addr()
    }
}

/// The plan's last step, if that is to lock rows.
fn last_lock(program: &Program) -> Option<&LockRows> {
    match &program.plan {
        Plan::LockRows(node) => Some(node),
        _ => None,
    }
}

/// The scan that drives the plan, if the plan can be paused between its rows: nothing above it
/// sorts, groups or otherwise keeps state.
fn leading_scan(plan: &Plan) -> Option<&Scan> {
    match plan {
        Plan::Scan(scan) => Some(scan),
        Plan::Filter { input, .. } | Plan::Project { input, .. } => leading_scan(input),
        Plan::Join(join) if join.kind != JoinKind::Full => leading_scan(&join.left),
        _ => None,
    }
}

/// Whether Postgres could run the like of this plan backward.
fn is_reversible(plan: &Plan) -> bool {
    match plan {
        Plan::Filter { input, .. } | Plan::Project { input, .. } | Plan::With { input, .. } => {
            is_reversible(input)
        }
        Plan::Limit(limit) => is_reversible(&limit.input),
        _ => !matches!(
            plan,
            Plan::Unit
                | Plan::Join(_)
                | Plan::Aggregate(_)
                | Plan::Window(_)
                | Plan::Distinct { .. }
                | Plan::Compare { .. }
        ),
    }
}

fn clearings(session: &dyn Runtime, program: &Program) -> usize {
    let catalog = session.catalog();
    let tables = program
        .relations
        .iter()
        .filter_map(|it| catalog.relation(it.0));
    tables
        .map(|table| {
            session
                .transaction()
                .clearings(catalog.partition_root(table).oid)
        })
        .sum()
}

impl<'a> Run<'a> {
    /// Gives the next batch of the paused scan.
    #[cold]
    pub(super) fn resume(
        &mut self,
        scan: &Scan,
        conditions: &[Expr],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let Some(mut paused) = self.paused.take() else {
            return Ok(Flow::Continue);
        };
        let mut reader = paused.reader.take().map_or_else(|| self.open(scan), Ok)?;
        let mut batch = Default::default();
        reader.batch_size = paused.batch_size.min(LARGEST_BATCH);
        if !reader.is_done() {
            self.fetch_batch(&mut reader, &mut batch)?;
            self.give(scan, &reader, &batch, conditions, sink)?;
        }
        paused.reader = Some(reader).filter(|it| !it.is_done());
        self.paused = paused.reader.is_some().then_some(paused);
        Ok(Flow::Continue)
    }
}

impl Stream {
    fn advance(&mut self, mut run: Run) -> Result<()> {
        use std::mem::take;
        let program = run.program;
        (run.slots, run.once, run.hashed) = (
            take(&mut self.slots),
            take(&mut self.once),
            take(&mut self.hashed),
        );
        run.paused = self.scan.take();
        let writes = run.session.transaction().writes_made();
        let ran = run.each(&program.plan, |run| {
            let row = run.values(&program.outputs)?;
            Record::check_depth(&row)?;
            self.rows.push_back(row);
            run.budget().check()
        });
        if let Err(error) = ran {
            // Postgres would not come to that row until it is fetched.
            if error.is_data_exception() && run.session.transaction().writes_made() == writes {
                self.failure = Some(error);
                return Ok(());
            }
            return Err(error);
        }
        (self.scan, self.slots, self.once, self.hashed) =
            (run.paused, run.slots, run.once, run.hashed);
        Ok(())
    }
}

impl Unread {
    /// `None` for a query that must run to its end at once. A loop gets its first rows now.
    pub(super) fn open(
        session: &mut dyn Runtime,
        program: &Arc<Program>,
        parameters: &[Value],
        is_loop: bool,
    ) -> Result<Option<Opened>> {
        let may_wait = !is_loop && program.writes.is_none();
        if !program.ctes.is_empty() && !may_wait {
            return Ok(None);
        }
        let (mut run, mut rows) = (Run::new(session, program, parameters), Vec::new());
        let snapshot = run.snapshot;
        let rest = match (last_lock(program), leading_scan(&program.plan)) {
            _ if !program.ctes.is_empty() => Some(Rest::Unstarted),
            (Some(node), _) => {
                let mut found = Vec::new();
                run.each(&node.input, |run| {
                    found.push(run.slots.clone());
                    run.budget().check()
                })?;
                Some(Rest::Unlocked(found.into_iter()))
            }
            (_, Some(scan)) if program.writes.is_none() => {
                let address = std::ptr::from_ref(scan).addr();
                let mut stream = Stream {
                    scan: Some(Box::new(PausedScan {
                        address,
                        reader: None,
                        batch_size: LARGEST_BATCH,
                    })),
                    slots: run.slots.clone(),
                    once: run.once.clone(),
                    hashed: run.hashed.clone(),
                    clearings: clearings(run.session, program),
                    rows: VecDeque::new(),
                    failure: None,
                };
                if is_loop {
                    stream.advance(run)?;
                }
                rows.extend(stream.rows.drain(..));
                (stream.scan.is_some() || stream.failure.is_some())
                    .then_some(Rest::Unscanned(stream))
            }
            _ if may_wait => Some(Rest::Unstarted),
            _ => return Ok(None),
        };
        let unread = rest.map(|rest| {
            session.transaction_mut().keep_snapshots();
            Self {
                program: program.clone(),
                parameters: parameters.to_vec(),
                snapshot,
                rest,
                may_scroll: is_reversible(&program.plan),
            }
        });
        Ok(Some((
            Outcome::rows("SELECT", program.columns.clone(), rows),
            unread,
        )))
    }

    /// The relations that the query reads.
    pub fn relations(&self) -> Vec<Oid> {
        self.program.relations.iter().map(|it| it.0).collect()
    }

    /// The next row, if one is left. It is the first of `wanted` that will be asked for.
    pub fn next(&mut self, session: &mut dyn Runtime, mut wanted: usize) -> Result<Option<Row>> {
        let (program, parameters) = (&*self.program, &self.parameters[..]);
        let found = match &mut self.rest {
            Rest::Unlocked(found) => found,
            Rest::Found(rows) => return Ok(rows.next()),
            Rest::Unstarted => {
                let mut rows = Vec::new();
                Run::as_of(session, program, parameters, self.snapshot).each(
                    &program.plan,
                    |run| {
                        let row = run.values(&program.outputs)?;
                        Record::check_depth(&row)?;
                        rows.push(row);
                        run.budget().check()
                    },
                )?;
                self.rest = Rest::Found(rows.into_iter());
                return self.next(session, wanted);
            }
            Rest::Unscanned(stream) => {
                while let Some(scan) = stream.scan.as_mut().filter(|_| stream.rows.is_empty()) {
                    (scan.batch_size, wanted) = (wanted, wanted.saturating_mul(2));
                    let mut tables = program.relations.iter();
                    let is_dropped = tables.any(|it| session.catalog().relation(it.0).is_none());
                    if is_dropped || clearings(session, program) != stream.clearings {
                        bail!(
                            OBJECT_IN_USE,
                            "cannot drop, empty or rewrite a table because it is being used by active queries in this session"
                        );
                    }
                    stream.advance(Run::as_of(session, program, parameters, self.snapshot))?;
                }
                let failure = stream.failure.take_if(|_| stream.rows.is_empty());
                return failure.map_or_else(|| Ok(stream.rows.pop_front()), Err);
            }
        };
        let (mut run, mut row) = (
            Run::as_of(session, program, parameters, self.snapshot),
            None,
        );
        while row.is_none()
            && let Some((node, slots)) = last_lock(program).zip(found.next())
        {
            run.slots = slots;
            run.lock_marked(node, &mut |run| {
                row = Some(run.values(&run.program.outputs)?);
                Ok(Flow::Stop)
            })?;
        }
        Ok(row)
    }
}
