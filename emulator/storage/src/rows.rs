//! Query results as the JSON that upstream's database driver would make of them.

use emulator_engine::Session;
use emulator_types::{Value, write_json};
use jiff::Timestamp;
use serde_json::Value as Json;
use uuid::fmt::Hyphenated;

use crate::error::{Error, Result};

/// Runs a statement, and gives each row as an object.
pub(crate) fn all(session: &mut Session, sql: &str, values: &[Value]) -> Result<Vec<Json>> {
    let outcome = session.query(sql, values)?;
    let object = |row: &Vec<Value>| {
        let members = outcome.columns.iter().zip(row);
        members
            .map(|(column, value)| Ok((column.name.as_str(), to_json(session, value)?)))
            .collect()
    };
    outcome.rows.iter().map(object).collect()
}

pub(crate) fn first(session: &mut Session, sql: &str, values: &[Value]) -> Result<Option<Json>> {
    Ok(all(session, sql, values)?.into_iter().next())
}

fn to_json(session: &Session, value: &Value) -> Result<Json> {
    Ok(match value {
        Value::Text(text) => (**text).into(),
        Value::Jsonb(document) => document.to_serde(),
        Value::TimestampTz(micros) => Timestamp::from_microsecond(*micros)
            .ok()
            .map(iso_time)
            .into(),
        _ => {
            let mut text = String::new();
            write_json(value, session, &mut text);
            serde_json::from_str(&text).map_err(Error::internal)?
        }
    })
}

/// As JavaScript prints a date. These sort as text.
pub(crate) fn iso_time(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// The values for the `owner` and `owner_id` columns. The older one holds only UUIDs of the
/// versions up to 5 and of the RFC's variant, which an id that a seed made up often is not.
pub(crate) fn owner_values(owner: Option<&str>) -> [Value; 2] {
    let id = owner.and_then(|owner| owner.parse::<Hyphenated>().ok());
    let id = id
        .map(Hyphenated::into_uuid)
        .filter(|id| id.get_version_num() <= 5 && matches!(id.as_bytes()[8] >> 4, 0 | 0x8..=0xb));
    [id.into(), owner.into()]
}
