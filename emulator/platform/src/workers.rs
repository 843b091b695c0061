//! The threads that run the engine, away from those that speak HTTP.

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use emulator_engine::{OwnThread, Scheduler, set_scheduler};
use emulator_types::{Error, Result};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Semaphore, SemaphorePermit};

/// The stack of a thread that runs SQL. It is address space: only what is used takes memory.
/// Unoptimised code has far larger frames.
pub const STACK_SIZE: usize = if cfg!(debug_assertions) {
    128 << 20
} else {
    32 << 20
};

/// Limits how many jobs run at once. A "place" is one permit. A job gives up its permit when it
/// blocks, as it may be waiting for a job that has yet to start.
static PLACES: Semaphore = Semaphore::const_new(128);
const MOST_THREADS: usize = 4096;

thread_local! {
    static PLACE: Cell<Option<SemaphorePermit<'static>>> = const { Cell::new(None) };
}

/// Releases this thread's permit. Call it before blocking.
pub(crate) fn leave_place() {
    PLACE.set(None);
}

struct Pooled;

impl Scheduler for Pooled {
    fn park(&self, until: Instant) {
        leave_place();
        OwnThread.park(until);
    }
}

/// Releases the thread's permit when the work ends, however it ends.
struct Leaving;

impl Drop for Leaving {
    fn drop(&mut self) {
        leave_place();
    }
}

/// Threads start when work waits, and end when idle.
fn pool() -> Result<&'static Runtime> {
    static POOL: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let build = || {
        Builder::new_current_thread()
            .thread_name("engine")
            .thread_stack_size(STACK_SIZE)
            .thread_keep_alive(Duration::from_secs(5))
            .max_blocking_threads(MOST_THREADS)
            .on_thread_start(|| {
                set_scheduler(&Pooled);
            })
            .build()
    };
    POOL.get_or_init(build).as_ref().map_err(Error::internal)
}

/// Runs blocking work on a large stack. A panic in it becomes an internal error. Once started, the
/// work runs to its end even if the future is dropped.
pub async fn blocking<T, E>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Result<T, E>
where
    T: Send + 'static,
    E: From<Error> + Send + 'static,
{
    let place = PLACES.acquire().await.ok();
    let work = move || {
        PLACE.set(place);
        let _leaving = Leaving;
        work()
    };
    pool()?
        .spawn_blocking(work)
        .await
        .map_err(Error::internal)?
}
