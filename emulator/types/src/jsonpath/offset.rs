//! Where an object lies in Postgres's binary form of a document, which `.keyvalue()` gives as `id`.

use std::sync::Arc;

use crate::{Jsonb, Numeric};

/// The size of a header, and of the entry for each key or value. Containers and numbers start at
/// a multiple of it.
const WORD: usize = 4;

/// The byte at which `object`, which is a part of `document` and no mere copy of one, starts.
pub(super) fn offset_of(object: &Jsonb, document: &Jsonb) -> usize {
    lay_out(document, object, 0).err().unwrap_or(0)
}

/// The end of `item` if it is written at `at`, or as an error the start of `wanted`.
fn lay_out(item: &Jsonb, wanted: &Jsonb, at: usize) -> Result<usize, usize> {
    let aligned = at.next_multiple_of(WORD);
    match (item, wanted) {
        (Jsonb::Null | Jsonb::Bool(_), _) => Ok(at),
        (Jsonb::String(text), _) => Ok(at + text.len()),
        (Jsonb::Number(number), _) => Ok(aligned + size_of(number)),
        (Jsonb::Array(items), _) => {
            let start = aligned + WORD * (1 + items.len());
            items
                .iter()
                .try_fold(start, |at, item| lay_out(item, wanted, at))
        }
        (Jsonb::Object(own), Jsonb::Object(other)) if Arc::ptr_eq(own, other) => Err(aligned),
        (Jsonb::Object(members), _) => {
            let keys: usize = members.iter().map(|(key, _)| key.len()).sum();
            let start = aligned + WORD * (1 + 2 * members.len()) + keys;
            members
                .iter()
                .try_fold(start, |at, (_, value)| lay_out(value, wanted, at))
        }
    }
}

/// A header, and two bytes for each group of four digits between the first and the last.
fn size_of(number: &Numeric) -> usize {
    let significant = number.digits().trim_end_matches('0').len() as i64;
    let first = number.exponent().div_euclid(4);
    let last = (number.exponent() - significant + 1).div_euclid(4);
    let groups = if number.is_zero() {
        0
    } else {
        first - last + 1
    };
    let is_short = number.scale() < 64 && (-64..64).contains(&first);
    WORD + if is_short { 2 } else { 4 } + 2 * groups as usize
}
