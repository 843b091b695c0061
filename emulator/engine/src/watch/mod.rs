//! What a test run can attach to a database: [`Coverage`] counts what ran, and [`Turns`] has
//! statements run in a chosen order. A transaction looks for them once, as it begins.

mod coverage;
mod turns;

use std::sync::{Arc, OnceLock};

pub use coverage::{Coverage, Event, Reach};
pub use turns::{CallState, Turn, Turns};

/// Those of one database.
#[derive(Default)]
pub(crate) struct Watchers {
    pub coverage: OnceLock<Coverage>,
    pub turns: OnceLock<Arc<Turns>>,
}
