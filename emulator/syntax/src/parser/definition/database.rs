//! `CREATE DATABASE` and `DROP DATABASE`.

use crate::ast::{NamedOption, Statement};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn create_database(&mut self) -> Result<Statement> {
        self.expect("database")?;
        let (name, mut options) = (self.name()?, Vec::new());
        self.eat("with");
        while self.peek().is_label() {
            let name = match self.eat("connection limit") {
                true => "connection limit".to_owned(),
                false => self.label()?,
            };
            self.eat("=");
            let value = (!self.eat("default"))
                .then(|| self.option_value())
                .transpose()?;
            options.push(NamedOption { name, value });
        }
        Ok(Statement::CreateDatabase { name, options })
    }

    /// What follows `DROP DATABASE`.
    pub(super) fn drop_database(&mut self) -> Result<Statement> {
        let (if_exists, name) = (self.eat("if exists"), self.name()?);
        let force = self.eat("with") || self.at("(");
        if force {
            self.tuple(|p| p.expect("force"))?;
        }
        Ok(Statement::DropDatabase {
            name,
            if_exists,
            force,
        })
    }
}
