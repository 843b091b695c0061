//! The recent requests and realtime events of one sandbox.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

/// How many entries a sandbox keeps.
const CAPACITY: usize = 500;

/// A request, or something that happened outside one.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LogEntry {
    /// Counts up from 1 in each sandbox.
    pub id: u64,
    /// Real time, in milliseconds since 1970.
    pub at: i64,
    /// The HTTP method, or an event's kind, such as `JOIN`.
    pub method: String,
    /// The path, or what an event was about.
    pub path: String,
    /// What followed the `?`.
    pub query: String,
    /// The HTTP status: 0 for a dropped connection, and none for an event.
    pub status: Option<u16>,
    pub ms: f64,
    pub role: Option<String>,
    pub user_id: Option<String>,
    /// Why the answer is what it is, in sentences for the developer.
    pub notes: Vec<String>,
}

/// Shown each entry as it is recorded; the server prints them.
pub type LogSink = Arc<dyn Fn(&LogEntry) + Send + Sync>;

/// A bounded log.
pub struct RequestLog {
    newest_first: Mutex<VecDeque<LogEntry>>,
    sink: Option<LogSink>,
}

impl RequestLog {
    pub(crate) fn new(sink: Option<LogSink>) -> Self {
        Self {
            newest_first: Mutex::default(),
            sink,
        }
    }

    /// Adds an entry, and gives it its `id` and `at`.
    pub fn record(&self, mut entry: LogEntry) {
        entry.at = jiff::Timestamp::now().as_millisecond();
        if let Some(sink) = &self.sink {
            sink(&entry);
        }
        let mut entries = self.newest_first.lock();
        entry.id = entries.front().map_or(1, |newest| newest.id + 1);
        entries.truncate(CAPACITY - 1);
        entries.push_front(entry);
    }

    /// Adds something that is not a request: `event("JOIN", "realtime:room", vec![])`.
    pub fn event(&self, kind: &str, subject: impl Into<String>, notes: Vec<String>) {
        self.record(LogEntry {
            method: kind.to_owned(),
            path: subject.into(),
            notes,
            ..LogEntry::default()
        });
    }

    /// The entries that pass a test, newest first.
    pub fn list(&self, wanted: impl Fn(&LogEntry) -> bool) -> Vec<LogEntry> {
        self.newest_first
            .lock()
            .iter()
            .filter(|entry| wanted(entry))
            .cloned()
            .collect()
    }
}
