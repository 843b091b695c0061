//! `GET /reauthenticate`: a nonce that lets an old session change the password.

use serde_json::Value as Json;

use crate::caller::Caller;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::message::{mail, sms};
use crate::model::audit::{self, Action};
use crate::model::{Code, TokenSlot, User};
use crate::reply::Reply;
use crate::request::Request;

const SLOT: TokenSlot = TokenSlot::Reauthentication;

pub(crate) fn send(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let mut user = Caller::load(tx, request)?.user;
        audit::record(tx, &user, Action::UserReauthenticateRequested, Json::Null)?;
        if user.email.is_present() {
            if user.email_confirmed_at.is_none() {
                return Err(
                    Error::email_not_confirmed("Please verify your email first.").with_status(422),
                );
            }
            mail::reauthentication(tx, &mut user)?;
            Reply::done()
        } else if user.phone.is_present() {
            if user.phone_confirmed_at.is_none() {
                return Err(
                    Error::phone_not_confirmed("Please verify your phone first.").with_status(422),
                );
            }
            let phone = user.phone.clone();
            sms::send_code(tx, &mut user, SLOT, &phone)
        } else {
            Err(Error::invalid(
                "Reauthentication requires the user to have an email or a phone number",
            ))
        }
    })
}

/// Checks a nonce and uses it up.
pub(super) fn use_nonce(tx: &mut Transaction, user: &mut User, nonce: &str) -> Result<()> {
    let (address, lifetime) = match user.email.is_present() {
        true => (&user.email, mail::lifetime(tx)),
        false => (&user.phone, tx.settings().sms.otp_expiry),
    };
    let code = Code::new(address, nonce.to_owned(), false);
    if !(SLOT.holds(user, &code) && SLOT.is_fresh(user, tx.now(), lifetime)) {
        return Err(Error::reauthentication_not_valid(
            "Nonce has expired or is invalid",
        ));
    }
    update!(
        tx,
        user {
            reauthentication_token: String::new()
        }
    )
}
