//! `POST /resend`: a new code for a sign-up or a change that is still waiting.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::address::{self, Address};
use crate::context::Context;
use crate::error::{During, Error, Result};
use crate::message::{mail, sms};
use crate::model::audit::{self, Action};
use crate::model::{Pkce, TokenSlot};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    r#type: String,
    email: String,
    phone: String,
    #[serde(flatten)]
    pkce: Pkce,
}

pub(crate) fn resend(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    let address = body.address(request)?;
    request.write(|tx| {
        let found = tx.find_recipient(|tx| address.find_user(tx));
        let Some(mut user) = found.during("Unable to process request")? else {
            return Reply::done();
        };
        match body.r#type.as_str() {
            "signup" if user.email_confirmed_at.is_none() => {
                audit::record(tx, &user, Action::UserConfirmationRequested, Json::Null)?;
                mail::confirmation(tx, &mut user, &body.pkce)?;
            }
            "email_change" if !user.email_change.is_empty() => {
                mail::email_change(tx, &mut user, &body.pkce)?
            }
            "sms" if user.phone_confirmed_at.is_none() => {
                audit::record(tx, &user, Action::UserRecoveryRequested, Json::Null)?;
                return sms::send_code(tx, &mut user, TokenSlot::Confirmation, address.as_str());
            }
            "phone_change" if !user.phone_change.is_empty() => {
                let phone = user.phone_change.clone();
                return sms::send_code(tx, &mut user, TokenSlot::PhoneChange, &phone);
            }
            _ => request
                .call
                .note("Nothing is sent: nothing is waiting for confirmation."),
        }
        Reply::done()
    })
}

impl Body {
    fn address(&self, context: &Context) -> Result<Address> {
        let kind = self.r#type.as_str();
        if !matches!(kind, "signup" | "email_change" | "sms" | "phone_change") {
            return Err(Error::invalid(
                "Missing one of these types: signup, email_change, sms, phone_change",
            ));
        }
        self.pkce.check()?;
        let settings = context.settings();
        match (kind, self.email.as_str(), self.phone.as_str()) {
            ("signup", "", _) => Err(Error::invalid("Type provided requires an email address")),
            ("sms", _, "") => Err(Error::invalid("Type provided requires a phone number")),
            (_, "", "") => Err(Error::invalid("Missing email address or phone number")),
            (_, _, "") if !settings.email.enable_signup => Err(Error::email_logins_disabled()),
            (_, email, "") => address::email(email).map(Address::Email),
            (_, "", _) if !settings.sms.enable_signup => Err(Error::phone_logins_disabled()),
            (_, "", phone) => address::phone(phone).map(Address::Phone),
            _ => Err(Error::invalid(
                "Only an email address or phone number should be provided.",
            )),
        }
    }
}
