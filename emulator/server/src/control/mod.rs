//! The control API under `/_emulator/v1`, which tests and the console use. Each route acts on
//! the sandbox that the request was addressed to.

#![expect(clippy::unit_arg, reason = "it keeps each route to one line")]

mod audit;
mod clock;
mod coverage;
mod error;
mod faults;
mod inbox;
pub mod mcp;
mod outbound;
mod race;
mod requests;
mod sandboxes;
mod sql;
mod users;

use actix_web::http::StatusCode;
use actix_web::web::{Payload, Query};
use actix_web::{HttpRequest, HttpResponse};
use bytes::Bytes;
use emulator_platform::{Call, blocking};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::commands::Task;
use crate::gateway::{Server, header};
use error::{Refusal, Result};

/// The header that carries [`Server::command_token`].
pub const COMMAND_TOKEN: &str = "x-emulator-token";

/// Answers a request whose sender has been found to be on this machine.
pub async fn handle(
    server: &Server,
    call: Call,
    request: &HttpRequest,
    payload: Payload,
) -> HttpResponse {
    Box::pin(route(server, &call, request, payload))
        .await
        .unwrap_or_else(Refusal::respond)
}

async fn route(
    server: &Server,
    call: &Call,
    request: &HttpRequest,
    payload: Payload,
) -> Result<HttpResponse> {
    let is_command = header(request, COMMAND_TOKEN) == Some(&server.command_token);
    if !is_command {
        require_service_key(call, request)?;
    }
    let body = call.body(payload).await?;
    let segments = call.segments();
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let sandbox = &call.sandbox;
    match (request.method().as_str(), &segments[..]) {
        ("POST", ["sandboxes"]) => answer(sandboxes::create(server, json(&body)?).await?),
        ("GET", ["sandboxes"]) => answer(sandboxes::list(server)),
        ("DELETE", ["sandboxes", id]) => done(sandboxes::delete(server, id)?),
        ("POST", ["reset"]) => done(sandboxes::reset(server, call).await?),
        ("GET", ["snapshots"]) => answer(sandboxes::list_snapshots(server)),
        ("PUT", ["snapshots", name]) => done(sandboxes::take_snapshot(server, call, name).await?),
        ("DELETE", ["snapshots", name]) => done(sandboxes::delete_snapshot(server, name)?),
        ("POST", ["snapshots", name, "restore"]) => {
            done(sandboxes::restore(server, call, name).await?)
        }
        ("GET", ["clock"]) => answer(clock::read(sandbox)),
        ("POST", ["clock"]) => answer(clock::change(sandbox, json(&body)?).await?),
        ("GET", ["inbox"]) => answer(inbox::list(sandbox, query(request)?).await),
        ("DELETE", ["inbox"]) => done(inbox::clear(sandbox, query(request)?)),
        ("GET", ["faults"]) => answer(sandbox.faults.list()),
        ("POST", ["faults"]) => done(faults::add(sandbox, json(&body)?)?),
        ("DELETE", ["faults"]) => done(sandbox.faults.clear()),
        ("GET", ["outbound"]) => answer(outbound::list(sandbox, query(request)?).await),
        ("POST", ["outbound"]) => done(outbound::stub(sandbox, json(&body)?)?),
        ("DELETE", ["outbound"]) => done(sandbox.traffic.clear()),
        ("POST", ["outbound", "match"]) => answer(outbound::take(sandbox, json(&body)?)),
        ("POST", ["outbound", "records"]) => done(sandbox.traffic.record(json(&body)?)),
        ("POST", ["realtime", "disconnect"]) => done(sandbox.disconnect()),
        ("POST", ["sessions"]) => answer(users::create_session(call, json(&body)?).await?),
        ("POST", ["third-party-tokens"]) => answer(users::third_party_token(call, json(&body)?)?),
        ("POST", ["totp"]) => answer(users::totp(call, json(&body)?).await?),
        ("POST", ["sql"]) => answer(sql::run(call, json(&body)?).await?),
        ("GET", ["requests"]) => answer(requests::list(sandbox, query(request)?).await),
        ("GET", ["coverage"]) => coverage::read(server, sandbox, query(request)?),
        ("DELETE", ["coverage"]) => done(server.backend.coverage.start()),
        ("POST", ["race"]) => done(race::start(sandbox, json(&body)?)?),
        ("GET", ["race"]) => answer(race::states(sandbox)?),
        ("POST", ["race", "turns"]) => done(race::give_turn(sandbox, json(&body)?)?),
        ("DELETE", ["race"]) => answer(race::end(sandbox)),
        ("POST", ["audit"]) => answer(audit::run(server, call, json(&body)?).await?),
        ("POST", ["tasks"]) if is_command => {
            let (task, backend): (Task, _) = (json(&body)?, server.backend.clone());
            let status = server.status();
            answer(
                blocking(move || {
                    Ok::<_, Refusal>(
                        task.run(&backend, Some(status))
                            .map_err(|failure| failure.to_string()),
                    )
                })
                .await?,
            )
        }
        (method, _) => Err(Refusal::new(
            StatusCode::NOT_FOUND,
            format!("The control API has no route {method} {}.", call.path),
        )),
    }
}

fn require_service_key(call: &Call, request: &HttpRequest) -> Result<()> {
    let key = header(request, "apikey")
        .or(call.bearer())
        .map(|key| call.keys.resolve(key));
    match key == Some(&call.keys.service_role_key) {
        true => Ok(()),
        false => Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "The control API needs the service role key in the apikey header.",
        )),
    }
}

/// Reads a body, which may be left out where every field is optional.
fn json<T: DeserializeOwned>(body: &Bytes) -> Result<T> {
    let body = if body.is_empty() { b"{}" } else { &body[..] };
    serde_json::from_slice(body)
        .map_err(|error| Refusal::bad_request(format!("The JSON body is not valid: {error}.")))
}

fn query<T: DeserializeOwned>(request: &HttpRequest) -> Result<T> {
    let parsed = Query::from_query(request.query_string());
    parsed
        .map(Query::into_inner)
        .map_err(|error| Refusal::bad_request(format!("{error}.")))
}

fn answer(body: impl Serialize) -> Result<HttpResponse> {
    Ok(HttpResponse::Ok().json(body))
}

/// The answer of a route that has nothing to tell.
fn done((): ()) -> Result<HttpResponse> {
    answer(serde_json::Map::new())
}
