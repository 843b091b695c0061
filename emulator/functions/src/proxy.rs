//! Passing a request to a function's process, and its answer back as it comes.

use std::error::Error;
use std::sync::Arc;

use actix_web::dev::RequestHead;
use actix_web::http::header::{self, HeaderName, HeaderValue};
use actix_web::{HttpRequest, HttpResponse};
use bytes::Bytes;
use emulator_platform::{Call, loopback};
use futures_util::{StreamExt, future};

use crate::worker::Worker;

/// Headers that belong to one connection, not to the message.
const HOP_BY_HOP: [HeaderName; 4] = [
    header::CONNECTION,
    header::TRANSFER_ENCODING,
    header::CONTENT_LENGTH,
    header::EXPECT,
];

pub async fn forward(
    call: &Call,
    request: &HttpRequest,
    body: Bytes,
    worker: Arc<Worker>,
) -> Result<HttpResponse, Box<dyn Error>> {
    let (answer, chunks) = loopback::send(worker.port, request_head(call, request)?, body).await?;
    let mut response = HttpResponse::build(answer.status);
    for (name, value) in answer
        .headers
        .iter()
        .filter(|(name, _)| !HOP_BY_HOP.contains(name))
    {
        response.append_header((name.clone(), value.clone()));
    }
    let Some(chunks) = chunks else {
        return Ok(response.finish());
    };
    if let Some(length) = answer
        .headers
        .get(header::CONTENT_LENGTH)
        .and_then(|length| length.to_str().ok()?.parse().ok())
    {
        response.no_chunking(length);
    }
    // The stream holds the worker, so that an edit does not cut an answer short.
    let chunks = chunks.scan(worker, |_, chunk| future::ready(Some(chunk)));
    Ok(response.streaming(chunks))
}

/// The function sees the path from its own name on, as behind Supabase's gateway.
fn request_head(call: &Call, request: &HttpRequest) -> Result<RequestHead, Box<dyn Error>> {
    let mut head = RequestHead::default();
    head.method = request.method().clone();
    head.uri = match request.query_string() {
        "" => call.path.parse()?,
        query => format!("{}?{query}", call.path).parse()?,
    };
    // Without `Accept-Encoding`, Deno does not hold a stream back to compress it.
    for (name, value) in request
        .headers()
        .iter()
        .filter(|(name, _)| !HOP_BY_HOP.contains(name) && **name != header::ACCEPT_ENCODING)
    {
        head.headers.append(name.clone(), value.clone());
    }
    // Supabase's gateway passes the API key's token in this, for the runtime's check alone.
    head.headers.remove("sb-api-key");
    if let Some(peer) = request.peer_addr() {
        head.headers.append(
            header::X_FORWARDED_FOR,
            HeaderValue::from_str(&peer.ip().to_string())?,
        );
    }
    Ok(head)
}
