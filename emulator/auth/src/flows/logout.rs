//! `POST /logout`: ends this session, the others, or all.

use serde_json::Value as Json;

use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::model::Session;
use crate::model::audit::{self, Action};
use crate::reply::Reply;
use crate::request::Request;

pub(crate) fn log_out(request: &Request) -> Result<Reply> {
    request.write(|tx| {
        let caller = Caller::load(tx, request)?;
        audit::record(tx, &caller.user, Action::Logout, Json::Null)?;
        match (request.parameter("scope"), caller.session_id()) {
            ("local", Some(id)) => tx.delete::<Session>("id = $1", &[id.into()]),
            ("others", keep) => Session::end_all(tx, caller.user.id, keep),
            ("" | "global" | "local", _) => Session::end_all(tx, caller.user.id, None),
            (scope, _) => Err(Error::invalid(format!(
                "Unsupported logout scope {scope:?}"
            ))),
        }
    })?;
    Ok(Reply::no_content())
}
