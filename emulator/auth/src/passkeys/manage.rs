//! `/passkeys` and `/passkeys/{id}`: a user's own passkeys.

use serde::Deserialize;
use serde_json::json;

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::model::Passkey;
use crate::model::audit::{self, Action};
use crate::reply::Reply;
use crate::request::Request;

/// In bytes, as upstream counts.
const LONGEST_NAME: usize = 120;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    friendly_name: String,
}

pub(crate) fn list(request: &Request) -> Result<Reply> {
    request.read(|tx| {
        let user = Caller::load(tx, request)?.user;
        Reply::json(&Passkey::of_user(tx, user.id)?)
    })
}

pub(crate) fn rename(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let user = Caller::load(tx, request)?.user;
        let name = request.json::<Body>()?.friendly_name;
        if name.is_empty() {
            return Err(Error::invalid("friendly_name is required"));
        } else if name.len() > LONGEST_NAME {
            let message = format!("friendly_name must be {LONGEST_NAME} characters or less");
            return Err(Error::invalid(message));
        }
        let mut passkey = Passkey::named_in_path(tx, user.id, id)?;
        update!(
            tx,
            passkey {
                friendly_name: name
            }
        )?;
        let traits = json!({ "passkey_id": passkey.id });
        audit::record_with_address(tx, &user, Action::PasskeyUpdated, traits)?;
        Reply::json(&passkey)
    })
}

pub(crate) fn delete(request: &Request, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let caller = Caller::load(tx, request)?;
        super::check_assurance(&caller)?;
        let passkey = Passkey::named_in_path(tx, caller.user.id, id)?;
        tx.delete::<Passkey>("id = $1", &[passkey.id.into()])?;
        let traits = json!({ "passkey_id": passkey.id });
        audit::record_with_address(tx, &caller.user, Action::PasskeyDeleted, traits)?;
        Ok(Reply::no_content())
    })
}
