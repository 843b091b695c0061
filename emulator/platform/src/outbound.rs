//! The requests that a project makes: auth hooks, pg_net, webhooks and the `http` extension.
//!
//! One for the emulator goes to the sandbox that made it. One for another port of this machine
//! carries the sandbox's tag, so that an app can pass it back. No other is sent. A stub may answer
//! any of them, and all are recorded: see [`Traffic`].

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::RequestHead;
use actix_web::http::header::{self, HeaderMap};
use bytes::Bytes;
use futures_util::StreamExt;
use tokio::time::{Instant, sleep, timeout_at};
use url::{Position, Url};

use crate::traffic::{Answer, Record, Source, Traffic};
use crate::{loopback, workers};

/// A sandbox's own URL is the API's, then this, then its id.
pub const SANDBOX_PATH: &str = "/sandbox/";

/// A word of the User-Agent that is this and an id sends the ordinary URL to that sandbox.
pub const USER_AGENT_TAG: &str = "EmulatorSandbox/";

/// What projects call this machine, from Supabase's containers or from outside them.
const THIS_MACHINE: [&str; 5] = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    "host.docker.internal",
    "172.17.0.1",
];

/// The port of the gateway inside the Supabase CLI's containers.
const CONTAINER_PORT: u16 = 8000;

const MOST_REDIRECTS: usize = 5;

/// The most of a response's body that is kept.
const LARGEST_BODY: usize = 16 << 20;

/// Sends one sandbox's requests.
#[derive(Clone, Debug)]
pub struct Outbound {
    /// The port that the API listens on.
    pub port: u16,
    /// The one that the project's settings ask for, and so the one in its URLs.
    pub configured_port: u16,
    pub sandbox: Option<String>,
    pub traffic: Arc<Traffic>,
}

#[derive(Clone)]
pub struct Request {
    pub source: Source,
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    /// The User-Agent, unless the headers have one.
    pub agent: &'static str,
    pub body: Bytes,
    pub timeout: Duration,
}

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// Why there is no response.
#[derive(Debug)]
pub enum Failure {
    /// The URL is another machine's, or needs TLS. Nothing was sent.
    OutOfReach,
    NotListening,
    TimedOut,
    Other(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OutOfReach => "Not sent: the emulator reaches only http:// URLs on this machine, and no stub matches.",
            Self::NotListening => "Nothing is listening on that port.",
            Self::TimedOut => "No answer came in time.",
            Self::Other(message) => message,
        })
    }
}

impl Request {
    fn record(&self, url: &Url, status: Option<u16>) -> Record {
        let mut headers = BTreeMap::<String, String>::new();
        for (name, value) in &self.headers {
            (headers.entry(name.to_ascii_lowercase()))
                .and_modify(|earlier| *earlier = format!("{earlier}, {value}"))
                .or_insert_with(|| value.clone());
        }
        (headers.entry("user-agent".into())).or_insert_with(|| self.agent.into());
        Record {
            source: self.source,
            method: self.method.clone(),
            url: url.to_string(),
            headers,
            body: String::from_utf8_lossy(&self.body).into_owned(),
            status,
        }
    }
}

impl From<Answer> for Response {
    fn from(answer: Answer) -> Self {
        let headers = answer.headers.iter();
        let headers =
            headers.filter_map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)));
        Self {
            status: answer.status,
            headers: headers.collect(),
            body: answer.body.into_bytes(),
        }
    }
}

impl Response {
    /// A header's value, if it is ASCII.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

/// Where a URL leads on this machine.
struct Target {
    port: u16,
    host: String,
    path: String,
}

impl Outbound {
    /// Whether a request would be sent, or answered by a stub.
    pub fn reaches(&self, method: &str, url: &str) -> bool {
        Url::parse(url).is_ok_and(|url| {
            self.target(&url).is_some() || self.traffic.covers(method, url.as_str())
        })
    }

    /// Whether a URL leads to the emulator itself.
    pub fn is_own(&self, url: &str) -> bool {
        let target = Url::parse(url).ok().and_then(|url| self.target(&url));
        target.is_some_and(|target| target.port == self.port)
    }

    /// As [`Self::send`], on a thread that may block. An engine thread releases its permit in the
    /// pool, since answering the request may need one.
    pub fn send_blocking(&self, request: Request) -> Result<Response, Failure> {
        workers::leave_place();
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_io().enable_time().build();
        let runtime = runtime.map_err(|error| Failure::Other(error.to_string()))?;
        // The client's codec starts a task that is bound to its thread.
        tokio::task::LocalSet::new().block_on(&runtime, self.send(request))
    }

    /// Sends a request, and follows redirects.
    pub async fn send(&self, mut request: Request) -> Result<Response, Failure> {
        let deadline = Instant::now() + request.timeout;
        let mut url = Url::parse(&request.url).map_err(|_| Failure::OutOfReach)?;
        for _ in 0..=MOST_REDIRECTS {
            let response = self.answer(&url, &request, deadline).await?;
            let next = response.header("location").and_then(|to| url.join(to).ok());
            let (Some(next), 301..=303 | 307 | 308) = (next, response.status) else {
                return Ok(response);
            };
            if response.status < 307 && request.method != "HEAD" {
                (request.method, request.body) = ("GET".into(), Bytes::new());
            }
            if next.origin() != url.origin() {
                (request.headers).retain(|(name, _)| !name.eq_ignore_ascii_case("authorization"));
            }
            url = next;
        }
        let message = format!("Maximum ({MOST_REDIRECTS}) redirects followed");
        Err(Failure::Other(message))
    }

    /// The answer of a stub, or else of whatever the URL leads to.
    async fn answer(&self, url: &Url, request: &Request, by: Instant) -> Result<Response, Failure> {
        if let Some(answer) = self.traffic.take(&request.method, url.as_str()) {
            (self.traffic).record(request.record(url, Some(answer.status)));
            let delay = Duration::from_millis(answer.delay_ms);
            (timeout_at(by, sleep(delay)).await).map_err(|_| Failure::TimedOut)?;
            return Ok(answer.into());
        }
        let outcome = match self.target(url) {
            None => Err(Failure::OutOfReach),
            Some(target) => match timeout_at(by, self.exchange(target, request)).await {
                Ok(Ok(response)) => Ok(response),
                Ok(Err(error)) if error.is::<loopback::NotListening>() => {
                    Err(Failure::NotListening)
                }
                Ok(Err(error)) => Err(Failure::Other(error.to_string())),
                Err(_) => Err(Failure::TimedOut),
            },
        };
        let status = outcome.as_ref().ok().map(|response| response.status);
        self.traffic.record(request.record(url, status));
        outcome
    }

    fn target(&self, url: &Url) -> Option<Target> {
        let (host, port) = (url.host_str()?, url.port_or_known_default()?);
        let path = &url[Position::BeforePath..Position::AfterQuery];
        let is_here = THIS_MACHINE.contains(&host);
        let is_gateway =
            matches!(host, "kong" | "api.supabase.internal") || host.starts_with("supabase_kong_");
        let is_own = is_here && [self.port, self.configured_port].contains(&port)
            || is_gateway && port == CONTAINER_PORT;
        if !is_own {
            return (is_here && url.scheme() == "http").then(|| Target {
                port,
                host: url[Position::BeforeHost..Position::AfterPort].to_owned(),
                path: path.to_owned(),
            });
        }
        // A URL stored in a snapshot may name the sandbox that it was taken in, so that prefix is
        // replaced with this sandbox's.
        let within = path
            .strip_prefix(SANDBOX_PATH)
            .and_then(|rest| Some(&rest[rest.find('/')?..]));
        let prefix = (self.sandbox.as_ref()).map(|id| format!("{SANDBOX_PATH}{id}"));
        Some(Target {
            port: self.port,
            host: format!("127.0.0.1:{}", self.port),
            path: prefix.unwrap_or_default() + within.unwrap_or(path),
        })
    }

    async fn exchange(&self, to: Target, request: &Request) -> Result<Response, Box<dyn Error>> {
        let mut head = RequestHead::default();
        (head.method, head.uri) = (request.method.parse()?, to.path.parse()?);
        let mut agent = request.agent;
        for (name, value) in &request.headers {
            match name.to_ascii_lowercase().as_str() {
                "user-agent" => agent = value,
                "content-length" | "transfer-encoding" => {}
                _ => head.headers.append(name.parse()?, value.parse()?),
            }
        }
        let tag = (self.sandbox.as_ref()).map(|id| format!(" {USER_AGENT_TAG}{id}"));
        let agent = format!("{agent}{}", tag.unwrap_or_default());
        head.headers.insert(header::USER_AGENT, agent.parse()?);
        head.headers.insert(header::HOST, to.host.parse()?);
        let (answer, chunks) = loopback::send(to.port, head, request.body.clone()).await?;
        let mut body = Vec::new();
        if let Some(mut chunks) = chunks {
            while let Some(chunk) = chunks.next().await.transpose()? {
                body.extend_from_slice(&chunk);
                if body.len() > LARGEST_BODY {
                    return Err("Maximum file size exceeded".into());
                }
            }
        }
        Ok(Response {
            status: answer.status.as_u16(),
            headers: answer.headers.clone(),
            body,
        })
    }
}
