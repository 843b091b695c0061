//! The values that a write gives its columns: assigned, defaulted or generated.

use emulator_syntax::ast::{self, Assignment, ColumnTarget, ExprKind};
use emulator_types::{CastContext, Error, Result, Type, bail, error};

use super::target::TargetRow;
use crate::bind::Binder;
use crate::bind::scope::Clause;
use crate::catalog::{Column, Privileges};
use crate::plan::{Expr, Op, Update};

/// A column that a statement writes.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub target: &'a ColumnTarget,
    /// Its place in the target's item, and its position in the stored row.
    pub place: usize,
    pub position: usize,
}

/// The error for a value given to a column that makes its own.
pub fn generated_always(column: &Column, message: String) -> Error {
    let kind = match column.identity {
        Some(_) => "an identity column defined as GENERATED ALWAYS",
        None => "a generated column",
    };
    error!(GENERATED_ALWAYS, "{message}")
        .with_detail(format!("Column \"{}\" is {kind}.", column.name))
}

/// `value` is `None` for DEFAULT, which only a whole column has.
pub fn refuse_partial_default(target: &ColumnTarget, value: Option<&Expr>) -> Result<()> {
    let part = match target.path.first().filter(|_| value.is_none()) {
        Some(ast::PathStep::Field(_)) => "a subfield",
        Some(ast::PathStep::Subscripts(_)) => "an array element",
        None => return Ok(()),
    };
    Err(error!(FEATURE_NOT_SUPPORTED, "cannot set {part} to DEFAULT").at(target.position))
}

pub fn is_generated_always(column: &Column) -> bool {
    column.generated.is_some() || column.identity.is_some_and(|identity| identity.always)
}

impl Binder<'_> {
    pub fn written<'t>(
        &self,
        row: &TargetRow,
        target: &'t ColumnTarget,
        verb: &str,
    ) -> Result<Written<'t>> {
        let (name, relation) = (&target.name, &row.named().name);
        let Some(place) = row
            .item
            .columns
            .iter()
            .position(|column| column.name == *name)
        else {
            let error = error!(
                UNDEFINED_COLUMN,
                "column \"{name}\" of relation \"{relation}\" does not exist"
            );
            return Err(error.at(target.position));
        };
        let Some(position) = row.stored[place] else {
            let error = error!(
                FEATURE_NOT_SUPPORTED,
                "cannot {verb} column \"{name}\" of view \"{relation}\""
            );
            return Err(error.with_detail(
                "View columns that are not columns of their base relation are not updatable.",
            ));
        };
        Ok(Written {
            target,
            place,
            position,
        })
    }

    /// What the stored column at a position gets when it is given nothing.
    pub fn default_value(&mut self, row: &TargetRow, position: usize) -> Result<Expr> {
        let column = &row.table.columns[position];
        if column.dropped || column.generated.is_some() {
            return Ok(Expr::null(column.ty));
        }
        let of_view = row.view_defaults[position].as_ref();
        let of_domain = || {
            self.catalog
                .user_type(column.ty)?
                .domain()?
                .default
                .as_ref()
        };
        let value = match (of_view.or(column.default.as_ref()), column.identity) {
            (None, Some(identity)) => {
                Expr::new(Op::NextValue(identity.sequence), Vec::new(), Type::INT8)
            }
            (default, _) => match default.or_else(of_domain) {
                Some(default) => self.stored_expr(default, self.scope.role, &[])?,
                None => Expr::null(Type::UNKNOWN),
            },
        };
        self.coerce(value, (column.ty, column.typmod), CastContext::Assignment)
    }

    /// A SET list, whose expressions see the innermost query's items.
    pub fn assignments(&mut self, row: &TargetRow, assignments: &[Assignment]) -> Result<Update> {
        let mut update = Update::default();
        let mut places = Vec::new();
        for assignment in assignments {
            let pairs = self.in_clause(Clause::Plain("UPDATE"), |it| {
                it.assigned_values(assignment, &mut update)
            })?;
            for (target, value) in pairs {
                let written = self.written(row, target, "update")?;
                self.assign_column(row, written, value, &mut update.values)?;
                places.push(written.place);
            }
        }
        self.require_on_target(row, Privileges::UPDATE, &places);
        Ok(update)
    }

    /// Each target with its value, which is `None` for DEFAULT.
    fn assigned_values<'t>(
        &mut self,
        assignment: &'t Assignment,
        update: &mut Update,
    ) -> Result<Vec<(&'t ColumnTarget, Option<Expr>)>> {
        match assignment {
            Assignment::Single { target, value } => {
                Ok(vec![(target, self.value_or_default(value)?)])
            }
            Assignment::Multiple { targets, query } => {
                let subquery = self.row_subquery(query)?;
                let row = self.in_slot(subquery, usize::MAX, &mut update.shared).1;
                let fields = self.all_fields(row)?;
                if fields.len() != targets.len() {
                    bail!(
                        SYNTAX_ERROR,
                        "number of columns does not match number of values"
                    );
                }
                Ok(targets
                    .iter()
                    .zip(fields.into_iter().map(|field| Some(field.expr)))
                    .collect())
            }
        }
    }

    pub fn value_or_default(&mut self, value: &ast::Expr) -> Result<Option<Expr>> {
        match value.kind {
            ExprKind::Default => Ok(None),
            _ => self.expr(value).map(Some),
        }
    }

    fn assign_column(
        &mut self,
        row: &TargetRow,
        written: Written,
        value: Option<Expr>,
        values: &mut Vec<(usize, Expr)>,
    ) -> Result<()> {
        let Written {
            target, position, ..
        } = written;
        let (name, column) = (&target.name, &row.table.columns[position]);
        refuse_partial_default(target, value.as_ref())?;
        let earlier = values.iter().position(|(known, _)| *known == position);
        if earlier.is_some() && target.path.is_empty() {
            bail!(
                SYNTAX_ERROR,
                "multiple assignments to same column \"{name}\""
            );
        }
        let current = earlier.map_or_else(|| row.value(position), |at| values.remove(at).1);
        let value = match value {
            // In an update, DEFAULT is that of the relation that is named, even of a view that has none.
            None if row.named().oid != row.table.oid
                && row.named().columns[written.place].default.is_none()
                && column.generated.is_none() =>
            {
                self.assigned(Expr::null(Type::UNKNOWN), (column.ty, column.typmod), name)?
            }
            None => self.default_value(row, position)?,
            Some(_) if is_generated_always(column) => {
                return Err(generated_always(
                    column,
                    format!("column \"{name}\" can only be updated to DEFAULT"),
                ));
            }
            Some(value) => self.assign_into(current, &target.path, value, name)?,
        };
        values.push((position, value));
        Ok(())
    }
}
