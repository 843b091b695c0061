//! Grouping and aggregates.

use std::cmp::Ordering;

use emulator_types::{Accumulator, Body, Builtin, Error, Result, Value, memory};

use super::expression::extreme;
use super::folding::Fold;
use super::held::{HeldRows, KeySet};
use super::{Flow, Run, Runtime, Sink, emit};
use crate::outcome::Row;
use crate::plan::{Aggregate, AggregateCall, Call, Callee, Direction, Expr, Op, Slot};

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

    #[inline(always)]
    pub fn add(&mut self, session: &dyn Runtime, call: &Call, args: &[Value]) -> Result<()> {
        if self.strict && args.iter().any(Value::is_null) {
            return Ok(());
        }
        self.accumulator.add(&call.signature.context(session), args)
    }

    /// See [`Accumulator::remove`].
    pub fn remove(&mut self, args: &[Value]) -> Result<bool> {
        match self.strict && args.iter().any(Value::is_null) {
            true => Ok(true),
            false => self.accumulator.remove(args),
        }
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
    /// With an order: each row's sort keys, and then its arguments.
    Gathering(HeldRows),
    Distinct(Box<KeySet>),
    Folding(Fold),
}

/// The groups of one grouping set, in the order in which they were first seen.
struct Groups {
    /// Those of the set's keys.
    slots: Vec<Slot>,
    keys: KeySet,
    dependents: HeldRows,
    count: usize,
    /// For each group, one for each call.
    states: Vec<State>,
    /// Where those of the present row's group begin.
    first: usize,
}

impl Groups {
    fn new(node: &Aggregate, set: &[usize]) -> Self {
        Self {
            slots: set.iter().map(|at| node.keys[*at]).collect(),
            keys: KeySet::new(set.len()),
            dependents: HeldRows::new(node.dependents.len()),
            count: 0,
            states: Vec::with_capacity(node.calls.len()),
            first: 0,
        }
    }
}

impl<'a> Run<'a> {
    pub(super) fn aggregate(&mut self, node: &Aggregate, sink: Sink<'_, 'a>) -> Result<Flow> {
        // One set, as is usual, needs no list.
        let (mut one, mut many);
        let sets = match &node.sets[..] {
            [set] => {
                one = [Groups::new(node, set)];
                &mut one[..]
            }
            all => {
                many = Vec::from_iter(all.iter().map(|set| Groups::new(node, set)));
                &mut many[..]
            }
        };
        for groups in sets.iter_mut().filter(|it| it.slots.is_empty()) {
            self.new_group(node, groups)?;
        }
        let (mut input, mut leading) = (Row::new(), None);
        self.expected_rows = None;
        emit!(self.plan(&node.input, &mut |run| {
            if let Some(slot) = node.presorted
                && leading.as_ref() != Some(&run.slots[slot])
            {
                leading = Some(run.slots[slot].clone());
                // The input goes on from this row.
                let row = [run.save(&node.keys), run.save(&node.dependents)];
                emit!(run.give_groups(node, sets, sink));
                sets[0] = Groups::new(node, &node.sets[0]);
                run.load_copy(&node.keys, &row[0]);
                run.load_copy(&node.dependents, &row[1]);
            }
            for groups in sets.iter_mut().filter(|it| !it.slots.is_empty()) {
                let (group, is_new) = groups.keys.add(run.at(&groups.slots))?;
                if is_new {
                    run.new_group(node, groups)?;
                }
                groups.first = group * node.calls.len();
            }
            for (at, (_, call)) in node.calls.iter().enumerate() {
                if !run.all_hold(call.filter.as_slice())? {
                    continue;
                }
                let args = match (&call.order[..], &call.args[..]) {
                    ([], []) => &[][..],
                    (
                        [],
                        [
                            Expr {
                                op: Op::Slot(slot), ..
                            },
                        ],
                    ) => std::slice::from_ref(&run.slots[*slot]),
                    ([], [only]) if call.direct == 0 => &[run.value(only)?],
                    _ => run.aggregate_input(call, &mut input).map(|()| &input[..])?,
                };
                for groups in &mut *sets {
                    match &mut groups.states[groups.first + at] {
                        State::Running(running) => running.add(run.session, &call.call, args)?,
                        State::Gathering(rows) => rows.push(args.iter().cloned())?,
                        State::Distinct(seen) => drop(seen.add(args.iter())?),
                        State::Folding(fold) => {
                            if let Some(folding) = &call.call.folding {
                                fold.add(run.session, run.snapshot, &folding.plain, args)?
                            }
                        }
                    }
                }
            }
            memory::require(0).map(|()| Flow::Continue)
        }));
        self.give_groups(node, sets, sink)
    }

    fn give_groups(
        &mut self,
        node: &Aggregate,
        sets: &mut [Groups],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        for (set, groups) in node.sets.iter().zip(sets) {
            for (slot, asked) in &node.groupings {
                self.slots[*slot] = asked
                    .iter()
                    .fold(0, |bits, key| bits << 1 | i64::from(!set.contains(key)))
                    .into();
            }
            let mut states = groups.states.drain(..);
            for group in 0..groups.count {
                self.budget().check()?;
                self.load(&node.keys, []);
                if !set.is_empty() {
                    self.load(&groups.slots, groups.keys.keys.take(group));
                }
                if !node.dependents.is_empty() {
                    self.load(&node.dependents, groups.dependents.take(group));
                }
                for ((slot, call), state) in node.calls.iter().zip(&mut states) {
                    self.slots[*slot] = self.aggregate_result(call, state)?;
                }
                emit!(sink(self));
            }
        }
        Ok(Flow::Continue)
    }

    fn new_group(&self, node: &Aggregate, groups: &mut Groups) -> Result<()> {
        for (_, call) in &node.calls {
            let width = call.order.len() + call.args.len() - call.direct;
            groups.states.push(match (call.distinct, &call.order[..]) {
                (true, _) => State::Distinct(Box::new(KeySet::new(width))),
                (_, []) if let Some(folding) = &call.call.folding => {
                    State::Folding(Fold::start(&folding.plain))
                }
                (_, []) => State::Running(Running::start(&call.call, &call.args)?),
                _ => State::Gathering(HeldRows::new(width)),
            });
        }
        groups.count += 1;
        match node.dependents.is_empty() {
            true => memory::require(0),
            false => groups.dependents.push(self.at(&node.dependents).cloned()),
        }
    }

    /// The present row's sort keys and arguments, in the place of the last row's.
    fn aggregate_input(&mut self, call: &AggregateCall, input: &mut Row) -> Result<()> {
        input.clear();
        let keys = call.order.iter().map(|(key, _)| key);
        for expr in keys.chain(&call.args[call.direct..]) {
            input.push(self.value(expr)?);
        }
        Ok(())
    }

    fn aggregate_result(&mut self, call: &AggregateCall, state: State) -> Result<Value> {
        let mut rows = match state {
            State::Running(running) => return running.result(self.session, &call.call),
            State::Folding(fold) => {
                let result = call
                    .call
                    .folding
                    .as_ref()
                    .map(|it| fold.result(self.session, self.snapshot, &it.plain));
                return Ok(result.transpose()?.into());
            }
            State::Gathering(rows) => rows,
            State::Distinct(seen) => seen.keys,
        };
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
        let order = rows.order(&Vec::from_iter(directions))?;
        if call.hypothetical.is_some() {
            return self.standing(call, &rows, &order);
        }
        if let Callee::Builtin(Builtin {
            body: Body::OrderedSet(body),
            ..
        }) = call.call.callee
        {
            let direct = self.values(&call.args[..call.direct])?;
            let values: Row = order
                .into_iter()
                .filter_map(|at| rows.take(at).last())
                .filter(|it| !it.is_null())
                .collect();
            return body(&call.call.signature.context(self.session), &direct, &values);
        }
        if let Some(folding) = &call.call.folding {
            let mut fold = Fold::start(&folding.plain);
            for at in order {
                self.budget().check()?;
                fold.add(
                    self.session,
                    self.snapshot,
                    &folding.plain,
                    &rows.get(at)[call.order.len()..],
                )?;
            }
            return fold.result(self.session, self.snapshot, &folding.plain);
        }
        let mut running = Running::start(&call.call, &call.args)?;
        for at in order {
            self.budget().check()?;
            running.add(self.session, &call.call, &rows.get(at)[call.order.len()..])?;
        }
        running.result(self.session, &call.call)
    }
}
