//! `phx_join`: what a channel asks for, and whether it is let in.

use std::sync::Arc;

use emulator_platform::JoinFault;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Channel, Client};
use crate::access::{self, Direction, Rights};
use crate::broadcast::{self, Broadcast};
use crate::changes::binding_id;
use crate::frame::{Incoming, Payload};
use crate::hub::{Member, Room};
use crate::peer::Line;
use crate::token::Token;

pub struct Config {
    pub hears_itself: bool,
    pub wants_acks: bool,
    pub wants_presence: bool,
    /// The `postgres_changes` bindings, as the client wrote them.
    pub bindings: Vec<Value>,
}

impl Config {
    fn read(config: &Value) -> Self {
        let bindings = config["postgres_changes"].as_array().into_iter().flatten();
        Self {
            hears_itself: is_on(&config["broadcast"]["self"]),
            wants_acks: is_on(&config["broadcast"]["ack"]),
            // Older clients do not say, and hold back every diff until they get the state.
            wants_presence: config["presence"].get("enabled").is_none_or(is_on),
            bindings: bindings
                .filter(|binding| binding.is_object())
                .cloned()
                .collect(),
        }
    }

    pub fn admits(&self, may_read: Rights) -> bool {
        may_read.broadcast || self.wants_presence && may_read.presence
    }

    /// The bindings with their ids. The client compares each with what it sent.
    fn echo(&self, mismatched: bool) -> Value {
        let mut bindings = self.bindings.clone();
        for binding in &mut bindings {
            binding["id"] = binding_id(binding).into();
            if mismatched {
                binding["table"] = "mismatched_by_a_fault".into();
            }
        }
        json!({"postgres_changes": bindings})
    }
}

fn is_on(flag: &Value) -> bool {
    *flag == true
        || flag
            .as_str()
            .is_some_and(|text| text.eq_ignore_ascii_case("true"))
}

pub fn cannot_read(room: &Room) -> String {
    format!(
        "You do not have permissions to read from this Channel topic: {}",
        room.name
    )
}

/// A join that is being checked. What it learns about a refusal goes to the log.
struct Applicant<'a> {
    client: &'a Client,
    request: &'a Value,
    token: Token,
    notes: Vec<String>,
}

impl Applicant<'_> {
    async fn admit(
        &mut self,
        topic: &str,
        config: &Config,
        joined: usize,
    ) -> Result<(Room, Rights, Vec<Broadcast>), String> {
        let name = match topic.strip_prefix("realtime:") {
            None => return Err("unmatched topic".into()),
            Some("") => return Err("TopicNameRequired: You must provide a topic name".into()),
            Some(name) => name.to_owned(),
        };
        if joined >= self.client.call.config.emulator.limits.channels {
            return Err("ChannelRateLimitReached: Too many channels".into());
        }
        let given = self.request["user_token"]
            .as_str()
            .or(self.request["access_token"].as_str());
        let text = given
            .filter(|text| !text.starts_with("sb_"))
            .unwrap_or(&self.client.key.text);
        self.token = Token::verify(&self.client.call, text).map_err(|refusal| refusal.reason())?;
        let room = Room {
            name,
            private: is_on(&self.request["config"]["private"]),
        };
        let (may_read, notes) = self
            .client
            .rights(&self.token, &room, Direction::Read)
            .await;
        if !config.admits(may_read) {
            self.notes.push(
                "Joining a private channel needs a SELECT policy on realtime.messages.".into(),
            );
            self.notes.extend(notes);
            return Err(format!("Unauthorized: {}", cannot_read(&room)));
        }
        let replayed = self
            .replay(&room, may_read)
            .await
            .map_err(|problem| format!("UnableToReplayMessages: {problem}"))?;
        Ok((room, may_read, replayed))
    }

    async fn replay(&self, room: &Room, may_read: Rights) -> Result<Vec<Broadcast>, String> {
        let wanted = &self.request["config"]["broadcast"]["replay"];
        if !wanted.is_object() || !may_read.broadcast {
            return Ok(Vec::new());
        }
        if !room.private {
            return Err("Replay is not allowed for public channels".into());
        }
        let since = wanted
            .get("since")
            .map_or(Some(0), Value::as_i64)
            .ok_or("Replay params are not valid")?;
        let (topic, limit) = (room.name.clone(), wanted["limit"].as_i64());
        let messages = self.client.call.read(access::service(), move |session| {
            broadcast::replay(session, &topic, since, limit)
        });
        messages
            .await
            .map_err(|_| "Realtime was unable to replay messages".into())
    }
}

impl Channel {
    /// Answers a join. `joined` is how many channels the socket has already.
    pub async fn join(client: &Arc<Client>, message: &Incoming, joined: usize) -> Option<Self> {
        let Payload::Json(request) = &message.payload else {
            return None;
        };
        let fault = client.call.sandbox.faults.take_join();
        if fault == Some(JoinFault::Timeout) {
            client.log(
                "JOIN",
                &message.topic,
                &client.key,
                vec!["A fault left this join unanswered.".into()],
            );
            return None;
        }
        let join_ref = if message.join_ref.is_null() {
            &message.reference
        } else {
            &message.join_ref
        };
        let line = Arc::new(Line::new(
            client.peer.clone(),
            message.topic.clone(),
            join_ref.clone(),
        ));
        let config = Config::read(&request["config"]);
        let mut applicant = Applicant {
            client,
            request,
            token: client.key.clone(),
            notes: Vec::new(),
        };
        let admitted = applicant.admit(&message.topic, &config, joined).await;
        let Applicant {
            token, mut notes, ..
        } = applicant;
        match admitted {
            Ok((room, may_read, replayed)) => {
                let channel = Self {
                    client: client.clone(),
                    line,
                    room,
                    token,
                    config,
                    may_read,
                    may_write: None,
                    presence: Default::default(),
                };
                let response = channel.config.echo(fault == Some(JoinFault::Mismatch));
                let bindings = channel.resolve_bindings().await;
                if let Err(refusal) = &bindings
                    && is_on(&request["config"]["postgres_changes_options"]["wait"])
                {
                    let reason = format!("RealtimeDisabledForConfiguration: {}", refusal.message);
                    let notes = [reason.clone()].into_iter().chain(refusal.advice.clone());
                    channel.log("JOIN", notes.collect());
                    (channel.line).reply(&message.reference, Err(json!({"reason": reason})));
                    return None;
                }
                let notes = channel.subscribe(bindings, || {
                    channel.enter(&message.reference, response, &request["config"], &replayed)
                });
                channel.log("JOIN", notes);
                Some(channel)
            }
            Err(reason) => {
                notes.insert(0, reason.clone());
                client.log("JOIN", &message.topic, &token, notes);
                line.reply(&message.reference, Err(json!({"reason": reason})));
                None
            }
        }
    }

    fn enter(&self, reference: &Value, response: Value, config: &Value, replayed: &[Broadcast]) {
        let presence_key = match &config["presence"]["key"] {
            Value::String(key) if !key.is_empty() => key.clone(),
            Value::Number(key) => key.to_string(),
            _ => Uuid::new_v4().to_string(),
        };
        let member = Member {
            line: self.line.clone(),
            may_read: self.may_read,
            presence_key,
            presence: None,
        };
        self.client.hub.enter(&self.room, member, |presence| {
            self.line.reply(reference, Ok(response));
            replayed.iter().for_each(|message| message.send(&self.line));
            if self.config.wants_presence && self.may_read.presence {
                self.line.push("presence_state", presence);
            }
        });
        if is_on(&config["broadcast"]["replication_ready"]) {
            self.system("system", Ok("Replication connection established"));
        }
    }
}
