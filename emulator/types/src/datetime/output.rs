//! Dates and times as text, in Postgres's ISO date style and in JSON's ISO 8601.

use std::fmt::{self, Display, Formatter};

use super::calendar::{Civil, HOUR, MINUTE, SECOND, year_of_era};
use super::{Date, Interval, Time, TimeTz, Timestamp, Zone};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `2024-03-09 19:30:00+00`
    Sql,
    /// `2024-03-09T19:30:00+00:00`
    Json,
}

/// Appends `number` with leading zeros. Rows hold many timestamps, and this is quicker than `fmt`.
pub(super) fn write_padded(out: &mut String, number: u64, width: usize) {
    let mut digits = [b'0'; 20];
    let (mut rest, mut start) = (number, digits.len());
    while rest > 0 {
        start -= 1;
        digits[start] += (rest % 10) as u8;
        rest /= 10;
    }
    let start = start.min(digits.len() - width.clamp(1, digits.len()));
    out.extend(digits[start..].iter().map(|digit| char::from(*digit)));
}

fn write_civil(out: &mut String, civil: Civil) {
    write_padded(out, year_of_era(civil.year).unsigned_abs(), 4);
    for part in [civil.month, civil.day] {
        out.push('-');
        write_padded(out, part.unsigned_abs(), 2);
    }
}

/// `HH:MM:SS`, with the fraction if there is one. The sign is the caller's.
fn write_clock(out: &mut String, micros: i64) {
    write_padded(out, (micros / HOUR).unsigned_abs(), 2);
    for part in [micros % HOUR / MINUTE, micros % MINUTE / SECOND] {
        out.push(':');
        write_padded(out, part.unsigned_abs(), 2);
    }
    if micros % SECOND != 0 {
        out.push('.');
        write_padded(out, (micros % SECOND).unsigned_abs(), 6);
        out.truncate(out.trim_end_matches('0').len());
    }
}

pub(super) fn write_offset(out: &mut String, offset: i32, always_minutes: bool) {
    let seconds = u64::from(offset.unsigned_abs());
    out.push(if offset < 0 { '-' } else { '+' });
    write_padded(out, seconds / 3600, 2);
    if always_minutes || seconds % 3600 != 0 {
        out.push(':');
        write_padded(out, seconds / 60 % 60, 2);
    }
    if seconds % 60 != 0 {
        out.push(':');
        write_padded(out, seconds % 60, 2);
    }
}

fn write_infinity(out: &mut String, negative: bool) {
    out.push_str(if negative { "-infinity" } else { "infinity" });
}

impl Date {
    pub fn write(self, out: &mut String) {
        if !self.is_finite() {
            return write_infinity(out, self.0 < 0);
        }
        let civil = self.civil();
        write_civil(out, civil);
        if civil.year <= 0 {
            out.push_str(" BC");
        }
    }
}

impl Time {
    pub fn write(self, out: &mut String) {
        write_clock(out, self.0);
    }
}

impl TimeTz {
    pub fn write(self, out: &mut String) {
        self.time.write(out);
        write_offset(out, self.offset, false);
    }
}

impl Timestamp {
    /// Writes a `timestamptz` as seen in `zone`, or with no zone a `timestamp`.
    pub fn write(self, zone: Option<&Zone>, style: Style, out: &mut String) {
        if !self.is_finite() {
            return write_infinity(out, self.0 < 0);
        }
        let offset = zone.map(|zone| zone.offset_at(self));
        let wall = self.at_offset(offset.unwrap_or(0));
        let civil = wall.civil();
        write_civil(out, civil);
        out.push(if style == Style::Json { 'T' } else { ' ' });
        wall.time().write(out);
        if let Some(offset) = offset {
            write_offset(out, offset, style == Style::Json);
        }
        if civil.year <= 0 {
            out.push_str(" BC");
        }
    }
}

impl Interval {
    pub fn write(self, out: &mut String) {
        if !self.is_finite() {
            return write_infinity(out, self.months < 0);
        }
        let start = out.len();
        // A positive field shows its sign only after a negative one.
        let mut after_negative = false;
        let mut begin_field = |out: &mut String, negative: bool| {
            if out.len() > start {
                out.push(' ');
            }
            if negative || after_negative {
                out.push(if negative { '-' } else { '+' });
            }
            after_negative = negative;
        };
        let fields = [
            (self.months / 12, " year"),
            (self.months % 12, " mon"),
            (self.days, " day"),
        ];
        for (count, unit) in fields.into_iter().filter(|(count, _)| *count != 0) {
            begin_field(out, count < 0);
            write_padded(out, count.unsigned_abs().into(), 1);
            out.push_str(unit);
            if count != 1 {
                out.push('s');
            }
        }
        if self.micros != 0 || out.len() == start {
            begin_field(out, self.micros < 0);
            write_clock(out, self.micros);
        }
    }
}

impl Display for Interval {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(&mut text);
        formatter.write_str(&text)
    }
}
