//! Reads queries: with operators, as plain words, or as a search box takes them.

use super::document::{MAX_POSITION, read_lexeme, weight_of};
use super::language::Language;
use super::query::{Draft, Node, Operator, Term, TsQuery};
use crate::{Error, Result, error};

const MAX_NESTING: usize = 100;
const OPERATOR_CHARACTERS: &str = "!&|()<";

/// The lexemes of `model`'s text, each with its marks, joined by `operator`.
pub(super) fn words(language: &Language, model: &Term, operator: Operator) -> Result<Draft> {
    let mut lexemes = language.lexemes(&model.lexeme);
    lexemes.truncate(
        lexemes
            .iter()
            .rposition(Option::is_some)
            .map_or(0, |last| last + 1),
    );
    let term = |lexeme| Node::Term(Term { lexeme, ..*model });
    let mut drafts = lexemes
        .into_iter()
        .skip_while(Option::is_none)
        .map(|lexeme| Draft::new(lexeme.map(term)));
    let first = drafts.next().unwrap_or_default();
    drafts.try_fold(first, |all, next| all.join(operator, next))
}

pub(super) fn unmarked(text: &str) -> Term {
    Term {
        lexeme: text.to_owned(),
        ..Term::default()
    }
}

pub(super) fn distance(value: Option<i64>) -> Result<Operator> {
    let most = MAX_POSITION as i64 + 1;
    match value.filter(|value| (0..=most).contains(value)) {
        Some(value) => Ok(Operator::Follows(value as u16)),
        None => Err(error!(
            INVALID_PARAMETER_VALUE,
            "distance in phrase operator must be an integer value between zero and {most} inclusive"
        )),
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    /// Without one, operands are lexemes as they stand.
    language: Option<&'a Language>,
}

impl Parser<'_> {
    fn invalid(&self) -> Error {
        error!(SYNTAX_ERROR, "syntax error in tsquery: \"{}\"", self.text)
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest
            .strip_prefix(symbol)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Reads an operator, if one comes next that binds at least as tightly as `priority`.
    fn operator(&mut self, priority: u8) -> Result<Option<Operator>> {
        let start = self.rest;
        let operator = if self.eat('|') {
            Operator::Or
        } else if self.eat('&') {
            Operator::And
        } else if self.eat('<') {
            let (inner, rest) = self.rest.split_once('>').ok_or_else(|| self.invalid())?;
            self.rest = rest;
            match inner {
                "-" => Operator::Follows(1),
                _ if inner.is_empty() || inner.contains(|c: char| !c.is_ascii_digit()) => {
                    return Err(self.invalid());
                }
                _ => distance(inner.parse().ok())?,
            }
        } else {
            return Ok(None);
        };
        if operator.priority() < priority {
            self.rest = start;
        }
        Ok((operator.priority() >= priority).then_some(operator))
    }

    fn expression(&mut self, priority: u8, depth: usize) -> Result<Draft> {
        let mut left = self.operand(depth)?;
        while let Some(operator) = self.operator(priority)? {
            left = left.join(operator, self.expression(operator.priority() + 1, depth)?)?;
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Draft> {
        if depth > MAX_NESTING {
            return Err(Error::too_deep());
        }
        if self.eat('!') {
            return self.operand(depth + 1)?.negated();
        }
        if self.eat('(') {
            let inner = self.expression(0, depth + 1)?;
            return if self.eat(')') {
                Ok(inner)
            } else {
                Err(self.invalid())
            };
        }
        if self.rest.is_empty() {
            return Err(error!(
                SYNTAX_ERROR,
                "no operand in tsquery: \"{}\"", self.text
            ));
        }
        let misplaced = self.rest.starts_with([':', '&', '|', ')', '<']);
        let lexeme = read_lexeme(&mut self.rest, ":!&|()<")
            .filter(|_| !misplaced)
            .ok_or_else(|| self.invalid())?;
        let mut term = Term {
            lexeme,
            ..Term::default()
        };
        if let Some(marked) = self.rest.strip_prefix(':') {
            self.rest = marked.trim_start_matches(|c| c == '*' || weight_of(c).is_some());
            let marks = &marked[..marked.len() - self.rest.len()];
            term.is_prefix = marks.contains('*');
            term.weights = marks
                .chars()
                .filter_map(weight_of)
                .fold(0, |all, weight| all | 1 << weight);
        }
        match self.language {
            Some(language) => words(language, &term, Operator::Follows(1)),
            None => Ok(Draft::new(Some(Node::Term(term)))),
        }
    }
}

impl TsQuery {
    pub(crate) fn parse(text: &str) -> Result<TsQuery> {
        TsQuery::with_operators(text, None)
    }

    /// Reads `fat & !(rat:* | cat)`.
    pub(super) fn with_operators(text: &str, language: Option<&Language>) -> Result<TsQuery> {
        if text.trim().is_empty() {
            return Ok(TsQuery::default());
        }
        let mut parser = Parser {
            text,
            rest: text,
            language,
        };
        let query = parser.expression(0, 0)?;
        if parser.rest.trim().is_empty() {
            Ok(query.finish())
        } else {
            Err(parser.invalid())
        }
    }

    /// Reads `"fat rat" or cat -dog`. No text is an error.
    pub(super) fn from_search_box(text: &str, language: &Language) -> Result<TsQuery> {
        let is_separator = |c: char| c.is_whitespace() || OPERATOR_CHARACTERS.contains(c);
        let (mut any, mut all) = (Draft::default(), Draft::default());
        let (mut rest, mut after_operand, mut negations) = (text, false, 0);
        loop {
            rest = rest.trim_start_matches(is_separator);
            let after_or = rest
                .get(..2)
                .filter(|word| after_operand && word.eq_ignore_ascii_case("or"))
                .map(|_| &rest[2..]);
            let ends_word = |after: &&str| {
                after.starts_with(|c: char| !c.is_alphanumeric() && c != '-' && c != '_')
            };
            if let Some(after) = after_or
                .filter(ends_word)
                .filter(|after| after.chars().skip(1).any(|c| !c.is_whitespace()))
            {
                any = any.join(Operator::Or, std::mem::take(&mut all))?;
                (rest, after_operand) = (after, false);
                continue;
            }
            let operand;
            (operand, rest) = match rest.chars().next() {
                None => return Ok(any.join(Operator::Or, all)?.finish()),
                Some('-') => {
                    (rest, after_operand, negations) = (&rest[1..], false, negations + 1);
                    continue;
                }
                Some('"') => rest[1..].split_once('"').unwrap_or((&rest[1..], "")),
                Some(first) => {
                    let mut later = rest.char_indices().skip(1);
                    let end = later
                        .find(|(_, c)| is_separator(*c) || matches!(c, '"' | ':'))
                        .map_or(rest.len(), |(at, _)| at);
                    rest.split_at(end.max(first.len_utf8()))
                }
            };
            let phrase = words(language, &unmarked(operand), Operator::Follows(1))?;
            all = all.join(
                Operator::And,
                (0..negations).try_fold(phrase, |phrase, _| phrase.negated())?,
            )?;
            (after_operand, negations) = (true, 0);
        }
    }
}
