//! The errors that dates and times share.

use crate::{Error, SqlState};

/// A value that its type cannot hold, as in "timestamp out of range".
pub fn out_of_range(what: &str) -> Error {
    overflow(format!("{what} out of range"))
}

pub fn overflow(message: impl Into<String>) -> Error {
    Error::new(SqlState::DATETIME_FIELD_OVERFLOW, message)
}

pub fn invalid_parameter(message: impl Into<String>) -> Error {
    Error::new(SqlState::INVALID_PARAMETER_VALUE, message)
}

pub fn unknown_zone(name: &str) -> Error {
    invalid_parameter(format!("time zone \"{name}\" not recognized"))
}

/// Why a text is not a date, time or interval.
#[derive(Debug)]
pub enum Malformed {
    Syntax,
    Field,
    /// A month or day that another field order might explain.
    MonthOrDay,
    IntervalField,
    Displacement,
    Zone(String),
}

impl Malformed {
    pub fn into_error(self, type_name: &str, text: &str) -> Error {
        let field = || overflow(format!("date/time field value out of range: \"{text}\""));
        match self {
            Self::Syntax => Error::new(
                SqlState::INVALID_DATETIME_FORMAT,
                format!("invalid input syntax for type {type_name}: \"{text}\""),
            ),
            Self::Field => field(),
            Self::MonthOrDay => {
                field().with_hint("Perhaps you need a different \"datestyle\" setting.")
            }
            Self::IntervalField => Error::new(
                SqlState::INTERVAL_FIELD_OVERFLOW,
                format!("interval field value out of range: \"{text}\""),
            ),
            Self::Displacement => Error::new(
                SqlState::INVALID_TIME_ZONE_DISPLACEMENT_VALUE,
                format!("time zone displacement out of range: \"{text}\""),
            ),
            Self::Zone(name) => unknown_zone(&name),
        }
    }
}
