//! Table constraints. `NOT NULL` is a property of the column instead.

use serde::{Deserialize, Serialize};

use super::{Definition, Oid};

/// A constraint of a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Constraint {
    pub oid: Oid,
    pub name: String,
    pub kind: ConstraintKind,
    /// The positions of the key's columns in order, or of those that a check reads.
    pub columns: Vec<usize>,
    pub deferrable: bool,
    pub initially_deferred: bool,
    /// False after `NOT VALID`: older rows may break it, but new ones are checked.
    pub validated: bool,
    /// A key that a partition had before it joined its parent: only `connoinherit` shows this.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_inherit: bool,
    pub comment: Option<String>,
}

/// What a constraint demands.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ConstraintKind {
    /// An expression over the table's row that must not be false.
    Check(Definition),
    PrimaryKey {
        index: Oid,
    },
    Unique {
        index: Oid,
    },
    /// No two rows may have keys that satisfy every operator.
    Exclusion {
        index: Oid,
        /// One operator for each key of the index.
        operators: Vec<String>,
    },
    ForeignKey(ForeignKey),
}

/// The referenced side of a foreign key.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForeignKey {
    pub referenced_table: Oid,
    /// Positions in the referenced table, matching [`Constraint::columns`] one for one.
    pub referenced_columns: Vec<usize>,
    /// The unique index on those columns, whose keys may be in another order.
    pub referenced_index: Oid,
    pub on_update: ReferentialAction,
    pub on_delete: ReferentialAction,
    /// The columns of `ON DELETE SET NULL (...)`. Empty means all of the key.
    pub delete_set_columns: Vec<usize>,
    pub match_full: bool,
}

/// What happens to referencing rows when their key changes or goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReferentialAction {
    #[default]
    NoAction,
    Restrict,
    Cascade,
    SetNull,
    SetDefault,
}

impl ReferentialAction {
    /// The action as SQL writes it.
    pub fn keyword(self) -> &'static str {
        match self {
            ReferentialAction::NoAction => "NO ACTION",
            ReferentialAction::Restrict => "RESTRICT",
            ReferentialAction::Cascade => "CASCADE",
            ReferentialAction::SetNull => "SET NULL",
            ReferentialAction::SetDefault => "SET DEFAULT",
        }
    }
}

impl Constraint {
    /// The index of its own table that enforces it.
    pub fn index(&self) -> Option<Oid> {
        match self.kind {
            ConstraintKind::PrimaryKey { index }
            | ConstraintKind::Unique { index }
            | ConstraintKind::Exclusion { index, .. } => Some(index),
            ConstraintKind::Check(_) | ConstraintKind::ForeignKey(_) => None,
        }
    }

    /// On a partition: whether it is one with a constraint of a table above. Postgres merges checks by
    /// name, and foreign keys by what they do.
    pub fn stands_for(&self, above: &Constraint) -> bool {
        let effect = |it: &ForeignKey| {
            (
                it.referenced_index,
                it.on_update,
                it.on_delete,
                it.match_full,
            )
        };
        match (self.foreign_key(), above.foreign_key()) {
            (Some(a), Some(b)) => {
                self.validated && self.columns == above.columns && effect(a) == effect(b)
            }
            _ => self.check().and(above.check()).is_some() && self.name == above.name,
        }
    }

    /// The referenced side, if this is a foreign key.
    pub fn foreign_key(&self) -> Option<&ForeignKey> {
        match &self.kind {
            ConstraintKind::ForeignKey(key) => Some(key),
            _ => None,
        }
    }

    /// The expression, if this is a check.
    pub fn check(&self) -> Option<&Definition> {
        match &self.kind {
            ConstraintKind::Check(expression) => Some(expression),
            _ => None,
        }
    }
}
