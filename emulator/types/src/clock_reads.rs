//! Noticing that SQL has read the clock, so that what it made goes stale.

use std::cell::Cell;

thread_local! {
    static READS: Cell<u64> = const { Cell::new(0) };
}

/// Whatever gives SQL the time calls this.
#[inline]
pub fn note() {
    READS.set(READS.get().wrapping_add(1));
}

/// Runs `work`, and gives whether it read the clock on this thread.
pub fn watch<T>(work: impl FnOnce() -> T) -> (T, bool) {
    let before = READS.get();
    let outcome = work();
    (outcome, READS.get() != before)
}
