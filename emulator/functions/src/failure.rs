//! What can go wrong with a call, and the answer for each.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use emulator_platform::{BodyError, Call};
use serde_json::json;

use crate::access::Refusal;

pub const NO_DENO: &str = "Edge functions need Deno 2.4 or later. Install it with `npm install --save-dev deno`, or set `deno` in \
    emulator.toml to its path.";
const CANNED: &str = "Or give this function a canned answer with a fault: POST /_emulator/v1/faults {path, status, body}.";

/// The edge runtime's own status for a worker that reached a limit.
const WORKER_LIMIT: u16 = 546;

pub enum Failure {
    NotFound(String),
    Unauthorized(Refusal),
    Body(BodyError),
    Upgrade,
    NoDeno,
    /// It did not come to listen, for this reason.
    Boot(String),
    Crashed(String),
    /// Its process reached this limit.
    Limit(String),
    /// The gateway has given up waiting.
    Slow,
}

impl Failure {
    /// The answer is upstream's, and the log gets the cause.
    pub fn respond(self, call: &Call) -> HttpResponse {
        let coded = |code: &str, message: &str| json!({"code": code, "message": message});
        let (mut response, body, note) = match self {
            Self::NotFound(name) => {
                call.note(format!(
                    "There is no functions/{name}/index.ts, or {} turns the function off.",
                    call.config.file
                ));
                return HttpResponse::NotFound()
                    .content_type("text/plain")
                    .body("Function not found");
            }
            Self::Unauthorized(Refusal { code, message }) => {
                let mut response = HttpResponse::Unauthorized();
                response.insert_header(("sb-error-code", code));
                response.insert_header(("access-control-expose-headers", "sb-error-code"));
                let note = format!(
                    "The function needs a valid token, unless {} sets its verify_jwt to false.",
                    call.config.file
                );
                (
                    response,
                    json!({"code": code, "message": message, "msg": message}),
                    note,
                )
            }
            Self::Body(error) => {
                let response = if error == BodyError::Incomplete {
                    HttpResponse::BadRequest()
                } else {
                    HttpResponse::PayloadTooLarge()
                };
                (
                    response,
                    coded("BAD_REQUEST", &error.to_string()),
                    error.to_string(),
                )
            }
            Self::Upgrade => {
                let message = "WebSockets to edge functions are not supported by the emulator.";
                (
                    HttpResponse::NotImplemented(),
                    coded("NOT_SUPPORTED", message),
                    message.into(),
                )
            }
            Self::NoDeno => {
                let message = format!("{NO_DENO} {CANNED}");
                (HttpResponse::ServiceUnavailable(), coded("DENO_NOT_FOUND", &message), message)
            }
            Self::Limit(limit) => (
                HttpResponse::build(StatusCode::from_u16(WORKER_LIMIT).unwrap_or_default()),
                coded("WORKER_LIMIT", "Worker failed to respond due to a resource limit (please check logs)"),
                limit,
            ),
            Self::Slow => (
                HttpResponse::GatewayTimeout(),
                json!({"message": "The upstream server is timing out"}),
                "The function's answer did not begin within limits.function_answer_time of emulator.toml.".into(),
            ),
            Self::Boot(cause) => (
                HttpResponse::ServiceUnavailable(),
                coded("BOOT_ERROR", "Worker failed to boot (please check logs)"),
                cause,
            ),
            Self::Crashed(cause) => {
                let body = coded(
                    "WORKER_ERROR",
                    "Function exited due to an error (please check logs)",
                );
                (
                    HttpResponse::InternalServerError(),
                    body,
                    format!("The function ended without an answer: {cause}"),
                )
            }
        };
        call.note(note);
        response.json(body)
    }
}
