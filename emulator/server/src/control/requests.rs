//! The request log.

use emulator_platform::{LogEntry, Sandbox};
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Filter {
    /// Adds realtime events and others that are not requests.
    events: bool,
    /// Only entries with a greater id.
    after: u64,
}

pub(super) async fn list(sandbox: &Sandbox, filter: Filter) -> Vec<LogEntry> {
    sandbox.log.finished().await;
    sandbox
        .log
        .list(|entry| entry.id > filter.after && (filter.events || entry.status.is_some()))
}
