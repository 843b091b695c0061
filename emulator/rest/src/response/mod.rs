//! The status and headers of a request that succeeded.

pub mod body;

use std::borrow::Cow;
use std::collections::BTreeMap;

use actix_web::HttpResponse;
use actix_web::body::BoxBody;
use actix_web::http::StatusCode;
use actix_web::http::header::{
    ALLOW, CONTENT_LOCATION, CONTENT_RANGE, CONTENT_TYPE, HeaderName, HeaderValue, LOCATION,
};
use actix_web::web::Bytes;
use emulator_engine::catalog::{TriggerEvent, Volatility};
use percent_encoding::utf8_percent_encode;

use crate::error::{RestError, Result};
use crate::plan::{Plan, Yield};
use crate::request::media::MediaType;
use crate::request::params::ESCAPED;
use crate::request::preferences::{Count, Ending, Handling, Missing, Resolution, Return};
use crate::request::{Action, CONTENT_PROFILE, Request, Shape};
use crate::schema::SchemaCache;
use crate::transaction::Done;

const PREFERENCE_APPLIED: HeaderName = HeaderName::from_static("preference-applied");

/// A response that can leave the engine's thread.
pub struct Reply {
    status: StatusCode,
    headers: Vec<(HeaderName, Cow<'static, str>)>,
    body: Vec<u8>,
}

impl Reply {
    pub fn new(plan: &Plan, request: &Request, mut done: Done) -> Result<Self> {
        let shape = &request.shape;
        let mut reply = Self {
            status: StatusCode::OK,
            headers: Vec::new(),
            body: std::mem::take(&mut done.body),
        };
        let format = request.format(plan)?;
        let is_plan = matches!(format.media, MediaType::Plan(_));
        let has_content = if is_plan {
            true
        } else if shape.target.action.is_write() {
            reply.describe_write(shape, &done);
            shape.returning == Return::Representation
        } else {
            reply.describe_read(plan, request, &done);
            plan.yields != Yield::Nothing
        };
        if has_content {
            reply.headers.push((CONTENT_TYPE, format.content_type()));
            reply.headers.extend(
                request
                    .profiled
                    .then(|| (CONTENT_PROFILE.clone(), shape.schema.clone().into())),
            );
        }
        reply.headers.extend(
            applied_preferences(plan, request)
                .filter(|_| !is_plan)
                .map(|list| (PREFERENCE_APPLIED, list.into())),
        );
        reply.apply_overrides(done)
    }

    fn describe_read(&mut self, plan: &Plan, request: &Request, done: &Done) {
        let first = request.range.first.unsigned_abs();
        self.headers
            .push((CONTENT_RANGE, content_range(first, done.count, done.total)));
        if request.shape.target.action == Action::Read {
            let name = Cow::from(utf8_percent_encode(&request.shape.target.name, ESCAPED));
            let location = ["/", &name, &request.canonical_query].concat();
            self.headers.push((CONTENT_LOCATION, location.into()));
        }
        match done.total {
            _ if plan.yields == Yield::Nothing => self.status = StatusCode::NO_CONTENT,
            Some(total) if first > total => {
                let details =
                    format!("An offset of {first} was requested, but there are only {total} rows.");
                self.status = StatusCode::RANGE_NOT_SATISFIABLE;
                self.body = RestError::Range(details).report().json().into();
            }
            Some(total) if done.count < total => self.status = StatusCode::PARTIAL_CONTENT,
            _ => {}
        }
    }

    fn describe_write(&mut self, shape: &Shape, done: &Done) {
        let action = shape.target.action;
        let inserted = done.count > done.merged;
        self.status = match action {
            Action::Insert if inserted || shape.resolution != Some(Resolution::Merge) => {
                StatusCode::CREATED
            }
            Action::Insert => StatusCode::OK,
            _ if shape.returning != Return::Representation => StatusCode::NO_CONTENT,
            Action::Put if inserted => StatusCode::CREATED,
            _ => StatusCode::OK,
        };
        if action != Action::Put {
            let listed = if action == Action::Update {
                done.count
            } else {
                0
            };
            self.headers.push((
                CONTENT_RANGE,
                content_range(0, listed, shape.counted.then_some(done.count)),
            ));
        }
        if !done.inserted_key.is_empty() {
            let escape = |text| utf8_percent_encode(text, ESCAPED);
            let filters = done.inserted_key.iter().map(|(name, value)| match value {
                Some(value) => format!("{}=eq.{}", escape(name), escape(value)),
                None => format!("{}=is.null", escape(name)),
            });
            let query = filters.collect::<Vec<_>>().join("&");
            self.headers.push((
                LOCATION,
                format!("/{}?{query}", escape(&shape.target.name)).into(),
            ));
        }
    }

    /// SQL may set `response.status` and `response.headers`.
    fn apply_overrides(mut self, done: Done) -> Result<Self> {
        if let Some(status) = done.status {
            let status = status
                .parse::<StatusCode>()
                .ok()
                .filter(|status| !status.is_informational());
            self.status = status.ok_or(RestError::ResponseStatus)?;
        }
        if let Some(json) = done.headers {
            let set = parse_headers(&json).ok_or(RestError::ResponseHeaders)?;
            self.headers
                .retain(|(name, _)| set.iter().all(|(other, _)| other != name));
            self.headers
                .extend(set.into_iter().map(|(name, value)| (name, value.into())));
        }
        Ok(self)
    }

    pub fn into_response(self) -> Result<HttpResponse> {
        let mut response =
            HttpResponse::with_body(self.status, BoxBody::new(Bytes::from(self.body)));
        for (name, value) in self.headers {
            let value = match value {
                Cow::Borrowed(text) => HeaderValue::from_static(text),
                Cow::Owned(text) => text.try_into().map_err(|_| RestError::ResponseHeaders)?,
            };
            response.headers_mut().append(name, value);
        }
        Ok(response)
    }
}

/// `[{"Cache-Control": "no-store"}, ...]`
fn parse_headers(json: &str) -> Option<Vec<(HeaderName, String)>> {
    let objects: Vec<BTreeMap<String, String>> = serde_json::from_str(json).ok()?;
    let header = |mut object: BTreeMap<String, String>| {
        let (name, value) = object.pop_first().filter(|_| object.is_empty())?;
        Some((name.parse().ok()?, value))
    };
    objects.into_iter().map(header).collect()
}

fn content_range(first: u64, count: u64, total: Option<u64>) -> Cow<'static, str> {
    match (count == 0 || total == Some(0), total) {
        (true, Some(total)) => format!("*/{total}").into(),
        (true, None) => "*/*".into(),
        (false, Some(total)) => format!("{first}-{}/{total}", first + count - 1).into(),
        (false, None) => format!("{first}-{}/*", first + count - 1).into(),
    }
}

fn applied_preferences(plan: &Plan, request: &Request) -> Option<String> {
    let (preferences, action) = (&request.preferences, request.shape.target.action);
    let has_key = !plan.primary_key.is_empty() || request.shape.selection.on_conflict.is_some();
    let limits = action.is_call() || matches!(action, Action::Update | Action::Delete);
    let fixed = [
        preferences
            .resolution
            .filter(|_| action == Action::Insert && has_key)
            .map(Resolution::text),
        preferences
            .missing
            .filter(|_| matches!(action, Action::Insert | Action::Update))
            .map(Missing::text),
        preferences
            .returning
            .filter(|_| action.is_write())
            .map(Return::text),
        preferences.count.map(Count::text),
        preferences.ending.map(Ending::text),
        preferences.handling.map(Handling::text),
    ];
    let applied: Vec<_> = (fixed.into_iter().flatten().map(String::from))
        .chain(
            preferences
                .timezone
                .as_ref()
                .map(|zone| format!("timezone={zone}")),
        )
        .chain(
            preferences
                .most_affected()
                .filter(|_| limits)
                .map(|most| format!("max-affected={most}")),
        )
        .collect();
    (!applied.is_empty()).then(|| applied.join(", "))
}

pub fn allow(methods: &str) -> HttpResponse {
    HttpResponse::Ok().insert_header((ALLOW, methods)).finish()
}

/// The methods that a table, view or function takes.
pub fn options(cache: &SchemaCache, shape: &Shape) -> Result<HttpResponse> {
    if shape.target.action.is_call() {
        let volatile = cache.routine(shape)?.volatility == Volatility::Volatile;
        return Ok(allow(if volatile {
            "OPTIONS,POST"
        } else {
            "OPTIONS,GET,HEAD,POST"
        }));
    }
    let table = cache.table(&shape.schema, &shape.target.name)?;
    let [insert, update, delete] = [
        TriggerEvent::Insert,
        TriggerEvent::Update,
        TriggerEvent::Delete,
    ]
    .map(|event| cache.accepts(table, event));
    let put = insert && update && !cache.primary_key(table).is_empty();
    let methods = [
        (true, "OPTIONS,GET,HEAD"),
        (insert, ",POST"),
        (put, ",PUT"),
        (update, ",PATCH"),
        (delete, ",DELETE"),
    ];
    Ok(allow(
        &methods
            .iter()
            .filter(|(allowed, _)| *allowed)
            .map(|(_, name)| *name)
            .collect::<String>(),
    ))
}
