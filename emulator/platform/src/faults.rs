//! Fault injection: the failures that a test has set up in its sandbox.

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

/// How the joining of a realtime channel fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JoinFault {
    /// The join gets no reply.
    Timeout,
    /// The reply lists other `postgres_changes` bindings than the client sent.
    Mismatch,
}

/// A rule for failing requests.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fault {
    /// A prefix of the path and query, such as `/rest/v1/notes`.
    pub path: String,
    pub method: Option<String>,
    pub status: Option<u16>,
    /// A string is sent as it is, and anything else as JSON.
    pub body: Option<serde_json::Value>,
    pub delay_ms: Option<u64>,
    /// Closes the connection without an answer.
    #[serde(default)]
    pub drop: bool,
    /// Makes this a rule for channel joins instead of HTTP requests.
    pub join: Option<JoinFault>,
    /// How many more times the rule fires. Without it, until it is cleared.
    pub times: Option<u32>,
}

/// The rules of one sandbox. The oldest rule that matches fires.
#[derive(Default)]
pub struct Faults(Mutex<Vec<Fault>>);

impl Faults {
    /// Adds a rule.
    pub fn add(&self, fault: Fault) {
        if fault.times != Some(0) {
            self.0.lock().push(fault);
        }
    }

    /// The rules in force.
    pub fn list(&self) -> Vec<Fault> {
        self.0.lock().clone()
    }

    /// Removes every rule.
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Fires the rule for an HTTP request, if there is one.
    pub fn take(&self, method: &str, path: &str, query: &str) -> Option<Fault> {
        self.fire(|fault| {
            fault.join.is_none()
                && match fault.path.split_once('?') {
                    Some((whole, start)) => path == whole && query.starts_with(start),
                    None => path.starts_with(&fault.path),
                }
                && fault
                    .method
                    .as_ref()
                    .is_none_or(|wanted| wanted.eq_ignore_ascii_case(method))
        })
    }

    /// Whether any rule could fire for a path.
    pub fn covers(&self, path: &str) -> bool {
        let is_below = |fault: &Fault| {
            fault
                .path
                .split('?')
                .next()
                .is_some_and(|prefix| path.starts_with(prefix))
        };
        self.0.lock().iter().any(is_below)
    }

    /// Fires the rule for a channel join, if there is one.
    pub fn take_join(&self) -> Option<JoinFault> {
        self.fire(|fault| fault.join.is_some())?.join
    }

    fn fire(&self, matches: impl Fn(&Fault) -> bool) -> Option<Fault> {
        let mut faults = self.0.lock();
        let index = faults.iter().position(matches)?;
        match &mut faults[index].times {
            Some(1) => return Some(faults.remove(index)),
            Some(times) => *times -= 1,
            None => {}
        }
        Some(faults[index].clone())
    }
}
