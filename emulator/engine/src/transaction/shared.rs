//! What the transactions of one database share.

use std::path::Path;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use emulator_types::{BareEnv, Env, Result};
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use super::commit::Committing;
use super::history::History;
use super::http::HttpClient;
use super::locks::{LockStatus, Locks};
use super::sequences::Sequences;
use super::serializable::Serializable;
use super::write::Writes;
use super::{Backend, Commit, Pid};
use crate::catalog::Catalog;
use crate::store::{Image, Statistics, Store};

/// How long a restore lets running statements go on before it ends their sessions.
const RESTORE_GRACE: Duration = Duration::from_millis(250);

type Clock = Box<dyn Fn() -> i64 + Send + Sync>;
type Listener = Box<dyn Fn(&Arc<Commit>) + Send + Sync>;

/// One database: its committed state, and all that its open transactions know of each other.
pub(crate) struct Shared {
    pub(super) authors: super::authors::Authors,
    pub(super) store: Store,
    pub(super) history: History,
    pub(super) catalog: RwLock<Arc<Catalog>>,
    /// That of `catalog`, to be read without the lock.
    catalog_version: AtomicU64,
    pub(super) statistics: Mutex<Statistics>,
    /// That of `statistics`, likewise.
    pub(super) statistics_epoch: AtomicU64,
    pub(super) next_oid: Arc<AtomicU32>,
    pub(super) sequences: Sequences,
    pub(super) locks: Locks,
    pub(super) serializable: Serializable,
    pub(super) backends: Mutex<HashMap<Pid, Arc<Backend>>>,
    /// The open transactions that have written rows.
    pub(super) writers: Mutex<Vec<Arc<Writes>>>,
    /// The commits that wait for `committer`.
    pub(super) commits: Mutex<Vec<Committing>>,
    /// Held by whoever changes the committed state.
    pub(super) committer: Mutex<()>,
    pub(super) listeners: RwLock<Vec<Listener>>,
    pub http_client: OnceLock<HttpClient>,
    clock: RwLock<Clock>,
}

impl Shared {
    pub fn open(path: &Path) -> Result<Self> {
        let (store, catalog, horizon) = Store::open(path)?;
        Ok(Self::new(store, catalog, horizon, Statistics::default()))
    }

    pub fn from_image(image: &Image) -> Self {
        let store = Store::from_image(image);
        Self::new(
            store,
            image.catalog.clone(),
            image.next_number,
            image.statistics.clone(),
        )
    }

    fn new(store: Store, catalog: Arc<Catalog>, horizon: i64, statistics: Statistics) -> Self {
        Self {
            statistics_epoch: AtomicU64::new(statistics.epoch),
            statistics: Mutex::new(statistics),
            store,
            history: History::new(horizon),
            catalog_version: AtomicU64::new(catalog.version()),
            next_oid: Arc::new(AtomicU32::new(catalog.next_oid())),
            catalog: RwLock::new(catalog),
            sequences: Sequences::default(),
            locks: Locks::default(),
            serializable: Serializable::default(),
            backends: Mutex::default(),
            writers: Mutex::default(),
            commits: Mutex::default(),
            authors: Default::default(),
            committer: Mutex::default(),
            listeners: RwLock::default(),
            http_client: OnceLock::new(),
            clock: RwLock::new(Box::new(|| BareEnv.clock_time())),
        }
    }

    /// The committed catalog.
    pub fn catalog(&self) -> Arc<Catalog> {
        self.catalog.read().clone()
    }

    pub(super) fn is_newest(&self, catalog: &Catalog) -> bool {
        self.catalog_version.load(Ordering::SeqCst) == catalog.version()
    }

    pub(super) fn publish_catalog(&self, slot: &mut Arc<Catalog>, catalog: Arc<Catalog>) {
        (self.catalog_version).store(catalog.version(), Ordering::SeqCst);
        *slot = catalog;
    }

    pub fn horizon(&self) -> i64 {
        self.history.horizon()
    }

    pub fn set_clock(&self, clock: Clock) {
        *self.clock.write() = clock;
    }

    pub fn now(&self) -> i64 {
        (self.clock.read())()
    }

    pub fn listen(&self, listener: Listener) {
        self.listeners.write().push(listener);
    }

    /// Every session, oldest first.
    pub fn backends(&self) -> Vec<Arc<Backend>> {
        let mut backends: Vec<_> = self.backends.lock().values().cloned().collect();
        backends.sort_by_key(|backend| backend.pid);
        backends
    }

    pub fn lock_statuses(&self) -> Vec<LockStatus> {
        self.locks.statuses()
    }

    pub fn blocking_pids(&self, pid: Pid) -> Vec<Pid> {
        self.locks.blocking_pids(pid)
    }

    /// Freezes the committed state.
    pub fn image(&self) -> Result<Image> {
        let _committer = self.committer.lock();
        let (horizon, moved) = (self.history.horizon(), self.sequences.unstored());
        if !moved.is_empty() {
            self.store.write(&self.catalog(), horizon, |batch| {
                let mut moved = moved.iter();
                moved.try_for_each(|(oid, state)| batch.tables()?.set_sequence(*oid, *state))
            })?;
            self.sequences.mark_stored(&moved);
        }
        let mut image = self.store.image(self.catalog(), horizon)?;
        image.statistics = self.statistics.lock().clone();
        Ok(image)
    }

    /// Replaces the whole state, and ends every session that is in a transaction.
    pub fn restore(&self, image: &Image) -> Result<()> {
        let in_transaction = || {
            let mut backends = self.backends();
            backends.retain(|it| it.activity.lock().transaction_start.is_some());
            backends
        };
        let (mut running, start) = (in_transaction(), Instant::now());
        while !running.is_empty() && start.elapsed() < RESTORE_GRACE {
            std::thread::sleep(Duration::from_millis(1));
            running.retain(|it| {
                let activity = it.activity.lock();
                activity.transaction_start.is_some() && (activity.is_running || !it.has_client())
            });
        }
        let _committer = self.committer.lock();
        self.authors.clear();
        // A transaction begins by reading the catalog, so none can begin until this is over.
        let mut catalog = self.catalog.write();
        let ended = in_transaction();
        ended.iter().for_each(|backend| backend.terminate());
        let pids = || ended.iter().map(|backend| backend.pid);
        (self.writers.lock()).retain(|it| pids().all(|pid| pid != it.backend.pid));
        self.locks.finish(|| {}, pids(), &|_| None);
        pids().for_each(|pid| self.locks.unlock_all(pid));
        self.store.restore(image)?;
        self.history.reset(image.next_number);
        self.sequences.forget(|_| true);
        self.change_statistics(|it| it.clone_from(&image.statistics));
        (self.next_oid).store(image.catalog.next_oid(), Ordering::SeqCst);
        self.publish_catalog(&mut catalog, image.catalog.clone());
        Ok(())
    }
}
