//! What SQL may read of a request. Few statements read its headers, so their JSON waits for that.

use std::sync::{Arc, OnceLock};

use actix_web::HttpRequest;
use actix_web::http::Method;
use actix_web::http::header::{AUTHORIZATION, COOKIE, HeaderName, HeaderValue};
use emulator_engine::LazySettings;
use emulator_platform::Call;
use emulator_types::memory::Allowance;
use emulator_types::write_json_string;

pub const REQUEST_SETTINGS: [&str; 5] = [CLAIMS, METHOD, PATH, HEADERS, COOKIES];
const CLAIMS: &str = "request.jwt.claims";
const METHOD: &str = "request.method";
const PATH: &str = "request.path";
const HEADERS: &str = "request.headers";
const COOKIES: &str = "request.cookies";

pub struct RequestSettings {
    call: Call,
    claims: Arc<str>,
    method: Method,
    headers: Vec<(HeaderName, HeaderValue)>,
    headers_json: OnceLock<Arc<str>>,
    cookies_json: OnceLock<Arc<str>>,
}

impl RequestSettings {
    pub fn new(call: &Call, http: &HttpRequest, claims: Arc<str>) -> Self {
        let mut headers = Vec::with_capacity(http.headers().len());
        for (name, value) in http.headers().iter().filter(|it| it.0 != AUTHORIZATION) {
            headers.push((name.clone(), value.clone()));
        }
        Self {
            call: call.clone(),
            claims,
            method: http.method().clone(),
            headers,
            headers_json: OnceLock::new(),
            cookies_json: OnceLock::new(),
        }
    }

    fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        let authorization = self.call.authorization.as_deref();
        (self.headers.iter().filter(|it| it.0 != COOKIE))
            .filter_map(|(name, value)| {
                Some((name.as_str(), str::from_utf8(value.as_bytes()).ok()?))
            })
            .chain(authorization.map(|value| ("authorization", value)))
    }

    fn cookies(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.headers.iter().filter(|it| it.0 == COOKIE))
            .filter_map(|(_, value)| value.to_str().ok())
            .flat_map(|list| list.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='))
    }
}

impl LazySettings for RequestSettings {
    fn has(&self, name: &str) -> bool {
        REQUEST_SETTINGS.contains(&name)
    }

    fn get(&self, name: &str) -> Option<Arc<str>> {
        Some(match name {
            CLAIMS => self.claims.clone(),
            METHOD => self.method.as_str().into(),
            PATH => self.call.path.clone(),
            HEADERS => (self.headers_json.get_or_init(|| object(self.headers()))).clone(),
            COOKIES => (self.cookies_json.get_or_init(|| object(self.cookies()))).clone(),
            _ => return None,
        })
    }
}

fn object<'a>(members: impl Iterator<Item = (&'a str, &'a str)>) -> Arc<str> {
    // The text is kept, so a statement that is short of memory must not cut it short.
    let write = || {
        let mut json = String::from("{");
        for (name, value) in members {
            if json.len() > 1 {
                json.push(',');
            }
            write_json_string(name, &mut json);
            json.push(':');
            write_json_string(value, &mut json);
        }
        json + "}"
    };
    Allowance::UNLIMITED
        .during(write)
        .unwrap_or_default()
        .into()
}
