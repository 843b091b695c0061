//! Postgres refuses to change rows of a published table that subscribers could not identify.

use emulator_types::{Result, error};

use super::Event;
use crate::catalog::{Catalog, Publication, Relation, ReplicaIdentity};

/// Checks a table, or each partition of it that holds rows.
pub(super) fn check(catalog: &Catalog, table: &Relation, event: Event) -> Result<()> {
    if table.partition_key.is_some() && event != Event::Insert {
        return (catalog.partitions(table.oid)).try_for_each(|it| check(catalog, it, event));
    }
    let publishes = match event {
        Event::Update => |it: &Publication| it.update,
        Event::Delete => |it: &Publication| it.delete,
        Event::Insert | Event::Truncate => return Ok(()),
    };
    for publication in catalog.publications().filter(|it| publishes(it)) {
        if let Some(named) = publication.published_as(catalog, table) {
            check_in(catalog, publication, table, named, event)?;
        }
    }
    Ok(())
}

/// The columns of the index that identifies a row, if there is one.
fn key_columns(catalog: &Catalog, table: &Relation) -> Option<Vec<usize>> {
    match table.replica_identity {
        ReplicaIdentity::Default => {
            let key = catalog.lineage(table).find_map(Relation::primary_key)?;
            (!key.deferrable).then(|| key.columns.clone())
        }
        ReplicaIdentity::Index(index) => table.index(index)?.columns(),
        ReplicaIdentity::Full | ReplicaIdentity::Nothing => None,
    }
}

fn check_in(
    catalog: &Catalog,
    publication: &Publication,
    table: &Relation,
    named: &Relation,
    event: Event,
) -> Result<()> {
    let (verb, changes, doing) = match event {
        Event::Update => ("update", "updates", "updating"),
        _ => ("delete from", "deletes", "deleting from"),
    };
    let (name, key) = (&table.name, key_columns(catalog, table));
    let is_full = table.replica_identity == ReplicaIdentity::Full;
    if let Some(entry) = publication.entry(named.oid) {
        let key = key.as_deref().unwrap_or_default();
        let is_uncovered =
            |listed: &Vec<usize>| is_full || key.iter().any(|at| !listed.contains(at));
        let fault = if !is_full && entry.filter_columns.iter().any(|at| !key.contains(at)) {
            Some(
                "Column used in the publication WHERE expression is not part of the replica identity.",
            )
        } else {
            (entry.columns.as_ref().is_some_and(is_uncovered)).then_some(
                "Column list used by the publication does not cover the replica identity.",
            )
        };
        if let Some(fault) = fault {
            return Err(
                error!(INVALID_COLUMN_REFERENCE, "cannot {verb} table \"{name}\"")
                    .with_detail(fault),
            );
        }
    }
    if is_full || key.is_some() {
        return Ok(());
    }
    let error = error!(
        OBJECT_NOT_IN_PREREQUISITE_STATE,
        "cannot {verb} table \"{name}\" because it does not have a replica identity and publishes {changes}"
    );
    Err(error.with_hint(format!(
        "To enable {doing} the table, set REPLICA IDENTITY using ALTER TABLE."
    )))
}
