//! Dates, times, timestamps and intervals.
//!
//! `input` reads a text into a [`Date`], [`Time`], [`TimeTz`], [`Timestamp`] or [`Interval`], whose
//! modules hold the arithmetic, and `output` prints it. `operators`, `functions`, `extract`,
//! `series` and `template` declare the built-ins. Only zone rules come from a library.

mod abbreviation;
mod calendar;
mod casts;
mod date;
mod error;
mod extract;
mod functions;
mod input;
mod interval;
mod modifier;
mod operators;
mod output;
mod series;
mod template;
mod time;
mod timestamp;
mod truncate;
mod unit;
mod zone;

pub(crate) use self::casts::find_cast;
pub use self::date::Date;
use self::input::Present;
pub(crate) use self::modifier::{apply_typmod, format_type, typmod};
pub use self::output::Style;
pub use self::time::{Time, TimeTz};
pub use self::timestamp::Timestamp;
pub use self::zone::Zone;
use crate::registry::Registry;
use crate::{Env, Interval, Result, Type, Value};

/// Reads a `date`, `time`, `timetz`, `timestamp`, `timestamptz` or `interval`.
pub(crate) fn parse(text: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    let present = Present {
        now: Timestamp(env.transaction_time()),
        zone: &Zone::of(env),
    };
    Ok(match ty {
        Type::DATE => input::date(text, present)?.into(),
        Type::TIME => input::time(text, present)?.into(),
        Type::TIMETZ => input::timetz(text, present)?.into(),
        Type::TIMESTAMP => input::timestamp(text, present)?.wall(),
        Type::TIMESTAMPTZ => input::timestamptz(text, present)?.instant(),
        _ => input::interval(text, typmod)?.into(),
    })
}

/// Appends a value of one of these types in its text form.
pub(crate) fn print(value: &Value, env: &dyn Env, out: &mut String) {
    write(value, Style::Sql, env, out);
}

/// Appends a value of one of these types as `to_json` shows it, without the quotes.
pub(crate) fn print_json(value: &Value, env: &dyn Env, out: &mut String) {
    write(value, Style::Json, env, out);
}

fn write(value: &Value, style: Style, env: &dyn Env, out: &mut String) {
    match *value {
        Value::Date(days) => Date(days).write(out),
        Value::Time(micros) => Time(micros).write(out),
        Value::TimeTz(micros, offset) => TimeTz {
            time: Time(micros),
            offset,
        }
        .write(out),
        Value::Timestamp(micros) => Timestamp(micros).write(None, style, out),
        Value::TimestampTz(micros) => Timestamp(micros).write(Some(&Zone::of(env)), style, out),
        Value::Interval(span) => span.write(out),
        _ => {}
    }
}

pub(crate) fn register(r: &mut Registry) {
    operators::register(r);
    functions::register(r);
    extract::register(r);
    truncate::register(r);
    series::register(r);
    template::register(r);
}
