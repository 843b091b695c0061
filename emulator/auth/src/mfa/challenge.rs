//! `POST /factors/{id}/challenge`.

use serde::Deserialize;
use serde_json::json;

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
        super::check_verify_enabled(tx, factor.factor_type)?;
        let mut code = String::new();
        if factor.factor_type == FactorKind::Phone {
            address::check_channel(&request.optional_json::<Body>()?.channel)?;
            code = sms::send_challenge(tx, &user, &factor)?;
        }
        let (id, expires_at) = Challenge::open(tx, &mut factor, &code)?;
        let traits = json!({ "factor_id": factor.id, "factor_status": factor.status });
        audit::record(tx, &user, Action::ChallengeCreated, traits)?;
        Reply::json(&json!({ "id": id, "type": factor.factor_type, "expires_at": expires_at.unix_seconds() }))
    })
}
