//! Enums, composite types, range types and domains.

use crate::ast::{
    AlterTable, ColumnChange, ColumnDef, CreateDomain, CreateType, DomainChange, EnumChange,
    ObjectKind, QualifiedName, Statement, TableAction, TypeDefinition, TypeName,
};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn create_type(&mut self) -> Result<Statement> {
        self.expect("type")?;
        let name = self.qualified_name()?;
        if self.at("(") || self.at_statement_end() {
            return Ok(self.unsupported("CREATE TYPE of a base type"));
        }
        self.expect("as")?;
        let definition = if self.eat("enum") {
            TypeDefinition::Enum(self.tuple_or_empty(Self::string)?)
        } else if self.eat("range") {
            TypeDefinition::Range {
                subtype: self.range_subtype()?,
            }
        } else {
            TypeDefinition::Composite(self.tuple_or_empty(|p| {
                let (name, ty) = (p.name()?, p.type_name()?);
                Ok((crate::ast::TypedName { name, ty }, p.collation()?))
            })?)
        };
        Ok(Statement::CreateType(Box::new(CreateType {
            name,
            definition,
        })))
    }

    fn range_subtype(&mut self) -> Result<TypeName> {
        let attributes = self.tuple(|p| {
            let name = p.label()?;
            p.expect("=")?;
            Ok((name, p.type_name()?))
        })?;
        let subtype = attributes.into_iter().find(|(name, _)| name == "subtype");
        subtype
            .map(|(_, ty)| ty)
            .ok_or_else(|| self.error("type attribute \"subtype\" is required"))
    }

    pub(super) fn create_domain(&mut self) -> Result<Statement> {
        self.expect("domain")?;
        let name = self.qualified_name()?;
        self.eat("as");
        let ty = self.type_name()?;
        let (constraints, collation) = self.column_constraints("value")?;
        Ok(Statement::CreateDomain(Box::new(CreateDomain {
            name,
            ty,
            collation,
            constraints,
        })))
    }

    pub(super) fn alter_type(&mut self, name: QualifiedName) -> Result<Statement> {
        let change = if self.eat("add value") {
            EnumChange::AddValue {
                if_not_exists: self.if_not_exists()?,
                label: self.string()?,
                before: self.after("before", Self::string)?,
                after: self.after("after", Self::string)?,
            }
        } else if self.eat("rename value") {
            let from = self.string()?;
            self.expect("to")?;
            EnumChange::RenameValue {
                from,
                to: self.string()?,
            }
        } else if self.at("drop value") {
            return Err(self
                .error("dropping an enum value is not implemented")
                .with_code("0A000"));
        } else if self.at("set (") {
            return Ok(self.unsupported("ALTER TYPE of a base type"));
        } else {
            let actions = self.list(Self::attribute_action)?;
            return Ok(Statement::AlterTable(Box::new(AlterTable {
                kind: ObjectKind::Type,
                name,
                if_exists: false,
                only: false,
                actions,
            })));
        };
        Ok(Statement::AlterEnum { name, change })
    }

    fn attribute_action(&mut self) -> Result<TableAction> {
        if self.eat("drop attribute") {
            return self.drop_column();
        }
        let adding = self.expect_choice(&[("add attribute", true), ("alter attribute", false)])?;
        let position = self.position();
        let name = self.name()?;
        if !adding {
            self.expect_any(&["set data type", "type"])?;
        }
        let (ty, collation) = (self.type_name()?, self.collation()?);
        self.cascade();
        Ok(if adding {
            let column = ColumnDef {
                tuning: Vec::new(),
                name,
                ty,
                collation,
                constraints: Vec::new(),
                position,
            };
            TableAction::AddColumn {
                column,
                if_not_exists: false,
            }
        } else {
            TableAction::AlterColumn {
                name,
                change: ColumnChange::SetType {
                    ty,
                    collation,
                    using: None,
                },
            }
        })
    }

    pub(super) fn domain_change(&mut self) -> Result<DomainChange> {
        if self.eat("set default") {
            Ok(DomainChange::SetDefault(Some(self.sourced(Self::expr)?)))
        } else if self.eat("add") {
            self.domain_constraint().map(DomainChange::AddConstraint)
        } else if self.eat("drop constraint") {
            let (if_exists, name, _) = (self.eat("if exists"), self.name()?, self.cascade());
            Ok(DomainChange::DropConstraint { name, if_exists })
        } else if self.eat("validate constraint") {
            self.name().map(DomainChange::ValidateConstraint)
        } else {
            self.expect_choice(&[
                ("drop default", DomainChange::SetDefault(None)),
                ("set not null", DomainChange::SetNotNull(true)),
                ("drop not null", DomainChange::SetNotNull(false)),
            ])
        }
    }
}
