//! `POST /signup`: by email, by phone, or anonymously.

use serde::Deserialize;
use serde_json::json;

use crate::address::{self, Address};
use crate::context::{Context, Transaction};
use crate::error::{During, Error, Result};
use crate::message::{mail, sms};
use crate::model::audit::{self, Action};
use crate::model::{Identity, Metadata, Method, Pkce, TokenSlot, User};
use crate::password;
use crate::reply::Reply;
use crate::request::Request;
use crate::tokens::Tokens;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    email: String,
    phone: String,
    password: String,
    data: Metadata,
    channel: String,
    #[serde(flatten)]
    pkce: Pkce,
}

pub(crate) fn sign_up(request: &Request) -> Result<Reply> {
    let body: Body = request.json()?;
    if body.email.is_empty() && body.phone.is_empty() {
        return sign_up_anonymously(request, body.data);
    }
    check_open(request)?;
    check_password(request, &body.password)?;
    let registration = Registration {
        address: body.address(request)?,
        password_hash: password::hash(request, &body.password)?,
        data: body.data,
        pkce: &body.pkce,
    };
    request.write(|tx| registration.run(tx))
}

pub(crate) fn check_open(context: &Context) -> Result<()> {
    context
        .settings()
        .enable_signup
        .then_some(())
        .ok_or_else(|| Error::signup_disabled("Signups not allowed for this instance"))
}

pub(crate) fn check_password(context: &Context, password: &str) -> Result<()> {
    if password.is_empty() {
        return Err(Error::invalid("Signup requires a valid password"));
    }
    password::check(context, password)
}

impl Body {
    fn address(&self, context: &Context) -> Result<Address> {
        if self.phone.is_empty() {
            self.pkce.check()?;
            if !context.settings().email.enable_signup {
                return Err(Error::email_provider_disabled("Email signups are disabled"));
            }
            return address::email(&self.email).map(Address::Email);
        }
        if !self.email.is_empty() {
            return Err(Error::invalid(
                "Only an email address or phone number should be provided on signup.",
            ));
        }
        address::check_channel(&self.channel)?;
        if self.pkce.is_used() {
            return Err(Error::invalid("PKCE not supported for phone signups"));
        }
        if !context.settings().sms.enable_signup {
            return Err(Error::phone_provider_disabled("Phone signups are disabled")
                .noting("they need auth.sms.enable_signup and an enabled SMS provider"));
        }
        address::phone(&self.phone).map(Address::Phone)
    }
}

fn sign_up_anonymously(request: &Request, data: Metadata) -> Result<Reply> {
    if !request.settings().enable_anonymous_sign_ins {
        return Err(Error::anonymous_provider_disabled(
            "Anonymous sign-ins are disabled",
        ));
    }
    check_open(request)?;
    let mut user = User::new(request, &[], data);
    user.is_anonymous = true;
    let tokens = request.write(|tx| {
        user.register(tx)?;
        Tokens::start(tx, user, Method::Anonymous)
    });
    Reply::json(&tokens.map_err(|mut error| {
        if matches!(error.detail, crate::error::Detail::Database(_)) {
            error.message = "Database error creating anonymous user".to_owned();
        }
        error
    })?)
}

/// A sign-up whose input has been checked. One-time codes for unknown addresses make one too.
pub(crate) struct Registration<'a> {
    pub address: Address,
    pub password_hash: String,
    pub data: Metadata,
    pub pkce: &'a Pkce,
}

impl Registration<'_> {
    pub(crate) fn run(self, tx: &mut Transaction) -> Result<Reply> {
        let provider = self.address.provider();
        let existing = match &self.address {
            Address::Email(email) => User::owning_email(tx, email, None),
            Address::Phone(phone) => User::by_phone(tx, phone),
        };
        let mut user = match existing.during("Database error finding user")? {
            Some(user) if self.address.is_confirmed_for(&user) => return self.repeat(tx, &user),
            // Nobody has proved that the address is theirs, so the first password stays.
            Some(user) => user,
            None => {
                let mut user = self.new_user(tx);
                user.register(tx)?;
                user
            }
        };
        if !user
            .identities
            .iter()
            .any(|identity| identity.provider == provider)
        {
            let mut data = self.data.clone();
            data.extend(Identity::own_data(&user).0);
            if user.email.is_present() {
                data.insert("email".into(), json!(user.email));
            } else {
                data.retain(|key, value| key != "email" || value.is_string());
            }
            let identity = user.add_identity(tx, provider, data)?;
            user.keep_only_identity(tx, &identity)?;
        }
        // A project's trigger may have confirmed the address already.
        if !self.address.is_confirmed_for(&user) {
            self.confirm_or_ask(tx, &mut user)?;
        }
        if user.email_confirmed_at.is_some() || user.phone_confirmed_at.is_some() {
            audit::record(tx, &user, Action::Login, json!({ "provider": provider }))?;
            return Reply::json(&Tokens::start(tx, user, Method::Password)?);
        }
        if user.invited_at.is_some() {
            user.raw_user_meta_data.clear();
            user.identities.clear();
        }
        Reply::json(&user)
    }

    fn new_user(&self, context: &Context) -> User {
        let mut user = User::new(context, &[self.address.provider()], self.data.clone());
        user.encrypted_password = Some(self.password_hash.clone());
        match &self.address {
            Address::Email(email) => user.email = email.as_str().into(),
            Address::Phone(phone) => user.phone = phone.as_str().into(),
        }
        user
    }

    fn confirm_or_ask(&self, tx: &mut Transaction, user: &mut User) -> Result<()> {
        let asks = match self.address {
            Address::Email(_) => tx.settings().email.enable_confirmations,
            Address::Phone(_) => tx.settings().sms.enable_confirmations,
        };
        let action = if asks {
            Action::UserConfirmationRequested
        } else {
            Action::UserSignedup
        };
        audit::record(
            tx,
            user,
            action,
            json!({ "provider": self.address.provider() }),
        )?;
        match &self.address {
            Address::Email(_) if asks => mail::confirmation(tx, user, self.pkce),
            Address::Phone(phone) if asks => {
                sms::send_code(tx, user, TokenSlot::Confirmation, phone).map(drop)
            }
            Address::Email(_) => user.confirm_email(tx),
            Address::Phone(_) => user.confirm_phone(tx),
        }
        .during("Database error updating user")
    }

    /// Answers a sign-up for a confirmed address. Only when both kinds of confirmation are on does
    /// upstream hide that the address is taken, behind a made-up user.
    fn repeat(&self, tx: &mut Transaction, user: &User) -> Result<Reply> {
        audit::record(
            tx,
            user,
            Action::UserRepeatedSignup,
            json!({ "provider": self.address.provider() }),
        )?;
        if !(tx.settings().email.enable_confirmations && tx.settings().sms.enable_confirmations) {
            return Err(Error::user_already_exists("User already registered").keeping_changes());
        }
        Reply::json(&User {
            confirmation_sent_at: Some(tx.now()),
            ..self.new_user(tx)
        })
    }
}
