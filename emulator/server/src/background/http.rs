//! Sends the requests of the `http` extension, whose statements wait for the answer. Its script
//! and this module exchange JSON.

use std::sync::Arc;
use std::time::Duration;

use emulator_platform::Sandbox;
use emulator_platform::outbound::{Failure, Outbound, Request};
use emulator_platform::traffic::Source;
use serde::Deserialize;
use serde_json::{Value as Json, json};

#[derive(Deserialize)]
struct Asked {
    method: String,
    uri: String,
    headers: Vec<(String, String)>,
    content: Option<String>,
    timeout_ms: u64,
}

/// Has a sandbox's database send its requests through `outbound`.
pub(super) fn connect(sandbox: &Arc<Sandbox>, outbound: Outbound) {
    let weak = Arc::downgrade(sandbox);
    sandbox.database.set_http_client(move |asked, reply| {
        let (outbound, sandbox) = (outbound.clone(), weak.clone());
        let send = move || {
            let answer = serde_json::from_str(&asked).map(|asked: Asked| {
                let subject = format!("{} {}", asked.method, asked.uri);
                exchange(&outbound, asked).unwrap_or_else(|failure| {
                    if let Some(sandbox) = sandbox.upgrade() {
                        sandbox
                            .log
                            .event("HTTP", subject, vec![failure.to_string()]);
                    }
                    describe(failure)
                })
            });
            let answer = answer.unwrap_or_else(|error| json!({"failure": error.to_string()}));
            reply(answer.to_string());
        };
        // The statement may be on a thread that has other work to do while it waits.
        let thread = std::thread::Builder::new().name("http".into());
        thread.spawn(send).map(drop)
    });
}

fn exchange(outbound: &Outbound, asked: Asked) -> Result<Json, Failure> {
    let response = outbound.send_blocking(Request {
        source: Source::Http,
        method: asked.method,
        url: asked.uri,
        headers: asked.headers,
        agent: "pgsql-http",
        body: asked.content.unwrap_or_default().into(),
        timeout: Duration::from_millis(asked.timeout_ms),
    })?;
    let headers = response.headers.iter();
    let headers = headers
        .map(|(name, value)| json!({"field": name.as_str(), "value": text(value.as_bytes())}));
    Ok(json!({
        "status": response.status,
        "content_type": response.header("content-type"),
        "headers": headers.collect::<Json>(),
        "content": (!response.body.is_empty()).then(|| text(&response.body)),
    }))
}

fn describe(failure: Failure) -> Json {
    match failure {
        Failure::OutOfReach => json!({"failure": "out of reach"}),
        Failure::NotListening => json!({"failure": "not listening"}),
        Failure::TimedOut => json!({"failure": "timed out"}),
        Failure::Other(message) => json!({"failure": message}),
    }
}

/// Bytes as text that Postgres can hold.
pub(super) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}
