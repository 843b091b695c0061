//! Why a text does not parse.

use std::fmt;

/// An error with Postgres's code and wording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The SQLSTATE; `42601` for most.
    pub code: &'static str,
    pub message: String,
    pub hint: Option<&'static str>,
    /// A byte offset into the text.
    pub position: u32,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}
