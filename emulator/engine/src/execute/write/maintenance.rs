//! What DDL does to stored rows. Each function acts on the catalog as it is now, so DDL changes
//! that first. The contents of dropped objects go by themselves at commit.

use std::sync::Arc;

use emulator_syntax::ast::LockMode;
use emulator_types::{Error, Result, Value, error};

use super::conflicts::{conflict, exclusion_operators, key_of};
use super::foreign_keys::Link;
use super::indexes::{remove_row, store_row};
use super::reports::{about, with_key};
use super::triggers::fire_for_statement;
use super::{Event, Lineage, Timing, checks};
use crate::catalog::{Catalog, Index, Oid, Relation};
use crate::execute::Runtime;
use crate::execute::rows::{self, for_each_row};
use crate::outcome::Row;
use crate::store::{RowId, decode_row, index_key};
use crate::transaction::Rewrite;

/// Replaces the entries of an index, and checks it if it is unique or an exclusion.
pub(crate) fn build_index(session: &mut dyn Runtime, index: Oid) -> Result<()> {
    let catalog = session.catalog().clone();
    let (table, index) = catalog
        .index(index)
        .ok_or_else(|| Error::internal("the index to build is gone"))?;
    session
        .transaction_mut()
        .lock_table(table.oid, LockMode::Share)?;
    session.transaction_mut().clear_index(index.oid);
    if !index.has_entries() && exclusion_operators(table, index).is_none() {
        return Ok(());
    }
    index_old_versions(session, table, index);
    for_each_row(session, table.oid, |session, id, row| {
        let Some(key) = key_of(session, index, &row)? else {
            return Ok(());
        };
        if conflict(session, table, index, &key, Some(id), true)?.is_some() {
            let (name, keys) = (&index.name, index.keys.iter().map(|key| &key.source));
            let (error, fault) = match index.unique {
                true => (
                    error!(UNIQUE_VIOLATION, "could not create unique index \"{name}\""),
                    "is duplicated",
                ),
                false => (
                    error!(
                        EXCLUSION_VIOLATION,
                        "could not create exclusion constraint \"{name}\""
                    ),
                    "conflicts with another key",
                ),
            };
            return Err(with_key(
                error.with_constraint(name),
                session,
                table,
                keys,
                &row,
                |key| format!("Key {key} {fault}."),
            ));
        }
        match index.has_entries() {
            true => (session.transaction_mut()).insert_entry(index_key(index.oid, &key), id),
            false => Ok(()),
        }
    })
}

/// Lets older snapshots find through a new index the rows that have gone since.
fn index_old_versions(session: &mut dyn Runtime, table: &Relation, index: &Index) {
    let root = session.catalog().partition_root(table).oid;
    let versions = session.transaction().old_versions(root);
    for (id, data) in versions.into_iter().filter(|_| index.has_entries()) {
        // A deleted row that has no key, as when its expression fails, is no reason to refuse.
        if let Ok(row) = decode_row(&data, table.columns.len(), &[], session)
            && let Ok(Some(key)) = key_of(session, index, &row)
        {
            (session.transaction_mut()).insert_old_entry(index_key(index.oid, &key), id);
        }
    }
}

/// The indexes of a table and of all partitions under it.
fn indexes_under(catalog: &Catalog, table: &Relation) -> Vec<Oid> {
    let mut indexes: Vec<_> = table.indexes.iter().map(|index| index.oid).collect();
    if table.partition_key.is_some() {
        indexes.extend(
            catalog
                .partitions(table.oid)
                .flat_map(|child| indexes_under(catalog, child)),
        );
    }
    indexes
}

/// Deletes each row, so that older snapshots go on seeing it. No one else may be writing the table.
fn delete_each_row(session: &mut dyn Runtime, table: &Arc<Relation>) -> Result<()> {
    for_each_row(session, table.oid, |session, id, row| {
        let lineage = checks::route(session, table, &row)?;
        let depth = session.state().depth;
        remove_row(session, &lineage, id, &row, depth).map(drop)
    })
}

fn remove_all_rows(
    session: &mut dyn Runtime,
    table: &Arc<Relation>,
    rewrite: Rewrite,
) -> Result<()> {
    (session.transaction_mut()).lock_table(table.oid, LockMode::AccessExclusive)?;
    if table.partition.is_some() {
        return delete_each_row(session, table);
    }
    // A table may have gained an index during the wait.
    let table = rows::table(session, table.oid)?;
    let (oid, indexes) = (table.oid, indexes_under(session.catalog(), table));
    let transaction = session.transaction_mut();
    indexes
        .into_iter()
        .for_each(|index| transaction.clear_index(index));
    transaction.clear_table(oid, rewrite)
}

/// Runs TRUNCATE triggers and empties the tables. DDL checks privileges and foreign keys.
pub(crate) fn truncate(session: &mut dyn Runtime, tables: &[Oid]) -> Result<()> {
    let tables = tables
        .iter()
        .map(|table| rows::table(session, *table).cloned())
        .collect::<Result<Vec<_>>>()?;
    let fire = |session: &mut dyn Runtime, timing| {
        tables
            .iter()
            .try_for_each(|table| fire_for_statement(session, table, timing, Event::Truncate, &[]))
    };
    fire(session, Timing::Before)?;
    tables
        .iter()
        .try_for_each(|table| remove_all_rows(session, table, Rewrite::Anew))?;
    fire(session, Timing::After)
}

/// Replaces all rows and rebuilds the indexes, with no triggers and no checks but the indexes'.
/// Read the rows with `all_rows` first.
pub(crate) fn replace_rows(session: &mut dyn Runtime, table: Oid, rows: Vec<Row>) -> Result<()> {
    let table = rows::table(session, table)?.clone();
    remove_all_rows(session, &table, Rewrite::Anew)?;
    if rows.is_empty() {
        return Ok(());
    }
    for row in rows {
        session.check_interrupt()?;
        if table.partition.is_some() {
            // Others may be writing other partitions, so the root's indexes cannot be built again.
            let lineage = checks::route(session, &table, &row)?;
            store_row(session, &lineage, None, &row, None)?;
        } else {
            session.transaction_mut().insert(table.oid, &row, None)?;
        }
    }
    match table.partition {
        Some(_) => Ok(()),
        None => build_indexes(session, table.oid),
    }
}

/// As [`replace_rows`], for a change that Postgres makes without touching the rows, so that older
/// snapshots still see them. `added` is the position of a new column, with the value that it has in all.
pub(crate) fn rewrite_in_place(
    session: &mut dyn Runtime,
    table: Oid,
    rows: Vec<(RowId, Row)>,
    added: Option<(usize, Value)>,
) -> Result<()> {
    let table = rows::table(session, table)?.clone();
    if table.partition.is_some() {
        return replace_rows(
            session,
            table.oid,
            rows.into_iter().map(|it| it.1).collect(),
        );
    }

    let origins: Vec<_> = rows
        .iter()
        .map(|(id, _)| session.transaction().origin(*id))
        .collect();
    remove_all_rows(session, &table, Rewrite::InPlace(added))?;
    for ((id, row), origin) in rows.into_iter().zip(origins) {
        session.check_interrupt()?;
        session.transaction_mut().put(id, &row, origin)?;
    }
    build_indexes(session, table.oid)
}

/// As [`replace_rows`], for a materialized view that others may be reading.
pub(crate) fn refill(session: &mut dyn Runtime, view: Oid, rows: Vec<Row>) -> Result<()> {
    let lineage = Lineage(Arc::new([rows::table(session, view)?.clone()]));
    delete_each_row(session, lineage.root())?;
    rows.into_iter().try_for_each(|row| {
        session.check_interrupt()?;
        store_row(session, &lineage, None, &row, None).map(drop)
    })
}

fn build_indexes(session: &mut dyn Runtime, root: Oid) -> Result<()> {
    let indexes = indexes_under(session.catalog(), rows::table(session, root)?);
    indexes
        .into_iter()
        .try_for_each(|index| build_index(session, index))
}

/// Checks the present rows against the table's CHECK or FOREIGN KEY constraint of that name.
pub(crate) fn validate_constraint(session: &mut dyn Runtime, table: Oid, name: &str) -> Result<()> {
    let constraint = rows::table(session, table)?.constraint_named(name).cloned();
    let constraint =
        constraint.ok_or_else(|| Error::internal("the constraint to check is gone"))?;
    validate_against(session, table, &constraint)
}

/// As [`validate_constraint`], for one of the table or of a table that it is a partition of.
pub(crate) fn validate_against(
    session: &mut dyn Runtime,
    table: Oid,
    constraint: &crate::catalog::Constraint,
) -> Result<()> {
    let (catalog, table) = (
        session.catalog().clone(),
        rows::table(session, table)?.clone(),
    );
    let name = &constraint.name;
    let link = Link::find(&catalog, constraint.oid).map(|it| it.on(&table));
    for_each_row(session, table.oid, |session, id, row| {
        if let Some(check) = constraint.check()
            && matches!(check.evaluate(session, &[&row])?, Value::Bool(false))
        {
            let error = error!(
                CHECK_VIOLATION,
                "check constraint \"{name}\" of relation \"{}\" is violated by some row",
                table.name
            );
            return Err(about(error.with_constraint(name), session, &table));
        }
        match link
            .as_ref()
            .map(|link| link.check_child(session, &row, false))
        {
            // The row may have gone, with the one that it referred to, since the scan began.
            Some(Err(error)) if rows::present_row(session, &table, id)?.is_some() => Err(error),
            _ => Ok(()),
        }
    })
}

/// Checks that no present row has a null in the column.
pub(crate) fn validate_not_null(
    session: &mut dyn Runtime,
    table: Oid,
    column: usize,
) -> Result<()> {
    let table = rows::table(session, table)?.clone();
    for_each_row(session, table.oid, |session, _, row| {
        if !row[column].is_null() {
            return Ok(());
        }
        let name = table.column_name(column);
        let error = error!(
            NOT_NULL_VIOLATION,
            "column \"{name}\" of relation \"{}\" contains null values", table.name
        );
        Err(about(error.with_column(name), session, &table))
    })
}
