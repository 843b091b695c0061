//! Mails that carry a code, and notifications of changes to an account.

use std::time::Duration;

use emulator_platform::config::Template;
use emulator_platform::{Channel, Message};
use serde_json::{Value as Json, json};
use url::form_urlencoded::byte_serialize;

use super::plain_text::PlainText;
use super::template::{Output, render};
pub(crate) use super::wording::Wording;
use crate::context::{Context, Transaction};
use crate::error::{During, Error, Result};
use crate::hooks::{Hook, Sender};
use crate::model::{Code, Metadata, Method, Pkce, TokenSlot, User};
use crate::random;

/// How long a mailed code is good for.
pub(crate) fn lifetime(context: &Context) -> Duration {
    Duration::from_secs(context.settings().email.otp_expiry.unsigned_abs())
}

pub(crate) fn new_code(context: &Context, address: &str, pkce: bool) -> Code {
    Code::new(
        address,
        random::text(random::DIGITS, context.settings().email.otp_length),
        pkce,
    )
}

/// The link that verifies a code. Upstream escapes the redirect only where it has to.
pub(crate) fn link(context: &Context, hash: &str, action: &str, redirect_to: &str) -> String {
    let redirect_to = match redirect_to.contains(['&', '=', '#', '%', '+', ' ']) {
        true => byte_serialize(redirect_to.as_bytes()).collect(),
        false => redirect_to.to_owned(),
    };
    format!(
        "{}/verify?token={hash}&type={action}&redirect_to={redirect_to}",
        context.base_url
    )
}

pub(crate) fn confirmation(tx: &mut Transaction, user: &mut User, pkce: &Pkce) -> Result<()> {
    pkce.remember(tx, user, Method::EmailSignup)?;
    throttled(
        tx,
        user,
        &Wording::CONFIRMATION,
        TokenSlot::Confirmation,
        pkce,
    )
}

pub(crate) fn recovery(tx: &mut Transaction, user: &mut User, pkce: &Pkce) -> Result<()> {
    pkce.remember(tx, user, Method::Recovery)?;
    throttled(tx, user, &Wording::RECOVERY, TokenSlot::Recovery, pkce)
}

pub(crate) fn magic_link(tx: &mut Transaction, user: &mut User, pkce: &Pkce) -> Result<()> {
    pkce.remember(tx, user, Method::MagicLink)?;
    throttled(tx, user, &Wording::MAGIC_LINK, TokenSlot::Recovery, pkce)
}

pub(crate) fn reauthentication(tx: &mut Transaction, user: &mut User) -> Result<()> {
    throttled(
        tx,
        user,
        &Wording::REAUTHENTICATION,
        TokenSlot::Reauthentication,
        &Pkce::default(),
    )
}

pub(crate) fn invite(tx: &mut Transaction, user: &mut User) -> Result<()> {
    send_code(tx, user, &Wording::INVITE, TokenSlot::Confirmation, false)
}

/// Mails the address in `user.email_change`, and with `double_confirm_changes` the present one too.
pub(crate) fn email_change(tx: &mut Transaction, user: &mut User, pkce: &Pkce) -> Result<()> {
    check_frequency(tx, user, TokenSlot::EmailChangeNew)?;
    pkce.remember(tx, user, Method::EmailChange)?;
    let new = new_code(tx, &user.email_change, pkce.is_used());
    TokenSlot::EmailChangeNew.fill(tx, user, &new)?;
    let mut data = json!({ "token": new.digits, "token_hash": new.hash });
    let mut codes = vec![new.clone()];
    if tx.settings().email.double_confirm_changes && user.email.is_present() {
        let current = new_code(tx, &user.email, pkce.is_used());
        TokenSlot::EmailChangeCurrent.fill(tx, user, &current)?;
        // Upstream swaps the two hashes, and projects' hooks rely on that.
        data = json!({
            "token": current.digits, "token_hash": new.hash,
            "token_new": new.digits, "token_hash_new": current.hash,
        });
        codes.push(current);
    }
    deliver(tx, user, &Wording::EMAIL_CHANGE, &codes, data)
}

fn check_frequency(context: &Context, user: &User, slot: TokenSlot) -> Result<()> {
    let gap = context.settings().email.max_frequency;
    super::check_frequency(
        slot.sent_at(user),
        gap,
        context.now(),
        Error::over_email_send_rate_limit,
    )
}

fn throttled(
    tx: &mut Transaction,
    user: &mut User,
    wording: &Wording,
    slot: TokenSlot,
    pkce: &Pkce,
) -> Result<()> {
    check_frequency(tx, user, slot)?;
    send_code(tx, user, wording, slot, pkce.is_used())
}

fn send_code(
    tx: &mut Transaction,
    user: &mut User,
    wording: &Wording,
    slot: TokenSlot,
    pkce: bool,
) -> Result<()> {
    let code = new_code(tx, &user.email, pkce);
    let data = json!({ "token": code.digits, "token_hash": code.hash });
    // The user's row is written last, since a hook may change it too.
    deliver(tx, user, wording, std::slice::from_ref(&code), data)?;
    slot.fill(tx, user, &code).during(&failure(wording))
}

fn failure(wording: &Wording) -> String {
    format!("Error sending {} email", wording.key.replace('_', " "))
}

fn deliver(
    tx: &mut Transaction,
    user: &User,
    wording: &Wording,
    codes: &[Code],
    hook_data: Json,
) -> Result<()> {
    let sender = call_hook(tx, user, wording, hook_data)?;
    if sender == Sender::Function {
        return Ok(());
    }
    let own = tx.context.settings().email.template.get(wording.key);
    for code in codes {
        let fields = json!({
            "ConfirmationURL": link(tx, &code.hash, wording.action, &tx.redirect_to),
            "Token": code.digits,
            "TokenHash": code.hash,
            "RedirectTo": tx.redirect_to,
            "NewEmail": user.email_change,
            "SendingTo": code.address,
        });
        let (mut message, links) = compose(tx, user, wording, own, fields)?;
        if sender == Sender::Auth && !shows(&message, code) {
            tx.session.notes.push(format!(
                "The mail does not show its code, which only the inbox API gives. If the app asks \
                 for one, put {{{{ .Token }}}} in auth.email.template.{}.",
                wording.key
            ));
        }
        message.to = code.address.clone();
        message.code = Some(code.digits.clone());
        message.link = links
            .into_iter()
            .find(|link| link.contains(&code.hash) || link.contains(&code.digits));
        tx.messages.push(message);
    }
    Ok(())
}

/// The hash may hold the same digits by chance.
fn shows(message: &Message, code: &Code) -> bool {
    let texts = message.subject.iter().chain([&message.text]);
    let mut parts = texts.flat_map(|text| text.split(&code.hash));
    parts.any(|part| part.contains(&code.digits))
}

/// Tells `to` of a change, if the project has turned that notification on. `detail` is its one
/// template field, such as `("OldEmail", ...)`.
pub(crate) fn notify(
    tx: &mut Transaction,
    user: &User,
    to: &str,
    wording: &Wording,
    detail: Option<(&str, &str)>,
) -> Result<()> {
    let own = tx.context.settings().email.notification.get(wording.key);
    if own.is_none() || to.is_empty() {
        return Ok(());
    }
    let (mut fields, mut hook_data) = (json!({}), json!({}));
    if let Some((name, value)) = detail {
        fields[name] = value.into();
        hook_data[snake_case(name)] = value.into();
    }
    if call_hook(tx, user, wording, hook_data)? != Sender::Function {
        let (message, _) = compose(tx, user, wording, own, fields)?;
        tx.messages.push(Message {
            to: to.to_owned(),
            ..message
        });
    }
    Ok(())
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}

/// Hands the mail to the project's hook, if there is one.
fn call_hook(tx: &mut Transaction, user: &User, wording: &Wording, data: Json) -> Result<Sender> {
    let context = tx.context;
    let input = || {
        let mut email_data = Metadata::of(json!({
            "token": "", "token_hash": "", "token_new": "", "token_hash_new": "",
            "old_email": "", "old_phone": "", "provider": "", "factor_type": "",
            "redirect_to": context.redirect_to,
            "email_action_type": wording.action,
            "site_url": context.base_url,
        }));
        email_data.merge(&Metadata::of(data));
        json!({ "user": user, "email_data": email_data })
    };
    Hook::SendEmail.hand_over(tx, input)
}

/// Renders a mail, and gives the links in it too.
fn compose(
    context: &Context,
    user: &User,
    wording: &Wording,
    own: Option<&Template>,
    mut fields: Json,
) -> Result<(Message, Vec<String>)> {
    fields["SiteURL"] = json!(context.settings().site_url);
    fields["Email"] = json!(user.email);
    fields["Phone"] = json!(user.phone);
    fields["Data"] = json!(user.raw_user_meta_data);
    let fill = |own: Option<&String>, default, output| {
        render(own.map_or(default, String::as_str), &fields, output).map_err(|fault| {
            Error::internal(failure(wording))
                .noting(format!("the {} template: {fault}", wording.key))
        })
    };
    let subject = fill(
        own.and_then(|own| own.subject.as_ref()),
        wording.subject,
        Output::Text,
    )?;
    let html = fill(
        own.and_then(|own| own.content.as_ref()),
        wording.body,
        Output::Html,
    )?;
    let PlainText { text, links } = PlainText::of(&html);
    let message = Message {
        channel: Channel::Email,
        subject: Some(subject.replace(['\r', '\n'], " ")),
        text,
        html: Some(html),
        ..Message::default()
    };
    Ok((message, links))
}
