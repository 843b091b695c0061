//! pg_cron's schedules: five fields in UTC, an `@` name, or "N seconds".

use croner::parser::{CronParser, Seconds, Year};
use emulator_types::{Error, Result, error};
use jiff::Timestamp;
use jiff::tz::Offset;

/// The first time after `after` at which the schedule fires, in microseconds since 1970.
pub(super) fn next_run(schedule: &str, after: i64) -> Result<Option<i64>> {
    let invalid = || {
        error!(INVALID_PARAMETER_VALUE, "invalid schedule: {schedule}")
            .with_hint("Use cron format (e.g. 5 4 * * *), or interval format '[1-59] seconds'")
    };
    let lower = schedule.trim().to_ascii_lowercase();
    if let Some(count) = lower
        .strip_suffix("seconds")
        .or(lower.strip_suffix("second"))
    {
        let seconds = count
            .trim()
            .parse::<i64>()
            .ok()
            .filter(|seconds| (1..60).contains(seconds));
        return Ok(after.checked_add(seconds.ok_or_else(invalid)? * 1_000_000));
    }
    let pattern = match lower.as_str() {
        "@reboot" | "@restart" => {
            return Err(Error::unsupported(format!("the schedule {schedule}")));
        }
        "@midnight" => "@daily".to_owned(),
        // `$` is pg_cron's last day of the month.
        fields => fields.replace('$', "L"),
    };
    let parser = CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed);
    let cron = parser
        .sloppy_ranges(true)
        .build()
        .parse(&pattern)
        .map_err(|_| invalid())?;
    let Ok(second) = Timestamp::from_second(after.div_euclid(1_000_000)) else {
        return Ok(None);
    };
    let next = cron
        .find_next_occurrence(&Offset::UTC.to_datetime(second), false)
        .ok();
    Ok(next
        .and_then(|next| Offset::UTC.to_timestamp(next).ok())
        .map(Timestamp::as_microsecond))
}
