//! Finds each PL/pgSQL statement's rule, and holds the short ones.

use crate::ast::plpgsql::{DiagnosticItem, Step, StepKind};
use crate::error::Result;
use crate::parser::Parser;

const CURRENT_ITEMS: &[(&str, DiagnosticItem)] = &[
    ("row_count", DiagnosticItem::RowCount),
    ("pg_routine_oid", DiagnosticItem::RoutineOid),
];

const STACKED_ITEMS: &[(&str, DiagnosticItem)] = &[
    ("returned_sqlstate", DiagnosticItem::ReturnedSqlState),
    ("message_text", DiagnosticItem::MessageText),
    ("pg_exception_detail", DiagnosticItem::ExceptionDetail),
    ("pg_exception_hint", DiagnosticItem::ExceptionHint),
    ("pg_exception_context", DiagnosticItem::ExceptionContext),
    ("column_name", DiagnosticItem::ColumnName),
    ("constraint_name", DiagnosticItem::ConstraintName),
    ("pg_datatype_name", DiagnosticItem::DatatypeName),
    ("table_name", DiagnosticItem::TableName),
    ("schema_name", DiagnosticItem::SchemaName),
];

impl Parser<'_> {
    pub(super) fn steps(&mut self) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        while self.at_assignment()
            || !(self.at_end()
                || self.at_any(&["end", "else", "elsif", "elseif", "when", "exception"]))
        {
            steps.push(self.nested(Self::step)?);
        }
        Ok(steps)
    }

    fn at_assignment(&self) -> bool {
        matches!(self.peek_at(1).syntax(), ":=" | "=" | "." | "[") && self.at_variable()
    }

    fn step(&mut self) -> Result<Step> {
        let label = self.opening_label()?;
        let (mut line, position) = (self.line(), self.position());
        let kind = match self.peek().syntax() {
            "declare" | "begin" => {
                let block = self.block(label)?;
                line = block.line;
                StepKind::Block(Box::new(block))
            }
            "loop" | "while" | "for" | "foreach" => self.loop_step(label)?,
            _ if label.is_some() => return Err(self.unexpected()),
            _ => self.unlabelled_step()?,
        };
        self.expect(";")?;
        Ok(Step {
            kind,
            line,
            position,
        })
    }

    fn unlabelled_step(&mut self) -> Result<StepKind> {
        match self.peek().syntax() {
            _ if self.at_assignment() => self.assignment(),
            "if" => self.if_step(),
            "case" => self.case_step(),
            "exit" | "continue" => self.exit_step(),
            "return" => self.return_step(),
            "raise" => self.raise(),
            "assert" => self.assert(),
            "perform" => self.perform(),
            "execute" => self.dynamic_statement(),
            "get" => self.diagnostics(),
            "open" => self.open_step(),
            "fetch" | "move" => self.fetch_step(),
            "close" => self
                .expect("close")
                .and_then(|()| self.target())
                .map(StepKind::Close),
            "null" => self.expect("null").map(|()| StepKind::Null),
            "commit" | "rollback" => {
                let kind = if self.take() == "commit" {
                    StepKind::Commit
                } else {
                    StepKind::Rollback
                };
                self.chain();
                Ok(kind)
            }
            _ if self.at_variable() => self.static_statement(),
            _ => Err(self.unexpected()),
        }
    }

    fn assignment(&mut self) -> Result<StepKind> {
        let target = self.target()?;
        self.expect_any(&[":=", "="])?;
        Ok(StepKind::Assign {
            target,
            value: self.expression_until(&[";"])?,
        })
    }

    fn return_step(&mut self) -> Result<StepKind> {
        self.expect("return")?;
        if self.eat("query") {
            return self.row_source(";").map(StepKind::ReturnQuery);
        }
        let next = self.eat("next");
        let value = (!self.at(";"))
            .then(|| self.expression_until(&[";"]))
            .transpose()?;
        Ok(if next {
            StepKind::ReturnNext(value)
        } else {
            StepKind::Return(value)
        })
    }

    fn assert(&mut self) -> Result<StepKind> {
        self.expect("assert")?;
        Ok(StepKind::Assert {
            condition: self.expression_until(&[";", ","])?,
            message: self.after(",", |p| p.expression_until(&[";"]))?,
        })
    }

    fn diagnostics(&mut self) -> Result<StepKind> {
        let stacked = self.expect_choice(&[
            ("get diagnostics", false),
            ("get current diagnostics", false),
            ("get stacked diagnostics", true),
        ])?;
        let items = self.list(|p| {
            let target = p.target()?;
            p.expect_any(&["=", ":="])?;
            Ok((target, p.diagnostic_item(stacked)?))
        })?;
        Ok(StepKind::Diagnostics { stacked, items })
    }

    fn diagnostic_item(&mut self, stacked: bool) -> Result<DiagnosticItem> {
        let (allowed, others, area) = if stacked {
            (STACKED_ITEMS, CURRENT_ITEMS, "STACKED")
        } else {
            (CURRENT_ITEMS, STACKED_ITEMS, "CURRENT")
        };
        if let Some((name, _)) = others.iter().find(|(name, _)| self.at(name)) {
            let name = name.to_ascii_uppercase();
            return Err(self.error(format!(
                "diagnostics item {name} is not allowed in GET {area} DIAGNOSTICS"
            )));
        }
        if self.eat("pg_context") {
            return Ok(DiagnosticItem::Context);
        }
        self.choice(allowed)
            .ok_or_else(|| self.error_near("unrecognized GET DIAGNOSTICS item"))
    }
}
