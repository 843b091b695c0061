//! The `timestamp` and `timestamptz` types, and their arithmetic.

use super::calendar::{Civil, DAY, JULIAN_EPOCH, SECOND, days_in_month};
use super::error::{out_of_range, overflow};
use super::{Date, Interval, Time, Zone};
use crate::{Env, Error, Result, SqlState, Value};

/// Microseconds since 1970-01-01: on the wall clock for `timestamp`, in UTC for `timestamptz`.
/// The extremes are the two infinities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

impl Timestamp {
    pub const INFINITY: Self = Self(i64::MAX);
    pub const NEG_INFINITY: Self = Self(i64::MIN);
    pub const UNIX_EPOCH: Self = Self(0);
    /// 294247-01-01. Postgres counts from 2000, and so goes on for 30 years more.
    const END: i64 = 9_223_371_244_800_000_000;

    pub(super) fn of(value: &Value) -> Result<Self> {
        value.timestamp().map(Self)
    }

    /// Either kind of timestamp, with the zone of its calendar: a wall clock acts as UTC does.
    pub(super) fn zoned(value: &Value, env: &dyn Env) -> Result<(Self, Zone)> {
        let zone = if matches!(value, Value::TimestampTz(_)) {
            Zone::of(env)
        } else {
            Zone::UTC
        };
        Ok((Self::of(value)?, zone))
    }

    /// As a `timestamp` value.
    pub(super) fn wall(self) -> Value {
        Value::Timestamp(self.0)
    }

    /// As a `timestamptz` value.
    pub(super) fn instant(self) -> Value {
        Value::TimestampTz(self.0)
    }

    /// As a value of the same type as `model`.
    pub(super) fn like(self, model: &Value) -> Value {
        if matches!(model, Value::TimestampTz(_)) {
            self.instant()
        } else {
            self.wall()
        }
    }

    pub fn is_finite(self) -> bool {
        self != Self::INFINITY && self != Self::NEG_INFINITY
    }

    pub(super) fn from_micros(micros: i64) -> Option<Self> {
        (-JULIAN_EPOCH * DAY..Self::END)
            .contains(&micros)
            .then_some(Self(micros))
    }

    pub(super) fn from_parts(days: i64, micros: i64) -> Option<Self> {
        Self::from_micros(days.checked_mul(DAY)?.checked_add(micros)?)
    }

    /// Turns the outcome of checked arithmetic into Postgres's error.
    pub(super) fn in_range(stamp: Option<Self>) -> Result<Self> {
        stamp.ok_or_else(|| out_of_range("timestamp"))
    }

    pub(super) fn days(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    pub(super) fn civil(self) -> Civil {
        Civil::from_days(self.days())
    }

    pub fn time(self) -> Time {
        Time(self.0.rem_euclid(DAY))
    }

    pub fn date(self) -> Date {
        match self {
            Self::INFINITY => Date::INFINITY,
            Self::NEG_INFINITY => Date::NEG_INFINITY,
            _ => Date(self.days() as i32),
        }
    }

    pub(super) fn add_micros(self, micros: i64) -> Result<Self> {
        if !self.is_finite() {
            return Ok(self);
        }
        Self::in_range(self.0.checked_add(micros).and_then(Self::from_micros))
    }

    /// What a clock at `offset` seconds east reads at this instant. It may lie just out of range.
    pub(super) fn at_offset(self, offset: i32) -> Self {
        if self.is_finite() {
            Self(self.0.saturating_add(i64::from(offset) * SECOND))
        } else {
            self
        }
    }

    /// What the zone's clocks read at this instant.
    pub fn to_wall(self, zone: &Zone) -> Self {
        self.at_offset(zone.offset_at(self))
    }

    /// The instant at which the zone's clocks read this.
    pub fn to_instant(self, zone: &Zone) -> Result<Self> {
        self.add_micros(-i64::from(zone.offset_for_wall(self)) * SECOND)
    }

    /// Adds months, then days, on the zone's calendar, and then the elapsed time.
    pub fn add_interval(self, span: Interval, zone: &Zone) -> Result<Self> {
        if !span.is_finite() {
            let end = if span == Interval::INFINITY {
                Self::INFINITY
            } else {
                Self::NEG_INFINITY
            };
            return Self::in_range((self.is_finite() || self == end).then_some(end));
        }
        if !self.is_finite() {
            return Ok(self);
        }
        let mut stamp = self;
        if span.months != 0 {
            let wall = stamp.to_wall(zone);
            let days = wall.civil().add_months(span.months.into()).days();
            stamp = Self::in_range(Self::from_parts(days, wall.time().0))?.to_instant(zone)?;
        }
        if span.days != 0 {
            let wall = stamp.to_wall(zone);
            let days = wall.days() + i64::from(span.days);
            stamp = Self::in_range(Self::from_parts(days, wall.time().0))?.to_instant(zone)?;
        }
        stamp.add_micros(span.micros)
    }

    /// The elapsed time, in days of 24 hours.
    pub(super) fn since(self, earlier: Self) -> Result<Interval> {
        if let Some(infinite) = self.infinite_difference(earlier) {
            return infinite;
        }
        let micros = self
            .0
            .checked_sub(earlier.0)
            .ok_or_else(|| out_of_range("interval"))?;
        Interval::new(0, micros / DAY, micros % DAY)
    }

    fn infinite_difference(self, earlier: Self) -> Option<Result<Interval>> {
        if self.is_finite() && earlier.is_finite() {
            return None;
        }
        Some(match self.cmp(&earlier) {
            std::cmp::Ordering::Greater => Ok(Interval::INFINITY),
            std::cmp::Ordering::Less => Ok(Interval::NEG_INFINITY),
            std::cmp::Ordering::Equal => Err(out_of_range("interval")),
        })
    }

    /// The difference in years, months and days, field by field.
    pub(super) fn age(self, earlier: Self, zone: &Zone) -> Result<Interval> {
        if let Some(infinite) = self.infinite_difference(earlier) {
            return infinite;
        }
        if self < earlier {
            return earlier.age(self, zone)?.negate();
        }
        let (to, from) = (self.to_wall(zone), earlier.to_wall(zone));
        let (end, start) = (to.civil(), from.civil());
        let mut months = (end.year - start.year) * 12 + end.month - start.month;
        let micros = to.time().0 - from.time().0;
        let mut days = end.day - start.day + micros.div_euclid(DAY);
        while days < 0 {
            days += days_in_month(start.year, start.month);
            months -= 1;
        }
        Interval::new(months, days, micros.rem_euclid(DAY))
    }

    /// The start of the stride, counted from `origin`, that holds this moment.
    pub(super) fn bin(self, stride: Interval, origin: Self) -> Result<Self> {
        if !self.is_finite() {
            return Ok(self);
        }
        if !origin.is_finite() {
            return Err(out_of_range("origin"));
        }
        if !stride.is_finite() {
            return Err(overflow(
                "timestamps cannot be binned into infinite intervals",
            ));
        }
        if stride.months != 0 {
            return Err(Error::new(
                SqlState::FEATURE_NOT_SUPPORTED,
                "timestamps cannot be binned into intervals containing months or years",
            ));
        }
        let width = i64::try_from(stride.span()).map_err(|_| out_of_range("interval"))?;
        if width <= 0 {
            return Err(overflow("stride must be greater than zero"));
        }
        let distance = self
            .0
            .checked_sub(origin.0)
            .ok_or_else(|| out_of_range("interval"))?;
        self.add_micros(-distance.rem_euclid(width))
    }
}
