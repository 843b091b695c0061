//! The edge of a `RANGE` frame, where the key and the offset may have no sum of their type.
//!
//! A boolean then stands for the limit: true above every number, and false below.

use std::cmp::Ordering;

use emulator_types::{Result, Value};

use super::compare::compare_keys;
use crate::plan::Direction;

/// For infinity less infinity, which Postgres takes to leave out no row.
const UNBOUNDED: Value = Value::Point(0.0, 0.0);

/// 1 or -1 for an infinity, and else 0.
fn infinity(value: &Value) -> i32 {
    match value {
        Value::Numeric(number) if !number.is_finite() && !number.is_nan() => {
            if number.signum() > 0 { 1 } else { -1 }
        }
        Value::Timestamp(i64::MAX) | Value::TimestampTz(i64::MAX) => 1,
        Value::Timestamp(i64::MIN) | Value::TimestampTz(i64::MIN) => -1,
        Value::Interval(span) => match (span.months, span.days, span.micros) {
            (i32::MAX, i32::MAX, i64::MAX) => 1,
            (i32::MIN, i32::MIN, i64::MIN) => -1,
            _ => 0,
        },
        _ => value
            .as_float()
            .filter(|it| it.is_infinite())
            .map_or(0, |it| it.signum() as i32),
    }
}

/// The key plus or less an offset that is not negative. `sum` works that out by SQL's operator.
pub(super) fn of(
    key: &Value,
    offset: &Value,
    adds: bool,
    sum: impl FnOnce() -> Result<Value>,
) -> Result<Value> {
    let sign: i32 = if adds { 1 } else { -1 };
    // A time of day does not wrap around here.
    let moved = |micros: i64, by: i64| micros.saturating_add(by.saturating_mul(sign.into()));
    Ok(match (key, offset) {
        _ if infinity(offset) == 1 && infinity(key) == -sign => UNBOUNDED,
        (Value::Time(_) | Value::TimeTz(..), _) if infinity(offset) == 1 => adds.into(),
        (Value::Time(micros), Value::Interval(span)) => Value::Time(moved(*micros, span.micros)),
        (Value::TimeTz(micros, zone), Value::Interval(span)) => {
            Value::TimeTz(moved(*micros, span.micros.min(i64::MAX / 2)), *zone)
        }
        (Value::Int(number), Value::Int(by))
            if number.checked_add(by * i64::from(sign)).is_none() =>
        {
            adds.into()
        }
        _ => sum()?,
    })
}

/// How another row's key stands to the limit, in the window's order. `own` is a key and its limit.
pub(super) fn compare(
    other: &Value,
    own: &[Value],
    direction: Direction,
    is_end: bool,
) -> Ordering {
    let is_after = match own[1] {
        Value::Bool(is_above) => is_above != direction.descending,
        Value::Point(..) => is_end,
        ref limit => return compare_keys(other, limit, direction),
    };
    let is_nan = other.as_float().is_some_and(f64::is_nan)
        || other.as_numeric().is_some_and(|it| it.is_nan());
    match (other.is_null() || is_nan, is_after) {
        (true, _) => compare_keys(other, &own[0], direction),
        (false, true) => Ordering::Less,
        (false, false) => Ordering::Greater,
    }
}
