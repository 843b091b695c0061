//! Applying an injected fault to a request.

use std::io;
use std::time::Duration;

use actix_web::http::StatusCode;
use actix_web::http::header::{ACCESS_CONTROL_EXPOSE_HEADERS, LOCATION};
use actix_web::{HttpRequest, HttpResponse};
use bytes::Bytes;
use emulator_platform::Fault;
use serde_json::{Value, json};

use super::header;

/// supabase-js reads an auth error's `code` only if this header comes back.
const API_VERSION: &str = "x-supabase-api-version";

/// Waits as the fault says, then gives its answer. With none, the request goes on to its service.
pub(super) async fn act(fault: &Fault, request: &HttpRequest) -> Option<HttpResponse> {
    if let Some(delay) = fault.delay_ms {
        tokio::time::sleep(Duration::from_millis(delay)).await;
    }
    if fault.drop {
        return Some(broken_connection(request));
    }
    if fault.status.is_none() && fault.body.is_none() {
        return None;
    }
    let status = StatusCode::from_u16(fault.status.unwrap_or(200))
        .unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let mut response = HttpResponse::build(status);
    if let Some(version) = header(request, API_VERSION) {
        response
            .insert_header((API_VERSION, version))
            .insert_header((ACCESS_CONTROL_EXPOSE_HEADERS, API_VERSION));
    }
    Some(match &fault.body {
        Some(Value::String(text)) => {
            let is_json =
                text.starts_with(['{', '[']) && serde_json::from_str::<Value>(text).is_ok();
            response
                .content_type(if is_json {
                    "application/json"
                } else {
                    "text/plain; charset=utf-8"
                })
                .body(text.clone())
        }
        Some(body) => response.json(body),
        None if status.is_success() => response.finish(),
        None => response.json(json!({"message": status.canonical_reason().unwrap_or("Fault")})),
    })
}

/// An answer that makes the client's request fail as a network error.
fn broken_connection(request: &HttpRequest) -> HttpResponse {
    // Chromium sends a request again, unseen, when a connection that it has used before closes
    // without a byte. It fails at once on a response that names two locations.
    let is_chromium = header(request, "user-agent").is_some_and(|agent| agent.contains("Chrome/"));
    if is_chromium && request.headers().contains_key("sec-fetch-dest") {
        let mut response = HttpResponse::BadGateway();
        return response
            .force_close()
            .append_header((LOCATION, "/1"))
            .append_header((LOCATION, "/2"))
            .finish();
    }
    // The server closes the connection, without sending the head, when a body fails at once.
    let failure = futures_util::stream::iter([Err::<Bytes, _>(io::Error::from(
        io::ErrorKind::ConnectionAborted,
    ))]);
    HttpResponse::BadGateway().streaming(failure)
}
