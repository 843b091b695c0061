//! `POST /passkeys/authentication/options` and `/verify`. The passkey says who the user is.

use serde_json::json;
use uuid::Uuid;

use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::audit::{self, Action};
use crate::model::{CeremonyKind, Method, Passkey, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::tokens::Tokens;
use crate::webauthn::Assertion;

pub(crate) fn options(request: &Request) -> Result<Reply> {
    let mut ceremony = super::relying_party(request)?
        .begin_authentication(Vec::new())
        .map_err(Error::unexpected)?;
    ceremony.options["userVerification"] = "preferred".into();
    request.write(|tx| super::offer(tx, CeremonyKind::Authentication, None, ceremony))
}

pub(crate) fn verify(request: &Request) -> Result<Reply> {
    let (state, answer) = super::spend_challenge(request, CeremonyKind::Authentication, None)?;
    let assertion = Assertion::parse(&answer).map_err(super::unreadable)?;
    let party = super::relying_party(request)?;
    let tokens = request.write(|tx| {
        let (user, mut passkey) = claimed_passkey(tx, &assertion)?
            .ok_or_else(|| super::unproven("no user has this passkey".into()))?;
        let count = party
            .finish_authentication(&state, &assertion, user.id, &super::credential(&passkey))
            .map_err(super::unproven)?;
        check_user(tx, &user)?;
        update!(
            tx,
            passkey {
                sign_count: passkey.sign_count.max(count.into()),
                last_used_at: Some(tx.now()),
            }
        )?;
        let traits = json!({ "passkey_id": passkey.id });
        audit::record_with_address(tx, &user, Action::Login, traits)?;
        Tokens::start(tx, user, Method::Passkey)
    })?;
    tokens.identify(request);
    Reply::json(&tokens)
}

/// The user and the passkey that the answer names. Nothing is proven yet.
fn claimed_passkey(tx: &mut Transaction, assertion: &Assertion) -> Result<Option<(User, Passkey)>> {
    let Some(Ok(id)) = assertion.user_handle().map(Uuid::try_parse_ascii) else {
        return Ok(None);
    };
    let user = User::by_id(tx, id)?;
    let values = [assertion.credential_id().into(), id.into()];
    Ok(user.zip(tx.find("credential_id = $1 and user_id = $2", &values)?))
}

fn check_user(tx: &Transaction, user: &User) -> Result<()> {
    if user.email.is_present() && user.email_confirmed_at.is_none() {
        Err(Error::email_not_confirmed("Email not confirmed").with_status(403))
    } else if user.phone.is_present() && user.phone_confirmed_at.is_none() {
        Err(Error::phone_not_confirmed("Phone not confirmed").with_status(403))
    } else if user.is_banned(tx.now()) {
        Err(Error::banned())
    } else {
        Ok(())
    }
}
