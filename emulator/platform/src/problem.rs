//! What is wrong with a file of the project.

use std::fmt;

/// A fault in a project file, worded for the person who must mend it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileProblem {
    /// The path within the project folder.
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

impl FileProblem {
    /// A fault in a file as a whole.
    pub fn new(file: &str, message: impl fmt::Display) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            message: message.to_string(),
        }
    }

    /// The same fault, placed on a line.
    pub fn on_line(self, line: usize) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }
}

impl fmt::Display for FileProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "{}:{line}: {}", self.file, self.message),
            None => write!(formatter, "{}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for FileProblem {}

/// The line, counted from 1, that holds a byte offset.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}
