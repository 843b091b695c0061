//! Supabase Storage: buckets, and objects whose rows are in `storage.objects`.
//!
//! `routes` picks a handler. An upload first tries its row as the caller, so that the project's
//! policies decide, and rolls that back. It then streams the bytes to the file store, and writes
//! the real row with full rights. A download selects the row as the caller, and streams the file
//! that its `version` names. No name that a user gives ever becomes a path on disk.

mod access;
mod bucket;
mod error;
mod lock;
mod name;
mod object;
mod request;
mod routes;
mod rows;
mod seed;
mod upload;

use actix_web::http::header::{ACCESS_CONTROL_EXPOSE_HEADERS, HeaderValue};
use actix_web::web::Payload;
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::Call;

pub use seed::seed_buckets;

/// What a browser may read of an answer. Resumable uploads depend on it.
const EXPOSED_HEADERS: HeaderValue = HeaderValue::from_static(
    "Accept-Ranges, Content-Disposition, Content-Range, ETag, Location, Tus-Resumable, \
     Upload-Defer-Length, Upload-Expires, Upload-Length, Upload-Metadata, Upload-Offset",
);

/// Answers a request below `/storage/v1`.
pub async fn handle(call: Call, http: HttpRequest, payload: Payload) -> HttpResponse {
    let request = request::Request::new(call, http, payload);
    let mut response = routes::route(&request).await.unwrap_or_else(|error| {
        error.log(&request.call);
        error.respond()
    });
    request.body.discard().await;
    response
        .headers_mut()
        .insert(ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED_HEADERS);
    response
}
