//! The request body: rows to write, or a function's arguments.

use std::collections::BTreeMap;

use actix_web::web::Bytes;
use emulator_types::{BareEnv, Type, error};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::media::MediaType;
use super::{Action, params};
use crate::error::{RestError, Result};

// A row and a value each take far more memory than the few bytes that can ask for them.
const MOST_ROWS: usize = 500_000;
const MOST_VALUES: usize = 4_000_000;

/// One value of a row.
#[derive(Clone)]
pub enum Cell {
    Absent,
    /// JSON text, as it was sent, so that numbers keep their digits.
    Json(String),
    /// Every text given for an argument in a URL or form. A variadic argument takes them all.
    Texts(Vec<String>),
}

#[derive(Default)]
pub struct Payload {
    /// Sorted.
    pub keys: Vec<String>,
    /// A cell for each key.
    pub rows: Vec<Vec<Cell>>,
    /// For a function whose one parameter has no name.
    pub raw: Bytes,
}

type Object = BTreeMap<String, Cell>;

fn invalid(message: impl Into<String>) -> RestError {
    RestError::InvalidBody(message.into())
}

fn check_size(rows: usize, columns: usize) -> Result<()> {
    if rows > MOST_ROWS || rows.saturating_mul(columns) > MOST_VALUES {
        return Err(RestError::Bulk(format!(
            "The request body has more than {MOST_ROWS} rows or {MOST_VALUES} values"
        )));
    }
    Ok(())
}

/// Counts a long JSON array's elements, and keeps none.
fn check_json_rows(body: &[u8]) -> Result<()> {
    if body.len() <= MOST_ROWS {
        return Ok(());
    }
    let rows: Vec<IgnoredAny> = serde_json::from_slice(body).unwrap_or_default();
    check_size(rows.len(), 1)
}

fn string_cell(text: &str) -> Cell {
    Cell::Json(serde_json::Value::from(text).to_string())
}

impl Payload {
    pub fn read(
        raw: Bytes,
        media: &MediaType,
        columns: Option<Vec<String>>,
        action: Action,
    ) -> Result<Self> {
        let form = || {
            let pairs = params::pairs(str::from_utf8(&raw).unwrap_or(""));
            pairs.map(|(name, value)| (name.into_owned(), value.unwrap_or_default().into_owned()))
        };
        if *media == MediaType::Json {
            check_json_rows(&raw)?;
        }
        let payload = match (media, columns.filter(|_| action != Action::Put)) {
            (MediaType::Json, Some(columns)) => {
                let objects = unchecked_objects(&raw)?;
                check_size(objects.len(), columns.len())?;
                Self::new(columns, objects)
            }
            (MediaType::Json, None) if raw.is_empty() && action.is_call() => Self::default(),
            (MediaType::Json, None) => {
                let mismatch = || invalid("All object keys must match");
                let objects = json_objects(&raw).ok_or_else(|| invalid("Empty or invalid json"))?;
                let objects: Vec<_> = objects
                    .into_iter()
                    .collect::<Option<_>>()
                    .ok_or_else(mismatch)?;
                check_size(objects.len(), objects.first().map_or(0, Object::len))?;
                Self::uniform(objects).ok_or_else(mismatch)?
            }
            (MediaType::Csv, _) => read_csv(&raw)?,
            (MediaType::Form, _) if action.is_call() => Self::from_arguments(form().collect()),
            (MediaType::Form, _) => Self::single(
                form()
                    .map(|(name, value)| (name, string_cell(&value)))
                    .collect(),
            ),
            (MediaType::Text | MediaType::Xml | MediaType::Bytes, _) if action.is_call() => {
                Self::default()
            }
            (other, _) => return Err(invalid(format!("Content-Type not acceptable: {other}"))),
        };
        Ok(Self { raw, ..payload })
    }

    pub fn from_arguments(arguments: Vec<(String, String)>) -> Self {
        let mut texts = BTreeMap::<_, Vec<_>>::new();
        for (name, value) in arguments {
            texts.entry(name).or_default().push(value);
        }
        Self::single(
            texts
                .into_iter()
                .map(|(name, texts)| (name, Cell::Texts(texts)))
                .collect(),
        )
    }

    fn single(object: Object) -> Self {
        Self::new(object.keys().cloned().collect(), vec![object])
    }

    /// `None` unless every object has the same keys.
    fn uniform(objects: Vec<Object>) -> Option<Self> {
        let keys: Vec<_> = objects
            .first()
            .into_iter()
            .flat_map(Object::keys)
            .cloned()
            .collect();
        objects
            .iter()
            .all(|object| object.keys().eq(&keys))
            .then(|| Self::new(keys, objects))
    }

    fn new(mut keys: Vec<String>, objects: Vec<Object>) -> Self {
        keys.sort();
        keys.dedup();
        let row = |mut object: Object| {
            keys.iter()
                .map(|key| object.remove(key).unwrap_or(Cell::Absent))
                .collect()
        };
        Self {
            rows: objects.into_iter().map(row).collect(),
            keys,
            raw: Bytes::new(),
        }
    }
}

/// The rows of a JSON body, `None` for each that is no object. A scalar holds no rows.
fn json_objects(body: &[u8]) -> Option<Vec<Option<Object>>> {
    let object = |json: &RawValue| {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(json.get()).ok()?;
        Some(
            members
                .into_iter()
                .map(|(key, value)| (key, Cell::Json(value.get().into())))
                .collect(),
        )
    };
    let json: &RawValue = serde_json::from_slice(body).ok()?;
    Some(match json.get().bytes().next() {
        Some(b'{') => vec![object(json)],
        Some(b'[') => {
            let rows: Vec<&RawValue> = serde_json::from_str(json.get()).ok()?;
            rows.into_iter().map(object).collect()
        }
        _ => Vec::new(),
    })
}

/// With `columns`, PostgREST hands the body to Postgres unread, so the errors are Postgres's.
fn unchecked_objects(body: &[u8]) -> Result<Vec<Object>> {
    let Some(objects) = json_objects(body) else {
        emulator_types::parse(&String::from_utf8_lossy(body), Type::JSON, &BareEnv)?;
        return Err(invalid("Empty or invalid json"));
    };
    let is_scalar = objects.is_empty() && !body.trim_ascii_start().starts_with(b"[");
    let refusal = match objects.into_iter().collect() {
        _ if is_scalar => "cannot call json_to_recordset on a scalar",
        Some(objects) => return Ok(objects),
        None => "argument of json_to_recordset must be an array of objects",
    };
    Err(error!(INVALID_PARAMETER_VALUE, "{refusal}").into())
}

/// The first line names the columns, and `NULL` is null.
fn read_csv(body: &[u8]) -> Result<Payload> {
    let unreadable = |error: csv::Error| invalid(format!("parse error ({error})"));
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(body);
    let names = reader.headers().map_err(unreadable)?.clone();
    if names.is_empty() {
        return Err(invalid("parse error (not enough input) at \"\""));
    }
    check_size(1, names.len())?;
    // Of two columns with one name, the last counts.
    let positions: BTreeMap<&str, usize> = names.iter().zip(0..).collect();
    let cell = |text: &str| {
        if text == "NULL" {
            Cell::Json("null".into())
        } else {
            string_cell(text)
        }
    };
    let mut payload = Payload::default();
    for line in reader.records() {
        let line = line.map_err(unreadable)?;
        if line.len() != names.len() {
            return Err(invalid("All lines must have same number of fields"));
        }
        check_size(payload.rows.len() + 1, names.len())?;
        let cells = positions.values().map(|&position| cell(&line[position]));
        payload.rows.push(cells.collect());
    }
    if !payload.rows.is_empty() {
        payload.keys = positions.into_keys().map(String::from).collect();
    }
    Ok(payload)
}
