//! Shortcuts past signing in: a session without a password, a code without a phone, and a third
//! party's token without the third party.

use actix_web::http::StatusCode;
use emulator_auth::SessionRequest;
use emulator_engine::Identity;
use emulator_platform::Call;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Refusal, Result};

/// A verified factor first, else the one being enrolled.
const SECRET_OF_USER: &str = "
    select factor.secret
    from auth.mfa_factors factor join auth.users on users.id = factor.user_id
    where factor.factor_type = 'totp' and (lower(users.email) = lower($1) or users.id::text = $1)
    order by factor.status = 'verified' desc, factor.created_at desc
    limit 1";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CodeRequest {
    secret: Option<String>,
    email: Option<String>,
    user_id: Option<String>,
}

pub(super) async fn create_session(call: &Call, request: SessionRequest) -> Result<Value> {
    emulator_auth::create_session(call, request)
        .await
        .map_err(|error| {
            let status = StatusCode::from_u16(error.status()).unwrap_or(StatusCode::BAD_REQUEST);
            Refusal::new(status, error.to_string())
        })
}

/// Signs the claims, over those that the provider would give. A null one is left out.
pub(super) fn third_party_token(call: &Call, given: Map<String, Value>) -> Result<Value> {
    let provider = call.config.auth.third_party.as_ref();
    let now = call.sandbox.clock.unix_seconds();
    let usual = [
        ("iss", json!(provider.map(|it| &it.issuer))),
        ("role", json!("authenticated")),
        ("iat", json!(now)),
        ("exp", json!(now + 3600)),
    ];
    let usual = usual.map(|(name, value)| (name.to_owned(), value));
    let mut claims: Map<_, _> = usual.into_iter().chain(given).collect();
    claims.retain(|_, value| !value.is_null());
    let token = call.keys.sign_as_third_party(&claims)?.ok_or_else(|| {
        let file = call.config.file;
        Refusal::bad_request(format!("{file} enables no provider in auth.third_party."))
    })?;
    Ok(json!({ "token": token }))
}

pub(super) async fn totp(call: &Call, request: CodeRequest) -> Result<Value> {
    let secret = match (request.secret, request.email.or(request.user_id)) {
        (Some(secret), _) => secret,
        (None, Some(user)) => {
            let missing =
                Refusal::not_found(format!("{user} is not a user with an authenticator app."));
            let found = call
                .read(Identity::new("postgres"), |session| {
                    session.query(SECRET_OF_USER, &[user.into()])
                })
                .await?;
            found
                .value()
                .and_then(|secret| secret.as_text())
                .ok_or(missing)?
                .to_owned()
        }
        (None, None) => {
            return Err(Refusal::bad_request(
                "Give a secret, an email or a user_id.",
            ));
        }
    };
    let code = emulator_auth::totp_code(&secret, call.sandbox.clock.unix_seconds());
    Ok(json!({"code": code.ok_or_else(|| Refusal::bad_request("The secret is not base32."))?}))
}
