//! Functions that make JSON out of SQL values.

use std::borrow::Cow;
use std::collections::HashSet;

use super::document::Document;
use super::write::{as_typed, nested, scalar_text};
use super::{JsonKind, Jsonb, write_json, write_json_string};
use crate::memory;
use crate::registry::Registry;
use crate::size::{check_parts, check_size};
use crate::{Call, Env, Error, Result, Type, Value, bail, error};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "to_json(anyelement) -> json; array_to_json(anyarray) -> json; row_to_json(record) -> json",
        |c, a| to_json(&typed(c, a)[0], c.env),
    )
    .stable();
    r.scalar(
        "array_to_json(anyarray, bool) -> json; row_to_json(record, bool) -> json",
        to_json_lines,
    )
    .stable();
    r.scalar("to_jsonb(anyelement) -> jsonb", |c, a| {
        check_parts(a)?;
        Ok(Jsonb::from_value(&typed(c, a)[0], c.env)?.into())
    })
    .stable();
    r.scalar(
        "json_build_array() -> json; json_build_array(variadic any) -> json;
        jsonb_build_array() -> jsonb; jsonb_build_array(variadic any) -> jsonb",
        |c, a| array(c, &typed(c, a)),
    )
    .lax()
    .stable();
    // JSON_ARRAY and JSON_OBJECT. The first arguments say whether NULLs are left out, and whether
    // keys must be unique.
    macro_rules! constructor {
        ($kind:literal) => {
            concat!(
                "json_construct_",
                $kind,
                "(bool, bool) -> json;",
                "json_construct_",
                $kind,
                "(bool, bool, variadic any) -> json;",
                "jsonb_construct_",
                $kind,
                "(bool, bool) -> jsonb;",
                "jsonb_construct_",
                $kind,
                "(bool, bool, variadic any) -> jsonb"
            )
        };
    }
    r.scalar(constructor!("array"), |c, a| {
        let a = typed(c, a);
        let items = a[2..]
            .iter()
            .filter(|item| !(a[0].is_true() && item.is_null()));
        array(c, &items.cloned().collect::<Vec<_>>())
    })
    .lax()
    .stable();
    r.scalar(constructor!("object"), |c, a| {
        let a = typed(c, a);
        check_parts(&a)?;
        let pairs = a[2..].as_chunks().0.iter().map(|[key, value]| (key, value));
        let mut keys = HashSet::new();
        for (key, _) in pairs.clone().filter(|_| a[1].is_true()) {
            note_key(&mut keys, &key_text(key, c.env)?)?;
        }
        object(
            c,
            pairs.filter(|(_, value)| !(a[0].is_true() && is_null_member(c, value))),
        )
    })
    .lax()
    .stable();
    r.scalar(
        "json_build_object() -> json; json_build_object(variadic any) -> json;
        jsonb_build_object() -> jsonb; jsonb_build_object(variadic any) -> jsonb",
        build_object,
    )
    .lax()
    .stable();
    r.scalar(
        "json_object(text[]) -> json; jsonb_object(text[]) -> jsonb",
        |c, a| object(c, a[0].array()?.pairs()?),
    );
    r.scalar(
        "json_object(text[], text[]) -> json; jsonb_object(text[], text[]) -> jsonb",
        |c, a| {
            let (keys, values) = (a[0].array()?, a[1].array()?);
            if keys.dimensions.len() > 1 || keys.dimensions.len() != values.dimensions.len() {
                bail!(ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
            }
            if keys.values.len() != values.values.len() {
                bail!(ARRAY_SUBSCRIPT_ERROR, "mismatched array dimensions");
            }
            object(c, keys.values.iter().zip(&values.values))
        },
    );
}

/// Whether ABSENT ON NULL leaves out a member with this value. In `jsonb`, JSON's null counts too.
pub(super) fn is_null_member(call: &Call, value: &Value) -> bool {
    let is_json_null = matches!(value, Value::Json(_) | Value::Jsonb(_))
        && Document::of(value).is_ok_and(|it| it.kind() == JsonKind::Null);
    value.is_null() || (call.returns == Type::JSONB && is_json_null)
}

/// The arguments of a call, as JSON takes them.
pub(super) fn typed<'a>(call: &Call, a: &'a [Value]) -> Cow<'a, [Value]> {
    if !call
        .arg_types
        .iter()
        .any(|ty| matches!(*ty, Type::OID | Type::OID_ARRAY | Type::GEOMETRY))
    {
        return a.into();
    }
    a.iter()
        .zip(call.arg_types)
        .map(|(value, ty)| as_typed(value, *ty).into_owned())
        .collect()
}

/// Text as a `json` value, unless it is too long.
pub(super) fn finish(text: String) -> Result<Value> {
    check_size(text.len())?;
    Ok(Value::Json(text.into()))
}

fn to_json(value: &Value, env: &dyn Env) -> Result<Value> {
    let mut out = String::new();
    write_json(value, env, &mut out);
    finish(out)
}

/// With its second argument true, puts each outer item on a line.
fn to_json_lines(call: &Call, a: &[Value]) -> Result<Value> {
    let json = to_json(&a[0], call.env)?;
    if !a[1].bool()? {
        return Ok(json);
    }
    let document = Document::of(&json)?;
    let elements = document.elements()?.into_iter();
    let mut items = memory::collect(elements.map(|item| Ok(item.to_json())))?;
    for (key, value) in document.members()? {
        let mut member = String::new();
        write_json_string(&key, &mut member);
        items.push(format!("{member}:{}", value.to_json()).into());
    }
    let body = items.join(",\n ");
    finish(if document.kind() == JsonKind::Array {
        format!("[{body}]")
    } else {
        format!("{{{body}}}")
    })
}

pub(super) fn null_key() -> Error {
    error!(
        NULL_VALUE_NOT_ALLOWED,
        "null value not allowed for object key"
    )
}

/// A value as the key of a member.
pub(super) fn key_text(key: &Value, env: &dyn Env) -> Result<String> {
    match key {
        Value::Null => Err(null_key()),
        Value::Array(_)
        | Value::Record(_)
        | Value::Json(_)
        | Value::Jsonb(_)
        | Value::Typed(Type::HSTORE, _) => {
            bail!(
                INVALID_PARAMETER_VALUE,
                "key value must be scalar, not array, composite, or json"
            )
        }
        _ => Ok(scalar_text(key, env)),
    }
}

fn build_object(call: &Call, a: &[Value]) -> Result<Value> {
    check_parts(a)?;
    if !a.len().is_multiple_of(2) {
        let hint = format!(
            "The arguments of {}_build_object() must consist of alternating keys and values.",
            call.returns
        );
        return Err(error!(
            INVALID_PARAMETER_VALUE,
            "argument list must have even number of elements"
        )
        .with_hint(hint));
    }
    if call.returns == Type::JSONB
        && let Some(pair) = a.iter().step_by(2).position(Value::is_null)
    {
        bail!(
            INVALID_PARAMETER_VALUE,
            "argument {}: key must not be null",
            pair * 2 + 1
        );
    }
    object(
        call,
        typed(call, a).chunks(2).map(|pair| (&pair[0], &pair[1])),
    )
}

fn object<'a>(call: &Call, pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Result<Value> {
    if call.returns == Type::JSONB {
        let members = pairs.map(|(key, value)| {
            Ok((
                key_text(key, call.env)?.into(),
                Jsonb::from_value(value, call.env)?,
            ))
        });
        return Ok(Jsonb::object(memory::collect(members)?).into());
    }
    let mut out = String::from("{");
    for (at, (key, value)) in pairs.enumerate() {
        out.push_str(if at > 0 { ", " } else { "" });
        write_json_string(&key_text(key, call.env)?, &mut out);
        out.push_str(" : ");
        write_json(value, call.env, &mut out);
        check_size(out.len())?;
    }
    finish(out + "}")
}

fn array(call: &Call, items: &[Value]) -> Result<Value> {
    check_parts(items)?;
    if call.returns == Type::JSONB {
        return Ok(nested(items, &[], call.env)?.into());
    }
    let mut out = String::from("[");
    for (at, item) in items.iter().enumerate() {
        out.push_str(if at > 0 { ", " } else { "" });
        write_json(item, call.env, &mut out);
    }
    finish(out + "]")
}

/// Adds a key to those of an object whose keys must be unique.
pub(super) fn note_key(keys: &mut HashSet<String>, key: &str) -> Result<()> {
    if !keys.insert(key.to_owned()) {
        bail!(
            DUPLICATE_JSON_OBJECT_KEY_VALUE,
            "duplicate JSON object key value: \"{key}\""
        );
    }
    Ok(())
}
