//! Amazon's S3 protocol, below `/s3`.
//!
//! `signature` proves a request and finds the token that it acts with: the service key, or the
//! session token that came with it. From there on the project's policies decide, as on every other
//! route. Errors have their true status, and are XML.

mod bucket;
mod chunks;
mod form;
mod headers;
mod list;
mod multipart;
mod object;
mod policy;
mod request;
mod routes;
mod signature;
mod xml;

use actix_web::HttpResponse;
use serde_json::json;

use crate::error::Error;
use crate::request::Request;

/// The keys and the region that the Supabase CLI gives every local project.
pub const S3_ACCESS_KEY_ID: &str = "625729a08b95bf1b7ff351a663f3a23c";
pub const S3_SECRET_ACCESS_KEY: &str =
    "850181e4652dd023b7a98c58ae0d2d34bd487ee0cc3254aed6eda37307425907";
pub const S3_REGION: &str = "local";

/// Answers a request for a path below `/s3`.
pub(crate) async fn handle(request: &Request, path: &[&str]) -> HttpResponse {
    routes::route(request, path).await.unwrap_or_else(|error| {
        error.log(&request.call);
        let (status, message) = error.summary();
        let resource = request.call.path.split('/').filter(|it| !it.is_empty());
        let resource = resource.skip(1).collect::<Vec<_>>().join("/");
        let body = json!({ "Resource": resource, "Code": error.code(), "Message": message });
        xml::respond(HttpResponse::build(status), "Error", &body)
    })
}

fn invalid_request(message: impl Into<String>) -> Error {
    Error::new(400, "InvalidRequest", message)
}

fn invalid_parameter(name: &str) -> Error {
    Error::new(400, "InvalidParameter", format!("Invalid Parameter {name}"))
}

fn missing_parameter(name: &str) -> Error {
    let message = format!("Missing Required Parameter {name}");
    Error::new(400, "MissingParameter", message)
}

fn too_small() -> Error {
    let message = "Your proposed upload is smaller than the minimum allowed size";
    Error::new(400, "EntityTooSmall", message)
}

/// For what no setting would turn on.
fn not_supported(feature: &str) -> Error {
    Error::not_enabled(feature).recoded("FeatureNotEnabled", "NotSupported")
}

fn no_versions() -> Error {
    not_supported("S3 object versioning (versionId)")
}
