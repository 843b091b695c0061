//! Whether a document satisfies a query, and in which stretches.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};
use std::ops::RangeInclusive;

use super::document::{Occurrence, TsVector};
use super::query::{Node, Operator, Term};

/// Positions in a document.
pub(super) type Window = RangeInclusive<u16>;

/// Where a part of a phrase matches.
#[derive(Default)]
struct Places {
    /// The position of the last word of each match.
    ends: BTreeSet<usize>,
    /// It matches everywhere but at `ends`.
    negated: bool,
    /// The distance from the first word of a match to the last.
    width: usize,
}

impl Places {
    fn any(&self) -> bool {
        self.negated || !self.ends.is_empty()
    }
}

impl TsVector {
    /// The occurrences of each lexeme that a term matches, whatever their weights.
    pub(super) fn entries<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = &'a [Occurrence]> {
        let later = self
            .lexemes
            .range::<str, _>((Included(&*term.lexeme), Unbounded));
        later
            .take_while(|(lexeme, _)| term.matches(lexeme))
            .map(|(_, occurrences)| &occurrences[..])
    }

    /// The occurrences that a term matches.
    pub(super) fn occurrences<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = Occurrence> {
        self.entries(term)
            .flatten()
            .copied()
            .filter(|occurrence| term.allows(occurrence.weight))
    }

    /// Whether the words within `window` satisfy the query. Without one, stripped lexemes count too.
    pub(super) fn satisfies(&self, query: &Node, window: Option<&Window>) -> bool {
        match query {
            Node::Term(term) if window.is_none() && self.entries(term).any(<[_]>::is_empty) => true,
            Node::Not(inner) => !self.satisfies(inner, window),
            Node::Pair(left, Operator::And, right) => {
                self.satisfies(left, window) && self.satisfies(right, window)
            }
            Node::Pair(left, Operator::Or, right) => {
                self.satisfies(left, window) || self.satisfies(right, window)
            }
            _ => self.places(query, window).any(),
        }
    }

    fn places(&self, query: &Node, window: Option<&Window>) -> Places {
        let (left, operator, right) = match query {
            Node::Term(term) => {
                let positions = self.occurrences(term).map(|occurrence| occurrence.position);
                let ends = positions
                    .filter(|position| window.is_none_or(|window| window.contains(position)));
                return Places {
                    ends: ends.map(usize::from).collect(),
                    ..Places::default()
                };
            }
            Node::Not(inner) => {
                let places = self.places(inner, window);
                return Places {
                    negated: !places.negated,
                    ..places
                };
            }
            Node::Pair(left, operator, right) => (
                self.places(left, window),
                *operator,
                self.places(right, window),
            ),
        };
        let widest = left.width.max(right.width);
        let (width, left_shift, right_shift) = match operator {
            Operator::Follows(distance) => {
                let shift = usize::from(distance) + right.width;
                (left.width + shift, shift, 0)
            }
            _ => (widest, widest - left.width, widest - right.width),
        };
        let combine = |a: bool, b: bool| {
            if operator == Operator::Or {
                a || b
            } else {
                a && b
            }
        };
        let at = |places: &Places, shift: usize, end: usize| {
            places.negated
                != end
                    .checked_sub(shift)
                    .is_some_and(|end| places.ends.contains(&end))
        };
        let negated = combine(left.negated, right.negated);
        let candidates = left
            .ends
            .iter()
            .map(|end| end + left_shift)
            .chain(right.ends.iter().map(|end| end + right_shift));
        let ends = candidates
            .filter(|end| {
                combine(at(&left, left_shift, *end), at(&right, right_shift, *end)) != negated
            })
            .collect();
        Places {
            ends,
            negated,
            width: if combine(left.any(), right.any()) {
                width
            } else {
                0
            },
        }
    }

    /// The occurrences of the query's terms, in order.
    pub(super) fn hits(&self, query: &Node) -> Vec<Occurrence> {
        let mut hits: Vec<_> = query
            .terms()
            .into_iter()
            .flat_map(|term| self.occurrences(term))
            .collect();
        hits.sort();
        hits.dedup_by_key(|hit| hit.position);
        hits
    }

    /// The shortest runs of `hits` that satisfy the query.
    pub(super) fn covers<'a>(&self, query: &Node, hits: &'a [Occurrence]) -> Vec<&'a [Occurrence]> {
        let holds = |first: usize, last: usize| {
            self.satisfies(query, Some(&(hits[first].position..=hits[last].position)))
        };
        let (mut covers, mut from) = (Vec::new(), 0);
        while let Some(last) = (from..hits.len()).find(|last| holds(from, *last)) {
            let first = (from..=last)
                .rfind(|first| holds(*first, last))
                .unwrap_or(from);
            covers.push(&hits[first..=last]);
            from = first + 1;
        }
        covers
    }
}
