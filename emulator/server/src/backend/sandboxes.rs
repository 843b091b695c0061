//! The sandboxes that tests have made, and the snapshots that they share.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use emulator_platform::{Sandbox, Snapshot};
use parking_lot::Mutex;

/// Each snapshot holds a copy of a database, so there is a limit.
pub const MOST_SNAPSHOTS: usize = 500;

struct Entry {
    sandbox: Arc<Sandbox>,
    last_used: Instant,
}

/// Sandboxes by id.
#[derive(Default)]
pub struct Sandboxes(Mutex<HashMap<String, Entry>>);

impl Sandboxes {
    /// An id that nobody can guess, and that is a plain name in a URL and in SQL.
    pub fn new_id() -> String {
        format!("s{}", &uuid::Uuid::new_v4().simple().to_string()[17..])
    }

    /// Adds a sandbox, unless `limit` are alive.
    pub fn add(&self, id: String, sandbox: Arc<Sandbox>, limit: usize) -> bool {
        let mut entries = self.0.lock();
        let has_room = entries.len() < limit;
        if has_room {
            entries.insert(
                id,
                Entry {
                    sandbox,
                    last_used: Instant::now(),
                },
            );
        }
        has_room
    }

    /// Finds a sandbox, which counts as using it.
    pub fn get(&self, id: &str) -> Option<Arc<Sandbox>> {
        let mut entries = self.0.lock();
        let entry = entries.get_mut(id)?;
        entry.last_used = Instant::now();
        Some(entry.sandbox.clone())
    }

    /// The ids in use, the most recently used first.
    pub fn ids(&self) -> Vec<String> {
        let mut used: Vec<_> = self
            .0
            .lock()
            .iter()
            .map(|(id, entry)| (entry.last_used, id.clone()))
            .collect();
        used.sort();
        used.into_iter().rev().map(|(_, id)| id).collect()
    }

    /// Deletes a sandbox, and tells whether there was one.
    pub fn delete(&self, id: &str) -> bool {
        let removed = self.0.lock().remove(id);
        removed.inspect(|entry| entry.sandbox.close()).is_some()
    }

    /// Deletes the sandboxes that no request or socket holds, and that none has used for `idle`.
    pub fn expire(&self, idle: Duration) {
        self.delete_if(|entry| {
            entry.last_used.elapsed() >= idle && Arc::strong_count(&entry.sandbox) == 1
        });
    }

    /// Deletes every sandbox.
    pub fn clear(&self) {
        self.delete_if(|_| true);
    }

    fn delete_if(&self, doomed: impl Fn(&Entry) -> bool) {
        let removed: Vec<_> = self.0.lock().extract_if(|_, entry| doomed(entry)).collect();
        removed.iter().for_each(|(_, entry)| entry.sandbox.close());
    }
}

/// Snapshots by name.
#[derive(Default)]
pub struct Snapshots(Mutex<BTreeMap<String, Snapshot>>);

impl Snapshots {
    /// Keeps a snapshot in place of any of that name, unless there are too many.
    pub fn put(&self, name: String, snapshot: Snapshot) -> bool {
        let mut snapshots = self.0.lock();
        let has_room = snapshots.len() < MOST_SNAPSHOTS || snapshots.contains_key(&name);
        if has_room {
            snapshots.insert(name, snapshot);
        }
        has_room
    }

    /// Finds a snapshot.
    pub fn get(&self, name: &str) -> Option<Snapshot> {
        self.0.lock().get(name).cloned()
    }

    /// The names in use, in order.
    pub fn names(&self) -> Vec<String> {
        self.0.lock().keys().cloned().collect()
    }

    /// Deletes every snapshot.
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Deletes a snapshot, and tells whether there was one.
    pub fn delete(&self, name: &str) -> bool {
        self.0.lock().remove(name).is_some()
    }
}
