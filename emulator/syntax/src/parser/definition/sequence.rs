//! Sequences and their options.

use crate::ast::{CreateSequence, Persistence, SequenceOption, Statement};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn create_sequence(&mut self, persistence: Persistence) -> Result<Statement> {
        self.expect("sequence")?;
        Ok(Statement::CreateSequence(Box::new(CreateSequence {
            if_not_exists: self.if_not_exists()?,
            name: self.qualified_name()?,
            persistence,
            options: self.sequence_options()?,
        })))
    }

    pub(super) fn sequence_options(&mut self) -> Result<Vec<SequenceOption>> {
        let mut options = Vec::new();
        loop {
            let position = self.position();
            match self.sequence_option()? {
                Some(option) => super::add_once(&mut options, option, position)?,
                None => return Ok(options),
            }
        }
    }

    pub(super) fn sequence_option(&mut self) -> Result<Option<SequenceOption>> {
        Ok(Some(if self.eat("as") {
            SequenceOption::As(self.type_name()?)
        } else if self.eat_any(&["increment by", "increment"]) {
            SequenceOption::Increment(self.integer()?)
        } else if self.eat_any(&["start with", "start"]) {
            SequenceOption::Start(self.integer()?)
        } else if self.eat("restart") {
            SequenceOption::Restart(
                (self.eat("with") || self.at_number())
                    .then(|| self.integer())
                    .transpose()?,
            )
        } else if self.eat("minvalue") {
            SequenceOption::MinValue(Some(self.integer()?))
        } else if self.eat("maxvalue") {
            SequenceOption::MaxValue(Some(self.integer()?))
        } else if self.eat("cache") {
            SequenceOption::Cache(self.integer()?)
        } else if self.eat("owned by") {
            SequenceOption::OwnedBy(
                (!self.eat("none"))
                    .then(|| self.column_of_table())
                    .transpose()?,
            )
        } else if self.eat("sequence name") {
            SequenceOption::SequenceName(self.qualified_name()?)
        } else {
            return Ok(self.choice(&[
                ("no minvalue", SequenceOption::MinValue(None)),
                ("no maxvalue", SequenceOption::MaxValue(None)),
                ("no cycle", SequenceOption::Cycle(false)),
                ("cycle", SequenceOption::Cycle(true)),
                ("logged", SequenceOption::Logged(true)),
                ("unlogged", SequenceOption::Logged(false)),
            ]));
        }))
    }
}
