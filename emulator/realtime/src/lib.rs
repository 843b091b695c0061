//! The realtime service: Phoenix channels over a WebSocket.
//!
//! `socket` reads a client's frames (`frame` knows both framings) and gives each to its `channel`.
//! A channel that has joined is a member of a room in the sandbox's `hub`, where broadcasts and
//! presence meet. Its `postgres_changes` bindings go to `changes`, which hears every commit and
//! decides what each subscriber may see. All that is sent goes through the socket's `peer`, a
//! bounded queue, so that no sender ever waits for a reader.

mod access;
mod broadcast;
mod changes;
mod channel;
pub mod frame;
mod http;
mod hub;
mod peer;
mod socket;
mod token;

use actix_web::http::Method;
use actix_web::{HttpRequest, HttpResponse, web::Payload};
use emulator_platform::Call;
use serde_json::json;

pub use changes::parse_filter;

/// Answers a request below `/realtime/v1`.
pub async fn handle(call: Call, request: HttpRequest, payload: Payload) -> HttpResponse {
    let segments = call.segments();
    let segments: Vec<&str> = segments.iter().map(String::as_str).collect();
    let answer = match (request.method(), segments.as_slice()) {
        (&Method::GET, ["websocket"]) => return socket::accept(call, &request, payload),
        (&Method::GET | &Method::HEAD, ["api", "ping"]) => {
            return HttpResponse::Ok().json(json!({"message": "Success"}));
        }
        (&Method::POST, ["api", "broadcast"]) => http::send_batch(&call, &request, payload).await,
        (&Method::POST, ["api", "broadcast", topic, "events", event]) => {
            http::send_one(&call, &request, payload, topic, event).await
        }
        _ => return HttpResponse::NotFound().json(json!({"message": "Not found"})),
    };
    answer.map_or_else(HttpResponse::from, |()| HttpResponse::Accepted().finish())
}

/// A parameter of the request's query string.
fn query_parameter(request: &HttpRequest, name: &str) -> Option<String> {
    let parameters =
        actix_web::web::Query::<Vec<(String, String)>>::from_query(request.query_string()).ok()?;
    parameters
        .0
        .into_iter()
        .find(|(key, _)| key == name)
        .map(|(_, value)| value)
}
