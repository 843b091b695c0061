//! Window functions.

use std::ops::Range;

use emulator_syntax::ast::{FrameExclusion, FrameUnits};
use emulator_types::{Result, Value, bail};

use super::aggregate::Running;
use super::folding::Fold;
use super::held::HeldRows;
use super::{Flow, Run, Sink, emit, quicksort, range_limit};
use crate::outcome::Row;
use crate::plan::{
    Call, Direction, Folding, FrameBound, Steps, Window, WindowCall, WindowFunction,
};

/// What one call needs of one row: whether it passes the filter, the arguments, and for the frame's
/// start and end a count, or a range's key and limit.
#[derive(Clone, Copy)]
struct Input<'r>(&'r [Value]);

impl<'r> Input<'r> {
    fn width(call: &WindowCall) -> usize {
        1 + call.args.len() + bound_width(&call.frame.start) + bound_width(&call.frame.end)
    }

    fn passes_filter(self) -> bool {
        self.0[0].is_true()
    }

    fn args(self, call: &WindowCall) -> &'r [Value] {
        &self.0[1..=call.args.len()]
    }

    fn bound(self, call: &WindowCall, is_end: bool) -> &'r [Value] {
        &self.0[1 + call.args.len() + usize::from(is_end) * bound_width(&call.frame.start)..]
    }
}

fn bound_width(bound: &FrameBound) -> usize {
    match bound {
        FrameBound::Unbounded | FrameBound::CurrentRow => 0,
        FrameBound::Count { .. } => 1,
        FrameBound::Range { .. } => 2,
    }
}

/// An aggregate's state over a frame.
enum Moving<'f> {
    BuiltIn(Running),
    Folding(Fold, &'f Steps),
}

/// One partition as one call sees it.
struct Partition<'p> {
    call: &'p WindowCall,
    inputs: Vec<Input<'p>>,
    /// The runs of rows that the order does not tell apart, and which run each row is in.
    groups: &'p [Range<usize>],
    group_of: &'p [usize],
    direction: Direction,
}

impl<'a> Run<'a> {
    pub(super) fn window(&mut self, window: &Window, sink: Sink<'_, 'a>) -> Result<Flow> {
        // A row has the partition's keys, the order's, the carried values, and each call's input.
        let (width, keys) = (
            window.partition.len(),
            window.partition.len() + window.order.len(),
        );
        let inputs: usize = window.calls.iter().map(|it| Input::width(&it.1)).sum();
        let (mut rows, mut row) = (
            HeldRows::new(keys + window.carried.len() + inputs),
            Row::new(),
        );
        self.expected_rows = None;
        self.each(&window.input, |run| {
            run.window_row(window, &mut row)?;
            rows.push(row.drain(..))
        })?;
        let partition_keys = window.partition.iter().map(|_| Direction::default());
        let directions = partition_keys.chain(window.order.iter().map(|(_, direction)| *direction));
        let order = rows.order(&Vec::from_iter(directions))?;
        let order = quicksort::with_ties_as_postgres(order, |a, b| {
            rows.get(a)[..keys] == rows.get(b)[..keys]
        });
        let sorted: Vec<&[Value]> = order.into_iter().map(|at| rows.get(at)).collect();
        for entries in sorted.chunk_by(|a, b| a[..width] == b[..width]) {
            let (mut groups, mut group_of) = (Vec::new(), Vec::new());
            for peers in entries.chunk_by(|a, b| a[width..keys] == b[width..keys]) {
                groups.push(group_of.len()..group_of.len() + peers.len());
                group_of.resize(group_of.len() + peers.len(), groups.len() - 1);
            }
            let direction = window
                .order
                .first()
                .map(|(_, direction)| *direction)
                .unwrap_or_default();
            let (mut results, mut start) = (Vec::new(), keys + window.carried.len());
            for (_, call) in &window.calls {
                let inputs = entries.iter().map(|row| Input(&row[start..])).collect();
                start += Input::width(call);
                let partition = Partition {
                    call,
                    inputs,
                    groups: &groups,
                    group_of: &group_of,
                    direction,
                };
                results.push(self.window_results(&partition)?.into_iter());
            }
            for entry in entries {
                self.budget().check()?;
                self.load_copy(&window.carried, &entry[keys..]);
                for ((slot, _), results) in window.calls.iter().zip(&mut results) {
                    self.slots[*slot] = results.next().unwrap_or_default();
                }
                emit!(sink(self));
            }
        }
        Ok(Flow::Continue)
    }

    fn window_row(&mut self, window: &Window, row: &mut Row) -> Result<()> {
        for key in window
            .partition
            .iter()
            .chain(window.order.iter().map(|(key, _)| key))
        {
            row.push(self.value(key)?);
        }
        row.extend(self.at(&window.carried).cloned());
        for (_, call) in &window.calls {
            let passes_filter = self.all_hold(call.filter.as_slice())?;
            row.push(passes_filter.into());
            for arg in &call.args {
                row.push(if passes_filter {
                    self.value(arg)?
                } else {
                    Value::Null
                });
            }
            row.extend(self.bound(&call.frame.start, "starting")?);
            row.extend(self.bound(&call.frame.end, "ending")?);
        }
        Ok(())
    }

    fn bound(&mut self, bound: &FrameBound, end: &str) -> Result<Row> {
        let (FrameBound::Count { offset, .. } | FrameBound::Range { offset, .. }) = bound else {
            return Ok(Row::new());
        };
        let offset = self.value(offset)?;
        if offset.is_null() {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "frame {end} offset must not be null"
            );
        }
        let is_negative = match &offset {
            Value::Int(number) => *number < 0,
            Value::Interval(interval) => interval.span() < 0,
            number => emulator_types::print(number, self.session).starts_with(['-', 'N']),
        };
        match bound {
            FrameBound::Range { .. } if is_negative => {
                bail!(
                    INVALID_PRECEDING_OR_FOLLOWING_SIZE,
                    "invalid preceding or following size in window function"
                )
            }
            FrameBound::Range {
                key, limit, adds, ..
            } => {
                let key = self.value(key)?;
                let limit = range_limit::of(&key, &offset, *adds, || self.value(limit))?;
                Ok(vec![key, limit])
            }
            _ if is_negative => bail!(
                INVALID_PRECEDING_OR_FOLLOWING_SIZE,
                "frame {end} offset must not be negative"
            ),
            _ => Ok(vec![offset]),
        }
    }

    fn window_results(&mut self, partition: &Partition) -> Result<Row> {
        match &partition.call.function {
            WindowFunction::Aggregate(call) => self.moving_aggregate(partition, call),
            _ => (0..partition.inputs.len())
                .map(|at| partition.result(at))
                .collect(),
        }
    }

    /// For an aggregate that SQL made: the steps that can take rows out, where those may serve.
    fn steps_for<'f>(
        &self,
        it: &WindowCall,
        call: &Call,
        folding: &'f Folding,
    ) -> Result<&'f Steps> {
        let may_move = it.frame.start != FrameBound::Unbounded
            && !it
                .args
                .iter()
                .chain(&it.filter)
                .any(|arg| arg.is_volatile() || arg.has_subquery());
        let moving = folding
            .moving
            .as_ref()
            .filter(|moving| moving.is_read_only && (may_move || !folding.plain.is_read_only));
        let steps = moving.unwrap_or(&folding.plain);
        if !steps.is_read_only {
            let name = match &call.callee {
                crate::plan::Callee::User(it) => self
                    .session
                    .catalog()
                    .function_signature(&self.session.search_path(), it),
                other => other.name().to_owned(),
            };
            bail!(
                FEATURE_NOT_SUPPORTED,
                "aggregate function {name} does not support use as a window function"
            );
        }
        Ok(steps)
    }

    /// Goes on from the last row's state if that can give up the rows that have left the frame, and
    /// else starts again.
    fn moving_aggregate(&mut self, partition: &Partition, call: &Call) -> Result<Row> {
        let it = partition.call;
        let steps = (call
            .folding
            .as_ref()
            .map(|folding| self.steps_for(it, call, folding)))
        .transpose()?;
        let start = || match steps {
            Some(steps) => Ok(Moving::Folding(Fold::start(steps), steps)),
            None => Running::start(call, &it.args).map(Moving::BuiltIn),
        };
        let has_gaps = it.frame.exclusion != FrameExclusion::NoOthers;
        let (mut state, mut taken) = (start()?, 0..0);
        let mut results = Row::with_capacity(partition.inputs.len());
        for at in 0..partition.inputs.len() {
            self.budget().check()?;
            let frame = partition.frame(at);
            if let Some(last) = results.last().filter(|_| frame == taken && !has_gaps) {
                results.push(last.clone());
                continue;
            }
            let arguments = |range| {
                let inputs = partition.members(at, range);
                inputs
                    .filter(|input| input.passes_filter())
                    .map(|input| input.args(it))
            };
            let mut goes_on = !has_gaps && taken.contains(&frame.start) && frame.end >= taken.end;
            for args in arguments(taken.start..frame.start) {
                goes_on = goes_on
                    && match &mut state {
                        Moving::BuiltIn(running) => running.remove(args)?,
                        Moving::Folding(fold, steps) => {
                            fold.remove(self.session, self.snapshot, steps, args)?
                        }
                    };
            }
            if !goes_on {
                (state, taken) = (start()?, frame.start..frame.start);
            }
            for args in arguments(taken.end..frame.end) {
                match &mut state {
                    Moving::BuiltIn(running) => running.add(self.session, call, args)?,
                    Moving::Folding(fold, steps) => {
                        fold.add(self.session, self.snapshot, steps, args)?
                    }
                }
            }
            taken = frame;
            results.push(match &state {
                Moving::BuiltIn(running) => running.result(self.session, call)?,
                Moving::Folding(fold, steps) => fold.result(self.session, self.snapshot, steps)?,
            });
        }
        Ok(results)
    }
}

impl Partition<'_> {
    fn result(&self, at: usize) -> Result<Value> {
        let (count, args) = (self.inputs.len(), self.inputs[at].args(self.call));
        let peers = &self.groups[self.group_of[at]];
        let first_argument = |input: Option<Input>| {
            input
                .map(|it| it.args(self.call)[0].clone())
                .unwrap_or_default()
        };
        let members = || self.members(at, self.frame(at));
        Ok(match &self.call.function {
            WindowFunction::RowNumber => (at + 1).into(),
            WindowFunction::Rank => (peers.start + 1).into(),
            WindowFunction::DenseRank => (self.group_of[at] + 1).into(),
            WindowFunction::PercentRank => (peers.start as f64 / (count - 1).max(1) as f64).into(),
            WindowFunction::CumeDist => (peers.end as f64 / count as f64).into(),
            WindowFunction::Ntile => match self.inputs[0].args(self.call)[0].as_int() {
                Some(..=0) => bail!(
                    INVALID_ARGUMENT_FOR_NTILE_FUNCTION,
                    "argument of ntile must be greater than zero"
                ),
                buckets => buckets
                    .map(|buckets| bucket(at, count, buckets as usize))
                    .into(),
            },
            function @ (WindowFunction::Lag | WindowFunction::Lead) => {
                let Some(offset) = args.get(1).map_or(Some(1), Value::as_int) else {
                    return Ok(Value::Null);
                };
                let offset = if *function == WindowFunction::Lag {
                    -offset
                } else {
                    offset
                };
                match at
                    .checked_add_signed(offset as isize)
                    .and_then(|other| self.inputs.get(other))
                {
                    Some(other) => other.args(self.call)[0].clone(),
                    None => args.get(2).cloned().unwrap_or_default(),
                }
            }
            WindowFunction::FirstValue => first_argument(members().next()),
            WindowFunction::LastValue => first_argument(members().next_back()),
            _ => match args[1].as_int() {
                Some(..=0) => bail!(
                    INVALID_ARGUMENT_FOR_NTH_VALUE_FUNCTION,
                    "argument of nth_value must be greater than zero"
                ),
                number => {
                    first_argument(number.and_then(|number| members().nth(number as usize - 1)))
                }
            },
        })
    }

    /// The rows of `range` that the frame of the row at `at` does not exclude.
    fn members(
        &self,
        at: usize,
        range: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = Input<'_>> {
        let peers = &self.groups[self.group_of[at]];
        let is_kept = move |other: &usize| match self.call.frame.exclusion {
            FrameExclusion::NoOthers => true,
            FrameExclusion::CurrentRow => *other != at,
            FrameExclusion::Group => !peers.contains(other),
            FrameExclusion::Ties => *other == at || !peers.contains(other),
        };
        range.filter(is_kept).map(|other| self.inputs[other])
    }

    fn frame(&self, at: usize) -> Range<usize> {
        let start = self.edge(at, &self.call.frame.start, false);
        start..self.edge(at, &self.call.frame.end, true).max(start)
    }

    /// The first row of the frame, or with `is_end` the first row after it.
    fn edge(&self, at: usize, bound: &FrameBound, is_end: bool) -> usize {
        let (count, side) = (self.inputs.len(), usize::from(is_end));
        let values = self.inputs[at].bound(self.call, is_end);
        let distance = match bound {
            FrameBound::Unbounded => return side * count,
            FrameBound::CurrentRow => 0,
            FrameBound::Count { preceding, .. } => {
                let offset = values[0].as_int().unwrap_or(0).min(count as i64) as isize;
                if *preceding { -offset } else { offset }
            }
            FrameBound::Range { .. } => {
                return self.inputs.partition_point(|other| {
                    let key = &other.bound(self.call, is_end)[0];
                    let ordering = range_limit::compare(key, &values[..2], self.direction, is_end);
                    if is_end {
                        ordering.is_le()
                    } else {
                        ordering.is_lt()
                    }
                });
            }
        };
        if self.call.frame.units == FrameUnits::Rows {
            return (at + side).saturating_add_signed(distance).min(count);
        }
        let group = (self.group_of[at] + side).saturating_add_signed(distance);
        self.groups.get(group).map_or(count, |group| group.start)
    }
}

/// The bucket of a row, from 1, where the first buckets take the rows that are left over.
fn bucket(at: usize, count: usize, buckets: usize) -> usize {
    let (size, larger) = (count / buckets, count % buckets);
    match at.checked_sub(larger * (size + 1)) {
        Some(beyond) => larger + beyond / size.max(1) + 1,
        None => at / (size + 1) + 1,
    }
}
