//! Who holds each lock, and who is in its queue.
//!
//! Whoever lets go of a lock hands it to the next in the queue, so a waiter wakes up as its holder.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use emulator_syntax::ast::LockMode;
use emulator_types::Result;
use foldhash::HashMap;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Lifetime, Patience};
use crate::catalog::Oid;
use crate::store::RowId;
use crate::transaction::{Backend, Pid};

/// What a lock is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Tag {
    Relation(Oid),
    /// The newest committed version of a row. A commit moves the lock to the next.
    Row(RowId),
    /// The open transaction of a backend. It has only a queue, of those who await its fate.
    Transaction(Pid),
    /// A definition in the catalog.
    Object(Oid),
    /// The hash of a name that a new definition takes.
    Name(u64),
    /// One `bigint`, or two `int`s; the two kinds never meet.
    Advisory(i64, Option<i32>),
}

/// Postgres's table of conflicts. Rows and advisory locks use some of the same modes.
pub(super) fn conflicts(a: LockMode, b: LockMode) -> bool {
    // One bit for each mode, from ACCESS SHARE on the right to ACCESS EXCLUSIVE on the left.
    let against: u8 = match a {
        LockMode::AccessShare => 0b1000_0000,
        LockMode::RowShare => 0b1100_0000,
        LockMode::RowExclusive => 0b1111_0000,
        LockMode::ShareUpdateExclusive => 0b1111_1000,
        LockMode::Share => 0b1110_1100,
        LockMode::ShareRowExclusive => 0b1111_1100,
        LockMode::Exclusive => 0b1111_1110,
        LockMode::AccessExclusive => 0b1111_1111,
    };
    against >> b as u8 & 1 == 1
}

pub(super) struct Request {
    pub backend: Arc<Backend>,
    pub mode: LockMode,
    pub patience: Patience,
    pub lifetime: Lifetime,
    /// Whether a wait for a row goes on as a wait for its next version.
    pub follows_updates: bool,
}

pub(super) enum Answer {
    /// With how many grants the transaction now has.
    Granted(usize),
    Queued,
    Refused,
}

#[derive(Clone, Copy)]
pub(super) struct Hold {
    pub pid: Pid,
    pub mode: LockMode,
    /// Its place among the grants of its transaction. `None` for a lock of the session's.
    grant: Option<u32>,
}

#[derive(Default)]
pub(super) struct Lock {
    pub holds: SmallVec<[Hold; 1]>,
    pub queue: Vec<Request>,
}

impl Lock {
    /// Those whose holds keep a backend from a mode.
    pub fn holders_against(&self, pid: Pid, mode: LockMode) -> impl Iterator<Item = Pid> {
        let others = self.holds.iter().filter(move |hold| hold.pid != pid);
        others.filter_map(move |hold| conflicts(hold.mode, mode).then_some(hold.pid))
    }

    /// Those before a place in the queue whose requests keep it from a mode.
    pub fn waiters_against(&self, place: usize, mode: LockMode) -> impl Iterator<Item = Pid> {
        let ahead = self.queue[..place].iter();
        ahead
            .filter(move |it| it.patience == Patience::Wait && conflicts(it.mode, mode))
            .map(|it| it.backend.pid)
    }

    fn is_free_for(&self, pid: Pid, mode: LockMode, place: usize) -> bool {
        let mut against =
            (self.holders_against(pid, mode)).chain(self.waiters_against(place, mode));
        against.next().is_none()
    }
}

#[derive(Default)]
pub(super) struct Owner {
    /// The locks of its transaction, oldest first.
    grants: Vec<Tag>,
    session: Vec<Tag>,
    pub waiting: Option<Tag>,
}

#[derive(Default)]
pub(super) struct Table {
    pub locks: HashMap<Tag, Lock>,
    pub owners: HashMap<Pid, Owner>,
}

/// A line of `pg_locks`.
pub(crate) struct LockStatus {
    pub tag: Tag,
    pub pid: Pid,
    pub mode: LockMode,
    pub is_granted: bool,
}

/// Makes a request one of a lock's holds, and gives how many grants its transaction has.
fn grant(owner: &mut Owner, tag: Tag, lock: &mut Lock, request: &Request) -> usize {
    let grant = match request.lifetime {
        Lifetime::Transaction => {
            owner.grants.push(tag);
            Some(owner.grants.len() as u32 - 1)
        }
        Lifetime::Session => {
            owner.session.push(tag);
            None
        }
    };
    let (pid, mode) = (request.backend.pid, request.mode);
    lock.holds.push(Hold { pid, mode, grant });
    owner.grants.len()
}

impl Table {
    /// Grants a lock to those in its queue who can now have it, and forgets it if it is unused.
    pub fn serve(&mut self, tag: Tag) {
        self.change(tag, |_| {});
    }

    /// As [`Self::serve`], after a change to the lock.
    fn change(&mut self, tag: Tag, change: impl FnOnce(&mut Lock)) {
        let Entry::Occupied(mut entry) = self.locks.entry(tag) else {
            return;
        };
        let (lock, mut place) = (entry.get_mut(), 0);
        change(lock);
        while let Some(next) = lock.queue.get(place) {
            if matches!(tag, Tag::Transaction(_))
                || !lock.is_free_for(next.backend.pid, next.mode, place)
            {
                place += 1;
                continue;
            }
            let request = lock.queue.remove(place);
            let owner = self.owners.entry(request.backend.pid).or_default();
            grant(owner, tag, lock, &request);
            owner.waiting = None;
            request.backend.wake();
        }
        if lock.holds.is_empty() && lock.queue.is_empty() {
            entry.remove();
        }
    }

    /// Gives up a transaction's grants but for the first `remaining`. `successor` gives the new
    /// version of each row that it has replaced.
    fn release(&mut self, pid: Pid, remaining: usize, successor: &dyn Fn(RowId) -> Option<RowId>) {
        let Some(owner) = self.owners.get_mut(&pid) else {
            return;
        };
        let tags = match remaining {
            0 => std::mem::take(&mut owner.grants),
            _ => owner.grants.split_off(remaining.min(owner.grants.len())),
        };
        self.forget_if_idle(pid);
        let goes = |hold: &Hold| hold.pid == pid && hold.grant >= Some(remaining as u32);
        // A row may be here twice, so all move before any old version's lock is granted again.
        for tag in &tags {
            if let Tag::Row(old) = *tag
                && let Some(new) = successor(old)
            {
                self.move_row_lock(*tag, Tag::Row(new), pid);
            }
        }
        for tag in tags {
            self.change(tag, |lock| lock.holds.retain(|hold| !goes(hold)));
        }
        // A large transaction must not leave a large table behind.
        if self.locks.is_empty() && self.locks.capacity() > 1024 {
            self.locks = HashMap::default();
        }
    }

    /// Moves the holds and requests of all but `updater` to a row's new version.
    fn move_row_lock(&mut self, old: Tag, new: Tag, updater: Pid) {
        let Some(lock) = self.locks.get_mut(&old) else {
            return;
        };
        let holds = lock.holds.iter().filter(|hold| hold.pid != updater);
        let moved = Lock {
            holds: holds.copied().collect(),
            queue: (lock.queue.extract_if(.., |it| it.follows_updates)).collect(),
        };
        if moved.holds.is_empty() && moved.queue.is_empty() {
            return;
        }
        lock.holds.clear();
        for Hold { pid, grant, .. } in &moved.holds {
            if let Some((owner, grant)) = self.owners.get_mut(pid).zip(*grant) {
                owner.grants[grant as usize] = new;
            }
        }
        for request in &moved.queue {
            self.owners.entry(request.backend.pid).or_default().waiting = Some(new);
        }
        self.locks.insert(new, moved);
        self.serve(new);
    }

    fn wake_rivals(&mut self, pid: Pid) {
        let lock = self.locks.remove(&Tag::Transaction(pid));
        for request in lock.into_iter().flat_map(|lock| lock.queue) {
            self.owners.entry(request.backend.pid).or_default().waiting = None;
            request.backend.wake();
        }
    }

    fn forget_if_idle(&mut self, pid: Pid) {
        if let Entry::Occupied(owner) = self.owners.entry(pid)
            && let Owner {
                grants,
                session,
                waiting: None,
            } = owner.get()
            && grants.is_empty()
            && session.is_empty()
        {
            owner.remove();
        }
    }

    /// Takes a backend out of the queue that it is in, and gives whether there was one.
    pub fn leave_queue(&mut self, pid: Pid) -> bool {
        let waiting = self.owners.get_mut(&pid).and_then(|it| it.waiting.take());
        let leave = |lock: &mut Lock| lock.queue.retain(|it| it.backend.pid != pid);
        waiting.map(|tag| self.change(tag, leave)).is_some()
    }
}

/// The locks of one database.
#[derive(Default)]
pub(in crate::transaction) struct Locks(pub(super) Mutex<Table>);

impl Locks {
    pub(super) fn request(&self, tag: Tag, request: Request) -> Result<Answer> {
        let mut guard = self.0.lock();
        let table = &mut *guard;
        let (pid, mode, is_row) = (
            request.backend.pid,
            request.mode,
            matches!(tag, Tag::Row(_)),
        );
        let (lock, owner) = (
            table.locks.entry(tag).or_default(),
            table.owners.entry(pid).or_default(),
        );
        let held = || lock.holds.iter().filter(|hold| hold.pid == pid);
        let covers = |hold: &&Hold| hold.mode == mode || is_row && hold.mode > mode;
        if request.lifetime == Lifetime::Transaction
            && held().filter(covers).any(|hold| hold.grant.is_some())
        {
            return Ok(Answer::Granted(owner.grants.len()));
        }
        // The request goes ahead of any waiter that is blocked by a lock which this backend already
        // holds.
        let waits_for_it = |other: &Request| held().any(|hold| conflicts(hold.mode, other.mode));
        let place = lock.queue.iter().position(waits_for_it);
        // As in Postgres, a row that is free for the mode is locked whoever waits for it.
        let is_next = is_row || held().any(|hold| hold.mode == mode);
        let ahead = place.unwrap_or(lock.queue.len());
        if lock.is_free_for(pid, mode, if is_next { 0 } else { ahead }) {
            return Ok(Answer::Granted(grant(owner, tag, lock, &request)));
        }
        if request.patience == Patience::GiveUp {
            table.forget_if_idle(pid);
            return Ok(Answer::Refused);
        }
        let passed = place.map(|place| lock.queue[place].backend.pid);
        let is_mutual = !is_row && lock.holders_against(pid, mode).any(|it| Some(it) == passed);
        lock.queue.insert(ahead, request);
        owner.waiting = Some(tag);
        if is_mutual {
            table.check_deadlock(pid)?;
        }
        Ok(Answer::Queued)
    }

    /// Joins the queue for the end of a transaction, if `is_undecided` still. Gives whether it did.
    pub(super) fn await_transaction(
        &self,
        owner: Pid,
        request: Request,
        is_undecided: impl FnOnce() -> bool,
    ) -> bool {
        let (mut table, tag) = (self.0.lock(), Tag::Transaction(owner));
        let joins = is_undecided();
        if joins {
            table.owners.entry(request.backend.pid).or_default().waiting = Some(tag);
            table.locks.entry(tag).or_default().queue.push(request);
        }
        joins
    }

    pub fn wake_rivals(&self, pid: Pid) {
        self.0.lock().wake_rivals(pid);
    }

    pub(super) fn is_waiting(&self, pid: Pid) -> bool {
        let table = self.0.lock();
        table
            .owners
            .get(&pid)
            .is_some_and(|it| it.waiting.is_some())
    }

    pub(super) fn holds(&self, pid: Pid, tag: Tag, mode: LockMode) -> bool {
        let table = self.0.lock();
        let mut holds = table
            .locks
            .get(&tag)
            .into_iter()
            .flat_map(|lock| &lock.holds);
        holds.any(|hold| (hold.pid, hold.mode) == (pid, mode))
    }

    pub(super) fn last_grant(&self, pid: Pid) -> Option<Tag> {
        self.0.lock().owners.get(&pid)?.grants.last().copied()
    }

    /// Ends a wait. Gives whether it was still in the queue, and how many grants it has.
    pub(super) fn leave_queue(&self, pid: Pid) -> (bool, usize) {
        let mut table = self.0.lock();
        let was_waiting = table.leave_queue(pid);
        let grants = table.owners.get(&pid).map_or(0, |it| it.grants.len());
        table.forget_if_idle(pid);
        (was_waiting, grants)
    }

    pub fn release(&self, pid: Pid, remaining: usize) {
        self.0.lock().release(pid, remaining, &|_| None);
    }

    /// Runs `publish`, and ends the transactions that it made visible, all as one step. So nobody
    /// sees a new version before the locks on the old one have moved to it.
    pub fn finish(
        &self,
        publish: impl FnOnce(),
        ended: impl Iterator<Item = Pid>,
        successor: &dyn Fn(RowId) -> Option<RowId>,
    ) {
        let mut table = self.0.lock();
        publish();
        for pid in ended {
            table.release(pid, 0, successor);
            table.wake_rivals(pid);
        }
    }

    pub(super) fn unlock(&self, pid: Pid, tag: Tag, mode: LockMode) -> bool {
        let mut table = self.0.lock();
        let mut found = None;
        table.change(tag, |lock| {
            let is_it = |it: &Hold| (it.pid, it.mode, it.grant) == (pid, mode, None);
            found = (lock.holds.iter().position(is_it)).map(|at| lock.holds.remove(at));
        });
        if let Some(owner) = found.and(table.owners.get_mut(&pid))
            && let Some(at) = owner.session.iter().rposition(|it| *it == tag)
        {
            owner.session.swap_remove(at);
            table.forget_if_idle(pid);
        }
        found.is_some()
    }

    pub fn unlock_all(&self, pid: Pid) {
        let mut table = self.0.lock();
        let owner = table.owners.get_mut(&pid);
        for tag in owner.map_or(Vec::new(), |it| std::mem::take(&mut it.session)) {
            table.change(tag, |lock| {
                lock.holds.retain(|it| it.pid != pid || it.grant.is_some())
            });
        }
        table.forget_if_idle(pid);
    }

    /// Every hold and request. As in Postgres, rows are left out unless someone waits for them.
    pub fn statuses(&self) -> Vec<LockStatus> {
        let (table, mut statuses) = (self.0.lock(), Vec::new());
        for (tag, lock) in &table.locks {
            let mut holds: Vec<_> = lock
                .holds
                .iter()
                .map(|it| (it.pid, it.mode, true))
                .collect();
            holds.retain(|_| !matches!(tag, Tag::Row(_)));
            holds.sort_unstable();
            holds.dedup();
            let requests = lock.queue.iter().map(|it| (it.backend.pid, it.mode, false));
            for (pid, mode, is_granted) in holds.into_iter().chain(requests) {
                statuses.push(LockStatus {
                    tag: *tag,
                    pid,
                    mode,
                    is_granted,
                });
            }
        }
        statuses
    }
}
