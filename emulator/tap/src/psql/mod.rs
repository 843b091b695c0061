//! Runs a file as `psql` does under `pg_prove`: rows unaligned and bare, stopping at an error.

mod commands;
mod scan;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use emulator_engine::{Database, Outcome, Session, TransactionStatus};
use emulator_platform::{check_result_size, text};
use emulator_syntax::ast::Statement;
use emulator_types::{Error, Result, print};

use scan::{Piece, Scanner, Variables};

/// The exit code of `psql` for a script that fails.
const SCRIPT_FAILED: u8 = 3;
/// A file that includes itself stops here.
const DEEPEST_INCLUDE: usize = 64;

/// What a run printed, and how it ended.
#[derive(Default)]
pub struct Transcript {
    pub output: String,
    pub errors: String,
    pub exit_code: u8,
}

/// Runs a file as `postgres`. `\i` starts from `directory`.
pub fn run(database: &Database, file: &Path, directory: &Path) -> Transcript {
    let session = match database.session("postgres") {
        Ok(session) => session,
        Err(error) => {
            return Transcript {
                errors: format!("psql: error: {}\n", error.message),
                exit_code: 2,
                ..Transcript::default()
            };
        }
    };
    let variables = [
        ("ON_ERROR_STOP", "1"),
        ("USER", "postgres"),
        ("DBNAME", "postgres"),
    ];
    let mut psql = Psql {
        session,
        variables: variables
            .map(|(name, value)| (name.into(), value.into()))
            .into(),
        directory: directory.to_owned(),
        places: Vec::new(),
        previous: String::new(),
        is_muted: false,
        transcript: Transcript::default(),
    };
    if psql.include(file).is_err() {
        psql.transcript.exit_code = SCRIPT_FAILED;
    }
    psql.transcript
}

/// An error has been reported, and `ON_ERROR_STOP` ends the run.
struct Stopped;

type Step = std::result::Result<(), Stopped>;

struct Psql {
    session: Session,
    variables: Variables,
    directory: PathBuf,
    /// The files being read, innermost last, each with its line.
    places: Vec<(PathBuf, usize)>,
    /// The last statement, which `\g` repeats if there is no new one.
    previous: String,
    /// Whether `\o` has sent rows nowhere.
    is_muted: bool,
    transcript: Transcript,
}

impl Psql {
    fn include(&mut self, file: &Path) -> Step {
        let name = file.to_string_lossy();
        let script = std::fs::read(self.directory.join(file))
            .map_err(|error| format!("{name}: {error}"))
            .and_then(|bytes| text::decode(&name, &bytes).map_err(|it| it.to_string()));
        match script {
            Err(message) => self.refuse(&message),
            Ok(_) if self.places.len() == DEEPEST_INCLUDE => {
                let _ = self.refuse("files include each other without end");
                Err(Stopped)
            }
            Ok(script) => {
                self.places.push((file.to_owned(), 0));
                let ran = self.read(&script);
                self.places.pop();
                ran
            }
        }
    }

    fn read(&mut self, script: &str) -> Step {
        let mut scanner = Scanner::new(script);
        let mut branches = commands::Branches::default();
        loop {
            let kept = scanner.buffer.len();
            let Some(piece) = scanner.next(&self.variables) else {
                break;
            };
            if let Some((_, line)) = self.places.last_mut() {
                *line = scanner.line();
            }
            if !branches.is_active() {
                scanner.buffer.truncate(kept);
            }
            match piece {
                Piece::Command(name @ ("if" | "elif" | "else" | "endif"), rest) => {
                    self.branch(&mut branches, name, rest)?
                }
                Piece::Statement { .. } if !branches.is_active() => scanner.buffer.clear(),
                _ if !branches.is_active() => {}
                Piece::Command("q" | "quit", _) => return Ok(()),
                Piece::Command(name, rest) => self.command(name, rest, &mut scanner.buffer)?,
                Piece::Statement { copy_data } => {
                    let sql = std::mem::take(&mut scanner.buffer);
                    if let Some(outcome) = self.send(sql, copy_data)? {
                        self.show(&outcome)?;
                    }
                }
            }
        }
        match branches.is_open() {
            true => self.refuse("reached EOF without finding closing \\endif(s)"),
            false => Ok(()),
        }
    }

    /// Gives nothing for an error that does not stop the run.
    fn send(
        &mut self,
        sql: String,
        copy_data: Option<&str>,
    ) -> std::result::Result<Option<Outcome>, Stopped> {
        let result = self.execute(&sql, copy_data);
        self.previous = sql;
        for notice in self.session.take_notices() {
            self.report(notice.severity.keyword(), &notice.report);
        }
        let (code, count) = match &result {
            Ok(outcome) => ("00000", outcome.count),
            Err(error) => (error.code.code(), 0),
        };
        self.set("ERROR", result.is_err());
        self.set("SQLSTATE", code);
        self.set("ROW_COUNT", count);
        if let Err(error) = &result {
            self.set("LAST_ERROR_SQLSTATE", code);
            self.set("LAST_ERROR_MESSAGE", &error.message);
            self.report("ERROR", error);
            self.after_error()?;
        }
        Ok(result.ok())
    }

    fn execute(&mut self, sql: &str, copy_data: Option<&str>) -> Result<Outcome> {
        let undoes_errors =
            self.is_on("ON_ERROR_ROLLBACK") && self.session.status() == TransactionStatus::Open;
        let statements = match undoes_errors {
            true => self.session.savepoint(|session| session.parse(sql))?,
            false => self.session.parse(sql)?,
        };
        let mut outcome = Outcome::command("");
        for statement in statements {
            let run = |session: &mut Session| match (statement.statement(), copy_data) {
                (Statement::Copy(copy), Some(data)) => session.copy_from(copy, data),
                _ => session.run(&statement, &[]),
            };
            let is_control = matches!(statement.statement(), Statement::Transaction(_));
            outcome = match undoes_errors && !is_control {
                true => self.session.savepoint(run)?,
                false => run(&mut self.session)?,
            };
        }
        Ok(outcome)
    }

    /// Each value as text, unless it is null.
    fn cells(&self, outcome: &Outcome) -> Vec<Vec<Option<String>>> {
        let cell =
            |value: &emulator_types::Value| (!value.is_null()).then(|| print(value, &self.session));
        let rows = outcome.rows.iter();
        rows.map(|row| row.iter().map(cell).collect()).collect()
    }

    fn show(&mut self, outcome: &Outcome) -> Step {
        for row in self.cells(outcome).into_iter().filter(|_| !self.is_muted) {
            let cells: Vec<_> = row.into_iter().map(Option::unwrap_or_default).collect();
            let _ = writeln!(self.transcript.output, "{}", cells.join("|"));
        }
        check_result_size(self.transcript.output.len()).map_err(|error| {
            self.report("ERROR", &error);
            Stopped
        })
    }

    fn set(&mut self, name: &str, value: impl ToString) {
        self.variables.insert(name.to_owned(), value.to_string());
    }

    fn is_on(&self, name: &str) -> bool {
        let value = self.variables.get(name);
        value.is_some_and(|value| value.is_empty() || commands::truth(value) == Some(true))
    }

    fn say(&mut self, message: &str) {
        let place = self.places.last();
        let place = place.map(|(file, line)| format!("{}:{line}:", file.display()));
        let place = place.unwrap_or_default();
        let _ = writeln!(self.transcript.errors, "psql:{place} {message}");
    }

    fn report(&mut self, level: &str, error: &Error) {
        self.say(&format!("{level}:  {}", error.message));
        let context = error.context.as_ref().filter(|_| level == "ERROR");
        let fields = [
            ("DETAIL", error.detail.as_ref()),
            ("HINT", error.hint.as_ref()),
            ("CONTEXT", context),
        ];
        for (label, text) in fields {
            if let Some(text) = text {
                let _ = writeln!(self.transcript.errors, "{label}:  {text}");
            }
        }
    }

    /// Reports an error of `psql`'s own.
    fn refuse(&mut self, message: &str) -> Step {
        self.say(&format!("error: {message}"));
        self.after_error()
    }

    fn after_error(&self) -> Step {
        match self.is_on("ON_ERROR_STOP") {
            true => Err(Stopped),
            false => Ok(()),
        }
    }
}
