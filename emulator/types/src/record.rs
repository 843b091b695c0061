//! Rows as values: composite types and anonymous records.

use std::sync::Arc;

use crate::io::{is_space, parse_field, trim_space, write_quoted};
use crate::memory;
use crate::size::check_parts;
use crate::{Env, Result, Type, Value, error, print};

/// The fields of a composite type, without dropped ones. `ty` is `record` for an anonymous row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordShape {
    pub ty: Type,
    pub names: Vec<String>,
    pub types: Vec<Type>,
    pub typmods: Vec<i32>,
}

impl RecordShape {
    /// A shape whose fields have no type modifiers.
    pub fn new(ty: Type, names: Vec<String>, types: Vec<Type>) -> Self {
        let typmods = vec![-1; types.len()];
        Self {
            ty,
            names,
            types,
            typmods,
        }
    }

    /// The index of the field called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|field| field == name)
    }
}

/// A value for each field of a shape.
#[derive(Clone, Debug)]
pub struct Record {
    pub shape: Arc<RecordShape>,
    pub values: Vec<Value>,
    /// How many rows deep it goes, counting itself.
    depth: u32,
}

/// Deeper rows are refused, since printing, comparing and freeing them all recurse.
const MAX_DEPTH: u32 = 1000;

/// How many rows deep the deepest value goes.
fn depth_among(values: &[Value]) -> u32 {
    let nested = values
        .iter()
        .filter(|it| matches!(it, Value::Record(_) | Value::Array(_)));
    nested.fold(0, |deepest, it| depth_of(it).max(deepest))
}

/// An array's elements are all of one kind.
fn depth_of(value: &Value) -> u32 {
    match value {
        Value::Record(record) => record.depth,
        Value::Array(array) => {
            let known = array.values.iter().filter(|value| !value.is_null());
            known
                .map(depth_of)
                .take_while(|depth| *depth > 0)
                .max()
                .unwrap_or(0)
        }
        _ => 0,
    }
}

impl Record {
    /// A row of `shape`.
    pub fn new(shape: Arc<RecordShape>, values: Vec<Value>) -> Self {
        let depth = 1 + depth_among(&values);
        Self {
            shape,
            values,
            depth,
        }
    }

    /// Fails if a row of these values would be nested too deeply, or hold rows that are too large.
    pub fn check_depth(values: &[Value]) -> Result<()> {
        match depth_among(values) {
            0 => Ok(()),
            MAX_DEPTH.. => Err(crate::Error::too_deep()),
            _ => check_parts(values),
        }
    }

    /// The field called `name`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(self.shape.position(name)?)
    }

    /// Reads `(a,"b c",)`.
    pub(crate) fn parse(text: &str, shape: Arc<RecordShape>, env: &dyn Env) -> Result<Record> {
        let malformed = |detail: &str| {
            error!(
                INVALID_TEXT_REPRESENTATION,
                "malformed record literal: \"{text}\""
            )
            .with_detail(detail)
        };
        let opened = text.trim_start_matches(is_space).strip_prefix('(');
        let mut rest = opened.ok_or_else(|| malformed("Missing left parenthesis."))?;
        let mut values = Vec::with_capacity(shape.types.len());
        for (ty, typmod) in shape.types.iter().zip(&shape.typmods) {
            if !values.is_empty() {
                rest = rest
                    .strip_prefix(',')
                    .ok_or_else(|| malformed("Too few columns."))?;
            }
            values.push(
                match read_field(&mut rest, &[',', ')']).map_err(malformed)? {
                    Some(field) => parse_field(&field, *ty, *typmod, env)?,
                    None => Value::Null,
                },
            );
        }
        match rest.strip_prefix(')').map(trim_space) {
            Some("") => Ok(Record::new(shape, values)),
            Some(_) => Err(malformed("Junk after right parenthesis.")),
            None => Err(malformed("Too many columns.")),
        }
    }

    pub(crate) fn print(&self, env: &dyn Env, out: &mut String) {
        out.push('(');
        for (at, value) in self.values.iter().enumerate() {
            if at > 0 {
                out.push(',');
            }
            write_field(value, "(),", env, out);
        }
        out.push(')');
    }
}

/// Reads a field of a record or a bound of a range, up to one of `ends`. One that is left out
/// is `None`. An error is the detail of the caller's message.
pub(crate) fn read_field(rest: &mut &str, ends: &[char]) -> Result<Option<String>, &'static str> {
    const ENDED: &str = "Unexpected end of input.";
    if rest.starts_with(ends) {
        return Ok(None);
    }
    let (mut field, mut quoted) = (String::new(), false);
    let mut chars = rest.chars();
    while quoted || !chars.as_str().starts_with(ends) {
        match chars.next().ok_or(ENDED)? {
            '\\' => field.push(chars.next().ok_or(ENDED)?),
            '"' if quoted && chars.as_str().starts_with('"') => field.extend(chars.next()),
            '"' => quoted = !quoted,
            other => field.push(other),
        }
    }
    *rest = chars.as_str();
    Ok(Some(field))
}

/// Appends a field or a bound, in quotes if it is empty or has spaces or any of `special`.
pub(crate) fn write_field(value: &Value, special: &str, env: &dyn Env, out: &mut String) {
    if value.is_null() || !memory::has_room(0) {
        return;
    }
    let text = print(value, env);
    if !text.is_empty()
        && !text.contains(|c| c == '"' || c == '\\' || is_space(c) || special.contains(c))
    {
        if memory::reserve(out, text.len()) {
            out.push_str(&text);
        }
        return;
    }
    write_quoted(&text, '"', out);
}
