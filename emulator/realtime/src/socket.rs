//! One WebSocket: its handshake, and the loops that read and write it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use actix_web::{HttpRequest, HttpResponse, web};
use actix_ws::{AggregatedMessage, AggregatedMessageStream, CloseCode, CloseReason, Session};
use emulator_platform::Call;
use serde_json::json;

use crate::channel::{Channel, Client, Ended};
use crate::frame::{self, Incoming, Outgoing, Version};
use crate::hub::Hub;
use crate::peer::{MAX_QUEUED_BYTES, Peer};
use crate::token::{Refusal, Token};
use crate::{access, query_parameter};

/// Upstream's limit.
const MAX_FRAME_BYTES: usize = 5_000_000;

pub fn accept(call: Call, request: &HttpRequest, payload: web::Payload) -> HttpResponse {
    let refuse = |mut response: actix_web::HttpResponseBuilder, message: &str| {
        call.note(message);
        response.json(json!({"error": message}))
    };
    let header = request
        .headers()
        .get("x-api-key")
        .and_then(|key| key.to_str().ok());
    let key = match header
        .map(String::from)
        .or_else(|| query_parameter(request, "apikey"))
        .map(|key| Token::verify(&call, &key))
    {
        Some(Ok(key)) => key,
        Some(Err(Refusal::Expired { .. })) => {
            return refuse(HttpResponse::Unauthorized(), "Token has expired");
        }
        Some(Err(refusal)) => return refuse(HttpResponse::Unauthorized(), &refusal.message()),
        None => return refuse(HttpResponse::Unauthorized(), "API key is missing"),
    };
    let version = match query_parameter(request, "vsn")
        .as_deref()
        .unwrap_or("1")
        .split('.')
        .next()
    {
        Some("1") => Version::One,
        Some("2") => Version::Two,
        _ => return refuse(HttpResponse::Forbidden(), "vsn must be 1.0.0 or 2.0.0"),
    };
    let hub = Hub::of(&call.sandbox);
    if hub.sockets.load(Ordering::Relaxed) >= call.config.emulator.limits.sockets {
        return refuse(HttpResponse::TooManyRequests(), "Too many connected users");
    }
    let (response, session, stream) = match actix_ws::handle(request, payload) {
        Ok(upgraded) => upgraded,
        Err(error) => return refuse(HttpResponse::BadRequest(), &error.to_string()),
    };
    let stream = stream
        .max_frame_size(MAX_FRAME_BYTES)
        .aggregate_continuations()
        .max_continuation_size(MAX_FRAME_BYTES);
    hub.sockets.fetch_add(1, Ordering::Relaxed);
    let disconnected = call.sandbox.disconnected();
    let client = Client {
        call,
        hub,
        key,
        peer: Arc::new(Peer::new(version)),
        headers: access::headers_json(request, "x-"),
    };
    actix_web::rt::spawn(
        Socket {
            client: Arc::new(client),
            channels: HashMap::new(),
        }
        .serve(session, stream, disconnected),
    );
    response
}

struct Socket {
    client: Arc<Client>,
    /// By topic.
    channels: HashMap<String, Channel>,
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.client.hub.sockets.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Socket {
    /// Unless the client is at fault, the connection just ends, as when a network fails.
    async fn serve(
        mut self,
        session: Session,
        stream: AggregatedMessageStream,
        disconnected: impl Future<Output = ()>,
    ) {
        let client = self.client.clone();
        let log = |note: String| {
            client
                .call
                .sandbox
                .log
                .event("DROP", "realtime socket", vec![note])
        };
        let farewell = tokio::select! {
            farewell = self.read(stream, session.clone()) => farewell,
            () = write(&client.peer, session.clone()) => None,
            () = disconnected => None,
            () = client.peer.overflowed() => {
                log(format!("The client fell more than {} MiB behind.", MAX_QUEUED_BYTES >> 20));
                None
            }
        };
        drop(self);
        if let Some(reason) = farewell {
            reason.description.iter().cloned().for_each(log);
            // The client may be gone already.
            let _ = session.close(Some(reason)).await;
        }
    }

    /// Reads until the socket must close, and gives the reason to tell the client.
    async fn read(
        &mut self,
        mut stream: AggregatedMessageStream,
        mut session: Session,
    ) -> Option<CloseReason> {
        loop {
            let expiry = self
                .channels
                .values()
                .map(Channel::expires)
                .min()
                .unwrap_or(i64::MAX);
            let received = tokio::select! {
                received = stream.recv() => received?,
                () = self.client.call.sandbox.clock.sleep_until(expiry.saturating_mul(1_000_000)) => {
                    self.channels.retain(|_, channel| channel.check_token().is_ok());
                    continue;
                }
            };
            let parsed = match received {
                Ok(AggregatedMessage::Text(text)) => frame::parse_text(&text),
                Ok(AggregatedMessage::Binary(bytes)) => frame::parse_binary(&bytes),
                Ok(AggregatedMessage::Ping(bytes)) => {
                    session.pong(&bytes).await.ok()?;
                    continue;
                }
                Ok(AggregatedMessage::Pong(_)) => continue,
                Ok(AggregatedMessage::Close(reason)) => {
                    return Some(
                        reason
                            .map_or(CloseCode::Normal, |reason| reason.code)
                            .into(),
                    );
                }
                Err(actix_ws::ProtocolError::Overflow) => {
                    return Some((CloseCode::Size, "frame too large").into());
                }
                Err(_) => return Some(CloseCode::Protocol.into()),
            };
            match parsed {
                Ok(message) => self.route(message).await,
                Err(malformed) => return Some((CloseCode::Invalid, malformed.to_string()).into()),
            }
        }
    }

    async fn route(&mut self, message: Incoming) {
        let reply = |result| {
            self.client.peer.reply(
                &message.join_ref,
                &message.reference,
                &message.topic,
                result,
            )
        };
        match (
            message.event.as_str(),
            self.channels.get_mut(&message.topic),
        ) {
            ("heartbeat", _) if message.topic == "phoenix" => reply(Ok(json!({}))),
            ("phx_join", _) => {
                self.channels.remove(&message.topic);
                if let Some(channel) =
                    Channel::join(&self.client, &message, self.channels.len()).await
                {
                    self.channels.insert(message.topic, channel);
                }
            }
            (_, Some(channel)) => {
                let topic = message.topic.clone();
                if let Err(Ended) = channel.receive(message).await {
                    self.channels.remove(&topic);
                }
            }
            ("phx_leave", None) => reply(Ok(json!({}))),
            (_, None) => reply(Err(json!({"reason": "unmatched topic"}))),
        }
    }
}

async fn write(peer: &Peer, mut session: Session) {
    loop {
        let written = match peer.next().await {
            Outgoing::Text(text) => session.text(text).await,
            Outgoing::Binary(bytes) => session.binary(bytes).await,
        };
        if written.is_err() {
            return;
        }
    }
}
