//! One view of `json` and `jsonb` values and their parts.

use std::borrow::Cow;

use super::Jsonb;
use super::read::{Reader, check_escapes, unquote};
use crate::memory;
use crate::{Result, Value};

/// The kinds of JSON value, in the order in which `jsonb` sorts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JsonKind {
    Null,
    String,
    Number,
    Boolean,
    Array,
    Object,
}

impl JsonKind {
    /// The name that `jsonb_typeof` gives.
    pub fn name(self) -> &'static str {
        match self {
            JsonKind::Null => "null",
            JsonKind::String => "string",
            JsonKind::Number => "number",
            JsonKind::Boolean => "boolean",
            JsonKind::Array => "array",
            JsonKind::Object => "object",
        }
    }

    /// How an error calls a value of this kind.
    pub(super) fn described(self) -> &'static str {
        match self {
            JsonKind::Array => "an array",
            JsonKind::Object => "an object",
            _ => "a scalar",
        }
    }
}

/// The index that `position` means in a list, where a negative one counts from the end.
pub(super) fn index(position: i64, length: usize) -> Option<usize> {
    let index = if position < 0 {
        position + length as i64
    } else {
        position
    };
    usize::try_from(index).ok().filter(|index| *index < length)
}

/// A JSON value, or a part of one.
#[derive(Clone, Copy)]
pub(super) enum Document<'a> {
    /// Valid JSON with no space around it.
    Text(&'a str),
    Tree(&'a Jsonb),
}

impl<'a> Document<'a> {
    pub fn of(value: &'a Value) -> Result<Self> {
        match value {
            Value::Jsonb(tree) => Ok(Document::Tree(tree)),
            _ => Ok(Document::Text(value.text()?.trim_ascii())),
        }
    }

    /// As [`Self::of`], for a function that looks inside. Postgres then decodes every string.
    pub fn decoded(value: &'a Value) -> Result<Self> {
        let document = Self::of(value)?;
        if let Document::Text(text) = document
            && text.contains("\\u")
        {
            check_escapes(text)?;
        }
        Ok(document)
    }

    pub fn is_tree(self) -> bool {
        matches!(self, Document::Tree(_))
    }

    pub fn kind(self) -> JsonKind {
        match self {
            Document::Tree(tree) => tree.kind(),
            Document::Text(text) => match text.bytes().next() {
                Some(b'{') => JsonKind::Object,
                Some(b'[') => JsonKind::Array,
                Some(b'"') => JsonKind::String,
                Some(b't' | b'f') => JsonKind::Boolean,
                Some(b'n') | None => JsonKind::Null,
                Some(_) => JsonKind::Number,
            },
        }
    }

    /// The elements of an array. Anything else has none.
    pub fn elements(self) -> Result<Vec<Document<'a>>> {
        let mut elements = Vec::new();
        match self {
            Document::Tree(Jsonb::Array(items)) => {
                return memory::collect(items.iter().map(|item| Ok(Document::Tree(item))));
            }
            Document::Text(text) if self.kind() == JsonKind::Array => {
                Reader::new(text)
                    .items(|reader| memory::push(&mut elements, Document::Text(reader.span()?)))?;
            }
            _ => {}
        }
        Ok(elements)
    }

    /// The members of an object. Anything else has none.
    pub fn members(self) -> Result<Vec<(Cow<'a, str>, Document<'a>)>> {
        let mut members = Vec::new();
        match self {
            Document::Tree(Jsonb::Object(own)) => members.extend(
                own.iter()
                    .map(|(key, value)| (Cow::from(&**key), Document::Tree(value))),
            ),
            Document::Text(text) if self.kind() == JsonKind::Object => {
                Reader::new(text).items(|reader| {
                    memory::push(
                        &mut members,
                        (unquote(reader.key()?)?, Document::Text(reader.span()?)),
                    )
                })?
            }
            _ => {}
        }
        Ok(members)
    }

    /// `document -> key`.
    pub fn member(self, key: &str) -> Result<Option<Document<'a>>> {
        Ok(match self {
            Document::Tree(tree) => tree.get(key).map(Document::Tree),
            Document::Text(_) => self
                .members()?
                .into_iter()
                .rfind(|(own, _)| own == key)
                .map(|(_, value)| value),
        })
    }

    /// `document -> position`.
    pub fn element(self, position: i64) -> Result<Option<Document<'a>>> {
        if let Document::Tree(Jsonb::Array(items)) = self {
            return Ok(index(position, items.len()).map(|at| Document::Tree(&items[at])));
        }
        let elements = self.elements()?;
        Ok(index(position, elements.len()).map(|at| elements[at]))
    }

    /// `document #> path`, whose steps are text or integers.
    pub fn follow(self, path: &[Value]) -> Result<Option<Document<'a>>> {
        let Some((step, rest)) = path.split_first() else {
            return Ok(Some(self));
        };
        let next = match (step_text(step), self.kind()) {
            (None, _) => None,
            (Some(step), JsonKind::Array) => {
                step_position(&step).map_or(Ok(None), |at| self.element(at))?
            }
            (Some(step), _) => self.member(&step)?,
        };
        next.map_or(Ok(None), |next| next.follow(rest))
    }

    /// The document as a value of the type that it came from.
    pub fn to_value(self) -> Value {
        match self {
            Document::Text(text) => Value::Json(text.into()),
            Document::Tree(tree) => Value::Jsonb(tree.clone()),
        }
    }

    /// The document as JSON text.
    pub fn to_json(self) -> Cow<'a, str> {
        match self {
            Document::Text(text) => text.into(),
            Document::Tree(tree) => tree.to_string().into(),
        }
    }

    /// The document as `->>` gives it: a string loses its quotes, and null is `None`.
    pub fn to_text(self) -> Result<Option<Cow<'a, str>>> {
        Ok(match (self, self.kind()) {
            (_, JsonKind::Null) => None,
            (Document::Tree(Jsonb::String(text)), _) => Some(Cow::Borrowed(text)),
            (Document::Text(token), JsonKind::String) => Some(unquote(token)?),
            _ => Some(self.to_json()),
        })
    }
}

/// A step of a path as a key. NULL is `None`.
pub(super) fn step_text(step: &Value) -> Option<Cow<'_, str>> {
    step.as_text()
        .map(Cow::from)
        .or_else(|| Some(step.as_int()?.to_string().into()))
}

/// A step of a path as a position in an array.
pub(super) fn step_position(step: &str) -> Option<i64> {
    step.trim_ascii_start().parse::<i32>().ok().map(i64::from)
}

/// Calls `visit` with the kind and text of each scalar but null, and with each key, which has no kind.
pub(crate) fn visit_scalars(
    json: &Value,
    visit: &mut dyn FnMut(Option<JsonKind>, &str),
) -> Result<()> {
    let mut pending = vec![(None, Document::of(json)?)];
    while let Some((key, document)) = pending.pop() {
        key.iter().for_each(|key: &Cow<str>| visit(None, key));
        match document.kind() {
            JsonKind::Array => {
                for item in document.elements()?.into_iter().rev() {
                    memory::push(&mut pending, (None, item))?;
                }
            }
            JsonKind::Object => pending.extend(
                document
                    .members()?
                    .into_iter()
                    .rev()
                    .map(|(key, value)| (Some(key), value)),
            ),
            kind => document
                .to_text()?
                .iter()
                .for_each(|text| visit(Some(kind), text)),
        }
    }
    Ok(())
}
