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

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, position: u32) -> Self {
        Self {
            code: "42601",
            message: message.into(),
            hint: None,
            position,
        }
    }

    /// `problem at or near "text"`, or `problem at end of input` if there is no text.
    pub(crate) fn near(problem: &str, text: &str, position: u32) -> Self {
        if text.is_empty() {
            Self::new(format!("{problem} at end of input"), position)
        } else {
            Self::new(format!("{problem} at or near \"{text}\""), position)
        }
    }

    pub(crate) fn with_code(self, code: &'static str) -> Self {
        Self { code, ..self }
    }

    pub(crate) fn with_hint(self, hint: &'static str) -> Self {
        Self {
            hint: Some(hint),
            ..self
        }
    }
}
