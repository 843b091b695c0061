//! Who a bearer token stands for.

use std::sync::Arc;

use emulator_platform::{Claims, TokenError};
use uuid::Uuid;

use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::{Session, User};
use crate::request::Request;

/// A signed-in user.
pub(crate) struct Caller {
    pub claims: Arc<Claims>,
    pub user: User,
    /// Absent for a token that was signed by hand and names no session.
    pub session: Option<Session>,
}

impl Caller {
    /// Checks the token, and that its user and session still exist.
    pub(crate) fn load(tx: &mut Transaction, request: &Request) -> Result<Caller> {
        let claims = verified_claims(request)?;
        let subject = claims.subject().filter(|subject| !subject.is_empty());
        let subject = subject.ok_or_else(|| bad_jwt("invalid claim: missing sub claim"))?;
        let id = (subject.parse()).map_err(|_| {
            Error::bad_jwt("invalid claim: sub claim must be a UUID").with_status(400)
        })?;
        let user = User::by_id(tx, id)?.ok_or_else(|| {
            Error::user_not_found("User from sub claim in JWT does not exist").with_status(403)
        })?;
        let session = match claims
            .text("session_id")
            .filter(|id| !id.is_empty())
            .map(Uuid::parse_str)
        {
            Some(Err(_)) => return Err(bad_jwt("invalid claim: session_id claim must be a UUID")),
            Some(Ok(id)) if !id.is_nil() => Some(Session::by_id(tx, id)?.ok_or_else(|| {
                let message = "Session from session_id claim in JWT does not exist";
                Error::session_not_found(message)
            })?),
            _ => None,
        };
        if user.is_banned(tx.now()) {
            return Err(Error::banned());
        }
        Ok(Caller {
            claims,
            user,
            session,
        })
    }

    /// As [`Caller::load`], where an anonymous user is refused.
    pub(crate) fn load_permanent(tx: &mut Transaction, request: &Request) -> Result<Caller> {
        let caller = Self::load(tx, request)?;
        if caller
            .claims
            .map
            .get("is_anonymous")
            .is_some_and(|anonymous| anonymous == true)
        {
            let message = "Anonymous user not allowed to perform these actions";
            return Err(Error::no_authorization(message).with_status(403));
        }
        Ok(caller)
    }

    pub(crate) fn session_id(&self) -> Option<Uuid> {
        self.session.as_ref().map(|session| session.id)
    }
}

/// Lets only the service role through. A token of a session needs that session to be alive.
pub(crate) fn require_admin(request: &Request) -> Result<()> {
    let claims = verified_claims(request)?;
    let session = claims.text("session_id").filter(|id| !id.is_empty());
    if session.is_some_and(|id| Uuid::parse_str(id) != Ok(Uuid::nil())) {
        let session = request.read(|tx| Caller::load(tx, request))?.session;
        if session.is_some_and(|session| session.has_ended(request)) {
            let message = "Session is no longer valid";
            return Err(Error::session_expired(message).with_status(403));
        }
    }
    match claims.role() {
        Some("service_role") => Ok(()),
        _ => Err(Error::not_admin("User not allowed")),
    }
}

fn bad_jwt(message: impl Into<String>) -> Error {
    Error::bad_jwt(message)
}

fn verified_claims(request: &Request) -> Result<Arc<Claims>> {
    let token = request.call.bearer().filter(|token| !token.is_empty());
    let token = token
        .ok_or_else(|| Error::no_authorization("This endpoint requires a valid Bearer token"))?;
    let now = request.now().unix_seconds();
    let fault = match request.keys.verify_for_auth(token) {
        Ok(claims) if claims.has_expired(now) => {
            "token has invalid claims: token is expired".into()
        }
        Ok(claims) if claims.seconds("nbf").is_some_and(|start| now < start) => {
            "token has invalid claims: token is not valid yet".into()
        }
        Ok(claims) => return Ok(claims),
        Err(TokenError::Parts(_)) => {
            "token is malformed: token contains an invalid number of segments".into()
        }
        Err(TokenError::Malformed) => "token is malformed: could not decode it".into(),
        Err(TokenError::BadSignature) => "token signature is invalid: signature is invalid".into(),
        Err(TokenError::UnknownKey {
            algorithm,
            id: None,
        }) => {
            format!("token signature is invalid: signing method {algorithm} is invalid")
        }
        Err(TokenError::UnknownKey {
            algorithm,
            id: Some(id),
        }) => format!(
            "token is unverifiable: error while executing keyfunc: unrecognized JWT kid {id} for \
             algorithm {algorithm}"
        ),
    };
    Err(bad_jwt(format!(
        "invalid JWT: unable to parse or verify signature, {fault}"
    )))
}
