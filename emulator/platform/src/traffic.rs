//! The requests that one sandbox's project has made, and the stubs with which a test answers them.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use actix_web::http::header::{HeaderName, HeaderValue};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tokio::sync::Notify;
use url::Url;

const MOST_STUBS: usize = 1000;
const LONGEST_DELAY_MS: u64 = 600_000;
const MOST_RECORDS: usize = 500;
/// How much of a request's body a record keeps.
const KEPT_BODY: usize = 1 << 20;
/// For all of a sandbox's records together.
const KEPT_BYTES: usize = 16 << 20;

/// Who made a request.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    App,
    AuthHook,
    Function,
    Http,
    /// Database webhooks too.
    PgNet,
}

/// A rule for answering requests.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stub {
    /// A prefix of the URL.
    url: String,
    method: Option<String>,
    status: Option<u16>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// A string is sent as it is, and anything else as JSON.
    body: Option<Json>,
    #[serde(default)]
    delay_ms: u64,
    /// How many more times it answers. Without it, until it is cleared.
    times: Option<u32>,
}

/// What a stub answers.
#[derive(Debug, Serialize)]
pub struct Answer {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub body: String,
    pub delay_ms: u64,
}

/// A request that was made.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub source: Source,
    pub method: String,
    pub url: String,
    /// With names in lower case.
    pub headers: BTreeMap<String, String>,
    pub body: String,
    /// None if no answer came.
    pub status: Option<u16>,
}

/// The stubs and records of one sandbox. The oldest stub that matches answers.
#[derive(Debug, Default)]
pub struct Traffic {
    stubs: Mutex<Vec<Stub>>,
    newest_first: Mutex<VecDeque<Arc<Record>>>,
    recorded: Notify,
}

impl Stub {
    fn complaint(&self) -> Option<&'static str> {
        let is_header = |(name, value): (&String, &String)| {
            value.is_ascii()
                && HeaderName::try_from(name).is_ok()
                && HeaderValue::try_from(value).is_ok()
        };
        if !(self.url.starts_with("http://") || self.url.starts_with("https://")) {
            Some("A stub's url starts with http:// or https://.")
        } else if self.status.is_some_and(|it| !(200..600).contains(&it)) {
            Some("A stub's status is from 200 to 599.")
        } else if self.delay_ms > LONGEST_DELAY_MS {
            Some("A stub's delay is at most ten minutes.")
        } else if !self.headers.iter().all(is_header) {
            Some("A stub's headers must be valid in HTTP, and in ASCII.")
        } else {
            None
        }
    }

    /// Clients send a URL in its normal form, which the stub's need not be in.
    fn matches(&self, method: &str, url: &str) -> bool {
        let is_normal_prefix =
            || Url::parse(&self.url).is_ok_and(|it| url.starts_with(it.as_str()));
        (self.method.as_ref()).is_none_or(|wanted| wanted.eq_ignore_ascii_case(method))
            && (url.starts_with(&self.url) || is_normal_prefix())
    }

    fn answer(&self) -> Answer {
        let status = self.status.unwrap_or(200);
        let (body, kind) = match &self.body {
            _ if matches!(status, 204 | 205 | 304) => (String::new(), None),
            None => (String::new(), None),
            Some(Json::String(text)) => (text.clone(), Some("text/plain; charset=utf-8")),
            Some(json) => (json.to_string(), Some("application/json")),
        };
        let given = self.headers.iter();
        let given = given.map(|(name, value)| (name.to_ascii_lowercase(), value.clone()));
        let kind = kind.map(|kind| ("content-type".to_owned(), kind.to_owned()));
        Answer {
            status,
            headers: kind.into_iter().chain(given).collect(),
            body,
            delay_ms: self.delay_ms,
        }
    }
}

impl Record {
    fn size(&self) -> usize {
        let headers = self.headers.iter();
        let headers: usize = headers.map(|(name, value)| name.len() + value.len()).sum();
        self.method.len() + self.url.len() + headers + self.body.len()
    }
}

impl Traffic {
    /// Adds a stub, or says what is wrong with it.
    pub fn stub(&self, stub: Stub) -> Result<(), &'static str> {
        let mut stubs = self.stubs.lock();
        if let Some(complaint) = stub.complaint() {
            return Err(complaint);
        } else if stubs.len() >= MOST_STUBS {
            return Err("This sandbox has too many stubs. Clear them first.");
        } else if stub.times != Some(0) {
            stubs.push(stub);
        }
        Ok(())
    }

    /// Whether a stub would answer a request.
    pub fn covers(&self, method: &str, url: &str) -> bool {
        self.stubs.lock().iter().any(|it| it.matches(method, url))
    }

    /// Uses the stub for a request, if there is one.
    pub fn take(&self, method: &str, url: &str) -> Option<Answer> {
        let mut stubs = self.stubs.lock();
        let index = stubs.iter().position(|it| it.matches(method, url))?;
        match &mut stubs[index].times {
            Some(1) => return Some(stubs.remove(index).answer()),
            Some(times) => *times -= 1,
            None => {}
        }
        Some(stubs[index].answer())
    }

    /// Keeps a request, and drops the oldest that no longer fit.
    pub fn record(&self, mut record: Record) {
        (record.body).truncate(record.body.floor_char_boundary(KEPT_BODY));
        record.body.shrink_to_fit();
        let mut records = self.newest_first.lock();
        records.push_front(Arc::new(record));
        let mut bytes = 0;
        let fitting = records.iter().take(MOST_RECORDS).take_while(|record| {
            bytes += record.size();
            bytes <= KEPT_BYTES
        });
        let fitting = fitting.count();
        records.truncate(fitting.max(1));
        self.recorded.notify_waiters();
    }

    /// The records, newest first, once there is one or the wait has timed out.
    pub async fn wait(&self, patience: Duration) -> Vec<Arc<Record>> {
        let recorded = self.recorded.notified();
        if self.newest_first.lock().is_empty() {
            let _ = tokio::time::timeout(patience, recorded).await;
        }
        self.newest_first.lock().iter().cloned().collect()
    }

    /// Removes every stub and record.
    pub fn clear(&self) {
        self.stubs.lock().clear();
        self.newest_first.lock().clear();
    }
}
