//! Committing: giving rows their numbers, storing them, and only then letting others see them.
//!
//! Transactions join a queue. Whoever gets the committer's mutex stores the whole queue in one SQLite
//! transaction, since writing SQLite's log is most of what a small commit costs.

use std::collections::HashSet;
use std::mem::take;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use emulator_types::{Error, Result, bail};
use foldhash::HashMap;
use parking_lot::MutexGuard;

use super::history::Burial;
use super::overlay::{Overlay, Rewrite};
use super::serializable::Stamp;
use super::versions::{Dead, Link, PROVISIONAL, Versions};
use super::write::Writes;
use super::{Backend, Change, Commit, Notification, Shared, Transaction, scheduler};
use crate::catalog::{Catalog, Object, Oid};
use crate::store::{Batch, RowId, SequenceState, index_of, with_value};

/// How long a thread waits for the committer's mutex before it sees to its other work.
const TURN: Duration = Duration::from_millis(1);

/// A transaction in the queue.
pub(super) struct Committing {
    backend: Arc<Backend>,
    writes: Option<Arc<Writes>>,
    /// How many row numbers it needs.
    commands: i64,
    /// If it changed the catalog: the committed one that it knew, and its own.
    catalogs: Option<[Arc<Catalog>; 2]>,
    sequences: Vec<(Oid, SequenceState)>,
    meta: Vec<(String, String)>,
    changes: Vec<Change>,
    notifications: Vec<Notification>,
    serial: Option<Stamp>,
    outcome: Arc<OnceLock<Result<()>>>,
}

/// A commit that has its place in the order.
struct Numbered {
    commit: Committing,
    first_number: i64,
    /// The committed catalog before it and after it.
    catalogs: [Arc<Catalog>; 2],
}

impl Transaction {
    /// Commits. If that fails, [`Self::rollback`] must follow.
    pub fn commit(&mut self) -> Result<()> {
        self.backend.check_alive()?;
        if let Some(start) = self.open.serial {
            self.shared.serializable.commit(start)?;
        }
        let is_written = self.open.writes.is_some()
            || self.has_changed_catalog()
            || self.open.has_moved_sequence
            || !self.open.sequences.is_empty()
            || !self.open.meta.is_empty();
        if is_written || !self.open.notifications.is_empty() {
            self.unpin();
            let outcome = self.join_queue();
            if is_written && self.shared.store.is_on_disk() {
                scheduler::give_way();
            }
            self.shared.await_commit(&outcome)?;
            (self.open.writes, self.open.grants) = (None, 0);
        } else if let Some(start) = self.open.serial {
            self.shared.serializable.end(start, true);
        }
        self.open.serial = None;
        self.close();
        Ok(())
    }

    fn join_queue(&mut self) -> Arc<OnceLock<Result<()>>> {
        let catalogs =
            (self.has_changed_catalog()).then(|| [self.base.clone(), self.catalog.clone()]);
        let (open, outcome) = (&mut self.open, Arc::new(OnceLock::new()));
        let mut seen = HashSet::new();
        (open.notifications).retain(|notification| seen.insert(notification.clone()));
        self.shared.commits.lock().push(Committing {
            backend: self.backend.clone(),
            writes: open.writes.clone(),
            commands: open.command,
            catalogs,
            sequences: take(&mut open.sequences),
            meta: take(&mut open.meta),
            changes: take(&mut open.changes),
            notifications: take(&mut open.notifications),
            serial: open.serial,
            outcome: outcome.clone(),
        });
        outcome
    }
}

impl Shared {
    fn await_commit(&self, outcome: &OnceLock<Result<()>>) -> Result<()> {
        while outcome.get().is_none() {
            match self.committer.try_lock_for(TURN) {
                Some(_committer) if outcome.get().is_none() => {
                    self.commit_queue();
                    // Only a committer that panicked leaves it unset.
                    outcome.get_or_init(|| Err(Error::internal("the commit was lost")));
                }
                Some(_) => {}
                None => scheduler::give_way(),
            }
        }
        outcome.get().map_or(Ok(()), Clone::clone)
    }

    /// Makes the caller the committer, and lets its thread do other work while it waits.
    pub(super) fn lock_committer(&self) -> MutexGuard<'_, ()> {
        loop {
            match self.committer.try_lock_for(TURN) {
                Some(committer) => return committer,
                None => scheduler::give_way(),
            }
        }
    }

    /// The caller is the committer.
    fn commit_queue(&self) {
        let (mut catalog, mut horizon) = (self.catalog(), self.history.horizon());
        let mut group = Vec::new();
        for commit in take(&mut *self.commits.lock()) {
            match self.catalog_after(&commit, &catalog, horizon) {
                Ok(after) => {
                    let first_number = horizon;
                    horizon += commit.commands + 1;
                    let catalogs = [std::mem::replace(&mut catalog, after.clone()), after];
                    group.push(Numbered {
                        commit,
                        first_number,
                        catalogs,
                    });
                }
                Err(error) => drop(commit.outcome.set(Err(error))),
            }
        }
        let mut successors = HashMap::default();
        for member in &group {
            member.with_overlay(|overlay| {
                self.bury(overlay, member.first_number, horizon, &mut successors)
            });
        }
        let outcome = self.store_group(&group, &catalog, horizon);
        match outcome {
            Ok(()) => self.publish(&mut group, catalog, horizon, &successors),
            Err(_) => self.history.cancel_burials(),
        }
        for member in &group {
            let _ = member.commit.outcome.set(outcome.clone());
        }
        self.history.prune();
    }

    /// Makes the last checks of a commit that follows `catalog` and `horizon`.
    fn catalog_after(
        &self,
        commit: &Committing,
        catalog: &Arc<Catalog>,
        horizon: i64,
    ) -> Result<Arc<Catalog>> {
        commit.backend.check_alive()?;
        if horizon + commit.commands + 1 >= PROVISIONAL {
            bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "the database has used up its row numbers"
            );
        }
        let mut after = match &commit.catalogs {
            None => return Ok(catalog.clone()),
            Some([base, own]) if Arc::ptr_eq(base, catalog) => Catalog::clone(own),
            Some([base, own]) => own.rebased(base, catalog)?,
        };
        after.seal(self.next_oid.load(Ordering::SeqCst));
        Ok(Arc::new(after))
    }

    /// Copies to the graveyard the stored versions that an overlay removes.
    fn bury(
        &self,
        overlay: &Overlay,
        first_number: i64,
        horizon: i64,
        successors: &mut HashMap<RowId, Link>,
    ) {
        if overlay.dead.rows.is_empty() {
            return;
        }
        for (id, row) in &overlay.live.rows {
            if let Some(origin) = row.origin {
                let id = id.committed(first_number);
                successors.insert(origin.id, Link { id, ..origin });
            }
        }
        let rows = overlay.removed().map(|(id, old)| {
            let successor = successors.get(&id).copied();
            let version = Dead {
                data: old.data.clone(),
                keys: old.keys.clone(),
                death: Burial { horizon, successor },
            };
            (id, version)
        });
        self.history.bury(
            horizon,
            Versions {
                rows: rows.collect(),
                entries: overlay.removed_entries().cloned().collect(),
            },
        );
    }

    fn store_group(&self, group: &[Numbered], catalog: &Arc<Catalog>, horizon: i64) -> Result<()> {
        let moved = self.sequences.unstored();
        if moved.is_empty() && group.iter().all(Numbered::stores_nothing) {
            return Ok(());
        }
        self.store.write(catalog, horizon, |batch| {
            for (oid, state) in &moved {
                batch.tables()?.set_sequence(*oid, *state)?;
            }
            group.iter().try_for_each(|member| member.store(batch))
        })?;
        self.sequences.mark_stored(&moved);
        Ok(())
    }

    /// Lets others see a group that is stored, frees its locks, and tells the listeners.
    fn publish(
        &self,
        group: &mut [Numbered],
        catalog: Arc<Catalog>,
        horizon: i64,
        successors: &HashMap<RowId, Link>,
    ) {
        for member in &*group {
            member.with_overlay(|overlay| {
                self.rewrite_history(overlay);
                self.count_changes(overlay);
            });
            if member.commit.catalogs.is_some() {
                self.serializable
                    .follow_indexes(&member.catalogs[0], &member.catalogs[1]);
            }
            let numbers = member.first_number..member.first_number + member.commit.commands;
            self.authors.note(&member.commit.backend, numbers);
            let restarted = |oid| member.commit.sequences.iter().any(|it| it.0 == oid);
            if member.commit.catalogs.is_some() || !member.commit.sequences.is_empty() {
                (self.sequences).forget(|oid| restarted(oid) || catalog.object(oid).is_none());
            }
        }
        let publish = || {
            if !self.is_newest(&catalog) {
                self.publish_catalog(&mut self.catalog.write(), catalog);
            }
            self.history.publish(horizon);
            let all_writes = group.iter().filter_map(|it| it.commit.writes.as_ref());
            all_writes.for_each(|writes| self.withdraw(writes));
        };
        let pids = group.iter().map(|member| member.commit.backend.pid);
        (self.locks).finish(publish, pids, &|old| Some(successors.get(&old)?.id));
        let time = self.now();
        for member in group {
            if let Some(start) = member.commit.serial {
                self.serializable.end(start, true);
            }
            let (catalog, mut tables) = (member.catalogs[1].clone(), Vec::new());
            member.with_overlay(|overlay| tables.extend(&overlay.tables));
            tables.retain(|oid| catalog.object(*oid).is_some());
            let commit = Arc::new(Commit {
                catalog,
                time,
                changes: take(&mut member.commit.changes),
                notifications: take(&mut member.commit.notifications),
                tables,
            });
            (self.listeners.read().iter()).for_each(|listener| listener(&commit));
        }
    }

    /// Takes an overlay out of the sight of others. Those who wait for it must then be woken.
    pub(super) fn withdraw(&self, writes: &Arc<Writes>) {
        self.writers.lock().retain(|it| !Arc::ptr_eq(it, writes));
        writes.generation.fetch_add(1, Ordering::SeqCst);
    }

    /// Brings the old versions of rewritten tables into line with their new definitions.
    fn rewrite_history(&self, overlay: &Overlay) {
        for (table, rewrite) in &overlay.cleared {
            let Some(rewrite) = rewrite else { continue };
            let mut graveyard = self.history.graveyard_mut();
            let old = graveyard.versions.rows.range_mut(RowId::all_of(*table));
            match rewrite {
                Rewrite::InPlace(None) => {}
                Rewrite::InPlace(Some((position, value))) => {
                    old.for_each(|(_, old)| old.data = with_value(&old.data, *position, value));
                }
                Rewrite::Anew => {
                    for id in old.map(|(id, _)| *id).collect::<Vec<_>>() {
                        graveyard.versions.remove(id);
                    }
                }
            }
        }
    }
}

impl Numbered {
    fn with_overlay(&self, work: impl FnOnce(&Overlay)) {
        if let Some(writes) = &self.commit.writes {
            work(&writes.overlay.read());
        }
    }

    fn stores_nothing(&self) -> bool {
        let it = &self.commit;
        it.writes.is_none()
            && it.catalogs.is_none()
            && it.sequences.is_empty()
            && it.meta.is_empty()
    }

    fn store(&self, batch: &mut Batch) -> Result<()> {
        let ([before, after], commit) = (&self.catalogs, &self.commit);
        // What the transaction itself dropped is not worth storing.
        let is_kept = |oid| {
            commit.catalogs.is_none() || after.object(oid).is_some() || after.index(oid).is_some()
        };
        if let Some(writes) = &commit.writes {
            store_overlay(batch, &writes.overlay.read(), self.first_number, &is_kept)?;
        }
        for (oid, state) in commit.sequences.iter().filter(|it| is_kept(it.0)) {
            batch.tables()?.set_sequence(*oid, *state)?;
        }
        for (key, value) in &commit.meta {
            batch.tables()?.set_meta(key, value)?;
        }
        for (oid, _) in after.changes_since(before) {
            let Some(Object::Relation(old)) = before.object(oid) else {
                continue;
            };
            let holders = old.indexes.iter().map(|index| index.oid).chain([oid]);
            for dropped in holders.filter(|oid| !is_kept(*oid)) {
                batch.tables()?.clear(dropped)?;
                batch.tables()?.delete_sequence(dropped)?;
            }
        }
        Ok(())
    }
}

fn store_overlay(
    batch: &mut Batch,
    overlay: &Overlay,
    first_number: i64,
    is_kept: &dyn Fn(Oid) -> bool,
) -> Result<()> {
    for (oid, _) in &overlay.cleared {
        batch.tables()?.clear(*oid)?;
    }
    let removed = overlay.removed().map(|(id, _)| id);
    batch.write_all(removed, |tables, ids| tables.delete_rows(ids))?;
    let entries = overlay
        .removed_entries()
        .filter(|(key, _)| !overlay.is_cleared(index_of(key)));
    let entries = entries.map(|(key, id)| (*id, &key[..]));
    batch.write_all(entries, |tables, entries| tables.delete_entries(entries))?;
    let rows = (overlay.live.rows.iter()).filter(|(id, _)| is_kept(id.table()));
    let rows = rows.map(|(id, row)| (id.committed(first_number), &row.data[..]));
    batch.write_all(rows, |tables, rows| tables.insert_rows(rows))?;
    let entries = (overlay.live.entries.iter()).filter(|(key, _)| is_kept(index_of(key)));
    let entries = entries.map(|(key, id)| (id.committed(first_number), &key[..]));
    batch.write_all(entries, |tables, entries| tables.insert_entries(entries))
}
