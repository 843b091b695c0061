//! Turns values into JSON text and into `jsonb`.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use uuid::Uuid;

use super::{Jsonb, MAX_DEPTH, in_key_order};
use crate::hstore::Hstore;
use crate::io::append;
use crate::memory;
use crate::{
    Array, Dimension, Env, Numeric, RecordShape, Result, Type, Value, datetime, print, print_to,
};

/// Where the first byte is that a JSON string must escape. It tests eight bytes at a time.
fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    const EACH_BYTE: u64 = u64::MAX / 0xFF;
    let has_below = |word: u64, limit: u8| {
        word.wrapping_sub(EACH_BYTE * u64::from(limit)) & !word & (EACH_BYTE << 7) != 0
    };
    let has = |word: u64, byte: u8| has_below(word ^ (EACH_BYTE * u64::from(byte)), 1);
    let mut plain = 0;
    for chunk in bytes.as_chunks().0 {
        let word = u64::from_ne_bytes(*chunk);
        if has_below(word, 0x20) | has(word, b'"') | has(word, b'\\') {
            break;
        }
        plain += chunk.len();
    }
    let is_escaped = |byte: &u8| matches!(byte, ..0x20 | b'"' | b'\\');
    Some(plain + bytes[plain..].iter().position(is_escaped)?)
}

/// Appends `text` as a JSON string.
pub fn write_json_string(text: &str, out: &mut String) {
    const LONGEST_ESCAPE: usize = 6;
    if !memory::reserve(out, text.len() + 2) {
        return;
    }
    out.push('"');
    let mut rest = text;
    while let Some(at) = first_to_escape(rest.as_bytes()) {
        if !memory::reserve(out, rest.len() + LONGEST_ESCAPE) {
            return;
        }
        out.push_str(&rest[..at]);
        match rest.as_bytes()[at] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0C => out.push_str("\\f"),
            control => append(out, format_args!("\\u{control:04x}")),
        }
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
    out.push('"');
}

/// Whether JSON shows this value as a number. NaN and the infinities become strings.
fn is_number(value: &Value) -> bool {
    match value {
        Value::Int(_) => true,
        Value::Numeric(number) => number.is_finite(),
        _ => value.as_float().is_some_and(f64::is_finite),
    }
}

/// The value as JSON takes it. An `oid` is held as an integer, but shows as a string, and a
/// `geometry` is held as text, but shows as GeoJSON.
pub fn as_typed(value: &Value, ty: Type) -> Cow<'_, Value> {
    match (value, ty) {
        (Value::Int(oid), Type::OID) => Cow::Owned(oid.to_string().into()),
        (Value::Text(_), Type::GEOMETRY) => Cow::Owned(crate::postgis::to_json(value)),
        (Value::Array(oids), Type::OID_ARRAY) => {
            let values = oids
                .values
                .iter()
                .map(|oid| as_typed(oid, Type::OID).into_owned())
                .collect();
            Cow::Owned(
                Array {
                    values,
                    dimensions: oids.dimensions.clone(),
                    ..**oids
                }
                .into(),
            )
        }
        _ => Cow::Borrowed(value),
    }
}

fn is_temporal(value: &Value) -> bool {
    matches!(
        value,
        Value::Date(_) | Value::Timestamp(_) | Value::TimestampTz(_)
    )
}

/// The text of a scalar as a JSON string or key holds it.
pub(super) fn scalar_text(value: &Value, env: &dyn Env) -> String {
    let mut text = String::new();
    match value {
        Value::Bool(value) => append(&mut text, value),
        _ if is_temporal(value) => datetime::print_json(value, env, &mut text),
        _ => print_to(value, env, &mut text),
    }
    text
}

/// Appends `to_json(value)`, or `null`.
pub fn write_json(value: &Value, env: &dyn Env, out: &mut String) {
    match value {
        _ if !memory::reserve(out, 1) => {}
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Text(text) => write_json_string(text, out),
        Value::Json(text) if !memory::reserve(out, text.len()) => {}
        Value::Json(text) => out.push_str(text),
        Value::Jsonb(document) => document.print(out),
        Value::Int(number) => out.push_str(itoa::Buffer::new().format(*number)),
        Value::Uuid(uuid) => {
            out.push('"');
            out.push_str(uuid.hyphenated().encode_lower(&mut Uuid::encode_buffer()));
            out.push('"');
        }
        Value::Typed(Type::HSTORE, text) => {
            out.push_str(&Hstore::parse(text).unwrap_or_default().to_json(false))
        }
        Value::Array(array) => {
            array.write_nested(['[', ']'], out, &mut |item, out| write_json(item, env, out))
        }
        Value::Record(record) => {
            out.push('{');
            for (at, (name, field)) in record.shape.names.iter().zip(&record.values).enumerate() {
                if at > 0 {
                    out.push(',');
                }
                write_json_string(name, out);
                out.push(':');
                write_json(&as_typed(field, record.shape.types[at]), env, out);
            }
            out.push('}');
        }
        _ if is_number(value) => print_to(value, env, out),
        _ if is_temporal(value) => {
            out.push('"');
            datetime::print_json(value, env, out);
            out.push('"');
        }
        _ => write_json_string(&print(value, env), out),
    }
}

/// Appends the text of `to_jsonb(value)`. Of a row, it makes no document but for what needs one.
pub(super) fn write_as_jsonb(value: &Value, env: &dyn Env, out: &mut String) -> Result<()> {
    match value {
        Value::Record(record) => {
            out.push('{');
            for (place, (key, at)) in keys_of(&record.shape).iter().enumerate() {
                if place > 0 {
                    out.push_str(", ");
                }
                write_json_string(key, out);
                out.push_str(": ");
                let field = as_typed(&record.values[*at], record.shape.types[*at]);
                write_as_jsonb(&field, env, out)?;
            }
            out.push('}');
        }
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Text(_) | Value::Uuid(_) => {
            write_json(value, env, out)
        }
        _ if is_temporal(value) => write_json(value, env, out),
        _ => Jsonb::from_value(value, env)?.print(out),
    }
    memory::require(0)
}

impl Jsonb {
    /// `to_jsonb(value)`. NULL gives JSON's null.
    pub fn from_value(value: &Value, env: &dyn Env) -> Result<Jsonb> {
        Ok(match value {
            Value::Null => Jsonb::Null,
            Value::Bool(value) => Jsonb::Bool(*value),
            Value::Int(value) => Jsonb::Number((*value).into()),
            Value::Numeric(number) if number.is_finite() => Jsonb::Number(number.clone()),
            Value::Text(text) => Jsonb::String(text.clone()),
            Value::Json(text) => Jsonb::parse(text)?,
            Value::Typed(Type::HSTORE, text) => Jsonb::parse(&Hstore::read(text)?.to_json(false))?,
            Value::Jsonb(document) => document.check_depth(MAX_DEPTH).map(|()| document.clone())?,
            Value::Array(array) => {
                nested(&array.values, array.dimensions.get(1..).unwrap_or(&[]), env)?
            }
            Value::Record(record) => {
                memory::require(0)?;
                let keys = keys_of(&record.shape);
                let mut members = Vec::with_capacity(keys.len());
                for (key, at) in keys.iter() {
                    let field = as_typed(&record.values[*at], record.shape.types[*at]);
                    members.push((key.clone(), Jsonb::from_value(&field, env)?));
                }
                Jsonb::Object(members.into())
            }
            Value::Uuid(uuid) => {
                let mut buffer = Uuid::encode_buffer();
                Jsonb::String(Arc::from(&*uuid.hyphenated().encode_lower(&mut buffer)))
            }
            _ if is_number(value) => Jsonb::Number(Numeric::parse(&print(value, env))?),
            _ => Jsonb::String(scalar_text(value, env).into()),
        })
    }

    pub(crate) fn print(&self, out: &mut String) {
        self.write(None, out);
    }

    /// Appends the document: on one line, or an item to a line, `indent` levels in.
    pub(super) fn write(&self, indent: Option<usize>, out: &mut String) {
        let inner = indent.map(|level| level + 1);
        let new_line = |level: Option<usize>, out: &mut String| {
            if let Some(level) = level {
                append(out, format_args!("\n{}", "    ".repeat(level)));
            }
        };
        let start_item = |at: usize, out: &mut String| {
            if at > 0 {
                out.push_str(if indent.is_some() { "," } else { ", " });
            }
            new_line(inner, out);
        };
        match self {
            _ if !memory::reserve(out, 1) => {}
            Jsonb::Null => out.push_str("null"),
            Jsonb::Bool(value) => append(out, value),
            Jsonb::Number(number) => number.print(out),
            Jsonb::String(text) => write_json_string(text, out),
            Jsonb::Array(items) => {
                out.push('[');
                for (at, item) in items.iter().enumerate().take_while(|_| memory::has_room(0)) {
                    start_item(at, out);
                    item.write(inner, out);
                }
                new_line(indent, out);
                out.push(']');
            }
            Jsonb::Object(members) => {
                out.push('{');
                for (at, (key, value)) in members
                    .iter()
                    .enumerate()
                    .take_while(|_| memory::has_room(0))
                {
                    start_item(at, out);
                    write_json_string(key, out);
                    out.push_str(": ");
                    value.write(inner, out);
                }
                new_line(indent, out);
                out.push('}');
            }
        }
    }
}

/// The keys of a row as a `jsonb` object has them, each with the position of its field.
type Keys = Rc<[(Arc<str>, usize)]>;

/// Remembers the last few shapes, since a query converts many rows of each.
fn keys_of(shape: &Arc<RecordShape>) -> Keys {
    const REMEMBERED: usize = 8;
    thread_local! {
        static RECENT: RefCell<Vec<(Arc<RecordShape>, Keys)>> = const { RefCell::new(Vec::new()) };
    }
    RECENT.with_borrow_mut(|recent| {
        if let Some((_, keys)) = recent.iter().find(|(known, _)| Arc::ptr_eq(known, shape)) {
            return keys.clone();
        }
        let names = shape.names.iter().map(|name| name.as_str().into());
        let keys = Keys::from(in_key_order(names.zip(0..).collect()));
        recent.truncate(REMEMBERED - 1);
        recent.insert(0, (shape.clone(), keys.clone()));
        keys
    })
}

/// The JSON array of `values`, whose items have the dimensions `inner`.
pub(super) fn nested(values: &[Value], inner: &[Dimension], env: &dyn Env) -> Result<Jsonb> {
    let size: usize = inner
        .iter()
        .map(|dimension| dimension.length as usize)
        .product();
    let items = values.chunks(size).map(|chunk| match inner {
        [] => Jsonb::from_value(&chunk[0], env),
        [_, rest @ ..] => nested(chunk, rest, env),
    });
    Ok(Jsonb::Array(memory::collect(items)?.into()))
}

impl fmt::Display for Jsonb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.print(&mut text);
        f.write_str(&text)
    }
}
