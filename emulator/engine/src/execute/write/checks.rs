//! What can be decided from one row alone: its partition, generated columns, NOT NULL and CHECK.

use std::sync::Arc;

use emulator_types::{Result, Value, error};

use super::Lineage;
use super::reports::{with_failing_row, with_key};
use crate::catalog::{Relation, Use};
use crate::execute::Runtime;
use crate::outcome::Row;

/// Finds the partition of `table` that a row belongs in.
pub(super) fn route(
    session: &mut dyn Runtime,
    table: &Arc<Relation>,
    row: &[Value],
) -> Result<Lineage> {
    if !crate::execute::rows::is_within_bounds(session, table, row)? {
        let error = error!(
            CHECK_VIOLATION,
            "new row for relation \"{}\" violates partition constraint", table.name
        );
        return Err(with_failing_row(error, session, table, row));
    }
    let catalog = session.catalog().clone();
    let above = std::iter::successors(Some(table), |child| {
        catalog.relation(child.partition.as_ref()?.parent)
    });
    let mut tables: Vec<_> = above.cloned().collect();
    tables.reverse();
    let mut parent = table;
    'levels: while let Some(key) = &parent.partition_key {
        for child in catalog.partitions(parent.oid) {
            if let Some(partition) = &child.partition
                && partition.condition.evaluate(session, &[row])?.is_true()
            {
                session.transaction_mut().lock_for_insert(child.oid)?;
                if session.catalog().version() != catalog.version() {
                    let table = crate::execute::rows::table(session, table.oid)?.clone();
                    return route(session, &table, row);
                }
                tables.push(child.clone());
                parent = child;
                continue 'levels;
            }
        }
        let error = error!(
            CHECK_VIOLATION,
            "no partition of relation \"{}\" found for row", parent.name
        );
        return Err(with_key(
            error,
            session,
            parent,
            key.keys.iter(),
            row,
            |key| {
                format!(
                    "Partition key of the failing row contains {}.",
                    key.replacen(")=(", ") = (", 1)
                )
            },
        ));
    }
    Ok(Lineage(tables.into()))
}

/// Computes a row's generated columns. Given the old row and the SET list of an update, one whose
/// inputs are left alone keeps its value, even if its function has since been replaced.
pub(super) fn with_generated(
    session: &mut dyn Runtime,
    table: &Relation,
    mut row: Row,
    update: Option<(&[Value], &[usize])>,
) -> Result<Row> {
    row.resize(table.columns.len(), Value::Null);
    for (position, column) in table.live_columns() {
        let Some(generated) = &column.generated else {
            continue;
        };
        let kept = update.filter(|(old, assigned)| {
            generated.uses().iter().all(|used| match *used {
                Use::Column(_, at) => !assigned.contains(&at) && old.get(at) == row.get(at),
                _ => true,
            })
        });
        row[position] = match kept.and_then(|(old, _)| old.get(position)) {
            Some(value) => value.clone(),
            None => generated.evaluate(session, &[&row])?,
        };
    }
    Ok(row)
}

/// Checks NOT NULL, and then each CHECK in order of name.
pub(super) fn check_row(session: &mut dyn Runtime, lineage: &Lineage, row: &[Value]) -> Result<()> {
    let leaf = lineage.leaf();
    let mut columns = lineage.tables().flat_map(|table| table.live_columns());
    if let Some((_, column)) = columns
        .find(|(position, column)| column.not_null && row.get(*position).is_none_or(Value::is_null))
    {
        let error = error!(
            NOT_NULL_VIOLATION,
            "null value in column \"{}\" of relation \"{}\" violates not-null constraint",
            column.name,
            leaf.name
        );
        return Err(with_failing_row(
            error.with_column(&column.name),
            session,
            leaf,
            row,
        ));
    }
    let constraints = lineage.tables().flat_map(|table| &table.constraints);
    let mut checks: Vec<_> = constraints
        .filter_map(|constraint| Some((&constraint.name, constraint.check()?)))
        .collect();
    checks.sort_by_key(|(name, _)| *name);
    for (name, check) in checks {
        if matches!(check.evaluate(session, &[row])?, Value::Bool(false)) {
            let error = error!(
                CHECK_VIOLATION,
                "new row for relation \"{}\" violates check constraint \"{name}\"", leaf.name
            );
            return Err(with_failing_row(
                error.with_constraint(name),
                session,
                leaf,
                row,
            ));
        }
    }
    Ok(())
}
