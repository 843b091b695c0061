//! A request whose signature is good.

use std::ops::RangeInclusive;

use percent_encoding::percent_decode_str;

use super::chunks::Chunks;
use super::signature::Signature;
use super::{invalid_request, missing_parameter, no_versions, too_small};
use crate::access::Caller;
use crate::error::{Error, Result};
use crate::name::ObjectName;
use crate::request::{Request, read_small};

pub(super) struct Signed<'a> {
    pub request: &'a Request,
    pub query: Vec<(String, String)>,
    pub signature: Signature,
}

impl Signed<'_> {
    pub(super) fn caller(&self, operation: &'static str) -> Result<Caller> {
        self.signature.caller(self.request, operation)
    }

    pub(super) fn parameter(&self, name: &str) -> Option<&str> {
        let pair = self.query.iter().find(|(key, _)| key == name);
        pair.map(|(_, value)| value.as_str())
    }

    pub(super) fn number(&self, name: &str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        let number = |text| integer(&format!("Querystring, {name}"), text, range);
        self.parameter(name).map(number).transpose()
    }

    pub(super) fn refuse_version(&self) -> Result<()> {
        match self.parameter("versionId") {
            None | Some("") => Ok(()),
            Some(_) => Err(no_versions()),
        }
    }

    /// Keeps the holder of a presigned URL from adding headers that change what it does.
    pub(super) fn require_signed(&self, prefix: &str) -> Result<()> {
        let names = self.request.http.headers().keys().map(|name| name.as_str());
        let mut unsigned = names
            .filter(|name| name.starts_with(prefix))
            .filter(|name| !["x-amz-content-sha256", "x-amz-cf-id"].contains(name))
            .filter(|name| !self.signature.headers.iter().any(|signed| signed == name));
        unsigned.next().map_or(Ok(()), |name| {
            Err(Error::denied(format!(
                "The \"{name}\" header must be included in the request's SignedHeaders"
            )))
        })
    }

    /// The object that `x-amz-copy-source` names.
    pub(super) fn copy_source(&self) -> Result<ObjectName> {
        let source = self.request.header("x-amz-copy-source").unwrap_or_default();
        if source.contains("?versionId=") {
            return Err(no_versions());
        }
        let source = percent_decode_str(source).decode_utf8_lossy();
        match source.strip_prefix('/').unwrap_or(&source).split_once('/') {
            Some((bucket, key)) if !key.is_empty() => {
                ObjectName::new(bucket, key).map_err(|_| Error::no_object())
            }
            _ => Err(missing_parameter("CopySource")),
        }
    }

    /// The way in which the body is cut into chunks, if it is.
    fn framing(&self) -> Option<&str> {
        let hash = self.request.header("x-amz-content-sha256");
        hash.filter(|hash| hash.starts_with("STREAMING-"))
    }

    /// The declared size of an upload, without its framing.
    pub(super) fn size(&self) -> Result<Option<u64>> {
        let length = |name| self.request.header(name)?.parse().ok();
        match self.framing() {
            Some(_) => length("x-amz-decoded-content-length")
                .map(Some)
                .ok_or_else(no_length),
            None => Ok(length("content-length")),
        }
    }

    /// Hands an upload's bytes to `sink` as they come. They count only if this succeeds.
    pub(super) async fn pour(&self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (declared, mut received) = (self.size()?, 0);
        let counted = |bytes: &[u8]| {
            received += bytes.len() as u64;
            match declared.is_some_and(|declared| received > declared) {
                true => Err(Error::too_large().noting("it is longer than its declared length")),
                false => sink(bytes),
            }
        };
        let chunks = Chunks::new(self.request.body.clone());
        match self.framing() {
            Some(framing) => chunks.decode(framing, &self.signature, counted).await?,
            None => chunks.pass(counted).await?,
        }
        match declared.is_some_and(|declared| received < declared) {
            true => Err(too_small()),
            false => Ok(()),
        }
    }

    /// A body that is a document.
    pub(super) async fn document(&self) -> Result<Vec<u8>> {
        let bytes = read_small(self.request.body.clone()).await?;
        let kind = self.request.header("content-type").unwrap_or_default();
        if kind.starts_with("application/json") {
            let fault = match bytes.is_empty() {
                true => "cannot be empty when",
                false => "is not valid JSON but",
            };
            return Err(invalid_request(format!(
                "Body {fault} content-type is set to 'application/json'"
            )));
        }
        Ok(bytes)
    }
}

/// Reads a number, or says what is wrong with it as upstream's validator does.
pub(super) fn integer(place: &str, text: &str, range: RangeInclusive<u32>) -> Result<u32> {
    let fault = match text.trim().parse::<i64>() {
        Err(_) => "must be integer".to_owned(),
        Ok(number) if number < i64::from(*range.start()) => format!("must be >= {}", range.start()),
        Ok(number) => match u32::try_from(number).unwrap_or(u32::MAX) {
            number if range.contains(&number) => return Ok(number),
            _ => format!("must be <= {}", range.end()),
        },
    };
    Err(invalid_request(format!("{place} {fault}")))
}

pub(super) fn no_length() -> Error {
    let message = "You must provide the Content-Length HTTP header.";
    Error::new(400, "MissingContentLength", message)
}
