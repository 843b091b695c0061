//! Storing rows with their index entries, and the constraints that indexes stand for.

use emulator_syntax::ast::{Expr, ExprKind};
use emulator_types::{Error, Result, Value, bail, error};

use super::reports::{about, describe_key, with_key};
use super::{Lineage, lookup};
use crate::catalog::{ConstraintKind, Index, KeySource, Oid, Relation};
use crate::prepared::PreparedExpression;
use crate::store::{IndexEntry, RowId};
use crate::{Parameters, Row, Session};

pub(super) fn key_value(session: &mut Session, key: &KeySource, row: &[Value]) -> Result<Value> {
    match key {
        KeySource::Column(position) => Ok(row.get(*position).cloned().unwrap_or_default()),
        KeySource::Expression(expression) => expression.evaluate(session, &[row]),
    }
}

/// A row's key, or `None` if a partial index leaves the row out.
pub(super) fn key_of(
    session: &mut Session,
    index: &Index,
    row: &[Value],
) -> Result<Option<Vec<Value>>> {
    if let Some(predicate) = &index.predicate
        && !predicate.evaluate(session, &[row])?.is_true()
    {
        return Ok(None);
    }
    index
        .keys
        .iter()
        .map(|key| key_value(session, &key.source, row))
        .collect::<Result<_>>()
        .map(Some)
}

pub(super) fn exclusion_operators<'a>(table: &'a Relation, index: &Index) -> Option<&'a [String]> {
    match &table.index_constraint(index.oid)?.kind {
        ConstraintKind::Exclusion { operators, .. } => Some(operators),
        _ => None,
    }
}

fn is_deferrable(table: &Relation, index: &Index) -> bool {
    table
        .index_constraint(index.oid)
        .is_some_and(|constraint| constraint.deferrable)
}

/// A present row other than `except` that the index does not allow beside one with this key.
pub(super) fn conflicting_row(
    session: &mut Session,
    table: &Relation,
    index: &Index,
    key: &[Value],
    except: Option<RowId>,
) -> Result<Option<RowId>> {
    if key.iter().any(Value::is_null) && !index.nulls_not_distinct {
        return Ok(None);
    }
    if index.unique {
        return session
            .lease()?
            .find_entry(&IndexEntry::new(index.oid, key), except);
    }
    match exclusion_operators(table, index) {
        Some(operators) => excluding_row(session, table, index, operators, key, except),
        None => Ok(None),
    }
}

/// Looks among the rows that are equal on the `=` keys for one that meets the other operators too.
fn excluding_row(
    session: &mut Session,
    table: &Relation,
    index: &Index,
    operators: &[String],
    key: &[Value],
    except: Option<RowId>,
) -> Result<Option<RowId>> {
    let equal_part = |key: &[Value]| -> Vec<Value> {
        let pairs = key
            .iter()
            .zip(operators)
            .filter(|(_, operator)| *operator == "=");
        pairs.map(|(value, _)| value.clone()).collect()
    };
    let group_of = |session: &mut Session, row: &[Value]| {
        Ok(key_of(session, index, row)?.map(|key| equal_part(&key)))
    };
    let candidates = lookup::rows_with_key(session, table, index.oid, &group_of, &equal_part(key))?;
    let parameter = |number: usize| Box::new(Expr::from(ExprKind::Parameter(number as u32)));
    let tests = operators.iter().enumerate().map(|(position, operator)| {
        let (left, right) = (parameter(position + 1), parameter(position + 1 + key.len()));
        Expr::from(ExprKind::Binary {
            operator: operator.clone(),
            left,
            right,
        })
    });
    let conflicts = PreparedExpression::new(ExprKind::And(tests.collect()).into());
    let types: Vec<_> = index
        .keys
        .iter()
        .chain(&index.keys)
        .map(|key| key.ty)
        .collect();
    for (id, row) in candidates.into_iter().filter(|(id, _)| Some(*id) != except) {
        let Some(mut values) = key_of(session, index, &row)? else {
            continue;
        };
        values.extend_from_slice(key);
        if conflicts
            .evaluate(
                session,
                Parameters {
                    values: &values,
                    types: &types,
                    variables: None,
                },
            )?
            .0
            .is_true()
        {
            return Ok(Some(id));
        }
    }
    Ok(None)
}

/// The error for a row that conflicts with the row `other`.
fn violation(
    session: &mut Session,
    table: &Relation,
    index: &Index,
    row: &[Value],
    other: RowId,
) -> Result<Error> {
    let (name, keys) = (&index.name, || index.keys.iter().map(|key| &key.source));
    if index.unique {
        let error = error!(
            UNIQUE_VIOLATION,
            "duplicate key value violates unique constraint \"{name}\""
        );
        return Ok(with_key(
            error.with_constraint(name),
            session,
            table,
            keys(),
            row,
            |key| format!("Key {key} already exists."),
        ));
    }
    let other = session.present_row(table, other)?.unwrap_or_default();
    let detail = match describe_key(session, table, keys(), row)?.zip(describe_key(
        session,
        table,
        keys(),
        &other,
    )?) {
        Some((new, old)) => format!("Key {new} conflicts with existing key {old}."),
        None => "Key conflicts with existing key.".to_owned(),
    };
    let error = error!(
        EXCLUSION_VIOLATION,
        "conflicting key value violates exclusion constraint \"{name}\""
    );
    Ok(about(
        error.with_detail(detail).with_constraint(name),
        session,
        table,
    ))
}

/// Stores a row. Also gives the deferrable indexes on which it conflicts for now.
pub(super) fn store_row(
    session: &mut Session,
    lineage: &Lineage,
    row: &[Value],
) -> Result<(RowId, Vec<Oid>)> {
    let (mut entries, mut rechecks) = (Vec::new(), Vec::new());
    for table in lineage.tables() {
        for index in &table.indexes {
            if !index.has_entries() && exclusion_operators(table, index).is_none() {
                continue;
            }
            let Some(key) = key_of(session, index, row)? else {
                continue;
            };
            match conflicting_row(session, table, index, &key, None)? {
                Some(_) if is_deferrable(table, index) => rechecks.push(index.oid),
                Some(other) => return Err(violation(session, table, index, row, other)?),
                None => {}
            }
            entries.extend(
                index
                    .has_entries()
                    .then(|| IndexEntry::new(index.oid, &key)),
            );
        }
    }
    Ok((
        session
            .write_lease()?
            .insert(lineage.root().oid, row, &entries)?,
        rechecks,
    ))
}

/// Removes a row for a statement that is `depth` calls deep.
pub(super) fn remove_row(
    session: &mut Session,
    lineage: &Lineage,
    id: RowId,
    row: &[Value],
    depth: usize,
) -> Result<()> {
    let mut entries = Vec::new();
    for index in lineage
        .tables()
        .flat_map(|table| &table.indexes)
        .filter(|index| index.has_entries())
    {
        entries.extend(key_of(session, index, row)?.map(|key| IndexEntry::new(index.oid, &key)));
    }
    session.write_lease()?.delete(id, row, entries, depth)
}

/// Checks a deferrable constraint for a row that conflicted when it was written.
pub(super) fn recheck(session: &mut Session, index: Oid, id: RowId, row: &[Value]) -> Result<()> {
    let catalog = session.catalog().clone();
    if let Some((table, index)) = catalog.index(index)
        && session.lease()?.contains(id)?
        && let Some(key) = key_of(session, index, row)?
        && let Some(other) = conflicting_row(session, table, index, &key, Some(id))?
    {
        return Err(violation(session, table, index, row, other)?);
    }
    Ok(())
}

pub(super) fn find_conflict(
    session: &mut Session,
    lineage: &Lineage,
    row: &[Value],
    arbiters: &[Oid],
) -> Result<Option<(RowId, Row)>> {
    for table in lineage.tables() {
        for index in table
            .indexes
            .iter()
            .filter(|index| arbiters.is_empty() || arbiters.contains(&index.oid))
        {
            if is_deferrable(table, index) {
                bail!(
                    OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"
                );
            }
            if let Some(key) = key_of(session, index, row)?
                && let Some(id) = conflicting_row(session, table, index, &key, None)?
            {
                return Ok(session.present_row(table, id)?.map(|found| (id, found)));
            }
        }
    }
    Ok(None)
}
