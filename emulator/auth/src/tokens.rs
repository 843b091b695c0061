//! Starting a session, and the tokens that a client gets for one.

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::context::Transaction;
use crate::error::{During, Result};
use crate::model::{Delegation, Method, OptionalText, RefreshToken, Session, User};
use crate::password::Weakness;
use crate::request::Request;
use crate::{hooks, redirect};

/// What every kind of sign-in answers with.
#[derive(Debug, Serialize)]
pub(crate) struct Tokens {
    pub access_token: String,
    pub token_type: &'static str,
    pub expires_in: i64,
    expires_at: i64,
    pub refresh_token: String,
    pub user: User,
    #[serde(skip_serializing_if = "OptionalText::is_absent")]
    pub provider_token: OptionalText,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weak_password: Option<Weakness>,
    #[serde(skip)]
    pub session: Session,
}

impl Tokens {
    /// Signs the user in, with a new session.
    pub(crate) fn start(tx: &mut Transaction, user: User, method: Method) -> Result<Tokens> {
        Self::start_for(tx, user, method, None)
    }

    /// As [`Tokens::start`], where the session may be an OAuth client's.
    pub(crate) fn start_for(
        tx: &mut Transaction,
        mut user: User,
        method: Method,
        delegation: Option<Delegation>,
    ) -> Result<Tokens> {
        user.last_sign_in_at = Some(tx.now());
        let session =
            Session::start(tx, user.id, delegation).during("Database error granting user")?;
        let refresh_token = RefreshToken::issue(tx, &mut user, session.id, None)
            .during("Database error granting user")?;
        session.add_method(tx, method)?;
        Self::sign(tx, user, session, method, refresh_token)
    }

    /// Signs a new access token for a session.
    pub(crate) fn sign(
        tx: &mut Transaction,
        user: User,
        session: Session,
        method: Method,
        refresh_token: String,
    ) -> Result<Tokens> {
        let issued_at = tx.now().unix_seconds();
        let expires_in = tx.settings().jwt_expiry;
        let expires_at = issued_at.saturating_add(expires_in);
        let amr = authentication_methods(tx, &user, &session)?;
        let is_second_factor = |entry: &Json| {
            matches!(
                entry["method"].as_str(),
                Some("totp" | "mfa/phone" | "mfa/webauthn" | "mfa/recovery_code")
            )
        };
        let mut claims = json!({
            "iss": tx.issuer(),
            "sub": user.id,
            "aud": user.aud,
            "exp": expires_at,
            "iat": issued_at,
            "email": user.email,
            "phone": user.phone,
            "app_metadata": user.raw_app_meta_data,
            "user_metadata": user.raw_user_meta_data,
            "role": user.role,
            "aal": if amr.iter().any(is_second_factor) { "aal2" } else { "aal1" },
            "amr": amr,
            "session_id": session.id,
            "is_anonymous": user.is_anonymous,
        });
        if let Some(client_id) = session.oauth_client_id {
            claims["client_id"] = json!(client_id);
            claims["scope"] = json!(session.scopes);
        }
        let claims = hooks::customize_claims(tx, claims, method)?;
        Ok(Tokens {
            access_token: tx.keys.sign(&claims)?,
            token_type: "bearer",
            expires_in,
            expires_at,
            refresh_token,
            user,
            provider_token: OptionalText::default(),
            weak_password: None,
            session,
        })
    }

    /// Tells the request log who signed in.
    pub(crate) fn identify(&self, request: &Request) {
        let user = &self.user;
        request
            .call
            .identify(&user.role, Some(&user.id.to_string()));
    }

    /// The implicit flow's return: `url` with the tokens and `extra` in its fragment.
    pub(crate) fn in_fragment(&self, url: &str, extra: (&str, &str)) -> String {
        redirect::with_fragment(
            url,
            &[
                ("access_token", &self.access_token),
                ("expires_at", &self.expires_at.to_string()),
                ("expires_in", &self.expires_in.to_string()),
                ("refresh_token", &self.refresh_token),
                ("token_type", self.token_type),
                extra,
            ],
        )
    }
}

/// The `amr` claim.
fn authentication_methods(
    tx: &mut Transaction,
    user: &User,
    session: &Session,
) -> Result<Vec<Json>> {
    let sso_provider = user
        .identities
        .iter()
        .find_map(|identity| identity.provider.strip_prefix("sso:"));
    let entries = session.methods(tx)?.into_iter().map(|(method, time)| {
        let mut entry = json!({ "method": method, "timestamp": time.unix_seconds() });
        if let Some(provider) = sso_provider.filter(|_| method == Method::Sso.label()) {
            entry["provider"] = provider.into();
        }
        entry
    });
    Ok(entries.collect())
}
