//! `/admin/users/{id}/passkeys`. These answer even while passkeys are off.

use serde_json::json;

use crate::error::Result;
use crate::model::Passkey;
use crate::model::audit::{self, Action};
use crate::reply::Reply;
use crate::request::Request;

pub(crate) fn list(request: &Request, user_id: &str) -> Result<Reply> {
    request.read(|tx| {
        let user = super::load_user(tx, user_id)?;
        Reply::json(&Passkey::of_user(tx, user.id)?)
    })
}

pub(crate) fn delete(request: &Request, user_id: &str, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let user = super::load_user(tx, user_id)?;
        let passkey = Passkey::named_in_path(tx, user.id, id)?;
        tx.delete::<Passkey>("id = $1", &[passkey.id.into()])?;
        let traits = json!({ "user_id": user.id, "passkey_id": passkey.id });
        audit::record_with_address(tx, &audit::admin(), Action::PasskeyDeleted, traits)?;
        Ok(Reply::no_content())
    })
}
