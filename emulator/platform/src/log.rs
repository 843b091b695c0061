//! The recent requests and realtime events of one sandbox.

use std::collections::VecDeque;
use std::sync::Arc;

use emulator_types::Error;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::Semaphore;

use crate::blocking;

/// How many entries a sandbox keeps.
const CAPACITY: usize = 500;
/// How many entries may wait for their [`LateNotes`].
const MOST_UNFINISHED: u32 = 8;
/// The kind of event that a statement is.
const SQL: &str = "SQL";
const SQL_BYTES_KEPT: usize = 80;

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

impl LogEntry {
    fn is_statement(&self) -> bool {
        self.status.is_none() && self.method == SQL
    }
}

/// Shown each entry as it is recorded; the server prints them.
pub type LogSink = Arc<dyn Fn(&LogEntry) + Send + Sync>;

/// Notes that are worked out after the response has gone.
pub struct LateNotes {
    /// It runs on an engine thread.
    pub find: Box<dyn FnOnce() -> Option<Vec<String>> + Send>,
    /// What to say if that gives none, or too many others are waiting.
    pub otherwise: Vec<String>,
}

/// A bounded log.
pub struct RequestLog {
    newest_first: Mutex<VecDeque<LogEntry>>,
    sink: Option<LogSink>,
    /// Limits the entries that are waiting for their notes: each holds a permit.
    places: Arc<Semaphore>,
    /// Notes are worked out for one entry at a time, to leave the other cores to requests.
    turn: Semaphore,
}

impl RequestLog {
    pub(crate) fn new(sink: Option<LogSink>) -> Self {
        Self {
            newest_first: Mutex::default(),
            sink,
            places: Arc::new(Semaphore::new(MOST_UNFINISHED as usize)),
            turn: Semaphore::new(1),
        }
    }

    /// Adds an entry, and gives it its `id` and `at`.
    pub fn record(&self, entry: LogEntry) {
        self.show(&entry);
        self.add(entry);
    }

    /// As [`Self::record`]. The entry takes its place now, and is shown once it has its notes.
    pub fn record_unfinished(self: &Arc<Self>, mut entry: LogEntry, late: LateNotes) {
        let Ok(place) = self.places.clone().try_acquire_owned() else {
            entry.notes.extend(late.otherwise);
            return self.record(entry);
        };
        let (id, log) = (self.add(entry.clone()), self.clone());
        tokio::spawn(async move {
            let _turn = log.turn.acquire().await;
            let found = blocking(|| Ok::<_, Error>((late.find)())).await;
            entry
                .notes
                .extend(found.ok().flatten().unwrap_or(late.otherwise));
            log.show(&entry);
            if let Some(added) = log.newest_first.lock().iter_mut().find(|it| it.id == id) {
                added.notes = entry.notes;
            }
            drop(place);
        });
    }

    /// Resolves once the entries so far have all their notes.
    pub async fn finished(&self) {
        drop(self.places.acquire_many(MOST_UNFINISHED).await);
    }

    fn show(&self, entry: &LogEntry) {
        if let Some(sink) = &self.sink {
            sink(entry);
        }
    }

    /// Adds an `SQL` event for a statement from the Postgres port, without showing it. Of those in
    /// a row only the last is kept, so that they do not push the requests out.
    pub fn statement(&self, sql: &str) {
        let mut text = String::with_capacity(SQL_BYTES_KEPT);
        for word in sql.split_ascii_whitespace() {
            text.push_str(&word[..word.floor_char_boundary(SQL_BYTES_KEPT - text.len())]);
            if text.len() + 1 >= SQL_BYTES_KEPT {
                break;
            }
            text.push(' ');
        }
        text.truncate(text.trim_end().len());
        self.add(LogEntry {
            method: SQL.to_owned(),
            path: text,
            ..LogEntry::default()
        });
    }

    fn add(&self, mut entry: LogEntry) -> u64 {
        entry.at = jiff::Timestamp::now().as_millisecond();
        let mut entries = self.newest_first.lock();
        let id = entries.front().map_or(1, |newest| newest.id + 1);
        entries.pop_front_if(|newest| newest.is_statement() && entry.is_statement());
        entries.truncate(CAPACITY - 1);
        entries.push_front(LogEntry { id, ..entry });
        id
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
