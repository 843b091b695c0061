//! Which flow answers which path.

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::RegistrationType;
use crate::reply::Reply;
use crate::request::Request;
use crate::{admin, caller, external, flows, mfa, oauth, passkeys, web3};

pub(crate) fn route(request: &Request) -> Result<Reply> {
    let segments = request.call.segments();
    let path: Vec<&str> = segments.iter().map(String::as_str).collect();
    refuse_unavailable(request, &path)?;
    let flow = match (request.method.as_str(), &path[..]) {
        ("GET", ["health"]) => flows::discovery::health,
        ("GET", ["settings"]) => flows::discovery::settings,
        ("GET", [".well-known", "jwks.json"]) => flows::discovery::jwks,
        (
            "GET",
            [
                ".well-known",
                "openid-configuration" | "oauth-authorization-server",
            ],
        ) => flows::discovery::openid,

        ("POST", ["signup"]) => flows::signup::sign_up,
        ("POST", ["token"]) => grant,
        ("POST", ["otp"]) => flows::otp::send,
        ("POST", ["magiclink"]) => flows::otp::magic_link,
        ("POST", ["recover"]) => flows::recover::recover,
        ("POST", ["resend"]) => flows::resend::resend,
        ("GET", ["verify"]) => flows::verify::follow_link,
        ("POST", ["verify"]) => flows::verify::submit,

        ("GET", ["user"]) => flows::user::get,
        ("PUT", ["user"]) => flows::user::update,
        ("GET", ["reauthenticate"]) => flows::reauthenticate::send,
        ("POST", ["logout"]) => flows::logout::log_out,

        ("POST", ["factors"]) => mfa::enroll::enroll,
        ("GET", ["factors", "recovery-codes"]) => mfa::recovery::status,
        ("POST", ["factors", "recovery-codes"]) => mfa::recovery::generate,
        ("DELETE", ["factors", "recovery-codes"]) => mfa::recovery::delete,
        ("POST", ["factors", "recovery-codes", "verify"]) => mfa::recovery::verify,
        ("POST", ["factors", "recovery-codes", "regenerate"]) => mfa::recovery::regenerate,
        ("DELETE", ["factors", id]) => return mfa::enroll::unenroll(request, id),
        ("POST", ["factors", id, "challenge"]) => return mfa::challenge::challenge(request, id),
        ("POST", ["factors", id, "verify"]) => return mfa::verify::verify(request, id),

        ("POST", ["passkeys", "registration", "options"]) => passkeys::register::options,
        ("POST", ["passkeys", "registration", "verify"]) => passkeys::register::verify,
        ("POST", ["passkeys", "authentication", "options"]) => passkeys::sign_in::options,
        ("POST", ["passkeys", "authentication", "verify"]) => passkeys::sign_in::verify,
        ("GET", ["passkeys"]) => passkeys::manage::list,
        ("PATCH", ["passkeys", id]) => return passkeys::manage::rename(request, id),
        ("DELETE", ["passkeys", id]) => return passkeys::manage::delete(request, id),

        ("POST", ["oauth", "clients", "register"]) => oauth::clients::register_itself,
        ("GET", ["oauth", "authorize"]) => oauth::authorize::authorize,
        ("GET", ["oauth", "authorizations", id]) => return oauth::consent::details(request, id),
        ("POST", ["oauth", "authorizations", id, "consent"]) => {
            return oauth::consent::decide(request, id);
        }
        ("POST", ["oauth", "token"]) => oauth::token::grant,
        ("GET", ["oauth", "userinfo"]) => oauth::openid::user_info,
        ("GET", ["user", "oauth", "grants"]) => oauth::grants::list,
        ("DELETE", ["user", "oauth", "grants"]) => oauth::grants::revoke,

        ("GET", ["authorize"]) => external::authorize::sign_in,
        ("GET", ["user", "identities", "authorize"]) => external::authorize::link,
        ("DELETE", ["user", "identities", id]) => return external::unlink::unlink(request, id),
        ("POST", ["sso"]) => external::authorize::single_sign_on,
        ("GET", ["provider", "authorize"]) => external::chooser::show,
        ("POST", ["provider", "authorize"]) => external::chooser::choose,
        ("POST", ["provider", "id_token"]) => external::id_token::issue,
        ("GET" | "POST", ["callback"]) => external::callback::callback,

        (_, ["invite"] | ["admin", ..]) => return route_admin(request, &path),
        _ => return Err(no_route(request)),
    };
    if matches!(
        path[..],
        ["signup" | "otp" | "magiclink" | "recover" | "resend" | "sso"]
            | ["passkeys", "authentication", "options"]
    ) {
        check_captcha(request)?;
    }
    flow(request)
}

fn route_admin(request: &Request, path: &[&str]) -> Result<Reply> {
    caller::require_admin(request)?;
    match (
        request.method.as_str(),
        path.strip_prefix(&["admin"]).unwrap_or(path),
    ) {
        ("POST", ["invite"]) if path.len() == 1 => admin::invite::invite(request),
        ("POST", ["generate_link"]) => admin::generate_link::generate(request),
        ("GET", ["audit"]) => admin::lists::audit_log(request),
        ("GET", ["users"]) => admin::lists::users(request),
        ("POST", ["users"]) => admin::users::create(request),
        ("GET", ["users", id]) => admin::users::get(request, id),
        ("PUT", ["users", id]) => admin::users::update(request, id),
        ("DELETE", ["users", id]) => admin::delete::delete(request, id),
        ("GET", ["users", id, "factors"]) => admin::factors::list(request, id),
        ("PUT", ["users", user, "factors", id]) => admin::factors::update(request, user, id),
        ("DELETE", ["users", user, "factors", id]) => admin::factors::delete(request, user, id),
        ("GET", ["users", id, "passkeys"]) => admin::passkeys::list(request, id),
        ("DELETE", ["users", user, "passkeys", id]) => admin::passkeys::delete(request, user, id),
        ("GET", ["oauth", "clients"]) => oauth::clients::list(request),
        ("POST", ["oauth", "clients"]) => {
            oauth::clients::register(request, RegistrationType::Manual)
        }
        ("GET", ["oauth", "clients", id]) => oauth::clients::get(request, id),
        ("PUT", ["oauth", "clients", id]) => oauth::clients::update(request, id),
        ("DELETE", ["oauth", "clients", id]) => oauth::clients::delete(request, id),
        ("POST", ["oauth", "clients", id, "regenerate_secret"]) => {
            oauth::clients::regenerate_secret(request, id)
        }
        ("GET", ["sso", "providers"]) => admin::sso::list(request),
        ("POST", ["sso", "providers"]) => admin::sso::create(request),
        ("GET", ["sso", "providers", id]) => admin::sso::get(request, id),
        ("PUT", ["sso", "providers", id]) => admin::sso::update(request, id),
        ("DELETE", ["sso", "providers", id]) => admin::sso::delete(request, id),
        _ => Err(no_route(request)),
    }
}

fn grant(request: &Request) -> Result<Reply> {
    let tokens = match request.parameter("grant_type") {
        "password" => check_captcha(request).and_then(|()| flows::password::grant(request)),
        "refresh_token" => flows::refresh::grant(request),
        "pkce" => flows::pkce::grant(request),
        "id_token" => external::id_token::grant(request),
        "web3" => check_captcha(request).and_then(|()| web3::grant(request)),
        _ => Err(Error::invalid_credentials("unsupported_grant_type")),
    }?;
    tokens.identify(request);
    Reply::json(&tokens)
}

/// Refuses the families of routes that are left out or switched off, in upstream's words.
fn refuse_unavailable(request: &Request, path: &[&str]) -> Result<()> {
    let settings = request.settings();
    Err(match path {
        ["passkeys", ..] if !settings.passkey_enabled => {
            Error::passkey_disabled("Passkeys are disabled").noting("set auth.passkey.enabled")
        }
        ["oauth", ..]
        | ["admin" | "user", "oauth", ..]
        | [".well-known", "oauth-authorization-server"]
            if !settings.oauth_server.enabled =>
        {
            Error::feature_disabled("OAuth server is disabled")
                .noting("set auth.oauth_server.enabled")
        }
        ["admin", "custom-providers", ..] => left_out("Custom OAuth providers are disabled"),
        ["sso", ..] if !request.config.emulator.sso => {
            Error::saml_provider_disabled("SAML 2.0 is disabled")
                .noting("set sso = true in emulator.toml")
        }
        ["sso", "saml", ..] => left_out("SAML messages are not exchanged"),
        _ => return Ok(()),
    })
}

/// The refusal of a feature that no setting turns on.
fn left_out(message: &str) -> Error {
    Error::feature_disabled(format!(
        "{message}: the emulator does not support this feature"
    ))
}

fn no_route(request: &Request) -> Error {
    let message = format!("Auth has no route {} {}", request.method, request.call.path);
    Error::not_found(message)
}

/// No captcha service can be asked, so any token passes. Sending none is refused as upstream does.
fn check_captcha(request: &Request) -> Result<()> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Body {
        gotrue_meta_security: serde_json::Value,
    }
    if !request.settings().captcha_enabled || caller::require_admin(request).is_ok() {
        return Ok(());
    }
    match request.json::<Body>()?.gotrue_meta_security["captcha_token"].as_str() {
        Some(token) if !token.trim().is_empty() => Ok(()),
        _ => Err(Error::captcha_failed(
            "captcha protection: request disallowed (no captcha_token found)",
        )),
    }
}
