//! Mail and SMS. They go to the inbox, unless a Postgres function is the project's hook for them.

pub(crate) mod mail;
mod plain_text;
pub(crate) mod sms;
pub(crate) mod template;
mod wording;

use std::time::Duration;

use crate::error::{Refuse, Result};
use crate::model::Time;

/// Refuses a message that comes sooner than `gap` after the last of its kind.
fn check_frequency(last: Option<Time>, gap: Duration, now: Time, refuse: Refuse) -> Result<()> {
    match last.map(|last| last + gap) {
        Some(next) if now < next => {
            let seconds = Time(next.0.saturating_sub(now.0)).unix_seconds();
            let message = format!(
                "For security purposes, you can only request this after {seconds} seconds."
            );
            Err(refuse(message))
        }
        _ => Ok(()),
    }
}
