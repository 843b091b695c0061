//! What the method, path and profile headers ask for.

use actix_web::HttpRequest;
use actix_web::http::header::HeaderName;
use emulator_platform::Call;

use super::header;
use crate::error::{RestError, Result};
use crate::schema::Settings;

pub static CONTENT_PROFILE: HeaderName = HeaderName::from_static("content-profile");
static ACCEPT_PROFILE: HeaderName = HeaderName::from_static("accept-profile");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Read,
    Insert,
    /// Inserts or replaces the one row whose key is in the URL.
    Put,
    Update,
    Delete,
    CallByGet,
    CallByPost,
}

impl Action {
    pub fn has_body(self) -> bool {
        matches!(
            self,
            Self::Insert | Self::Put | Self::Update | Self::CallByPost
        )
    }

    pub fn is_call(self) -> bool {
        matches!(self, Self::CallByGet | Self::CallByPost)
    }

    pub fn is_write(self) -> bool {
        matches!(self, Self::Insert | Self::Put | Self::Update | Self::Delete)
    }
}

/// A table, view or function, and what to do with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub name: String,
    pub action: Action,
}

pub struct Route {
    pub schema: String,
    /// Whether there was a choice of schema.
    pub profiled: bool,
    /// `None` at the root, which describes the schema.
    pub target: Option<Target>,
}

impl Route {
    pub fn read(
        call: &Call,
        http: &HttpRequest,
        settings: &Settings,
        content_profile: Option<&str>,
    ) -> Result<Self> {
        let method = http.method().as_str();
        let mut segments = call.segments();
        let is_call = match &segments[..] {
            [] | [_] => false,
            [prefix, _] if prefix == "rpc" => true,
            _ => return Err(RestError::Path),
        };
        let sends = matches!(method, "POST" | "PUT" | "PATCH" | "DELETE");
        let profile = match sends {
            true => header(http, &CONTENT_PROFILE).or(content_profile),
            false => header(http, &ACCEPT_PROFILE),
        };
        let schema = profile
            .or(settings.schemas.first().map(String::as_str))
            .unwrap_or("public");
        if !settings.exposes(schema) {
            return Err(RestError::Schema {
                asked: schema.into(),
                exposed: settings.schemas.join(", "),
            });
        }
        let action = match (method, is_call) {
            ("GET" | "HEAD" | "OPTIONS", true) => Action::CallByGet,
            ("POST", true) => Action::CallByPost,
            (_, true) => return Err(RestError::CallMethod(method.into())),
            ("GET" | "HEAD" | "OPTIONS", _) => Action::Read,
            _ if segments.is_empty() => return Err(RestError::Method(method.into())),
            ("POST", _) => Action::Insert,
            ("PUT", _) => Action::Put,
            ("PATCH", _) => Action::Update,
            ("DELETE", _) => Action::Delete,
            _ => return Err(RestError::Method(method.into())),
        };
        Ok(Self {
            schema: schema.into(),
            profiled: profile.is_some() || settings.schemas.len() > 1,
            target: segments.pop().map(|name| Target { name, action }),
        })
    }
}
