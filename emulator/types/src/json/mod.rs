//! `json` and `jsonb`.

use std::sync::Arc;

use crate::{Env, Numeric, Result, Type, Value};

/// A `jsonb` document. Cloning shares it. `Display` prints it as Postgres does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Jsonb {
    Null,
    Bool(bool),
    Number(Numeric),
    String(Arc<str>),
    Array(Arc<[Jsonb]>),
    /// Unique keys, shortest first and then by bytes. Make one with [`Jsonb::object`].
    Object(Arc<[(Arc<str>, Jsonb)]>),
}

impl Jsonb {
    /// Reads JSON text.
    pub fn parse(text: &str) -> Result<Jsonb> {
        todo!()
    }
    /// An object. Of members with the same key, the last stays.
    pub fn object(members: Vec<(Arc<str>, Jsonb)>) -> Jsonb {
        todo!()
    }
    /// The member of an object.
    pub fn get(&self, key: &str) -> Option<&Jsonb> {
        todo!()
    }
    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        todo!()
    }
    /// `to_jsonb(value)`.
    pub fn from_value(value: &Value, env: &dyn Env) -> Result<Jsonb> {
        todo!()
    }
    /// `document[a][b]`, where each subscript is text or an integer.
    pub fn subscript(&self, path: &[Value]) -> Value {
        todo!()
    }
    /// `document[a][b] := value`. `document` and `value` are jsonb or NULL.
    pub fn assign(document: &Value, path: &[Value], value: &Value) -> Result<Value> {
        todo!()
    }
    /// The same document for serde.
    pub fn to_serde(&self) -> serde_json::Value {
        todo!()
    }
}

impl std::fmt::Display for Jsonb {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        todo!()
    }
}

impl From<&serde_json::Value> for Jsonb {
    fn from(json: &serde_json::Value) -> Jsonb {
        todo!()
    }
}

/// Appends `to_json(value)`, or `null`.
pub fn write_json(value: &Value, env: &dyn Env, out: &mut String) {
    todo!()
}

/// Appends `text` as a JSON string.
pub fn write_json_string(text: &str, out: &mut String) {
    todo!()
}

/// Converts JSON text to a value, as `json_populate_record` converts a field.
pub fn from_json(json: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    todo!()
}
