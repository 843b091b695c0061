//! Interval input: Postgres's own words, the SQL standard's forms, and ISO 8601.

use super::fields::{self, Decoded, Field, Kind, leading_integer};
use crate::Result;
use crate::datetime::Interval;
use crate::datetime::calendar::{DAY, HOUR, MINUTE, SECOND};
use crate::datetime::error::{Malformed, out_of_range};
use crate::datetime::interval::Fields;
use crate::datetime::unit::Unit;
use crate::style::IntervalFormat;

/// The sum of the quantities read so far.
#[derive(Default)]
pub struct Total {
    years: i32,
    months: i32,
    days: i32,
    micros: i64,
    infinite: Option<Interval>,
}

fn add_to<T: Copy + Into<i128> + TryFrom<i128>>(field: &mut T, amount: i128) -> Decoded<()> {
    *field = T::try_from((*field).into() + amount).map_err(|_| Malformed::Field)?;
    Ok(())
}

impl Total {
    pub fn finish(self) -> Result<Interval> {
        let months = i64::from(self.years) * 12 + i64::from(self.months);
        let (days, micros) = (self.days, self.micros);
        let months = months.try_into().map_err(|_| out_of_range("interval"))?;
        Ok(self.infinite.unwrap_or(Interval {
            months,
            days,
            micros,
        }))
    }

    fn add(&mut self, whole: i64, fraction: f64, unit: Unit) -> Decoded<()> {
        let whole = i128::from(whole);
        match unit {
            Unit::Microsecond => self.add_time(whole, fraction, 1),
            Unit::Millisecond => self.add_time(whole, fraction, 1000),
            Unit::Second => self.add_time(whole, fraction, SECOND),
            Unit::Minute => self.add_time(whole, fraction, MINUTE),
            Unit::Hour => self.add_time(whole, fraction, HOUR),
            Unit::Day => self.add_days(whole, fraction),
            Unit::Week => self.add_days(whole * 7, fraction * 7.0),
            Unit::Month => add_to(&mut self.months, whole).and(self.add_days(0, fraction * 30.0)),
            Unit::Year => self.add_years(whole, fraction, 1),
            Unit::Decade => self.add_years(whole, fraction, 10),
            Unit::Century => self.add_years(whole, fraction, 100),
            Unit::Millennium => self.add_years(whole, fraction, 1000),
            _ => Err(Malformed::Syntax),
        }
    }

    fn add_time(&mut self, whole: i128, fraction: f64, scale: i64) -> Decoded<()> {
        let part = fraction * scale as f64;
        let part = part.trunc() + part.fract().round_ties_even();
        add_to(&mut self.micros, whole * i128::from(scale) + part as i128)
    }

    fn add_days(&mut self, whole: i128, more: f64) -> Decoded<()> {
        add_to(&mut self.days, whole + more as i128)?;
        self.add_time(0, more.fract(), DAY)
    }

    fn add_years(&mut self, whole: i128, fraction: f64, scale: i32) -> Decoded<()> {
        add_to(&mut self.years, whole * i128::from(scale))?;
        add_to(
            &mut self.months,
            (fraction * f64::from(scale) * 12.0).round_ties_even() as i128,
        )
    }

    fn negate(&mut self) -> Decoded<()> {
        for field in [&mut self.years, &mut self.months, &mut self.days] {
            *field = field.checked_neg().ok_or(Malformed::Field)?;
        }
        self.micros = self.micros.checked_neg().ok_or(Malformed::Field)?;
        Ok(())
    }
}

pub fn read(text: &str, typmod: i32, format: IntervalFormat) -> Decoded<Total> {
    let read_words = |mut list: Vec<Field>| {
        // In the standard, a minus at the start that is the only sign applies to every field.
        if let [first, rest @ ..] = &mut list[..]
            && format == IntervalFormat::SqlStandard
            && first.text.starts_with('-')
            && !rest.iter().any(|field| field.text.starts_with(['+', '-']))
        {
            for field in rest.iter_mut().filter(|field| field.kind != Kind::Word) {
                field.text.insert(0, '-');
            }
        }
        words(&list, Fields::from_typmod(typmod))
    };
    match fields::split(text).and_then(read_words) {
        Err(Malformed::Syntax) => iso_8601(text),
        outcome => outcome,
    }
}

/// Reads from right to left, since a unit follows its number.
fn words(list: &[Field], range: Fields) -> Decoded<Total> {
    const CLOCK: [Unit; 5] = [
        Unit::Hour,
        Unit::Minute,
        Unit::Second,
        Unit::Millisecond,
        Unit::Microsecond,
    ];
    let mut total = Total::default();
    let (list, ago) = match list {
        [only] if matches!(only.text.as_str(), "infinity" | "+infinity" | "-infinity") => {
            let negative = only.text.starts_with('-');
            let infinite = Some(if negative {
                Interval::NEG_INFINITY
            } else {
                Interval::INFINITY
            });
            return Ok(Total { infinite, ..total });
        }
        [rest @ .., last] if last.text == "ago" => (rest, true),
        _ => (list, false),
    };
    let mut unit = (!ago).then(|| range.smallest());
    let mut awaits_number = false;
    let mut seen = 0_u32;
    let mut claim = |units: &[Unit]| {
        let bits = units.iter().fold(0, |bits, unit| bits | 1 << *unit as u32);
        let repeated = seen & bits != 0;
        seen |= bits;
        if repeated {
            Err(Malformed::Syntax)
        } else {
            Ok(())
        }
    };
    for Field { kind, text } in list.iter().rev() {
        let sign = if text.starts_with('-') { -1 } else { 1 };
        if *kind == Kind::Word {
            if std::mem::replace(&mut awaits_number, true) {
                return Err(Malformed::Syntax);
            }
            unit = Some(Unit::from_word(text).ok_or(Malformed::Syntax)?);
            continue;
        }
        awaits_number = false;
        if text.contains(':') {
            let digits = text.trim_start_matches(['+', '-']);
            let (hours, minutes, micros) = fields::clock(digits, range.is_minute_to_second())?;
            // A time replaces what a fraction of a larger unit has left over.
            total.micros = 0;
            total.add(sign * hours, 0.0, Unit::Hour)?;
            total.add(sign * (minutes * MINUTE + micros), 0.0, Unit::Microsecond)?;
            claim(&CLOCK)?;
            unit = Some(Unit::Day);
            continue;
        }
        let (mut whole, mut rest) = leading_integer(text)?;
        if let Some(months) = rest.strip_prefix('-') {
            // The standard's `years-months`.
            let (months, after) = leading_integer(months)?;
            if !(0..12).contains(&months) {
                return Err(Malformed::Field);
            }
            if !after.is_empty() {
                return Err(Malformed::Syntax);
            }
            whole = whole.saturating_mul(12).saturating_add(sign * months);
            (unit, rest) = (Some(Unit::Month), after);
        }
        let fraction = sign as f64 * fields::fraction(rest)?;
        let current = unit.ok_or(Malformed::Syntax)?;
        total.add(whole, fraction, current)?;
        match current {
            Unit::Second if fraction != 0.0 => claim(&CLOCK[2..])?,
            _ => claim(&[current])?,
        }
        if current == Unit::Hour {
            unit = Some(Unit::Day);
        }
    }
    if seen == 0 || awaits_number {
        return Err(Malformed::Syntax);
    }
    if ago {
        total.negate()?;
    }
    Ok(total)
}

/// `P1Y2M3DT4H5M6S`, or the alternative `P0001-02-03T04:05:06`.
fn iso_8601(text: &str) -> Decoded<Total> {
    let body = text
        .strip_prefix('P')
        .filter(|body| !body.is_empty())
        .ok_or(Malformed::Syntax)?;
    let (date, time) = body.split_once('T').unwrap_or((body, ""));
    let date_units = [
        ('Y', Unit::Year),
        ('M', Unit::Month),
        ('D', Unit::Day),
        ('W', Unit::Week),
    ];
    let time_units = [('H', Unit::Hour), ('M', Unit::Minute), ('S', Unit::Second)];
    let mut total = Total::default();
    iso_half(&mut total, date, &date_units, ('-', 8))?;
    iso_half(&mut total, time, &time_units, (':', 6))?;
    Ok(total)
}

fn iso_half(
    total: &mut Total,
    text: &str,
    units: &[(char, Unit)],
    (separator, packed_width): (char, usize),
) -> Decoded<()> {
    let mut add = |digits: &str, unit: Unit| {
        let numeric = digits.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '.'));
        let number: f64 = digits
            .parse()
            .ok()
            .filter(|_| numeric)
            .ok_or(Malformed::Syntax)?;
        if number.abs() > 1e15 {
            return Err(Malformed::Field);
        }
        total.add(number as i64, number.fract(), unit)
    };
    if text.is_empty() || text.ends_with(|c: char| c.is_ascii_uppercase()) {
        return text
            .split_inclusive(|c: char| c.is_ascii_uppercase())
            .try_for_each(|piece| {
                let named = units
                    .iter()
                    .find_map(|(c, unit)| Some((piece.strip_suffix(*c)?, *unit)));
                let (digits, unit) = named.ok_or(Malformed::Syntax)?;
                add(digits, unit)
            });
    }
    let pieces: Vec<&str> = if text.bytes().take_while(u8::is_ascii_digit).count() == packed_width {
        let (head, tail) = text.split_at(packed_width - 4);
        vec![head, &tail[..2], &tail[2..]]
    } else {
        text.splitn(3, separator).collect()
    };
    pieces
        .into_iter()
        .zip(units)
        .try_for_each(|(digits, (_, unit))| add(digits, *unit))
}
