//! Calling an HTTP hook, signed as Standard Webhooks says, with upstream's limits and retries.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use emulator_platform::Clock;
use emulator_platform::config::Hook;
use emulator_platform::outbound::{Failure, Outbound, Request, Response};
use emulator_platform::traffic::Source;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value as Json;
use sha2::Sha256;
use uuid::Uuid;

use crate::error::{Error, Result};

/// For all attempts together.
const TIME_LIMIT: Duration = Duration::from_secs(5);
const ATTEMPTS: usize = 3;
/// The pause after an attempt that got no answer.
const BACKOFF: Duration = Duration::from_secs(2);
const LARGEST_ANSWER: usize = 200 * 1024;

/// The hook's output, which is null if it answers 204. There is none if it is an edge function and
/// this machine has no Deno.
pub(super) fn call(
    outbound: &Outbound,
    clock: &Clock,
    hook: &Hook,
    input: &Json,
) -> Result<Option<Json>> {
    // The receiver compares this with its own time. An edge function's is the sandbox's.
    let real = Clock::default();
    let clock = if outbound.is_own(&hook.uri) {
        clock
    } else {
        &real
    };
    let (body, started) = (input.to_string(), Instant::now());
    let time_left = || TIME_LIMIT.saturating_sub(started.elapsed());
    let mut attempt = 0;
    loop {
        attempt += 1;
        let may_retry = attempt < ATTEMPTS;
        let (error, cause) = match outbound.send_blocking(request(hook, clock, &body, time_left())?)
        {
            Ok(response) if lacks_deno(&response) => return Ok(None),
            Ok(response) if may_retry && asks_for_retry(&response) => continue,
            Ok(response) => match read(&response) {
                Ok(output) => return Ok(Some(output)),
                Err(error) => (error, format!("It answered {}.", response.status)),
            },
            Err(failure @ Failure::TimedOut) => {
                let message = "Failed to reach hook within maximum time of 5.000000 seconds";
                (Error::hook_timeout(message), failure.to_string())
            }
            Err(_) if may_retry => {
                std::thread::sleep(BACKOFF.min(time_left()));
                continue;
            }
            Err(failure) => {
                let message = "Failed to reach hook after maximum retries";
                let error = Error::hook_timeout_after_retry(message);
                (error, failure.to_string())
            }
        };
        return Err(error.noting(format!("POST {}: {cause}", hook.uri)));
    }
}

/// Records the request of a hook that is out of reach.
pub(super) fn record_unsent(outbound: &Outbound, hook: &Hook, input: &Json) {
    if let Ok(request) = request(hook, &Clock::default(), &input.to_string(), TIME_LIMIT) {
        let _ = outbound.send_blocking(request);
    }
}

fn request(hook: &Hook, clock: &Clock, body: &str, timeout: Duration) -> Result<Request> {
    let (id, time) = (Uuid::new_v4(), clock.unix_seconds());
    let signatures = hook.secrets.iter().map(|secret| {
        let key = BASE64_STANDARD.decode(secret.trim_start_matches("v1,whsec_"));
        let key =
            key.map_err(|error| Error::internal(format!("Error generating signatures: {error}")))?;
        let mac = Hmac::<Sha256>::new_from_slice(&key).map_err(Error::unexpected)?;
        let signature = mac.chain_update(format!("{id}.{time}.{body}")).finalize();
        Ok(format!(
            "v1,{}",
            BASE64_STANDARD.encode(signature.into_bytes())
        ))
    });
    let headers = [
        ("content-type", "application/json".into()),
        ("accept-encoding", "identity".into()),
        ("webhook-id", id.to_string()),
        ("webhook-timestamp", time.to_string()),
        (
            "webhook-signature",
            signatures.collect::<Result<Vec<_>>>()?.join(", "),
        ),
    ];
    Ok(Request {
        source: Source::AuthHook,
        method: "POST".into(),
        url: hook.uri.clone(),
        headers: headers.map(|(name, value)| (name.into(), value)).into(),
        agent: "Go-http-client/1.1",
        body: body.to_owned().into(),
        timeout,
    })
}

fn lacks_deno(response: &Response) -> bool {
    response.status == 503
        && serde_json::from_slice::<Json>(&response.body)
            .is_ok_and(|it| it["code"] == "DENO_NOT_FOUND")
}

fn asks_for_retry(response: &Response) -> bool {
    let when = response.header("retry-after");
    matches!(response.status, 429 | 503) && when.is_some_and(|when| !when.is_empty())
}

/// The body of any answer but a success is ignored, even if it holds an `error`.
fn read(response: &Response) -> Result<Json> {
    Err(Error::internal(match response.status {
        204 => return Ok(Json::Null),
        200 | 202 => return read_json(response),
        429 | 503 => "Service currently unavailable due to hook".into(),
        400 => "Invalid payload sent to hook".into(),
        401 => "Hook requires authorization token".into(),
        status => format!("Unexpected status code returned from hook: {status}"),
    }))
}

fn read_json(response: &Response) -> Result<Json> {
    let wrong_type = |message| Error::hook_payload_invalid_content_type(message);
    let content_type = response.header("content-type").unwrap_or_default();
    let essence = content_type.split(';').next().unwrap_or_default().trim();
    if content_type.is_empty() {
        let message = "Invalid Content-Type: Missing Content-Type header";
        Err(wrong_type(message.to_owned()))
    } else if !essence.eq_ignore_ascii_case("application/json") {
        let message = format!("Invalid JSON response. Received content-type: {content_type}");
        Err(wrong_type(message))
    } else if response.body.len() > LARGEST_ANSWER {
        let message = format!("Payload size exceeded size limit of {LARGEST_ANSWER} bytes");
        Err(Error::hook_payload_over_size_limit(message))
    } else {
        let output = serde_json::from_slice(&response.body).ok();
        output
            .filter(|output: &Json| output.is_object() || output.is_null())
            .ok_or_else(|| Error::internal("Error unmarshaling JSON output."))
    }
}
