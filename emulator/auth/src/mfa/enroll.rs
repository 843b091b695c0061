//! `POST /factors` and `DELETE /factors/{id}`.

use serde::Deserialize;
use serde_json::json;
use url::{Position, Url};

use super::totp;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::message::mail::{self, Wording};
use crate::model::audit::{self, Action};
use crate::model::{Challenge, Factor, FactorKind, Session, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::{address, random};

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
            .ok_or_else(|| Error::invalid("factor_type needs to be totp, phone, or webauthn"))?;
        super::check_enroll_enabled(tx, kind)?;
        let mut factor = Factor::new(&user, kind, &body.friendly_name, tx.now());
        let mut reply =
            json!({ "id": factor.id, "type": kind, "friendly_name": body.friendly_name });
        if kind == FactorKind::Phone {
            factor.phone = new_phone(&user, &body.phone)?.as_str().into();
            reply["phone"] = json!(body.phone);
        } else {
            factor.secret = random::text(random::BASE32, 32);
            let uri = totp::uri(
                &issuer(tx, body.issuer),
                account_name(&user),
                &factor.secret,
            );
            reply["totp"] =
                json!({ "qr_code": totp::qr_svg(&uri)?, "secret": factor.secret, "uri": uri });
        }
        drop_abandoned(tx, &mut user, &factor)?;
        check_room(tx, &user, &session, &factor)?;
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

fn account_name(user: &User) -> &str {
    if user.email.is_present() {
        &user.email
    } else {
        &user.phone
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
        return Err(Error::new(422, "mfa_verified_factor_exists", message));
    }
    Ok(phone)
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
        Err(Error::new(422, "mfa_factor_name_conflict", message))
    } else if user.factors.len() >= tx.settings().mfa.max_enrolled_factors {
        let message = "Maximum number of verified factors reached, unenroll to continue";
        Err(Error::new(422, "too_many_enrolled_mfa_factors", message))
    } else if user.has_verified_factor() && !session.is_aal2() {
        Err(Error::new(
            403,
            "insufficient_aal",
            "AAL2 required to enroll a new factor",
        ))
    } else {
        Ok(())
    }
}

pub(crate) fn unenroll(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let (user, session) = super::signed_in(tx, request)?;
        let factor = Factor::named_in_path(&user, id)?;
        if factor.is_verified() && !session.is_aal2() {
            return Err(Error::new(
                422,
                "insufficient_aal",
                "AAL2 required to unenroll verified factor",
            ));
        }
        factor.remove(tx)?;
        let traits = json!({
            "factor_id": factor.id, "factor_status": factor.status, "session_id": session.id,
        });
        audit::record(tx, &user, Action::FactorUnenrolled, traits)?;
        let detail = Some(("FactorType", factor.factor_type.label()));
        mail::notify(tx, &user, &user.email, &Wording::FACTOR_UNENROLLED, detail)?;
        Reply::json(&json!({ "id": factor.id }))
    })
}
