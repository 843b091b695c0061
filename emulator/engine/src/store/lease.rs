//! One transaction's hold on a connection: begin, savepoints and commit.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use emulator_types::{Result, bail, error};
use r2d2_sqlite::SqliteConnectionManager;
use rusqlite::Connection;

use super::format::{self, execute};
use super::image::OwnedConnection;
use super::rows::Graveyard;
use super::{Snapshot, Store, Wait};
use crate::catalog::{Catalog, Object, Oid};

/// Ticks are reserved in blocks, so that most commits need not write the counter.
const TICKS_RESERVED_AT_ONCE: i64 = 1 << 14;

enum Held {
    Reader(Box<r2d2::PooledConnection<SqliteConnectionManager>>),
    /// `None` only while it is being given back.
    Primary(Option<Box<OwnedConnection>>),
}

/// A connection with a SQLite transaction open on it. Dropping it rolls back.
pub(crate) struct Lease {
    pub(super) store: Arc<Store>,
    held: Held,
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
}

impl Lease {
    /// Begins reading. On disk this does not wait for the writer.
    pub fn read(store: &Arc<Store>, wait: Wait) -> Result<Self> {
        let Some(readers) = &store.readers else {
            return Self::write(store, wait);
        };
        let reader = (readers.get_timeout(wait.limit)).map_err(|cause| {
            error!(
                TOO_MANY_CONNECTIONS,
                "no database connection is free: {cause}"
            )
        })?;
        Self::begin(store, Held::Reader(Box::new(reader)))
    }

    /// Begins as the only writer.
    pub fn write(store: &Arc<Store>, wait: Wait) -> Result<Self> {
        Self::begin(store, Held::Primary(Some(store.take_primary(wait)?)))
    }

    fn begin(store: &Arc<Store>, held: Held) -> Result<Self> {
        let catalog = store.catalog.read();
        let mut lease = Self {
            store: store.clone(),
            held,
            catalog: catalog.clone(),
            commits: store.commits.load(Ordering::SeqCst),
            start: Snapshot::default(),
            tick: 0,
            savepoints: 0,
            written: BTreeSet::new(),
            graveyard: Graveyard::default(),
        };
        execute(lease.connection(), "begin", [])?;
        if !lease.can_write() {
            // SQLite fixes what a transaction sees at its first read.
            execute(lease.connection(), "select 1 from meta where 0", [])?;
        }
        lease.tick = store.tick.load(Ordering::SeqCst);
        lease.start = lease.snapshot();
        Ok(lease)
    }

    pub(super) fn connection(&self) -> &Connection {
        match &self.held {
            Held::Reader(reader) => reader,
            Held::Primary(Some(owned)) => &owned.connection,
            Held::Primary(None) => unreachable!("the connection leaves only when the lease drops"),
        }
    }

    /// Whether it holds the write lock.
    pub fn can_write(&self) -> bool {
        matches!(self.held, Held::Primary(_))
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
            bail!(
                TRANSACTION_ROLLBACK,
                "the transaction was rolled back after a storage error"
            );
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

    /// Stores the writes and the catalog. The write lock is held until the lease drops.
    pub fn commit(&mut self, catalog: &Arc<Catalog>) -> Result<()> {
        self.check_open()?;
        let store = self.store.clone();
        let changed = !Arc::ptr_eq(catalog, &self.catalog);
        if changed {
            self.write_catalog(catalog)?;
        }
        store.write_sequences(self.connection(), catalog)?;
        let mut reserved = store.ticks_reserved.load(Ordering::SeqCst);
        if self.tick > reserved {
            reserved = self.tick + TICKS_RESERVED_AT_ONCE;
            format::write_ticks_reserved(self.connection(), reserved)?;
        }
        // A reader that sees these rows must find the counter past them.
        store.tick.store(self.tick, Ordering::SeqCst);
        let published = changed.then(|| store.catalog.write());
        execute(self.connection(), "commit", [])?;
        if let Some(mut published) = published {
            *published = catalog.clone();
        }
        store.ticks_reserved.store(reserved, Ordering::SeqCst);
        store.commits.fetch_add(1, Ordering::SeqCst);
        store.mark_sequences_stored(catalog);
        Ok(())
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
        if !self.connection().is_autocommit() {
            // If this fails, SQLite has rolled back already.
            let _ = execute(self.connection(), "rollback", []);
        }
        if let Held::Primary(owned) = &mut self.held
            && let Some(owned) = owned.take()
        {
            self.store.give_back(owned);
        }
    }
}
