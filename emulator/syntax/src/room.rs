//! Stopping a parse that would take more memory than it may. A tree can be 100 times its text.

use std::sync::OnceLock;

use crate::error::SyntaxError;

/// A shorter text never asks, so it has one outcome, which callers may keep.
const SHORTEST: usize = 512 << 10;

static HAS_ROOM: OnceLock<fn(usize) -> bool> = OnceLock::new();

/// Has each parse of a long text ask whether it may take so many more bytes.
pub fn ask_for_room(has_room: fn(usize) -> bool) {
    HAS_ROOM.get_or_init(|| has_room);
}

pub(crate) fn require(source: &str, bytes: usize) -> Result<(), SyntaxError> {
    if source.len() < SHORTEST || HAS_ROOM.get().is_none_or(|has_room| has_room(bytes)) {
        return Ok(());
    }
    Err(SyntaxError::new("out of memory", 0).with_code("53200"))
}
