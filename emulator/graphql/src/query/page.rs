//! The rows that a connection's arguments choose.

use emulator_syntax::ast::{Expr, ExprKind, FromItem, OrderBy, Query};
use emulator_syntax::build as sql;

use super::filter::is_null;
use super::{Builder, arguments, json};
use crate::failure::{Result, refuse, refused, too_large};
use crate::request::{MOST_LEVELS, Selected, Unchecked};
use crate::schema::{Column, Field, Table};

/// Where a field's rows come from.
pub enum Origin<'s> {
    /// The field's table, with each column that must equal a value of the parent row.
    Table(Vec<(&'s str, Expr)>),
    Call(Expr),
}

impl Origin<'_> {
    /// The entry of FROM, and the conditions on it.
    pub fn read(self, table: &Table, alias: &str) -> (FromItem, Vec<Expr>) {
        match self {
            Self::Call(call) => (sql::function(call, alias), Vec::new()),
            Self::Table(pairs) => {
                let equal = |(name, value)| sql::binary(sql::column(alias, name), "=", value);
                (
                    sql::table(table.name(), alias),
                    pairs.into_iter().map(equal).collect(),
                )
            }
        }
    }
}

#[derive(Clone, Copy)]
struct SortKey<'s> {
    column: &'s Column,
    descending: bool,
    nulls_first: bool,
}

impl SortKey<'_> {
    fn reversed_if(self, reversed: bool) -> Self {
        Self {
            descending: self.descending != reversed,
            nulls_first: self.nulls_first != reversed,
            ..self
        }
    }
}

pub struct Page<'s> {
    pub table: &'s Table,
    pub alias: String,
    from: FromItem,
    /// The parent's and the filter's.
    conditions: Vec<Expr>,
    /// How many values the arguments have, since each query on these rows repeats them.
    weight: usize,
    /// Those of `orderBy`, and then the primary key.
    keys: Vec<SortKey<'s>>,
    /// With `last` or `before`, rows are taken from the end.
    pub is_backward: bool,
    /// Whether a row lies beyond the cursor.
    pub beyond_cursor: Option<Expr>,
    pub limit: i64,
    pub offset: i64,
}

impl Page<'_> {
    pub fn order(&self, reversed: bool) -> Vec<OrderBy> {
        let keys = self.keys.iter().map(|key| key.reversed_if(reversed));
        let keys = keys.map(|key| OrderBy {
            expr: sql::column(&self.alias, &key.column.name),
            descending: key.descending,
            nulls_first: Some(key.nulls_first),
        });
        keys.collect()
    }

    /// The cursor of the current row.
    pub fn cursor(&self) -> Expr {
        json::token(
            self.keys
                .iter()
                .map(|it| sql::column(&self.alias, &it.column.name)),
        )
    }
}

impl<'s, 'd, 'q> Builder<'s, 'd, 'q> {
    pub(super) fn page(
        &mut self,
        table: &'s Table,
        origin: Origin,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Page<'s>> {
        arguments::refuse_unknown(field, selected)?;
        let spent = self.request.budget.values.used();
        let count = |name| match self.argument(field, selected, name)?.integer() {
            Some(..0) => refuse!("`{name}` must be an unsigned integer"),
            count => Ok(count),
        };
        let cursor = |name| {
            let refusal = |step| refused(format!("Failed to decode cursor, error {}", step as u8));
            let given = self.argument(field, selected, name)?;
            given.text().map(|it| self.decode(it, refusal)).transpose()
        };
        let (first, last, offset) = (count("first")?, count("last")?, count("offset")?);
        let (before, after) = (cursor("before")?, cursor("after")?);
        let is_backward = last.is_some() || before.is_some();
        match (first, last, &before, &after) {
            (Some(_), Some(_), ..) => refuse!(r#"only one of "first" and "last" may be provided"#),
            (.., Some(_), Some(_)) => {
                refuse!(r#"only one of "before" and "after" may be provided"#)
            }
            (Some(_), _, Some(_), _) => refuse!(r#""first" may only be used with "after""#),
            (_, Some(_), _, Some(_)) => refuse!(r#""last" may only be used with "before""#),
            _ if is_backward && offset.is_some() => {
                refuse!(r#""offset" may only be used with "first" and "after""#)
            }
            _ => {}
        }
        let alias = self.alias();
        let (from, mut conditions) = origin.read(table, &alias);
        conditions.extend(self.filter(
            &self.argument(field, selected, "filter")?,
            table,
            &alias,
        )?);
        let keys = self.sort_keys(table, field, selected)?;
        let travelled: Vec<_> = keys.iter().map(|it| it.reversed_if(is_backward)).collect();
        let beyond_cursor = (before.or(after))
            .map(|cursor| self.beyond(cursor.items(), &travelled, &alias))
            .transpose()?;
        let max_rows = table.settings.max_rows;
        Ok(Page {
            table,
            alias,
            from,
            conditions,
            weight: self.request.budget.values.used() - spent,
            keys,
            is_backward,
            beyond_cursor,
            limit: first.or(last).map_or(max_rows, |it| it.min(max_rows)),
            offset: offset.unwrap_or(0),
        })
    }

    /// The entry of FROM and the conditions for all the rows that the filter admits.
    pub(super) fn matching(&self, page: &Page) -> Result<(FromItem, Vec<Expr>)> {
        self.request.budget.count_values(page.weight)?;
        Ok((page.from.clone(), page.conditions.clone()))
    }

    /// The rows beyond the cursor, in no order.
    pub(super) fn remaining(&self, page: &Page, columns: &[String]) -> Result<Query> {
        let (from, mut conditions) = self.matching(page)?;
        conditions.extend(page.beyond_cursor.clone());
        let items = sql::columns(&page.alias, Some(columns));
        Ok(sql::select(items, vec![from], sql::all(conditions)))
    }

    fn sort_keys(
        &self,
        table: &'s Table,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Vec<SortKey<'s>>> {
        let order = self.argument(field, selected, "orderBy")?;
        let given = order.items().iter().flat_map(|it| it.members());
        let given = given.filter_map(|(input, it)| Some((input.column()?, it.text()?)));
        let last = table.key.iter().map(|column| (&**column, "AscNullsLast"));
        let keys = given.chain(last).map(|(column, direction)| SortKey {
            column,
            descending: direction.starts_with("Desc"),
            nulls_first: direction.ends_with("First"),
        });
        let keys: Vec<_> = keys.collect();
        if table.key.is_empty() {
            refuse!("Found table with no primary key");
        }
        if keys.len() > MOST_LEVELS {
            return Err(too_large(format_args!(
                "An order has more than {MOST_LEVELS} keys"
            )));
        }
        Ok(keys)
    }

    /// Whether a row sorts after a cursor's values. As in pg_graphql, a null never does.
    fn beyond(&mut self, values: &[Unchecked], keys: &[SortKey], alias: &str) -> Result<Expr> {
        if values.len() > keys.len() {
            refuse!("orderBy clause incompatible with pagination cursor");
        }
        let mut rest = None;
        for (key, value) in keys.iter().zip(values).rev() {
            let column = sql::column(alias, &key.column.name);
            let bound = self.parameter(value, &key.column.cast)?;
            let compare = |operator| sql::binary(column.clone(), operator, bound.clone());
            let (is_past, is_level) = match value {
                Unchecked::Null if key.nulls_first => {
                    (is_null(column.clone(), true), is_null(column, false))
                }
                Unchecked::Null => (json::boolean(false), is_null(column, false)),
                _ => (
                    compare(if key.descending { "<" } else { ">" }),
                    compare("="),
                ),
            };
            rest = Some(match rest {
                Some(rest) => {
                    ExprKind::Or(vec![is_past, ExprKind::And(vec![is_level, rest]).into()]).into()
                }
                None => is_past,
            });
        }
        Ok(rest.unwrap_or_else(|| json::boolean(false)))
    }
}
