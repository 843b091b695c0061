//! Counting what each operator does, for `EXPLAIN ANALYZE`.

use std::time::{Duration, Instant};

use emulator_types::{Result, Value};
use foldhash::HashMap;

use super::{Flow, Run, Runtime, Sink};
use crate::plan::{Plan, Program};

/// What one operator did, over all the times that it ran.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    pub loops: u64,
    pub rows: u64,
    /// Its inputs' time counts, and its consumer's does not.
    pub until_first_row: Duration,
    pub in_all: Duration,
}

/// The work of each operator of a program, by its address.
#[derive(Default)]
pub(crate) struct Profile(HashMap<*const Plan, Work>);

impl Profile {
    /// Runs a program to its end, and gives each of its rows to `take`.
    pub(super) fn of(
        session: &mut dyn Runtime,
        program: &Program,
        parameters: &[Value],
        take: &mut dyn FnMut(Vec<Value>),
    ) -> Result<Self> {
        let mut run = Run::new(session, program, parameters);
        run.profile = Some(Box::default());
        run.each(&program.plan, |run| {
            run.values(&program.outputs).map(&mut *take)
        })?;
        run.finish_writes()?;
        Ok(*run.profile.unwrap_or_default())
    }

    pub fn work(&self, plan: &Plan) -> Work {
        let work = self.0.get(&std::ptr::from_ref(plan));
        work.copied().unwrap_or_default()
    }
}

impl<'a> Run<'a> {
    #[cold]
    pub(super) fn measured(&mut self, plan: &Plan, sink: Sink<'_, 'a>) -> Result<Flow> {
        let (mut rows, mut first, mut spent) = (0, None, Duration::ZERO);
        let mut resumed = Instant::now();
        let flow = self.operator(plan, &mut |run| {
            (rows, spent) = (rows + 1, spent + resumed.elapsed());
            first.get_or_insert(spent);
            let flow = sink(run);
            resumed = Instant::now();
            flow
        });
        spent += resumed.elapsed();
        if let Some(profile) = &mut self.profile {
            let work = profile.0.entry(std::ptr::from_ref(plan)).or_default();
            (work.loops, work.rows) = (work.loops + 1, work.rows + rows);
            work.until_first_row += first.unwrap_or(spent);
            work.in_all += spent;
        }
        flow
    }
}
