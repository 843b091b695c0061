//! Select lists and RETURNING: the result's columns and their names.

use emulator_syntax::ast::{self, ExprKind};
use emulator_types::{Result, bail};

use crate::bind::Binder;
use crate::bind::scope::ItemColumn;
use crate::plan::Op;

const MOST_OUTPUTS: usize = 1664;

impl Binder<'_> {
    pub fn outputs(&mut self, items: &[ast::SelectItem]) -> Result<Vec<ItemColumn>> {
        let mut columns = Vec::with_capacity(items.len().min(MOST_OUTPUTS));
        for item in items {
            match self.star(&item.expr)? {
                Some(expanded) => columns.extend(expanded),
                None => columns.push(self.output(item)?),
            }
            if columns.len() > MOST_OUTPUTS {
                bail!(
                    TOO_MANY_COLUMNS,
                    "target lists can have at most {MOST_OUTPUTS} entries"
                );
            }
        }
        Ok(columns)
    }

    fn output(&mut self, ast::SelectItem { expr, alias }: &ast::SelectItem) -> Result<ItemColumn> {
        let mut column = match &expr.kind {
            ExprKind::Column(parts) => self
                .column(parts)
                .map_err(|error| error.at(expr.position))?,
            _ => ItemColumn::new(String::new(), self.expr(expr)?),
        };
        column.expr.position = expr.position;
        column.name = match (alias, &expr.kind, &column.expr.op) {
            (Some(alias), ..) => alias.clone(),
            // Its `*` may have expanded to the one column.
            (None, ExprKind::Subquery(_), Op::Subquery(subquery)) => subquery.name.clone(),
            _ => column_name(expr).to_owned(),
        };
        Ok(column)
    }
}

/// The name that Postgres gives a result column that has no alias.
pub fn column_name(expr: &ast::Expr) -> &str {
    figure_name(expr).map_or("?column?", |(name, _)| name)
}

/// With the name, whether it is firm. One from a type or from CASE gives way to an outer one.
fn figure_name(expr: &ast::Expr) -> Option<(&str, bool)> {
    let firm_or = |inner: Option<_>, weak| match inner.and_then(figure_name) {
        Some((name, true)) => Some((name, true)),
        _ => Some((weak, false)),
    };
    let name = match &expr.kind {
        ExprKind::Column(parts) | ExprKind::Star(parts) => parts.last()?,
        ExprKind::Field { name, .. } => name,
        ExprKind::Subscript { base, .. } | ExprKind::Collate { operand: base, .. } => {
            return figure_name(base);
        }
        ExprKind::Call(call) => &call.name.name,
        ExprKind::SqlJson { keyword, .. } => keyword,
        ExprKind::JsonQuery(query) => query.function.keyword(),
        ExprKind::Cast { operand, ty } => return firm_or(Some(operand), &ty.name.name),
        ExprKind::Case { otherwise, .. } => return firm_or(otherwise.as_deref(), "case"),
        ExprKind::Subquery(query) => first_column_name(query),
        ExprKind::Exists(_) => "exists",
        ExprKind::Array(_) | ExprKind::ArrayQuery(_) => "array",
        ExprKind::Row(_) => "row",
        ExprKind::Coalesce(_) => "coalesce",
        ExprKind::NullIf(..) => "nullif",
        ExprKind::Greatest(_) => "greatest",
        ExprKind::Least(_) => "least",
        ExprKind::Grouping(_) => "grouping",
        ExprKind::SqlValue { function, .. } => function.keyword(),
        _ => return None,
    };
    Some((name, true))
}

fn first_column_name(query: &ast::Query) -> &str {
    match &query.body {
        ast::QueryBody::Select(select) => select.items.first().map_or("?column?", |item| {
            item.alias
                .as_deref()
                .unwrap_or_else(|| column_name(&item.expr))
        }),
        ast::QueryBody::Values(_) => "column1",
        ast::QueryBody::SetOperation { left, .. } => first_column_name(left),
    }
}
