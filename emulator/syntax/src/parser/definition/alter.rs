//! `ALTER`: the changes that most kinds of object share, and the way to each kind's own.

use crate::ast::{
    AlterObject, AlterTable, FunctionSignature, ObjectChange, ObjectKind, ObjectName,
    QualifiedName, Statement,
};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(in crate::parser) fn alter(&mut self) -> Result<Statement> {
        self.expect("alter")?;
        if self.eat("default privileges") {
            return self.default_privileges();
        }
        if let Some(statement) = self
            .on_statistics("ALTER STATISTICS")
            .or_else(|| self.unsupported_kind("ALTER"))
        {
            return Ok(statement);
        }
        let kind = self.object_kind()?;
        if kind == ObjectKind::Role && !self.peek_at(1).is("rename") {
            return self.alter_role();
        }
        if self.at("all in tablespace") {
            return Ok(self.unsupported("ALTER ALL IN TABLESPACE"));
        }
        let relation = matches!(
            kind,
            ObjectKind::Table
                | ObjectKind::View
                | ObjectKind::MaterializedView
                | ObjectKind::Index
                | ObjectKind::Sequence
        );
        let if_exists = (relation || kind == ObjectKind::Policy) && self.eat("if exists");
        let (name, only) = if kind == ObjectKind::Table {
            let (name, only) = self.relation()?;
            (ObjectName::Relation(name), only)
        } else {
            (self.object_name(kind)?, false)
        };
        if kind == ObjectKind::Cast || (kind == ObjectKind::Operator && self.at("rename")) {
            return Err(self.unexpected());
        }
        if let Some(change) = self.object_change()? {
            return Ok(Statement::AlterObject(Box::new(AlterObject {
                kind,
                name,
                if_exists,
                only,
                change,
            })));
        }
        match (kind, name) {
            (ObjectKind::Sequence, ObjectName::Relation(name)) => {
                self.alter_sequence(name, if_exists)
            }
            (_, ObjectName::Relation(name)) => {
                let actions = self.list(|p| p.table_action(kind))?;
                Ok(Statement::AlterTable(Box::new(AlterTable {
                    kind,
                    name,
                    if_exists,
                    only,
                    actions,
                })))
            }
            (ObjectKind::Domain, ObjectName::Type(ty)) => Ok(Statement::AlterDomain {
                name: ty.name,
                change: Box::new(self.domain_change()?),
            }),
            (_, ObjectName::Type(ty)) => self.alter_type(ty.name),
            (ObjectKind::Aggregate, _) => Err(self.unexpected()),
            (_, ObjectName::Auxiliary(name)) => self.alter_auxiliary(kind, *name),
            (_, ObjectName::Function(function)) => self.alter_function(kind, function),
            (ObjectKind::Policy, ObjectName::Member { parent, name }) => {
                self.alter_policy(parent, name)
            }
            (_, ObjectName::Global(name)) => self.alter_global(kind, name),
            (_, ObjectName::Member { .. }) => self.extension_dependency(),
        }
    }

    fn object_change(&mut self) -> Result<Option<ObjectChange>> {
        Ok(Some(if self.eat("rename to") {
            ObjectChange::Rename(self.name()?)
        } else if !self.peek_at(3).is(",") && self.eat("owner to") {
            ObjectChange::Owner(self.role()?)
        } else if self.eat("set schema") {
            ObjectChange::SetSchema(self.name()?)
        } else if self.eat("rename constraint") {
            let (from, to) = self.renaming()?;
            ObjectChange::RenameConstraint { from, to }
        } else if self.at("rename value") && !self.peek_at(2).is("to") {
            return Ok(None);
        } else if self.eat("rename") {
            if !self.peek_at(1).is("to") {
                self.eat_any(&["column", "attribute"]);
            }
            let (from, to) = self.renaming()?;
            self.cascade();
            ObjectChange::RenameColumn { from, to }
        } else {
            return Ok(None);
        }))
    }

    fn renaming(&mut self) -> Result<(String, String)> {
        let from = self.name()?;
        self.expect("to")?;
        Ok((from, self.name()?))
    }

    fn alter_sequence(&mut self, name: QualifiedName, if_exists: bool) -> Result<Statement> {
        if self.at_any(&["set logged", "set unlogged"]) {
            self.skip(1);
        }
        let options = self.sequence_options()?;
        if options.is_empty() {
            return Err(self.unexpected());
        }
        Ok(Statement::AlterSequence {
            name,
            if_exists,
            options,
        })
    }

    fn alter_function(
        &mut self,
        kind: ObjectKind,
        function: FunctionSignature,
    ) -> Result<Statement> {
        let mut options = Vec::new();
        while self.function_option(&mut options)? {}
        if self.at("support") {
            return Ok(self.unsupported("ALTER FUNCTION with SUPPORT"));
        }
        if options.is_empty() {
            return self.extension_dependency();
        }
        self.eat("restrict");
        Ok(Statement::AlterFunction {
            kind,
            function,
            options,
        })
    }

    fn extension_dependency(&mut self) -> Result<Statement> {
        self.expect_any(&["depends on extension", "no depends on extension"])?;
        Ok(self.unsupported("DEPENDS ON EXTENSION"))
    }

    fn alter_global(&mut self, kind: ObjectKind, name: String) -> Result<Statement> {
        Ok(match kind {
            ObjectKind::Publication => Statement::AlterPublication {
                name,
                change: self.publication_change()?,
            },
            ObjectKind::EventTrigger => Statement::AlterEventTrigger {
                name,
                mode: self.firing_mode()?,
            },
            ObjectKind::Extension if self.eat("update") => {
                Statement::UpdateExtension(name, self.after("to", Self::word_or_string)?)
            }
            ObjectKind::Database
                if self.at_any(&["set", "reset"]) && !self.at("set tablespace") =>
            {
                Statement::AlterSettings {
                    role: None,
                    database: Some(name),
                    setting: self.stored_setting()?,
                }
            }
            ObjectKind::Extension | ObjectKind::Database => {
                self.unsupported(&format!("this form of ALTER {}", kind.keyword()))
            }
            _ => return Err(self.unexpected()),
        })
    }
}
