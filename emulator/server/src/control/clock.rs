//! Reading and moving a sandbox's clock.

use std::ops::Range;
use std::sync::Arc;

use emulator_platform::Sandbox;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Refusal, Result};
use crate::background::cron;

/// From 1970 to the year 9000, in seconds. Times derived from the clock then have four digits.
const RANGE: Range<f64> = 0.0..221_845_392_000.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Move {
    advance_seconds: Option<f64>,
    set: Option<String>,
}

pub(super) fn read(sandbox: &Sandbox) -> Value {
    json!({"now": format!("{:.3}", sandbox.clock.now())})
}

/// Answers once the cron jobs that the move made due have run.
pub(super) async fn change(sandbox: &Arc<Sandbox>, wanted: Move) -> Result<Value> {
    // A job that was scheduled a moment ago must have its time before the clock passes it.
    cron::run_due(sandbox.clone()).await;
    let clock = &sandbox.clock;
    let in_range = |seconds: f64| match RANGE.contains(&seconds) {
        true => Ok(()),
        false => Err(Refusal::bad_request(
            "The clock must stay between the years 1970 and 9000.",
        )),
    };
    match (wanted.advance_seconds, wanted.set) {
        (Some(seconds), None) => {
            in_range(clock.unix_seconds() as f64 + seconds)?;
            clock.advance_micros((seconds * 1e6) as i64);
        }
        (None, Some(text)) => {
            let time: Timestamp = text.parse().map_err(|_| {
                Refusal::bad_request(format!(
                    "\"{text}\" is not an RFC 3339 time such as 2030-01-31T09:00:00Z."
                ))
            })?;
            in_range(time.as_second() as f64)?;
            clock.set(time);
        }
        _ => return Err(Refusal::bad_request("Give either advance_seconds or set.")),
    }
    cron::run_due(sandbox.clone()).await;
    Ok(read(sandbox))
}
