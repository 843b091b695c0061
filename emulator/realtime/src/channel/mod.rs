//! A channel that has joined, and the messages that its client sends on it.

mod join;
mod presence;

use std::sync::Arc;

use emulator_platform::{Call, LogEntry};
use serde_json::{Value, json};

use crate::access::{self, Direction, Rights};
use crate::broadcast::Broadcast;
use crate::changes::{self, Feed, Subscriber};
use crate::frame::{Incoming, Payload};
use crate::hub::{Hub, Room};
use crate::peer::{Line, Peer};
use crate::token::Token;

/// What the channels of one socket share.
pub struct Client {
    pub call: Call,
    pub hub: Arc<Hub>,
    pub peer: Arc<Peer>,
    /// The API key, which stands in for a channel that brings no token.
    pub key: Token,
    /// For policies that read `request.headers`.
    pub headers: Arc<str>,
}

/// The channel is over, and must be dropped.
pub struct Ended;

/// Dropping it leaves the room and tells the client.
pub struct Channel {
    client: Arc<Client>,
    line: Arc<Line>,
    room: Room,
    token: Token,
    config: join::Config,
    may_read: Rights,
    /// Found on first use, and kept until the token changes.
    may_write: Option<Rights>,
    presence: presence::Tracking,
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.client.hub.leave(&self.room, &self.line);
        Feed::of(&self.client.call.sandbox).unsubscribe(&self.line);
        self.line.close();
    }
}

impl Client {
    fn log(&self, kind: &str, topic: &str, token: &Token, notes: Vec<String>) {
        let (role, user_id) = (
            Some(token.role.to_string()),
            token.claims.subject().map(String::from),
        );
        self.call.sandbox.log.record(LogEntry {
            method: kind.into(),
            path: topic.into(),
            role,
            user_id,
            notes,
            ..LogEntry::default()
        });
    }

    async fn rights(
        &self,
        token: &Token,
        room: &Room,
        direction: Direction,
    ) -> (Rights, Vec<String>) {
        if !room.private {
            return (Rights::ALL, Vec::new());
        }
        access::rights(&self.call, token, &self.headers, &room.name, direction).await
    }
}

impl Channel {
    /// When its token expires, in seconds since 1970.
    pub fn expires(&self) -> i64 {
        self.token.expires
    }

    pub fn check_token(&self) -> Result<(), Ended> {
        self.token
            .expiry(&self.client.call)
            .map_or(Ok(()), |refusal| Err(self.end(&refusal.message())))
    }

    pub async fn receive(&mut self, message: Incoming) -> Result<(), Ended> {
        // It was sent for an earlier join of this topic.
        if !message.join_ref.is_null() && message.join_ref != self.line.join_ref {
            return Ok(());
        }
        let reference = &message.reference;
        match (message.event.as_str(), message.payload) {
            ("phx_leave", _) => {
                self.line.reply(reference, Ok(json!({})));
                self.log("LEAVE", Vec::new());
                return Err(Ended);
            }
            (_, Payload::Packed(packed)) => {
                self.broadcast(reference, Broadcast::Packed(packed, String::new()))
                    .await
            }
            ("broadcast", Payload::Json(envelope)) => {
                self.broadcast(reference, Broadcast::Envelope(envelope.to_string()))
                    .await
            }
            ("presence", Payload::Json(request)) => {
                self.update_presence(reference, request).await?
            }
            ("access_token", Payload::Json(request)) => {
                self.swap_token(request["access_token"].as_str()).await?
            }
            _ => {}
        }
        Ok(())
    }

    fn log(&self, kind: &str, notes: Vec<String>) {
        self.client.log(kind, &self.line.topic, &self.token, notes);
    }

    fn system(&self, extension: &str, result: Result<&str, &str>) {
        let (status, message) =
            result.map_or_else(|message| ("error", message), |message| ("ok", message));
        self.line.push("system", json!({"extension": extension, "status": status, "message": message, "channel": self.room.name}));
    }

    fn end(&self, reason: &str) -> Ended {
        self.system("system", Err(reason));
        self.log("CLOSE", vec![reason.into()]);
        Ended
    }

    /// Whether the client may send this kind of message. The first refusal is explained in the log.
    async fn may_send(&mut self, kind: &str, right: fn(Rights) -> bool) -> bool {
        if let Some(rights) = self.may_write {
            return right(rights);
        }
        let (rights, mut notes) = self
            .client
            .rights(&self.token, &self.room, Direction::Write)
            .await;
        if !right(rights) {
            notes.insert(0, "Refused: sending on a private channel needs an INSERT policy on realtime.messages.".into());
            self.log(kind, notes);
        }
        right(*self.may_write.insert(rights))
    }

    async fn broadcast(&mut self, reference: &Value, message: Broadcast) {
        if !self.may_send("BROADCAST", |rights| rights.broadcast).await {
            return;
        }
        let result = if message.is_too_large() {
            self.log(
                "BROADCAST",
                vec!["Dropped: the payload is over 3 MB.".into()],
            );
            Err(json!({"error": "payload_size_exceeded"}))
        } else {
            self.client.hub.broadcast(
                &self.room,
                &message,
                (!self.config.hears_itself).then_some(&self.line),
            );
            Ok(json!({}))
        };
        if self.config.wants_acks {
            self.line.reply(reference, result);
        }
    }

    async fn swap_token(&mut self, text: Option<&str>) -> Result<(), Ended> {
        let Some(text) = text.filter(|text| !text.starts_with("sb_") && **text != *self.token.text)
        else {
            return Ok(());
        };
        self.token = Token::verify(&self.client.call, text)
            .map_err(|refusal| self.end(&refusal.message()))?;
        let (may_read, _) = self
            .client
            .rights(&self.token, &self.room, Direction::Read)
            .await;
        if !self.config.admits(may_read) {
            return Err(self.end(&join::cannot_read(&self.room)));
        }
        if self.may_read.broadcast && !may_read.broadcast
            || self.config.wants_presence && self.may_read.presence && !may_read.presence
        {
            return Err(self.end(&format!(
                "You no longer have permission to read from this Channel topic: {}",
                self.room.name
            )));
        }
        (self.may_read, self.may_write) = (may_read, None);
        self.client.hub.set_rights(&self.room, &self.line, may_read);
        let bindings = self.resolve_bindings().await;
        let notes = self.subscribe(bindings, || {});
        if !notes.is_empty() {
            self.log("TOKEN", notes);
        }
        Ok(())
    }

    async fn resolve_bindings(&self) -> changes::Resolved {
        if self.config.bindings.is_empty() {
            return Ok(Vec::new());
        }
        let (bindings, role) = (self.config.bindings.clone(), self.token.role.clone());
        let resolved = self.client.call.read(access::service(), move |session| {
            Ok(changes::resolve(session, &bindings, &role))
        });
        resolved
            .await
            .unwrap_or_else(|error: emulator_types::Error| Err(error.message.clone().into()))
    }

    /// Starts or replaces the subscription, and gives notes for the log. It is live before `first`
    /// runs, yet no change is sent before what `first` sends.
    fn subscribe(&self, bindings: changes::Resolved, first: impl FnOnce()) -> Vec<String> {
        let feed = Feed::of(&self.client.call.sandbox);
        match bindings {
            Ok(bindings) if bindings.is_empty() => first(),
            Ok(bindings) => feed.subscribe(
                Subscriber {
                    line: self.line.clone(),
                    token: self.token.clone(),
                    bindings,
                },
                || {
                    first();
                    self.system("postgres_changes", Ok("Subscribed to PostgreSQL"));
                },
            ),
            Err(refusal) => {
                feed.unsubscribe(&self.line);
                first();
                self.system("postgres_changes", Err(&refusal.message));
                return vec![format!(
                    "No changes will arrive on this channel. {}",
                    refusal.advice.unwrap_or(refusal.message)
                )];
            }
        }
        Vec::new()
    }
}
