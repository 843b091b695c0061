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
    RecoveryCodesGenerated,
    RecoveryCodesRegenerated,
    RecoveryCodesVerified,
    RecoveryCodesDeleted,
    PasskeyCreated,
    PasskeyUpdated,
    PasskeyDeleted,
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
            | VerificationAttempted
            | RecoveryCodesGenerated
            | RecoveryCodesRegenerated
            | RecoveryCodesVerified
            | RecoveryCodesDeleted => "factor",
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
    // Upstream fills in the address for factors and passkeys alone.
    match action.log_type() {
        "factor" => record_with_address(tx, actor, action, traits),
        _ => insert(tx, actor, action, traits, String::new()),
    }
}

/// As [`record`], with the client's IP address.
pub(crate) fn record_with_address(
    tx: &mut Transaction,
    actor: &User,
    action: Action,
    traits: Json,
) -> Result<()> {
    insert(tx, actor, action, traits, tx.client.address.clone())
}

fn insert(
    tx: &mut Transaction,
    actor: &User,
    action: Action,
    traits: Json,
    ip_address: String,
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
    tx.insert(&Entry {
        id: Uuid::new_v4(),
        payload,
        created_at: tx.now(),
        ip_address,
        instance_id: Uuid::nil(),
    })
}

/// The actor that stands for the holder of the service key.
pub(crate) fn admin() -> User {
    User {
        email: "service_role".into(),
        ..User::default()
    }
}

/// Logs what the holder of the service key did to `subject`.
pub(crate) fn record_admin(tx: &mut Transaction, subject: &User, action: Action) -> Result<()> {
    let traits =
        json!({ "user_email": subject.email, "user_id": subject.id, "user_phone": subject.phone });
    record(tx, &admin(), action, traits)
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
