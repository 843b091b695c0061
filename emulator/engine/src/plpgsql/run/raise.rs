//! Raising errors and notices, and asking about them.

use emulator_syntax::ast::plpgsql::{DiagnosticItem, RaiseLevel, RaiseOption};
use emulator_types::{Error, Result, SqlState, Type, Value, bail, error};

use crate::outcome::Severity;
use crate::plpgsql::Host;
use crate::plpgsql::compile::condition_code;
use crate::plpgsql::frame::Frame;
use crate::plpgsql::program::{Expression, Raise, Target};
use crate::plpgsql::stack::with_callers;

impl Frame<'_> {
    pub(super) fn raise(&mut self, session: &mut dyn Host, raise: &Raise) -> Result<()> {
        let (severity, default_code) = match raise.level {
            RaiseLevel::Exception => (None, SqlState::RAISE_EXCEPTION),
            RaiseLevel::Warning => (Some(Severity::Warning), SqlState::WARNING),
            RaiseLevel::Notice => (Some(Severity::Notice), SqlState::SUCCESSFUL_COMPLETION),
            RaiseLevel::Info => (Some(Severity::Info), SqlState::SUCCESSFUL_COMPLETION),
            RaiseLevel::Log => (Some(Severity::Log), SqlState::SUCCESSFUL_COMPLETION),
            RaiseLevel::Debug => (Some(Severity::Debug), SqlState::SUCCESSFUL_COMPLETION),
        };
        let mut report = Error::new(default_code, "");
        let mut message = raise
            .format
            .as_ref()
            .map(|format| self.format(session, format, &raise.args))
            .transpose()?;
        let mut condition = raise.condition.clone();
        for (option, expression) in &raise.options {
            let Some(text) = self.evaluate_text(session, expression)? else {
                bail!(
                    NULL_VALUE_NOT_ALLOWED,
                    "RAISE statement option cannot be null"
                );
            };
            let (name, field) = match option {
                RaiseOption::Errcode => ("ERRCODE", &mut condition),
                RaiseOption::Message => ("MESSAGE", &mut message),
                RaiseOption::Detail => ("DETAIL", &mut report.detail),
                RaiseOption::Hint => ("HINT", &mut report.hint),
                RaiseOption::Column => ("COLUMN", &mut report.column),
                RaiseOption::Constraint => ("CONSTRAINT", &mut report.constraint),
                RaiseOption::Datatype => ("DATATYPE", &mut report.data_type),
                RaiseOption::Table => ("TABLE", &mut report.table),
                RaiseOption::Schema => ("SCHEMA", &mut report.schema),
            };
            if field.replace(text).is_some() {
                bail!(SYNTAX_ERROR, "RAISE option already specified: {name}");
            }
        }
        if let Some(written) = &condition {
            let code = condition_code(written)?;
            if code != SqlState::SUCCESSFUL_COMPLETION {
                report.code = code;
            }
        }
        report.message = message
            .or(condition)
            .unwrap_or_else(|| report.code.to_string());
        let Some(severity) = severity else {
            return Err(report);
        };
        session.notice(
            severity,
            report.with_context(self.context(session, self.location)),
        );
        Ok(())
    }

    fn format(&self, session: &mut dyn Host, format: &str, args: &[Expression]) -> Result<String> {
        let mut args = args.iter();
        let mut text = String::new();
        let mut characters = format.chars().peekable();
        while let Some(character) = characters.next() {
            if character != '%' || characters.next_if_eq(&'%').is_some() {
                text.push(character);
            } else if let Some(argument) = args.next() {
                text += self
                    .evaluate_text(session, argument)?
                    .as_deref()
                    .unwrap_or("<NULL>");
            }
        }
        Ok(text)
    }

    pub(super) fn reraise(&mut self) -> Error {
        let Some((error, location)) = self.handling.last() else {
            return outside_handler("RAISE without parameters");
        };
        self.location = *location;
        error.clone()
    }

    pub(super) fn assert(
        &self,
        session: &mut dyn Host,
        condition: &Expression,
        message: Option<&Expression>,
    ) -> Result<()> {
        if session.setting_text("plpgsql.check_asserts").as_deref() == Some("off")
            || self.holds(session, condition)?
        {
            return Ok(());
        }
        let message = message
            .map(|message| self.evaluate_text(session, message))
            .transpose()?
            .flatten();
        bail!(
            ASSERT_FAILURE,
            "{}",
            message.as_deref().unwrap_or("assertion failed")
        )
    }

    pub(super) fn diagnostics(
        &mut self,
        session: &mut dyn Host,
        stacked: bool,
        items: &[(Target, DiagnosticItem)],
    ) -> Result<()> {
        let handled = match self.handling.last() {
            Some((error, location)) => error
                .clone()
                .with_context(with_callers(session, self.context(session, *location))),
            None if stacked => return Err(outside_handler("GET STACKED DIAGNOSTICS")),
            None => Error::new(SqlState::SUCCESSFUL_COMPLETION, ""),
        };
        let text = |field: Option<&str>| (Value::from(field.unwrap_or_default()), Type::TEXT);
        for (target, item) in items {
            let (value, ty) = match item {
                DiagnosticItem::RowCount => (Value::Int(self.row_count as i64), Type::INT8),
                DiagnosticItem::RoutineOid => (
                    self.function.map_or(0, |function| function.oid).into(),
                    Type::OID,
                ),
                DiagnosticItem::Context => text(Some(&with_callers(
                    session,
                    self.context(session, self.location),
                ))),
                DiagnosticItem::ReturnedSqlState => text(Some(handled.code.code())),
                DiagnosticItem::MessageText => text(Some(&handled.message)),
                DiagnosticItem::ExceptionDetail => text(handled.detail.as_deref()),
                DiagnosticItem::ExceptionHint => text(handled.hint.as_deref()),
                DiagnosticItem::ExceptionContext => text(handled.context.as_deref()),
                DiagnosticItem::ColumnName => text(handled.column.as_deref()),
                DiagnosticItem::ConstraintName => text(handled.constraint.as_deref()),
                DiagnosticItem::DatatypeName => text(handled.data_type.as_deref()),
                DiagnosticItem::TableName => text(handled.table.as_deref()),
                DiagnosticItem::SchemaName => text(handled.schema.as_deref()),
            };
            self.assign(session, target, value, ty)?;
        }
        Ok(())
    }
}

fn outside_handler(statement: &str) -> Error {
    error!(
        STACKED_DIAGNOSTICS_ACCESSED_WITHOUT_ACTIVE_HANDLER,
        "{statement} cannot be used outside an exception handler"
    )
}
