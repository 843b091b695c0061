//! Who is asking: the token, its role, and what SQL may read of the request.

use std::sync::Arc;

use actix_web::HttpRequest;
use actix_web::http::header::{AUTHORIZATION, COOKIE};
use emulator_engine::Identity;
use emulator_platform::{Call, Claims, TokenError};
use emulator_types::write_json_string;
use serde_json::Value as Json;

use crate::error::{RestError, Result};
use crate::schema::{LOGIN_ROLE, Settings};

/// How far a token's times may be off.
const LEEWAY_SECONDS: i64 = 30;

/// Room for a browser's headers, with a token.
const USUAL_HEADERS_LENGTH: usize = 2048;

pub struct Caller {
    role: Arc<str>,
    /// JSON, always with a `role`.
    claims: Arc<str>,
    anonymous: bool,
}

impl Caller {
    pub fn authenticate(call: &Call, settings: &Settings) -> Result<Self> {
        let claims = call.bearer().map(|token| verify(call, token)).transpose()?;
        let named = claims
            .as_ref()
            .and_then(|claims| Some((claims.map.get("role")?, claims)));
        let (role, claims): (Arc<str>, Arc<str>) = match named {
            Some((Json::String(role), claims)) => {
                (role.as_str().into(), claims.json.as_str().into())
            }
            Some((other, claims)) => (other.to_string().into(), claims.json.as_str().into()),
            None if settings.anonymous_role.is_empty() => return Err(RestError::TokenRequired),
            None => {
                let mut map = claims.map(|claims| claims.map.clone()).unwrap_or_default();
                map.insert("role".into(), settings.anonymous_role.as_str().into());
                (
                    settings.anonymous_role.as_str().into(),
                    Json::from(map).to_string().into(),
                )
            }
        };
        Ok(Self {
            anonymous: *role == settings.anonymous_role,
            role,
            claims,
        })
    }

    pub fn identity(
        &self,
        call: &Call,
        http: &HttpRequest,
        schema: &str,
        settings: &Settings,
    ) -> Identity {
        let headers = (http.headers().iter())
            .filter(|(name, _)| *name != COOKIE && *name != AUTHORIZATION)
            .filter_map(|(name, value)| {
                Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?))
            })
            .chain(
                call.authorization
                    .as_deref()
                    .map(|value| ("authorization", value)),
            );
        let cookies = (http.headers().get_all(COOKIE))
            .filter_map(|value| value.to_str().ok())
            .flat_map(|list| list.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='));
        Identity::new(LOGIN_ROLE)
            .acting_as(self.role.clone())
            .with("search_path", settings.search_path(schema))
            .with("request.jwt.claims", self.claims.clone())
            .with("request.method", http.method().as_str())
            .with("request.path", call.path.clone())
            .with("request.headers", json_object(headers))
            .with("request.cookies", json_object(cookies))
    }

    /// Marks a database error as this caller's, which decides between 401 and 403.
    pub fn blame(&self, error: RestError) -> RestError {
        match error {
            RestError::Database(error) if self.anonymous => RestError::AnonymousDatabase(error),
            other => other,
        }
    }
}

fn json_object<'a>(members: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut json = String::with_capacity(USUAL_HEADERS_LENGTH);
    json.push('{');
    for (name, value) in members {
        if json.len() > 1 {
            json.push(',');
        }
        write_json_string(name, &mut json);
        json.push(':');
        write_json_string(value, &mut json);
    }
    json + "}"
}

fn verify(call: &Call, token: &str) -> Result<Arc<Claims>> {
    const NO_KEY: &str = "No suitable key or wrong key type";
    let claims = call.keys.verify_for_rest(token).map_err(|error| {
        let (message, details) = match error {
            _ if token.is_empty() => ("Empty JWT is sent in Authorization header".into(), None),
            TokenError::Parts(count) => (format!("Expected 3 parts in JWT; got {count}"), None),
            TokenError::Malformed => ("JWT cryptographic operation failed".into(), None),
            TokenError::UnknownKey { .. } => (
                NO_KEY.into(),
                Some("No suitable key was found to decode the JWT".into()),
            ),
            TokenError::BadSignature => (
                NO_KEY.into(),
                Some("None of the keys was able to decode the JWT".into()),
            ),
        };
        RestError::Token { message, details }
    })?;
    let time = |name, not_a_number| match claims.map.get(name) {
        None | Some(Json::Null | Json::Number(_)) => Ok(claims.seconds(name)),
        Some(_) => Err(RestError::Claims(not_a_number)),
    };
    let now = call.sandbox.clock.unix_seconds();
    let is_past = |seconds| seconds < now - LEEWAY_SECONDS;
    let is_future = |seconds| seconds > now + LEEWAY_SECONDS;
    if time("exp", "The JWT 'exp' claim must be a number")?.is_some_and(is_past) {
        Err(RestError::Claims("JWT expired"))
    } else if time("nbf", "The JWT 'nbf' claim must be a number")?.is_some_and(is_future) {
        Err(RestError::Claims("JWT not yet valid"))
    } else if time("iat", "The JWT 'iat' claim must be a number")?.is_some_and(is_future) {
        Err(RestError::Claims("JWT issued at future"))
    } else {
        Ok(claims)
    }
}
