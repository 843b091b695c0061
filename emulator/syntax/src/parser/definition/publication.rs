//! Publications.

use crate::ast::{CreatePublication, PublicationChange, PublicationObject, Statement};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn create_publication(&mut self) -> Result<Statement> {
        self.expect("publication")?;
        Ok(Statement::CreatePublication(Box::new(CreatePublication {
            name: self.name()?,
            all_tables: self.eat("for all tables"),
            objects: self
                .after("for", Self::publication_objects)?
                .unwrap_or_default(),
            options: self.with_options()?,
        })))
    }

    pub(super) fn publication_change(&mut self) -> Result<PublicationChange> {
        let change = match self.peek().syntax() {
            "add" => PublicationChange::Add,
            "set" => PublicationChange::Set,
            "drop" => PublicationChange::Drop,
            _ => return Err(self.unexpected()),
        };
        if self.take() == "set" && self.at("(") {
            return self.options().map(PublicationChange::Options);
        }
        self.publication_objects().map(change)
    }

    /// An entry without `TABLE` or `TABLES IN SCHEMA` is of the same kind as the one before it.
    fn publication_objects(&mut self) -> Result<Vec<PublicationObject>> {
        let mut schemas = None;
        self.list(|p| {
            schemas = p
                .choice(&[("table", false), ("tables in schema", true)])
                .or(schemas);
            match schemas {
                None => Err(p.error("invalid publication object list")),
                Some(true) if p.eat("current_schema") => Ok(PublicationObject::Schema(None)),
                Some(true) => Ok(PublicationObject::Schema(Some(p.name()?))),
                Some(false) => Ok(PublicationObject::Table {
                    name: p.relation_name()?,
                    columns: p.optional_tuple(Self::name)?,
                    filter: p.after("where", Self::condition)?,
                }),
            }
        })
    }
}
