//! `tsquery`: lexemes joined by operators.

use std::fmt;

use super::document::{Weight, weight_letter, write_lexeme};
use crate::{Result, Search, bail};

/// The most nodes in a query, which bounds the depth of every walk over one.
const MAX_NODES: usize = 4000;

/// A search. One that had only stop words is empty, and matches nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TsQuery(pub(super) Option<Node>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Term {
    pub lexeme: String,
    pub is_prefix: bool,
    /// A bit for each weight that may match. With none, any may.
    pub weights: u8,
}

impl Term {
    pub fn matches(&self, lexeme: &str) -> bool {
        if self.is_prefix {
            lexeme.starts_with(&self.lexeme)
        } else {
            lexeme == self.lexeme
        }
    }

    pub fn allows(&self, weight: Weight) -> bool {
        self.weights == 0 || self.weights >> weight & 1 == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Or,
    And,
    /// The right operand is this many positions after the left.
    Follows(u16),
}

impl Operator {
    pub fn priority(self) -> u8 {
        match self {
            Operator::Or => 1,
            Operator::And => 2,
            Operator::Follows(_) => 3,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Node {
    Term(Term),
    Not(Box<Node>),
    Pair(Box<Node>, Operator, Box<Node>),
}

impl Node {
    /// The same query, matching a word of any weight.
    pub fn unweighted(&self) -> Node {
        let inner = |node: &Node| Box::new(node.unweighted());
        match self {
            Node::Term(term) => Node::Term(Term {
                weights: 0,
                ..term.clone()
            }),
            Node::Not(operand) => Node::Not(inner(operand)),
            Node::Pair(left, operator, right) => Node::Pair(inner(left), *operator, inner(right)),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Node::Term(_) => 1,
            Node::Not(inner) => 1 + inner.size(),
            Node::Pair(left, _, right) => 1 + left.size() + right.size(),
        }
    }

    /// The part that an index could search for, which has no negation.
    pub fn required(&self) -> Option<Node> {
        match self {
            Node::Term(_) => Some(self.clone()),
            Node::Not(_) => None,
            Node::Pair(left, operator, right) => match (left.required(), right.required()) {
                (Some(left), Some(right)) => Some(Node::Pair(left.into(), *operator, right.into())),
                (left, right) => left.or(right).filter(|_| *operator != Operator::Or),
            },
        }
    }

    /// Every term, from left to right.
    pub fn terms(&self) -> Vec<&Term> {
        let (mut terms, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            match node {
                Node::Term(term) => terms.push(term),
                Node::Not(inner) => pending.push(inner),
                Node::Pair(left, _, right) => pending.extend([&**right, left]),
            }
        }
        terms
    }

    fn write(&self, outer_priority: u8, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Node::Term(term) => {
                write_lexeme(&term.lexeme, f)?;
                let letters = (0..4)
                    .rev()
                    .filter(|weight| term.weights >> weight & 1 == 1)
                    .map(weight_letter);
                let marks: String = term
                    .is_prefix
                    .then_some('*')
                    .into_iter()
                    .chain(letters)
                    .collect();
                write!(f, "{}{marks}", if marks.is_empty() { "" } else { ":" })
            }
            Node::Not(inner) => f.write_str("!").and_then(|()| inner.write(u8::MAX, f)),
            Node::Pair(left, operator, right) => {
                let priority = operator.priority();
                f.write_str(if priority < outer_priority { "( " } else { "" })?;
                left.write(priority, f)?;
                match operator {
                    Operator::Or => f.write_str(" | "),
                    Operator::And => f.write_str(" & "),
                    Operator::Follows(1) => f.write_str(" <-> "),
                    Operator::Follows(distance) => write!(f, " <{distance}> "),
                }?;
                right.write(
                    priority + u8::from(matches!(operator, Operator::Follows(_))),
                    f,
                )?;
                f.write_str(if priority < outer_priority { " )" } else { "" })
            }
        }
    }
}

impl fmt::Display for TsQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_ref().map_or(Ok(()), |node| node.write(0, f))
    }
}

/// A query that is being built. Stop words drop out of it, but a phrase keeps their places.
#[derive(Default)]
pub(super) struct Draft {
    node: Option<Node>,
    size: usize,
    /// The positions that stop words take at either end.
    before: u16,
    after: u16,
}

impl Draft {
    pub fn new(node: Option<Node>) -> Draft {
        Draft {
            size: node.as_ref().map_or(0, Node::size),
            node,
            ..Draft::default()
        }
    }

    fn checked(self) -> Result<Draft> {
        if self.size > MAX_NODES {
            bail!(PROGRAM_LIMIT_EXCEEDED, "tsquery is too large");
        }
        Ok(self)
    }

    pub fn negated(self) -> Result<Draft> {
        Draft {
            node: self.node.map(|node| Node::Not(node.into())),
            size: self.size + 1,
            ..self
        }
        .checked()
    }

    pub fn join(self, operator: Operator, right: Draft) -> Result<Draft> {
        let size = self.size + right.size + 1;
        let Operator::Follows(distance) = operator else {
            return match (self.node, right.node) {
                (Some(left), Some(right)) => Draft {
                    node: Some(Node::Pair(left.into(), operator, right.into())),
                    size,
                    before: 0,
                    after: 0,
                }
                .checked(),
                (None, node @ Some(_)) => Ok(Draft { node, ..right }),
                (node, None) => Ok(Draft { node, ..self }),
            };
        };
        let gap = self
            .after
            .saturating_add(distance)
            .saturating_add(right.before);
        let (node, before, after) = match (self.node, right.node) {
            (Some(left), Some(node)) => (
                Some(Node::Pair(left.into(), Operator::Follows(gap), node.into())),
                self.before,
                right.after,
            ),
            (None, None) => (None, gap, gap),
            (None, node) => (node, gap, right.after),
            (node, None) => (node, self.before, gap),
        };
        Draft {
            node,
            size,
            before,
            after,
        }
        .checked()
    }

    pub fn finish(self) -> TsQuery {
        TsQuery(self.node)
    }
}

impl TsQuery {
    /// About the bytes of its text.
    pub(crate) fn size(&self) -> usize {
        let terms = self.0.iter().flat_map(Node::terms);
        terms.map(|term| term.lexeme.len() + 5).sum()
    }

    /// What it asks of an index of lexemes, and whether that is all that it asks.
    pub(crate) fn search(&self) -> (Search, bool) {
        (self.0.as_ref()).map_or((Search::any([]), true), Node::search)
    }
}

impl Node {
    fn search(&self) -> (Search, bool) {
        match self {
            Node::Term(term) if term.is_prefix => (Search::prefix(&term.lexeme), term.weights == 0),
            Node::Term(term) => (Search::term(term.lexeme.as_bytes()), term.weights == 0),
            Node::Not(_) => (Search::Everything, false),
            Node::Pair(left, operator, right) => {
                let (left, right) = (left.search(), right.search());
                let (tests, are_exact) = ([left.0, right.0], left.1 && right.1);
                match operator {
                    Operator::Or => (Search::any(tests), are_exact),
                    _ => (Search::all(tests), are_exact && *operator == Operator::And),
                }
            }
        }
    }
}
