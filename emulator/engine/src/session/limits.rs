//! What stops a statement that runs too long, recurses too deep or holds too much.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use emulator_types::{Error, Result, Value, bail, error};

use super::Session;

/// How long a statement waits for another transaction, unless `lock_timeout` is set.
pub(crate) const LOCK_WAIT: Duration = Duration::from_secs(10);

const MAX_CALL_DEPTH: usize = 1000;
/// Reading the clock on every call of `check_interrupt` would slow tight loops.
const CALLS_PER_CHECK: u32 = 32;
const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// A value of this size is worth a check at once.
const LARGE_VALUE: usize = 1 << 16;

/// Cancels what a session is running, from another thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// The running statement, if there is one, fails with 57014.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The budget of the running statement.
#[derive(Default)]
pub(super) struct Limits {
    canceller: Option<Canceller>,
    deadline: Option<Instant>,
    least_stack: usize,
    calls: Cell<u32>,
    next_memory_check: Cell<Option<Instant>>,
    /// The size of the process when the statement was first found to be slow.
    memory_at_start: Cell<Option<usize>>,
    /// When a brief transaction gives up, and whether it has.
    patience_ends: Option<Instant>,
    has_given_up: Cell<bool>,
}

impl Session {
    /// Calls may take half the stack. The rest is for the deepest expression that the last one holds.
    /// A brief transaction may be on a smaller stack, so it gives up long before that.
    pub(super) fn check_depth(&mut self) -> Result<()> {
        self.check_limits()?;
        let left = stacker::remaining_stack().unwrap_or(usize::MAX);
        let is_brief = self.limits.patience_ends.is_some();
        if self.depth == 0 {
            self.limits.least_stack = left - left / if is_brief { 32 } else { 2 };
        }
        if is_brief && left < self.limits.least_stack {
            return Err(self.give_up());
        }
        if self.depth >= MAX_CALL_DEPTH || left < self.limits.least_stack {
            let hint =
                format!("Function calls and triggers may nest at most {MAX_CALL_DEPTH} deep.");
            return Err(Error::too_deep().with_hint(hint));
        }
        Ok(())
    }

    /// A handle that cancels this session's statements.
    pub fn canceller(&mut self) -> Canceller {
        self.limits.canceller.get_or_insert_default().clone()
    }

    pub(super) fn start_limits(&mut self) {
        let now = Instant::now();
        let timeout = self.settings.current.statement_timeout;
        self.limits.deadline = timeout.map(|timeout| now + timeout);
        self.limits
            .next_memory_check
            .set(Some(now + MEMORY_CHECK_INTERVAL));
        self.limits.memory_at_start.set(None);
        if let Some(canceller) = &self.limits.canceller {
            canceller.0.store(false, Ordering::Relaxed);
        }
    }

    pub(super) fn stop_limits(&mut self) {
        self.limits.deadline = None;
        self.limits.next_memory_check.set(None);
    }

    /// Fails once the statement is cancelled, out of time or out of memory. Cheap.
    #[inline]
    pub fn check_interrupt(&self) -> Result<()> {
        let calls = self.limits.calls.get().wrapping_add(1);
        self.limits.calls.set(calls);
        if calls.is_multiple_of(CALLS_PER_CHECK) || self.limits.patience_ends.is_some() {
            self.check_limits()
        } else {
            Ok(())
        }
    }

    /// As [`Self::check_interrupt`], for a row that the statement is about to hold in memory.
    pub(crate) fn check_memory(&self, row: &[Value]) -> Result<()> {
        let is_large = |value: &Value| match value {
            Value::Text(text) | Value::Json(text) => text.len() >= LARGE_VALUE,
            Value::Bytea(bytes) => bytes.len() >= LARGE_VALUE,
            Value::Array(array) => array.values.len() * size_of::<Value>() >= LARGE_VALUE,
            _ => false,
        };
        if row.iter().any(is_large) {
            self.check_limits()
        } else {
            self.check_interrupt()
        }
    }

    /// As [`Self::check_interrupt`], on every call: for loops whose rounds can double in cost.
    pub(crate) fn check_limits(&self) -> Result<()> {
        let limits = &self.limits;
        let Some(next_memory_check) = limits.next_memory_check.get() else {
            return Ok(());
        };
        if limits
            .canceller
            .as_ref()
            .is_some_and(|canceller| canceller.0.load(Ordering::Relaxed))
        {
            bail!(QUERY_CANCELED, "canceling statement due to user request");
        }
        let now = Instant::now();
        if limits.patience_ends.is_some_and(|end| now >= end) {
            return Err(self.give_up());
        }
        if limits.deadline.is_some_and(|deadline| now >= deadline) {
            bail!(
                QUERY_CANCELED,
                "canceling statement due to statement timeout"
            );
        }
        if now >= next_memory_check {
            limits
                .next_memory_check
                .set(Some(now + MEMORY_CHECK_INTERVAL));
            self.check_growth()?;
        }
        Ok(())
    }

    /// Makes the transaction give up when this time has passed, or with `None` never.
    pub(crate) fn set_patience(&mut self, patience: Option<Duration>) {
        self.limits.patience_ends = patience.map(|patience| Instant::now() + patience);
    }

    /// How much longer a brief transaction may wait.
    pub(super) fn patience_left(&self) -> Option<Duration> {
        let end = self.limits.patience_ends?;
        Some(end.saturating_duration_since(Instant::now()))
    }

    /// Dooms a brief transaction: whatever catches this error, it will not commit.
    pub(super) fn give_up(&self) -> Error {
        self.limits.has_given_up.set(true);
        error!(QUERY_CANCELED, "canceling statement to run it again")
    }

    pub(crate) fn has_given_up(&self) -> bool {
        self.limits.has_given_up.get()
    }

    /// Measuring the process covers every way to hold memory, at no cost to quick statements.
    fn check_growth(&self) -> Result<()> {
        let Some(size) = memory_stats::memory_stats().map(|stats| stats.physical_mem) else {
            return Ok(());
        };
        let at_start = self.limits.memory_at_start.get().unwrap_or(size);
        self.limits.memory_at_start.set(Some(at_start));
        let kilobytes = self.integer_setting("max_statement_memory");
        if kilobytes > 0 && size.saturating_sub(at_start) / 1024 > kilobytes as usize {
            let limit = self.setting("max_statement_memory").unwrap_or_default();
            return Err(error!(OUT_OF_MEMORY, "out of memory")
                .with_detail(format!("The statement needs more than {limit}."))
                .with_hint("Ask for fewer rows, or raise max_statement_memory."));
        }
        Ok(())
    }

    /// A setting in milliseconds, where zero means none.
    pub fn timeout_setting(&self, name: &str) -> Option<Duration> {
        let milliseconds = self.integer_setting(name);
        (milliseconds > 0).then(|| Duration::from_millis(milliseconds as u64))
    }

    /// Waits, still heeding the statement's limits.
    pub(super) fn sleep(&mut self, duration: Duration) -> Result<()> {
        const SLICE: Duration = Duration::from_millis(10);
        let start = Instant::now();
        self.while_waiting(|session| {
            while let Some(left) = duration.checked_sub(start.elapsed()) {
                std::thread::sleep(left.min(SLICE));
                session.check_limits()?;
            }
            Ok(())
        })
    }
}
