//! `POST /recover`: mails a link for a forgotten password.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::address;
use crate::error::{During, Error, Result};
use crate::message::mail;
use crate::model::audit::{self, Action};
use crate::model::{Pkce, User};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    email: String,
    #[serde(flatten)]
    pkce: Pkce,
}

/// An unknown address gets the same answer as a known one.
pub(crate) fn recover(request: &Request) -> Result<Reply> {
    if !request.settings().email.enable_signup {
        return Err(Error::email_logins_disabled());
    }
    let body: Body = request.json()?;
    if body.email.is_empty() {
        return Err(Error::invalid("Password recovery requires an email"));
    }
    let email = address::email(&body.email)?;
    body.pkce.check()?;
    request.write(|tx| {
        let found = tx.find_recipient(|tx| User::by_email(tx, &email));
        match found.during("Unable to process request")? {
            Some(mut user) => {
                audit::record(tx, &user, Action::UserRecoveryRequested, Json::Null)?;
                mail::recovery(tx, &mut user, &body.pkce)?;
            }
            None => request
                .call
                .note(format!("No mail is sent: {email} has no account.")),
        }
        Reply::done()
    })
}
