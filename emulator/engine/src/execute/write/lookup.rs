//! Finding rows by a key that has no index, without a scan for each key.
//!
//! The first look-up in a transaction reads the table into a hash map. Row numbers only grow, so
//! each later one reads only the rows committed or written since, and skips those that have gone.

use std::collections::BTreeSet;

use emulator_types::{Result, Value};
use foldhash::HashMap;

use super::WriteState;
use crate::catalog::{Oid, Relation};
use crate::execute::Runtime;
use crate::execute::rows::for_each_found;
use crate::outcome::Row;
use crate::store::{RowId, decode_row};
use crate::transaction::{Cursor, Snapshot};

#[derive(Default)]
struct Lookup {
    /// It has every row from before this point.
    read_to: Snapshot,
    rows: HashMap<Vec<Value>, Vec<RowId>>,
    /// In the place of `rows`, where ranges of keys are looked for.
    ordered: BTreeSet<(Vec<u8>, RowId)>,
}

/// By the constraint or index that each serves.
#[derive(Default)]
pub(super) struct Lookups(HashMap<Oid, Lookup>);

impl WriteState {
    /// After a rollback or DDL, the maps no longer say which rows there are.
    pub fn forget_lookups(&mut self) {
        self.lookups.0.clear();
    }
}

/// The key of a row, or `None` to leave it out.
type KeyOf<'a, K> = &'a dyn Fn(&mut dyn Runtime, &[Value]) -> Result<Option<K>>;

impl Lookup {
    /// Takes a lookup out of the session, and brings it up to date by calling `add` with each row
    /// from `start` on that it lacks.
    fn take(
        session: &mut dyn Runtime,
        table: &Relation,
        purpose: Oid,
        start: Snapshot,
        mut add: impl FnMut(&mut dyn Runtime, &mut Self, RowId, &[Value]) -> Result<()>,
    ) -> Result<Self> {
        let lookups = &mut session.state_mut().writes.lookups.0;
        let mut lookup = lookups.remove(&purpose).unwrap_or(Self {
            read_to: start,
            ..Self::default()
        });
        let latest = session.transaction_mut().latest();
        let read_to = std::mem::replace(&mut lookup.read_to, latest);
        for unread in Cursor::between_snapshots(table.oid, read_to, latest) {
            for_each_found(session, unread, latest, |session, id, row| {
                add(session, &mut lookup, id, &row)
            })?;
        }
        Ok(lookup)
    }

    /// Those of the rows that still exist. One that was replaced after `read_to` counts too, since
    /// the lookup does not have its successor yet.
    fn present(
        &self,
        session: &dyn Runtime,
        table: &Relation,
        ids: impl IntoIterator<Item = RowId>,
    ) -> Result<Vec<(RowId, Row)>> {
        let decode = |data: &[u8]| decode_row(data, table.columns.len(), &[], session);
        let mut found = Vec::new();
        for id in ids {
            let row = session.transaction().row(id, self.read_to, &decode)?;
            found.extend(row.map(|row| (id, row)));
        }
        Ok(found)
    }
}

/// The present rows of `table` that have `key`. `purpose` always comes with the same `key_of`.
pub(super) fn rows_with_key(
    session: &mut dyn Runtime,
    table: &Relation,
    purpose: Oid,
    key_of: KeyOf<Vec<Value>>,
    key: &[Value],
) -> Result<Vec<(RowId, Row)>> {
    let mut lookup = Lookup::take(
        session,
        table,
        purpose,
        Snapshot::default(),
        |session, it, id, row| {
            if let Some(key) = key_of(session, row)? {
                it.rows.entry(key).or_default().push(id);
            }
            Ok(())
        },
    )?;
    let ids = lookup.rows.get_mut(key).map(std::mem::take);
    let found = lookup.present(session, table, ids.into_iter().flatten())?;
    if let Some(ids) = lookup.rows.get_mut(key) {
        ids.extend(found.iter().map(|(id, _)| *id));
    }
    session.state_mut().writes.lookups.0.insert(purpose, lookup);
    Ok(found)
}

/// As [`rows_with_key`], for keys from one to another, both included. `indexed` has the rows that an
/// index gave, and the point where that index ends: earlier rows need not be read.
pub(super) fn rows_between(
    session: &mut dyn Runtime,
    table: &Relation,
    purpose: Oid,
    key_of: KeyOf<Vec<u8>>,
    ranges: Vec<[Vec<u8>; 2]>,
    (mut ids, start): (Vec<RowId>, Snapshot),
) -> Result<Vec<(RowId, Row)>> {
    let lookup = Lookup::take(session, table, purpose, start, |session, it, id, row| {
        it.ordered
            .extend(key_of(session, row)?.map(|key| (key, id)));
        Ok(())
    })?;
    for [low, high] in ranges {
        let keys = (low, RowId::from(0))..=(high, RowId::from(i64::MAX));
        ids.extend(lookup.ordered.range(keys).map(|(_, id)| *id));
    }
    ids.sort_unstable();
    ids.dedup();
    let found = lookup.present(session, table, ids)?;
    session.state_mut().writes.lookups.0.insert(purpose, lookup);
    Ok(found)
}
