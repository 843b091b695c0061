//! Broadcast messages, in the form that each framing takes, and those kept in `realtime.messages`.

use bytes::Bytes;
use emulator_engine::Session;
use emulator_types::{Result, Value as Sql};
use serde_json::{Value, json};

use crate::frame::{Packed, Version};
use crate::peer::Line;

/// Upstream's default limit on a broadcast or a presence payload.
pub const MAX_PAYLOAD_BYTES: usize = 3_000_000;

const MAX_REPLAYED: i64 = 25;

const REPLAY: &str = "
    select id, event, payload, binary_payload from realtime.messages
    where topic = $1 and private and extension = 'broadcast'
      and inserted_at >= to_timestamp($2 / 1000.0) at time zone 'UTC'
    order by inserted_at desc
    limit $3";

pub enum Broadcast {
    /// JSON text: `{type, event, payload}`.
    Envelope(String),
    /// With JSON text for `meta`, or nothing.
    Packed(Packed, String),
}

impl Broadcast {
    pub fn new(event: &str, payload: Value, meta: Option<Value>) -> Self {
        let mut envelope = json!({"type": "broadcast", "event": event, "payload": payload});
        if let Some(meta) = meta {
            envelope["meta"] = meta;
        }
        Self::Envelope(envelope.to_string())
    }

    /// From the `id`, `event`, `payload` and `binary_payload` of a stored message.
    pub fn stored([id, event, payload, binary]: [&Sql; 4], replayed: bool) -> Option<Self> {
        let mut meta = json!({"id": id.as_uuid()?});
        if replayed {
            meta["replayed"] = true.into();
        }
        let event = event.as_text()?;
        Some(match binary.as_bytes() {
            Some(bytes) => Self::Packed(
                Packed {
                    event: event.into(),
                    is_json: false,
                    bytes: Bytes::copy_from_slice(bytes),
                },
                meta.to_string(),
            ),
            None => Self::new(event, payload.as_jsonb()?.to_serde(), Some(meta)),
        })
    }

    pub fn is_too_large(&self) -> bool {
        MAX_PAYLOAD_BYTES
            < match self {
                Self::Envelope(text) => text.len(),
                Self::Packed(packed, _) => packed.bytes.len(),
            }
    }

    /// Raw bytes cannot reach a client of the first framing.
    pub fn send(&self, line: &Line) {
        match self {
            Self::Envelope(text) => line.push("broadcast", text),
            Self::Packed(packed, meta) => {
                let binary =
                    (line.peer.version == Version::Two).then(|| packed.binary(&line.topic, meta));
                if let Some(frame) = binary.flatten() {
                    line.peer.send(frame);
                } else if packed.is_json {
                    let (event, payload) =
                        (json!(packed.event), String::from_utf8_lossy(&packed.bytes));
                    line.push(
                        "broadcast",
                        format_args!(
                            r#"{{"type":"broadcast","event":{event},"payload":{payload}}}"#
                        ),
                    );
                }
            }
        }
    }
}

/// The last messages that SQL sent to a private topic since a time in milliseconds, oldest first.
pub fn replay(
    session: &mut Session,
    topic: &str,
    since: i64,
    limit: Option<i64>,
) -> Result<Vec<Broadcast>> {
    let limit = limit.unwrap_or(MAX_REPLAYED).clamp(1, MAX_REPLAYED);
    let found = session.query(REPLAY, &[topic.into(), since.into(), limit.into()])?;
    let messages = found
        .rows
        .iter()
        .rev()
        .filter_map(|row| Broadcast::stored(row.first_chunk()?.each_ref(), true));
    Ok(messages.collect())
}
