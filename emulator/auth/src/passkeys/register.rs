//! `POST /passkeys/registration/options` and `/verify`: a signed-in user adds a passkey.

use serde_json::{Value as Json, json};
use uuid::Uuid;

use super::names;
use crate::caller::Caller;
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::model::audit::{self, Action};
use crate::model::{CeremonyKind, Passkey, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::webauthn::Attestation;

const MOST_PASSKEYS: usize = 10;

pub(crate) fn options(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let user = registrant(tx, request)?;
        let existing = passkeys_with_room(tx, &user)?;
        let excluded = (existing.iter()).map(|it| super::credential(it).descriptor(&Json::Null));
        let name = user.account_name();
        let names = (name, user.metadata_text(&["name"]).unwrap_or(name));
        let mut ceremony = super::relying_party(request)?
            .begin_registration(user.id, names, excluded.collect())
            .map_err(|fault| {
                Error::internal("Failed to generate WebAuthn registration options").noting(fault)
            })?;
        ceremony.options["authenticatorSelection"] =
            json!({ "residentKey": "required", "userVerification": "preferred" });
        ceremony.options["attestation"] = "none".into();
        super::offer(tx, CeremonyKind::Registration, Some(user.id), ceremony)
    })
}

pub(crate) fn verify(request: &Request) -> Result<Reply> {
    let user_id = request.read(|tx| registrant(tx, request))?.id;
    let (state, answer) =
        super::spend_challenge(request, CeremonyKind::Registration, Some(user_id))?;
    let attestation = Attestation::parse(&answer).map_err(super::unreadable)?;
    let credential = super::relying_party(request)?
        .finish_registration(&state, attestation)
        .map_err(super::unproven)?;
    let passkey = Passkey {
        id: Uuid::new_v4(),
        friendly_name: names::of_model(credential.aaguid).to_owned(),
        created_at: request.now(),
        last_used_at: None,
        updated_at: request.now(),
        user_id,
        credential_id: credential.id,
        public_key: credential.public_key,
        attestation_type: credential.attestation_type,
        aaguid: Some(credential.aaguid),
        sign_count: credential.sign_count.into(),
        transports: match credential.transports {
            Json::Null => json!([]),
            transports => transports,
        },
        backup_eligible: credential.backup_eligible,
        backed_up: credential.backed_up,
    };
    request
        .write(|tx| store(tx, request, &passkey))
        .during("Database error creating passkey")?;
    Reply::json(&passkey)
}

fn store(tx: &mut Transaction, request: &Request, passkey: &Passkey) -> Result<()> {
    let user = registrant(tx, request)?;
    passkeys_with_room(tx, &user)?;
    tx.insert(passkey).map_err(|error| {
        if !error.is_duplicate() {
            return error;
        }
        let message = "This credential is already registered";
        Error::webauthn_credential_exists(message)
    })?;
    let traits = json!({ "passkey_id": passkey.id });
    audit::record_with_address(tx, &user, Action::PasskeyCreated, traits)
}

/// The caller, if they may add a passkey.
fn registrant(tx: &mut Transaction, request: &Request) -> Result<User> {
    let caller = Caller::load_permanent(tx, request)?;
    if caller.user.is_sso_user {
        let message = "SSO users cannot register passkeys";
        return Err(Error::invalid(message).with_status(422));
    }
    super::check_assurance(&caller)?;
    Ok(caller.user)
}

fn passkeys_with_room(tx: &mut Transaction, user: &User) -> Result<Vec<Passkey>> {
    let passkeys = Passkey::of_user(tx, user.id)?;
    if passkeys.len() >= MOST_PASSKEYS {
        let message = "Maximum number of passkeys reached";
        return Err(Error::too_many_passkeys(message));
    }
    Ok(passkeys)
}
