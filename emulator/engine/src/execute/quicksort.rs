//! The order in which Postgres leaves equal rows, which `row_number` or `lag` makes visible.
//!
//! It sorts by the quicksort of Bentley and McIlroy, which is not stable but is repeatable.

use std::cmp::Ordering::{Equal, Greater, Less};

/// A row's rank, which equal rows share, and its place in the input.
type Ranked = (u32, u32);

/// Below this many rows, an insertion sort takes over.
const FEW: usize = 7;
/// Above this many, the pivot is a median of three medians.
const MANY: usize = 40;

/// Takes the places of rows in sorted order, and puts those that are equal as Postgres would.
pub(super) fn with_ties_as_postgres(
    order: Vec<usize>,
    are_equal: impl Fn(usize, usize) -> bool,
) -> Vec<usize> {
    if order.len() < FEW || order.is_sorted() {
        return order;
    }
    let (mut rows, mut has_ties) = (vec![(0, 0); order.len()], false);
    for (rank, peers) in (0..).zip(order.chunk_by(|a, b| are_equal(*a, *b))) {
        peers.iter().for_each(|at| rows[*at] = (rank, *at as u32));
        has_ties |= peers.len() > 1;
    }
    if !has_ties {
        return order;
    }
    sort(&mut rows, 4 * order.len().ilog2());
    rows.into_iter().map(|row| row.1 as usize).collect()
}

fn median(rows: &[Ranked], [a, b, c]: [usize; 3]) -> usize {
    let [x, y, z] = [a, b, c].map(|at| rows[at].0);
    match x < y {
        true if y < z => b,
        true if x < z => c,
        true => a,
        false if y > z => b,
        false if x < z => a,
        false => c,
    }
}

fn pivot(rows: &[Ranked]) -> usize {
    let (middle, last, step) = (rows.len() / 2, rows.len() - 1, rows.len() / 8);
    let around = |at: usize| median(rows, [at - step, at, at + step]);
    match rows.len() {
        FEW => middle,
        ..=MANY => median(rows, [0, middle, last]),
        _ => median(rows, [around(step), around(middle), around(last - step)]),
    }
}

/// Past `depth`, an input that would take quadratic time gets another sort.
fn sort(rows: &mut [Ranked], depth: u32) {
    if rows.len() < FEW || depth == 0 || rows.is_sorted_by_key(|row| row.0) {
        return rows.sort_by_key(|row| row.0);
    }
    let first = pivot(rows);
    rows.swap(0, first);
    // Rows equal to the pivot gather before `front` and from `back` on. `low..high` is unseen.
    let (rank, count) = (rows[0].0, rows.len());
    let (mut front, mut low, mut high, mut back) = (1, 1, count, count);
    while low < high {
        match (rows[low].0.cmp(&rank), rows[high - 1].0.cmp(&rank)) {
            (Less, _) => low += 1,
            (Equal, _) => {
                rows.swap(front, low);
                (front, low) = (front + 1, low + 1);
            }
            (Greater, Greater) => high -= 1,
            (Greater, Equal) => {
                (back, high) = (back - 1, high - 1);
                rows.swap(high, back);
            }
            (Greater, Less) => {
                rows.swap(low, high - 1);
                (low, high) = (low + 1, high - 1);
            }
        }
    }
    let (smaller, larger) = (low - front, back - high);
    let (left, right) = (front.min(smaller), larger.min(count - back));
    (0..left).for_each(|at| rows.swap(at, low - left + at));
    (0..right).for_each(|at| rows.swap(low + at, count - right + at));
    sort(&mut rows[..smaller], depth - 1);
    sort(&mut rows[count - larger..], depth - 1);
}
