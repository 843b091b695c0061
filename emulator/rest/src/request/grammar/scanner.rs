//! A position in a text, which remembers what was expected at the furthest failure.

use crate::error::{RestError, Result};

/// How deep embedded resources and logic trees may nest.
const DEEPEST: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Token(&'static str),
    Described(&'static str),
}

const END: Expected = Expected::Described("end of input");

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    failed_at: usize,
    /// The byte at which the first token tried at `failed_at` stopped matching.
    culprit: usize,
    expected: Vec<Expected>,
    /// Only a text that has failed is read again for what was expected.
    is_noting: bool,
}

/// Runs a grammar on `text`, and words a failure as PostgREST does, quoting `shown`.
pub fn parse<'a, T>(
    what: &str,
    shown: &str,
    text: &'a str,
    mut grammar: impl FnMut(&mut Scanner<'a>) -> Option<T>,
) -> Result<T> {
    let start = |is_noting| Scanner {
        text,
        at: 0,
        depth: 0,
        failed_at: 0,
        culprit: 0,
        expected: Vec::new(),
        is_noting,
    };
    if let Some(found) = grammar(&mut start(false)) {
        return Ok(found);
    }
    let mut scanner = start(true);
    grammar(&mut scanner).ok_or_else(|| {
        let before = &text[..scanner.failed_at];
        let line = before.split('\n').count();
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        RestError::Syntax {
            message: format!("\"failed to parse {what} ({shown})\" (line {line}, column {column})"),
            details: scanner.details(),
        }
    })
}

impl<'a> Scanner<'a> {
    fn details(&self) -> String {
        let is_first = |(at, one): &(usize, &Expected)| !self.expected[..*at].contains(one);
        let mut names: Vec<_> = (self.expected.iter().enumerate().filter(is_first))
            .map(|(_, expected)| match expected {
                Expected::Token(token) => format!("{token:?}"),
                Expected::Described(description) => (*description).into(),
            })
            .collect();
        let last = names.pop().unwrap_or_default();
        let list = if names.is_empty() {
            last
        } else {
            format!("{} or {last}", names.join(", "))
        };
        match self.text[self.text.floor_char_boundary(self.culprit)..]
            .chars()
            .next()
        {
            Some(found) if self.expected.contains(&END) => {
                format!("unexpected {found:?} expecting {list}")
            }
            Some(found) => format!("unexpected {:?} expecting {list}", found.to_string()),
            None => format!("unexpected end of input expecting {list}"),
        }
    }

    fn note(&mut self, expected: Expected, matched: usize) {
        if !self.is_noting {
            return;
        }
        if self.at > self.failed_at {
            self.failed_at = self.at;
            self.expected.clear();
        }
        if self.at == self.failed_at {
            if self.expected.is_empty() {
                self.culprit = self.at + matched;
            }
            self.expected.push(expected);
        }
    }

    /// Fails here, for want of what is described.
    pub fn expect<T>(&mut self, description: &'static str) -> Option<T> {
        self.note(Expected::Described(description), 0);
        None
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn advance(&mut self, bytes: usize) -> &'a str {
        self.at += bytes;
        &self.text[self.at - bytes..self.at]
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.advance(
            self.rest()
                .find(|c| !wanted(c))
                .unwrap_or(self.rest().len()),
        )
    }

    /// Whether `token` comes next. It is not taken.
    pub fn sees(&mut self, token: &'static str) -> bool {
        let matched = (self.text.as_bytes()[self.at..].iter())
            .zip(token.as_bytes())
            .take_while(|(a, b)| a == b)
            .count();
        if matched < token.len() {
            self.note(Expected::Token(token), matched);
        }
        matched == token.len()
    }

    pub fn token(&mut self, token: &'static str) -> Option<()> {
        self.sees(token).then(|| self.at += token.len())
    }

    /// Takes the first of the tokens that comes next, and gives its meaning.
    pub fn choice<T: Copy>(&mut self, choices: &[(&'static str, T)]) -> Option<T> {
        choices
            .iter()
            .find_map(|(token, meaning)| self.token(token).map(|()| *meaning))
    }

    /// Succeeds before one of the tokens, or at the end.
    pub fn ends_before(&mut self, tokens: &[&'static str]) -> Option<()> {
        if tokens.iter().any(|token| self.sees(token)) || self.rest().is_empty() {
            return Some(());
        }
        self.note(END, 0);
        None
    }

    pub fn skip_spaces(&mut self) {
        self.take_while(|c| c == ' ' || c == '\t');
    }

    pub fn spaced(&mut self, token: &'static str) -> Option<()> {
        self.skip_spaces();
        self.token(token).map(|()| self.skip_spaces())
    }

    pub fn dot(&mut self) -> Option<()> {
        self.described("delimiter (.)", |scanner| scanner.token("."))
    }

    /// Goes back to where it was if `grammar` fails.
    pub fn attempt<T>(&mut self, grammar: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        grammar(self).or_else(|| {
            self.at = start;
            None
        })
    }

    /// Where `grammar` fails at its very start, names it as a whole rather than by its tokens.
    pub fn described<T>(
        &mut self,
        description: &'static str,
        grammar: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let start = self.at;
        let known = if self.failed_at == start {
            self.expected.len()
        } else {
            0
        };
        let result = grammar(self);
        if self.is_noting && result.is_none() && self.failed_at == start {
            self.expected.truncate(known);
            self.expected.push(Expected::Described(description));
        }
        result
    }

    /// One item or more.
    pub fn separated<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Option<T>,
        separator: fn(&mut Self) -> Option<()>,
    ) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        while separator(self).is_some() {
            items.push(item(self)?);
        }
        Some(items)
    }

    pub fn nested<T>(&mut self, grammar: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == DEEPEST {
            return self.expect("at most 32 levels of nesting");
        }
        self.depth += 1;
        let result = grammar(self);
        self.depth -= 1;
        result
    }
}
