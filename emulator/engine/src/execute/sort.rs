//! Sorting: all the rows, only the first few, or a run at a time of rows that come partly in order.

use emulator_types::{Result, Value};

use super::compare::compare_keys;
use super::held::HeldRows;
use super::{Flow, Run, Sink, emit};
use crate::plan::{Direction, Plan, Slot, SortKey, SortMethod};

/// A limited sort drops its surplus once that is this many rows, or as many as it wants.
const LEAST_SURPLUS: usize = 24;

struct Sorter {
    /// Those of the keys, and then the carried ones.
    slots: Vec<Slot>,
    directions: Vec<Direction>,
    rows: HeldRows,
    wanted: usize,
    /// Set once the first `wanted` rows are in order: no row after the last of them counts.
    is_full: bool,
}

impl Sorter {
    /// Whether the row in the slots comes before the last that is wanted so far.
    #[inline(always)]
    fn is_contender(&self, slots: &[Value]) -> bool {
        let last = self.rows.get(self.wanted - 1);
        for ((slot, direction), bound) in self.slots.iter().zip(&self.directions).zip(last) {
            let order = compare_keys(&slots[*slot], bound, *direction);
            if order.is_ne() {
                return order.is_lt();
            }
        }
        false
    }

    fn drop_surplus(&mut self) -> Result<()> {
        let mut kept = HeldRows::new(self.slots.len());
        for at in self
            .rows
            .order(&self.directions)?
            .into_iter()
            .take(self.wanted)
        {
            kept.push(self.rows.take(at))?;
        }
        (self.rows, self.is_full) = (kept, true);
        Ok(())
    }
}

impl<'a> Run<'a> {
    pub(super) fn sort(
        &mut self,
        input: &Plan,
        (keys, carried): (&[SortKey], &[Slot]),
        method: SortMethod,
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let limit = self.sort_limit.take().filter(|_| method.is_limited);
        let slots = keys
            .iter()
            .map(|key| key.slot)
            .chain(carried.iter().copied());
        let mut sorter = Sorter {
            slots: slots.collect(),
            directions: keys.iter().map(|key| key.direction).collect(),
            rows: HeldRows::new(keys.len() + carried.len()),
            wanted: limit.unwrap_or(usize::MAX),
            is_full: false,
        };
        let (most, leading) = (
            (sorter.wanted).saturating_add(sorter.wanted.max(LEAST_SURPLUS)),
            &keys[..method.presorted],
        );
        self.load(method.cutoff.as_slice(), []);
        self.expected_rows = limit.map(|limit| limit.saturating_add(1));
        emit!(self.plan(input, &mut |run| {
            if method.presorted > 0
                && sorter.rows.len() > 0
                && (leading.iter().zip(sorter.rows.get(0)))
                    .any(|(key, it)| run.slots[key.slot] != *it)
            {
                // The input goes on from this row.
                let row = run.save(&sorter.slots);
                emit!(run.give_sorted(&mut sorter, sink));
                run.load(&sorter.slots, row);
            }
            if sorter.is_full && !sorter.is_contender(&run.slots) {
                return Ok(Flow::Continue);
            }
            (sorter.rows).push(sorter.slots.iter().map(|slot| run.slots[*slot].clone()))?;
            if sorter.rows.len() == if sorter.is_full { most } else { sorter.wanted } {
                sorter.drop_surplus()?;
                let last = sorter.rows.get(sorter.wanted - 1);
                run.load_copy(method.cutoff.as_slice(), last);
            }
            Ok(Flow::Continue)
        }));
        self.give_sorted(&mut sorter, sink)
    }

    fn give_sorted(&mut self, sorter: &mut Sorter, sink: Sink<'_, 'a>) -> Result<Flow> {
        for at in sorter.rows.order(&sorter.directions)? {
            self.budget().check()?;
            self.load(&sorter.slots, sorter.rows.take(at));
            emit!(sink(self));
        }
        sorter.rows.clear();
        sorter.is_full = false;
        Ok(Flow::Continue)
    }
}
