//! `POST /token?grant_type=password`.

use serde::Deserialize;
use serde_json::json;

use crate::address::{self, Address};
use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::model::audit::{self, Action};
use crate::model::{Method, User};
use crate::request::Request;
use crate::tokens::Tokens;
use crate::{hooks, password};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    email: String,
    phone: String,
    password: String,
}

pub(crate) fn grant(request: &Request) -> Result<Tokens> {
    let body: Body = request.json()?;
    let settings = request.settings();
    let address = match (body.email.is_empty(), body.phone.is_empty()) {
        (true, true) => Err(Error::invalid("missing email or phone")),
        (false, false) => Err(Error::invalid(
            "Only an email address or phone number should be provided on login.",
        )),
        (false, _) if !settings.email.enable_signup => {
            Err(Error::email_logins_disabled().with_status(422))
        }
        (false, _) => Ok(Address::Email(body.email)),
        _ if !settings.sms.enable_signup => Err(Error::phone_logins_disabled().with_status(422)),
        _ => Ok(Address::Phone(address::bare_phone(&body.phone))),
    }?;
    let user = request
        .read(|tx| find(tx, &address))
        .during("Database error querying schema")?;
    if user.is_banned(request.now()) {
        return Err(Error::banned().with_status(400));
    }
    let valid = password::matches(&user, &body.password);
    let mut tokens = request.write(|tx| {
        // The password was checked with no lock held, as that is slow.
        let user = User::by_id(tx, user.id)?
            .filter(|now| now.encrypted_password == user.encrypted_password)
            .ok_or_else(|| {
                invalid_credentials().noting("the user or the password has just gone")
            })?;
        hooks::password_attempt(tx, &user, valid)?;
        if let Some(refusal) = refusal(&user, &address, valid) {
            return Err(refusal.keeping_changes());
        }
        audit::record(
            tx,
            &user,
            Action::Login,
            json!({ "provider": address.provider() }),
        )?;
        Tokens::start(tx, user, Method::Password)
    })?;
    tokens.weak_password = password::weakness(request, &body.password);
    Ok(tokens)
}

fn invalid_credentials() -> Error {
    Error::invalid_credentials("Invalid login credentials")
}

/// Finds a user who has a password. The note tells the developer what the client must not learn.
fn find(tx: &mut Transaction, address: &Address) -> Result<User> {
    let note = match address.find_user(tx)? {
        Some(user)
            if user
                .password_hash()
                .is_some_and(|hash| password::check_hash(hash).is_ok()) =>
        {
            return Ok(user);
        }
        Some(_) => "auth.users.encrypted_password is not a bcrypt hash",
        None => {
            let sql = "select instance_id is not distinct from $2 from auth.users
                       where (lower(email) = lower($1) or phone = $1) and not is_sso_user";
            let found = tx.query(sql, &[address.as_str().into(), uuid::Uuid::nil().into()])?;
            match found.value().map(|has_instance| has_instance.is_true()) {
                None => "there is no such user",
                Some(false) => {
                    "auth.users.instance_id must be '00000000-0000-0000-0000-000000000000'"
                }
                Some(true) => "auth.users.aud must be 'authenticated'",
            }
        }
    };
    Err(invalid_credentials().noting(note))
}

fn refusal(user: &User, address: &Address, valid: bool) -> Option<Error> {
    Some(match address {
        _ if !valid => invalid_credentials().noting("the password is wrong"),
        _ if address.is_confirmed_for(user) => return None,
        Address::Email(_) => Error::email_not_confirmed("Email not confirmed")
            .noting("auth.users.email_confirmed_at is NULL"),
        Address::Phone(_) => Error::phone_not_confirmed("Phone not confirmed")
            .noting("auth.users.phone_confirmed_at is NULL"),
    })
}
