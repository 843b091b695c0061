//! Who waits for whom.
//!
//! A backend waits for those who hold the lock that it wants, and for those who are before it in
//! the queue. A cycle of the first kind alone is a deadlock. Any other can be broken by letting
//! someone jump a queue, as Postgres does.

use std::collections::HashSet;

use emulator_types::{Result, error};

use super::table::{Locks, Table, Tag};
use crate::transaction::Pid;

/// Those that one backend waits for.
#[derive(Default)]
struct Blockers {
    holders: Vec<Pid>,
    waiters: Vec<Pid>,
}

impl Table {
    fn awaited(&self, pid: Pid) -> Option<Tag> {
        self.owners.get(&pid)?.waiting
    }

    fn blockers(&self, pid: Pid) -> Option<Blockers> {
        let tag = self.awaited(pid)?;
        if let Tag::Transaction(owner) = tag {
            return Some(Blockers {
                holders: vec![owner],
                waiters: Vec::new(),
            });
        }
        let lock = self.locks.get(&tag)?;
        let place = lock.queue.iter().position(|it| it.backend.pid == pid)?;
        let mode = lock.queue[place].mode;
        Some(Blockers {
            holders: lock.holders_against(pid, mode).collect(),
            waiters: lock.waiters_against(place, mode).collect(),
        })
    }

    /// A chain of waits that starts at `start` and leads back to it.
    fn cycle(&self, start: Pid, through_queues: bool) -> Option<Vec<Pid>> {
        let next = |pid| {
            let Blockers { holders, waiters } = self.blockers(pid).unwrap_or_default();
            holders
                .into_iter()
                .chain(waiters.into_iter().filter(move |_| through_queues))
        };
        let (mut path, mut seen) = (vec![(start, next(start))], HashSet::new());
        while let Some((_, untried)) = path.last_mut() {
            match untried.next() {
                Some(pid) if pid == start => return Some(path.iter().map(|it| it.0).collect()),
                Some(pid) if seen.insert(pid) => path.push((pid, next(pid))),
                Some(_) => {}
                None => drop(path.pop()),
            }
        }
        None
    }

    /// Fails, and takes the backend out of its queue, if it is in a deadlock.
    pub(super) fn check_deadlock(&mut self, pid: Pid) -> Result<()> {
        let mut cycle = self.cycle(pid, false);
        // Each round moves one waiter forward, so the limit is met only if two undo each other.
        let mut rounds = self.owners.len();
        while cycle.is_none()
            && let Some(found) = self.cycle(pid, true)
        {
            if rounds == 0 {
                cycle = Some(found);
                break;
            }
            rounds -= 1;
            let mut pairs = found.iter().zip(found.iter().cycle().skip(1));
            pairs.any(|(waiter, ahead)| self.jump_queue(*waiter, *ahead));
        }
        let Some(cycle) = cycle else { return Ok(()) };
        let pairs = cycle.iter().zip(cycle.iter().cycle().skip(1));
        let lines: Vec<String> = pairs
            .map(|(waiter, blocker)| {
                let awaited = match self.awaited(*waiter) {
                    Some(Tag::Relation(oid)) => format!("a lock on relation {oid}"),
                    Some(Tag::Advisory(..)) => "an advisory lock".to_owned(),
                    Some(Tag::Object(oid)) => format!("a lock on object {oid}"),
                    _ => "ShareLock on a transaction".to_owned(),
                };
                format!("Process {waiter} waits for {awaited}; blocked by process {blocker}.")
            })
            .collect();
        self.leave_queue(pid);
        Err(error!(DEADLOCK_DETECTED, "deadlock detected").with_detail(lines.join("\n")))
    }

    /// If `waiter` waits for `ahead` only because of their places in a queue, puts it first.
    fn jump_queue(&mut self, waiter: Pid, ahead: Pid) -> bool {
        let blockers = self.blockers(waiter).unwrap_or_default();
        let tag = self.awaited(waiter);
        let Some(tag) = tag.filter(|_| !blockers.holders.contains(&ahead)) else {
            return false;
        };
        if let Some(lock) = self.locks.get_mut(&tag) {
            let place = |pid| lock.queue.iter().position(|it| it.backend.pid == pid);
            if let Some((first, last)) = place(ahead).zip(place(waiter)).filter(|it| it.0 < it.1) {
                lock.queue[first..=last].rotate_right(1);
            }
        }
        self.serve(tag);
        true
    }
}

impl Locks {
    pub(super) fn check_deadlock(&self, pid: Pid) -> Result<()> {
        self.0.lock().check_deadlock(pid)
    }

    /// `pg_blocking_pids`.
    pub fn blocking_pids(&self, pid: Pid) -> Vec<Pid> {
        let table = self.0.lock();
        let Blockers {
            mut holders,
            waiters,
        } = table.blockers(pid).unwrap_or_default();
        // In Postgres only the first in line for a row waits for its holder. The rest wait for it.
        if matches!(table.awaited(pid), Some(Tag::Row(_))) && !waiters.is_empty() {
            return waiters;
        }
        holders.extend(waiters);
        let mut seen = HashSet::new();
        holders.retain(|pid| seen.insert(*pid));
        holders
    }
}
