//! `auth.mfa_factors` and their challenges.

use std::net::IpAddr;

use serde::Serialize;
use serde_json::Value as Json;
use uuid::Uuid;

use super::{Field, Method, OptionalText, Time, User};
use crate::context::Transaction;
use crate::error::{Error, Result};

labels! {
    enum FactorKind {
        Totp = "totp",
        Phone = "phone",
        WebAuthn = "webauthn",
        RecoveryCode = "recovery_code",
    }
}

labels! {
    enum FactorStatus {
        Unverified = "unverified",
        Verified = "verified",
    }
}

record! {
    /// A second factor. It serializes as the API shows one.
    #[derive(Clone, Debug, Serialize)]
    struct Factor in "auth.mfa_factors" {
        id: Uuid,
        created_at: Time,
        updated_at: Time,
        status: FactorStatus,
        #[serde(skip_serializing_if = "String::is_empty")]
        friendly_name: String,
        factor_type: FactorKind,
        phone: OptionalText,
        last_challenged_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        web_authn_aaguid: Option<Uuid>,
        #[serde(skip_serializing_if = "Option::is_none")]
        last_webauthn_challenge_data: Option<Json>,
        #[serde(skip)]
        web_authn_credential: Option<Json>,
        #[serde(skip)]
        user_id: Uuid,
        #[serde(skip)]
        secret: String,
    }
}

impl Factor {
    /// An unverified factor that is not yet stored.
    pub(crate) fn new(user: &User, kind: FactorKind, name: &str, now: Time) -> Factor {
        Factor {
            id: Uuid::new_v4(),
            created_at: now,
            updated_at: now,
            status: FactorStatus::Unverified,
            friendly_name: name.to_owned(),
            factor_type: kind,
            phone: OptionalText::default(),
            last_challenged_at: None,
            web_authn_aaguid: None,
            last_webauthn_challenge_data: None,
            web_authn_credential: None,
            user_id: user.id,
            secret: String::new(),
        }
    }

    /// The user's factor that a route's path names.
    pub(crate) fn named_in_path(user: &User, id: &str) -> Result<Factor> {
        let id = crate::request::path_id("factor_id", id)?;
        let factor = user.factors.iter().find(|factor| factor.id == id).cloned();
        factor.ok_or_else(|| Error::mfa_factor_not_found("Factor not found"))
    }

    pub(crate) fn is_verified(&self) -> bool {
        self.status == FactorStatus::Verified
    }

    pub(crate) fn method(&self) -> Method {
        match self.factor_type {
            FactorKind::Totp => Method::Totp,
            FactorKind::Phone => Method::MfaPhone,
            FactorKind::WebAuthn => Method::MfaWebAuthn,
            FactorKind::RecoveryCode => Method::MfaRecoveryCode,
        }
    }

    /// Deletes the factor, and lowers the sessions that it raised back to aal1.
    pub(crate) fn remove(&self, tx: &mut Transaction) -> Result<()> {
        tx.delete::<Factor>("id = $1", &[self.id.into()])?;
        tx.execute(
            "delete from auth.mfa_amr_claims
             where authentication_method = $3 and session_id in
               (select id from auth.sessions where user_id = $1 and factor_id = $2)",
            &[
                self.user_id.into(),
                self.id.into(),
                self.method().label().into(),
            ],
        )?;
        tx.execute(
            "update auth.sessions set aal = 'aal1', factor_id = null
             where user_id = $1 and factor_id = $2",
            &[self.user_id.into(), self.id.into()],
        )
    }
}

record! {
    #[derive(Debug)]
    struct Challenge in "auth.mfa_challenges" {
        id: Uuid,
        factor_id: Uuid,
        created_at: Time,
        verified_at: Option<Time>,
        ip_address: IpAddr,
        otp_code: OptionalText,
        web_authn_session_data: Option<Json>,
    }
}

impl Challenge {
    pub(crate) const LIFETIME: std::time::Duration = std::time::Duration::from_secs(300);

    /// Stores a challenge. `code` is what was sent to a phone, and `ceremony` is WebAuthn's state.
    pub(crate) fn open(
        tx: &mut Transaction,
        factor: &mut Factor,
        code: &str,
        ceremony: Option<Json>,
    ) -> Result<(Uuid, Time)> {
        let (id, now) = (Uuid::new_v4(), tx.now());
        tx.execute(
            "insert into auth.mfa_challenges
               (id, factor_id, created_at, ip_address, otp_code, web_authn_session_data)
             values ($1, $2, $3, $4, $5, $6)",
            &[
                id.into(),
                factor.id.into(),
                now.into(),
                (&tx.client.address).into(),
                code.into(),
                ceremony.write(),
            ],
        )?;
        update!(
            tx,
            factor {
                last_challenged_at: Some(now)
            }
        )?;
        Ok((id, now + Self::LIFETIME))
    }

    pub(crate) fn close(&self, tx: &mut Transaction) -> Result<()> {
        let sql = "update auth.mfa_challenges set verified_at = $2 where id = $1";
        tx.execute(sql, &[self.id.into(), tx.now().into()])
    }
}
