//! Running quick transactions on the thread that read the request.
//!
//! Handing work to an engine thread and back costs more than a read by key does. So work that was
//! quick last time is tried on the spot. If it turns out slow, or would wait for a lock, it is
//! undone and run again on an engine thread, and the thread's other connections barely notice.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use emulator_engine::{Access, Identity, Session};
use emulator_types::Error;

use crate::{Call, STACK_SIZE};

/// How long a transaction may hold up an HTTP thread.
const PATIENCE: Duration = Duration::from_millis(4);

/// The stack that an HTTP thread needs for this: room for the deepest expression, but not for
/// deep calls too.
pub const HTTP_STACK_SIZE: usize = STACK_SIZE / 16 * 9;

/// Whether some kind of work was quick when it last ran.
#[derive(Clone, Debug, Default)]
pub struct Pace(Arc<AtomicBool>);

impl Pace {
    fn is_quick(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    fn measure<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.0
            .store(start.elapsed() < PATIENCE / 2, Ordering::Relaxed);
        result
    }
}

impl Call {
    /// As [`Call::transaction`], for work that may be started twice.
    pub async fn paced_transaction<T, E>(
        &self,
        pace: Pace,
        access: Access,
        identity: Identity,
        work: impl Fn(&mut Session) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Error> + Send + 'static,
    {
        let has_room = || stacker::remaining_stack().is_some_and(|left| left > STACK_SIZE / 2);
        if pace.is_quick() && has_room() {
            let mut notes = Vec::new();
            let database = &self.sandbox.database;
            let attempt = database.brief_transaction(access, &identity, PATIENCE, |session| {
                let result = pace.measure(|| work(session));
                notes = std::mem::take(&mut session.notes);
                result
            });
            if attempt.can_share_commit() {
                tokio::task::yield_now().await;
            }
            if let Some(result) = attempt.finish() {
                notes.into_iter().for_each(|note| self.note(note));
                return result;
            }
            pace.0.store(false, Ordering::Relaxed);
        }
        let measured = move |session: &mut Session| pace.measure(|| work(session));
        self.transaction(access, identity, measured).await
    }
}
