//! `POST /factors/{id}/verify`: a right code raises the session to aal2.

use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use super::totp;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::hooks;
use crate::message::mail::{self, Wording};
use crate::model::audit::{self, Action};
use crate::model::{
    Challenge, Factor, FactorKind, FactorStatus, Method, RefreshToken, Session, User,
};
use crate::reply::Reply;
use crate::request::Request;
use crate::tokens::Tokens;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    challenge_id: Uuid,
    code: String,
}

pub(crate) fn verify(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let (mut user, session) = super::signed_in(tx, request)?;
        let mut factor = Factor::named_in_path(&user, id)?;
        let body: Body = request.json()?;
        if body.code.is_empty() {
            return Err(Error::invalid("Code needs to be non-empty"));
        }
        let kind = factor.factor_type;
        super::check_verify_enabled(tx, kind)?;
        let challenge = open_challenge(tx, &factor, body.challenge_id)?;
        check_code(tx, &factor, &challenge, &body.code)?;

        let traits =
            json!({ "factor_id": factor.id, "challenge_id": challenge.id, "factor_type": kind });
        audit::record(tx, &user, Action::VerificationAttempted, traits)?;
        challenge.close(tx)?;
        if !factor.is_verified() {
            update!(
                tx,
                factor {
                    status: FactorStatus::Verified
                }
            )?;
            mail::notify(
                tx,
                &user,
                &user.email,
                &Wording::FACTOR_ENROLLED,
                Some(("FactorType", kind.label())),
            )?;
        }
        user.reload(tx)?;
        let user_id = user.id;
        let tokens = raise_session(tx, user, session, Some(&factor))?;
        tx.delete::<Session>("user_id = $1 and aal = 'aal1'", &[user_id.into()])?;
        let unverified = "user_id = $1 and status = 'unverified' and factor_type = $2";
        tx.delete::<Factor>(unverified, &[user_id.into(), kind.label().into()])?;
        Reply::json(&tokens)
    })
}

fn open_challenge(tx: &mut Transaction, factor: &Factor, id: Uuid) -> Result<Challenge> {
    let challenge =
        tx.find::<Challenge>("id = $1 and factor_id = $2", &[id.into(), factor.id.into()])?;
    let (code, message) = match challenge {
        None => (
            "mfa_factor_not_found",
            "MFA factor with the provided challenge ID not found".into(),
        ),
        // Upstream has one error for a used challenge and for one from another address.
        Some(challenge) if challenge.verified_at.is_some() => (
            "mfa_ip_address_mismatch",
            "Challenge and verify IP addresses mismatch.".into(),
        ),
        Some(challenge) if tx.now() > challenge.created_at + Challenge::LIFETIME => (
            "mfa_challenge_expired",
            format!(
                "MFA challenge {id} has expired, verify against another challenge or create a new challenge."
            ),
        ),
        Some(challenge) => return Ok(challenge),
    };
    Err(Error::new(422, code, message))
}

fn check_code(
    tx: &mut Transaction,
    factor: &Factor,
    challenge: &Challenge,
    code: &str,
) -> Result<()> {
    let (valid, message) = match factor.factor_type {
        FactorKind::Phone => (
            *challenge.otp_code == *code,
            "Invalid MFA Phone code entered",
        ),
        _ => (
            totp::accepts(&factor.secret, code, tx.now().unix_seconds()),
            "Invalid TOTP code entered",
        ),
    };
    hooks::mfa_attempt(tx, factor, valid)?;
    valid
        .then_some(())
        .ok_or_else(|| Error::new(422, "mfa_verification_failed", message).keeping_changes())
}

/// Marks the session aal2 and gives new tokens for it. With no factor, it counts as TOTP.
pub(crate) fn raise_session(
    tx: &mut Transaction,
    mut user: User,
    mut session: Session,
    factor: Option<&Factor>,
) -> Result<Tokens> {
    let method = factor.map_or(Method::Totp, Factor::method);
    session.add_method(tx, method)?;
    let refresh_token = match RefreshToken::live(tx, session.id)? {
        Some(mut live) => live.rotate(tx, &mut user, session.id)?,
        None => {
            return Err(Error::unexpected(
                "the session's refresh tokens have been revoked",
            ));
        }
    };
    update!(
        tx,
        session {
            aal: "aal2".into(),
            factor_id: factor.map(|factor| factor.id)
        }
    )?;
    Tokens::sign(tx, user, session, method, refresh_token)
}
