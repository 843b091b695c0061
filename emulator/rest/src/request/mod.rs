//! From HTTP to a typed [`Request`]. Later stages never see raw text.

pub mod aliases;
mod grammar;
pub mod media;
pub mod params;
pub mod payload;
pub mod preferences;
pub mod range;
mod route;
pub mod tree;

use actix_web::HttpRequest;
use actix_web::http::Method;
use actix_web::http::header::{CONTENT_TYPE, RANGE};
use actix_web::web::Bytes;
use emulator_platform::blocking;
use emulator_types::Value;

use self::media::{Accept, Format, MediaType};
use self::params::Params;
use self::payload::Payload;
use self::preferences::{Preferences, Resolution, Return};
use self::range::Range;
pub use self::route::{Action, CONTENT_PROFILE, Route, Target};
use self::tree::Selection;
use crate::error::{RestError, Result};
use crate::plan::{Plan, Yield};
use crate::schema::Settings;

/// A larger body is read on an engine thread, so as not to hold up other requests.
const LARGE_BODY: usize = 64 << 10;

/// All of a request that decides its statements. Its values are not part of it, so requests that
/// differ only in those share a plan.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub schema: String,
    pub target: Target,
    pub selection: Selection,
    /// How many parameters the URL fills. Those of the body come after them.
    pub slots: usize,
    pub content_type: MediaType,
    /// The columns written or the arguments given, sorted.
    pub keys: Vec<String>,
    /// How many rows the body has.
    pub rows: usize,
    pub resolution: Option<Resolution>,
    pub returning: Return,
    pub counted: bool,
}

pub struct Request {
    pub shape: Shape,
    /// The values of the URL's parameters.
    pub values: Vec<Value>,
    pub payload: Payload,
    pub preferences: Preferences,
    pub accept: Accept,
    pub range: Range,
    pub headers_only: bool,
    /// Whether the response names its schema.
    pub profiled: bool,
    /// The query string with its parameters sorted.
    pub canonical_query: String,
}

pub fn header(
    http: &HttpRequest,
    name: impl actix_web::http::header::AsHeaderName,
) -> Option<&str> {
    str::from_utf8(http.headers().get(name)?.as_bytes()).ok()
}

impl Request {
    pub async fn read(
        http: &HttpRequest,
        route: Route,
        target: Target,
        body: Bytes,
        settings: &Settings,
    ) -> Result<Self> {
        let action = target.action;
        let preferences = Preferences::read(http, settings);
        let asked = header(http, RANGE).filter(|_| http.method() == Method::GET);
        let mut params = Params::read(http.query_string(), action)?;
        let range = params.settle_ranges(Range::from_header(asked), action, settings.max_rows)?;
        let content_type = header(http, CONTENT_TYPE).filter(|_| action.has_body());
        let content_type = content_type.map_or(MediaType::Json, MediaType::parse);
        let payload = match action {
            Action::CallByGet => Payload::from_arguments(params.arguments),
            _ if body.len() > LARGE_BODY => {
                let (content_type, columns) = (content_type.clone(), params.columns);
                blocking(move || Payload::read(body, &content_type, columns, action)).await?
            }
            _ if action.has_body() => Payload::read(body, &content_type, params.columns, action)?,
            _ => Payload::default(),
        };

        let shape = Shape {
            schema: route.schema,
            target,
            selection: params.selection,
            slots: params.values.len(),
            content_type,
            keys: payload.keys.clone(),
            rows: payload.rows.len(),
            resolution: preferences.resolution,
            returning: preferences.returning.unwrap_or(Return::Minimal),
            counted: preferences.count.is_some(),
        };
        Ok(Self {
            shape,
            values: params.values,
            payload,
            preferences,
            accept: Accept::read(http, settings.allows_plans),
            range,
            headers_only: http.method() == Method::HEAD,
            profiled: route.profiled,
            canonical_query: params.canonical,
        })
    }

    pub fn format(&self, plan: &Plan) -> Result<Format<'_>> {
        self.accept.format(plan.media.as_ref())
    }

    /// The checks of headers that PostgREST makes only once the names in the URL are found.
    pub fn check_acceptable(&self, plan: &Plan) -> Result<()> {
        if self.preferences.is_strict() && !self.preferences.invalid.is_empty() {
            return Err(RestError::Preferences(self.preferences.invalid.join(", ")));
        }
        self.format(plan)?;
        if self.preferences.most_affected().is_some()
            && !matches!(plan.yields, Yield::Rows | Yield::Scalars)
        {
            return Err(RestError::MaxAffectedOnSingle);
        }
        Ok(())
    }
}
