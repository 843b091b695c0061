//! Sessions for the control API, which signs a user in without asking for proof.

use emulator_engine::Access;
use emulator_platform::{Call, blocking};
use serde::Deserialize;
use serde_json::Value as Json;
use uuid::Uuid;

use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::mfa;
use crate::model::{Method, User};
use crate::tokens::Tokens;

/// The body of `POST /sessions`.
#[derive(Debug, Default, Deserialize)]
pub struct SessionRequest {
    pub email: Option<String>,
    pub phone: Option<String>,
    pub user_id: Option<Uuid>,
    /// `aal1`, the default, or `aal2`.
    pub aal: Option<String>,
}

/// Starts a session, and gives what a password sign-in gives. At `aal2` it is as if the user had
/// then passed their first verified factor. The user's other sessions are left alone.
pub async fn create_session(call: &Call, request: SessionRequest) -> Result<Json> {
    let call = call.clone();
    blocking(move || {
        let tokens =
            Context::of(&call).transaction(&call, Access::Write, |tx| start(tx, &request))?;
        serde_json::to_value(tokens).map_err(Error::unexpected)
    })
    .await
}

pub(crate) fn start(tx: &mut Transaction, request: &SessionRequest) -> Result<Tokens> {
    let user = match (&request.email, &request.phone, request.user_id) {
        (Some(email), None, None) => User::by_email(tx, email)?,
        (None, Some(phone), None) => User::by_phone(tx, &crate::address::bare_phone(phone))?,
        (None, None, Some(id)) => User::by_id(tx, id)?,
        _ => return Err(Error::invalid("Give one of email, phone and user_id")),
    };
    let user = user.ok_or_else(|| Error::user_not_found("User not found"))?;
    let method = if user.is_anonymous {
        Method::Anonymous
    } else {
        Method::Password
    };
    let factor = user
        .factors
        .iter()
        .find(|factor| factor.is_verified())
        .cloned();
    let tokens = Tokens::start(tx, user, method)?;
    match request.aal.as_deref() {
        None | Some("aal1") => Ok(tokens),
        Some("aal2") => {
            mfa::verify::raise_session(tx, tokens.user, tokens.session, factor.as_ref())
        }
        Some(_) => Err(Error::invalid("aal must be aal1 or aal2")),
    }
}
