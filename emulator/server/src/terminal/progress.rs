//! Signs of life during a long load.

use std::time::{Duration, Instant};

/// A load that takes less than this prints nothing.
const INTERVAL: Duration = Duration::from_secs(1);

/// Prints the step that a load has reached, at most once a second.
pub struct Progress {
    last: Instant,
    done: usize,
    total: usize,
}

impl Progress {
    /// Starts counting towards `total` steps.
    pub fn new(total: usize) -> Self {
        Self {
            last: Instant::now(),
            done: 0,
            total,
        }
    }

    /// Notes that a step is about to begin.
    pub fn step(&mut self, file: &str) {
        self.done += 1;
        if self.last.elapsed() >= INTERVAL {
            self.last = Instant::now();
            super::info(format!("Loading {} of {}: {file}", self.done, self.total));
        }
    }
}
