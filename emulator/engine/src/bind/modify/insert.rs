//! INSERT.

use emulator_syntax::ast::{self, ColumnTarget, ExprKind, Overriding, QueryBody};
use emulator_types::{Result, bail, error};

use super::assignment::{Written, generated_always, is_generated_always, refuse_partial_default};
use super::target::TargetRow;
use crate::bind::Binder;
use crate::bind::query::select::with_set_calls;
use crate::bind::query::{BoundQuery, equal_width};
use crate::bind::scope::{Clause, Level};
use crate::catalog::{PolicyCommand, Privileges, TriggerEvent};
use crate::plan::{self, Action, Expr, Insert, Op, Plan};

/// A row of values, with `None` for DEFAULT.
pub type Cells = Vec<Option<Expr>>;

impl Binder<'_> {
    pub fn insert(&mut self, insert: &ast::Insert, counted: bool) -> Result<BoundQuery> {
        let target = self.target(&insert.table, TriggerEvent::Insert)?;
        target.require_no_rule(TriggerEvent::Insert, &insert.returning)?;
        let has_rule = |rule: &std::sync::Arc<crate::catalog::Rule>| {
            rule.event != TriggerEvent::Delete && rule.firing.fires(false)
        };
        if insert.on_conflict.is_some() && target.old.table.rules.iter().any(has_rule) {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "INSERT with ON CONFLICT clause cannot be used with table that has INSERT or UPDATE rules"
            );
        }
        let (source, rows) = self.insert_source(insert.source.as_ref())?;
        let (source, values) = self.inserted_values(
            &target.new,
            &insert.columns,
            insert.overriding,
            source,
            rows,
        )?;
        let (source, values) = self.with_constants_first(source, values);
        let conflict = insert.on_conflict.as_ref().map(|it| {
            self.conflict(insert, it, &target)
                .map_err(|error| error.at(it.position))
        });
        let mut conflict = conflict.transpose()?;
        let returning = self.returning(vec![target.new.item.clone()], &insert.returning, None)?;
        if let Some(update) = conflict
            .as_mut()
            .and_then(|conflict| conflict.update.as_mut())
        {
            update.guards =
                self.old_row_checks(&target, &self.commands(&target, PolicyCommand::Update))?;
            update.checks = self.new_row_checks(&target, PolicyCommand::Update)?;
        }
        let checks = self.new_row_checks(&target, PolicyCommand::Insert)?;
        let action = Action::Insert(Insert {
            values,
            checks,
            conflict: conflict.map(Box::new),
        });
        Ok(target.write(
            (source, Default::default()),
            vec![plan::Clause {
                condition: None,
                action,
            }],
            None,
            counted,
            returning,
        ))
    }

    /// The rows to insert. For VALUES, the cells of each row. For a query, its plan and one row of
    /// cells that read its columns.
    fn insert_source(&mut self, query: Option<&ast::Query>) -> Result<(Plan, Vec<Cells>)> {
        let Some(query) = query else {
            return Ok((Plan::Unit, vec![Cells::new()]));
        };
        let is_plain = query.with.is_none()
            && query.order_by.is_empty()
            && query.limit.is_none()
            && query.offset.is_none();
        match &query.body {
            QueryBody::Values(rows) if is_plain => {
                let clause = if rows.len() == 1 {
                    Clause::Source("VALUES")
                } else {
                    Clause::Plain("VALUES")
                };
                let bind =
                    |it: &mut Self| rows.iter().map(|row| it.cells(row)).collect::<Result<_>>();
                let (rows, level) = self.in_level(
                    Level {
                        clause,
                        ..Level::default()
                    },
                    bind,
                )?;
                Ok((with_set_calls(Plan::Unit, level.set_calls), rows))
            }
            _ => {
                let bound = self.query(query)?;
                Ok((
                    bound.plan,
                    vec![
                        bound
                            .columns
                            .into_iter()
                            .map(|column| Some(column.expr))
                            .collect(),
                    ],
                ))
            }
        }
    }

    pub fn cells(&mut self, row: &[ast::Expr]) -> Result<Cells> {
        let mut cells = Cells::with_capacity(row.len());
        for expr in row {
            match expr.kind {
                ExprKind::Default => cells.push(None),
                _ => cells.extend(
                    self.expanded(std::slice::from_ref(expr))?
                        .into_iter()
                        .map(Some),
                ),
            }
        }
        Ok(cells)
    }

    /// The value of every stored column, and the plan that it is evaluated over.
    pub fn inserted_values(
        &mut self,
        row: &TargetRow,
        listed: &[ColumnTarget],
        overriding: Option<Overriding>,
        mut source: Plan,
        rows: Vec<Cells>,
    ) -> Result<(Plan, Vec<Expr>)> {
        let width = equal_width(&rows)?;
        if let Some((column, view)) = &row.unwritable_default {
            let error = error!(
                FEATURE_NOT_SUPPORTED,
                "cannot insert into column \"{column}\" of view \"{view}\""
            );
            return Err(error.with_detail(
                "View columns that are not columns of their base relation are not updatable.",
            ));
        }
        // A view's default counts as a value that was given.
        for (column, default) in row.table.columns.iter().zip(&row.view_defaults) {
            if column.generated.is_some() && default.is_some() {
                let message = format!(
                    "cannot insert a non-DEFAULT value into column \"{}\"",
                    column.name
                );
                return Err(generated_always(column, message));
            }
        }
        let implied = row.item.columns.iter().take(width).map(|it| ColumnTarget {
            name: it.name.clone(),
            ..Default::default()
        });
        let targets = if listed.is_empty() {
            implied.collect()
        } else {
            listed.to_vec()
        };
        let columns = self.insert_columns(row, &targets, width)?;
        let mut defaults = vec![None; row.table.columns.len()];
        let mut converted = Vec::with_capacity(rows.len());
        for cells in rows {
            let mut values: Vec<(usize, Expr)> = Vec::with_capacity(width);
            for (written, cell) in columns.iter().zip(cells) {
                refuse_partial_default(written.target, cell.as_ref())?;
                let position = written.position;
                let value = match (
                    self.overridden(row, position, cell, overriding)?,
                    &mut defaults[position],
                ) {
                    (Some(value), _) => {
                        let earlier = values.iter().position(|(known, _)| *known == position);
                        let empty = || {
                            row.value(position)
                                .like(Expr::null(value.ty).op, Vec::new())
                        };
                        let current = earlier.map_or_else(empty, |at| values.remove(at).1);
                        self.assign_into(
                            current,
                            &written.target.path,
                            value,
                            &written.target.name,
                        )?
                    }
                    (None, Some(default)) => Expr::clone(default),
                    (None, default) => default.insert(self.default_value(row, position)?).clone(),
                };
                values.push((position, value));
            }
            converted.push(values);
        }
        let mut given = converted.first().cloned().unwrap_or_default();
        if converted.len() > 1 {
            let slots = self.new_slots(given.len());
            given
                .iter_mut()
                .zip(&slots)
                .for_each(|((_, it), slot)| *it = it.like(Op::Slot(*slot), Vec::new()));
            let rows = converted
                .into_iter()
                .map(|row| row.into_iter().map(|(_, value)| value).collect());
            source = Plan::Values {
                rows: rows.collect(),
                slots,
            };
        }
        let value_at = |position| match given.iter().position(|(known, _)| *known == position) {
            Some(at) => Ok(given.swap_remove(at).1),
            None => self.default_value(row, position),
        };
        Ok((
            source,
            (0..row.table.columns.len())
                .map(value_at)
                .collect::<Result<_>>()?,
        ))
    }

    /// Postgres casts constants while it plans, so a row with one that does not fit draws from no
    /// sequence.
    fn with_constants_first(&mut self, source: Plan, mut values: Vec<Expr>) -> (Plan, Vec<Expr>) {
        let mut first = Vec::new();
        for value in values.iter_mut().skip_while(|it| !it.is_volatile()) {
            if matches!(value.op, Op::Cast(_)) && value.args[0].as_constant().is_some() {
                *value = self.in_slot(value.clone(), usize::MAX, &mut first).1;
            }
        }
        (
            if first.is_empty() {
                source
            } else {
                source.project(first)
            },
            values,
        )
    }

    fn insert_columns<'t>(
        &mut self,
        row: &TargetRow,
        targets: &'t [ColumnTarget],
        width: usize,
    ) -> Result<Vec<Written<'t>>> {
        let mut columns: Vec<Written> = Vec::new();
        for target in targets {
            let written = self.written(row, target, "insert into")?;
            if target.path.is_empty()
                && columns
                    .iter()
                    .any(|known| known.position == written.position)
            {
                let error = error!(
                    DUPLICATE_COLUMN,
                    "column \"{}\" specified more than once", target.name
                );
                return Err(error.at(target.position));
            }
            columns.push(written);
        }
        if width > columns.len() {
            bail!(
                SYNTAX_ERROR,
                "INSERT has more expressions than target columns"
            );
        }
        if let Some(extra) = targets.get(width) {
            return Err(error!(
                SYNTAX_ERROR,
                "INSERT has more target columns than expressions"
            )
            .at(extra.position));
        }
        let places: Vec<usize> = columns.iter().map(|written| written.place).collect();
        self.require_on_target(row, Privileges::INSERT, &places);
        Ok(columns)
    }

    /// The cell, unless an identity column's own value is to take its place.
    fn overridden(
        &self,
        row: &TargetRow,
        position: usize,
        cell: Option<Expr>,
        overriding: Option<Overriding>,
    ) -> Result<Option<Expr>> {
        let column = &row.table.columns[position];
        match overriding.filter(|_| column.identity.is_some()) {
            Some(Overriding::User) => Ok(None),
            None if cell.is_some() && is_generated_always(column) => {
                let message = format!(
                    "cannot insert a non-DEFAULT value into column \"{}\"",
                    column.name
                );
                let error = generated_always(column, message);
                Err(if column.identity.is_some() {
                    error.with_hint("Use OVERRIDING SYSTEM VALUE to override.")
                } else {
                    error
                })
            }
            _ => Ok(cell),
        }
    }
}
