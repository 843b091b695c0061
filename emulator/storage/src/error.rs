//! Every way that a request fails, and the one place where a failure becomes a response.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use emulator_platform::Call;
use serde_json::json;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A refusal or failure, in Supabase Storage's words.
#[derive(Debug)]
pub(crate) struct Error {
    /// The body's `statusCode`. Upstream's HTTP status is 400 for nearly all of them.
    status: u16,
    http_status: u16,
    name: &'static str,
    code: &'static str,
    message: String,
    /// A cause that is for the log alone.
    note: Option<String>,
}

impl Error {
    pub(crate) fn new(status: u16, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            http_status: if status == 500 { 500 } else { 400 },
            name: code,
            code,
            message: message.into(),
            note: None,
        }
    }

    /// Gives the body's `error` an older name than its `code`.
    pub(crate) fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) fn noting(self, note: impl ToString) -> Self {
        Self {
            note: Some(note.to_string()),
            ..self
        }
    }

    /// A request that does not have the route's shape.
    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(400, "InvalidRequest", message).named("Error")
    }

    pub(crate) fn internal(cause: impl ToString) -> Self {
        Self::new(500, "InternalError", "Internal Server Error")
            .named("Internal")
            .noting(cause)
    }

    pub(crate) fn no_route(message: String) -> Self {
        Self {
            http_status: 404,
            ..Self::new(404, "NotFound", message).named("Not Found")
        }
    }

    pub(crate) fn no_bucket() -> Self {
        Self::new(404, "NoSuchBucket", "Bucket not found").named("Bucket not found")
    }

    pub(crate) fn no_object() -> Self {
        Self::new(404, "NoSuchKey", "Object not found").named("not_found")
    }

    pub(crate) fn denied(message: impl Into<String>) -> Self {
        Self::new(403, "AccessDenied", message).named("Unauthorized")
    }

    /// For a route that only the service role may use.
    pub(crate) fn wrong_role() -> Self {
        Self {
            http_status: 403,
            ..Self::denied("Access denied: Invalid role")
        }
    }

    /// For what a setting would turn on, which the Supabase CLI leaves off.
    pub(crate) fn not_enabled(feature: &str) -> Self {
        let message = format!("The feature {feature} is not enabled for this resource");
        Self::new(409, "FeatureNotEnabled", message)
    }

    pub(crate) fn lock_timeout() -> Self {
        Self::new(503, "LockTimeout", "acquiring lock timeout").named("acquiring_lock_timeout")
    }

    pub(crate) fn too_large() -> Self {
        let message = "The object exceeded the maximum allowed size";
        Self::new(413, "EntityTooLarge", message).named("Payload too large")
    }

    pub(crate) fn mime_type(mime_type: &str) -> Self {
        let message = format!("mime type {mime_type} is not supported");
        Self::new(415, "InvalidMimeType", message).named("invalid_mime_type")
    }

    pub(crate) fn no_content() -> Self {
        Self::new(400, "InvalidRequest", "No content provided")
    }

    /// Says which kind of thing a duplicate was.
    pub(crate) fn duplicate_as(self, code: &'static str) -> Self {
        match self.name {
            "Duplicate" => Self { code, ..self },
            _ => self,
        }
    }

    /// Gives one code the name that another protocol has for it.
    pub(crate) fn recoded(self, from: &str, code: &'static str) -> Self {
        match self.code == from {
            true => Self { code, ..self },
            false => self,
        }
    }

    pub(crate) fn code(&self) -> &'static str {
        self.code
    }

    /// The true status, and the message.
    pub(crate) fn summary(&self) -> (StatusCode, &str) {
        (status_code(self.status), &self.message)
    }

    pub(crate) fn log(&self, call: &Call) {
        call.note(self.to_string());
    }

    pub(crate) fn respond(&self) -> HttpResponse {
        HttpResponse::build(status_code(self.http_status)).json(json!({
            "statusCode": self.status.to_string(),
            "error": self.name,
            "code": self.code,
            "message": self.message,
        }))
    }

    /// As TUS clients expect an error: its true status, and plain text.
    pub(crate) fn respond_plainly(&self) -> HttpResponse {
        let (status, message) = self.summary();
        HttpResponse::build(status)
            .content_type("text/plain")
            .body(message.to_owned())
    }
}

fn status_code(status: u16) -> StatusCode {
    StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
}

impl From<emulator_types::Error> for Error {
    fn from(cause: emulator_types::Error) -> Self {
        let is_referenced = cause
            .detail
            .as_ref()
            .is_some_and(|detail| detail.contains("still referenced"));
        match cause.code.code() {
            "42501" if cause.message.contains("row-level security") => {
                Self::denied("new row violates row-level security policy")
            }
            "42501" => Self::denied(&cause.message),
            "23505" => Self::new(409, "ResourceAlreadyExists", "The resource already exists")
                .named("Duplicate"),
            "23503" if is_referenced => Self::new(
                409,
                "ResourceReferenced",
                "The resource could not be updated or removed due to a foreign key constraint",
            ),
            "23503" => Self::new(404, "InvalidRequest", "The related resource does not exist"),
            "22P02" => Self::new(400, "InvalidParameter", &cause.message),
            "55P03" => Self::new(423, "ResourceLocked", "The resource is locked"),
            "57014" => Self {
                http_status: 544,
                ..Self::new(
                    544,
                    "DatabaseTimeout",
                    "The connection to the database timed out",
                )
            },
            "42P17" => Self::new(
                503,
                "DatabaseInvalidObjectDefinition",
                "The database schema is invalid or incompatible.",
            ),
            code => Self::new(
                500,
                "DatabaseError",
                format!("database error, code: {code}"),
            ),
        }
        .noting(cause)
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::internal(cause)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.note {
            Some(note) if note.contains(&self.message) => f.write_str(note),
            Some(note) => write!(f, "{}: {note}", self.message),
            None => f.write_str(&self.message),
        }
    }
}
