//! The dispatch over operators, and those that are a few lines each.

use emulator_types::{Result, Value, bail};

use super::held::KeySet;
use super::{Flow, Run, Sink, emit};
use crate::outcome::Row;
use crate::plan::{Expr, Limit, Plan, Slot};

impl<'a> Run<'a> {
    #[inline(always)]
    pub(super) fn plan(&mut self, plan: &Plan, sink: Sink<'_, 'a>) -> Result<Flow> {
        match self.profile {
            None => self.operator(plan, sink),
            Some(_) => self.measured(plan, sink),
        }
    }

    pub(super) fn operator(&mut self, plan: &Plan, sink: Sink<'_, 'a>) -> Result<Flow> {
        match plan {
            Plan::Unit => sink(self),
            Plan::Values { rows, slots } => self.literal_rows(rows, slots, sink),
            Plan::Scan(scan) => self.scan(scan, &[], sink),
            Plan::Computed { source, slots } => self.computed(source, slots, sink),
            Plan::Functions {
                input,
                sources,
                ordinality,
            } => self.plan(input, &mut |run| run.functions(sources, *ordinality, sink)),
            Plan::Cte {
                index,
                working,
                slots,
                ..
            } => self.read_cte(*index, *working, slots, sink),
            Plan::With { forget, input } => {
                forget
                    .iter()
                    .for_each(|index| self.ctes[*index] = Default::default());
                self.plan(input, sink)
            }
            Plan::Filter { input, conditions } => match &**input {
                Plan::Scan(scan) if self.profile.is_none() => self.scan(scan, conditions, sink),
                _ => self.plan(input, &mut |run| match run.all_hold(conditions)? {
                    true => sink(run),
                    false => Ok(Flow::Continue),
                }),
            },
            Plan::Barrier(input) => self.plan(input, sink),
            Plan::Project { input, outputs } => self.plan(input, &mut |run| {
                run.compute(outputs)?;
                sink(run)
            }),
            Plan::Join(join) => self.join(join, sink),
            Plan::Hashed(hashed) => self.probe(hashed, sink),
            Plan::Aggregate(aggregate) => self.aggregate(aggregate, sink),
            Plan::Window(window) => self.window(window, sink),
            Plan::Sort {
                input,
                keys,
                carried,
                method,
            } => self.sort(input, (keys, carried), *method, sink),
            Plan::Distinct { input, keys } => self.distinct(input, keys, sink),
            Plan::Limit(limit) => self.limit(limit, sink),
            Plan::Append(inputs) => self.append(inputs, sink),
            Plan::Compare {
                left,
                right,
                slots,
                intersect,
                all,
            } => self.compare_sets([left, right], slots, *intersect, *all, sink),
            Plan::Modify(modify) => self.modify(modify, sink),
            Plan::LockRows(lock) => self.lock_rows(lock, sink),
        }
    }

    /// Runs a plan to its end.
    pub(super) fn each(
        &mut self,
        plan: &Plan,
        mut consume: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.plan(plan, &mut |run| consume(run).map(|()| Flow::Continue))
            .map(drop)
    }

    /// Some slots of every row of a plan.
    pub(super) fn collect(&mut self, plan: &Plan, slots: &[Slot]) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.each(plan, |run| run.hold(slots).map(|row| rows.push(row)))?;
        Ok(rows)
    }

    pub(super) fn replay(
        &mut self,
        rows: impl IntoIterator<Item = Row>,
        slots: &[Slot],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        for row in rows {
            self.budget().check()?;
            self.load(slots, row);
            emit!(sink(self));
        }
        Ok(Flow::Continue)
    }

    pub(super) fn compute(&mut self, outputs: &[(Slot, Expr)]) -> Result<()> {
        for (slot, expr) in outputs {
            self.slots[*slot] = self.value(expr)?;
        }
        Ok(())
    }

    fn literal_rows(
        &mut self,
        rows: &[Vec<Expr>],
        slots: &[Slot],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        for row in rows {
            self.budget().check()?;
            for (slot, expr) in slots.iter().zip(row) {
                self.slots[*slot] = self.value(expr)?;
            }
            emit!(sink(self));
        }
        Ok(Flow::Continue)
    }

    fn append(&mut self, inputs: &[Plan], sink: Sink<'_, 'a>) -> Result<Flow> {
        for input in inputs {
            emit!(self.plan(input, sink));
        }
        Ok(Flow::Continue)
    }

    fn distinct(&mut self, input: &Plan, keys: &[Slot], sink: Sink<'_, 'a>) -> Result<Flow> {
        let mut seen = KeySet::new(keys.len());
        self.plan(input, &mut |run| match seen.add(run.at(keys))? {
            (_, true) => sink(run),
            (_, false) => Ok(Flow::Continue),
        })
    }

    fn limit(&mut self, limit: &Limit, sink: Sink<'_, 'a>) -> Result<Flow> {
        let mut number =
            |expr: &Option<Expr>| expr.as_ref().map_or(Ok(Value::Null), |it| self.value(it));
        let mut to_skip = number(&limit.offset)?.as_int().unwrap_or(0);
        let mut remaining = number(&limit.count)?.as_int().unwrap_or(i64::MAX);
        if to_skip < 0 {
            bail!(
                INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE,
                "OFFSET must not be negative"
            );
        }
        if remaining < 0 {
            bail!(
                INVALID_ROW_COUNT_IN_LIMIT_CLAUSE,
                "LIMIT must not be negative"
            );
        }
        if limit.gives_skipped {
            remaining = remaining.saturating_add(std::mem::take(&mut to_skip));
        }
        let (mut flow, mut last) = (Flow::Continue, Row::new());
        if remaining > 0 {
            self.expected_rows = usize::try_from(to_skip.saturating_add(remaining)).ok();
            self.sort_limit = self.expected_rows;
            self.plan(&limit.input, &mut |run| {
                if to_skip > 0 {
                    to_skip -= 1;
                    return Ok(Flow::Continue);
                }
                remaining -= 1;
                match remaining {
                    0 => last = run.save(&limit.ties),
                    ..0 if run.save(&limit.ties) != last => return Ok(Flow::Stop),
                    _ => {}
                }
                flow = sink(run)?;
                Ok(if remaining == 0 && limit.ties.is_empty() {
                    Flow::Stop
                } else {
                    flow
                })
            })?;
        }
        Ok(flow)
    }

    fn compare_sets(
        &mut self,
        [left, right]: [&Plan; 2],
        slots: &[Slot],
        intersect: bool,
        all: bool,
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let (mut others, mut counts) = (KeySet::new(slots.len()), Vec::new());
        self.each(right, |run| {
            match others.add(run.at(slots))? {
                (_, true) => counts.push(1),
                (at, false) => counts[at] += 1,
            }
            Ok(())
        })?;
        let mut seen = KeySet::new(slots.len());
        self.plan(left, &mut |run| {
            let other = others.find(run.at(slots)).filter(|at| counts[*at] > 0);
            let is_matched = other.map(|at| counts[at] -= usize::from(all)).is_some();
            if is_matched == intersect && (all || seen.add(run.at(slots))?.1) {
                sink(run)
            } else {
                Ok(Flow::Continue)
            }
        })
    }
}
