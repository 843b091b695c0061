//! The running functions of one sandbox.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use emulator_platform::Call;
use emulator_platform::config::Variables;
use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;

use crate::deno;
use crate::failure::Failure;
use crate::source::Source;
use crate::worker::Worker;

/// A process ends after this long without a call. It is upstream's limit on a worker's life, so no
/// background task is cut shorter than there.
const IDLE_LIMIT: Duration = Duration::from_secs(400);
const SWEEP_INTERVAL: Duration = Duration::from_secs(20);

/// Locked while its process starts, so that calls which come together share one.
type Slot = Arc<AsyncMutex<Option<Running>>>;

struct Running {
    worker: Arc<Worker>,
    fingerprint: u64,
    variables: Variables,
    used: Instant,
}

#[derive(Default)]
struct Pool(Arc<Mutex<HashMap<String, Slot>>>);

/// A process that runs the function as it is now. One that it replaces ends with its last answer.
pub async fn worker_for(call: &Call, source: &Source) -> Result<Arc<Worker>, Failure> {
    let pool = call.sandbox.state(|| {
        let pool = Pool::default();
        tokio::spawn(sweep(Arc::downgrade(&pool.0)));
        pool
    });
    let slot = pool
        .0
        .lock()
        .entry(source.name.clone())
        .or_default()
        .clone();
    let mut slot = slot.lock().await;
    let (fingerprint, variables) = (source.fingerprint(), deno::variables(call, source)?);
    let current = slot.take().filter(|running| {
        running.fingerprint == fingerprint
            && running.variables == variables
            && running.worker.is_running()
    });
    let worker = match current {
        Some(running) => running.worker,
        None => Arc::new(
            Worker::start(
                deno::command(call, source, &variables)?,
                &call.sandbox,
                &source.name,
            )
            .await?,
        ),
    };
    *slot = Some(Running {
        worker: worker.clone(),
        fingerprint,
        variables,
        used: Instant::now(),
    });
    Ok(worker)
}

/// Ends idle processes.
async fn sweep(slots: Weak<Mutex<HashMap<String, Slot>>>) {
    loop {
        tokio::time::sleep(SWEEP_INTERVAL).await;
        let Some(slots) = slots.upgrade() else { return };
        for mut slot in slots
            .lock()
            .values()
            .filter_map(|slot| slot.try_lock().ok())
        {
            slot.take_if(|running| running.used.elapsed() > IDLE_LIMIT);
        }
    }
}
