//! GIN and GiST indexes: for each term, the rows that have it.
//!
//! Such an index covers the rows below some number, and a search also tries all later ones. It
//! keeps the rows that were deleted, which does no harm since no number is used twice. So a write
//! never touches it, and it is extended outside any transaction, many rows at a time.
//!
//! Its entries are a key's position and a term. Each leads to a row of the table, or to a list of
//! them, which is stored as a row of the index itself. Row 0 of the index is its [`Coverage`].

use emulator_types::{BareEnv, Result, TERMS_VERSION, Value};

use super::connections::Batch;
use super::tables::Tables;
use super::{Content, RowId, decode_row, encode_row};
use crate::catalog::Oid;

/// So few rows cost less as an entry each than as a list.
const MOST_UNLISTED: usize = 2;

/// How far an index has been built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Coverage {
    /// It has every row with a lesser number.
    pub end: i64,
    lists: i64,
}

/// The key for a term of the index key at `position`. With `None`, for rows whose terms are unknown.
pub(crate) fn term_key(index: Oid, position: Option<usize>, term: &[u8], key: &mut Vec<u8>) {
    key.clear();
    key.extend(index.to_be_bytes());
    key.push(position.map_or(0, |position| position as u8 + 1));
    key.extend_from_slice(term);
}

/// Each number as its distance from the last, seven bits to a byte.
fn pack(rows: &[RowId]) -> Vec<u8> {
    let (mut bytes, mut last) = (Vec::with_capacity(rows.len() + 8), 0);
    for row in rows {
        let mut step = row.0 - std::mem::replace(&mut last, row.0);
        while step >= 0x80 {
            bytes.push(step as u8 | 0x80);
            step >>= 7;
        }
        bytes.push(step as u8);
    }
    bytes
}

fn unpack(bytes: &[u8], rows: &mut Vec<RowId>) {
    rows.reserve(bytes.len());
    let (mut last, mut shift) = (0_i64, 0);
    for byte in bytes {
        last = last.wrapping_add(i64::from(byte & 0x7F).wrapping_shl(shift));
        shift += 7;
        if *byte < 0x80 {
            rows.push(RowId(last));
            shift = 0;
        }
    }
}

impl Tables<'_> {
    /// An index with another version's terms covers nothing.
    pub fn coverage(self, index: Oid) -> Result<Coverage> {
        let data = self.row(RowId::new(index, 0))?.unwrap_or_default();
        Ok(match decode_row(&data, 3, &[], &BareEnv)?[..] {
            [
                Value::Int(TERMS_VERSION),
                Value::Int(end),
                Value::Int(lists),
            ] => Coverage { end, lists },
            _ => Coverage::default(),
        })
    }

    /// In order, the rows that have a term from one key to another, both included.
    pub fn postings(self, index: Oid, low: &[u8], high: &[u8]) -> Result<Vec<RowId>> {
        let (mut rows, mut lists, end) = (Vec::new(), Vec::new(), [high, &[0]].concat());
        self.scan_entries(
            (low, RowId(0)),
            &end,
            false,
            Content::Nothing,
            |_, id, _| {
                match id.table() == index {
                    true => lists.push(id),
                    false => rows.push(id),
                }
                true
            },
        )?;
        lists.sort_unstable();
        self.rows_among(&lists, |_, list| {
            unpack(list, &mut rows);
            true
        })?;
        rows.sort();
        rows.dedup();
        Ok(rows)
    }
}

impl Batch<'_> {
    /// Extends an index to the number `end`, with each key's rows. Both must be in order.
    pub fn add_postings(
        &mut self,
        index: Oid,
        from: Coverage,
        end: i64,
        postings: &[(Vec<u8>, Vec<RowId>)],
    ) -> Result<()> {
        if from == Coverage::default() {
            self.tables()?.clear(index)?;
        }
        let (mut lists, mut entries) = (Vec::new(), Vec::new());
        for (key, rows) in postings {
            if rows.len() <= MOST_UNLISTED {
                entries.extend(rows.iter().map(|row| (*row, &key[..])));
            } else {
                let list = RowId::new(index, from.lists + lists.len() as i64 + 1);
                lists.push((list, pack(rows)));
                entries.push((list, &key[..]));
            }
        }
        let rows = lists.iter().map(|(id, list)| (*id, &list[..]));
        self.write_all(rows, |tables, rows| tables.insert_rows(rows))?;
        self.write_all(entries.into_iter(), |tables, it| tables.insert_entries(it))?;
        // A reader may come in between, so this is last.
        let lists = from.lists + lists.len() as i64;
        let coverage = encode_row(&[TERMS_VERSION, end, lists].map(Value::Int));
        let (tables, id) = (self.tables()?, RowId::new(index, 0));
        tables.delete_rows(&[id])?;
        tables.insert_rows(&[(id, &coverage)])
    }
}
