//! Indexes.

use emulator_types::Type;
use serde::{Deserialize, Serialize};

use super::{Definition, Oid};

/// An index of a table or materialized view.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Index {
    pub oid: Oid,
    pub name: String,
    /// The access method, such as `btree` or `gin`.
    pub method: String,
    pub keys: Vec<IndexKey>,
    /// The positions of the `INCLUDE` columns, which are not stored.
    pub include: Vec<usize>,
    /// The `WHERE` of a partial index, over the table's row.
    pub predicate: Option<Definition>,
    pub unique: bool,
    pub nulls_not_distinct: bool,
    pub options: Vec<(String, String)>,
    pub comment: Option<String>,
}

/// One key of an index. The order is for `pg_get_indexdef`: entries are always stored ascending.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IndexKey {
    pub source: KeySource,
    #[serde(rename = "type")]
    pub ty: Type,
    pub descending: bool,
    pub nulls_first: bool,
    pub operator_class: Option<String>,
    pub collation: Option<String>,
}

/// Where the value of an index or partition key comes from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeySource {
    /// The column at this position.
    Column(usize),
    /// An expression over the table's row.
    Expression(Definition),
}

impl KeySource {
    /// The column's position, unless this is an expression.
    pub fn column(&self) -> Option<usize> {
        match self {
            KeySource::Column(position) => Some(*position),
            KeySource::Expression(_) => None,
        }
    }
}

impl Index {
    /// Whether the store keeps entries for it. Other methods only make Postgres faster.
    pub fn has_entries(&self) -> bool {
        matches!(self.method.as_str(), "btree" | "hash")
    }

    /// The positions of its keys, if every key is a plain column.
    pub fn columns(&self) -> Option<Vec<usize>> {
        self.keys.iter().map(|key| key.source.column()).collect()
    }
}
