//! Operations on whole objects. A write always may replace what is there.

use std::collections::HashSet;
use std::ops::Range;

use actix_web::body::SizedStream;
use actix_web::http::StatusCode;
use actix_web::http::header::{self, HttpDate};
use actix_web::{HttpResponse, HttpResponseBuilder};
use emulator_types::{Array, Type};
use serde_json::{Value as Json, json};

use super::headers::{self, ANY_TYPE, Fields, field};
use super::request::Signed;
use super::{invalid_parameter, invalid_request, missing_parameter, no_versions, xml};
use crate::access::{self, Caller};
use crate::bucket::Rules;
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::object::content::{self, Validators, http_date, iso_http_date, set};
use crate::object::{self, NewObject, remove, transfer};
use crate::rows;
use crate::upload::Uploader;
use crate::upload::incoming::{Description, Incoming};

/// The headers that a download's query may set, as `response-content-type` and so on.
const OVERRIDES: [&str; 5] = [
    "cache-control",
    "content-disposition",
    "content-encoding",
    "content-language",
    "content-type",
];

/// The row of an object that the caller may see. A public bucket makes no difference.
pub(super) async fn find(s3: &Signed<'_>, caller: &Caller, name: &ObjectName) -> Result<Json> {
    let (identity, name) = (caller.identity.clone(), name.clone());
    (s3.request.call)
        .read(identity, move |session| object::find(session, &name))
        .await
}

pub(super) async fn put(s3: &Signed<'_>, mut name: ObjectName) -> Result<HttpResponse> {
    let uploader = Uploader {
        caller: s3.caller("storage.s3.upload")?,
        upsert: true,
    };
    let description = Description {
        size: s3.size()?,
        ..headers::describe(&headers::fields(s3.request))
    };
    if name.key().ends_with('/') && description.size == Some(0) {
        name = name.folder_placeholder();
    }
    let mut incoming = Incoming::admit(s3.request, &uploader, name, description).await?;
    s3.pour(|bytes| incoming.append(bytes)).await?;
    Ok(stored(&incoming.store(s3.request).await?))
}

/// The answer to an upload.
pub(super) fn stored(row: &Json) -> HttpResponse {
    let mut response = HttpResponse::Ok();
    set(&mut response, "etag", row["metadata"]["eTag"].as_str());
    response.finish()
}

pub(super) async fn head(s3: &Signed<'_>, name: ObjectName) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.object.info")?;
    s3.refuse_version()?;
    let row = find(s3, &caller, &name).await?;
    let mut response = describe(&row, iso_http_date(&row["updated_at"]));
    set(&mut response, "created-at", row["created_at"].as_str());
    let size = row["metadata"]["size"].as_u64().unwrap_or_default();
    let nothing = futures_util::stream::empty::<std::io::Result<_>>();
    Ok(response.body(SizedStream::new(size, nothing)))
}

pub(super) async fn get(s3: &Signed<'_>, name: ObjectName) -> Result<HttpResponse> {
    let (request, caller) = (s3.request, s3.caller("storage.s3.object.get")?);
    s3.refuse_version()?;
    let (mut row, file) = content::open(request, async || find(s3, &caller, &name).await).await?;
    if let Some(metadata) = row["metadata"].as_object_mut() {
        metadata.entry("mimetype").or_insert(ANY_TYPE.into());
        metadata.entry("cacheControl").or_insert("no-cache".into());
    }
    let validators = Validators::of(&row);
    let (tags, date) = ("if-match", "if-unmodified-since");
    if validators.is_known(request.header(tags), request.header(date)) == Some(false) {
        return Err(precondition_failed());
    }
    let mut response = describe(&row, validators.modified);
    for name in OVERRIDES {
        let value = s3.parameter(&format!("response-{name}"));
        set(&mut response, name, value.filter(|it| !it.is_empty()));
    }
    if let Some(text) = s3.parameter("response-expires") {
        let iso = || http_date(text.parse::<jiff::Timestamp>().ok()?.as_second());
        let date = text.parse().ok().or_else(iso);
        let date = date.ok_or_else(|| invalid_parameter("response-expires"))?;
        response.insert_header(header::Expires(date));
    }
    if validators.is_unchanged(request) {
        return Ok(response.status(StatusCode::NOT_MODIFIED).finish());
    }
    let size = file.size();
    let mut range = 0..size;
    if let Some(asked) = request.header("range") {
        range = byte_range(asked, size).ok_or_else(|| invalid_range(416))?;
        let shown = format!("bytes {}-{}/{size}", range.start, range.end - 1);
        response.status(StatusCode::PARTIAL_CONTENT);
        response.insert_header((header::CONTENT_RANGE, shown));
    }
    let length = range.end - range.start;
    Ok(response.body(SizedStream::new(length, file.stream(range))))
}

/// A 200 with the headers that describe an object.
fn describe(row: &Json, modified: Option<HttpDate>) -> HttpResponseBuilder {
    let mut response = HttpResponse::Ok();
    for (name, field) in [
        ("cache-control", "cacheControl"),
        ("content-encoding", "contentEncoding"),
        ("content-type", "mimetype"),
        ("etag", "eTag"),
    ] {
        let value = row["metadata"][field].as_str();
        set(&mut response, name, value.filter(|it| !it.is_empty()));
    }
    if let Some(date) = modified {
        response.insert_header(header::LastModified(date));
    }
    headers::add_metadata(&mut response, &row["user_metadata"]);
    response
}

/// The one range that a header names, cut to the size.
fn byte_range(text: &str, size: u64) -> Option<Range<u64>> {
    let header::Range::Bytes(ranges) = text.parse().ok()? else {
        return None;
    };
    let [range] = &ranges[..] else { return None };
    let (first, last) = range.to_satisfiable_range(size)?;
    Some(first..last + 1)
}

pub(super) fn invalid_range(status: u16) -> Error {
    Error::new(status, "InvalidRange", "invalid range provided")
}

fn precondition_failed() -> Error {
    Error::new(412, "PreconditionFailed", "PreconditionFailed")
}

/// Storage keeps no tags.
pub(super) async fn tags(s3: &Signed<'_>, name: ObjectName) -> Result<HttpResponse> {
    find(s3, &s3.caller("storage.s3.object.get_tagging")?, &name).await?;
    Ok(xml::ok("Tagging", &json!({ "TagSet": {} })))
}

pub(super) async fn attributes(s3: &Signed<'_>, name: ObjectName) -> Result<HttpResponse> {
    const HEADER: &str = "x-amz-object-attributes";
    let caller = s3.caller("storage.s3.object.get_attributes")?;
    s3.require_signed(HEADER)?;
    s3.refuse_version()?;
    let asked = s3.request.header(HEADER);
    let asked = asked.ok_or_else(|| missing_parameter(HEADER))?;
    let row = find(s3, &caller, &name).await?;
    let (metadata, mut answer) = (&row["metadata"], json!({}));
    for attribute in asked.split(',').map(str::trim) {
        answer[attribute] = match attribute {
            "ETag" => metadata["eTag"]
                .as_str()
                .map(|it| it.trim_matches('"'))
                .into(),
            "ObjectSize" => metadata["size"].as_u64().into(),
            "StorageClass" => "STANDARD".into(),
            "Checksum" | "ObjectParts" => Json::Null,
            _ => {
                return Err(Error::new(
                    400,
                    "InvalidArgument",
                    "Invalid object attribute",
                ));
            }
        };
    }
    let mut response = HttpResponse::Ok();
    if let Some(date) = iso_http_date(&row["updated_at"]) {
        response.insert_header(header::LastModified(date));
    }
    Ok(xml::respond(
        response,
        "GetObjectAttributesResponse",
        &answer,
    ))
}

pub(super) async fn copy(s3: &Signed<'_>, name: ObjectName) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.object.copy")?;
    let (source, fields) = (s3.copy_source()?, headers::fields(s3.request));
    let amend = move |source: &Json, copy: &mut NewObject| {
        check_source(source, &fields)?;
        if field(&fields, "x-amz-metadata-directive").is_some_and(|it| it != "COPY") {
            replace_metadata(copy, &fields);
        }
        Ok(())
    };
    let row = transfer::copy_as(s3.request, caller, source, name, amend).await?;
    let metadata = &row["metadata"];
    let result = json!({ "ETag": metadata["eTag"], "LastModified": metadata["lastModified"] });
    Ok(xml::ok("CopyObjectResult", &result))
}

fn check_source(source: &Json, fields: &Fields) -> Result<()> {
    let condition = |name| field(fields, &format!("x-amz-copy-source-if-{name}"));
    let is_known = |tags, date| Validators::of(source).is_known(condition(tags), condition(date));
    if is_known("match", "unmodified-since") == Some(false)
        || is_known("none-match", "modified-since") == Some(true)
    {
        return Err(precondition_failed());
    }
    Ok(())
}

/// What the request does not give, the copy does not have.
fn replace_metadata(copy: &mut NewObject, fields: &Fields) {
    let description = headers::describe(fields);
    let given = [
        ("cacheControl", field(fields, "cache-control")),
        ("contentEncoding", description.content_encoding.as_deref()),
        ("mimetype", field(fields, "content-type")),
    ];
    if let Some(metadata) = copy.metadata.as_object_mut() {
        for (name, value) in given {
            match value {
                Some(value) => metadata.insert(name.into(), value.into()),
                None => metadata.remove(name),
            };
        }
    }
    copy.user_metadata = description.user_metadata;
}

/// An object that is not there counts as deleted, if its bucket is.
pub(super) async fn delete(s3: &Signed<'_>, name: ObjectName) -> Result<HttpResponse> {
    let caller = s3.caller("storage.s3.object.delete")?;
    s3.refuse_version()?;
    match remove::one_as(s3.request, caller, name.clone()).await {
        Err(error) if error.code() == "NoSuchKey" => {
            Rules::read(s3.request, name.bucket()).await?;
        }
        deleted => deleted?,
    }
    Ok(HttpResponse::NoContent().finish())
}

/// Those that are still there afterwards are the ones that policies protect.
pub(super) async fn delete_many(s3: &Signed<'_>, bucket: &str) -> Result<HttpResponse> {
    let (request, caller) = (s3.request, s3.caller("storage.s3.object.delete_many")?);
    let (keys, is_quiet) = keys_to_delete(&s3.document().await?)?;
    Rules::read(request, bucket).await?;
    let gone = remove::many_as(request, caller, bucket, keys.clone()).await?;
    let values = [bucket.into(), Array::of(Type::TEXT, &keys).into()];
    let there = request.call.read(access::service(request), move |session| {
        let sql = "select name from storage.objects where bucket_id = $1 and name = any ($2)";
        rows::all(session, sql, &values)
    });
    let there = there.await?;
    let protected = &names(&there) - &names(&gone);
    let (mut deleted, mut errors) = (Vec::new(), Vec::new());
    for key in &keys {
        if protected.contains(key.as_str()) {
            errors.push(json!({ "Key": key, "Code": "AccessDenied", "Message": "Access Denied" }));
        } else if !is_quiet {
            deleted.push(json!({ "Key": key }));
        }
    }
    let result = json!({ "Deleted": deleted, "Error": errors });
    Ok(xml::ok("DeleteResult", &result))
}

fn names(rows: &[Json]) -> HashSet<&str> {
    rows.iter().filter_map(|row| row["name"].as_str()).collect()
}

/// The keys of a `Delete` document, and whether it asks to hear of failures alone.
fn keys_to_delete(body: &[u8]) -> Result<(Vec<String>, bool)> {
    let lacks = |place: &str, name: &str| {
        invalid_request(format!("Body{place} must have required property '{name}'"))
    };
    let document = xml::parse(body)?;
    let root = xml::children(document.root(), "Delete").next();
    let root = root.ok_or_else(|| lacks("", "Delete"))?;
    let mut keys = Vec::new();
    for (index, object) in xml::children(root, "Object").enumerate() {
        if xml::text(object, "VersionId").is_some_and(|id| !id.is_empty()) {
            return Err(no_versions());
        }
        let key = xml::text(object, "Key");
        let key = key.ok_or_else(|| lacks(&format!(", Delete, Object, {index}"), "Key"))?;
        keys.push(key.to_owned());
    }
    if keys.is_empty() {
        return Err(lacks(", Delete", "Object"));
    }
    Ok((keys, xml::text(root, "Quiet") == Some("true")))
}
