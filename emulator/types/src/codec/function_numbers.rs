//! The stored number of a `regproc` or `regprocedure` that names a built-in function.
//!
//! Rows of format version 1 may hold the function's place in a list, from 1. Rows written since hold
//! its identifier with a mark. `function_numbers.txt` gives the identifier for each such place.

use std::sync::LazyLock;

use crate::Type;

const MARK: i64 = 1 << 32;
/// The list was shorter than this, and no function that SQL makes has a lesser identifier.
const PLACES: i64 = 16_384;

fn could_be_a_place(ty: Type, number: i64) -> bool {
    matches!(ty, Type::REGPROC | Type::REGPROCEDURE) && (1..PLACES).contains(&number)
}

pub(super) fn to_stored(ty: Type, oid: u32) -> i64 {
    i64::from(oid)
        + if could_be_a_place(ty, oid.into()) {
            MARK
        } else {
            0
        }
}

pub(super) fn from_stored(ty: Type, number: i64) -> u32 {
    static BY_PLACE: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let numbers = include_str!("function_numbers.txt").split_ascii_whitespace();
        numbers.flat_map(str::parse).collect()
    });
    let renumbered = could_be_a_place(ty, number).then(|| BY_PLACE.get(number as usize - 1));
    renumbered
        .flatten()
        .map_or((number % MARK) as u32, |oid| *oid)
}
