//! Grouping and aggregates.

use std::cmp::Ordering;

use emulator_types::{Accumulator, Body, Builtin, Error, Result, Value};
use foldhash::{HashMap, HashSet};

use super::compare::compare_rows;
use super::expression::extreme;
use super::{Flow, Run, Runtime, Sink, emit};
use crate::outcome::Row;
use crate::plan::{Aggregate, AggregateCall, Call, Callee, Direction, Expr};

/// An aggregate that takes its rows as they come.
pub(super) struct Running {
    accumulator: Box<dyn Accumulator>,
    strict: bool,
}

impl Running {
    pub fn start(call: &Call, args: &[Expr]) -> Result<Self> {
        let Callee::Builtin(Builtin {
            body: Body::Aggregate(start),
            strict,
            name,
            ..
        }) = call.callee
        else {
            return Err(Error::unsupported(format!(
                "{} as a window function",
                call.callee.name()
            )));
        };
        let accumulator = match (*name, args) {
            ("min", [arg]) if arg.bytewise => {
                Box::new(BytewiseExtreme(Ordering::Less, Value::Null))
            }
            ("max", [arg]) if arg.bytewise => {
                Box::new(BytewiseExtreme(Ordering::Greater, Value::Null))
            }
            _ => start(),
        };
        Ok(Self {
            accumulator,
            strict: *strict,
        })
    }

    pub fn add(&mut self, session: &dyn Runtime, call: &Call, args: &[Value]) -> Result<()> {
        if self.strict && args.iter().any(Value::is_null) {
            return Ok(());
        }
        session.transaction().budget().check()?;
        self.accumulator.add(&call.signature.context(session), args)
    }

    pub fn result(&self, session: &dyn Runtime, call: &Call) -> Result<Value> {
        self.accumulator.finish(&call.signature.context(session))
    }
}

/// `min` or `max` under a collation that the values themselves do not carry.
struct BytewiseExtreme(Ordering, Value);

impl Accumulator for BytewiseExtreme {
    fn add(&mut self, _: &emulator_types::Call, args: &[Value]) -> Result<()> {
        self.1 = extreme([&self.1].into_iter().chain(args).cloned(), self.0, true);
        Ok(())
    }

    fn finish(&self, _: &emulator_types::Call) -> Result<Value> {
        Ok(self.1.clone())
    }
}

enum State {
    Running(Running),
    /// With DISTINCT or an order: each row's sort keys, and then its arguments.
    Gathering(Vec<Row>),
}

struct Group {
    /// Null for a key that is not in the group's set.
    keys: Row,
    dependents: Row,
    states: Vec<State>,
}

/// The groups of one grouping set, in the order in which they were first seen.
#[derive(Default)]
struct Groups {
    places: HashMap<Row, usize>,
    groups: Vec<Group>,
}

impl<'a> Run<'a> {
    pub(super) fn aggregate(&mut self, node: &Aggregate, sink: Sink<'_, 'a>) -> Result<Flow> {
        let mut sets: Vec<Groups> = node.sets.iter().map(|_| Groups::default()).collect();
        for (set, groups) in node.sets.iter().zip(&mut sets) {
            if set.is_empty() {
                groups.groups.push(self.new_group(node, set)?);
            }
        }
        let mut inputs = vec![None; node.calls.len()];
        self.each(&node.input, |run| {
            for (input, (_, call)) in inputs.iter_mut().zip(&node.calls) {
                *input = run.aggregate_input(call, input.take().unwrap_or_default())?;
            }
            node.sets
                .iter()
                .zip(&mut sets)
                .try_for_each(|(set, groups)| run.accumulate(node, set, groups, &inputs))
        })?;
        for (set, groups) in node.sets.iter().zip(sets) {
            for (slot, asked) in &node.groupings {
                self.slots[*slot] = asked
                    .iter()
                    .fold(0, |bits, key| bits << 1 | i64::from(!set.contains(key)))
                    .into();
            }
            for group in groups.groups {
                self.load(&node.keys, group.keys);
                self.load(&node.dependents, group.dependents);
                for ((slot, call), state) in node.calls.iter().zip(group.states) {
                    self.slots[*slot] = self.aggregate_result(call, state)?;
                }
                emit!(sink(self));
            }
        }
        Ok(Flow::Continue)
    }

    fn new_group(&self, node: &Aggregate, set: &[usize]) -> Result<Group> {
        let mut keys = vec![Value::Null; node.keys.len()];
        set.iter()
            .for_each(|at| keys[*at].clone_from(&self.slots[node.keys[*at]]));
        let start = |(_, call): &(_, AggregateCall)| match call.distinct || !call.order.is_empty() {
            true => Ok(State::Gathering(Vec::new())),
            false => Running::start(&call.call, &call.args).map(State::Running),
        };
        let states = node.calls.iter().map(start).collect::<Result<_>>()?;
        Ok(Group {
            keys,
            dependents: self.hold(&node.dependents)?,
            states,
        })
    }

    /// The present row's sort keys and arguments, unless the filter leaves it out. They take the
    /// place of the last row's.
    fn aggregate_input(&mut self, call: &AggregateCall, mut input: Row) -> Result<Option<Row>> {
        if !self.all_hold(call.filter.as_slice())? {
            return Ok(None);
        }
        input.clear();
        for (key, _) in &call.order {
            input.push(self.value(key)?);
        }
        for arg in &call.args[call.direct..] {
            input.push(self.value(arg)?);
        }
        Ok(Some(input))
    }

    fn accumulate(
        &self,
        node: &Aggregate,
        set: &[usize],
        groups: &mut Groups,
        inputs: &[Option<Row>],
    ) -> Result<()> {
        let next = groups.groups.len();
        let key = || {
            set.iter()
                .map(|at| self.slots[node.keys[*at]].clone())
                .collect()
        };
        let place = if set.is_empty() {
            0
        } else {
            *groups.places.entry(key()).or_insert(next)
        };
        if place == next {
            groups.groups.push(self.new_group(node, set)?);
        }
        let calls = groups.groups[place]
            .states
            .iter_mut()
            .zip(&node.calls)
            .zip(inputs);
        for ((state, (_, call)), input) in calls {
            match (state, input) {
                (_, None) => {}
                (State::Running(running), Some(args)) => {
                    running.add(self.session, &call.call, args)?
                }
                (State::Gathering(rows), Some(row)) => {
                    self.budget().check()?;
                    rows.push(row.clone());
                }
            }
        }
        Ok(())
    }

    fn aggregate_result(&mut self, call: &AggregateCall, state: State) -> Result<Value> {
        let mut rows = match state {
            State::Running(running) => return running.result(self.session, &call.call),
            State::Gathering(rows) => rows,
        };
        if call.distinct {
            let mut seen = HashSet::default();
            rows.retain(|row| seen.insert(row.clone()));
        }
        // Postgres finds the distinct values by sorting them, and that order shows in the result.
        let shows_order = call.distinct && call.call.callee.name() != "count";
        let by_value = call.args.iter().filter(|_| shows_order);
        let by_value = by_value.map(|arg| Direction {
            bytewise: arg.bytewise,
            ..Direction::default()
        });
        let directions = call
            .order
            .iter()
            .map(|(_, direction)| *direction)
            .chain(by_value);
        rows.sort_by(|a, b| compare_rows(a, b, directions.clone()));
        if let Callee::Builtin(Builtin {
            body: Body::OrderedSet(body),
            ..
        }) = call.call.callee
        {
            let direct = self.values(&call.args[..call.direct])?;
            let values: Row = rows
                .into_iter()
                .filter_map(|mut row| row.pop())
                .filter(|it| !it.is_null())
                .collect();
            return body(&call.call.signature.context(self.session), &direct, &values);
        }
        let mut running = Running::start(&call.call, &call.args)?;
        rows.iter()
            .try_for_each(|row| running.add(self.session, &call.call, &row[call.order.len()..]))?;
        running.result(self.session, &call.call)
    }
}
