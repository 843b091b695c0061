//! Backslash commands.

use std::path::Path;

use emulator_engine::Outcome;

use super::scan::arguments;
use super::{Psql, Step, Stopped};

/// Commands that change nothing of what a harness reads.
const WITHOUT_EFFECT: [&str; 6] = [
    "pset",
    "timing",
    "restrict",
    "unrestrict",
    "encoding",
    "conninfo",
];

/// The `\if` blocks that are open, innermost last.
#[derive(Default)]
pub struct Branches(Vec<Branch>);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Running,
    /// No branch has been taken yet.
    Waiting,
    /// A branch has been taken, or the whole block is passed over.
    Done,
}

impl Branches {
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|it| *it == Branch::Running)
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }
}

/// A word as a boolean. Any start of a word serves that is not also the start of another.
pub fn truth(word: &str) -> Option<bool> {
    let word = word.to_ascii_lowercase();
    let starts = |words: [&str; 4]| words.iter().any(|it| it.starts_with(&word));
    let is_true = starts(["true", "yes", "on", "1"]);
    (is_true != starts(["false", "no", "off", "0"])).then_some(is_true)
}

impl Psql {
    pub(super) fn branch(&mut self, branches: &mut Branches, name: &str, rest: &str) -> Step {
        let before = match name {
            "if" if branches.is_active() => Some(Branch::Waiting),
            "if" => Some(Branch::Done),
            _ => branches.0.pop(),
        };
        let after = match (name, before) {
            (_, None) => return self.refuse(&format!("\\{name}: no matching \\if")),
            ("endif", _) => return Ok(()),
            ("else", Some(Branch::Waiting)) => Branch::Running,
            (_, Some(Branch::Waiting)) => {
                let value = arguments(rest, &self.variables)
                    .unwrap_or_default()
                    .join(" ");
                if truth(&value).is_none() {
                    self.say(&format!(
                        "error: unrecognized value \"{value}\" for \"\\{name} expression\": Boolean expected"
                    ));
                }
                match truth(&value) {
                    Some(true) => Branch::Running,
                    _ => Branch::Waiting,
                }
            }
            _ => Branch::Done,
        };
        branches.0.push(after);
        Ok(())
    }

    /// `buffer` is the SQL before the command that no semicolon has ended.
    pub(super) fn command(&mut self, name: &str, rest: &str, buffer: &mut String) -> Step {
        let words = match arguments(rest, &self.variables) {
            Ok(words) => words,
            Err(message) => return self.refuse(message),
        };
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let path = |file: &str| Path::new(file.trim_end_matches(';')).to_owned();
        match (name, &words[..]) {
            ("set", [name, values @ ..]) => self.set(name, values.concat()),
            ("unset", [name]) => drop(self.variables.remove(*name)),
            ("getenv", [name, variable]) => {
                if let Ok(value) = std::env::var(variable) {
                    self.set(name, value);
                }
            }
            ("i" | "include", [file]) => return self.include(&path(file)),
            ("ir" | "include_relative", [file]) => {
                let including = self.places.last().and_then(|(file, _)| file.parent());
                return self.include(&including.unwrap_or(Path::new("")).join(path(file)));
            }
            ("cd", [folder]) => self.directory.push(path(folder)),
            ("echo" | "qecho", ["-n", words @ ..]) => self.transcript.output += &words.join(" "),
            ("echo" | "qecho", words) => self.transcript.output += &(words.join(" ") + "\n"),
            ("warn", words) => self.transcript.errors += &(words.join(" ") + "\n"),
            ("o" | "out", [] | ["/dev/null"]) => self.is_muted = !words.is_empty(),
            ("r" | "reset", []) => buffer.clear(),
            ("g" | "gexec" | "gset", []) | ("gset", [_]) => {
                let mut sql = std::mem::take(buffer);
                if emulator_syntax::split_script(&sql).is_empty() {
                    sql.clone_from(&self.previous);
                }
                return match (name, self.send(sql, None)?) {
                    (_, None) => Ok(()),
                    ("g", Some(outcome)) => self.show(&outcome),
                    ("gexec", Some(outcome)) => self.run_cells(&outcome),
                    (_, Some(outcome)) => self.keep_row(&outcome, &words.concat()),
                };
            }
            ("c" | "connect", [] | ["-" | "postgres"] | ["-" | "postgres", _]) => {
                let user = words.get(1).copied().filter(|user| *user != "-");
                let current = self
                    .session
                    .catalog()
                    .role_name(self.session.session_role());
                match self.session.database().session(user.unwrap_or(current)) {
                    Ok(session) => self.session = session,
                    Err(error) => return self.refuse(&error.message),
                }
            }
            _ if WITHOUT_EFFECT.contains(&name) => {}
            // Whatever `ON_ERROR_STOP` says: to go on without it could give another verdict.
            _ => {
                let command = format!("\\{name} {rest}");
                self.say(&format!(
                    "error: the emulator cannot run {}",
                    command.trim_end()
                ));
                return Err(Stopped);
            }
        }
        Ok(())
    }

    fn run_cells(&mut self, outcome: &Outcome) -> Step {
        for sql in self.cells(outcome).into_iter().flatten().flatten() {
            if let Some(outcome) = self.send(sql, None)? {
                self.show(&outcome)?;
            }
        }
        Ok(())
    }

    fn keep_row(&mut self, outcome: &Outcome, prefix: &str) -> Step {
        let row = match <[_; 1]>::try_from(self.cells(outcome)) {
            Ok([row]) => row,
            Err(_) if outcome.columns.is_empty() => return Ok(()),
            Err(rows) if rows.is_empty() => return self.refuse("no rows returned for \\gset"),
            Err(_) => return self.refuse("more than one row returned for \\gset"),
        };
        for (column, value) in outcome.columns.iter().zip(row) {
            let name = format!("{prefix}{}", column.name);
            match value {
                Some(value) => self.set(&name, value),
                None => drop(self.variables.remove(&name)),
            }
        }
        Ok(())
    }
}
