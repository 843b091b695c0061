//! `auth.flow_state`: a sign-in that has left for an inbox or a provider and will come back.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Method, OptionalText, Time, User};
use crate::context::Transaction;
use crate::error::{Error, Result};

const LIFETIME: Duration = Duration::from_secs(300);

/// Whether a PKCE verifier is the one that a stored challenge was made from.
pub(crate) fn proves_challenge(challenge: &str, method: &str, verifier: &str) -> bool {
    match method {
        "s256" => challenge == URL_SAFE_NO_PAD.encode(Sha256::digest(verifier)),
        _ => challenge == verifier,
    }
}

/// The PKCE fields of a request. Both are empty in the implicit flow.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Pkce {
    pub code_challenge: String,
    pub code_challenge_method: String,
}

impl Pkce {
    pub(crate) fn is_used(&self) -> bool {
        !self.code_challenge.is_empty()
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._~-".contains(c);
        let method = self.code_challenge_method.to_lowercase();
        let fault = if self.is_used() == method.is_empty() {
            "PKCE flow requires code_challenge_method and code_challenge"
        } else if !self.is_used() {
            return Ok(());
        } else if !(43..=128).contains(&self.code_challenge.len()) {
            "code challenge has to be between 43 and 128 characters"
        } else if !self.code_challenge.chars().all(is_allowed) {
            "code challenge can only contain alphanumeric characters, hyphens, periods, \
             underscores and tildes"
        } else if method != "s256" && method != "plain" {
            "Invalid code_challenge_method"
        } else {
            return Ok(());
        };
        Err(Error::invalid(fault))
    }

    /// Remembers the challenge, if there is one, until the user follows the link in a mail.
    pub(crate) fn remember(&self, tx: &mut Transaction, user: &User, method: Method) -> Result<()> {
        if !self.is_used() {
            return Ok(());
        }
        let provider = if method == Method::EmailSignup {
            "email"
        } else {
            method.label()
        };
        tx.insert(&FlowState {
            user_id: Some(user.id),
            ..FlowState::new(provider, method, self, tx.now())
        })
    }
}

record! {
    #[derive(Debug)]
    struct FlowState in "auth.flow_state" {
        id: Uuid,
        user_id: Option<Uuid>,
        auth_code: OptionalText,
        code_challenge_method: OptionalText,
        code_challenge: OptionalText,
        provider_type: String,
        provider_access_token: OptionalText,
        created_at: Time,
        updated_at: Time,
        authentication_method: Method,
        auth_code_issued_at: Option<Time>,
        referrer: OptionalText,
        linking_target_id: Option<Uuid>,
        invite_token: OptionalText,
    }
}

impl FlowState {
    pub(crate) fn new(provider: &str, method: Method, pkce: &Pkce, now: Time) -> FlowState {
        let auth_code = pkce.is_used().then(|| Uuid::new_v4().to_string());
        FlowState {
            id: Uuid::new_v4(),
            user_id: None,
            auth_code: auth_code.as_deref().unwrap_or_default().into(),
            code_challenge_method: pkce.code_challenge_method.to_lowercase().as_str().into(),
            code_challenge: pkce.code_challenge.as_str().into(),
            provider_type: provider.to_owned(),
            provider_access_token: OptionalText::default(),
            created_at: now,
            updated_at: now,
            authentication_method: method,
            auth_code_issued_at: None,
            referrer: OptionalText::default(),
            linking_target_id: None,
            invite_token: OptionalText::default(),
        }
    }

    pub(crate) fn is_pkce(&self) -> bool {
        self.code_challenge.is_present()
    }

    /// Only a magic link's time runs from when it was followed; the rest run from the request.
    pub(crate) fn is_expired(&self, now: Time) -> bool {
        let followed = self
            .auth_code_issued_at
            .filter(|_| self.authentication_method == Method::MagicLink);
        now > followed.unwrap_or(self.created_at) + LIFETIME
    }

    pub(crate) fn accepts_verifier(&self, verifier: &str) -> bool {
        proves_challenge(&self.code_challenge, &self.code_challenge_method, verifier)
    }

    pub(crate) fn finish(&self, tx: &mut Transaction) -> Result<()> {
        tx.delete::<FlowState>("id = $1", &[self.id.into()])
    }
}
