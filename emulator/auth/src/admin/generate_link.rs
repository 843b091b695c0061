//! `POST /admin/generate_link`: what a mail would hold, without sending one.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::invite::{invited_user, unconfirmed_user};
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::flows::signup;
use crate::message::mail;
use crate::model::audit::{self, Action};
use crate::model::{Code, Metadata, TokenSlot, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::{address, password};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    r#type: String,
    email: String,
    new_email: String,
    password: String,
    data: Metadata,
    redirect_to: String,
}

#[derive(Serialize)]
struct Link<'a> {
    #[serde(flatten)]
    user: User,
    action_link: String,
    email_otp: &'a str,
    hashed_token: &'a str,
    verification_type: &'a str,
    redirect_to: &'a str,
}

pub(crate) fn generate(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    let email = address::email(&body.email)?;
    let redirect_to = request
        .permitted_redirect(&body.redirect_to)
        .unwrap_or(&request.redirect_to);
    let is_new = request
        .read(|tx| User::by_email(tx, &email))
        .during("Database error finding user")?
        .is_none();
    let (kind, password_hash) = match body.r#type.as_str() {
        "signup" if is_new => {
            signup::check_password(request, &body.password)?;
            ("signup", password::hash(request, &body.password)?)
        }
        "magiclink" if is_new => ("signup", password::unusable_hash(request)),
        kind => (kind, String::new()),
    };
    let code = mail::new_code(request, &email, false);
    request.write(|tx| {
        let (mut user, slot) = prepare(tx, kind, &email, &body, password_hash)?;
        // For `email_change_new` the link is tied to the new address, but upstream still reports
        // the hash for the present one.
        let stored = match slot {
            TokenSlot::EmailChangeNew => Code::new(&user.email_change, code.digits.clone(), false),
            _ => code.clone(),
        };
        slot.fill(tx, &mut user, &stored)?;
        let action = if kind.starts_with("email_change") {
            "email_change"
        } else {
            kind
        };
        Reply::json(&Link {
            user,
            action_link: mail::link(tx, &stored.hash, action, redirect_to),
            email_otp: &code.digits,
            hashed_token: &code.hash,
            verification_type: kind,
            redirect_to,
        })
    })
}

/// The user that the link is for, and the slot that its code goes in.
fn prepare(
    tx: &mut Transaction,
    kind: &str,
    email: &str,
    body: &Body,
    password_hash: String,
) -> Result<(User, TokenSlot)> {
    let slot = match kind {
        "invite" => {
            return Ok((
                invited_user(tx, email, &body.data)?,
                TokenSlot::Confirmation,
            ));
        }
        "signup" => {
            let mut user = unconfirmed_user(tx, email, &body.data, password_hash)?;
            user.merge_user_metadata(tx, &body.data)?;
            return Ok((user, TokenSlot::Confirmation));
        }
        "magiclink" | "recovery" => TokenSlot::Recovery,
        "email_change_current" => TokenSlot::EmailChangeCurrent,
        "email_change_new" => TokenSlot::EmailChangeNew,
        _ => {
            return Err(Error::invalid(format!(
                "Invalid email action link type requested: {kind}"
            )));
        }
    };
    let user = User::by_email(tx, email)?;
    let mut user = user.ok_or_else(|| Error::user_not_found("User with this email not found"))?;
    if slot == TokenSlot::Recovery {
        audit::record(tx, &user, Action::UserRecoveryRequested, Json::Null)?;
        return Ok((user, slot));
    }
    if slot == TokenSlot::EmailChangeCurrent && !tx.settings().email.double_confirm_changes {
        return Err(Error::invalid(
            "Enable secure email change to generate link for current email",
        ));
    }
    user.email_change = address::email(&body.new_email)?;
    match tx.peek(|tx| User::owning_email(tx, &user.email_change, Some(user.id)))? {
        Some(_) => Err(Error::email_taken()),
        None => Ok((user, slot)),
    }
}
