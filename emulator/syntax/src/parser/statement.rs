//! Finds each statement's rule by its first word, and holds the maintenance commands.

use super::Parser;
use crate::ast::{LockMode, ParsedStatement, Reindex, ReindexScope, Statement};
use crate::error::Result;

const LOCK_MODES: &[(&str, LockMode)] = &[
    ("access share mode", LockMode::AccessShare),
    ("access exclusive mode", LockMode::AccessExclusive),
    ("row share mode", LockMode::RowShare),
    ("row exclusive mode", LockMode::RowExclusive),
    (
        "share update exclusive mode",
        LockMode::ShareUpdateExclusive,
    ),
    ("share row exclusive mode", LockMode::ShareRowExclusive),
    ("share mode", LockMode::Share),
    ("exclusive mode", LockMode::Exclusive),
];

impl Parser<'_> {
    pub fn statements(&mut self) -> Result<Vec<ParsedStatement>> {
        let mut statements = Vec::new();
        loop {
            if !self.at_statement_end() {
                let start = self.position() as usize;
                let statement = self.statement()?;
                statements.push(ParsedStatement {
                    statement,
                    span: start..self.previous_end() as usize,
                });
            }
            if !self.eat(";") {
                return Ok(statements);
            }
        }
    }

    pub(super) fn statement(&mut self) -> Result<Statement> {
        let rule: fn(&mut Self) -> Result<Statement> = match self.peek().syntax() {
            "create" => Self::create,
            "alter" => Self::alter,
            "drop" => Self::drop_statement,
            "grant" | "revoke" => Self::grant,
            "comment" => Self::comment,
            "reassign" => Self::reassign_owned,
            "begin" | "start" | "commit" | "end" | "rollback" | "abort" | "savepoint"
            | "release" => Self::transaction,
            "set" => Self::set,
            "reset" => |p| {
                Ok(p.reset_clause()?
                    .map_or(Statement::ResetAll, Statement::Set))
            },
            "show" => Self::show,
            "discard" => Self::discard,
            "copy" => Self::copy,
            "do" => Self::do_block,
            "call" => Self::call_statement,
            "prepare" => Self::prepare,
            "execute" => Self::execute,
            "deallocate" => Self::deallocate,
            "declare" => Self::declare_cursor,
            "fetch" | "move" => Self::fetch,
            "close" => Self::close,
            "listen" | "unlisten" | "notify" => Self::notification,
            "explain" => Self::explain,
            "truncate" => Self::truncate,
            "refresh" => Self::refresh,
            "lock" => Self::lock,
            "vacuum" | "analyze" | "analyse" => Self::vacuum,
            "reindex" => Self::reindex,
            "cluster" => Self::cluster,
            "checkpoint" => |p| p.expect("checkpoint").map(|()| maintenance("CHECKPOINT")),
            "load" => |p| Ok(p.unsupported("LOAD")),
            "import" => |p| Ok(p.unsupported("IMPORT FOREIGN SCHEMA")),
            "security" => |p| Ok(p.unsupported("SECURITY LABEL")),
            _ => Self::data_statement,
        };
        self.nested(rule)
    }

    /// Passes over the rest of a statement that the engine does not run.
    pub(super) fn unsupported(&mut self, feature: &str) -> Statement {
        self.skip_statement();
        Statement::Unsupported(feature.to_owned())
    }

    fn truncate(&mut self) -> Result<Statement> {
        self.expect_any(&["truncate table", "truncate"])?;
        let named = self.list(Self::relation)?;
        Ok(Statement::Truncate {
            only: (named.iter().filter(|it| it.1).map(|it| it.0.clone())).collect(),
            tables: named.into_iter().map(|it| it.0).collect(),
            restart_identity: self
                .choice(&[("restart identity", true), ("continue identity", false)])
                == Some(true),
            cascade: self.cascade(),
        })
    }

    fn refresh(&mut self) -> Result<Statement> {
        self.expect("refresh materialized view")?;
        let concurrently = self.eat("concurrently");
        Ok(Statement::RefreshMaterializedView {
            name: self.qualified_name()?,
            concurrently,
            with_data: self.with_data(),
        })
    }

    fn lock(&mut self) -> Result<Statement> {
        self.expect_any(&["lock table", "lock"])?;
        let tables = self.list(Self::relation)?;
        let mode = self.after("in", |p| p.expect_choice(LOCK_MODES))?;
        Ok(Statement::Lock {
            tables,
            mode: mode.unwrap_or(LockMode::AccessExclusive),
            nowait: self.eat("nowait"),
        })
    }

    /// Gives whether `FULL` is among them.
    fn skip_maintenance_options(&mut self, flags: &[&str]) -> Result<bool> {
        let mut is_full = self.at("full");
        if self.at("(") {
            is_full = self.spaced_options()?.iter().any(|it| it.name == "full");
        }
        while self.eat_any(flags) {}
        Ok(is_full)
    }

    fn vacuum(&mut self) -> Result<Statement> {
        let tag = if self.take() == "vacuum" {
            "VACUUM"
        } else {
            "ANALYZE"
        };
        let flags = ["full", "freeze", "verbose", "analyze", "analyse"];
        let mode = match self.skip_maintenance_options(&flags)? {
            true => LockMode::AccessExclusive,
            false => LockMode::ShareUpdateExclusive,
        };
        if self.at_statement_end() {
            return Ok(maintenance(tag));
        }
        let named = self.list(|p| Ok((p.qualified_name()?, p.optional_tuple(Self::name)?)))?;
        let (relations, columns) = named.into_iter().unzip();
        Ok(Statement::Maintenance {
            tag,
            columns,
            index: None,
            relations,
            mode,
        })
    }

    fn reindex(&mut self) -> Result<Statement> {
        self.expect("reindex")?;
        let options = self.at("(").then(|| self.spaced_options()).transpose()?;
        let is_on = |it: &crate::ast::NamedOption| {
            !matches!(it.value.as_deref(), Some("false" | "off" | "0"))
        };
        let word =
            self.take_if(self.at_any(&["index", "table", "schema", "database", "system"]))?;
        let concurrently = self.eat("concurrently")
            || options
                .iter()
                .flatten()
                .any(|it| it.name == "concurrently" && is_on(it));
        let database = |p: &mut Self| (!p.at_statement_end()).then(|| p.name()).transpose();
        let scope = match word.as_str() {
            "index" => ReindexScope::Index(self.qualified_name()?),
            "table" => ReindexScope::Table(self.qualified_name()?),
            "schema" => ReindexScope::Schema(self.name()?),
            "database" => ReindexScope::Database(database(self)?),
            _ => ReindexScope::System(database(self)?),
        };
        Ok(Statement::Reindex(Reindex {
            scope,
            concurrently,
        }))
    }

    fn cluster(&mut self) -> Result<Statement> {
        self.expect("cluster")?;
        self.skip_maintenance_options(&["verbose"])?;
        if self.at_statement_end() {
            return Ok(maintenance("CLUSTER"));
        }
        let first = self.qualified_name()?;
        let (table, index) = match self.after("on", Self::qualified_name)? {
            Some(table) => (table, Some(first.name)),
            None => (first, self.after("using", Self::name)?),
        };
        Ok(Statement::Maintenance {
            tag: "CLUSTER",
            columns: Vec::new(),
            index,
            relations: vec![table],
            mode: LockMode::AccessExclusive,
        })
    }
}

pub(super) fn maintenance(tag: &'static str) -> Statement {
    Statement::Maintenance {
        tag,
        index: None,
        relations: Vec::new(),
        columns: Vec::new(),
        mode: LockMode::AccessShare,
    }
}
