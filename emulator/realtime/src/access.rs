//! Who may use a private channel. The policies on `realtime.messages` are tried on rows that are
//! never kept.

use std::sync::Arc;

use actix_web::HttpRequest;
use emulator_engine::{Identity, Session};
use emulator_platform::Call;
use emulator_types::{Result, Value};
use uuid::Uuid;

use crate::token::Token;

const INSERT: &str = "insert into realtime.messages (id, topic, extension) values ($1, $2, $3)";
const SELECT: &str = "select from realtime.messages where id = $1";

/// What a caller may read, or may send.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rights {
    pub broadcast: bool,
    pub presence: bool,
}

impl Rights {
    pub const ALL: Self = Self {
        broadcast: true,
        presence: true,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Read,
    Write,
}

/// The service's own login, which then takes a caller's role.
pub fn service() -> Identity {
    Identity::new("supabase_admin")
}

/// The request's headers whose names start with `prefix`, as JSON for `request.headers`.
pub fn headers_json(request: &HttpRequest, prefix: &str) -> Arc<str> {
    let headers = request
        .headers()
        .iter()
        .filter(|(name, _)| name.as_str().starts_with(prefix));
    let members =
        headers.filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.into())));
    serde_json::Value::Object(members.collect())
        .to_string()
        .into()
}

/// The caller's rights, and for the log why any was refused.
pub async fn rights(
    call: &Call,
    token: &Token,
    headers: &Arc<str>,
    topic: &str,
    direction: Direction,
) -> (Rights, Vec<String>) {
    let identity = service()
        .with("realtime.topic", topic)
        .with("request.headers", headers.clone())
        .with("request.jwt.claims", token.claims.json.clone())
        .with(
            "request.jwt.claim.sub",
            token.claims.subject().unwrap_or_default(),
        )
        .with("request.jwt.claim.role", token.role.clone());
    let (role, topic) = (token.role.clone(), Value::from(topic));
    let probed = call.write(identity, move |session| -> Result<_> {
        let mut notes = Vec::new();
        let mut allowed = |extension: &str| {
            let tried =
                session.dry_run(|session| probe(session, &role, &topic, extension, direction));
            notes.extend(tried.as_ref().err().map(|error| error.message.clone()));
            notes.append(&mut session.notes);
            tried.unwrap_or(false)
        };
        let rights = Rights {
            broadcast: allowed("broadcast"),
            presence: allowed("presence"),
        };
        notes.sort();
        notes.dedup();
        Ok((rights, notes))
    });
    probed
        .await
        .unwrap_or_else(|error| (Rights::default(), vec![error.message.clone()]))
}

fn probe(
    session: &mut Session,
    role: &str,
    topic: &Value,
    extension: &str,
    direction: Direction,
) -> Result<bool> {
    let message = [Uuid::new_v4().into(), topic.clone(), extension.into()];
    if direction == Direction::Write {
        session.set_role(role, true)?;
        return session.query(INSERT, &message).map(|_| true);
    }
    session.query(INSERT, &message)?;
    session.set_role(role, true)?;
    Ok(session.query(SELECT, &message[..1])?.count > 0)
}
