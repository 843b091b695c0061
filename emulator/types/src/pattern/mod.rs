//! Pattern matching: LIKE, SIMILAR TO and POSIX regular expressions.

mod citext;
mod functions;
mod like;
mod regex;

pub use like::like_prefix;
pub(crate) use like::{LikePart, like_parts};
pub(crate) use regex::{Flags, Pattern};

use crate::registry::Registry;

pub(crate) fn register(r: &mut Registry) {
    like::register(r);
    functions::register(r);
    r.extension("citext", citext::register);
}
