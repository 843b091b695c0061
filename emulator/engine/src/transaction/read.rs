//! Reading as of a snapshot: the store, merged with the graveyard and the transaction's overlay.

use std::ops::Bound::{Excluded, Included};
use std::sync::Arc;

use emulator_types::Result;

use super::overlay::Overlay;
use super::versions::{Place, Versions};
use super::{Cursor, Snapshot, Transaction};
use crate::catalog::Oid;
use crate::outcome::Row;
use crate::store::{Content, Fetched, Key, RowId};

/// Makes a row of its stored form.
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
    content: Content,
}

/// Where a merge has a row's stored form.
enum Data {
    /// At this place among those read from the store.
    Stored(usize),
    Held(Arc<[u8]>),
}

impl Batch<'_> {
    fn is_cleared(&self, oid: Oid) -> bool {
        self.overlay.is_some_and(|own| own.is_cleared(oid))
    }

    #[inline(always)]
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
    #[inline(always)]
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
        found: &mut Vec<(Place, Data)>,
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
                Some(data) => found.push(((key.clone(), id), Data::Held(data))),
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
        let (full, mut batch) = (out.len().saturating_add(limit), Fetched::default());
        while !cursor.done && out.len() < full {
            self.fetch_batch(
                cursor,
                root,
                snapshot,
                full - out.len(),
                Content::Row,
                &mut batch,
            )?;
            for (id, data) in batch.iter() {
                out.push((id, decode(data)?));
            }
        }
        Ok(())
    }

    /// Appends the identifiers of the next `limit` rows, or of all that are left.
    pub fn fetch_ids(
        &self,
        cursor: &mut Cursor,
        root: Oid,
        snapshot: Snapshot,
        limit: usize,
        out: &mut Vec<RowId>,
    ) -> Result<()> {
        const AT_ONCE: usize = 4096;
        let (full, mut batch) = (out.len().saturating_add(limit), Fetched::default());
        while !cursor.done && out.len() < full {
            let limit = AT_ONCE.min(full - out.len());
            self.fetch_batch(cursor, root, snapshot, limit, Content::Nothing, &mut batch)?;
            out.extend(batch.iter().map(|(id, _)| id));
            if batch.len() == AT_ONCE {
                self.budget.check_now()?;
            }
        }
        Ok(())
    }

    /// Fills `out` with those of the first rows of a list that the snapshot sees, and gives how many
    /// it looked for. They are of one table, and in order.
    pub fn fetch_listed(
        &self,
        ids: &[RowId],
        snapshot: Snapshot,
        out: &mut Fetched,
    ) -> Result<usize> {
        let Some(root) = ids.first().map(|id| id.table()) else {
            return Ok(0);
        };
        let history = &self.shared.history;
        let is_stored = || {
            let mut overlays = self.open.writes.iter().map(|it| it.overlay.read());
            !overlays.any(|it| it.tables.contains(&root))
                && !history.has_burials_since(snapshot.horizon)
        };
        let (failures, mut last) = (history.failures(), None);
        out.clear();
        if is_stored() {
            self.shared.store.read_rows(|reader| {
                reader.rows_among(ids, |id, data| {
                    if snapshot.includes(id) {
                        out.push(id, data);
                    }
                    last = out.is_heavy().then_some(id);
                    last.is_none()
                })
            })?;
            if is_stored() && failures == history.failures() {
                self.backend.check_alive()?;
                return Ok(last.map_or(ids.len(), |last| ids.partition_point(|id| *id <= last)));
            }
            out.clear();
        }
        let (mut one, mut count) = (Fetched::default(), 0);
        while count < ids.len() && !out.is_heavy() {
            self.fetch_batch(
                &mut Cursor::row(ids[count]),
                root,
                snapshot,
                1,
                Content::Row,
                &mut one,
            )?;
            one.iter().for_each(|(id, data)| out.push(id, data));
            count += 1;
        }
        Ok(count)
    }

    /// Fills `out` with at most `limit` rows, and perhaps none, and moves the cursor on.
    pub fn fetch_batch(
        &self,
        cursor: &mut Cursor,
        root: Oid,
        snapshot: Snapshot,
        limit: usize,
        content: Content,
        out: &mut Fetched,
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
            content,
        };
        let history = &self.shared.history;
        let needs_merge = || batch.meets_overlay() || history.has_burials_since(snapshot.horizon);
        let last = loop {
            out.clear();
            let (failures, is_merged) = (history.failures(), needs_merge());
            let last = match is_merged {
                true => self.read_merged(&batch, out)?,
                false => self.read_stored(&batch, out, |_| {})?,
            };
            if (is_merged || !needs_merge()) && failures == history.failures() {
                break last;
            }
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

    /// Gives the place where it stopped, unless that is the end. `note` gets the key of each row.
    fn read_stored(
        &self,
        batch: &Batch,
        out: &mut Fetched,
        mut note: impl FnMut(&[u8]),
    ) -> Result<Option<Place>> {
        let Cursor { low, high, .. } = batch.cursor;
        let end = RowId::new(batch.root, batch.snapshot.horizon).min(high.1);
        let is_past_stored = batch.cursor.index.is_none() && low.1.number() + 1 >= end.number();
        if is_past_stored || batch.is_cleared(batch.cursor.index.unwrap_or(batch.root)) {
            return Ok(None);
        }
        let (mut passed, mut last, content) = (0, None, batch.content);
        let mut visit = |key: &[u8], id, data: &[u8]| {
            if batch.snapshot.includes(id) && !batch.is_deleted(id) {
                note(key);
                out.push(id, content.pick(key, data));
            } else {
                passed += 1;
            }
            let is_full = batch.is_full(out.len(), passed) || out.is_heavy();
            if is_full {
                last = Some((Key::from_slice(key), id));
            }
            !is_full
        };
        self.shared.store.read_rows(|reader| {
            let (from, to) = match batch.cursor {
                Cursor { index: None, .. } => {
                    return reader
                        .scan_rows([low.1, end], content, |id, data| visit(&[], id, data));
                }
                Cursor { backward: true, .. } => (high, low),
                _ => (low, high),
            };
            reader.scan_entries(
                (&from.0, from.1),
                &to.0,
                batch.cursor.backward,
                content,
                visit,
            )
        })?;
        Ok(last)
    }

    /// As [`Self::read_stored`], with the versions that are in memory.
    fn read_merged(&self, batch: &Batch, out: &mut Fetched) -> Result<Option<Place>> {
        let Batch {
            cursor, snapshot, ..
        } = batch;
        let (mut stored, mut keys) = (Fetched::default(), Vec::new());
        let mut end =
            self.read_stored(batch, &mut stored, |key| keys.push(Key::from_slice(key)))?;
        let places = keys.into_iter().enumerate();
        let mut found: Vec<_> = places
            .map(|(at, key)| ((key, stored.get(at).0), Data::Stored(at)))
            .collect();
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
                    None => Ok(self.shared.store.read_rows(|it| it.row(id))?.map(Arc::from)),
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
        for ((key, id), data) in found.iter().take(batch.limit) {
            match data {
                Data::Stored(at) => out.push(*id, stored.get(*at).1),
                Data::Held(data) => out.push(*id, batch.content.pick(key, data)),
            }
        }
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
        let (limit, mut ids) = (1 + usize::from(except.is_some()), Vec::new());
        self.fetch_ids(&mut Cursor::key(root, key), root, snapshot, limit, &mut ids)?;
        Ok(ids.into_iter().find(|id| Some(*id) != except))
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
