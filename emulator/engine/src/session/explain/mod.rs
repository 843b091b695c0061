//! EXPLAIN: the engine's own plan, under the names that Postgres gives to such operators.
//!
//! The planner makes no estimates, so there are no costs. With ANALYZE, rows and times are real.

mod conditions;
mod nodes;
mod output;

use std::sync::Arc;
use std::time::Instant;

use emulator_syntax::ast::{CreateTableAs, NamedOption, Statement};
use emulator_types::{BareEnv, Error, Result, Type, bail, error, parse};

use super::Session;
use crate::catalog::Relation;
use crate::execute::{Prepared, write};
use crate::outcome::{Column, Outcome, Row};
use crate::plan::Parameters;

/// What the options ask for.
#[derive(Default)]
struct Options {
    analyze: bool,
    is_json: bool,
    timing: bool,
    summary: bool,
}

impl Options {
    fn read(options: &[NamedOption]) -> Result<Self> {
        let (mut read, mut timing, mut summary) = (Self::default(), None, None);
        for NamedOption { name, value } in options {
            let is_on = || match parse(value.as_deref().unwrap_or("on"), Type::BOOL, &BareEnv) {
                Ok(value) => Ok(value.is_true()),
                Err(_) => Err(error!(SYNTAX_ERROR, "{name} requires a Boolean value")),
            };
            match (name.as_str(), value.as_deref()) {
                ("analyze" | "analyse", _) => read.analyze = is_on()?,
                ("timing", _) => timing = Some(is_on()?),
                ("summary", _) => summary = Some(is_on()?),
                ("format", Some(format @ ("text" | "json"))) => read.is_json = format == "json",
                ("format", Some(format @ ("xml" | "yaml"))) => {
                    return Err(Error::unsupported(format!("EXPLAIN (FORMAT {format})")));
                }
                ("format", format) => bail!(
                    INVALID_PARAMETER_VALUE,
                    "unrecognized value for EXPLAIN option \"format\": \"{}\"",
                    format.unwrap_or_default()
                ),
                ("verbose" | "costs" | "settings" | "buffers" | "wal" | "memory", _) => {
                    is_on()?;
                }
                ("generic_plan" | "serialize", _) => {
                    return Err(Error::unsupported(format!("EXPLAIN ({name})")));
                }
                _ => bail!(SYNTAX_ERROR, "unrecognized EXPLAIN option \"{name}\""),
            }
        }
        if timing == Some(true) && !read.analyze {
            bail!(
                INVALID_PARAMETER_VALUE,
                "EXPLAIN option TIMING requires ANALYZE"
            );
        }
        (read.timing, read.summary) = (timing.unwrap_or(true), summary.unwrap_or(read.analyze));
        Ok(read)
    }
}

/// The one column of the result.
pub(super) fn columns(options: &[NamedOption]) -> Result<Arc<[Column]>> {
    let is_json = Options::read(options)?.is_json;
    let ty = if is_json { Type::JSON } else { Type::TEXT };
    Ok(Arc::from([Column::new("QUERY PLAN", ty)]))
}

impl Session {
    pub(super) fn explain(
        &mut self,
        (written, statement): (&[NamedOption], &Statement),
        parameters: Parameters,
    ) -> Result<Outcome> {
        let options = Options::read(written)?;
        let (explained, table) = match statement {
            Statement::Execute { name, args, into } => {
                return self.with_named(
                    name,
                    args,
                    into.as_deref(),
                    parameters,
                    |session, it, parameters| {
                        session.explain((written, it.statement()), parameters)
                    },
                );
            }
            Statement::CreateTableAs(table) => {
                let query = Statement::Query(Box::new(table.query.node.clone()));
                (query, Some(&**table).filter(|_| options.analyze))
            }
            Statement::DeclareCursor { query, .. } => (Statement::Query(query.clone()), None),
            other => (other.clone(), None),
        };
        let explained = Prepared::new(explained);
        if !explained.is_bindable() {
            return Err(Error::unsupported(
                "reading the plan of this kind of statement",
            ));
        }
        let started = Instant::now();
        let program = explained.program(self, parameters)?;
        let planning = started.elapsed();
        let mut made = Vec::new();
        let take = &mut |row| made.extend(table.map(|_| row));
        let profile = match table {
            Some(table) if !table.with_data => Some(Default::default()),
            _ if options.analyze => Some(Prepared::profile(self, &program, parameters, take)?),
            _ => None,
        };
        if let Some(table) = table {
            self.create_with_rows(table, made, parameters)?;
        }
        let mut times = vec![("Planning Time", planning)];
        times.extend((options.analyze).then(|| ("Execution Time", started.elapsed() - planning)));
        times.retain(|_| options.summary);
        let root = nodes::describe(&program, profile.as_ref(), self);
        let rows = match options.is_json {
            true => vec![vec![parse(
                &output::json(&root, &times, options.timing),
                Type::JSON,
                self,
            )?]],
            false => (output::text(&root, &times, options.timing).into_iter())
                .map(|line| vec![line.into()])
                .collect(),
        };
        Ok(Outcome::rows("EXPLAIN", columns(written)?, rows))
    }

    /// Runs a `CREATE TABLE AS` whose query has run already.
    fn create_with_rows(
        &mut self,
        table: &CreateTableAs,
        rows: Vec<Row>,
        parameters: Parameters,
    ) -> Result<()> {
        let empty = Statement::CreateTableAs(Box::new(CreateTableAs {
            with_data: false,
            ..table.clone()
        }));
        let before = self.catalog().clone();
        self.run_with(&Prepared::new(empty), parameters)?;
        let is_new =
            |it: &&Arc<Relation>| it.name == table.name.name && before.relation(it.oid).is_none();
        let made = self.catalog().relations().find(is_new).map(|it| it.oid);
        let Some(oid) = made.filter(|_| table.with_data) else {
            return Ok(());
        };
        (self.transaction.catalog_mut()).update(oid, |it: &mut Relation| it.unpopulated = false);
        write::replace_rows(self, oid, rows)
    }

    /// As [`Self::run_with`], for a caller that throws the rows away. Then any statement can be
    /// explained: it is checked, and with ANALYZE it runs.
    pub(super) fn run_unread(
        &mut self,
        prepared: &Prepared,
        parameters: Parameters,
    ) -> Result<Outcome> {
        let Statement::Explain { options, statement } = prepared.statement() else {
            return self.run_with(prepared, parameters);
        };
        let explained = Prepared::new((**statement).clone());
        if Options::read(options)?.analyze {
            self.run_with(&explained, parameters)?;
        } else {
            self.describe(&explained, parameters)?;
        }
        Ok(Outcome::command("EXPLAIN"))
    }
}
