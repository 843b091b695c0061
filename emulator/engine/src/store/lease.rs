//! One transaction's hold on a connection: begin, savepoints and commit.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use emulator_types::Result;
use rusqlite::Connection;

use super::format::{self, execute};
use super::group::{Announcement, PendingCommit};
use super::image::OwnedConnection;
use super::rows::Graveyard;
use super::{SequenceState, Snapshot, Store, Wait};
use crate::catalog::{Catalog, Object, Oid};

/// How a transaction uses its connection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Reader,
    Writer,
    /// A writer that shares SQLite's transaction with a [group](super::group).
    Member,
    /// A member that has left its writes to the group.
    FormerMember,
}

/// A connection with a SQLite transaction open on it. Dropping it rolls back.
pub(crate) struct Lease {
    pub(super) store: Arc<Store>,
    /// `None` only while it is being given back.
    held: Option<Box<OwnedConnection>>,
    part: Part,
    /// The catalog that was committed with the rows that it sees.
    pub catalog: Arc<Catalog>,
    /// The store's count of commits when it began, or a lower one.
    commits: u64,
    /// Where the transaction began.
    pub start: Snapshot,
    pub(super) tick: i64,
    /// How many savepoints SQLite has open.
    savepoints: usize,
    /// The tables and indexes that it has written.
    pub(super) written: BTreeSet<Oid>,
    pub(super) graveyard: Graveyard,
    /// Where each sequence that it has moved stood before, if that was in memory.
    pub(super) moved_sequences: RefCell<BTreeMap<Oid, Option<SequenceState>>>,
}

impl Lease {
    /// Begins reading. On disk this does not wait for the writer.
    pub fn read(store: &Arc<Store>, wait: Wait) -> Result<Self> {
        let Some(readers) = &store.readers else {
            return Self::write(store, wait);
        };
        // A commit that changes the catalog must not come between the two.
        let catalog = store.catalog.read();
        let mut lease = Self::new(store, Box::new(readers.take()?), Part::Reader, &catalog);
        execute(lease.connection(), "begin", [])?;
        // SQLite fixes what a transaction sees at its first read.
        execute(lease.connection(), "select 1 from meta where 0", [])?;
        lease.tick = store.tick.load(Ordering::SeqCst);
        lease.start = lease.snapshot();
        Ok(lease)
    }

    /// Begins as the only writer.
    pub fn write(store: &Arc<Store>, wait: Wait) -> Result<Self> {
        let primary = store.take_primary(wait)?;
        let lease = Self::new(store, primary, Part::Writer, &store.catalog());
        execute(lease.connection(), "begin", [])?;
        Ok(lease)
    }

    /// As [`Self::write`], for a brief transaction. On disk it shares its commit with others, and
    /// must leave the catalog alone.
    pub fn write_briefly(store: &Arc<Store>, wait: Wait) -> Result<(Self, Option<PendingCommit>)> {
        if store.readers.is_none() {
            return Ok((Self::write(store, wait)?, None));
        }
        let primary = store.take_primary_as_it_is(wait)?;
        let mut lease = Self::new(store, primary, Part::FormerMember, &store.catalog());
        let pending = store.join_group(lease.connection())?;
        lease.part = Part::Member;
        Ok((lease, Some(pending)))
    }

    fn new(
        store: &Arc<Store>,
        held: Box<OwnedConnection>,
        part: Part,
        catalog: &Arc<Catalog>,
    ) -> Self {
        let tick = store.tick.load(Ordering::SeqCst);
        Self {
            store: store.clone(),
            held: Some(held),
            part,
            catalog: catalog.clone(),
            commits: store.commits.load(Ordering::SeqCst),
            start: Snapshot(tick),
            tick,
            savepoints: 0,
            written: BTreeSet::new(),
            graveyard: Graveyard::default(),
            moved_sequences: RefCell::default(),
        }
    }

    pub(super) fn connection(&self) -> &Connection {
        match &self.held {
            Some(owned) => &owned.connection,
            None => unreachable!("the connection leaves only when the lease drops"),
        }
    }

    /// Whether it holds the write lock.
    pub fn can_write(&self) -> bool {
        self.part != Part::Reader
    }

    /// Whether it shares its commit with other transactions.
    pub fn is_in_group(&self) -> bool {
        self.part == Part::Member
    }

    /// Whether nothing was committed between the beginnings of the two.
    pub fn sees_same_rows_as(&self, other: &Lease) -> bool {
        self.commits == other.commits
    }

    /// The present point of the transaction.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.tick)
    }

    /// The tables and indexes that it has written.
    pub fn written(&self) -> impl Iterator<Item = Oid> {
        self.written.iter().copied()
    }

    /// Must come before a write. Savepoints are opened only now, as most guard no write at all.
    pub fn prepare_write(&mut self, savepoints: usize) -> Result<()> {
        self.check_open()?;
        while self.savepoints < savepoints {
            execute(self.connection(), "savepoint s", [])?;
            self.savepoints += 1;
        }
        Ok(())
    }

    /// A full disk makes SQLite roll back everything. If the error was caught, what follows must
    /// not be stored without what came before.
    fn check_open(&self) -> Result<()> {
        if self.connection().is_autocommit() {
            return Err(format::rolled_back());
        }
        Ok(())
    }

    /// Closes all but the first `remaining` savepoints, keeping or undoing their writes.
    pub fn close_savepoints(&mut self, remaining: usize, keep: bool) -> Result<()> {
        while self.savepoints > remaining {
            self.savepoints -= 1;
            self.check_open()?;
            if !keep {
                execute(self.connection(), "rollback to s", [])?;
            }
            execute(self.connection(), "release s", [])?;
        }
        Ok(())
    }

    /// A value that the server keeps beside the data.
    pub fn meta(&self, key: &str) -> Result<Option<String>> {
        format::read_meta(self.connection(), key)
    }

    pub fn set_meta(&mut self, key: &str, value: &str) -> Result<()> {
        format::write_meta(self.connection(), key, value)
    }

    /// Stores the writes and the catalog, and announces them once they are stored. The write lock
    /// is held until the lease drops.
    pub fn commit(&mut self, catalog: &Arc<Catalog>, announce: Announcement) -> Result<()> {
        self.check_open()?;
        // A reader that sees these rows must find the counter past them.
        self.store.tick.store(self.tick, Ordering::SeqCst);
        if self.is_in_group() {
            self.store.keep_member(self.connection(), announce)?;
            self.part = Part::FormerMember;
            return Ok(());
        }
        let is_new = !Arc::ptr_eq(catalog, &self.catalog);
        if is_new {
            self.write_catalog(catalog)?;
        }
        self.store.commit(self.connection(), catalog, is_new)?;
        announce();
        Ok(())
    }

    /// After [`Self::commit`], stores at once what would have waited for its group.
    pub fn store_group(&self) {
        self.store.close_group(self.connection());
    }

    /// Stores what changed in the catalog, and removes the contents of what was dropped.
    fn write_catalog(&mut self, catalog: &Catalog) -> Result<()> {
        let mut holders = self.written.clone();
        for (oid, object) in catalog.changes_since(&self.catalog) {
            format::write_object(self.connection(), oid, object.as_ref())?;
            if let Some(Object::Relation(old)) = self.catalog.object(oid) {
                holders.insert(oid);
                holders.extend(old.indexes.iter().map(|index| index.oid));
            }
        }
        for oid in holders {
            if catalog.object(oid).is_none() && catalog.index(oid).is_none() {
                self.clear_table(oid)?;
                self.clear_index(oid)?;
                execute(
                    self.connection(),
                    "delete from sequences where oid = ?1",
                    [oid],
                )?;
            }
        }
        Ok(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(owned) = self.held.take() else {
            return;
        };
        match self.part {
            Part::Member => self.store.undo_member(&owned.connection),
            Part::Reader | Part::Writer if !owned.connection.is_autocommit() => {
                // If this fails, SQLite has rolled back already.
                let _ = execute(&owned.connection, "rollback", []);
            }
            _ => {}
        }
        match &self.store.readers {
            Some(readers) if self.part == Part::Reader => readers.give_back(*owned),
            _ => self.store.give_back(owned),
        }
    }
}
