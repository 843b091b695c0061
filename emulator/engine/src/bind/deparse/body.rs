//! Printing a SQL-standard function body.

use emulator_syntax::ast::{self, QueryBody, StandardBody, Statement};

use super::query::Columns;
use super::{BREAK, INDENT, Printer, name_list, quoted};
use crate::bind::scope::Level;
use crate::catalog::Function;

/// The text on one line, as Postgres prints it when it does not indent.
fn unindented(text: &str) -> String {
    let lines: Vec<_> = text
        .split(BREAK)
        .map(|line| line.trim_matches(' '))
        .collect();
    let joined = lines.join(" ");
    let parts = joined
        .split('\'')
        .enumerate()
        .map(|(at, part)| match at % 2 {
            0 => part.replace("( ", "("),
            _ => part.to_owned(),
        });
    parts.collect::<Vec<_>>().join("'")
}

impl<'a> Printer<'a> {
    pub fn body(mut self, function: &'a Function, body: &StandardBody) -> Option<String> {
        (self.function, self.indent, self.depth) = (Some(function), 1, 1);
        let mut texts = Vec::new();
        for (is_return, statement) in &body.statements {
            texts.push(match statement {
                Statement::Query(query) if *is_return => self.returned(query)?,
                Statement::Query(query) => self.query(query, Columns::UNNAMED)?,
                Statement::Insert(insert) => self.insert(insert)?,
                _ => return None,
            });
        }
        self.finish(&match body.is_atomic {
            true => format!(
                "BEGIN ATOMIC\n{}END",
                texts
                    .iter()
                    .flat_map(|it| [it.as_str(), ";\n"])
                    .collect::<String>()
            ),
            false => unindented(&texts.concat()),
        })
    }

    /// A parameter has its function's name in front where a column could hide it.
    pub(super) fn parameter(&self, index: usize) -> Option<String> {
        let function = self.function?;
        Some(match &function.inputs().nth(index)?.name {
            Some(name) if self.taken.is_empty() => quoted(name),
            Some(name) => format!("{}.{}", quoted(&function.name), quoted(name)),
            None => format!("${}", index + 1),
        })
    }

    fn returned(&mut self, query: &ast::Query) -> Option<String> {
        let QueryBody::Select(select) = &query.body else {
            return None;
        };
        self.binder.scope.levels.push(Level::default());
        let value = self.binder.expr(&select.items.first()?.expr).ok()?;
        let value = self.binder.typed(value).ok()?;
        let text = self.bare(&value)?;
        self.binder.scope.levels.pop();
        Some(format!(" RETURN {text}"))
    }

    /// Only one with no more than its columns and a query or one row.
    fn insert(&mut self, insert: &ast::Insert) -> Option<String> {
        let is_plain = insert.with.is_none()
            && insert.on_conflict.is_none()
            && insert.returning.is_empty()
            && insert.overriding.is_none()
            && insert.table.alias.is_none()
            && insert.columns.iter().all(|it| it.path.is_empty());
        let source = insert.source.as_ref().filter(|_| is_plain)?;
        let table = self.binder.find_relation(&insert.table.name).ok()?;
        let width = self.binder.query(source).ok()?.columns.len();
        let columns: Vec<_> = match &insert.columns[..] {
            [] => table.live_columns().take(width).map(|it| it.1).collect(),
            named => named
                .iter()
                .map(|it| Some(&table.columns[table.column_position(&it.name)?]))
                .collect::<Option<_>>()?,
        };
        self.taken.push(table.name.clone());
        self.indent += INDENT;
        let rows = match &source.body {
            QueryBody::Values(rows) if rows.len() == 1 => {
                let values = self.each(rows[0].iter().zip(&columns), |it, (value, column)| {
                    let value = it.binder.expr(value).ok()?;
                    let value = it
                        .binder
                        .assigned(value, (column.ty, column.typmod), &column.name)
                        .ok()?;
                    it.bare(&value)
                })?;
                self.clause(&format!("  VALUES ({values})"))
            }
            QueryBody::Values(_) => return None,
            _ => format!(" {}", self.query(source, Columns::UNNAMED)?),
        };
        self.indent -= INDENT;
        self.taken.pop();
        let name = self
            .binder
            .session
            .reg_name(emulator_types::Type::REGCLASS, table.oid)?;
        let names: Vec<_> = columns.iter().map(|it| it.name.clone()).collect();
        Some(format!(" INSERT INTO {name} ({}){rows}", name_list(&names)))
    }
}
