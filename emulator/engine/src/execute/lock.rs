//! `FOR UPDATE` and its kin, and the second test of a row that changed before it was locked.

use emulator_types::{Result, Value};

use super::rows::{Changed, lock_row};
use super::{Flow, Run, Sink};
use crate::outcome::Row;
use crate::plan::{LockRows, Recheck, RecheckStep, Slot};
use crate::store::RowId;

impl<'a> Run<'a> {
    pub(super) fn lock_rows(&mut self, node: &LockRows, sink: Sink<'_, 'a>) -> Result<Flow> {
        self.plan(&node.input, &mut |run| run.lock_marked(node, sink))
    }

    /// Locks the table rows that the row in the slots was made of, and hands it on if it still counts.
    pub(super) fn lock_marked(&mut self, node: &LockRows, sink: Sink<'_, 'a>) -> Result<Flow> {
        let mut newer = Vec::new();
        for mark in &node.marks {
            // An outer join may have found no row.
            let Some(id) = self.slots[mark.row_id].as_int().map(RowId::from) else {
                continue;
            };
            // As in Postgres, a row that this statement has itself changed is left out.
            if self.session.transaction().deleted_at_depth(id).is_some() {
                return Ok(Flow::Continue);
            }
            match lock_row(self.session, &mark.table, id, mark.strength, mark.wait)? {
                None => {}
                Some(Changed::Gone | Changed::Taken) => return Ok(Flow::Continue),
                Some(Changed::Newer(id, row)) => newer.push((mark, id, row)),
            }
        }
        if newer.is_empty() {
            return sink(self);
        }
        // A join goes on from the rows as they were read.
        let as_read = self.slots.clone();
        for (mark, id, row) in newer {
            self.load_version(&mark.slots, mark.row_id, id, row);
        }
        let flow = match self.recheck(&node.recheck)? {
            true => sink(self)?,
            false => Flow::Continue,
        };
        self.slots = as_read;
        Ok(flow)
    }

    pub(super) fn load_version(&mut self, slots: &[Slot], row_id: Slot, id: RowId, row: Row) {
        self.load(slots, row);
        self.slots[row_id] = Value::Int(id.into());
    }

    /// Whether the row in the slots is still one of the plan's.
    pub(super) fn recheck(&mut self, Recheck(steps): &Recheck) -> Result<bool> {
        for step in steps {
            match step {
                RecheckStep::Test(conditions) if !self.all_hold(conditions)? => return Ok(false),
                RecheckStep::Match(conditions, slots) if !self.all_hold(conditions)? => {
                    self.load(slots, [])
                }
                RecheckStep::Compute(outputs) => self.compute(outputs)?,
                _ => {}
            }
        }
        Ok(true)
    }
}
