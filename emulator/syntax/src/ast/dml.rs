//! `INSERT`, `UPDATE`, `DELETE` and `MERGE`.

use super::{Expr, FromItem, IndexKey, Query, SelectItem, Subscript, TableRef, With};

/// `INSERT`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Insert {
    pub with: Option<With>,
    pub table: TableRef,
    pub columns: Vec<ColumnTarget>,
    pub overriding: Option<Overriding>,
    /// `None` is `DEFAULT VALUES`.
    pub source: Option<Query>,
    pub on_conflict: Option<OnConflict>,
    pub returning: Vec<SelectItem>,
}

/// A column that is written, or a part of it: `a`, `a[1]`, `a.field`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ColumnTarget {
    pub name: String,
    pub path: Vec<PathStep>,
    pub position: u32,
}

/// A step into a value that is assigned to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PathStep {
    Field(String),
    /// Adjacent subscripts.
    Subscripts(Vec<Subscript>),
}

/// `OVERRIDING ... VALUE`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Overriding {
    System,
    User,
}

/// `ON CONFLICT`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OnConflict {
    pub target: Option<ConflictTarget>,
    pub action: ConflictAction,
    pub position: u32,
}

/// Which unique index a conflict is about.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConflictTarget {
    Keys {
        keys: Vec<IndexKey>,
        predicate: Option<Expr>,
    },
    Constraint(String),
}

/// `DO NOTHING` or `DO UPDATE`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConflictAction {
    Nothing,
    Update {
        assignments: Vec<Assignment>,
        filter: Option<Expr>,
    },
}

/// An entry of `SET`. `(a, b) = (1, 2)` arrives as two single assignments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Assignment {
    Single {
        target: ColumnTarget,
        value: Expr,
    },
    /// `(a, b) = (SELECT ...)`, or `(a, b) = ROW(t.*)` as `(SELECT t.*)`.
    Multiple {
        targets: Vec<ColumnTarget>,
        query: Box<Query>,
    },
}

/// `UPDATE`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Update {
    pub with: Option<With>,
    pub table: TableRef,
    pub assignments: Vec<Assignment>,
    pub from: Vec<FromItem>,
    pub filter: Option<Expr>,
    pub returning: Vec<SelectItem>,
}

/// `DELETE`
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Delete {
    pub with: Option<With>,
    pub table: TableRef,
    pub using: Vec<FromItem>,
    pub filter: Option<Expr>,
    pub returning: Vec<SelectItem>,
}

/// `MERGE`. In `RETURNING`, `merge_action()` is a plain call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Merge {
    pub with: Option<With>,
    pub table: TableRef,
    pub source: FromItem,
    pub on: Expr,
    pub clauses: Vec<MergeClause>,
    pub returning: Vec<SelectItem>,
}

/// `WHEN ... [AND condition] THEN action`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MergeClause {
    pub when: MergeMatch,
    pub condition: Option<Expr>,
    pub action: MergeAction,
}

/// The rows that a `MERGE` clause is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MergeMatch {
    Matched,
    NotMatchedBySource,
    NotMatchedByTarget,
}

/// What a `MERGE` clause does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MergeAction {
    Nothing,
    Update(Vec<Assignment>),
    Delete,
    /// `values` is `None` for `DEFAULT VALUES`.
    Insert {
        columns: Vec<ColumnTarget>,
        overriding: Option<Overriding>,
        values: Option<Vec<Expr>>,
    },
}
