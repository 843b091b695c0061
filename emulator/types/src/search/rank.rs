//! `ts_rank` and `ts_rank_cd`. The mix of single and double precision is Postgres's, and shows in
//! the last digit.

use super::document::{MAX_POSITION, Occurrence, TsVector};
use super::matching::covers;
use super::query::{Node, Operator, Term};
use crate::{Result, Value, bail};

/// For D, C, B and A.
type Weights = [f32; 4];
const DEFAULT_WEIGHTS: Weights = [0.1, 0.2, 0.4, 1.0];

// The bits of the `normalization` argument, by what they divide the rank by.
const LOG_LENGTH: i64 = 1;
const LENGTH: i64 = 2;
const COVER_DISTANCE: i64 = 4;
const UNIQUE_WORDS: i64 = 8;
const LOG_UNIQUE_WORDS: i64 = 16;
const ITSELF_PLUS_ONE: i64 = 32;

/// Stands for the occurrences of a stripped lexeme.
const UNPLACED: &[Occurrence] = &[Occurrence {
    position: MAX_POSITION as u16,
    weight: 0,
}];

pub(super) struct Ranking<'a> {
    weights: Weights,
    document: &'a TsVector,
    query: &'a Node,
    normalization: i64,
}

/// Ranks the arguments `[weights,] document, query [, normalization]` by `method`.
pub(super) fn rank(mut a: &[Value], method: fn(&Ranking) -> f32) -> Result<Value> {
    let mut weights = DEFAULT_WEIGHTS;
    if let Some(given) = a[0].as_array() {
        if given.values.len() < weights.len() {
            bail!(ARRAY_SUBSCRIPT_ERROR, "array of weight is too short");
        }
        for (weight, given) in weights.iter_mut().zip(&given.values) {
            match given.as_float() {
                None => bail!(
                    NULL_VALUE_NOT_ALLOWED,
                    "array of weight must not contain nulls"
                ),
                Some(given) if given > 1.0 => bail!(INVALID_PARAMETER_VALUE, "weight out of range"),
                Some(given) if given >= 0.0 => *weight = given as f32,
                Some(_) => {}
            }
        }
        a = &a[1..];
    }
    let (document, normalization) = (a[0].tsvector()?, a.get(2).map_or(Ok(0), Value::int)?);
    let query = a[1]
        .tsquery()?
        .0
        .as_ref()
        .filter(|_| !document.lexemes.is_empty());
    Ok(query
        .map_or(0.0, |query| {
            method(&Ranking {
                weights,
                document,
                query,
                normalization,
            })
        })
        .into())
}

impl Ranking<'_> {
    fn weight(&self, occurrence: &Occurrence) -> f32 {
        self.weights[usize::from(occurrence.weight)]
    }

    /// What the rank is divided by, in turn. `log` is the method's own logarithm of the length.
    fn divisors(&self, log: fn(f64) -> f64, cover_distance: f64) -> impl Iterator<Item = f64> {
        let length = self
            .document
            .lexemes
            .values()
            .map(|occurrences| occurrences.len().max(1))
            .sum::<usize>() as f64;
        let unique = self.document.lexemes.len() as f64;
        let all = [
            (LOG_LENGTH, log(length + 1.0)),
            (LENGTH, length),
            (COVER_DISTANCE, cover_distance),
            (UNIQUE_WORDS, unique),
            (LOG_UNIQUE_WORDS, (unique + 1.0).log2()),
        ];
        all.into_iter()
            .filter(|(bit, _)| self.normalization & bit != 0)
            .map(|(_, divisor)| divisor)
    }

    /// `ts_rank`: by how near the terms are if all are needed, and otherwise by how often they occur.
    pub fn by_frequency(&self) -> f32 {
        let mut terms = self.query.terms();
        terms.sort_by_key(|term| &term.lexeme);
        terms.dedup_by_key(|term| &term.lexeme);
        let needs_all =
            matches!(self.query, Node::Pair(_, operator, _) if *operator != Operator::Or);
        let rank = if needs_all && terms.len() > 1 {
            self.nearness(&terms)
        } else {
            self.frequency(&terms)
        };
        let rank = self
            .divisors(f64::log2, 1.0)
            .fold(rank, |rank, divisor| (f64::from(rank) / divisor) as f32);
        if self.normalization & ITSELF_PLUS_ONE != 0 {
            rank / (rank + 1.0)
        } else {
            rank
        }
    }

    fn entries<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = &'a [Occurrence]> {
        self.document
            .entries(term)
            .map(|entry| if entry.is_empty() { UNPLACED } else { entry })
    }

    fn frequency(&self, terms: &[&Term]) -> f32 {
        /// The sum of 1/n², which each occurrence's share tends to.
        const SERIES_LIMIT: f64 = 1.644_934_066_85;
        let mut rank = 0.0_f32;
        for entry in terms.iter().flat_map(|term| self.entries(term)) {
            let (mut sum, mut heaviest, mut its_square) = (0.0, -1.0, 1.0);
            for (n, occurrence) in (1_u32..).zip(entry) {
                let (weight, square) = (self.weight(occurrence), (n * n) as f32);
                sum += weight / square;
                if weight > heaviest {
                    (heaviest, its_square) = (weight, square);
                }
            }
            rank = (f64::from(rank)
                + f64::from(heaviest + sum - heaviest / its_square) / SERIES_LIMIT)
                as f32;
        }
        rank / terms.len() as f32
    }

    fn nearness(&self, terms: &[&Term]) -> f32 {
        let mut rank: Option<f32> = None;
        let mut earlier: Vec<&[Occurrence]> = Vec::new();
        for term in terms {
            for entry in self.entries(term) {
                let pairs = earlier.iter().flat_map(|other| {
                    entry
                        .iter()
                        .flat_map(move |a| other.iter().map(move |b| (a, b)))
                });
                for (a, b) in pairs.filter(|(a, b)| a.position != b.position || **a == UNPLACED[0])
                {
                    let closeness = match a.position.abs_diff(b.position) {
                        distance @ 1..=100 => {
                            (1.0 / (1.005 + 0.05 * (f64::from(distance) / 1.5 - 2.0).exp())) as f32
                        }
                        _ => 1e-30,
                    };
                    let pair = (self.weight(a) * self.weight(b) * closeness).sqrt();
                    rank = Some(rank.map_or(pair, |rank| {
                        (1.0 - (1.0 - f64::from(rank)) * (1.0 - f64::from(pair))) as f32
                    }));
                }
            }
            earlier.extend(self.entries(term).last());
        }
        rank.unwrap_or(1e-20)
    }

    /// `ts_rank_cd`: by how short and heavy the stretches are that satisfy the query.
    pub fn by_cover_density(&self) -> f32 {
        let hits = self.document.hits(self.query);
        let covers = covers(self.query, &hits);
        let (mut rank, mut inverse_distances, mut last_middle) = (0.0, 0.0, None);
        for cover in &covers {
            let (first, last) = (
                f64::from(cover[0].0.position),
                f64::from(cover[cover.len() - 1].0.position),
            );
            let count = cover.len() as f64;
            let mean_weight = count
                / cover
                    .iter()
                    .map(|hit| 1.0 / f64::from(self.weight(&hit.0)))
                    .sum::<f64>();
            // Words may share a position, and then there are more of them than places.
            let noise = Some(last - first - (count - 1.0)).filter(|noise| *noise >= 0.0);
            rank += mean_weight / (1.0 + noise.unwrap_or(((count - 1.0) / 2.0).floor()));
            let middle = f64::midpoint(first, last);
            inverse_distances += last_middle
                .replace(middle)
                .filter(|last| middle > *last)
                .map_or(0.0, |last| 1.0 / (middle - last));
        }
        let cover_distance = if inverse_distances > 0.0 {
            covers.len() as f64 / inverse_distances
        } else {
            1.0
        };
        let rank = self
            .divisors(f64::ln, cover_distance)
            .fold(rank, |rank, divisor| rank / divisor);
        (if self.normalization & ITSELF_PLUS_ONE != 0 {
            rank / (rank + 1.0)
        } else {
            rank
        }) as f32
    }
}
