//! What a token says, and why one is refused.

use std::sync::Arc;

use serde_json::{Map, Value};

/// The payload of a token whose signature is good. Its times are not yet checked: each service
/// compares them with the sandbox's clock, with its own leeway and its own words.
#[derive(Debug)]
pub struct Claims {
    pub map: Map<String, Value>,
    /// The payload as JSON text, for `request.jwt.claims`.
    pub json: Arc<str>,
    /// Whether the shared secret signed it, rather than a signing key.
    pub(super) symmetric: bool,
    /// Whether a key of the third-party provider signed it.
    pub(super) third_party: bool,
}

impl Claims {
    /// A token has few claims, so comparing their names is quicker than hashing one.
    pub fn get(&self, name: &str) -> Option<&Value> {
        Some(self.map.iter().find(|it| it.0 == name)?.1)
    }

    /// A claim that is text.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str()
    }

    /// A claim that is a time, such as `exp`, in seconds since 1970.
    pub fn seconds(&self, name: &str) -> Option<i64> {
        self.get(name)?.as_f64().map(|seconds| seconds as i64)
    }

    /// The database role.
    pub fn role(&self) -> Option<&str> {
        self.text("role")
    }

    /// The user's id.
    pub fn subject(&self) -> Option<&str> {
        self.text("sub")
    }

    /// Whether `exp` has come.
    pub fn has_expired(&self, unix_seconds: i64) -> bool {
        self.seconds("exp")
            .is_some_and(|expiry| expiry <= unix_seconds)
    }
}

/// Why a token is not trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenError {
    /// It has this many parts instead of three.
    Parts(usize),
    /// A part is not base64 of a JSON object.
    Malformed,
    /// No key has its algorithm and `kid`.
    UnknownKey {
        algorithm: String,
        id: Option<String>,
    },
    BadSignature,
}
