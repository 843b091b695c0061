//! One whole backend. The developer's own database is a sandbox too: the one without an id.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use emulator_engine::{Database, Image};
use emulator_types::{Error, Result};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::outbound::Outbound;
use crate::traffic::Traffic;
use crate::{Clock, Delivered, Faults, FileSet, FileStore, LogSink, Outbox, RequestLog};

/// Everything that a request can change.
pub struct Sandbox {
    /// None for the main one.
    pub id: Option<String>,
    pub database: Database,
    pub files: FileStore,
    pub clock: Clock,
    pub outbox: Outbox,
    /// Set once the sandbox is served. Until then, the project's requests go nowhere.
    pub outbound: OnceLock<Outbound>,
    pub traffic: Arc<Traffic>,
    pub faults: Faults,
    pub log: Arc<RequestLog>,
    states: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
    /// True once closed. Every send, true or not, also drops the realtime sockets.
    closed: watch::Sender<bool>,
    restored: watch::Sender<()>,
    on_close: Mutex<Vec<Box<dyn FnOnce() + Send>>>,
}

/// The state of a sandbox at one moment. Cloning is cheap.
#[derive(Clone)]
pub struct Snapshot {
    pub image: Image,
    pub files: FileSet,
    pub inbox: Arc<[Delivered]>,
    pub clock_offset_micros: i64,
}

impl Sandbox {
    /// Wraps a database and its files, with real time and an empty inbox.
    pub fn new(
        id: Option<String>,
        database: Database,
        files: FileStore,
        sink: Option<LogSink>,
    ) -> Self {
        let clock = Clock::default();
        let ticking = clock.clone();
        database.set_clock(move || ticking.unix_micros());
        Self {
            id,
            database,
            files,
            outbox: Outbox::new(clock.clone()),
            clock,
            outbound: OnceLock::new(),
            traffic: Arc::default(),
            faults: Faults::default(),
            log: Arc::new(RequestLog::new(sink)),
            states: Mutex::default(),
            closed: watch::Sender::new(false),
            restored: watch::Sender::new(()),
            on_close: Mutex::default(),
        }
    }

    /// A copy-on-write copy of a snapshot.
    pub fn from_snapshot(id: Option<String>, snapshot: &Snapshot, sink: Option<LogSink>) -> Self {
        let files = FileStore::from_set(snapshot.files.clone());
        let sandbox = Self::new(id, Database::from_image(&snapshot.image), files, sink);
        sandbox.outbox.restore(&snapshot.inbox);
        sandbox
            .clock
            .set_offset_micros(snapshot.clock_offset_micros);
        sandbox
    }

    /// Freezes the present state. It blocks.
    pub fn snapshot(&self) -> Result<Snapshot> {
        let _held = self.files.hold();
        Ok(Snapshot {
            image: self.database.image()?,
            files: self.files.set(),
            inbox: self.outbox.list(|_| true).into(),
            clock_offset_micros: self.clock.offset_micros(),
        })
    }

    /// Goes back to a snapshot, and clears the faults, stubs and recorded requests. It blocks, and
    /// if it fails nothing is lost.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<()> {
        let _held = self.files.hold();
        let displaced = self.files.adopt(&snapshot.files).map_err(Error::internal)?;
        self.database
            .restore(&snapshot.image)
            .inspect_err(|_| self.files.take_back(displaced))?;
        self.outbox.restore(&snapshot.inbox);
        self.clock.set_offset_micros(snapshot.clock_offset_micros);
        self.faults.clear();
        self.traffic.clear();
        self.restored.send_replace(());
        Ok(())
    }

    /// A watch channel that signals each later restore.
    pub fn restores(&self) -> watch::Receiver<()> {
        self.restored.subscribe()
    }

    /// A service's own state in this sandbox, such as the realtime hub, made on first use. It
    /// outlives a restore. It must not hold the sandbox itself except weakly.
    pub fn state<T: Any + Send + Sync>(&self, create: impl FnOnce() -> T) -> Arc<T> {
        let mut states = self.states.lock();
        if let Some(state) = states
            .iter()
            .find_map(|state| state.clone().downcast().ok())
        {
            return state;
        }
        let state = Arc::new(create());
        states.push(state.clone());
        state
    }

    /// Drops every realtime socket.
    pub fn disconnect(&self) {
        self.closed.send_modify(|_| {});
    }

    /// Resolves when sockets opened before this call must drop: on request, or on closing.
    pub fn disconnected(&self) -> impl Future<Output = ()> + Send + use<> {
        let mut signal = self.closed.subscribe();
        async move {
            if !*signal.borrow() {
                let _ = signal.changed().await;
            }
        }
    }

    /// Tells all that runs in this sandbox to end.
    pub fn close(&self) {
        self.closed.send_replace(true);
        let actions = std::mem::take(&mut *self.on_close.lock());
        actions.into_iter().for_each(|action| action());
    }

    /// Registers a callback that [`Sandbox::close`] runs before it returns. A task that awaits
    /// [`Sandbox::closed`] may not run again before the process ends.
    pub fn on_close(&self, action: impl FnOnce() + Send + 'static) {
        self.on_close.lock().push(Box::new(action));
        let is_closed = *self.closed.borrow();
        if is_closed {
            self.close();
        }
    }

    /// Resolves when the sandbox is deleted or the server stops.
    pub fn closed(&self) -> impl Future<Output = ()> + Send + use<> {
        let mut signal = self.closed.subscribe();
        async move {
            let _ = signal.wait_for(|&closed| closed).await;
        }
    }
}
