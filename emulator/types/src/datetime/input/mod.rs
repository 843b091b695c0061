//! Text to dates, times and intervals, in every form that Postgres takes .
//!
//! `fields` cuts the text up; `moment` and `span` decide what each piece means.

mod fields;
mod moment;
mod span;

use self::moment::{Moment, Reading};
use super::calendar::SECOND;
use super::error::{Malformed, overflow};
use super::{Date, Interval, Time, TimeTz, Timestamp, Zone};
use crate::style::{DateOrder, IntervalFormat};
use crate::{Error, Result};

pub(super) use self::moment::numeric_offset;

/// What `now`, `today` and a missing zone refer to, and how `01/02/03` is read.
#[derive(Clone, Copy)]
pub struct Present<'a> {
    /// Text that does not need it must not count as having read the clock.
    pub now: &'a dyn Fn() -> Timestamp,
    pub zone: &'a Zone,
    pub order: DateOrder,
}

fn out_of_range(type_name: &str, text: &str) -> Error {
    overflow(format!("{type_name} out of range: \"{text}\""))
}

pub fn date(text: &str, present: Present) -> Result<Date> {
    match moment::read(text, present).map_err(|why| why.into_error("date", text))? {
        Reading::Constant(stamp) => Ok(stamp.date()),
        Reading::Moment(moment) => {
            Date::from_days(moment.days).ok_or_else(|| out_of_range("date", text))
        }
    }
}

/// A zone in the text is read and ignored.
pub fn timestamp(text: &str, present: Present) -> Result<Timestamp> {
    match moment::read(text, present).map_err(|why| why.into_error("timestamp", text))? {
        Reading::Constant(stamp) => Ok(stamp),
        Reading::Moment(moment) => Timestamp::from_parts(moment.days, moment.time.0)
            .ok_or_else(|| out_of_range("timestamp", text)),
    }
}

pub fn timestamptz(text: &str, present: Present) -> Result<Timestamp> {
    let reading = moment::read(text, present);
    match reading.map_err(|why| why.into_error("timestamp with time zone", text))? {
        Reading::Constant(stamp) => Ok(stamp),
        Reading::Moment(Moment { days, time, offset }) => {
            Timestamp::from_parts(days, time.0 - i64::from(offset) * SECOND)
                .ok_or_else(|| out_of_range("timestamp", text))
        }
    }
}

pub fn time(text: &str, present: Present) -> Result<Time> {
    Ok(moment::read_time(text, present)
        .map_err(|why| why.into_error("time", text))?
        .time)
}

pub fn timetz(text: &str, present: Present) -> Result<TimeTz> {
    moment::read_time(text, present).map_err(|why| why.into_error("time with time zone", text))
}

/// The type modifier says what a bare number counts, as in `interval '3' day`.
pub fn interval(text: &str, typmod: i32, format: IntervalFormat) -> Result<Interval> {
    span::read(text, typmod, format)
        .map_err(|why| match why {
            Malformed::Field => Malformed::IntervalField.into_error("interval", text),
            other => other.into_error("interval", text),
        })?
        .finish()?
        .with_typmod(typmod)
}
