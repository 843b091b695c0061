//! Why a command or a reload stopped, worded for the terminal.

use std::fmt;
use std::path::Path;

use emulator_engine::ScriptError;
use emulator_engine::check::Problem;
use emulator_platform::FileProblem;
use emulator_types::{Error, SqlState};

/// How much of a failed statement is shown.
const STATEMENT_LINES: usize = 12;
const LINE_LENGTH: usize = 160;

/// The result of anything that can stop a command.
pub type Result<T> = std::result::Result<T, Failure>;

/// A message, with where it arose if that is a file of the project.
#[derive(Clone, Debug, Default)]
pub struct Failure(Box<Details>);

/// The parts of a [`Failure`].
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub file: Option<String>,
    pub line: Option<usize>,
    pub code: Option<SqlState>,
    /// Postgres runs it, and the emulator cannot.
    pub is_unsupported: bool,
    pub message: String,
    /// Further lines: the statement, Postgres's detail and hint, what to do.
    pub explanation: Vec<String>,
}

impl std::ops::Deref for Failure {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Failure {
    /// A sentence that says what is wrong and what to do.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            message: message.into(),
            ..Details::default()
        }))
    }

    /// A file operation that failed: `Failure::io("read", path, error)`.
    pub fn io(verb: &str, path: &Path, error: impl fmt::Display) -> Self {
        Self::new(format!("Cannot {verb} {}: {error}.", path.display()))
    }

    /// A statement of a file that failed.
    pub fn in_script(file: &str, failed: ScriptError) -> Self {
        let mut failure = Self::from(failed.error).in_file(file);
        failure.0.line = Some(failed.line as usize);
        let shown = failed.statement.lines().take(STATEMENT_LINES);
        let mut lines: Vec<String> = shown
            .map(|line| format!("  | {}", shorten(line, LINE_LENGTH)))
            .collect();
        if failed.statement.lines().nth(STATEMENT_LINES).is_some() {
            lines.push("  | ...".into());
        }
        failure.0.explanation.splice(0..0, lines);
        failure
    }

    /// Names the file, unless one is named.
    pub fn in_file(mut self, file: &str) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Places the failure at a row of a data file, and at a column if one is to blame.
    pub fn in_row(mut self, file: &str, row: usize, column: Option<&str>) -> Self {
        let column = column
            .map(|name| format!(", column \"{name}\""))
            .unwrap_or_default();
        self.0.message = format!("row {row}{column}: {}", self.message);
        self.in_file(file)
    }

    /// Says that Supabase refuses it, and what to do.
    pub fn refused(mut self, fix: &str) -> Self {
        self.0.message = format!("Supabase refuses this: {}. {fix}", self.message);
        self
    }

    /// Its first line: the place, the message and the code.
    pub fn headline(&self) -> String {
        let details = Details {
            explanation: Vec::new(),
            ..Details::clone(self)
        };
        Self::from(details).to_string()
    }

    /// Adds a line below the message.
    pub fn explained(mut self, line: impl Into<String>) -> Self {
        self.0.explanation.push(line.into());
        self
    }
}

impl From<Details> for Failure {
    fn from(details: Details) -> Self {
        Self(Box::new(details))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let labelled = [
            ("Detail", &error.detail),
            ("Hint", &error.hint),
            ("Context", &error.context),
        ];
        let explanation = labelled
            .into_iter()
            .filter_map(|(label, text)| Some(format!("{label}: {}", text.as_ref()?)));
        Self(Box::new(Details {
            code: Some(error.code),
            is_unsupported: error.is_unsupported(),
            message: error.message.clone(),
            explanation: explanation.collect(),
            ..Details::default()
        }))
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(Box::new(Details {
            line: problem.origin.as_ref().map(|origin| origin.line as usize),
            file: problem.origin.map(|origin| origin.file),
            code: problem.code,
            is_unsupported: problem.is_unsupported,
            message: problem.message,
            explanation: Vec::from_iter(problem.hint.map(|hint| format!("Hint: {hint}"))),
        }))
    }
}

impl From<FileProblem> for Failure {
    fn from(
        FileProblem {
            file,
            line,
            message,
        }: FileProblem,
    ) -> Self {
        Self(Box::new(Details {
            file: Some(file),
            line,
            message,
            ..Details::default()
        }))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(formatter, "{file}:{line}: ")?,
            (Some(file), None) => write!(formatter, "{file}: ")?,
            (None, _) => {}
        }
        formatter.write_str(&self.message)?;
        if let Some(code) = self.code {
            write!(formatter, " ({})", code.code())?;
        }
        self.explanation
            .iter()
            .try_for_each(|line| write!(formatter, "\n{line}"))
    }
}

/// The start of a text, with an ellipsis if there was more.
pub fn shorten(text: &str, length: usize) -> String {
    if text.len() <= length {
        return text.to_owned();
    }
    match text.char_indices().nth(length) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
