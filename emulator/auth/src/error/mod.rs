//! Every way that a request fails, and the one place where a failure becomes a response.

mod codes;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use emulator_types::SqlState;
use serde::Serialize;
use serde_json::{Value as Json, json};

pub(crate) use codes::Refuse;

/// The result of any step of a flow.
pub type Result<T> = std::result::Result<T, Error>;

/// A refusal or failure, with Supabase Auth's status, code and message.
#[derive(Debug)]
pub struct Error {
    pub(crate) status: u16,
    pub(crate) code: &'static str,
    pub(crate) message: String,
    pub(crate) detail: Detail,
    /// Whether the transaction commits all the same, as when a reused token revokes its family.
    pub(crate) keeps_changes: bool,
}

/// What an error carries beyond its status, code and message.
#[derive(Debug)]
pub(crate) enum Detail {
    None,
    /// The rules that a password broke.
    WeakPassword(Vec<&'static str>),
    /// An OAuth error name. These have a body of their own shape.
    OAuth(String),
    /// What the database said.
    Database(emulator_types::Error),
    /// A cause that is for the log alone.
    Note(String),
}

/// The body that clients of the first API version get for a raise or a broken constraint.
#[derive(Serialize)]
struct DatabaseBody<'a> {
    code: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<&'a str>,
}

const UNEXPECTED: &str = "Unexpected failure, please check server logs for more information";

impl Error {
    fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            code,
            message: message.into(),
            detail: Detail::None,
            keeps_changes: false,
        }
    }

    /// A 500 whose cause goes to the log and not to the client.
    pub(crate) fn unexpected(cause: impl ToString) -> Self {
        Self::internal(UNEXPECTED).noting(cause)
    }

    pub(crate) fn oauth(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self::new(400, "", description).with(Detail::OAuth(name.into()))
    }

    /// Whether the database gave up on a lock that another transaction holds.
    pub(crate) fn is_lock_refusal(&self) -> bool {
        matches!(&self.detail, Detail::Database(error) if error.code == SqlState::LOCK_NOT_AVAILABLE)
    }

    /// Whether a unique key refused a row.
    pub(crate) fn is_duplicate(&self) -> bool {
        matches!(&self.detail, Detail::Database(error) if error.code == SqlState::UNIQUE_VIOLATION)
    }

    pub(crate) fn with(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    pub(crate) fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub(crate) fn noting(self, note: impl ToString) -> Self {
        self.with(Detail::Note(note.to_string()))
    }

    pub(crate) fn keeping_changes(self) -> Self {
        Self {
            keeps_changes: true,
            ..self
        }
    }

    /// The HTTP status that answers this error.
    pub fn status(&self) -> u16 {
        self.status
    }

    /// What the log says beyond the message: the database's error, or the setting at fault.
    fn cause(&self) -> Option<String> {
        match &self.detail {
            Detail::Database(error) => Some(error.to_string()),
            Detail::Note(note) => Some(note.clone()),
            _ => None,
        }
    }

    /// Tells the request log why the request failed.
    pub(crate) fn log(&self, call: &emulator_platform::Call) {
        call.note(self.to_string());
        if let Detail::Database(error) = &self.detail {
            let lines = [&error.detail, &error.context].into_iter().flatten();
            lines
                .flat_map(|text| text.lines())
                .for_each(|line| call.note(line));
        }
    }

    /// The name that OAuth gives this error in a redirect, if it has one.
    pub(crate) fn oauth_name(&self) -> Option<&str> {
        match (&self.detail, self.status) {
            (Detail::OAuth(name), _) => Some(name),
            (_, 400) => Some("invalid_request"),
            (_, 401) => Some("unauthorized_client"),
            (_, 403) => Some("access_denied"),
            (_, 500) => Some("server_error"),
            (_, 503) => Some("temporarily_unavailable"),
            _ => None,
        }
    }

    /// Renders the error for a client that did, or did not, ask for API version 2024-01-01.
    pub(crate) fn respond(&self, versioned: bool) -> HttpResponse {
        let (status, body) = self.body(versioned);
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = HttpResponse::build(status);
        if versioned {
            response.insert_header(("X-Supabase-Api-Version", "2024-01-01"));
        }
        if !self.code.is_empty() {
            response.insert_header(("X-Sb-Error-Code", self.code));
        }
        response.json(body)
    }

    fn body(&self, versioned: bool) -> (u16, Json) {
        let mut body = if versioned {
            json!({ "code": self.code, "message": self.message })
        } else {
            json!({ "code": self.status, "error_code": self.code, "msg": self.message })
        };
        match &self.detail {
            Detail::WeakPassword(reasons) => body["weak_password"] = json!({ "reasons": reasons }),
            Detail::OAuth(name) => {
                body = json!({ "error": name, "error_description": self.message });
            }
            Detail::Database(error) if !versioned => {
                let code = error.code.code();
                if let Some(status) = public_status(code) {
                    let body = DatabaseBody {
                        code,
                        message: &error.message,
                        hint: error.hint.as_deref(),
                        detail: error.detail.as_deref(),
                    };
                    return (status, json!(body));
                }
            }
            _ => {}
        }
        (self.status, body)
    }
}

/// The status for those SQLSTATEs that upstream lets a client see.
fn public_status(sql_state: &str) -> Option<u16> {
    match sql_state.strip_prefix("PT") {
        Some(status) => status.parse().ok(),
        None => (sql_state == "P0001" || sql_state.starts_with("23")).then_some(500),
    }
}

impl From<emulator_types::Error> for Error {
    fn from(error: emulator_types::Error) -> Self {
        Self::internal(UNEXPECTED).with(Detail::Database(error))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.cause() {
            Some(cause) => write!(f, "{}: {cause}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

/// Names the step in which an unexpected failure happened. Refusals pass through unchanged.
pub(crate) trait During {
    fn during(self, message: &str) -> Self;
}

impl<T> During for Result<T> {
    fn during(self, message: &str) -> Self {
        self.map_err(|mut error| {
            if error.message == UNEXPECTED {
                error.message = message.to_owned();
            }
            error
        })
    }
}
