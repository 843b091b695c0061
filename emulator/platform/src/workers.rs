//! The threads that run the engine, away from those that speak HTTP.

use std::sync::OnceLock;
use std::time::Duration;

use emulator_types::{Error, Result};
use tokio::runtime::{Builder, Runtime};

/// The stack of a thread that runs SQL. It is address space: only what is used takes memory.
/// Unoptimised code has far larger frames.
pub const STACK_SIZE: usize = if cfg!(debug_assertions) {
    128 << 20
} else {
    32 << 20
};

/// Threads start when work waits, and end when idle.
fn pool() -> Result<&'static Runtime> {
    static POOL: OnceLock<std::io::Result<Runtime>> = OnceLock::new();
    let build = || {
        Builder::new_current_thread()
            .thread_name("engine")
            .thread_stack_size(STACK_SIZE)
            .thread_keep_alive(Duration::from_secs(5))
            .max_blocking_threads(128)
            .build()
    };
    POOL.get_or_init(build).as_ref().map_err(Error::internal)
}

/// Runs blocking work on a large stack. A panic in it becomes an internal error. The work runs to
/// its end even if the future is dropped.
pub async fn blocking<T, E>(work: impl FnOnce() -> Result<T, E> + Send + 'static) -> Result<T, E>
where
    T: Send + 'static,
    E: From<Error> + Send + 'static,
{
    pool()?
        .spawn_blocking(work)
        .await
        .map_err(Error::internal)?
}
