//! Which transaction wrote a row: the system column `xmin`.
//!
//! Rows do not store that. A transaction whose identifier was read has the numbers of its rows noted
//! here, in memory, when it commits. Any other row gives a number made from its own, which changes
//! with each update as Postgres's does, and is all that optimistic locking needs.

use std::ops::Range;
use std::sync::atomic::{AtomicI64, Ordering};

use parking_lot::RwLock;

use super::{Backend, Transaction};
use crate::store::RowId;

/// Above the identifier of any transaction, and half of the greatest `integer`.
const FIRST_UNKNOWN: i64 = 1 << 30;

/// The row numbers of some commits, in order, each with its transaction's identifier.
#[derive(Default)]
pub(super) struct Authors(RwLock<Vec<(Range<i64>, i64)>>);

/// The identifier of a backend's last transaction to have read its own.
#[derive(Default)]
pub(super) struct Shown(AtomicI64);

impl Authors {
    pub fn note(&self, backend: &Backend, numbers: Range<i64>) {
        let shown = backend.shown.0.load(Ordering::Relaxed);
        if shown != 0 && backend.transaction_id() == Some(shown) {
            self.0.write().push((numbers, shown));
        }
    }

    pub fn clear(&self) {
        self.0.write().clear();
    }
}

impl Transaction {
    /// Its identifier, which its rows will then have as their `xmin`.
    pub fn show_id(&self) -> i64 {
        let id = self.backend.assign_transaction_id();
        self.backend.shown.0.store(id, Ordering::Relaxed);
        id
    }

    pub fn author_of(&self, row: RowId) -> i64 {
        if row.is_provisional() {
            return self.show_id();
        }
        let (known, number) = (self.shared.authors.0.read(), row.number());
        let found = known.get(known.partition_point(|it| it.0.end <= number));
        (found.filter(|it| it.0.contains(&number)))
            .map_or(FIRST_UNKNOWN + number % FIRST_UNKNOWN, |it| it.1)
    }
}
