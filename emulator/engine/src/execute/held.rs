//! Rows that an operator keeps in memory: in a list, in a sorted order, or by their keys.

use std::hash::{BuildHasher, Hash, Hasher};

use emulator_types::{Result, Value, memory, ranks};
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::compare::compare_rows;
use crate::plan::Direction;

/// Growing by blocks never holds the rows twice.
const BLOCK: usize = 1024;
/// So few rows are quicker to compare than to rank.
const FEW: usize = 32;
/// What sorting takes for each row, at most but for its text.
const SORTING_BYTES: usize = 48;

/// Rows of one width.
#[derive(Default)]
pub(super) struct HeldRows {
    width: usize,
    len: usize,
    blocks: Vec<Vec<Value>>,
}

impl HeldRows {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// It must get as many values as its width.
    #[inline(always)]
    pub fn push(&mut self, row: impl IntoIterator<Item = Value>) -> Result<()> {
        if self.len / BLOCK == self.blocks.len() {
            let rows = if self.len == 0 { 1 } else { BLOCK };
            self.blocks.push(Vec::with_capacity(rows * self.width));
        }
        let block = &mut self.blocks[self.len / BLOCK];
        row.into_iter().for_each(|value| block.push(value));
        self.len += 1;
        memory::require(0)
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> &[Value] {
        &self.blocks[at / BLOCK][at % BLOCK * self.width..][..self.width]
    }

    /// Leaves nulls in the row's place.
    #[inline(always)]
    pub fn take(&mut self, at: usize) -> impl Iterator<Item = Value> {
        let row = &mut self.blocks[at / BLOCK][at % BLOCK * self.width..][..self.width];
        row.iter_mut().map(std::mem::take)
    }

    pub fn clear(&mut self) {
        self.blocks.truncate(1);
        self.blocks.iter_mut().for_each(Vec::clear);
        self.len = 0;
    }

    /// The rows' places, in the order of their leading values. Equal rows stay in their order.
    pub fn order(&self, directions: &[Direction]) -> Result<Vec<usize>> {
        memory::require(self.len * SORTING_BYTES)?;
        let mut places: Vec<usize> = (0..self.len).collect();
        self.sort_from(0, &mut places, directions);
        Ok(places)
    }

    /// Sorts by one column, and then each run that it leaves equal by the next.
    fn sort_from(&self, column: usize, places: &mut [usize], directions: &[Direction]) {
        let [direction, later @ ..] = directions else {
            return;
        };
        if places.len() <= FEW {
            let keys = |at: &usize| &self.get(*at)[column..];
            return places
                .sort_by(|a, b| compare_rows(keys(a), keys(b), directions.iter().copied()));
        }
        let (mut nulls, mut known, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for at in &*places {
            match &self.get(*at)[column] {
                Value::Null => nulls.push(*at),
                value => {
                    known.push(*at);
                    values.push(value);
                }
            }
        }
        let flip = if direction.descending { u64::MAX } else { 0 };
        let ranked = ranks(&values, direction.bytewise).into_iter().zip(known);
        let mut ranked: Vec<u128> = ranked
            .map(|(rank, at)| u128::from(rank ^ flip) << 64 | at as u128)
            .collect();
        drop(values);
        ranked.sort_unstable();
        let (for_nulls, mut rest) = match direction.nulls_first {
            true => places.split_at_mut(nulls.len()),
            false => {
                let (front, back) = places.split_at_mut(ranked.len());
                (back, front)
            }
        };
        for_nulls.copy_from_slice(&nulls);
        self.sort_from(column + 1, for_nulls, later);
        (rest.iter_mut().zip(&ranked)).for_each(|(place, it)| *place = *it as usize);
        for equals in ranked.chunk_by(|a, b| a >> 64 == b >> 64) {
            let run;
            (run, rest) = rest.split_at_mut(equals.len());
            if run.len() > 1 {
                self.sort_from(column + 1, run, later);
            }
        }
    }
}

/// Distinct keys, numbered in the order in which they came. Null equals null.
pub(super) struct KeySet {
    pub keys: HeldRows,
    /// Each key's hash, and its number.
    table: HashTable<(u32, u32)>,
    state: RandomState,
    /// Whether some key is not [its own hash](own_hash).
    has_others: bool,
}

/// The table picks a place by a hash's low bits, and tells keys apart by its high ones. Eight numbers
/// in a row get places side by side, as identifiers often come in order.
#[inline(always)]
fn widened(hash: u32) -> u64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    let hash = u64::from(hash);
    hash.wrapping_mul(ODD) & 0xFF << 56 | ((hash >> 3).wrapping_mul(ODD) >> 32) << 3 | hash & 7
}

/// A key that is one small integer is its own hash.
#[inline(always)]
fn own_hash<'v>(mut key: impl Iterator<Item = &'v Value>) -> Option<u32> {
    let number = i32::try_from(key.next()?.as_int()?).ok()?;
    key.next().is_none().then_some(number as u32)
}

impl KeySet {
    pub fn new(width: usize) -> Self {
        Self {
            keys: HeldRows::new(width),
            table: HashTable::new(),
            state: RandomState::default(),
            has_others: false,
        }
    }

    #[inline(always)]
    fn look_up<'v>(&self, key: impl Iterator<Item = &'v Value> + Clone) -> Result<usize, u32> {
        let own = own_hash(key.clone());
        let hash = own.unwrap_or_else(|| {
            let mut hasher = self.state.build_hasher();
            key.clone().for_each(|value| value.hash(&mut hasher));
            (hasher.finish() >> 16) as u32
        });
        let is_exact = own.is_some() && !self.has_others;
        let is_same = |it: &(u32, u32)| {
            let stored = || self.keys.get(it.1 as usize).iter();
            it.0 == hash && (is_exact || stored().zip(key.clone()).all(|(a, b)| a == b))
        };
        let found = self.table.find(widened(hash), is_same);
        found.map(|it| it.1 as usize).ok_or(hash)
    }

    #[inline(always)]
    pub fn find<'v>(&self, key: impl Iterator<Item = &'v Value> + Clone) -> Option<usize> {
        self.look_up(key).ok()
    }

    /// The key's number, and whether it is new.
    #[inline(always)]
    pub fn add<'v>(
        &mut self,
        key: impl Iterator<Item = &'v Value> + Clone,
    ) -> Result<(usize, bool)> {
        let hash = match self.look_up(key.clone()) {
            Ok(number) => return Ok((number, false)),
            Err(hash) => hash,
        };
        self.has_others |= own_hash(key.clone()).is_none();
        let number = self.keys.len();
        (self.table).insert_unique(widened(hash), (hash, number as u32), |it| widened(it.0));
        self.keys.push(key.cloned())?;
        Ok((number, true))
    }
}
