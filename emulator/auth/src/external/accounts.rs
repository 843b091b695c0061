//! Which user a provider's account belongs to.

use serde_json::json;

use super::provider::Account;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::flows::signup;
use crate::message::mail::{self, Wording};
use crate::model::audit::{self, Action};
use crate::model::{Identity, TokenSlot, User};

/// Takes an advisory lock on the provider's account. Call it before loading any user, to keep the
/// order of locks.
pub(super) fn claim(tx: &mut Transaction, account: &Account) -> Result<()> {
    tx.claim(&format!("{} {}", account.provider, account.sub))
}

/// The user who has signed in with this account before, or else has its address, or else is new.
pub(super) fn find_or_create(tx: &mut Transaction, account: &Account) -> Result<User> {
    let data = account.identity_data();
    let known = Identity::renew(tx, &account.provider, &account.sub, &data)?;
    let (mut user, identity) = if let Some(known) = known {
        known
    } else if !account.is_sso()
        && let Some(mut user) = User::owning_email(tx, &account.email, None)?
    {
        let identity = add_identity(tx, &mut user, account)?;
        (user, identity)
    } else {
        signup::check_open(tx)?;
        let mut user = User::new(tx, &[&account.provider], data.clone());
        user.email = account.email.as_str().into();
        user.is_sso_user = account.is_sso();
        user.register(tx)?;
        let identity = user.add_identity(tx, &account.provider, data.clone())?;
        (user, identity)
    };
    if user.is_banned(tx.now()) {
        return Err(Error::banned());
    }
    let traits = json!({ "provider": account.provider });
    if user.email_confirmed_at.is_some() {
        user.merge_user_metadata(tx, &data)?;
        user.update_providers(tx)?;
        audit::record(tx, &user, Action::Login, traits)?;
    } else {
        user.keep_only_identity(tx, &identity)?;
        audit::record(tx, &user, Action::UserSignedup, traits)?;
        user.confirm_email(tx)?;
    }
    Ok(user)
}

/// Adds the account to a user who asked for that. An anonymous user becomes permanent.
pub(super) fn link(tx: &mut Transaction, mut user: User, account: &Account) -> Result<User> {
    if let Some(identity) = Identity::by_subject(tx, &account.provider, &account.sub)? {
        let whose = if identity.user_id == user.id {
            ""
        } else {
            " to another user"
        };
        return Err(Error::identity_already_exists(format!(
            "Identity is already linked{whose}"
        )));
    }
    add_identity(tx, &mut user, account)?;
    if user.email.is_absent() {
        if tx.peek(|tx| User::by_email(tx, &account.email))?.is_some() {
            return Err(Error::email_taken().with_status(400));
        }
        update!(
            tx,
            user {
                email: account.email.as_str().into()
            }
        )?;
        user.confirm_email(tx)?;
        user.end_anonymity(tx)?;
    }
    user.update_providers(tx)?;
    mail::notify(
        tx,
        &user,
        &user.email,
        &Wording::IDENTITY_LINKED,
        Some(("Provider", &account.provider)),
    )?;
    Ok(user)
}

/// Lets an invited user accept by signing in with an account that has the invited address.
pub(super) fn accept_invite(tx: &mut Transaction, token: &str, account: &Account) -> Result<User> {
    let invited = TokenSlot::find(tx, &[TokenSlot::Confirmation], token)?;
    let (mut user, _) = invited.ok_or_else(|| Error::invite_not_found("Invite not found"))?;
    if *user.email != account.email {
        return Err(Error::invalid(
            "Invited email does not match emails from external provider",
        ));
    }
    let identity = user.add_identity(tx, &account.provider, account.identity_data())?;
    audit::record(
        tx,
        &user,
        Action::InviteAccepted,
        json!({ "provider": account.provider }),
    )?;
    user.keep_only_identity(tx, &identity)?;
    user.confirm_email(tx)?;
    Ok(user)
}

fn add_identity(tx: &mut Transaction, user: &mut User, account: &Account) -> Result<Identity> {
    let identity = user.add_identity(tx, &account.provider, account.identity_data())?;
    audit::record_identity(tx, user, Action::IdentityLinked, &identity)?;
    Ok(identity)
}
