//! The hash tables that make the inner side of a join quick.

use std::sync::Arc;

use emulator_types::{Result, Value, compare};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::held::{HeldRows, KeySet};
use super::{Flow, Run, Sink, emit};
use crate::plan::{Direction, Expr, Hashed, Slot};

/// With fewer rows under one key, trying each is quicker than sorting them into a [`Band`].
const SHORTEST_BAND: usize = 32;
const NONE: u32 = u32::MAX;

/// Rows by the values of their keys. Those with one key stay in their order.
pub(super) struct HashTable {
    keys: KeySet,
    pub rows: HeldRows,
    /// For each key, its first and last row. For each row, the next with its key.
    ends: Vec<[u32; 2]>,
    next: Vec<u32>,
    /// The [`Band`] of each key that has needed one, by the key's first row. `None` where making it
    /// failed.
    bands: Mutex<HashMap<usize, Option<Arc<Band>>>>,
}

/// Rows sorted for an interval search (see [`Hashed::band`]). Each entry has the row's lower bound,
/// the greatest upper bound so far, and the row's position.
struct Band(Vec<(Value, Value, usize)>);

/// One of a run's hash tables.
#[derive(Clone, Default)]
pub(super) struct Hashing {
    pub table: Option<Arc<HashTable>>,
    /// How many rows have been found through the index before this table was built.
    pub looked_up: usize,
}

impl HashTable {
    pub fn new(key_width: usize, width: usize) -> Self {
        Self {
            keys: KeySet::new(key_width),
            rows: HeldRows::new(width),
            ends: Vec::new(),
            next: Vec::new(),
            bands: Mutex::default(),
        }
    }

    /// Nothing finds a row whose key has a null.
    #[inline(always)]
    pub fn add(&mut self, key: &[Value], slots: &[Slot], values: &[Value]) -> Result<()> {
        let row = self.rows.len() as u32;
        if !key.iter().any(Value::is_null) {
            match self.keys.add(key.iter())? {
                (_, true) => self.ends.push([row; 2]),
                (key, false) => {
                    self.next[std::mem::replace(&mut self.ends[key][1], row) as usize] = row
                }
            }
        }
        self.next.push(NONE);
        self.rows
            .push(slots.iter().map(|slot| values[*slot].clone()))
    }

    #[inline(always)]
    pub fn first(&self, key: &[Value]) -> Option<usize> {
        Some(self.ends[self.keys.find(key.iter())?][0] as usize)
    }

    /// A row, and the later ones with its key.
    #[inline(always)]
    pub fn chain(&self, first: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(first, |row| {
            (self.next[*row] != NONE).then(|| self.next[*row] as usize)
        })
    }
}

impl<'a> Run<'a> {
    /// The first row whose key has the values of these expressions.
    #[inline(always)]
    pub(super) fn first_match(
        &mut self,
        table: &HashTable,
        probes: &[Expr],
    ) -> Result<Option<usize>> {
        if let [probe] = probes
            && let Some(value) = self.peek(probe)
        {
            return Ok(table.first(std::slice::from_ref(value)));
        }
        Ok(table.first(&self.values(probes)?))
    }

    pub(super) fn probe(&mut self, hashed: &Hashed, sink: Sink<'_, 'a>) -> Result<Flow> {
        self.budget().check()?;
        // The table is moved out and back to spare the cost of an `Arc` clone. Nothing that runs
        // meanwhile uses it.
        let table = match self.hashed[hashed.cache].table.take() {
            Some(table) => table,
            None => self.build(hashed)?,
        };
        let flow = self.give_matches(&table, hashed, sink);
        self.hashed[hashed.cache].table = Some(table);
        flow
    }

    #[inline(always)]
    fn give_matches(
        &mut self,
        table: &HashTable,
        hashed: &Hashed,
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        if table.ends.is_empty() {
            return Ok(Flow::Continue);
        }
        let first = self.first_match(table, &hashed.probes)?;
        if let (Some(band), Some(first)) = (&hashed.band, first)
            && let Some(rows) = self.rows_in_band(table, first, band, &hashed.carried)
        {
            return self.give_held(&table.rows, rows.into_iter(), &hashed.carried, sink);
        }
        self.give_held(&table.rows, table.chain(first), &hashed.carried, sink)
    }

    #[inline(always)]
    fn give_held(
        &mut self,
        rows: &HeldRows,
        places: impl Iterator<Item = usize>,
        slots: &[Slot],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        for at in places {
            self.load_copy(slots, rows.get(at));
            emit!(sink(self));
        }
        Ok(Flow::Continue)
    }

    fn build(&mut self, hashed: &Hashed) -> Result<Arc<HashTable>> {
        let mut table = HashTable::new(hashed.keys.len(), hashed.carried.len());
        let mut key = Vec::new();
        self.each(&hashed.input, |run| {
            run.values_into(&hashed.keys, &mut key)?;
            table.add(&key, &hashed.carried, &run.slots)
        })?;
        Ok(Arc::new(table))
    }

    /// `None` where all the rows with the key must be tried. An error is left for the conditions
    /// to raise, if they come to it.
    fn rows_in_band(
        &mut self,
        table: &HashTable,
        first: usize,
        [low, high]: &[(Expr, Expr); 2],
        slots: &[Slot],
    ) -> Option<Vec<usize>> {
        table.chain(Some(first)).nth(SHORTEST_BAND)?;
        let known = table.bands.lock().get(&first).cloned();
        let band = known.unwrap_or_else(|| {
            let band = self
                .band(table, first, [&low.0, &high.0], slots)
                .ok()
                .map(Arc::new);
            table.bands.lock().entry(first).or_insert(band).clone()
        })?;
        let (most, least) = (self.value(&low.1).ok()?, self.value(&high.1).ok()?);
        if most.is_null() || least.is_null() {
            return Some(Vec::new());
        }
        let begun = &band.0[..band.0.partition_point(|it| compare(&it.0, &most).is_le())];
        let open = &begun[begun.partition_point(|it| compare(&it.1, &least).is_lt())..];
        let mut rows: Vec<usize> = open.iter().map(|it| it.2).collect();
        rows.sort_unstable();
        Some(rows)
    }

    fn band(
        &mut self,
        table: &HashTable,
        first: usize,
        keys: [&Expr; 2],
        slots: &[Slot],
    ) -> Result<Band> {
        let mut rows = HeldRows::new(3);
        for at in table.chain(Some(first)) {
            self.load_copy(slots, table.rows.get(at));
            let (low, high) = (self.value(keys[0])?, self.value(keys[1])?);
            if !low.is_null() && !high.is_null() {
                rows.push([low, high, at.into()])?;
            }
        }
        let mut band = Vec::<(Value, Value, usize)>::with_capacity(rows.len());
        for at in rows.order(&[Direction::default()])? {
            let row = rows.get(at);
            let greatest = band.last().map_or(&row[1], |last| (&last.1).max(&row[1]));
            band.push((row[0].clone(), greatest.clone(), row[2].int()? as usize));
        }
        Ok(Band(band))
    }
}
