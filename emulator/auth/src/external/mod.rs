//! Social sign-in and SSO, with a built-in provider in place of the real ones.
//!
//! `authorize` records a flow and sends the browser to `chooser`, a page that stands in for every
//! OAuth and SSO provider. It returns to `callback` with a code that `provider` has signed, and
//! `accounts` then finds, links or creates the user exactly as upstream does.

mod accounts;
pub(crate) mod authorize;
pub(crate) mod callback;
pub(crate) mod chooser;
pub(crate) mod id_token;
pub(crate) mod provider;
pub(crate) mod unlink;

use crate::caller::Caller;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::{FlowState, User};
use crate::request::Request;

/// The caller of a route below `/user/identities`.
fn linking_user(tx: &mut Transaction, request: &Request) -> Result<User> {
    let caller = Caller::load(tx, request)?;
    if !tx.settings().enable_manual_linking {
        return Err(Error::manual_linking_disabled("Manual linking is disabled"));
    }
    Ok(caller.user)
}

/// The unfinished flow that the `state` parameter names.
fn open_flow(tx: &mut Transaction, request: &Request) -> Result<FlowState> {
    let bad_state = |message| Error::bad_oauth_state(message);
    let id: uuid::Uuid = match request.parameter("state") {
        "" => {
            return Err(Error::bad_oauth_callback("OAuth state parameter missing"));
        }
        state => state
            .parse()
            .map_err(|_| bad_state("OAuth state parameter is invalid"))?,
    };
    match tx.hold::<FlowState>("id = $1", &[id.into()])? {
        None => Err(bad_state("OAuth state not found or expired")),
        Some(flow) if flow.is_expired(tx.now()) => Err(bad_state("OAuth state has expired")),
        Some(flow) if flow.user_id.is_some() => Err(Error::flow_state_already_used(
            "State has already been used",
        )),
        Some(flow) => Ok(flow),
    }
}
