//! Multipart uploads.
//!
//! An upload and its parts are rows, in upstream's two tables, and a part's `version` names its
//! bytes in the file store. So they last through restarts and snapshots, as objects do. Each step
//! needs the policies of an upsert.

mod part;
mod upload;

use std::ops::Range;

use actix_web::HttpResponse;
use emulator_platform::StoredFile;
use futures_util::StreamExt;
use serde_json::{Value as Json, json};
use uuid::Uuid;

use super::object::{self, invalid_range};
use super::request::{Signed, integer, no_length};
use super::{headers, invalid_request, missing_parameter, xml};
use crate::bucket::Rules;
use crate::error::Result;
use crate::name::ObjectName;
use crate::object::{content, file_of};
use crate::request::Request;
use crate::upload::incoming::Incoming;
use crate::{access, rows};
use part::Part;
use upload::Upload;

const MOST_PARTS: u32 = 10_000;
const LARGEST_PAGE: u32 = 1000;

/// What Amazon requires of every part but the last.
const SMALLEST_HOSTED_PART: u64 = 5 * 1024 * 1024;

pub(super) async fn create(s3: &Signed<'_>, name: ObjectName) -> Result<HttpResponse> {
    let (request, caller) = (s3.request, s3.caller("storage.s3.upload.create_multipart")?);
    require_header_signature(request)?;
    let rules = Rules::read(request, name.bucket()).await?;
    let fields = headers::fields(request);
    let (description, mime_type) = (
        headers::describe(&fields),
        headers::field(&fields, "content-type"),
    );
    mime_type.map_or(Ok(()), |it| rules.check_mime_type(it))?;
    let upload = Upload {
        id: Uuid::new_v4().to_string(),
        name,
        row: json!({
            "user_metadata": description.user_metadata,
            "metadata": {
                "mimetype": mime_type,
                "contentEncoding": description.content_encoding,
                "cacheControl": description.cache_control,
            },
        }),
    };
    upload.object(&caller).try_as(request, &caller).await?;
    let [bucket, key] = upload.name.values();
    let values = [
        (&upload.id).into(),
        bucket,
        key,
        caller.owner.as_deref().into(),
        (&upload.row["user_metadata"]).into(),
        (&upload.row["metadata"]).into(),
    ];
    let created = request.call.write(access::service(request), move |session| {
        let sql = "insert into storage.s3_multipart_uploads
                     (id, version, upload_signature, bucket_id, key, owner_id, user_metadata, metadata)
                   values ($1, $1, '', $2, $3, $4, $5, $6)";
        rows::all(session, sql, &values)
    });
    created.await?;
    Ok(xml::ok("InitiateMultipartUploadResult", &upload.address()))
}

pub(super) async fn put_part(s3: &Signed<'_>, name: ObjectName, id: &str) -> Result<HttpResponse> {
    let (request, caller) = (s3.request, s3.caller("storage.s3.upload.part")?);
    let (number, size) = (part_number(s3)?, s3.size()?.ok_or_else(no_length)?);
    let upload = Upload::admit(request, &caller, name, id).await?;
    let mut part = Part::new(request, upload, size).await?;
    s3.pour(|bytes| part.append(bytes)).await?;
    let tag = part.store(request, &caller, number).await?;
    Ok(HttpResponse::Ok().insert_header(("etag", tag)).finish())
}

pub(super) async fn copy_part(s3: &Signed<'_>, name: ObjectName, id: &str) -> Result<HttpResponse> {
    let (request, caller) = (s3.request, s3.caller("storage.s3.upload.part_copy")?);
    let (number, source) = (part_number(s3)?, s3.copy_source()?);
    let upload = Upload::admit(request, &caller, name, id).await?;
    let find = async || object::find(s3, &caller, &source).await;
    let (_, file) = content::open(request, find).await?;
    let range = match request.header("x-amz-copy-source-range") {
        Some(asked) => source_range(asked, file.size()).ok_or_else(|| invalid_range(400))?,
        None => 0..file.size(),
    };
    let mut part = Part::new(request, upload, range.end - range.start).await?;
    pour(file, range, |bytes| part.append(bytes)).await?;
    let result = json!({
        "ETag": part.store(request, &caller, number).await?,
        "LastModified": rows::iso_time(request.call.sandbox.clock.now()),
    });
    Ok(xml::ok("CopyPartResult", &result))
}

pub(super) async fn complete(s3: &Signed<'_>, name: ObjectName, id: &str) -> Result<HttpResponse> {
    let (request, caller) = (
        s3.request,
        s3.caller("storage.s3.upload.complete_multipart")?,
    );
    require_header_signature(request)?;
    let listed = listed_parts(&s3.document().await?)?;
    let upload = Upload::admit(request, &caller, name, id).await?;
    let stored = upload.parts(request, access::service(request), 0).await?;
    // An abort or another completion may have just deleted the parts. Finding the upload again
    // tells that from an upload that has none.
    let upload = Upload::find(request, upload.name, id).await?;
    let parts = upload.choose(&stored, &listed)?;
    let is_small = |part: &&Json| part["size"].as_u64() < Some(SMALLEST_HOSTED_PART);
    if parts.iter().rev().skip(1).any(is_small) {
        request.call.note(
            "Hosted Supabase needs 5 MiB in every part but the last. A local one has no minimum.",
        );
    }
    let files = &request.call.sandbox.files;
    // Each part was held to the size limit as it came.
    let mut incoming = Incoming::new(
        files,
        upload.object(&caller),
        upload.description(),
        u64::MAX,
    );
    for part in parts {
        let file = file_of(part)
            .map(|id| files.open(id))
            .transpose()?
            .flatten();
        let file = file.filter(|file| part["size"] == file.size());
        let file = file.ok_or_else(|| upload.missing(&part["part_number"]))?;
        let whole = 0..file.size();
        pour(file, whole, |bytes| incoming.append(bytes)).await?;
    }
    let row = incoming.store(request).await?;
    upload.forget(request).await?;
    let result = json!({
        "Location": upload.name.to_string(),
        "Bucket": upload.name.bucket(),
        "Key": upload.name.key(),
        "ETag": row["metadata"]["eTag"],
    });
    Ok(xml::ok("CompleteMultipartUploadResult", &result))
}

pub(super) async fn abort(s3: &Signed<'_>, name: ObjectName, id: &str) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.upload.abort_multipart")?;
    let upload = Upload::admit(s3.request, &caller, name, id).await?;
    upload.forget(s3.request).await?;
    Ok(HttpResponse::Ok().finish())
}

/// Policies on `storage.s3_multipart_uploads_parts` decide, so by default a user sees none.
pub(super) async fn list_parts(
    s3: &Signed<'_>,
    name: ObjectName,
    id: &str,
) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.upload.list_parts")?;
    let limit = s3.number("max-parts", 1..=LARGEST_PAGE)?;
    let limit = limit.unwrap_or(LARGEST_PAGE) as usize;
    let after = s3.number("part-number-marker", 0..=MOST_PARTS)?;
    let upload = Upload::find(s3.request, name, id).await?;
    let parts = upload.parts(s3.request, caller.identity, after.unwrap_or(0));
    let parts = parts.await?;
    let listed = parts.iter().take(limit).map(|part| {
        json!({
            "PartNumber": part["part_number"],
            "Size": part["size"],
            "LastModified": part["created_at"],
            "ETag": part["etag"],
        })
    });
    let mut result = upload.address();
    result["PartNumberMarker"] = after.into();
    result["MaxParts"] = limit.into();
    result["IsTruncated"] = (parts.len() > limit).into();
    if parts.len() > limit {
        result["NextPartNumberMarker"] = parts[limit - 1]["part_number"].clone();
    }
    result["Part"] = listed.collect();
    Ok(xml::ok("ListPartsResult", &result))
}

/// Hands part of a file to `sink`, and lets other requests run between the pieces.
async fn pour(
    file: StoredFile,
    range: Range<u64>,
    mut sink: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut pieces = file.stream(range);
    while let Some(piece) = pieces.next().await {
        sink(&piece?)?;
        tokio::task::yield_now().await;
    }
    Ok(())
}

fn part_number(s3: &Signed<'_>) -> Result<u32> {
    let number = s3.number("partNumber", 1..=MOST_PARTS)?;
    number.ok_or_else(|| missing_parameter("PartNumber"))
}

/// Unlike a download's range, this has both ends, within the source.
fn source_range(text: &str, size: u64) -> Option<Range<u64>> {
    let (first, last) = text.strip_prefix("bytes=")?.split_once('-')?;
    let (first, last) = (first.parse().ok()?, last.parse::<u64>().ok()?);
    (first <= last && last < size).then(|| first..last + 1)
}

/// The numbers and tags in a `CompleteMultipartUpload` document.
fn listed_parts(body: &[u8]) -> Result<Vec<(u32, String)>> {
    if body.is_empty() {
        return Ok(Vec::new());
    }
    let document = xml::parse(body)?;
    let parts = xml::children(document.root_element(), "Part").enumerate();
    let read = |(index, part)| {
        let place = format!("Body, CompleteMultipartUpload, Part, {index}");
        let required = |name| {
            let lack = || invalid_request(format!("{place} must have required property '{name}'"));
            xml::text(part, name).ok_or_else(lack)
        };
        let number = integer(
            &format!("{place}, PartNumber"),
            required("PartNumber")?,
            1..=MOST_PARTS,
        )?;
        Ok((number, required("ETag")?.to_owned()))
    };
    parts.map(read).collect()
}

/// Upstream lets no presigned URL begin or complete an upload.
fn require_header_signature(request: &Request) -> Result<()> {
    let lack = || invalid_request("Headers must have required property 'authorization'");
    request.header("authorization").map(drop).ok_or_else(lack)
}
