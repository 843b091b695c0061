//! How large a value may grow.

use crate::{Jsonb, Result, Value, bail};

/// The most bytes in a value that a built-in makes. Postgres allows a gigabyte.
const MAX_BYTES: usize = 256 << 20;

/// Refuses to make a value of an absurd size.
pub(crate) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        bail!(PROGRAM_LIMIT_EXCEEDED, "requested length too large");
    }
    crate::memory::require(0)
}

/// About the bytes that values take once stored. In memory they may share one text, so the
/// limit on a statement's memory does not see this size until it is too late.
pub(crate) fn stored_size(values: &[Value]) -> usize {
    let size = |value: &Value| match value {
        Value::Array(array) => stored_size(&array.values),
        Value::Record(record) => stored_size(&record.values),
        Value::Jsonb(document) => json_size(document),
        Value::Bytea(bytes) => bytes.len(),
        Value::Vector(values) => size_of_val(&**values),
        _ => value.as_text().map_or(0, str::len),
    };
    values.iter().map(|value| 8 + size(value)).sum()
}

fn json_size(document: &Jsonb) -> usize {
    8 + match document {
        Jsonb::String(text) => text.len(),
        Jsonb::Array(items) => items.iter().map(json_size).sum(),
        Jsonb::Object(members) => members
            .iter()
            .map(|(key, value)| key.len() + json_size(value))
            .sum(),
        _ => 0,
    }
}
