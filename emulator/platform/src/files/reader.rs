//! Reading a stored file, whole or by range.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use bytes::Bytes;
use futures_util::Stream;

const CHUNK: u64 = 128 * 1024;

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// An open file. It implements [`Read`].
pub struct StoredFile {
    source: Box<dyn Source>,
    size: u64,
}

impl StoredFile {
    pub(super) fn in_memory(bytes: Bytes) -> Self {
        Self {
            size: bytes.len() as u64,
            source: Box::new(Cursor::new(bytes)),
        }
    }

    pub(super) fn on_disk(path: &Path) -> io::Result<Option<Self>> {
        match File::open(path) {
            Ok(file) => Ok(Some(Self {
                size: file.metadata()?.len(),
                source: Box::new(file),
            })),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            // Windows denies access to a deleted file for as long as another reader has it open.
            #[cfg(windows)]
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Its length in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// A range of it in chunks, for `actix_web::body::SizedStream`.
    pub fn stream(
        mut self,
        mut range: Range<u64>,
    ) -> impl Stream<Item = io::Result<Bytes>> + 'static {
        futures_util::stream::iter(std::iter::from_fn(move || {
            if range.is_empty() {
                return None;
            }
            let length = CHUNK.min(range.end - range.start);
            let chunk = self.read_at(range.start, length);
            range.start += length;
            Some(chunk)
        }))
    }

    fn read_at(&mut self, start: u64, length: u64) -> io::Result<Bytes> {
        let mut chunk = vec![0; length as usize];
        self.source.seek(SeekFrom::Start(start))?;
        self.source.read_exact(&mut chunk)?;
        Ok(chunk.into())
    }
}

impl Read for StoredFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer)
    }
}
