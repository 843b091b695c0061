//! The `time` and `timetz` types.

use super::Interval;
use super::calendar::{DAY, HOUR, MINUTE, SECOND};
use super::error::overflow;
use crate::{Result, Value};

/// Microseconds since midnight, up to and including 24:00:00.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(pub i64);

impl Time {
    /// Takes a leap second and 24:00:00, as Postgres does.
    pub(super) fn from_parts(hour: i64, minute: i64, micros: i64) -> Option<Self> {
        let in_range = (0..=24).contains(&hour)
            && (0..60).contains(&minute)
            && (0..=61 * SECOND).contains(&micros);
        let total = in_range.then(|| hour * HOUR + minute * MINUTE + micros)?;
        (total <= DAY).then_some(Self(total))
    }

    /// Moves around the clock; `sign` is 1 or -1. Months and days change nothing.
    pub(super) fn shift(self, span: Interval, sign: i64) -> Result<Self> {
        if !span.is_finite() {
            return Err(overflow(if sign > 0 {
                "cannot add infinite interval to time"
            } else {
                "cannot subtract infinite interval from time"
            }));
        }
        Ok(Self((self.0 + sign * (span.micros % DAY)).rem_euclid(DAY)))
    }
}

/// A time of day with its distance from UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimeTz {
    pub time: Time,
    /// Seconds east of Greenwich.
    pub offset: i32,
}

impl TimeTz {
    pub(super) fn of(value: &Value) -> Result<Self> {
        match *value {
            Value::TimeTz(micros, offset) => Ok(Self {
                time: Time(micros),
                offset,
            }),
            _ => Err(value.mismatch("timetz")),
        }
    }

    /// Microseconds from midnight UTC, which may fall outside the day.
    pub fn utc_micros(self) -> i64 {
        self.time.0 - i64::from(self.offset) * SECOND
    }

    /// The same moment on a clock at another offset.
    pub(super) fn at_offset(self, offset: i32) -> Self {
        let micros = self.utc_micros() + i64::from(offset) * SECOND;
        Self {
            time: Time(micros.rem_euclid(DAY)),
            offset,
        }
    }
}

impl From<Time> for Value {
    fn from(time: Time) -> Self {
        Self::Time(time.0)
    }
}

impl From<TimeTz> for Value {
    fn from(time: TimeTz) -> Self {
        Self::TimeTz(time.time.0, time.offset)
    }
}
