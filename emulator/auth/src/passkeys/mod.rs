//! Passkeys: WebAuthn credentials that sign a user in by themselves.

pub(crate) mod manage;
mod names;
pub(crate) mod register;
pub(crate) mod sign_in;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use uuid::Uuid;

use crate::caller::Caller;
use crate::context::{Context, Transaction};
use crate::error::{During, Error, Result};
use crate::model::{CeremonyKind, Passkey, PasskeyChallenge, Session};
use crate::reply::Reply;
use crate::request::Request;
use crate::webauthn::{Ceremony, Credential, Fault, RelyingParty};

/// The body of either `verify` route.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    challenge_id: String,
    credential: Json,
}

fn relying_party(context: &Context) -> Result<RelyingParty<'_>> {
    RelyingParty::of(context)
        .map_err(|fault| Error::internal("Failed to initialize WebAuthn").noting(fault))
}

/// Stores a ceremony's challenge, and answers with its options.
fn offer(
    tx: &mut Transaction,
    kind: CeremonyKind,
    user_id: Option<Uuid>,
    ceremony: Ceremony,
) -> Result<Reply> {
    let now = tx.now();
    let challenge = PasskeyChallenge {
        id: Uuid::new_v4(),
        user_id,
        challenge_type: kind,
        session_data: ceremony.state,
        created_at: now,
        expires_at: now + PasskeyChallenge::LIFETIME,
    };
    tx.insert(&challenge)
        .during("Database error storing challenge")?;
    Reply::json(&json!({
        "challenge_id": challenge.id,
        "options": ceremony.options,
        "expires_at": challenge.expires_at.unix_seconds(),
    }))
}

/// Gives the ceremony's state and the browser's answer. The challenge is spent in a transaction
/// of its own, so a wrong answer spends it too.
fn spend_challenge(
    request: &Request,
    kind: CeremonyKind,
    user_id: Option<Uuid>,
) -> Result<(Json, Json)> {
    let answer: Answer = request.json()?;
    if answer.challenge_id.is_empty() {
        return Err(Error::invalid("challenge_id is required"));
    } else if answer.credential.is_null() {
        return Err(Error::invalid("credential is required"));
    }
    let id = (answer.challenge_id.parse())
        .map_err(|_| Error::invalid("challenge_id must be a valid UUID"))?;
    let challenge = request
        .write(|tx| PasskeyChallenge::consume(tx, id, kind, user_id))?
        .ok_or_else(|| {
            Error::webauthn_challenge_not_found("Challenge not found or already used")
        })?;
    if request.now() > challenge.expires_at {
        return Err(Error::webauthn_challenge_expired("Challenge has expired"));
    }
    Ok((challenge.session_data, answer.credential))
}

fn unreadable(fault: Fault) -> Error {
    Error::webauthn_verification_failed("Invalid credential response").noting(fault)
}

fn unproven(fault: Fault) -> Error {
    let message = "Credential verification failed";
    Error::webauthn_verification_failed(message).noting(fault)
}

/// A user with a second factor must have passed it, to add or remove a passkey.
fn check_assurance(caller: &Caller) -> Result<()> {
    if caller.user.has_verified_factor() && !caller.session.as_ref().is_some_and(Session::is_aal2) {
        let message = "AAL2 session is required to manage passkeys when MFA is enabled";
        return Err(Error::insufficient_aal(message));
    }
    Ok(())
}

/// What a ceremony needs of a stored passkey.
fn credential(passkey: &Passkey) -> Credential {
    Credential {
        id: passkey.credential_id.clone(),
        public_key: passkey.public_key.clone(),
        backup_eligible: passkey.backup_eligible,
        ..Credential::default()
    }
}
