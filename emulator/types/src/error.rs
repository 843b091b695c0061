//! The error that every layer of the engine raises: a Postgres error report.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::SqlState;

const UNSUPPORTED: &str = " is not supported by the emulator";

/// The result of anything that can raise a SQL error.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A Postgres error, one pointer wide. Its fields are those of [`Report`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Report>);

/// The fields of an error, as the wire protocol names them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub code: SqlState,
    pub message: String,
    pub detail: Option<String>,
    pub hint: Option<String>,
    /// A byte offset into the statement, from 0.
    pub position: Option<u32>,
    /// The call stack, innermost first, a line each.
    pub context: Option<String>,
    pub schema: Option<String>,
    pub table: Option<String>,
    pub column: Option<String>,
    pub constraint: Option<String>,
    pub data_type: Option<String>,
}

macro_rules! setters {
    ($($method:ident $field:ident)*) => {$(
        #[doc = concat!("Sets `", stringify!($field), "`.")]
        #[must_use]
        pub fn $method(mut self, text: impl Into<String>) -> Self {
            self.$field = Some(text.into());
            self
        }
    )*};
}

impl Error {
    /// For code that asks only whether some input is valid: running into a limit is no answer.
    pub fn unless_past_a_limit(self) -> Result<Self> {
        match self.code.class() {
            "53" | "54" | "57" => Err(self),
            _ => Ok(self),
        }
    }

    /// An error with a code and a message. See also [`error!`](crate::error!).
    #[cold]
    pub fn new(code: SqlState, message: impl Into<String>) -> Self {
        Self(Box::new(Report {
            code,
            message: message.into(),
            detail: None,
            hint: None,
            position: None,
            context: None,
            schema: None,
            table: None,
            column: None,
            constraint: None,
            data_type: None,
        }))
    }

    /// `0A000`: Postgres has `feature` and the emulator does not.
    pub fn unsupported(feature: impl fmt::Display) -> Self {
        Self::new(
            SqlState::FEATURE_NOT_SUPPORTED,
            format!("{feature}{UNSUPPORTED}"),
        )
    }

    /// Whether it came from [`Error::unsupported`]. Postgres has `0A000` errors of its own.
    pub fn is_unsupported(&self) -> bool {
        self.code == SqlState::FEATURE_NOT_SUPPORTED && self.message.contains(UNSUPPORTED)
    }

    /// Whether the statement was cancelled or timed out, or its connection was ended.
    pub fn is_interruption(&self) -> bool {
        [SqlState::QUERY_CANCELED, SqlState::ADMIN_SHUTDOWN].contains(&self.code)
    }

    /// Whether some value was at fault, as in a failed cast or a division by zero.
    pub fn is_data_exception(&self) -> bool {
        self.code.class() == SqlState::DATA_EXCEPTION.class()
    }

    /// `XX000`: a fault of the emulator's own.
    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(SqlState::INTERNAL_ERROR, message.to_string())
    }

    /// `22P02`: `text` is no value of the type called `type_name`.
    pub fn invalid_input(type_name: &str, text: &str) -> Self {
        let message = format!("invalid input syntax for type {type_name}: \"{text}\"");
        Self::new(SqlState::INVALID_TEXT_REPRESENTATION, message)
    }

    /// `22012`.
    pub fn division_by_zero() -> Self {
        Self::new(SqlState::DIVISION_BY_ZERO, "division by zero")
    }

    /// `54001`: something is nested too deeply.
    pub fn too_deep() -> Self {
        Self::new(
            SqlState::STATEMENT_TOO_COMPLEX,
            "stack depth limit exceeded",
        )
    }

    setters! {
        with_detail detail
        with_hint hint
        with_schema schema
        with_table table
        with_column column
        with_constraint constraint
        with_data_type data_type
    }

    /// Sets the position, unless the error has one.
    #[must_use]
    pub fn at(mut self, position: u32) -> Self {
        self.position.get_or_insert(position);
        self
    }

    /// Adds an outer line to the context.
    #[must_use]
    pub fn with_context(mut self, line: impl Into<String>) -> Self {
        let line = line.into();
        self.context = Some(match self.context.take() {
            Some(inner) => format!("{inner}\n{line}"),
            None => line,
        });
        self
    }
}

impl Deref for Error {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Report {
        &mut self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (SQLSTATE {})", self.message, self.code)
    }
}

impl std::error::Error for Error {}

/// Makes an [`Error`]: `error!(UNDEFINED_TABLE, "relation \"{name}\" does not exist")`.
#[macro_export]
macro_rules! error {
    ($state:ident, $($message:tt)+) => {
        $crate::Error::new($crate::SqlState::$state, format!($($message)+))
    };
}

/// Returns the [`error!`] with the same arguments.
#[macro_export]
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err($crate::error!($($arguments)+))
    };
}
