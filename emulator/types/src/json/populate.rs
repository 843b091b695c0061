//! Turns JSON into typed values and rows.

use std::sync::Arc;

use super::{Document, JsonKind, Jsonb, validate};
use crate::io::parse_field;
use crate::memory;
use crate::registry::{Registry, rows};
use crate::{
    Array, Call, Env, Record, RecordShape, Result, Rows, Type, UserType, Value, bail, error,
};

pub(super) fn register(r: &mut Registry) {
    r.scalar("json_populate_record(base anyelement, from_json json, use_json_as_text bool = false) -> anyelement; jsonb_populate_record(anyelement, jsonb) -> anyelement", |c, a| {
        populate(c, &shape(c, &a[0])?, a)
    })
    .lax()
    .stable();
    // The caller checks the domains in the row, and then gives whether all went well.
    r.scalar(
        "jsonb_populate_record_valid(anyelement, jsonb) -> bool",
        |c, a| match populate(c, &shape(c, &a[0])?, a) {
            Err(error) => error.unless_past_a_limit().map(|_| false.into()),
            row => row,
        },
    )
    .lax()
    .stable();
    r.scalar(
        "json_to_record(json) -> record; jsonb_to_record(jsonb) -> record",
        |c, a| {
            record(
                Document::of(&a[0])?,
                &shape(c, &Value::Null)?,
                &Value::Null,
                c.env,
            )
        },
    )
    .stable();
    r.set("json_populate_recordset(base anyelement, from_json json, use_json_as_text bool = false) -> anyelement; jsonb_populate_recordset(anyelement, jsonb) -> anyelement", |c, a| {
        records(c, "populate_recordset", &a[1], &a[0])
    })
    .lax()
    .stable();
    r.set(
        "json_to_recordset(json) -> record; jsonb_to_recordset(jsonb) -> record",
        |c, a| records(c, "to_recordset", &a[0], &Value::Null),
    )
    .lax()
    .stable();
}

/// Converts JSON text to a value, as `json_populate_record` converts a field.
pub fn from_json(json: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    validate(json)?;
    field(
        Document::Text(json.trim_ascii()),
        ty,
        typmod,
        &Value::Null,
        env,
    )
}

/// The shape of the rows that a call makes, where `base` is its row of defaults.
fn shape(call: &Call, base: &Value) -> Result<Arc<RecordShape>> {
    let ty = call.env.base_type(call.arg_types[0]);
    match (base.as_record(), call.env.user_type(ty), call.shape) {
        (Some(record), _, _) => Ok(record.shape.clone()),
        (_, Some(UserType::Composite(shape)), _) => Ok(shape),
        (_, _, Some(shape)) => Ok(shape.clone()),
        _ if call.returns == Type::RECORD => Err(error!(FEATURE_NOT_SUPPORTED, "could not determine row type for result of function").with_hint(
            "Provide a non-null record argument, or call the function in the FROM clause using a column definition list.",
        )),
        _ => bail!(DATATYPE_MISMATCH, "first argument of the function must be a row type"),
    }
}

fn populate(call: &Call, shape: &Arc<RecordShape>, a: &[Value]) -> Result<Value> {
    if a[1].is_null() {
        Ok(a[0].clone())
    } else {
        record(Document::of(&a[1])?, shape, &a[0], call.env)
    }
}

fn records(call: &Call, name: &str, json: &Value, base: &Value) -> Result<Rows> {
    let shape = shape(call, base)?;
    if json.is_null() {
        return Ok(rows(None::<Value>));
    }
    let document = Document::of(json)?;
    let prefix = if document.is_tree() { "jsonb" } else { "json" };
    if document.kind() != JsonKind::Array {
        let what = if document.is_tree() {
            "a non-array"
        } else {
            document.kind().described()
        };
        bail!(
            INVALID_PARAMETER_VALUE,
            "cannot call {prefix}_{name} on {what}"
        );
    }
    let values = document
        .elements()?
        .into_iter()
        .map(|item| match item.kind() {
            JsonKind::Object => record(item, &shape, base, call.env),
            _ => bail!(
                INVALID_PARAMETER_VALUE,
                "argument of {prefix}_{name} must be an array of objects"
            ),
        });
    Ok(rows(memory::collect(values)?))
}

/// A row from an object. Fields that the object lacks come from `base`.
fn record(
    document: Document,
    shape: &Arc<RecordShape>,
    base: &Value,
    env: &dyn Env,
) -> Result<Value> {
    if document.kind() != JsonKind::Object {
        bail!(
            INVALID_PARAMETER_VALUE,
            "cannot call populate_composite on {}",
            document.kind().described()
        );
    }
    let members = document.members()?;
    let values = shape.names.iter().enumerate().map(|(at, name)| {
        let default = base
            .as_record()
            .and_then(|base| base.values.get(at))
            .unwrap_or(&Value::Null);
        let Some((_, member)) = members.iter().rfind(|(key, _)| key == name) else {
            return Ok(default.clone());
        };
        field(*member, shape.types[at], shape.typmods[at], default, env).map_err(
            |error| match error.hint {
                None if error.message == EXPECTED_ARRAY => {
                    error.with_hint(format!("See the value of key \"{name}\"."))
                }
                _ => error,
            },
        )
    });
    Ok(Record::new(shape.clone(), values.collect::<Result<_>>()?).into())
}

const EXPECTED_ARRAY: &str = "expected JSON array";

fn field(
    document: Document,
    ty: Type,
    typmod: i32,
    default: &Value,
    env: &dyn Env,
) -> Result<Value> {
    let kind = document.kind();
    let user_type = ty.info().is_none().then(|| env.user_type(ty)).flatten();
    let element = match user_type {
        Some(UserType::Array { element }) => Some(element),
        _ => ty.element(),
    };
    match (document, user_type, element) {
        _ if kind == JsonKind::Null => Ok(Value::Null),
        (_, Some(UserType::Domain { base, typmod }), _) => {
            field(document, base, typmod, default, env)
        }
        (Document::Text(text), ..) if ty == Type::JSONB => Ok(Jsonb::parse(text)?.into()),
        (Document::Tree(_), ..) if ty == Type::JSONB => Ok(document.to_value()),
        _ if ty == Type::JSON => Ok(Value::Json(document.to_json().into())),
        (_, Some(UserType::Composite(shape)), _) if kind != JsonKind::String => {
            record(document, &shape, default, env)
        }
        (_, _, Some(element)) if kind != JsonKind::String => {
            Ok(array(document, depth(document)?, element, typmod, env)?.into())
        }
        _ => parse_field(&document.to_text()?.unwrap_or_default(), ty, typmod, env),
    }
}

/// The number of dimensions, which the first elements decide.
fn depth(document: Document) -> Result<usize> {
    match document.element(0)? {
        Some(first) if first.kind() == JsonKind::Array => Ok(depth(first)? + 1),
        _ => Ok(1),
    }
}

fn array(
    document: Document,
    depth: usize,
    element: Type,
    typmod: i32,
    env: &dyn Env,
) -> Result<Array> {
    if document.kind() != JsonKind::Array {
        bail!(INVALID_TEXT_REPRESENTATION, "{EXPECTED_ARRAY}");
    }
    let items = document.elements()?.into_iter().map(|item| match depth {
        1 => field(item, element, typmod, &Value::Null, env),
        _ => array(item, depth - 1, element, typmod, env).map(Value::from),
    });
    let items = memory::collect(items)?;
    if depth == 1 {
        return Ok(Array::new(element, items));
    }
    Array::stack(element, &items).or_else(|error| {
        error.unless_past_a_limit()?;
        Err(error!(INVALID_TEXT_REPRESENTATION, "malformed JSON array")
            .with_detail("Multidimensional arrays must have sub-arrays with matching dimensions."))
    })
}
