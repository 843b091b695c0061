//! A cursor or loop with `FOR UPDATE`, which locks each row only as it is fetched.

use std::sync::Arc;

use emulator_types::{Result, Value};

use super::{Flow, Run, Runtime};
use crate::outcome::{Outcome, Row};
use crate::plan::{LockRows, Plan, Program};
use crate::transaction::Snapshot;

/// A query's result so far, and the rest of it.
pub(crate) type Opened = (Outcome, Option<Unlocked>);

/// The rows that a query has found, and has yet to lock.
pub(crate) struct Unlocked {
    program: Arc<Program>,
    parameters: Row,
    snapshot: Snapshot,
    /// All the slots, as each row left them.
    found: std::vec::IntoIter<Row>,
}

/// The plan's last step, if that is to lock rows.
fn last_lock(program: &Program) -> Option<&LockRows> {
    match &program.plan {
        Plan::LockRows(node) if program.ctes.is_empty() => Some(node),
        _ => None,
    }
}

impl Unlocked {
    /// Runs all of a query but its locking. `None` if it has no locking that can be put off.
    pub(super) fn find(
        session: &mut dyn Runtime,
        program: &Arc<Program>,
        parameters: &[Value],
    ) -> Result<Option<Self>> {
        let Some(node) = last_lock(program) else {
            return Ok(None);
        };
        session.transaction_mut().keep_snapshots();
        let (mut run, mut found) = (Run::new(session, program, parameters), Vec::new());
        run.plan(&node.input, &mut |run| {
            run.budget().check()?;
            found.push(run.slots.clone());
            Ok(Flow::Continue)
        })?;
        Ok(Some(Self {
            program: program.clone(),
            parameters: parameters.to_vec(),
            snapshot: run.snapshot,
            found: found.into_iter(),
        }))
    }

    /// Locks and gives the next row, if one is left.
    pub fn next(&mut self, session: &mut dyn Runtime) -> Result<Option<Row>> {
        let (mut run, mut row) = (Run::new(session, &self.program, &self.parameters), None);
        run.snapshot = self.snapshot;
        while row.is_none()
            && let Some((node, slots)) = last_lock(&self.program).zip(self.found.next())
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
