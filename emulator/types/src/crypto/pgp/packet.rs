//! OpenPGP's framing: a tag, a length and a body.

use super::corrupt;
use crate::Result;

pub fn write(out: &mut Vec<u8>, tag: u8, body: &[u8]) {
    out.push(0xc0 | tag);
    match body.len() {
        length @ ..192 => out.push(length as u8),
        length @ 192..8384 => out.extend(((length - 192 + (192 << 8)) as u16).to_be_bytes()),
        length => {
            out.push(0xff);
            out.extend((length as u32).to_be_bytes());
        }
    }
    out.extend(body);
}

/// The bytes that are still to be read.
pub struct Packets<'a>(pub &'a [u8]);

impl Packets<'_> {
    fn number(&mut self, bytes: usize) -> Option<usize> {
        let digits = self.0.split_off(..bytes)?;
        Some(
            digits
                .iter()
                .fold(0, |number, byte| number << 8 | usize::from(*byte)),
        )
    }

    /// The next packet's tag and body.
    pub fn read(&mut self) -> Option<(u8, Vec<u8>)> {
        let header = *self
            .0
            .split_off_first()
            .filter(|header| *header & 0x80 != 0)?;
        if header & 0x40 == 0 {
            // The old format keeps the size of the length in the header.
            let length = match header & 3 {
                3 => self.0.len(),
                size => self.number(1 << size)?,
            };
            return Some((header >> 2 & 0x0f, self.0.split_off(..length)?.to_vec()));
        }
        let mut body = Vec::new();
        loop {
            let (length, partial) = match self.number(1)? {
                first @ ..192 => (first, false),
                first @ 192..224 => (((first - 192) << 8) + self.number(1)? + 192, false),
                255 => (self.number(4)?, false),
                first => (1 << (first & 0x1f), true),
            };
            body.extend(self.0.split_off(..length)?);
            if !partial {
                return Some((header & 0x3f, body));
            }
        }
    }

    pub fn expect(&mut self, tag: u8) -> Result<Vec<u8>> {
        self.read()
            .filter(|packet| packet.0 == tag)
            .map(|packet| packet.1)
            .ok_or_else(corrupt)
    }
}
