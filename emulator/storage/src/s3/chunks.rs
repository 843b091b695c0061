//! Bodies in the `aws-chunked` encoding.
//!
//! ```text
//! 5;chunk-signature=HEX    each line ends in CRLF. The signature is there if the payload is signed
//! hello
//! 0;chunk-signature=HEX
//! x-amz-checksum-crc32:NhCmhg==    the trailer, if the payload has one
//!
//! ```

use actix_web::web::Bytes;
use futures_util::StreamExt;
use sha2::{Digest, Sha256};

use super::invalid_request;
use super::signature::{self, Signature};
use crate::error::{Error, Result};
use crate::request::Body;
use crate::upload::incoming::broken_off;

/// Upstream's limits.
const LARGEST_CHUNK: usize = 8 * 1024 * 1024;
const LONGEST_LINE: usize = 256;

const MOST_TRAILER_LINES: usize = 16;

/// A body that is being read. It holds no more than one piece from the network.
pub(super) struct Chunks {
    body: Body,
    unread: Bytes,
}

impl Chunks {
    pub(super) fn new(body: Body) -> Self {
        Self {
            body,
            unread: Bytes::new(),
        }
    }

    /// Hands on a body that has no framing.
    pub(super) async fn pass(mut self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        while let Some(bytes) = self.take(usize::MAX).await? {
            sink(&bytes)?;
        }
        Ok(())
    }

    /// Hands on the chunks' contents. `framing` is the `x-amz-content-sha256` header.
    pub(super) async fn decode(
        mut self,
        framing: &str,
        signature: &Signature,
        mut sink: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let (is_signed, has_trailer) = match framing {
            "STREAMING-UNSIGNED-PAYLOAD-TRAILER" => (false, true),
            "STREAMING-AWS4-HMAC-SHA256-PAYLOAD" => (true, false),
            "STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER" => (true, true),
            _ => {
                return Err(invalid_request(format!(
                    "Invalid streaming algorithm: {framing}"
                )));
            }
        };
        let mut previous = signature.value.clone();
        loop {
            let header = self.line("Missing final chunk").await?;
            let (size, given) = parse_header(&header)?;
            let (mut hash, mut left) = (Sha256::new(), size);
            while left > 0 {
                let bytes = self.take(left).await?;
                let bytes = bytes.ok_or_else(|| invalid_request("Unexpected end of chunk data"))?;
                left -= bytes.len();
                if is_signed {
                    hash.update(&bytes);
                }
                sink(&bytes)?;
            }
            if is_signed {
                let given = given.ok_or_else(|| signature::invalid("Missing chunk signature"))?;
                signature.check_chunk(&previous, hash, given)?;
                given.clone_into(&mut previous);
            }
            match size == 0 && has_trailer {
                true => self.trailer().await?,
                false => self.end_of_chunk().await?,
            }
            if size == 0 {
                break;
            }
        }
        match self.take(1).await? {
            Some(_) => Err(invalid_request("Unexpected data after final chunk")),
            None => Ok(()),
        }
    }

    async fn end_of_chunk(&mut self) -> Result<()> {
        for expected in [b"\r", b"\n"] {
            if self.take(1).await?.is_none_or(|byte| byte != expected[..]) {
                return Err(invalid_request("Missing CRLF after chunk data"));
            }
        }
        Ok(())
    }

    /// Reads past the trailer. Upstream requires one, and checks nothing in it.
    async fn trailer(&mut self) -> Result<()> {
        let incomplete = "Incomplete trailer section";
        self.line(incomplete).await?;
        for _ in 0..MOST_TRAILER_LINES {
            if self.line(incomplete).await?.is_empty() {
                return Ok(());
            }
        }
        Err(invalid_request(incomplete))
    }

    /// Up to the next CRLF.
    async fn line(&mut self, if_cut_short: &str) -> Result<String> {
        let mut line = Vec::new();
        while line.len() < LONGEST_LINE + 2 {
            let byte = self.take(1).await?;
            line.extend(byte.ok_or_else(|| invalid_request(if_cut_short))?);
            if let Some(text) = line.strip_suffix(b"\r\n") {
                return Ok(String::from_utf8_lossy(text).into_owned());
            }
        }
        Err(too_large("chunk header", LONGEST_LINE))
    }

    /// At least one byte and at most `limit`, unless the body has ended.
    async fn take(&mut self, limit: usize) -> Result<Option<Bytes>> {
        while self.unread.is_empty() {
            match self.body.next().await {
                Some(bytes) => self.unread = bytes.map_err(broken_off)?,
                None => return Ok(None),
            }
        }
        Ok(Some(self.unread.split_to(limit.min(self.unread.len()))))
    }
}

/// A chunk's size and signature.
fn parse_header(line: &str) -> Result<(usize, Option<&str>)> {
    let (size, signature) = match line.split_once(";chunk-signature=") {
        Some((size, signature)) => (size, Some(signature)),
        None => (line, None),
    };
    if size.is_empty() || !size.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(invalid_request("Invalid chunk size"));
    }
    match usize::from_str_radix(size, 16) {
        Ok(size) if size <= LARGEST_CHUNK => Ok((size, signature)),
        _ => Err(too_large("chunk", LARGEST_CHUNK)),
    }
}

fn too_large(thing: &str, limit: usize) -> Error {
    let message = format!("The {thing} exceeded {limit} bytes");
    Error::new(413, "EntityTooLarge", message)
}
