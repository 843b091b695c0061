//! Passing a request to a function's process, and its answer back as it comes.

use std::error::Error;
use std::time::Duration;

use actix_web::dev::RequestHead;
use actix_web::http::header::{self, HeaderName, HeaderValue};
use actix_web::{HttpRequest, HttpResponse};
use bytes::Bytes;
use emulator_platform::{Call, loopback};
use futures_util::{StreamExt, future};

use crate::failure::Failure;
use crate::worker::{End, Lease};

/// How long after a connection breaks its process may be found to have ended.
const ENDING: Duration = Duration::from_millis(500);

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
    lease: Lease,
    port: u16,
) -> Result<HttpResponse, Failure> {
    lease.on_time().await;
    let head = request_head(call, request).map_err(|it| Failure::Crashed(it.to_string()))?;
    let (answer, chunks) = match loopback::send(port, head, body).await {
        Ok(answer) => answer,
        Err(error) => {
            let end = tokio::time::timeout(ENDING, lease.ended()).await;
            let end = end.unwrap_or(End::Exited(None));
            return Err(end.while_answering(&error.to_string()));
        }
    };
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
    // The stream holds the lease, so that an edit does not cut an answer short.
    let chunks = chunks.scan(lease, |_, chunk| future::ready(Some(chunk)));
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
