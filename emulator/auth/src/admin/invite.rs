//! `POST /invite`.

use serde::Deserialize;

use crate::address;
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::message::mail;
use crate::model::audit::{self, Action};
use crate::model::{Metadata, User};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    email: String,
    data: Metadata,
}

pub(crate) fn invite(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    let email = address::email(&body.email)?;
    request.write(|tx| {
        let mut user = invited_user(tx, &email, &body.data)?;
        mail::invite(tx, &mut user)?;
        Reply::json(&user)
    })
}

/// Marks the user with this address as invited, creating them if need be.
pub(super) fn invited_user(tx: &mut Transaction, email: &str, data: &Metadata) -> Result<User> {
    let mut user = unconfirmed_user(tx, email, data, String::new())?;
    audit::record_admin(tx, &user, Action::UserInvited)?;
    update!(
        tx,
        user {
            invited_at: Some(tx.now())
        }
    )?;
    Ok(user)
}

/// The user with this address, created if there is none. A confirmed one is refused.
pub(super) fn unconfirmed_user(
    tx: &mut Transaction,
    email: &str,
    data: &Metadata,
    password_hash: String,
) -> Result<User> {
    match User::by_email(tx, email).during("Database error finding user")? {
        Some(user) if user.email_confirmed_at.is_some() => Err(Error::email_taken()),
        Some(user) => Ok(user),
        None => {
            let mut user = User::new(tx, &["email"], data.clone());
            user.email = email.into();
            user.encrypted_password = Some(password_hash);
            user.register(tx)?;
            user.put_own_identity(tx, "email", email, false)?;
            Ok(user)
        }
    }
}
