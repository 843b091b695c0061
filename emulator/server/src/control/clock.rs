//! Reading and moving a sandbox's clock.

use std::ops::Range;

use emulator_platform::Sandbox;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Refusal, Result};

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

pub(super) fn change(sandbox: &Sandbox, wanted: Move) -> Result<Value> {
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
    Ok(read(sandbox))
}
