//! The `date` type.

use super::calendar::{Civil, DAY, JULIAN_EPOCH};
use super::error::{out_of_range, overflow};
use super::{Timestamp, Zone};
use crate::{Result, Value};

/// Days since 1970-01-01. The extremes are the two infinities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(pub i32);

impl Date {
    pub const INFINITY: Self = Self(i32::MAX);
    pub const NEG_INFINITY: Self = Self(i32::MIN);
    /// 5874898-01-01, the first day that Postgres refuses.
    const END: i64 = 2_145_042_906;

    pub(super) fn of(value: &Value) -> Result<Self> {
        value.date().map(Self)
    }

    pub fn is_finite(self) -> bool {
        self != Self::INFINITY && self != Self::NEG_INFINITY
    }

    pub(super) fn from_days(days: i64) -> Option<Self> {
        (-JULIAN_EPOCH..Self::END)
            .contains(&days)
            .then_some(Self(days as i32))
    }

    pub(super) fn days(self) -> i64 {
        i64::from(self.0)
    }

    pub(super) fn civil(self) -> Civil {
        Civil::from_days(self.days())
    }

    pub fn add_days(self, days: i64) -> Result<Self> {
        if !self.is_finite() {
            return Ok(self);
        }
        Self::from_days(self.days().saturating_add(days)).ok_or_else(|| out_of_range("date"))
    }

    pub(super) fn days_since(self, earlier: Self) -> Result<i64> {
        if self.is_finite() && earlier.is_finite() {
            Ok(self.days() - earlier.days())
        } else {
            Err(overflow("cannot subtract infinite dates"))
        }
    }

    /// The start of the day on the wall clock.
    pub(super) fn midnight(self) -> Result<Timestamp> {
        match self {
            Self::INFINITY => Ok(Timestamp::INFINITY),
            Self::NEG_INFINITY => Ok(Timestamp::NEG_INFINITY),
            _ => (self.days().checked_mul(DAY))
                .and_then(Timestamp::from_micros)
                .ok_or_else(|| overflow("date out of range for timestamp")),
        }
    }

    /// The instant at which the day starts in a zone.
    pub(super) fn start_in(self, zone: &Zone) -> Result<Timestamp> {
        self.midnight()?.to_instant(zone)
    }
}

impl From<Date> for Value {
    fn from(date: Date) -> Self {
        Self::Date(date.0)
    }
}
