//! Native sign-in: the built-in provider issues an ID token, and the `id_token` grant takes it.

use serde::Deserialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::accounts;
use super::provider::{self, Account};
use crate::caller::Caller;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::model::Method;
use crate::reply::Reply;
use crate::request::Request;
use crate::tokens::Tokens;

#[derive(Default, Deserialize)]
#[serde(default)]
struct IssueBody {
    provider: String,
    email: String,
    name: String,
    /// Put in the token as it is. Apps give a provider the SHA-256 of their nonce, in hex.
    nonce: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GrantBody {
    provider: String,
    id_token: String,
    nonce: String,
    link_identity: bool,
}

/// `POST /provider/id_token`, in place of the provider's own SDK.
pub(crate) fn issue(request: &Request) -> Result<Reply> {
    let body: IssueBody = request.json()?;
    checks_nonce(request, &body.provider)?;
    let account =
        request.read(|tx| Account::of(tx, &body.provider, &body.email, &body.name, &body.nonce))?;
    Reply::json(&json!({ "id_token": account.sign(request)? }))
}

pub(crate) fn grant(request: &Request) -> Result<Tokens> {
    let body: GrantBody = request.json()?;
    let invalid = |description| Error::oauth("invalid request", description);
    if body.id_token.is_empty() {
        return Err(invalid("id_token required"));
    }
    if body.provider.is_empty() {
        return Err(invalid("provider or client_id and issuer required"));
    }
    let checks_nonce = checks_nonce(request, &body.provider)?;
    let account = Account::verify(request, &body.provider, &body.id_token).ok_or_else(|| {
        request
            .call
            .note("Only ID tokens from POST /auth/v1/provider/id_token are accepted.");
        invalid("Bad ID token")
    })?;
    if checks_nonce && account.nonce.is_empty() != body.nonce.is_empty() {
        return Err(invalid(
            "Passed nonce and nonce in id_token should either both exist or not.",
        ));
    }
    if checks_nonce
        && !body.nonce.is_empty()
        && account.nonce != hex::encode(Sha256::digest(&body.nonce))
    {
        return Err(Error::oauth("invalid nonce", "Nonces mismatch"));
    }
    request.write(|tx| {
        accounts::claim(tx, &account)?;
        let user = if body.link_identity {
            let user = Caller::load(tx, request)?.user;
            accounts::link(tx, user, &account)?
        } else {
            accounts::find_or_create(tx, &account)?
        };
        Tokens::start(tx, user, Method::OAuth)
    })
}

/// Whether the provider's nonces are checked. It fails if the provider cannot be used at all.
fn checks_nonce(context: &Context, name: &str) -> Result<bool> {
    let issuer = provider::issuer(name)
        .ok_or_else(|| Error::invalid(format!("Custom OIDC provider {name:?} not allowed")))?;
    let settings = provider::enabled(context, name).ok_or_else(|| {
        Error::provider_disabled(format!("Provider (issuer {issuer:?}) is not enabled"))
    })?;
    Ok(!settings.skip_nonce_check && name != "facebook")
}
