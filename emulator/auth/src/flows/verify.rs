//! `/verify`: a followed link (GET), or a typed code or a link's hash (POST).

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::address;
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::message::mail::{self, Wording};
use crate::message::sms;
use crate::model::audit::{self, Action};
use crate::model::{Code, FlowState, Metadata, Method, TokenSlot, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::tokens::Tokens;
use crate::{password, redirect};

const FIRST_OF_TWO: &str =
    "Confirmation link accepted. Please proceed to confirm link sent to the other email";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    r#type: String,
    token: String,
    token_hash: String,
    email: String,
    phone: String,
    redirect_to: String,
}

/// A code that has been found good, and what it is for.
struct Proof {
    user: User,
    slot: TokenSlot,
    by_sms: bool,
}

pub(crate) fn follow_link(request: &Request) -> Result<Reply> {
    let (hash, kind) = (request.parameter("token"), request.parameter("type"));
    check_kind(kind)?;
    if hash.is_empty() {
        return Err(Error::invalid("Verify requires a token or a token hash"));
    }
    let (target, pkce) = (&request.redirect_to, Code::is_pkce(hash));
    // A PKCE client may be a server, which never sees a fragment.
    let report = |pairs: &[(&str, &str)]| match pkce {
        true => redirect::with_fragment(&redirect::with_query(target, pairs), pairs),
        false => redirect::with_fragment(target, pairs),
    };
    let outcome = request.write(|tx| {
        Ok(match Proof::of_link(tx, kind, hash)?.apply(tx)? {
            None => report(&[("message", FIRST_OF_TWO)]),
            Some(user) if pkce => {
                redirect::with_query(target, &[("code", &issue_auth_code(tx, &user, kind)?)])
            }
            Some(user) => Tokens::start(tx, user, Method::Otp)?.in_fragment(target, ("type", kind)),
        })
    });
    Ok(Reply::see_other(outcome.unwrap_or_else(|error| {
        error.log(&request.call);
        let mut pairs = vec![
            ("error_code", error.code),
            ("error_description", &error.message),
        ];
        pairs.extend(error.oauth_name().map(|name| ("error", name)));
        report(&pairs)
    })))
}

pub(crate) fn submit(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    check_kind(&body.r#type)?;
    request.write(|tx| match body.proof(tx)?.apply(tx)? {
        Some(user) => Reply::json(&Tokens::start(tx, user, Method::Otp)?),
        None => Reply::json(&json!({ "msg": FIRST_OF_TWO, "code": "200" })),
    })
}

fn check_kind(kind: &str) -> Result<()> {
    if kind.is_empty() {
        return Err(Error::invalid("Verify requires a verification type"));
    }
    Ok(())
}

impl Body {
    fn proof(&self, tx: &mut Transaction) -> Result<Proof> {
        if self.token.is_empty() == self.token_hash.is_empty() {
            return Err(Error::invalid(
                "Verify requires either a token or a token hash",
            ));
        }
        let address = match (
            self.token.as_str(),
            self.email.as_str(),
            self.phone.as_str(),
        ) {
            ("", "", "") if self.redirect_to.is_empty() => {
                return Proof::of_link(tx, &self.r#type, &self.token_hash);
            }
            ("", _, _) => Err(Error::invalid(
                "Only the token_hash and type should be provided",
            )),
            (_, email, "") if !email.is_empty() => address::email(email)
                .map_err(|_| Error::invalid("Invalid email format").with_status(422)),
            (_, "", phone) if !phone.is_empty() => address::phone(phone),
            _ => Err(Error::invalid(
                "Only an email address or phone number should be provided on verify",
            )),
        }?;
        Proof::of_code(
            tx,
            &self.r#type,
            &Code::new(&address, self.token.clone(), false),
        )
    }
}

/// The slots that a mailed code of this kind may be in.
fn mail_slots(kind: &str) -> Option<&'static [TokenSlot]> {
    Some(match kind {
        "email" => &[TokenSlot::Confirmation, TokenSlot::Recovery],
        "signup" | "invite" => &[TokenSlot::Confirmation],
        "recovery" | "magiclink" => &[TokenSlot::Recovery],
        "email_change" => &[TokenSlot::EmailChangeCurrent, TokenSlot::EmailChangeNew],
        _ => return None,
    })
}

impl Proof {
    fn of_link(tx: &mut Transaction, kind: &str, hash: &str) -> Result<Proof> {
        let expired = || Error::otp_expired("Email link is invalid or has expired");
        let slots =
            mail_slots(kind).ok_or_else(|| Error::invalid("Invalid email verification type"))?;
        let found = TokenSlot::find(tx, slots, hash)
            .during("Database error finding user from email link")?;
        let (user, slot) = found.ok_or_else(expired)?;
        if user.is_banned(tx.now()) {
            return Err(Error::banned());
        }
        if !slot.is_fresh(&user, tx.now(), mail::lifetime(tx)) {
            return Err(expired());
        }
        Ok(Proof {
            user,
            slot,
            by_sms: false,
        })
    }

    fn of_code(tx: &mut Transaction, kind: &str, code: &Code) -> Result<Proof> {
        let expired = || Error::otp_expired("Token has expired or is invalid");
        let by_sms = matches!(kind, "sms" | "phone_change");
        let slots = match kind {
            "sms" => &[TokenSlot::Confirmation],
            "phone_change" => &[TokenSlot::PhoneChange],
            _ => mail_slots(kind).unwrap_or_default(),
        };
        let user = match kind {
            "sms" => User::by_phone(tx, &code.address),
            "phone_change" => User::by_new_phone(tx, &code.address),
            "email_change" => {
                let mut found = code
                    .stored_forms()
                    .into_iter()
                    .map(|hash| TokenSlot::find(tx, slots, &hash));
                found
                    .find_map(Result::transpose)
                    .transpose()
                    .map(|found| found.map(|(user, _)| user))
            }
            _ => User::by_email(tx, &code.address),
        };
        let user = user
            .during("Database error finding user")?
            .ok_or_else(expired)?;
        if user.is_banned(tx.now()) {
            return Err(Error::banned());
        }
        let lifetime = if by_sms {
            tx.settings().sms.otp_expiry
        } else {
            mail::lifetime(tx)
        };
        let is_fixed = by_sms && sms::test_code(tx, &code.address) == Some(&code.digits);
        let is_good = |slot: &&TokenSlot| {
            is_fixed || (slot.holds(&user, code) && slot.is_fresh(&user, tx.now(), lifetime))
        };
        let slot = *slots.iter().find(is_good).ok_or_else(expired)?;
        Ok(Proof { user, slot, by_sms })
    }

    /// Does what the code was sent for, and gives the user to sign in. `None` means that an email
    /// change still waits for its other address.
    fn apply(self, tx: &mut Transaction) -> Result<Option<User>> {
        let Proof {
            mut user,
            slot,
            by_sms,
        } = self;
        match slot {
            TokenSlot::Confirmation if by_sms => confirm_phone(tx, &mut user),
            TokenSlot::Confirmation => confirm_email(tx, &mut user),
            TokenSlot::Recovery => recover(tx, &mut user),
            TokenSlot::PhoneChange => change_phone(tx, &mut user),
            _ if needs_both_addresses(tx, &user) => {
                return accept_first_address(tx, &mut user, slot).map(|()| None);
            }
            _ => change_email(tx, &mut user),
        }
        .during("Error confirming user")?;
        user.update_providers(tx)?;
        user.reload(tx)?;
        Ok(Some(user))
    }
}

fn record_sign_up(tx: &mut Transaction, user: &User, provider: &str) -> Result<()> {
    let traits = json!({ "provider": provider });
    audit::record(tx, user, Action::UserSignedup, traits)
}

fn confirm_email(tx: &mut Transaction, user: &mut User) -> Result<()> {
    if user.invited_at.is_some() && user.password_hash().is_none() {
        user.set_password(tx, password::unusable_hash(tx), None)?;
    }
    record_sign_up(tx, user, "email")?;
    user.confirm_email(tx)?;
    let verified = Metadata::of(json!({ "email_verified": true }));
    let mut matching = user
        .identities
        .iter_mut()
        .filter(|identity| identity.email == user.email);
    matching.try_for_each(|identity| identity.merge_data(tx, &verified))
}

fn confirm_phone(tx: &mut Transaction, user: &mut User) -> Result<()> {
    record_sign_up(tx, user, "phone")?;
    user.confirm_phone(tx)?;
    user.end_anonymity(tx)
}

fn recover(tx: &mut Transaction, user: &mut User) -> Result<()> {
    update!(
        tx,
        user {
            recovery_token: String::new()
        }
    )?;
    TokenSlot::forget_all(tx, user)?;
    if user.email_confirmed_at.is_some() {
        return audit::record(tx, user, Action::Login, Json::Null);
    }
    record_sign_up(tx, user, "email")?;
    user.confirm_email(tx)
}

fn needs_both_addresses(tx: &Transaction, user: &User) -> bool {
    let settings = &tx.settings().email;
    settings.enable_confirmations
        && settings.double_confirm_changes
        && user.email.is_present()
        && user.email_change_confirm_status == 0
}

fn accept_first_address(tx: &mut Transaction, user: &mut User, slot: TokenSlot) -> Result<()> {
    match slot {
        TokenSlot::EmailChangeNew => user.email_change_token_new.clear(),
        _ => user.email_change_token_current.clear(),
    }
    slot.forget(tx, user)?;
    update!(
        tx,
        user {
            email_change_confirm_status: 1,
            email_change_token_current,
            email_change_token_new
        }
    )
}

pub(super) fn change_email(tx: &mut Transaction, user: &mut User) -> Result<()> {
    let old = user.email.clone();
    audit::record(tx, user, Action::UserModified, Json::Null)?;
    user.complete_email_change(tx)?;
    mail::notify(
        tx,
        user,
        &old,
        &Wording::EMAIL_CHANGED,
        Some(("OldEmail", &old)),
    )
}

pub(super) fn change_phone(tx: &mut Transaction, user: &mut User) -> Result<()> {
    let old = user.phone.clone();
    audit::record(tx, user, Action::UserModified, Json::Null)?;
    user.complete_phone_change(tx)?;
    match old.is_present() {
        true => mail::notify(
            tx,
            user,
            &user.email,
            &Wording::PHONE_CHANGED,
            Some(("OldPhone", &old)),
        ),
        false => mail::notify(
            tx,
            user,
            &user.email,
            &Wording::IDENTITY_LINKED,
            Some(("Provider", "phone")),
        ),
    }
}

/// The code of the PKCE flow that asked for this link.
fn issue_auth_code(tx: &mut Transaction, user: &User, kind: &str) -> Result<String> {
    let method = if kind == "signup" {
        Method::EmailSignup.label()
    } else {
        kind
    };
    let condition = "user_id = $1 and authentication_method = $2 order by created_at desc limit 1";
    let mut flow: FlowState = tx
        .find(condition, &[user.id.into(), method.into()])?
        .ok_or_else(|| {
            let message =
                "No associated flow state found. 422: No valid flow state found for user.";
            Error::flow_state_not_found(message).with_status(400)
        })?;
    update!(
        tx,
        flow {
            auth_code_issued_at: Some(tx.now())
        }
    )?;
    Ok(flow.auth_code.to_string())
}
