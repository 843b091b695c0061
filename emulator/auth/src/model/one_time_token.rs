//! Codes sent by mail or SMS. Only hashes are stored: in a column of the user, which a typed code
//! is checked against, and in `auth.one_time_tokens`, where a link finds its user.

use std::time::Duration;

use sha2::{Digest, Sha224};
use uuid::Uuid;

use super::{Time, User};
use crate::context::Transaction;
use crate::error::Result;

/// Marks the hash of a code whose link ends in a PKCE exchange.
const PKCE_PREFIX: &str = "pkce_";

/// A code and the address that it is for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub address: String,
    pub digits: String,
    pub hash: String,
}

impl Code {
    pub(crate) fn new(address: &str, digits: String, pkce: bool) -> Code {
        let prefix = if pkce { PKCE_PREFIX } else { "" };
        let digest = Sha224::new()
            .chain_update(address)
            .chain_update(&digits)
            .finalize();
        Code {
            address: address.to_owned(),
            hash: format!("{prefix}{}", hex::encode(digest)),
            digits,
        }
    }

    pub(crate) fn is_pkce(hash: &str) -> bool {
        hash.starts_with(PKCE_PREFIX)
    }

    /// Both hashes under which a typed code may have been stored.
    pub(crate) fn stored_forms(&self) -> [String; 2] {
        [self.hash.clone(), format!("{PKCE_PREFIX}{}", self.hash)]
    }
}

labels! {
    /// Where a code is kept. A new code replaces the one in its slot.
    enum TokenSlot {
        Confirmation = "confirmation_token",
        Recovery = "recovery_token",
        EmailChangeNew = "email_change_token_new",
        EmailChangeCurrent = "email_change_token_current",
        PhoneChange = "phone_change_token",
        Reauthentication = "reauthentication_token",
    }
}

impl TokenSlot {
    fn content(self, user: &User) -> (&str, Option<Time>) {
        match self {
            Self::Confirmation => (&user.confirmation_token, user.confirmation_sent_at),
            Self::Recovery => (&user.recovery_token, user.recovery_sent_at),
            Self::EmailChangeNew => (&user.email_change_token_new, user.email_change_sent_at),
            Self::EmailChangeCurrent => {
                (&user.email_change_token_current, user.email_change_sent_at)
            }
            Self::PhoneChange => (&user.phone_change_token, user.phone_change_sent_at),
            Self::Reauthentication => (&user.reauthentication_token, user.reauthentication_sent_at),
        }
    }

    pub(crate) fn sent_at(self, user: &User) -> Option<Time> {
        self.content(user).1
    }

    /// Whether the slot was filled no longer than `lifetime` ago.
    pub(crate) fn is_fresh(self, user: &User, now: Time, lifetime: Duration) -> bool {
        self.sent_at(user)
            .is_some_and(|sent| now <= sent + lifetime)
    }

    /// Whether the slot holds this typed code.
    pub(crate) fn holds(self, user: &User, code: &Code) -> bool {
        code.stored_forms()
            .iter()
            .any(|hash| hash == self.content(user).0)
    }

    pub(crate) fn fill(self, tx: &mut Transaction, user: &mut User, code: &Code) -> Result<()> {
        let (hash, now) = (code.hash.clone(), Some(tx.now()));
        match self {
            Self::Confirmation => update!(
                tx,
                user {
                    confirmation_token: hash,
                    confirmation_sent_at: now
                }
            ),
            Self::Recovery => update!(
                tx,
                user {
                    recovery_token: hash,
                    recovery_sent_at: now
                }
            ),
            Self::EmailChangeNew => update!(
                tx,
                user {
                    email_change_token_new: hash,
                    email_change,
                    email_change_sent_at: now,
                    email_change_confirm_status: 0,
                }
            ),
            Self::EmailChangeCurrent => update!(
                tx,
                user {
                    email_change_token_current: hash,
                    email_change,
                    email_change_sent_at: now,
                    email_change_confirm_status: 0,
                }
            ),
            Self::PhoneChange => update!(
                tx,
                user {
                    phone_change_token: hash,
                    phone_change: code.address.clone(),
                    phone_change_sent_at: now,
                }
            ),
            Self::Reauthentication => update!(
                tx,
                user {
                    reauthentication_token: hash,
                    reauthentication_sent_at: now
                }
            ),
        }?;
        self.forget(tx, user)?;
        tx.execute(
            "insert into auth.one_time_tokens (id, user_id, token_type, token_hash, relates_to)
             values ($1, $2, $3, $4, $5)",
            &[
                Uuid::new_v4().into(),
                user.id.into(),
                self.label().into(),
                (&code.hash).into(),
                (&code.address).into(),
            ],
        )
    }

    /// The user, and which of `slots`, that a link's hash belongs to.
    pub(crate) fn find(
        tx: &mut Transaction,
        slots: &[Self],
        hash: &str,
    ) -> Result<Option<(User, Self)>> {
        let Some((user_id, _)) = Self::look_up(tx, slots, hash)? else {
            return Ok(None);
        };
        let user = User::by_id(tx, user_id)?;
        // While we waited for the user's lock, another request may have used the link.
        let slot = Self::look_up(tx, slots, hash)?.filter(|(id, _)| *id == user_id);
        Ok(user.zip(slot.map(|(_, slot)| slot)))
    }

    fn look_up(tx: &mut Transaction, slots: &[Self], hash: &str) -> Result<Option<(Uuid, Self)>> {
        let sql = "select user_id, token_type from auth.one_time_tokens where token_hash = $1";
        for row in tx.query(sql, &[hash.into()])?.rows {
            if let Some(slot) = Self::from_label(row[1].text()?).filter(|slot| slots.contains(slot))
            {
                return Ok(Some((row[0].uuid()?, slot)));
            }
        }
        Ok(None)
    }

    /// Stops this slot's link from working.
    pub(crate) fn forget(self, tx: &mut Transaction, user: &User) -> Result<()> {
        let sql = "delete from auth.one_time_tokens where user_id = $1 and token_type = $2";
        tx.execute(sql, &[user.id.into(), self.label().into()])
    }

    /// Stops all the user's links from working.
    pub(crate) fn forget_all(tx: &mut Transaction, user: &User) -> Result<()> {
        tx.execute(
            "delete from auth.one_time_tokens where user_id = $1",
            &[user.id.into()],
        )
    }
}
