//! Which operation a method, a path and a query stand for.

use actix_web::HttpResponse;

use super::request::Signed;
use super::signature::Signature;
use super::{bucket, form, invalid_request, list, multipart, not_supported, object};
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::request::Request;

/// Settings of S3 that Storage lacks. Upstream takes a change to one as meant for the bucket or the
/// object itself, which it then overwrites or deletes.
const SETTINGS: &str = "accelerate acl analytics cors encryption intelligent-tiering inventory \
                        legal-hold logging metrics notification object-lock ownershipControls \
                        policy publicAccessBlock replication requestPayment retention tagging website";

pub(super) async fn route(request: &Request, path: &[&str]) -> Result<HttpResponse> {
    let method = request.http.method().as_str();
    let (bucket, key) = match path {
        [] => ("", String::new()),
        [bucket, key @ ..] => (*bucket, key.join("/")),
    };
    let query: Vec<(String, String)> = request.query()?;
    let content_type = request.header("content-type").unwrap_or_default();
    let is_form = content_type.starts_with("multipart/form-data");
    let signature = match Signature::of(request, &query)? {
        None if is_form && method == "POST" && key.is_empty() => {
            return form::upload(request, bucket).await;
        }
        None => return Err(Error::denied("Missing signature")),
        Some(_) if is_form => return Err(invalid_request("Multipart form data not supported")),
        Some(signature) => signature,
    };
    let s3 = &Signed {
        request,
        query,
        signature,
    };
    let setting = SETTINGS
        .split(' ')
        .find(|name| s3.parameter(name).is_some());
    if let ("PUT" | "DELETE", Some(setting)) = (method, setting) {
        return Err(not_supported(setting));
    }
    match (method, bucket, key.is_empty()) {
        ("GET", "", true) => list::buckets(s3).await,
        (_, "", _) => no_operation(s3).await,
        (_, _, true) => on_bucket(s3, method, bucket).await,
        (_, _, false) => on_object(s3, method, ObjectName::new(bucket, &key)?).await,
    }
}

async fn on_bucket(s3: &Signed<'_>, method: &str, id: &str) -> Result<HttpResponse> {
    let has = |name| s3.parameter(name).is_some();
    match method {
        // The CLI turns neither of these on.
        _ if has("lifecycle") => Err(Error::not_enabled("object lifecycles")),
        "PUT" | "DELETE" if has("versioning") => Err(Error::not_enabled("object versioning")),
        "PUT" => bucket::create(s3, id).await,
        "DELETE" => bucket::delete(s3, id).await,
        "HEAD" => bucket::head(s3, id).await,
        "GET" if has("uploads") => list::uploads(s3, id).await,
        "GET" if has("location") => bucket::location(s3, id).await,
        "GET" if has("versioning") => bucket::versioning(s3, id).await,
        "GET" => list::objects(s3, id).await,
        "POST" if has("delete") => object::delete_many(s3, id).await,
        _ => no_operation(s3).await,
    }
}

async fn on_object(s3: &Signed<'_>, method: &str, name: ObjectName) -> Result<HttpResponse> {
    let has = |name| s3.parameter(name).is_some();
    let is_copy = s3.request.header("x-amz-copy-source").is_some();
    if matches!(method, "PUT" | "POST") {
        s3.require_signed("x-amz-")?;
    }
    match (method, s3.parameter("uploadId")) {
        ("PUT", Some(id)) if is_copy => multipart::copy_part(s3, name, id).await,
        ("PUT", Some(id)) => multipart::put_part(s3, name, id).await,
        ("POST", Some(id)) => multipart::complete(s3, name, id).await,
        ("DELETE", Some(id)) => multipart::abort(s3, name, id).await,
        ("GET", Some(id)) => multipart::list_parts(s3, name, id).await,
        ("POST", None) if has("uploads") => multipart::create(s3, name).await,
        ("PUT", None) if is_copy => object::copy(s3, name).await,
        ("PUT", None) => object::put(s3, name).await,
        ("DELETE", None) => object::delete(s3, name).await,
        ("GET", None) if has("tagging") => object::tags(s3, name).await,
        ("GET", None) if has("attributes") => object::attributes(s3, name).await,
        ("GET", None) => object::get(s3, name).await,
        ("HEAD", _) => object::head(s3, name).await,
        _ => no_operation(s3).await,
    }
}

/// Upstream reads the body before it looks for an operation.
async fn no_operation(s3: &Signed<'_>) -> Result<HttpResponse> {
    s3.document().await?;
    s3.request.call.note("Storage has no such S3 operation.");
    Ok(HttpResponse::NotFound().finish())
}
