//! Running several statements: a client's batch, or a file.

use emulator_syntax::ast::{Statement, Transaction};
use emulator_syntax::{ScriptStatement, parse_statements, split_script};
use emulator_types::{Error, Result};

use super::Session;
use super::statement::{Need, needs_own_transaction};
use super::transaction::Block;
use crate::catalog::{DATABASE, DatabaseProperties, Origin};
use crate::ddl::Editor;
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

/// What came of a project's file.
#[derive(Debug, Default)]
pub struct ScriptReport {
    /// Where each statement of the script ends, in bytes.
    pub ends: Vec<usize>,
    pub failures: Vec<ScriptError>,
    /// The statements that ran, and that Supabase refuses. Each hint is the fix.
    pub refusals: Vec<ScriptError>,
}

/// The Supabase CLI sends `BEGIN` before a seed, and not before a migration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Migration,
    Seed,
}

/// How a script stands to the transaction around it.
struct Nesting {
    /// What the script is, if it is a project's file.
    kind: Option<FileKind>,
    /// The CLI would commit each statement that is outside the script's own blocks.
    commits_each: bool,
    /// It runs inside a transaction that it did not begin and must not end.
    nested: bool,
    /// The savepoint that stands for the script's own BEGIN.
    own_block: Option<usize>,
}

fn count_lines(text: &[u8]) -> u32 {
    text.iter().filter(|byte| **byte == b'\n').count() as u32
}

fn ends_block(statement: &ScriptStatement) -> bool {
    let word = statement.text.split_whitespace().next().unwrap_or_default();
    ["commit", "end"]
        .iter()
        .any(|it| word.eq_ignore_ascii_case(it))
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
        let parsed = (self.allowance())
            .during(|| parse_statements(sql).map_err(syntax_error))
            .flatten()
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
        let mut failures = self.run_statements(file, sql, None, false).failures;
        failures.pop().map_or(Ok(()), Err)
    }

    /// As [`Self::run_script`], but gets past what Supabase refuses. When `skipping`, it undoes
    /// each statement that fails and goes on.
    pub fn run_project_file(
        &mut self,
        file: &str,
        sql: &str,
        kind: FileKind,
        skipping: bool,
    ) -> ScriptReport {
        let were_tolerated = std::mem::replace(&mut self.refusals.are_tolerated, true);
        let report = self.run_statements(file, sql, Some(kind), skipping);
        self.refusals.are_tolerated = were_tolerated;
        report
    }

    fn run_statements(
        &mut self,
        file: &str,
        sql: &str,
        kind: Option<FileKind>,
        skipping: bool,
    ) -> ScriptReport {
        let statements = split_script(sql);
        let mut nesting = Nesting {
            kind,
            commits_each: kind == Some(FileKind::Migration) && statements.iter().any(ends_block),
            nested: self.progress.block != Block::None,
            own_block: None,
        };
        let outer_origin = self.origin.take();
        let mut report = ScriptReport {
            ends: statements.iter().map(ScriptStatement::end).collect(),
            ..ScriptReport::default()
        };
        let (mut line, mut counted) = (1, 0);
        for statement in statements {
            line += count_lines(&sql.as_bytes()[counted..statement.offset]);
            counted = statement.offset;
            self.origin = Some(Origin {
                file: file.to_owned(),
                line,
            });
            let ran = self.run_script_statement(&statement, &mut nesting, skipping);
            let refusal = self.refusals.first.take().filter(|_| ran.is_ok());
            let ran = ran.and_then(|()| refusal.as_ref().map_or(Ok(()), |_| self.outdate_plans()));
            let located = |error: Error| {
                let before =
                    (error.position).and_then(|at| statement.text.as_bytes().get(..at as usize));
                ScriptError {
                    line: line + count_lines(before.unwrap_or_default()),
                    error,
                    statement: statement.text.to_owned(),
                }
            };
            report.refusals.extend(refusal.map(located));
            if let Err(error) = ran {
                report.failures.push(located(error));
                if !skipping {
                    break;
                }
            }
        }
        if nesting.nested
            && (skipping || report.failures.is_empty())
            && let Err(error) = self.commit_nested(&mut nesting)
        {
            report.failures.push(ScriptError {
                error,
                line,
                statement: "COMMIT".to_owned(),
            });
        }
        self.origin = outer_origin;
        report
    }

    /// A plan that got past a refusal must not be found in the cache later.
    fn outdate_plans(&mut self) -> Result<()> {
        self.statement(Need::Nothing, |session| {
            (session.catalog_mut()).update(DATABASE, |_: &mut DatabaseProperties| {});
            Ok(())
        })
    }

    fn run_script_statement(
        &mut self,
        source: &ScriptStatement,
        nesting: &mut Nesting,
        skipping: bool,
    ) -> Result<()> {
        if nesting.nested
            && !source.follows_psql_command
            && let Some(pieces) = self.pieces_of(source.text)
        {
            let run = |session: &mut Self| session.insert_pieces(pieces);
            return if skipping {
                self.savepoint(run)
            } else {
                run(self)
            };
        }
        for parsed in parse_statements(source.text).map_err(syntax_error)? {
            let statement = Prepared::new(parsed.statement);
            if let Some(kind) = nesting.kind {
                let in_block = kind == FileKind::Seed
                    || nesting.own_block.is_some()
                    || (!nesting.nested && self.progress.block != Block::None);
                self.check_sendable(source, statement.statement(), in_block)?;
                let is_alone = needs_own_transaction(statement.statement()).is_some();
                if nesting.nested && !in_block && (nesting.commits_each || is_alone) {
                    // What came before counts as committed, so a new enum label can be used.
                    self.progress.settled_catalog = Some(self.catalog().clone());
                }
            }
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
