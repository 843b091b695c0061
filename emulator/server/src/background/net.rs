//! Sends pg_net's queued requests.

use std::sync::{Arc, Weak};
use std::time::Duration;

use actix_web::rt;
use bytes::Bytes;
use emulator_engine::Row;
use emulator_platform::outbound::{Failure, Outbound, Request, Response};
use emulator_platform::traffic::Source;
use emulator_platform::{Sandbox, blocking};
use emulator_types::{Result, Value};
use tokio::sync::Notify;

use super::http::text;

pub(super) async fn work(sandbox: Weak<Sandbox>, outbound: Outbound, queued: Arc<Notify>) {
    while let Some(sandbox) = sandbox.upgrade() {
        let owner = sandbox.clone();
        for request in blocking(move || take_queued(&owner))
            .await
            .unwrap_or_default()
        {
            rt::spawn(deliver(sandbox.clone(), outbound.clone(), request));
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

async fn deliver(sandbox: Arc<Sandbox>, outbound: Outbound, request: Row) -> Result<()> {
    let [id, method, url, headers, body, timeout] = &request[..] else {
        return Ok(());
    };
    let headers = (headers.as_jsonb().map(|headers| headers.to_serde())).unwrap_or_default();
    let headers = headers
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| {
            let text = (value.as_str()).map_or_else(|| value.to_string(), str::to_owned);
            (name.clone(), text)
        });
    let timeout = Duration::from_millis(timeout.int()?.try_into().unwrap_or_default());
    let request = Request {
        source: Source::PgNet,
        method: method.text()?.to_uppercase(),
        url: url.text()?.to_owned(),
        headers: headers.collect(),
        agent: "pg_net",
        body: Bytes::copy_from_slice(body.as_bytes().unwrap_or_default()),
        timeout,
    };
    let subject = format!("{} {}", request.method, request.url);
    let sent = outbound.send(request).await;
    if let Err(failure) = &sent {
        sandbox
            .log
            .event("PG_NET", subject, vec![failure.to_string()]);
    }
    let id = id.clone();
    blocking(move || match sent {
        Ok(response) => record_response(&sandbox, id, response),
        Err(failure) => record_failure(&sandbox, id, failure, timeout),
    })
    .await
}

fn record_response(sandbox: &Sandbox, id: Value, response: Response) -> Result<()> {
    let insert = "insert into net._http_response
                    (id, status_code, headers, content_type, content, timed_out)
                  values ($1, $2, $3, $3 ->> 'content-type', nullif($4, ''), false)";
    let headers = response.headers.iter();
    let headers = headers.map(|(name, value)| (name.as_str(), text(value.as_bytes())));
    let values = [
        id,
        i32::from(response.status).into(),
        headers.collect::<serde_json::Value>().into(),
        text(&response.body).into(),
    ];
    let mut session = sandbox.database.session("supabase_admin")?;
    session.query(insert, &values).map(drop)
}

/// In libcurl's words.
fn record_failure(sandbox: &Sandbox, id: Value, failure: Failure, limit: Duration) -> Result<()> {
    let timed_out = matches!(failure, Failure::TimedOut);
    let message = match failure {
        Failure::OutOfReach => "Couldn't resolve host name".into(),
        Failure::NotListening => "Couldn't connect to server".into(),
        Failure::TimedOut => format!("Timeout of {} ms reached.", limit.as_millis()),
        Failure::Other(message) => message,
    };
    let insert = "insert into net._http_response (id, timed_out, error_msg) values ($1, $2, $3)";
    let mut session = sandbox.database.session("supabase_admin")?;
    (session.query(insert, &[id, timed_out.into(), message.into()])).map(drop)
}
