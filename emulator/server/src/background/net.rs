//! Sends pg_net's queued requests: to this emulator if they are meant for it, and else nowhere.

use std::error::Error;
use std::sync::{Arc, Weak};
use std::time::Duration;

use actix_web::dev::RequestHead;
use actix_web::http::{Uri, header};
use actix_web::rt;
use bytes::Bytes;
use emulator_engine::Row;
use emulator_platform::{Sandbox, blocking, loopback};
use emulator_types::{Result, Value};
use futures_util::StreamExt;
use serde_json::Map;
use tokio::sync::Notify;

use crate::gateway::{SANDBOX_PATH, Server};

/// The most of a response's body that is kept.
const LARGEST_BODY: usize = 16 << 20;

/// The port of the gateway inside the Supabase CLI's containers.
const CONTAINER_PORT: u16 = 8000;

/// How a project's SQL names this emulator, and where its sandbox is reached.
#[derive(Clone)]
pub(super) struct Own {
    port: u16,
    configured_port: u16,
    path_prefix: String,
}

struct Response {
    status: u16,
    headers: Map<String, serde_json::Value>,
    body: String,
}

enum Failure {
    TimedOut(Duration),
    Other(String),
}

impl Own {
    pub fn new(server: &Server, sandbox: &Sandbox) -> Self {
        Self {
            port: server.ports.api,
            configured_port: server.backend.project().config.api.port,
            path_prefix: sandbox
                .id
                .as_ref()
                .map_or(String::new(), |id| format!("{SANDBOX_PATH}{id}")),
        }
    }

    /// The path that a URL has in this sandbox, if the URL is one of the emulator's.
    fn path_of(&self, url: &Uri) -> Option<String> {
        let (host, port) = (url.host()?, url.port_u16()?);
        let is_own = match host {
            "localhost" | "127.0.0.1" | "[::1]" | "host.docker.internal" | "172.17.0.1" => {
                port == self.port || port == self.configured_port
            }
            _ => {
                port == CONTAINER_PORT
                    && (matches!(host, "kong" | "api.supabase.internal")
                        || host.starts_with("supabase_kong_"))
            }
        };
        let path = url.path_and_query().map_or("/", |path| path.as_str());
        // A snapshot may hold the URL of the sandbox that it was taken in.
        let within = path
            .strip_prefix(SANDBOX_PATH)
            .and_then(|rest| Some(&rest[rest.find('/')?..]));
        is_own.then(|| format!("{}{}", self.path_prefix, within.unwrap_or(path)))
    }
}

pub(super) async fn work(sandbox: Weak<Sandbox>, own: Own, queued: Arc<Notify>) {
    while let Some(sandbox) = sandbox.upgrade() {
        let owner = sandbox.clone();
        for request in blocking(move || take_queued(&owner))
            .await
            .unwrap_or_default()
        {
            rt::spawn(deliver(sandbox.clone(), own.clone(), request));
        }
        drop(sandbox);
        queued.notified().await;
    }
}

fn take_queued(sandbox: &Sandbox) -> Result<Vec<Row>> {
    let mut session = sandbox.database.session("supabase_admin")?;
    // Most often there is nothing, and looking is cheaper than deleting.
    if session
        .query("select from net.http_request_queue limit 1", &[])?
        .rows
        .is_empty()
    {
        return Ok(Vec::new());
    }
    let take = "delete from net.http_request_queue
                returning id, method, url, headers, body, timeout_milliseconds";
    Ok(session.query(take, &[])?.rows)
}

async fn deliver(sandbox: Arc<Sandbox>, own: Own, request: Row) -> Result<()> {
    let [id, method, url, headers, body, timeout] = &request[..] else {
        return Ok(());
    };
    let (method, url) = (method.text()?.to_uppercase(), url.text()?);
    let timeout = Duration::from_millis(timeout.int()?.try_into().unwrap_or_default());
    let sent = match url.parse().ok().and_then(|url| own.path_of(&url)) {
        Some(path) => {
            match tokio::time::timeout(timeout, send(own.port, &method, &path, headers, body)).await
            {
                Ok(answer) => answer.map_err(|error| Failure::Other(error.to_string())),
                Err(_) => Err(Failure::TimedOut(timeout)),
            }
        }
        None => {
            let note = "Not sent: the emulator never connects to anything but itself.".to_owned();
            sandbox
                .log
                .event("PG_NET", format!("{method} {url}"), vec![note]);
            Err(Failure::Other("Couldn't resolve host name".to_owned()))
        }
    };
    let id = id.clone();
    blocking(move || record(&sandbox, id, sent)).await
}

async fn send(
    port: u16,
    method: &str,
    path: &str,
    headers: &Value,
    body: &Value,
) -> Result<Response, Box<dyn Error>> {
    let mut head = RequestHead::default();
    (head.method, head.uri) = (method.parse()?, path.parse()?);
    let headers = headers
        .as_jsonb()
        .map(|headers| headers.to_serde())
        .unwrap_or_default();
    for (name, value) in headers.as_object().into_iter().flatten() {
        let text = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        head.headers.append(name.parse()?, text.parse()?);
    }
    head.headers
        .insert(header::HOST, format!("127.0.0.1:{port}").parse()?);
    let body = Bytes::copy_from_slice(body.as_bytes().unwrap_or_default());
    let (answer, chunks) = loopback::send(port, head, body).await?;
    let mut content = Vec::new();
    if let Some(mut chunks) = chunks {
        while let Some(chunk) = chunks.next().await.transpose()? {
            content.extend_from_slice(&chunk);
            if content.len() > LARGEST_BODY {
                return Err("Maximum file size exceeded".into());
            }
        }
    }
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace('\0', "");
    let headers = answer
        .headers
        .iter()
        .map(|(name, value)| (name.to_string(), text(value.as_bytes()).into()));
    Ok(Response {
        status: answer.status.as_u16(),
        headers: headers.collect(),
        body: text(&content),
    })
}

fn record(sandbox: &Sandbox, id: Value, sent: Result<Response, Failure>) -> Result<()> {
    let mut session = sandbox.database.session("supabase_admin")?;
    let (timed_out, message) = match sent {
        Ok(Response {
            status,
            headers,
            body,
        }) => {
            let insert = "insert into net._http_response
                            (id, status_code, headers, content_type, content, timed_out)
                          values ($1, $2, $3, $3 ->> 'content-type', nullif($4, ''), false)";
            let headers = serde_json::Value::from(headers);
            return session
                .query(
                    insert,
                    &[id, i32::from(status).into(), headers.into(), body.into()],
                )
                .map(drop);
        }
        Err(Failure::TimedOut(limit)) => (
            true,
            format!("Timeout of {} ms reached.", limit.as_millis()),
        ),
        Err(Failure::Other(message)) => (false, message),
    };
    let insert = "insert into net._http_response (id, timed_out, error_msg) values ($1, $2, $3)";
    session
        .query(insert, &[id, timed_out.into(), message.into()])
        .map(drop)
}
