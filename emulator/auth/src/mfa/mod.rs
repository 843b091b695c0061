//! Second factors: authenticator apps and phones.

pub(crate) mod challenge;
pub(crate) mod enroll;
pub(crate) mod totp;
pub(crate) mod verify;

use crate::caller::Caller;
use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::model::{FactorKind, Session, User};
use crate::request::Request;
use crate::routes::left_out;

/// The caller, who must have a session and must not be anonymous.
fn signed_in(tx: &mut Transaction, request: &Request) -> Result<(User, Session)> {
    let Caller {
        claims,
        user,
        session,
    } = Caller::load(tx, request)?;
    if claims
        .map
        .get("is_anonymous")
        .is_some_and(|anonymous| anonymous == true)
    {
        let message = "Anonymous user not allowed to perform these actions";
        return Err(Error::new(403, "no_authorization", message));
    }
    let missing = || Error::internal("A valid session and a registered user are required");
    Ok((user, session.ok_or_else(missing)?))
}

fn check_enroll_enabled(context: &Context, kind: FactorKind) -> Result<()> {
    let mfa = &context.settings().mfa;
    let (code, name) = match kind {
        FactorKind::Totp if !mfa.totp.enroll_enabled => ("mfa_totp_enroll_not_enabled", "TOTP"),
        FactorKind::Phone if !mfa.phone.enroll_enabled => ("mfa_phone_enroll_not_enabled", "Phone"),
        FactorKind::WebAuthn => {
            return Err(left_out(
                422,
                "mfa_webauthn_enroll_not_enabled",
                "MFA enroll is disabled for WebAuthn",
            ));
        }
        _ => return Ok(()),
    };
    Err(
        Error::new(422, code, format!("MFA enroll is disabled for {name}"))
            .noting(format!("set auth.mfa.{}.enroll_enabled", kind.label())),
    )
}

fn check_verify_enabled(context: &Context, kind: FactorKind) -> Result<()> {
    let mfa = &context.settings().mfa;
    let (code, name) = match kind {
        FactorKind::Totp if !mfa.totp.verify_enabled => ("mfa_totp_verify_not_enabled", "TOTP"),
        FactorKind::Phone if !mfa.phone.verify_enabled => ("mfa_phone_verify_not_enabled", "Phone"),
        FactorKind::WebAuthn => {
            return Err(left_out(
                422,
                "mfa_webauthn_verify_not_enabled",
                "MFA verification is disabled for WebAuthn",
            ));
        }
        _ => return Ok(()),
    };
    Err(Error::new(
        422,
        code,
        format!("MFA verification is disabled for {name}"),
    )
    .noting(format!("set auth.mfa.{}.verify_enabled", kind.label())))
}
