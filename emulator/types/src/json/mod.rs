//! `json`, which is text that is kept as written, and `jsonb`, which is a tree.
//!
//! Functions that both types have are written once, over a [`Document`] of either kind.

mod aggregate;
mod build;
mod document;
mod edit;
mod populate;
mod query;
mod read;
mod write;

use std::cmp::Ordering;
use std::sync::Arc;

use document::Document;
pub use document::JsonKind;
pub(crate) use document::visit_scalars;
pub(crate) use edit::rewrite;
pub use populate::from_json;
pub(crate) use read::validate;
pub use write::{as_typed, write_json, write_json_string};

use crate::registry::Registry;
use crate::{Error, Numeric, Result};

/// How deeply arrays and objects may nest, so that no walk of a document runs out of stack.
const MAX_DEPTH: usize = 1000;

/// A `jsonb` document. Cloning shares it. `Display` prints it as Postgres does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Jsonb {
    Null,
    Bool(bool),
    Number(Numeric),
    String(Arc<str>),
    Array(Arc<[Jsonb]>),
    /// Unique keys, shortest first and then by bytes. Make one with [`Jsonb::object`].
    Object(Arc<[(Arc<str>, Jsonb)]>),
}

fn key_order(a: &str, b: &str) -> Ordering {
    (a.len(), a).cmp(&(b.len(), b))
}

/// Of members with the same key, the last stays.
fn in_key_order<T>(mut members: Vec<(Arc<str>, T)>) -> Vec<(Arc<str>, T)> {
    members.reverse();
    members.sort_by(|a, b| key_order(&a.0, &b.0));
    members.dedup_by(|a, b| a.0 == b.0);
    members
}

impl Jsonb {
    /// An object. Of members with the same key, the last stays.
    pub fn object(members: Vec<(Arc<str>, Jsonb)>) -> Jsonb {
        Jsonb::Object(in_key_order(members).into())
    }

    /// The member of an object.
    pub fn get(&self, key: &str) -> Option<&Jsonb> {
        let Jsonb::Object(members) = self else {
            return None;
        };
        let at = members
            .binary_search_by(|(own, _)| key_order(own, key))
            .ok()?;
        Some(&members[at].1)
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Jsonb::String(text) => Some(text),
            _ => None,
        }
    }

    /// What kind of value this is.
    pub fn kind(&self) -> JsonKind {
        match self {
            Jsonb::Null => JsonKind::Null,
            Jsonb::Bool(_) => JsonKind::Boolean,
            Jsonb::Number(_) => JsonKind::Number,
            Jsonb::String(_) => JsonKind::String,
            Jsonb::Array(_) => JsonKind::Array,
            Jsonb::Object(_) => JsonKind::Object,
        }
    }

    /// Fails if the document nests more than `levels` deep.
    fn check_depth(&self, levels: usize) -> Result<()> {
        let inner = || levels.checked_sub(1).ok_or_else(Error::too_deep);
        match self {
            Jsonb::Array(items) => items.iter().try_for_each(|item| item.check_depth(inner()?)),
            Jsonb::Object(members) => members
                .iter()
                .try_for_each(|(_, value)| value.check_depth(inner()?)),
            _ => Ok(()),
        }
    }

    /// The order of `jsonb`. By an accident that Postgres keeps, `[]` is below every scalar.
    pub(crate) fn compare(&self, other: &Jsonb, text: fn(&str, &str) -> Ordering) -> Ordering {
        let filled =
            |document: &Jsonb| !matches!(document, Jsonb::Array(items) if items.is_empty());
        filled(self)
            .cmp(&filled(other))
            .then_with(|| self.compare_nested(other, text))
    }

    fn compare_nested(&self, other: &Jsonb, text: fn(&str, &str) -> Ordering) -> Ordering {
        fn first_difference(mut orders: impl Iterator<Item = Ordering>) -> Ordering {
            orders
                .find(|order| order.is_ne())
                .unwrap_or(Ordering::Equal)
        }
        match (self, other) {
            (Jsonb::Bool(a), Jsonb::Bool(b)) => a.cmp(b),
            (Jsonb::Number(a), Jsonb::Number(b)) => a.cmp(b),
            (Jsonb::String(a), Jsonb::String(b)) => text(a, b),
            (Jsonb::Array(a), Jsonb::Array(b)) => {
                let orders = a
                    .iter()
                    .zip(b.iter())
                    .map(|(a, b)| a.compare_nested(b, text));
                a.len().cmp(&b.len()).then_with(|| first_difference(orders))
            }
            (Jsonb::Object(a), Jsonb::Object(b)) => {
                let orders = a
                    .iter()
                    .zip(b.iter())
                    .map(|(a, b)| text(&a.0, &b.0).then_with(|| a.1.compare_nested(&b.1, text)));
                a.len().cmp(&b.len()).then_with(|| first_difference(orders))
            }
            _ => self.kind().cmp(&other.kind()),
        }
    }

    /// The same document for serde. A number that no float holds becomes null.
    pub fn to_serde(&self) -> serde_json::Value {
        match self {
            Jsonb::Null => serde_json::Value::Null,
            Jsonb::Bool(value) => (*value).into(),
            Jsonb::Number(number) => serde_json::from_str(&number.to_string()).unwrap_or_default(),
            Jsonb::String(text) => (**text).into(),
            Jsonb::Array(items) => items.iter().map(Jsonb::to_serde).collect(),
            Jsonb::Object(members) => members
                .iter()
                .map(|(key, value)| (&**key, value.to_serde()))
                .collect(),
        }
    }
}

impl From<&serde_json::Value> for Jsonb {
    fn from(json: &serde_json::Value) -> Jsonb {
        use serde_json::Value as Serde;
        match json {
            Serde::Null => Jsonb::Null,
            Serde::Bool(value) => Jsonb::Bool(*value),
            Serde::Number(number) => {
                Numeric::parse(&number.to_string()).map_or(Jsonb::Null, Jsonb::Number)
            }
            Serde::String(text) => Jsonb::String(text.as_str().into()),
            Serde::Array(items) => Jsonb::Array(items.iter().map(Jsonb::from).collect()),
            Serde::Object(members) => Jsonb::object(
                members
                    .iter()
                    .map(|(key, value)| (key.as_str().into(), value.into()))
                    .collect(),
            ),
        }
    }
}

pub(crate) fn register(r: &mut Registry) {
    aggregate::register(r);
    build::register(r);
    edit::register(r);
    populate::register(r);
    query::register(r);
}
