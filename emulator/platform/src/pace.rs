//! Running quick transactions on the thread that read the request.
//!
//! Handing work to an engine thread and back costs more than a read by key does. So work that was
//! quick last time runs on the spot, in a [coroutine](crate::coroutine). If it turns out slow, or
//! waits for a lock, the thread serves its other connections meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use emulator_engine::{Access, Identity, Session};
use emulator_types::Error;

use crate::Call;
use crate::coroutine::Stack;

const QUICK: Duration = Duration::from_millis(2);

/// A flag that records whether a recurring piece of work, such as one REST plan, took less than
/// `QUICK` when it last ran. If so, its next run stays on the HTTP thread.
#[derive(Clone, Debug, Default)]
pub struct Pace(Arc<AtomicBool>);

impl Pace {
    fn is_quick(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn measure<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0.store(start.elapsed() < QUICK, Ordering::Relaxed);
        result
    }
}

impl Call {
    /// As [`Call::transaction`], but on this thread if `pace` says that the work was quick last
    /// time. This run's duration updates `pace`.
    pub async fn paced_transaction<T, E>(
        &self,
        pace: Pace,
        access: Access,
        identity: Identity,
        work: impl FnOnce(&mut Session) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let stack = pace.is_quick().then(Stack::take).flatten();
        let work = move |session: &mut Session| pace.measure(|| work(session));
        let Some(stack) = stack else {
            return self.transaction(access, identity, work).await;
        };
        let call = self.clone();
        stack
            .run(move || call.transact(access, &identity, work))
            .await?
    }
}
