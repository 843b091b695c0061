//! What `JSON_EXISTS`, `JSON_VALUE` and `JSON_QUERY` find. The caller applies their other clauses.

use super::{Clock, Item, Moment, Request, wrapped};
use crate::io::parse_field;
use crate::{Env, JsonKind, Jsonb, Result, Type, Value, bail, from_json, print};

/// A path over a document, with its variables.
pub struct PathQuery<'a> {
    args: [Value; 3],
    moments: Vec<(&'a str, Moment)>,
    has_fallback: bool,
    /// The column of `JSON_TABLE` that it fills.
    column: Option<&'a str>,
}

impl<'a> PathQuery<'a> {
    /// `has_fallback` says that an `ON ERROR` clause takes the errors in the data.
    pub fn new(
        [document, path]: [Value; 2],
        variables: impl Iterator<Item = (&'a str, Value)>,
        has_fallback: bool,
        column: Option<&'a str>,
        env: &dyn Env,
    ) -> Result<Self> {
        let (mut members, mut moments) = (Vec::new(), Vec::new());
        for (name, value) in variables {
            match Moment::of(&value) {
                Some(moment) => moments.push((name, moment)),
                None => members.push((name.into(), Jsonb::from_value(&value, env)?)),
            }
        }
        let args = [document, path, Jsonb::object(members).into()];
        Ok(Self {
            args,
            moments,
            has_fallback,
            column,
        })
    }

    fn request<'r>(&'r self, env: &'r dyn Env) -> Request<'r> {
        Request {
            args: &self.args,
            moments: &self.moments,
            clock: Clock {
                env,
                uses_zone: true,
            },
            is_silent: false,
            has_fallback: self.has_fallback,
        }
    }

    fn subject(&self, function: &str) -> String {
        match self.column {
            Some(column) => format!("JSON path expression for column \"{column}\""),
            None => format!("JSON path expression in {function}"),
        }
    }

    pub fn exists(&self, env: &dyn Env) -> Result<Value> {
        self.request(env).exists()
    }

    /// The one scalar, as the text that a value of `ty` is read from. `None` is the empty case.
    pub fn scalar(&self, ty: Type, env: &dyn Env) -> Result<Option<Value>> {
        let is_json = matches!(env.base_type(ty), Type::JSON | Type::JSONB);
        let found = self.request(env).found()?;
        if let ([Item::Moment(moment)], false) = (&found[..], is_json) {
            return Ok(Some(print(&moment.value, env).into()));
        }
        let not_single = || self.subject("JSON_VALUE") + " must return single scalar item";
        let items: Vec<_> = found.into_iter().map(Item::into_json).collect();
        Ok(Some(match &items[..] {
            [] => return Ok(None),
            [_, _, ..] => bail!(MORE_THAN_ONE_SQL_JSON_ITEM, "{}", not_single()),
            [item] if item.kind() >= JsonKind::Array => {
                bail!(SQL_JSON_SCALAR_REQUIRED, "{}", not_single())
            }
            [Jsonb::Null] => Value::Null,
            [Jsonb::Bool(value)] if !is_json && ty.info().is_some() => {
                if *value { "t" } else { "f" }.into()
            }
            [Jsonb::String(text)] if !is_json => text.clone().into(),
            [item] => item.to_string().into(),
        }))
    }

    /// The one item, or an array of them if there are at least `wrap_from`.
    pub fn document(&self, wrap_from: Option<usize>, env: &dyn Env) -> Result<Option<Value>> {
        let mut items = self.request(env).items()?;
        Ok(match items.len() {
            count if wrap_from.is_some_and(|least| count >= least) => Some(wrapped(items)?.into()),
            0 | 1 => items.pop().map(Value::from),
            _ => bail!(
                MORE_THAN_ONE_SQL_JSON_ITEM,
                "{} must return single item when no wrapper is requested",
                self.subject("JSON_QUERY")
            ),
        })
    }
}

/// Makes a value of a type from text or `jsonb`. With `unquote`, a JSON string stands for its text.
pub fn from_path_item(
    item: &Value,
    (ty, typmod): (Type, i32),
    unquote: bool,
    env: &dyn Env,
) -> Result<Value> {
    match item {
        Value::Null => Ok(Value::Null),
        Value::Jsonb(Jsonb::String(text)) if unquote => parse_field(text, ty, typmod, env),
        Value::Jsonb(_) if ty == Type::JSONB => Ok(item.clone()),
        Value::Jsonb(json) if json.kind() >= JsonKind::Array => {
            from_json(&json.to_string(), ty, typmod, env)
        }
        _ => parse_field(&print(item, env), ty, typmod, env),
    }
}
