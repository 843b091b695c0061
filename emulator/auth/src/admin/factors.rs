//! `/admin/users/{id}/factors`.

use serde::Deserialize;
use serde_json::json;

use crate::address;
use crate::error::Result;
use crate::model::audit::{self, Action};
use crate::model::{Factor, FactorKind};
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Body {
    friendly_name: String,
    phone: String,
}

pub(crate) fn list(request: &Request, user_id: &str) -> Result<Reply> {
    Reply::json(&request.read(|tx| super::load_user(tx, user_id))?.factors)
}

pub(crate) fn update(request: &Request, user_id: &str, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let user = super::load_user(tx, user_id)?;
        let mut factor = Factor::named_in_path(&user, id)?;
        let body: Body = request.json()?;
        if !body.friendly_name.is_empty() {
            update!(
                tx,
                factor {
                    friendly_name: body.friendly_name
                }
            )?;
        }
        if !body.phone.is_empty() && factor.factor_type == FactorKind::Phone {
            update!(
                tx,
                factor {
                    phone: address::phone(&body.phone)?.as_str().into()
                }
            )?;
        }
        audit::record_admin(tx, &user, Action::FactorUpdated)?;
        Reply::json(&factor)
    })
}

pub(crate) fn delete(request: &Request, user_id: &str, id: &str) -> Result<Reply> {
    request.write(|tx| {
        let user = super::load_user(tx, user_id)?;
        let factor = Factor::named_in_path(&user, id)?;
        audit::record(
            tx,
            &user,
            Action::FactorDeleted,
            json!({ "user_id": user.id, "factor_id": factor.id }),
        )?;
        factor.remove(tx)?;
        Reply::json(&factor)
    })
}
