//! Named cursors, of SQL and of PL/pgSQL. A cursor keeps the rows that it has passed, and reads or
//! locks the rest only as they are fetched, where its query allows that.

use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_syntax::ast::{FetchDirection, Query, Statement};
use emulator_types::{Error, Result, Value, bail, error};

use super::Session;
use crate::bind::locking_keywords;
use crate::catalog::Oid;
use crate::ddl::object::resolve;
use crate::execute::{Opened, Prepared, Unread};
use crate::outcome::{Column, Outcome};
use crate::plan::Parameters;
use crate::plpgsql::Lifetime;

struct OpenCursor {
    result: Outcome,
    /// For each row, what WHERE CURRENT OF finds it by. Empty if the query is no plain SELECT.
    keys: Vec<Value>,
    /// The rows that follow those of `result`.
    unread: Option<Unread>,
    /// From 1. Zero is before the first row, and one past the count is after the last.
    position: i64,
    lifetime: Lifetime,
    may_scroll: bool,
    /// What its query reads, for as long as the transaction that opened it lasts.
    relations: Vec<Oid>,
    /// How many savepoints it was opened under.
    depth: usize,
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

    /// The names of those `WITH HOLD` that have rows still to be read.
    pub fn unread_holds(&self) -> Vec<String> {
        let waits = |it: &OpenCursor| {
            it.lifetime == Lifetime::Hold && it.unread.is_some() && !it.has_failed
        };
        self.open
            .iter()
            .filter(|it| waits(it.1))
            .map(|it| it.0.clone())
            .collect()
    }

    pub fn end_transaction(&mut self, committed: bool) {
        self.open.retain(|_, cursor| {
            (cursor.relations, cursor.depth) = (Vec::new(), 0);
            !std::mem::take(&mut cursor.is_new)
                || cursor.lifetime == Lifetime::Loop
                || (cursor.lifetime == Lifetime::Hold && committed)
        });
    }

    /// Hands the cursors that were opened since a savepoint to what encloses it, or closes them.
    pub fn end_savepoint(&mut self, level: usize, keep: bool) {
        self.open.retain(|_, cursor| keep || cursor.depth <= level);
        self.open
            .values_mut()
            .for_each(|cursor| cursor.depth = cursor.depth.min(level));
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

    /// Whether a move needs a row that has been passed. Fetching the present row again does.
    fn goes_back(&self, direction: FetchDirection<i64>, discards: bool) -> bool {
        let is_on_row = (1..=self.result.rows.len() as i64).contains(&self.position);
        match direction {
            FetchDirection::Forward(0)
            | FetchDirection::Backward(0)
            | FetchDirection::Relative(0) => is_on_row && !discards,
            FetchDirection::Forward(count) | FetchDirection::Relative(count) => count < 0,
            FetchDirection::Backward(count) => count > 0,
            FetchDirection::Absolute(0) => self.position > 0,
            FetchDirection::Absolute(position) => position <= self.position,
            FetchDirection::BackwardAll => self.position > 0 || !discards,
            FetchDirection::ForwardAll => false,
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
        (hold, scroll): (bool, Option<bool>),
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
        if let (Some(true), [first, ..]) = (scroll, &query.locking[..]) {
            let clause = locking_keywords(first.strength);
            return Err(error!(
                FEATURE_NOT_SUPPORTED,
                "DECLARE SCROLL CURSOR ... {clause} is not supported"
            )
            .with_detail("Scrollable cursors must be READ ONLY."));
        }
        let result = self.cursor_rows(query, parameters)?;
        let lifetime = if hold {
            Lifetime::Hold
        } else {
            Lifetime::Transaction
        };
        self.open_cursor(Some(name), result, lifetime, scroll)?;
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
        let mut opened = Prepared::new(declaration).open(self, parameters)?;
        if let Some(unread) = &mut opened.1 {
            unread.may_scroll =
                query.locking.is_empty() && (unread.may_scroll || !query.order_by.is_empty());
        }
        Ok(opened)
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
        lifetime: Lifetime,
        scroll: Option<bool>,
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
                may_scroll: scroll.unwrap_or(unread.as_ref().is_none_or(|it| it.may_scroll)),
                relations: unread.iter().flat_map(Unread::relations).collect(),
                depth: self.progress.savepoints.len(),
                unread,
                position: 0,
                lifetime,
                has_failed: false,
                is_new: true,
            },
        );
        if lifetime == Lifetime::Loop {
            self.read_ahead(&name, FetchDirection::ForwardAll)
                .inspect_err(|_| drop(self.cursors.open.remove(&name)))?;
        }
        Ok(name)
    }

    /// Reads as many of a cursor's rows as a move needs.
    pub(super) fn read_ahead(&mut self, name: &str, direction: FetchDirection<i64>) -> Result<()> {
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
        discards: bool,
    ) -> Result<Outcome> {
        let cursor = self.cursors.get_mut(name)?;
        if !cursor.may_scroll && cursor.goes_back(direction, discards) {
            cursor.has_failed = true;
            return Err(error!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "cursor can only scan forward"
            )
            .with_hint("Declare it with SCROLL option to enable backward scan."));
        }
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

    /// Runs a definition, unless it drops or changes a table that an open cursor reads.
    pub(super) fn beside_cursors(
        &mut self,
        statement: &Statement,
        run: impl FnOnce(&mut Self) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let live = self.cursors.open.values().filter(|it| !it.has_failed);
        let scanned = live.flat_map(|it| &it.relations);
        let scanned: Vec<_> = scanned
            .filter_map(|oid| self.catalog().relation(*oid).cloned())
            .filter(|it| it.has_rows())
            .collect();
        if scanned.is_empty() {
            return run(self);
        }
        let in_use = |command: &str, name: &str| {
            error!(
                OBJECT_IN_USE,
                "cannot {command} \"{name}\" because it is being used by active queries in this session"
            )
        };
        let (command, names) = match statement {
            Statement::AlterTable(alter) => ("ALTER TABLE", std::slice::from_ref(&alter.name)),
            Statement::CreateIndex(create) => ("CREATE INDEX", std::slice::from_ref(&create.table)),
            Statement::Truncate { tables, .. } => ("TRUNCATE", &tables[..]),
            _ => ("", &[][..]),
        };
        let mut named = names
            .iter()
            .filter_map(|name| resolve::relation(self, name).ok());
        if let Some(table) = named.find(|table| scanned.iter().any(|it| it.oid == table.oid)) {
            return Err(in_use(command, &table.name));
        }
        let outcome = run(self)?;
        match scanned
            .iter()
            .find(|it| self.catalog().relation(it.oid).is_none())
        {
            Some(dropped) => Err(in_use("DROP TABLE", &dropped.name)),
            None => Ok(outcome),
        }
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
