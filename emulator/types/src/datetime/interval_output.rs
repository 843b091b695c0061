//! Intervals as text, in each `IntervalStyle`.

use std::fmt::{self, Display, Formatter};

use super::Interval;
use super::calendar::{HOUR, MINUTE};
use super::output::{write_clock, write_infinity, write_seconds};
use crate::io::append;
use crate::style::IntervalFormat;

fn plural(count: i64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

impl Interval {
    pub(super) fn write(self, format: IntervalFormat, out: &mut String) {
        match format {
            _ if !self.is_finite() => write_infinity(out, self.months < 0),
            IntervalFormat::Postgres => self.write_postgres(out),
            IntervalFormat::Verbose => self.write_verbose(out),
            IntervalFormat::SqlStandard => self.write_standard(out),
            IntervalFormat::Iso8601 => self.write_iso(out),
        }
    }

    /// Every field but the seconds, with its name.
    fn whole_fields(self) -> [(i64, &'static str); 5] {
        [
            ((self.months / 12).into(), "year"),
            ((self.months % 12).into(), "mon"),
            (self.days.into(), "day"),
            (self.micros / HOUR, "hour"),
            (self.micros % HOUR / MINUTE, "min"),
        ]
    }

    /// `1 year -2 days +03:00:00`
    fn write_postgres(self, out: &mut String) {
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
        for &(count, unit) in self.whole_fields()[..3].iter().filter(|field| field.0 != 0) {
            begin_field(out, count < 0);
            append(out, format_args!("{} {unit}{}", count.abs(), plural(count)));
        }
        if self.micros != 0 || out.len() == start {
            begin_field(out, self.micros < 0);
            write_clock(out, self.micros, 2);
        }
    }

    /// `@ 1 year -2 days 3 hours ago`
    fn write_verbose(self, out: &mut String) {
        let signs = [
            self.months.signum().into(),
            self.days.signum().into(),
            self.micros.signum(),
        ];
        let Some(sign) = signs.into_iter().find(|sign| *sign != 0) else {
            return out.push_str("@ 0");
        };
        out.push('@');
        for (count, unit) in self.whole_fields().into_iter().filter(|field| field.0 != 0) {
            append(
                out,
                format_args!(" {} {unit}{}", count * sign, plural(count * sign)),
            );
        }
        let micros = self.micros % MINUTE * sign;
        if micros != 0 {
            out.push_str(if micros < 0 { " -" } else { " " });
            write_seconds(out, micros, 1);
            out.push_str(if micros.abs() == 1_000_000 {
                " sec"
            } else {
                " secs"
            });
        }
        out.push_str(if sign < 0 { " ago" } else { "" });
    }

    /// `1-2` or `3 4:05:06`, and with a sign on each part if the standard has no form for it.
    fn write_standard(self, out: &mut String) {
        let Interval {
            months,
            days,
            micros,
        } = self;
        let years_and_months = format!("{}-{}", (months / 12).abs(), (months % 12).abs());
        let sign = |negative: bool| if negative { '-' } else { '+' };
        let has_mixed_signs = i64::from(days.signum()) * micros.signum() < 0;
        if has_mixed_signs || (months != 0 && (days != 0 || micros != 0)) {
            let (first, last) = (sign(months < 0), sign(micros < 0));
            append(
                out,
                format_args!("{first}{years_and_months} {days:+} {last}"),
            );
            return write_clock(out, micros, 1);
        }
        out.push_str(if self.span() < 0 { "-" } else { "" });
        match (months, days, micros) {
            (0, 0, 0) => out.push('0'),
            (0, 0, _) => write_clock(out, micros, 1),
            (0, ..) => {
                append(out, format_args!("{} ", days.unsigned_abs()));
                write_clock(out, micros, 1);
            }
            _ => out.push_str(&years_and_months),
        }
    }

    /// `P1Y-2DT3H`
    fn write_iso(self, out: &mut String) {
        let is_zero = self == Interval::default();
        out.push('P');
        for ((count, _), letter) in self.whole_fields().into_iter().zip("YMDHM".chars()) {
            if letter == 'H' && (self.micros != 0 || is_zero) {
                out.push('T');
            }
            if count != 0 {
                append(out, format_args!("{count}{letter}"));
            }
        }
        if self.micros % MINUTE != 0 || is_zero {
            out.push_str(if self.micros < 0 { "-" } else { "" });
            write_seconds(out, self.micros, 1);
            out.push('S');
        }
    }
}

impl Display for Interval {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write(IntervalFormat::Postgres, &mut text);
        formatter.write_str(&text)
    }
}
