//! Reading a table. The conditions stay above a scan, so it need only give a superset of their rows.

use std::cmp::Ordering;
use std::sync::Arc;

use emulator_types::{Metric, TermKind, Type};

use super::{Direction, Expr, Slot, SortKey};
use crate::catalog::{Index, Oid, Relation};

#[derive(Clone, Debug)]
pub struct Scan {
    pub table: Arc<Relation>,
    /// Column positions, and where their values go.
    pub columns: Vec<(usize, Slot)>,
    /// Two places that divide `columns`, with each part in order of position: those that the
    /// conditions above read, those that they read only of a row that is not
    /// [proven](Bitmap::is_proven), and those that are read only if the row is kept.
    pub stages: [usize; 2],
    /// The `jsonb` columns of which only some members are read: each position, and those keys.
    pub members: Vec<(usize, Vec<Arc<str>>)>,
    pub row_id: Option<Slot>,
    /// The keys of the table's expression indexes, and the conditions of its partial ones, over the
    /// slots above. They are never evaluated: the planner looks for them in conditions.
    pub computed_keys: Vec<ComputedKey>,
    pub predicates: Vec<(Oid, Expr)>,
    pub access: Access,
    /// For a top-N sort above: the slot has the sort key of the Nth row so far, or null. A row
    /// whose key comes after that is dropped.
    pub cutoff: Option<(SortKey, Slot)>,
}

/// The expression at one position of an index.
#[derive(Clone, Debug)]
pub struct ComputedKey {
    pub index: Oid,
    pub position: usize,
    pub expr: Expr,
}

#[derive(Clone, Debug)]
pub enum Access {
    Whole,
    Index(Box<IndexPath>),
    Bitmap(Box<Bitmap>),
    Nearest(Box<Nearest>),
    Alphabetical(Box<Alphabetical>),
}

/// The rows whose text may be within a cutoff, roughly in the collation's order.
#[derive(Clone, Debug)]
pub struct Alphabetical {
    /// The text is the key after its prefix.
    pub path: IndexPath,
    pub direction: Direction,
    /// Texts, each with the side of it on which the conditions keep no row.
    pub bounds: Vec<(Expr, Ordering)>,
    /// As [`Nearest::cutoff`]. It stays null where only the bounds narrow the scan.
    pub cutoff: Slot,
}

/// The rows whose distance from a vector may be within a cutoff, roughly the nearest first.
#[derive(Clone, Debug)]
pub struct Nearest {
    pub index: Arc<Index>,
    pub metric: Metric,
    pub vector: Expr,
    /// Where the sort above puts the last distance that it wants, once it has enough rows.
    pub cutoff: Slot,
}

/// A part of a B-tree index.
#[derive(Clone, Debug)]
pub struct IndexPath {
    pub index: Arc<Index>,
    /// Values of the leading keys. A constant null stands for IS NULL.
    pub prefix: Vec<Expr>,
    pub next: NextKey,
    pub order: ScanOrder,
    /// Whether the index has the rows with a null next key at the wrong end for the wanted order.
    pub swaps_nulls: bool,
    pub rows: RowReading,
    /// For equalities with an outer row: after how many found rows to switch from the index to a
    /// hash table of the whole table, which by then would have cost less. With it, that table's
    /// place in the run.
    pub patience: Option<(usize, usize)>,
}

/// What a path asks of the keys after its prefix.
#[derive(Clone, Debug, Default)]
pub enum NextKey {
    #[default]
    Any,
    /// An array of values.
    Among(Expr),
    /// With neither bound, all that are not null.
    Between([Option<KeyBound>; 2]),
    /// A LIKE pattern.
    Like(Expr),
}

/// One value, or several as in a comparison of rows.
#[derive(Clone, Debug)]
pub struct KeyBound {
    pub values: Vec<Expr>,
    pub strict: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScanOrder {
    /// The order of a plain scan, which is what Postgres gives for small tables.
    Stored,
    Forward,
    Backward,
}

/// Whether an index scan goes to the table.
#[derive(Clone, Debug)]
pub enum RowReading {
    Always,
    /// Pruning makes this [`Self::Never`] if it can.
    IfNeeded,
    /// Likewise, but if it cannot, reading the whole table costs less than the index does.
    Pointless,
    /// The leading keys have all that is read: the type of each, and where it goes.
    Never(Vec<(Type, Option<Slot>)>),
}

/// Finds the numbers of its rows first, and then reads those in their order.
#[derive(Clone, Debug)]
pub struct Bitmap {
    pub selection: Selection,
    /// Set to whether the index alone has shown that the row meets its exact searches.
    pub is_proven: Option<Slot>,
    /// An index in the order of the scan's cutoff, and the table's size. If the rows are so many
    /// that the wanted ones must come soon in it, they are read in that order, up to the cutoff.
    pub walk: Option<(IndexPath, usize)>,
}

#[derive(Clone, Debug)]
pub enum Selection {
    Keys(IndexPath),
    Terms(TermSearch),
    All(Vec<Selection>),
    Any(Vec<Selection>),
}

/// `key OPERATOR value`, in a GIN or GiST index.
#[derive(Clone, Debug)]
pub struct TermSearch {
    pub index: Arc<Index>,
    pub position: usize,
    pub kind: TermKind,
    pub operator: &'static str,
    pub value: Expr,
    /// Whether it counts toward [`Bitmap::is_proven`].
    pub proves: bool,
}

impl Scan {
    /// Those of its columns and its row's identifier.
    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.columns.iter().map(|it| it.1).chain(self.row_id)
    }

    pub fn slot_of(&self, column: usize) -> Option<Slot> {
        Some(self.columns.iter().find(|it| it.0 == column)?.1)
    }

    /// Whether an expression reads its row.
    pub fn is_read_by(&self, expr: &Expr) -> bool {
        expr.reads(&mut |slot| self.slots().any(|own| own == slot))
    }

    /// Whether `expr` is what the index holds at this position.
    pub fn is_key(&self, index: &Index, position: usize, expr: &Expr) -> bool {
        match index.keys[position].source.column() {
            Some(column) => (expr.as_slot()).is_some_and(|it| self.columns.contains(&(column, it))),
            None => (self.computed_keys.iter())
                .any(|key| key.index == index.oid && key.position == position && key.expr == *expr),
        }
    }
}

impl Access {
    pub fn bitmap(&self) -> Option<&Bitmap> {
        match self {
            Self::Bitmap(bitmap) => Some(bitmap),
            _ => None,
        }
    }

    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match self {
            Self::Whole => {}
            Self::Alphabetical(walk) => {
                walk.path.for_each_expr(visit);
                walk.bounds.iter_mut().for_each(|(text, _)| visit(text));
            }
            Self::Nearest(nearest) => visit(&mut nearest.vector),
            Self::Index(path) => path.for_each_expr(visit),
            Self::Bitmap(bitmap) => {
                bitmap.selection.for_each_expr(visit);
                (bitmap.walk.iter_mut()).for_each(|(path, _)| path.for_each_expr(visit));
            }
        }
    }
}

impl Selection {
    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        match self {
            Self::Keys(path) => path.for_each_expr(visit),
            Self::Terms(search) => visit(&mut search.value),
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().for_each(|part| part.for_each_expr(visit))
            }
        }
    }
}

impl IndexPath {
    /// All of an index.
    pub fn whole(index: &Arc<Index>) -> Self {
        Self {
            index: index.clone(),
            prefix: Vec::new(),
            next: NextKey::Any,
            order: ScanOrder::Stored,
            swaps_nulls: false,
            rows: RowReading::Always,
            patience: None,
        }
    }

    /// Whether all its entries have one key, and so are in the order of the table.
    pub fn is_one_key(&self) -> bool {
        self.prefix.len() == self.index.keys.len()
    }

    pub fn matches_null(&self) -> bool {
        let mut constants = self.prefix.iter().filter_map(Expr::as_constant);
        constants.any(|value| value.is_null())
    }

    /// Whether it has at most one row.
    pub fn is_one_row(&self) -> bool {
        self.index.unique && self.is_one_key() && !self.matches_null()
    }

    fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.prefix.iter_mut().for_each(&mut *visit);
        match &mut self.next {
            NextKey::Any => {}
            NextKey::Among(value) | NextKey::Like(value) => visit(value),
            NextKey::Between(bounds) => {
                let bounds = bounds.iter_mut().flatten();
                bounds.flat_map(|it| &mut it.values).for_each(visit)
            }
        }
    }
}
