//! What the service says about itself.

use serde_json::json;

use crate::error::Result;
use crate::external::provider;
use crate::oauth;
use crate::reply::Reply;
use crate::request::Request;

const CACHED: &str = "public, max-age=600";

pub(crate) fn health(_: &Request) -> Result<Reply> {
    Reply::json(&json!({
        "version": "v2.199.0",
        "name": "GoTrue",
        "description": "GoTrue is a user registration and authentication API",
    }))
}

pub(crate) fn settings(request: &Request) -> Result<Reply> {
    let settings = request.settings();
    let mut external = json!({
        "anonymous_users": settings.enable_anonymous_sign_ins,
        "email": settings.email.enable_signup,
        "phone": settings.sms.enable_signup,
    });
    for name in provider::NAMES {
        external[name] = provider::enabled(request, name).is_some().into();
    }
    Reply::json(&json!({
        "external": external,
        "disable_signup": !settings.enable_signup,
        "mailer_autoconfirm": !settings.email.enable_confirmations,
        "phone_autoconfirm": !settings.sms.enable_confirmations,
        "sms_provider": settings.sms.provider.unwrap_or_default(),
        "saml_enabled": request.config.emulator.sso,
        "passkeys_enabled": settings.passkey_enabled,
    }))
}

pub(crate) fn jwks(request: &Request) -> Result<Reply> {
    Ok(Reply::json(&request.keys.jwks())?.with_header("cache-control", CACHED))
}

/// One document serves as OpenID's configuration and as the OAuth server's metadata.
pub(crate) fn openid(request: &Request) -> Result<Reply> {
    let base = request.issuer().trim_end_matches('/');
    let mut document = json!({
        "issuer": request.issuer(),
        "authorization_endpoint": format!("{base}/oauth/authorize"),
        "token_endpoint": format!("{base}/oauth/token"),
        "jwks_uri": format!("{base}/.well-known/jwks.json"),
        "userinfo_endpoint": format!("{base}/oauth/userinfo"),
        "scopes_supported": oauth::SCOPES,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "subject_types_supported": ["public"],
        "id_token_signing_alg_values_supported": ["RS256", "HS256", "ES256"],
        "token_endpoint_auth_methods_supported": ["client_secret_basic", "client_secret_post", "none"],
        "claims_supported": [
            "sub", "aud", "iss", "exp", "iat", "auth_time", "nonce", "email", "email_verified",
            "phone_number", "phone_number_verified", "name", "picture", "preferred_username",
            "updated_at",
        ],
        "code_challenge_methods_supported": ["S256", "plain"],
    });
    let server = &request.settings().oauth_server;
    if server.enabled && server.allow_dynamic_registration {
        document["registration_endpoint"] = format!("{base}/oauth/clients/register").into();
    }
    Ok(Reply::json(&document)?.with_header("cache-control", CACHED))
}
