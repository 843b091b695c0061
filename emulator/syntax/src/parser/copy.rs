//! `COPY`, with its options in the current and the old syntax.

use super::Parser;
use crate::ast::{CopySource, CopyStatement, NamedOption, Statement};
use crate::error::Result;

impl Parser<'_> {
    pub(super) fn copy(&mut self) -> Result<Statement> {
        self.expect("copy")?;
        let source = if self.at("(") {
            CopySource::Statement(self.parenthesized(Self::preparable)?)
        } else {
            CopySource::Table {
                name: self.qualified_name()?,
                columns: self.optional_tuple(Self::name)?,
            }
        };
        let from = matches!(source, CopySource::Table { .. }) && self.eat("from");
        if !from {
            self.expect("to")?;
        }
        self.eat("program");
        let file = (!self.eat_any(&["stdin", "stdout"]))
            .then(|| self.string())
            .transpose()?;
        self.eat("with");
        let options = if self.at("(") {
            self.spaced_options()?
        } else {
            self.old_copy_options()?
        };
        let filter = self.after("where", Self::expr)?;
        Ok(Statement::Copy(Box::new(CopyStatement {
            source,
            from,
            file,
            options,
            filter,
        })))
    }

    fn old_copy_options(&mut self) -> Result<Vec<NamedOption>> {
        let forced = [
            ("force quote", "force_quote"),
            ("force not null", "force_not_null"),
            ("force null", "force_null"),
        ];
        let mut options = Vec::new();
        loop {
            let (name, value) = if self.at_any(&["binary", "csv"]) {
                ("format".into(), Some(self.take()))
            } else if self.at_any(&["header", "freeze"]) {
                (self.take(), None)
            } else if self.at_any(&["delimiter", "null", "quote", "escape", "encoding"]) {
                let name = self.take();
                self.eat("as");
                (name, Some(self.string()?))
            } else if let Some(name) = self.choice(&forced) {
                let columns = if self.at("*") {
                    self.take()
                } else {
                    self.list(Self::name)?.join(",")
                };
                (name.into(), Some(columns))
            } else {
                return Ok(options);
            };
            options.push(NamedOption { name, value });
        }
    }
}
