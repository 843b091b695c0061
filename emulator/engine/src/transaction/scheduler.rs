//! How the engine waits. By default a waiting transaction blocks its thread. The server can put
//! another [`Scheduler`] in place, for a thread that has other work to do meanwhile.

use std::cell::Cell;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::Thread;
use std::time::Instant;

use emulator_types::memory::Allowance;

/// What runs a transaction. The defaults are right for a thread of its own.
pub trait Scheduler {
    /// What another thread uses to end [`Self::park`].
    fn waker(&self) -> Waker {
        Arc::new(Unparker(std::thread::current())).into()
    }

    /// Waits until the waker is used, or was since the last call. It may return sooner.
    fn park(&self, until: Instant) {
        std::thread::park_timeout(until.saturating_duration_since(Instant::now()));
    }

    /// Lets the thread's other work run. The engine holds no mutex when it calls this.
    fn give_way(&self) {}

    /// How many bytes of stack are left.
    fn stack_left(&self) -> usize {
        stacker::remaining_stack().unwrap_or(usize::MAX)
    }
}

struct Unparker(Thread);

impl Wake for Unparker {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// The [`Scheduler`] of a thread that only runs its transaction.
pub struct OwnThread;

impl Scheduler for OwnThread {}

thread_local! {
    static CURRENT: Cell<&'static dyn Scheduler> = const { Cell::new(&OwnThread) };
}

/// Sets this thread's scheduler, and gives the one that it had.
pub fn set_scheduler(scheduler: &'static dyn Scheduler) -> &'static dyn Scheduler {
    CURRENT.replace(scheduler)
}

pub(super) fn current() -> &'static dyn Scheduler {
    CURRENT.get()
}

/// Runs other work, whose allocations must not count against the statement's memory limit.
fn apart(wait: impl FnOnce(&dyn Scheduler)) {
    let own = Allowance::UNLIMITED.enter();
    wait(current());
    own.enter();
}

pub(super) fn give_way() {
    apart(|scheduler| scheduler.give_way());
}

pub(super) fn park(until: Instant) {
    apart(|scheduler| scheduler.park(until));
}
