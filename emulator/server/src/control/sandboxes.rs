//! Making and deleting sandboxes, and moving them between states.

use actix_web::http::StatusCode;
use emulator_platform::{Call, Snapshot, blocking};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Refusal, Result};
use crate::backend::MOST_SNAPSHOTS;
use crate::gateway::{SANDBOX_PATH, Server, USER_AGENT_TAG};

/// Stands for the main database as it is now, unless a snapshot has that name.
const MAIN: &str = "@main";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewSandbox {
    from: Option<String>,
    /// The test file that it is for, so that `emulator mutate` can skip that.
    file: Option<String>,
}

/// The ways to reach a sandbox.
#[derive(Serialize)]
pub(super) struct Address {
    id: String,
    api_url: String,
    db_url: String,
    user_agent_tag: String,
}

impl Address {
    fn new(server: &Server, id: String) -> Self {
        Self {
            api_url: format!("{}{SANDBOX_PATH}{id}", server.ports.api_url()),
            db_url: emulator_platform::db_url(server.ports.db, Some(&id)),
            user_agent_tag: format!("{USER_AGENT_TAG}{id}"),
            id,
        }
    }
}

pub(super) async fn create(
    server: &Server,
    NewSandbox { from, file }: NewSandbox,
) -> Result<Address> {
    let backend = server.backend.clone();
    let snapshot = match (from, backend.seeded_if_ready()) {
        (Some(name), _) => match find_snapshot(server, &name) {
            Err(_) if name == MAIN => blocking(move || backend.main.snapshot()).await?,
            found => found?,
        },
        (None, Some(seeded)) => seeded,
        (None, None) => blocking(move || backend.seeded()).await?,
    };
    start(server, &snapshot, file.as_deref())
}

pub(super) fn start(server: &Server, snapshot: &Snapshot, file: Option<&str>) -> Result<Address> {
    let id = server.backend.create_sandbox(snapshot, file).ok_or_else(|| {
        let limit = server.backend.project().config.emulator.limits.sandboxes;
        let message = format!("{limit} sandboxes are alive, which is the limit. Delete some, or raise limits.sandboxes in emulator.toml.");
        Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
    })?;
    if let Some(sandbox) = server.backend.sandboxes.get(&id) {
        crate::background::start(server, &sandbox);
    }
    Ok(Address::new(server, id))
}

pub(super) fn list(server: &Server) -> Vec<Address> {
    server
        .backend
        .sandboxes
        .ids()
        .into_iter()
        .map(|id| Address::new(server, id))
        .collect()
}

pub(super) fn delete(server: &Server, id: &str) -> Result<()> {
    let found = server.backend.sandboxes.delete(id);
    found
        .then_some(())
        .ok_or_else(|| Refusal::not_found(format!("There is no sandbox {id}.")))
}

pub(super) async fn reset(server: &Server, call: &Call) -> Result<()> {
    let (backend, sandbox) = (server.backend.clone(), call.sandbox.clone());
    Ok(blocking(move || backend.reset(&sandbox, false)).await?)
}

pub(super) fn list_snapshots(server: &Server) -> Vec<Value> {
    server
        .backend
        .snapshots
        .names()
        .into_iter()
        .map(|name| json!({"name": name}))
        .collect()
}

pub(super) async fn take_snapshot(server: &Server, call: &Call, name: &str) -> Result<()> {
    let sandbox = call.sandbox.clone();
    let snapshot = blocking(move || sandbox.snapshot()).await?;
    server
        .backend
        .snapshots
        .put(name.to_owned(), snapshot)
        .then_some(())
        .ok_or_else(|| {
            let message =
                format!("{MOST_SNAPSHOTS} snapshots are kept, which is the limit. Delete some.");
            Refusal::new(StatusCode::TOO_MANY_REQUESTS, message)
        })
}

pub(super) fn delete_snapshot(server: &Server, name: &str) -> Result<()> {
    server
        .backend
        .snapshots
        .delete(name)
        .then_some(())
        .ok_or_else(|| no_snapshot(name))
}

pub(super) async fn restore(server: &Server, call: &Call, name: &str) -> Result<()> {
    let (snapshot, sandbox) = (find_snapshot(server, name)?, call.sandbox.clone());
    Ok(blocking(move || sandbox.restore(&snapshot)).await?)
}

fn find_snapshot(server: &Server, name: &str) -> Result<Snapshot> {
    server
        .backend
        .snapshots
        .get(name)
        .ok_or_else(|| no_snapshot(name))
}

fn no_snapshot(name: &str) -> Refusal {
    Refusal::not_found(format!("There is no snapshot \"{name}\"."))
}
