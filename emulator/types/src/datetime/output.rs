//! Dates and times as text, in each `DateStyle` and in JSON's ISO 8601.

use super::calendar::{Civil, HOUR, MINUTE, MONTHS, SECOND, WEEKDAYS, weekday, year_of_era};
use super::{Date, Timestamp, Zone};
use crate::Style;
use crate::style::{DateFormat, DateOrder};

/// Appends `number` with leading zeros. Rows hold many timestamps, and this is quicker than `fmt`.
fn write_padded(out: &mut String, number: u64, width: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(number);
    (digits.len()..width).for_each(|_| out.push('0'));
    out.push_str(digits);
}

fn write_civil(out: &mut String, civil: Civil, style: Style) {
    let (year, month, day) = (
        (year_of_era(civil.year), 4),
        (civil.month, 2),
        (civil.day, 2),
    );
    let year_last = match style.order {
        DateOrder::Dmy => [day, month, year],
        _ => [month, day, year],
    };
    let (fields, separator) = match style.date {
        DateFormat::Iso => ([year, month, day], '-'),
        DateFormat::Sql => (year_last, '/'),
        DateFormat::Postgres => (year_last, '-'),
        DateFormat::German => ([day, month, year], '.'),
    };
    for (at, (number, width)) in fields.into_iter().enumerate() {
        if at > 0 {
            out.push(separator);
        }
        write_padded(out, number.unsigned_abs(), width);
    }
}

/// The seconds within a minute, with the fraction if there is one. The sign is the caller's.
pub(super) fn write_seconds(out: &mut String, micros: i64, width: usize) {
    write_padded(out, (micros % MINUTE / SECOND).unsigned_abs(), width);
    if micros % SECOND != 0 {
        out.push('.');
        write_padded(out, (micros % SECOND).unsigned_abs(), 6);
        out.truncate(out.trim_end_matches('0').len());
    }
}

/// `HH:MM:SS`. The sign is the caller's.
pub(super) fn write_clock(out: &mut String, micros: i64, hour_width: usize) {
    write_padded(out, (micros / HOUR).unsigned_abs(), hour_width);
    out.push(':');
    write_padded(out, (micros % HOUR / MINUTE).unsigned_abs(), 2);
    out.push(':');
    write_seconds(out, micros, 2);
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

pub(super) fn write_infinity(out: &mut String, negative: bool) {
    out.push_str(if negative { "-infinity" } else { "infinity" });
}

fn write_era(out: &mut String, civil: Civil) {
    if civil.year <= 0 {
        out.push_str(" BC");
    }
}

impl Date {
    pub(super) fn write(self, style: Style, out: &mut String) {
        if !self.is_finite() {
            return write_infinity(out, self.0 < 0);
        }
        let civil = self.civil();
        write_civil(out, civil, style);
        write_era(out, civil);
    }
}

impl Timestamp {
    /// Writes a `timestamptz` as seen in `zone`, or with no zone a `timestamp`. With no style, it is
    /// written for JSON: `2024-03-09T19:30:00+00:00`.
    pub(super) fn write(self, zone: Option<&Zone>, style: Option<Style>, out: &mut String) {
        if !self.is_finite() {
            return write_infinity(out, self.0 < 0);
        }
        let (is_json, style) = (style.is_none(), style.unwrap_or(Style::USUAL));
        let offset = zone.map_or(0, |zone| zone.offset_at(self));
        let wall = self.at_offset(offset);
        let civil = wall.civil();
        if style.date == DateFormat::Postgres {
            wall.write_in_words(style.order, out);
        } else {
            write_civil(out, civil, style);
            out.push(if is_json { 'T' } else { ' ' });
            write_clock(out, wall.time().0, 2);
        }
        match zone {
            Some(_) if style.date == DateFormat::Iso => write_offset(out, offset, is_json),
            Some(zone) => out.extend([" ", &zone.abbreviation_at(self)]),
            None => {}
        }
        write_era(out, civil);
    }

    /// `Sat Mar 09 19:30:00 2024`
    fn write_in_words(self, order: DateOrder, out: &mut String) {
        let Civil { year, month, day } = self.civil();
        let (month, day) = (&MONTHS[month as usize - 1][..3], &*format!("{day:02}"));
        let (first, second) = if order == DateOrder::Dmy {
            (day, month)
        } else {
            (month, day)
        };
        out.extend([
            &WEEKDAYS[weekday(self.days()) as usize][..3],
            " ",
            first,
            " ",
            second,
            " ",
        ]);
        write_clock(out, self.time().0, 2);
        out.push(' ');
        write_padded(out, year_of_era(year).unsigned_abs(), 4);
    }
}
