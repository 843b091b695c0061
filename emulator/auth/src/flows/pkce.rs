//! `POST /token?grant_type=pkce`: an auth code and its verifier for a session.

use serde::Deserialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::model::audit::{self, Action};
use crate::model::{FlowState, User};
use crate::request::Request;
use crate::tokens::Tokens;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    auth_code: String,
    code_verifier: String,
}

pub(crate) fn grant(request: &Request) -> Result<Tokens> {
    let body: Body = request.json()?;
    if body.auth_code.is_empty() || body.code_verifier.is_empty() {
        return Err(Error::invalid(
            "invalid request: both auth code and code verifier should be non-empty",
        ));
    }
    let not_found = || Error::flow_state_not_found("invalid flow state, no valid flow state found");
    request.write(|tx| {
        let flow: FlowState = tx
            .find("auth_code = $1", &[body.auth_code.into()])?
            .ok_or_else(not_found)?;
        let user = User::by_id(tx, flow.user_id.ok_or_else(not_found)?)?.ok_or_else(not_found)?;
        // While we waited for the user's lock, another request may have used the code.
        let flow: FlowState = tx
            .hold("id = $1", &[flow.id.into()])?
            .ok_or_else(not_found)?;
        if flow.is_expired(tx.now()) {
            return Err(Error::flow_state_expired(
                "invalid flow state, flow state has expired",
            ));
        }
        if !flow.accepts_verifier(&body.code_verifier) {
            let message = "code challenge does not match previously saved code verifier";
            return Err(Error::bad_code_verifier(message));
        }
        audit::record(
            tx,
            &user,
            Action::Login,
            json!({ "provider_type": flow.provider_type }),
        )?;
        flow.finish(tx)?;
        let mut tokens = Tokens::start(tx, user, flow.authentication_method)?;
        tokens.provider_token = flow.provider_access_token;
        Ok(tokens)
    })
}
