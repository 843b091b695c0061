//! How much memory the running statement may still take.
//!
//! The allocator counts for each thread, and a statement has its thread to itself between two
//! waits. So one statement's work never counts against another's.
//!
//! An allocation cannot be refused, so code whose memory can dwarf its input asks first: with
//! [`require`], [`push`] or [`collect`] if it can fail, and with [`has_room`] or [`reserve`] if it
//! cannot. Work that takes a few times the size of its input need not ask.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::OnceLock;

use crate::{Error, Result, error};

/// What is left of a limit.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    room: isize,
    limit: usize,
}

/// The room of a statement whose work has been cut short. Nothing that it frees brings it back.
const ABANDONED: isize = isize::MIN / 2;

thread_local! {
    static ROOM: Cell<isize> = const { Cell::new(Allowance::UNLIMITED.room) };
    static LIMIT: Cell<usize> = const { Cell::new(0) };
}

static CAP: OnceLock<Option<usize>> = OnceLock::new();

/// A program whose allocator is [`Counting`] calls this first, with the most memory that the
/// system will give it, if that is limited.
pub fn start(cap: Option<usize>) {
    CAP.get_or_init(|| cap);
    emulator_syntax::ask_for_room(has_room);
}

/// One of so many parts of the system's cap, past which the process would end.
pub fn part_of_cap(parts: usize) -> Option<usize> {
    const MEGABYTE: usize = 1 << 20;
    CAP.get()?
        .map(|cap| (cap / parts).next_multiple_of(MEGABYTE))
}

impl Allowance {
    /// That of a thread which runs no statement.
    pub const UNLIMITED: Self = Self {
        room: isize::MAX / 2,
        limit: 0,
    };

    /// Zero bytes is no limit.
    pub fn of(limit: usize) -> Self {
        match isize::try_from(limit) {
            Ok(room) if room > 0 && room < Self::UNLIMITED.room => Self { room, limit },
            _ => Self::UNLIMITED,
        }
    }

    /// Makes it this thread's, and gives the one that the thread had.
    pub fn enter(self) -> Self {
        Self {
            room: ROOM.replace(self.room),
            limit: LIMIT.replace(self.limit),
        }
    }

    /// Runs work that is outside any statement under this limit.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> Result<T> {
        struct Outer(Allowance);
        impl Drop for Outer {
            fn drop(&mut self) {
                self.0.enter();
            }
        }
        let _outer = Outer(self.enter());
        let outcome = work();
        require_whole().map(|()| outcome)
    }
}

/// Fails unless the statement has room for so many more bytes.
#[inline]
pub fn require(bytes: usize) -> Result<()> {
    match usize::try_from(ROOM.get()) {
        Ok(room) if room >= bytes => Ok(()),
        _ => Err(exhausted()),
    }
}

/// How many more bytes the statement may take.
#[inline]
pub(crate) fn room() -> usize {
    usize::try_from(ROOM.get()).unwrap_or(0)
}

/// The bytes that a list takes more when it gets another item.
#[inline]
pub(crate) fn growth<T>(items: &Vec<T>) -> usize {
    match items.len() == items.capacity() {
        true => size_of_val(&items[..]),
        false => 0,
    }
}

/// Adds an item to a list, if the statement has room for both.
#[inline]
pub fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    require(growth(items)).map(|()| items.push(item))
}

/// Gathers items for as long as the statement has room for them.
pub fn collect<T>(items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let least = items.size_hint().0;
    require(least.saturating_mul(size_of::<T>()))?;
    let mut all = Vec::with_capacity(least);
    for item in items {
        push(&mut all, item?)?;
    }
    Ok(all)
}

/// As [`require`], for work that cannot fail. After `false` the work may stop short, since the
/// statement is then certain to fail, whatever errors it catches.
#[inline]
pub(crate) fn has_room(bytes: usize) -> bool {
    let has_room = usize::try_from(ROOM.get()).is_ok_and(|room| room >= bytes);
    if !has_room {
        ROOM.set(ABANDONED);
    }
    has_room
}

/// Makes room for so many more bytes of text. `false` is as for [`has_room`].
#[inline]
pub(crate) fn reserve(out: &mut String, more: usize) -> bool {
    if out.capacity() - out.len() >= more {
        return has_room(0);
    }
    let fits = has_room(more.max(out.capacity()));
    if fits {
        out.reserve(more);
    }
    fits
}

/// Fails if some of the statement's work has stopped short for want of memory.
#[inline]
pub fn require_whole() -> Result<()> {
    match ROOM.get() < ABANDONED / 2 {
        true => Err(exhausted()),
        false => Ok(()),
    }
}

/// Stops counting bytes that have a limit of their own.
#[inline]
pub fn exempt(bytes: usize) {
    ROOM.with(|room| room.set(room.get().wrapping_add_unsigned(bytes)));
}

#[inline]
fn take(bytes: usize) {
    ROOM.with(|room| room.set(room.get().wrapping_sub_unsigned(bytes)));
}

#[cold]
fn exhausted() -> Error {
    let limit = size_text(LIMIT.get());
    error!(OUT_OF_MEMORY, "out of memory")
        .with_detail(format!("The statement needs more than {limit}."))
        .with_hint("Ask for fewer rows, or raise max_statement_memory.")
}

/// A size as Postgres shows a setting.
pub fn size_text(bytes: usize) -> String {
    let mut units = [(30, "GB"), (20, "MB")].into_iter();
    let exact = units.find(|(bits, _)| bytes.is_multiple_of(1 << bits));
    let (bits, unit) = exact.unwrap_or((10, "kB"));
    format!("{}{unit}", bytes >> bits)
}

/// An allocator that counts. In a program that has another, no statement has a limit.
pub struct Counting<A>(pub A);

// SAFETY: each call goes to the inner allocator unchanged, and the counting does not allocate.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Counting<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        take(layout.size());
        // SAFETY: the caller's promises are those that the inner allocator asks for.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        take(layout.size());
        // SAFETY: as above.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        exempt(layout.size());
        // SAFETY: as above.
        unsafe { self.0.dealloc(pointer, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        exempt(layout.size());
        take(size);
        // SAFETY: as above.
        unsafe { self.0.realloc(pointer, layout, size) }
    }
}
