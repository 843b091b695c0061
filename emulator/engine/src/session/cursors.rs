//! Named cursors, of SQL and of PL/pgSQL. A cursor keeps the rows that it has passed, and reads or
//! locks the rest only as they are fetched, where its query allows that.

use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_syntax::ast::{FetchDirection, Query, Statement};
use emulator_types::{Error, Result, Value, bail, error};

use super::Session;
use crate::bind::locking_keywords;
use crate::execute::{Opened, Prepared, Unread};
use crate::outcome::{Column, Outcome};
use crate::plan::Parameters;

struct OpenCursor {
    result: Outcome,
    /// For each row, what WHERE CURRENT OF finds it by. Empty if the query is no plain SELECT.
    keys: Vec<Value>,
    /// The rows that follow those of `result`.
    unread: Option<Unread>,
    /// From 1. Zero is before the first row, and one past the count is after the last.
    position: i64,
    hold: bool,
    has_failed: bool,
    /// It was opened by the open transaction.
    is_new: bool,
}

/// The open cursors of a session.
#[derive(Default)]
pub(super) struct Cursors {
    open: BTreeMap<String, OpenCursor>,
    unnamed: usize,
}

fn undefined(name: &str) -> Error {
    error!(INVALID_CURSOR_NAME, "cursor \"{name}\" does not exist")
}

impl Cursors {
    fn get_mut(&mut self, name: &str) -> Result<&mut OpenCursor> {
        self.open.get_mut(name).ok_or_else(|| undefined(name))
    }

    /// The keys of the row on which a cursor stands.
    pub fn current_row_keys(&self, name: &str) -> Result<Value> {
        let cursor = self.open.get(name).ok_or_else(|| undefined(name))?;
        if !cursor.is_new {
            bail!(
                INVALID_CURSOR_STATE,
                "cursor \"{name}\" is held from a previous transaction"
            );
        }
        if !(1..=cursor.result.rows.len() as i64).contains(&cursor.position) {
            bail!(
                INVALID_CURSOR_STATE,
                "cursor \"{name}\" is not positioned on a row"
            );
        }
        Ok(cursor
            .keys
            .get(cursor.position as usize - 1)
            .cloned()
            .unwrap_or_default())
    }

    pub fn end_transaction(&mut self, committed: bool) {
        self.open
            .retain(|_, cursor| !std::mem::take(&mut cursor.is_new) || (cursor.hold && committed));
    }
}

impl OpenCursor {
    /// How many rows must have been read for the cursor to make this move.
    fn reach(&self, direction: FetchDirection<i64>) -> i64 {
        match direction {
            FetchDirection::Forward(count) | FetchDirection::Relative(count) => {
                self.position.saturating_add(count).max(0)
            }
            FetchDirection::Backward(count) => self.position.saturating_sub(count).max(0),
            FetchDirection::Absolute(position) if position >= 0 => position,
            FetchDirection::Absolute(_) | FetchDirection::ForwardAll => i64::MAX,
            FetchDirection::BackwardAll => 0,
        }
    }

    /// Moves, and gives the positions of the rows that it passed.
    fn advance(&mut self, direction: FetchDirection<i64>) -> Vec<i64> {
        let (from, end) = (self.position, self.result.rows.len() as i64 + 1);
        let (target, passes_rows) = match direction {
            FetchDirection::Forward(count) => (from.saturating_add(count), count != 0),
            FetchDirection::Backward(count) => (from.saturating_sub(count), count != 0),
            FetchDirection::ForwardAll => (end, true),
            FetchDirection::BackwardAll => (0, true),
            FetchDirection::Relative(offset) => (from.saturating_add(offset), false),
            FetchDirection::Absolute(position) if position < 0 => (end + position, false),
            FetchDirection::Absolute(position) => (position, false),
        };
        let to = target.clamp(0, end);
        self.position = to;
        let mut passed: Vec<i64> = match passes_rows {
            false => vec![to],
            true if to >= from => (from + 1..=to).collect(),
            true => (to..from).rev().collect(),
        };
        passed.retain(|position| (1..end).contains(position));
        passed
    }
}

impl Session {
    pub(super) fn declare_cursor(
        &mut self,
        name: &str,
        hold: bool,
        query: &Query,
        parameters: Parameters,
    ) -> Result<Outcome> {
        if !hold && self.state.depth == 0 && self.progress.block != super::transaction::Block::Batch
        {
            self.require_block("DECLARE CURSOR")?;
        }
        if hold && !query.locking.is_empty() {
            return Err(error!(
                FEATURE_NOT_SUPPORTED,
                "DECLARE CURSOR WITH HOLD ... {} is not supported",
                locking_keywords(query.locking[0].strength)
            )
            .with_detail("Holdable cursors must be READ ONLY."));
        }
        let result = self.cursor_rows(query, parameters)?;
        self.open_cursor(Some(name), result, hold)?;
        Ok(Outcome::command("DECLARE CURSOR"))
    }

    /// A query's result for [`Self::open_cursor`], with the keys of its rows.
    pub(super) fn cursor_rows(&mut self, query: &Query, parameters: Parameters) -> Result<Opened> {
        let declaration = Statement::DeclareCursor {
            name: String::new(),
            scroll: None,
            hold: false,
            query: Box::new(query.clone()),
        };
        Prepared::new(declaration).open(self, parameters)
    }

    /// The columns of an open cursor.
    pub fn cursor_columns(&self, name: &str) -> Result<Arc<[Column]>> {
        let cursor = self.cursors.open.get(name).ok_or_else(|| undefined(name))?;
        Ok(cursor.result.columns.clone())
    }

    /// Opens a cursor on a result, and gives its name.
    pub(super) fn open_cursor(
        &mut self,
        name: Option<&str>,
        (mut result, unread): Opened,
        hold: bool,
    ) -> Result<String> {
        let name = name.map(String::from).unwrap_or_else(|| {
            self.cursors.unnamed += 1;
            format!("<unnamed portal {}>", self.cursors.unnamed)
        });
        if self.cursors.open.contains_key(&name) {
            bail!(DUPLICATE_CURSOR, "cursor \"{name}\" already exists");
        }
        let mut keys = Vec::new();
        if let [shown @ .., last] = &result.columns[..]
            && last.name == crate::bind::ROW_KEYS
        {
            keys.extend(result.rows.iter_mut().filter_map(Vec::pop));
            result.columns = shown.into();
        }
        self.cursors.open.insert(
            name.clone(),
            OpenCursor {
                result,
                keys,
                unread,
                position: 0,
                hold,
                has_failed: false,
                is_new: true,
            },
        );
        if hold {
            self.read_ahead(&name, FetchDirection::ForwardAll)?;
        }
        Ok(name)
    }

    /// Reads as many of a cursor's rows as a move needs.
    fn read_ahead(&mut self, name: &str, direction: FetchDirection<i64>) -> Result<()> {
        let cursor = self.cursors.get_mut(name)?;
        if cursor.has_failed {
            bail!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "portal \"{name}\" cannot be run"
            );
        }
        let mut missing = cursor.reach(direction) - cursor.result.rows.len() as i64;
        let Some(mut unread) = cursor.unread.take_if(|_| missing > 0) else {
            return Ok(());
        };
        while missing > 0 {
            let next = unread.next(self, missing as usize);
            let cursor = self.cursors.get_mut(name)?;
            cursor.has_failed = next.is_err();
            let Some(mut row) = next? else {
                return Ok(());
            };
            cursor.keys.extend(row.drain(cursor.result.columns.len()..));
            cursor.result.rows.push(row);
            missing -= 1;
        }
        self.cursors.get_mut(name)?.unread = Some(unread);
        Ok(())
    }

    /// Moves a cursor, and gives the rows that it passed.
    pub(super) fn fetch_cursor(
        &mut self,
        name: &str,
        direction: FetchDirection<i64>,
    ) -> Result<Outcome> {
        self.read_ahead(name, direction)?;
        let cursor = self.cursors.get_mut(name)?;
        let passed = cursor.advance(direction).into_iter();
        let rows = passed.map(|position| cursor.result.rows[position as usize - 1].clone());
        Ok(Outcome::rows(
            "FETCH",
            cursor.result.columns.clone(),
            rows.collect(),
        ))
    }

    /// Closes a cursor.
    pub(super) fn close_cursor(&mut self, name: &str) -> Result<()> {
        self.cursors
            .open
            .remove(name)
            .map(drop)
            .ok_or_else(|| undefined(name))
    }
}
