//! The parsers of a request, without a server, for `emulator/fuzz`.

use actix_web::web::Bytes;

use crate::error::Result;
use crate::request::Action;
use crate::request::media::MediaType;
use crate::request::params::Params;
use crate::request::payload::Payload;
use crate::request::range::Range;

/// Parses a query string and a body, and gives the refusal's JSON if there is one.
pub fn parse(query: &str, is_call: bool, content_type: &str, body: &[u8]) -> Option<String> {
    let (read, write) = match is_call {
        true => (Action::CallByGet, Action::CallByPost),
        false => (Action::Read, Action::Insert),
    };
    let parse = || -> Result<Payload> {
        let mut params = Params::read(query, read)?;
        params.settle_ranges(Range::default(), read, Some(1000))?;
        let (body, media) = (Bytes::copy_from_slice(body), MediaType::parse(content_type));
        Payload::read(body, &media, params.columns, write)
    };
    parse().err().map(|error| error.report().json())
}
