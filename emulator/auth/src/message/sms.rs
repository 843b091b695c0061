//! Codes sent to a phone.

use emulator_platform::{Channel, Message};
use serde_json::json;

use super::template::{Output, render};
use crate::context::{Context, Transaction};
use crate::error::{Error, Result};
use crate::hooks::{Hook, Sender};
use crate::model::{Code, Factor, TokenSlot, User};
use crate::reply::Reply;
use crate::{address, random};

/// The fixed code that `auth.sms.test_otp` gives this number.
pub(crate) fn test_code<'a>(context: &'a Context, phone: &str) -> Option<&'a String> {
    let mut numbers = context.settings().sms.test_otp.iter();
    numbers.find_map(|(number, code)| (address::bare_phone(number) == phone).then_some(code))
}

/// Puts a new code in the slot and sends it. Gives the answer for routes that do nothing more.
pub(crate) fn send_code(
    tx: &mut Transaction,
    user: &mut User,
    slot: TokenSlot,
    phone: &str,
) -> Result<Reply> {
    let settings = &tx.context.settings().sms;
    super::check_frequency(
        slot.sent_at(user),
        settings.max_frequency,
        tx.now(),
        Error::over_sms_send_rate_limit,
    )?;
    let fixed = test_code(tx.context, phone);
    let digits = fixed
        .cloned()
        .unwrap_or_else(|| random::text(random::DIGITS, settings.otp_length));
    let code = Code::new(phone, digits, false);
    if slot == TokenSlot::PhoneChange {
        user.phone_change = phone.to_owned();
    }
    let input = || json!({ "user": user, "sms": { "otp": code.digits, "phone": phone } });
    if fixed.is_some() || Hook::SendSms.hand_over(tx, input)? != Sender::Function {
        deliver(tx, &settings.template, phone, &code.digits)?;
    }
    // The user's row is written last, since a hook may change it too.
    slot.fill(tx, user, &code)?;
    match fixed {
        Some(_) => Reply::json(&json!({ "message_id": "test-otp" })),
        None => Reply::done(),
    }
}

/// Sends the code for a phone factor's challenge, and gives it.
pub(crate) fn send_challenge(tx: &mut Transaction, user: &User, factor: &Factor) -> Result<String> {
    let settings = &tx.context.settings().mfa.phone;
    super::check_frequency(
        factor.last_challenged_at,
        settings.max_frequency,
        tx.now(),
        Error::over_sms_send_rate_limit,
    )?;
    let digits = random::text(random::DIGITS, settings.otp_length);
    let sms = json!({ "otp": digits, "sms_type": "mfa", "phone": factor.phone });
    let input = || json!({ "user": user, "sms": sms });
    if Hook::SendSms.hand_over(tx, input)? != Sender::Function {
        deliver(tx, &settings.template, &factor.phone, &digits)?;
    }
    Ok(digits)
}

fn deliver(tx: &mut Transaction, template: &str, phone: &str, digits: &str) -> Result<()> {
    let text = render(template, &json!({ "Code": digits }), Output::Text)
        .map_err(|fault| Error::internal("error generating sms template").noting(fault))?;
    tx.messages.push(Message {
        channel: Channel::Sms,
        to: phone.to_owned(),
        text,
        code: Some(digits.to_owned()),
        ..Message::default()
    });
    Ok(())
}
