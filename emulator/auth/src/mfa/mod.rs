//! Second factors: authenticator apps, phones, WebAuthn keys and recovery codes.

pub(crate) mod challenge;
pub(crate) mod enroll;
pub(crate) mod recovery;
mod security_key;
pub(crate) mod totp;
pub(crate) mod verify;

use emulator_platform::config::FactorSwitches;
use uuid::Uuid;

use crate::caller::Caller;
use crate::context::{Context, Transaction};
use crate::error::{Error, Refuse, Result};
use crate::message::mail::{self, Wording};
use crate::model::{Factor, FactorKind, Session, User};
use crate::request::Request;

/// The caller, who must have a session and must not be anonymous.
fn signed_in(tx: &mut Transaction, request: &Request) -> Result<(User, Session)> {
    let Caller { user, session, .. } = Caller::load_permanent(tx, request)?;
    let missing = || Error::internal("A valid session and a registered user are required");
    Ok((user, session.ok_or_else(missing)?))
}

/// The refusal of recovery codes, too, on the routes that the other kinds share.
fn unknown_kind() -> Error {
    Error::invalid("factor_type needs to be totp, phone, or webauthn")
}

fn switches(context: &Context, kind: FactorKind) -> FactorSwitches {
    let mfa = &context.settings().mfa;
    match kind {
        FactorKind::Totp => mfa.totp,
        FactorKind::Phone => mfa.phone.switches,
        FactorKind::WebAuthn => mfa.web_authn,
        FactorKind::RecoveryCode => FactorSwitches {
            enroll_enabled: context.config.emulator.recovery_codes,
            verify_enabled: context.config.emulator.recovery_codes,
        },
    }
}

fn check_enroll_enabled(context: &Context, kind: FactorKind) -> Result<()> {
    let refuse: Refuse = match kind {
        _ if switches(context, kind).enroll_enabled => return Ok(()),
        FactorKind::Totp => Error::mfa_totp_enroll_not_enabled,
        FactorKind::Phone => Error::mfa_phone_enroll_not_enabled,
        FactorKind::WebAuthn => Error::mfa_webauthn_enroll_not_enabled,
        FactorKind::RecoveryCode => Error::mfa_recovery_codes_enroll_not_enabled,
    };
    Err(switched_off(kind, refuse, "enroll", "enroll_enabled"))
}

fn check_verify_enabled(context: &Context, kind: FactorKind) -> Result<()> {
    let refuse: Refuse = match kind {
        _ if switches(context, kind).verify_enabled => return Ok(()),
        FactorKind::Totp => Error::mfa_totp_verify_not_enabled,
        FactorKind::Phone => Error::mfa_phone_verify_not_enabled,
        FactorKind::WebAuthn => Error::mfa_webauthn_verify_not_enabled,
        FactorKind::RecoveryCode => Error::mfa_recovery_codes_verify_not_enabled,
    };
    Err(switched_off(kind, refuse, "verification", "verify_enabled"))
}

fn switched_off(kind: FactorKind, refuse: Refuse, action: &str, key: &str) -> Error {
    let (name, setting) = match kind {
        FactorKind::Totp => ("TOTP", format!("auth.mfa.totp.{key}")),
        FactorKind::Phone => ("Phone", format!("auth.mfa.phone.{key}")),
        FactorKind::WebAuthn => ("WebAuthn", format!("auth.mfa.web_authn.{key}")),
        FactorKind::RecoveryCode => (
            "recovery codes",
            "recovery_codes = true in emulator.toml".into(),
        ),
    };
    refuse(format!("MFA {action} is disabled for {name}")).noting(format!("set {setting}"))
}

/// Whether a factor other than recovery codes and `except` could raise a session of the user's.
fn has_usable_factor(context: &Context, user: &User, except: Option<Uuid>) -> bool {
    user.factors.iter().any(|factor| {
        factor.is_verified()
            && Some(factor.id) != except
            && factor.factor_type != FactorKind::RecoveryCode
            && switches(context, factor.factor_type).verify_enabled
    })
}

/// Mails the user that a factor has come or gone, if the project asks for that.
fn notify(tx: &mut Transaction, user: &User, factor: &Factor, wording: &Wording) -> Result<()> {
    let detail = Some(("FactorType", factor.factor_type.label()));
    mail::notify(tx, user, &user.email, wording, detail)
}
