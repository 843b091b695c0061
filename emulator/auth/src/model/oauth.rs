//! The OAuth server's rows: clients, their requests for access, and what users have agreed to.

use uuid::Uuid;

use super::{OptionalText, Time};
use crate::context::Transaction;
use crate::error::Result;

labels! {
    /// Whether a client can keep a secret.
    enum ClientType {
        Public = "public",
        Confidential = "confidential",
    }
}

labels! {
    /// How a client proves who it is at the token endpoint.
    enum ClientAuth {
        None = "none",
        Basic = "client_secret_basic",
        Post = "client_secret_post",
    }
}

labels! {
    enum RegistrationType {
        Dynamic = "dynamic",
        Manual = "manual",
    }
}

labels! {
    enum AuthorizationStatus {
        Pending = "pending",
        Approved = "approved",
        Denied = "denied",
        Expired = "expired",
    }
}

impl ClientAuth {
    pub(crate) fn client_type(self) -> ClientType {
        match self {
            Self::None => ClientType::Public,
            Self::Basic | Self::Post => ClientType::Confidential,
        }
    }
}

record! {
    /// An app that asks for access. Its two lists are separated by commas.
    #[derive(Debug)]
    struct OAuthClient in "auth.oauth_clients" {
        id: Uuid,
        client_secret_hash: String,
        registration_type: RegistrationType,
        client_type: ClientType,
        token_endpoint_auth_method: ClientAuth,
        redirect_uris: String,
        grant_types: String,
        client_name: OptionalText,
        client_uri: OptionalText,
        logo_uri: OptionalText,
        created_at: Time,
        updated_at: Time,
        deleted_at: Option<Time>,
    }
}

impl OAuthClient {
    pub(crate) fn by_id(tx: &mut Transaction, id: Uuid) -> Result<Option<Self>> {
        tx.find("id = $1 and deleted_at is null", &[id.into()])
    }
}

record! {
    /// One request for access, from `/oauth/authorize` until its code is used.
    #[derive(Debug)]
    struct Authorization in "auth.oauth_authorizations" {
        id: Uuid,
        authorization_id: String,
        client_id: Uuid,
        user_id: Option<Uuid>,
        redirect_uri: String,
        scope: String,
        state: OptionalText,
        resource: OptionalText,
        code_challenge: OptionalText,
        code_challenge_method: OptionalText,
        nonce: OptionalText,
        status: AuthorizationStatus,
        authorization_code: OptionalText,
        created_at: Time,
        expires_at: Time,
        approved_at: Option<Time>,
    }
}

impl Authorization {
    /// Stores what a user's visit to the consent page can change.
    pub(crate) fn save(&self, tx: &mut Transaction) -> Result<()> {
        use super::Field;
        tx.execute(
            "update auth.oauth_authorizations
             set user_id = $2, status = $3, authorization_code = $4, approved_at = $5
             where id = $1",
            &[
                self.id.write(),
                self.user_id.write(),
                self.status.write(),
                self.authorization_code.write(),
                self.approved_at.write(),
            ],
        )
    }
}

record! {
    /// The scopes that a user has given a client.
    #[derive(Debug)]
    struct Consent in "auth.oauth_consents" {
        id: Uuid,
        client_id: Uuid,
        scopes: String,
        granted_at: Time,
    }
}

impl Consent {
    /// The user's consents that stand, newest first.
    pub(crate) fn of_user(tx: &mut Transaction, user_id: Uuid) -> Result<Vec<Self>> {
        let condition = "user_id = $1 and revoked_at is null order by granted_at desc";
        tx.all(condition, &[user_id.into()])
    }

    pub(crate) fn standing(
        tx: &mut Transaction,
        user_id: Uuid,
        client_id: Uuid,
    ) -> Result<Option<Self>> {
        let condition = "user_id = $1 and client_id = $2 and revoked_at is null";
        tx.find(condition, &[user_id.into(), client_id.into()])
    }

    /// The scopes replace any that the user gave this client before.
    pub(crate) fn give(
        tx: &mut Transaction,
        user_id: Uuid,
        client_id: Uuid,
        scopes: &str,
    ) -> Result<()> {
        tx.execute(
            "insert into auth.oauth_consents (id, user_id, client_id, scopes, granted_at)
             values ($1, $2, $3, $4, $5)
             on conflict (user_id, client_id)
               do update set scopes = $4, granted_at = $5, revoked_at = null",
            &[
                Uuid::new_v4().into(),
                user_id.into(),
                client_id.into(),
                scopes.into(),
                tx.now().into(),
            ],
        )
    }

    pub(crate) fn revoke(&self, tx: &mut Transaction) -> Result<()> {
        let sql = "update auth.oauth_consents set revoked_at = $2 where id = $1";
        tx.execute(sql, &[self.id.into(), tx.now().into()])
    }
}
