//! An object's bytes, and the headers by which a client tells whether it has them already.

use std::time::{Duration, SystemTime};

use actix_web::HttpResponseBuilder;
use actix_web::http::header::{HeaderValue, HttpDate};
use emulator_platform::StoredFile;
use jiff::Timestamp;
use serde_json::Value as Json;

use crate::error::{Error, Result};
use crate::request::Request;

/// The row that `find` gives, and its bytes.
pub(crate) async fn open(
    request: &Request,
    find: impl AsyncFn() -> Result<Json>,
) -> Result<(Json, StoredFile)> {
    let mut row = find().await?;
    loop {
        if let Some(file) = open_row(request, &row)? {
            return Ok((row, file));
        }
        // A file is freed when its object is replaced, which may have happened just now.
        let newer = find().await?;
        if newer == row {
            let file = open_row(request, &row)?.ok_or_else(no_bytes)?;
            return Ok((row, file));
        }
        row = newer;
    }
}

fn open_row(request: &Request, row: &Json) -> Result<Option<StoredFile>> {
    let files = &request.call.sandbox.files;
    let file = super::file_of(row).map(|id| files.open(id));
    let Some(file) = file.transpose()?.flatten() else {
        return Ok(None);
    };
    // A project's SQL may edit either size in the metadata, so trust them only if they agree.
    let uploaded = row["metadata"]["contentLength"].as_u64();
    if uploaded == row["metadata"]["size"].as_u64() && uploaded > Some(file.size()) {
        return Err(Error::internal(
            "the stored file is cut short, as after a power cut. Upload it again",
        ));
    }
    Ok(Some(file))
}

fn no_bytes() -> Error {
    Error::new(404, "NoSuchKey", "The resource was not found")
        .named("Not found")
        .noting("the row exists, but no bytes are stored for it")
}

/// What conditional requests are judged by.
pub(crate) struct Validators<'a> {
    tag: Option<&'a str>,
    pub modified: Option<HttpDate>,
}

impl<'a> Validators<'a> {
    pub(crate) fn of(row: &'a Json) -> Self {
        Self {
            tag: row["metadata"]["eTag"].as_str(),
            modified: iso_http_date(&row["metadata"]["lastModified"]),
        }
    }

    /// Whether the answer to a download is 304.
    pub(crate) fn is_unchanged(&self, request: &Request) -> bool {
        let (tags, since) = ("if-none-match", "if-modified-since");
        self.is_known(request.header(tags), request.header(since)) == Some(true)
    }

    /// Whether the object has one of these tags or, given none, is no newer than the date.
    pub(crate) fn is_known(&self, tags: Option<&str>, date: Option<&str>) -> Option<bool> {
        let Some(tags) = tags else {
            return Some(self.modified? <= date?.parse().ok()?);
        };
        let own = self.tag.map(|tag| tag.trim_matches('"'));
        let mut tags = tags
            .split(',')
            .map(|tag| tag.trim().trim_start_matches("W/"));
        Some(tags.any(|tag| tag == "*" || Some(tag.trim_matches('"')) == own))
    }
}

/// Sets a header, unless there is no value or it is one that a header cannot hold.
pub(crate) fn set(response: &mut HttpResponseBuilder, name: &'static str, value: Option<&str>) {
    if let Some(Ok(value)) = value.map(HeaderValue::from_str) {
        response.insert_header((name, value));
    }
}

/// The date, if HTTP can write it: from 1970 to 9999.
pub(crate) fn http_date(unix_seconds: i64) -> Option<HttpDate> {
    let seconds = Timestamp::from_second(unix_seconds)
        .ok()?
        .as_second()
        .try_into()
        .ok()?;
    Some((SystemTime::UNIX_EPOCH + Duration::from_secs(seconds)).into())
}

/// As [`http_date`], for a time in a row.
pub(crate) fn iso_http_date(time: &Json) -> Option<HttpDate> {
    http_date(time.as_str()?.parse::<Timestamp>().ok()?.as_second())
}
