//! The pages of a database file and its write-ahead log, mapped into memory.
//!
//! This process is the file's only user, and its one writer says here where each commit ends. A
//! commit only adds to the log, so reading goes on beside it. But once a
//! [checkpoint](super::checkpoint) has begun on the log, a commit may start it again, or reach the
//! file before it is known here. Reading then pauses for each commit, until the log has restarted.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use memmap2::{Mmap, MmapOptions};
use parking_lot::{RwLock, RwLockReadGuard};

use super::checkpoint::Copied;
use super::pages::PAGE;
use super::trees::{PageSource, Roots, Trees};

const LOG_HEADER: usize = 32;
/// The bytes of the log's header that change each time it starts again.
const SALT: std::ops::Range<usize> = 16..24;
/// A frame of the log is a header, which begins with a page's number, and then that page.
const FRAME_HEADER: usize = 24;
const FRAME: usize = FRAME_HEADER + PAGE;
/// Reading a frame's header makes the frame resident. After so many, the log is mapped afresh.
const MANY_FRAMES: usize = 64;

pub(super) struct Mapped {
    /// Must outlive SQLite's connections, as closing it drops the locks that they have on the file.
    file: File,
    log_path: PathBuf,
    view: RwLock<View>,
}

/// The database as of the last commit.
#[derive(Default)]
pub(super) struct View {
    /// `None` while the rest may be out of date.
    roots: Option<Roots>,
    is_paused: bool,
    /// Whether a checkpoint may have run since the log last started.
    is_checkpointed: bool,
    file: Option<Mmap>,
    log: Option<Mmap>,
    salt: Vec<u8>,
    frames: usize,
    /// For each page that the file may not have yet, its last frame.
    newest: HashMap<u32, usize>,
}

impl PageSource for View {
    fn page(&self, number: u32) -> Option<&[u8]> {
        match self.newest.get(&number) {
            Some(frame) => {
                self.log.as_ref()?.get(frame_start(*frame)..)?[FRAME_HEADER..].get(..PAGE)
            }
            None => self.file.as_ref()?.page(number),
        }
    }
}

impl View {
    /// `None` if its pages cannot be read now.
    pub fn trees(&self) -> Option<Trees<'_>> {
        let roots = self.roots.filter(|_| !self.is_paused)?;
        Some(Trees {
            source: self,
            roots,
        })
    }
}

fn frame_start(frame: usize) -> usize {
    LOG_HEADER + frame * FRAME
}

impl Mapped {
    /// For a file that SQLite has just opened, and found so many frames in the log of. Only Unix
    /// lets SQLite cut short a file that is mapped.
    pub fn open(path: &Path, frames: usize) -> Option<Self> {
        // SQLite puts the log beside the file that a link leads to.
        let path = path.canonicalize().ok().filter(|_| cfg!(unix))?;
        let mut log_path = path.clone().into_os_string();
        log_path.push("-wal");
        let mapped = Self {
            file: File::open(path).ok()?,
            log_path: log_path.into(),
            view: RwLock::default(),
        };
        mapped.follow(frames, Copied::NoMore);
        Some(mapped)
    }

    /// `None` while the writer is changing it.
    pub fn view(&self) -> Option<RwLockReadGuard<'_, View>> {
        self.view.try_read()
    }

    /// Stops all reading until [`Self::resume`].
    pub fn pause(&self) {
        self.view.write().is_paused = true;
    }

    /// Pauses, if the commit that follows may do more than add to the log.
    pub fn before_commit(&self) {
        if self.view.read().is_checkpointed {
            self.pause();
        }
    }

    pub fn resume(&self) {
        if self.view.read().is_paused {
            self.view.write().is_paused = false;
        }
    }

    /// Stops all reading until [`Self::follow`].
    pub fn forget(&self) {
        self.view.write().roots = None;
    }

    /// Takes in a commit, after which the log has so many frames.
    pub fn follow(&self, frames: usize, copied: Copied) {
        let view = &mut *self.view.write();
        let known = view.roots.take();
        if self.catch_up(view, frames, copied == Copied::All).is_ok() {
            view.roots = known.or_else(|| Roots::find(view));
        }
        view.is_checkpointed |= copied != Copied::NoMore;
    }

    fn catch_up(&self, view: &mut View, frames: usize, is_copied: bool) -> io::Result<()> {
        let end = frame_start(frames);
        if frames > 0 && view.log.as_ref().is_none_or(|log| log.len() < end) {
            view.log = Some(self.map_log(end)?);
        }
        let log = view.log.as_deref().unwrap_or_default();
        let salt = log.get(SALT).unwrap_or_default();
        view.is_checkpointed &= view.salt == salt;
        if is_copied || view.salt != salt || view.file.is_none() {
            // SAFETY: a checkpoint writes only pages that are read from the log.
            view.file = Some(unsafe { Mmap::map(&self.file) }?);
            (view.salt, view.frames) = (salt.to_vec(), if is_copied { frames } else { 0 });
            view.newest = HashMap::default();
        }
        for frame in view.frames..frames {
            let number = log[frame_start(frame)..].first_chunk().copied();
            (view.newest).insert(u32::from_be_bytes(number.unwrap_or_default()), frame);
        }
        if frames.saturating_sub(view.frames) > MANY_FRAMES {
            view.log = Some(self.map_log(end)?);
        }
        view.frames = frames;
        Ok(())
    }

    /// With room for the log to grow beyond `end`.
    fn map_log(&self, end: usize) -> io::Result<Mmap> {
        let (log, mut options) = (File::open(&self.log_path)?, MmapOptions::new());
        // SAFETY: only committed frames are read, which stay as they are until a pause.
        unsafe { options.len(end.next_power_of_two()).map(&log) }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::store::Store;

    #[test]
    fn commits_pause_reading_after_a_checkpoint_however_short_the_log() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.sqlite");
        drop(Store::open(&path).unwrap());
        let mapped = Mapped::open(&path, 0).unwrap();
        let reads_beside = |copied| {
            mapped.before_commit();
            let is_readable = mapped.view().unwrap().trees().is_some();
            mapped.follow(0, copied);
            mapped.resume();
            is_readable
        };
        let commits = [Copied::Unknown, Copied::NoMore, Copied::NoMore];
        assert_eq!(commits.map(reads_beside), [true, false, false]);
    }
}
