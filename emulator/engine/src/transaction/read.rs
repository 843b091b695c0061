//! Reading as of a snapshot: the store, merged with the graveyard and the transaction's overlay.

use std::ops::Bound::{Excluded, Included};
use std::sync::Arc;

use emulator_types::Result;

use super::overlay::Overlay;
use super::versions::{Place, Versions};
use super::{Cursor, Snapshot, Transaction};
use crate::catalog::Oid;
use crate::outcome::Row;
use crate::store::{Key, RowId};

/// Makes a row of its stored form. It must not use the database.
pub(crate) type Decode<'a> = &'a dyn Fn(&[u8]) -> Result<Row>;

const MOST_PASSED: usize = 256;

/// One batch of a scan.
struct Batch<'a> {
    cursor: &'a Cursor,
    /// The table that stores the rows.
    root: Oid,
    overlay: Option<&'a Overlay>,
    snapshot: Snapshot,
    limit: usize,
    decode: Decode<'a>,
}

impl Batch<'_> {
    fn is_cleared(&self, oid: Oid) -> bool {
        self.overlay.is_some_and(|own| own.is_cleared(oid))
    }

    fn is_deleted(&self, id: RowId) -> bool {
        self.overlay
            .is_some_and(|own| own.dead.rows.contains_key(&id))
    }

    /// Whether the overlay may add rows to it.
    fn meets_overlay(&self) -> bool {
        self.overlay.is_some_and(|own| {
            let mut own_entries = self.cursor.index.iter();
            own.tables.contains(&self.root) || own_entries.any(|index| own.is_cleared(*index))
        })
    }

    /// Whether to stop reading one source. What the snapshot does not see counts too, or each batch
    /// might pass over all the rest of it.
    fn is_full(&self, found: usize, passed: usize) -> bool {
        found >= self.limit || passed >= self.limit.max(MOST_PASSED)
    }

    /// Adds the first rows of `versions` that the snapshot includes, up to the place `end`. If it
    /// stops sooner, it moves `end` there. `data` gives the stored form of each, or `None` to pass
    /// over it.
    fn gather<V>(
        &self,
        versions: &Versions<V>,
        end: &mut Option<Place>,
        data: impl Fn(RowId, Option<&V>) -> Result<Option<Arc<[u8]>>>,
        found: &mut Vec<(Place, Row)>,
    ) -> Result<()> {
        let Cursor {
            low,
            high,
            backward,
            ..
        } = self.cursor;
        let span = match (end.as_ref(), backward) {
            (Some(end), true) => (Included(end), Excluded(high)),
            (Some(end), false) => (Excluded(low), Included(end)),
            (None, _) if low < high => (Excluded(low), Excluded(high)),
            (None, _) => return Ok(()),
        };
        let (before, mut passed, mut stop) = (found.len(), 0, None);
        let mut add = |key: &Key, id: RowId, version: Option<&V>| -> Result<bool> {
            match self
                .snapshot
                .includes(id)
                .then(|| data(id, version))
                .transpose()?
                .flatten()
            {
                Some(data) => found.push(((key.clone(), id), (self.decode)(&data)?)),
                None => passed += 1,
            }
            stop = (self.is_full(found.len() - before, passed)).then(|| (key.clone(), id));
            Ok(stop.is_none())
        };
        if self.cursor.index.is_none() {
            let mut rows = versions
                .rows
                .range((span.0.map(|it| it.1), span.1.map(|it| it.1)));
            while let Some((id, version)) = rows.next()
                && add(&low.0, *id, Some(version))?
            {}
        } else {
            let mut places = versions.entries.range::<Place, _>(span);
            while let Some((key, id)) = match backward {
                true => places.next_back(),
                false => places.next(),
            } && add(key, *id, versions.rows.get(id))?
            {}
        }
        *end = stop.or(end.take());
        Ok(())
    }
}

impl Transaction {
    /// Appends the next `limit` rows, or all that are left. `root` is the table that stores them.
    pub fn fetch(
        &self,
        cursor: &mut Cursor,
        root: Oid,
        snapshot: Snapshot,
        limit: usize,
        decode: Decode,
        out: &mut Vec<(RowId, Row)>,
    ) -> Result<()> {
        let full = out.len().saturating_add(limit);
        while !cursor.done && out.len() < full {
            self.fetch_batch(cursor, root, snapshot, full - out.len(), decode, out)?;
        }
        Ok(())
    }

    /// Appends at most `limit` rows, and moves the cursor on.
    fn fetch_batch(
        &self,
        cursor: &mut Cursor,
        root: Oid,
        snapshot: Snapshot,
        limit: usize,
        decode: Decode,
        out: &mut Vec<(RowId, Row)>,
    ) -> Result<()> {
        if cursor.index.is_none() {
            for (_, id) in [&mut cursor.low, &mut cursor.high] {
                *id = RowId::new(root, id.number());
            }
        }
        let overlay = self.open.writes.as_ref().map(|it| it.overlay.read());
        let batch = Batch {
            cursor,
            root,
            overlay: overlay.as_deref(),
            snapshot,
            limit,
            decode,
        };
        let (history, before) = (&self.shared.history, out.len());
        let needs_merge = || batch.meets_overlay() || history.has_burials_since(snapshot.horizon);
        let last = loop {
            let (failures, is_merged) = (history.failures(), needs_merge());
            let last = match is_merged {
                true => self.read_merged(&batch, out)?,
                false => self.read_stored(&batch, &mut |_, id, row| out.push((id, row)))?,
            };
            if (is_merged || !needs_merge()) && failures == history.failures() {
                break last;
            }
            out.truncate(before);
        };
        // After a restore, the rows were those of another database.
        self.backend.check_alive()?;
        match last {
            Some(last) if cursor.backward => cursor.high = last,
            Some(last) => cursor.low = last,
            None => cursor.done = true,
        }
        Ok(())
    }

    /// Gives the place where it stopped, unless that is the end.
    fn read_stored(
        &self,
        batch: &Batch,
        keep: &mut dyn FnMut(&[u8], RowId, Row),
    ) -> Result<Option<Place>> {
        let Cursor { low, high, .. } = batch.cursor;
        let end = RowId::new(batch.root, batch.snapshot.horizon).min(high.1);
        let is_past_stored = batch.cursor.index.is_none() && low.1.number() + 1 >= end.number();
        if is_past_stored || batch.is_cleared(batch.cursor.index.unwrap_or(batch.root)) {
            return Ok(None);
        }
        let (mut count, mut passed, mut last) = (0, 0, None);
        let mut visit = |key: &[u8], id, data: &[u8]| {
            if batch.snapshot.includes(id) && !batch.is_deleted(id) {
                keep(key, id, (batch.decode)(data)?);
                count += 1;
            } else {
                passed += 1;
            }
            last = batch
                .is_full(count, passed)
                .then(|| (Key::from_slice(key), id));
            Ok(last.is_none())
        };
        self.shared.store.read(|tables| match batch.cursor {
            Cursor { index: None, .. } => tables.scan_rows(low.1, end, &mut visit),
            Cursor { backward: true, .. } => {
                tables.scan_entries((&high.0, high.1), &low.0, true, &mut visit)
            }
            _ => tables.scan_entries((&low.0, low.1), &high.0, false, &mut visit),
        })?;
        Ok(last)
    }

    /// As [`Self::read_stored`], with the versions that are in memory.
    fn read_merged(&self, batch: &Batch, out: &mut Vec<(RowId, Row)>) -> Result<Option<Place>> {
        let Batch {
            cursor, snapshot, ..
        } = batch;
        let mut found = Vec::new();
        let mut end = self.read_stored(batch, &mut |key, id, row| {
            let key = cursor
                .index
                .map_or(cursor.low.0.clone(), |_| Key::from_slice(key));
            found.push(((key, id), row));
        })?;
        let history = &self.shared.history;
        if history.has_burials_since(snapshot.horizon) {
            let graveyard = &history.graveyard().versions;
            batch.gather(
                graveyard,
                &mut end,
                |_, old| {
                    let seen = old.filter(|old| old.death.horizon > snapshot.horizon);
                    Ok(seen.and_then(|old| match batch.overlay {
                        Some(own) => own.rewritten(batch.root, &old.data),
                        None => Some(old.data.clone()),
                    }))
                },
                &mut found,
            )?;
        }
        if let Some(own) = batch.overlay {
            batch.gather(
                &own.live,
                &mut end,
                |id, written| match written {
                    Some(written) => Ok(Some(written.data.clone())),
                    None => Ok(self.shared.store.read(|it| it.row(id))?.map(Arc::from)),
                },
                &mut found,
            )?;
        }
        if let Some(own) = (batch.overlay).filter(|own| own.last_deletion > snapshot.command) {
            batch.gather(
                &own.dead,
                &mut end,
                |_, old| {
                    let seen = old.filter(|old| old.death.command >= snapshot.command);
                    Ok(seen.map(|old| old.data.clone()))
                },
                &mut found,
            )?;
        }
        found.sort_by(|(a, _), (b, _)| if cursor.backward { b.cmp(a) } else { a.cmp(b) });
        found.dedup_by(|(a, _), (b, _)| a == b);
        if let Some(end) = &end {
            found.retain(|(place, _)| {
                if cursor.backward {
                    place >= end
                } else {
                    place <= end
                }
            });
        }
        let last = found
            .get(batch.limit - 1)
            .map(|(place, _)| place.clone())
            .or(end);
        let rows = found.into_iter().take(batch.limit);
        out.extend(rows.map(|((_, id), row)| (id, row)));
        Ok(last)
    }

    /// A row other than `except` that the snapshot sees, and that has exactly this key.
    pub fn find(
        &self,
        root: Oid,
        key: &Key,
        snapshot: Snapshot,
        except: Option<RowId>,
    ) -> Result<Option<RowId>> {
        let (mut cursor, mut rows) = (Cursor::key(root, key), Vec::new());
        let limit = 1 + usize::from(except.is_some());
        let nothing = &|_: &[u8]| Ok(Row::new());
        self.fetch(&mut cursor, root, snapshot, limit, nothing, &mut rows)?;
        let mut ids = rows.into_iter().map(|(id, _)| id);
        Ok(ids.find(|id| Some(*id) != except))
    }

    /// One version of a row, if the snapshot sees it.
    pub fn row(&self, id: RowId, snapshot: Snapshot, decode: Decode) -> Result<Option<Row>> {
        let (mut cursor, mut rows) = (Cursor::row(id), Vec::new());
        self.fetch(&mut cursor, id.table(), snapshot, 1, decode, &mut rows)?;
        Ok(rows.pop().map(|(_, row)| row))
    }

    /// If this transaction has deleted or replaced the version, the call depth at which it did.
    pub fn deleted_at_depth(&self, id: RowId) -> Option<usize> {
        let overlay = self.open.writes.as_ref()?.overlay.read();
        overlay.dead.rows.get(&id).map(|old| old.death.depth)
    }

    /// Whether a version that this transaction wrote is still the newest.
    pub fn is_live(&self, id: RowId) -> bool {
        let mut writes = self.open.writes.iter();
        writes.any(|it| it.overlay.read().live.rows.contains_key(&id))
    }

    /// The stored form of each deleted version of a table's rows that some snapshot may see.
    pub fn old_versions(&self, root: Oid) -> Vec<(RowId, Arc<[u8]>)> {
        let graveyard = self.shared.history.graveyard();
        let buried = graveyard.versions.rows.range(RowId::all_of(root));
        let mut versions: Vec<_> = buried.map(|(id, old)| (*id, old.data.clone())).collect();
        drop(graveyard);
        if let Some(writes) = &self.open.writes {
            let overlay = writes.overlay.read();
            let own = overlay.dead.rows.range(RowId::all_of(root));
            versions.extend(own.map(|(id, old)| (*id, old.data.clone())));
            let rewritten = |(id, data): (_, _)| Some((id, overlay.rewritten(root, &data)?));
            return versions.into_iter().filter_map(rewritten).collect();
        }
        versions
    }

    /// A value that the server keeps beside the data.
    pub fn meta(&self, key: &str) -> Result<Option<String>> {
        match self.open.meta.iter().rfind(|(name, _)| name == key) {
            Some((_, value)) => Ok(Some(value.clone())),
            None => self.shared.store.read(|tables| tables.meta(key)),
        }
    }
}
