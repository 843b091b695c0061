//! `POST /factors` and `DELETE /factors/{id}`.

use serde::Deserialize;
use serde_json::json;
use url::{Position, Url};

use super::totp;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::message::mail::Wording;
use crate::model::audit::{self, Action};
use crate::model::{Challenge, Factor, FactorKind, Session, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::{address, random};

/// Upstream's second limit, which no key of the CLI raises.
const MOST_VERIFIED: usize = 10;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    factor_type: String,
    friendly_name: String,
    issuer: String,
    phone: String,
}

pub(crate) fn enroll(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let (mut user, session) = super::signed_in(tx, request)?;
        let body: Body = request.json()?;
        let kind = FactorKind::from_label(&body.factor_type)
            .filter(|kind| *kind != FactorKind::RecoveryCode)
            .ok_or_else(super::unknown_kind)?;
        super::check_enroll_enabled(tx, kind)?;
        let mut factor = Factor::new(&user, kind, &body.friendly_name, tx.now());
        let mut reply =
            json!({ "id": factor.id, "type": kind, "friendly_name": body.friendly_name });
        if kind == FactorKind::Phone {
            factor.phone = new_phone(&user, &body.phone)?.as_str().into();
            reply["phone"] = json!(body.phone);
        } else if kind == FactorKind::Totp {
            factor.secret = random::text(random::BASE32, 32);
            let uri = totp::uri(
                &issuer(tx, body.issuer),
                user.account_name(),
                &factor.secret,
            );
            reply["totp"] =
                json!({ "qr_code": totp::qr_svg(&uri)?, "secret": factor.secret, "uri": uri });
        }
        make_room(tx, &mut user, &session, &factor)?;
        tx.insert(&factor)?;
        audit::record(
            tx,
            &user,
            Action::FactorInProgress,
            json!({ "factor_id": factor.id, "factor_type": kind }),
        )?;
        Reply::json(&reply)
    })
}

fn issuer(tx: &Transaction, asked: String) -> String {
    match Url::parse(&tx.settings().site_url) {
        Ok(site) if asked.is_empty() => site[Position::BeforeHost..Position::AfterPort].to_owned(),
        _ => asked,
    }
}

fn new_phone(user: &User, phone: &str) -> Result<String> {
    if phone.is_empty() {
        return Err(Error::invalid(
            "Phone number required to enroll Phone factor",
        ));
    }
    let phone = address::phone(phone)?;
    if user
        .factors
        .iter()
        .any(|factor| factor.is_verified() && *factor.phone == phone)
    {
        let message =
            "A verified phone factor already exists, unenroll the existing factor to continue";
        return Err(Error::mfa_verified_factor_exists(message));
    }
    Ok(phone)
}

/// Refuses a new factor that the user may not add.
pub(super) fn make_room(
    tx: &mut Transaction,
    user: &mut User,
    session: &Session,
    new: &Factor,
) -> Result<()> {
    drop_abandoned(tx, user, new)?;
    check_room(tx, user, session, new)
}

/// Deletes unverified factors that the new one replaces, or that were never challenged in time.
fn drop_abandoned(tx: &mut Transaction, user: &mut User, new: &Factor) -> Result<()> {
    let now = tx.now();
    let is_abandoned = |factor: &mut Factor| {
        let is_replaced = new.phone.is_present() && factor.phone == new.phone;
        let is_stale =
            factor.last_challenged_at.is_none() && factor.created_at + Challenge::LIFETIME < now;
        !factor.is_verified() && (is_replaced || is_stale)
    };
    for factor in user.factors.extract_if(.., is_abandoned) {
        tx.delete::<Factor>("id = $1", &[factor.id.into()])?;
    }
    Ok(())
}

fn check_room(tx: &Transaction, user: &User, session: &Session, new: &Factor) -> Result<()> {
    let name = &new.friendly_name;
    if user
        .factors
        .iter()
        .any(|factor| factor.friendly_name == *name)
    {
        let message =
            format!("A factor with the friendly name {name:?} for this user already exists");
        Err(Error::mfa_factor_name_conflict(message))
    } else if user.factors.len() >= tx.settings().mfa.max_enrolled_factors
        || user.factors.iter().filter(|it| it.is_verified()).count() >= MOST_VERIFIED
    {
        let message = "Maximum number of verified factors reached, unenroll to continue";
        Err(Error::too_many_enrolled_mfa_factors(message))
    } else if user.has_verified_factor() && !session.is_aal2() {
        Err(Error::insufficient_aal(
            "AAL2 required to enroll a new factor",
        ))
    } else {
        Ok(())
    }
}

fn check_removable(
    tx: &Transaction,
    user: &User,
    session: &Session,
    factor: &Factor,
) -> Result<()> {
    let is_codes = |factor: &Factor| factor.factor_type == FactorKind::RecoveryCode;
    if is_codes(factor) {
        let message = "Recovery codes cannot be unenrolled with this endpoint, use DELETE \
                       /factors/recovery-codes";
        Err(Error::invalid(message).with_status(422))
    } else if !factor.is_verified() {
        Ok(())
    } else if !session.is_aal2() {
        Err(Error::insufficient_aal("AAL2 required to unenroll verified factor").with_status(422))
    } else if user.factors.iter().any(is_codes)
        && !super::has_usable_factor(tx, user, Some(factor.id))
    {
        Err(Error::mfa_recovery_codes_sole_factor(
            "Recovery codes cannot be the only verified factor. Please enroll another factor \
             before unenrolling this one or delete your recovery codes.",
        ))
    } else {
        Ok(())
    }
}

pub(crate) fn unenroll(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let (user, session) = super::signed_in(tx, request)?;
        let factor = Factor::named_in_path(&user, id)?;
        check_removable(tx, &user, &session, &factor)?;
        factor.remove(tx)?;
        let traits = json!({
            "factor_id": factor.id, "factor_status": factor.status, "session_id": session.id,
        });
        audit::record(tx, &user, Action::FactorUnenrolled, traits)?;
        super::notify(tx, &user, &factor, &Wording::FACTOR_UNENROLLED)?;
        Reply::json(&json!({ "id": factor.id }))
    })
}
