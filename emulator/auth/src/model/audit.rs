//! `auth.audit_log_entries`: who did what.

use serde::Serialize;
use serde_json::{Value as Json, json};
use uuid::Uuid;

use super::{Identity, Metadata, Time, User};
use crate::context::Transaction;
use crate::error::Result;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Action {
    Login,
    Logout,
    InviteAccepted,
    UserSignedup,
    UserInvited,
    UserDeleted,
    TokenRevoked,
    TokenRefreshed,
    UserModified,
    UserRecoveryRequested,
    UserReauthenticateRequested,
    UserConfirmationRequested,
    UserRepeatedSignup,
    UserUpdatedPassword,
    IdentityLinked,
    IdentityUnlinked,
    FactorInProgress,
    FactorUnenrolled,
    FactorDeleted,
    FactorUpdated,
    ChallengeCreated,
    VerificationAttempted,
}

impl Action {
    fn log_type(self) -> &'static str {
        use Action::*;
        match self {
            Login | Logout | InviteAccepted => "account",
            UserSignedup | UserInvited | UserDeleted => "team",
            TokenRevoked | TokenRefreshed => "token",
            FactorInProgress
            | FactorUnenrolled
            | FactorDeleted
            | FactorUpdated
            | ChallengeCreated
            | VerificationAttempted => "factor",
            _ => "user",
        }
    }
}

record! {
    #[derive(Debug, Serialize)]
    struct Entry in "auth.audit_log_entries" {
        id: Uuid,
        payload: Metadata,
        created_at: Time,
        ip_address: String,
        #[serde(skip)]
        instance_id: Uuid,
    }
}

/// Logs what `actor` did. `traits` is an object of details, or null.
pub(crate) fn record(
    tx: &mut Transaction,
    actor: &User,
    action: Action,
    traits: Json,
) -> Result<()> {
    let username = if actor.phone.is_present() {
        &actor.phone
    } else {
        &actor.email
    };
    let mut payload = Metadata::default();
    payload.merge(&Metadata::of(json!({
        "action": action,
        "actor_id": actor.id,
        "actor_name": actor.raw_user_meta_data.get("full_name"),
        "actor_username": username,
        "actor_via_sso": actor.is_sso_user,
        "log_type": action.log_type(),
        "traits": traits,
    })));
    // Upstream fills in the address for factors alone.
    let address = (action.log_type() == "factor").then(|| tx.client.address.clone());
    tx.insert(&Entry {
        id: Uuid::new_v4(),
        payload,
        created_at: tx.now(),
        ip_address: address.unwrap_or_default(),
        instance_id: Uuid::nil(),
    })
}

/// Logs what the holder of the service key did to `subject`.
pub(crate) fn record_admin(tx: &mut Transaction, subject: &User, action: Action) -> Result<()> {
    let admin = User {
        email: "service_role".into(),
        ..User::default()
    };
    let traits =
        json!({ "user_email": subject.email, "user_id": subject.id, "user_phone": subject.phone });
    record(tx, &admin, action, traits)
}

/// Logs that a user linked or unlinked an identity.
pub(crate) fn record_identity(
    tx: &mut Transaction,
    user: &User,
    action: Action,
    identity: &Identity,
) -> Result<()> {
    let traits = json!({
        "identity_id": identity.id, "provider": identity.provider, "provider_id": identity.provider_id,
    });
    record(tx, user, action, traits)
}
