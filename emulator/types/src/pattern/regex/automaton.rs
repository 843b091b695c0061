//! A Thompson automaton, which follows every way through a pattern at once, and so finds every
//! place where a match can end in one pass over the text.

use std::cell::{OnceCell, RefCell, RefMut};
use std::ops::Range;
use std::rc::Rc;

use super::set::{Set, is_word};
use super::syntax::{Anchor, Count, Node, Preference};
use super::too_complex;
use crate::{Env, Result};

/// The most nodes that one automaton is built from, with repetitions written out.
const MAX_SIZE: usize = 500_000;
const MAX_DEPTH: usize = 2000;
/// The clock is read after about this many steps.
const STEPS_BETWEEN_CHECKS: usize = 1 << 15;

type StateId = usize;
const ACCEPT: StateId = 0;

enum State {
    Accept,
    Step(Rc<Set>, StateId),
    Fork(StateId, StateId),
    Anchor(Anchor, StateId),
    /// Passes if the automaton matches from here, or with `true` if it does not.
    Look(Box<Automaton>, bool, StateId),
}

/// The text under search.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub text: &'a str,
    pub env: &'a dyn Env,
}

impl Anchor {
    fn holds(self, text: &str, at: usize) -> bool {
        let (before, after) = (text[..at].chars().next_back(), text[at..].chars().next());
        let words = || (before.is_some_and(is_word), after.is_some_and(is_word));
        match self {
            Anchor::TextStart => before.is_none(),
            Anchor::TextEnd => after.is_none(),
            Anchor::LineStart => matches!(before, None | Some('\n')),
            Anchor::LineEnd => matches!(after, None | Some('\n')),
            Anchor::WordStart => words() == (false, true),
            Anchor::WordEnd => words() == (true, false),
            Anchor::WordEdge => words().0 != words().1,
            Anchor::NoWordEdge => words().0 == words().1,
        }
    }
}

struct Builder<'a> {
    states: Vec<State>,
    backward: bool,
    size: &'a mut usize,
    depth: usize,
    /// A back reference stands here for whatever its group could match, in any surroundings.
    in_back_reference: bool,
}

impl Builder<'_> {
    fn add(&mut self, state: State) -> StateId {
        self.states.push(state);
        self.states.len() - 1
    }

    /// Adds the states that match `node` and then go to `next`, and gives the first.
    fn node(&mut self, node: &Node, mut next: StateId) -> Result<StateId> {
        *self.size += 1;
        self.depth += 1;
        if *self.size > MAX_SIZE || self.depth > MAX_DEPTH {
            return Err(too_complex());
        }
        let first = match node {
            Node::Set(set) => self.add(State::Step(set.clone(), next)),
            Node::Anchor(_) | Node::Look { .. } if self.in_back_reference => next,
            Node::Anchor(anchor) => self.add(State::Anchor(*anchor, next)),
            Node::Look {
                ahead,
                negated,
                inner,
            } => {
                let inner = Automaton::build(inner, !ahead, self.size)?;
                self.add(State::Look(inner.into(), *negated, next))
            }
            Node::Group(_, inner) => self.node(inner, next)?,
            Node::BackReference(_, inner) => {
                let outer = std::mem::replace(&mut self.in_back_reference, true);
                let first = self.node(inner, next)?;
                self.in_back_reference = outer;
                first
            }
            Node::Repeat(inner, count) => self.repeat(inner, *count, next)?,
            Node::Sequence(terms) => {
                for at in 0..terms.len() {
                    let at = if self.backward {
                        at
                    } else {
                        terms.len() - 1 - at
                    };
                    next = self.node(&terms[at], next)?;
                }
                next
            }
            Node::Choice(branches) => {
                let mut first = self.node(&branches[0], next)?;
                for branch in &branches[1..] {
                    let other = self.node(branch, next)?;
                    first = self.add(State::Fork(first, other));
                }
                first
            }
        };
        self.depth -= 1;
        Ok(first)
    }

    fn repeat(&mut self, inner: &Node, count: Count, next: StateId) -> Result<StateId> {
        let (mut first, mut copies) = (next, count.least);
        if let Some(most) = count.most {
            for _ in count.least..most {
                let once = self.node(inner, first)?;
                first = self.add(State::Fork(once, next));
            }
        } else {
            let fork = self.add(State::Accept);
            let once = self.node(inner, fork)?;
            self.states[fork] = State::Fork(once, next);
            first = if copies == 0 { fork } else { once };
            copies = copies.saturating_sub(1);
        }
        (0..copies).try_fold(first, |next, _| self.node(inner, next))
    }
}

pub(super) struct Automaton {
    states: Vec<State>,
    start: StateId,
    backward: bool,
    /// A bit for each ASCII character at which a match may start, away from the start of the text.
    /// `None` if none can start there at all.
    openers: Option<u128>,
    threads: RefCell<Threads>,
}

/// The memory of a run, which is kept for the next.
#[derive(Default)]
struct Threads {
    /// Each state that waits for a character, and where its match began, earliest first.
    waiting: Vec<(StateId, usize)>,
    stepped: Vec<(StateId, usize)>,
    pending: Vec<StateId>,
    /// The last round in which each state was entered.
    entered: Vec<u64>,
    round: u64,
    steps: usize,
}

impl Automaton {
    /// One that reads the text from left to right, or `backward`.
    pub fn new(node: &Node, backward: bool) -> Result<Automaton> {
        Automaton::build(node, backward, &mut 0)
    }

    pub fn size(&self) -> usize {
        self.states.len()
    }

    fn build(node: &Node, backward: bool, size: &mut usize) -> Result<Automaton> {
        let mut builder = Builder {
            states: vec![State::Accept],
            backward,
            size,
            depth: 0,
            in_back_reference: false,
        };
        let start = builder.node(node, ACCEPT)?;
        let states = builder.states;
        Ok(Automaton {
            openers: openers(&states, start),
            threads: RefCell::new(Threads {
                entered: vec![0; states.len()],
                ..Threads::default()
            }),
            states,
            start,
            backward,
        })
    }

    /// The memory for a run. The thread may have left another run of this pattern unfinished, to
    /// serve other requests, and then this one gets its own in `spare`.
    fn threads<'a>(&'a self, spare: &'a OnceCell<RefCell<Threads>>) -> RefMut<'a, Threads> {
        let new = || {
            RefCell::new(Threads {
                entered: vec![0; self.states.len()],
                ..Threads::default()
            })
        };
        (self.threads.try_borrow_mut()).unwrap_or_else(|_| spare.get_or_init(new).borrow_mut())
    }

    /// Takes the threads that have just stepped to the states that wait for a character at `at`.
    /// Gives the earliest beginning of a match that ends here.
    fn settle(&self, threads: &mut Threads, subject: Subject, at: usize) -> Result<Option<usize>> {
        let mut accepted = None;
        threads.round += 1;
        threads.waiting.clear();
        threads.pending.clear();
        for &(state, origin) in &threads.stepped {
            threads.pending.push(state);
            while let Some(id) = threads.pending.pop() {
                if std::mem::replace(&mut threads.entered[id], threads.round) == threads.round {
                    continue;
                }
                threads.steps += 1;
                match &self.states[id] {
                    State::Accept => accepted = Some(origin),
                    State::Step(..) => threads.waiting.push((id, origin)),
                    State::Fork(one, other) => threads.pending.extend([*one, *other]),
                    State::Anchor(anchor, next) if anchor.holds(subject.text, at) => {
                        threads.pending.push(*next)
                    }
                    State::Look(inner, negated, next)
                        if inner.matches_at(subject, at)? != *negated =>
                    {
                        threads.pending.push(*next)
                    }
                    State::Anchor(..) | State::Look(..) => {}
                }
            }
        }
        threads.stepped.clear();
        if threads.steps > STEPS_BETWEEN_CHECKS {
            threads.steps = 0;
            subject.env.check_interrupt()?;
        }
        Ok(accepted)
    }

    /// Reads the character next to `at`, and gives the place beyond it.
    fn step(&self, threads: &mut Threads, text: &str, at: usize) -> Option<usize> {
        let c = match self.backward {
            true => text[..at].chars().next_back()?,
            false => text[at..].chars().next()?,
        };
        for &(id, origin) in &threads.waiting {
            if let State::Step(set, next) = &self.states[id]
                && set.contains(c)
            {
                threads.stepped.push((*next, origin));
            }
        }
        Some(match self.backward {
            true => at - c.len_utf8(),
            false => at + c.len_utf8(),
        })
    }

    /// Calls `found` with the end of each match that begins at `at` and does not pass `limit`,
    /// shortest first, for as long as it asks for more.
    fn run(
        &self,
        subject: Subject,
        mut at: usize,
        limit: usize,
        mut found: impl FnMut(usize) -> bool,
    ) -> Result<()> {
        let spare = OnceCell::new();
        let threads = &mut *self.threads(&spare);
        threads.stepped.clear();
        threads.stepped.push((self.start, at));
        while !threads.stepped.is_empty() {
            if (self.settle(threads, subject, at)?.is_some() && !found(at)) || at == limit {
                break;
            }
            at = self.step(threads, subject.text, at).unwrap_or(limit);
        }
        Ok(())
    }

    /// The ends of the matches that begin at `from` and do not pass `limit`, shortest first.
    pub fn ends(&self, subject: Subject, from: usize, limit: usize) -> Result<Vec<usize>> {
        let mut ends = Vec::new();
        self.run(subject, from, limit, |end| {
            ends.push(end);
            true
        })?;
        Ok(ends)
    }

    fn matches_at(&self, subject: Subject, at: usize) -> Result<bool> {
        let limit = if self.backward { 0 } else { subject.text.len() };
        let mut found = false;
        self.run(subject, at, limit, |_| {
            found = true;
            false
        })?;
        Ok(found)
    }

    /// Of the matches from `at` on that begin first, the preferred one. With no preference, any.
    pub fn search(
        &self,
        subject: Subject,
        mut at: usize,
        preference: Option<Preference>,
    ) -> Result<Option<Range<usize>>> {
        let spare = OnceCell::new();
        let threads = &mut *self.threads(&spare);
        threads.stepped.clear();
        let mut best = None;
        loop {
            if threads.stepped.is_empty() && (at > 0 || best.is_some()) {
                let Some(openers) = self.openers.filter(|_| best.is_none()) else {
                    return Ok(best);
                };
                let is_idle = |byte: &u8| byte.is_ascii() && openers >> byte & 1 == 0;
                at += subject.text[at..].bytes().take_while(is_idle).count();
            }
            if best.is_none() {
                threads.stepped.push((self.start, at));
            }
            if let Some(origin) = self.settle(threads, subject, at)? {
                best = Some(origin..at);
                match preference {
                    Some(Preference::Longest) => threads.waiting.retain(|it| it.1 <= origin),
                    Some(Preference::Shortest) => threads.waiting.retain(|it| it.1 < origin),
                    None => return Ok(best),
                }
            }
            match self.step(threads, subject.text, at) {
                Some(next) => at = next,
                None => return Ok(best),
            }
        }
    }
}

fn openers(states: &[State], start: StateId) -> Option<u128> {
    let (mut seen, mut pending) = (vec![false; states.len()], vec![start]);
    let mut openers = None;
    while let Some(id) = pending.pop() {
        match &states[id] {
            _ if std::mem::replace(&mut seen[id], true) => {}
            State::Accept => return Some(u128::MAX),
            State::Step(set, _) => *openers.get_or_insert(0) |= set.ascii_members(),
            State::Fork(one, other) => pending.extend([*one, *other]),
            State::Anchor(Anchor::TextStart, _) => {}
            State::Anchor(_, next) | State::Look(_, _, next) => pending.push(*next),
        }
    }
    openers
}
