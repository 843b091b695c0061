//! Reading and replacing parts of arrays, jsonb documents and records.

use std::sync::Arc;

use emulator_types::{
    Array, Jsonb, Record, RecordShape, Result, SliceBounds, Type, Value, bail, char_text,
};

use crate::plan::Subscript;

fn integers(subscripts: &[Value]) -> Option<Vec<i64>> {
    subscripts.iter().map(Value::as_int).collect()
}

/// The bounds, if any of the subscripts is a slice.
fn slice_bounds(kinds: &[Subscript], numbers: &[i64]) -> Option<Vec<SliceBounds>> {
    let mut numbers = numbers.iter().copied();
    let mut next = |is_written: bool| is_written.then(|| numbers.next()).flatten();
    let bounds = kinds.iter().map(|kind| match *kind {
        Subscript::Index => (Some(1), next(true)),
        Subscript::Slice { lower, upper } => (next(lower), next(upper)),
    });
    kinds
        .iter()
        .any(|kind| *kind != Subscript::Index)
        .then(|| bounds.collect())
}

pub(super) fn get(container: &Value, kinds: &[Subscript], subscripts: &[Value]) -> Value {
    match (container, integers(subscripts)) {
        (Value::Jsonb(document), _) => document.subscript(subscripts),
        (Value::Point(x, y), Some(numbers)) => match numbers[..] {
            [0] => (*x).into(),
            [1] => (*y).into(),
            _ => Value::Null,
        },
        // A name is 64 bytes, with zeros after its text.
        (Value::Text(name), Some(numbers)) => match numbers[..] {
            [at @ 0..64] => char_text(name.as_bytes().get(at as usize).map_or(0, |it| *it)).into(),
            _ => Value::Null,
        },
        (Value::Array(array), Some(numbers)) => match slice_bounds(kinds, &numbers) {
            Some(bounds) => array.slice(&bounds).into(),
            None => array.get(&numbers),
        },
        _ => Value::Null,
    }
}

/// `element` is the array's element type, or `None` for jsonb.
pub(super) fn set(
    container: &Value,
    element: Option<Type>,
    kinds: &[Subscript],
    subscripts: &[Value],
    value: &Value,
) -> Result<Value> {
    let Some(element) = element else {
        return Jsonb::assign(container, subscripts, value);
    };
    let Some(numbers) = integers(subscripts) else {
        bail!(
            NULL_VALUE_NOT_ALLOWED,
            "array subscript in assignment must not be null"
        );
    };
    let mut array = container
        .as_array()
        .cloned()
        .unwrap_or_else(|| Array::new(element, Vec::new()));
    match (slice_bounds(kinds, &numbers), value.as_array()) {
        (None, _) => array.set(&numbers, value.clone())?,
        (Some(bounds), Some(source)) => array.set_slice(&bounds, source)?,
        (Some(_), None) => return Ok(container.clone()),
    }
    Ok(array.into())
}

pub(super) fn set_field(
    record: &Value,
    shape: &Arc<RecordShape>,
    at: usize,
    value: Value,
) -> Value {
    let mut values = record
        .as_record()
        .map(|record| record.values.clone())
        .unwrap_or_default();
    values.resize(shape.names.len(), Value::Null);
    values[at] = value;
    Record::new(shape.clone(), values).into()
}
