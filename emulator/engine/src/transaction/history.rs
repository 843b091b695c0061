//! The commit number, and the old versions of rows that snapshots may still read.
//!
//! The store has only the newest version of each row. Older ones are kept in memory, in the
//! "graveyard", and putting one there is a "burial". A snapshot's "horizon" is the commit number
//! when it was taken. A transaction "pins" its horizon so that what it can see is not pruned.
//!
//! A commit puts the versions that it removes in the graveyard *before* it touches the store, and a
//! reader looks there *after* it has read the store. So the reader finds each version in one of the
//! two, or in both.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};

use parking_lot::{Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::versions::{Dead, Link, Versions};
use crate::store::RowId;

/// The end of a committed version.
pub(super) struct Burial {
    /// Snapshots from this horizon on do not see it.
    pub horizon: i64,
    /// `None` if the row was deleted.
    pub successor: Option<Link>,
}

#[derive(Default)]
pub(super) struct Graveyard {
    pub versions: Versions<Dead<Burial>>,
    /// With the horizon of each, oldest first.
    order: VecDeque<(i64, RowId)>,
}

pub(super) struct History {
    /// The number of the next row to be committed. Every commit moves it on.
    horizon: AtomicI64,
    /// For each horizon, how many transactions may read as of it or later.
    pins: Mutex<BTreeMap<i64, usize>>,
    graveyard: RwLock<Graveyard>,
    /// The horizon of the newest version in the graveyard. Zero while it is empty.
    last_burial: AtomicI64,
    failures: AtomicUsize,
}

impl History {
    pub fn new(horizon: i64) -> Self {
        Self {
            horizon: AtomicI64::new(horizon),
            pins: Mutex::default(),
            graveyard: RwLock::default(),
            last_burial: AtomicI64::new(0),
            failures: AtomicUsize::new(0),
        }
    }

    pub fn horizon(&self) -> i64 {
        self.horizon.load(Ordering::SeqCst)
    }

    /// Makes a commit visible.
    pub fn publish(&self, horizon: i64) {
        self.horizon.fetch_max(horizon, Ordering::SeqCst);
    }

    /// Gives the horizon, and keeps what it sees until [`Self::unpin`].
    pub fn pin(&self) -> i64 {
        let mut pins = self.pins.lock();
        let horizon = self.horizon();
        *pins.entry(horizon).or_default() += 1;
        horizon
    }

    pub fn unpin(&self, horizon: i64) {
        let mut pins = self.pins.lock();
        let count = pins.entry(horizon).or_insert(1);
        *count -= 1;
        if *count == 0 {
            pins.remove(&horizon);
            let was_oldest = pins.keys().next().is_none_or(|next| *next > horizon);
            drop(pins);
            if was_oldest && horizon < self.horizon() {
                self.prune();
            }
        }
    }

    /// Forgets the versions that no snapshot sees.
    pub fn prune(&self) {
        if !self.has_burials_since(0) {
            return;
        }
        let oldest = {
            let pins = self.pins.lock();
            pins.keys().next().copied().unwrap_or(self.horizon())
        };
        let mut graveyard = self.graveyard.write();
        if !self.has_burials_since(oldest) {
            let _dropped_unlocked = std::mem::take(&mut *graveyard);
            self.last_burial.store(0, Ordering::SeqCst);
            drop(graveyard);
            return;
        }
        while let Some((_, id)) = graveyard.order.pop_front_if(|(at, _)| *at <= oldest) {
            graveyard.versions.remove(id);
        }
    }

    /// Whether a snapshot with this horizon must look in the graveyard.
    pub fn has_burials_since(&self, horizon: i64) -> bool {
        self.last_burial.load(Ordering::SeqCst) > horizon
    }

    pub fn graveyard(&self) -> RwLockReadGuard<'_, Graveyard> {
        self.graveyard.read()
    }

    pub fn graveyard_mut(&self) -> RwLockWriteGuard<'_, Graveyard> {
        self.graveyard.write()
    }

    /// Takes in the versions that a commit is about to remove from the store.
    pub fn bury(&self, horizon: i64, mut versions: Versions<Dead<Burial>>) {
        if versions.rows.is_empty() {
            return;
        }
        let graveyard = &mut *self.graveyard.write();
        self.last_burial.fetch_max(horizon, Ordering::SeqCst);
        (graveyard.order).extend(versions.rows.keys().map(|id| (horizon, *id)));
        if graveyard.versions.rows.len() < versions.rows.len() {
            std::mem::swap(&mut graveyard.versions, &mut versions);
        }
        graveyard.versions.rows.extend(versions.rows);
        graveyard.versions.entries.extend(versions.entries);
    }

    /// How many commits have failed. A reader that sees this change reads again: it may have missed
    /// a row in the store before the rollback, and in the graveyard after it.
    pub fn failures(&self) -> usize {
        self.failures.load(Ordering::SeqCst)
    }

    /// Takes back the burials of a commit that the store has rolled back.
    pub fn cancel_burials(&self) {
        self.failures.fetch_add(1, Ordering::SeqCst);
        let horizon = self.horizon();
        let mut graveyard = self.graveyard.write();
        while let Some((_, id)) = graveyard.order.pop_back_if(|(at, _)| *at > horizon) {
            graveyard.versions.remove(id);
        }
    }

    /// What became of a committed version: `None` while it is the newest.
    pub fn fate(&self, id: RowId) -> Option<Option<Link>> {
        if !self.has_burials_since(0) {
            return None;
        }
        let graveyard = self.graveyard.read();
        let burial = &graveyard.versions.rows.get(&id)?.death;
        (burial.horizon <= self.horizon()).then_some(burial.successor)
    }

    /// Starts over, with the rows of another database.
    pub fn reset(&self, horizon: i64) {
        let mut graveyard = self.graveyard.write();
        *graveyard = Graveyard::default();
        self.last_burial.store(0, Ordering::SeqCst);
        self.publish(horizon);
    }
}
