//! Arithmetic on intervals.

use std::cmp::Ordering;

use super::calendar::{DAY, HOUR, MINUTE, SECOND, round_micros};
use super::error::out_of_range;
use super::unit::Unit;
use crate::{Error, Interval, Result};

/// The fields that an interval's type modifier names, as in `interval day to second`.
#[derive(Clone, Copy)]
pub(super) struct Fields(i32);

impl Fields {
    pub const ALL: i32 = 0x7fff;
    const BITS: [(Unit, i32); 6] = [
        (Unit::Second, 12),
        (Unit::Minute, 11),
        (Unit::Hour, 10),
        (Unit::Day, 3),
        (Unit::Month, 1),
        (Unit::Year, 2),
    ];

    pub fn from_typmod(typmod: i32) -> Self {
        Self((typmod >> 16) & Self::ALL)
    }

    pub fn smallest(self) -> Unit {
        let named = Self::BITS.iter().find(|(_, bit)| self.0 & (1 << bit) != 0);
        named.map_or(Unit::Second, |(unit, _)| *unit)
    }

    /// As in `interval day to second`; empty when all fields are allowed.
    pub fn suffix(self) -> String {
        let mut named = Self::BITS
            .iter()
            .filter(|(_, bit)| self.0 & (1 << bit) != 0);
        let text = match (named.next(), named.next_back()) {
            _ if self.0 == Self::ALL => String::new(),
            (Some((smallest, _)), Some((largest, _))) => format!(" {largest:?} to {smallest:?}"),
            (Some((only, _)), None) => format!(" {only:?}"),
            _ => String::new(),
        };
        text.to_ascii_lowercase()
    }

    pub fn is_minute_to_second(self) -> bool {
        self.0 == (1 << 11) | (1 << 12)
    }
}

impl Interval {
    pub const INFINITY: Self = Self {
        months: i32::MAX,
        days: i32::MAX,
        micros: i64::MAX,
    };
    pub const NEG_INFINITY: Self = Self {
        months: i32::MIN,
        days: i32::MIN,
        micros: i64::MIN,
    };

    /// A finite interval, if the fields fit.
    pub(super) fn new(months: i64, days: i64, micros: impl Into<i128>) -> Result<Self> {
        match (months.try_into(), days.try_into(), micros.into().try_into()) {
            (Ok(months), Ok(days), Ok(micros))
                if (Self {
                    months,
                    days,
                    micros,
                })
                .is_finite() =>
            {
                Ok(Self {
                    months,
                    days,
                    micros,
                })
            }
            _ => Err(out_of_range("interval")),
        }
    }

    pub fn from_micros(micros: i64) -> Self {
        Self {
            micros,
            ..Self::default()
        }
    }

    pub fn is_finite(self) -> bool {
        self != Self::INFINITY && self != Self::NEG_INFINITY
    }

    fn wide(self) -> (i64, i64, i128) {
        (self.months.into(), self.days.into(), self.micros.into())
    }

    pub fn negate(self) -> Result<Self> {
        if !self.is_finite() {
            return Ok(if self.months > 0 {
                Self::NEG_INFINITY
            } else {
                Self::INFINITY
            });
        }
        let (months, days, micros) = self.wide();
        Self::new(-months, -days, -micros)
    }

    pub fn plus(self, other: Self) -> Result<Self> {
        match (self.is_finite(), other.is_finite()) {
            (true, true) => {
                let (a, b) = (self.wide(), other.wide());
                Self::new(a.0 + b.0, a.1 + b.1, a.2 + b.2)
            }
            (true, false) => Ok(other),
            (false, false) if self != other => Err(out_of_range("interval")),
            (false, _) => Ok(self),
        }
    }

    pub(super) fn times(self, factor: f64) -> Result<Self> {
        if self.is_finite() && factor.is_finite() {
            return self.scale(|field| field * factor);
        }
        match (self.span().signum() as f64 * factor).partial_cmp(&0.0) {
            Some(Ordering::Greater) => Ok(Self::INFINITY),
            Some(Ordering::Less) => Ok(Self::NEG_INFINITY),
            _ => Err(out_of_range("interval")),
        }
    }

    pub(super) fn divided_by(self, divisor: f64) -> Result<Self> {
        if divisor == 0.0 {
            Err(Error::division_by_zero())
        } else if self.is_finite() {
            self.scale(|field| field / divisor)
        } else {
            self.times(1.0 / divisor)
        }
    }

    /// Fractions of a month spill into days, and fractions of a day into time.
    fn scale(self, apply: impl Fn(f64) -> f64) -> Result<Self> {
        let to_micro = |value: f64| (value * 1e6).round_ties_even() / 1e6;
        let (months, days) = (apply(self.months.into()), apply(self.days.into()));
        let spilled_days = to_micro(months.fract() * 30.0);
        let seconds = to_micro((days.fract() + spilled_days - spilled_days.trunc()) * 86_400.0);
        let whole_days = days.trunc() + (seconds / 86_400.0).trunc() + spilled_days.trunc();
        let micros = apply(self.micros as f64) + (seconds % 86_400.0) * 1e6;
        if micros.is_nan() {
            return Err(out_of_range("interval"));
        }
        Self::new(
            months as i64,
            whole_days as i64,
            micros.round_ties_even() as i128,
        )
    }

    pub(super) fn justify_hours(self) -> Result<Self> {
        if !self.is_finite() {
            return Ok(self);
        }
        let (months, days, micros) = self.wide();
        let total = i128::from(days) * i128::from(DAY) + micros;
        Self::new(
            months,
            (total / i128::from(DAY)) as i64,
            total % i128::from(DAY),
        )
    }

    pub(super) fn justify_days(self) -> Result<Self> {
        if !self.is_finite() {
            return Ok(self);
        }
        let (months, days, micros) = self.wide();
        let total = months * 30 + days;
        Self::new(total / 30, total % 30, micros)
    }

    pub(super) fn justify(self) -> Result<Self> {
        if !self.is_finite() {
            return Ok(self);
        }
        let days = (self.span() / i128::from(DAY)) as i64;
        Self::new(days / 30, days % 30, self.span() % i128::from(DAY))
    }

    /// Drops what is smaller than `unit`. Weeks do not divide months, so they give `None`.
    pub(super) fn truncate(self, unit: Unit) -> Option<Self> {
        let months = |step: i32| Self {
            months: self.months / step * step,
            ..Self::default()
        };
        let micros = |step: i64| Self {
            micros: self.micros / step * step,
            ..self
        };
        let truncated = match unit {
            Unit::Millennium => months(12_000),
            Unit::Century => months(1200),
            Unit::Decade => months(120),
            Unit::Year => months(12),
            Unit::Quarter => months(3),
            Unit::Month => months(1),
            Unit::Day => Self { micros: 0, ..self },
            Unit::Hour => micros(HOUR),
            Unit::Minute => micros(MINUTE),
            Unit::Second => micros(SECOND),
            Unit::Millisecond => micros(1000),
            Unit::Microsecond => self,
            _ => return None,
        };
        Some(if self.is_finite() { truncated } else { self })
    }

    /// Applies a type modifier: the field mask in its high half, the precision in its low half.
    pub(super) fn with_typmod(self, typmod: i32) -> Result<Self> {
        if typmod < 0 || !self.is_finite() {
            return Ok(self);
        }
        match Fields::from_typmod(typmod).smallest() {
            Unit::Second => round_micros(self.micros, typmod & 0xffff)
                .map(|micros| Self { micros, ..self })
                .ok_or_else(|| out_of_range("interval")),
            unit => Ok(self.truncate(unit).unwrap_or(self)),
        }
    }
}
