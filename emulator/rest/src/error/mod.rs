//! Every refusal, with PostgREST's status, code and wording.

mod database;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{HeaderName, HeaderValue};
use emulator_platform::BodyError;
use emulator_types::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

pub type Result<T> = std::result::Result<T, RestError>;

#[derive(Debug)]
pub enum RestError {
    Syntax {
        message: String,
        details: String,
    },
    CallMethod(String),
    InvalidBody(String),
    Body(BodyError),
    /// The body has too many rows or values.
    Bulk(String),
    Range(String),
    PutFilters,
    PutRange,
    PutMismatch,
    Schema {
        asked: String,
        exposed: String,
    },
    MediaType(String),
    NotEmbedded(String),
    /// A table's name, and the alias that must be used for it.
    Aliased(String, String),
    ResponseHeaders,
    ResponseStatus,
    NotSingular(u64),
    Method(String),
    RelatedOrder {
        origin: String,
        target: String,
    },
    Raise {
        details: String,
        hint: &'static str,
    },
    Preferences(String),
    AggregatesOff,
    MaxAffected(u64),
    MaxAffectedOnSingle,
    Path,
    OpenApiOff,
    NotImplemented(&'static str),
    NoRelationship(Box<Miss>),
    AmbiguousRelationship(Box<Miss>),
    NoFunction(Box<Miss>),
    AmbiguousFunction(String),
    NoColumn {
        table: String,
        column: String,
    },
    NoTable {
        name: String,
        hint: Option<String>,
    },
    Token {
        message: String,
        details: Option<String>,
    },
    TokenRequired,
    Claims(&'static str),
    Database(Error),
    /// A database error for a caller who has not signed in. A missing privilege is then 401, not
    /// 403.
    AnonymousDatabase(Error),
}

/// What the schema cache says when a name matches nothing, or too much.
#[derive(Debug)]
pub struct Miss {
    pub message: String,
    pub details: Json,
    pub hint: Option<String>,
}

impl From<Error> for RestError {
    fn from(error: Error) -> Self {
        Self::Database(error)
    }
}

impl From<BodyError> for RestError {
    fn from(error: BodyError) -> Self {
        Self::Body(error)
    }
}

/// An error as it is sent.
#[derive(Serialize, Deserialize)]
pub struct Report {
    code: String,
    #[serde(default)]
    details: Json,
    hint: Option<String>,
    message: String,
    #[serde(skip)]
    status: u16,
    #[serde(skip)]
    headers: Vec<(String, String)>,
}

fn report(status: u16, code: &str, message: impl Into<String>) -> Report {
    let (code, message) = (code.into(), message.into());
    Report {
        code,
        details: Json::Null,
        hint: None,
        message,
        status,
        headers: Vec::new(),
    }
}

impl Report {
    fn details(self, details: impl Into<Json>) -> Self {
        Self {
            details: details.into(),
            ..self
        }
    }

    fn hint(self, hint: impl Into<Option<String>>) -> Self {
        Self {
            hint: hint.into(),
            ..self
        }
    }

    fn challenge(mut self, challenge: impl Into<String>) -> Self {
        self.headers
            .push(("www-authenticate".into(), challenge.into()));
        self
    }

    fn invalid_token(self) -> Self {
        let description = format!("error_description={:?}", self.message);
        self.challenge(format!("Bearer error=\"invalid_token\", {description}"))
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

impl RestError {
    /// A terse one has no `details` or `hint`.
    pub fn response(self, is_terse: bool) -> HttpResponse {
        let mut report = self.report();
        let status = StatusCode::from_u16(report.status)
            .ok()
            .filter(|s| !s.is_informational());
        let mut response = HttpResponse::build(status.unwrap_or(StatusCode::INTERNAL_SERVER_ERROR));
        response.content_type("application/json; charset=utf-8");
        report.headers.push((
            "proxy-status".into(),
            format!("PostgREST; error={}", report.code),
        ));
        for (name, value) in &report.headers {
            if let (Ok(name), Ok(value)) =
                (HeaderName::try_from(name), HeaderValue::try_from(value))
            {
                response.append_header((name, value));
            }
        }
        response.body(match is_terse {
            true => serde_json::json!({"code": report.code, "message": report.message}).to_string(),
            false => report.json(),
        })
    }

    pub fn report(self) -> Report {
        let miss = |status, code, miss: Box<Miss>| {
            report(status, code, miss.message)
                .details(miss.details)
                .hint(miss.hint)
        };
        match self {
            Self::Syntax { message, details } => report(400, "PGRST100", message).details(details),
            Self::CallMethod(method) => report(
                405,
                "PGRST101",
                format!("Cannot use the {method} method on RPC"),
            ),
            Self::InvalidBody(message) => report(400, "PGRST102", message),
            Self::Body(error @ BodyError::TooLarge(_)) => {
                report(413, "PGRST102", error.to_string())
            }
            Self::Body(error) => report(400, "PGRST102", error.to_string()),
            Self::Bulk(message) => report(413, "PGRST102", message),
            Self::Range(details) => {
                report(416, "PGRST103", "Requested range not satisfiable").details(details)
            }
            Self::PutFilters => report(
                405,
                "PGRST105",
                "Filters must include all and only primary key columns with 'eq' operators",
            ),
            Self::Schema { asked, exposed } => {
                report(406, "PGRST106", format!("Invalid schema: {asked}"))
                    .hint(format!("Only the following schemas are exposed: {exposed}"))
            }
            Self::MediaType(asked) => report(
                406,
                "PGRST107",
                format!("None of these media types are available: {asked}"),
            ),
            Self::Aliased(name, alias) => Self::NotEmbedded(name.clone())
                .report()
                .details("Target names are not allowed in filters if they have an alias")
                .hint(format!(
                    "Change '{name}' to '{alias}' in filters, orders or limits."
                )),
            Self::NotEmbedded(name) => report(
                400,
                "PGRST108",
                format!("'{name}' is not an embedded resource in this request"),
            )
            .hint(format!(
                "Verify that '{name}' is included in the 'select' query parameter."
            )),
            Self::ResponseHeaders => report(
                500,
                "PGRST111",
                "response.headers guc must be a JSON array composed of objects with a single key \
                 and a string value",
            ),
            Self::ResponseStatus => report(
                500,
                "PGRST112",
                "response.status guc must be a valid status code",
            ),
            Self::PutRange => report(
                400,
                "PGRST114",
                "limit/offset querystring parameters are not allowed for PUT",
            ),
            Self::PutMismatch => report(
                400,
                "PGRST115",
                "Payload values do not match URL in primary key column(s)",
            ),
            Self::NotSingular(rows) => report(
                406,
                "PGRST116",
                "Cannot coerce the result to a single JSON object",
            )
            .details(format!("The result contains {rows} rows")),
            Self::Method(method) => report(
                405,
                "PGRST117",
                format!("Unsupported HTTP method: {method}"),
            ),
            Self::RelatedOrder { origin, target } => report(
                400,
                "PGRST118",
                format!("A related order on '{target}' is not possible"),
            )
            .details(format!(
                "'{origin}' and '{target}' do not form a many-to-one or one-to-one \
                     relationship"
            )),
            Self::Raise { details, hint } => report(
                500,
                "PGRST121",
                "Could not parse JSON in the \"RAISE SQLSTATE 'PGRST'\" error",
            )
            .details(details)
            .hint(hint.to_owned()),
            Self::Preferences(list) => report(
                400,
                "PGRST122",
                "Invalid preferences given with handling=strict",
            )
            .details(format!("Invalid preferences: {list}")),
            Self::AggregatesOff => {
                report(400, "PGRST123", "Use of aggregate functions is not allowed")
            }
            Self::MaxAffected(rows) => report(
                400,
                "PGRST124",
                "Query result exceeds max-affected preference constraint",
            )
            .details(format!("The query affects {rows} rows")),
            Self::Path => report(404, "PGRST125", "Invalid path specified in request URL"),
            Self::OpenApiOff => report(404, "PGRST126", "Root endpoint metadata is disabled"),
            Self::NotImplemented(what) => {
                report(400, "PGRST127", "Feature not implemented").details(what)
            }
            Self::MaxAffectedOnSingle => report(
                400,
                "PGRST128",
                "Function must return SETOF or TABLE when max-affected preference is used with \
                 handling=strict",
            ),
            Self::NoRelationship(found) => miss(400, "PGRST200", found),
            Self::AmbiguousRelationship(found) => miss(300, "PGRST201", found),
            Self::NoFunction(found) => miss(404, "PGRST202", found),
            Self::AmbiguousFunction(list) => report(
                300,
                "PGRST203",
                format!("Could not choose the best candidate function between: {list}"),
            )
            .hint(
                "Try renaming the parameters or the function itself in the database so function \
                 overloading can be resolved"
                    .to_owned(),
            ),
            Self::NoColumn { table, column } => report(
                400,
                "PGRST204",
                format!("Could not find the '{column}' column of '{table}' in the schema cache"),
            ),
            Self::NoTable { name, hint } => report(
                404,
                "PGRST205",
                format!("Could not find the table '{name}' in the schema cache"),
            )
            .hint(hint),
            Self::Token { message, details } => report(401, "PGRST301", message)
                .details(details)
                .invalid_token(),
            Self::TokenRequired => {
                report(401, "PGRST302", "Anonymous access is disabled").challenge("Bearer")
            }
            Self::Claims(message) => report(401, "PGRST303", message).invalid_token(),
            Self::Database(error) => database::describe(&error, false),
            Self::AnonymousDatabase(error) => database::describe(&error, true),
        }
    }
}
