//! Embedded and dynamic SQL.

use std::cell::Cell;

use emulator_syntax::ast::{Statement, Transaction};
use emulator_syntax::parse_statements;
use emulator_types::{Error, Result, Type, bail, error};

use super::row_shape;
use crate::catalog::{Function, FunctionKind, Volatility};
use crate::execute::{Opened, Prepared, Unread};
use crate::outcome::{Outcome, syntax_error};
use crate::plan::Parameters;
use crate::plpgsql::Host;
use crate::plpgsql::frame::Frame;
use crate::plpgsql::program::{Destination, Expression, ProcedureCall, RowSource, Sql};
use crate::plpgsql::stack::statement_line;

/// Which of a statement's rows are read.
#[derive(Clone, Copy)]
pub(super) enum Wanted<'a> {
    None,
    First(usize),
    All,
    /// All, but those that can wait go in the cell.
    ForLoop(&'a Cell<Option<Unread>>),
    /// As `ForLoop`, each with what WHERE CURRENT OF finds it by.
    ForCursor(&'a Cell<Option<Unread>>),
}

impl Frame<'_> {
    /// Sets `ROW_COUNT` and `FOUND`.
    pub(super) fn record_count(&mut self, count: u64) {
        self.row_count = count;
        self.set_found(count > 0);
    }

    /// The whole result of a statement that must return rows.
    pub(super) fn rows(
        &self,
        session: &mut dyn Host,
        source: &RowSource,
        wanted: Wanted,
    ) -> Result<Outcome> {
        let outcome = self.execute_source(session, source, wanted)?;
        if outcome.columns.is_empty() && outcome.tag != "SELECT" {
            bail!(
                INVALID_CURSOR_DEFINITION,
                "cannot open {} query as cursor",
                outcome.tag
            );
        }
        Ok(outcome)
    }

    fn execute_source(
        &self,
        session: &mut dyn Host,
        source: &RowSource,
        wanted: Wanted,
    ) -> Result<Outcome> {
        match source {
            RowSource::Static(sql) => self.execute_static(session, sql, wanted),
            RowSource::Dynamic { command, using } => {
                self.execute_dynamic(session, command, using, wanted)
            }
        }
    }

    fn execute_static(&self, session: &mut dyn Host, sql: &Sql, wanted: Wanted) -> Result<Outcome> {
        if let Statement::Transaction(control) = sql.prepared.statement()
            && !matches!(control, Transaction::SetModes { .. })
        {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "unsupported transaction command in PL/pgSQL"
            );
        }
        session
            .call_stack_mut()
            .mark(self.location, Some(&sql.text));
        let outcome = self.execute(
            session,
            &sql.prepared,
            &sql.text,
            self.parameters(&sql.scope),
            wanted,
        );
        outcome.map_err(|error| in_statement(error, &sql.text))
    }

    fn execute_dynamic(
        &self,
        session: &mut dyn Host,
        command: &Expression,
        using: &[Expression],
        wanted: Wanted,
    ) -> Result<Outcome> {
        let Some(text) = self.evaluate_text(session, command)? else {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "query string argument of EXECUTE is null"
            );
        };
        let (mut values, mut types) = (Vec::new(), Vec::new());
        for argument in using {
            let (value, ty) = self.evaluate(session, argument)?;
            values.push(value);
            types.push(if ty == Type::UNKNOWN { Type::TEXT } else { ty });
        }
        let parameters = Parameters {
            values: &values,
            types: &types,
            variables: None,
        };
        session
            .call_stack_mut()
            .mark(self.location, Some(&text.as_str().into()));
        let mut last = Outcome::command("empty");
        for parsed in parse_statements(&text).map_err(syntax_error)? {
            let own_text = &text[parsed.span];
            if matches!(parsed.statement, Statement::CreateTableAs(_))
                && first_word(own_text) != "CREATE"
            {
                return Err(error!(FEATURE_NOT_SUPPORTED, "EXECUTE of SELECT ... INTO is not implemented").with_hint("You might want to use EXECUTE ... INTO or EXECUTE CREATE TABLE ... AS instead."));
            }
            // A query that is built runs to its end, however few rows are read.
            let wanted = match wanted {
                Wanted::First(_) => Wanted::All,
                other => other,
            };
            let outcome = self.execute(
                session,
                &Prepared::new(parsed.statement),
                own_text,
                parameters,
                wanted,
            );
            last = outcome.map_err(|error| in_statement(error, &text))?;
        }
        Ok(last)
    }

    fn execute(
        &self,
        session: &mut dyn Host,
        prepared: &Prepared,
        text: &str,
        parameters: Parameters,
        wanted: Wanted,
    ) -> Result<Outcome> {
        if self
            .function
            .is_some_and(|function| function.volatility != Volatility::Volatile)
            && let Some(command) = writing_command(prepared.statement(), text)
        {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "{command} is not allowed in a non-volatile function"
            );
        }
        let apart = |rest: &Cell<_>, (outcome, unread): Opened| {
            rest.set(unread);
            outcome
        };
        match (prepared.statement(), wanted) {
            (Statement::Query(_), Wanted::First(limit)) => {
                prepared.execute_limited(session, parameters, limit)
            }
            (Statement::Query(_), Wanted::ForLoop(rest)) => {
                Ok(apart(rest, prepared.open(session, parameters)?))
            }
            (Statement::Query(query), Wanted::ForCursor(rest)) => {
                Ok(apart(rest, session.cursor_rows(query, parameters)?))
            }
            (_, Wanted::None) => session.run_unread(prepared, parameters),
            _ => session.run_with(prepared, parameters),
        }
    }

    pub(super) fn perform(&mut self, session: &mut dyn Host, sql: &Sql) -> Result<()> {
        let count = self.execute_static(session, sql, Wanted::All)?.count;
        self.record_count(count);
        Ok(())
    }

    pub(super) fn run_statement(
        &mut self,
        session: &mut dyn Host,
        source: &RowSource,
        into: Option<&Destination>,
    ) -> Result<()> {
        let is_static = matches!(source, RowSource::Static(_));
        let is_single = into
            .is_some_and(|it| it.strict || is_static && session.makes_error_of("too_many_rows"));
        let wanted = match into {
            Some(_) => Wanted::First(if is_single { 2 } else { 1 }),
            None if is_static => Wanted::All,
            None => Wanted::None,
        };
        let outcome = self.execute_source(session, source, wanted)?;
        let changes_rows = matches!(&*outcome.tag, "INSERT" | "UPDATE" | "DELETE" | "MERGE");
        self.row_count = outcome.count;
        if let RowSource::Static(sql) = source
            && (changes_rows || matches!(sql.prepared.statement(), Statement::Query(_)))
        {
            self.set_found(outcome.count > 0);
        }
        let Some(into) = into else {
            return if is_static && !outcome.columns.is_empty() {
                Err(no_destination(!changes_rows))
            } else {
                Ok(())
            };
        };
        if outcome.columns.is_empty() && outcome.tag != "SELECT" {
            bail!(
                SYNTAX_ERROR,
                "INTO used with a command that cannot return data"
            );
        }
        if outcome.rows.is_empty() && into.strict {
            bail!(NO_DATA_FOUND, "query returned no rows");
        }
        if outcome.rows.len() > 1 && (is_single || is_static && changes_rows) {
            let error = error!(TOO_MANY_ROWS, "query returned more than one row");
            return Err(if is_static {
                error.with_hint("Make sure the query returns a single row, or use LIMIT 1.")
            } else {
                error
            });
        }
        self.assign_row(
            session,
            &into.targets,
            &row_shape(&outcome.columns),
            outcome.rows.into_iter().next(),
        )
    }

    /// Runs `CALL`, and writes the procedure's outputs to the variables passed for them.
    pub(super) fn call_procedure(
        &mut self,
        session: &mut dyn Host,
        call: &ProcedureCall,
    ) -> Result<()> {
        let Outcome {
            columns, mut rows, ..
        } = self.execute_static(session, &call.sql, Wanted::All)?;
        let was_called = |function: &&std::sync::Arc<Function>| {
            let outputs = function
                .outputs()
                .map(|output| (output.name.as_deref().unwrap_or("?column?"), output.ty));
            function.kind == FunctionKind::Procedure
                && function.name == call.procedure
                && function.outputs().count() == columns.len()
                && outputs.zip(columns.iter()).all(|((name, ty), column)| {
                    name == column.name && (ty == column.ty || ty.is_polymorphic())
                })
        };
        let Some(row) = rows.pop() else {
            return Ok(());
        };
        let procedure = session.catalog().functions().find(was_called).cloned();
        let outputs = procedure
            .iter()
            .flat_map(|procedure| procedure.parameters.iter().enumerate())
            .filter(|(_, parameter)| parameter.mode.is_output());
        for (((index, parameter), value), column) in outputs.zip(row).zip(columns.iter()) {
            let by_name = call
                .arguments
                .iter()
                .find(|(name, _)| name.is_some() && *name == parameter.name);
            let Some((_, Some(target))) =
                by_name.or(call.arguments.get(index).filter(|(name, _)| name.is_none()))
            else {
                let name = parameter
                    .name
                    .as_ref()
                    .map_or_else(|| (index + 1).to_string(), |name| format!("\"{name}\""));
                bail!(
                    SYNTAX_ERROR,
                    "procedure parameter {name} is an output parameter but corresponding argument is not writable"
                );
            };
            self.assign(session, target, value, column.ty)?;
        }
        Ok(())
    }
}

pub fn no_destination(is_select: bool) -> Error {
    let error = error!(SYNTAX_ERROR, "query has no destination for result data");
    if is_select {
        error.with_hint("If you want to discard the results of a SELECT, use PERFORM instead.")
    } else {
        error
    }
}

/// As in Postgres, the statement is quoted only for an error that does not point into it.
fn in_statement(error: Error, text: &str) -> Error {
    if error.position.is_some() {
        error
    } else {
        error.with_context(statement_line(text))
    }
}

/// The name of a statement that a stable or immutable function may not run.
fn writing_command(statement: &Statement, text: &str) -> Option<String> {
    Some(match statement {
        Statement::Query(query) if !query.locking.is_empty() => "SELECT FOR UPDATE".into(),
        Statement::Query(query) => {
            let mut ctes = query.with.iter().flat_map(|with| &with.ctes);
            return ctes
                .any(|cte| writing_command(&cte.statement, "SELECT").is_some())
                .then(|| "SELECT".into());
        }
        Statement::Insert(_) => "INSERT".into(),
        Statement::Update(_) => "UPDATE".into(),
        Statement::Delete(_) => "DELETE".into(),
        Statement::CreateTable(_) => "CREATE TABLE".into(),
        Statement::CreateTableAs(_) => "CREATE TABLE AS".into(),
        Statement::Drop(drop) => format!("DROP {}", drop.kind.keyword()),
        _ => first_word(text),
    })
}

fn first_word(statement: &str) -> String {
    let mut words = statement.split(|it: char| !it.is_ascii_alphabetic());
    words.next().unwrap_or_default().to_ascii_uppercase()
}
