//! How much memory the running statement may still take.
//!
//! The allocator counts for each thread, and a statement has its thread to itself between two
//! waits. So one statement's work never counts against another's.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

use crate::{Error, Result, error};

/// What is left of a limit.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    room: isize,
    limit: usize,
}

thread_local! {
    static ROOM: Cell<isize> = const { Cell::new(Allowance::UNLIMITED.room) };
    static LIMIT: Cell<usize> = const { Cell::new(0) };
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
}

/// Fails unless the statement has room for so many more bytes.
#[inline]
pub fn require(bytes: usize) -> Result<()> {
    match usize::try_from(ROOM.get()) {
        Ok(room) if room >= bytes => Ok(()),
        _ => Err(exhausted()),
    }
}

/// Stops counting bytes that have a limit of their own.
#[inline]
pub fn exempt(bytes: usize) {
    ROOM.set(ROOM.get().wrapping_add_unsigned(bytes));
}

#[inline]
fn take(bytes: usize) {
    ROOM.set(ROOM.get().wrapping_sub_unsigned(bytes));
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
