//! The clock of one sandbox: real time plus an offset that tests move.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use tokio::sync::Notify;

/// A clock that runs at real speed from whatever time it is set to. Clones share one offset.
#[derive(Clone, Default)]
pub struct Clock(Arc<Shared>);

#[derive(Default)]
struct Shared {
    offset_micros: AtomicI64,
    moved: Notify,
}

impl Clock {
    /// Microseconds since 1970.
    pub fn unix_micros(&self) -> i64 {
        Timestamp::now()
            .as_microsecond()
            .saturating_add(self.offset_micros())
    }

    /// Seconds since 1970, as tokens count them.
    pub fn unix_seconds(&self) -> i64 {
        self.unix_micros().div_euclid(1_000_000)
    }

    /// The current instant. It prints as RFC 3339.
    pub fn now(&self) -> Timestamp {
        Timestamp::from_microsecond(self.unix_micros()).unwrap_or(Timestamp::MAX)
    }

    /// How far this clock is ahead of real time.
    pub fn offset_micros(&self) -> i64 {
        self.0.offset_micros.load(Ordering::Relaxed)
    }

    /// Puts the clock this far ahead of real time, and wakes those who wait on it.
    pub fn set_offset_micros(&self, offset: i64) {
        self.0.offset_micros.store(offset, Ordering::Relaxed);
        self.0.moved.notify_waiters();
    }

    /// Moves the clock forward, or back if the step is negative.
    pub fn advance_micros(&self, step: i64) {
        self.0.offset_micros.fetch_add(step, Ordering::Relaxed);
        self.0.moved.notify_waiters();
    }

    /// Moves the clock to an instant.
    pub fn set(&self, now: Timestamp) {
        self.set_offset_micros(now.as_microsecond() - Timestamp::now().as_microsecond());
    }

    /// Resolves once the offset is other than this.
    pub async fn moved_from(&self, offset_micros: i64) {
        loop {
            let moved = self.0.moved.notified();
            if self.offset_micros() != offset_micros {
                return;
            }
            moved.await;
        }
    }

    /// Resolves once this clock shows the given time, whether time passed or a test moved it.
    pub async fn sleep_until(&self, unix_micros: i64) {
        /// Timers refuse durations of years, so long waits are made of short ones.
        const LONGEST_NAP: Duration = Duration::from_secs(3600);
        loop {
            let moved = self.0.moved.notified();
            let left = unix_micros.saturating_sub(self.unix_micros());
            if left <= 0 {
                return;
            }
            let nap = Duration::from_micros(left.unsigned_abs()).min(LONGEST_NAP);
            let _ = tokio::time::timeout(nap, moved).await;
        }
    }
}
