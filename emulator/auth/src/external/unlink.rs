//! `DELETE /user/identities/{id}`.

use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::message::mail::{self, Wording};
use crate::model::audit::{self, Action};
use crate::model::{Identity, OptionalText, TokenSlot, User};
use crate::reply::Reply;
use crate::request::{Request, path_id};

pub(crate) fn unlink(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let mut user = super::linking_user(tx, request)?;
        let id = path_id("identity_id", id)?;
        if user.identities.len() <= 1 {
            let message = "User must have at least 1 identity after unlinking";
            return Err(Error::single_identity_not_deletable(message));
        }
        let position = user
            .identities
            .iter()
            .position(|identity| identity.id == id);
        let position =
            position.ok_or_else(|| Error::identity_not_found("Identity doesn't exist"))?;
        let identity = user.identities.remove(position);
        audit::record_identity(tx, &user, Action::IdentityUnlinked, &identity)?;
        mail::notify(
            tx,
            &user,
            &user.email,
            &Wording::IDENTITY_UNLINKED,
            Some(("Provider", &identity.provider)),
        )?;
        tx.delete::<Identity>("id = $1", &[id.into()])?;
        if identity.provider == "phone" {
            update!(
                tx,
                user {
                    phone: OptionalText::default(),
                    phone_confirmed_at: None
                }
            )?;
        } else if user
            .identities
            .iter()
            .all(|identity| identity.email != user.email)
        {
            adopt_another_email(tx, &mut user)?;
        }
        user.update_providers(tx)?;
        Reply::done()
    })
}

/// Gives the user the address of a remaining identity: a verified one if possible, oldest first.
fn adopt_another_email(tx: &mut Transaction, user: &mut User) -> Result<()> {
    let mut candidates = user.identities.clone();
    candidates.sort_by_key(|identity| {
        (
            identity.email.is_absent(),
            !identity.has_verified_email(),
            identity.created_at,
        )
    });
    for identity in candidates {
        if tx.peek(|tx| User::by_email(tx, &identity.email))?.is_some() {
            continue;
        }
        let is_proved = identity.has_verified_email() || !tx.settings().email.enable_confirmations;
        let stays_confirmed = is_proved && identity.email.is_present();
        update!(
            tx,
            user {
                email: identity.email,
                email_confirmed_at: user.email_confirmed_at.filter(|_| stays_confirmed),
                confirmation_token: String::new(),
                recovery_token: String::new(),
                email_change: String::new(),
                email_change_token_current: String::new(),
                email_change_token_new: String::new(),
                phone_change: String::new(),
                phone_change_token: String::new(),
                reauthentication_token: String::new(),
            }
        )?;
        return TokenSlot::forget_all(tx, user);
    }
    let message = "Unable to unlink identity due to email conflict";
    Err(Error::email_conflict_identity_not_deletable(message))
}
