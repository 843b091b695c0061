//! Printing `INSERT`, `UPDATE` and `DELETE`, as a function's body holds them.

use emulator_syntax::ast::{self, Assignment, ExprKind, FromItem, QueryBody, Statement};
use emulator_types::Type;

use super::query::Columns;
use super::{INDENT, Printer, quoted};
use crate::bind::scope::{Clause, Level};
use crate::catalog::Relation;

impl Printer<'_> {
    pub(super) fn modification(&mut self, statement: &Statement) -> Option<String> {
        let (indent, taken) = (self.indent, self.taken.len());
        (self.indent, self.qualifies) = (indent + INDENT, true);
        self.binder.scope.levels.push(Level {
            clause: Clause::Plain("this statement"),
            ..Level::default()
        });
        let text = match statement {
            Statement::Insert(it) if it.with.is_none() => self.insert(it)?,
            Statement::Update(it) if it.with.is_none() => self.update(it)?,
            Statement::Delete(it) if it.with.is_none() => {
                let (table, others) = self.targets(&it.table, &it.using)?;
                let using = others.replacen("FROM", "USING", 1);
                let filter = self.condition("  WHERE ", it.filter.as_ref())?;
                format!(
                    " DELETE FROM {table}{using}{filter}{}",
                    self.returning(&it.returning)?
                )
            }
            _ => return None,
        };
        self.binder.scope.levels.pop();
        self.taken.truncate(taken);
        self.indent = indent;
        Some(text)
    }

    /// An untyped literal takes the type `ty`.
    fn value(&mut self, written: &ast::Expr, ty: Type) -> Option<String> {
        if written.kind == ExprKind::Default {
            return Some("DEFAULT".to_owned());
        }
        let mut expr = self.binder.expr(written).ok()?;
        if expr.ty == Type::UNKNOWN {
            expr = self.binder.implicit(expr, ty).ok()?;
        }
        self.bare(&expr)
    }

    /// Puts the written table and the other items in scope. Gives the table, and a FROM of the others.
    fn targets(&mut self, table: &ast::TableRef, others: &[FromItem]) -> Option<(String, String)> {
        let table = [FromItem::Table(table.clone())];
        let (name, names) = (self.name_items(&table)?, self.name_items(others)?);
        let from = self.sources(&table, name)?;
        let table = from.split_once("FROM ")?.1.to_owned();
        Some((table, self.sources(others, names)?))
    }

    fn returning(&mut self, items: &[ast::SelectItem]) -> Option<String> {
        if items.is_empty() {
            return Some(String::new());
        }
        let mut outputs = self.binder.outputs(items).ok()?;
        Some(self.clause("  RETURNING ") + &self.select_list(&mut outputs, Columns::UNNAMED)?)
    }

    fn update(&mut self, update: &ast::Update) -> Option<String> {
        let relation = self.binder.find_relation(&update.table.name).ok()?;
        let (table, from) = self.targets(&update.table, &update.from)?;
        let changes = self.each(&update.assignments, |it, assignment| {
            let Assignment::Single { target, value } = assignment else {
                return None;
            };
            let (name, ty) = column(&relation, target)?;
            Some(format!("{name} = {}", it.value(value, ty)?))
        })?;
        let filter = self.condition("  WHERE ", update.filter.as_ref())?;
        let returning = self.returning(&update.returning)?;
        Some(format!(
            " UPDATE {table} SET {changes}{from}{filter}{returning}"
        ))
    }

    fn insert(&mut self, insert: &ast::Insert) -> Option<String> {
        if insert.on_conflict.is_some()
            || insert.overriding.is_some()
            || insert.table.alias.is_some()
        {
            return None;
        }
        let relation = self.binder.find_relation(&insert.table.name).ok()?;
        let (table, _) = self.targets(&insert.table, &[])?;
        let mut columns =
            (insert.columns.iter().map(|it| column(&relation, it))).collect::<Option<Vec<_>>>()?;
        if columns.is_empty() {
            columns.extend(
                relation
                    .live_columns()
                    .map(|(_, it)| (quoted(&it.name), it.ty)),
            );
        }
        // The new rows cannot read the table.
        let target = std::mem::take(&mut self.binder.level().items);
        let (width, rows) = match insert.source.as_ref().map(|it| (it, &it.body)) {
            None => (0, "DEFAULT VALUES".to_owned()),
            Some((_, QueryBody::Values(rows))) => {
                let gap = if rows.len() > 1 { "," } else { ", " };
                let text = self.each(rows, |it, row| {
                    let cells =
                        (row.iter().zip(&columns)).map(|(cell, column)| it.value(cell, column.1));
                    Some(format!(
                        "({})",
                        cells.collect::<Option<Vec<_>>>()?.join(gap)
                    ))
                })?;
                let start = if rows.len() > 1 {
                    String::new()
                } else {
                    self.clause("  ")
                };
                (rows.first()?.len(), format!("{start}VALUES {text}"))
            }
            Some((query, _)) => {
                let types = Vec::from_iter(columns.iter().map(|it| it.1));
                let typed = Columns {
                    types: &types,
                    ..Columns::UNNAMED
                };
                (
                    self.binder.query(query).ok()?.columns.len(),
                    self.query(query, typed)?,
                )
            }
        };
        self.binder.level().items = target;
        let names = Vec::from_iter(columns.into_iter().take(width).map(|it| it.0)).join(", ");
        let names = if width > 0 {
            format!("({names}) ")
        } else {
            names
        };
        Some(format!(
            " INSERT INTO {table} {names}{rows}{}",
            self.returning(&insert.returning)?
        ))
    }
}

/// The quoted name and the type of a whole column.
fn column(table: &Relation, target: &ast::ColumnTarget) -> Option<(String, Type)> {
    let at = table
        .column_position(&target.name)
        .filter(|_| target.path.is_empty())?;
    Some((quoted(&target.name), table.columns[at].ty))
}
