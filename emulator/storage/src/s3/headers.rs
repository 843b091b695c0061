//! What headers and form fields say of an object, on its way in and out.

use actix_web::HttpResponseBuilder;
use actix_web::http::header::{HeaderName, HeaderValue};
use serde_json::{Map, Value as Json};

use crate::request::Request;
use crate::upload::incoming::Description;

const METADATA: &str = "x-amz-meta-";
const LONGEST_VALUE: usize = 8 * 1024;
pub(super) const ANY_TYPE: &str = "application/octet-stream";

/// Values by lower-case name.
pub(super) type Fields = Map<String, Json>;

/// A header's value. Supabase's storage runs on Node, which reads headers as Latin-1.
pub(super) fn text(value: &HeaderValue) -> String {
    value.as_bytes().iter().copied().map(char::from).collect()
}

pub(super) fn fields(request: &Request) -> Fields {
    let headers = request.http.headers().iter();
    headers
        .map(|(name, value)| (name.to_string(), text(value).into()))
        .collect()
}

pub(super) fn field<'a>(fields: &'a Fields, name: &str) -> Option<&'a str> {
    fields.get(name)?.as_str().filter(|value| !value.is_empty())
}

pub(super) fn describe(fields: &Fields) -> Description {
    let user_metadata = fields
        .iter()
        .filter_map(|(name, value)| Some((name.strip_prefix(METADATA)?.to_owned(), value.clone())));
    // These two say how the bytes travelled, not how they are kept.
    let is_stored = |it: &&str| !["", "aws-chunked", "identity"].contains(&&*it.to_lowercase());
    let encodings = field(fields, "content-encoding").unwrap_or_default();
    let encodings: Vec<_> = encodings
        .split(',')
        .map(str::trim)
        .filter(is_stored)
        .collect();
    Description {
        mime_type: field(fields, "content-type").unwrap_or(ANY_TYPE).into(),
        cache_control: field(fields, "cache-control").unwrap_or("no-cache").into(),
        content_encoding: (!encodings.is_empty()).then(|| encodings.join(", ")),
        user_metadata: Some(Json::Object(user_metadata.collect())),
        size: None,
    }
}

/// Adds an object's own metadata, and the count of those entries that no header can hold.
pub(super) fn add_metadata(response: &mut HttpResponseBuilder, metadata: &Json) {
    let mut missing = 0;
    for (key, value) in metadata.as_object().into_iter().flatten() {
        let name = HeaderName::try_from(format!("{METADATA}{key}")).ok();
        let value = value
            .as_str()
            .filter(|value| !key.is_empty() && value.is_ascii() && value.len() <= LONGEST_VALUE)
            .and_then(|value| HeaderValue::from_str(value).ok());
        if let Some(header) = name.zip(value) {
            response.append_header(header);
        } else {
            missing += 1;
        }
    }
    if missing > 0 {
        response.insert_header(("x-amz-missing-meta", missing));
    }
}
