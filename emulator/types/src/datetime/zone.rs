//! Time zones: the bundled IANA database, POSIX rules and fixed offsets.

use std::cell::RefCell;
use std::sync::Arc;

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::calendar::{DAYS_PER_ERA, SECOND};
use super::error::{invalid_parameter, unknown_zone};
use super::output::write_offset;
use super::{Timestamp, abbreviation, input};
use crate::style::IntervalFormat;
use crate::{Env, Result};

/// Names that follow a city's history in Postgres, and have one of their own in `jiff`'s data.
const ALIASES: [(&str, &str); 4] = [
    ("EST5EDT", "America/New_York"),
    ("CST6CDT", "America/Chicago"),
    ("MST7MDT", "America/Denver"),
    ("PST8PDT", "America/Los_Angeles"),
];

/// The rules that turn an instant into a wall-clock time.
#[derive(Clone, Debug, Default)]
pub struct Zone(Rules);

#[derive(Clone, Debug, Default)]
enum Rules {
    #[default]
    Utc,
    Fixed {
        offset: i32,
        name: Arc<str>,
    },
    Varying {
        zone: TimeZone,
        name: Arc<str>,
    },
    /// The offset that a zone last called by this abbreviation: `MSK` is never summer time.
    Abbreviated {
        zone: TimeZone,
        name: Arc<str>,
    },
}

impl Zone {
    pub const UTC: Self = Self(Rules::Utc);

    /// The session's zone. Each printed timestamp asks, so the last answer is kept.
    pub fn of(env: &dyn Env) -> Self {
        thread_local! {
            static LAST: RefCell<(String, Zone)> = RefCell::default();
        }
        match env.time_zone() {
            "UTC" => Self::UTC,
            setting => LAST.with_borrow_mut(|last| {
                if last.0 != setting {
                    *last = (
                        setting.into(),
                        Self::from_setting(setting).unwrap_or_default(),
                    );
                }
                last.1.clone()
            }),
        }
    }

    /// Reads a value of the `TimeZone` setting: a name, a number of hours or an interval.
    pub fn from_setting(text: &str) -> Result<Self> {
        let interval = (text
            .get(..8)
            .filter(|head| head.eq_ignore_ascii_case("interval")))
        .and_then(|_| {
            input::interval(
                text[8..].trim().trim_matches('\''),
                -1,
                IntervalFormat::Postgres,
            )
            .ok()
        })
        .filter(|span| span.months == 0 && span.days == 0)
        .map(|span| (span.micros / SECOND) as f64);
        let zone = match interval.or(text.parse::<f64>().ok().map(|hours| hours * 3600.0)) {
            Some(seconds) => (seconds.abs() < 168.0 * 3600.0).then(|| Self::fixed(seconds as i32)),
            None => Self::named(text),
        };
        zone.ok_or_else(|| {
            invalid_parameter(format!(
                "invalid value for parameter \"TimeZone\": \"{text}\""
            ))
        })
    }

    /// Reads the zone of `AT TIME ZONE`, where abbreviations count too.
    pub(super) fn from_argument(text: &str) -> Result<Self> {
        (abbreviation::zone(text).or_else(|| Self::named(text))).ok_or_else(|| unknown_zone(text))
    }

    /// The same, for calendar arithmetic, where an abbreviation such as `MSK` means its whole zone.
    pub(super) fn for_calendar(text: &str) -> Result<Self> {
        Ok(match Self::from_argument(text)?.0 {
            Rules::Abbreviated { zone, name } => Self(Rules::Varying { zone, name }),
            other => Self(other),
        })
    }

    /// A zone at `offset` seconds east, named in the POSIX manner.
    pub(crate) fn fixed(offset: i32) -> Self {
        let mut name = String::from("<");
        write_offset(&mut name, offset, false);
        name.push('>');
        write_offset(&mut name, -offset, false);
        Self(Rules::Fixed {
            offset,
            name: name.into(),
        })
    }

    /// An IANA name in any case, or a POSIX rule.
    pub(super) fn named(text: &str) -> Option<Self> {
        if text.eq_ignore_ascii_case("utc") {
            return Some(Self::UTC);
        }
        if let Some(zone) = TimeZone::get(text).ok().filter(|zone| !zone.is_unknown()) {
            let name: Arc<str> = zone.iana_name().unwrap_or(text).into();
            let alias = ALIASES.iter().find(|(old, _)| *old == &*name);
            let zone = alias
                .and_then(|(_, city)| TimeZone::get(city).ok())
                .unwrap_or(zone);
            return Some(Self(Rules::Varying { zone, name }));
        }
        let name: Arc<str> = text.to_ascii_uppercase().into();
        if let Some(offset) = posix_offset(split_abbreviation(&name).1) {
            return Some(Self(Rules::Fixed { offset, name }));
        }
        // Daylight saving without dates follows the United States, as in Postgres.
        let zone = TimeZone::posix(&name)
            .or_else(|_| TimeZone::posix(&format!("{name},M3.2.0,M11.1.0")))
            .ok()?;
        Some(Self(Rules::Varying { zone, name }))
    }

    pub(super) fn abbreviated(zone: &str, abbreviation: &str) -> Option<Self> {
        let (zone, name) = (
            TimeZone::get(zone).ok()?,
            abbreviation.to_ascii_uppercase().into(),
        );
        Some(Self(Rules::Abbreviated { zone, name }))
    }

    /// Every name in the IANA database.
    pub fn names() -> impl Iterator<Item = String> {
        jiff::tz::db().available().map(|name| name.to_string())
    }

    /// The name that `SHOW TimeZone` gives.
    pub fn name(&self) -> &str {
        match &self.0 {
            Rules::Utc => "UTC",
            Rules::Fixed { name, .. }
            | Rules::Varying { name, .. }
            | Rules::Abbreviated { name, .. } => name,
        }
    }

    /// Seconds east of Greenwich at an instant.
    pub fn offset_at(&self, instant: Timestamp) -> i32 {
        match &self.0 {
            Rules::Utc => 0,
            Rules::Fixed { offset, .. } => *offset,
            Rules::Varying { zone, .. } => zone.to_offset(within_rules(instant)).seconds(),
            Rules::Abbreviated { zone, name } => {
                let instant = within_rules(instant);
                let present = zone.to_offset_info(instant);
                if present.abbreviation() == &**name {
                    return present.offset().seconds();
                }
                let mut changes = zone
                    .preceding(instant)
                    .chain(zone.following(instant).take(100));
                let named = changes.find(|change| change.abbreviation() == &**name);
                named
                    .map_or(zone.to_offset(instant), |change| change.offset())
                    .seconds()
            }
        }
    }

    /// Seconds east of Greenwich when the clocks read `wall`. A skipped time takes the offset from
    /// before the change, and a repeated one the offset from after it.
    pub(crate) fn offset_for_wall(&self, wall: Timestamp) -> i32 {
        let (Rules::Varying { zone, .. } | Rules::Abbreviated { zone, .. }) = &self.0 else {
            return self.offset_at(wall);
        };
        let reading = Offset::UTC.to_datetime(within_rules(wall));
        let offset = match zone.to_ambiguous_timestamp(reading).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset.seconds(),
            AmbiguousOffset::Gap { before, .. } => before.seconds(),
            AmbiguousOffset::Fold { after, .. } => after.seconds(),
        };
        match self.0 {
            Rules::Abbreviated { .. } => self.offset_at(wall.at_offset(-offset)),
            _ => offset,
        }
    }

    /// The short name in use at an instant, such as `IST`.
    pub fn abbreviation_at(&self, instant: Timestamp) -> String {
        match &self.0 {
            Rules::Utc => "UTC".into(),
            Rules::Fixed { name, .. } | Rules::Abbreviated { name, .. } => {
                split_abbreviation(name).0.into()
            }
            Rules::Varying { zone, .. } => zone
                .to_offset_info(within_rules(instant))
                .abbreviation()
                .into(),
        }
    }

    /// Whether the offset has never changed.
    pub(super) fn is_constant(&self) -> bool {
        !matches!(&self.0, Rules::Varying { zone, .. }
            if zone.following(jiff::Timestamp::MIN).next().is_some())
    }

    pub fn is_daylight_saving_at(&self, instant: Timestamp) -> bool {
        matches!(&self.0, Rules::Varying { zone, .. }
            if zone.to_offset_info(within_rules(instant)).dst().is_dst())
    }
}

/// Moves a far-off moment, by whole 400-year cycles, into the years that `jiff` covers.
fn within_rules(stamp: Timestamp) -> jiff::Timestamp {
    const ERA: i64 = DAYS_PER_ERA * 86_400;
    let seconds = stamp.0.div_euclid(SECOND);
    let seconds = if seconds > 10 * ERA {
        10 * ERA + seconds % ERA
    } else {
        seconds.max(-10 * ERA)
    };
    jiff::Timestamp::from_second(seconds).unwrap_or_default()
}

/// Splits `EST5` or `<+05>-5` into the abbreviation and what follows.
fn split_abbreviation(rule: &str) -> (&str, &str) {
    let bracketed = rule.strip_prefix('<').and_then(|rest| rest.split_once('>'));
    bracketed.unwrap_or_else(|| {
        let end = rule.find(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | ','));
        rule.split_at(end.unwrap_or(rule.len()))
    })
}

/// POSIX counts hours west of Greenwich; the result is seconds east.
fn posix_offset(text: &str) -> Option<i32> {
    let (sign, digits) = match text.strip_prefix('-') {
        Some(rest) => (1, rest),
        None => (-1, text.strip_prefix('+').unwrap_or(text)),
    };
    let mut parts = digits.split(':');
    let mut seconds = 0;
    for ((unit, limit), part) in [(3600, 167), (60, 59), (1, 60)].into_iter().zip(&mut parts) {
        seconds += unit * i32::from(part.parse::<u8>().ok().filter(|n| *n <= limit)?);
    }
    parts.next().is_none().then_some(sign * seconds)
}
