//! Matches a text against a template, collecting the fields that it gives.

use super::resolve::{Found, Slot};
use super::{Key, Node, Pattern, ROMAN_MONTHS, is_separator};
use crate::datetime::abbreviation;
use crate::datetime::calendar::{MONTHS, WEEKDAYS};
use crate::{Error, Result, bail, error};

struct Reader<'a> {
    rest: &'a str,
    found: Found,
    /// `FX`: each separator takes exactly one character.
    exact: bool,
    /// Characters skipped beyond those that the template accounts for.
    slack: i32,
    /// A minus sign was taken for a separator, and may belong to a zone's hour.
    after_minus: bool,
}

/// If `strict`, the text must have all that the template has, and no more.
pub fn scan(text: &str, nodes: &[Node], strict: bool) -> Result<Found> {
    let mut reader = Reader {
        rest: text,
        found: Found::default(),
        exact: strict,
        slack: 0,
        after_minus: false,
    };
    for (index, node) in nodes.iter().enumerate() {
        if reader.rest.is_empty() {
            if strict {
                bail!(
                    INVALID_DATETIME_FORMAT,
                    "input string is too short for datetime format"
                );
            }
            break;
        }
        let is_pattern = matches!(node, Node::Pattern(_));
        let is_fx = matches!(
            node,
            Node::Pattern(Pattern {
                key: Key::Exact,
                ..
            })
        );
        if !is_fx && (is_pattern || index == 0) {
            reader.skip_spaces();
        }
        match node {
            Node::Separator(wanted) | Node::Literal(wanted)
                if strict && !reader.rest.starts_with(*wanted) =>
            {
                let kind = if is_separator(*wanted) {
                    "separator"
                } else {
                    "character"
                };
                bail!(
                    INVALID_DATETIME_FORMAT,
                    "unmatched format {kind} \"{wanted}\""
                )
            }
            Node::Separator(_) if !reader.exact => {
                reader.slack -= 1;
                if reader.rest.starts_with(is_separator) {
                    reader.skip_one();
                    reader.slack += 1;
                }
            }
            Node::Letter(_) | Node::Literal(_) if !reader.exact && reader.slack > 0 => {
                reader.slack -= 1
            }
            Node::Letter(_) | Node::Separator(_) | Node::Literal(_) => reader.skip_one(),
            Node::Pattern(pattern) => {
                let open_ended = pattern.fill
                    || pattern.ordinal.is_some()
                    || !nodes.get(index + 1).is_some_and(starts_with_digit);
                reader.pattern(*pattern, open_ended)?;
                if pattern.ordinal.is_some()
                    && starts_with_digit(node)
                    && pattern.key != Key::ZoneMinute
                {
                    reader.skip_one();
                    reader.skip_one();
                }
                if !reader.exact {
                    (reader.slack, reader.after_minus) = (0, false);
                    reader.skip_spaces();
                }
            }
        }
    }
    if strict && !reader.rest.trim_ascii().is_empty() {
        bail!(
            INVALID_DATETIME_FORMAT,
            "trailing characters remain in input string after datetime format"
        );
    }
    Ok(reader.found)
}

fn starts_with_digit(node: &Node) -> bool {
    match node {
        Node::Separator(_) => false,
        Node::Letter(character) | Node::Literal(character) => character.is_ascii_digit(),
        Node::Pattern(pattern) => !matches!(
            pattern.key,
            Key::Era
                | Key::Meridiem
                | Key::DayName
                | Key::ShortDayName
                | Key::Exact
                | Key::MonthName
                | Key::ShortMonthName
                | Key::RomanMonth
                | Key::Offset
                | Key::ZoneHour
                | Key::ZoneName
        ),
    }
}

fn invalid(value: &str, pattern: Pattern) -> Error {
    error!(
        INVALID_DATETIME_FORMAT,
        "invalid value \"{value}\" for \"{}\"", pattern.name
    )
}

impl Reader<'_> {
    fn skip_one(&mut self) {
        let mut chars = self.rest.chars();
        self.after_minus = chars.next() == Some('-');
        self.rest = chars.as_str();
    }

    fn skip_spaces(&mut self) {
        while !self.exact && self.rest.starts_with(|c: char| c.is_ascii_whitespace()) {
            self.skip_one();
            self.slack += 1;
        }
    }

    /// Reads a number of `width` characters, or of any length if nothing numeric follows.
    /// Gives the number and how many characters it took.
    fn integer(
        &mut self,
        pattern: Pattern,
        width: usize,
        open_ended: bool,
    ) -> Result<(i64, usize)> {
        const HINT: &str =
            "If your source string is not fixed-width, try using the \"FM\" modifier.";
        let spaces = self.rest.len() - self.rest.trim_ascii_start().len();
        self.rest = &self.rest[spaces..];
        let window = &self.rest[..self.rest.floor_char_boundary(width)];
        let source = if open_ended { self.rest } else { window };
        let sign = usize::from(source.starts_with(['+', '-']));
        let digits = source[sign..]
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count();
        let used = sign + digits;
        let name = pattern.name;
        if !open_ended && self.rest.len() < width {
            let remain = self.rest.len();
            return Err(error!(
                INVALID_DATETIME_FORMAT,
                "source string too short for \"{name}\" formatting field"
            )
            .with_detail(format!(
                "Field requires {width} characters, but only {remain} remain."
            ))
            .with_hint(HINT));
        }
        if digits == 0 {
            return Err(invalid(window, pattern).with_detail("Value must be an integer."));
        }
        if !open_ended && used < width {
            return Err(invalid(window, pattern)
                .with_detail(format!(
                    "Field requires {width} characters, but only {used} could be parsed."
                ))
                .with_hint(HINT));
        }
        let number: i32 = source[..used].parse().map_err(|_| {
            error!(
                DATETIME_FIELD_OVERFLOW,
                "value for \"{name}\" in source string is out of range"
            )
            .with_detail("Value must be in the range -2147483648 to 2147483647.")
        })?;
        self.rest = &self.rest[used..];
        Ok((number.into(), spaces + used))
    }

    /// The position, from 1, of the longest of `words` that comes next.
    fn choice<'w>(
        &mut self,
        pattern: Pattern,
        words: impl IntoIterator<Item = &'w str>,
    ) -> Result<i64> {
        let comes_next = |word: &str| {
            self.rest
                .get(..word.len())
                .is_some_and(|head| head.eq_ignore_ascii_case(word))
        };
        let matching = (1..).zip(words).filter(|(_, word)| comes_next(word));
        let Some((position, word)) = matching.max_by_key(|(_, word)| word.len()) else {
            let value = self
                .rest
                .split(|c: char| c.is_ascii_whitespace())
                .next()
                .unwrap_or("");
            return Err(invalid(value, pattern).with_detail(
                "The given value did not match any of the allowed values for this field.",
            ));
        };
        self.rest = &self.rest[word.len()..];
        Ok(position)
    }

    fn pattern(&mut self, pattern: Pattern, open_ended: bool) -> Result<()> {
        self.found.note_convention(pattern.key)?;
        let dotted = pattern.name.contains('.');
        let mut number = |width| {
            self.integer(pattern, width, open_ended)
                .map(|(number, _)| number)
        };
        let (slot, value) = match pattern.key {
            Key::Hour24 => (Slot::Hour, number(2)?),
            Key::Hour12 => (Slot::Hour, number(2)?),
            Key::Minute => (Slot::Minute, number(2)?),
            Key::Second => (Slot::Second, number(2)?),
            Key::SecondOfDay => (Slot::SecondOfDay, number(pattern.name.len())?),
            Key::Month => (Slot::Month, number(2)?),
            Key::DayOfYear | Key::IsoDayOfYear => (Slot::DayOfYear, number(3)?),
            Key::DayOfMonth => (Slot::Day, number(2)?),
            Key::DayOfWeek => (Slot::Weekday, number(1)?),
            Key::IsoDayOfWeek => {
                let day = number(1)?;
                return self.found.set_weekday(
                    day,
                    if day >= 7 { 1 } else { day + 1 },
                    pattern.name,
                );
            }
            Key::WeekOfYear | Key::IsoWeek => (Slot::Week, number(2)?),
            Key::WeekOfMonth => (Slot::WeekOfMonth, number(1)?),
            Key::Century => (Slot::Century, number(2)?),
            Key::Julian => (Slot::Julian, number(1)?),
            Key::ZoneMinute => (Slot::ZoneMinute, number(2)?),
            Key::Quarter => return number(1).map(drop),
            Key::YearWithComma => {
                let thousands = self.integer(pattern, 1, true).ok();
                let Some(((thousands, _), rest)) = thousands.zip(self.rest.strip_prefix(','))
                else {
                    bail!(
                        INVALID_DATETIME_FORMAT,
                        "invalid input string for \"Y,YYY\""
                    );
                };
                let rest = rest.trim_ascii_start();
                let (window, tail) = rest.split_at(rest.floor_char_boundary(3));
                self.rest = window;
                let years = self.integer(pattern, 3, true)?.0;
                self.rest = &rest[rest.len() - tail.len() - self.rest.len()..];
                self.found.short_year = false;
                (Slot::Year, thousands * 1000 + years)
            }
            Key::Year(digits) | Key::IsoYear(digits) => {
                let (year, used) = self.integer(pattern, digits as usize, open_ended)?;
                self.found.short_year = digits <= 2;
                self.found.set(Slot::Year, year, pattern.name)?;
                if digits < 4 && used < 4 {
                    self.found.replace(Slot::Year, nearest_to_2020(year));
                }
                return Ok(());
            }
            Key::Fraction(digits) => {
                let (fraction, used) = self.integer(pattern, digits as usize, open_ended)?;
                if pattern.name.starts_with(['F', 'f']) {
                    self.found.precision = Some(digits as i32);
                }
                let (slot, places) = match pattern.name.eq_ignore_ascii_case("ms") {
                    true => (Slot::Millis, 3),
                    false => (Slot::Micros, 6),
                };
                self.found.set(slot, fraction, pattern.name)?;
                self.found.replace(
                    slot,
                    fraction * 10_i64.pow(places - used.min(places as usize) as u32),
                );
                return Ok(());
            }
            Key::Meridiem => {
                let words = if dotted {
                    ["a.m.", "p.m."]
                } else {
                    ["am", "pm"]
                };
                (Slot::Afternoon, self.choice(pattern, words)? - 1)
            }
            Key::Era => {
                let words = if dotted {
                    ["a.d.", "b.c."]
                } else {
                    ["ad", "bc"]
                };
                (Slot::BeforeChrist, self.choice(pattern, words)? - 1)
            }
            Key::MonthName => (Slot::Month, self.choice(pattern, MONTHS)?),
            Key::ShortMonthName => (Slot::Month, self.choice(pattern, MONTHS.map(|m| &m[..3]))?),
            Key::RomanMonth => (Slot::Month, self.choice(pattern, ROMAN_MONTHS)?),
            Key::DayName | Key::ShortDayName => {
                let is_short = pattern.key == Key::ShortDayName;
                let day = self.choice(
                    pattern,
                    WEEKDAYS.map(|d| if is_short { &d[..3] } else { d }),
                )?;
                return self.found.set_weekday(day - 1, day, pattern.name);
            }
            Key::ZoneName | Key::Offset | Key::ZoneHour => return self.zone(pattern, open_ended),
            Key::Exact => {
                self.exact = true;
                return Ok(());
            }
        };
        self.found.has_offset |= pattern.key == Key::ZoneMinute;
        self.found.twelve_hour |= matches!(pattern.key, Key::Hour12 | Key::Meridiem);
        self.found.set(slot, value, pattern.name)
    }

    fn zone(&mut self, pattern: Pattern, open_ended: bool) -> Result<()> {
        let letters = self
            .rest
            .bytes()
            .take(10)
            .take_while(u8::is_ascii_alphabetic)
            .count();
        if pattern.key == Key::ZoneName && letters > 0 {
            let known = |length| Some((length, abbreviation::zone(&self.rest[..length])?));
            let Some((length, zone)) = (1..=letters).rev().find_map(known) else {
                return Err(invalid(self.rest, pattern)
                    .with_detail("Time zone abbreviation is not recognized."));
            };
            (self.rest, self.found.zone) = (&self.rest[length..], Some(zone));
            self.found.has_offset = false;
            return Ok(());
        }
        if self.rest.starts_with(['+', '-', ' ']) {
            self.skip_one();
            self.found.west = self.after_minus;
        } else {
            self.found.west = self.after_minus && self.slack > 0;
        }
        self.found.has_offset = true;
        let (hours, _) = self.integer(pattern, 2, open_ended)?;
        self.found.set(Slot::ZoneHour, hours, pattern.name)?;
        if pattern.key != Key::ZoneHour && self.rest.starts_with(':') {
            self.skip_one();
            let (minutes, _) = self.integer(pattern, 2, open_ended)?;
            self.found.set(Slot::ZoneMinute, minutes, pattern.name)?;
        }
        Ok(())
    }
}

fn nearest_to_2020(year: i64) -> i64 {
    match year {
        ..70 | 100..520 => year + 2000,
        70..100 => year + 1900,
        520..1000 => year + 1000,
        _ => year,
    }
}
