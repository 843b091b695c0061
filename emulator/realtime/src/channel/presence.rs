//! `track` and `untrack`.

use serde_json::{Map, Value, json};

use super::{Channel, Ended};
use crate::broadcast::MAX_PAYLOAD_BYTES;

// Upstream's limit for one channel.
const MAX_CALLS: u32 = 5;
const WINDOW_SECONDS: i64 = 30;

#[derive(Default)]
pub struct Tracking {
    state: Option<Map<String, Value>>,
    calls: u32,
    window_ends: i64,
}

impl Tracking {
    fn count_call(&mut self, now: i64) -> bool {
        if now >= self.window_ends {
            (self.calls, self.window_ends) = (0, now + WINDOW_SECONDS);
        }
        self.calls += 1;
        self.calls <= MAX_CALLS
    }
}

impl Channel {
    pub(super) async fn update_presence(
        &mut self,
        reference: &Value,
        request: Value,
    ) -> Result<(), Ended> {
        if !self
            .presence
            .count_call(self.client.call.sandbox.clock.unix_seconds())
        {
            return Err(self.end("Client presence rate limit exceeded"));
        }
        let event = request["event"]
            .as_str()
            .unwrap_or_default()
            .to_ascii_lowercase();
        let state = match (event.as_str(), request.get("payload")) {
            ("untrack", _) => Ok(None),
            ("track", _) if !self.may_send("PRESENCE", |rights| rights.presence).await => {
                Err(json!({}))
            }
            ("track", Some(state)) if state.to_string().len() > MAX_PAYLOAD_BYTES => {
                return Err(self.end("Track message size exceeded"));
            }
            ("track", Some(Value::Object(state))) => Ok(Some(state.clone())),
            ("track", None) => Ok(Some(Map::new())),
            ("track", Some(_)) => Err(json!({"reason": "Presence track payload must be a map"})),
            _ => Err(json!({})),
        };
        if let Ok(state) = &state
            && *state != self.presence.state
        {
            self.presence.state.clone_from(state);
            self.client.hub.track(&self.room, &self.line, state.clone());
        }
        self.line.reply(reference, state.map(|_| json!({})));
        Ok(())
    }
}
