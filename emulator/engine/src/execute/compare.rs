//! Ordering rows, and testing a value against many.

use std::cmp::Ordering;
use std::sync::Arc;

use emulator_types::{Result, Value, compare, compare_bytewise};

use super::Run;
use super::held::KeySet;
use crate::plan::{Direction, Expr, Op};

/// A shorter list is quicker to search than to hash.
const SHORTEST_HASHED_LIST: usize = 16;

/// The value of an [`Op::Once`], and if it is searched, its elements.
#[derive(Clone, Default)]
pub(super) struct Kept {
    pub value: Option<Value>,
    members: Option<Arc<Members>>,
}

struct Members {
    /// The elements with no null in them.
    known: KeySet,
    partial: Vec<Value>,
}

impl Members {
    fn new(elements: &[Value], rows: bool) -> Result<Self> {
        let (mut known, mut partial) = (KeySet::new(1), Vec::new());
        for element in elements {
            match has_null(element, rows) {
                // One plain null says as much as many.
                true if !rows && !partial.is_empty() => {}
                true => partial.push(element.clone()),
                false => drop(known.add([element].into_iter())?),
            }
        }
        Ok(Self { known, partial })
    }

    /// As [`search`], for a value with no null in it.
    #[inline(always)]
    fn search(&self, left: &Value, rows: bool) -> Value {
        match self.known.find([left].into_iter()) {
            Some(_) => Value::Bool(true),
            None => search(left, &self.partial, rows),
        }
    }
}

/// The order of two values that are not null.
pub(super) fn order(a: &Value, b: &Value, bytewise: bool) -> Ordering {
    if bytewise {
        compare_bytewise(a, b)
    } else {
        compare(a, b)
    }
}

#[inline]
pub(super) fn compare_keys(a: &Value, b: &Value, direction: Direction) -> Ordering {
    let (ordering, reversed) = match (a.is_null(), b.is_null()) {
        (false, false) => (order(a, b, direction.bytewise), direction.descending),
        (a_is_null, b_is_null) => (a_is_null.cmp(&b_is_null), direction.nulls_first),
    };
    if reversed {
        ordering.reverse()
    } else {
        ordering
    }
}

/// Compares as many leading values as there are directions.
pub(super) fn compare_rows(
    a: &[Value],
    b: &[Value],
    directions: impl Iterator<Item = Direction>,
) -> Ordering {
    let mut orderings = a
        .iter()
        .zip(b)
        .zip(directions)
        .map(|((a, b), it)| compare_keys(a, b, it));
    orderings
        .find(|ordering| ordering.is_ne())
        .unwrap_or(Ordering::Equal)
}

/// The values that `=` compares one by one.
fn parts(value: &Value, rows: bool) -> &[Value] {
    match value {
        Value::Record(record) if rows => &record.values,
        _ => std::slice::from_ref(value),
    }
}

fn has_null(value: &Value, rows: bool) -> bool {
    parts(value, rows).iter().any(Value::is_null)
}

/// Whether `left` equals one of the candidates. Null if none does, but one might.
fn search<'v>(left: &Value, candidates: impl IntoIterator<Item = &'v Value>, rows: bool) -> Value {
    let mut result = Value::Bool(false);
    for candidate in candidates {
        let mut pairs = parts(left, rows).iter().zip(parts(candidate, rows));
        if pairs.all(|(a, b)| a.is_null() || b.is_null() || a == b) {
            if has_null(left, rows) {
                return Value::Null;
            }
            if !has_null(candidate, rows) {
                return Value::Bool(true);
            }
            result = Value::Null;
        }
    }
    result
}

impl Run<'_> {
    pub(super) fn member(&mut self, left: &Expr, array: &Expr, rows: bool) -> Result<Value> {
        let left = self.value(left)?;
        let kept = match array.op {
            Op::Once(kept) if !has_null(&left, rows) => Some(kept),
            _ => None,
        };
        if let Some(members) = kept.and_then(|it| self.once[it].members.as_ref()) {
            return Ok(members.search(&left, rows));
        }
        let Value::Array(elements) = self.value(array)? else {
            return Ok(Value::Null);
        };
        let Some(kept) = kept.filter(|_| elements.values.len() >= SHORTEST_HASHED_LIST) else {
            return Ok(search(&left, &elements.values, rows));
        };
        let members = Arc::new(Members::new(&elements.values, rows)?);
        Ok(self.once[kept].members.insert(members).search(&left, rows))
    }

    pub(super) fn quantified(
        &mut self,
        [left, array, test]: [&Expr; 3],
        all: bool,
    ) -> Result<Value> {
        let left = self.value(left)?;
        let Value::Array(array) = self.value(array)? else {
            return Ok(Value::Null);
        };
        self.with_operand(left, |run| {
            let mut result = Value::Bool(all);
            for element in &array.values {
                match run.with_operand(element.clone(), |run| run.value(test))? {
                    Value::Bool(holds) if holds != all => return Ok(Value::Bool(holds)),
                    Value::Null => result = Value::Null,
                    _ => {}
                }
            }
            Ok(result)
        })
    }
}
