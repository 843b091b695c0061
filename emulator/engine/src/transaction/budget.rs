//! What stops a statement that runs too long, recurses too deep or holds too much.

use std::cell::Cell;
use std::sync::Arc;
use std::time::{Duration, Instant};

use emulator_types::{Error, Result, Value, bail, error};

use super::{Backend, scheduler};

const MAX_CALL_DEPTH: usize = 1000;
/// Reading the clock on every call of [`Budget::check`] would slow tight loops.
const CALLS_PER_CHECK: u32 = 32;
/// How long a statement runs before it lets its thread do other work.
const TIME_SLICE: Duration = Duration::from_millis(2);
const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// A value of this size is worth a check at once.
const LARGE_VALUE: usize = 1 << 16;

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
    /// In bytes. Zero for no limit.
    memory_limit: usize,
    slice_end: Cell<Instant>,
    next_memory_check: Cell<Instant>,
    /// The size of the process and of the pending writes when it was first found to be slow.
    memory_at_start: Cell<Option<(usize, usize)>>,
}

/// A size as Postgres shows a setting.
pub(super) fn size_text(bytes: usize) -> String {
    let units = [(30, "GB"), (20, "MB")];
    let mut units = units.into_iter();
    let exact = units.find(|(bits, _)| bytes.is_multiple_of(1 << bits));
    let (bits, unit) = exact.unwrap_or((10, "kB"));
    format!("{}{unit}", bytes >> bits)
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
        self.backend.take_cancel();
        self.running = Some(Running {
            deadline: timeout.map(|timeout| now + timeout),
            memory_limit,
            slice_end: Cell::new(now + TIME_SLICE),
            next_memory_check: Cell::new(now + MEMORY_CHECK_INTERVAL),
            memory_at_start: Cell::new(None),
        });
    }

    pub(super) fn stop(&mut self) {
        self.running = None;
    }

    /// For a call that is `depth` calls deep. Calls may take half the stack. The rest is for the
    /// deepest expression that the last one holds.
    pub fn check_depth(&mut self, depth: usize) -> Result<()> {
        self.check_now()?;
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
            Ok(())
        }
    }

    /// As [`Self::check`], for a row that the statement is about to hold in memory.
    pub fn check_memory(&self, row: &[Value]) -> Result<()> {
        let is_large = |value: &Value| match value {
            Value::Text(text) | Value::Json(text) => text.len() >= LARGE_VALUE,
            Value::Bytea(bytes) => bytes.len() >= LARGE_VALUE,
            Value::Array(array) => array.values.len() * size_of::<Value>() >= LARGE_VALUE,
            _ => false,
        };
        if row.iter().any(is_large) {
            self.check_now()
        } else {
            self.check()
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
            scheduler::current().give_way();
            running.slice_end.set(Instant::now() + TIME_SLICE);
        }
        if now >= running.next_memory_check.get() {
            running.next_memory_check.set(now + MEMORY_CHECK_INTERVAL);
            self.check_growth(running)?;
        }
        Ok(())
    }

    /// Measuring the process covers every way to hold memory, at no cost to quick statements.
    fn check_growth(&self, running: &Running) -> Result<()> {
        let Some(size) = memory_stats::memory_stats().map(|stats| stats.physical_mem) else {
            return Ok(());
        };
        let at_start = running.memory_at_start.get();
        let (size_at_start, pending_at_start) = at_start.unwrap_or((size, self.pending_bytes));
        (running.memory_at_start).set(Some((size_at_start, pending_at_start)));
        let written = self.pending_bytes.saturating_sub(pending_at_start);
        let limit = running.memory_limit;
        if limit > 0 && size.saturating_sub(size_at_start + written) > limit {
            return Err(error!(OUT_OF_MEMORY, "out of memory")
                .with_detail(format!(
                    "The statement needs more than {}.",
                    size_text(limit)
                ))
                .with_hint("Ask for fewer rows, or raise max_statement_memory."));
        }
        Ok(())
    }

    /// Waits until `is_ready`, or else until `end`, and gives which. Whatever makes it ready must
    /// wake the backend. The statement's limits still apply.
    pub(super) fn wait(
        &self,
        end: Option<Instant>,
        mut is_ready: impl FnMut() -> bool,
    ) -> Result<bool> {
        const LONGEST_PARK: Duration = Duration::from_secs(60);
        let scheduler = scheduler::current();
        self.backend.set_waker(scheduler.waker());
        let running = self.running.as_ref();
        while !is_ready() {
            let now = Instant::now();
            if let Some(running) = running {
                // What the process gains meanwhile is the work of others.
                running.memory_at_start.set(None);
                running.next_memory_check.set(now + MEMORY_CHECK_INTERVAL);
                running.slice_end.set(now + TIME_SLICE);
            }
            self.check_now()?;
            if end.is_some_and(|end| now >= end) {
                return Ok(false);
            }
            let limits = [end, running.and_then(|it| it.deadline)].into_iter();
            scheduler.park(limits.flatten().fold(now + LONGEST_PARK, Instant::min));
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
