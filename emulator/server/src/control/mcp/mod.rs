//! The Model Context Protocol at `/mcp`: JSON-RPC over POST, with no sessions and no streams, as
//! the Supabase CLI's local server speaks it. `tools.json` describes the tools, and [`tools`] runs
//! them.

mod database;
mod logs;
mod tools;

use actix_web::http::{Method, StatusCode};
use actix_web::web::Payload;
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::Call;
use serde_json::{Value, json};

use super::{Refusal, Result};
use crate::gateway::{Server, header};
use tools::{Options, Tools};

/// The protocol's versions, newest first. They do not differ in what is used here.
const VERSIONS: [&str; 5] = [
    "2025-11-25",
    "2025-06-18",
    "2025-03-26",
    "2024-11-05",
    "2024-10-07",
];

const INSTRUCTIONS: &str = "This is a local Supabase emulator. To try something without changing \
    the developer's data, call create_sandbox and pass its id as `sandbox` to the other tools. \
    When the app gets an error or too few rows, call explain_refusal.";

/// JSON-RPC's codes.
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const NO_METHOD: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const TRANSPORT_ERROR: i32 = -32000;

/// Answers a request whose sender has been found to be on this machine. Like the CLI's server, it
/// asks for no key.
pub async fn handle(
    server: &Server,
    call: Call,
    request: &HttpRequest,
    payload: Payload,
) -> HttpResponse {
    if let Some((status, message)) = unacceptable(request) {
        return HttpResponse::build(status)
            .insert_header(("allow", "POST"))
            .json(failure(&Value::Null, TRANSPORT_ERROR, message));
    }
    Box::pin(post(server, call, request, payload))
        .await
        .unwrap_or_else(Refusal::respond)
}

/// Why the transport refuses a request.
fn unacceptable(request: &HttpRequest) -> Option<(StatusCode, &'static str)> {
    let has = |name, kind| header(request, name).is_some_and(|value| value.contains(kind));
    if request.method() != Method::POST {
        return Some((StatusCode::METHOD_NOT_ALLOWED, "Method Not Allowed"));
    }
    if !has("accept", "application/json") || !has("accept", "text/event-stream") {
        let message =
            "Not Acceptable: Client must accept both application/json and text/event-stream";
        return Some((StatusCode::NOT_ACCEPTABLE, message));
    }
    let message = "Unsupported Media Type: Content-Type must be application/json";
    (!has("content-type", "application/json"))
        .then_some((StatusCode::UNSUPPORTED_MEDIA_TYPE, message))
}

async fn post(
    server: &Server,
    call: Call,
    request: &HttpRequest,
    payload: Payload,
) -> Result<HttpResponse> {
    let options: Options = super::query(request)?;
    let body = call.body(payload).await?;
    let tools = Tools::new(server, call, &options)?;
    let refused = |code, message: &str| {
        Ok(HttpResponse::BadRequest().json(failure(&Value::Null, code, message)))
    };
    let Ok(body) = serde_json::from_slice::<Value>(&body) else {
        return refused(PARSE_ERROR, "Parse error: Invalid JSON");
    };
    let messages = body
        .as_array()
        .map_or(std::slice::from_ref(&body), Vec::as_slice);
    if messages.is_empty() || messages.iter().any(|message| message["jsonrpc"] != "2.0") {
        return refused(INVALID_REQUEST, "Invalid JSON-RPC message");
    }
    let unknown = header(request, "mcp-protocol-version").filter(|it| !VERSIONS.contains(it));
    if let Some(version) = unknown.filter(|_| body["method"] != "initialize") {
        let known = VERSIONS.join(", ");
        let message = format!(
            "Bad Request: Unsupported protocol version: {version} (supported versions: {known})"
        );
        return refused(TRANSPORT_ERROR, &message);
    }
    let mut replies = Vec::new();
    for message in messages {
        // Notifications, and a client's own replies, get none.
        if let Some((id, method)) = message.get("id").zip(message["method"].as_str()) {
            replies.push(reply(&tools, id, method, &message["params"]).await);
        }
    }
    Ok(match &replies[..] {
        [] => HttpResponse::Accepted().finish(),
        [only] if !body.is_array() => HttpResponse::Ok().json(only),
        all => HttpResponse::Ok().json(all),
    })
}

async fn reply(tools: &Tools<'_>, id: &Value, method: &str, params: &Value) -> Value {
    let result = match (method, params["name"].as_str()) {
        ("initialize", _) => {
            let asked = VERSIONS
                .into_iter()
                .find(|it| params["protocolVersion"] == *it);
            json!({
                "protocolVersion": asked.unwrap_or(VERSIONS[0]),
                "capabilities": { "tools": {} },
                "serverInfo": {
                    "name": "supabase",
                    "title": "Supabase emulator",
                    "version": env!("CARGO_PKG_VERSION"),
                },
                "instructions": INSTRUCTIONS,
            })
        }
        ("ping", _) => json!({}),
        ("tools/list", _) => json!({ "tools": tools.list() }),
        ("tools/call", None) => return failure(id, INVALID_PARAMS, "A call needs a tool's name."),
        ("tools/call", Some(name)) => match tools.call(name, &params["arguments"]).await {
            Ok(text) => json!({ "content": [{ "type": "text", "text": text }] }),
            Err(refusal) => {
                let text =
                    json!({ "error": refusal.with("name", "Error").into_body() }).to_string();
                json!({ "isError": true, "content": [{ "type": "text", "text": text }] })
            }
        },
        _ => return failure(id, NO_METHOD, "Method not found"),
    };
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}

fn failure(id: &Value, code: i32, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}
