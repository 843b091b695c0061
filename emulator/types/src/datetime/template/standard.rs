//! Reads text as SQL/JSON's `.datetime()` does: it must fit the template exactly, and the patterns
//! in the template decide the type.

use super::{Key, Node, parse, read};
use crate::datetime::calendar::SECOND;
use crate::datetime::error::out_of_range;
use crate::datetime::{Date, Timestamp};
use crate::{Result, Value, bail};

/// The value, and the seconds east of Greenwich that the text gave.
pub(crate) fn read_standard(text: &str, template: &str) -> Result<(Value, i32)> {
    let nodes = parse(template);
    let (mut dated, mut timed, mut zoned) = (false, false, false);
    for node in &nodes {
        match node {
            Node::Separator(sign) if !"-./,':; ".contains(*sign) => {
                bail!(
                    INVALID_DATETIME_FORMAT,
                    "invalid datetime format separator: \"{sign}\""
                )
            }
            Node::Letter(sign) => {
                bail!(
                    INVALID_DATETIME_FORMAT,
                    "invalid datetime format separator: \"{sign}\""
                )
            }
            Node::Pattern(pattern) => match pattern.key {
                Key::Exact | Key::IsoWeek => {}
                Key::Offset | Key::ZoneHour | Key::ZoneMinute | Key::ZoneName => zoned = true,
                Key::Meridiem | Key::Hour12 | Key::Hour24 | Key::Minute => timed = true,
                Key::Second | Key::SecondOfDay | Key::Fraction(_) => timed = true,
                _ => dated = true,
            },
            Node::Separator(_) | Node::Literal(_) => {}
        }
    }
    let found = read::scan(text, &nodes, true)?;
    let (days, micros) = found.resolve(text)?;
    let wall = || Timestamp::in_range(Timestamp::from_parts(days, micros));
    let offset = match (found.offset(text)?, &found.zone) {
        (Some(seconds), _) => seconds as i32,
        (None, Some(zone)) => zone.offset_for_wall(wall()?),
        (None, None) => 0,
    };
    let value = match (dated, timed, zoned) {
        (true, true, true) => wall()?.add_micros(-i64::from(offset) * SECOND)?.instant(),
        (true, true, false) => wall()?.wall(),
        (true, false, false) => Date::from_days(days)
            .ok_or_else(|| out_of_range("date"))?
            .into(),
        (false, true, true) => Value::TimeTz(micros, offset),
        (false, true, false) => Value::Time(micros),
        (true, false, true) => bail!(
            INVALID_DATETIME_FORMAT,
            "datetime format is zoned but not timed"
        ),
        (false, false, _) => bail!(
            INVALID_DATETIME_FORMAT,
            "datetime format is not dated and not timed"
        ),
    };
    Ok((value, offset))
}
