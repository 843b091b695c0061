//! Finding a scan's rows, a batch at a time: in the table, along an index, or from a list.

use emulator_types::{Result, Value, like_prefix};
use smallvec::{SmallVec, smallvec};

use super::alphabetical::Beginnings;
use super::nearest::Neighbours;
use super::{Run, terms};
use crate::catalog::Oid;
use crate::plan::{
    Access, Bitmap, IndexPath, KeyBound, NextKey, RowReading, Scan, ScanOrder, Selection,
};
use crate::store::{Content, Fetched, RowId};
use crate::transaction::{Cursor, KeyRange, intersect};

/// Batches start small, for a consumer that wants few rows, and grow.
const FIRST_BATCH: usize = 32;
pub(super) const LARGEST_BATCH: usize = 1024;

type Cursors = SmallVec<[Cursor; 1]>;

/// A source of row numbers in batches, nearest or first in order first. It ends once no remaining
/// row can come before the sort's cutoff.
enum Later {
    Neighbours(Neighbours),
    Beginnings(Beginnings),
}

impl Later {
    fn is_empty(&self) -> bool {
        match self {
            Self::Neighbours(it) => it.is_empty(),
            Self::Beginnings(it) => it.is_empty(),
        }
    }
}

/// How far a scan has come.
pub(super) struct Reader {
    /// The table that stores the rows.
    root: Oid,
    /// The ranges left to read, last first. If there are none, the scan reads `listed`.
    cursors: Cursors,
    /// Row numbers, in order. If there are cursors too, this filters their rows.
    listed: Vec<RowId>,
    listed_read: usize,
    /// Where the next list comes from.
    later: Option<Box<Later>>,
    /// The rows come in the order of the scan's cutoff, and so end there.
    pub is_walking: bool,
    /// A serializable transaction reads an index in order a row at a time, so that if it stops
    /// early it has not read the rest.
    notes_each: bool,
    pub content: Content,
    /// Rows below this one are [proven](Bitmap::is_proven).
    pub proven_below: RowId,
    pub batch_size: usize,
    /// How many rows it has fetched.
    pub count: usize,
}

impl Reader {
    pub fn is_done(&self) -> bool {
        self.cursors.is_empty()
            && (self.is_walking || self.listed_read == self.listed.len())
            && self.later.as_ref().is_none_or(|it| it.is_empty())
    }

    #[inline(always)]
    pub fn skips(&self, id: RowId) -> bool {
        self.is_walking && self.listed.binary_search(&id).is_err()
    }
}

impl Run<'_> {
    /// One that has nothing to read yet.
    fn new_reader(&mut self, scan: &Scan) -> Reader {
        let root = match scan.table.partition {
            None => scan.table.oid,
            Some(_) => self.session.catalog().partition_root(&scan.table).oid,
        };
        Reader {
            root,
            cursors: Cursors::new(),
            listed: Vec::new(),
            listed_read: 0,
            later: None,
            is_walking: false,
            notes_each: false,
            content: Content::Row,
            proven_below: RowId::from(0),
            batch_size: self.expected_rows.take().unwrap_or(FIRST_BATCH).max(1),
            count: 0,
        }
    }

    pub(super) fn open_whole(&mut self, scan: &Scan) -> Result<Reader> {
        let (mut reader, cursor) = (self.new_reader(scan), Cursor::table(scan.table.oid));
        self.session.transaction().note_read(&cursor, reader.root)?;
        if scan.columns.is_empty() && scan.table.partition.is_none() {
            reader.content = Content::Nothing;
        }
        reader.cursors.push(cursor);
        Ok(reader)
    }

    pub(super) fn open(&mut self, scan: &Scan) -> Result<Reader> {
        match &scan.access {
            Access::Whole => self.open_whole(scan),
            Access::Index(path) => self.open_index(scan, path),
            Access::Bitmap(bitmap) => self.open_bitmap(scan, bitmap),
            Access::Alphabetical(walk) => {
                let mut reader = self.new_reader(scan);
                reader.later =
                    Some(Later::Beginnings(self.beginnings(scan, walk, reader.root)?).into());
                Ok(reader)
            }
            Access::Nearest(search) => {
                let mut reader = self.new_reader(scan);
                let found = self.neighbours(scan, search, reader.root, reader.batch_size)?;
                reader.later = found.map(|it| Box::new(Later::Neighbours(it)));
                match reader.later {
                    Some(_) => Ok(reader),
                    None => self.open_whole(scan),
                }
            }
        }
    }

    fn open_index(&mut self, scan: &Scan, path: &IndexPath) -> Result<Reader> {
        let mut reader = self.new_reader(scan);
        if path.order == ScanOrder::Stored && !path.is_one_key() {
            reader.listed = self.rows_of(scan, path, reader.root)?;
            return Ok(reader);
        }
        reader.cursors = self.cursors(scan, path)?;
        if let RowReading::Never(_) = path.rows {
            reader.content = Content::Key;
        }
        let transaction = self.session.transaction();
        reader.notes_each = transaction.is_serializable() && path.order != ScanOrder::Stored;
        for cursor in reader.cursors.iter().filter(|_| !reader.notes_each) {
            transaction.note_read(cursor, reader.root)?;
        }
        Ok(reader)
    }

    fn open_bitmap(&mut self, scan: &Scan, bitmap: &Bitmap) -> Result<Reader> {
        let (wanted, mut reader) = (self.expected_rows, self.new_reader(scan));
        let mut proven_below = RowId::new(reader.root, RowId::END);
        let rows = match self.select(scan, &bitmap.selection, reader.root, &mut proven_below) {
            Ok(Some(rows)) => rows,
            // A value such as a cast has failed. Another condition might have kept it from ever
            // being evaluated, so a full scan decides.
            Err(error) if !error.is_data_exception() => return Err(error),
            _ => return self.open_whole(scan),
        };
        // If matches are spread evenly, reading the index in order finds enough of them within
        // `wanted * size / rows.len()` entries. Do that if it beats fetching every match.
        if let (Some((path, size)), Some(wanted)) = (&bitmap.walk, wanted)
            && wanted.saturating_mul(*size).saturating_mul(2) < rows.len().pow(2)
        {
            (reader.cursors, reader.is_walking) = (self.cursors(scan, path)?, true);
        }
        (reader.listed, reader.proven_below) = (rows, proven_below);
        Ok(reader)
    }

    /// In order, or `None` if the indexes tell nothing. Lowers `proven_below` as the searches must.
    fn select(
        &mut self,
        scan: &Scan,
        selection: &Selection,
        root: Oid,
        proven_below: &mut RowId,
    ) -> Result<Option<Vec<RowId>>> {
        let mut rows = None::<Vec<RowId>>;
        match selection {
            Selection::Keys(path) => {
                if let NextKey::Like(pattern) = &path.next
                    && path.prefix.is_empty()
                    && path.index.predicate.is_none()
                    && self
                        .value(pattern)?
                        .as_text()
                        .is_some_and(|it| like_prefix(it).is_empty())
                {
                    return Ok(None);
                }
                rows = Some(self.rows_of(scan, path, root)?);
            }
            Selection::Terms(it) => {
                let value = self.value(&it.value)?;
                let (search, is_exact) = it.kind.search(it.operator, &value, self.session);
                self.session.transaction().note_range(root, None)?;
                let tests = [(it.position, search)];
                let found =
                    terms::find(self.session, &scan.table, &it.index, &tests, self.snapshot)?;
                if it.proves {
                    let exact = found.as_ref().filter(|_| is_exact);
                    *proven_below =
                        exact.map_or(RowId::from(0), |it| it.exact_below.min(*proven_below));
                }
                rows = found.map(|it| it.rows);
            }
            Selection::All(parts) => {
                for part in parts {
                    match (self.select(scan, part, root, proven_below)?, &mut rows) {
                        (Some(found), Some(rows)) => intersect(rows, &found),
                        (found @ Some(_), None) => rows = found,
                        (None, _) => {}
                    }
                }
            }
            Selection::Any(parts) => {
                let all = rows.insert(Vec::new());
                for part in parts {
                    let Some(mut found) = self.select(scan, part, root, proven_below)? else {
                        return Ok(None);
                    };
                    all.append(&mut found);
                }
                all.sort();
                all.dedup();
            }
        }
        Ok(rows)
    }

    /// All of a path's rows, in the order of the table.
    fn rows_of(&mut self, scan: &Scan, path: &IndexPath, root: Oid) -> Result<Vec<RowId>> {
        let mut rows = Vec::new();
        for mut cursor in self.cursors(scan, path)? {
            let transaction = self.session.transaction();
            transaction.budget().check()?;
            transaction.note_read(&cursor, root)?;
            transaction.fetch_ids(&mut cursor, root, self.snapshot, usize::MAX, &mut rows)?;
        }
        rows.sort_unstable();
        Ok(rows)
    }

    /// The parts of the index to read, last first.
    fn cursors(&mut self, scan: &Scan, path: &IndexPath) -> Result<Cursors> {
        let backward = path.order == ScanOrder::Backward;
        // A look-up by one value, which a join makes for each outer row.
        if let ([only], NextKey::Any, false) = (&path.prefix[..], &path.next, path.swaps_nulls)
            && let Some(value) = self.peek(only).filter(|it| !it.is_null())
        {
            let range = KeyRange::equal(path.index.oid, std::slice::from_ref(value));
            return Ok([Cursor::index(scan.table.oid, range, backward)].into());
        }
        let mut ranges = self.ranges(path)?;
        if path.swaps_nulls {
            let halves = ranges
                .drain(..)
                .flat_map(|range| range.split_nulls().into_iter().rev());
            ranges = halves.collect();
        }
        if !backward {
            ranges.reverse();
        }
        let open = |range| Cursor::index(scan.table.oid, range, backward);
        Ok(ranges.into_iter().map(open).collect())
    }

    /// In the order of the index. None when a value is null, since nothing equals that.
    fn ranges(&mut self, path: &IndexPath) -> Result<SmallVec<[KeyRange; 1]>> {
        let mut prefix = self.values(&path.prefix)?;
        let mut values = prefix.iter().zip(&path.prefix);
        if values.any(|(value, expr)| value.is_null() && expr.as_constant().is_none()) {
            return Ok(SmallVec::new());
        }
        let mut range = KeyRange::equal(path.index.oid, &prefix);
        match &path.next {
            NextKey::Any => {}
            NextKey::Among(array) => {
                let (array, mut ranges) = (self.value(array)?, SmallVec::<[_; 1]>::new());
                let elements = array.as_array().into_iter().flat_map(|it| &it.values);
                for element in elements.filter(|it| !it.is_null()) {
                    prefix.push(element.clone());
                    ranges.push(KeyRange::equal(path.index.oid, &prefix));
                    prefix.pop();
                }
                ranges.sort_unstable();
                ranges.dedup();
                return Ok(ranges);
            }
            NextKey::Like(pattern) => match self.value(pattern)?.as_text() {
                Some(pattern) => range = range.beginning_with(like_prefix(pattern).as_bytes()),
                None => return Ok(SmallVec::new()),
            },
            NextKey::Between(bounds) => {
                [range, _] = range.split_nulls();
                for (bound, narrow) in bounds.iter().zip([KeyRange::start_at, KeyRange::end_at]) {
                    let Some(KeyBound { values, strict }) = bound else {
                        continue;
                    };
                    // A comparison of rows that comes to a null is not true.
                    let values = self.values(values)?;
                    match values.iter().position(Value::is_null) {
                        Some(0) => return Ok(SmallVec::new()),
                        Some(known) => narrow(&mut range, &values[..known], true),
                        None => narrow(&mut range, &values, *strict),
                    }
                }
            }
        }
        Ok(smallvec![range])
    }

    /// Fills `batch`, perhaps with no row. The reader must not be done.
    pub(super) fn fetch_batch(&mut self, reader: &mut Reader, batch: &mut Fetched) -> Result<()> {
        let (transaction, size) = (
            self.session.transaction(),
            reader.batch_size.min(LARGEST_BATCH),
        );
        match reader.count > FIRST_BATCH {
            true => transaction.budget().check_now()?,
            false => transaction.budget().check()?,
        }
        reader.batch_size = FIRST_BATCH.max(size * 2);
        let (root, snapshot) = (reader.root, self.snapshot);
        match reader.cursors.last_mut() {
            None => {
                if let Some(later) = reader.later.as_deref_mut()
                    && reader.listed_read == reader.listed.len()
                {
                    reader.listed_read = 0;
                    reader.listed = match later {
                        Later::Neighbours(it) => {
                            it.next(transaction, snapshot, &self.slots[it.cutoff])?
                        }
                        Later::Beginnings(it) => {
                            it.next(transaction, snapshot, &self.slots[it.cutoff])?
                        }
                    };
                }
                batch.clear();
                let left = &reader.listed[reader.listed_read..];
                reader.listed_read +=
                    transaction.fetch_listed(&left[..size.min(left.len())], snapshot, batch)?;
            }
            Some(cursor) if cursor.is_done() => batch.clear(),
            Some(cursor) if reader.notes_each => {
                let unread = cursor.keys_left();
                transaction.fetch_batch(cursor, root, snapshot, 1, reader.content, batch)?;
                transaction.note_range(root, unread.map(|all| cursor.keys_read(&all)))?;
            }
            Some(cursor) => {
                transaction.fetch_batch(cursor, root, snapshot, size, reader.content, batch)?
            }
        }
        if reader.cursors.last().is_some_and(Cursor::is_done) {
            reader.cursors.pop();
        }
        reader.count += batch.len();
        Ok(())
    }
}
