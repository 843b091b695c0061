//! A connection's `edges`, `pageInfo`, `totalCount` and `aggregate`.
//!
//! It is one row of aggregates over the page's rows. What looks past the page is a subquery:
//!
//! ```sql
//! select jsonb_build_object(
//!   'edges', jsonb_agg(jsonb_build_object('node', ...) order by t1.id),
//!   'totalCount', (select count(*) from unit t1 where t1.floor = $1)
//! ) from (select ... from unit t1 where t1.floor = $1 order by t1.id limit 30) t1
//! ```

use emulator_syntax::ast::{Expr, ExprKind, IsTest, Query, Subscript};
use emulator_syntax::build as sql;

use super::Builder;
use super::filter::is_null;
use super::json::{self, Members};
use super::page::Page;
use crate::failure::{Result, refuse};
use crate::request::Selected;
use crate::schema::{NamedType, Source};

impl<'s, 'd, 'q> Builder<'s, 'd, 'q> {
    pub(super) fn connection(
        &mut self,
        page: &Page,
        ty: &'s NamedType,
        parent: &Selected<'d, 'q>,
    ) -> Result<Expr> {
        let members = self.members(parent, ty, |this, selected| {
            let inner = match ty.field(selected.name) {
                Some(field) => this.schema.named(&field.ty),
                None if selected.name == "aggregate" => {
                    refuse!("enable the aggregate directive to use aggregates")
                }
                None => refuse!("unknown field in connection"),
            };
            match selected.name {
                "edges" => this.edges(page, inner, selected),
                "pageInfo" => this.page_info(page, inner, selected),
                "aggregate" => this.aggregate(page, inner, selected),
                _ => this.over_all(page, sql::count_rows()),
            }
        })?;
        let rows = Query {
            order_by: page.order(page.is_backward),
            limit: Some(json::integer(page.limit)),
            offset: Some(json::integer(page.offset)),
            ..self.remaining(page, &super::readable_names(page.table))?
        };
        let rows = sql::subquery(rows, &page.alias, false);
        Ok(json::scalar(json::summary(
            json::object(members),
            rows,
            None,
        )))
    }

    /// An aggregate over all the rows that the filter admits, on this page or not.
    pub(super) fn over_all(&self, page: &Page, value: Expr) -> Result<Expr> {
        let (from, conditions) = self.matching(page)?;
        Ok(json::scalar(json::summary(
            value,
            from,
            sql::all(conditions),
        )))
    }

    fn edges(&mut self, page: &Page, ty: &'s NamedType, parent: &Selected<'d, 'q>) -> Result<Expr> {
        let members = self.members(parent, ty, |this, selected| match ty.field(selected.name) {
            Some(field) if selected.name == "node" => this.listed_row(field, selected, &page.alias),
            Some(_) => Ok(page.cursor()),
            None => refuse!("unknown field in edge"),
        })?;
        // The key that a view declares may be null.
        let key = page.table.key.first();
        let has_key = key.map(|it| is_null(sql::column(&page.alias, &it.name), true));
        Ok(json::array(
            json::object(members),
            page.order(false),
            has_key,
        ))
    }

    fn page_info(
        &mut self,
        page: &Page,
        ty: &NamedType,
        parent: &Selected<'d, 'q>,
    ) -> Result<Expr> {
        let first_cursor = |reversed| {
            let cursors = json::aggregate("array_agg", page.cursor(), page.order(reversed), None);
            Ok(Expr::from(ExprKind::Subscript {
                base: cursors.into(),
                subscripts: vec![Subscript::Index(json::integer(1))],
            }))
        };
        let members = self.members(parent, ty, |this, selected| {
            match (selected.name, page.is_backward) {
                ("startCursor", _) => first_cursor(false),
                ("endCursor", _) => first_cursor(true),
                ("hasNextPage", false) | ("hasPreviousPage", true) => this.has_rows_ahead(page),
                ("hasNextPage", true) | ("hasPreviousPage", false) => this.has_rows_behind(page),
                _ => refuse!("unknown field in pageInfo"),
            }
        })?;
        Ok(json::object(members))
    }

    fn has_rows_ahead(&self, page: &Page) -> Result<Expr> {
        let ahead = Query {
            offset: Some(json::integer(page.offset.saturating_add(page.limit))),
            ..self.remaining(page, &[])?
        };
        Ok(ExprKind::Exists(ahead.into()).into())
    }

    /// Whether the page has rows, and the very first row is not one of them.
    fn has_rows_behind(&self, page: &Page) -> Result<Expr> {
        let has_rows = sql::binary(sql::count_rows(), ">", json::integer(0));
        let beyond = match &page.beyond_cursor {
            _ if page.offset > 0 => return Ok(has_rows),
            Some(beyond) => beyond.clone(),
            None => return Ok(json::boolean(false)),
        };
        let is_passed = ExprKind::Is {
            operand: beyond.into(),
            test: IsTest::True,
            negated: true,
        };
        let (from, conditions) = self.matching(page)?;
        let first = Query {
            order_by: page.order(page.is_backward),
            limit: Some(json::integer(1)),
            ..sql::select(
                vec![sql::item(is_passed.into())],
                vec![from],
                sql::all(conditions),
            )
        };
        Ok(ExprKind::And(vec![has_rows, json::scalar(first)]).into())
    }

    fn aggregate(
        &mut self,
        page: &Page,
        ty: &NamedType,
        parent: &Selected<'d, 'q>,
    ) -> Result<Expr> {
        let members = self.members(parent, ty, |this, selected| match ty.field(selected.name) {
            Some(_) if selected.name == "count" => Ok(sql::count_rows()),
            Some(field) => this.per_column(page, this.schema.named(&field.ty), selected),
            None => refuse!(
                "Unknown field {:?} selected on type {:?}",
                selected.name,
                ty.name
            ),
        })?;
        self.over_all(page, json::object(members))
    }

    /// The object under `sum`, `avg`, `min` or `max`.
    fn per_column(&self, page: &Page, ty: &NamedType, parent: &Selected<'d, 'q>) -> Result<Expr> {
        let mut members = Members::new();
        for selected in self.request.fields(parent, &ty.name)? {
            let name = selected.name;
            let mut value = match ty.field(name).map(|it| &it.source) {
                Some(Source::Column(column)) => sql::column(&page.alias, &column.name),
                _ if selected.is_typename() => {
                    refuse!("Internal error: Missing column info for aggregate field '{name}'")
                }
                _ => refuse!(
                    "Unknown or invalid field {name:?} selected on type {:?}",
                    ty.name
                ),
            };
            if parent.name == "avg" {
                value = sql::cast(value, json::builtin_type("numeric"));
            }
            members.push((selected.key, sql::builtin(parent.name, [value])));
        }
        Ok(json::object(members))
    }
}
