//! The bytes of stored objects, kept by content hash and never under a user's path.
//!
//! `storage.objects.version` holds the [`FileId`]. Contents never change, so sandboxes and
//! snapshots share them freely. The main sandbox on disk writes to its data folder. Every other
//! one keeps new files loose (in memory, or in a temporary file when large), and they go when the
//! last sandbox or snapshot that holds them does. [`FileStore::release_unless`] frees a file that
//! no snapshot can need; [`FileStore::retain`] frees the rest at start-up.

mod reader;
mod writer;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, io};

use bytes::Bytes;
use parking_lot::{Mutex, RwLock, RwLockWriteGuard};
use tempfile::TempPath;
use uuid::Uuid;

pub use reader::StoredFile;
pub use writer::FileWriter;

/// The start of a file's SHA-256, spelled as a UUID because Supabase's object versions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(Uuid);

impl FileId {
    /// Reads an object's `version`.
    pub fn parse(version: &str) -> Option<Self> {
        Uuid::try_parse(version).ok().map(Self)
    }
}

impl fmt::Display for FileId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A "loose" file: one that is in memory or in a temporary file, and not in the data folder.
#[derive(Clone)]
enum Loose {
    Memory(Bytes),
    Temporary(Arc<TempPath>),
}

/// The files of a sandbox at one moment. Cloning is constant time.
#[derive(Clone, Default)]
pub struct FileSet {
    directory: Option<Arc<Path>>,
    loose: Arc<HashMap<FileId, Loose>>,
}

impl FileSet {
    /// Opens a file, if the set has it.
    pub fn open(&self, id: FileId) -> io::Result<Option<StoredFile>> {
        match (self.loose.get(&id), &self.directory) {
            (Some(Loose::Memory(bytes)), _) => Ok(Some(StoredFile::in_memory(bytes.clone()))),
            (Some(Loose::Temporary(path)), _) => StoredFile::on_disk(path),
            (None, Some(directory)) => StoredFile::on_disk(&directory.join(id.to_string())),
            (None, None) => Ok(None),
        }
    }
}

/// The files of one sandbox. Clones are handles to the same store.
#[derive(Clone, Default)]
pub struct FileStore {
    set: Arc<Mutex<FileSet>>,
    /// Where new files go, if they are to outlive the process.
    durable: Option<Arc<Path>>,
    /// The files in that folder that are newer than every [`FileSet`] that has been handed out.
    unshared: Arc<Mutex<HashSet<FileId>>>,
    /// Counts the calls of [`FileStore::hold`], whose caller keeps the write lock.
    holds: Arc<RwLock<u64>>,
}

impl FileStore {
    /// A store that keeps its files in a folder, which is made on the first write.
    pub fn on_disk(directory: PathBuf) -> Self {
        let durable: Option<Arc<Path>> = Some(directory.into());
        let set = FileSet {
            directory: durable.clone(),
            loose: Arc::default(),
        };
        Self {
            set: Arc::new(Mutex::new(set)),
            durable,
            ..Self::default()
        }
    }

    /// A store that starts with these files and keeps new ones to itself.
    pub fn from_set(set: FileSet) -> Self {
        Self {
            set: Arc::new(Mutex::new(set)),
            ..Self::default()
        }
    }

    /// The files as they are now.
    pub fn set(&self) -> FileSet {
        self.unshared.lock().clear();
        self.set.lock().clone()
    }

    /// Stops files from being freed while a snapshot or restore is under way, since those handle
    /// rows and files in two steps. There is one holder at a time.
    pub(crate) fn hold(&self) -> RwLockWriteGuard<'_, u64> {
        let mut holds = self.holds.write();
        *holds += 1;
        holds
    }

    /// Starts a file. Dropping the writer leaves no trace.
    pub fn writer(&self) -> FileWriter {
        FileWriter::new(self.clone())
    }

    /// Stores a whole file.
    pub fn put(&self, contents: &[u8]) -> io::Result<FileId> {
        let mut writer = self.writer();
        io::Write::write_all(&mut writer, contents)?;
        writer.finish()
    }

    /// Opens a file, if the store has it.
    pub fn open(&self, id: FileId) -> io::Result<Option<StoredFile>> {
        self.set.lock().open(id)
    }

    /// Lets go of a file, unless `is_named` finds a row that names it. Snapshots that have it keep
    /// it. The caller sees to it that no such row is being written.
    pub fn release_unless<E: From<io::Error>>(
        &self,
        id: FileId,
        is_named: impl FnOnce() -> Result<bool, E>,
    ) -> Result<(), E> {
        // Keep the file if a snapshot or restore overlaps the check: its rows may name the file.
        let before = self.holds.try_read().map(|holds| *holds);
        if is_named()? {
            return Ok(());
        }
        let Some(_unheld) = self
            .holds
            .try_read()
            .filter(|holds| Some(**holds) == before)
        else {
            return Ok(());
        };
        match &self.durable {
            Some(directory) if self.unshared.lock().remove(&id) => {
                fs::remove_file(directory.join(id.to_string()))?;
            }
            Some(_) => {}
            None => drop(Arc::make_mut(&mut self.set.lock().loose).remove(&id)),
        }
        Ok(())
    }

    /// Makes the files of a snapshot available here. Gives those that they displace.
    pub fn adopt(&self, set: &FileSet) -> io::Result<FileSet> {
        if self.durable.is_none() {
            return Ok(std::mem::replace(&mut self.set.lock(), set.clone()));
        }
        for &id in set.loose.keys() {
            if let Some(mut file) = set.open(id)? {
                let mut writer = self.writer();
                io::copy(&mut file, &mut writer)?;
                writer.finish()?;
            }
        }
        Ok(FileSet::default())
    }

    /// Takes back what [`FileStore::adopt`] displaced.
    pub(crate) fn take_back(&self, displaced: FileSet) {
        for (&id, file) in displaced.loose.iter() {
            self.keep_loose(id, file.clone());
        }
    }

    /// Whether the data folder holds any file.
    pub fn has_durable_files(&self) -> bool {
        let entries = self
            .durable
            .as_ref()
            .and_then(|directory| fs::read_dir(directory).ok());
        entries.is_some_and(|mut entries| entries.next().is_some())
    }

    /// Deletes from the data folder every file but these, and any unfinished upload.
    pub fn retain(&self, wanted: &HashSet<FileId>) -> io::Result<()> {
        let Some(directory) = self.durable.as_ref().filter(|directory| directory.exists()) else {
            return Ok(());
        };
        for entry in fs::read_dir(directory)? {
            let entry = entry?;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let unused = FileId::parse(&name).is_some_and(|id| !wanted.contains(&id));
            if unused || name.starts_with(writer::UNFINISHED_PREFIX) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn keep_loose(&self, id: FileId, file: Loose) {
        Arc::make_mut(&mut self.set.lock().loose)
            .entry(id)
            .or_insert(file);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_released_only_if_the_store_was_not_held_meanwhile() {
        let directory = tempfile::tempdir().unwrap();
        let on_disk = FileStore::on_disk(directory.path().to_owned());
        for files in [on_disk, FileStore::default()] {
            let id = files.put(b"deed").unwrap();
            let survives = |meanwhile: &dyn Fn()| {
                let is_named = || {
                    meanwhile();
                    Ok::<_, io::Error>(false)
                };
                files.release_unless(id, is_named).unwrap();
                files.open(id).unwrap().is_some()
            };
            let held = files.hold();
            assert!(survives(&|| {}));
            drop(held);
            assert!(survives(&|| drop(files.hold())));
            assert!(!survives(&|| {}));
        }
    }
}
