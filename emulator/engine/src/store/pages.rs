//! The bytes of a copy of an image: the image's own, under the pages that the copy has written.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use emulator_types::memory;
use foldhash::HashMap;
use memmap2::Mmap;

/// The size of SQLite's pages.
pub(super) const PAGE: usize = 4096;

/// The bytes that all copies have written.
static HELD: AtomicUsize = AtomicUsize::new(0);

/// The most that they may write between them, which only a cap on memory limits.
pub(super) fn most_held() -> Option<usize> {
    memory::part_of_cap(3)
}

pub(super) struct Pages {
    image: Arc<Mmap>,
    /// By number. A page keeps its address until the copy is cut short of it.
    written: HashMap<usize, Vec<u8>>,
    length: usize,
    /// The most that `length` may become.
    longest: usize,
}

/// The copy is as long as it may be, or there is no more memory for copies.
pub(super) struct Full;

impl Pages {
    pub fn new(image: Arc<Mmap>, most_growth: usize) -> Self {
        Self {
            longest: image.len() + most_growth,
            length: image.len(),
            written: HashMap::default(),
            image,
        }
    }

    pub fn length(&self) -> usize {
        self.length
    }

    fn bytes_of(&self, number: usize) -> &[u8] {
        // SQLite never writes the page that it locks files by.
        static UNWRITTEN: [u8; PAGE] = [0; PAGE];
        let own = self.written.get(&number).map(Vec::as_slice);
        own.or_else(|| self.image.get(number * PAGE..(number + 1) * PAGE))
            .unwrap_or(&UNWRITTEN)
    }

    /// `None` for bytes that are past the end, or not all in one page.
    pub fn get(&self, offset: usize, length: usize) -> Option<&[u8]> {
        let page = (offset + length <= self.length).then(|| self.bytes_of(offset / PAGE))?;
        page[offset % PAGE..].get(..length)
    }

    pub fn set(&mut self, number: usize, bytes: &[u8; PAGE]) -> Result<(), Full> {
        let end = (number + 1) * PAGE;
        if let Some(page) = self.written.get_mut(&number) {
            page.copy_from_slice(bytes);
            return Ok(());
        }
        // A rollback may write back a page whose change never reached us. That must not fail for
        // want of memory, so an unchanged page is not copied.
        if end <= self.length && self.bytes_of(number) == bytes {
            return Ok(());
        }
        let mut page = Vec::new();
        let is_capped = most_held().is_some_and(|most| HELD.load(Relaxed) >= most);
        if end > self.longest || is_capped || page.try_reserve_exact(PAGE).is_err() {
            return Err(Full);
        }
        // A procedure commits within its statement, whose memory this is not.
        memory::exempt(PAGE);
        HELD.fetch_add(PAGE, Relaxed);
        page.extend_from_slice(bytes);
        self.written.insert(number, page);
        self.length = self.length.max(end);
        Ok(())
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
        let cut = self.written.extract_if(|number, _| number * PAGE >= length);
        HELD.fetch_sub(cut.count() * PAGE, Relaxed);
    }

    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        (0..self.length / PAGE).try_for_each(|number| out.write_all(self.bytes_of(number)))
    }
}

impl super::trees::PageSource for Pages {
    fn page(&self, number: u32) -> Option<&[u8]> {
        self.get((number as usize).checked_sub(1)? * PAGE, PAGE)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        self.truncate(0);
    }
}
