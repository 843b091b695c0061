//! Reading rows and index entries: from the pages, or by SQL while those are being written.

use emulator_types::Result;

use super::tables::{Tables, keys_of};
use super::trees::Trees;
use super::{Content, Key, RowId};
use crate::catalog::Oid;

/// What [`Store::read_rows`](super::Store::read_rows) lends.
#[derive(Clone, Copy)]
pub(crate) enum Reader<'a> {
    Pages(Trees<'a>),
    Sql(Tables<'a>),
}

impl Reader<'_> {
    /// Visits the rows strictly between two, in order, while `visit` says to go on.
    pub fn scan_rows(
        self,
        bounds: [RowId; 2],
        content: Content,
        visit: impl FnMut(RowId, &[u8]) -> bool,
    ) -> Result<()> {
        match self {
            Self::Pages(trees) => trees.scan_rows(bounds, content, visit),
            Self::Sql(tables) => tables.scan_rows(bounds, content, &mut { visit }),
        }
    }

    /// Visits those of some rows that are stored. They must be in order.
    pub fn rows_among(self, ids: &[RowId], visit: impl FnMut(RowId, &[u8]) -> bool) -> Result<()> {
        match self {
            Self::Pages(trees) => trees.rows_among(ids, visit),
            Self::Sql(tables) => tables.rows_among(ids, &mut { visit }),
        }
    }

    /// Visits the index entries after `from`, up to the key `to`, each with its row and perhaps that
    /// row's data. Going backward, `to` is included.
    pub fn scan_entries(
        self,
        from: (&[u8], RowId),
        to: &[u8],
        backward: bool,
        content: Content,
        visit: impl FnMut(&[u8], RowId, &[u8]) -> bool,
    ) -> Result<()> {
        match self {
            Self::Pages(trees) => trees.scan_entries(from, to, backward, content, visit),
            Self::Sql(tables) => tables.scan_entries(from, to, backward, content, &mut { visit }),
        }
    }

    /// Visits the stored form of a row where it lies, a piece at a time.
    pub(super) fn pieces(self, id: RowId, visit: &mut dyn FnMut(&[u8])) -> Result<()> {
        match self {
            Self::Pages(trees) => trees.pieces(id, visit),
            Self::Sql(tables) => tables.rows_among(&[id], &mut |_, data| {
                visit(data);
                true
            }),
        }
    }

    /// The stored form of a row.
    pub fn row(self, id: RowId) -> Result<Option<Vec<u8>>> {
        let mut found = None;
        self.rows_among(&[id], |_, data| found.replace(data.to_vec()).is_none())?;
        Ok(found)
    }

    /// The greatest key that an index has, if it has any.
    pub fn last_key(self, index: Oid) -> Result<Option<Key>> {
        let ((start, end), mut last) = (keys_of(index), None);
        let from = (&end[..], RowId(0));
        self.scan_entries(from, &start, true, Content::Nothing, |key, _, _| {
            last = Some(Key::from_slice(key));
            false
        })?;
        Ok(last)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};
    use std::sync::Arc;

    use fastrand::Rng;

    use super::*;
    use crate::catalog::Catalog;
    use crate::store::{Image, Store};

    /// What a store should hold.
    #[derive(Default)]
    struct Model {
        rows: BTreeMap<RowId, Vec<u8>>,
        entries: BTreeSet<(Vec<u8>, RowId)>,
        numbers: i64,
    }

    /// Mostly short, but some around the lengths at which a record leaves its page.
    fn bytes(random: &mut Rng) -> Vec<u8> {
        let lengths = [
            0..12,
            0..12,
            0..12,
            0..200,
            985..1010,
            4045..4070,
            0..13_000,
        ];
        let length = random.choice(lengths).unwrap();
        Vec::from_iter((0..random.usize(length)).map(|_| random.u8(..3)))
    }

    impl Model {
        fn change(&mut self, store: &Store, catalog: &Arc<Catalog>, random: &mut Rng) {
            let gone = Vec::from_iter(self.entries.extract_if(.., |_| random.u8(..8) == 0));
            let added = Vec::from_iter((0..random.usize(..400)).map(|_| {
                self.numbers += 1;
                let id = RowId::new(random.u32(..3) * 9000, self.numbers);
                (bytes(random), id, bytes(random))
            }));
            let written = store.write(catalog, self.numbers + 1, |batch| {
                for (key, id) in &gone {
                    batch.tables()?.delete_rows(&[*id])?;
                    batch.tables()?.delete_entries(&[(*id, key)])?;
                    self.rows.remove(id);
                }
                for (key, id, data) in added {
                    batch.tables()?.insert_rows(&[(id, &data)])?;
                    batch.tables()?.insert_entries(&[(id, &key)])?;
                    self.rows.insert(id, data);
                    self.entries.insert((key, id));
                }
                Ok(())
            });
            written.unwrap();
        }

        fn check(&self, reader: Reader, random: &mut Rng) -> Result<()> {
            let mut id = || RowId::new(random.u32(..3) * 9000, random.i64(..=self.numbers).max(0));
            let (bounds, mut found) = ([id(), id()], Vec::new());
            reader.scan_rows(bounds, Content::Row, |id, data| {
                assert_eq!(self.rows[&id], data);
                found.push(id);
                true
            })?;
            let within = |id: &&RowId| bounds[0] < **id && **id < bounds[1];
            assert!(found.iter().eq(self.rows.keys().filter(within)));
            for sought in found
                .into_iter()
                .step_by(9)
                .flat_map(|it| [it, RowId(it.0 + 1)])
            {
                assert_eq!(reader.row(sought)?.as_ref(), self.rows.get(&sought));
                let mut joined = Vec::new();
                reader.pieces(sought, &mut |piece| joined.extend_from_slice(piece))?;
                assert_eq!(joined, self.rows.get(&sought).cloned().unwrap_or_default());
            }
            let known = random.choice(&self.entries).filter(|_| random.bool());
            let from = known.cloned().unwrap_or_else(|| (bytes(random), RowId(0)));
            let (to, backward, mut found) = (bytes(random), random.bool(), Vec::new());
            let start = (&from.0[..], from.1);
            reader.scan_entries(start, &to, backward, Content::Row, |key, id, data| {
                assert_eq!(self.rows[&id], data);
                found.push((key.to_vec(), id));
                true
            })?;
            if backward {
                found.reverse();
            }
            let wanted = self.entries.iter().filter(|it| match backward {
                true => **it < from && it.0 >= to,
                false => **it > from && it.0 < to,
            });
            assert!(found.iter().eq(wanted));
            Ok(())
        }

        fn check_both_ways(&self, store: &Store, random: &mut Rng) {
            for _ in 0..3 {
                let from_pages = store.read_rows(|reader| {
                    assert!(matches!(reader, Reader::Pages(_)) || cfg!(not(unix)));
                    self.check(reader, random)
                });
                from_pages.unwrap();
            }
            (store.read(|it| self.check(Reader::Sql(it), random))).unwrap();
        }
    }

    #[test]
    fn a_copy_reads_as_it_was_written() {
        let (image, mut random) = (Image::blank().unwrap(), Rng::with_seed(1));
        let (mut store, mut model) = (Store::from_image(&image), Model::default());
        for round in 0..12 {
            model.change(&store, &image.catalog, &mut random);
            if round % 3 == 0 {
                store = Store::from_image(&store.image(image.catalog.clone(), 1).unwrap());
            }
            model.check_both_ways(&store, &mut random);
        }
    }

    /// It writes enough for the log to start again more than once.
    #[test]
    fn a_file_reads_as_it_was_written() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(2));
        let (store, catalog, _) = Store::open(&folder.path().join("test.sqlite")).unwrap();
        let as_after_crash = |round| {
            let path = |name: String| folder.path().join(name);
            for end in ["sqlite", "sqlite-wal"] {
                std::fs::copy(path(format!("test.{end}")), path(format!("{round}.{end}"))).unwrap();
            }
            Store::open(&path(format!("{round}.sqlite"))).unwrap().0
        };
        let mut model = Model::default();
        for round in 0..36 {
            if round == 30 {
                store.restore(&Image::blank().unwrap()).unwrap();
                model = Model::default();
            } else {
                model.change(&store, &catalog, &mut random);
            }
            model.check_both_ways(&store, &mut random);
            if matches!(round, 2 | 32) {
                model.check_both_ways(&as_after_crash(round), &mut random);
            }
        }
    }
}
