//! Which handler answers which path.

use std::collections::HashMap;

use actix_web::HttpResponse;
use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::object::download::{self, Door, View};
use crate::object::{list, remove, signed, transfer};
use crate::request::Request;
use crate::{bucket, s3, upload};

pub(crate) async fn route(request: &Request) -> Result<HttpResponse> {
    // Empty segments are kept, because they may be part of a key.
    let path = percent_decode_str(request.call.path.trim_start_matches('/')).decode_utf8_lossy();
    let path: Vec<&str> = path.split('/').collect();
    match (request.http.method().as_str(), &path[..]) {
        ("GET" | "HEAD", ["status" | "health"]) => Ok(HttpResponse::Ok().finish()),
        ("GET", ["version"]) => Ok(HttpResponse::Ok()
            .content_type("text/plain")
            .body("1.103.0")),
        ("GET", ["bucket"] | ["bucket", ""]) => bucket::list(request).await,
        ("POST", ["bucket"] | ["bucket", ""]) => bucket::create(request).await,
        ("GET", ["bucket", id]) => bucket::get(request, id).await,
        ("PUT", ["bucket", id]) => bucket::update(request, id).await,
        ("DELETE", ["bucket", id]) => bucket::delete(request, id).await,
        ("POST", ["bucket", id, "empty"]) => bucket::empty(request, id).await,
        ("GET" | "PUT" | "DELETE", ["bucket", _, "lifecycle"]) => bucket::lifecycle(request),
        (method, ["object", rest @ ..]) => route_object(request, method, rest).await,
        ("GET" | "HEAD", ["render", "image", rest @ ..]) => {
            if !request.call.config.storage.image_transformation {
                return Err(no_route(request).noting("set storage.image_transformation.enabled"));
            }
            read(request, rest, View::Image).await
        }
        (_, ["upload", "resumable", rest @ ..]) => {
            Ok(upload::resumable::handle(request, rest).await)
        }
        (_, ["s3", rest @ ..]) => {
            if !request.call.config.storage.s3_protocol {
                return Err(no_route(request).noting("set storage.s3_protocol.enabled"));
            }
            Ok(Box::pin(s3::handle(request, rest)).await)
        }
        (_, [feature @ ("vector" | "iceberg" | "cdn"), ..]) => {
            let message = format!("The emulator does not support Storage's {feature} routes");
            Err(Error::new(409, "FeatureNotEnabled", message))
        }
        _ => Err(no_route(request)),
    }
}

async fn route_object(request: &Request, method: &str, path: &[&str]) -> Result<HttpResponse> {
    match (method, path) {
        ("POST", ["move"]) => transfer::move_object(request).await,
        ("POST", ["copy"]) => transfer::copy(request).await,
        ("POST", ["list", bucket]) => list::level(request, bucket).await,
        ("POST", ["list-v2", bucket]) => list::page(request, bucket).await,
        ("POST", ["sign", bucket]) => signed::download_urls(request, bucket).await,
        ("POST", ["sign", rest @ ..]) => signed::download_url(request, name(request, rest)?).await,
        ("POST", ["upload", "sign", rest @ ..]) => {
            signed::upload_url(request, name(request, rest)?).await
        }
        ("PUT", ["upload", "sign", rest @ ..]) => {
            upload::with_token(request, name(request, rest)?).await
        }
        ("POST" | "PUT", _) => upload::as_caller(request, name(request, path)?).await,
        ("DELETE", [bucket] | [bucket, ""]) => remove::many(request, bucket).await,
        ("DELETE", _) => remove::one(request, versioned_name(request, path)?).await,
        ("GET", ["info", rest @ ..]) => read(request, rest, View::Info).await,
        ("GET", _) => read(request, path, View::Content).await,
        ("HEAD", _) => read(request, path, View::Headers).await,
        _ => Err(no_route(request)),
    }
}

async fn read(request: &Request, path: &[&str], view: View) -> Result<HttpResponse> {
    let (door, path) = match path {
        ["public", rest @ ..] if rest.len() > 1 => (Door::Public, rest),
        ["sign", rest @ ..] if rest.len() > 1 => (Door::Signed, rest),
        ["authenticated", rest @ ..] if rest.len() > 1 => (Door::Any, rest),
        _ => (Door::Any, path),
    };
    download::serve(request, versioned_name(request, path)?, door, view).await
}

fn name(request: &Request, path: &[&str]) -> Result<ObjectName> {
    match path {
        [bucket, key @ ..] if !key.is_empty() => ObjectName::new(bucket, &key.join("/")),
        _ => Err(no_route(request)),
    }
}

/// A name with the query's `versionId`.
fn versioned_name(request: &Request, path: &[&str]) -> Result<ObjectName> {
    let query: HashMap<String, String> = request.query()?;
    Ok(name(request, path)?.at(query.get("versionId").map(String::as_str)))
}

fn no_route(request: &Request) -> Error {
    Error::no_route(format!(
        "Route {}:{} not found",
        request.http.method(),
        request.call.path
    ))
}
