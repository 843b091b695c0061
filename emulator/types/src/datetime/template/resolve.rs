//! Turns the fields that a template found into a day and a time.

use super::Key;
use crate::datetime::Zone;
use crate::datetime::calendar::{self, Civil, HOUR, JULIAN_EPOCH, MINUTE, SECOND};
use crate::datetime::error::Malformed;
use crate::{Result, bail, error};

#[derive(Clone, Copy)]
pub enum Slot {
    Century,
    Year,
    BeforeChrist,
    Month,
    Week,
    WeekOfMonth,
    Day,
    DayOfYear,
    /// Sunday is 1.
    Weekday,
    Julian,
    Hour,
    Afternoon,
    Minute,
    Second,
    SecondOfDay,
    Millis,
    Micros,
    ZoneHour,
    ZoneMinute,
}

#[derive(Default)]
pub struct Found {
    slots: [Option<i64>; Slot::ZoneMinute as usize + 1],
    /// Whether the date is an ISO week date, once a pattern has decided.
    iso: Option<bool>,
    pub twelve_hour: bool,
    pub short_year: bool,
    pub precision: Option<i32>,
    /// The zone was last given in numbers.
    pub has_offset: bool,
    pub west: bool,
    pub zone: Option<Zone>,
}

impl Found {
    /// As in Postgres, a zero counts as not given.
    fn get(&self, slot: Slot) -> Option<i64> {
        self.slots[slot as usize].filter(|value| *value != 0)
    }

    pub fn set(&mut self, slot: Slot, value: i64, pattern: &str) -> Result<()> {
        if self.get(slot).is_some_and(|earlier| earlier != value) {
            return Err(error!(
                INVALID_DATETIME_FORMAT,
                "conflicting values for \"{pattern}\" field in formatting string"
            )
            .with_detail("This value contradicts a previous setting for the same field type."));
        }
        self.replace(slot, value);
        Ok(())
    }

    /// Postgres looks for a conflict in a field as it was read, and adjusts it afterwards.
    pub fn replace(&mut self, slot: Slot, value: i64) {
        self.slots[slot as usize] = Some(value);
    }

    pub fn set_weekday(&mut self, read: i64, from_sunday: i64, pattern: &str) -> Result<()> {
        self.set(Slot::Weekday, read, pattern)?;
        self.replace(Slot::Weekday, from_sunday);
        Ok(())
    }

    pub(super) fn note_convention(&mut self, key: Key) -> Result<()> {
        let iso = match key {
            Key::IsoDayOfYear | Key::IsoDayOfWeek | Key::IsoWeek | Key::IsoYear(_) => true,
            Key::DayOfYear
            | Key::DayOfMonth
            | Key::DayOfWeek
            | Key::Month
            | Key::MonthName
            | Key::ShortMonthName
            | Key::RomanMonth
            | Key::WeekOfYear
            | Key::WeekOfMonth
            | Key::Year(_)
            | Key::YearWithComma => false,
            _ => return Ok(()),
        };
        if self.iso.replace(iso) == Some(!iso) {
            return Err(error!(
                INVALID_DATETIME_FORMAT,
                "invalid combination of date conventions"
            )
            .with_hint(
                "Do not mix Gregorian and ISO week date conventions in a formatting template.",
            ));
        }
        Ok(())
    }

    /// Seconds east, if the text gave them as a number.
    pub fn offset(&self, text: &str) -> Result<Option<i64>> {
        let given = [Slot::ZoneHour, Slot::ZoneMinute].map(|slot| self.slots[slot as usize]);
        match given.map(Option::unwrap_or_default) {
            _ if !self.has_offset => Ok(None),
            [hours @ 0..16, minutes @ 0..60] => Ok(Some(
                (hours * 3600 + minutes * 60) * if self.west { -1 } else { 1 },
            )),
            _ => Err(Malformed::Displacement.into_error("timestamp", text)),
        }
    }

    /// The day, and the microseconds into it.
    pub fn resolve(&self, text: &str) -> Result<(i64, i64)> {
        let micros = self.micros()?;
        (self.days()?.zip(micros)).ok_or_else(|| Malformed::Field.into_error("timestamp", text))
    }

    fn micros(&self) -> Result<Option<i64>> {
        let of_day = self.get(Slot::SecondOfDay).unwrap_or(0);
        let mut hour = self.get(Slot::Hour).unwrap_or(of_day / 3600);
        let minute = self.get(Slot::Minute).unwrap_or(of_day / 60 % 60);
        let second = self.get(Slot::Second).unwrap_or(of_day % 60);
        if self.twelve_hour {
            if !(1..=12).contains(&hour) {
                return Err(error!(
                    INVALID_DATETIME_FORMAT,
                    "hour \"{hour}\" is invalid for the 12-hour clock"
                )
                .with_hint("Use the 24-hour clock, or give an hour between 1 and 12."));
            }
            hour = hour % 12 + 12 * self.get(Slot::Afternoon).unwrap_or(0);
        }
        let micros =
            self.get(Slot::Millis).unwrap_or(0) * 1000 + self.get(Slot::Micros).unwrap_or(0);
        Ok(match (hour, minute, second, micros) {
            (0..24, 0..60, 0..60, micros @ 0..SECOND) => calendar::round_micros(
                hour * HOUR + minute * MINUTE + second * SECOND + micros,
                self.precision.unwrap_or(6),
            ),
            _ => None,
        })
    }

    fn year(&self) -> Option<i64> {
        let sign = if self.get(Slot::BeforeChrist).is_some() {
            -1
        } else {
            1
        };
        let year = match (self.get(Slot::Year), self.get(Slot::Century)) {
            (Some(year), Some(century)) if self.short_year => {
                century.signum() * ((century.abs() - 1) * 100 + (year + 99) % 100 + 1)
            }
            (Some(year), _) => year,
            (None, Some(century)) if century * sign > 0 => (century - 1) * 100 + 1,
            (None, Some(century)) => century * 100,
            (None, None) => return None,
        } * sign;
        Some(year + i64::from(year < 0))
    }

    /// `None` when a field is out of range.
    fn days(&self) -> Result<Option<i64>> {
        let iso = self.iso == Some(true);
        let mut civil = Civil::new(self.year().unwrap_or(0), 1, 1);
        let mut day_of_year = self.get(Slot::DayOfYear);
        if let Some(julian) = self.get(Slot::Julian) {
            civil = Civil::from_days(julian - JULIAN_EPOCH);
        }
        match self.get(Slot::Week) {
            Some(week) if iso => {
                let from_monday = self
                    .get(Slot::Weekday)
                    .map_or(0, |day| if day > 1 { day - 2 } else { 6 });
                civil = Civil::from_days(calendar::iso_week_start(civil.year, week) + from_monday);
            }
            Some(week) => day_of_year = Some((week - 1) * 7 + 1),
            None => {}
        }
        let week_start = self.get(Slot::WeekOfMonth).map(|week| (week - 1) * 7 + 1);
        civil.day = week_start.or(self.get(Slot::Day)).unwrap_or(civil.day);
        civil.month = self.get(Slot::Month).unwrap_or(civil.month);
        if let Some(day) = day_of_year.filter(|_| civil.month <= 1 || civil.day <= 1) {
            if civil.year == 0 && self.get(Slot::BeforeChrist).is_none() {
                bail!(
                    INVALID_DATETIME_FORMAT,
                    "cannot calculate day of year without year information"
                );
            }
            if iso {
                return Ok(Some(calendar::iso_week_start(civil.year, 1) + day - 1));
            }
            let mut counted = Civil::from_days(Civil::new(civil.year, 1, 1).days() + day - 1);
            if counted.year != civil.year {
                // Out of range, unless the text gave that field too.
                let length = Civil::new(civil.year, 12, 31).day_of_year();
                (counted.month, counted.day) = if day < 1 {
                    (1, day)
                } else {
                    (13, day - length)
                };
            }
            civil.month = if civil.month <= 1 {
                counted.month
            } else {
                civil.month
            };
            civil.day = if civil.day <= 1 {
                counted.day
            } else {
                civil.day
            };
        }
        Ok(civil.is_valid().then(|| civil.days()))
    }
}
