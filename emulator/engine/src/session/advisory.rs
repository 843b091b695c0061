//! Advisory locks.

use std::time::{Duration, Instant};

use emulator_types::{Result, Value, bail, error};
use parking_lot::{Condvar, Mutex};

use super::{Session, Severity};

/// One `bigint`, or two `int`s; the two kinds never meet.
type Key = (i64, Option<i64>);

/// How a lock is held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mode {
    pub shared: bool,
    /// It goes at the end of the transaction, and cannot be given up sooner.
    pub transactional: bool,
}

#[derive(PartialEq, Eq)]
struct Grant {
    key: Key,
    session: i32,
    mode: Mode,
}

/// The advisory locks of a database. A lock that is taken twice is here twice.
#[derive(Default)]
pub(crate) struct AdvisoryLocks {
    grants: Mutex<Vec<Grant>>,
    released: Condvar,
}

/// Whether a session may have locks, so that most need not look.
#[derive(Default)]
pub(super) struct Held(bool);

impl Held {
    pub fn may_have_any(&self) -> bool {
        self.0
    }
}

impl Session {
    fn grant(&self, args: &[Value], mode: Mode) -> Result<Grant> {
        let key = (args[0].int()?, args.get(1).and_then(Value::as_int));
        Ok(Grant {
            key,
            session: self.id,
            mode,
        })
    }

    /// Takes the lock if it is free, waiting at most `patience` for that.
    fn take_advisory_lock(&self, wanted: Grant, patience: Duration) -> bool {
        let locks = &self.database.0.advisory_locks;
        let blocks = |held: &Grant| {
            held.key == wanted.key
                && held.session != wanted.session
                && !(held.mode.shared && wanted.mode.shared)
        };
        let mut grants = locks.grants.lock();
        locks
            .released
            .wait_while_for(&mut grants, |grants| grants.iter().any(blocks), patience);
        let free = !grants.iter().any(blocks);
        if free {
            grants.push(wanted);
        }
        free
    }

    pub(super) fn try_advisory_lock(&mut self, args: &[Value], mode: Mode) -> Result<bool> {
        self.advisory = Held(true);
        Ok(self.take_advisory_lock(self.grant(args, mode)?, Duration::ZERO))
    }

    pub(super) fn advisory_lock(&mut self, args: &[Value], mode: Mode) -> Result<()> {
        const POLL: Duration = Duration::from_millis(20);
        if self.try_advisory_lock(args, mode)? {
            return Ok(());
        }
        let (start, timeout) = (Instant::now(), self.settings.current.lock_timeout);
        self.while_waiting(|session| {
            while !session.take_advisory_lock(session.grant(args, mode)?, POLL) {
                session.check_limits()?;
                if timeout.is_some_and(|timeout| start.elapsed() >= timeout) {
                    bail!(
                        LOCK_NOT_AVAILABLE,
                        "canceling statement due to lock timeout"
                    );
                }
            }
            Ok(())
        })
    }

    pub(super) fn advisory_unlock(&mut self, args: &[Value], shared: bool) -> Result<bool> {
        let grant = self.grant(
            args,
            Mode {
                shared,
                transactional: false,
            },
        )?;
        let mut found = false;
        self.release_where(|held| *held == grant && !std::mem::replace(&mut found, true));
        if !found {
            let kind = if shared { "ShareLock" } else { "ExclusiveLock" };
            self.notice(
                Severity::Warning,
                error!(WARNING, "you don't own a lock of type {kind}"),
            );
        }
        Ok(found)
    }

    /// Gives up the locks that were taken for the session.
    pub(super) fn release_advisory_locks(&mut self) {
        self.release_where(|held| !held.mode.transactional);
    }

    pub(super) fn release_transaction_locks(&mut self) {
        self.release_where(|held| held.mode.transactional);
    }

    fn release_where(&self, mut goes: impl FnMut(&Grant) -> bool) {
        if self.advisory.0 {
            let locks = &self.database.0.advisory_locks;
            locks
                .grants
                .lock()
                .retain(|held| held.session != self.id || !goes(held));
            locks.released.notify_all();
        }
    }
}
