//! GIN and GiST indexes: for each term, the rows that have it. And vector indexes, which work alike.
//!
//! Such an index covers the rows below some number, and a search also tries all later ones. It
//! keeps the rows that were deleted, which does no harm since no number is used twice. So a write
//! never touches it, and it is extended outside any transaction, many rows at a time.
//!
//! Its entries are a key's position and a term. Each leads to a row of the table, or to a list of
//! them, which is stored as a row of the index itself. Row 0 of the index is its [`Coverage`].
//! A vector index has only lists: each row's identifier, its code's length, and its code.

use emulator_types::{BareEnv, Result, TERMS_VERSION, Value};
use foldhash::HashMap;

use super::connections::Batch;
use super::{Content, Reader, RowId, decode_row, encode_row};
use crate::catalog::Oid;

/// So few rows cost less as an entry each than as a list.
const MOST_UNLISTED: usize = 2;
/// A list of codes ends once it has this many bytes.
const LONGEST_LIST: usize = 64 << 10;
/// About so many bytes are stored at a time. A statement that runs out of time keeps what it has stored.
const BYTES_AT_ONCE: usize = 8 << 20;

/// How far an index has been built: the rows that it "covers". This has nothing to do with test
/// coverage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Coverage {
    /// It has every row with a lesser number.
    pub end: i64,
    lists: i64,
}

impl Coverage {
    pub fn lists(self, index: Oid) -> impl Iterator<Item = RowId> {
        (1..=self.lists).map(move |number| RowId::new(index, number))
    }
}

/// What an index lacks of some rows, which must be added in order.
#[derive(Default)]
pub(crate) struct Additions {
    pub index: Oid,
    terms: HashMap<Vec<u8>, Vec<RowId>>,
    codes: Vec<Vec<u8>>,
    bytes: usize,
    /// A buffer for one key or code.
    item: Vec<u8>,
}

impl Additions {
    pub fn new(index: Oid) -> Self {
        Self {
            index,
            ..Self::default()
        }
    }

    pub fn is_full(&self) -> bool {
        self.bytes >= BYTES_AT_ONCE
    }

    /// `position` is as for [`term_key`].
    pub fn add_term(&mut self, position: Option<usize>, term: &[u8], id: RowId) {
        term_key(self.index, position, term, &mut self.item);
        self.bytes += size_of::<RowId>();
        match self.terms.get_mut(&self.item) {
            Some(rows) if rows.last() == Some(&id) => {}
            Some(rows) => rows.push(id),
            None => {
                self.terms.insert(self.item.clone(), vec![id]);
                self.bytes += self.item.len() + size_of::<Vec<RowId>>();
            }
        }
    }

    pub fn add_code(&mut self, id: RowId, write: impl FnOnce(&mut Vec<u8>)) {
        self.item.clear();
        write(&mut self.item);
        let length = (self.item.len() as u32).to_le_bytes();
        let record = [&id.0.to_le_bytes()[..], &length, &self.item].concat();
        self.bytes += record.len();
        match self.codes.last_mut() {
            Some(list) if list.len() < LONGEST_LIST => list.extend(record),
            _ => self.codes.push(record),
        }
    }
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

/// Of the record that these bytes begin. While they do not say, it is that of the record's head.
fn record_length(start: &[u8]) -> usize {
    let length = start
        .get(size_of::<RowId>()..)
        .and_then(|it| it.first_chunk());
    size_of::<RowId>() + size_of::<u32>() + length.map_or(0, |it| u32::from_le_bytes(*it) as usize)
}

/// Visits the whole records of a list of codes, and gives what follows them.
#[inline(always)]
fn visit_codes<'a>(mut rest: &'a [u8], visit: &mut impl FnMut(RowId, &[u8])) -> &'a [u8] {
    while let Some((id, record)) = rest.split_first_chunk()
        && let Some((length, record)) = record.split_first_chunk()
        && let Some(parts) = record.split_at_checked(u32::from_le_bytes(*length) as usize)
    {
        visit(RowId(i64::from_le_bytes(*id)), parts.0);
        rest = parts.1;
    }
    rest
}

impl Reader<'_> {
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

    /// Visits the rows of one list of a vector index. Copying the list would take a third as long
    /// as scoring it, so only a record that lies on two pages is put together.
    #[inline(always)]
    pub fn codes(self, list: RowId, visit: &mut impl FnMut(RowId, &[u8])) -> Result<()> {
        let mut torn = Vec::new();
        self.pieces(list, &mut |mut piece| {
            while !torn.is_empty() && !piece.is_empty() {
                let more;
                (more, piece) = piece.split_at(piece.len().min(record_length(&torn) - torn.len()));
                torn.extend_from_slice(more);
                if visit_codes(&torn, visit).is_empty() {
                    torn.clear();
                }
            }
            torn.extend_from_slice(visit_codes(piece, visit));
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
    /// Extends an index to the number `end`.
    pub fn extend_index(&mut self, from: Coverage, end: i64, additions: &Additions) -> Result<()> {
        let (index, mut postings) = (additions.index, Vec::from_iter(&additions.terms));
        postings.sort_unstable_by_key(|it| it.0);
        if from == Coverage::default() {
            self.tables()?.clear(index)?;
        }
        let (mut lists, mut entries) = (Vec::new(), Vec::new());
        let next_list = |made: usize| RowId::new(index, from.lists + made as i64 + 1);
        for codes in &additions.codes {
            lists.push((next_list(lists.len()), codes.clone()));
        }
        for (key, rows) in postings {
            if rows.len() <= MOST_UNLISTED {
                entries.extend(rows.iter().map(|row| (*row, &key[..])));
            } else {
                let list = next_list(lists.len());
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
