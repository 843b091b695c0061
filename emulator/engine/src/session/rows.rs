//! Reading a table's rows within the transaction.

use std::sync::Arc;

use emulator_types::{Result, Value, error};

use super::Session;
use crate::Row;
use crate::catalog::{Oid, Relation};
use crate::store::{Cursor, Lease, RowId, Snapshot, decode_row};

impl Session {
    /// The present point of the transaction. It ignores `pinned_snapshot`.
    pub(crate) fn snapshot(&self) -> Snapshot {
        self.transaction
            .lease
            .as_ref()
            .map(Lease::snapshot)
            .unwrap_or_default()
    }

    /// The relation with this identifier, which a function may have dropped meanwhile.
    pub(crate) fn table(&self, oid: Oid) -> Result<&Arc<Relation>> {
        let table = self.catalog.relation(oid);
        table.ok_or_else(|| error!(UNDEFINED_TABLE, "relation with OID {oid} does not exist"))
    }

    /// Appends up to `limit` rows to `out`, and at least one unless the cursor is done. Rows have
    /// the table's full width; columns that `wanted` marks false may be null. Positions past the
    /// end of `wanted` count as wanted, so `&[]` reads all.
    pub(crate) fn fetch(
        &mut self,
        cursor: &mut Cursor,
        snapshot: Snapshot,
        wanted: &[bool],
        limit: usize,
        out: &mut Vec<(RowId, Row)>,
    ) -> Result<()> {
        self.check_interrupt()?;
        let limit = limit.max(1);
        let table = self.table(cursor.relation())?;
        let width = table.columns.len();
        if table.partition.is_none() {
            let decode = |data: &[u8]| decode_row(data, width, wanted, self);
            return self
                .lease()?
                .fetch(cursor, table.oid, snapshot, limit, &decode, out);
        }
        let (root, partition) = (self.catalog.partition_root(table).oid, table.clone());
        let (before, mut batch) = (out.len(), Vec::new());
        while out.len() == before && !cursor.is_done() {
            let decode = |data: &[u8]| decode_row(data, width, &[], self);
            self.lease()?
                .fetch(cursor, root, snapshot, limit, &decode, &mut batch)?;
            for (id, row) in batch.drain(..) {
                if self.is_within_bounds(&partition, &row)? {
                    out.push((id, row));
                }
            }
        }
        Ok(())
    }

    /// Whether a row belongs in a partition and in each above it. Any row belongs in a plain table.
    pub(crate) fn is_within_bounds(&mut self, table: &Relation, row: &[Value]) -> Result<bool> {
        let Some(partition) = &table.partition else {
            return Ok(true);
        };
        let parent = self.table(partition.parent)?.clone();
        Ok(partition.condition.evaluate(self, &[row])?.is_true()
            && self.is_within_bounds(&parent, row)?)
    }

    /// Calls `visit` with each row that the cursor finds now, whatever `visit` then writes.
    pub(crate) fn for_each_row(
        &mut self,
        mut cursor: Cursor,
        mut visit: impl FnMut(&mut Self, RowId, Row) -> Result<()>,
    ) -> Result<()> {
        const BATCH: usize = 256;
        let (snapshot, mut batch) = (self.snapshot(), Vec::new());
        while !cursor.is_done() {
            self.fetch(&mut cursor, snapshot, &[], BATCH, &mut batch)?;
            batch
                .drain(..)
                .try_for_each(|(id, row)| visit(self, id, row))?;
        }
        Ok(())
    }

    /// Every row as it is now.
    pub(crate) fn all_rows(&mut self, table: Oid) -> Result<Vec<(RowId, Row)>> {
        let (mut cursor, mut rows) = (Cursor::table(table), Vec::new());
        while !cursor.is_done() {
            self.fetch(&mut cursor, self.snapshot(), &[], usize::MAX, &mut rows)?;
        }
        Ok(rows)
    }

    /// One row of a table, if this version of it is the present one.
    pub(crate) fn present_row(&self, table: &Relation, id: RowId) -> Result<Option<Row>> {
        let data = self.lease()?.row_data(id)?;
        data.map(|data| decode_row(&data, table.columns.len(), &[], self))
            .transpose()
    }
}
