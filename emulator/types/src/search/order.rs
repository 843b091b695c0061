//! The order of documents and of queries. It means nothing, but B-trees and `ORDER BY` show it:
//! Postgres compares their sizes on disk first.

use std::cmp::{Ordering, Reverse};

use super::document::TsVector;
use super::query::{Node, Operator, TsQuery};

impl TsVector {
    fn stored_size(&self) -> usize {
        let data = self
            .lexemes
            .iter()
            .fold(0, |at, (lexeme, own)| match own.len() {
                0 => at + lexeme.len(),
                count => (at + lexeme.len()).next_multiple_of(2) + 2 + 2 * count,
            });
        4 * self.lexemes.len() + data
    }

    pub(crate) fn order(&self, other: &TsVector) -> Ordering {
        fn entries(document: &TsVector) -> impl Iterator<Item = impl Ord> {
            let all = document.lexemes.iter();
            all.map(|(lexeme, own)| (own.is_empty(), lexeme, Reverse((own.len(), own))))
        }
        let size = |document: &TsVector| (document.stored_size(), document.lexemes.len());
        (size(self).cmp(&size(other))).then_with(|| entries(self).cmp(entries(other)))
    }
}

/// Postgres's old variant of CRC-32, which shifts the other way than its table is made for.
fn checksum(text: &str) -> i32 {
    let entry = |index| (0..8).fold(index, |crc: u32, _| crc >> 1 ^ ((crc & 1) * 0xEDB8_8320));
    !text.bytes().fold(u32::MAX, |crc, byte| {
        entry(crc >> 24 ^ u32::from(byte)) ^ crc << 8
    }) as i32
}

impl Node {
    /// Lists what nodes compare by, right operand first. Weights and `:*` do not count.
    fn rank<'a>(&'a self, out: &mut Vec<(Reverse<(u8, i32)>, &'a str)>) {
        match self {
            Node::Term(term) => out.push((Reverse((0, checksum(&term.lexeme))), &term.lexeme)),
            Node::Not(inner) => {
                out.push((Reverse((1, 0)), ""));
                inner.rank(out);
            }
            Node::Pair(left, operator, right) => {
                let (kind, distance) = match operator {
                    Operator::And => (2, 0),
                    Operator::Or => (3, 0),
                    Operator::Follows(distance) => (4, i32::from(*distance)),
                };
                out.push((Reverse((kind, 0)), ""));
                right.rank(out);
                left.rank(out);
                out.push((Reverse((kind, distance)), ""));
            }
        }
    }
}

impl TsQuery {
    pub(crate) fn sort_key(&self) -> impl Ord + std::hash::Hash {
        let mut ranks = Vec::new();
        let size = self.0.as_ref().map(|node| {
            node.rank(&mut ranks);
            (
                node.size(),
                node.terms()
                    .iter()
                    .map(|term| term.lexeme.len() + 1)
                    .sum::<usize>(),
            )
        });
        (size, ranks)
    }
}
