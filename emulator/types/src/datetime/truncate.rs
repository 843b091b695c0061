//! `date_trunc`.

use super::calendar::{Civil, HOUR, MINUTE, SECOND, iso_weekday};
use super::unit::Unit;
use super::{Timestamp, Zone};
use crate::registry::Registry;
use crate::{Call, Result, Value};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "date_trunc(text, timestamp) -> timestamp; date_trunc(text, interval) -> interval;
         date_trunc(text, timestamptz, text) -> timestamptz",
        date_trunc,
    );
    r.scalar("date_trunc(text, timestamptz) -> timestamptz", date_trunc)
        .stable();
}

fn date_trunc(call: &Call, args: &[Value]) -> Result<Value> {
    let word = args[0].text()?;
    let type_name = match args[1] {
        Value::Interval(_) => "interval",
        Value::Timestamp(_) => "timestamp without time zone",
        _ => "timestamp with time zone",
    };
    let unit = Unit::from_word(&word.to_ascii_lowercase());
    let is_infinite = args[1]
        .as_timestamp()
        .is_some_and(|micros| !Timestamp(micros).is_finite());
    if unit.is_some_and(Unit::is_position) && !is_infinite {
        return Err(Unit::unrecognized(word, type_name));
    }
    if let Value::Interval(span) = args[1] {
        let truncated = Unit::apply(word, type_name, |unit| span.truncate(unit));
        return truncated.map(Value::from).map_err(|error| match unit {
            Some(Unit::Week) => error.with_detail("Months usually have fractional weeks."),
            _ => error,
        });
    }
    let (stamp, mut zone) = Timestamp::zoned(&args[1], call.env)?;
    if !stamp.is_finite() {
        return Ok(args[1].clone());
    }
    if let Some(name) = args.get(2) {
        zone = Zone::for_calendar(name.text()?)?;
    }
    Ok(Unit::apply(word, type_name, |unit| truncate(stamp, &zone, unit))??.like(&args[1]))
}

fn truncate(stamp: Timestamp, zone: &Zone, unit: Unit) -> Option<Result<Timestamp>> {
    let wall = stamp.to_wall(zone);
    let Civil { year, month, .. } = wall.civil();
    // Within a day the offset stays as it is, even in an hour that happens twice.
    let within_day = |step: i64| Some(stamp.add_micros(-wall.0.rem_euclid(step)));
    let first_of = |year, month| Civil::new(year, month, 1).days();
    let days = match unit {
        Unit::Microsecond => return within_day(1),
        Unit::Millisecond => return within_day(1000),
        Unit::Second => return within_day(SECOND),
        Unit::Minute => return within_day(MINUTE),
        Unit::Hour => return within_day(HOUR),
        Unit::Day => wall.days(),
        Unit::Week => wall.days() - iso_weekday(wall.days()) + 1,
        Unit::Month => first_of(year, month),
        Unit::Quarter => first_of(year, (month - 1) / 3 * 3 + 1),
        Unit::Year => first_of(year, 1),
        Unit::Decade => first_of(year - year.rem_euclid(10), 1),
        Unit::Century => first_of(year - (year - 1).rem_euclid(100), 1),
        Unit::Millennium => first_of(year - (year - 1).rem_euclid(1000), 1),
        _ => return None,
    };
    Some(Timestamp::in_range(Timestamp::from_parts(days, 0)).and_then(|day| day.to_instant(zone)))
}
