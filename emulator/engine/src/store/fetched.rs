//! Rows that were copied out of the store, so that any code may run while they are read.

use super::RowId;

/// A batch ends once it has this many bytes, however few rows those are.
const MOST_BYTES: usize = 128 << 10;

/// What a read wants of each row, beside its identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    /// Its stored form.
    Row,
    /// The key of its index entry.
    Key,
    Nothing,
}

impl Content {
    /// Which of the two it is.
    #[inline(always)]
    pub fn pick<'a>(self, key: &'a [u8], row: &'a [u8]) -> &'a [u8] {
        match self {
            Self::Row => row,
            Self::Key => key,
            Self::Nothing => &[],
        }
    }
}

#[derive(Default)]
pub(crate) struct Fetched {
    /// Each with where its bytes end.
    rows: Vec<(RowId, usize)>,
    bytes: Vec<u8>,
}

impl Fetched {
    #[inline(always)]
    pub fn push(&mut self, id: RowId, content: &[u8]) {
        self.bytes.extend_from_slice(content);
        self.rows.push((id, self.bytes.len()));
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn is_heavy(&self) -> bool {
        self.bytes.len() >= MOST_BYTES
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.bytes.clear();
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> (RowId, &[u8]) {
        let (id, end) = self.rows[at];
        let start = if at == 0 { 0 } else { self.rows[at - 1].1 };
        (id, &self.bytes[start..end])
    }

    pub fn iter(&self) -> impl Iterator<Item = (RowId, &[u8])> {
        (0..self.len()).map(|at| self.get(at))
    }
}
