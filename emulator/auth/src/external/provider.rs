//! The built-in identity provider: the accounts that it vouches for, and how it signs for them.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use emulator_platform::config::Provider;
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::address;
use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::model::{Identity, Metadata};

/// The OAuth providers that Supabase knows.
pub(crate) const NAMES: [&str; 24] = [
    "apple",
    "azure",
    "bitbucket",
    "discord",
    "facebook",
    "figma",
    "fly",
    "github",
    "gitlab",
    "google",
    "kakao",
    "keycloak",
    "linkedin",
    "linkedin_oidc",
    "notion",
    "slack",
    "slack_oidc",
    "snapchat",
    "spotify",
    "twitch",
    "twitter",
    "workos",
    "x",
    "zoom",
];

/// How long a code or an ID token is good for, in seconds.
const LIFETIME: i64 = 3600;

/// The provider's settings, if `config.toml` enables it.
pub(crate) fn enabled<'a>(context: &'a Context, name: &str) -> Option<&'a Provider> {
    context
        .settings()
        .external
        .get(name)
        .filter(|provider| provider.enabled)
}

/// The `iss` that a provider's real tokens carry, for those whose ID tokens Supabase accepts.
pub(super) fn issuer(name: &str) -> Option<&'static str> {
    Some(match name {
        "apple" => "https://appleid.apple.com",
        "azure" => "https://login.microsoftonline.com/common/v2.0",
        "facebook" => "https://www.facebook.com",
        "google" => "https://accounts.google.com",
        "kakao" => "https://kauth.kakao.com",
        "keycloak" => "keycloak",
        "snapchat" => "https://accounts.snapchat.com",
        _ => return None,
    })
}

/// A person at a provider. Signed, it is an authorization code or an ID token.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Account {
    /// The name in `auth.identities.provider`, such as `google` or `sso:<id>`.
    pub provider: String,
    pub sub: String,
    pub email: String,
    pub name: String,
    /// For a code, the flow's state. For an ID token, the hash of the client's nonce, if any.
    pub nonce: String,
    exp: i64,
}

impl Account {
    /// The account with this address. One that has signed in before keeps its id and its name.
    pub(super) fn of(
        tx: &mut Transaction,
        provider: &str,
        email: &str,
        name: &str,
        nonce: &str,
    ) -> Result<Account> {
        let email = address::email(email.trim())?;
        let known = Identity::by_email(tx, &email)?
            .into_iter()
            .find(|identity| identity.provider == provider);
        let known_name = known
            .as_ref()
            .and_then(|identity| identity.identity_data.get("name")?.as_str());
        let name = Some(name.trim())
            .filter(|name| !name.is_empty())
            .or(known_name);
        let digest = Sha256::digest(format!("{provider}:{email}"));
        let digits: String = digest
            .iter()
            .take(20)
            .map(|byte| char::from(b'0' + byte % 10))
            .collect();
        Ok(Account {
            provider: provider.to_owned(),
            name: name.unwrap_or(user_name(&email)).to_owned(),
            sub: known.map_or(format!("1{digits}"), |identity| identity.provider_id),
            email,
            nonce: nonce.to_owned(),
            exp: tx.now().unix_seconds() + LIFETIME,
        })
    }

    pub(super) fn is_sso(&self) -> bool {
        self.provider.starts_with("sso:")
    }

    /// What goes in `identity_data` and `user_metadata`.
    pub(super) fn identity_data(&self) -> Metadata {
        let mut data = json!({
            "iss": issuer(&self.provider).unwrap_or(&self.provider),
            "sub": self.sub,
            "provider_id": self.sub,
            "email": self.email,
            "email_verified": true,
            "phone_verified": false,
            "name": self.name,
            "full_name": self.name,
        });
        if matches!(self.provider.as_str(), "github" | "twitter" | "x") {
            data["user_name"] = user_name(&self.email).into();
            data["preferred_username"] = user_name(&self.email).into();
        }
        Metadata::of(data)
    }

    pub(super) fn sign(&self, context: &Context) -> Result<String> {
        let parts = [json!({ "alg": "HS256", "typ": "JWT" }), json!(self)];
        let message = parts
            .map(|part| URL_SAFE_NO_PAD.encode(part.to_string()))
            .join(".");
        let signature = mac(context, &message)?.finalize().into_bytes();
        Ok(format!("{message}.{}", URL_SAFE_NO_PAD.encode(signature)))
    }

    /// The account in a token that this provider signed and that has not expired.
    pub(super) fn verify(context: &Context, provider: &str, token: &str) -> Option<Account> {
        let (message, signature) = token.rsplit_once('.')?;
        mac(context, message)
            .ok()?
            .verify_slice(&URL_SAFE_NO_PAD.decode(signature).ok()?)
            .ok()?;
        let payload = URL_SAFE_NO_PAD.decode(message.split_once('.')?.1).ok()?;
        let account: Account = serde_json::from_slice(&payload).ok()?;
        (account.provider == provider && context.now().unix_seconds() < account.exp)
            .then_some(account)
    }
}

fn user_name(email: &str) -> &str {
    email.split('@').next().unwrap_or(email)
}

/// The key is derived from the project's secret, so that what it signs is never an access token.
fn mac(context: &Context, message: &str) -> Result<Hmac<Sha256>> {
    let key = format!("identity provider:{}", context.keys.jwt_secret);
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).map_err(Error::unexpected)?;
    Ok(mac.chain_update(message))
}
