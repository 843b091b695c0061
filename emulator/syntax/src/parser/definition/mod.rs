//! Statements that define, change and drop objects. This file starts `CREATE`.

mod access;
mod alter;
mod alter_table;
mod auxiliary;
mod constraint;
mod database;
mod function;
mod index;
mod object;
mod publication;
mod sequence;
mod table;
mod trigger;
mod user_type;
mod view;

use super::Parser;
use crate::ast::{Persistence, Statement};
use crate::error::{Result, SyntaxError};

fn redundant_option(position: u32) -> SyntaxError {
    SyntaxError::new("conflicting or redundant options", position)
}

/// Adds an option, unless one of its kind is there.
fn add_once<T>(options: &mut Vec<T>, option: T, position: u32) -> Result<()> {
    let kind = std::mem::discriminant(&option);
    if options.iter().any(|it| std::mem::discriminant(it) == kind) {
        return Err(redundant_option(position));
    }
    options.push(option);
    Ok(())
}

impl Parser<'_> {
    pub(super) fn create(&mut self) -> Result<Statement> {
        self.expect("create")?;
        let or_replace = self.after("or", |p| p.expect("replace"))?.is_some();
        if let Some(unsupported) = self.unsupported_kind("CREATE") {
            return Ok(unsupported);
        }
        let persistence = self.persistence();
        match self.peek().syntax() {
            "view" | "recursive" => self.create_view(or_replace, persistence),
            "table" | "materialized" if !or_replace => self.create_table(persistence),
            "sequence" if !or_replace => self.create_sequence(persistence),
            _ if persistence != Persistence::Permanent => Err(self.unexpected()),
            "function" | "procedure" => self.create_function(or_replace),
            "trigger" | "constraint" => self.create_trigger(or_replace),
            "rule" => self.create_rule(or_replace),
            "language" | "trusted" | "procedural" => Ok(self.unsupported("CREATE LANGUAGE")),
            "aggregate" => self.create_auxiliary(or_replace),
            _ if or_replace => Err(self.unexpected()),
            "operator" | "cast" | "collation" | "text" => self.create_auxiliary(false),
            "policy" => self.create_policy(),
            "index" | "unique" => self.create_index(),
            "type" => self.create_type(),
            "domain" => self.create_domain(),
            "schema" => self.create_schema(),
            "extension" => self.create_extension(),
            "publication" => self.create_publication(),
            "role" | "user" | "group" => self.create_role(),
            "event" => self.create_event_trigger(),
            "statistics" => self.create_statistics(),
            "database" => self.create_database(),
            _ => Err(self.unexpected()),
        }
    }

    pub(super) fn persistence(&mut self) -> Persistence {
        if self.eat_any(&[
            "temp",
            "temporary",
            "local temp",
            "local temporary",
            "global temp",
            "global temporary",
        ]) {
            Persistence::Temporary
        } else if self.eat("unlogged") {
            Persistence::Unlogged
        } else {
            Persistence::Permanent
        }
    }

    fn create_schema(&mut self) -> Result<Statement> {
        self.expect("schema")?;
        let if_not_exists = self.if_not_exists()?;
        let name = (!self.at("authorization"))
            .then(|| self.name())
            .transpose()?;
        let owner = self.after("authorization", Self::role)?;
        let mut elements = Vec::new();
        while self.at_any(&["create", "grant"]) {
            let position = self.position();
            if if_not_exists {
                let message = "CREATE SCHEMA IF NOT EXISTS cannot include schema elements";
                return Err(self.error(message).with_code("0A000"));
            }
            let word = self.peek_at(1).text.to_string();
            let element = self.statement()?;
            // Postgres runs them by kind, so that one may name another that comes later.
            let turn = match element {
                Statement::CreateSequence(_) => 0,
                Statement::CreateTable(_) => 1,
                Statement::CreateView(_) => 2,
                Statement::CreateIndex(_) => 3,
                Statement::CreateTrigger(_) => 4,
                Statement::Grant(_) => 5,
                _ => return Err(SyntaxError::near("syntax error", &word, position)),
            };
            elements.push((turn, element));
        }
        elements.sort_by_key(|(turn, _)| *turn);
        let elements = elements.into_iter().map(|(_, it)| it).collect();
        Ok(Statement::CreateSchema {
            name,
            if_not_exists,
            owner,
            elements,
        })
    }

    fn create_extension(&mut self) -> Result<Statement> {
        self.expect("extension")?;
        let if_not_exists = self.if_not_exists()?;
        let name = self.name()?;
        self.eat("with");
        let (mut schema, mut version, mut cascade) = (None, None, false);
        loop {
            let repeats = [
                ("schema", schema.is_some()),
                ("version", version.is_some()),
                ("cascade", cascade),
            ];
            if repeats
                .iter()
                .any(|(word, is_set)| *is_set && self.at(word))
            {
                return Err(redundant_option(self.position()));
            } else if self.eat("schema") {
                schema = Some(self.name()?);
            } else if self.eat("version") {
                version = Some(self.word_or_string()?);
            } else if self.eat("cascade") {
                cascade = true;
            } else {
                return Ok(Statement::CreateExtension {
                    name,
                    if_not_exists,
                    schema,
                    version,
                    cascade,
                });
            }
        }
    }

    fn create_statistics(&mut self) -> Result<Statement> {
        self.expect("statistics")?;
        self.if_not_exists()?;
        if self.peek().is_name() {
            self.qualified_name()?;
        }
        self.optional_tuple(Self::name)?;
        self.expect("on")?;
        let keys = self.list(Self::index_key)?;
        let columns = keys.iter().filter_map(|it| it.column().map(String::from));
        self.expect("from")?;
        Ok(Statement::Maintenance {
            index: None,
            tag: "CREATE STATISTICS",
            columns: vec![columns.collect()],
            relations: self.list(Self::qualified_name)?,
            mode: crate::ast::LockMode::ShareUpdateExclusive,
        })
    }
}
