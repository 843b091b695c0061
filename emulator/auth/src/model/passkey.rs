//! `auth.webauthn_credentials`, which holds passkeys, and `auth.webauthn_challenges`.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value as Json;
use uuid::Uuid;

use super::{Record, Time};
use crate::context::Transaction;
use crate::error::{Error, Result};

record! {
    /// A passkey. It serializes as the API shows one.
    #[derive(Debug, Serialize)]
    struct Passkey in "auth.webauthn_credentials" {
        id: Uuid,
        #[serde(skip_serializing_if = "String::is_empty")]
        friendly_name: String,
        created_at: Time,
        #[serde(skip_serializing_if = "Option::is_none")]
        last_used_at: Option<Time>,
        #[serde(skip)]
        updated_at: Time,
        #[serde(skip)]
        user_id: Uuid,
        #[serde(skip)]
        credential_id: Vec<u8>,
        #[serde(skip)]
        public_key: Vec<u8>,
        #[serde(skip)]
        attestation_type: String,
        #[serde(skip)]
        aaguid: Option<Uuid>,
        #[serde(skip)]
        sign_count: i64,
        #[serde(skip)]
        transports: Json,
        #[serde(skip)]
        backup_eligible: bool,
        #[serde(skip)]
        backed_up: bool,
    }
}

impl Passkey {
    /// The user's passkeys, oldest first.
    pub(crate) fn of_user(tx: &mut Transaction, user_id: Uuid) -> Result<Vec<Passkey>> {
        tx.all("user_id = $1 order by created_at", &[user_id.into()])
    }

    /// The user's passkey that a route's path names.
    pub(crate) fn named_in_path(tx: &mut Transaction, user_id: Uuid, id: &str) -> Result<Passkey> {
        let not_found = || Error::invalid("Passkey not found").with_status(404);
        let id: Uuid = id.parse().map_err(|_| not_found())?;
        tx.find("id = $1 and user_id = $2", &[id.into(), user_id.into()])?
            .ok_or_else(not_found)
    }
}

labels! {
    enum CeremonyKind {
        Registration = "registration",
        Authentication = "authentication",
    }
}

record! {
    #[derive(Debug)]
    struct PasskeyChallenge in "auth.webauthn_challenges" {
        id: Uuid,
        user_id: Option<Uuid>,
        challenge_type: CeremonyKind,
        session_data: Json,
        created_at: Time,
        expires_at: Time,
    }
}

impl PasskeyChallenge {
    pub(crate) const LIFETIME: Duration = Duration::from_secs(300);

    /// Deletes the challenge and gives it. Of requests that ask at once, one gets it.
    pub(crate) fn consume(
        tx: &mut Transaction,
        id: Uuid,
        kind: CeremonyKind,
        user_id: Option<Uuid>,
    ) -> Result<Option<Self>> {
        let sql = format!(
            "delete from {}
             where id = $1 and challenge_type = $2 and user_id is not distinct from $3
             returning {}",
            Self::TABLE,
            Self::SELECTED
        );
        let outcome = tx.query(&sql, &[id.into(), kind.label().into(), user_id.into()])?;
        outcome.rows.first().map(|row| Self::read(row)).transpose()
    }
}
