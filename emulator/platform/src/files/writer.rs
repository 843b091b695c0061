//! Writing a file as it arrives.

use std::fs;
use std::io::{self, Write};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::{FileId, FileStore, Loose};

/// Begins the name of a file that is still being written.
pub(super) const UNFINISHED_PREFIX: &str = "emulator-upload-";

/// A file larger than this goes to disk as it is written.
const LARGEST_IN_MEMORY: usize = 256 * 1024;

/// A file being written, through [`Write`]. It is `Send`, and may be kept between requests.
pub struct FileWriter {
    store: FileStore,
    hash: Sha256,
    size: u64,
    buffer: Vec<u8>,
    spilled: Option<NamedTempFile>,
}

impl FileWriter {
    pub(super) fn new(store: FileStore) -> Self {
        Self {
            store,
            hash: Sha256::new(),
            size: 0,
            buffer: Vec::new(),
            spilled: None,
        }
    }

    /// The bytes written so far.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The id of what has been written so far.
    pub fn id(&self) -> FileId {
        let mut start = [0; 16];
        start.copy_from_slice(&self.hash.clone().finalize()[..16]);
        FileId(uuid::Builder::from_random_bytes(start).into_uuid())
    }

    /// Adds the file to the store. Call it before committing the row that names the file.
    pub fn finish(mut self) -> io::Result<FileId> {
        let id = self.id();
        if let Some(directory) = self.store.durable.clone() {
            let path = directory.join(id.to_string());
            // Of two writers of one content, only the first may find it new.
            let unshared = self.store.unshared.clone();
            let mut unshared = unshared.lock();
            match path.metadata() {
                // Keep the existing file. Writes are not synced, so replacing it could lose the
                // bytes of older objects in a power cut.
                Ok(stored) if stored.len() == self.size => return Ok(id),
                Ok(_cut_short) => {}
                Err(_) => drop(unshared.insert(id)),
            }
            self.take_file()?.persist(path)?;
        } else if let Some(file) = self.spilled {
            self.store
                .keep_loose(id, Loose::Temporary(Arc::new(file.into_temp_path())));
        } else {
            self.store
                .keep_loose(id, Loose::Memory(self.buffer.into_boxed_slice().into()));
        }
        Ok(id)
    }

    /// The file on disk that holds all that was written, made now if there is none.
    fn take_file(&mut self) -> io::Result<NamedTempFile> {
        if let Some(file) = self.spilled.take() {
            return Ok(file);
        }
        let mut file = match &self.store.durable {
            Some(directory) => {
                fs::create_dir_all(directory)?;
                NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, directory)?
            }
            None => NamedTempFile::with_prefix(UNFINISHED_PREFIX)?,
        };
        file.write_all(&self.buffer)?;
        self.buffer = Vec::new();
        Ok(file)
    }
}

impl Write for FileWriter {
    fn write(&mut self, chunk: &[u8]) -> io::Result<usize> {
        let written =
            if self.spilled.is_none() && self.buffer.len() + chunk.len() <= LARGEST_IN_MEMORY {
                self.buffer.write(chunk)?
            } else {
                let file = self.take_file()?;
                self.spilled.insert(file).write(chunk)?
            };
        self.hash.update(&chunk[..written]);
        self.size += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
