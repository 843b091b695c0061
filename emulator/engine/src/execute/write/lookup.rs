//! Finding rows by a key that has no index, without a scan for each key.
//!
//! The first look-up in a transaction reads the table into a hash map. Row numbers only grow, so
//! each later one reads only the rows committed or written since, and skips those that have gone.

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
type KeyOf<'a> = &'a dyn Fn(&mut dyn Runtime, &[Value]) -> Result<Option<Vec<Value>>>;

/// The present rows of `table` that have `key`. `purpose` always comes with the same `key_of`.
pub(super) fn rows_with_key(
    session: &mut dyn Runtime,
    table: &Relation,
    purpose: Oid,
    key_of: KeyOf,
    key: &[Value],
) -> Result<Vec<(RowId, Row)>> {
    let mut lookup = session
        .state_mut()
        .writes
        .lookups
        .0
        .remove(&purpose)
        .unwrap_or_default();
    let latest = session.transaction_mut().latest();
    for unread in Cursor::between_snapshots(
        table.oid,
        std::mem::replace(&mut lookup.read_to, latest),
        latest,
    ) {
        for_each_found(session, unread, latest, |session, id, row| {
            if let Some(key) = key_of(session, &row)? {
                lookup.rows.entry(key).or_default().push(id);
            }
            Ok(())
        })?;
    }
    let mut found = Vec::new();
    if let Some(ids) = lookup.rows.get_mut(key) {
        for id in std::mem::take(ids) {
            // A row that is replaced after `latest` must still be found, as its successor is not yet.
            let decode = |data: &[u8]| decode_row(data, table.columns.len(), &[], session);
            found.extend(
                session
                    .transaction()
                    .row(id, latest, &decode)?
                    .map(|row| (id, row)),
            );
        }
        ids.extend(found.iter().map(|(id, _)| *id));
    }
    session.state_mut().writes.lookups.0.insert(purpose, lookup);
    Ok(found)
}
