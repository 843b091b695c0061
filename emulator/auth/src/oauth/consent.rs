//! `/oauth/authorizations/{id}`: what the project's consent page shows, and the user's answer.

use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use crate::caller::Caller;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::{Authorization, AuthorizationStatus, Consent, OAuthClient, User};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    action: String,
}

/// The first user to look owns the request. One who has agreed to its scopes before is not asked.
pub(crate) fn details(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let user = visitor(tx, request)?;
        let mut authorization = pending(tx, id, "authorization request cannot be processed")?;
        if authorization.user_id.is_none() {
            authorization.user_id = Some(user.id);
            let consent = Consent::standing(tx, user.id, authorization.client_id)?;
            let covers = |given: Consent| {
                super::scopes(&authorization.scope).all(|it| super::has_scope(&given.scopes, it))
            };
            if consent.is_some_and(covers) {
                return approve(tx, authorization);
            }
            authorization.save(tx)?;
        } else if authorization.user_id != Some(user.id) {
            return Err(not_found().noting("it is another user's"));
        }
        let client = OAuthClient::by_id(tx, authorization.client_id)?.ok_or_else(not_found)?;
        Reply::json(&json!({
            "authorization_id": authorization.authorization_id,
            "redirect_uri": authorization.redirect_uri,
            "client": super::introduce(&client),
            "user": super::without_empty(json!({ "id": user.id, "email": user.email })),
            "scope": authorization.scope,
        }))
    })
}

pub(crate) fn decide(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let user = visitor(tx, request)?;
        let Body { action } = (request.json()).map_err(|_| Error::bad_json("invalid JSON body"))?;
        if action != "approve" && action != "deny" {
            return Err(Error::invalid("action must be 'approve' or 'deny'"));
        }
        let mut authorization = pending(tx, id, "authorization request is no longer pending")?;
        if authorization.user_id != Some(user.id) {
            return Err(not_found().noting("only the user who first got its details may answer it"));
        }
        if action == "approve" {
            let scopes: Vec<_> = super::scopes(&authorization.scope).collect();
            Consent::give(tx, user.id, authorization.client_id, &scopes.join(" "))?;
            return approve(tx, authorization);
        }
        authorization.status = AuthorizationStatus::Denied;
        let result = [
            ("error", "access_denied"),
            ("error_description", "User denied the request"),
        ];
        conclude(tx, &authorization, &result)
    })
}

/// The caller. A browser must be on a page that Auth would redirect to.
fn visitor(tx: &mut Transaction, request: &Request) -> Result<User> {
    let user = Caller::load(tx, request)?.user;
    match &request.origin {
        Some(origin) if !request.allows_redirect(origin) => {
            let note = format!("add {origin} to auth.additional_redirect_urls");
            Err(Error::invalid("unauthorized request origin").noting(note))
        }
        _ => Ok(user),
    }
}

fn not_found() -> Error {
    Error::oauth_authorization_not_found("authorization not found")
}

/// Locks the request, so that it gets one owner and one answer.
fn pending(tx: &mut Transaction, id: &str, if_answered: &str) -> Result<Authorization> {
    let found = tx.hold::<Authorization>("authorization_id = $1", &[id.into()])?;
    let mut authorization = found.ok_or_else(not_found)?;
    let is_pending = authorization.status == AuthorizationStatus::Pending;
    if tx.now() > authorization.expires_at {
        if is_pending {
            authorization.status = AuthorizationStatus::Expired;
            authorization.save(tx)?;
        }
        Err(not_found().noting("it has expired").keeping_changes())
    } else if is_pending {
        Ok(authorization)
    } else {
        Err(Error::invalid(if_answered))
    }
}

fn approve(tx: &mut Transaction, mut authorization: Authorization) -> Result<Reply> {
    let code = Uuid::new_v4().to_string();
    authorization.status = AuthorizationStatus::Approved;
    authorization.approved_at = Some(tx.now());
    authorization.authorization_code = code.as_str().into();
    conclude(tx, &authorization, &[("code", &code)])
}

fn conclude(
    tx: &mut Transaction,
    authorization: &Authorization,
    result: &[(&str, &str)],
) -> Result<Reply> {
    authorization.save(tx)?;
    let url = super::return_url(&authorization.redirect_uri, &authorization.state, result);
    Reply::json(&json!({ "redirect_url": url }))
}
