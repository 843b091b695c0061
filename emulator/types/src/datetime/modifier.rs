//! Type modifiers: `timestamp(3)`, `interval day to second(0)`.

use super::Timestamp;
use super::calendar::{DAY, round_micros};
use super::error::invalid_parameter;
use super::interval::Fields;
use crate::{Result, Type, Value};

const FULL_PRECISION: i32 = 0xffff;
/// Postgres counts from 2000-01-01, and rounds halves away from there.
const ROUNDING_ORIGIN: i64 = 10_957 * DAY;

/// Rounds a value to a type modifier that is not -1.
pub(crate) fn apply_typmod(value: &Value, typmod: i32) -> Result<Value> {
    let round = |micros| round_micros(micros, typmod).unwrap_or(micros);
    Ok(match *value {
        Value::Time(micros) => Value::Time(round(micros)),
        Value::TimeTz(micros, offset) => Value::TimeTz(round(micros), offset),
        Value::Timestamp(micros) | Value::TimestampTz(micros) if Timestamp(micros).is_finite() => {
            Timestamp(round(micros - ROUNDING_ORIGIN) + ROUNDING_ORIGIN).like(value)
        }
        Value::Interval(span) => span.with_typmod(typmod)?.into(),
        _ => value.clone(),
    })
}

/// The type modifier for `ty(modifiers)`. An interval's are its field mask, then its precision.
pub(crate) fn typmod(ty: Type, modifiers: &[i32]) -> Result<i32> {
    let precision = |digits: i32| {
        if digits < 0 {
            let (name, zone) = name_parts(ty);
            let zone = if zone.starts_with(" with ") { zone } else { "" };
            let name = format!("{name}({digits}){zone}").to_ascii_uppercase();
            return Err(invalid_parameter(format!(
                "{name} precision must not be negative"
            )));
        }
        Ok(digits.min(6))
    };
    match (ty, modifiers) {
        (Type::INTERVAL, [Fields::ALL]) => Ok(-1),
        (Type::INTERVAL, [fields @ 0..=Fields::ALL]) => Ok(fields << 16 | FULL_PRECISION),
        (Type::INTERVAL, [fields @ 0..=Fields::ALL, digits]) => {
            Ok(fields << 16 | precision(*digits)?)
        }
        (Type::INTERVAL, _) => Err(invalid_parameter("invalid INTERVAL type modifier")),
        (_, [digits]) => precision(*digits),
        _ => Err(invalid_parameter("invalid type modifier")),
    }
}

fn name_parts(ty: Type) -> (&'static str, &'static str) {
    match ty {
        Type::TIME => ("time", " without time zone"),
        Type::TIMETZ => ("time", " with time zone"),
        Type::TIMESTAMP => ("timestamp", " without time zone"),
        Type::TIMESTAMPTZ => ("timestamp", " with time zone"),
        _ => ("interval", ""),
    }
}

/// The name of a type with a modifier that is not -1, such as `timestamp(3) with time zone`.
pub(crate) fn format_type(ty: Type, typmod: i32) -> String {
    let (name, zone) = name_parts(ty);
    if ty != Type::INTERVAL {
        return format!("{name}({typmod}){zone}");
    }
    let fields = Fields::from_typmod(typmod).suffix();
    match typmod & FULL_PRECISION {
        FULL_PRECISION => format!("{name}{fields}"),
        digits => format!("{name}{fields}({digits})"),
    }
}
