//! `INSERT`, `UPDATE` and `DELETE`. Each cell of the body is a parameter.

use emulator_engine::catalog::Relation;
use emulator_syntax::ast::{
    Assignment, ColumnTarget, ConflictAction, ConflictTarget, Delete, Expr, ExprKind, IndexKey,
    Insert, Literal, OnConflict, Query, QueryBody, SelectItem, Sourced, Statement, TableRef,
    Update,
};

use super::resource::Node;
use super::sql;
use crate::error::Result;
use crate::request::preferences::Resolution;
use crate::request::tree::Slot;
use crate::request::{Action, Shape};

/// The setting in which an upsert counts the rows that it updates, to choose between 200 and 201.
pub const MERGED_ROWS: &str = "pgrst.merged";
const COUNT_MERGED_ROW: &str = "pg_catalog.set_config(
    'pgrst.merged',
    (coalesce(nullif(pg_catalog.current_setting('pgrst.merged', true), '')::int, 0) + 1)::text,
    true
) is not null";

pub struct Write<'a> {
    pub target: &'a Node<'a>,
    pub table: &'a Relation,
    pub shape: &'a Shape,
    /// What to do about a row with the same values in these columns.
    pub conflict: Option<(Resolution, &'a [String])>,
    /// `None` for every column.
    pub returning: Option<Vec<String>>,
}

fn target(name: &str) -> ColumnTarget {
    ColumnTarget {
        name: name.into(),
        ..ColumnTarget::default()
    }
}

fn never() -> Option<Expr> {
    Some(sql::literal(Literal::Bool(false)))
}

impl Write<'_> {
    pub fn statement(&self) -> Result<Statement> {
        let name = self
            .target
            .cache
            .qualified(self.table.schema, &self.table.name);
        let table = TableRef {
            name,
            ..TableRef::default()
        };
        let returning = sql::columns(&self.table.name, self.returning.as_deref());
        Ok(match self.shape.target.action {
            Action::Delete => Statement::Delete(Box::new(Delete {
                table,
                filter: self.filter(),
                returning,
                ..Delete::default()
            })),
            Action::Update => self.update(table, returning),
            _ => {
                let (columns, source) = self.inserted_rows();
                let on_conflict = self.on_conflict()?;
                Statement::Insert(Box::new(Insert {
                    table,
                    columns,
                    source: Some(source),
                    on_conflict,
                    returning,
                    ..Insert::default()
                }))
            }
        })
    }

    fn filter(&self) -> Option<Expr> {
        sql::all(super::source::conditions(self.target))
    }

    /// The values of one row of the body.
    fn cells(&self, row: usize) -> impl Iterator<Item = Expr> {
        let width = self.shape.keys.len();
        let first = self.shape.slots + row * width;
        (first..first + width).map(|slot| sql::parameter(Slot(slot)))
    }

    fn update(&self, table: TableRef, returning: Vec<SelectItem>) -> Statement {
        if self.shape.keys.is_empty() || self.shape.rows == 0 {
            let from = vec![sql::table(table.name, &self.table.name)];
            return super::statement(sql::select(returning, from, never()));
        }
        let assign = |(name, value): (&String, Expr)| Assignment::Single {
            target: target(name),
            value,
        };
        let assignments = self
            .shape
            .keys
            .iter()
            .zip(self.cells(0))
            .map(assign)
            .collect();
        Statement::Update(Box::new(Update {
            table,
            assignments,
            filter: self.filter(),
            returning,
            ..Update::default()
        }))
    }

    fn inserted_rows(&self) -> (Vec<ColumnTarget>, Query) {
        let mut columns: Vec<_> = self.shape.keys.iter().map(|name| target(name)).collect();
        // PUT writes the one row that has the URL's key.
        let count = if self.shape.target.action == Action::Put {
            self.shape.rows.min(1)
        } else {
            self.shape.rows
        };
        let mut rows: Vec<Vec<_>> = (0..count).map(|row| self.cells(row).collect()).collect();
        if rows.is_empty() {
            let nulls = vec![sql::item(sql::literal(Literal::Null)); columns.len()];
            return (columns, sql::select(nulls, Vec::new(), never()));
        }
        if let (true, Some((_, first))) = (columns.is_empty(), self.table.live_columns().next()) {
            columns.push(target(&first.name));
            rows.fill(vec![ExprKind::Default.into()]);
        }
        (
            columns,
            Query {
                body: QueryBody::Values(rows),
                ..Query::default()
            },
        )
    }

    fn on_conflict(&self) -> Result<Option<OnConflict>> {
        let Some((resolution, columns)) = self.conflict.filter(|(_, columns)| !columns.is_empty())
        else {
            return Ok(None);
        };
        let key = |name: &String| IndexKey {
            expr: Sourced {
                node: ExprKind::Column(vec![name.clone()]).into(),
                text: name.clone(),
            },
            ..IndexKey::default()
        };
        let action = if resolution == Resolution::Ignore || self.shape.keys.is_empty() {
            ConflictAction::Nothing
        } else {
            let assign = |name: &String| Assignment::Single {
                target: target(name),
                value: sql::column("excluded", name),
            };
            let count = emulator_syntax::parse_expression(COUNT_MERGED_ROW)
                .map_err(emulator_engine::syntax_error)?;
            ConflictAction::Update {
                assignments: self.shape.keys.iter().map(assign).collect(),
                filter: Some(count),
            }
        };
        let target = Some(ConflictTarget::Keys {
            keys: columns.iter().map(key).collect(),
            predicate: None,
        });
        Ok(Some(OnConflict {
            target,
            action,
            position: 0,
        }))
    }
}
