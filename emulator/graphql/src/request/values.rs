//! The values of arguments, with variables put in.

use std::sync::Arc;

use emulator_types::{Jsonb, error};

use super::{Literal, MOST_LEVELS, Request, Selected};
use crate::failure::{Result, too_large};

/// A value whose objects have keys of type `K`: names at first, and input fields once checked.
pub enum Given<K> {
    /// Not written, or a variable with no value. Unlike null, it leaves a column alone.
    Absent,
    Null,
    /// With the text that Postgres is to read.
    Scalar(Scalar, Arc<str>),
    List(Vec<Self>),
    Object(Vec<(K, Self)>),
}

pub type Unchecked = Given<Arc<str>>;

/// How a scalar was written. An enum's value is text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Boolean,
    Integer,
    Float,
    Text,
}

impl<K> Given<K> {
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// Whether it is absent, or a value at any level inside it is.
    pub fn holds_absent(&self) -> bool {
        self.is_absent()
            || self.items().iter().any(Self::holds_absent)
            || self.members().iter().any(|(_, it)| it.holds_absent())
    }

    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Scalar(Scalar::Text, text) => Some(text),
            _ => None,
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match self {
            Self::Scalar(Scalar::Integer, text) => text.parse().ok(),
            _ => None,
        }
    }

    /// The items of a list. Anything else has none.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The members of an object. Anything else has none.
    pub fn members(&self) -> &[(K, Self)] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    fn of_scalar(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        let kind = match &json {
            Json::Bool(_) => Scalar::Boolean,
            Json::Number(number) if number.is_i64() => Scalar::Integer,
            Json::Number(_) => Scalar::Float,
            _ => return Self::Null,
        };
        Self::Scalar(kind, json.to_string().into())
    }
}

impl<'q> Request<'_, 'q> {
    pub fn argument(&self, selected: &Selected<'_, 'q>, name: &str) -> Result<Unchecked> {
        let written = selected.arguments.iter().find(|(own, _)| *own == name);
        written.map_or(Ok(Given::Absent), |(_, value)| self.literal(value, 0))
    }

    fn literal(&self, value: &Literal<'q>, depth: usize) -> Result<Unchecked> {
        self.count_value(depth)?;
        let inner = |value| self.literal(value, depth + 1);
        Ok(match value {
            Literal::Variable(name) => match (self.variables.get(name), self.defaults.get(name)) {
                (Some(json), _) => self.json(json, depth)?,
                (None, Some(default)) => inner(default)?,
                (None, None) => Given::Absent,
            },
            Literal::Null => Given::Null,
            Literal::Boolean(value) => Given::of_scalar((*value).into()),
            Literal::Int(number) => Given::of_scalar(number.as_i64().into()),
            Literal::Float(number) => Given::of_scalar((*number).into()),
            Literal::String(text) => self.text(text)?,
            Literal::Enum(name) => self.text(name)?,
            Literal::List(items) => Given::List(items.iter().map(inner).collect::<Result<_>>()?),
            Literal::Object(members) => {
                let members = members
                    .iter()
                    .map(|(key, it)| Ok(((*key).into(), inner(it)?)));
                Given::Object(members.collect::<Result<_>>()?)
            }
        })
    }

    fn text(&self, text: &str) -> Result<Unchecked> {
        self.budget.count_text(text)?;
        if text.contains('\0') {
            let message = "invalid byte sequence for encoding \"UTF8\": 0x00";
            return Err(error!(CHARACTER_NOT_IN_REPERTOIRE, "{message}").into());
        }
        Ok(Given::Scalar(Scalar::Text, text.into()))
    }

    /// A variable, or what a cursor or a node's ID holds. `depth` is how many levels are above it.
    pub fn json(&self, value: &Jsonb, depth: usize) -> Result<Unchecked> {
        self.count_value(depth)?;
        let inner = |value| self.json(value, depth + 1);
        Ok(match value {
            Jsonb::String(text) => Given::Scalar(Scalar::Text, text.clone()),
            Jsonb::Array(items) => Given::List(items.iter().map(inner).collect::<Result<_>>()?),
            Jsonb::Object(members) => {
                let members = members
                    .iter()
                    .map(|(key, it)| Ok((key.clone(), inner(it)?)));
                Given::Object(members.collect::<Result<_>>()?)
            }
            _ => Given::of_scalar(value.to_serde()),
        })
    }

    fn count_value(&self, depth: usize) -> Result<()> {
        if depth > MOST_LEVELS {
            return Err(too_large(format_args!(
                "An argument has more than {MOST_LEVELS} levels"
            )));
        }
        self.budget.count_values(1)
    }
}
