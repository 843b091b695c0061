//! How the control API refuses.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use emulator_platform::BodyError;
use emulator_types::Error;
use serde_json::{Value, json};

use crate::failure::Failure;

pub(super) type Result<T> = std::result::Result<T, Refusal>;

/// A status, and a JSON body that has a `message`.
pub(super) struct Refusal {
    status: StatusCode,
    body: Value,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self {
            status,
            body: json!({"message": message.into()}),
        }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    /// Adds a field to the body.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.body[name] = value.into();
        self
    }

    pub fn into_body(self) -> Value {
        self.body
    }

    pub fn respond(self) -> HttpResponse {
        HttpResponse::build(self.status).json(self.body)
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let refusal = Self::bad_request(&error.message).with("code", error.code.code());
        refusal
            .with("detail", error.detail.clone())
            .with("hint", error.hint.clone())
            .with("context", error.context.clone())
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::new(StatusCode::CONFLICT, failure.to_string())
    }
}

impl From<BodyError> for Refusal {
    fn from(error: BodyError) -> Self {
        let status = match error {
            BodyError::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            BodyError::Incomplete => StatusCode::BAD_REQUEST,
        };
        Self::new(status, format!("{error}."))
    }
}
