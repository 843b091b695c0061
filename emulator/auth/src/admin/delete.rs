//! `DELETE /admin/users/{id}`. A soft delete keeps the row, for foreign keys, and erases the person.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use crate::context::Transaction;
use crate::error::{During, Result};
use crate::model::audit::{self, Action};
use crate::model::{Factor, Metadata, Passkey, Session, TokenSlot, User};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    should_soft_delete: bool,
}

pub(crate) fn delete(request: &Request, id: &str) -> Result<Reply> {
    request
        .write(|tx| {
            let mut user = super::load_user(tx, id)?;
            let body: Body = request.optional_json()?;
            audit::record_admin(tx, &user, Action::UserDeleted)?;
            if !body.should_soft_delete {
                tx.delete::<User>("id = $1", &[user.id.into()])?;
            } else if user.deleted_at.is_none() {
                erase(tx, &mut user).during("Error soft deleting user")?;
            }
            Reply::done()
        })
        .during("Database error deleting user")
}

fn erase(tx: &mut Transaction, user: &mut User) -> Result<()> {
    let id = user.id;
    let hide = |text: &str| URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{id}{text}")));
    update!(
        tx,
        user {
            email: hide(&user.email).as_str().into(),
            phone: hide(&user.phone)[..15].into(),
            email_change: hide(&user.email_change),
            phone_change: hide(&user.phone_change)[..15].to_owned(),
            encrypted_password: None,
            confirmation_token: String::new(),
            recovery_token: String::new(),
            email_change_token_current: String::new(),
            email_change_token_new: String::new(),
            phone_change_token: String::new(),
            deleted_at: Some(tx.now()),
        }
    )?;
    update!(
        tx,
        user {
            raw_user_meta_data: Metadata::default(),
            raw_app_meta_data: Metadata::default()
        }
    )?;
    for identity in &mut user.identities {
        update!(
            tx,
            identity {
                identity_data: Metadata::default(),
                provider_id: hide(&format!("{}:{}", identity.provider, identity.provider_id)),
            }
        )?;
    }
    TokenSlot::forget_all(tx, user)?;
    tx.delete::<Factor>("user_id = $1", &[id.into()])?;
    tx.delete::<Passkey>("user_id = $1", &[id.into()])?;
    Session::end_all(tx, id, None)
}
