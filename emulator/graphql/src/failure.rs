//! The two ways in which a request fails.

use emulator_types::{Error, error};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

pub enum Failure {
    /// An entry of `errors`. The other root fields of a query are still answered.
    Refused(String),
    /// A SQL error. It undoes the request, and `graphql.resolve` makes it the only error.
    Raised(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Raised(error)
    }
}

pub fn refused(message: impl Into<String>) -> Failure {
    Failure::Refused(message.into())
}

pub fn raised(message: &str) -> Failure {
    Error::internal(message).into()
}

/// The request is past a limit of the emulator's own.
pub fn too_large(what: std::fmt::Arguments) -> Failure {
    error!(
        PROGRAM_LIMIT_EXCEEDED,
        "{what}, which is the emulator's limit"
    )
    .into()
}

/// Where a request leaves a list empty, pg_graphql writes SQL that does not parse.
pub fn empty_list() -> Failure {
    error!(SYNTAX_ERROR, "syntax error at or near \")\"").into()
}

/// A variable has no value, where one is needed.
pub fn absent_value() -> Failure {
    refused(
        "Encountered `Absent` value while transforming between GraphQL intermediate object \
         notation and JSON",
    )
}

/// Returns a [`Failure::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::failure::Failure::Refused(format!($($message)*)))
    };
}
pub(crate) use refuse;
