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
mod interval_output;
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

pub use self::casts::BOUNDS;
pub(crate) use self::casts::{convert, find_cast};
pub use self::date::Date;
use self::input::Present;
pub(crate) use self::modifier::{apply_typmod, format_type, typmod};
pub(crate) use self::template::read_standard;
pub use self::time::{Time, TimeTz};
pub use self::timestamp::Timestamp;
pub use self::zone::Zone;
use crate::registry::Registry;
use crate::{Env, Interval, Result, Style, Type, Value};

/// Reads a `date`, `time`, `timetz`, `timestamp`, `timestamptz` or `interval`.
pub(crate) fn parse(text: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    let present = Present {
        now: &|| Timestamp(env.transaction_time()),
        zone: &Zone::of(env),
        order: env.style().order,
    };
    Ok(match ty {
        Type::DATE => input::date(text, present)?.into(),
        Type::TIME => input::time(text, present)?.into(),
        Type::TIMETZ => input::timetz(text, present)?.into(),
        Type::TIMESTAMP => input::timestamp(text, present)?.wall(),
        Type::TIMESTAMPTZ => input::timestamptz(text, present)?.instant(),
        _ => input::interval(text, typmod, env.style().interval)?.into(),
    })
}

/// Appends a value of one of these types in its text form.
pub(crate) fn print(value: &Value, env: &dyn Env, out: &mut String) {
    write(value, Some(env.style()), || Zone::of(env), out);
}

/// Appends a value of one of these types as `to_json` shows it, without the quotes.
pub(crate) fn print_json(value: &Value, env: &dyn Env, out: &mut String) {
    print_json_at(value, || Zone::of(env), out);
}

/// The same, in a zone other than the session's.
pub(crate) fn print_json_at(value: &Value, zone: impl FnOnce() -> Zone, out: &mut String) {
    write(value, None, zone, out);
}

fn write(value: &Value, style: Option<Style>, zone: impl FnOnce() -> Zone, out: &mut String) {
    match *value {
        Value::Date(days) => Date(days).write(style.unwrap_or(Style::USUAL), out),
        Value::Time(micros) => output::write_clock(out, micros, 2),
        Value::TimeTz(micros, offset) => {
            output::write_clock(out, micros, 2);
            output::write_offset(out, offset, style.is_none());
        }
        Value::Timestamp(micros) => Timestamp(micros).write(None, style, out),
        Value::TimestampTz(micros) => Timestamp(micros).write(Some(&zone()), style, out),
        Value::Interval(span) => span.write(style.unwrap_or(Style::USUAL).interval, out),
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
