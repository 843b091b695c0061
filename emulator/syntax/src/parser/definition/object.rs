//! Kinds and names of objects, with `DROP` and `COMMENT`, which take them all.

use crate::ast::{DropObjects, ObjectKind, ObjectName, Statement};
use crate::error::Result;
use crate::parser::Parser;
use crate::parser::statement::maintenance;

const KINDS: &[(&str, ObjectKind)] = &[
    ("table", ObjectKind::Table),
    ("policy", ObjectKind::Policy),
    ("function", ObjectKind::Function),
    ("trigger", ObjectKind::Trigger),
    ("view", ObjectKind::View),
    ("materialized view", ObjectKind::MaterializedView),
    ("index", ObjectKind::Index),
    ("sequence", ObjectKind::Sequence),
    ("type", ObjectKind::Type),
    ("domain", ObjectKind::Domain),
    ("procedure", ObjectKind::Procedure),
    ("routine", ObjectKind::Routine),
    ("schema", ObjectKind::Schema),
    ("extension", ObjectKind::Extension),
    ("publication", ObjectKind::Publication),
    ("role", ObjectKind::Role),
    ("user", ObjectKind::Role),
    ("group", ObjectKind::Role),
    ("database", ObjectKind::Database),
    ("language", ObjectKind::Language),
    ("procedural language", ObjectKind::Language),
    ("event trigger", ObjectKind::EventTrigger),
    ("rule", ObjectKind::Rule),
    ("aggregate", ObjectKind::Aggregate),
    ("operator", ObjectKind::Operator),
    ("cast", ObjectKind::Cast),
    ("collation", ObjectKind::Collation),
    ("text search configuration", ObjectKind::SearchConfiguration),
    ("text search dictionary", ObjectKind::SearchDictionary),
];

/// What Postgres can hold and the catalog cannot.
const UNSUPPORTED_KINDS: &[&str] = &[
    "access method",
    "conversion",
    "default conversion",
    "foreign data wrapper",
    "foreign server",
    "foreign table",
    "large object",
    "operator class",
    "operator family",
    "parameter",
    "server",
    "subscription",
    "system",
    "tablespace",
    "text search parser",
    "text search template",
    "transform",
    "user mapping",
];

impl Parser<'_> {
    pub(super) fn object_kind(&mut self) -> Result<ObjectKind> {
        self.expect_choice(KINDS)
    }

    pub(super) fn unsupported_kind(&mut self, verb: &str) -> Option<Statement> {
        let kind = UNSUPPORTED_KINDS.iter().find(|kind| self.at(kind))?;
        Some(self.unsupported(&format!("{verb} {}", kind.to_ascii_uppercase())))
    }

    pub(super) fn object_name(&mut self, kind: ObjectKind) -> Result<ObjectName> {
        use ObjectKind as Kind;
        Ok(match kind {
            Kind::Table | Kind::View | Kind::MaterializedView | Kind::Index | Kind::Sequence => {
                ObjectName::Relation(self.qualified_name()?)
            }
            Kind::Type | Kind::Domain => ObjectName::Type(self.type_name()?),
            Kind::Function | Kind::Procedure | Kind::Routine => {
                ObjectName::Function(self.function_signature()?)
            }
            Kind::Aggregate => ObjectName::Function(self.aggregate_signature()?),
            Kind::Operator
            | Kind::Cast
            | Kind::Collation
            | Kind::SearchConfiguration
            | Kind::SearchDictionary => ObjectName::Auxiliary(Box::new(self.auxiliary_name(kind)?)),
            Kind::Role => ObjectName::Global(self.unreserved_word()?),
            Kind::Schema
            | Kind::Extension
            | Kind::Publication
            | Kind::Database
            | Kind::Language
            | Kind::EventTrigger => ObjectName::Global(self.name()?),
            Kind::Column => {
                let (parent, name) = self.column_of_table()?;
                ObjectName::Member { parent, name }
            }
            Kind::Constraint
            | Kind::DomainConstraint
            | Kind::Trigger
            | Kind::Policy
            | Kind::Rule => {
                let name = self.name()?;
                self.expect(if kind == Kind::DomainConstraint {
                    "on domain"
                } else {
                    "on"
                })?;
                ObjectName::Member {
                    parent: self.qualified_name()?,
                    name,
                }
            }
        })
    }

    pub(in crate::parser) fn drop_statement(&mut self) -> Result<Statement> {
        self.expect("drop")?;
        if self.eat("owned by") {
            return Ok(Statement::DropOwned {
                roles: self.list(Self::role)?,
                cascade: self.cascade(),
            });
        }
        if let Some(statement) = self
            .on_statistics("DROP STATISTICS")
            .or_else(|| self.unsupported_kind("DROP"))
        {
            return Ok(statement);
        }
        let kind = self.object_kind()?;
        match kind {
            ObjectKind::Database => return self.drop_database(),
            ObjectKind::Language => return Ok(self.unsupported("DROP LANGUAGE")),
            _ => {}
        }
        Ok(Statement::Drop(Box::new(DropObjects {
            kind,
            concurrently: kind == ObjectKind::Index && self.eat("concurrently"),
            if_exists: self.eat("if exists"),
            names: self.list(|p| p.object_name(kind))?,
            cascade: self.cascade(),
        })))
    }

    /// Extended statistics only advise Postgres's planner, so none are kept.
    pub(super) fn on_statistics(&mut self, tag: &'static str) -> Option<Statement> {
        self.eat("statistics").then(|| {
            // Without them, a new name or owner cannot be checked. Dumps give each to `postgres`.
            while !self.at_statement_end() {
                if self.at_any(&["rename to", "set schema"])
                    || (self.at("owner to") && self.peek_at(2).text != "postgres")
                {
                    return self.unsupported("renaming, moving or giving away a statistics object");
                }
                self.skip(1);
            }
            maintenance(tag)
        })
    }

    pub(in crate::parser) fn reassign_owned(&mut self) -> Result<Statement> {
        self.expect("reassign owned by")?;
        let roles = self.list(Self::role)?;
        self.expect("to")?;
        Ok(Statement::ReassignOwned {
            roles,
            to: self.role()?,
        })
    }

    pub(in crate::parser) fn comment(&mut self) -> Result<Statement> {
        self.expect("comment on")?;
        if let Some(statement) = self
            .on_statistics("COMMENT")
            .or_else(|| self.unsupported_kind("COMMENT ON"))
        {
            return Ok(statement);
        }
        let kind = if self.eat("column") {
            ObjectKind::Column
        } else if self.eat("constraint") {
            let on_domain = self.peek_at(2).is("domain") && self.peek_at(3).is_name();
            if on_domain {
                ObjectKind::DomainConstraint
            } else {
                ObjectKind::Constraint
            }
        } else {
            self.object_kind()?
        };
        let name = Box::new(self.object_name(kind)?);
        self.expect("is")?;
        Ok(Statement::Comment {
            kind,
            name,
            text: self.string_or_null()?,
        })
    }
}
