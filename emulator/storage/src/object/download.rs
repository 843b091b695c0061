//! Reading an object: its bytes, its headers, its details, or a resized image of it.

use std::sync::Arc;

use actix_web::body::SizedStream;
use actix_web::http::StatusCode;
use actix_web::http::header;
use actix_web::{HttpResponse, HttpResponseBuilder};
use emulator_platform::{Claims, StoredFile};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::content::{self, Validators, http_date, set};
use super::image::Transform;
use super::signed::Scope;
use crate::access::{self, Caller};
use crate::bucket::Rules;
use crate::error::{Error, Result};
use crate::name::{ObjectName, url_encode};
use crate::request::Request;

/// How a download is authorized.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Door {
    /// The bucket must be public.
    Public,
    /// The URL carries a token.
    Signed,
    /// The bucket is public, or a policy lets the caller select the row.
    Any,
}

/// What the caller wants of the object.
#[derive(Clone, Copy)]
pub(crate) enum View {
    Content,
    Headers,
    Info,
    Image,
}

impl View {
    fn operation(self) -> &'static str {
        match self {
            Self::Content => "storage.object.get_authenticated",
            Self::Headers => "object.head_authenticated_info",
            Self::Info => "object.get_authenticated_info",
            Self::Image => "storage.render.image_authenticated",
        }
    }
}

pub(crate) async fn serve(
    request: &Request,
    name: ObjectName,
    door: Door,
    view: View,
) -> Result<HttpResponse> {
    let token = (door == Door::Signed)
        .then(|| Scope::Download.verify_query(request, &name))
        .transpose()?;
    let name = match &token {
        Some(claims) => name.at(claims.text("versionId")),
        None => name,
    };
    let find = async || find(request, name.clone(), door, view).await;
    let of = |row| Download {
        request,
        row,
        token,
    };
    match view {
        View::Info => Ok(of(find().await?).info()),
        View::Headers => of(find().await?).headers_only(),
        View::Content => {
            let (row, file) = content::open(request, find).await?;
            of(row).content(file)
        }
        View::Image => {
            let (row, file) = content::open(request, find).await?;
            of(row).image(file).await
        }
    }
}

async fn find(request: &Request, name: ObjectName, door: Door, view: View) -> Result<Json> {
    let wanted = name.clone();
    let open = request.call.read(access::service(request), move |session| {
        let is_open =
            door == Door::Signed || Rules::of(session, wanted.bucket())?.public == Some(true);
        is_open.then(|| super::find(session, &wanted)).transpose()
    });
    if let Some(row) = open.await? {
        return Ok(row);
    }
    if door == Door::Public {
        return Err(Error::no_bucket().noting("the bucket is not public"));
    }
    // Without a good token, a private bucket is not admitted to exist.
    let caller =
        Caller::of(request, view.operation()).map_err(|cause| Error::no_bucket().noting(cause))?;
    request
        .call
        .read(caller.identity, move |session| super::find(session, &name))
        .await
}

struct Download<'a> {
    request: &'a Request,
    row: Json,
    token: Option<Arc<Claims>>,
}

impl Download<'_> {
    fn metadata(&self, name: &str) -> Option<&str> {
        self.row["metadata"][name].as_str()
    }

    fn info(&self) -> HttpResponse {
        let (row, metadata) = (&self.row, &self.row["metadata"]);
        HttpResponse::Ok().json(json!({
            "id": row["id"],
            "name": row["name"],
            "version": row["version"],
            "bucket_id": row["bucket_id"],
            "size": metadata["size"],
            "content_type": metadata["mimetype"],
            "content_encoding": metadata["contentEncoding"],
            "cache_control": metadata["cacheControl"],
            "etag": metadata["eTag"],
            "metadata": row["user_metadata"],
            "last_modified": row["updated_at"],
            "created_at": row["created_at"],
        }))
    }

    /// Answers from the row alone, as upstream does.
    fn headers_only(&self) -> Result<HttpResponse> {
        let size = self.row["metadata"]["size"].as_u64().unwrap_or_default();
        let nothing = futures_util::stream::empty::<std::io::Result<_>>();
        Ok(self.as_stored()?.body(SizedStream::new(size, nothing)))
    }

    fn content(&self, file: StoredFile) -> Result<HttpResponse> {
        let mut response = self.as_stored()?;
        if Validators::of(&self.row).is_unchanged(self.request) {
            return Ok(response.status(StatusCode::NOT_MODIFIED).finish());
        }
        let size = file.size();
        let mut range = 0..size;
        // Several ranges, or a header that cannot be read, get the whole file.
        if let Some(Ok(header::Range::Bytes(ranges))) = self.request.header("range").map(str::parse)
            && let [asked] = &ranges[..]
        {
            let Some((first, last)) = asked.to_satisfiable_range(size) else {
                let mut refusal = HttpResponse::RangeNotSatisfiable();
                return Ok(refusal
                    .insert_header((header::CONTENT_RANGE, format!("bytes */{size}")))
                    .finish());
            };
            range = first..last + 1;
            response.status(StatusCode::PARTIAL_CONTENT);
            response.insert_header((
                header::CONTENT_RANGE,
                format!("bytes {first}-{last}/{size}"),
            ));
        }
        Ok(response.body(SizedStream::new(
            range.end - range.start,
            file.stream(range),
        )))
    }

    async fn image(&self, file: StoredFile) -> Result<HttpResponse> {
        if self.metadata("mimetype") == Some("image/svg+xml") {
            return self.content(file);
        }
        // A signed URL's transform is in its token, so that its holder cannot ask for another.
        let transform: Transform = match &self.token {
            Some(token) => {
                Transform::deserialize(token.map.get("transformations").unwrap_or(&json!({})))
                    .map_err(|error| Error::malformed(error.to_string()))?
            }
            None => self.request.query()?,
        };
        let mut response = self.response()?;
        let description = transform.describe();
        let tag = self.metadata("eTag").unwrap_or_default().trim_matches('"');
        set(
            &mut response,
            "etag",
            Some(&format!("\"{tag}/{}\"", description.replace(',', "/"))),
        );
        set(&mut response, "x-transformations", Some(&description));
        let (mime_type, bytes) = transform.apply(file).await?;
        Ok(response.content_type(mime_type).body(bytes))
    }

    /// As [`Self::response`], for the bytes that were uploaded.
    fn as_stored(&self) -> Result<HttpResponseBuilder> {
        let mut response = self.response()?;
        let encoding = self.metadata("contentEncoding");
        set(
            &mut response,
            "content-encoding",
            encoding.filter(|it| !it.is_empty()),
        );
        Ok(response)
    }

    /// A 200 with the headers that describe the object.
    fn response(&self) -> Result<HttpResponseBuilder> {
        #[derive(Deserialize)]
        struct Query {
            download: Option<String>,
        }
        let mut response = HttpResponse::Ok();
        response.insert_header(("accept-ranges", "bytes"));
        response.insert_header(("x-robots-tag", "none"));
        // An uploaded page must not run as one.
        let mime_type = self
            .metadata("mimetype")
            .unwrap_or("application/octet-stream");
        let is_page = mime_type.to_ascii_lowercase().contains("text/html");
        set(
            &mut response,
            "content-type",
            Some(if is_page { "text/plain" } else { mime_type }),
        );
        set(&mut response, "etag", self.metadata("eTag"));
        set(
            &mut response,
            "last-modified",
            Validators::of(&self.row)
                .modified
                .map(|date| date.to_string())
                .as_deref(),
        );
        match self
            .token
            .as_ref()
            .and_then(|token| http_date(token.seconds("exp")?))
        {
            Some(expiry) => set(&mut response, "expires", Some(&expiry.to_string())),
            None => set(
                &mut response,
                "cache-control",
                self.metadata("cacheControl"),
            ),
        }
        let disposition =
            self.request
                .query::<Query>()?
                .download
                .map(|name| match url_encode(&name).as_str() {
                    "" => "attachment;".to_owned(),
                    name => format!("attachment; filename={name}; filename*=UTF-8''{name}"),
                });
        set(&mut response, "content-disposition", disposition.as_deref());
        Ok(response)
    }
}
