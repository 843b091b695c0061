//! `/admin/users`: creating, reading and changing any user.

use emulator_platform::config::parse_duration;
use serde::Deserialize;
use uuid::Uuid;

use crate::context::{Context, Transaction};
use crate::error::{During, Error, Result};
use crate::model::audit::{self, Action};
use crate::model::{Metadata, Time, User};
use crate::reply::Reply;
use crate::request::Request;
use crate::{address, password};

/// What an admin may set on a user. An empty field changes nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Attributes {
    pub id: String,
    pub aud: String,
    pub role: String,
    pub email: String,
    pub phone: String,
    pub password: Option<String>,
    pub password_hash: String,
    pub email_confirm: bool,
    pub phone_confirm: bool,
    pub user_metadata: Option<Metadata>,
    pub app_metadata: Option<Metadata>,
    pub ban_duration: String,
}

/// [`Attributes`] that have been checked, with the password hashed.
pub(crate) struct Prepared {
    attributes: Attributes,
    email: Option<String>,
    phone: Option<String>,
    password_hash: Option<String>,
    /// `Some(None)` lifts a ban.
    banned_until: Option<Option<Time>>,
}

pub(crate) fn get(request: &Request, id: &str) -> Result<Reply> {
    Reply::json(&request.read(|tx| super::load_user(tx, id))?)
}

pub(crate) fn create(request: &Request) -> Result<Reply> {
    let prepared = request.json::<Attributes>()?.prepare(request)?;
    Reply::json(
        &request
            .write(|tx| prepared.create(tx))
            .during("Database error creating new user")?,
    )
}

pub(crate) fn update(request: &Request, id: &str) -> Result<Reply> {
    let mut attributes: Attributes = request.json()?;
    attributes.password_hash.clear();
    if let Some(password) = &attributes.password {
        password::check(request, password)?;
    }
    let prepared = attributes.prepare(request)?;
    request.write(|tx| {
        let mut user = super::load_user(tx, id)?;
        prepared
            .update(tx, &mut user)
            .during("Error updating user")?;
        Reply::json(&user)
    })
}

impl Attributes {
    pub(crate) fn prepare(self, context: &Context) -> Result<Prepared> {
        let email = address::optional(&self.email, address::email)?;
        let phone = address::optional(&self.phone, address::phone)?;
        let password_hash = match (self.password.as_deref(), self.password_hash.as_str()) {
            (None | Some(""), "") => None,
            (Some(password), "") => Some(password::hash(context, password)?),
            (None, hash) => password::check_hash(hash).map(|()| Some(hash.to_owned()))?,
            _ => {
                return Err(Error::invalid(
                    "Only a password or a password hash should be provided",
                ));
            }
        };
        let banned_until = match self.ban_duration.as_str() {
            "" => None,
            "none" => Some(None),
            text => {
                let duration = parse_duration(text).ok_or_else(|| {
                    Error::invalid(format!(
                        "invalid format for ban duration: time: invalid duration {text:?}"
                    ))
                })?;
                Some((!duration.is_zero()).then(|| context.now() + duration))
            }
        };
        Ok(Prepared {
            attributes: self,
            email,
            phone,
            password_hash,
            banned_until,
        })
    }
}

impl Prepared {
    /// The addresses that were given, each with its provider and whether it counts as confirmed.
    fn addresses(&self) -> impl Iterator<Item = (&'static str, &str, bool)> {
        let email = self
            .email
            .as_deref()
            .map(|email| ("email", email, self.attributes.email_confirm));
        let phone = self
            .phone
            .as_deref()
            .map(|phone| ("phone", phone, self.attributes.phone_confirm));
        email.into_iter().chain(phone)
    }

    /// As in upstream, an insert trigger sees neither the role, `app_metadata` nor a confirmation.
    pub(crate) fn create(&self, tx: &mut Transaction) -> Result<User> {
        let mut user = self.new_user(tx)?;
        tx.insert(&user)?;
        for (provider, address, _) in self.addresses() {
            user.put_own_identity(tx, provider, address, false)?;
        }
        audit::record_admin(tx, &user, Action::UserSignedup)?;
        let role = Some(self.attributes.role.trim()).filter(|role| !role.is_empty());
        update!(
            tx,
            user {
                role: role.unwrap_or("authenticated").to_owned()
            }
        )?;
        if let Some(data) = &self.attributes.app_metadata {
            user.merge_app_metadata(tx, data)?;
        }
        self.confirm(tx, &mut user)?;
        self.ban(tx, &mut user)?;
        Ok(user)
    }

    fn new_user(&self, tx: &mut Transaction) -> Result<User> {
        let providers: Vec<_> = self.addresses().map(|(provider, ..)| provider).collect();
        if providers.is_empty() {
            return Err(Error::invalid(
                "Cannot create a user without either an email or phone",
            ));
        }
        let mut user = User::new(
            tx,
            &providers,
            self.attributes.user_metadata.clone().unwrap_or_default(),
        );
        if let Some(email) = &self.email {
            if User::owning_email(tx, email, None)
                .during("Database error checking email")?
                .is_some()
            {
                return Err(Error::email_taken());
            }
            user.email = email.as_str().into();
        }
        if let Some(phone) = &self.phone {
            if User::by_phone(tx, phone)
                .during("Database error checking phone")?
                .is_some()
            {
                return Err(Error::phone_exists(
                    "Phone number already registered by another user",
                ));
            }
            user.phone = phone.as_str().into();
        }
        if !self.attributes.id.is_empty() {
            user.id = Uuid::parse_str(&self.attributes.id)
                .map_err(|_| Error::invalid("ID must conform to the uuid v4 format"))?;
            if user.id.is_nil() {
                return Err(Error::invalid("ID cannot be a nil uuid"));
            }
        }
        if !self.attributes.aud.is_empty() {
            user.aud.clone_from(&self.attributes.aud);
        }
        user.encrypted_password = self
            .password_hash
            .clone()
            .or_else(|| Some(password::unusable_hash(tx)));
        Ok(user)
    }

    fn update(&self, tx: &mut Transaction, user: &mut User) -> Result<()> {
        if !self.attributes.role.is_empty() {
            update!(
                tx,
                user {
                    role: self.attributes.role.trim().to_owned()
                }
            )?;
        }
        self.confirm(tx, user)?;
        if let Some(hash) = &self.password_hash {
            user.set_password(tx, hash.clone(), None)?;
        }
        for (provider, address, confirmed) in self.addresses() {
            user.put_own_identity(tx, provider, address, confirmed)?;
            if confirmed {
                user.end_anonymity(tx)?;
            }
            match provider {
                "email" => update!(
                    tx,
                    user {
                        email: address.into()
                    }
                )?,
                _ => update!(
                    tx,
                    user {
                        phone: address.into()
                    }
                )?,
            }
        }
        if let Some(data) = &self.attributes.app_metadata {
            user.merge_app_metadata(tx, data)?;
        }
        if let Some(data) = &self.attributes.user_metadata {
            user.merge_user_metadata(tx, data)?;
        }
        self.ban(tx, user)?;
        audit::record_admin(tx, user, Action::UserModified)
    }

    fn confirm(&self, tx: &mut Transaction, user: &mut User) -> Result<()> {
        if self.attributes.email_confirm {
            user.confirm_email(tx)?;
        }
        if self.attributes.phone_confirm {
            user.confirm_phone(tx)?;
        }
        Ok(())
    }

    fn ban(&self, tx: &mut Transaction, user: &mut User) -> Result<()> {
        match self.banned_until {
            Some(until) => update!(
                tx,
                user {
                    banned_until: until
                }
            ),
            None => Ok(()),
        }
    }
}
