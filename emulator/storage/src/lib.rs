//! Supabase Storage: buckets, and objects whose rows are in `storage.objects`.
//!
//! `routes` picks a handler. An upload first tries its row as the caller, so that the project's
//! policies decide, and rolls that back. It then streams the bytes to the file store, and writes
//! the real row with full rights. A download selects the row as the caller, and streams the file
//! that its `version` names. No name that a user gives ever becomes a path on disk. `s3` reaches
//! the same steps through Amazon's protocol.

mod access;
mod bucket;
mod error;
mod lock;
mod name;
mod object;
mod request;
mod routes;
mod rows;
mod s3;
mod seed;
mod upload;

use actix_web::http::header::{
    ACCESS_CONTROL_EXPOSE_HEADERS, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HeaderValue,
};
use actix_web::web::Payload;
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::Call;

pub use s3::{S3_ACCESS_KEY_ID, S3_REGION, S3_SECRET_ACCESS_KEY};
pub use seed::seed_buckets;

/// What a browser may read of an answer. Resumable uploads depend on it.
const EXPOSED_HEADERS: HeaderValue = HeaderValue::from_static(
    "Accept-Ranges, Content-Disposition, Content-Range, ETag, Location, Tus-Resumable, \
     Upload-Defer-Length, Upload-Expires, Upload-Length, Upload-Metadata, Upload-Offset",
);

/// Keeps an uploaded page out of the server's origin, which the control API trusts.
const OWN_ORIGIN: HeaderValue = HeaderValue::from_static("sandbox allow-scripts");

/// Answers a request below `/storage/v1`.
pub async fn handle(call: Call, http: HttpRequest, payload: Payload) -> HttpResponse {
    let request = request::Request::new(call, http, payload);
    let mut response = routes::route(&request).await.unwrap_or_else(|error| {
        error.log(&request.call);
        error.respond()
    });
    request.body.discard().await;
    let headers = response.headers_mut();
    headers.insert(ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED_HEADERS);
    if headers.get(CONTENT_TYPE).is_some_and(may_hold_scripts) {
        headers.insert(CONTENT_SECURITY_POLICY, OWN_ORIGIN);
    }
    response
}

fn may_hold_scripts(content_type: &HeaderValue) -> bool {
    let text = String::from_utf8_lossy(content_type.as_bytes()).to_ascii_lowercase();
    let mut types = text.split([';', ',']).map(str::trim);
    types.any(|it| {
        ["html", "xml", "xsl", "x-mixed-replace"]
            .iter()
            .any(|end| it.ends_with(end))
    })
}
