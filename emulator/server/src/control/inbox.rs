//! The mail and SMS that a sandbox has sent.

use std::time::Duration;

use emulator_platform::{Delivered, Sandbox};
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
pub(super) struct Filter {
    to: Option<String>,
    /// Only messages newer than the one with this id.
    after: Option<String>,
    #[serde(default)]
    wait_ms: u64,
}

impl Filter {
    fn is_addressed(&self, delivered: &Delivered) -> bool {
        // An unescaped `+` in a query string arrives as a space, which no address holds.
        self.to
            .as_ref()
            .is_none_or(|to| to.is_empty() || delivered.is_for(&to.replace(' ', "+")))
    }
}

pub(super) async fn list(sandbox: &Sandbox, filter: Filter) -> Vec<Value> {
    let look = || {
        let addressed = sandbox
            .outbox
            .list(|delivered| filter.is_addressed(delivered));
        addressed
            .into_iter()
            .take_while(|delivered| Some(&delivered.id) != filter.after.as_ref())
            .collect()
    };
    let found = sandbox
        .outbox
        .wait(
            Duration::from_millis(filter.wait_ms).min(LONGEST_WAIT),
            look,
        )
        .await;
    let show = |delivered: Delivered| {
        let mut shown = json!(delivered.message);
        shown["sent_at"] = format!("{:.3}", delivered.sent_at()).into();
        shown["id"] = delivered.id.into();
        shown
    };
    found.into_iter().map(show).collect()
}

pub(super) fn clear(sandbox: &Sandbox, filter: Filter) {
    sandbox
        .outbox
        .delete(|delivered| filter.is_addressed(delivered));
}
