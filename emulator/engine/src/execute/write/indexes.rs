//! Storing and removing rows with their index entries.

use emulator_types::{Result, Value};

use super::Lineage;
use super::conflicts::{
    Conflict, conflict, exclusion_operators, is_deferrable, is_exempt, key_of, violation,
};
use crate::catalog::Oid;
use crate::execute::Runtime;
use crate::store::{Key, RowId, index_key};
use crate::transaction::Link;

/// A row that has been removed, perhaps to be replaced.
pub(super) struct Replaced<'a> {
    pub id: RowId,
    pub row: &'a [Value],
    keys: Vec<Key>,
    pub origin: Option<Link>,
}

/// Stores a row, and gives it with the deferrable indexes on which it may conflict for now.
///
/// With `arbiters`, a conflict on one of those indexes (on any, if the list is empty) is neither an
/// error nor a wait: nothing is stored, and it gives `None`.
pub(super) fn store_row(
    session: &mut dyn Runtime,
    lineage: &Lineage,
    old: Option<&Replaced>,
    row: &[Value],
    arbiters: Option<&[Oid]>,
) -> Result<Option<(RowId, Vec<Oid>)>> {
    let (root, origin) = (lineage.root().oid, old.and_then(|old| old.origin));
    let id = session.transaction_mut().insert(root, row, origin)?;
    let is_watched = session.transaction().is_serializable();
    let (mut keys, mut rechecks) = (Vec::new(), Vec::new());
    for table in lineage.tables() {
        for index in &table.indexes {
            let is_constraint = index.parent.is_none()
                && (index.unique || exclusion_operators(table, index).is_some());
            if !index.has_entries() && !is_constraint {
                continue;
            }
            let Some(values) = key_of(session, index, row)? else {
                continue;
            };
            let key = (index.has_entries()).then(|| index_key(index.oid, &values));
            let is_deferrable = is_constraint && is_deferrable(table, index);
            // An update that leaves a key as it was keeps the place that the old version had.
            let is_settled = match (old, &key) {
                _ if !is_constraint || is_exempt(index, &values) => true,
                (Some(old), Some(key)) if !is_deferrable => old.keys.contains(key),
                (Some(old), None) if !is_deferrable => {
                    key_of(session, index, old.row)?.as_ref() == Some(&values)
                }
                _ => false,
            };
            let is_arbiter = arbiters.is_some_and(|it| it.is_empty() || it.contains(&index.oid));
            keys.extend(key.clone().filter(|_| arbiters.is_some() || is_watched));
            let conflict = match key {
                Some(key) if index.unique && !is_settled && !is_deferrable => {
                    claim(session, &key, id, !is_arbiter)?
                }
                key => {
                    let entry = key.map(|key| session.transaction_mut().insert_entry(key, id));
                    entry.transpose()?;
                    if is_settled {
                        continue;
                    }
                    let waits = !is_deferrable && !is_arbiter;
                    conflict(session, table, index, &values, Some(id), waits)?
                }
            };
            match conflict {
                None => {}
                Some(_) if is_deferrable => rechecks.push(index.oid),
                Some(Conflict::Row(other)) if !is_arbiter => {
                    // A serializable transaction that had read the key as absent gets a
                    // serialization failure here, in place of the violation.
                    session.transaction().note_row(root, &keys)?;
                    return Err(violation(session, table, index, row, other)?);
                }
                Some(_) => {
                    session.transaction_mut().retract(id, &keys);
                    return Ok(None);
                }
            }
        }
    }
    if is_watched {
        session.transaction().note_row(root, &keys)?;
        if old.is_none_or(|old| old.keys != keys) {
            session.transaction().note_new_entries(root, &keys)?;
        }
    }
    Ok(Some((id, rechecks)))
}

/// Gives a new row its entry in a unique index, and looks for another row with that key.
fn claim(session: &mut dyn Runtime, key: &Key, id: RowId, waits: bool) -> Result<Option<Conflict>> {
    let transaction = session.transaction_mut();
    while let Some(rival) = transaction.claim_entry(key, id)? {
        if !waits {
            return Ok(Some(Conflict::Undecided(rival)));
        }
        transaction.wait_for(&rival)?;
    }
    Ok(transaction.other_with_key(key, id)?.map(Conflict::Row))
}

/// Removes a row for a statement that is `depth` calls deep.
pub(super) fn remove_row<'a>(
    session: &mut dyn Runtime,
    lineage: &Lineage,
    id: RowId,
    row: &'a [Value],
    depth: usize,
) -> Result<Replaced<'a>> {
    let mut keys = Vec::new();
    let indexes = lineage.tables().flat_map(|table| &table.indexes);
    for index in indexes.filter(|index| index.has_entries()) {
        keys.extend(key_of(session, index, row)?.map(|key| index_key(index.oid, &key)));
    }
    let origin = (session.transaction_mut()).delete(id, row, keys.clone(), depth)?;
    Ok(Replaced {
        id,
        row,
        keys,
        origin,
    })
}
