//! Reading rows and index entries straight from their B-trees, in the layout that SQLite's "Database
//! File Format" fixes. Running a statement for them costs several times as much.

use std::cmp::Ordering;

use emulator_types::{Error, Result, error};

use super::pages::PAGE;
use super::{Content, RowId};

const INDEX_INTERIOR: u8 = 2;
const TABLE_INTERIOR: u8 = 5;
const INDEX_LEAF: u8 = 10;
const TABLE_LEAF: u8 = 13;
/// The first page begins with the file's header.
const FILE_HEADER: usize = 100;
/// A longer record goes on in a chain of other pages, and keeps at least `LEAST_ON_PAGE` bytes.
const MOST_ON_TABLE_PAGE: usize = PAGE - 35;
const MOST_ON_INDEX_PAGE: usize = (PAGE - 12) * 64 / 255 - 23;
const LEAST_ON_PAGE: usize = (PAGE - 12) * 32 / 255 - 23;
/// As SQLite's own limits. Only a damaged file has more.
const MOST_LEVELS: usize = 20;
const LONGEST_RECORD: usize = i32::MAX as usize;

/// A database as it is between two commits.
pub(super) trait PageSource {
    /// The first is 1.
    fn page(&self, number: u32) -> Option<&[u8]>;
}

impl PageSource for memmap2::Mmap {
    fn page(&self, number: u32) -> Option<&[u8]> {
        let end = number as usize * PAGE;
        self.get(end.checked_sub(PAGE)?..end)
    }
}

/// The pages at which the tables `rows` and `entries` begin. They never move within one file.
#[derive(Clone, Copy)]
pub(super) struct Roots {
    rows: u32,
    entries: u32,
}

impl Roots {
    /// `None` for a file that another program has laid out in some other way.
    pub fn find(source: &dyn PageSource) -> Option<Self> {
        let first = source.page(1)?;
        let (page_size, reserved) = (u16::from_be_bytes([first[16], first[17]]), first[20]);
        let schema = Node::at(first, FILE_HEADER).filter(|it| it.kind == TABLE_LEAF)?;
        if (usize::from(page_size), reserved) != (PAGE, 0) {
            return None;
        }
        let root_of = |table: &[u8]| {
            (0..schema.len()).find_map(|at| {
                let [_, name, _, root] = fields(Cell::of_table(schema.cell(at)?)?.1.rest)?;
                (name.1 == table).then(|| u32::try_from(integer(root)).ok())?
            })
        };
        Some(Self {
            rows: root_of(b"rows")?,
            entries: root_of(b"entries")?,
        })
    }
}

/// The high bit of each byte, and those that are set in a varint of eight bytes.
const MORE_BITS: u64 = 0x8080_8080_8080_8080;
const EIGHT_BYTES: u64 = 0x8080_8080_8080_8000;

/// The varint of a number, if that has eight bytes. Two such are in the order of their numbers.
fn as_eight_bytes(number: i64) -> Option<u64> {
    let bits = (1 << 49..1 << 56)
        .contains(&number)
        .then_some(number as u64)?;
    let fours = (bits >> 28) << 32 | bits & 0x0FFF_FFFF;
    let pairs = (fours & 0x0FFF_C000_0FFF_C000) << 2 | fours & 0x0000_3FFF_0000_3FFF;
    Some((pairs & 0x3F80_3F80_3F80_3F80) << 1 | pairs & 0x007F_007F_007F_007F | EIGHT_BYTES)
}

/// Seven bits to a byte, the highest first, but all eight of a ninth byte.
#[inline(always)]
fn varint(input: &mut &[u8]) -> Option<u64> {
    if let [only @ ..0x80, rest @ ..] = *input {
        *input = rest;
        return Some(u64::from(*only));
    }
    // A row's identifier nearly always has eight.
    if let Some((bytes, rest)) = input.split_first_chunk()
        && let bits = u64::from_be_bytes(*bytes)
        && bits & MORE_BITS == EIGHT_BYTES
    {
        let pairs = (bits & 0x7F00_7F00_7F00_7F00) >> 1 | bits & 0x007F_007F_007F_007F;
        let fours = (pairs & 0x3FFF_0000_3FFF_0000) >> 2 | pairs & 0x0000_3FFF_0000_3FFF;
        *input = rest;
        return Some((fours >> 32) << 28 | fours & 0x0FFF_FFFF);
    }
    let mut value = 0;
    for at in 0..9 {
        let byte = *input.get(at)?;
        value = match at {
            8 => value << 8 | u64::from(byte),
            _ => value << 7 | u64::from(byte & 0x7F),
        };
        if byte < 0x80 || at == 8 {
            *input = &input[at + 1..];
            break;
        }
    }
    Some(value)
}

/// The number that gives a value's type and length, and its bytes.
type Field<'a> = (u64, &'a [u8]);

/// The first fields of a record.
#[inline(always)]
fn fields<const N: usize>(record: &[u8]) -> Option<[Field<'_>; N]> {
    let mut header = record;
    let mut body = record.get(varint(&mut header)? as usize..)?;
    let mut found = [(0, body); N];
    for field in &mut found {
        field.0 = varint(&mut header)?;
        let length = match field.0 {
            0..12 => [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0][field.0 as usize],
            sized => (sized as usize - 12) / 2,
        };
        (field.1, body) = body.split_at_checked(length)?;
    }
    Some(found)
}

/// The store has no negative ones. 0 and 1 have types of their own, and no bytes.
#[inline(always)]
fn integer((kind, bytes): Field) -> i64 {
    (bytes.iter()).fold(i64::from(kind == 9), |sum, it| sum << 8 | i64::from(*it))
}

/// One page of a tree.
#[derive(Clone, Copy)]
struct Node<'a> {
    page: &'a [u8],
    kind: u8,
    /// Where each cell is.
    places: &'a [[u8; 2]],
}

impl<'a> Node<'a> {
    #[inline(always)]
    fn at(page: &'a [u8], start: usize) -> Option<Self> {
        let [kind, _, _, high, low] = *page.get(start..)?.first_chunk()?;
        let first = start + if kind < INDEX_LEAF { 12 } else { 8 };
        let places = page.get(first..first + 2 * usize::from(u16::from_be_bytes([high, low])))?;
        let places = places.as_chunks().0;
        Some(Self { page, kind, places })
    }

    #[inline(always)]
    fn len(self) -> usize {
        self.places.len()
    }

    #[inline(always)]
    fn is_leaf(self) -> bool {
        self.kind >= INDEX_LEAF
    }

    /// From after its child's number, if it has one, to the page's end.
    #[inline(always)]
    fn cell(self, at: usize) -> Option<&'a [u8]> {
        let start = usize::from(u16::from_be_bytes(*self.places.get(at)?));
        self.page.get(start + if self.is_leaf() { 0 } else { 4 }..)
    }

    /// The page before a cell, or with `len()` the one after them all.
    #[inline(always)]
    fn child(self, at: usize) -> Option<u32> {
        let start = (self.places.get(at)).map_or(8, |it| usize::from(u16::from_be_bytes(*it)));
        Some(u32::from_be_bytes(*self.page.get(start..)?.first_chunk()?))
    }

    /// A table's cell, from the start of its row's identifier.
    #[inline(always)]
    fn key(self, at: usize) -> Option<&'a [u8]> {
        let mut cell = self.cell(at)?;
        if self.is_leaf() {
            varint(&mut cell)?;
        }
        Some(cell)
    }

    /// Of a table's cell: its row, or the last that its child may have.
    #[inline(always)]
    fn row_id(self, at: usize) -> Option<RowId> {
        Some(RowId(varint(&mut self.key(at)?)? as i64))
    }

    /// Whether a table's cell comes before a row. `stored` is that row [`as_eight_bytes`].
    #[inline(always)]
    fn is_before(self, at: usize, id: RowId, stored: Option<u64>) -> Option<bool> {
        let mut key = self.key(at)?;
        match (key.first_chunk().map(|it| u64::from_be_bytes(*it)), stored) {
            (Some(bits), Some(sought)) if bits & MORE_BITS == EIGHT_BYTES => Some(bits < sought),
            _ => Some((varint(&mut key)? as i64) < id.0),
        }
    }

    /// How many of its cells, from the first, pass a test.
    #[inline(always)]
    fn count(self, mut passes: impl FnMut(usize) -> Option<bool>) -> Option<usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = (low + high) / 2;
            match passes(middle)? {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        Some(low)
    }
}

/// A record's length, and its page from where it begins.
#[derive(Clone, Copy)]
struct Cell<'a> {
    length: usize,
    rest: &'a [u8],
}

impl<'a> Cell<'a> {
    #[inline(always)]
    fn of_table(mut rest: &'a [u8]) -> Option<(RowId, Self)> {
        let (length, id) = (varint(&mut rest)? as usize, varint(&mut rest)?);
        Some((RowId(id as i64), Self { length, rest }))
    }

    #[inline(always)]
    fn of_index(mut rest: &'a [u8]) -> Option<Self> {
        let length = varint(&mut rest)? as usize;
        Some(Self { length, rest })
    }

    /// The record, which is put together in `buffer` if its page has only the start of it.
    #[inline(always)]
    fn record<'b>(
        self,
        most_on_page: usize,
        source: &dyn PageSource,
        buffer: &'b mut Vec<u8>,
    ) -> Option<&'b [u8]>
    where
        'a: 'b,
    {
        match self.length <= most_on_page {
            true => self.rest.get(..self.length),
            false => (self.gather(most_on_page, source, buffer)).map(|()| &buffer[..]),
        }
    }

    fn gather(self, most: usize, source: &dyn PageSource, buffer: &mut Vec<u8>) -> Option<()> {
        buffer.clear();
        (self.length <= LONGEST_RECORD).then(|| buffer.reserve_exact(self.length))?;
        self.pieces(most, source, |piece| buffer.extend_from_slice(piece))
    }

    /// Visits the part of the record that each of its pages has.
    fn pieces(
        self,
        most: usize,
        source: &dyn PageSource,
        mut visit: impl FnMut(&[u8]),
    ) -> Option<()> {
        let on_page = match self.length {
            whole if whole <= most => whole,
            long => Some(LEAST_ON_PAGE + (long - LEAST_ON_PAGE) % (PAGE - 4))
                .filter(|it| *it <= most)
                .unwrap_or(LEAST_ON_PAGE),
        };
        let (mut part, mut link) = self.rest.split_at_checked(on_page)?;
        let mut left = Some(self.length).filter(|it| *it <= LONGEST_RECORD)?;
        while left > part.len() {
            visit(part);
            left -= part.len();
            let next = u32::from_be_bytes(*link.first_chunk()?);
            (link, part) = source.page(next)?.split_at_checked(4)?;
        }
        visit(&part[..left]);
        Some(())
    }
}

/// The tables `rows` and `entries`. Within it, `None` means a damaged page.
#[derive(Clone, Copy)]
pub(crate) struct Trees<'a> {
    pub(super) source: &'a dyn PageSource,
    pub(super) roots: Roots,
}

#[cold]
fn damaged() -> Error {
    error!(DATA_CORRUPTED, "a stored page is damaged")
}

impl<'a> Trees<'a> {
    #[inline(always)]
    fn node(self, number: u32, level: usize, kinds: [u8; 2]) -> Option<Node<'a>> {
        let node = Node::at(self.source.page(number)?, 0)?;
        (kinds.contains(&node.kind) && level < MOST_LEVELS).then_some(node)
    }

    /// See [`Reader::scan_rows`](super::Reader::scan_rows).
    pub(super) fn scan_rows(
        self,
        [low, high]: [RowId; 2],
        content: Content,
        mut visit: impl FnMut(RowId, &[u8]) -> bool,
    ) -> Result<()> {
        let (mut rows, mut next) = (Rows::of(self), Some(RowId(low.0 + 1)));
        let mut scan = || {
            while let Some(first) = next.filter(|it| *it < high) {
                let (leaf, start) = rows.seek(first)?;
                for at in start..leaf.node.len() {
                    let (id, cell) = Cell::of_table(leaf.node.cell(at)?)?;
                    let data = match content {
                        _ if id >= high => return Some(()),
                        Content::Row => rows.data(cell)?,
                        _ => &[],
                    };
                    if !visit(id, data) {
                        return Some(());
                    }
                }
                next = leaf.last.0.checked_add(1).map(RowId);
            }
            Some(())
        };
        scan().ok_or_else(damaged)
    }

    /// See [`Reader::rows_among`](super::Reader::rows_among).
    pub(super) fn rows_among(
        self,
        ids: &[RowId],
        mut visit: impl FnMut(RowId, &[u8]) -> bool,
    ) -> Result<()> {
        let mut rows = Rows::of(self);
        for id in ids {
            if (rows.find(*id).ok_or_else(damaged)?).is_some_and(|data| !visit(*id, data)) {
                break;
            }
        }
        Ok(())
    }

    /// See [`Reader::pieces`](super::Reader::pieces).
    pub(super) fn pieces(self, id: RowId, visit: &mut dyn FnMut(&[u8])) -> Result<()> {
        let Some(cell) = Rows::of(self).cell(id).ok_or_else(damaged)? else {
            return Ok(());
        };
        let mut header = cell.rest.first().map_or(0, |it| usize::from(*it));
        let after_header =
            |piece: &[u8]| visit(piece.get(std::mem::take(&mut header)..).unwrap_or_default());
        (cell.pieces(MOST_ON_TABLE_PAGE, self.source, after_header)).ok_or_else(damaged)
    }

    /// See [`Reader::scan_entries`](super::Reader::scan_entries).
    pub(super) fn scan_entries(
        self,
        from: (&[u8], RowId),
        to: &[u8],
        backward: bool,
        content: Content,
        visit: impl FnMut(&[u8], RowId, &[u8]) -> bool,
    ) -> Result<()> {
        let mut walk = Walk {
            trees: self,
            rows: (content == Content::Row).then(|| Rows::of(self)),
            buffer: Vec::new(),
            to,
            backward,
            visit,
        };
        let walked = walk.page(self.roots.entries, 0, Some(from));
        walked.map(drop).ok_or_else(damaged)
    }
}

/// A page of `rows` that a search has passed through.
#[derive(Clone, Copy)]
struct Stop<'a> {
    node: Node<'a>,
    level: usize,
    /// The first and the last row that may be under it.
    first: RowId,
    last: RowId,
    /// The cell after the one that was last taken.
    next: usize,
}

impl Stop<'_> {
    #[inline(always)]
    fn spans(&self, id: RowId) -> bool {
        (self.first..=self.last).contains(&id)
    }

    /// How many of its cells come before a row.
    #[inline(always)]
    fn place_of(&mut self, id: RowId, stored: Option<u64>) -> Option<usize> {
        let (node, next) = (self.node, self.next);
        let is_next = node.is_before(next, id, stored) == Some(false)
            && (next == 0 || node.is_before(next - 1, id, stored) == Some(true));
        let at = if is_next {
            next
        } else {
            node.count(|at| node.is_before(at, id, stored))?
        };
        self.next = at + 1;
        Some(at)
    }
}

/// Finds rows. It stays on the last leaf and its parent, as the next row is often there too.
struct Rows<'a> {
    trees: Trees<'a>,
    leaf: Option<Stop<'a>>,
    parent: Option<Stop<'a>>,
    buffer: Vec<u8>,
}

impl<'a> Rows<'a> {
    fn of(trees: Trees<'a>) -> Self {
        Self {
            trees,
            leaf: None,
            parent: None,
            buffer: Vec::new(),
        }
    }

    fn stop(&self, number: u32, level: usize, [first, last]: [RowId; 2]) -> Option<Stop<'a>> {
        let node = (self.trees).node(number, level, [TABLE_INTERIOR, TABLE_LEAF])?;
        Some(Stop {
            node,
            level,
            first,
            last,
            next: 0,
        })
    }

    /// The leaf for a row, and how many of its cells come before that row.
    fn seek(&mut self, id: RowId) -> Option<(Stop<'a>, usize)> {
        let mut stop = match (&self.leaf, &self.parent) {
            (Some(known), _) | (_, Some(known)) if known.spans(id) => *known,
            _ => self.stop(self.trees.roots.rows, 0, [i64::MIN, i64::MAX].map(RowId))?,
        };
        let stored = as_eight_bytes(id.0);
        loop {
            let at = stop.place_of(id, stored)?;
            if stop.node.is_leaf() {
                return Some((*self.leaf.insert(stop), at));
            }
            let first = match at {
                0 => stop.first,
                _ => RowId(stop.node.row_id(at - 1)?.0.checked_add(1)?),
            };
            let last = stop.node.row_id(at).unwrap_or(stop.last);
            self.parent = Some(stop);
            stop = self.stop(stop.node.child(at)?, stop.level + 1, [first, last])?;
        }
    }

    #[inline(always)]
    fn data(&mut self, cell: Cell<'a>) -> Option<&[u8]> {
        let record = cell.record(MOST_ON_TABLE_PAGE, self.trees.source, &mut self.buffer)?;
        // The record's header begins with its own length, and `id` takes no room after it.
        record.get(usize::from(*record.first()?)..)
    }

    /// `Some(None)` if there is no such row.
    #[inline(always)]
    fn cell(&mut self, id: RowId) -> Option<Option<Cell<'a>>> {
        let (Stop { node: leaf, .. }, at) = self.seek(id)?;
        if at == leaf.len() {
            return Some(None);
        }
        let (found, cell) = Cell::of_table(leaf.cell(at)?)?;
        Some((found == id).then_some(cell))
    }

    /// As [`Self::cell`], for the row's data.
    fn find(&mut self, id: RowId) -> Option<Option<&[u8]>> {
        match self.cell(id)? {
            Some(cell) => self.data(cell).map(Some),
            None => Some(None),
        }
    }
}

/// A scan of `entries`. Its interior pages hold entries too, each between two children.
struct Walk<'a, V> {
    trees: Trees<'a>,
    /// If each entry's row is wanted.
    rows: Option<Rows<'a>>,
    buffer: Vec<u8>,
    to: &'a [u8],
    backward: bool,
    visit: V,
}

/// An entry's key, and its row as [`integer`] reads it.
#[inline(always)]
fn entry<'b>(
    source: &dyn PageSource,
    cell: &'b [u8],
    buffer: &'b mut Vec<u8>,
) -> Option<(&'b [u8], Field<'b>)> {
    // Nearly always, the record's length, its header's and the two types take a byte each.
    if let [length @ 3..0x80, 3, key @ 12..0x80, row, body @ ..] = cell {
        let body = body.get(..usize::from(length - 3))?;
        let (key, bytes) = body.split_at_checked(usize::from(key - 12) / 2)?;
        return Some((key, (u64::from(*row), bytes)));
    }
    long_entry(source, cell, buffer)
}

#[inline(never)]
fn long_entry<'b>(
    source: &dyn PageSource,
    cell: &'b [u8],
    buffer: &'b mut Vec<u8>,
) -> Option<(&'b [u8], Field<'b>)> {
    let [key, row] = fields(Cell::of_index(cell)?.record(MOST_ON_INDEX_PAGE, source, buffer)?)?;
    Some((key.1, row))
}

impl<V: FnMut(&[u8], RowId, &[u8]) -> bool> Walk<'_, V> {
    /// Visits the entries under a page that are beyond `from`, and gives whether to go on.
    fn page(&mut self, number: u32, level: usize, from: Option<(&[u8], RowId)>) -> Option<bool> {
        let node = (self.trees).node(number, level, [INDEX_INTERIOR, INDEX_LEAF])?;
        let (source, backward) = (self.trees.source, self.backward);
        // The scan stands before this cell.
        let mut place = match from {
            Some(from) => node.count(|at| {
                let (key, row) = entry(source, node.cell(at)?, &mut self.buffer)?;
                let side = (key.cmp(from.0)).then_with(|| RowId(integer(row)).cmp(&from.1));
                Some(side == Ordering::Less || (side == Ordering::Equal && !backward))
            })?,
            None if backward => node.len(),
            None => 0,
        };
        let mut from = from;
        loop {
            if !node.is_leaf() && !self.page(node.child(place)?, level + 1, from.take())? {
                return Some(false);
            }
            let at = if backward {
                place.wrapping_sub(1)
            } else {
                place
            };
            if at >= node.len() {
                return Some(true);
            }
            place = if backward { at } else { at + 1 };
            let (key, row) = entry(source, node.cell(at)?, &mut self.buffer)?;
            if (key < self.to) == backward {
                return Some(false);
            }
            let id = RowId(integer(row));
            let data = match &mut self.rows {
                Some(rows) => rows.find(id)?,
                None => Some(&[][..]),
            };
            if data.is_some_and(|data| !(self.visit)(key, id, data)) {
                return Some(false);
            }
        }
    }
}
