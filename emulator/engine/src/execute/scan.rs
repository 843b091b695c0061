//! Reading tables, computed relations and functions.

use std::sync::Arc;

use emulator_types::{Error, Result, Rows, SqlState, Type, Value, bail, decode_key, memory};

use super::compare::compare_keys;
use super::function::rows;
use super::hash_table::HashTable;
use super::reader::Reader;
use super::rows::is_within_bounds;
use super::sequences::sequence_state;
use super::{Flow, Run, Sink, emit};
use crate::plan::{Access, Computed, Expr, FunctionSource, IndexPath, Op, RowReading, Scan, Slot};
use crate::store::{Content, Fetched, decode_into, decode_row};

/// Starting on an index costs about as much as this many of its rows.
const ROWS_PER_LOOKUP: usize = 3;

impl<'a> Run<'a> {
    /// Gives the rows that meet the conditions. Columns that those do not read are decoded only then.
    pub(super) fn scan(
        &mut self,
        scan: &Scan,
        conditions: &[Expr],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        if self.paused.as_ref().is_some_and(|it| it.is_of(scan)) {
            return self.resume(scan, conditions, sink);
        }
        let mut hashing = None;
        if let Access::Index(path) = &scan.access
            && let Some((patience, cache)) = path.patience
            && !self.session.transaction().is_serializable()
        {
            if let Some(table) = self.hashed_instead(scan, path, patience, cache)? {
                return self.give_hashed(scan, path, &table, conditions, sink);
            }
            hashing = Some(cache);
        }
        let mut reader = self.open(scan)?;
        let flow = self.read_all(scan, &mut reader, conditions, sink);
        if let Some(cache) = hashing {
            let count = &mut self.hashed[cache].looked_up;
            *count = count.saturating_add(ROWS_PER_LOOKUP + reader.count);
        }
        flow
    }

    fn read_all(
        &mut self,
        scan: &Scan,
        reader: &mut Reader,
        conditions: &[Expr],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let (mut batch, mut flow) = (self.spare_batches.pop().unwrap_or_default(), None);
        while flow.is_none() && !reader.is_done() {
            self.fetch_batch(reader, &mut batch)?;
            flow = self.give(scan, reader, &batch, conditions, sink)?;
            if conditions.iter().any(|it| self.fails_for_all(it)) {
                break;
            }
        }
        self.spare_batches.push(batch);
        Ok(flow.unwrap_or(Flow::Continue))
    }

    /// Whether a condition that is the same for every row has turned out not to hold.
    fn fails_for_all(&self, condition: &Expr) -> bool {
        matches!(condition.op, Op::Once(_) | Op::Const(_) | Op::Parameter(_))
            && self.peek(condition).is_some_and(|it| !it.is_true())
    }

    /// Gives a batch's rows. If that ends the scan, it says how.
    pub(super) fn give(
        &mut self,
        scan: &Scan,
        reader: &Reader,
        batch: &Fetched,
        conditions: &[Expr],
        sink: Sink<'_, 'a>,
    ) -> Result<Option<Flow>> {
        let (tested, untested) = scan.columns.split_at(scan.stages[1]);
        let (tested, doubted) = tested.split_at(scan.stages[0]);
        let members = &scan.members[..];
        let keys = match (&scan.access, reader.content) {
            (Access::Index(path), Content::Key) => match &path.rows {
                RowReading::Never(keys) => Some(keys),
                _ => None,
            },
            _ => None,
        };
        let flag = scan.access.bitmap().and_then(|it| it.is_proven);
        let cutoff = scan
            .cutoff
            .filter(|_| self.profile.is_none() || reader.is_walking);
        for at in 0..batch.len() {
            let (id, data) = batch.get(at);
            if reader.skips(id)
                || (scan.table.partition.is_some() && !self.is_in_partition(scan, data)?)
            {
                continue;
            }
            match keys {
                Some(keys) => self.load_keys(keys, data)?,
                None => decode_into(data, (tested, members), &mut self.slots, self.session)?,
            }
            if let Some(slot) = scan.row_id {
                self.slots[slot] = Value::Int(id.into());
            }
            if let Some(flag) = flag {
                self.slots[flag] = Value::Bool(id < reader.proven_below);
                if id >= reader.proven_below {
                    decode_into(data, (doubted, members), &mut self.slots, self.session)?;
                }
            }
            if !self.all_hold(conditions)? {
                continue;
            }
            if let Some((key, last)) = cutoff
                && !self.slots[last].is_null()
                && compare_keys(&self.slots[key.slot], &self.slots[last], key.direction).is_gt()
            {
                match reader.is_walking {
                    true => return Ok(Some(Flow::Continue)),
                    false => continue,
                }
            }
            if keys.is_none() {
                decode_into(data, (untested, members), &mut self.slots, self.session)?;
            }
            if sink(self)? == Flow::Stop {
                return Ok(Some(Flow::Stop));
            }
            memory::require(0)?;
        }
        Ok(None)
    }

    #[cold]
    fn is_in_partition(&mut self, scan: &Scan, data: &[u8]) -> Result<bool> {
        let row = decode_row(data, scan.table.columns.len(), &[], self.session)?;
        is_within_bounds(self.session, &scan.table, &row)
    }

    fn load_keys(&mut self, keys: &[(Type, Option<Slot>)], entry: &[u8]) -> Result<()> {
        let mut unread = entry
            .get(size_of::<crate::catalog::Oid>()..)
            .unwrap_or_default();
        for (ty, slot) in keys {
            let Some(value) = decode_key(&mut unread, *ty) else {
                bail!(DATA_CORRUPTED, "a stored index entry is damaged");
            };
            if let Some(slot) = slot {
                self.slots[*slot] = value;
            }
        }
        Ok(())
    }

    /// A hash table of the whole table, by the path's keys. It replaces index look-ups once those
    /// pass the [threshold](IndexPath::patience).
    fn hashed_instead(
        &mut self,
        scan: &Scan,
        path: &IndexPath,
        patience: usize,
        cache: usize,
    ) -> Result<Option<Arc<HashTable>>> {
        let hashing = &mut self.hashed[cache];
        if hashing.table.is_some() || !(patience..usize::MAX).contains(&hashing.looked_up) {
            return Ok(hashing.table.clone());
        }
        hashing.looked_up = usize::MAX;
        let keys = path.index.keys[..path.prefix.len()].iter();
        let keys = keys.map(|key| scan.slot_of(key.source.column()?));
        let Some(keys) = keys.collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let (slots, mut key) = (Vec::from_iter(scan.slots()), Vec::new());
        let (mut table, mut reader) = (
            HashTable::new(keys.len(), slots.len()),
            self.open_whole(scan)?,
        );
        let built = self.read_all(scan, &mut reader, &[], &mut |run| {
            key.clear();
            key.extend(keys.iter().map(|slot| run.slots[*slot].clone()));
            table.add(&key, &slots, &run.slots).map(|()| Flow::Continue)
        });
        match built {
            // Go on with the index, which needs no memory.
            Err(error) if error.code == SqlState::OUT_OF_MEMORY => Ok(None),
            built => built.map(|_| Some(self.hashed[cache].table.insert(table.into()).clone())),
        }
    }

    fn give_hashed(
        &mut self,
        scan: &Scan,
        path: &IndexPath,
        table: &HashTable,
        conditions: &[Expr],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        self.budget().check()?;
        for at in table.chain(self.first_match(table, &path.prefix)?) {
            for (slot, value) in scan.slots().zip(table.rows.get(at)) {
                self.slots[slot].clone_from(value);
            }
            if self.all_hold(conditions)? {
                emit!(sink(self));
            }
        }
        Ok(Flow::Continue)
    }

    pub(super) fn computed(
        &mut self,
        source: &Computed,
        slots: &[Slot],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let rows = match source {
            Computed::System(relation, wanted) => {
                return self.system_rows(*relation, wanted, slots, sink);
            }
            Computed::Sequence(sequence) => {
                let (last_value, is_called) = sequence_state(self.session, *sequence)?;
                vec![vec![last_value.into(), Value::Int(0), is_called.into()]]
            }
            Computed::Transition(name) => match self.session.state().transition_table(name) {
                Some(table) => table.rows.to_vec(),
                None => return Err(Error::internal(format!("transition table {name} is gone"))),
            },
        };
        self.replay(rows, slots, sink)
    }

    fn system_rows(
        &mut self,
        relation: crate::catalog::Oid,
        wanted: &[bool],
        slots: &[Slot],
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let read: Vec<_> = (slots.iter().enumerate())
            .filter(|(at, _)| wanted.get(*at) != Some(&false))
            .collect();
        for row in self.session.system_rows(relation, wanted)?.iter() {
            self.budget().check()?;
            for (at, slot) in &read {
                self.slots[**slot] = row[*at].clone();
            }
            emit!(sink(self));
        }
        Ok(Flow::Continue)
    }

    pub(super) fn functions(
        &mut self,
        sources: &[FunctionSource],
        ordinality: Option<Slot>,
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let sets = sources
            .iter()
            .map(|source| Ok(self.source_set(source)?.fuse()));
        let mut sets: Vec<std::iter::Fuse<Rows>> = sets.collect::<Result<_>>()?;
        for number in 1.. {
            self.budget().check()?;
            let mut has_row = false;
            for (source, set) in sources.iter().zip(&mut sets) {
                let next = set.next().transpose()?;
                has_row |= next.is_some();
                match next {
                    Some(Value::Record(record)) if source.expand => {
                        if let Some(shape) = &source.expr.shape {
                            super::convert::require_declared(self.session, &record, shape)?;
                        }
                        self.load_copy(&source.slots, &record.values);
                    }
                    value => self.load(&source.slots, value),
                }
            }
            if !has_row {
                break;
            }
            self.load(ordinality.as_slice(), [Value::Int(number)]);
            emit!(sink(self));
        }
        Ok(Flow::Continue)
    }

    fn source_set(&mut self, source: &FunctionSource) -> Result<Rows> {
        let is_kept = source.is_kept && !source.expr.is_correlated();
        let Some(&slot) = source.slots.first().filter(|_| is_kept) else {
            return self.set(&source.expr);
        };
        if let Some((_, values)) = self.kept_sets.iter().find(|it| it.0 == slot) {
            return Ok(rows(values.clone()));
        }
        let values: Vec<Value> = self.set(&source.expr)?.collect::<Result<_>>()?;
        self.kept_sets.push((slot, values.clone()));
        Ok(rows(values))
    }
}
