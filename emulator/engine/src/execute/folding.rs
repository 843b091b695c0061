//! Aggregates that SQL made, and the built-ins that they and operators call by Postgres's names.

use std::cmp::Ordering;
use std::mem::take;

use emulator_types::{Body, Error, Result, Value, bail, compare, lookup};

use super::expression::extreme;
use super::function::call_as_of;
use super::{Returned, Runtime};
use crate::catalog::Function;
use crate::plan::{Collating, Comparison, Signature, Step, Steps};
use crate::transaction::Snapshot;

/// Runs a function that `bind::runnable` gave.
pub(super) fn call_built_in(
    session: &dyn Runtime,
    function: &Function,
    args: Vec<Value>,
    signature: &Signature,
) -> Result<Value> {
    let declared = || function.inputs().map(|it| it.ty);
    let found = lookup(&function.body)
        .iter()
        .find(|it| it.args.iter().copied().eq(declared()));
    match (found.map(|it| it.body), function.body.as_str(), &args[..]) {
        (Some(Body::Scalar(body)), ..) => body(&signature.context(session), &args),
        (_, "greatest", _) => Ok(extreme(args, Ordering::Greater, false)),
        (_, "least", _) => Ok(extreme(args, Ordering::Less, false)),
        (_, symbol, [a, b]) if let Some(comparison) = Comparison::from_symbol(symbol) => {
            Ok(comparison.holds(compare(a, b)).into())
        }
        _ => Err(Error::unsupported(format!("function {}", function.name))),
    }
}

impl Step {
    pub(super) fn call(
        &self,
        session: &mut dyn Runtime,
        snapshot: Snapshot,
        args: Vec<Value>,
    ) -> Result<Value> {
        match call_as_of(session, &self.function, args, &self.signature, snapshot)? {
            Returned::Value(value) => Ok(value),
            Returned::Set(_) => Err(Error::internal("a support function gave a set")),
        }
    }
}

impl Collating {
    pub(super) fn apply(&self, values: &[Value]) -> Result<Value> {
        let Some(wanted) = self.extreme else {
            return self.collator.key(&values[0]);
        };
        let mut best: Option<(Value, &Value)> = None;
        for value in values.iter().filter(|it| !it.is_null()) {
            let key = self.collator.key(value)?;
            if best
                .as_ref()
                .is_none_or(|best| compare(&key, &best.0) == wanted)
            {
                best = Some((key, value));
            }
        }
        Ok(best.map(|it| it.1.clone()).into())
    }
}

/// The state of one such aggregate over one group or frame.
pub(super) struct Fold {
    state: Value,
    /// How many rows it has taken in.
    count: usize,
}

impl Fold {
    pub fn start(steps: &Steps) -> Self {
        Self {
            state: steps.initial.clone(),
            count: 0,
        }
    }

    pub fn add(
        &mut self,
        session: &mut dyn Runtime,
        snapshot: Snapshot,
        steps: &Steps,
        args: &[Value],
    ) -> Result<()> {
        let is_strict = steps.transition.function.strict;
        if is_strict && args.iter().any(Value::is_null) {
            return Ok(());
        }
        self.count += 1;
        // A strict function with no initial value starts from the first row's.
        if is_strict && self.count == 1 && self.state.is_null() {
            self.state = args.first().cloned().unwrap_or_default();
            return Ok(());
        }
        let args = [take(&mut self.state)]
            .into_iter()
            .chain(args.iter().cloned());
        self.state = steps.transition.call(session, snapshot, args.collect())?;
        if steps.inverse.is_some() && self.state.is_null() {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "moving-aggregate transition function must not return null"
            );
        }
        Ok(())
    }

    /// Takes the oldest row out again. If it cannot, the aggregate must start anew.
    pub fn remove(
        &mut self,
        session: &mut dyn Runtime,
        snapshot: Snapshot,
        steps: &Steps,
        args: &[Value],
    ) -> Result<bool> {
        let Some(inverse) = &steps.inverse else {
            return Ok(false);
        };
        if inverse.function.strict && args.iter().any(Value::is_null) {
            return Ok(true);
        }
        if self.count <= 1 {
            *self = Self::start(steps);
            return Ok(true);
        }
        self.count -= 1;
        let args = [take(&mut self.state)]
            .into_iter()
            .chain(args.iter().cloned());
        self.state = inverse.call(session, snapshot, args.collect())?;
        Ok(!self.state.is_null())
    }

    pub fn result(
        &self,
        session: &mut dyn Runtime,
        snapshot: Snapshot,
        steps: &Steps,
    ) -> Result<Value> {
        let Some(finish) = &steps.finish else {
            return Ok(self.state.clone());
        };
        let mut args = vec![self.state.clone()];
        args.resize(finish.signature.args.len(), Value::Null);
        finish.call(session, snapshot, args)
    }
}
