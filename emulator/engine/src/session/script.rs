//! Running several statements: a client's batch, or a file.

use emulator_syntax::ast::{Statement, Transaction};
use emulator_syntax::{ScriptStatement, parse_statements, split_script};
use emulator_types::{Error, Result};

use super::Session;
use super::transaction::Block;
use crate::catalog::Origin;
use crate::execute::Prepared;
use crate::outcome::{Outcome, syntax_error};

/// A failed statement of a script.
#[derive(Clone, Debug)]
pub struct ScriptError {
    pub error: Error,
    /// From 1: of the error's position if it has one, else of the statement.
    pub line: u32,
    pub statement: String,
}

/// How a script stands to the transaction around it.
struct Nesting {
    /// It runs inside a transaction that it did not begin and must not end.
    nested: bool,
    /// The savepoint that stands for the script's own BEGIN.
    own_block: Option<usize>,
}

fn count_lines(text: &[u8]) -> u32 {
    text.iter().filter(|byte| **byte == b'\n').count() as u32
}

impl Session {
    /// Runs a user's statements as one simple-query message does: in one transaction unless
    /// they say otherwise. Nothing is cached.
    pub fn run_batch(&mut self, sql: &str) -> Result<Vec<Outcome>> {
        let statements = self.parse(sql)?;
        let several = statements.len() > 1;
        let mut outcomes = Vec::new();
        for statement in statements {
            if several {
                self.begin_batch();
            }
            outcomes.push(self.run(&statement, &[])?);
        }
        self.end_batch().map(|()| outcomes)
    }

    /// Parses statements. An error fails the open transaction, as one in running them would.
    pub fn parse(&mut self, sql: &str) -> Result<Vec<Prepared>> {
        let parsed = parse_statements(sql)
            .map_err(syntax_error)
            .inspect_err(|_| self.fail_unless_nested())?;
        Ok(parsed
            .into_iter()
            .map(|parsed| Prepared::new(parsed.statement))
            .collect())
    }

    /// Runs a file as `psql` would, `COPY ... FROM stdin` included, up to the first failure.
    /// Inside an open transaction, the script's own BEGIN, COMMIT and ROLLBACK nest in it, and its
    /// end does all that a commit would do except store it.
    pub fn run_script(&mut self, file: &str, sql: &str) -> Result<(), ScriptError> {
        self.run_statements(file, sql, false)
            .pop()
            .map_or(Ok(()), Err)
    }

    /// As [`Self::run_script`], but undoes each statement that fails and goes on.
    pub fn run_script_skipping(&mut self, file: &str, sql: &str) -> Vec<ScriptError> {
        self.run_statements(file, sql, true)
    }

    fn run_statements(&mut self, file: &str, sql: &str, skipping: bool) -> Vec<ScriptError> {
        let mut nesting = Nesting {
            nested: self.progress.block != Block::None,
            own_block: None,
        };
        let outer_origin = self.origin.take();
        let mut failures = Vec::new();
        let (mut line, mut counted) = (1, 0);
        for statement in split_script(sql) {
            line += count_lines(&sql.as_bytes()[counted..statement.offset]);
            counted = statement.offset;
            self.origin = Some(Origin {
                file: file.to_owned(),
                line,
            });
            if let Err(error) = self.run_script_statement(&statement, &mut nesting, skipping) {
                let before = error
                    .position
                    .and_then(|at| statement.text.as_bytes().get(..at as usize));
                let line = line + count_lines(before.unwrap_or_default());
                failures.push(ScriptError {
                    error,
                    line,
                    statement: statement.text.to_owned(),
                });
                if !skipping {
                    break;
                }
            }
        }
        if nesting.nested
            && (skipping || failures.is_empty())
            && let Err(error) = self.commit_nested(&mut nesting)
        {
            failures.push(ScriptError {
                error,
                line,
                statement: "COMMIT".to_owned(),
            });
        }
        self.origin = outer_origin;
        failures
    }

    fn run_script_statement(
        &mut self,
        source: &ScriptStatement,
        nesting: &mut Nesting,
        skipping: bool,
    ) -> Result<()> {
        for parsed in parse_statements(source.text).map_err(syntax_error)? {
            let statement = Prepared::new(parsed.statement);
            let run = |session: &mut Self| match (statement.statement(), source.copy_data) {
                (Statement::Copy(copy), Some(data)) => session.copy_from(copy, data).map(drop),
                _ => session.run_unread(&statement, Default::default()).map(drop),
            };
            match statement.statement() {
                Statement::Transaction(Transaction::Begin { .. }) if nesting.nested => {
                    nesting.own_block = nesting
                        .own_block
                        .or_else(|| Some(self.push_savepoint(None)));
                }
                Statement::Transaction(Transaction::Commit { .. }) if nesting.nested => {
                    self.commit_nested(nesting)?
                }
                Statement::Transaction(Transaction::Rollback { .. }) if nesting.nested => {
                    if let Some(level) = nesting.own_block.take() {
                        self.undo_savepoint(level);
                        self.release_savepoint(level);
                    }
                }
                Statement::Transaction(_) => {
                    run(self).inspect_err(|_| self.progress.failed &= !skipping)?;
                }
                _ if skipping && self.progress.block != Block::None => self.savepoint(run)?,
                _ => run(self)?,
            }
        }
        Ok(())
    }

    fn commit_nested(&mut self, nesting: &mut Nesting) -> Result<()> {
        if let Some(level) = nesting.own_block.take() {
            self.release_savepoint(level);
        }
        // A script that a statement runs, as CREATE EXTENSION does, is only part of that statement.
        if self.is_nested() {
            Ok(())
        } else {
            self.settle()
        }
    }
}
