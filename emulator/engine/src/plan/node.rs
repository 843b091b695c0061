//! The operators of a plan.

use super::{Call, Expr, LockRows, Modify, Scan, Slot, Window};
use crate::catalog::Oid;

/// A source of rows. It gives a row by writing that row's slots and calling its consumer.
#[derive(Clone, Debug, Default)]
pub enum Plan {
    /// One row with no columns.
    #[default]
    Unit,
    Values {
        rows: Vec<Vec<Expr>>,
        slots: Vec<Slot>,
    },
    Scan(Box<Scan>),
    Computed {
        source: Computed,
        slots: Vec<Slot>,
    },
    /// For each input row, set-returning calls side by side. Shorter ones are padded with nulls.
    Functions {
        input: Box<Plan>,
        sources: Vec<FunctionSource>,
        ordinality: Option<Slot>,
    },
    /// Reads a common table expression, or the working table of a recursive one.
    Cte {
        index: usize,
        working: bool,
        slots: Vec<Slot>,
        /// The slots whose change makes its rows change.
        depends: Vec<Slot>,
    },
    /// Forgets the rows of correlated common table expressions, then runs its input.
    With {
        forget: Vec<usize>,
        input: Box<Plan>,
    },
    /// Conditions run in order and stop at the first that fails. Policies come first, so a
    /// user's condition never sees a hidden row.
    Filter {
        input: Box<Plan>,
        conditions: Vec<Expr>,
    },
    /// Keeps outside conditions out of a `security_barrier` view.
    Barrier(Box<Plan>),
    Project {
        input: Box<Plan>,
        outputs: Vec<(Slot, Expr)>,
    },
    Join(Box<Join>),
    Hashed(Box<Hashed>),
    Aggregate(Box<Aggregate>),
    Window(Box<Window>),
    Sort {
        input: Box<Plan>,
        keys: Vec<SortKey>,
        carried: Vec<Slot>,
        method: SortMethod,
    },
    /// Keeps the first row for each value of the keys.
    Distinct {
        input: Box<Plan>,
        keys: Vec<Slot>,
    },
    Limit(Box<Limit>),
    /// Each input in turn. They all write the same slots.
    Append(Vec<Plan>),
    /// INTERSECT or EXCEPT. Both inputs write `slots`.
    Compare {
        left: Box<Plan>,
        right: Box<Plan>,
        slots: Vec<Slot>,
        intersect: bool,
        all: bool,
    },
    Modify(Box<Modify>),
    LockRows(Box<LockRows>),
}

/// Rows that the store does not hold.
#[derive(Clone, Debug)]
pub enum Computed {
    /// With, by position, whether a column is computed.
    System(Oid, Vec<bool>),
    Sequence(Oid),
    /// A trigger's `REFERENCING` table.
    Transition(String),
}

#[derive(Clone, Debug)]
pub struct FunctionSource {
    pub expr: Expr,
    pub slots: Vec<Slot>,
    /// Whether each value is a record whose fields go to the slots.
    pub expand: bool,
    /// It is volatile, and in a `ROWS FROM` that is read again for each outer row. Unless it reads
    /// that row itself, it runs only once.
    pub is_kept: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Full,
}

/// A nested loop. The planner makes the right side an index look-up or a [`Hashed`].
#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    pub left: Plan,
    pub right: Plan,
    /// After planning, only a full join has any: the others' are in `right`.
    pub conditions: Vec<Expr>,
    /// The equalities of a full join: an expression over the right, and one over the left.
    pub links: Vec<(Expr, Expr)>,
    /// The slots to set to null for a row with no match.
    pub left_slots: Vec<Slot>,
    pub right_slots: Vec<Slot>,
    /// The hash table to discard each time the join starts, as its contents depend on an outer row.
    pub forget: Option<usize>,
    /// A left join that gives each left row once, and so may go if nothing reads its right side.
    pub is_removable: bool,
}

/// Runs its input once, then gives the rows whose keys equal the probes.
#[derive(Clone, Debug)]
pub struct Hashed {
    pub input: Plan,
    pub keys: Vec<Expr>,
    pub probes: Vec<Expr>,
    pub carried: Vec<Slot>,
    pub cache: usize,
    /// For a band join, such as `x BETWEEN a AND b`. Of the rows with equal keys, only those can
    /// match whose first band key is at most its probe, and whose second is at least its probe. The
    /// conditions above still test that.
    pub band: Option<[(Expr, Expr); 2]>,
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub input: Plan,
    pub keys: Vec<Slot>,
    /// Each grouping set, as positions in `keys`.
    pub sets: Vec<Vec<usize>>,
    pub calls: Vec<(Slot, AggregateCall)>,
    /// `GROUPING(...)` results, with the keys that they ask about.
    pub groupings: Vec<(Slot, Vec<usize>)>,
    /// Columns that a grouped primary key determines.
    pub dependents: Vec<Slot>,
    /// A key or a dependent in whose order the rows come. When it changes, the groups so far are whole.
    pub presorted: Option<Slot>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct AggregateCall {
    /// `rank` or one of its kin, which places the direct arguments among the sorted rows.
    pub hypothetical: Option<super::WindowFunction>,
    pub call: Call,
    pub args: Vec<Expr>,
    /// How many leading arguments are the direct ones of an ordered-set aggregate.
    pub direct: usize,
    pub distinct: bool,
    pub filter: Option<Expr>,
    pub order: Vec<(Expr, Direction)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Direction {
    pub descending: bool,
    pub nulls_first: bool,
    pub bytewise: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SortKey {
    pub slot: Slot,
    pub direction: Direction,
}

/// What spares a sort some of its work.
#[derive(Clone, Copy, Debug, Default)]
pub struct SortMethod {
    /// The input is in the order of this many keys.
    pub presorted: usize,
    /// A limit above it says how many rows are wanted.
    pub is_limited: bool,
    /// Gets the first key of the last row that may be wanted, for [`Scan::cutoff`].
    pub cutoff: Option<Slot>,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub input: Plan,
    pub count: Option<Expr>,
    pub offset: Option<Expr>,
    /// It gives the rows before the offset too, since a limit above it skips them.
    pub gives_skipped: bool,
    /// The sort keys of WITH TIES.
    pub ties: Vec<Slot>,
}

/// A common table expression. Its rows are made on first use and kept.
#[derive(Clone, Debug, Default)]
pub struct Cte {
    pub plan: Plan,
    pub slots: Vec<Slot>,
    pub recursion: Option<Recursion>,
    /// Whether it writes, and so must run even if nothing reads it.
    pub modifies: bool,
}

/// The recursive term. It writes the same slots as the first term.
#[derive(Clone, Debug)]
pub struct Recursion {
    pub step: Plan,
    pub distinct: bool,
    /// Stands for the working table among the slots that a plan reads.
    pub token: Slot,
}

impl Plan {
    pub fn filter(self, conditions: Vec<Expr>) -> Self {
        if conditions.is_empty() {
            return self;
        }
        Self::Filter {
            input: Box::new(self),
            conditions,
        }
    }

    pub fn project(self, outputs: Vec<(Slot, Expr)>) -> Self {
        if outputs.is_empty() {
            return self;
        }
        Self::Project {
            input: Box::new(self),
            outputs,
        }
    }

    pub fn join(self, kind: JoinKind, right: Self, conditions: Vec<Expr>) -> Self {
        if kind == JoinKind::Inner && matches!(self, Self::Unit) {
            return right.filter(conditions);
        }
        Self::Join(Box::new(Join {
            kind,
            left: self,
            right,
            conditions,
            links: Vec::new(),
            left_slots: Vec::new(),
            right_slots: Vec::new(),
            forget: None,
            is_removable: false,
        }))
    }

    pub fn sort(self, keys: Vec<SortKey>) -> Self {
        if keys.is_empty() {
            return self;
        }
        Self::Sort {
            input: Box::new(self),
            keys,
            carried: Vec::new(),
            method: SortMethod::default(),
        }
    }
}
