//! A definition as text, the way `pg_get_expr` and `pg_get_viewdef` print it.
//!
//! The printer walks the syntax of a query and has the binder bind each clause, so names come out
//! as they are today, with their casts and with `*` expanded. Every function gives `None` for a
//! form that is not printed, and the caller then falls back on the text as it was written.

mod body;
mod call;
mod expression;
mod from;
mod json;
mod modify;
mod names;
mod query;

use std::collections::HashMap;

use emulator_syntax::{ast, quote_identifier};

use super::Binder;
use super::scope::{Clause, Item, ItemColumn, Level};
use crate::plan::{Expr, Slot};
use query::Columns;

/// How much further in than its parent a query stands.
const INDENT: usize = 8;

/// Stands for a line break until the end, when the spaces before each are taken off. No SQL text
/// holds this character.
const BREAK: char = '\0';

/// What the printer needs to know of the syntax, and a bound expression has lost.
#[derive(Default)]
pub(super) struct Written {
    /// By their numbers.
    pub subqueries: HashMap<usize, ast::Query>,
    has_lowered_form: bool,
}

impl Binder<'_> {
    /// Notes a form that is bound as other calls, and so cannot be printed.
    pub(super) fn note_lowered_form(&mut self) {
        if let Some(written) = &mut self.written {
            written.has_lowered_form = true;
        }
    }
}

/// A column of an item of FROM.
#[derive(Clone)]
struct ColumnName {
    qualifier: Option<String>,
    name: String,
    /// Whether its own collation sorts by bytes.
    bytewise: bool,
}

pub(super) struct Printer<'a> {
    binder: Binder<'a>,
    /// Leaves out the parentheses that precedence makes needless.
    pretty: bool,
    indent: usize,
    columns: HashMap<Slot, ColumnName>,
    /// Whether columns are printed with their qualifiers.
    qualifies: bool,
    /// The outputs of the innermost query, whose names hide those of columns in a sort key.
    outputs: Vec<ItemColumn>,
    /// The names of the items of the enclosing queries.
    taken: Vec<String>,
    /// How many queries enclose what is being printed.
    depth: usize,
    /// Whose body is being printed.
    function: Option<&'a crate::catalog::Function>,
}

impl<'a> Printer<'a> {
    /// The binder is in the scope of the definition.
    pub fn new(mut binder: Binder<'a>, pretty: bool) -> Self {
        binder.written = Some(Written::default());
        Self {
            binder,
            pretty,
            indent: 0,
            columns: HashMap::new(),
            qualifies: false,
            outputs: Vec::new(),
            taken: Vec::new(),
            depth: 0,
            function: None,
        }
    }

    /// A view's query, whose columns have these names.
    pub fn view(mut self, query: &ast::Query, names: &[String]) -> Option<String> {
        let columns = Columns {
            names,
            ..Columns::NAMED
        };
        let text = self.query(query, columns)? + ";";
        self.finish(&text)
    }

    /// An expression that `bind` binds over `rows`: those of a table, `OLD` and `NEW`, or `VALUE`.
    pub fn stored(
        mut self,
        rows: Vec<Item>,
        bind: impl FnOnce(&mut Binder) -> Option<Expr>,
    ) -> Option<String> {
        let expr = bind(&mut self.binder)?;
        self.qualifies = rows.len() > 1;
        for item in &rows {
            let qualifier = match &item.relation {
                Some(table) if !self.qualifies => Some(table.name.clone()),
                _ => item.name.clone(),
            };
            for column in &item.columns {
                let name = match item.relation.as_ref().zip(column.origin) {
                    Some((table, origin)) => quoted(table.column_name(origin.position)),
                    None => "VALUE".to_owned(),
                };
                let qualifier = qualifier.as_deref().map(quoted);
                let bytewise = column.expr.bytewise;
                self.columns.insert(
                    column.expr.as_slot()?,
                    ColumnName {
                        qualifier,
                        name,
                        bytewise,
                    },
                );
            }
            self.taken.extend(qualifier);
        }
        self.depth = 1;
        let clause = Clause::Plain("policy expressions");
        self.binder.scope.levels.push(Level {
            items: rows,
            clause,
            ..Level::default()
        });
        let text = self.bare(&expr)?;
        self.finish(&text)
    }

    fn finish(self, text: &str) -> Option<String> {
        let lines: Vec<_> = text
            .split(BREAK)
            .map(|line| line.trim_end_matches(' '))
            .collect();
        (!self.binder.written?.has_lowered_form).then(|| lines.join("\n"))
    }

    /// Starts a line, so many columns in.
    fn line(indent: usize) -> String {
        const DEEPEST: usize = 40;
        let width = match indent.checked_sub(DEEPEST) {
            Some(beyond) => (DEEPEST + beyond / (INDENT / 2)) % DEEPEST,
            None => indent,
        };
        format!("{BREAK}{:width$}", "")
    }

    /// Starts a line at the margin of the query that is being printed, with `text` on it.
    fn clause(&self, text: &str) -> String {
        Self::line(self.indent.saturating_sub(INDENT)) + text
    }

    /// The entries of a select list or of FROM, each on a line of its own.
    fn lines(&self, entries: &[String]) -> String {
        let mut text = String::new();
        for (at, entry) in entries.iter().enumerate() {
            if at > 0 {
                text.push(',');
            }
            if at > 0 && !entry.starts_with(BREAK) {
                text += &self.clause("    ");
            }
            text += entry;
        }
        text
    }

    /// Prints each with `print`, and puts commas between them.
    fn each<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> Option<String>,
    ) -> Option<String> {
        let printed = items.into_iter().map(|item| print(self, item));
        Some(printed.collect::<Option<Vec<_>>>()?.join(", "))
    }
}

fn quoted(name: &str) -> String {
    quote_identifier(name).into_owned()
}

fn name_list(names: &[String]) -> String {
    let each: Vec<_> = names.iter().map(|name| quoted(name)).collect();
    each.join(", ")
}
