//! `/callback`: where the provider sends the browser back. Every outcome is a redirect to the app.

use super::accounts;
use super::provider::Account;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::{FlowState, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::tokens::Tokens;
use crate::{random, redirect};

pub(crate) fn callback(request: &Request) -> Result<Reply> {
    let mut target = request.settings().site_url.clone();
    let outcome = request.write(|tx| {
        let flow = super::open_flow(tx, request)?;
        if flow.referrer.is_present() {
            target = flow.referrer.to_string();
        }
        let account = chosen_account(request, &flow)?;
        let user = user_for(tx, &flow, &account)?;
        finish(tx, flow, user, &target)
    });
    Ok(Reply::found(outcome.unwrap_or_else(|error| {
        error.log(&request.call);
        let name = match error.code {
            "signup_disabled" | "user_banned" => "access_denied",
            _ => error.oauth_name().unwrap_or("server_error"),
        };
        let mut pairs = vec![
            ("error", name),
            ("error_code", error.code),
            ("error_description", &error.message),
        ];
        pairs.retain(|(_, value)| !value.is_empty());
        redirect::with_fragment(&redirect::with_query(&target, &pairs), &pairs)
    })))
}

fn chosen_account(request: &Request, flow: &FlowState) -> Result<Account> {
    match (request.parameter("error"), request.parameter("code")) {
        ("", "") => Err(Error::bad_oauth_callback(
            "OAuth callback with missing authorization code missing",
        )),
        ("", code) => Account::verify(request, &flow.provider_type, code)
            .filter(|account| account.nonce == flow.id.to_string())
            .ok_or_else(|| Error::internal("Unable to exchange external code")),
        (error, _) => Err(Error::oauth(error, request.parameter("error_description"))),
    }
}

fn user_for(tx: &mut Transaction, flow: &FlowState, account: &Account) -> Result<User> {
    accounts::claim(tx, account)?;
    if let Some(id) = flow.linking_target_id {
        let user = User::by_id(tx, id)?;
        let user = user.ok_or_else(|| {
            Error::user_not_found("Linking target user not found").with_status(422)
        })?;
        accounts::link(tx, user, account)
    } else if flow.invite_token.is_present() {
        accounts::accept_invite(tx, &flow.invite_token, account)
    } else {
        accounts::find_or_create(tx, account)
    }
}

/// Ends the flow with a session, or with a code that its PKCE client exchanges for one.
fn finish(tx: &mut Transaction, mut flow: FlowState, user: User, target: &str) -> Result<String> {
    let provider_token = random::text(random::BASE32_LOWER, 32);
    if !flow.is_pkce() {
        flow.finish(tx)?;
        let tokens = Tokens::start(tx, user, flow.authentication_method)?;
        return Ok(tokens.in_fragment(target, ("provider_token", &provider_token)));
    }
    update!(
        tx,
        flow {
            user_id: Some(user.id),
            provider_access_token: provider_token.as_str().into(),
            auth_code_issued_at: Some(tx.now()),
        }
    )?;
    Ok(redirect::with_query(target, &[("code", &flow.auth_code)]))
}
