//! Resumable uploads: TUS 1.0, with creation, creation with upload, deferred length, expiration and
//! termination. An unfinished upload lives in its sandbox's memory and a temporary file.

use std::collections::HashMap;
use std::sync::Arc;

use actix_web::http::header::{HeaderName, HeaderValue};
use actix_web::{HttpResponse, HttpResponseBuilder};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use uuid::Uuid;

use super::Uploader;
use super::incoming::{Description, Incoming};
use crate::access::Caller;
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::object::content::http_date;
use crate::object::signed::Scope;
use crate::request::Request;

const LIFETIME_SECONDS: i64 = 3600;
const CHUNK_TYPE: &str = "application/offset+octet-stream";

/// A sandbox's uploads, by id.
#[derive(Default)]
struct Uploads(parking_lot::Mutex<HashMap<String, Arc<Upload>>>);

struct Upload {
    name: ObjectName,
    /// The `Upload-Metadata` header, which HEAD gives back.
    metadata: String,
    expires_at: i64,
    progress: tokio::sync::Mutex<Progress>,
}

enum Progress {
    Open(Box<Incoming>),
    /// Stored, at this size. A client that missed the last answer can still ask.
    Stored(u64),
    Failed,
}

/// Answers a request below `/upload/resumable`.
pub(crate) async fn handle(request: &Request, path: &[&str]) -> HttpResponse {
    let tus = Tus {
        request,
        uploads: request.call.sandbox.state(Uploads::default),
        is_signed: path.first() == Some(&"sign"),
    };
    let mut response = tus
        .route(&path[usize::from(tus.is_signed)..])
        .await
        .unwrap_or_else(|error| {
            error.log(&request.call);
            error.respond_plainly()
        });
    response.headers_mut().insert(
        HeaderName::from_static("tus-resumable"),
        HeaderValue::from_static("1.0.0"),
    );
    response
}

fn refusal(status: u16, message: &str) -> Error {
    Error::new(status, "TusError", message)
}

fn not_found() -> Error {
    refusal(404, "The file for this url was not found")
}

struct Tus<'a> {
    request: &'a Request,
    uploads: Arc<Uploads>,
    is_signed: bool,
}

impl Tus<'_> {
    async fn route(&self, path: &[&str]) -> Result<HttpResponse> {
        let request = self.request;
        let method = request
            .header("x-http-method-override")
            .unwrap_or(request.http.method().as_str());
        if request.header("tus-resumable") != Some("1.0.0") {
            return Err(refusal(412, "Tus-Resumable Required"));
        }
        let now = request.call.sandbox.clock.unix_seconds();
        self.uploads
            .0
            .lock()
            .retain(|_, upload| now < upload.expires_at);
        match (method, path) {
            ("POST", [] | [""]) => self.create(now + LIFETIME_SECONDS).await,
            ("HEAD", [id]) => self.inspect(&*self.find(id)?).await,
            ("PATCH", [id]) => self.resume(&*self.find(id)?).await,
            ("DELETE", [id]) => self.terminate(id).await,
            _ => Err(not_found()),
        }
    }

    fn find(&self, id: &str) -> Result<Arc<Upload>> {
        self.uploads.0.lock().get(id).cloned().ok_or_else(not_found)
    }

    fn uploader(&self, name: &ObjectName, operation: &'static str) -> Result<Uploader> {
        let request = self.request;
        if !self.is_signed {
            return Ok(Uploader {
                caller: Caller::of(request, operation)?,
                upsert: request.wants_upsert(),
            });
        }
        let token = request
            .header("x-signature")
            .ok_or_else(|| refusal(400, "Missing x-signature header"))?;
        Ok(Uploader::of_token(
            request,
            &*Scope::Upload.verify(&request.call, token, name)?,
        ))
    }

    fn number(&self, header: &str) -> Result<Option<u64>> {
        let number = self.request.header(header).map(str::parse).transpose();
        number.map_err(|_| refusal(400, &format!("Invalid {header}")))
    }

    async fn create(&self, expires_at: i64) -> Result<HttpResponse> {
        let request = self.request;
        let metadata = request
            .header("upload-metadata")
            .ok_or_else(|| refusal(400, "Metadata header is required"))?;
        let (name, mut description) = parse_metadata(metadata)?;
        description.size = self.number("upload-length")?;
        if description.size.is_some() == (request.header("upload-defer-length") == Some("1")) {
            return Err(refusal(
                400,
                "Upload-Length or Upload-Defer-Length header required",
            ));
        }
        let uploader = self.uploader(&name, "storage.tus.upload.create")?;
        let incoming = Incoming::admit(request, &uploader, name.clone(), description).await?;
        let mut progress = Progress::Open(Box::new(incoming));
        self.take_chunk(&mut progress).await?;

        let id = URL_SAFE_NO_PAD.encode(format!("{name}/{}", Uuid::new_v4()));
        let route = if self.is_signed {
            "resumable/sign"
        } else {
            "resumable"
        };
        let mut response = HttpResponse::Created();
        response.insert_header((
            "location",
            format!("{}/storage/v1/upload/{route}/{id}", request.call.api_url),
        ));
        report(&mut response, &progress, expires_at)?;
        let upload = Upload {
            name,
            metadata: metadata.to_owned(),
            expires_at,
            progress: progress.into(),
        };
        self.uploads.0.lock().insert(id, Arc::new(upload));
        Ok(response.finish())
    }

    async fn inspect(&self, upload: &Upload) -> Result<HttpResponse> {
        self.uploader(&upload.name, "storage.tus.upload.get")?;
        let mut response = HttpResponse::Ok();
        report(
            &mut response,
            &*upload.progress.lock().await,
            upload.expires_at,
        )?;
        response.insert_header(("upload-metadata", upload.metadata.as_str()));
        Ok(response
            .insert_header(("cache-control", "no-store"))
            .finish())
    }

    async fn resume(&self, upload: &Upload) -> Result<HttpResponse> {
        let uploader = self.uploader(&upload.name, "storage.tus.upload.part")?;
        let offset = self
            .number("upload-offset")?
            .ok_or_else(|| refusal(403, "Upload-Offset header required"))?;
        if self.request.header("content-type") != Some(CHUNK_TYPE) {
            return Err(refusal(403, "Content-Type header required"));
        }
        let mut progress = upload.progress.lock().await;
        if offset != progress.position()?.0 {
            return Err(refusal(409, "Upload-Offset conflict"));
        }
        if let Progress::Open(incoming) = &mut *progress {
            incoming.check_policies(self.request, &uploader).await?;
            if let (None, Some(length)) = (incoming.description.size, self.number("upload-length")?)
            {
                incoming.check_size(length)?;
                if length < offset {
                    return Err(refusal(400, "Invalid upload-length"));
                }
                incoming.description.size = Some(length);
            }
        }
        self.take_chunk(&mut progress).await?;
        let mut response = HttpResponse::NoContent();
        report(&mut response, &progress, upload.expires_at)?;
        Ok(response.finish())
    }

    /// Appends the body, and stores the file once it is whole. What came before a break is kept.
    async fn take_chunk(&self, progress: &mut Progress) -> Result<()> {
        let Progress::Open(incoming) = progress else {
            return Ok(());
        };
        if self.request.header("content-type") == Some(CHUNK_TYPE) {
            incoming.append_all(self.request.body.clone()).await?;
        }
        let size = incoming.received();
        if incoming.description.size == Some(size)
            && let Progress::Open(incoming) = std::mem::replace(progress, Progress::Failed)
        {
            incoming.store(self.request).await?;
            *progress = Progress::Stored(size);
        }
        Ok(())
    }

    async fn terminate(&self, id: &str) -> Result<HttpResponse> {
        let upload = self.find(id)?;
        let uploader = self.uploader(&upload.name, "storage.tus.upload.delete")?;
        match &*upload.progress.lock().await {
            Progress::Open(incoming) => incoming.check_policies(self.request, &uploader).await?,
            _ => return Err(refusal(400, "Cannot terminate an already completed upload")),
        }
        self.uploads.0.lock().remove(id);
        Ok(HttpResponse::NoContent().finish())
    }
}

impl Progress {
    /// The bytes received, and the whole length if it is known.
    fn position(&self) -> Result<(u64, Option<u64>)> {
        match self {
            Self::Open(incoming) => Ok((incoming.received(), incoming.description.size)),
            Self::Stored(size) => Ok((*size, Some(*size))),
            Self::Failed => Err(not_found()),
        }
    }
}

fn report(response: &mut HttpResponseBuilder, progress: &Progress, expires_at: i64) -> Result<()> {
    let (offset, length) = progress.position()?;
    response.insert_header(("upload-offset", offset));
    response.insert_header(length.map_or(("upload-defer-length", 1), |length| {
        ("upload-length", length)
    }));
    if let Some(date) = http_date(expires_at) {
        response.insert_header(("upload-expires", date));
    }
    Ok(())
}

/// Reads `Upload-Metadata`: pairs of a key and a value in base64.
fn parse_metadata(header: &str) -> Result<(ObjectName, Description)> {
    let (mut bucket, mut key, mut description) =
        (String::new(), String::new(), Description::default());
    for pair in header.split(',').map(str::trim) {
        let (field, value) = pair.split_once(' ').unwrap_or((pair, ""));
        let value = STANDARD
            .decode(value)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok());
        let value = value.ok_or_else(|| refusal(400, "Invalid Upload-Metadata header"))?;
        match field {
            "bucketName" => bucket = value,
            "objectName" => key = value,
            "cacheControl" if value.parse::<i64>().is_err() => {}
            _ => description.set(field, &value),
        }
    }
    if description.mime_type.is_empty() {
        description.mime_type = "application/octet-stream".to_owned();
    }
    Ok((ObjectName::new(&bucket, &key)?, description))
}
