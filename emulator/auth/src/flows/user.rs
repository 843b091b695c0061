//! `/user`: reading and changing one's own account.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value as Json;

use super::{reauthenticate, verify};
use crate::caller::Caller;
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::message::mail::{self, Wording};
use crate::message::sms;
use crate::model::audit::{self, Action};
use crate::model::{Metadata, Method, Pkce, Session, TokenSlot, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::{address, password};

/// With `secure_password_change`, a session older than this needs a nonce to change the password.
const RECENT_SIGN_IN: Duration = Duration::from_secs(24 * 3600);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    email: String,
    phone: String,
    password: Option<String>,
    current_password: String,
    nonce: String,
    data: Option<Metadata>,
    app_metadata: Option<Metadata>,
    channel: String,
    #[serde(flatten)]
    pkce: Pkce,
}

/// The credentials that a request would change.
struct Changes {
    email: Option<String>,
    phone: Option<String>,
    password_hash: Option<String>,
}

pub(crate) fn get(request: &Request) -> Result<Reply> {
    let caller = request.read(|tx| Caller::load(tx, request))?;
    if !caller.claims.map.contains_key("aud") {
        return Err(Error::invalid(
            "Token audience doesn't match request audience",
        ));
    }
    Reply::json(&caller.user)
}

pub(crate) fn update(request: &Request) -> Result<Reply> {
    let user = request.read(|tx| Caller::load(tx, request))?.user;
    let body: Body = request.json()?;
    let email = address::optional(&body.email, address::email)?;
    let phone = address::optional(&body.phone, address::phone)?;
    address::check_channel(&body.channel)?;
    body.pkce.check()?;
    let password = body.password.as_deref();
    password.map_or(Ok(()), |password| password::check(request, password))?;
    if body.app_metadata.is_some() {
        return Err(Error::not_admin(
            "Updating app_metadata requires admin privileges",
        ));
    }
    let is_same_password = password.is_some_and(|password| password::matches(&user, password));
    let must_prove = password.is_some()
        && request.settings().email.require_current_password
        && user.password_hash().is_some();
    let is_unproved = must_prove && !password::matches(&user, &body.current_password);
    let changes = Changes {
        email: email.filter(|email| *email != *user.email),
        phone: phone.filter(|phone| *phone != *user.phone),
        password_hash: password
            .map(|password| password::hash(request, password))
            .transpose()?,
    };
    request.write(|tx| {
        let mut caller = Caller::load(tx, request)?;
        changes.check(tx, &caller)?;
        if let Some(hash) = &changes.password_hash {
            check_recent_sign_in(tx, &mut caller, &body.nonce)?;
            if is_unproved && !is_recovering(tx, &caller)? {
                let message = "Current password required when setting new password.";
                return Err(match body.current_password.is_empty() {
                    true => Error::current_password_required(message),
                    false => Error::current_password_invalid(message),
                });
            }
            if is_same_password {
                let message = "New password should be different from the old password.";
                return Err(Error::same_password(message));
            }
            change_password(tx, &mut caller, hash)?;
        }
        let user = &mut caller.user;
        if let Some(data) = &body.data {
            user.merge_user_metadata(tx, data)
                .during("Error updating user")?;
        }
        changes.start_address_changes(tx, user, &body.pkce)?;
        audit::record(tx, user, Action::UserModified, Json::Null)?;
        Reply::json(user)
    })
}

impl Changes {
    fn check(&self, tx: &mut Transaction, caller: &Caller) -> Result<()> {
        let user = &caller.user;
        let changes_address = self.email.is_some() || self.phone.is_some();
        if !changes_address && self.password_hash.is_none() {
            return Ok(());
        }
        if user.has_verified_factor() && !caller.session.as_ref().is_some_and(Session::is_aal2) {
            let message =
                "AAL2 session is required to update email or password when MFA is enabled.";
            return Err(Error::insufficient_aal(message).with_status(401));
        }
        if user.is_anonymous && !changes_address {
            let message =
                "Updating password of an anonymous user without an email or phone is not allowed";
            return Err(Error::invalid(message).with_status(422));
        }
        if user.is_sso_user {
            let message = "Updating email, phone, password of a SSO account only possible via SSO";
            return Err(Error::user_sso_managed(message));
        }
        if let Some(email) = &self.email
            && tx
                .peek(|tx| User::owning_email(tx, email, Some(user.id)))?
                .is_some()
        {
            return Err(Error::email_taken());
        }
        if let Some(phone) = &self.phone
            && tx.peek(|tx| User::by_phone(tx, phone))?.is_some()
        {
            let message = "A user with this phone number has already been registered";
            return Err(Error::phone_exists(message));
        }
        Ok(())
    }

    /// Sends codes to the new addresses, or takes them at once where no confirmation is asked for.
    fn start_address_changes(
        &self,
        tx: &mut Transaction,
        user: &mut User,
        pkce: &Pkce,
    ) -> Result<()> {
        if let Some(email) = &self.email {
            user.email_change = email.clone();
            if user.is_anonymous && !tx.settings().email.enable_confirmations {
                verify::change_email(tx, user)?;
            } else {
                mail::email_change(tx, user, pkce)?;
            }
        }
        if let Some(phone) = &self.phone {
            if tx.settings().sms.enable_confirmations {
                sms::send_code(tx, user, TokenSlot::PhoneChange, phone)?;
            } else {
                user.phone_change = phone.clone();
                verify::change_phone(tx, user)?;
            }
        }
        Ok(())
    }
}

fn check_recent_sign_in(tx: &mut Transaction, caller: &mut Caller, nonce: &str) -> Result<()> {
    let is_recent = caller
        .session
        .as_ref()
        .is_some_and(|session| tx.now() <= session.created_at + RECENT_SIGN_IN);
    if is_recent || !tx.settings().email.secure_password_change {
        Ok(())
    } else if nonce.is_empty() {
        Err(Error::reauthentication_needed(
            "Password update requires reauthentication",
        ))
    } else {
        reauthenticate::use_nonce(tx, &mut caller.user, nonce)
    }
}

/// Whether the session began with a code or a link, as that of a user who forgot the password does.
fn is_recovering(tx: &mut Transaction, caller: &Caller) -> Result<bool> {
    let Some(session) = &caller.session else {
        return Ok(false);
    };
    let recoveries = [Method::Otp, Method::MagicLink, Method::Recovery].map(Method::label);
    let methods = session.methods(tx)?;
    Ok((methods.iter()).any(|(label, _)| recoveries.contains(&label.as_str())))
}

fn change_password(tx: &mut Transaction, caller: &mut Caller, hash: &str) -> Result<()> {
    let keep = caller.session_id();
    let user = &mut caller.user;
    user.set_password(tx, hash.to_owned(), keep)
        .during("Error during password storage")?;
    audit::record(tx, user, Action::UserUpdatedPassword, Json::Null)?;
    mail::notify(tx, user, &user.email, &Wording::PASSWORD_CHANGED, None)
}
