//! The bytes of a copy of an image: the image's own, under the pages that the copy has written.

use std::io::{self, Write};
use std::sync::Arc;

use emulator_types::memory;
use foldhash::HashMap;
use memmap2::Mmap;

/// The size of SQLite's pages.
pub(super) const PAGE: usize = 4096;

pub(super) struct Pages {
    image: Arc<Mmap>,
    /// By number. A page keeps its address until the copy is cut short of it.
    written: HashMap<usize, Vec<u8>>,
    length: usize,
    longest: usize,
}

/// The copy is as long as it may be, or the system has no more memory.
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

    fn page(&self, number: usize) -> &[u8] {
        // SQLite never writes the page that it locks files by.
        static UNWRITTEN: [u8; PAGE] = [0; PAGE];
        let own = self.written.get(&number).map(Vec::as_slice);
        own.or_else(|| self.image.get(number * PAGE..(number + 1) * PAGE))
            .unwrap_or(&UNWRITTEN)
    }

    /// `None` for bytes that are past the end, or not all in one page.
    pub fn get(&self, offset: usize, length: usize) -> Option<&[u8]> {
        let page = (offset + length <= self.length).then(|| self.page(offset / PAGE))?;
        page[offset % PAGE..].get(..length)
    }

    pub fn set(&mut self, number: usize, bytes: &[u8; PAGE]) -> Result<(), Full> {
        let end = (number + 1) * PAGE;
        if let Some(page) = self.written.get_mut(&number) {
            page.copy_from_slice(bytes);
            return Ok(());
        }
        let mut page = Vec::new();
        if end > self.longest || page.try_reserve_exact(PAGE).is_err() {
            return Err(Full);
        }
        // A procedure commits within its statement, whose memory this is not.
        memory::exempt(PAGE);
        page.extend_from_slice(bytes);
        self.written.insert(number, page);
        self.length = self.length.max(end);
        Ok(())
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
        self.written.retain(|number, _| number * PAGE < length);
    }

    pub fn write_to(&self, out: &mut impl Write) -> io::Result<()> {
        (0..self.length / PAGE).try_for_each(|number| out.write_all(self.page(number)))
    }
}
