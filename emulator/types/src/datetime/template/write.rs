//! Fills a template in: `to_char`.

use super::{Key, Node, Pattern, ROMAN_MONTHS, parse};
use crate::datetime::calendar::{
    self, Civil, HOUR, JULIAN_EPOCH, MINUTE, MONTHS, SECOND, WEEKDAYS,
};
use crate::datetime::{Timestamp, Zone};
use crate::text::ordinal_suffix;
use crate::{Call, Result, Value, error};

/// The fields of a timestamp or an interval.
struct Subject {
    civil: Civil,
    day_of_year: i64,
    micros: i64,
    /// Set for a `timestamptz`.
    instant: Option<(Timestamp, Zone)>,
    is_interval: bool,
}

pub fn to_char(call: &Call, args: &[Value]) -> Result<Value> {
    let template = args[1].text()?;
    let subject = match args[0] {
        _ if template.is_empty() => return Ok(Value::Null),
        Value::Interval(span) if !span.is_finite() => return Ok(Value::Null),
        Value::Interval(span) => {
            let (months, days) = (i64::from(span.months), i64::from(span.days));
            Subject {
                civil: Civil::new(months / 12, months % 12, days),
                day_of_year: months * 30 + days,
                micros: span.micros,
                instant: None,
                is_interval: true,
            }
        }
        _ => {
            let (stamp, zone) = Timestamp::zoned(&args[0], call.env)?;
            if !stamp.is_finite() {
                return Ok(Value::Null);
            }
            let wall = stamp.to_wall(&zone);
            Subject {
                civil: wall.civil(),
                day_of_year: wall.civil().day_of_year(),
                micros: wall.time().0,
                instant: matches!(args[0], Value::TimestampTz(_)).then_some((stamp, zone)),
                is_interval: false,
            }
        }
    };
    let mut out = String::new();
    for node in parse(template) {
        match node {
            Node::Letter(character) | Node::Separator(character) | Node::Literal(character) => {
                out.push(character)
            }
            Node::Pattern(pattern) => out.push_str(&subject.render(pattern)?),
        }
    }
    Ok(out.into())
}

impl Pattern<'_> {
    /// A name in the pattern's own case, padded to `width`.
    fn word(self, word: &str, width: usize) -> String {
        let width = if self.fill || self.translated {
            0
        } else {
            width
        };
        let word = format!("{word:width$}");
        if !self.name.contains(char::is_lowercase) {
            word.to_ascii_uppercase()
        } else if !self.name.contains(char::is_uppercase) {
            word.to_ascii_lowercase()
        } else {
            word
        }
    }

    /// `AM` or `A.M.`, as the pattern is written.
    fn initials(self, dotted: &str) -> String {
        let dots = self.name.contains('.');
        self.word(
            &dotted
                .chars()
                .filter(|c| dots || *c != '.')
                .collect::<String>(),
            0,
        )
    }

    /// A number of so many digits, and a sign.
    fn number(self, number: i64, digits: usize) -> String {
        self.padded(number, digits + usize::from(number < 0))
    }

    /// A number of so many characters.
    fn padded(self, number: i64, width: usize) -> String {
        let width = if self.fill { 0 } else { width };
        self.with_ordinal(format!("{number:0width$}"))
    }

    fn with_ordinal(self, text: String) -> String {
        let suffix = ordinal_suffix(&text);
        match self.ordinal {
            Some("TH") => text + &suffix.to_ascii_uppercase(),
            Some(_) => text + suffix,
            None => text,
        }
    }
}

impl Subject {
    /// The day that the fields name. An interval's month and day may be none of the calendar's.
    fn days(&self) -> i64 {
        let Civil { year, month, day } = self.civil;
        match month {
            1.. => self.civil.days(),
            // Counted on from the March before, at Postgres's 7834/256 days to a month.
            _ => Civil::new(year - 1, 3, day).days() + 7834 * (month + 13) / 256 - 122,
        }
    }

    fn shown_year(&self, year: i64) -> i64 {
        if self.is_interval {
            year
        } else {
            calendar::year_of_era(year)
        }
    }

    fn render(&self, pattern: Pattern) -> Result<String> {
        let Civil { year, month, day } = self.civil;
        let (days, hour) = (self.days(), self.micros / HOUR);
        let iso = || calendar::iso_week_near(year, days);
        let has_sign = self.shown_year(year) < 0;
        let last_digits = |year: i64, digits: u32| {
            let year = self.shown_year(year);
            let kept = if digits < 4 {
                year % 10_i64.pow(digits)
            } else {
                year
            };
            pattern.padded(kept, digits as usize + usize::from(has_sign && digits > 1))
        };
        Ok(match pattern.key {
            Key::Exact => String::new(),
            Key::Meridiem => pattern.initials(if hour % 24 >= 12 { "P.M." } else { "A.M." }),
            Key::Hour24 => pattern.number(hour, 2),
            Key::Hour12 => pattern.padded(
                if hour % 12 == 0 { 12 } else { hour % 12 },
                2 + usize::from(hour < 0),
            ),
            Key::Minute => pattern.number(self.micros % HOUR / MINUTE, 2),
            Key::Second => pattern.number(self.micros % MINUTE / SECOND, 2),
            Key::SecondOfDay => pattern.number(self.micros / SECOND, 0),
            Key::Fraction(digits) => {
                let fraction = self.micros % SECOND / 10_i64.pow(6 - digits);
                pattern.with_ordinal(format!("{fraction:00$}", digits as usize))
            }
            Key::Month => pattern.number(month, 2),
            Key::RomanMonth if (year, month) == (0, 0) => String::new(),
            Key::RomanMonth => {
                let index = if month == 0 {
                    11 * i64::from(year > 0)
                } else {
                    month - i64::from(month > 0)
                };
                Pattern {
                    translated: false,
                    ..pattern
                }
                .word(ROMAN_MONTHS[index.rem_euclid(12) as usize], 4)
            }
            Key::Quarter if month == 0 => String::new(),
            Key::Quarter => pattern.number((month - 1) / 3 + 1, 0),
            Key::DayOfMonth => pattern.padded(day, 2),
            Key::DayOfYear => pattern.padded(self.day_of_year, 3),
            Key::WeekOfYear => pattern.padded((self.day_of_year - 1) / 7 + 1, 2),
            Key::WeekOfMonth => pattern.number((day - 1) / 7 + 1, 0),
            Key::IsoWeek => pattern.padded(iso().1, 2),
            Key::IsoDayOfYear => pattern.padded(days - calendar::iso_week_start(iso().0, 1) + 1, 3),
            Key::Century if self.is_interval => pattern.number(year / 100, 2),
            Key::Century if year > 0 => pattern.number((year + 99) / 100, 2),
            Key::Century => pattern.number(year / 100 - 1, 2),
            Key::Year(digits) => last_digits(year, digits),
            Key::IsoYear(digits) => last_digits(iso().0, digits),
            Key::YearWithComma => {
                let year = self.shown_year(year);
                pattern.with_ordinal(format!("{},{:03}", year / 1000, year % 1000))
            }
            Key::Julian => pattern.number(days + JULIAN_EPOCH, 0),
            _ => self.render_calendar(pattern)?,
        })
    }

    /// The patterns that mean nothing for an interval.
    fn render_calendar(&self, pattern: Pattern) -> Result<String> {
        if self.is_interval {
            return Err(error!(
                INVALID_DATETIME_FORMAT,
                "invalid format specification for an interval value"
            )
            .with_hint("Intervals are not tied to specific calendar dates."));
        }
        let days = self.civil.days();
        let month = MONTHS[self.civil.month as usize - 1];
        let weekday = WEEKDAYS[calendar::weekday(days) as usize];
        let offset = self
            .instant
            .as_ref()
            .map_or(0, |(stamp, zone)| zone.offset_at(*stamp));
        let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / 60);
        Ok(match pattern.key {
            Key::Era => pattern.initials(if self.civil.year > 0 { "A.D." } else { "B.C." }),
            Key::MonthName => pattern.word(month, 9),
            Key::ShortMonthName => pattern.word(&month[..3], 0),
            Key::DayName => pattern.word(weekday, 9),
            Key::ShortDayName => pattern.word(&weekday[..3], 0),
            Key::DayOfWeek => pattern.number(calendar::weekday(days) + 1, 0),
            Key::IsoDayOfWeek => pattern.number(calendar::iso_weekday(days), 0),
            Key::ZoneHour => format!("{sign}{:02}", minutes / 60),
            Key::ZoneMinute => format!("{:02}", minutes % 60),
            Key::Offset => {
                let hours = format!(
                    "{sign}{:01$}",
                    minutes / 60,
                    if pattern.fill { 0 } else { 2 }
                );
                if offset % 3600 == 0 {
                    hours
                } else {
                    format!("{hours}:{:02}", minutes % 60)
                }
            }
            _ => match &self.instant {
                Some((stamp, zone)) => pattern.word(&zone.abbreviation_at(*stamp), 0),
                None => String::new(),
            },
        })
    }
}
