//! Printing a SQL-standard function body.

use emulator_syntax::ast::{self, QueryBody, StandardBody, Statement};

use super::query::Columns;
use super::{BREAK, Printer, quoted};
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
                other => self.modification(other)?,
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
}
