//! `auth.users`.

use emulator_types::Value;
use serde::Serialize;
use serde_json::json;
use uuid::Uuid;

use super::{Factor, Identity, Metadata, OptionalText, Session, Time, TokenSlot};
use crate::context::Transaction;
use crate::error::{During, Result};

record! {
    /// A user. It serializes as the API shows one.
    #[derive(Clone, Debug, Default, Serialize)]
    struct User in "auth.users" {
        id: Uuid,
        aud: String,
        role: String,
        email: OptionalText,
        #[serde(skip_serializing_if = "Option::is_none")]
        email_confirmed_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        invited_at: Option<Time>,
        phone: OptionalText,
        #[serde(skip_serializing_if = "Option::is_none")]
        phone_confirmed_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        confirmation_sent_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        recovery_sent_at: Option<Time>,
        #[serde(rename = "new_email", skip_serializing_if = "String::is_empty")]
        email_change: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        email_change_sent_at: Option<Time>,
        #[serde(rename = "new_phone", skip_serializing_if = "String::is_empty")]
        phone_change: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        phone_change_sent_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reauthentication_sent_at: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        last_sign_in_at: Option<Time>,
        #[serde(rename = "app_metadata")]
        raw_app_meta_data: Metadata,
        #[serde(rename = "user_metadata")]
        raw_user_meta_data: Metadata,
        created_at: Time,
        updated_at: Time,
        #[serde(skip_serializing_if = "Option::is_none")]
        banned_until: Option<Time>,
        #[serde(skip_serializing_if = "Option::is_none")]
        deleted_at: Option<Time>,
        is_anonymous: bool,
        #[serde(skip)]
        instance_id: Uuid,
        #[serde(skip)]
        is_sso_user: bool,
        #[serde(skip)]
        encrypted_password: Option<String>,
        #[serde(skip)]
        confirmation_token: String,
        #[serde(skip)]
        recovery_token: String,
        #[serde(skip)]
        email_change_token_current: String,
        #[serde(skip)]
        email_change_token_new: String,
        #[serde(skip)]
        email_change_confirm_status: i64,
        #[serde(skip)]
        phone_change_token: String,
        #[serde(skip)]
        reauthentication_token: String,
    }
    computed {
        #[serde(skip_serializing_if = "Option::is_none")]
        confirmed_at: Option<Time>,
    }
    related {
        #[serde(skip_serializing_if = "Vec::is_empty")]
        factors: Vec<Factor>,
        identities: Vec<Identity>,
    }
}

/// Finding users. Upstream sees only those whose `instance_id` is the nil UUID. A transaction that
/// writes locks the user that it finds, or else claims the address that it looked for.
impl User {
    pub(crate) fn by_id(tx: &mut Transaction, id: Uuid) -> Result<Option<User>> {
        let user = tx.hold::<User>(
            "id = $1 and instance_id = $2",
            &[id.into(), Uuid::nil().into()],
        )?;
        user.map(|user| user.with_related(tx)).transpose()
    }

    pub(crate) fn by_email(tx: &mut Transaction, email: &str) -> Result<Option<User>> {
        Self::in_audience(tx, "lower(email)", &email.to_lowercase())
    }

    pub(crate) fn by_phone(tx: &mut Transaction, phone: &str) -> Result<Option<User>> {
        Self::in_audience(tx, "phone", phone)
    }

    pub(crate) fn by_new_phone(tx: &mut Transaction, phone: &str) -> Result<Option<User>> {
        Self::in_audience(tx, "phone_change", phone)
    }

    fn in_audience(tx: &mut Transaction, key: &str, value: &str) -> Result<Option<User>> {
        let condition = format!("instance_id = $1 and {key} = $2 and aud = $3 and not is_sso_user");
        let values: [Value; 3] = [Uuid::nil().into(), value.into(), (&tx.audience).into()];
        let mut user = tx.hold::<User>(&condition, &values)?;
        if user.is_none() && tx.takes_locks {
            tx.claim(value)?;
            user = tx.hold(&condition, &values)?;
        }
        user.map(|user| user.with_related(tx)).transpose()
    }

    /// The user who has this address, as their own or through a provider. `except` may keep an
    /// address that one of their own identities has.
    pub(crate) fn owning_email(
        tx: &mut Transaction,
        email: &str,
        except: Option<Uuid>,
    ) -> Result<Option<User>> {
        for identity in Identity::by_email(tx, email)? {
            if !identity.is_sso()
                && Some(identity.user_id) != except
                && let Some(user) = User::by_id(tx, identity.user_id)?
                && user.aud == tx.audience
            {
                return Ok(Some(user));
            }
        }
        User::by_email(tx, email)
    }

    fn with_related(mut self, tx: &mut Transaction) -> Result<User> {
        self.identities = tx.all("user_id = $1", &[self.id.into()])?;
        self.factors = tx.all("user_id = $1", &[self.id.into()])?;
        Ok(self)
    }

    /// Reads the row again, to see what triggers and generated columns made of it.
    pub(crate) fn reload(&mut self, tx: &mut Transaction) -> Result<()> {
        let user = User::by_id(tx, self.id)?;
        *self = user.ok_or_else(|| crate::Error::unexpected("the user's row has gone"))?;
        Ok(())
    }
}

/// Creating and changing users.
impl User {
    /// A user who is not yet stored, with the given providers in `app_metadata`.
    pub(crate) fn new(tx: &crate::context::Context, providers: &[&str], data: Metadata) -> User {
        let app_data = providers
            .first()
            .map(|first| json!({ "provider": first, "providers": providers }));
        User {
            id: Uuid::new_v4(),
            aud: tx.audience.clone(),
            encrypted_password: Some(String::new()),
            raw_app_meta_data: app_data.map(Metadata::of).unwrap_or_default(),
            raw_user_meta_data: data,
            created_at: tx.now(),
            updated_at: tx.now(),
            ..User::default()
        }
    }

    /// Stores a new user as sign-up does: an insert trigger does not yet see the role.
    pub(crate) fn register(&mut self, tx: &mut Transaction) -> Result<()> {
        crate::hooks::before_user_created(tx, self)?;
        tx.insert(self).during("Database error saving new user")?;
        update!(
            tx,
            self {
                role: "authenticated".into()
            }
        )
        .during("Database error updating user")?;
        self.reload(tx)
            .during("Database error loading user after sign-up")
    }

    pub(crate) fn password_hash(&self) -> Option<&str> {
        self.encrypted_password
            .as_deref()
            .filter(|hash| !hash.is_empty())
    }

    /// What an authenticator calls the account.
    pub(crate) fn account_name(&self) -> &str {
        if self.email.is_present() {
            &self.email
        } else {
            &self.phone
        }
    }

    /// The first of these keys of `user_metadata` that has text.
    pub(crate) fn metadata_text(&self, keys: &[&str]) -> Option<&str> {
        let mut texts = (keys.iter()).filter_map(|key| self.raw_user_meta_data.get(*key)?.as_str());
        texts.find(|text| !text.is_empty())
    }

    pub(crate) fn is_banned(&self, now: Time) -> bool {
        self.banned_until.is_some_and(|until| now < until)
    }

    pub(crate) fn has_verified_factor(&self) -> bool {
        self.factors.iter().any(Factor::is_verified)
    }

    pub(crate) fn merge_user_metadata(
        &mut self,
        tx: &mut Transaction,
        updates: &Metadata,
    ) -> Result<()> {
        self.raw_user_meta_data.merge(updates);
        update!(tx, self { raw_user_meta_data })
    }

    pub(crate) fn merge_app_metadata(
        &mut self,
        tx: &mut Transaction,
        updates: &Metadata,
    ) -> Result<()> {
        self.raw_app_meta_data.merge(updates);
        update!(tx, self { raw_app_meta_data })
    }

    /// Lists the identities' providers in `app_metadata`, oldest first.
    pub(crate) fn update_providers(&mut self, tx: &mut Transaction) -> Result<()> {
        let mut identities: Vec<&Identity> = self.identities.iter().collect();
        identities.sort_by_key(|identity| identity.created_at);
        let mut providers = Vec::new();
        for identity in identities {
            if !providers.contains(&&identity.provider) {
                providers.push(&identity.provider);
            }
        }
        let mut updates = Metadata::default();
        if let Some(first) = providers.first() {
            updates.insert("provider".into(), json!(first));
        }
        updates.insert("providers".into(), json!(providers));
        self.merge_app_metadata(tx, &updates)
    }

    pub(crate) fn confirm_email(&mut self, tx: &mut Transaction) -> Result<()> {
        update!(
            tx,
            self {
                confirmation_token: String::new(),
                email_confirmed_at: Some(tx.now())
            }
        )?;
        self.merge_user_metadata(tx, &Metadata::of(json!({ "email_verified": true })))?;
        TokenSlot::forget_all(tx, self)
    }

    pub(crate) fn confirm_phone(&mut self, tx: &mut Transaction) -> Result<()> {
        update!(
            tx,
            self {
                confirmation_token: String::new(),
                phone_confirmed_at: Some(tx.now())
            }
        )?;
        TokenSlot::forget_all(tx, self)
    }

    /// Makes an anonymous user permanent.
    pub(crate) fn end_anonymity(&mut self, tx: &mut Transaction) -> Result<()> {
        if self.is_anonymous {
            update!(
                tx,
                self {
                    is_anonymous: false
                }
            )?;
        }
        Ok(())
    }

    /// Sets the password, voids codes that are on their way, and ends every session but `keep`.
    pub(crate) fn set_password(
        &mut self,
        tx: &mut Transaction,
        hash: String,
        keep: Option<Uuid>,
    ) -> Result<()> {
        update!(
            tx,
            self {
                encrypted_password: Some(hash),
                confirmation_token: String::new(),
                confirmation_sent_at: None,
                recovery_token: String::new(),
                recovery_sent_at: None,
                email_change_token_current: String::new(),
                email_change_token_new: String::new(),
                email_change_sent_at: None,
                phone_change_token: String::new(),
                phone_change_sent_at: None,
                reauthentication_token: String::new(),
                reauthentication_sent_at: None,
            }
        )?;
        TokenSlot::forget_all(tx, self)?;
        Session::end_all(tx, self.id, keep)
    }

    /// Replaces the email address with the one that was waiting for confirmation.
    pub(crate) fn complete_email_change(&mut self, tx: &mut Transaction) -> Result<()> {
        let email = self.email_change.clone();
        self.put_own_identity(tx, "email", &email, true)?;
        self.end_anonymity(tx)?;
        update!(
            tx,
            self {
                email: email.as_str().into(),
                email_change: String::new(),
                email_change_token_current: String::new(),
                email_change_token_new: String::new(),
                email_change_confirm_status: 0,
            }
        )?;
        TokenSlot::forget_all(tx, self)?;
        if self.email_confirmed_at.is_none() {
            self.confirm_email(tx)?;
        }
        Ok(())
    }

    /// Replaces the phone number with the one that was waiting for confirmation.
    pub(crate) fn complete_phone_change(&mut self, tx: &mut Transaction) -> Result<()> {
        let phone = self.phone_change.clone();
        self.put_own_identity(tx, "phone", &phone, true)?;
        update!(
            tx,
            self {
                phone: phone.as_str().into(),
                phone_change: String::new(),
                phone_change_token: String::new(),
                phone_confirmed_at: Some(tx.now()),
            }
        )?;
        TokenSlot::forget_all(tx, self)?;
        self.end_anonymity(tx)
    }
}
