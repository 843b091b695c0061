//! Reading tables, computed relations and functions.

use std::ops::Bound;

use emulator_types::{Error, Result, Rows, Value, bail};

use super::rows::fetch;
use super::sequences::sequence_state;
use super::{Flow, Run, Sink, emit};
use crate::outcome::Row;
use crate::plan::{Computed, Expr, FunctionSource, IndexPath, Scan, ScanOrder, Slot};
use crate::store::RowId;
use crate::transaction::{Cursor, KeyRange};

/// Batches start small, for a consumer that wants few rows, and grow.
const FIRST_BATCH: usize = 32;
const LARGEST_BATCH: usize = 1024;

type Batch = Vec<(RowId, Row)>;

impl<'a> Run<'a> {
    pub(super) fn scan(&mut self, scan: &Scan, sink: Sink<'_, 'a>) -> Result<Flow> {
        let Some(path) = &scan.path else {
            let cursor = Cursor::table(scan.table.oid);
            self.note_read(scan, &cursor)?;
            return self.drain(scan, cursor, sink);
        };
        let ranges = self.ranges(path)?;
        let is_one_key = ranges.len() == 1 && ranges[0].prefix.len() == path.index.keys.len();
        let open = |range| {
            Cursor::index(
                scan.table.oid,
                path.index.oid,
                range,
                path.order == ScanOrder::Backward,
            )
        };
        if self.session.transaction().is_serializable() {
            if path.order != ScanOrder::Stored {
                for range in &ranges {
                    emit!(self.drain_noting(scan, open(range), sink));
                }
                return Ok(Flow::Continue);
            }
            (ranges.iter()).try_for_each(|range| self.note_read(scan, &open(range)))?;
        }
        let mut cursors = ranges.iter().map(open);
        if path.order == ScanOrder::Stored && !is_one_key {
            // A large result goes on in the index's order, as it may in Postgres.
            let mut batch = Batch::new();
            let mut unfinished = None;
            for mut cursor in cursors.by_ref() {
                while !cursor.is_done() && batch.len() < LARGEST_BATCH {
                    fetch(
                        self.session,
                        &mut cursor,
                        self.snapshot,
                        &scan.wanted,
                        LARGEST_BATCH,
                        &mut batch,
                    )?;
                }
                if batch.len() >= LARGEST_BATCH {
                    unfinished = Some(cursor);
                    break;
                }
            }
            batch.sort_unstable_by_key(|(id, _)| *id);
            emit!(self.give(scan, &mut batch, sink));
            if let Some(cursor) = unfinished {
                emit!(self.drain(scan, cursor, sink));
            }
        }
        for cursor in cursors {
            emit!(self.drain(scan, cursor, sink));
        }
        Ok(Flow::Continue)
    }

    fn note_read(&self, scan: &Scan, cursor: &Cursor) -> Result<()> {
        let root = self.session.catalog().partition_root(&scan.table).oid;
        self.session.transaction().note_read(cursor, root)
    }

    /// Reads an index in order, a row at a time. A serializable transaction that stops early has
    /// then not read the rest.
    fn drain_noting(
        &mut self,
        scan: &Scan,
        mut cursor: Cursor,
        sink: Sink<'_, 'a>,
    ) -> Result<Flow> {
        let root = self.session.catalog().partition_root(&scan.table).oid;
        let (all, mut batch) = (cursor.keys_left(), Batch::new());
        self.expected_rows = None;
        while !cursor.is_done() {
            fetch(
                self.session,
                &mut cursor,
                self.snapshot,
                &scan.wanted,
                1,
                &mut batch,
            )?;
            let read = all.as_ref().map(|all| cursor.keys_read(all));
            self.session.transaction().note_range(root, read)?;
            emit!(self.give(scan, &mut batch, sink));
        }
        Ok(Flow::Continue)
    }

    /// The parts of the index to read. None when a value is null, since nothing equals that.
    fn ranges(&mut self, path: &IndexPath) -> Result<Vec<KeyRange>> {
        let prefix = self.values(&path.prefix)?;
        let mut optional =
            |expr: &Option<Expr>| expr.as_ref().map(|expr| self.value(expr)).transpose();
        let [any_of, lower, upper] = [
            optional(&path.any_of)?,
            optional(&path.lower)?,
            optional(&path.upper)?,
        ];
        if prefix
            .iter()
            .chain([&any_of, &lower, &upper].into_iter().flatten())
            .any(Value::is_null)
        {
            return Ok(Vec::new());
        }
        let Some(array) = any_of else {
            let bound = |value: Option<Value>| value.map_or(Bound::Unbounded, Bound::Included);
            return Ok(vec![KeyRange {
                prefix,
                lower: bound(lower),
                upper: bound(upper),
            }]);
        };
        let mut seen = std::collections::HashSet::new();
        let keys = array
            .array()?
            .values
            .iter()
            .filter(|key| !key.is_null() && seen.insert(*key));
        Ok(keys
            .map(|key| KeyRange::equal(prefix.iter().chain([key]).cloned().collect()))
            .collect())
    }

    fn drain(&mut self, scan: &Scan, mut cursor: Cursor, sink: Sink<'_, 'a>) -> Result<Flow> {
        let mut batch = Batch::new();
        let mut size = self.expected_rows.take().unwrap_or(FIRST_BATCH);
        while !cursor.is_done() {
            size = size.min(LARGEST_BATCH);
            fetch(
                self.session,
                &mut cursor,
                self.snapshot,
                &scan.wanted,
                size,
                &mut batch,
            )?;
            emit!(self.give(scan, &mut batch, sink));
            size = FIRST_BATCH.max(size * 2);
        }
        Ok(Flow::Continue)
    }

    fn give(&mut self, scan: &Scan, batch: &mut Batch, sink: Sink<'_, 'a>) -> Result<Flow> {
        self.budget().check()?;
        for (id, mut row) in batch.drain(..) {
            for (position, slot) in &scan.columns {
                self.slots[*slot] = row
                    .get_mut(*position)
                    .map(std::mem::take)
                    .unwrap_or_default();
            }
            if let Some(slot) = scan.row_id {
                self.slots[slot] = Value::Int(id.into());
            }
            emit!(sink(self));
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
            .map(|source| Ok(self.set(&source.expr)?.fuse()));
        let mut sets: Vec<std::iter::Fuse<Rows>> = sets.collect::<Result<_>>()?;
        for number in 1.. {
            self.budget().check()?;
            let mut has_row = false;
            for (source, set) in sources.iter().zip(&mut sets) {
                let next = set.next().transpose()?;
                has_row |= next.is_some();
                match next {
                    Some(Value::Record(record)) if source.expand => {
                        if record.values.len() != source.slots.len() {
                            bail!(
                                DATATYPE_MISMATCH,
                                "function return row and query-specified return row do not match"
                            );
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
}
