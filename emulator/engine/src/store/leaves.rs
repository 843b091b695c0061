//! Reading many rows straight from the pages of their B-tree, in the layout that SQLite's "Database
//! File Format" fixes. Stepping a statement for each row costs several times as much.
//!
//! The pages come from SQLite's `sqlite_dbpage` table, and so are those that SQL would read.

use std::sync::LazyLock;

use emulator_types::{Error, Result, error};
use rusqlite::{CachedStatement, ffi};

use super::format::OrSqlError;
use super::tables::{Tables, blob};
use super::{Content, RowId};

/// Fewer rows are not worth the pages above their leaves.
const FEWEST_ROWS: usize = 128;
const INTERIOR_PAGE: u8 = 5;
const LEAF_PAGE: u8 = 13;
/// A row stays whole on its leaf if it is at least this much shorter than the page.
const LEAF_OVERHEAD: usize = 35;
/// As SQLite's own limit. Only a loop of pages goes deeper.
const MOST_LEVELS: usize = 20;

/// Whether to read about so many rows in this way. `.cargo/config.toml` gives SQLite the table.
pub(super) fn is_worthwhile(rows: usize) -> bool {
    // SAFETY: the name ends with a zero byte, and the call needs no connection.
    static HAS_PAGES: LazyLock<bool> = LazyLock::new(|| unsafe {
        ffi::sqlite3_compileoption_used(c"ENABLE_DBPAGE_VTAB".as_ptr()) != 0
    });
    rows >= FEWEST_ROWS && *HAS_PAGES
}

#[cold]
fn damaged() -> Error {
    error!(DATA_CORRUPTED, "a stored page is damaged")
}

/// Seven bits to a byte, the highest first, but all eight of a ninth byte.
#[inline(always)]
fn varint(input: &mut &[u8]) -> Option<u64> {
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

/// The cells of a page whose header has this length, in order. Each runs to the page's end.
#[inline(always)]
fn cells(page: &[u8], header: usize) -> Option<impl Iterator<Item = &[u8]>> {
    let count = usize::from(u16::from_be_bytes(*page.get(3..)?.first_chunk()?));
    let places = page.get(header..header + 2 * count)?.as_chunks().0.iter();
    Some(places.map(|at| {
        page.get(usize::from(u16::from_be_bytes(*at))..)
            .unwrap_or_default()
    }))
}

/// The pages under an interior one that may have rows strictly between two.
fn children(page: &[u8], low: RowId, high: RowId) -> Option<Vec<u32>> {
    let mut children = Vec::new();
    for cell in cells(page, 12)? {
        let (child, mut rest) = cell.split_first_chunk()?;
        let last = RowId(varint(&mut rest)? as i64);
        if last > low {
            children.push(u32::from_be_bytes(*child));
        }
        if last >= high {
            return Some(children);
        }
    }
    children.push(u32::from_be_bytes(*page.get(8..)?.first_chunk()?));
    Some(children)
}

/// A leaf's row, and its data unless that goes on in other pages.
#[inline(always)]
fn row(mut cell: &[u8], page_size: usize) -> Option<(RowId, Option<&[u8]>)> {
    let (length, id) = (
        varint(&mut cell)? as usize,
        RowId(varint(&mut cell)? as i64),
    );
    if length > page_size.saturating_sub(LEAF_OVERHEAD) {
        return Some((id, None));
    }
    // The record's header begins with its own length, and `id` takes no room after it.
    Some((id, Some(cell.get(usize::from(*cell.first()?)..length)?)))
}

struct Walk<'c, V> {
    tables: Tables<'c>,
    select: CachedStatement<'c>,
    low: RowId,
    high: RowId,
    content: Content,
    visit: V,
}

impl<V: FnMut(RowId, &[u8]) -> bool> Walk<'_, V> {
    /// Gives whether to go on.
    fn page(&mut self, number: u32, level: usize) -> Result<bool> {
        let mut found = self.select.query([number]).or_sql_error()?;
        let page = blob(found.next().or_sql_error()?.ok_or_else(damaged)?, 0);
        if page.first() == Some(&LEAF_PAGE) {
            for cell in cells(page, 8).ok_or_else(damaged)? {
                let (id, data) = row(cell, page.len()).ok_or_else(damaged)?;
                let goes_on = match data {
                    _ if id <= self.low => true,
                    _ if id >= self.high => false,
                    _ if self.content != Content::Row => (self.visit)(id, &[]),
                    Some(data) => (self.visit)(id, data),
                    None => (self.visit)(id, &self.tables.row(id)?.ok_or_else(damaged)?),
                };
                if !goes_on {
                    return Ok(false);
                }
            }
            return Ok(true);
        }
        let is_interior = page.first() == Some(&INTERIOR_PAGE) && level < MOST_LEVELS;
        let children = children(page, self.low, self.high).filter(|_| is_interior);
        drop(found);
        for child in children.ok_or_else(damaged)? {
            if !self.page(child, level + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Tables<'_> {
    /// As [`Self::scan_rows`].
    pub(super) fn scan_leaves(
        self,
        [low, high]: [RowId; 2],
        content: Content,
        visit: impl FnMut(RowId, &[u8]) -> bool,
    ) -> Result<()> {
        let prepare = |sql| self.0.prepare_cached(sql).or_sql_error();
        let mut select = prepare("select rootpage from sqlite_schema where name = 'rows'")?;
        // While this statement is unfinished, all pages are those of one moment.
        let mut found = select.query([]).or_sql_error()?;
        let root = found.next().or_sql_error()?.ok_or_else(damaged)?;
        let mut walk = Walk {
            tables: self,
            select: prepare("select data from sqlite_dbpage where pgno = ?1")?,
            low,
            high,
            content,
            visit,
        };
        walk.page(root.get(0).or_sql_error()?, 0).map(drop)
    }
}
