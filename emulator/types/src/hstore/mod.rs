//! The hstore extension. A value is held as its normal text, and read again for each use.

mod functions;
mod text;

pub(crate) use functions::{find_cast, register};

use crate::memory;
use crate::{Jsonb, Result, Type, Value, write_json_string};

type Pair = (String, Option<String>);

/// Unique keys, shortest first and then by bytes, each with a value or NULL.
#[derive(Default)]
pub(crate) struct Hstore(Vec<Pair>);

impl Hstore {
    /// Of pairs with the same key, the first stays.
    fn new(mut pairs: Vec<Pair>) -> Hstore {
        pairs.sort_by(|(a, _), (b, _)| (a.len(), a).cmp(&(b.len(), b)));
        pairs.dedup_by(|a, b| a.0 == b.0);
        Hstore(pairs)
    }

    fn of(value: &Value) -> Result<Hstore> {
        Hstore::read(value.text()?)
    }

    /// As [`Self::parse`], if the statement has room for the pairs.
    pub fn read(text: &str) -> Result<Hstore> {
        memory::require(text.len() + text.matches("=>").count() * 2 * size_of::<Pair>())?;
        Hstore::parse(text)
    }

    fn pair(&self, key: &Value) -> Option<&Pair> {
        self.0.iter().find(|(own, _)| key.as_text() == Some(own))
    }

    fn get(&self, key: &Value) -> Option<&str> {
        self.pair(key)?.1.as_deref()
    }

    /// Postgres compares all the keys and values run together, and then where each ends.
    pub fn sort_key(&self) -> impl Ord + use<> {
        let parts = self
            .0
            .iter()
            .flat_map(|(key, value)| [Some(key), value.as_ref()]);
        let ends = parts
            .clone()
            .map(|part| (part.map_or(0, String::len), part.is_none()));
        let joined: String = parts.flatten().map(String::as_str).collect();
        (joined, self.0.len(), ends.collect::<Vec<_>>())
    }

    /// If `loose`, what looks like a number or a boolean becomes one.
    pub fn to_json(&self, loose: bool) -> String {
        let is_number =
            |text: &str| text.trim() == text && matches!(Jsonb::parse(text), Ok(Jsonb::Number(_)));
        let mut out = String::from("{");
        for (at, (key, value)) in self.0.iter().enumerate() {
            out.push_str(if at > 0 { ", " } else { "" });
            write_json_string(key, &mut out);
            out.push_str(": ");
            match value.as_deref() {
                None => out.push_str("null"),
                Some("t") if loose => out.push_str("true"),
                Some("f") if loose => out.push_str("false"),
                Some(text) if loose && is_number(text) => out.push_str(text),
                Some(text) => write_json_string(text, &mut out),
            }
        }
        out + "}"
    }
}

impl From<Hstore> for Value {
    fn from(hstore: Hstore) -> Value {
        Value::Typed(Type::HSTORE, hstore.to_string().into())
    }
}
