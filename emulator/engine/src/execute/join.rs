//! Joins, which are all nested loops but for a full one.

use emulator_types::Result;

use super::hash_table::HashTable;
use super::{Flow, Run, Sink, emit};
use crate::plan::{Join, JoinKind};

impl<'a> Run<'a> {
    pub(super) fn join(&mut self, join: &Join, sink: Sink<'_, 'a>) -> Result<Flow> {
        if let Some(cache) = join.forget {
            self.hashed[cache].table = None;
        }
        match join.kind {
            JoinKind::Inner => self.plan(&join.left, &mut |run| run.plan(&join.right, sink)),
            JoinKind::Left => self.plan(&join.left, &mut |run| {
                let mut is_matched = false;
                let flow = run.plan(&join.right, &mut |run| {
                    is_matched = true;
                    sink(run)
                })?;
                if is_matched {
                    return Ok(flow);
                }
                run.load(&join.right_slots, []);
                sink(run)
            }),
            JoinKind::Full => self.full_join(join, sink),
        }
    }

    fn full_join(&mut self, join: &Join, sink: Sink<'_, 'a>) -> Result<Flow> {
        let (keys, probes): (Vec<_>, Vec<_>) = join.links.iter().cloned().unzip();
        let (mut right, mut key) = (
            HashTable::new(keys.len(), join.right_slots.len()),
            Vec::new(),
        );
        self.each(&join.right, |run| {
            run.values_into(&keys, &mut key)?;
            right.add(&key, &join.right_slots, &run.slots)
        })?;
        let mut matched = vec![false; right.rows.len()];
        emit!(self.plan(&join.left, &mut |run| {
            run.budget().check()?;
            let mut is_matched = false;
            for place in right.chain(run.first_match(&right, &probes)?) {
                run.load_copy(&join.right_slots, right.rows.get(place));
                if run.all_hold(&join.conditions)? {
                    (is_matched, matched[place]) = (true, true);
                    emit!(sink(run));
                }
            }
            if is_matched {
                return Ok(Flow::Continue);
            }
            run.load(&join.right_slots, []);
            sink(run)
        }));
        self.load(&join.left_slots, []);
        let unmatched = (0..matched.len()).filter(|place| !matched[*place]);
        let unmatched = unmatched.map(|place| right.rows.get(place).to_vec());
        self.replay(unmatched, &join.right_slots, sink)
    }
}
