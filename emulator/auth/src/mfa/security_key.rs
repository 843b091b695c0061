//! A WebAuthn credential as a second factor. Its first challenge registers the key.

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::model::{Challenge, Factor, User};
use crate::webauthn::{Assertion, Attestation, Ceremony, Credential, Fault, RelyingParty};

/// The `webauthn` member of a verification.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Answer {
    #[serde(rename = "type")]
    kind: String,
    credential_response: Json,
}

impl Answer {
    pub(super) fn check(answer: Option<Self>) -> Result<Self> {
        Err(Error::invalid(match answer {
            None => "WebAuthn config required",
            Some(it) if it.kind != "create" && it.kind != "request" => {
                "WebAuthn type must be create or request"
            }
            Some(it) if it.credential_response.is_null() => "credential_response required",
            Some(it) => return Ok(it),
        }))
    }
}

/// Any of these answers a challenge, whichever of the user's WebAuthn factors it is for.
fn credentials(user: &User) -> impl Iterator<Item = Credential> {
    let verified = user.factors.iter().filter(|factor| factor.is_verified());
    verified.filter_map(|factor| Credential::from_json(factor.web_authn_credential.as_ref()?))
}

/// Gives the state to store, and the `webauthn` member of the challenge's answer.
pub(super) fn begin(context: &Context, user: &User, factor: &Factor) -> Result<(Json, Json)> {
    let party = RelyingParty::of(context).map_err(Error::unexpected)?;
    let (kind, Ceremony { options, state }) = if factor.is_verified() {
        let allowed = credentials(user).map(|it| it.descriptor(&it.transports));
        let ceremony = party.begin_authentication(allowed.collect());
        ("request", ceremony.map_err(Error::unexpected)?)
    } else {
        let excluded = credentials(user).map(|it| it.descriptor(&json!(["usb", "nfc"])));
        let ceremony = party
            .begin_registration(user.id, (&user.email, &user.email), excluded.collect())
            .map_err(|fault| {
                Error::internal("Failed to generate WebAuthn registration data").noting(fault)
            })?;
        ("create", ceremony)
    };
    let shown = json!({ "type": kind, "credential_options": { "publicKey": options } });
    Ok((state, shown))
}

/// Checks the answer, spends the challenge, and keeps the key if it is new.
pub(super) fn finish(
    tx: &mut Transaction,
    user: &User,
    factor: &mut Factor,
    challenge: &Challenge,
    answer: Answer,
) -> Result<()> {
    let party = RelyingParty::of(tx.context).map_err(Error::unexpected)?;
    let state = challenge.web_authn_session_data.clone().unwrap_or_default();
    let unreadable = |fault| Error::invalid("Invalid credential_response").noting(fault);
    if answer.kind == "create" {
        let attestation = Attestation::parse(&answer.credential_response).map_err(unreadable)?;
        let credential =
            (party.finish_registration(&state, attestation)).map_err(Error::unexpected)?;
        if !factor.is_verified() {
            update!(
                tx,
                factor {
                    web_authn_credential: Some(credential.to_json()),
                    web_authn_aaguid: Some(credential.aaguid),
                }
            )?;
        }
    } else {
        let assertion = Assertion::parse(&answer.credential_response).map_err(unreadable)?;
        credentials(user)
            .find(|credential| credential.id == assertion.credential_id())
            .ok_or_else(|| Fault::from("the credential is not the user's"))
            .and_then(|it| party.finish_authentication(&state, &assertion, user.id, &it))
            .map_err(|fault| {
                Error::internal("Failed to validate WebAuthn MFA response").noting(fault)
            })?;
    }
    tx.delete::<Challenge>("id = $1", &[challenge.id.into()])?;
    let last = json!({
        "challenge": {
            "challenge_id": challenge.id,
            "factor_id": factor.id,
            "created_at": challenge.created_at,
            "ip_address": challenge.ip_address,
        },
        "type": answer.kind,
        "credential_response": answer.credential_response,
    });
    update!(
        tx,
        factor {
            last_webauthn_challenge_data: Some(last)
        }
    )
}
