//! The clock, constructors, zone conversion and the other plain date functions.

use super::calendar::{Civil, DAY, HOUR, MINUTE, SECOND};
use super::error::{Malformed, invalid_parameter, out_of_range, overflow};
use super::{Date, Time, TimeTz, Timestamp, Zone, casts, input, template};
use crate::registry::Registry;
use crate::{Call, Interval, Result, Value};

pub(super) fn register(r: &mut Registry) {
    register_clock(r);
    register_constructors(r);
    register_zones(r);
    r.scalar(
        "age(timestamp, timestamp) -> interval; age(timestamptz, timestamptz) -> interval",
        |call, a| {
            let (stamp, zone) = Timestamp::zoned(&a[0], call.env)?;
            Ok(stamp.age(Timestamp::of(&a[1])?, &zone)?.into())
        },
    );
    r.scalar(
        "age(timestamp) -> interval; age(timestamptz) -> interval",
        |call, a| {
            let (stamp, zone) = Timestamp::zoned(&a[0], call.env)?;
            let today = Timestamp(call.env.transaction_time())
                .to_wall(&Zone::of(call.env))
                .date();
            Ok(today.start_in(&zone)?.age(stamp, &zone)?.into())
        },
    )
    .stable();
    r.scalar(
        "date_bin(interval, timestamp, timestamp) -> timestamp;
         date_bin(interval, timestamptz, timestamptz) -> timestamptz",
        |_, a| {
            Ok(Timestamp::of(&a[1])?
                .bin(a[0].interval()?, Timestamp::of(&a[2])?)?
                .like(&a[1]))
        },
    );
    r.scalar("isfinite(date) -> bool", |_, a| {
        Ok(Date::of(&a[0])?.is_finite().into())
    });
    r.scalar("isfinite(interval) -> bool", |_, a| {
        Ok(a[0].interval()?.is_finite().into())
    });
    r.scalar(
        "isfinite(timestamp) -> bool; isfinite(timestamptz) -> bool",
        |_, a| Ok(Timestamp::of(&a[0])?.is_finite().into()),
    );
    r.scalar("justify_days(interval) -> interval", |_, a| {
        Ok(a[0].interval()?.justify_days()?.into())
    });
    r.scalar("justify_hours(interval) -> interval", |_, a| {
        Ok(a[0].interval()?.justify_hours()?.into())
    });
    r.scalar("justify_interval(interval) -> interval", |_, a| {
        Ok(a[0].interval()?.justify()?.into())
    });
    let cast = |call: &Call, a: &[Value]| casts::convert(&a[0], call.returns, call.env);
    r.scalar(
        "date(timestamp) -> date; time(timestamp) -> time; time(interval) -> time;
         time(timetz) -> time; timestamp(date) -> timestamp; interval(time) -> interval",
        cast,
    );
    r.scalar(
        "date(timestamptz) -> date; time(timestamptz) -> time; timetz(timestamptz) -> timetz;
         timetz(time) -> timetz; timestamp(timestamptz) -> timestamp;
         timestamptz(date) -> timestamptz; timestamptz(timestamp) -> timestamptz",
        cast,
    )
    .stable();
}

fn register_clock(r: &mut Registry) {
    r.scalar("now transaction_timestamp() -> timestamptz", |call, _| {
        Ok(Value::TimestampTz(call.env.transaction_time()))
    })
    .stable();
    r.scalar("statement_timestamp() -> timestamptz", |call, _| {
        Ok(Value::TimestampTz(call.env.statement_time()))
    })
    .stable();
    r.scalar("clock_timestamp() -> timestamptz", |call, _| {
        Ok(Value::TimestampTz(call.env.clock_time()))
    })
    .volatile();
    r.scalar("timeofday() -> text", |call, _| {
        let now = Value::TimestampTz(call.env.clock_time());
        template::to_char(call, &[now, "Dy Mon DD HH24:MI:SS.US YYYY TZ".into()])
    })
    .volatile();
}

fn register_constructors(r: &mut Registry) {
    r.scalar(
        "make_date(year int4, month int4, day int4) -> date",
        |_, a| Ok(make_date(a)?.into()),
    );
    r.scalar(
        "make_time(hour int4, min int4, sec float8) -> time",
        |_, a| Ok(make_time(a)?.into()),
    );
    r.scalar(
        "make_timestamp(year int4, month int4, mday int4, hour int4, min int4,
                        sec float8) -> timestamp",
        |_, a| Ok(make_timestamp(a)?.wall()),
    );
    r.scalar(
        "make_timestamptz(year int4, month int4, mday int4, hour int4, min int4,
                          sec float8) -> timestamptz;
         make_timestamptz(year int4, month int4, mday int4, hour int4, min int4, sec float8,
                          timezone text) -> timestamptz",
        |call, a| {
            let wall = make_timestamp(a)?;
            let zone = match a.get(6) {
                Some(name) => iso_zone(name.text()?)?,
                None => Zone::of(call.env),
            };
            Ok(wall.to_instant(&zone)?.instant())
        },
    )
    .stable();
    r.scalar(
        "make_interval(years int4 = 0, months int4 = 0, weeks int4 = 0, days int4 = 0,
                       hours int4 = 0, mins int4 = 0, secs float8 = 0.0) -> interval",
        make_interval,
    );
    r.scalar("to_timestamp(float8) -> timestamptz", |_, a| {
        Ok(from_epoch(a[0].float()?)?.instant())
    });
    r.scalar("timestamptz(date, time) -> timestamptz", |call, a| {
        let wall = Date::of(&a[0])?.midnight()?.add_micros(a[1].time()?)?;
        Ok(wall.to_instant(&Zone::of(call.env))?.instant())
    })
    .stable();
    r.scalar("timestamp(date, time) -> timestamp", |_, a| {
        Ok(Date::of(&a[0])?
            .midnight()?
            .add_micros(a[1].time()?)?
            .wall())
    });
}

fn register_zones(r: &mut Registry) {
    r.scalar(
        "timezone(text, timestamp) -> timestamptz; timezone(text, timestamptz) -> timestamp",
        |call, a| match Timestamp::of(&a[1])?.is_finite() {
            true => at_zone(call, &a[1], &Zone::from_argument(a[0].text()?)?),
            false => at_zone(call, &a[1], &Zone::UTC),
        },
    );
    r.scalar("timezone(text, timetz) -> timetz", |call, a| {
        at_zone(call, &a[1], &Zone::from_argument(a[0].text()?)?)
    })
    .stable();
    r.scalar(
        "timezone(interval, timestamp) -> timestamptz; timezone(interval, timestamptz) -> timestamp;
         timezone(interval, timetz) -> timetz",
        |call, a| match a[1].as_timestamp().is_none_or(|micros| Timestamp(micros).is_finite()) {
true => at_zone(call, &a[1], &interval_zone(a[0].interval()?)?),
false => at_zone(call, &a[1], &Zone::UTC),
},
    );
    r.scalar(
        "timezone(timestamp) -> timestamptz; timezone(timestamptz) -> timestamp;
         timezone(timetz) -> timetz",
        |call, a| at_zone(call, &a[0], &Zone::of(call.env)),
    )
    .stable();
    r.scalar(
        "date_add(timestamptz, interval, text) -> timestamptz",
        |_, a| add_in_zone(a, a[1].interval()?),
    );
    r.scalar(
        "date_subtract(timestamptz, interval, text) -> timestamptz",
        |_, a| add_in_zone(a, a[1].interval()?.negate()?),
    );
}

fn make_date(args: &[Value]) -> Result<Date> {
    let (year, month, day) = (args[0].int()?, args[1].int()?, args[2].int()?);
    let civil = Civil::new(year + i64::from(year < 0), month, day);
    let shown = || format!("{}-{month:02}-{day:02}", civil.year);
    if year == 0 || !civil.is_valid() {
        return Err(overflow(format!(
            "date field value out of range: {}",
            shown()
        )));
    }
    Date::from_days(civil.days()).ok_or_else(|| overflow(format!("date out of range: {}", shown())))
}

fn make_time(args: &[Value]) -> Result<Time> {
    let (hour, minute, seconds) = (args[0].int()?, args[1].int()?, args[2].float()?);
    Time::from_parts(hour, minute, (seconds * 1e6).round_ties_even() as i64)
        .filter(|_| seconds <= 60.0)
        .ok_or_else(|| {
            overflow(format!(
                "time field value out of range: {hour}:{minute:02}:{seconds:02}"
            ))
        })
}

fn make_timestamp(args: &[Value]) -> Result<Timestamp> {
    Timestamp::in_range(Timestamp::from_parts(
        make_date(args)?.days(),
        make_time(&args[3..])?.0,
    ))
}

fn make_interval(_: &Call, args: &[Value]) -> Result<Value> {
    let seconds = args[6].float()?;
    if !seconds.is_finite() {
        return Err(out_of_range("interval"));
    }
    let micros = (i128::from(args[4].int()? * HOUR) + i128::from(args[5].int()? * MINUTE))
        .saturating_add((seconds * 1e6).round_ties_even() as i128);
    let (months, days) = (
        args[0].int()? * 12 + args[1].int()?,
        args[2].int()? * 7 + args[3].int()?,
    );
    Ok(Interval::new(months, days, micros)?.into())
}

fn from_epoch(seconds: f64) -> Result<Timestamp> {
    // Postgres rounds after moving to its own epoch, which decides the last digit.
    const YEAR_2000: i64 = 10_957 * DAY;
    if seconds.is_nan() {
        return Err(overflow("timestamp cannot be NaN"));
    }
    if seconds.is_infinite() {
        return Ok(if seconds > 0.0 {
            Timestamp::INFINITY
        } else {
            Timestamp::NEG_INFINITY
        });
    }
    let micros = ((seconds - (YEAR_2000 / SECOND) as f64) * 1e6).round_ties_even() as i64;
    Timestamp::from_micros(micros.saturating_add(YEAR_2000))
        .ok_or_else(|| overflow(format!("timestamp out of range: \"{seconds}\"")))
}

/// `make_timestamptz` reads `+05:30` as east of Greenwich, unlike `AT TIME ZONE`.
fn iso_zone(text: &str) -> Result<Zone> {
    match input::numeric_offset(text) {
        Ok(offset) => Ok(Zone::fixed(offset)),
        Err(Malformed::Displacement) => Err(invalid_parameter(format!(
            "numeric time zone \"{text}\" out of range"
        ))),
        Err(_) if text.starts_with(|c: char| c.is_ascii_digit()) => Err(invalid_parameter(
            format!("invalid input syntax for type numeric time zone: \"{text}\""),
        )
        .with_hint("Numeric time zones must have \"-\" or \"+\" as first character.")),
        Err(_) => Zone::from_argument(text),
    }
}

fn interval_zone(span: Interval) -> Result<Zone> {
    let refuse = |rule| {
        Err(invalid_parameter(format!(
            "interval time zone \"{span}\" {rule}"
        )))
    };
    if !span.is_finite() {
        refuse("must be finite")
    } else if span.months != 0 || span.days != 0 {
        refuse("must not include months or days")
    } else {
        let seconds = i32::try_from(span.micros / SECOND)
            .ok()
            .filter(|s| *s != i32::MIN);
        seconds
            .map(Zone::fixed)
            .ok_or_else(|| out_of_range("timestamp"))
    }
}

fn at_zone(call: &Call, value: &Value, zone: &Zone) -> Result<Value> {
    Ok(match *value {
        Value::Timestamp(micros) => Timestamp(micros).to_instant(zone)?.instant(),
        Value::TimestampTz(micros) => Timestamp(micros).to_wall(zone).add_micros(0)?.wall(),
        _ => {
            let offset = zone.offset_at(Timestamp(call.env.transaction_time()));
            TimeTz::of(value)?.at_offset(offset).into()
        }
    })
}

fn add_in_zone(args: &[Value], span: Interval) -> Result<Value> {
    let zone = Zone::for_calendar(args[2].text()?)?;
    Ok(Timestamp::of(&args[0])?
        .add_interval(span, &zone)?
        .instant())
}
