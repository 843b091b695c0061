//! Indexes.

use emulator_types::{TermKind, Type, key_is_ordered, key_is_readable};
use serde::{Deserialize, Serialize};

use super::{Definition, Oid, Tuning};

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
    /// On a partition: the parent's index that this is a part of. That one enforces the constraint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Oid>,
    /// Marked by `CLUSTER`, which moves no rows here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_clustered: bool,
    /// As [`super::Relation::file_number`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_number: Option<Oid>,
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
    pub collation: Option<super::Collation>,
    /// Its nondeterministic collation, written or implied. The entries hold that one's sort keys.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folded_by: Option<Oid>,
    /// Its `options` are those of the operator class.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tuning: Option<Box<Tuning>>,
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
    /// Whether the store keeps an entry for each row.
    pub fn has_entries(&self) -> bool {
        matches!(self.method.as_str(), "btree" | "hash")
    }

    /// How a GIN or GiST index splits the key at a position into terms (words, trigrams, elements),
    /// if it does.
    pub fn term_kind(&self, position: usize) -> Option<TermKind> {
        let key = &self.keys[position];
        let class = key.operator_class.as_deref().unwrap_or_default();
        Some(match key.ty {
            _ if !matches!(self.method.as_str(), "gin" | "gist") => return None,
            _ if class.ends_with("_trgm_ops") => TermKind::Trigrams,
            Type::JSONB => TermKind::Json,
            Type::TSVECTOR => TermKind::Lexemes,
            ty if ty.range_subtype().is_some() => TermKind::Range,
            ty if key_is_ordered(ty) || key_is_readable(ty) => TermKind::Whole,
            // A user-defined type may be an array. If its values turn out not to be, a search falls
            // back on a scan.
            ty if self.method == "gin" && (ty.element().is_some() || ty.info().is_none()) => {
                TermKind::Elements
            }
            _ => return None,
        })
    }

    /// Whether it is a vector index. That stores a "code" for each row: a quantized copy of its
    /// vector, from which a distance can be bounded.
    pub fn has_codes(&self) -> bool {
        matches!(self.method.as_str(), "hnsw" | "ivfflat")
            && matches!(&self.keys[..], [key] if matches!(key.ty, Type::VECTOR | Type::HALFVEC))
    }

    /// Whether it is brought up to date in batches, before a search, and not by each write. See
    /// `store/postings.rs`.
    pub fn lags(&self) -> bool {
        self.has_codes() || (0..self.keys.len()).any(|position| self.term_kind(position).is_some())
    }

    /// The positions of its keys, if every key is a plain column.
    pub fn columns(&self) -> Option<Vec<usize>> {
        self.keys.iter().map(|key| key.source.column()).collect()
    }
}
