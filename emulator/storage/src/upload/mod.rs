//! Uploads in one request, as a raw body or a multipart form.

mod form;
pub(crate) mod incoming;
pub(crate) mod resumable;

use actix_web::HttpResponse;
use actix_web::http::Method;
use emulator_platform::Claims;
use serde_json::{Value as Json, json};

use crate::access::{self, Caller};
use crate::error::Result;
use crate::name::ObjectName;
use crate::object::signed::Scope;
use crate::request::Request;
use incoming::{Description, Incoming};

/// Who is uploading, and whether they may replace what is there.
pub(crate) struct Uploader {
    pub caller: Caller,
    pub upsert: bool,
}

impl Uploader {
    /// The holder of a signed upload URL. Policies had their say when it was signed.
    fn of_token(request: &Request, token: &Claims) -> Uploader {
        Uploader {
            caller: Caller {
                identity: access::service(request),
                owner: token.text("owner").map(str::to_owned),
                is_service: true,
            },
            upsert: token.map.get("upsert") == Some(&Json::Bool(true)),
        }
    }
}

/// POST adds an object. PUT, or POST with `x-upsert`, may replace one.
pub(crate) async fn as_caller(request: &Request, name: ObjectName) -> Result<HttpResponse> {
    let is_put = request.http.method() == Method::PUT;
    let operation = if is_put {
        "storage.object.upload_update"
    } else {
        "storage.object.upload"
    };
    let uploader = Uploader {
        caller: Caller::of(request, operation)?,
        upsert: is_put || request.wants_upsert(),
    };
    let key = name.to_string();
    let row = receive(request, &uploader, name).await?;
    Ok(HttpResponse::Ok().json(json!({ "Key": key, "Id": row["id"] })))
}

pub(crate) async fn with_token(request: &Request, name: ObjectName) -> Result<HttpResponse> {
    let token = Scope::Upload.verify_query(request, &name)?;
    let key = name.to_string();
    receive(request, &Uploader::of_token(request, &token), name).await?;
    Ok(HttpResponse::Ok().json(json!({ "Key": key })))
}

/// Stores the request's file, and gives its row.
async fn receive(request: &Request, uploader: &Uploader, name: ObjectName) -> Result<Json> {
    let content_type = request
        .header("content-type")
        .filter(|mime_type| !mime_type.is_empty());
    let incoming =
        if content_type.is_some_and(|mime_type| mime_type.starts_with("multipart/form-data")) {
            form::receive(request, uploader, name).await?
        } else {
            let description = Description {
                mime_type: content_type
                    .unwrap_or("application/octet-stream")
                    .to_owned(),
                cache_control: request
                    .header("cache-control")
                    .unwrap_or("no-cache")
                    .to_owned(),
                content_encoding: request.header("content-encoding").map(str::to_owned),
                user_metadata: request.user_metadata(),
                size: request
                    .header("content-length")
                    .and_then(|length| length.parse().ok()),
            };
            let mut incoming = Incoming::admit(request, uploader, name, description).await?;
            incoming.append_all(request.body.clone()).await?;
            incoming
        };
    incoming.store(request).await
}
