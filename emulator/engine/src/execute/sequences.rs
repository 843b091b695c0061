//! Drawing from sequences. A rollback gives no value back.
//!
//! Nothing here checks a privilege; the SQL functions of the same names do.

use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_syntax::ast::LockMode;
use emulator_types::{Result, Value, bail, error};

use super::Runtime;
use super::rows::{require_writable, table};
use crate::catalog::{Column, Oid, Relation, Sequence};
use crate::store::SequenceState;

/// What this session has drawn, for `currval` and `lastval`.
#[derive(Default)]
pub(crate) struct Drawn {
    values: BTreeMap<Oid, i64>,
    pub last: Option<Oid>,
}

fn parameters(relation: &Relation) -> Result<&Sequence> {
    let not_one = || error!(WRONG_OBJECT_TYPE, "\"{}\" is not a sequence", relation.name);
    relation.sequence.as_ref().ok_or_else(not_one)
}

/// The sequence with this identifier.
pub(crate) fn sequence(session: &dyn Runtime, oid: Oid) -> Result<&Arc<Relation>> {
    let relation = table(session, oid)?;
    parameters(relation).map(|_| relation)
}

/// Locks a sequence against DDL, for a function that moves it.
fn lock(session: &mut dyn Runtime, oid: Oid, function: &str) -> Result<Arc<Relation>> {
    require_writable(session, function, [oid])?;
    (session.transaction_mut()).lock_table(oid, LockMode::RowExclusive)?;
    table(session, oid).cloned()
}

/// `last_value` and `is_called`.
pub(crate) fn sequence_state(session: &dyn Runtime, oid: Oid) -> Result<(i64, bool)> {
    let start = parameters(table(session, oid)?)?.start;
    let state = session.transaction().sequence(oid)?;
    Ok(state.map_or((start, false), |state| (state.last_value, state.is_called)))
}

/// Advances a sequence.
pub(crate) fn nextval(session: &mut dyn Runtime, oid: Oid) -> Result<i64> {
    let relation = lock(session, oid, "nextval()")?;
    let sequence = parameters(&relation)?;
    let moved = session.transaction_mut().move_sequence(oid, |state| {
        let last_value = match state {
            Some(state) if state.is_called => {
                value_after(&relation.name, sequence, state.last_value)?
            }
            Some(state) => state.last_value,
            None => sequence.start,
        };
        Ok(SequenceState {
            last_value,
            is_called: true,
        })
    })?;
    let drawn = &mut session.state_mut().drawn;
    drawn.values.insert(oid, moved.last_value);
    drawn.last = Some(oid);
    Ok(moved.last_value)
}

fn value_after(name: &str, sequence: &Sequence, last: i64) -> Result<i64> {
    let Sequence {
        increment,
        min,
        max,
        cycle,
        ..
    } = *sequence;
    let (end, limit, wrapped) = if increment > 0 {
        ("maximum", max, min)
    } else {
        ("minimum", min, max)
    };
    match last
        .checked_add(increment)
        .filter(|next| (min..=max).contains(next))
    {
        Some(next) => Ok(next),
        None if cycle => Ok(wrapped),
        None => bail!(
            SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
            "nextval: reached {end} value of sequence \"{name}\" ({limit})"
        ),
    }
}

/// The value that this session last drew.
pub(crate) fn currval(session: &dyn Runtime, oid: Oid) -> Result<i64> {
    let name = &sequence(session, oid)?.name;
    session
        .state()
        .drawn
        .values
        .get(&oid)
        .copied()
        .ok_or_else(|| {
            error!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "currval of sequence \"{name}\" is not yet defined in this session"
            )
        })
}

/// Moves a sequence.
pub(crate) fn setval(
    session: &mut dyn Runtime,
    oid: Oid,
    value: i64,
    is_called: bool,
) -> Result<()> {
    let relation = lock(session, oid, "setval()")?;
    let (name, &Sequence { min, max, .. }) = (&relation.name, parameters(&relation)?);
    if !(min..=max).contains(&value) {
        bail!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "setval: value {value} is out of bounds for sequence \"{name}\" ({min}..{max})"
        );
    }
    let state = SequenceState {
        last_value: value,
        is_called,
    };
    session
        .transaction_mut()
        .move_sequence(oid, |_| Ok(state))?;
    if is_called {
        session.state_mut().drawn.values.insert(oid, value);
    }
    Ok(())
}

/// What a column gets when a write gives it no value.
pub(crate) fn default_value(session: &mut dyn Runtime, column: &Column) -> Result<Value> {
    if let Some(identity) = column.identity {
        return nextval(session, identity.sequence).map(Value::Int);
    }
    let ty = session.catalog().user_type(column.ty).cloned();
    let of_domain = ty.as_ref().and_then(|ty| ty.domain()?.default.as_ref());
    let default = column.default.as_ref().or(of_domain);
    default.map_or(Ok(Value::Null), |default| default.evaluate(session, &[]))
}
