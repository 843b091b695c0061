//! How large a request may be. Fragments and variables can be used many times, so what counts is
//! its size with those written out.

use std::cell::Cell;

use crate::failure::{Result, too_large};

pub const LONGEST_DOCUMENT: usize = 1 << 20;
/// Of lists and objects in one argument, and of keys in one `orderBy`.
pub const MOST_LEVELS: usize = 100;
const BYTES_PER_VALUE: usize = 100;

/// What a request has used.
#[derive(Default)]
pub struct Budget {
    selections: Count<10_000>,
    pub values: Count<500_000>,
    introspected: Count<2_000_000>,
}

#[derive(Default)]
pub struct Count<const MOST: usize>(Cell<usize>);

impl<const MOST: usize> Count<MOST> {
    pub fn used(&self) -> usize {
        self.0.get()
    }

    fn add(&self, count: usize, of: &str) -> Result<()> {
        self.0.set(self.used() + count);
        match self.used() <= MOST {
            true => Ok(()),
            false => Err(too_large(format_args!(
                "The request has more than {MOST} {of}"
            ))),
        }
    }
}

impl Budget {
    pub fn count_selection(&self) -> Result<()> {
        self.selections.add(1, "fields and fragments")
    }

    pub fn count_values(&self, count: usize) -> Result<()> {
        self.values.add(count, "values in its arguments")
    }

    /// For text that is copied each time that it is used.
    pub fn count_text(&self, text: &str) -> Result<()> {
        self.count_values(text.len() / BYTES_PER_VALUE)
    }

    pub fn count_introspected(&self, count: usize) -> Result<()> {
        self.introspected.add(count, "values in its introspection")
    }
}
