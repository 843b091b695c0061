//! One `SELECT`, from its list to its `WINDOW` clause.

use std::mem;
use std::ops::Range;

use crate::ast::{
    CreateTableAs, Distinct, Expr, ExprKind, FromItem, GroupItem, Persistence, QualifiedName,
    Select, SelectItem, Sourced, Statement, TableRef,
};
use crate::error::{Result, SyntaxError};
use crate::keywords::label_needs_as;
use crate::parser::Parser;

/// The `INTO table` clause, which only the first `SELECT` of a whole statement may have.
pub enum SelectInto {
    Refused,
    /// Allowed in a `SELECT` at this depth of nesting.
    Allowed(usize),
    Found {
        name: QualifiedName,
        persistence: Persistence,
        span: Range<u32>,
    },
}

impl Parser<'_> {
    /// A query or a data-changing statement. `SELECT INTO` becomes `CREATE TABLE AS`.
    pub(in crate::parser) fn data_statement(&mut self) -> Result<Statement> {
        let start = self.position();
        self.select_into = SelectInto::Allowed(self.depth + crate::parser::NESTING_COST);
        let statement = self.preparable()?;
        match (
            mem::replace(&mut self.select_into, SelectInto::Refused),
            statement,
        ) {
            (
                SelectInto::Found {
                    name,
                    persistence,
                    span,
                },
                Statement::Query(query),
            ) => {
                let text = format!(
                    "{} {}",
                    &self.source[start as usize..span.start as usize],
                    self.text_since(span.end)
                );
                let query = Sourced { node: *query, text };
                Ok(Statement::CreateTableAs(Box::new(CreateTableAs {
                    name,
                    persistence,
                    query,
                    with_data: true,
                    ..CreateTableAs::default()
                })))
            }
            (SelectInto::Found { name, .. }, _) => Err(misplaced_into(name.position)),
            (_, statement) => Ok(statement),
        }
    }

    /// What follows the word `SELECT`.
    pub(in crate::parser) fn select(&mut self) -> Result<Select> {
        let mut select = Select::default();
        if !self.eat("distinct") {
            self.eat("all");
        } else if self.eat("on") {
            select.distinct = Distinct::On(self.tuple(Self::expr)?);
        } else {
            select.distinct = Distinct::Rows;
        }
        if select.distinct != Distinct::No || !self.at_select_list_end() {
            select.items = self.list(Self::select_item)?;
        }
        if self.at("into") {
            self.select_target()?;
        }
        select.from = self.list_after("from", Self::table_source)?;
        select.filter = self.after("where", Self::expr)?;
        if self.eat("group") {
            self.expect("by")?;
            select.group_distinct =
                self.choice(&[("distinct", true), ("all", false)]) == Some(true);
            select.group_by = self.list(Self::group_item)?;
        }
        select.having = self.after("having", Self::expr)?;
        select.windows = self.list_after("window", |p| {
            let name = p.name()?;
            p.expect("as")?;
            Ok((name, p.window()?))
        })?;
        Ok(select)
    }

    fn at_select_list_end(&self) -> bool {
        self.at_statement_end()
            || matches!(
                self.peek().syntax(),
                ")" | "from"
                    | "into"
                    | "where"
                    | "group"
                    | "having"
                    | "window"
                    | "union"
                    | "intersect"
                    | "except"
                    | "order"
                    | "limit"
                    | "offset"
                    | "fetch"
                    | "for"
                    | "on"
                    | "returning"
                    | "with"
            )
    }

    fn select_target(&mut self) -> Result<()> {
        let start = self.position();
        self.expect("into")?;
        let persistence = if self.peek_at(1).is_name() || self.peek_at(1).is("table") {
            self.persistence()
        } else {
            Persistence::Permanent
        };
        self.eat("table");
        let name = self.qualified_name()?;
        if !matches!(self.select_into, SelectInto::Allowed(depth) if depth == self.depth) {
            return Err(misplaced_into(name.position));
        }
        self.select_into = SelectInto::Found {
            name,
            persistence,
            span: start..self.previous_end(),
        };
        Ok(())
    }

    pub(super) fn select_item(&mut self) -> Result<SelectItem> {
        let position = self.position();
        if self.eat("*") {
            return Ok(all_columns(position));
        }
        let expr = self.expr()?;
        let labelled =
            self.eat("as") || self.peek().is_label() && !label_needs_as(self.peek().syntax());
        Ok(SelectItem {
            expr,
            alias: labelled.then(|| self.label()).transpose()?,
        })
    }

    fn group_item(&mut self) -> Result<GroupItem> {
        if self.eat("( )") {
            return Ok(GroupItem::Empty);
        }
        if self.eat("grouping sets") {
            return Ok(GroupItem::Sets(self.tuple(|p| p.nested(Self::group_item))?));
        }
        let group = match self.peek().syntax() {
            "rollup" if self.at_call() => GroupItem::Rollup,
            "cube" if self.at_call() => GroupItem::Cube,
            _ => return self.expr().map(GroupItem::Expr),
        };
        self.skip(1);
        self.tuple(Self::expr).map(group)
    }

    /// `TABLE name`
    pub(super) fn table_query(&mut self) -> Result<Select> {
        let items = vec![all_columns(self.position())];
        self.expect("table")?;
        let (name, only) = self.relation()?;
        Ok(Select {
            items,
            from: vec![FromItem::Table(TableRef {
                name,
                only,
                alias: None,
            })],
            ..Select::default()
        })
    }
}

fn all_columns(position: u32) -> SelectItem {
    SelectItem {
        expr: Expr {
            kind: ExprKind::Star(Vec::new()),
            position,
        },
        alias: None,
    }
}

fn misplaced_into(position: u32) -> SyntaxError {
    SyntaxError::new("SELECT ... INTO is not allowed here", position)
}
