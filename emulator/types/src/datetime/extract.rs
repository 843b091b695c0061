//! `extract` and `date_part`.

use super::calendar::{self, Civil, DAY, HOUR, JULIAN_EPOCH, MINUTE, SECOND};
use super::unit::Unit;
use super::{Date, Time, TimeTz, Timestamp};
use crate::registry::Registry;
use crate::{Call, Interval, Numeric, Result, Type, Value};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "extract(text, date) -> numeric; extract(text, time) -> numeric;
         extract(text, timetz) -> numeric; extract(text, timestamp) -> numeric;
         extract(text, interval) -> numeric; date_part(text, time) -> float8;
         date_part(text, timetz) -> float8; date_part(text, timestamp) -> float8;
         date_part(text, interval) -> float8",
        extract,
    );
    r.scalar(
        "extract(text, timestamptz) -> numeric; date_part(text, timestamptz) -> float8",
        extract,
    )
    .stable();
    r.scalar("date_part(text, date) -> float8", |call, a| {
        extract(call, &[a[0].clone(), Date::of(&a[1])?.midnight()?.wall()])
    });
}

enum Part {
    /// A coefficient and its number of decimal places.
    Scaled(i128, u32),
    /// A Julian day and the microseconds into it.
    Julian(i64, i64),
    Infinite {
        negative: bool,
    },
    /// A field of an infinite value that goes round and round.
    Undefined,
}

fn whole(number: i64) -> Part {
    Part::Scaled(number.into(), 0)
}

fn extract(call: &Call, args: &[Value]) -> Result<Value> {
    // Only here is `mm` a unit, and it means minutes.
    let word = Some(args[0].text()?)
        .filter(|word| !word.eq_ignore_ascii_case("mm"))
        .unwrap_or("minute");
    let part = match args[1] {
        Value::Date(days) => Unit::apply(word, "date", |unit| of_date(Date(days), unit))?,
        Value::Time(micros) => Unit::apply(word, "time without time zone", |unit| {
            of_time(Time(micros), unit)
        })?,
        Value::TimeTz(..) => {
            let time = TimeTz::of(&args[1])?;
            Unit::apply(word, "time with time zone", |unit| match unit {
                Unit::Epoch => Some(Part::Scaled(time.utc_micros().into(), 6)),
                _ => of_offset(time.offset, unit).or_else(|| of_time(time.time, unit)),
            })?
        }
        Value::Timestamp(micros) => Unit::apply(word, "timestamp without time zone", |unit| {
            of_timestamp(Timestamp(micros), None, unit)
        })?,
        Value::Interval(span) => Unit::apply(word, "interval", |unit| of_interval(span, unit))?,
        _ => {
            let (stamp, zone) = Timestamp::zoned(&args[1], call.env)?;
            Unit::apply(word, "timestamp with time zone", |unit| {
                of_timestamp(stamp, Some(zone.offset_at(stamp)), unit)
            })?
        }
    };
    Ok(match (part, call.returns == Type::FLOAT8) {
        (Part::Undefined, _) => Value::Null,
        (Part::Scaled(number, scale), true) => (number as f64 / 10_f64.powi(scale as i32)).into(),
        (Part::Scaled(number, scale), false) => Numeric::from_scaled(number, scale).into(),
        (Part::Julian(day, micros), true) => (day as f64 + micros as f64 / DAY as f64).into(),
        (Part::Julian(day, micros), false) => Numeric::from(micros)
            .div(&Numeric::from(DAY))?
            .add(&Numeric::from(day))?
            .into(),
        (Part::Infinite { negative: true }, true) => f64::NEG_INFINITY.into(),
        (Part::Infinite { negative: false }, true) => f64::INFINITY.into(),
        (Part::Infinite { negative: true }, false) => Numeric::NEG_INFINITY.into(),
        (Part::Infinite { negative: false }, false) => Numeric::INFINITY.into(),
    })
}

/// The fields that only grow are infinite; the others have no value.
fn of_infinity(unit: Unit, negative: bool) -> Part {
    match unit {
        Unit::Year
        | Unit::Decade
        | Unit::Century
        | Unit::Millennium
        | Unit::IsoYear
        | Unit::Julian
        | Unit::Epoch => Part::Infinite { negative },
        _ => Part::Undefined,
    }
}

fn of_date(date: Date, unit: Unit) -> Option<Part> {
    let days = date.days();
    let Civil { year, month, day } = date.civil();
    let signed = |year: i64| if year > 0 { year } else { year - 1 };
    let period = |years: i64| signed((year + years - 1).div_euclid(years));
    let number = match unit {
        Unit::Day => day,
        Unit::Month => month,
        Unit::Quarter => (month + 2) / 3,
        Unit::Week => calendar::iso_week(days).1,
        Unit::Year => signed(year),
        Unit::Decade => year.div_euclid(10),
        Unit::Century => period(100),
        Unit::Millennium => period(1000),
        Unit::Julian => days + JULIAN_EPOCH,
        Unit::IsoYear => signed(calendar::iso_week(days).0),
        Unit::DayOfWeek => calendar::weekday(days),
        Unit::IsoDayOfWeek => calendar::iso_weekday(days),
        Unit::DayOfYear => date.civil().day_of_year(),
        Unit::Epoch => days * 86_400,
        _ => return None,
    };
    Some(if date.is_finite() {
        whole(number)
    } else {
        of_infinity(unit, days < 0)
    })
}

fn of_time(Time(micros): Time, unit: Unit) -> Option<Part> {
    let in_minute = i128::from(micros % MINUTE);
    Some(match unit {
        Unit::Microsecond => Part::Scaled(in_minute, 0),
        Unit::Millisecond => Part::Scaled(in_minute, 3),
        Unit::Second => Part::Scaled(in_minute, 6),
        Unit::Minute => whole(micros % HOUR / MINUTE),
        Unit::Hour => whole(micros / HOUR),
        Unit::Epoch => Part::Scaled(micros.into(), 6),
        _ => return None,
    })
}

fn of_offset(offset: i32, unit: Unit) -> Option<Part> {
    let seconds = i64::from(offset);
    match unit {
        Unit::Timezone => Some(whole(seconds)),
        Unit::TimezoneHour => Some(whole(seconds / 3600)),
        Unit::TimezoneMinute => Some(whole(seconds / 60 % 60)),
        _ => None,
    }
}

fn of_timestamp(stamp: Timestamp, offset: Option<i32>, unit: Unit) -> Option<Part> {
    if !stamp.is_finite() {
        return Some(of_infinity(unit, stamp.0 < 0));
    }
    let wall = stamp.at_offset(offset.unwrap_or(0));
    match unit {
        Unit::Epoch => Some(Part::Scaled(stamp.0.into(), 6)),
        Unit::Julian => Some(Part::Julian(wall.days() + JULIAN_EPOCH, wall.time().0)),
        _ => of_time(wall.time(), unit)
            .or_else(|| of_date(wall.date(), unit))
            .or_else(|| of_offset(offset?, unit)),
    }
}

fn of_interval(span: Interval, unit: Unit) -> Option<Part> {
    let (months, days) = (i64::from(span.months), i64::from(span.days));
    let part = match unit {
        Unit::Day => whole(days),
        Unit::Month => whole(months % 12),
        Unit::Quarter => whole(months % 12 / 3 + 1),
        Unit::Year => whole(months / 12),
        Unit::Decade => whole(months / 120),
        Unit::Century => whole(months / 1200),
        Unit::Millennium => whole(months / 12_000),
        Unit::Epoch => {
            // A year counts as 365.25 days.
            let seconds = months / 12 * 31_557_600 + (months % 12 * 30 + days) * 86_400;
            Part::Scaled(
                i128::from(seconds) * i128::from(SECOND) + i128::from(span.micros),
                6,
            )
        }
        _ => of_time(Time(span.micros), unit)?,
    };
    Some(match unit {
        _ if span.is_finite() => part,
        Unit::Day | Unit::Hour => Part::Infinite {
            negative: months < 0,
        },
        _ => of_infinity(unit, months < 0),
    })
}
