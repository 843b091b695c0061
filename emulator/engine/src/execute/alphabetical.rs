//! `ORDER BY text LIMIT n` from a B-tree that is in byte order, not in the collation's.
//!
//! Texts with the same prefix of printable ASCII lie together in both orders. So the index is split
//! by prefix, one more character at a time, and a prefix that sorts outside what is wanted is never
//! read.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use emulator_types::{Result, Value, compare_beginning, letter_rank};

use super::Run;
use crate::catalog::Oid;
use crate::plan::{Alphabetical, Scan, Slot};
use crate::store::{Content, Fetched, RowId};
use crate::transaction::{Cursor, KeyRange, Snapshot, Transaction};

/// A prefix with this few rows is read, and not split further.
const FEW: usize = 24;
/// A longer prefix is not split further.
const LONGEST_BEGINNING: usize = 64;

/// The prefixes whose rows have yet to be read.
pub(super) struct Beginnings {
    /// The table that is scanned, and the partition root that stores its rows.
    tables: (Oid, Oid),
    /// The entries whose text is not null.
    texts: KeyRange,
    /// Each prefix, after its sort key: the collation ranks of its characters, inverted for a
    /// descending order.
    parts: BinaryHeap<Reverse<(Vec<u8>, Vec<u8>)>>,
    nulls: Option<KeyRange>,
    nulls_first: bool,
    descending: bool,
    /// Bounds from the conditions: a text, and the side of it on which no row is wanted.
    bounds: Vec<(Value, Ordering)>,
    pub cutoff: Slot,
}

impl Beginnings {
    pub fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.nulls.is_none()
    }

    /// Takes out the next rows, perhaps none, in the order of the table.
    pub fn next(
        &mut self,
        transaction: &Transaction,
        snapshot: Snapshot,
        cutoff: &Value,
    ) -> Result<Vec<RowId>> {
        let ((table, root), mut rows) = (self.tables, Vec::new());
        let read = |range, limit, rows: &mut Vec<RowId>| {
            let mut cursor = Cursor::index(table, range, false);
            transaction.fetch_ids(&mut cursor, root, snapshot, limit, rows)
        };
        if let Some(nulls) = (self.nulls).take_if(|_| self.nulls_first || self.parts.is_empty()) {
            if cutoff.is_null() {
                read(nulls, usize::MAX, &mut rows)?;
            }
        } else if let Some(Reverse((ranks, beginning))) = self.parts.pop()
            && self.is_wanted(&beginning, cutoff)
        {
            let mut rest = self.texts.beginning_with(&beginning);
            let limit = if beginning.len() < LONGEST_BEGINNING {
                FEW
            } else {
                usize::MAX
            };
            read(rest.clone(), limit, &mut rows)?;
            if rows.len() == limit {
                rows.clear();
                let (place, mut first) = (rest.beginning_length(), Fetched::default());
                let mut cursor = Cursor::index(table, rest.clone(), false);
                while !cursor.is_done() {
                    transaction.fetch_batch(
                        &mut cursor,
                        root,
                        snapshot,
                        1,
                        Content::Key,
                        &mut first,
                    )?;
                    let Some(&byte) = first.iter().next().and_then(|(_, key)| key.get(place))
                    else {
                        continue;
                    };
                    let part = rest.split_off(place, byte);
                    cursor = Cursor::index(table, rest.clone(), false);
                    match letter_rank(byte) {
                        Some(rank) => {
                            let rank = if self.descending { !rank } else { rank };
                            let longer = |bytes: &[u8], last| [bytes, &[last]].concat();
                            (self.parts)
                                .push(Reverse((longer(&ranks, rank), longer(&beginning, byte))));
                        }
                        // The text ends here, or goes on with a character that may sort anywhere.
                        None => read(part, usize::MAX, &mut rows)?,
                    }
                }
            }
        }
        rows.sort_unstable();
        Ok(rows)
    }

    fn is_wanted(&self, beginning: &[u8], cutoff: &Value) -> bool {
        let beyond = if self.descending {
            Ordering::Less
        } else {
            Ordering::Greater
        };
        let bounds = self.bounds.iter().map(|(text, side)| (text, *side));
        bounds.chain([(cutoff, beyond)]).all(|(bound, side)| {
            (bound.as_text()).is_none_or(|text| compare_beginning(beginning, text) != side)
        })
    }
}

impl Run<'_> {
    pub(super) fn beginnings(
        &mut self,
        scan: &Scan,
        walk: &Alphabetical,
        root: Oid,
    ) -> Result<Beginnings> {
        let prefix = self.values(&walk.path.prefix)?;
        let all = KeyRange::equal(walk.path.index.oid, &prefix);
        let cursor = Cursor::index(scan.table.oid, all.clone(), false);
        self.session.transaction().note_read(&cursor, root)?;
        let [texts, nulls] = all.split_nulls();
        let bounds = walk
            .bounds
            .iter()
            .map(|(text, side)| Ok((self.value(text)?, *side)));
        Ok(Beginnings {
            tables: (scan.table.oid, root),
            texts,
            parts: [Reverse(Default::default())].into(),
            nulls: Some(nulls).filter(|_| walk.bounds.is_empty()),
            nulls_first: walk.direction.nulls_first,
            descending: walk.direction.descending,
            bounds: bounds.collect::<Result<_>>()?,
            cutoff: walk.cutoff,
        })
    }
}
