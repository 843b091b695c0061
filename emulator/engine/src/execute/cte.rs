//! WITH queries. A recursive one takes another step only when a reader has used up its rows.

use std::ops::Range;

use emulator_types::Result;
use foldhash::HashSet;

use super::{Flow, Run, Sink, emit};
use crate::outcome::Row;
use crate::plan::Slot;

#[derive(Default)]
pub(super) struct State {
    rows: Vec<Row>,
    /// The rows of the last step. `None` before the first.
    working: Option<Range<usize>>,
    seen: HashSet<Row>,
}

impl<'a> Run<'a> {
    pub(super) fn read_cte(
        &mut self,
        index: usize,
        working: bool,
        slots: &[Slot],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let range = self.ctes[index]
            .working
            .clone()
            .filter(|_| working)
            .unwrap_or(0..usize::MAX);
        for at in range {
            self.budget().check()?;
            if at == self.ctes[index].rows.len() {
                self.extend_cte(index)?;
            }
            let Some(row) = self.ctes[index].rows.get(at) else {
                break;
            };
            slots
                .iter()
                .zip(row)
                .for_each(|(slot, value)| self.slots[*slot].clone_from(value));
            emit!(sink(self));
        }
        Ok(Flow::Continue)
    }

    /// Adds the rows of the next step, if there is one.
    pub(super) fn extend_cte(&mut self, index: usize) -> Result<()> {
        let cte = &self.program.ctes[index];
        let plan = match (&self.ctes[index].working, &cte.recursion) {
            (None, _) => &cte.plan,
            (Some(working), Some(recursion)) if !working.is_empty() => &recursion.step,
            _ => return Ok(()),
        };
        let mut rows = self.collect(plan, &cte.slots)?;
        let state = &mut self.ctes[index];
        if cte
            .recursion
            .as_ref()
            .is_some_and(|recursion| recursion.distinct)
        {
            rows.retain(|row| state.seen.insert(row.clone()));
        }
        state.working = Some(state.rows.len()..state.rows.len() + rows.len());
        state.rows.append(&mut rows);
        Ok(())
    }
}
