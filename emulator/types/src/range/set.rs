//! Union, intersection and difference of sorted lists of ranges.

use std::cmp::{max_by_key, min_by_key};

use super::{Bound, Range};
use crate::Type;

/// A set of ranges.
#[derive(Clone, Debug)]
pub struct Multirange {
    pub ty: Type,
    /// In order. None is empty, and no two touch.
    pub ranges: Vec<Range>,
}

fn bounds(ranges: &[Range]) -> impl Iterator<Item = (Type, &Bound, &Bound)> {
    ranges.iter().filter_map(|range| {
        range
            .bounds
            .as_ref()
            .map(|(lower, upper)| (range.ty, lower, upper))
    })
}

/// The outer bounds of two ranges. Of equal ones, such as 1 and 1.0, the second's are taken.
pub(super) fn hull(a: &(Bound, Bound), b: &(Bound, Bound)) -> (Bound, Bound) {
    (
        min_by_key(&b.0, &a.0, |bound| bound.cut()).clone(),
        max_by_key(&a.1, &b.1, |bound| bound.cut()).clone(),
    )
}

/// Sorts any ranges, and joins those that touch.
pub(super) fn union(mut ranges: Vec<Range>) -> Vec<Range> {
    ranges.retain(|range| range.bounds.is_some());
    ranges.sort();
    ranges.dedup_by(|next, kept| match (&next.bounds, &mut kept.bounds) {
        (Some(bounds), Some(own)) if bounds.0.cut() <= own.1.cut() => {
            *own = hull(own, bounds);
            true
        }
        _ => false,
    });
    ranges
}

pub(super) fn intersection(a: &[Range], b: &[Range]) -> Vec<Range> {
    let pairs = bounds(a).flat_map(|a| bounds(b).map(move |b| (a, b)));
    let common = pairs.map(|((ty, a_lower, a_upper), (_, b_lower, b_upper))| {
        Range::between(
            ty,
            max_by_key(b_lower, a_lower, |bound| bound.cut()),
            min_by_key(a_upper, b_upper, |bound| bound.cut()),
        )
    });
    common.filter(|range| range.bounds.is_some()).collect()
}

pub(super) fn difference(a: &[Range], b: &[Range]) -> Vec<Range> {
    let mut gaps = Vec::new();
    let mut start = Some(Bound::lower(crate::Value::Null, false));
    for (ty, lower, upper) in bounds(b) {
        let gap = start.filter(|_| !lower.value.is_null());
        gaps.extend(gap.map(|start| Range::between(ty, &start, &lower.flipped())));
        start = (!upper.value.is_null()).then(|| upper.flipped());
    }
    let last = start.zip(a.first());
    gaps.extend(last.map(|(start, model)| {
        Range::between(model.ty, &start, &Bound::upper(crate::Value::Null, false))
    }));
    intersection(a, &gaps)
}

/// The lowest and highest bounds of sorted ranges.
pub(super) fn extent(ranges: &[Range]) -> Option<(&Bound, &Bound)> {
    Some((bounds(ranges).next()?.1, bounds(ranges).last()?.2))
}
