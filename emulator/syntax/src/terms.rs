//! Finding the terms that a condition's `AND`s join.

use std::ops::Range;

use crate::lexer::{Lexer, Token, TokenKind};

/// Words that end one condition, or come before the next, at the same depth of parentheses.
const BOUNDARIES: &str = ", or select from where on join inner cross full natural left right \
    group having window order limit offset fetch for union intersect except as";

/// Where each term of an `AND` lies, in subqueries too, in order. With `true` in the place of one,
/// the condition holds for no fewer rows. Terms under `NOT` or in a `CASE` are left out, as that
/// may not be so of them.
pub fn and_terms(condition: &str) -> Vec<Range<usize>> {
    let mut lexer = Lexer::new(condition);
    let next = || lexer.next_token().ok();
    let tokens = std::iter::from_fn(next).take_while(|it| it.kind != TokenKind::End);
    let mut terms = Vec::new();
    collect(&tokens.collect::<Vec<_>>(), &mut terms);
    terms.sort_by_key(|term| term.start);
    terms
}

/// For tokens whose brackets match.
fn collect(tokens: &[Token], terms: &mut Vec<Range<usize>>) {
    let word = |at: usize| tokens.get(at).map_or("", Token::syntax);
    let (mut chain, mut start, mut at) = (Vec::new(), 0, 0);
    let (mut is_between, mut is_negated) = (false, false);
    while at <= tokens.len() {
        let before = word(at.wrapping_sub(1));
        let is_boundary = match word(at) {
            _ if at == tokens.len() => true,
            _ if before == "." => false,
            "from" => before != "distinct",
            "left" | "right" => word(at + 1) != "(",
            other => BOUNDARIES.split_whitespace().any(|it| it == other),
        };
        match word(at) {
            "(" | "[" | "case" => {
                let end = closing(tokens, at);
                if word(at) == "(" && !is_negated {
                    collect(&tokens[at + 1..end], terms);
                }
                at = end.min(tokens.len() - 1);
            }
            "not" => is_negated = true,
            "between" => is_between = true,
            "and" if is_between => is_between = false,
            joint if joint == "and" || is_boundary => {
                if start < at {
                    chain.push(tokens[start].start as usize..tokens[at - 1].end as usize);
                }
                (start, is_negated) = (at + 1, false);
            }
            _ => {}
        }
        if is_boundary {
            let ended = std::mem::take(&mut chain);
            terms.extend(Some(ended).filter(|it| it.len() > 1).into_iter().flatten());
        }
        at += 1;
    }
}

/// The token that closes the one at `open`.
fn closing(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let closes = |at: &usize| {
        match tokens[*at].syntax() {
            "(" | "[" | "case" => depth += 1,
            ")" | "]" | "end" => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    (open..tokens.len()).find(closes).unwrap_or(tokens.len())
}
