//! Whether a document satisfies a query, and in which stretches.

use std::collections::BTreeSet;
use std::ops::Bound::{Included, Unbounded};

use super::document::{Occurrence, TsVector};
use super::query::{Node, Operator, Term};
use crate::memory;

/// An occurrence of a lexeme that the query has.
pub(super) type Hit<'a> = (Occurrence, &'a str);

/// Where a part of a phrase matches.
#[derive(Clone, Default)]
pub(super) struct Places {
    /// The position of the last word of each match.
    pub ends: BTreeSet<usize>,
    /// It matches everywhere but at `ends`.
    negated: bool,
    /// The distance from the first word of a match to the last.
    pub width: usize,
}

impl Places {
    fn any(&self) -> bool {
        self.negated || !self.ends.is_empty()
    }
}

impl TsVector {
    /// Each lexeme that a term matches, with its occurrences of any weight.
    fn matching<'a>(
        &'a self,
        term: &'a Term,
    ) -> impl Iterator<Item = (&'a String, &'a Vec<Occurrence>)> {
        let later = self
            .lexemes
            .range::<str, _>((Included(&*term.lexeme), Unbounded));
        later.take_while(|(lexeme, _)| term.matches(lexeme))
    }

    pub(super) fn entries<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = &'a [Occurrence]> {
        self.matching(term).map(|(_, occurrences)| &occurrences[..])
    }

    /// The occurrences that a term matches.
    pub(super) fn occurrences<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = Occurrence> {
        self.entries(term)
            .flatten()
            .copied()
            .filter(|occurrence| term.allows(occurrence.weight))
    }

    pub(super) fn satisfies(&self, query: &Node) -> bool {
        match query {
            Node::Term(term) => {
                self.entries(term).any(<[_]>::is_empty) || self.occurrences(term).next().is_some()
            }
            Node::Not(inner) => !self.satisfies(inner),
            Node::Pair(left, Operator::And, right) => self.satisfies(left) && self.satisfies(right),
            Node::Pair(left, Operator::Or, right) => self.satisfies(left) || self.satisfies(right),
            Node::Pair(..) => self.places(query).is_some_and(|places| places.any()),
        }
    }

    /// `None` where a stripped lexeme leaves it unknown.
    fn places(&self, query: &Node) -> Option<Places> {
        let (left, operator, right) = match query {
            Node::Term(term) if self.entries(term).any(<[_]>::is_empty) => return None,
            Node::Term(term) => {
                let ends = self
                    .occurrences(term)
                    .map(|it| it.position.into())
                    .collect();
                return Some(Places {
                    ends,
                    ..Places::default()
                });
            }
            Node::Not(inner) => {
                return self.places(inner).map(|places| Places {
                    negated: !places.negated,
                    ..places
                });
            }
            Node::Pair(left, operator, right) => (self.places(left), *operator, self.places(right)),
        };
        if operator != Operator::Or && left.iter().chain(&right).any(|side| !side.any()) {
            return Some(Places::default());
        }
        let (left, right) = (left?, right?);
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
        Some(Places {
            ends,
            negated,
            width: if combine(left.any(), right.any()) {
                width
            } else {
                0
            },
        })
    }

    /// If the query is satisfied, lists of places such that a stretch needs one from each.
    pub(super) fn requirements(&self, query: &Node) -> Option<Vec<Places>> {
        let either = |a: &Places, b: &Places| Places {
            ends: &a.ends | &b.ends,
            negated: false,
            width: a.width.max(b.width),
        };
        match query {
            Node::Not(inner) => self.requirements(inner).is_none().then(Vec::new),
            Node::Pair(left, Operator::And, right) => {
                Some([self.requirements(left)?, self.requirements(right)?].concat())
            }
            Node::Pair(left, Operator::Or, right) => {
                match (self.requirements(left), self.requirements(right)) {
                    (Some(left), Some(right)) if left.is_empty() || right.is_empty() => {
                        Some([left, right].concat())
                    }
                    (Some(left), Some(right)) => {
                        let pairs = left
                            .iter()
                            .flat_map(|a| right.iter().map(move |b| either(a, b)));
                        // Leaving some out only makes more stretches to try.
                        Some(pairs.take(1000).collect())
                    }
                    (left, right) => left.or(right),
                }
            }
            _ => {
                let places = self.places(query).filter(Places::any)?;
                Some((!places.negated).then_some(places).into_iter().collect())
            }
        }
    }

    /// The occurrences of the query's terms, in order.
    pub(super) fn hits<'a>(&'a self, query: &'a Node) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for term in query.terms() {
            for (lexeme, occurrences) in self.matching(term) {
                if !memory::has_room(size_of_val(&hits[..])) {
                    return Vec::new();
                }
                let allowed = occurrences.iter().filter(|it| term.allows(it.weight));
                hits.extend(allowed.map(|it| (*it, lexeme.as_str())));
            }
        }
        hits.sort();
        hits.dedup();
        hits
    }
}

/// How many of `hits` it takes to satisfy the query.
fn needed<'a>(query: &Node, mut hits: impl Iterator<Item = &'a Hit<'a>>) -> Option<usize> {
    let mut seen = TsVector::default();
    let last = hits.position(|(occurrence, lexeme)| {
        seen.add((*lexeme).to_owned(), [*occurrence]);
        seen.satisfies(query)
    });
    last.map(|last| last + 1)
}

/// The shortest runs of `hits` that satisfy the query.
pub(super) fn covers<'a>(query: &Node, mut hits: &'a [Hit<'a>]) -> Vec<&'a [Hit<'a>]> {
    let mut covers = Vec::new();
    while let Some(end) = needed(query, hits.iter()) {
        let start = end - needed(query, hits[..end].iter().rev()).unwrap_or(end);
        covers.push(&hits[start..end]);
        hits = &hits[start + 1..];
    }
    covers
}
