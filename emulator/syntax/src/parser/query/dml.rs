//! `INSERT`, `UPDATE`, `DELETE` and `MERGE`.

use crate::ast::{
    Alias, Assignment, ColumnTarget, ConflictAction, ConflictTarget, Delete, Expr, ExprKind,
    Insert, Merge, MergeAction, MergeClause, MergeMatch, OnConflict, Overriding, Select,
    SelectItem, Statement, TableRef, Update, With,
};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

impl Parser<'_> {
    /// A query or a data-changing statement.
    pub(in crate::parser) fn preparable(&mut self) -> Result<Statement> {
        let with = self.with()?;
        match self.peek().syntax() {
            "insert" => self.insert(with),
            "update" => self.update(with),
            "delete" => self.delete(with),
            "merge" => self.merge(with),
            _ => Ok(Statement::Query(Box::new(self.query_with(with)?))),
        }
    }

    fn insert(&mut self, with: Option<With>) -> Result<Statement> {
        self.expect("insert into")?;
        let name = self.qualified_name()?;
        let alias = self.after("as", Self::name)?.map(|name| Alias {
            name,
            columns: Vec::new(),
        });
        let columns = if self.at_subquery() {
            Vec::new()
        } else {
            self.optional_tuple(Self::column_target)?
        };
        let overriding = self.overriding()?;
        let defaults = columns.is_empty() && self.eat("default values");
        Ok(Statement::Insert(Box::new(Insert {
            with,
            table: TableRef {
                name,
                only: false,
                alias,
            },
            columns,
            overriding,
            source: (!defaults).then(|| self.query()).transpose()?,
            on_conflict: self.at("on").then(|| self.on_conflict()).transpose()?,
            returning: self.returning()?,
        })))
    }

    fn column_target(&mut self) -> Result<ColumnTarget> {
        let position = self.position();
        Ok(ColumnTarget {
            name: self.name()?,
            path: self.path()?,
            position,
        })
    }

    fn overriding(&mut self) -> Result<Option<Overriding>> {
        self.after("overriding", |p| {
            p.expect_choice(&[
                ("system value", Overriding::System),
                ("user value", Overriding::User),
            ])
        })
    }

    fn on_conflict(&mut self) -> Result<OnConflict> {
        let position = self.position();
        self.expect("on conflict")?;
        let target = if self.at("(") {
            Some(ConflictTarget::Keys {
                keys: self.tuple(Self::index_key)?,
                predicate: self.after("where", Self::expr)?,
            })
        } else {
            self.after("on constraint", Self::name)?
                .map(ConflictTarget::Constraint)
        };
        let action = match self.expect_choice(&[("do nothing", false), ("do update", true)])? {
            true => ConflictAction::Update {
                assignments: self.assignments()?,
                filter: self.after("where", Self::expr)?,
            },
            false => ConflictAction::Nothing,
        };
        Ok(OnConflict {
            target,
            action,
            position,
        })
    }

    fn returning(&mut self) -> Result<Vec<SelectItem>> {
        self.list_after("returning", Self::select_item)
    }

    /// `SET ...`
    fn assignments(&mut self) -> Result<Vec<Assignment>> {
        self.expect("set")?;
        let groups = self.list(|p| {
            if p.at("(") {
                return p.multiple_assignment();
            }
            let target = p.column_target()?;
            p.expect("=")?;
            Ok(vec![Assignment::Single {
                target,
                value: p.expr()?,
            }])
        })?;
        Ok(groups.into_iter().flatten().collect())
    }

    fn multiple_assignment(&mut self) -> Result<Vec<Assignment>> {
        let targets = self.tuple(Self::column_target)?;
        self.expect("=")?;
        let Expr { kind, position } = self.expr()?;
        let expands =
            |value: &Expr| matches!(value.kind, ExprKind::Star(_) | ExprKind::AllFields(_));
        match kind {
            ExprKind::Subquery(query) => Ok(vec![Assignment::Multiple { targets, query }]),
            ExprKind::Row(values) if values.iter().any(expands) => {
                let items = values
                    .into_iter()
                    .map(|expr| SelectItem { expr, alias: None })
                    .collect();
                let query = Box::new(
                    Select {
                        items,
                        ..Select::default()
                    }
                    .into(),
                );
                Ok(vec![Assignment::Multiple { targets, query }])
            }
            ExprKind::Row(values) if values.len() == targets.len() => Ok(targets
                .into_iter()
                .zip(values)
                .map(|(target, value)| Assignment::Single { target, value })
                .collect()),
            ExprKind::Row(_) => Err(SyntaxError::new(
                "number of columns does not match number of values",
                position,
            )),
            _ => Err(SyntaxError::new(
                "source for a multiple-column UPDATE item must be a sub-SELECT or ROW() expression",
                position,
            )
            .with_code("0A000")),
        }
    }

    fn target_table(&mut self) -> Result<TableRef> {
        let (name, only) = self.relation()?;
        let aliased = self.eat("as") || self.peek().is_name() && !self.at("set");
        let alias = aliased.then(|| self.name()).transpose()?.map(|name| Alias {
            name,
            columns: Vec::new(),
        });
        Ok(TableRef { name, only, alias })
    }

    fn target_filter(&mut self) -> Result<Option<Expr>> {
        self.after("where", |p| {
            let position = p.position();
            match p.after("current of", Self::name)? {
                Some(cursor) => Ok(Expr {
                    kind: ExprKind::CurrentOf(cursor),
                    position,
                }),
                None => p.expr(),
            }
        })
    }

    fn update(&mut self, with: Option<With>) -> Result<Statement> {
        self.expect("update")?;
        Ok(Statement::Update(Box::new(Update {
            with,
            table: self.target_table()?,
            assignments: self.assignments()?,
            from: self.list_after("from", Self::table_source)?,
            filter: self.target_filter()?,
            returning: self.returning()?,
        })))
    }

    fn delete(&mut self, with: Option<With>) -> Result<Statement> {
        self.expect("delete from")?;
        Ok(Statement::Delete(Box::new(Delete {
            with,
            table: self.target_table()?,
            using: self.list_after("using", Self::table_source)?,
            filter: self.target_filter()?,
            returning: self.returning()?,
        })))
    }

    fn merge(&mut self, with: Option<With>) -> Result<Statement> {
        self.expect("merge into")?;
        let table = self.target_table()?;
        self.expect("using")?;
        let source = self.table_source()?;
        self.expect("on")?;
        let on = self.expr()?;
        self.expect("when")?;
        let clauses = self.separated("when", Self::merge_clause)?;
        Ok(Statement::Merge(Box::new(Merge {
            with,
            table,
            source,
            on,
            clauses,
            returning: self.returning()?,
        })))
    }

    fn merge_clause(&mut self) -> Result<MergeClause> {
        let when = self.expect_choice(&[
            ("matched", MergeMatch::Matched),
            ("not matched by source", MergeMatch::NotMatchedBySource),
            ("not matched by target", MergeMatch::NotMatchedByTarget),
            ("not matched", MergeMatch::NotMatchedByTarget),
        ])?;
        let condition = self.after("and", Self::expr)?;
        self.expect("then")?;
        let action = if self.eat("do nothing") {
            MergeAction::Nothing
        } else if when == MergeMatch::NotMatchedByTarget {
            self.expect("insert")?;
            let columns = self.optional_tuple(Self::column_target)?;
            let overriding = self.overriding()?;
            let listed = self.expect_choice(&[("values", true), ("default values", false)])?;
            MergeAction::Insert {
                columns,
                overriding,
                values: listed.then(|| self.tuple(Self::expr)).transpose()?,
            }
        } else if self.eat("delete") {
            MergeAction::Delete
        } else {
            self.expect("update")?;
            MergeAction::Update(self.assignments()?)
        };
        Ok(MergeClause {
            when,
            condition,
            action,
        })
    }
}
