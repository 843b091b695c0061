//! Constraints of columns, tables and domains.

use crate::ast::{
    Constraint, ConstraintKind, Exclusion, Expr, ForeignKey, Identity, KeyConstraint, NamedOption,
    QualifiedName, ReferentialAction, Sourced,
};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

/// The words after a constraint, in any order.
#[derive(Default)]
pub(super) struct Attributes {
    pub deferrable: bool,
    pub initially_deferred: bool,
    pub not_valid: bool,
    no_inherit: bool,
}

impl Parser<'_> {
    /// A column's constraints, and the collation that may stand among them.
    pub(super) fn column_constraints(
        &mut self,
        column: &str,
    ) -> Result<(Vec<Constraint>, Option<QualifiedName>)> {
        let (mut constraints, mut collation) = (Vec::new(), None);
        loop {
            if collation.is_some() && self.at("collate") {
                return Err(self.error("multiple COLLATE clauses not allowed"));
            }
            if let Some(written) = self.collation()? {
                collation = Some(written);
                continue;
            }
            if !matches!(
                self.peek().syntax(),
                "constraint"
                    | "not"
                    | "null"
                    | "default"
                    | "primary"
                    | "unique"
                    | "references"
                    | "check"
                    | "generated"
            ) {
                return Ok((constraints, collation));
            }
            let constraint = self.constraint(|p| p.column_constraint_kind(column))?;
            if constraint.not_valid {
                return Err(SyntaxError::near(
                    "syntax error",
                    "VALID",
                    constraint.position,
                ));
            }
            constraints.push(constraint);
        }
    }

    pub(super) fn at_table_constraint(&self) -> bool {
        self.at_any(&[
            "constraint",
            "primary",
            "unique",
            "foreign",
            "check",
            "exclude using",
            "exclude (",
        ])
    }

    pub(super) fn table_constraint(&mut self) -> Result<Constraint> {
        self.constraint(Self::table_constraint_kind)
    }

    pub(super) fn domain_constraint(&mut self) -> Result<Constraint> {
        self.constraint(|p| {
            if p.eat("not null") {
                Ok(ConstraintKind::NotNull)
            } else {
                p.check()
            }
        })
    }

    fn constraint(
        &mut self,
        kind: impl FnOnce(&mut Self) -> Result<ConstraintKind>,
    ) -> Result<Constraint> {
        let position = self.position();
        let name = self.after("constraint", Self::name)?;
        let mut kind = kind(self)?;
        let attributes_position = self.position();
        let Attributes {
            deferrable,
            initially_deferred,
            not_valid,
            no_inherit,
        } = self.constraint_attributes()?;
        let cannot_be = |what: &str, marking: &str| {
            Err(SyntaxError::new(
                format!("{what} constraints cannot be marked {marking}"),
                attributes_position,
            )
            .with_code("0A000"))
        };
        match &mut kind {
            ConstraintKind::ForeignKey(_) => {}
            ConstraintKind::Check { .. } if deferrable => return cannot_be("CHECK", "DEFERRABLE"),
            ConstraintKind::Check {
                no_inherit: marked, ..
            } => *marked = no_inherit,
            ConstraintKind::PrimaryKey(_) if not_valid => {
                return cannot_be("PRIMARY KEY", "NOT VALID");
            }
            ConstraintKind::Unique(_) if not_valid => return cannot_be("UNIQUE", "NOT VALID"),
            ConstraintKind::Exclude(_) if not_valid => return cannot_be("EXCLUDE", "NOT VALID"),
            ConstraintKind::PrimaryKey(_)
            | ConstraintKind::Unique(_)
            | ConstraintKind::Exclude(_) => {}
            _ if deferrable => {
                return Err(SyntaxError::new(
                    "misplaced DEFERRABLE clause",
                    attributes_position,
                ));
            }
            _ => {}
        }
        Ok(Constraint {
            name,
            kind,
            deferrable,
            initially_deferred,
            not_valid,
            position,
        })
    }

    pub(super) fn constraint_attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        let mut deferrable = None;
        loop {
            let position = self.position();
            if let Some(stated) = self.choice(&[("deferrable", true), ("not deferrable", false)]) {
                if deferrable.replace(stated) == Some(!stated) {
                    return Err(SyntaxError::new(
                        "conflicting constraint properties",
                        position,
                    ));
                }
            } else if self.eat("initially") {
                attributes.initially_deferred =
                    self.expect_choice(&[("deferred", true), ("immediate", false)])?;
            } else if self.eat("not valid") {
                attributes.not_valid = true;
            } else if self.eat("no inherit") {
                attributes.no_inherit = true;
            } else {
                attributes.deferrable = deferrable.unwrap_or(attributes.initially_deferred);
                return Ok(attributes);
            }
            if attributes.initially_deferred && deferrable == Some(false) {
                return Err(SyntaxError::new(
                    "constraint declared INITIALLY DEFERRED must be DEFERRABLE",
                    position,
                ));
            }
        }
    }

    fn column_constraint_kind(&mut self, column: &str) -> Result<ConstraintKind> {
        let columns = || vec![column.to_owned()];
        match self.peek().syntax() {
            "default" => {
                self.skip(1);
                self.sourced(Self::restricted_expr)
                    .map(ConstraintKind::Default)
            }
            "primary" | "unique" => self.key_constraint(Some(columns())),
            "references" => self.references(columns()),
            "check" => self.check(),
            "generated" if self.at("generated always as (") => {
                self.skip(3);
                let expr = self.condition()?;
                self.expect("stored")?;
                Ok(ConstraintKind::Generated(expr))
            }
            "generated" => self.identity().map(ConstraintKind::Identity),
            _ => self.expect_choice(&[
                ("not null", ConstraintKind::NotNull),
                ("null", ConstraintKind::Null),
            ]),
        }
    }

    fn table_constraint_kind(&mut self) -> Result<ConstraintKind> {
        match self.peek().syntax() {
            "primary" | "unique" => self.key_constraint(None),
            "foreign" => {
                self.expect("foreign key")?;
                let columns = self.tuple(Self::name)?;
                self.references(columns)
            }
            "exclude" => self.exclusion(),
            _ => self.check(),
        }
    }

    /// `(expression)`, with the text inside the parentheses.
    pub(super) fn condition(&mut self) -> Result<Sourced<Expr>> {
        self.parenthesized(|p| p.sourced(Self::expr))
    }

    fn check(&mut self) -> Result<ConstraintKind> {
        self.expect("check")?;
        Ok(ConstraintKind::Check {
            expr: self.condition()?,
            no_inherit: false,
        })
    }

    pub(super) fn identity(&mut self) -> Result<Identity> {
        let always = self.generated_always()?;
        self.expect("as identity")?;
        let options = self
            .at("(")
            .then(|| self.parenthesized(Self::sequence_options))
            .transpose()?;
        Ok(Identity {
            always,
            options: options.unwrap_or_default(),
        })
    }

    pub(super) fn generated_always(&mut self) -> Result<bool> {
        self.expect_choice(&[("generated always", true), ("generated by default", false)])
    }

    /// `own_column` is given for a constraint that is written on a column.
    fn key_constraint(&mut self, own_column: Option<Vec<String>>) -> Result<ConstraintKind> {
        let primary = self.expect_choice(&[("primary key", true), ("unique", false)])?;
        let mut key = KeyConstraint {
            nulls_not_distinct: !primary && self.nulls_not_distinct(),
            ..KeyConstraint::default()
        };
        if let Some(columns) = own_column {
            key.columns = columns;
        } else if self.eat("using index") {
            key.using_index = Some(self.name()?);
        } else {
            key.columns = self.tuple(Self::name)?;
            key.include = self.included_columns()?;
        }
        key.options = self.index_storage()?;
        Ok(if primary {
            ConstraintKind::PrimaryKey(key)
        } else {
            ConstraintKind::Unique(key)
        })
    }

    fn index_storage(&mut self) -> Result<Vec<NamedOption>> {
        let options = self.with_options()?;
        self.after("using index tablespace", Self::tablespace)?;
        Ok(options)
    }

    fn exclusion(&mut self) -> Result<ConstraintKind> {
        self.expect("exclude")?;
        let method = self.after("using", Self::name)?;
        let elements = self.tuple(|p| {
            let key = p.index_key()?;
            p.expect("with")?;
            Ok((key, p.operator()?))
        })?;
        let include = self.included_columns()?;
        let options = self.index_storage()?;
        let predicate = self.after("where", Self::condition)?;
        Ok(ConstraintKind::Exclude(Box::new(Exclusion {
            method,
            elements,
            include,
            options,
            predicate,
        })))
    }

    fn references(&mut self, columns: Vec<String>) -> Result<ConstraintKind> {
        self.expect("references")?;
        let mut key = ForeignKey {
            columns,
            table: self.qualified_name()?,
            referenced_columns: self.optional_tuple(Self::name)?,
            ..ForeignKey::default()
        };
        if self.at("match partial") {
            return Err(self
                .error("MATCH PARTIAL not yet implemented")
                .with_code("0A000"));
        }
        key.match_full =
            self.choice(&[("match full", true), ("match simple", false)]) == Some(true);
        let mut events = vec![("delete", true), ("update", false)];
        while !events.is_empty() && self.eat("on") {
            let on_delete = self.expect_choice(&events)?;
            events.retain(|it| it.1 != on_delete);
            let action = self.expect_choice(&[
                ("cascade", ReferentialAction::Cascade),
                ("set null", ReferentialAction::SetNull),
                ("set default", ReferentialAction::SetDefault),
                ("restrict", ReferentialAction::Restrict),
                ("no action", ReferentialAction::NoAction),
            ])?;
            if !on_delete {
                if self.at("(")
                    && matches!(
                        action,
                        ReferentialAction::SetNull | ReferentialAction::SetDefault
                    )
                {
                    let word = if action == ReferentialAction::SetNull {
                        "NULL"
                    } else {
                        "DEFAULT"
                    };
                    return Err(self
                        .error(format!(
                            "a column list with SET {word} is only supported for ON DELETE actions"
                        ))
                        .with_code("0A000"));
                }
                key.on_update = action;
                continue;
            }
            key.on_delete = action;
            if matches!(
                action,
                ReferentialAction::SetNull | ReferentialAction::SetDefault
            ) {
                key.on_delete_columns = self.optional_tuple(Self::name)?;
            }
        }
        Ok(ConstraintKind::ForeignKey(key))
    }
}
