//! A session as other sessions see it. Postgres calls that a backend.

use std::sync::atomic::{AtomicBool, AtomicI32, AtomicI64, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::Waker;

use emulator_types::{Result, bail};
use parking_lot::Mutex;

use crate::catalog::Oid;

/// `pg_backend_pid()`.
pub type Pid = i32;

/// What `pg_stat_activity` shows of a backend. Times are by the database's clock.
#[derive(Clone, Debug, Default)]
pub(crate) struct Activity {
    pub application: Option<Arc<str>>,
    pub query: Option<Arc<str>>,
    pub transaction_start: Option<i64>,
    pub query_start: Option<i64>,
    pub state_change: i64,
    pub is_running: bool,
    pub is_failed: bool,
    pub is_sleeping: bool,
}

/// The part of a session that other threads can look at and interrupt.
pub struct Backend {
    pub(super) shown: super::authors::Shown,
    pub(crate) pid: Pid,
    pub(crate) login: Oid,
    pub(crate) start: i64,
    pub(crate) activity: Mutex<Activity>,
    /// Zero until the transaction writes, locks a row or asks.
    transaction_id: AtomicI64,
    is_cancelled: AtomicBool,
    is_terminated: AtomicBool,
    waker: Mutex<Option<Waker>>,
    hang_up: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl Backend {
    pub(super) fn new(login: Oid, start: i64) -> Self {
        static PIDS: AtomicI32 = AtomicI32::new(1);
        Self {
            shown: Default::default(),
            pid: PIDS.fetch_add(1, Ordering::Relaxed) & i32::MAX,
            login,
            start,
            activity: Mutex::new(Activity {
                state_change: start,
                ..Activity::default()
            }),
            transaction_id: AtomicI64::new(0),
            is_cancelled: AtomicBool::new(false),
            is_terminated: AtomicBool::new(false),
            waker: Mutex::default(),
            hang_up: OnceLock::new(),
        }
    }

    /// The running statement, if there is one, fails with 57014.
    pub fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
        self.wake();
    }

    /// Whatever it runs from now on fails with 57P01.
    pub fn terminate(&self) {
        self.is_terminated.store(true, Ordering::SeqCst);
        self.wake();
        self.hang_up.get().inspect(|hang_up| hang_up());
    }

    /// Says how to rouse the session if it is terminated while it waits for its client.
    pub fn on_terminate(&self, hang_up: impl Fn() + Send + Sync + 'static) {
        let _ = self.hang_up.set(Box::new(hang_up));
    }

    /// Whether it is a connection, which may keep a transaction open while it runs nothing.
    pub(crate) fn has_client(&self) -> bool {
        self.hang_up.get().is_some()
    }

    /// Fails once it has been terminated.
    pub fn check_alive(&self) -> Result<()> {
        if self.is_terminated.load(Ordering::SeqCst) {
            bail!(
                ADMIN_SHUTDOWN,
                "terminating connection due to administrator command"
            );
        }
        Ok(())
    }

    /// Whether a cancel request has come since the last call.
    pub(super) fn take_cancel(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
            && self.is_cancelled.swap(false, Ordering::Relaxed)
    }

    pub(super) fn set_waker(&self, waker: Waker) {
        *self.waker.lock() = Some(waker);
    }

    pub(super) fn wake(&self) {
        self.waker.lock().as_ref().inspect(|it| it.wake_by_ref());
    }

    /// The number of its transaction, if that has one.
    pub(crate) fn transaction_id(&self) -> Option<i64> {
        Some(self.transaction_id.load(Ordering::Relaxed)).filter(|id| *id != 0)
    }

    /// `txid_current()`.
    pub(crate) fn assign_transaction_id(&self) -> i64 {
        static IDS: AtomicI64 = AtomicI64::new(1000);
        self.transaction_id().unwrap_or_else(|| {
            let id = IDS.fetch_add(1, Ordering::Relaxed);
            self.transaction_id.store(id, Ordering::Relaxed);
            id
        })
    }

    pub(super) fn end_transaction(&self) {
        self.transaction_id.store(0, Ordering::Relaxed);
        let mut activity = self.activity.lock();
        (activity.transaction_start, activity.is_failed) = (None, false);
    }
}
