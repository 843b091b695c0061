//! What DDL does to stored rows. Each function acts on the catalog as it is now, so DDL changes
//! that first. The contents of dropped objects go by themselves at commit.

use std::sync::Arc;

use emulator_types::{Error, Result, Value, error};

use super::foreign_keys::Link;
use super::indexes::{conflicting_row, exclusion_operators, key_of, remove_row};
use super::reports::{about, with_key};
use super::triggers::fire_for_statement;
use super::{Event, Timing, checks};
use crate::catalog::{Catalog, Oid, Relation};
use crate::store::{Cursor, IndexEntry};
use crate::{Row, Session};

/// Replaces the entries of an index, and checks it if it is unique or an exclusion.
pub(crate) fn build_index(session: &mut Session, index: Oid) -> Result<()> {
    let catalog = session.catalog().clone();
    let (table, index) = catalog
        .index(index)
        .ok_or_else(|| Error::internal("the index to build is gone"))?;
    session.write_lease()?.clear_index(index.oid)?;
    if !index.has_entries() && exclusion_operators(table, index).is_none() {
        return Ok(());
    }
    session.for_each_row(Cursor::table(table.oid), |session, id, row| {
        let Some(key) = key_of(session, index, &row)? else {
            return Ok(());
        };
        if conflicting_row(session, table, index, &key, Some(id))?.is_some() {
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
            true => session
                .write_lease()?
                .insert_entry(&IndexEntry::new(index.oid, &key), id),
            false => Ok(()),
        }
    })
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

fn remove_all_rows(session: &mut Session, table: &Arc<Relation>) -> Result<()> {
    if table.partition.is_some() {
        return session.for_each_row(Cursor::table(table.oid), |session, id, row| {
            let lineage = checks::route(session, table, &row)?;
            remove_row(session, &lineage, id, &row, session.depth())
        });
    }
    let indexes = indexes_under(session.catalog(), table);
    let lease = session.write_lease()?;
    lease.clear_table(table.oid)?;
    indexes
        .into_iter()
        .try_for_each(|index| lease.clear_index(index))
}

/// Runs TRUNCATE triggers and empties the tables. DDL checks privileges and foreign keys.
pub(crate) fn truncate(session: &mut Session, tables: &[Oid]) -> Result<()> {
    let tables = tables
        .iter()
        .map(|table| session.table(*table).cloned())
        .collect::<Result<Vec<_>>>()?;
    let fire = |session: &mut Session, timing| {
        tables
            .iter()
            .try_for_each(|table| fire_for_statement(session, table, timing, Event::Truncate, &[]))
    };
    fire(session, Timing::Before)?;
    tables
        .iter()
        .try_for_each(|table| remove_all_rows(session, table))?;
    fire(session, Timing::After)
}

/// Replaces all rows and rebuilds the indexes, with no triggers and no checks but the indexes'.
/// Read the rows with `session.all_rows` first.
pub(crate) fn replace_rows(session: &mut Session, table: Oid, rows: Vec<Row>) -> Result<()> {
    let table = session.table(table)?.clone();
    let root = session.catalog().partition_root(&table).clone();
    remove_all_rows(session, &table)?;
    if rows.is_empty() {
        return Ok(());
    }
    for row in rows {
        session.check_interrupt()?;
        session.write_lease()?.insert(root.oid, &row, &[])?;
    }
    indexes_under(session.catalog(), &root)
        .into_iter()
        .try_for_each(|index| build_index(session, index))
}

/// Checks the present rows against the table's CHECK or FOREIGN KEY constraint of that name.
pub(crate) fn validate_constraint(session: &mut Session, table: Oid, name: &str) -> Result<()> {
    let (catalog, table) = (session.catalog().clone(), session.table(table)?.clone());
    let constraint = table
        .constraint_named(name)
        .ok_or_else(|| Error::internal("the constraint to check is gone"))?;
    let link = Link::find(&catalog, constraint.oid);
    session.for_each_row(Cursor::table(table.oid), |session, _, row| {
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
        link.as_ref()
            .map_or(Ok(()), |link| link.check_child(session, &row))
    })
}

/// Checks that no present row has a null in the column.
pub(crate) fn validate_not_null(session: &mut Session, table: Oid, column: usize) -> Result<()> {
    let table = session.table(table)?.clone();
    session.for_each_row(Cursor::table(table.oid), |session, _, row| {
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
