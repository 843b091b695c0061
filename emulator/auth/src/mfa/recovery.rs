//! `/factors/recovery-codes`: codes that each stand in for a lost second factor, once.

use argon2::{Argon2, Params, PasswordHasher, PasswordVerifier};
use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use super::{enroll, verify};
use crate::caller::Caller;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::message::mail::Wording;
use crate::model::audit::{self, Action};
use crate::model::{Factor, FactorKind, FactorStatus, RecoveryCode, RecoverySet, Session, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::{hooks, random};

const KIND: FactorKind = FactorKind::RecoveryCode;
const COUNT: usize = 10;
const LENGTH: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    friendly_name: String,
    code: String,
}

pub(crate) fn status(request: &Request) -> Result<Reply> {
    request.read(|tx| {
        let user = Caller::load_permanent(tx, request)?.user;
        let (factor, set) = enrolled(tx, &user)?.ok_or_else(not_enrolled)?;
        let codes = set.codes(tx)?;
        let remaining = codes.iter().filter(|it| it.consumed_at.is_none()).count();
        Reply::json(&json!({
            "id": factor.id, "type": KIND, "total": codes.len(), "remaining": remaining,
        }))
    })
}

pub(crate) fn generate(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let (mut user, session) = super::signed_in(tx, request)?;
        super::check_enroll_enabled(tx, KIND)?;
        let name = request.optional_json::<Body>()?.friendly_name;
        check_assurance(&session, "generate")?;
        if enrolled(tx, &user)?.is_some() {
            let message =
                "Recovery codes are already enrolled for this user, use regenerate to rotate them";
            return Err(Error::mfa_verified_factor_exists(message));
        }
        let name = if name.trim().is_empty() {
            "Recovery codes"
        } else {
            &name
        };
        let factor = Factor {
            status: FactorStatus::Verified,
            ..Factor::new(&user, KIND, name, tx.now())
        };
        enroll::make_room(tx, &mut user, &session, &factor)?;
        if !super::has_usable_factor(tx, &user, None) {
            let message =
                "At least one other verified factor is required to generate recovery codes";
            return Err(Error::mfa_recovery_codes_sole_factor(message));
        }
        tx.insert(&factor)?;
        let set = RecoverySet::create(tx, &factor)?;
        super::notify(tx, &user, &factor, &Wording::FACTOR_ENROLLED)?;
        issue(tx, &user, &factor, &set, Action::RecoveryCodesGenerated)
    })
}

pub(crate) fn regenerate(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let (user, session) = super::signed_in(tx, request)?;
        super::check_enroll_enabled(tx, KIND)?;
        check_assurance(&session, "regenerate")?;
        let (factor, mut set) = enrolled(tx, &user)?.ok_or_else(not_enrolled)?;
        set.delete_codes(tx)?;
        set.forgive(tx)?;
        issue(tx, &user, &factor, &set, Action::RecoveryCodesRegenerated)
    })
}

pub(crate) fn verify(request: &Request) -> Result<Reply> {
    let wrong = || Error::mfa_verification_failed("Invalid recovery code entered");
    request.write(|tx| {
        let (user, session) = super::signed_in(tx, request)?;
        super::check_verify_enabled(tx, KIND)?;
        let mut code = request.json::<Body>()?.code.to_lowercase();
        code.retain(|c| c != '-' && !c.is_whitespace());
        if code.is_empty() {
            return Err(Error::invalid("Code needs to be non-empty"));
        }
        let (factor, mut set) = enrolled(tx, &user)?.ok_or_else(wrong)?;
        if set.is_locked(tx.now()) {
            let message = "Too many failed verification attempts, try again later";
            return Err(Error::mfa_recovery_codes_locked(message));
        }
        let mut unused = set.codes(tx)?;
        unused.retain(|it| it.consumed_at.is_none());
        let matched = unused.iter().find(|it| is_hash_of(it, &code));
        hooks::mfa_attempt(tx, &factor, matched.is_some())?;
        let Some(matched) = matched else {
            set.count_failure(tx)?;
            return Err(wrong().keeping_changes());
        };
        matched.consume(tx)?;
        set.forgive(tx)?;
        let traits = json!({ "factor_id": factor.id, "remaining": unused.len() - 1 });
        audit::record(tx, &user, Action::RecoveryCodesVerified, traits)?;
        Reply::json(&verify::pass(tx, user, session, &factor)?)
    })
}

pub(crate) fn delete(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let (user, session) = super::signed_in(tx, request)?;
        check_assurance(&session, "delete")?;
        let (factor, _) = enrolled(tx, &user)?.ok_or_else(not_enrolled)?;
        factor.remove(tx)?;
        let traits = json!({ "factor_id": factor.id });
        audit::record(tx, &user, Action::RecoveryCodesDeleted, traits)?;
        super::notify(tx, &user, &factor, &Wording::FACTOR_UNENROLLED)?;
        Reply::json(&json!({ "id": factor.id }))
    })
}

fn enrolled(tx: &mut Transaction, user: &User) -> Result<Option<(Factor, RecoverySet)>> {
    let factor = user.factors.iter().find(|it| it.factor_type == KIND);
    let set = tx.find("user_id = $1", &[user.id.into()])?;
    Ok(factor.cloned().zip(set))
}

fn not_enrolled() -> Error {
    let message = "The user has not enrolled recovery codes";
    Error::mfa_factor_not_found(message)
}

fn check_assurance(session: &Session, verb: &str) -> Result<()> {
    if session.is_aal2() {
        return Ok(());
    }
    let message = format!("AAL2 required to {verb} recovery codes");
    Err(Error::insufficient_aal(message))
}

/// Fills the set with new codes, which the answer shows for the only time.
fn issue(
    tx: &mut Transaction,
    user: &User,
    factor: &Factor,
    set: &RecoverySet,
    action: Action,
) -> Result<Reply> {
    let codes = [(); COUNT].map(|()| random::text(random::BASE32_LOWER, LENGTH));
    for code in &codes {
        set.add_code(tx, hash(code)?)?;
    }
    audit::record(
        tx,
        user,
        action,
        json!({ "factor_id": factor.id, "count": COUNT }),
    )?;
    Reply::json(&json!({
        "id": factor.id,
        "type": KIND,
        "friendly_name": factor.friendly_name,
        "total": COUNT,
        "codes": codes,
    }))
}

/// Argon2id, as upstream, at the least cost. A hash carries its cost, so hashes from a Supabase
/// dump verify too.
fn hash(code: &str) -> Result<String> {
    let cost = Params::new(Params::MIN_M_COST, 1, 1, None).map_err(Error::unexpected)?;
    let hash =
        Argon2::from(cost).hash_password_with_salt(code.as_bytes(), Uuid::new_v4().as_bytes());
    Ok(hash.map_err(Error::unexpected)?.to_string())
}

fn is_hash_of(stored: &RecoveryCode, code: &str) -> bool {
    let hash = argon2::PasswordHash::new(&stored.code_hash);
    hash.is_ok_and(|hash| {
        Argon2::default()
            .verify_password(code.as_bytes(), &hash)
            .is_ok()
    })
}
