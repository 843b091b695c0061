//! What stops a statement that runs too long, recurses too deep or holds too much.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emulator_types::memory::{self, Allowance};
use emulator_types::{Error, Result, bail};

use super::{Backend, scheduler};

const MAX_CALL_DEPTH: usize = 1000;
/// Reading the clock on every call of [`Budget::check`] would slow tight loops.
const CALLS_PER_CHECK: u32 = 32;
/// How long a statement runs before it lets its thread do other work.
const TIME_SLICE: Duration = Duration::from_millis(2);

/// The time, memory and stack of the running statement.
pub(crate) struct Budget {
    backend: Arc<Backend>,
    running: Option<Running>,
    least_stack: usize,
    calls: Cell<u32>,
    /// The bytes of the transaction's own writes and locks, which have a limit of their own.
    pub(super) pending_bytes: usize,
}

struct Running {
    deadline: Option<Instant>,
    slice_end: Cell<Instant>,
    /// What the thread had before the statement.
    outer: Allowance,
}

impl Budget {
    pub(super) fn new(backend: Arc<Backend>) -> Self {
        Self {
            backend,
            running: None,
            least_stack: 0,
            calls: Cell::new(0),
            pending_bytes: 0,
        }
    }

    pub(super) fn start(&mut self, timeout: Option<Duration>, memory_limit: usize) {
        let now = Instant::now();
        self.stop();
        self.backend.take_cancel();
        self.running = Some(Running {
            deadline: timeout.map(|timeout| now + timeout),
            slice_end: Cell::new(now + TIME_SLICE),
            outer: Allowance::of(memory_limit).enter(),
        });
    }

    pub(super) fn stop(&mut self) {
        if let Some(running) = self.running.take() {
            running.outer.enter();
        }
    }

    /// Lets the running statement take any time.
    pub fn lift_deadline(&mut self) {
        if let Some(running) = &mut self.running {
            running.deadline = None;
        }
    }

    /// For a call that is `depth` calls deep. Calls may take half the stack. The rest is for the
    /// deepest expression that the last one holds.
    pub fn check_depth(&mut self, depth: usize) -> Result<()> {
        self.check()?;
        let left = scheduler::current().stack_left();
        if depth == 0 {
            self.least_stack = left / 2;
        }
        if depth >= MAX_CALL_DEPTH || left < self.least_stack {
            let hint =
                format!("Function calls and triggers may nest at most {MAX_CALL_DEPTH} deep.");
            return Err(Error::too_deep().with_hint(hint));
        }
        Ok(())
    }

    /// Fails once the statement is cancelled, out of time or out of memory. Cheap.
    #[inline]
    pub fn check(&self) -> Result<()> {
        let calls = self.calls.get().wrapping_add(1);
        self.calls.set(calls);
        if calls.is_multiple_of(CALLS_PER_CHECK) {
            self.check_now()
        } else {
            memory::require(0)
        }
    }

    /// As [`Self::check`], on every call: for loops whose rounds can double in cost.
    pub fn check_now(&self) -> Result<()> {
        self.backend.check_alive()?;
        let Some(running) = &self.running else {
            return Ok(());
        };
        if self.backend.take_cancel() {
            bail!(QUERY_CANCELED, "canceling statement due to user request");
        }
        let now = Instant::now();
        if running.deadline.is_some_and(|deadline| now >= deadline) {
            bail!(
                QUERY_CANCELED,
                "canceling statement due to statement timeout"
            );
        }
        if now >= running.slice_end.get() {
            scheduler::give_way();
            running.slice_end.set(Instant::now() + TIME_SLICE);
        }
        memory::require(0)
    }

    /// Waits until `is_ready`, or else until `end`, and gives which. Whatever makes it ready must
    /// wake the backend. The statement's limits still apply.
    pub(super) fn wait(
        &self,
        end: Option<Instant>,
        mut is_ready: impl FnMut() -> bool,
    ) -> Result<bool> {
        const LONGEST_PARK: Duration = Duration::from_secs(60);
        self.backend.set_waker(scheduler::current().waker());
        let running = self.running.as_ref();
        while !is_ready() {
            let now = Instant::now();
            if let Some(running) = running {
                running.slice_end.set(now + TIME_SLICE);
            }
            self.check_now()?;
            if end.is_some_and(|end| now >= end) {
                return Ok(false);
            }
            let limits = [end, running.and_then(|it| it.deadline)].into_iter();
            scheduler::park(limits.flatten().fold(now + LONGEST_PARK, Instant::min));
        }
        Ok(true)
    }

    /// `pg_sleep`.
    pub fn sleep(&self, duration: Duration) -> Result<()> {
        self.backend.activity.lock().is_sleeping = true;
        let slept = self.wait(Instant::now().checked_add(duration), || false);
        self.backend.activity.lock().is_sleeping = false;
        slept.map(drop)
    }
}

impl Drop for Budget {
    /// A statement that panics does not reach its end.
    fn drop(&mut self) {
        self.stop();
    }
}
