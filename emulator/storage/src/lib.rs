//! The storage service.

use actix_web::{HttpRequest, HttpResponse, web::Payload};
use emulator_platform::Call;

/// Answers a request below `/storage/v1`.
pub async fn handle(_call: Call, _request: HttpRequest, _payload: Payload) -> HttpResponse {
    HttpResponse::NotImplemented().finish()
}
