//! Signing up and in inside a caller's own transaction, for tools that then undo it. The project's
//! triggers and its access token hook run as they do for a request.

use std::sync::Arc;

use emulator_engine::Session;
use emulator_platform::{Clock, Config, Keys};
use serde_json::{Map, Value as Json};
use uuid::Uuid;

use crate::admin::users::Attributes;
use crate::context::{Context, Transaction};
use crate::control::{SessionRequest, start};
use crate::error::{Error, Result};
use crate::model::Metadata;

/// Runs sign-up and sign-in on a given session, with no HTTP request or sandbox.
pub struct Rehearsal(Context);

impl Rehearsal {
    pub fn new(config: &Arc<Config>, keys: &Arc<Keys>) -> Self {
        Self(Context::new(config, keys, Clock::default(), ""))
    }

    /// Creates a confirmed user.
    pub fn sign_up(&self, session: &mut Session, id: Uuid, email: &str, data: Json) -> Result<()> {
        let attributes = Attributes {
            id: id.to_string(),
            email: email.to_owned(),
            email_confirm: true,
            user_metadata: Some(Metadata::of(data)),
            ..Attributes::default()
        };
        let mut tx = Transaction::new(session, &self.0);
        attributes.prepare(&tx)?.create(&mut tx).map(drop)
    }

    /// Starts a session, and gives the claims of its token.
    pub fn sign_in(&self, session: &mut Session, id: Uuid, aal: &str) -> Result<Map<String, Json>> {
        let request = SessionRequest {
            user_id: Some(id),
            aal: Some(aal.to_owned()),
            ..SessionRequest::default()
        };
        let tokens = start(&mut Transaction::new(session, &self.0), &request)?;
        let tokens = serde_json::to_value(tokens).map_err(Error::unexpected)?;
        let token = tokens["access_token"].as_str().unwrap_or_default();
        let claims = self.0.keys.verify(token);
        let claims = claims.map_err(|_| Error::internal("The new token is not valid"))?;
        Ok(claims.map.clone())
    }
}
