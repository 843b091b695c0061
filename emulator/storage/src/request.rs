//! An HTTP request: its headers, its query and its streaming body.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll};
use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::error::PayloadError;
use actix_web::web::{Bytes, Payload, Query};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use emulator_platform::Call;
use futures_util::{Stream, StreamExt};
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::error::{Error, Result};

/// The largest JSON body or form field, as in upstream.
pub(crate) const LARGEST_TEXT: usize = 1024 * 1024;

pub(crate) struct Request {
    pub call: Call,
    pub http: HttpRequest,
    pub body: Body,
}

impl Request {
    pub(crate) fn new(call: Call, http: HttpRequest, payload: Payload) -> Self {
        let body = Body(Rc::new(RefCell::new(Some(payload))));
        Self { call, http, body }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.http.headers().get(name)?.to_str().ok()
    }

    pub(crate) fn wants_upsert(&self) -> bool {
        self.header("x-upsert") == Some("true")
    }

    /// The `x-metadata` header: JSON in base64. Upstream ignores one that it cannot read.
    pub(crate) fn user_metadata(&self) -> Option<Json> {
        serde_json::from_slice(&STANDARD.decode(self.header("x-metadata")?).ok()?).ok()
    }

    pub(crate) fn query<T: DeserializeOwned>(&self) -> Result<T> {
        let query = Query::from_query(self.http.query_string());
        query
            .map(Query::into_inner)
            .map_err(|error| Error::malformed(format!("querystring: {error}")))
    }

    pub(crate) async fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let text = read_small(self.body.clone()).await?;
        serde_json::from_slice(&text).map_err(|error| {
            let error = error.to_string();
            let missing = error
                .strip_prefix("missing field `")
                .and_then(|rest| rest.split_once('`'));
            Error::malformed(match missing {
                Some((field, _)) => format!("body must have required property '{field}'"),
                None => format!("body is not valid: {error}"),
            })
        })
    }
}

/// Collects a stream of at most [`LARGEST_TEXT`] bytes.
pub(crate) async fn read_small<E: ToString>(
    mut stream: impl Stream<Item = std::result::Result<Bytes, E>> + Unpin,
) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = stream.next().await {
        bytes.extend_from_slice(&chunk.map_err(|error| Error::no_content().noting(error))?);
        if bytes.len() > LARGEST_TEXT {
            return Err(Error::new(
                413,
                "EntityTooLarge",
                "Request body is too large",
            ));
        }
    }
    Ok(bytes)
}

/// The request's body. Clones read from the same place, so what a handler leaves can be discarded.
#[derive(Clone)]
pub(crate) struct Body(Rc<RefCell<Option<Payload>>>);

impl Body {
    /// Reads and drops what is left, within bounds. Closing the connection on a client that is
    /// still sending would show it a network error in place of the refusal.
    pub(crate) async fn discard(mut self) {
        const PATIENCE: Duration = Duration::from_secs(1);
        let mut allowance: usize = 1 << 30;
        while allowance > 0
            && let Ok(Some(Ok(chunk))) = tokio::time::timeout(PATIENCE, self.next()).await
        {
            allowance = allowance.saturating_sub(chunk.len());
        }
    }
}

impl Stream for Body {
    type Item = std::result::Result<Bytes, PayloadError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut payload = self.0.borrow_mut();
        let next = payload
            .as_mut()
            .map_or(Poll::Ready(None), |open| open.poll_next_unpin(context));
        if matches!(next, Poll::Ready(None | Some(Err(_)))) {
            *payload = None;
        }
        next
    }
}
