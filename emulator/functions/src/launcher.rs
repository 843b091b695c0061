//! What all sandboxes share of a function: its resolved imports, and a spare: a Deno process that
//! is started ahead of time for the next sandbox.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Weak};
use std::time::Duration;

use emulator_platform::config::FunctionLimits;
use emulator_platform::{Call, Sandbox};
use parking_lot::Mutex;
use tokio::sync::{OnceCell, Semaphore, SemaphorePermit};

use crate::deno::Deno;
use crate::failure::Failure;
use crate::imports::{Imports, Reach};
use crate::process::Process;

/// How long a call waits for imports to be fetched before it makes do with the cache.
const FETCH_LIMIT: Duration = Duration::from_secs(45);
/// A spare that no sandbox takes ends after this long.
const SPARE_LIFE: Duration = Duration::from_secs(60);

/// Limits the spare processes of all functions together.
static SPARES: Semaphore = Semaphore::const_new(8);
/// The latest launcher of each function.
static LAUNCHERS: Mutex<BTreeMap<String, Arc<Launcher>>> = Mutex::new(BTreeMap::new());

/// Starts processes for one version of a function.
pub struct Launcher {
    pub deno: Deno,
    /// Of the function's files, when this was made.
    pub fingerprint: u64,
    pub limits: FunctionLimits,
    key: u64,
    imports: OnceCell<Imports>,
    spare: Mutex<Spare>,
}

#[derive(Default)]
enum Spare {
    #[default]
    None,
    Starting,
    Ready(
        Box<Process>,
        #[expect(dead_code, reason = "held")] SemaphorePermit<'static>,
    ),
}

impl Launcher {
    /// The launcher of the function as it is now. An edit or a new setting gives another.
    pub fn of(call: &Call, deno: Deno) -> Arc<Self> {
        let (fingerprint, limits) = (
            deno.source.fingerprint(),
            call.config.emulator.limits.functions,
        );
        let mut hasher = DefaultHasher::new();
        (&deno, fingerprint, limits).hash(&mut hasher);
        let (key, mut launchers) = (hasher.finish(), LAUNCHERS.lock());
        if let Some(known) = launchers.get(&deno.source.name).filter(|it| it.key == key) {
            return known.clone();
        }
        let launcher = Arc::new(Self {
            deno,
            fingerprint,
            limits,
            key,
            imports: OnceCell::new(),
            spare: Mutex::default(),
        });
        launchers.insert(launcher.deno.source.name.clone(), launcher.clone());
        launcher
    }

    /// Whether both start the same version, with the same settings.
    pub fn is_like(&self, other: &Self) -> bool {
        self.key == other.key
    }

    /// Has the next call look at the imports again, as after a failure to boot.
    pub fn forget(self: &Arc<Self>) {
        LAUNCHERS.lock().retain(|_, it| !Arc::ptr_eq(it, self));
    }

    /// The spare, or else a new process. The sandbox's log is told what stands in for an import.
    pub async fn launch(&self, sandbox: &Sandbox) -> Result<Process, Failure> {
        let resolve = async || {
            let resolved = Imports::resolve(&self.deno, Reach::Network(FETCH_LIMIT)).await;
            resolved.unwrap_or_else(|_| Imports::unknown())
        };
        let imports = self.imports.get_or_init(resolve).await;
        for notice in &imports.notices {
            let line = format!("{}: {notice}", self.deno.source.name);
            sandbox.log.event("IMPORT", line, Vec::new());
        }
        if let Some(spare) = self.take_spare() {
            return Ok(spare);
        }
        (Process::start(&self.deno, imports, self.limits).await)
            .map_err(|error| Failure::Boot(format!("Deno did not start: {error}")))
    }

    /// Gets a process ready for the next sandbox, if there is none and there is room.
    pub fn keep_spare(self: &Arc<Self>) {
        let mut spare = self.spare.lock();
        if let (Spare::None, Ok(room)) = (&*spare, SPARES.try_acquire()) {
            *spare = Spare::Starting;
            tokio::spawn(self.clone().start_spare(room));
        }
    }

    fn take_spare(&self) -> Option<Process> {
        let mut spare = self.spare.lock();
        match std::mem::take(&mut *spare) {
            Spare::Ready(mut process, _) => {
                matches!(process.child.try_wait(), Ok(None)).then_some(*process)
            }
            other => {
                *spare = other;
                None
            }
        }
    }

    async fn start_spare(self: Arc<Self>, room: SemaphorePermit<'static>) {
        let Some(imports) = self.imports.get() else {
            return;
        };
        let Ok(process) = Process::start(&self.deno, imports, self.limits).await else {
            *self.spare.lock() = Spare::None;
            return;
        };
        tokio::spawn(expire(Arc::downgrade(&self), process.child.id()));
        *self.spare.lock() = Spare::Ready(Box::new(process), room);
    }
}

async fn expire(launcher: Weak<Launcher>, id: Option<u32>) {
    tokio::time::sleep(SPARE_LIFE).await;
    if let Some(launcher) = launcher.upgrade() {
        let mut spare = launcher.spare.lock();
        if matches!(&*spare, Spare::Ready(process, _) if process.child.id() == id) {
            *spare = Spare::None;
        }
    }
}
