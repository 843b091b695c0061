//! Whom a request's SQL runs as.

use std::sync::Arc;

use emulator_engine::{Identity, Session};
use emulator_platform::{Call, Claims, TokenError};
use emulator_types::Value;
use serde_json::{Map, Value as Json};

use crate::error::{Error, Result};
use crate::request::Request;

/// The holder of a good token.
#[derive(Clone)]
pub(crate) struct Caller {
    pub identity: Identity,
    /// The token's `sub`, which owns what the caller makes.
    pub owner: Option<String>,
    pub is_service: bool,
}

impl Caller {
    /// Checks the request's token. `operation` is what `storage.operation()` tells policies.
    pub(crate) fn of(request: &Request, operation: &'static str) -> Result<Caller> {
        let call = &request.call;
        let token = call.bearer().or(call.authorization.as_deref());
        let token = token.ok_or_else(|| {
            Error::malformed("headers must have required property 'authorization'")
        })?;
        Self::holding(request, token, operation)
    }

    /// As [`Self::of`], for a token that came another way.
    pub(crate) fn holding(
        request: &Request,
        token: &str,
        operation: &'static str,
    ) -> Result<Caller> {
        let claims = verify(&request.call, token).map_err(Error::denied)?;
        let identity = acting_as(request, claims.role().unwrap_or("anon"), &claims.json)
            .with("request.jwt", token)
            .with(
                "request.jwt.claim.sub",
                claims.subject().unwrap_or_default(),
            )
            .with("storage.operation", operation);
        Ok(Caller {
            identity,
            owner: claims.subject().map(str::to_owned),
            is_service: claims.role() == Some("service_role"),
        })
    }
}

/// Full rights, which upstream gets by acting as the service role.
pub(crate) fn service(request: &Request) -> Identity {
    acting_as(request, "service_role", r#"{"role":"service_role"}"#)
}

/// Runs part of a caller's transaction with full rights.
pub(crate) fn as_service<T>(
    session: &mut Session,
    work: impl FnOnce(&mut Session) -> Result<T>,
) -> Result<T> {
    let caller = session.query("select current_user::text", &[])?;
    let caller = caller.value().and_then(Value::as_text).unwrap_or("anon");
    session.set_role("service_role", true)?;
    let result = work(session)?;
    session.set_role(caller, true)?;
    Ok(result)
}

fn acting_as(request: &Request, role: &str, claims: &str) -> Identity {
    let headers = request.http.headers().iter();
    let headers: Map<String, Json> = headers
        .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())))
        .collect();
    Identity::new("supabase_storage_admin")
        .acting_as(role)
        .with("statement_timeout", "30s")
        .with("search_path", "storage, public, extensions")
        .with("request.jwt.claim.role", role)
        .with("request.jwt.claims", claims)
        .with("request.headers", Json::Object(headers).to_string())
        .with("request.method", request.http.method().as_str())
        .with("request.path", request.call.path.clone())
        .with("storage.allow_delete_query", "true")
}

/// A token's claims, or why it is refused, in the words of upstream's JWT library.
pub(crate) fn verify(call: &Call, token: &str) -> std::result::Result<Arc<Claims>, &'static str> {
    let now = call.sandbox.clock.unix_seconds();
    match call.keys.verify(token) {
        Ok(claims) if claims.has_expired(now) => Err("\"exp\" claim timestamp check failed"),
        Ok(claims) if claims.seconds("nbf").is_some_and(|start| now < start) => {
            Err("\"nbf\" claim timestamp check failed")
        }
        Ok(claims) => Ok(claims),
        Err(TokenError::Parts(_) | TokenError::Malformed) => Err("Invalid Compact JWS"),
        Err(_) => Err("signature verification failed"),
    }
}
