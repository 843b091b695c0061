//! `/user/oauth/grants`: the clients that a user has let in.

use serde_json::json;

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::model::audit::{self, Action};
use crate::model::{Consent, OAuthClient, Session};
use crate::reply::Reply;
use crate::request::Request;

pub(crate) fn list(request: &Request) -> Result<Reply> {
    request.read(|tx| {
        let user = Caller::load(tx, request)?.user;
        let mut grants = Vec::new();
        for consent in Consent::of_user(tx, user.id)? {
            if let Some(client) = OAuthClient::by_id(tx, consent.client_id)? {
                grants.push(json!({
                    "client": super::introduce(&client),
                    "scopes": super::scopes(&consent.scopes).collect::<Vec<_>>(),
                    "granted_at": consent.granted_at,
                }));
            }
        }
        Reply::json(&grants)
    })
}

/// Withdraws the consent, and ends the client's sessions for this user.
pub(crate) fn revoke(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let user = Caller::load(tx, request)?.user;
        let client_id = match request.parameter("client_id") {
            "" => return Err(Error::invalid("client_id query parameter is required")),
            text => super::client_id(text)?,
        };
        let consent = Consent::standing(tx, user.id, client_id)?.ok_or_else(|| {
            let message = "No active grant found for this client";
            Error::oauth_consent_not_found(message)
        })?;
        consent.revoke(tx)?;
        let values = [user.id.into(), client_id.into()];
        tx.delete::<Session>("user_id = $1 and oauth_client_id = $2", &values)?;
        let traits = json!({ "oauth_client_id": client_id, "action": "revoke_oauth_grant" });
        audit::record(tx, &user, Action::TokenRevoked, traits)?;
        Ok(Reply::no_content())
    })
}
