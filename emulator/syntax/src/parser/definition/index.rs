//! `CREATE INDEX` and index keys.

use crate::ast::{CreateIndex, Expr, ExprKind, IndexKey, Statement};
use crate::error::Result;
use crate::parser::Parser;

impl Parser<'_> {
    pub(super) fn create_index(&mut self) -> Result<Statement> {
        let unique = self.eat("unique");
        self.expect("index")?;
        let concurrently = self.eat("concurrently");
        let if_not_exists = self.if_not_exists()?;
        let name = (if_not_exists || !self.at("on"))
            .then(|| self.name())
            .transpose()?;
        self.expect("on")?;
        let (table, only) = self.relation()?;
        let mut index = CreateIndex {
            name,
            unique,
            concurrently,
            if_not_exists,
            table,
            only,
            method: self.after("using", Self::name)?,
            keys: self.tuple(Self::index_key)?,
            include: self.included_columns()?,
            nulls_not_distinct: self.nulls_not_distinct(),
            options: self.with_options()?,
            predicate: None,
        };
        self.after("tablespace", Self::tablespace)?;
        index.predicate = self.after("where", |p| p.sourced(Self::expr))?;
        Ok(Statement::CreateIndex(Box::new(index)))
    }

    pub(super) fn included_columns(&mut self) -> Result<Vec<String>> {
        Ok(self
            .after("include", |p| p.tuple(Self::name))?
            .unwrap_or_default())
    }

    pub(super) fn nulls_not_distinct(&mut self) -> bool {
        self.choice(&[("nulls not distinct", true), ("nulls distinct", false)]) == Some(true)
    }

    pub(in crate::parser) fn index_key(&mut self) -> Result<IndexKey> {
        let expr = if self.at("(") {
            self.condition()?
        } else {
            self.sourced(Self::column_or_call)?
        };
        let collation = self.collation()?;
        let (mut operator_class, mut class_options) = (None, Vec::new());
        if self.peek().is_name() && !self.at_any(&["nulls first", "nulls last"]) {
            operator_class = Some(self.qualified_name()?);
            if self.at("(") {
                class_options = self.options()?;
            }
        }
        Ok(IndexKey {
            expr,
            collation,
            operator_class,
            class_options,
            descending: self.descending(),
            nulls_first: self.nulls_first(),
        })
    }

    fn column_or_call(&mut self) -> Result<Expr> {
        let position = self.position();
        match self.plain_call()? {
            Some(call) => Ok(call),
            None => Ok(Expr {
                kind: ExprKind::Column(vec![self.name()?]),
                position,
            }),
        }
    }
}
