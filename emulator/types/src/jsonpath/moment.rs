//! Dates and times in paths: `.datetime()` and its kin, and how their results compare.

use std::cmp::Ordering;

use crate::datetime::{self, Zone, convert, read_standard};
use crate::{Env, Error, Jsonb, Result, Type, Value, apply_typmod, compare, error};

/// What is tried, in turn, where no template is given.
const ISO_TEMPLATES: [&str; 13] = [
    "yyyy-mm-dd",
    "HH24:MI:SS.USTZ",
    "HH24:MI:SSTZ",
    "HH24:MI:SS.US",
    "HH24:MI:SS",
    "yyyy-mm-dd HH24:MI:SS.USTZ",
    "yyyy-mm-dd HH24:MI:SSTZ",
    "yyyy-mm-dd\"T\"HH24:MI:SS.USTZ",
    "yyyy-mm-dd\"T\"HH24:MI:SSTZ",
    "yyyy-mm-dd HH24:MI:SS.US",
    "yyyy-mm-dd HH24:MI:SS",
    "yyyy-mm-dd\"T\"HH24:MI:SS.US",
    "yyyy-mm-dd\"T\"HH24:MI:SS",
];

/// The methods that give one type. `.datetime()` gives whichever the text has.
pub(super) fn type_of_method(name: &str) -> Option<Type> {
    Some(match name {
        "date" => Type::DATE,
        "time" => Type::TIME,
        "time_tz" => Type::TIMETZ,
        "timestamp" => Type::TIMESTAMP,
        "timestamp_tz" => Type::TIMESTAMPTZ,
        _ => return None,
    })
}

/// The session, and whether the function that was called may use its time zone.
#[derive(Clone, Copy)]
pub(super) struct Clock<'a> {
    pub env: &'a dyn Env,
    pub uses_zone: bool,
}

#[derive(Clone)]
pub(super) struct Moment {
    pub value: Value,
    /// The seconds east at which a `timestamptz` is shown.
    offset: i32,
}

fn is_time(ty: Type) -> bool {
    matches!(ty, Type::TIME | Type::TIMETZ)
}

fn is_zoned(ty: Type) -> bool {
    matches!(ty, Type::TIMETZ | Type::TIMESTAMPTZ)
}

fn unrecognized(method: &str, text: &str) -> Error {
    error!(
        INVALID_ARGUMENT_FOR_SQL_JSON_DATETIME_FUNCTION,
        "{method} format is not recognized: \"{text}\""
    )
}

impl Moment {
    /// A SQL value, if it is a date or a time.
    pub fn of(value: &Value) -> Option<Moment> {
        use Value::{Date, Time, TimeTz, Timestamp, TimestampTz};
        matches!(
            value,
            Date(_) | Time(_) | TimeTz(..) | Timestamp(_) | TimestampTz(_)
        )
        .then(|| Moment {
            value: value.clone(),
            offset: 0,
        })
    }

    /// Applies a method, whose argument is a template or a precision.
    pub fn read(
        method: &str,
        argument: Option<&Jsonb>,
        text: &str,
        clock: Clock,
    ) -> Result<Moment> {
        let (value, offset) = match argument.and_then(Jsonb::as_str) {
            Some(template) => read_standard(text, template)?,
            None => (ISO_TEMPLATES.iter())
                .find_map(|template| read_standard(text, template).ok())
                .ok_or_else(|| unrecognized(method, text))?,
        };
        let moment = Moment { value, offset };
        let Some(to) = type_of_method(method) else {
            return Ok(moment);
        };
        let lacks_a_part = match moment.ty() {
            Type::DATE => is_time(to),
            Type::TIMESTAMP => to == Type::TIMETZ,
            from => is_time(from) && !is_time(to),
        };
        if lacks_a_part {
            return Err(unrecognized(method, text));
        }
        let mut moment = moment.convert(to, clock)?;
        if let Some(precision) = argument {
            let digits: i32 = precision.to_string().parse().map_err(|_| {
                error!(
                    INVALID_ARGUMENT_FOR_SQL_JSON_DATETIME_FUNCTION,
                    "time precision of jsonpath item method .{method}() is out of range for type integer"
                )
            })?;
            moment.value = apply_typmod(moment.value, to, digits.min(6), true)?;
        }
        Ok(moment)
    }

    pub fn ty(&self) -> Type {
        match self.value {
            Value::Date(_) => Type::DATE,
            Value::Time(_) => Type::TIME,
            Value::TimeTz(..) => Type::TIMETZ,
            Value::Timestamp(_) => Type::TIMESTAMP,
            _ => Type::TIMESTAMPTZ,
        }
    }

    fn convert(&self, to: Type, clock: Clock) -> Result<Moment> {
        let from = self.ty();
        if from == to {
            return Ok(self.clone());
        }
        if is_zoned(from) != is_zoned(to) && !clock.uses_zone {
            let [from, to] = [from, to].map(|ty| ty.info().map_or("", |info| info.name));
            return Err(error!(
                FEATURE_NOT_SUPPORTED,
                "cannot convert value from {from} to {to} without time zone usage"
            )
            .with_hint("Use *_tz() function for time zone support."));
        }
        let offset = match to {
            Type::TIMESTAMPTZ => {
                let wall = convert(&self.value, Type::TIMESTAMP, clock.env)?.timestamp()?;
                Zone::of(clock.env).offset_for_wall(datetime::Timestamp(wall))
            }
            _ => 0,
        };
        let value = convert(&self.value, to, clock.env)?;
        Ok(Moment { value, offset })
    }

    /// `None` for a time of day against a date.
    pub fn compare(&self, other: &Moment, clock: Clock) -> Result<Option<Ordering>> {
        let types = [self.ty(), other.ty()];
        let common = match (types.map(is_time), types.into_iter().any(is_zoned)) {
            ([true, true], true) => Type::TIMETZ,
            ([true, true], false) => Type::TIME,
            ([false, false], true) => Type::TIMESTAMPTZ,
            ([false, false], false) => Type::TIMESTAMP,
            _ => return Ok(None),
        };
        let (own, other) = match (self.convert(common, clock), other.convert(common, clock)) {
            // A date that no timestamp can hold is later than them all.
            (Err(error), Ok(_)) if error.is_data_exception() => return Ok(Some(Ordering::Greater)),
            (Ok(_), Err(error)) if error.is_data_exception() => return Ok(Some(Ordering::Less)),
            (own, other) => (own?, other?),
        };
        Ok(Some(compare(&own.value, &other.value)))
    }

    pub fn to_json(&self) -> Jsonb {
        let mut text = String::new();
        datetime::print_json_at(&self.value, || Zone::fixed(self.offset), &mut text);
        Jsonb::String(text.into())
    }
}
