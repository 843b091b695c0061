//! The running functions of one sandbox.

use std::collections::HashMap;
use std::sync::Arc;

use emulator_platform::Call;
use emulator_platform::config::Variables;
use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;

use crate::deno::Deno;
use crate::failure::Failure;
use crate::launcher::Launcher;
use crate::source::Source;
use crate::variables;
use crate::worker::{End, Lease, Worker};

/// Locked while its process starts, so that calls which come together share one.
type Slot = Arc<AsyncMutex<Option<Running>>>;

struct Running {
    worker: Worker,
    launcher: Arc<Launcher>,
    variables: Variables,
}

#[derive(Default)]
struct Pool(Mutex<HashMap<String, Slot>>);

/// Finds or starts a worker for the function's current version. Gives a [`Lease`] on it, and the
/// port that it listens on.
pub async fn lease(call: &Call, source: &Source) -> Result<(Lease, u16), Failure> {
    loop {
        let launcher = Launcher::of(call, Deno::find(&call.config, source.clone()).await?);
        let lease = lease_of(call, &launcher).await?;
        match lease.listening().await {
            Ok(port) => {
                // The next test's sandbox will need a process too, so start one ahead of time. The
                // main sandbox keeps the one that it has.
                if lease.is_first && call.sandbox.id.is_some() {
                    launcher.keep_spare();
                }
                return Ok((lease, port));
            }
            Err(End::Edited) => {}
            Err(end) => {
                launcher.forget();
                return Err(end.while_booting());
            }
        }
    }
}

async fn lease_of(call: &Call, launcher: &Arc<Launcher>) -> Result<Lease, Failure> {
    let source = &launcher.deno.source;
    let pool = call.sandbox.state(Pool::default);
    let slot = (pool.0.lock().entry(source.name.clone()).or_default()).clone();
    let mut slot = slot.lock().await;
    let variables = variables::of_supabase(call, source);
    if let Some(running) = &*slot {
        if !running.launcher.is_like(launcher) || running.variables != variables {
            running.worker.outdate();
        } else if let Some(lease) = running.worker.lease() {
            return Ok(lease);
        }
    }
    let process = launcher.launch(&call.sandbox).await?;
    let (worker, lease) = Worker::start(process, call, &variables, launcher.clone());
    *slot = Some(Running {
        worker,
        launcher: launcher.clone(),
        variables,
    });
    Ok(lease)
}
