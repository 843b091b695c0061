//! Who is asking: the token and its role.

use std::sync::Arc;

use actix_web::HttpRequest;
use emulator_engine::Identity;
use emulator_platform::{Call, Claims, TokenError};
use serde_json::Value as Json;

use crate::error::{RestError, Result};
use crate::request_settings::RequestSettings;
use crate::schema::{LOGIN_ROLE, Settings};

/// How far a token's times may be off.
const LEEWAY_SECONDS: i64 = 30;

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
            .and_then(|claims| Some((claims.get("role")?, claims)));
        let (role, claims): (Arc<str>, Arc<str>) = match named {
            Some((Json::String(role), claims)) => {
                call.identify(role, claims.subject());
                (role.as_str().into(), claims.json.clone())
            }
            Some((other, claims)) => (other.to_string().into(), claims.json.clone()),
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
        let request = RequestSettings::new(call, http, self.claims.clone());
        Identity {
            login: LOGIN_ROLE.into(),
            role: self.role.clone(),
            settings: vec![("search_path", settings.search_path(schema))],
            lazy: Some(Arc::new(request)),
        }
    }

    /// Marks a database error as this caller's, which decides between 401 and 403.
    pub fn blame(&self, error: RestError) -> RestError {
        match error {
            RestError::Database(error) if self.anonymous => RestError::AnonymousDatabase(error),
            other => other,
        }
    }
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
    let time = |name, not_a_number| match claims.get(name) {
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
