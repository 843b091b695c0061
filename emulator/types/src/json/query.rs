//! Operators and functions that look inside JSON.

use std::sync::Arc;

use super::{Document, JsonKind, Jsonb};
use crate::memory;
use crate::registry::{Registry, rows};
use crate::{Call, Record, RecordShape, Result, Rows, Type, Value, bail};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "-> json_object_field(json, text) -> json; -> jsonb_object_field(jsonb, text) -> jsonb;
        ->> json_object_field_text(json, text) -> text; ->> jsonb_object_field_text(jsonb, text) -> text",
        |c, a| found(Document::decoded(&a[0])?.member(a[1].text()?)?, c.returns),
    );
    r.scalar(
        "-> json_array_element(json, int4) -> json; -> jsonb_array_element(jsonb, int4) -> jsonb;
        ->> json_array_element_text(json, int4) -> text; ->> jsonb_array_element_text(jsonb, int4) -> text",
        |c, a| {
            let (document, position) = (Document::decoded(&a[0])?, a[1].int()?);
            // Postgres stores a jsonb scalar as an array of one, and this operator shows it.
            let itself = document.is_tree() && document.kind() < JsonKind::Array && matches!(position, 0 | -1);
            found(if itself { Some(document) } else { document.element(position)? }, c.returns)
        },
    );
    r.scalar(
        "#>(json, text[]) -> json; #>(jsonb, text[]) -> jsonb; #>>(json, text[]) -> text; #>>(jsonb, text[]) -> text",
        |c, a| found(Document::decoded(&a[0])?.follow(&a[1].array()?.values)?, c.returns),
    );
    r.scalar(
        "json_extract_path(json, variadic text) -> json; json_extract_path_text(json, variadic text) -> text;
        jsonb_extract_path(jsonb, variadic text) -> jsonb; jsonb_extract_path_text(jsonb, variadic text) -> text",
        |c, a| found(Document::decoded(&a[0])?.follow(&a[1..])?, c.returns),
    );

    r.scalar("@> jsonb_contains(jsonb, jsonb) -> bool", |_, a| {
        Ok(contains(a[0].jsonb()?, a[1].jsonb()?).into())
    });
    r.scalar("<@ jsonb_contained(jsonb, jsonb) -> bool", |_, a| {
        Ok(contains(a[1].jsonb()?, a[0].jsonb()?).into())
    });
    r.scalar("? jsonb_exists(jsonb, text) -> bool", |_, a| {
        Ok(has(a[0].jsonb()?, a[1].text()?).into())
    });
    r.scalar("?| jsonb_exists_any(jsonb, text[]) -> bool", |_, a| {
        Ok(has_each(a)?.any(|has| has).into())
    });
    r.scalar("?& jsonb_exists_all(jsonb, text[]) -> bool", |_, a| {
        Ok(has_each(a)?.all(|has| has).into())
    });

    r.scalar(
        "json_typeof(json) -> text; jsonb_typeof(jsonb) -> text",
        |_, a| Ok(Document::of(&a[0])?.kind().name().into()),
    );
    r.scalar(
        "json_array_length(json) -> int4; jsonb_array_length(jsonb) -> int4",
        |_, a| {
            let document = Document::of(&a[0])?;
            match document.kind() {
                JsonKind::Array => Ok(document.elements()?.len().into()),
                JsonKind::Object => bail!(
                    INVALID_PARAMETER_VALUE,
                    "cannot get array length of a non-array"
                ),
                _ => bail!(
                    INVALID_PARAMETER_VALUE,
                    "cannot get array length of a scalar"
                ),
            }
        },
    );
    r.scalar("jsonb_pretty(jsonb) -> text", |_, a| {
        let mut out = String::new();
        a[0].jsonb()?.write(Some(0), &mut out);
        Ok(out.into())
    });

    r.set(
        "json_array_elements(json) -> (value json); jsonb_array_elements(jsonb) -> (value jsonb)",
        elements,
    );
    r.set("json_array_elements_text(json) -> (value text); jsonb_array_elements_text(jsonb) -> (value text)", elements);
    r.set(
        "json_each(json) -> (key text, value json); jsonb_each(jsonb) -> (key text, value jsonb)",
        |c, a| each(&a[0], c.arg_types[0]),
    );
    r.set("json_each_text(json) -> (key text, value text); jsonb_each_text(jsonb) -> (key text, value text)", |_, a| each(&a[0], Type::TEXT));
    r.set(
        "json_object_keys(json) -> text; jsonb_object_keys(jsonb) -> text",
        |c, a| {
            let document = Document::of(&a[0])?;
            if document.kind() != JsonKind::Object {
                bail!(
                    INVALID_PARAMETER_VALUE,
                    "cannot call {}_object_keys on {}",
                    c.arg_types[0],
                    document.kind().described()
                );
            }
            Ok(rows(
                document
                    .members()?
                    .into_iter()
                    .map(|(key, _)| Value::from(&*key))
                    .collect::<Vec<_>>(),
            ))
        },
    );
}

/// A part of a document as `ty`: text, or the type that it came from.
fn found(part: Option<Document>, ty: Type) -> Result<Value> {
    Ok(match part {
        None => Value::Null,
        Some(part) if ty != Type::TEXT => part.to_value(),
        Some(Document::Tree(Jsonb::String(text))) => text.clone().into(),
        Some(part) => part.to_text()?.as_deref().into(),
    })
}

impl Jsonb {
    /// `document[a][b]`, where each subscript is text or an integer.
    pub fn subscript(&self, path: &[Value]) -> Value {
        let part = Document::Tree(self).follow(path).ok().flatten();
        part.map_or(Value::Null, Document::to_value)
    }
}

/// At the top, and only there, an array contains each of its scalars.
fn contains(whole: &Jsonb, part: &Jsonb) -> bool {
    match whole {
        Jsonb::Array(items) if part.kind() < JsonKind::Array => items.contains(part),
        _ => contains_nested(whole, part),
    }
}

fn contains_nested(whole: &Jsonb, part: &Jsonb) -> bool {
    match (whole, part) {
        (Jsonb::Object(_), Jsonb::Object(members)) => members
            .iter()
            .all(|(key, part)| whole.get(key).is_some_and(|own| contains_nested(own, part))),
        (Jsonb::Array(own), Jsonb::Array(parts)) => parts
            .iter()
            .all(|part| own.iter().any(|own| contains_nested(own, part))),
        _ => whole == part,
    }
}

fn has(document: &Jsonb, key: &str) -> bool {
    match document {
        Jsonb::Array(items) => items.iter().any(|item| item.as_str() == Some(key)),
        Jsonb::String(text) => **text == *key,
        _ => document.get(key).is_some(),
    }
}

fn has_each(a: &[Value]) -> Result<impl Iterator<Item = bool>> {
    let document = a[0].jsonb()?;
    Ok(a[1]
        .array()?
        .values
        .iter()
        .filter_map(Value::as_text)
        .map(|key| has(document, key)))
}

fn elements(call: &Call, a: &[Value]) -> Result<Rows> {
    let document = Document::of(&a[0])?;
    let kind = document.kind();
    if kind != JsonKind::Array && document.is_tree() {
        bail!(
            INVALID_PARAMETER_VALUE,
            "cannot extract elements from {}",
            kind.described()
        );
    }
    if kind != JsonKind::Array {
        let suffix = if call.returns == Type::TEXT {
            "_text"
        } else {
            ""
        };
        bail!(
            INVALID_PARAMETER_VALUE,
            "cannot call json_array_elements{suffix} on {}",
            kind.described().replace("an object", "a non-array")
        );
    }
    let values = document
        .elements()?
        .into_iter()
        .map(|item| found(Some(item), call.returns));
    Ok(rows(memory::collect(values)?))
}

fn each(value: &Value, ty: Type) -> Result<Rows> {
    let document = Document::of(value)?;
    match document.kind() {
        JsonKind::Object => {}
        _ if document.is_tree() => {
            let suffix = if ty == Type::TEXT { "_text" } else { "" };
            bail!(
                INVALID_PARAMETER_VALUE,
                "cannot call jsonb_each{suffix} on a non-object"
            )
        }
        JsonKind::Array => bail!(
            INVALID_PARAMETER_VALUE,
            "cannot deconstruct an array as an object"
        ),
        _ => bail!(INVALID_PARAMETER_VALUE, "cannot deconstruct a scalar"),
    }
    let shape = Arc::new(RecordShape::new(
        Type::RECORD,
        vec!["key".into(), "value".into()],
        vec![Type::TEXT, ty],
    ));
    let members = document.members()?.into_iter();
    let records = members.map(|(key, value)| {
        Ok(Record::new(
            shape.clone(),
            vec![Value::from(&*key), found(Some(value), ty)?],
        ))
    });
    Ok(rows(memory::collect(records)?))
}
