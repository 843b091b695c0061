//! Copying SQLite's write-ahead log into the database file, which it calls a checkpoint.
//!
//! Left to itself, SQLite does that inside a commit, and every other commit waits for the disk.
//! Here a thread copies and syncs most of the log while commits go on. The log can start again only
//! once all of it is copied, so the next commit after that thread copies the few pages left.

use std::ffi::c_int;
use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use rusqlite::config::DbConfig;
use rusqlite::hooks::Wal;
use rusqlite::{Connection, OpenFlags};

/// The length of the log, in pages, at which the thread starts.
pub(super) const PAGES_TO_START: c_int = 4_000;
/// The length at which commits wait for it, so that the log cannot grow without end.
const PAGES_TO_WAIT: c_int = 16_000;
/// Each pass leaves only what was committed during it.
const PASSES: usize = 2;

/// How much of the log has reached the file, by the end of a commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Copied {
    /// Than by the end of the last one, and no checkpoint is under way.
    NoMore,
    Unknown,
    All,
}

/// Checkpoints one database file. A failure loses nothing: the log keeps the pages for the next try.
pub(super) struct Checkpointer {
    path: PathBuf,
    address: String,
    /// Stays open, as closing any handle of a file drops the locks that SQLite has on it.
    file: Option<Arc<File>>,
    copying: Option<JoinHandle<()>>,
}

impl Checkpointer {
    /// For the file at `path`, which SQLite knows by `address`.
    pub fn new(path: PathBuf, address: String) -> Self {
        Self {
            path,
            address,
            file: None,
            copying: None,
        }
    }

    /// Is called after each commit, with the length of the log.
    pub fn after_commit(&mut self, log: &mut Wal, pages: c_int) -> Copied {
        if (PAGES_TO_START..PAGES_TO_WAIT).contains(&pages) {
            self.copying = self.copying.take().or_else(|| self.start());
            if (self.copying.as_ref()).is_some_and(|thread| !thread.is_finished()) {
                return Copied::Unknown;
            }
        }
        if pages < PAGES_TO_START && self.copying.is_none() {
            return Copied::NoMore;
        }
        self.wait();
        match (pages >= PAGES_TO_START).then(|| log.checkpoint_v2(Default::default())) {
            Some(Ok(counts)) if counts == (pages, pages) => Copied::All,
            _ => Copied::Unknown,
        }
    }

    fn start(&mut self) -> Option<JoinHandle<()>> {
        if self.file.is_none() {
            let file = File::options().write(true).open(&self.path).ok()?;
            self.file = Some(Arc::new(file));
        }
        let (address, file) = (self.address.clone(), self.file.clone()?);
        let thread = std::thread::Builder::new().name("checkpoint".into());
        thread.spawn(move || drop(copy(&address, &file))).ok()
    }

    fn wait(&mut self) {
        if let Some(thread) = self.copying.take() {
            let _ = thread.join();
        }
    }
}

impl Drop for Checkpointer {
    fn drop(&mut self) {
        self.wait();
    }
}

fn copy(address: &str, file: &File) -> Result<(), Box<dyn std::error::Error>> {
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE;
    let connection = Connection::open_with_flags(address, flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("pragma fullfsync = on")?;
    for _ in 0..PASSES {
        connection.execute_batch("pragma wal_checkpoint(passive)")?;
        // SQLite syncs the file only after a pass that reaches the end of the log.
        file.sync_data()?;
    }
    Ok(())
}
