//! The OAuth 2.1 and OpenID server, by which other apps act for the project's users.
//!
//! A client ([`clients`]) sends the browser to [`authorize`], which sends it on to the project's
//! own consent page. That page asks [`consent`] for the details and gives the user's answer. The
//! client trades the code at [`token`] for a session that carries its id and its scopes.

pub(crate) mod authorize;
pub(crate) mod clients;
pub(crate) mod consent;
pub(crate) mod grants;
mod metadata;
pub(crate) mod openid;
pub(crate) mod token;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::error::{Error, Result};
use crate::model::OAuthClient;
use crate::redirect;

pub(crate) const SCOPES: [&str; 5] = ["openid", "profile", "email", "phone", "offline_access"];

fn scopes(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ').map(str::trim).filter(|it| !it.is_empty())
}

fn has_scope(text: &str, scope: &str) -> bool {
    scopes(text).any(|it| it == scope)
}

fn client_id(text: &str) -> Result<Uuid> {
    (text.parse()).map_err(|_| Error::invalid("invalid client_id format"))
}

fn hash_secret(secret: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(secret))
}

/// Drops the members that upstream leaves out when they are empty.
fn without_empty(mut object: Json) -> Json {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null() && value != "");
    }
    object
}

/// A client as a user is shown it.
fn introduce(client: &OAuthClient) -> Json {
    without_empty(json!({
        "id": client.id,
        "name": client.client_name,
        "uri": client.client_uri,
        "logo_uri": client.logo_uri,
    }))
}

/// The way back to the client, with a result and the client's own `state`.
fn return_url(redirect_uri: &str, state: &str, result: &[(&str, &str)]) -> String {
    let mut pairs = result.to_vec();
    pairs.extend((!state.is_empty()).then_some(("state", state)));
    redirect::with_query(redirect_uri, &pairs)
}
