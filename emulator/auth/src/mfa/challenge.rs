//! `POST /factors/{id}/challenge`.

use serde::Deserialize;
use serde_json::json;

use super::security_key;
use crate::address;
use crate::error::Result;
use crate::message::sms;
use crate::model::audit::{self, Action};
use crate::model::{Challenge, Factor, FactorKind};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    channel: String,
}

pub(crate) fn challenge(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let (user, _) = super::signed_in(tx, request)?;
        let mut factor = Factor::named_in_path(&user, id)?;
        let kind = factor.factor_type;
        if kind == FactorKind::RecoveryCode {
            return Err(super::unknown_kind());
        }
        super::check_verify_enabled(tx, kind)?;
        let mut code = String::new();
        // Upstream reads no body for TOTP, and needs one for the other kinds.
        let body = (kind != FactorKind::Totp).then(|| request.json::<Body>());
        if let (Some(body), FactorKind::Phone) = (body.transpose()?, kind) {
            address::check_channel(&body.channel)?;
            code = sms::send_challenge(tx, &user, &factor)?;
        }
        let ceremony =
            (kind == FactorKind::WebAuthn).then(|| security_key::begin(tx, &user, &factor));
        let (state, shown) = ceremony.transpose()?.unzip();
        let (id, expires_at) = Challenge::open(tx, &mut factor, &code, state)?;
        let mut reply = json!({ "id": id, "type": kind, "expires_at": expires_at.unix_seconds() });
        if let Some(shown) = shown {
            reply["webauthn"] = shown;
        } else {
            let traits = json!({ "factor_id": factor.id, "factor_status": factor.status });
            audit::record(tx, &user, Action::ChallengeCreated, traits)?;
        }
        Reply::json(&reply)
    })
}
