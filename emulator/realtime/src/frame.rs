//! The two framings of Phoenix messages, and the binary frames that carry broadcasts.

use std::fmt;

use bytes::{BufMut, Bytes};
use serde::Deserialize;
use serde_json::{Value, json};

const BROADCAST_TO_SERVER: u8 = 3;
const BROADCAST_TO_CLIENT: u8 = 4;

/// The framing that a socket asks for with `vsn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// A message is an object.
    One,
    /// A message is an array, and a broadcast may be binary.
    Two,
}

/// A message from a client.
#[derive(Clone, Debug, PartialEq)]
pub struct Incoming {
    /// The `ref` of the join that it belongs to, or null.
    pub join_ref: Value,
    /// What the reply must repeat.
    pub reference: Value,
    pub topic: String,
    pub event: String,
    pub payload: Payload,
}

/// What a message carries.
#[derive(Clone, Debug, PartialEq)]
pub enum Payload {
    Json(Value),
    /// From a binary frame, whose event is always `broadcast`.
    Packed(Packed),
}

/// A broadcast as binary frames hold it.
#[derive(Clone, Debug, PartialEq)]
pub struct Packed {
    /// The application's name for the event.
    pub event: String,
    /// Whether `bytes` is JSON text.
    pub is_json: bool,
    pub bytes: Bytes,
}

/// A message to a client.
#[derive(Clone, Debug, PartialEq)]
pub enum Outgoing {
    Text(String),
    Binary(Vec<u8>),
}

/// Why a frame is not a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Malformed(String);

impl fmt::Display for Malformed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "malformed frame: {}", self.0)
    }
}

fn malformed(reason: impl fmt::Display) -> Malformed {
    Malformed(reason.to_string())
}

#[derive(Deserialize)]
struct Fields {
    #[serde(default)]
    join_ref: Value,
    #[serde(default, rename = "ref")]
    reference: Value,
    topic: String,
    event: String,
    #[serde(default)]
    payload: Value,
}

/// Reads a text frame: an object, or an array of the same fields in order.
pub fn parse_text(text: &str) -> Result<Incoming, Malformed> {
    let Fields {
        join_ref,
        reference,
        topic,
        event,
        payload,
    } = serde_json::from_str(text).map_err(malformed)?;
    Ok(Incoming {
        join_ref,
        reference,
        topic,
        event,
        payload: Payload::Json(payload),
    })
}

/// Reads a binary frame: its kind, five lengths, an encoding, five strings and the payload.
pub fn parse_binary(frame: &Bytes) -> Result<Incoming, Malformed> {
    let Some(([BROADCAST_TO_SERVER, lengths @ .., encoding], mut rest)) =
        frame.split_first_chunk::<7>()
    else {
        return Err(malformed("not a broadcast"));
    };
    let mut strings = <[String; 5]>::default();
    for (string, length) in strings.iter_mut().zip(lengths) {
        let bytes = rest
            .split_off(..usize::from(*length))
            .ok_or_else(|| malformed("it ends early"))?;
        *string = String::from_utf8_lossy(bytes).into_owned();
    }
    let [join_ref, reference, topic, event, _metadata] = strings;
    let is_json = *encoding == 1;
    if is_json {
        serde_json::from_slice::<Value>(rest).map_err(malformed)?;
    }
    let or_null = |text: String| {
        if text.is_empty() {
            Value::Null
        } else {
            text.into()
        }
    };
    Ok(Incoming {
        join_ref: or_null(join_ref),
        reference: or_null(reference),
        topic,
        event: "broadcast".into(),
        payload: Payload::Packed(Packed {
            event,
            is_json,
            bytes: frame.slice_ref(rest),
        }),
    })
}

impl Version {
    /// Writes a text frame. `payload` prints as JSON.
    pub fn text(
        self,
        join_ref: &Value,
        reference: &Value,
        topic: &str,
        event: &str,
        payload: impl fmt::Display,
    ) -> Outgoing {
        let (topic, event) = (json!(topic), json!(event));
        Outgoing::Text(match self {
            Self::One => format!(
                r#"{{"ref":{reference},"topic":{topic},"event":{event},"payload":{payload}}}"#
            ),
            Self::Two => format!("[{join_ref},{reference},{topic},{event},{payload}]"),
        })
    }
}

impl Packed {
    /// Writes a binary frame, unless a name is too long for one.
    pub fn binary(&self, topic: &str, metadata: &str) -> Option<Outgoing> {
        let strings = [topic, &self.event, metadata];
        let mut frame = vec![BROADCAST_TO_CLIENT];
        for string in strings {
            frame.push(u8::try_from(string.len()).ok()?);
        }
        frame.push(u8::from(self.is_json));
        for string in strings {
            frame.put_slice(string.as_bytes());
        }
        frame.put_slice(&self.bytes);
        Some(Outgoing::Binary(frame))
    }
}
