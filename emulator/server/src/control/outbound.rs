//! Stubs for the project's own requests, and the record of those requests.

use std::time::Duration;

use emulator_platform::Sandbox;
use emulator_platform::traffic::{Answer, Stub};
use serde::Deserialize;
use serde_json::{Value, json};

use super::inbox::LONGEST_WAIT;
use super::{Refusal, Result};

#[derive(Deserialize)]
pub(super) struct Patience {
    #[serde(default)]
    wait_ms: u64,
}

/// What Deno or an app's server is about to send.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Intent {
    method: String,
    url: String,
}

pub(super) fn stub(sandbox: &Sandbox, stub: Stub) -> Result<()> {
    sandbox.traffic.stub(stub).map_err(Refusal::bad_request)
}

pub(super) async fn list(sandbox: &Sandbox, Patience { wait_ms }: Patience) -> Vec<Value> {
    let patience = Duration::from_millis(wait_ms).min(LONGEST_WAIT);
    let records = sandbox.traffic.wait(patience).await;
    records.iter().map(|record| json!(**record)).collect()
}

pub(super) fn take(sandbox: &Sandbox, Intent { method, url }: Intent) -> Option<Answer> {
    sandbox.traffic.take(&method, &url)
}
