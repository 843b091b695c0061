//! Casts among the date and time types.

use super::calendar::DAY;
use super::error::overflow;
use super::{Date, Time, TimeTz, Timestamp, Zone};
use crate::CastContext::{Assignment, Implicit};
use crate::{Cast, CastFn, Env, Interval, Result, Type, Value};

/// The cast between two different types of this family.
pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    let context = match (from, to) {
        (Type::DATE, Type::TIMESTAMP | Type::TIMESTAMPTZ)
        | (Type::TIMESTAMP, Type::TIMESTAMPTZ)
        | (Type::TIME, Type::INTERVAL | Type::TIMETZ) => Implicit,
        (Type::TIMESTAMP | Type::TIMESTAMPTZ, Type::DATE | Type::TIME)
        | (Type::TIMESTAMPTZ, Type::TIMESTAMP | Type::TIMETZ)
        | (Type::INTERVAL | Type::TIMETZ, Type::TIME) => Assignment,
        _ => return None,
    };
    Some(Cast {
        context,
        function: Some(|value, to, _, env| convert(value, to, env)),
    })
}

/// For a moment, the earliest and the latest value of a narrower type that a cast may make equal to it.
pub const BOUNDS: [CastFn; 2] = [
    |value, to, _, env| near(value, to, env, -1),
    |value, to, _, env| near(value, to, env, 1),
];

fn near(value: &Value, to: Type, env: &dyn Env, side: i32) -> Result<Value> {
    /// No zone has changed its clocks by so many days.
    const MARGIN: i32 = 2;
    let days = if env.time_zone() == "UTC" {
        0
    } else {
        side * MARGIN
    };
    Ok(match convert(value, to, env)? {
        Value::Date(date) => Value::Date(date.saturating_add(days)),
        Value::Timestamp(micros) => Value::Timestamp(micros.saturating_add(i64::from(days) * DAY)),
        other => other,
    })
}

pub(crate) fn convert(value: &Value, to: Type, env: &dyn Env) -> Result<Value> {
    let zone = Zone::of(env);
    let wall = match *value {
        Value::Date(days) => Date(days).midnight()?,
        Value::Timestamp(micros) => Timestamp(micros),
        Value::TimestampTz(micros) => Timestamp(micros).to_wall(&zone),
        Value::Time(micros) if to == Type::INTERVAL => {
            return Ok(Interval::from_micros(micros).into());
        }
        Value::Time(micros) => {
            let today = Timestamp(env.transaction_time()).to_wall(&zone).days();
            return Ok(Value::TimeTz(
                micros,
                zone.offset_for_wall(Timestamp(today * DAY + micros)),
            ));
        }
        Value::TimeTz(micros, _) => return Ok(Value::Time(micros)),
        Value::Interval(span) if span.is_finite() => {
            return Ok(Time(span.micros.rem_euclid(DAY)).into());
        }
        Value::Interval(_) => return Err(overflow("cannot convert infinite interval to time")),
        _ => return Err(value.mismatch("date or time")),
    };
    Ok(match to {
        Type::DATE => wall.date().into(),
        Type::TIMESTAMP => wall.wall(),
        Type::TIMESTAMPTZ => wall.to_instant(&zone)?.instant(),
        _ if !wall.is_finite() => Value::Null,
        Type::TIME => wall.time().into(),
        _ => TimeTz {
            time: wall.time(),
            offset: zone.offset_at(Timestamp::of(value)?),
        }
        .into(),
    })
}
