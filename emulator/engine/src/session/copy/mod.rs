//! COPY, from and to the client.

mod format;
mod options;

use emulator_syntax::ast::{CopySource, CopyStatement, LockMode, QualifiedName, Statement};
use emulator_syntax::{parse_query, quote_identifier};
use emulator_types::{Error, Result, Value, bail, check_parts, error, memory, parse, print};
use std::sync::Arc;

use format::CopyFormat;

use super::Session;
use super::statement::Need;
use crate::catalog::{Privileges, Relation, RelationKind};
use crate::ddl;
use crate::ddl::object::resolve;
use crate::execute::write::{Event, Writer};
use crate::execute::{self, Prepared};
use crate::outcome::{Outcome, Row, syntax_error};

/// Why a COPY cannot run as a plain statement.
pub(super) fn needs_client(copy: &CopyStatement) -> Error {
    match (&copy.file, copy.from) {
        (Some(_), from) => error!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to COPY {} a file",
            if from { "from" } else { "to" }
        )
        .with_hint(
            "Anyone can COPY to stdout or from stdin. psql's \\copy command also works for anyone.",
        ),
        (None, _) => error!(
            FEATURE_NOT_SUPPORTED,
            "COPY to or from the client needs the Postgres port or a script"
        ),
    }
}

impl Session {
    /// How many columns a `COPY ... FROM STDIN` takes. Fails if it could not run.
    pub fn copy_width(&mut self, copy: &CopyStatement) -> Result<usize> {
        self.statement(Need::Nothing, |session| {
            CopyFormat::new(&copy.options)?;
            Ok(session.copy_target(copy)?.1.len())
        })
    }

    /// The type of each of those columns.
    pub fn copy_types(&mut self, copy: &CopyStatement) -> Result<Vec<emulator_types::Type>> {
        self.statement(Need::Nothing, |session| {
            let (table, columns) = session.copy_target(copy)?;
            Ok(columns.iter().map(|at| table.columns[*at].ty).collect())
        })
    }

    /// The rows that `COPY ... TO STDOUT` sends.
    pub fn copy_rows(&mut self, copy: &CopyStatement) -> Result<Outcome> {
        self.statement(Need::Snapshot, |session| session.rows_to_copy(copy))
    }

    fn rows_to_copy(&mut self, copy: &CopyStatement) -> Result<Outcome> {
        options::check(copy)?;
        let statement = match &copy.source {
            _ if copy.file.is_some() => return Err(needs_client(copy)),
            CopySource::Statement(statement) => statement.clone(),
            CopySource::Table { name, columns } => self.select_for_copy(name, columns)?,
        };
        let outcome = self.run(&Prepared::new(statement), &[])?;
        let names = Vec::from_iter(outcome.columns.iter().map(|it| &*it.name));
        options::check_columns(copy, &names)?;
        Ok(outcome)
    }

    /// Runs `COPY ... FROM STDIN` on its data.
    pub fn copy_from(&mut self, copy: &CopyStatement, data: &str) -> Result<Outcome> {
        self.statement(Need::Snapshot, |session| {
            let format = CopyFormat::new(&copy.options)?;
            if let CopySource::Table { name, .. } = &copy.source {
                ddl::lock_named(session, name, LockMode::RowExclusive)?;
            }
            let (table, columns) = session.copy_target(copy)?;
            execute::require_writable(session, "COPY FROM", [table.oid])?;
            session.check_freeze(copy, &table)?;
            if options::matches_header(copy) {
                let fields = format
                    .records(data)
                    .next()
                    .transpose()?
                    .into_iter()
                    .flatten();
                let found: Vec<_> = fields.map(|it| format.value(it, "")).collect();
                let names: Vec<_> = columns.iter().map(|at| table.column_name(*at)).collect();
                options::check_header(&found, &names)?;
            }
            let mut writer = Writer::begin(session, table.oid, &[Event::Insert], &[])?;
            let mut count = 0;
            for (index, fields) in format.records(data).enumerate().skip(format.header.into()) {
                let in_context = |error: Error| {
                    error.with_context(format!("COPY {}, line {}", table.name, index + 1))
                };
                let row = fields
                    .and_then(|fields| session.copied_row(&table, &columns, &format, fields))
                    .map_err(in_context)?;
                count += u64::from(writer.insert_checked(session, row).map_err(in_context)?);
            }
            writer.finish(session)?;
            Ok(Outcome::command("COPY").with_count(count))
        })
    }

    /// Runs `COPY ... TO STDOUT`. The outcome has its columns and count; the rest are its lines.
    pub fn copy_to(&mut self, copy: &CopyStatement) -> Result<(Outcome, Vec<String>)> {
        self.statement(Need::Snapshot, |session| {
            let format = CopyFormat::new(&copy.options)?;
            let mut outcome = session.rows_to_copy(copy)?;
            let names = outcome
                .columns
                .iter()
                .map(|column| Some(column.name.clone()));
            let mut lines = Vec::from_iter(format.header.then(|| format.line(names, None)));
            for row in std::mem::take(&mut outcome.rows) {
                check_parts(&row)?;
                let fields = row
                    .iter()
                    .map(|value| (!value.is_null()).then(|| print(value, session)));
                memory::push(&mut lines, format.line(fields, Some(&outcome.columns)))?;
            }
            outcome.tag = "COPY".into();
            Ok((outcome, lines))
        })
    }

    /// A table, and the positions of the listed columns, or of all that are not generated.
    fn copied_columns(
        &self,
        name: &QualifiedName,
        listed: &[String],
    ) -> Result<(Arc<Relation>, Vec<usize>)> {
        let table = resolve::relation(self, name)?;
        if table.kind != RelationKind::Table {
            bail!(
                WRONG_OBJECT_TYPE,
                "cannot copy {} \"{}\"",
                table.kind.noun(),
                table.name
            );
        }
        let mut columns = Vec::new();
        for name in listed {
            let position = resolve::column(&table, name)?;
            if table.columns[position].generated.is_some() {
                return Err(error!(
                    INVALID_COLUMN_REFERENCE,
                    "column \"{name}\" is a generated column"
                )
                .with_detail("Generated columns cannot be used in COPY."));
            }
            if columns.contains(&position) {
                bail!(
                    DUPLICATE_COLUMN,
                    "column \"{name}\" specified more than once"
                );
            }
            columns.push(position);
        }
        if listed.is_empty() {
            columns.extend(
                table
                    .live_columns()
                    .filter(|(_, column)| column.generated.is_none())
                    .map(|(position, _)| position),
            );
        }
        Ok((table, columns))
    }

    fn select_for_copy(&self, name: &QualifiedName, listed: &[String]) -> Result<Statement> {
        let (table, columns) = self.copied_columns(name, listed)?;
        let names: Vec<_> = columns
            .iter()
            .map(|column| quote_identifier(table.column_name(*column)))
            .collect();
        let source = self.catalog().qualified(table.schema, &table.name);
        let only = if table.partition_key.is_none() {
            "only "
        } else {
            ""
        };
        let sql = format!("select {} from {only}{source}", names.join(", "));
        Ok(Statement::Query(Box::new(
            parse_query(&sql).map_err(syntax_error)?,
        )))
    }

    fn copy_target(&self, copy: &CopyStatement) -> Result<(Arc<Relation>, Vec<usize>)> {
        let (CopySource::Table { name, columns }, None) = (&copy.source, &copy.file) else {
            return Err(needs_client(copy));
        };
        options::check(copy)?;
        if copy.filter.is_some() {
            return Err(Error::unsupported("COPY with WHERE"));
        }
        let (table, columns) = self.copied_columns(name, columns)?;
        options::check_columns(
            copy,
            &Vec::from_iter(columns.iter().map(|at| table.column_name(*at))),
        )?;
        let (catalog, role) = (self.catalog(), self.current_role());
        if !columns
            .iter()
            .all(|column| catalog.has_column_privilege(role, &table, *column, Privileges::INSERT))
        {
            bail!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied for table {}",
                table.name
            );
        }
        if !catalog.bypasses_row_security(role, &table) {
            return Err(error!(
                FEATURE_NOT_SUPPORTED,
                "COPY FROM not supported with row-level security"
            )
            .with_hint("Use INSERT statements instead."));
        }
        Ok((table, columns))
    }

    fn copied_row(
        &mut self,
        table: &Relation,
        columns: &[usize],
        format: &CopyFormat,
        fields: Vec<format::Field>,
    ) -> Result<Row> {
        if let Some(missing) = columns.get(fields.len()) {
            bail!(
                BAD_COPY_FILE_FORMAT,
                "missing data for column \"{}\"",
                table.column_name(*missing)
            );
        }
        if fields.len() > columns.len().max(1) {
            bail!(
                BAD_COPY_FILE_FORMAT,
                "extra data after last expected column"
            );
        }
        let mut row = vec![Value::Null; table.columns.len()];
        for (position, field) in columns.iter().zip(fields) {
            let column = &table.columns[*position];
            let (base, _) = self.catalog().base_type(column.ty, column.typmod);
            let value = format
                .value(field, &column.name)
                .map(|text| parse(&text, base, self))
                .transpose()?;
            row[*position] = execute::assign(self, value.into(), base, column.ty, column.typmod)?;
        }
        for (position, column) in table
            .live_columns()
            .filter(|(position, _)| !columns.contains(position))
        {
            row[position] = execute::sequences::default_value(self, column)?;
        }
        Ok(row)
    }
}
