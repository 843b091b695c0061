//! The unit names that interval input, `extract` and `date_trunc` take.

use super::error::invalid_parameter;
use crate::{Error, Result, SqlState};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Microsecond,
    Millisecond,
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
    Decade,
    Century,
    Millennium,
    Timezone,
    TimezoneHour,
    TimezoneMinute,
    Epoch,
    DayOfWeek,
    IsoDayOfWeek,
    DayOfYear,
    IsoYear,
    Julian,
}

impl Unit {
    /// Looks up a lower-case word. Postgres reads only its first ten letters.
    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word.get(..10).unwrap_or(word) {
            "us" | "usec" | "usecs" | "usecond" | "useconds" | "microsecon" => Self::Microsecond,
            "ms" | "msec" | "msecs" | "msecond" | "mseconds" | "millisecon" => Self::Millisecond,
            "s" | "sec" | "secs" | "second" | "seconds" => Self::Second,
            "m" | "min" | "mins" | "minute" | "minutes" => Self::Minute,
            "h" | "hr" | "hrs" | "hour" | "hours" => Self::Hour,
            "d" | "day" | "days" => Self::Day,
            "w" | "week" | "weeks" => Self::Week,
            "mon" | "mons" | "month" | "months" => Self::Month,
            "qtr" | "quarter" => Self::Quarter,
            "y" | "yr" | "yrs" | "year" | "years" => Self::Year,
            "dec" | "decs" | "decade" | "decades" => Self::Decade,
            "c" | "cent" | "century" | "centuries" => Self::Century,
            "mil" | "mils" | "millennia" | "millennium" => Self::Millennium,
            "timezone" => Self::Timezone,
            "timezone_h" => Self::TimezoneHour,
            "timezone_m" => Self::TimezoneMinute,
            "epoch" => Self::Epoch,
            "dow" => Self::DayOfWeek,
            "isodow" => Self::IsoDayOfWeek,
            "doy" => Self::DayOfYear,
            "isoyear" => Self::IsoYear,
            "j" | "jd" | "julian" => Self::Julian,
            _ => return None,
        })
    }

    /// Resolves a function's unit argument and applies it; `None` from `apply` means that the
    /// type has no such unit.
    pub fn apply<T>(
        word: &str,
        type_name: &str,
        apply: impl FnOnce(Self) -> Option<T>,
    ) -> Result<T> {
        let word = word.to_ascii_lowercase();
        let unit = Self::from_word(&word).ok_or_else(|| Self::unrecognized(&word, type_name))?;
        apply(unit).ok_or_else(|| {
            Error::new(
                SqlState::FEATURE_NOT_SUPPORTED,
                format!("unit \"{word}\" not supported for type {type_name}"),
            )
        })
    }

    pub fn unrecognized(word: &str, type_name: &str) -> Error {
        let word = word.to_ascii_lowercase();
        invalid_parameter(format!(
            "unit \"{word}\" not recognized for type {type_name}"
        ))
    }

    /// Whether this names a position in the calendar, which `extract` alone knows.
    pub fn is_position(self) -> bool {
        matches!(
            self,
            Self::Epoch
                | Self::DayOfWeek
                | Self::IsoDayOfWeek
                | Self::DayOfYear
                | Self::IsoYear
                | Self::Julian
        )
    }
}
