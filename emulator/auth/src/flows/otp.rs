//! `POST /otp` and `POST /magiclink`: sign-in by a code or link, which signs up a new address.

use serde::Deserialize;
use serde_json::Value as Json;

use super::signup::{self, Registration};
use crate::address::{self, Address};
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::message::{mail, sms};
use crate::model::audit::{self, Action};
use crate::model::{Metadata, Pkce, TokenSlot, User};
use crate::password;
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    email: String,
    phone: String,
    create_user: Option<bool>,
    data: Metadata,
    channel: String,
    #[serde(flatten)]
    pkce: Pkce,
}

pub(crate) fn send(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    match (body.email.is_empty(), body.phone.is_empty()) {
        (true, true) => Err(Error::invalid("One of email or phone must be set")),
        (false, false) => Err(Error::invalid(
            "Only an email address or phone number should be provided",
        )),
        (false, _) if !body.channel.is_empty() => Err(Error::invalid(
            "Channel should only be specified with Phone OTP",
        )),
        (false, _) => by_mail(request, body),
        _ => by_sms(request, body),
    }
}

pub(crate) fn magic_link(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    if body.email.is_empty() {
        return Err(Error::invalid("Password recovery requires an email").with_status(422));
    }
    by_mail(request, body)
}

fn by_mail(request: &Request, body: Body) -> Result<Reply> {
    body.pkce.check()?;
    if !request.settings().email.enable_signup {
        return Err(Error::email_logins_disabled().with_status(422));
    }
    let address = Address::Email(address::email(&body.email)?);
    request.write(|tx| {
        if let Some(mut user) = confirmed_user(tx, &address, &body)? {
            mail::magic_link(tx, &mut user, &body.pkce)?;
        }
        Reply::done()
    })
}

fn by_sms(request: &Request, body: Body) -> Result<Reply> {
    if !request.settings().sms.enable_signup {
        return Err(Error::phone_provider_disabled("Unsupported phone provider"));
    }
    let address = Address::Phone(address::phone(&body.phone)?);
    address::check_channel(&body.channel)?;
    request.write(|tx| match confirmed_user(tx, &address, &body)? {
        Some(mut user) => sms::send_code(tx, &mut user, TokenSlot::Confirmation, address.as_str()),
        None => Reply::done(),
    })
}

/// The user to send a sign-in code to, signed up first if need be. `None` means that the sign-up
/// is waiting for confirmation, and has sent a code of its own.
fn confirmed_user(tx: &mut Transaction, address: &Address, body: &Body) -> Result<Option<User>> {
    let mut user = tx
        .find_recipient(|tx| address.find_user(tx))
        .during("Database error finding user")?;
    if user.is_none() && body.create_user == Some(false) {
        return Err(Error::otp_disabled("Signups not allowed for otp"));
    }
    if !user
        .as_ref()
        .is_some_and(|user| address.is_confirmed_for(user))
    {
        signup::check_open(tx)?;
        let registration = Registration {
            address: address.clone(),
            password_hash: password::unusable_hash(tx),
            data: body.data.clone(),
            pkce: &body.pkce,
        };
        registration.run(tx)?;
        user = address
            .find_user(tx)?
            .filter(|user| address.is_confirmed_for(user));
    }
    if let Some(user) = &user {
        audit::record(tx, user, Action::UserRecoveryRequested, Json::Null)?;
    }
    Ok(user)
}
