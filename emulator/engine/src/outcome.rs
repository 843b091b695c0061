//! What a statement gives back: rows, notices and errors.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use emulator_syntax::SyntaxError;
use emulator_types::{Error, SqlState, Type, Value, error};

/// Values by column position. A dropped column is null.
pub type Row = Vec<Value>;

/// A column of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    pub ty: Type,
    pub typmod: i32,
}

impl Column {
    /// A column with no type modifier.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self {
            name: name.into(),
            ty,
            typmod: -1,
        }
    }
}

/// The result of one statement.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Empty unless the statement returns rows.
    pub columns: Arc<[Column]>,
    pub rows: Vec<Row>,
    /// The rows returned, or for DML those changed.
    pub count: u64,
    /// The command without its count: `SELECT`, `INSERT`, `CREATE TABLE`.
    pub tag: Cow<'static, str>,
}

impl Outcome {
    /// Of a statement that returns no rows.
    pub fn command(tag: impl Into<Cow<'static, str>>) -> Self {
        static NONE: LazyLock<Arc<[Column]>> = LazyLock::new(|| Arc::from([]));
        Self {
            columns: NONE.clone(),
            rows: Vec::new(),
            count: 0,
            tag: tag.into(),
        }
    }

    /// Of a statement that returns these rows.
    pub fn rows(tag: &'static str, columns: Arc<[Column]>, rows: Vec<Row>) -> Self {
        Self {
            columns,
            count: rows.len() as u64,
            rows,
            tag: tag.into(),
        }
    }

    /// Sets the number of rows that the statement changed.
    pub fn with_count(mut self, count: u64) -> Self {
        self.count = count;
        self
    }

    /// The first value of the first row.
    pub fn value(&self) -> Option<&Value> {
        self.rows.first()?.first()
    }

    /// The tag as Postgres sends it, such as `INSERT 0 2`.
    pub fn command_tag(&self) -> String {
        match &*self.tag {
            "INSERT" => format!("INSERT 0 {}", self.count),
            "SELECT" | "UPDATE" | "DELETE" | "MERGE" | "COPY" | "FETCH" | "MOVE" => {
                format!("{} {}", self.tag, self.count)
            }
            tag => tag.to_owned(),
        }
    }
}

/// The level of a [`Notice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Debug,
    Log,
    Info,
    Notice,
    Warning,
}

impl Severity {
    /// The level as Postgres prints it.
    pub fn keyword(self) -> &'static str {
        match self {
            Severity::Debug => "DEBUG",
            Severity::Log => "LOG",
            Severity::Info => "INFO",
            Severity::Notice => "NOTICE",
            Severity::Warning => "WARNING",
        }
    }
}

/// A message that does not stop the statement.
#[derive(Clone, Debug)]
pub struct Notice {
    pub severity: Severity,
    pub report: Error,
}

/// The engine's error for a text that does not parse.
pub fn syntax_error(cause: SyntaxError) -> Error {
    let mut error = error!(SYNTAX_ERROR, "{}", cause.message).at(cause.position);
    error.code = SqlState::from_code(cause.code).unwrap_or(error.code);
    error.hint = cause.hint.map(String::from);
    error
}
