//! `POST /token?grant_type=refresh_token`: rotation, reuse detection and session limits.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value as Json;
use uuid::Uuid;

use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::model::audit::{self, Action};
use crate::model::{Method, RefreshToken, Session, User};
use crate::request::Request;
use crate::tokens::Tokens;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    refresh_token: String,
}

pub(crate) fn grant(request: &Request) -> Result<Tokens> {
    let text = request.json::<Body>()?.refresh_token;
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    if text.len() != RefreshToken::LENGTH || !text.bytes().all(is_allowed) {
        return Err(Error::invalid("Refresh token is not valid"));
    }
    redeem(request, &text, None)
}

/// Trades a refresh token. `client` is the OAuth client that has proven itself, if any.
pub(crate) fn redeem(request: &Request, text: &str, client: Option<Uuid>) -> Result<Tokens> {
    request.write(|tx| {
        let (mut token, mut user, session) = load_patiently(tx, text)?;
        check_limits(tx, &session, &token)?;
        check_client(&session, client)?;
        let repeated = if token.revoked {
            check_reuse(tx, &session, &token)?
        } else {
            None
        };
        audit::record(tx, &user, Action::TokenRefreshed, Json::Null)?;
        let refresh_token = match repeated {
            Some(live) => live,
            None => token.rotate(tx, &mut user, session.id)?,
        };
        session.record_refresh(tx)?;
        Tokens::sign(tx, user, session, Method::TokenRefresh, refresh_token)
    })
}

/// Upstream tries for a token's locks for five seconds.
fn load_patiently(tx: &mut Transaction, text: &str) -> Result<(RefreshToken, User, Session)> {
    let before = tx.session.setting("lock_timeout");
    tx.session.set_config("lock_timeout", "5s", true)?;
    let loaded = load(tx, text).map_err(|error| {
        if !error.is_lock_refusal() {
            return error;
        }
        let message =
            "Too many concurrent token refresh requests on the same session or refresh token";
        Error::conflict(message).with(error.detail)
    })?;
    tx.session
        .set_config("lock_timeout", before.as_deref().unwrap_or("0"), true)?;
    Ok(loaded)
}

fn load(tx: &mut Transaction, text: &str) -> Result<(RefreshToken, User, Session)> {
    let not_found =
        || Error::refresh_token_not_found("Invalid Refresh Token: Refresh Token Not Found");
    let seen: RefreshToken = tx
        .find("token = $1", &[text.into()])?
        .ok_or_else(not_found)?;
    let user_id = seen.user_id.parse().map_err(|_| not_found())?;
    let user = User::by_id(tx, user_id)?.ok_or_else(not_found)?;
    if user.is_banned(tx.now()) {
        return Err(Error::user_banned("Invalid Refresh Token: User Banned").with_status(400));
    }
    let session = Session::by_id(tx, seen.session_id.unwrap_or_default())?;
    // While we waited for the user's lock, another request may have rotated the token, or signed
    // out.
    let token = tx
        .hold("id = $1", &[seen.id.into()])?
        .ok_or_else(not_found)?;
    let session = session.ok_or_else(|| {
        Error::session_not_found("Invalid Refresh Token: No Valid Session Found").with_status(400)
    })?;
    Ok((token, user, session))
}

fn check_limits(context: &Context, session: &Session, token: &RefreshToken) -> Result<()> {
    let (limits, now) = (&context.settings().sessions, context.now());
    let last_active = session
        .refreshed_at
        .unwrap_or(token.updated_at.max(session.created_at));
    if session.has_ended(context) {
        Err(Error::session_expired(
            "Invalid Refresh Token: Session Expired",
        ))
    } else if limits
        .inactivity_timeout
        .is_some_and(|timeout| now > last_active + timeout)
    {
        Err(Error::session_expired(
            "Invalid Refresh Token: Session Expired (Inactivity)",
        ))
    } else {
        Ok(())
    }
}

fn check_client(session: &Session, client: Option<Uuid>) -> Result<()> {
    let message = match (session.oauth_client_id, client) {
        (own, given) if own == given => return Ok(()),
        (None, _) => "Client authentication not allowed for non-OAuth session",
        (_, None) => "Client authentication required for OAuth session",
        _ => "Client does not match the session's OAuth client",
    };
    Err(Error::oauth("invalid_client", message))
}

/// Decides on a token that has been used before. The live token's parent gets the live token, as
/// its client may have missed the answer. An older one may rotate again for a short while; after
/// that it counts as stolen.
fn check_reuse(
    tx: &mut Transaction,
    session: &Session,
    token: &RefreshToken,
) -> Result<Option<String>> {
    let live = RefreshToken::live(tx, session.id)?;
    if let Some(live) = live.filter(|live| *live.parent == token.token) {
        return Ok(Some(live.token));
    }
    let interval = Duration::from_secs(tx.settings().refresh_token_reuse_interval.unsigned_abs());
    if tx.now() <= token.updated_at + interval {
        return Ok(None);
    }
    if tx.settings().enable_refresh_token_rotation {
        RefreshToken::revoke_all(tx, session.id)?;
    }
    Err(Error::refresh_token_already_used("Invalid Refresh Token: Already Used").keeping_changes())
}
