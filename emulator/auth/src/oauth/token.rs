//! `POST /oauth/token`: a client proves who it is, and trades a code or a refresh token.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::json;

use super::openid;
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::flows::refresh;
use crate::model::audit::{self, Action};
use crate::model::{
    Authorization, ClientAuth, Delegation, Method, OAuthClient, User, proves_challenge,
};
use crate::reply::Reply;
use crate::request::Request;
use crate::tokens::Tokens;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    grant_type: String,
    code: String,
    code_verifier: String,
    refresh_token: String,
    redirect_uri: String,
    resource: String,
    client_id: String,
    client_secret: String,
}

impl Body {
    /// Upstream reads `resource` from JSON alone.
    fn read(request: &Request) -> Option<Self> {
        if request.is_json {
            return request.json().ok();
        }
        let field = |name| request.parameter(name).to_owned();
        Some(Self {
            grant_type: field("grant_type"),
            code: field("code"),
            code_verifier: field("code_verifier"),
            refresh_token: field("refresh_token"),
            redirect_uri: field("redirect_uri"),
            resource: String::new(),
            client_id: field("client_id"),
            client_secret: field("client_secret"),
        })
    }
}

pub(crate) fn grant(request: &Request) -> Result<Reply> {
    let body = Body::read(request);
    let client = authenticate(request, body.as_ref())?;
    let malformed = |message| Error::oauth("invalid_request", message);
    let body = body.ok_or_else(|| malformed("Invalid JSON body"))?;
    let is_allowed = |kind| client.grant_types.split(',').any(|it| it.trim() == kind);
    let (tokens, id_token) = match body.grant_type.as_str() {
        "" => return Err(malformed("grant_type is required")),
        kind @ "authorization_code" if is_allowed(kind) => {
            if body.code.is_empty() {
                return Err(malformed("code is required for authorization_code grant"));
            }
            (request.write(|tx| exchange(tx, &client, &body)))
                .during("Error exchanging authorization code")?
        }
        kind @ "refresh_token" if is_allowed(kind) => {
            if body.refresh_token.is_empty() {
                return Err(malformed(
                    "refresh_token is required for refresh_token grant",
                ));
            }
            (
                refresh::redeem(request, &body.refresh_token, Some(client.id))?,
                None,
            )
        }
        kind => {
            let message = format!("Client is not allowed to use grant type: {kind}");
            return Err(Error::oauth("unsupported_grant_type", message));
        }
    };
    tokens.identify(request);
    Reply::json(&super::without_empty(json!({
        "access_token": tokens.access_token,
        "expires_in": tokens.expires_in,
        "id_token": id_token,
        "refresh_token": tokens.refresh_token,
        "token_type": tokens.token_type,
    })))
}

/// The client's id and secret, and the way that they came.
fn credentials(
    request: &Request,
    body: Option<&Body>,
) -> std::result::Result<(String, String, ClientAuth), &'static str> {
    let header = request.call.authorization.as_deref();
    if let Some(encoded) = header.and_then(|it| it.strip_prefix("Basic ")) {
        let pair = (STANDARD.decode(encoded)).map_err(|_| "invalid basic auth encoding")?;
        let pair = String::from_utf8_lossy(&pair);
        let (id, secret) = pair.split_once(':').ok_or("invalid basic auth format")?;
        return Ok((id.to_owned(), secret.to_owned(), ClientAuth::Basic));
    }
    let body = body.ok_or("failed to parse JSON body")?;
    let method = match (body.client_id.is_empty(), body.client_secret.is_empty()) {
        (true, _) => return Err("client_id is required"),
        (_, true) => ClientAuth::None,
        (_, false) => ClientAuth::Post,
    };
    Ok((body.client_id.clone(), body.client_secret.clone(), method))
}

fn authenticate(request: &Request, body: Option<&Body>) -> Result<OAuthClient> {
    let refusal = |message: &str| Error::invalid_credentials(message);
    let (id, secret, method) = credentials(request, body)
        .map_err(|fault| refusal(&format!("Invalid client credentials: {fault}")))?;
    if id.is_empty() {
        return Err(Error::oauth(
            "invalid_client",
            "Client authentication required",
        ));
    }
    let id = id
        .parse()
        .map_err(|_| refusal("Invalid client_id format"))?;
    let client = request.read(|tx| OAuthClient::by_id(tx, id))?;
    let client = client.ok_or_else(|| refusal("Invalid client credentials"))?;
    if method != client.token_endpoint_auth_method {
        Err(refusal(&format!(
            "invalid authentication method: client is registered for '{}' but '{}' was used",
            client.token_endpoint_auth_method.label(),
            method.label()
        )))
    } else if method == ClientAuth::None || super::hash_secret(&secret) == client.client_secret_hash
    {
        Ok(client)
    } else if secret.is_empty() {
        Err(refusal("confidential clients must provide client_secret"))
    } else {
        Err(refusal("invalid client credentials"))
    }
}

/// Spends a code. The second value is the ID token, if the scopes ask for one.
fn exchange(
    tx: &mut Transaction,
    client: &OAuthClient,
    body: &Body,
) -> Result<(Tokens, Option<String>)> {
    let refusal = |message| Error::oauth("invalid_grant", message);
    let unknown = || refusal("Invalid authorization code");
    let approved = "authorization_code = $1 and status = 'approved'";
    let authorization: Authorization =
        (tx.find(approved, &[(&body.code).into()])?).ok_or_else(unknown)?;
    if let Some(message) = fault(tx, &authorization, client, body) {
        return Err(refusal(message));
    }
    let user = User::by_id(tx, authorization.user_id.unwrap_or_default())?;
    let user = user.ok_or_else(|| refusal("User not found for authorization code"))?;
    if user.is_banned(tx.now()) {
        return Err(Error::oauth("access_denied", "User is banned"));
    }
    // While we waited for the user's lock, another request may have spent the code.
    let id = [authorization.id.into()];
    (tx.hold::<Authorization>("id = $1", &id)?).ok_or_else(unknown)?;
    let traits =
        json!({ "provider_type": "oauth_provider_authorization_code", "client_id": client.id });
    audit::record(tx, &user, Action::Login, traits)?;
    let delegation = Delegation {
        client_id: client.id,
        scopes: &authorization.scope,
    };
    let tokens = Tokens::start_for(tx, user, Method::AuthorizationCode, Some(delegation))?;
    tx.delete::<Authorization>("id = $1", &id)?;
    let id_token = super::has_scope(&authorization.scope, "openid")
        .then(|| openid::id_token(tx, &tokens.user, &authorization));
    Ok((tokens, id_token.transpose()?))
}

fn fault(
    tx: &Transaction,
    asked: &Authorization,
    client: &OAuthClient,
    body: &Body,
) -> Option<&'static str> {
    let differs = |given: &str, stored: &str| !given.is_empty() && given != stored;
    Some(if tx.now() > asked.expires_at {
        "Authorization code has expired"
    } else if asked.client_id != client.id {
        "Authorization code was not issued for this client"
    } else if differs(&body.resource, &asked.resource) {
        "Authorization code resource does not match the resource parameter"
    } else if differs(&body.redirect_uri, &asked.redirect_uri) {
        "Invalid redirect_uri"
    } else if body.code_verifier.is_empty() {
        "PKCE verification failed: code_verifier is required when PKCE challenge is present"
    } else if !proves_challenge(
        &asked.code_challenge,
        &asked.code_challenge_method,
        &body.code_verifier,
    ) {
        "PKCE verification failed: code challenge does not match previously saved code verifier"
    } else {
        return None;
    })
}
