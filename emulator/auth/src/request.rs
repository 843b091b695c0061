//! An HTTP request, copied so that it can move to an engine thread.

use std::net::IpAddr;
use std::ops::Deref;

use actix_web::HttpRequest;
use actix_web::http::Method;
use actix_web::web::Bytes;
use emulator_engine::Access;
use emulator_platform::Call;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};
use url::form_urlencoded;
use uuid::Uuid;

use crate::context::{Context, Transaction};
use crate::error::{Error, Result};

/// One request. It dereferences to its [`Context`].
pub(crate) struct Request {
    pub call: Call,
    pub method: Method,
    /// The query string's parameters, then those of a posted form.
    pub parameters: Vec<(String, String)>,
    /// The page that a browser sent this from.
    pub origin: Option<String>,
    pub is_json: bool,
    body: Bytes,
    context: Context,
}

pub(crate) fn header<'a>(http: &'a HttpRequest, name: &str) -> Option<&'a str> {
    http.headers()
        .get(name)?
        .to_str()
        .ok()
        .filter(|value| !value.is_empty())
}

/// Reads a segment of the path that must be a UUID.
pub(crate) fn path_id(name: &str, segment: &str) -> Result<Uuid> {
    let refusal = |_| Error::invalid(format!("{name} must be an UUID")).with_status(404);
    segment.parse().map_err(refusal)
}

impl Request {
    pub(crate) fn new(call: Call, http: &HttpRequest, body: Bytes) -> Self {
        let mut parameters: Vec<_> = form_urlencoded::parse(http.query_string().as_bytes())
            .into_owned()
            .collect();
        if header(http, "content-type")
            .is_some_and(|ty| ty.starts_with("application/x-www-form-urlencoded"))
        {
            parameters.extend(form_urlencoded::parse(&body).into_owned());
        }
        let mut context = Context::of(&call);
        if let Some(audience) = header(http, "x-jwt-aud") {
            context.audience = audience.to_owned();
        }
        let forwarded = header(http, "x-forwarded-for").and_then(|list| {
            list.split(',')
                .find_map(|item| item.trim().parse::<IpAddr>().ok())
        });
        if let Some(address) = forwarded.or(http.peer_addr().map(|peer| peer.ip())) {
            context.client.address = address.to_string();
        }
        context.client.user_agent = header(http, "user-agent").map(str::to_owned);
        let mut request = Self {
            call,
            method: http.method().clone(),
            parameters,
            origin: header(http, "origin").map(str::to_owned),
            is_json: header(http, "content-type").is_some_and(|ty| ty.contains("application/json")),
            body,
            context,
        };
        let asked = header(http, "redirect_to").unwrap_or(request.parameter("redirect_to"));
        request.context.redirect_to = request
            .permitted_redirect(asked)
            .or(header(http, "referer").filter(|referer| request.allows_redirect(referer)))
            .unwrap_or(&request.redirect_to)
            .to_owned();
        request
    }

    /// `asked`, if the allow list lets it through. Upstream ignores any other in silence, so the
    /// log explains.
    pub(crate) fn permitted_redirect<'a>(&self, asked: &'a str) -> Option<&'a str> {
        if self.allows_redirect(asked) {
            return Some(asked);
        }
        if !asked.is_empty() {
            self.call.note(format!(
                "The redirect to {asked} is ignored. Add it to auth.additional_redirect_urls."
            ));
        }
        None
    }

    /// A parameter's first value, or the empty string.
    pub(crate) fn parameter(&self, name: &str) -> &str {
        let found = self.parameters.iter().find(|(key, _)| key == name);
        found.map_or("", |(_, value)| value)
    }

    /// Reads the JSON body. As in upstream, a null field is the same as an absent one.
    pub(crate) fn json<T: DeserializeOwned>(&self) -> Result<T> {
        let read = || {
            let members: Option<Map<String, Json>> = serde_json::from_slice(&self.body)?;
            let mut members = members.unwrap_or_default();
            members.retain(|_, value| !value.is_null());
            serde_json::from_value(Json::Object(members))
        };
        read().map_err(|error| {
            Error::bad_json(format!("Could not parse request body as JSON: {error}"))
        })
    }

    /// As [`Request::json`], for routes whose body may be left out.
    pub(crate) fn optional_json<T: DeserializeOwned + Default>(&self) -> Result<T> {
        if self.body.is_empty() {
            Ok(T::default())
        } else {
            self.json()
        }
    }

    pub(crate) fn read<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.transaction(&self.call, Access::Read, work)
    }

    pub(crate) fn write<T>(&self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.transaction(&self.call, Access::Write, work)
    }
}

impl Deref for Request {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}
