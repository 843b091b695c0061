//! Aggregates that gather rows into a JSON array or object.

use std::collections::HashSet;
use std::sync::Arc;

use super::build::{finish, is_null_member, key_text, note_key, typed};
use super::write::write_as_jsonb;
use super::{Jsonb, write_json, write_json_string};
use crate::memory;
use crate::registry::Registry;
use crate::size::{check_size, stored_size};
use crate::{Accumulator, Call, Result, Type, Value, bail};

pub(super) fn register(r: &mut Registry) {
    macro_rules! declare {
        ($($suffix:literal $arguments:literal $skips_nulls:literal $unique:literal,)*) => {$(
            r.aggregate(
                concat!("json_", $suffix, $arguments, " -> json; jsonb_", $suffix, $arguments, " -> jsonb"),
                || Box::new(Gather { skips_nulls: $skips_nulls, keys: $unique.then(HashSet::new), ..Gather::default() }),
            )
            .lax();
        )*};
    }
    declare! {
        "agg" "(anyelement)" false false,
        "agg_strict" "(anyelement)" true false,
        "object_agg" "(any, any)" false false,
        "object_agg_strict" "(any, any)" true false,
        "object_agg_unique" "(any, any)" false true,
        "object_agg_unique_strict" "(any, any)" true true,
    }
    // For REST, which only prints an embedded list. SQL cannot come upon this name by chance.
    r.aggregate("jsonb_agg::json(anyelement) -> json", || {
        Box::<JsonbText>::default()
    })
    .lax();
}

/// The text of the array so far.
#[derive(Default)]
struct JsonbText(String);

impl Accumulator for JsonbText {
    fn add(&mut self, call: &Call, args: &[Value]) -> Result<()> {
        const USUAL_LENGTH: usize = 256;
        if self.0.pop().is_none() {
            self.0.reserve(USUAL_LENGTH);
            self.0.push('[');
        } else {
            self.0.push_str(", ");
        }
        write_as_jsonb(&typed(call, args)[0], call.env, &mut self.0)?;
        self.0.push(']');
        check_size(self.0.len())
    }

    fn finish(&self, _: &Call) -> Result<Value> {
        match self.0.is_empty() {
            true => Ok(Value::Null),
            false => Ok(Value::Json(self.0.as_str().into())),
        }
    }
}

#[derive(Default)]
struct Gather {
    skips_nulls: bool,
    /// The keys so far, where they must be unique.
    keys: Option<HashSet<String>>,
    has_rows: bool,
    /// About the bytes in a `jsonb` result.
    size: usize,
    /// What is between the brackets of a `json` result.
    text: String,
    items: Vec<Jsonb>,
    members: Vec<(Arc<str>, Jsonb)>,
}

impl Gather {
    fn key(&mut self, call: &Call, key: &Value) -> Result<String> {
        if key.is_null() && call.returns == Type::JSONB {
            bail!(INVALID_PARAMETER_VALUE, "field name must not be null");
        }
        let key = key_text(key, call.env)?;
        if let Some(keys) = &mut self.keys {
            note_key(keys, &key)?;
        }
        Ok(key)
    }
}

impl Accumulator for Gather {
    fn add(&mut self, call: &Call, args: &[Value]) -> Result<()> {
        self.has_rows = true;
        let args = &*typed(call, args);
        let (key, value) = match args {
            [key, value] => (Some(self.key(call, key)?), value),
            _ => (None, &args[0]),
        };
        if self.skips_nulls && (value.is_null() || key.is_some() && is_null_member(call, value)) {
            return Ok(());
        }
        if call.returns == Type::JSONB {
            self.size += stored_size(args);
            check_size(self.size)?;
            let value = Jsonb::from_value(value, call.env)?;
            match key {
                Some(key) => memory::push(&mut self.members, (key.into(), value))?,
                None => memory::push(&mut self.items, value)?,
            }
            return Ok(());
        }
        if !self.text.is_empty() {
            let structured = key.is_none() && matches!(value, Value::Array(_) | Value::Record(_));
            self.text.push_str(if structured { ", \n " } else { ", " });
        }
        if let Some(key) = key {
            write_json_string(&key, &mut self.text);
            self.text.push_str(" : ");
        }
        write_json(value, call.env, &mut self.text);
        check_size(self.text.len())
    }

    fn finish(&self, call: &Call) -> Result<Value> {
        match (call.returns, call.arg_types.len()) {
            _ if !self.has_rows => Ok(Value::Null),
            (Type::JSONB, 1) => Ok(Jsonb::Array(self.items[..].into()).into()),
            (Type::JSONB, _) => Ok(Jsonb::object(self.members.clone()).into()),
            (_, 1) => finish(format!("[{}]", self.text)),
            _ => finish(format!("{{ {} }}", self.text)),
        }
    }
}
