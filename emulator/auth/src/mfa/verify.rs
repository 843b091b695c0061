//! `POST /factors/{id}/verify`: a right answer raises the session to aal2.

use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use super::{security_key, totp};
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::hooks;
use crate::message::mail::Wording;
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
    webauthn: Option<security_key::Answer>,
}

pub(crate) fn verify(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let (user, session) = super::signed_in(tx, request)?;
        let mut factor = Factor::named_in_path(&user, id)?;
        let challenge = check_answer(tx, &user, &mut factor, request.json()?)?;
        let kind = factor.factor_type;
        let traits =
            json!({ "factor_id": factor.id, "challenge_id": challenge.id, "factor_type": kind });
        audit::record(tx, &user, Action::VerificationAttempted, traits)?;
        if !factor.is_verified() {
            update!(
                tx,
                factor {
                    status: FactorStatus::Verified
                }
            )?;
            super::notify(tx, &user, &factor, &Wording::FACTOR_ENROLLED)?;
        }
        let tokens = pass(tx, user, session, &factor)?;
        let unverified = "user_id = $1 and status = 'unverified' and factor_type = $2";
        tx.delete::<Factor>(unverified, &[factor.user_id.into(), kind.label().into()])?;
        Reply::json(&tokens)
    })
}

/// Spends the challenge that the body answers, if the answer is right.
fn check_answer(
    tx: &mut Transaction,
    user: &User,
    factor: &mut Factor,
    body: Body,
) -> Result<Challenge> {
    let kind = factor.factor_type;
    if kind == FactorKind::WebAuthn {
        // On this route, upstream answers with the error code for disabled enrolment.
        super::check_verify_enabled(tx, kind)
            .map_err(|it| Error::mfa_webauthn_enroll_not_enabled(it.message).with(it.detail))?;
        let answer = security_key::Answer::check(body.webauthn)?;
        let challenge = open_challenge(tx, factor, body.challenge_id)?;
        security_key::finish(tx, user, factor, &challenge, answer)?;
        return Ok(challenge);
    } else if body.code.is_empty() {
        return Err(Error::invalid("Code needs to be non-empty"));
    } else if kind == FactorKind::RecoveryCode {
        return Err(super::unknown_kind());
    }
    super::check_verify_enabled(tx, kind)?;
    let challenge = open_challenge(tx, factor, body.challenge_id)?;
    check_code(tx, factor, &challenge, &body.code)?;
    challenge.close(tx)?;
    Ok(challenge)
}

/// Raises the session that has passed a factor, and ends the user's sessions that have not.
pub(super) fn pass(
    tx: &mut Transaction,
    mut user: User,
    session: Session,
    factor: &Factor,
) -> Result<Tokens> {
    user.reload(tx)?;
    let tokens = raise_session(tx, user, session, Some(factor))?;
    tx.delete::<Session>("user_id = $1 and aal = 'aal1'", &[factor.user_id.into()])?;
    Ok(tokens)
}

fn open_challenge(tx: &mut Transaction, factor: &Factor, id: Uuid) -> Result<Challenge> {
    let challenge: Challenge = tx
        .find("id = $1 and factor_id = $2", &[id.into(), factor.id.into()])?
        .ok_or_else(|| {
            Error::mfa_factor_not_found("MFA factor with the provided challenge ID not found")
                .with_status(422)
        })?;
    // Upstream has one error for a used challenge and for one from another address.
    let mismatch = || Error::mfa_ip_address_mismatch("Challenge and verify IP addresses mismatch.");
    if challenge.verified_at.is_some() {
        Err(mismatch().noting("the challenge has been used"))
    } else if !tx.client.is_at(challenge.ip_address) {
        Err(mismatch().noting(format!("the challenge came from {}", challenge.ip_address)))
    } else if tx.now() > challenge.created_at + Challenge::LIFETIME {
        tx.delete::<Challenge>("id = $1", &[id.into()])?;
        let message = format!(
            "MFA challenge {id} has expired, verify against another challenge or create a new \
             challenge."
        );
        Err(Error::mfa_challenge_expired(message).keeping_changes())
    } else {
        Ok(challenge)
    }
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
        .ok_or_else(|| Error::mfa_verification_failed(message).keeping_changes())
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
