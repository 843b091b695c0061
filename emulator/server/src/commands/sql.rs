//! `emulator sql`.

use std::io::{self, Read};
use std::path::PathBuf;

use emulator_engine::{Outcome, ScriptError, Session};
use emulator_platform::{Sandbox, line_at, text};
use emulator_syntax::{ScriptStatement, split_script};
use serde::{Deserialize, Serialize};

use super::task::Report;
use crate::cli::{RowFormat, Sql};
use crate::failure::{Failure, Result};
use crate::query::{as_json, as_text, cells, column_names, open_session, require_closed};
use crate::terminal;

/// A script with a statement that starts with one of these looks after its own transactions.
const TRANSACTION_WORDS: [&str; 7] = [
    "begin", "start", "commit", "end", "rollback", "abort", "vacuum",
];

/// A script to run.
#[derive(Serialize, Deserialize)]
pub struct Job {
    /// What to call the script in a message.
    source: String,
    sql: String,
    actor: Option<String>,
    format: RowFormat,
}

impl Job {
    /// Takes the script from the flags or from standard input.
    pub fn read(flags: Sql) -> Result<Self> {
        let (source, sql) = read_source(flags.command, flags.file)?;
        Ok(Self {
            sql,
            source,
            actor: flags.actor,
            format: flags.output,
        })
    }

    /// Runs the statements up to the first that fails, in one transaction unless they say otherwise.
    pub fn run(&self, sandbox: &Sandbox) -> Result<Report> {
        let mut session = open_session(sandbox, self.actor.as_deref())?;
        let statements = split_script(&self.sql);
        let is_atomic = statements.len() > 1 && !statements.iter().any(controls_transaction);
        if is_atomic {
            session.begin()?;
        }
        let mut report = Report::default();
        for statement in &statements {
            let output = run_statement(&mut session, statement).and_then(|outcomes| {
                let rendered = outcomes.iter().map(|it| self.render(it, &session));
                rendered.collect::<emulator_types::Result<String>>()
            });
            let notices = session.take_notices();
            report.remarks.extend(
                notices
                    .iter()
                    .map(|notice| format!("{:?}: {}", notice.severity, notice.report.message)),
            );
            report
                .remarks
                .extend(session.notes.drain(..).map(|note| format!("why: {note}")));
            match output {
                Ok(output) => report.output += &output,
                Err(error) => {
                    let line = line_at(
                        &self.sql,
                        statement.offset + error.position.unwrap_or(0) as usize,
                    ) as u32;
                    let failure = Failure::in_script(
                        &self.source,
                        ScriptError {
                            error,
                            line,
                            statement: statement.text.to_owned(),
                        },
                    );
                    report.error = Some(
                        if is_atomic {
                            failure.explained("Nothing was changed.")
                        } else {
                            failure
                        }
                        .to_string(),
                    );
                    return Ok(report);
                }
            }
        }
        let ended = if is_atomic {
            session.commit()
        } else {
            require_closed(&session)
        };
        report.error = ended.err().map(|error| Failure::from(error).to_string());
        Ok(report)
    }

    fn render(&self, outcome: &Outcome, session: &Session) -> emulator_types::Result<String> {
        let names = column_names(outcome);
        Ok(match self.format {
            RowFormat::Table if names.is_empty() => format!("{}\n", outcome.command_tag()),
            RowFormat::Json if names.is_empty() => String::new(),
            RowFormat::Table => {
                let rows = cells(outcome, |value| as_text(value, session).unwrap_or_default())?;
                terminal::table(names, rows)
            }
            RowFormat::Json => {
                let object = |row: Vec<String>| {
                    let members = (names.iter().zip(row))
                        .map(|(name, value)| format!("{}:{value}", serde_json::json!(name)));
                    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
                };
                let rows = cells(outcome, |value| as_json(value, session))?;
                let objects: Vec<_> = rows.into_iter().map(object).collect();
                format!("[{}]\n", objects.join(","))
            }
        })
    }
}

/// What to call some SQL, and its text: a flag's, a file's, or else standard input's.
pub fn read_source(command: Option<String>, file: Option<PathBuf>) -> Result<(String, String)> {
    let (source, bytes) = match (command, file) {
        (Some(command), _) => ("command".to_owned(), command.into_bytes()),
        (None, Some(file)) => (
            file.display().to_string(),
            std::fs::read(&file).map_err(|error| Failure::io("read", &file, error))?,
        ),
        (None, None) => {
            let mut bytes = Vec::new();
            io::stdin()
                .read_to_end(&mut bytes)
                .map_err(|error| Failure::new(format!("Cannot read standard input: {error}.")))?;
            ("input".to_owned(), bytes)
        }
    };
    let sql = text::decode(&source, &bytes)?;
    Ok((source, sql))
}

fn controls_transaction(statement: &ScriptStatement) -> bool {
    let first = statement
        .text
        .split(|character: char| !character.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    TRANSACTION_WORDS
        .iter()
        .any(|word| word.eq_ignore_ascii_case(first))
}

fn run_statement(
    session: &mut Session,
    statement: &ScriptStatement,
) -> emulator_types::Result<Vec<Outcome>> {
    let Some(data) = statement.copy_data else {
        return session.run_batch(statement.text);
    };
    let script = format!("{};\n{data}\\.\n", statement.text);
    session
        .run_script("COPY", &script)
        .map_err(|failed| failed.error)?;
    Ok(vec![
        Outcome::command("COPY").with_count(data.lines().count() as u64),
    ])
}
