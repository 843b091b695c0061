//! A successful answer, in a form that can leave an engine thread.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use serde::Serialize;

use crate::error::{Error, Result};

pub(crate) struct Reply {
    status: StatusCode,
    headers: Vec<(&'static str, String)>,
    body: String,
}

impl Reply {
    fn new(status: StatusCode, body: String) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body,
        }
    }

    pub(crate) fn json(body: &impl Serialize) -> Result<Self> {
        let body = serde_json::to_string(body).map_err(Error::unexpected)?;
        Ok(Self::new(StatusCode::OK, body).with_header("content-type", "application/json"))
    }

    /// 200 and `{}`.
    pub(crate) fn done() -> Result<Self> {
        Self::json(&serde_json::Map::new())
    }

    pub(crate) fn no_content() -> Self {
        Self::new(StatusCode::NO_CONTENT, String::new())
    }

    pub(crate) fn html(page: String) -> Self {
        Self::new(StatusCode::OK, page).with_header("content-type", "text/html; charset=utf-8")
    }

    /// A 302.
    pub(crate) fn found(url: String) -> Self {
        Self::new(StatusCode::FOUND, String::new()).with_header("location", url)
    }

    /// A 303.
    pub(crate) fn see_other(url: String) -> Self {
        Self::found(url).with_status(StatusCode::SEE_OTHER)
    }

    pub(crate) fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub(crate) fn with_header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub(crate) fn respond(self) -> HttpResponse {
        let mut response = HttpResponse::build(self.status);
        for header in self.headers {
            response.insert_header(header);
        }
        response.body(self.body)
    }
}
