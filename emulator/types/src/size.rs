//! How large a value may grow.
//!
//! Values share their parts, so one that takes little memory may be vast once it is printed, stored
//! or compared. Whatever can put one part in a value twice measures the value as it would be stored.

use crate::{Jsonb, Range, Result, Value, bail, memory};

/// The most bytes in a value that a built-in makes. Postgres allows a gigabyte.
pub(crate) const MAX_BYTES: usize = 256 << 20;
/// What each value and each part of one counts for, besides its contents.
const HEADER: usize = 8;

/// Refuses to make a value of an absurd size, or one that the statement has no room for.
pub(crate) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        bail!(PROGRAM_LIMIT_EXCEEDED, "requested length too large");
    }
    memory::require(bytes)
}

/// As [`check_size`], for a value made of these.
pub fn check_parts(values: &[Value]) -> Result<()> {
    check_size(stored_size(values))
}

/// Fails unless the statement has room for the stored form of a row.
pub fn require_room_to_store(row: &[Value]) -> Result<()> {
    memory::require(size_up_to(row, memory::room()))
}

/// About the bytes that values take once stored, or some number that [`check_size`] refuses.
pub(crate) fn stored_size(values: &[Value]) -> usize {
    size_up_to(values, MAX_BYTES.min(memory::room()))
}

/// It stops counting once the size is above `most`.
fn size_up_to(values: &[Value], most: usize) -> usize {
    let mut scale = Scale { size: 0, most };
    scale.values(values);
    scale.size
}

struct Scale {
    size: usize,
    most: usize,
}

impl Scale {
    fn add(&mut self, bytes: usize) -> Option<()> {
        self.size += bytes;
        (self.size <= self.most).then_some(())
    }

    fn values(&mut self, values: &[Value]) -> Option<()> {
        values.iter().try_for_each(|value| self.value(value))
    }

    fn value(&mut self, value: &Value) -> Option<()> {
        self.add(HEADER)?;
        match value {
            Value::Array(array) => self.values(&array.values),
            Value::Record(record) => self.values(&record.values),
            Value::Jsonb(document) => self.document(document),
            Value::Range(range) => self.range(range),
            Value::Multirange(set) => set.ranges.iter().try_for_each(|it| self.range(it)),
            Value::Numeric(number) => self.add(number.long_digits()),
            Value::Bytea(bytes) => self.add(bytes.len()),
            Value::Bits(bits) => self.add(bits.length()),
            Value::Vector(values) => self.add(size_of_val(&**values)),
            Value::TsVector(document) => self.add(document.size()),
            Value::TsQuery(query) => self.add(query.size()),
            _ => self.add(value.as_text().map_or(0, str::len)),
        }
    }

    fn range(&mut self, range: &Range) -> Option<()> {
        let mut bounds = range.bounds.iter().flat_map(|(low, high)| [low, high]);
        bounds.try_for_each(|bound| self.value(&bound.value))
    }

    fn document(&mut self, document: &Jsonb) -> Option<()> {
        self.add(HEADER)?;
        match document {
            Jsonb::String(text) => self.add(text.len()),
            Jsonb::Number(number) => self.add(number.long_digits()),
            Jsonb::Array(items) => items.iter().try_for_each(|item| self.document(item)),
            Jsonb::Object(members) => members.iter().try_for_each(|(key, value)| {
                self.add(key.len())?;
                self.document(value)
            }),
            Jsonb::Null | Jsonb::Bool(_) => Some(()),
        }
    }
}
