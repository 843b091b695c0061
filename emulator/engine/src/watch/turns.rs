//! Running the statements of several calls one at a time, in an order that a test chooses.
//!
//! Only one call moves at any time, so a transaction belongs to the call that was moving when it
//! began, by whichever way it came. It stops before each statement that uses a table and before it
//! ends, until its call is given a turn.

use std::collections::{HashMap, VecDeque};

use parking_lot::Mutex;
use serde::Serialize;

use crate::transaction::Pid;

/// One thing that a call did.
#[derive(Clone, Debug, Serialize)]
pub struct Turn {
    pub call: usize,
    /// Such as `INSERT public.bookings`, or `COMMIT`.
    pub statement: String,
    /// The function that it is in, with the file and line.
    pub place: Option<String>,
}

/// Where a call is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum CallState {
    /// It waits for a turn.
    Ready,
    /// It waits for a lock.
    Blocked,
    /// It is moving, has not begun or has ended. Only its caller knows which.
    Away,
}

struct Member {
    call: usize,
    has_had_turn: bool,
    is_blocked: bool,
    has_been_blocked: bool,
}

#[derive(Default)]
struct Race {
    /// For each call, its sessions that wait for a turn.
    waiting: Vec<VecDeque<(Pid, Turn)>>,
    moving: usize,
    /// The moving call has a turn that it has yet to use.
    has_spare_turn: bool,
    members: HashMap<Pid, Member>,
    taken: Vec<Turn>,
}

/// One database's race, while it has one.
#[derive(Default)]
pub struct Turns(Mutex<Option<Race>>);

impl Turns {
    /// Begins a race of so many calls.
    pub fn start(&self, calls: usize) {
        *self.0.lock() = Some(Race {
            waiting: vec![VecDeque::new(); calls],
            ..Race::default()
        });
    }

    /// Lets everything run freely again, and gives what was done.
    pub fn end(&self) -> Vec<Turn> {
        self.0.lock().take().map_or(Vec::new(), |race| race.taken)
    }

    /// Lets a call run its next statement. Gives false if there is no such call.
    pub fn give(&self, call: usize) -> bool {
        let mut race = self.0.lock();
        let Some(race) = race.as_mut().filter(|race| call < race.waiting.len()) else {
            return false;
        };
        let next = race.waiting[call].pop_front();
        (race.moving, race.has_spare_turn) = (call, next.is_none());
        race.taken.extend(next.map(|(_, turn)| turn));
        true
    }

    /// Where each call is. No session can stop between the looks at two of them.
    pub(crate) fn states(&self, is_blocked: impl Fn(Pid) -> bool) -> Option<Vec<CallState>> {
        let mut race = self.0.lock();
        let race = race.as_mut()?;
        let state = |queue: &VecDeque<_>| match queue.is_empty() {
            true => CallState::Away,
            false => CallState::Ready,
        };
        let mut states: Vec<_> = race.waiting.iter().map(state).collect();
        for (pid, member) in &mut race.members {
            let was_blocked = std::mem::replace(&mut member.is_blocked, is_blocked(*pid));
            if !member.is_blocked {
                continue;
            }
            member.has_been_blocked = true;
            if states[member.call] == CallState::Away {
                states[member.call] = CallState::Blocked;
            }
            if !was_blocked {
                race.taken.push(Turn {
                    call: member.call,
                    statement: "waits for a lock".to_owned(),
                    place: None,
                });
            }
        }
        Some(states)
    }

    /// Gives a transaction that begins to the moving call. False if there is no race.
    pub(crate) fn enter(&self, pid: Pid) -> bool {
        let mut race = self.0.lock();
        let Some(race) = race.as_mut().filter(|race| !race.waiting.is_empty()) else {
            return false;
        };
        let member = Member {
            call: race.moving,
            has_had_turn: false,
            is_blocked: false,
            has_been_blocked: false,
        };
        race.members.insert(pid, member);
        true
    }

    /// Whether a transaction's end needs a turn: others could tell when it came, or it woke while
    /// another call was moving.
    pub(crate) fn is_end_a_turn(&self, pid: Pid, has_written: bool) -> bool {
        let race = self.0.lock();
        let member = race.as_ref().and_then(|race| race.members.get(&pid));
        member.is_some_and(|it| it.has_been_blocked || it.has_had_turn && has_written)
    }

    /// Asks for a turn. The session must then stop for as long as [`Self::is_waiting`].
    pub(crate) fn ask(&self, pid: Pid, statement: String, place: Option<String>) {
        let mut race = self.0.lock();
        let Some(race) = race.as_mut() else { return };
        let Some(member) = race.members.get_mut(&pid) else {
            return;
        };
        member.has_had_turn = true;
        let turn = Turn {
            call: member.call,
            statement,
            place,
        };
        if turn.call == race.moving && std::mem::take(&mut race.has_spare_turn) {
            race.taken.push(turn);
        } else {
            race.waiting[turn.call].push_back((pid, turn));
        }
    }

    pub(crate) fn is_waiting(&self, pid: Pid) -> bool {
        let race = self.0.lock();
        let mut waiting = race.iter().flat_map(|race| &race.waiting).flatten();
        waiting.any(|(waiter, _)| *waiter == pid)
    }
}
