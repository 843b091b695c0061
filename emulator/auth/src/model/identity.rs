//! `auth.identities`: one row for each way in which a user signs in.

use serde::Serialize;
use serde_json::json;
use uuid::Uuid;

use super::{Metadata, OptionalText, Time, User};
use crate::context::Transaction;
use crate::error::{During, Result};

record! {
    /// An identity. In the API `id` is the provider's id and `identity_id` the row's.
    #[derive(Clone, Debug, Serialize)]
    struct Identity in "auth.identities" {
        #[serde(rename = "identity_id")]
        id: Uuid,
        #[serde(rename = "id")]
        provider_id: String,
        user_id: Uuid,
        #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
        identity_data: Metadata,
        provider: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        last_sign_in_at: Option<Time>,
        created_at: Time,
        updated_at: Time,
    }
    computed {
        #[serde(skip_serializing_if = "OptionalText::is_absent")]
        email: OptionalText,
    }
}

impl Identity {
    /// For a provider's account that has signed in before: locks its user, and stores what the
    /// provider now says of it.
    pub(crate) fn renew(
        tx: &mut Transaction,
        provider: &str,
        subject: &str,
        data: &Metadata,
    ) -> Result<Option<(User, Identity)>> {
        let Some(seen) = Self::by_subject(tx, provider, subject)? else {
            return Ok(None);
        };
        User::by_id(tx, seen.user_id)?;
        // While we waited for the user's lock, another request may have unlinked the account.
        let Some(mut identity) = Self::by_subject(tx, provider, subject)? else {
            return Ok(None);
        };
        update!(
            tx,
            identity {
                identity_data: data.clone(),
                last_sign_in_at
            }
        )?;
        let user = User::by_id(tx, identity.user_id)?;
        let user =
            user.ok_or_else(|| crate::Error::unexpected("the identity's user has no instance_id"))?;
        Ok(Some((user, identity)))
    }

    pub(crate) fn by_subject(
        tx: &mut Transaction,
        provider: &str,
        subject: &str,
    ) -> Result<Option<Identity>> {
        tx.find(
            "provider_id = $1 and provider = $2",
            &[subject.into(), provider.into()],
        )
    }

    pub(crate) fn by_email(tx: &mut Transaction, email: &str) -> Result<Vec<Identity>> {
        tx.all("email = $1", &[email.into()])
    }

    /// An SSO identity belongs to its provider's users alone, and is never linked by address.
    pub(crate) fn is_sso(&self) -> bool {
        self.provider.starts_with("sso:")
    }

    pub(crate) fn has_verified_email(&self) -> bool {
        self.identity_data.get("email_verified") == Some(&json!(true))
    }

    /// What an `email` or `phone` identity holds before any address is put in it.
    pub(crate) fn own_data(user: &User) -> Metadata {
        Metadata::of(json!({ "email_verified": false, "phone_verified": false, "sub": user.id }))
    }

    pub(crate) fn merge_data(&mut self, tx: &mut Transaction, updates: &Metadata) -> Result<()> {
        self.identity_data.merge(updates);
        self.email = text(&self.identity_data, "email").into();
        update!(tx, self { identity_data })
    }
}

fn text<'a>(data: &'a Metadata, key: &str) -> &'a str {
    data.get(key)
        .and_then(|value| value.as_str())
        .unwrap_or_default()
}

impl User {
    /// Adds an identity. `data` holds the provider's id for the user as `sub`.
    pub(crate) fn add_identity(
        &mut self,
        tx: &mut Transaction,
        provider: &str,
        data: Metadata,
    ) -> Result<Identity> {
        let now = tx.now();
        let identity = Identity {
            id: Uuid::new_v4(),
            provider_id: text(&data, "sub").to_owned(),
            user_id: self.id,
            provider: provider.to_owned(),
            last_sign_in_at: Some(now),
            created_at: now,
            updated_at: now,
            email: text(&data, "email").into(),
            identity_data: data,
        };
        tx.insert(&identity).during("Error creating identity")?;
        self.identities.push(identity.clone());
        Ok(identity)
    }

    /// Puts an address in the user's `email` or `phone` identity, adding one if there is none.
    pub(crate) fn put_own_identity(
        &mut self,
        tx: &mut Transaction,
        provider: &str,
        address: &str,
        verified: bool,
    ) -> Result<()> {
        let updates =
            Metadata::of(json!({ provider: address, format!("{provider}_verified"): verified }));
        match self
            .identities
            .iter_mut()
            .find(|identity| identity.provider == provider)
        {
            Some(identity) => identity.merge_data(tx, &updates),
            None => {
                let mut data = Identity::own_data(self);
                data.merge(&updates);
                self.add_identity(tx, provider, data).map(drop)
            }
        }
    }

    /// Hands an unconfirmed account to `identity`, so that whoever registered the address first
    /// without proving it keeps no way in.
    pub(crate) fn keep_only_identity(
        &mut self,
        tx: &mut Transaction,
        identity: &Identity,
    ) -> Result<()> {
        if !matches!(identity.provider.as_str(), "email" | "phone") {
            update!(
                tx,
                self {
                    encrypted_password: None
                }
            )?;
        }
        self.raw_user_meta_data.clear();
        self.merge_user_metadata(tx, &identity.identity_data)?;
        if self.identities.len() > 1 {
            tx.delete::<Identity>(
                "user_id = $1 and id <> $2",
                &[self.id.into(), identity.id.into()],
            )?;
            self.identities.retain(|other| other.id == identity.id);
        }
        self.update_providers(tx)
    }
}
