//! Comment directives: the JSON in `@graphql({...})`.

use std::collections::BTreeMap;

use emulator_types::{BareEnv, Jsonb, Type};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::failure::{Result, refused};

pub struct Directives(Json);

/// A foreign key that a view's comment declares.
#[derive(Deserialize)]
pub struct DeclaredKey {
    pub local_name: Option<String>,
    pub local_columns: Vec<String>,
    pub foreign_name: Option<String>,
    pub foreign_schema: String,
    pub foreign_table: String,
    pub foreign_columns: Vec<String>,
}

impl Directives {
    /// The directive runs to the comment's last parenthesis.
    pub fn of(comment: &Option<String>) -> Result<Self> {
        let opened = comment.as_ref().and_then(|it| it.split_once("@graphql("));
        Ok(Self(
            match opened.and_then(|(_, rest)| rest.rsplit_once(')')) {
                None | Some(("", _)) => Json::Null,
                Some((text, _)) => Jsonb::parse(text)?.to_serde(),
            },
        ))
    }

    /// A member of any type, as `->>` gives it.
    pub fn text(&self, name: &str) -> Option<String> {
        text_of(&self.0[name])
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.0[name] == true
    }

    /// Whether a member is `{"enabled": true}`.
    pub fn enables(&self, name: &str) -> bool {
        text_of(&self.0[name]["enabled"]).is_some_and(|it| it == "true")
    }

    pub fn description(&self) -> Result<Option<String>> {
        read(&self.0["description"])
    }

    pub fn max_rows(&self) -> Result<Option<i64>> {
        let Some(text) = self.text("max_rows") else {
            return Ok(None);
        };
        let count = emulator_types::parse(&text, Type::INT4, &BareEnv)?.int()?;
        read::<u64>(&count.into())?;
        Ok(Some(count))
    }

    pub fn primary_key(&self) -> Result<Vec<String>> {
        read(&self.0["primary_key_columns"]).map(Option::unwrap_or_default)
    }

    pub fn foreign_keys(&self) -> Result<Vec<DeclaredKey>> {
        read(&self.0["foreign_keys"]).map(Option::unwrap_or_default)
    }

    /// The names in GraphQL of an enum's labels.
    pub fn mappings(&self) -> Result<BTreeMap<String, String>> {
        read(&self.0["mappings"]).map(Option::unwrap_or_default)
    }
}

fn text_of(json: &Json) -> Option<String> {
    match json {
        Json::Null => None,
        Json::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

fn read<T: DeserializeOwned>(json: &Json) -> Result<Option<T>> {
    Option::deserialize(json).map_err(|error| {
        refused(format!(
            "Error while loading schema, check comment directives. {error}"
        ))
    })
}
