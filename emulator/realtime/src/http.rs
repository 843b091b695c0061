//! Broadcasting over HTTP.

use actix_web::http::StatusCode;
use actix_web::{HttpMessage, HttpRequest, HttpResponse, web::Payload};
use emulator_platform::{BodyError, Call};
use serde_json::{Map, Value, json};

use crate::access::{self, Direction};
use crate::broadcast::Broadcast;
use crate::frame::Packed;
use crate::hub::{Hub, Room};
use crate::query_parameter;
use crate::token::Token;

const TOO_LARGE: &str = "Payload size exceeds tenant limit";
const BLANK: &str = "can't be blank";

pub enum Failure {
    Unauthenticated,
    Forbidden,
    Body(BodyError),
    NotJson,
    MediaType,
    /// Complaints by field.
    Invalid(Value),
}

impl From<Failure> for HttpResponse {
    fn from(failure: Failure) -> Self {
        let (status, message) = match failure {
            Failure::Invalid(errors) => {
                return Self::UnprocessableEntity().json(json!({"errors": errors}));
            }
            Failure::Unauthenticated => (StatusCode::UNAUTHORIZED, "Unauthorized".into()),
            Failure::Forbidden => (StatusCode::FORBIDDEN, "Unauthorized".into()),
            Failure::Body(error @ BodyError::TooLarge(_)) => {
                (StatusCode::PAYLOAD_TOO_LARGE, error.to_string())
            }
            Failure::Body(error) => (StatusCode::BAD_REQUEST, error.to_string()),
            Failure::NotJson => (
                StatusCode::BAD_REQUEST,
                "The request body is not valid JSON".into(),
            ),
            Failure::MediaType => (
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "Unsupported Media Type. Use application/json or application/octet-stream".into(),
            ),
        };
        Self::build(status).json(json!({"message": message}))
    }
}

fn authenticate(call: &Call, request: &HttpRequest) -> Result<Token, Failure> {
    let text = call
        .bearer()
        .or_else(|| request.headers().get("apikey")?.to_str().ok());
    Token::verify(call, text.unwrap_or_default()).map_err(|refusal| {
        call.note(refusal.message());
        Failure::Unauthenticated
    })
}

/// Sends the message if the caller may, and says whether it did.
async fn send(
    call: &Call,
    request: &HttpRequest,
    token: &Token,
    room: &Room,
    message: &Broadcast,
) -> bool {
    if room.private {
        let (rights, notes) = access::rights(
            call,
            token,
            &access::headers_json(request, ""),
            &room.name,
            Direction::Write,
        )
        .await;
        if !rights.broadcast {
            call.note(format!(
                "The message to the private channel {} was dropped.",
                room.name
            ));
            notes.into_iter().for_each(|note| call.note(note));
            return false;
        }
    }
    Hub::of(&call.sandbox).broadcast(room, message, None);
    true
}

/// `POST /api/broadcast`. A private message that is refused vanishes.
pub async fn send_batch(
    call: &Call,
    request: &HttpRequest,
    payload: Payload,
) -> Result<(), Failure> {
    let token = authenticate(call, request)?;
    let body = call.body(payload).await.map_err(Failure::Body)?;
    let body: Value = serde_json::from_slice(&body).map_err(|_| Failure::NotJson)?;
    let Some(messages) = body["messages"]
        .as_array()
        .filter(|messages| !messages.is_empty())
    else {
        return Err(Failure::Invalid(json!({"messages": [BLANK]})));
    };
    let messages: Vec<_> = messages.iter().map(read_message).collect();
    if messages.iter().any(Result::is_err) {
        let complaints: Vec<_> = messages
            .into_iter()
            .map(|message| message.err().unwrap_or_default())
            .collect();
        return Err(Failure::Invalid(json!({"messages": complaints})));
    }
    for (room, message) in messages.iter().flatten() {
        send(call, request, &token, room, message).await;
    }
    Ok(())
}

fn read_message(message: &Value) -> Result<(Room, Broadcast), Map<String, Value>> {
    let text = |field: &str| message[field].as_str().filter(|text| !text.is_empty());
    let validity = [
        ("topic", text("topic").is_some()),
        ("event", text("event").is_some()),
        ("payload", message["payload"].is_object()),
    ];
    let faulty = validity.into_iter().filter(|(_, valid)| !valid);
    let mut complaints: Map<_, _> = faulty
        .map(|(field, _)| {
            (
                field.into(),
                json!([if message[field].is_null() {
                    BLANK
                } else {
                    "is invalid"
                }]),
            )
        })
        .collect();
    let meta = text("id").map(|id| json!({"id": id}));
    let broadcast = Broadcast::new(
        text("event").unwrap_or_default(),
        message["payload"].clone(),
        meta,
    );
    if broadcast.is_too_large() {
        complaints.insert("payload".into(), json!([TOO_LARGE]));
    }
    let room = Room {
        name: text("topic").unwrap_or_default().into(),
        private: message["private"] == true,
    };
    if complaints.is_empty() {
        Ok((room, broadcast))
    } else {
        Err(complaints)
    }
}

/// `POST /api/broadcast/{topic}/events/{event}`
pub async fn send_one(
    call: &Call,
    request: &HttpRequest,
    payload: Payload,
    topic: &str,
    event: &str,
) -> Result<(), Failure> {
    let token = authenticate(call, request)?;
    let bytes = call.body(payload).await.map_err(Failure::Body)?;
    let is_json = match request.content_type() {
        "application/json" | "" => true,
        "application/octet-stream" => false,
        _ => return Err(Failure::MediaType),
    };
    if is_json {
        serde_json::from_slice::<Value>(&bytes).map_err(|_| Failure::NotJson)?;
    }
    let message = Broadcast::Packed(
        Packed {
            event: event.into(),
            is_json,
            bytes,
        },
        String::new(),
    );
    if message.is_too_large() {
        return Err(Failure::Invalid(json!({"payload": [TOO_LARGE]})));
    }
    let room = Room {
        name: topic.into(),
        private: query_parameter(request, "private").as_deref() == Some("true"),
    };
    if send(call, request, &token, &room, &message).await {
        Ok(())
    } else {
        Err(Failure::Forbidden)
    }
}
