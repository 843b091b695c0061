//! Operators and functions that give a changed copy of a document.

use super::document::{index, step_position, step_text};
use super::{Document, JsonKind, Jsonb, MAX_DEPTH, write_json_string};
use crate::memory;
use crate::registry::Registry;
use crate::size::check_parts;
use crate::{Error, Result, Value, bail, error};

/// The most nulls with which an assignment pads an array.
const MAX_PADDING: i64 = 1 << 24;

pub(super) fn register(r: &mut Registry) {
    r.scalar("|| jsonb_concat(jsonb, jsonb) -> jsonb", |_, a| {
        check_parts(a)?;
        Ok(concatenate(a[0].jsonb()?, a[1].jsonb()?).into())
    });
    r.scalar("- jsonb_delete(jsonb, text) -> jsonb", |_, a| {
        without_keys(a[0].jsonb()?, &a[1..])
    });
    r.scalar("-(jsonb, text[]) -> jsonb", |_, a| {
        without_keys(a[0].jsonb()?, steps(&a[1])?)
    });
    r.scalar("- jsonb_delete(jsonb, int4) -> jsonb", |_, a| {
        match a[0].jsonb()? {
            Jsonb::Array(_) => Edit::Delete
                .apply(a[0].jsonb()?, &a[1..], 0)
                .map(Value::Jsonb),
            Jsonb::Object(_) => bail!(
                INVALID_PARAMETER_VALUE,
                "cannot delete from object using integer index"
            ),
            _ => bail!(INVALID_PARAMETER_VALUE, "cannot delete from scalar"),
        }
    });
    r.scalar("#- jsonb_delete_path(jsonb, text[]) -> jsonb", |_, a| {
        Edit::Delete.call(a)
    });
    r.scalar("jsonb_set(jsonb_in jsonb, path text[], replacement jsonb, create_if_missing bool = true) -> jsonb", |_, a| {
        Edit::Set { value: a[2].jsonb()?, creates: a[3].bool()? }.call(a)
    });
    r.scalar("jsonb_insert(jsonb_in jsonb, path text[], replacement jsonb, insert_after bool = false) -> jsonb", |_, a| {
        Edit::Insert { value: a[2].jsonb()?, after: a[3].bool()? }.call(a)
    });
    r.scalar(
        "jsonb_set_lax(jsonb_in jsonb, path text[], replacement jsonb, create_if_missing bool = true,
            null_value_treatment text = 'use_json_null') -> jsonb",
        |_, a| set_lax(a),
    )
    .lax();
    r.scalar("jsonb_strip_nulls(jsonb) -> jsonb", |_, a| {
        Ok(strip_nulls(a[0].jsonb()?).into())
    });
    r.scalar("json_strip_nulls(json) -> json", |_, a| {
        rewrite(&a[0], true, &str::to_owned)
    });
}

fn concatenate(a: &Jsonb, b: &Jsonb) -> Jsonb {
    fn items(document: &Jsonb) -> &[Jsonb] {
        match document {
            Jsonb::Array(items) => items,
            _ => std::slice::from_ref(document),
        }
    }
    match (a, b) {
        (Jsonb::Object(a), Jsonb::Object(b)) => Jsonb::object([&a[..], b].concat()),
        _ => Jsonb::Array([items(a), items(b)].concat().into()),
    }
}

/// The elements of a list of keys or a path.
fn steps(list: &Value) -> Result<&[Value]> {
    let list = list.array()?;
    if list.dimensions.len() > 1 {
        bail!(ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
    }
    Ok(&list.values)
}

fn without_keys(document: &Jsonb, keys: &[Value]) -> Result<Value> {
    let listed = |key: &str| keys.iter().any(|listed| listed.as_text() == Some(key));
    Ok(Value::Jsonb(match document {
        Jsonb::Object(members) => Jsonb::Object(
            members
                .iter()
                .filter(|(key, _)| !listed(key))
                .cloned()
                .collect(),
        ),
        Jsonb::Array(items) => Jsonb::Array(
            items
                .iter()
                .filter(|item| !item.as_str().is_some_and(listed))
                .cloned()
                .collect(),
        ),
        _ => bail!(INVALID_PARAMETER_VALUE, "cannot delete from scalar"),
    }))
}

fn set_lax(a: &[Value]) -> Result<Value> {
    let Some(creates) = a[3]
        .as_bool()
        .filter(|_| !a[0].is_null() && !a[1].is_null())
    else {
        return Ok(Value::Null);
    };
    match (a[2].as_jsonb(), a[4].as_text()) {
        (Some(value), Some(_)) => Edit::Set { value, creates }.call(a),
        (_, Some("use_json_null")) => Edit::Set {
            value: &Jsonb::Null,
            creates,
        }
        .call(a),
        (_, Some("delete_key")) => Edit::Delete.call(a),
        (_, Some("return_target")) => Ok(a[0].clone()),
        (_, Some("raise_exception")) => {
            bail!(NULL_VALUE_NOT_ALLOWED, "JSON value must not be null")
        }
        _ => bail!(
            INVALID_PARAMETER_VALUE,
            r#"null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception""#
        ),
    }
}

/// What to do at the end of a path.
#[derive(Clone, Copy)]
enum Edit<'a> {
    Delete,
    Set {
        value: &'a Jsonb,
        creates: bool,
    },
    Insert {
        value: &'a Jsonb,
        after: bool,
    },
    /// As `Set`, but makes the whole path, and pads arrays with nulls.
    Assign(&'a Jsonb),
}

fn cannot_replace() -> Error {
    error!(INVALID_PARAMETER_VALUE, "cannot replace existing key")
}

impl Edit<'_> {
    /// Applies the edit to a function's first two arguments.
    fn call(self, a: &[Value]) -> Result<Value> {
        check_parts(a)?;
        let (document, path) = (a[0].jsonb()?, steps(&a[1])?);
        match (self, document.kind() < JsonKind::Array) {
            (Edit::Delete, true) => bail!(INVALID_PARAMETER_VALUE, "cannot delete path in scalar"),
            (_, true) => bail!(INVALID_PARAMETER_VALUE, "cannot set path in scalar"),
            _ if path.is_empty() => Ok(a[0].clone()),
            (Edit::Delete | Edit::Set { creates: false, .. }, _)
                if *document == Jsonb::Array([].into()) =>
            {
                Ok(a[0].clone())
            }
            _ => self.apply(document, path, 0).map(Value::Jsonb),
        }
    }

    /// What a missing step gets, when `rest` is the path after it.
    fn created(self, rest: &[Value]) -> Result<Option<Jsonb>> {
        let (value, room) = match (self, rest) {
            (
                Edit::Set {
                    value,
                    creates: true,
                }
                | Edit::Insert { value, .. }
                | Edit::Assign(value),
                [],
            ) => (value, MAX_DEPTH),
            (Edit::Assign(_), [next, ..]) => {
                let is_position =
                    step_text(next).is_some_and(|step| step_position(&step).is_some());
                let empty = if is_position {
                    Jsonb::Array([].into())
                } else {
                    Jsonb::Object([].into())
                };
                return self.apply(&empty, rest, 0).map(Some);
            }
            _ => return Ok(None),
        };
        value.check_depth(room).map(|()| Some(value.clone()))
    }

    /// What a step that is there becomes. `None` removes it.
    fn changed(self, own: &Jsonb, path: &[Value], level: usize) -> Result<Option<Jsonb>> {
        match self {
            _ if level + 1 < path.len() => self.apply(own, path, level + 1).map(Some),
            Edit::Delete => Ok(None),
            Edit::Set { value, .. } | Edit::Assign(value) => Edit::Assign(value).created(&[]),
            Edit::Insert { .. } => Err(cannot_replace()
                .with_hint("Try using the function jsonb_set to replace key value.")),
        }
    }

    fn apply(self, document: &Jsonb, path: &[Value], level: usize) -> Result<Jsonb> {
        let Some(step) = step_text(&path[level]) else {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "path element at position {} is null",
                level + 1
            );
        };
        if level > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        match document {
            Jsonb::Object(members) => {
                let value = match document.get(&step) {
                    Some(own) => self.changed(own, path, level)?,
                    None => self.created(&path[level + 1..])?,
                };
                let others = members.iter().filter(|(key, _)| **key != *step).cloned();
                Ok(Jsonb::object(
                    others
                        .chain(value.map(|value| ((*step).into(), value)))
                        .collect(),
                ))
            }
            Jsonb::Array(items) => {
                let Some(position) = step_position(&step) else {
                    bail!(
                        INVALID_TEXT_REPRESENTATION,
                        "path element at position {} is not an integer: \"{step}\"",
                        level + 1
                    );
                };
                Ok(Jsonb::Array(
                    self.apply_to_items(items.to_vec(), position, path, level)?
                        .into(),
                ))
            }
            _ if matches!(self, Edit::Assign(_)) => Err(cannot_replace().with_detail(
                "The path assumes key is a composite object, but it is a scalar value.",
            )),
            _ => Ok(document.clone()),
        }
    }

    fn apply_to_items(
        self,
        mut items: Vec<Jsonb>,
        position: i64,
        path: &[Value],
        level: usize,
    ) -> Result<Vec<Jsonb>> {
        let rest = &path[level + 1..];
        let (replaced, new) = match (index(position, items.len()), self) {
            (Some(at), Edit::Insert { after, .. }) if rest.is_empty() => {
                let at = at + usize::from(after);
                (at..at, self.created(rest)?)
            }
            (Some(at), _) => (at..at + 1, self.changed(&items[at], path, level)?),
            (None, Edit::Assign(_)) if !(0..MAX_PADDING).contains(&position) => {
                bail!(
                    INVALID_PARAMETER_VALUE,
                    "path element at position {} is out of range: {position}",
                    level + 1
                )
            }
            (None, _) => {
                if let Edit::Assign(_) = self {
                    memory::require(position as usize * size_of::<Jsonb>())?;
                    items.resize(position as usize, Jsonb::Null);
                }
                let at = if position < 0 { 0 } else { items.len() };
                (at..at, self.created(rest)?)
            }
        };
        items.splice(replaced, new);
        Ok(items)
    }
}

impl Jsonb {
    /// `document[a][b] := value`. `document` and `value` are jsonb or NULL.
    pub fn assign(document: &Value, path: &[Value], value: &Value) -> Result<Value> {
        if path.iter().any(Value::is_null) {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "jsonb subscript in assignment must not be null"
            );
        }
        let empty = match path {
            [] => return Ok(value.clone()),
            [Value::Int(_), ..] => Jsonb::Array([].into()),
            _ => Jsonb::Object([].into()),
        };
        check_parts(&[document.clone(), value.clone()])?;
        let edit = Edit::Assign(value.as_jsonb().unwrap_or(&Jsonb::Null));
        edit.apply(document.as_jsonb().unwrap_or(&empty), path, 0)
            .map(Value::Jsonb)
    }
}

fn strip_nulls(document: &Jsonb) -> Jsonb {
    match document {
        _ if !memory::has_room(0) => Jsonb::Null,
        Jsonb::Array(items) => Jsonb::Array(items.iter().map(strip_nulls).collect()),
        Jsonb::Object(members) => {
            let kept = members.iter().filter(|(_, value)| *value != Jsonb::Null);
            Jsonb::Object(
                kept.map(|(key, value)| (key.clone(), strip_nulls(value)))
                    .collect(),
            )
        }
        _ => document.clone(),
    }
}

/// A `json` value without white space, with each string changed, and perhaps without null members.
pub(crate) fn rewrite(
    json: &Value,
    strips_nulls: bool,
    change: &dyn Fn(&str) -> String,
) -> Result<Value> {
    let mut out = String::new();
    write_compact(Document::of(json)?, strips_nulls, change, &mut out)?;
    Ok(Value::Json(out.into()))
}

fn write_compact(
    document: Document,
    strips_nulls: bool,
    change: &dyn Fn(&str) -> String,
    out: &mut String,
) -> Result<()> {
    let (brackets, items): (_, Vec<_>) = match document.kind() {
        JsonKind::Array => {
            let items = document.elements()?.into_iter();
            (
                ['[', ']'],
                memory::collect(items.map(|item| Ok((None, item))))?,
            )
        }
        JsonKind::Object => {
            let kept = document
                .members()?
                .into_iter()
                .filter(|(_, value)| !strips_nulls || value.kind() != JsonKind::Null);
            (
                ['{', '}'],
                kept.map(|(key, value)| (Some(key), value)).collect(),
            )
        }
        JsonKind::String => {
            return document
                .to_text()
                .map(|text| write_json_string(&change(&text.unwrap_or_default()), out));
        }
        _ => {
            out.push_str(&document.to_json());
            return Ok(());
        }
    };
    out.push(brackets[0]);
    for (at, (key, value)) in items.into_iter().enumerate() {
        out.push_str(if at > 0 { "," } else { "" });
        if let Some(key) = key {
            write_json_string(&key, out);
            out.push(':');
        }
        write_compact(value, strips_nulls, change, out)?;
    }
    out.push(brackets[1]);
    Ok(())
}
