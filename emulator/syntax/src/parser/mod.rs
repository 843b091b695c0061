//! Tokens to the syntax tree, by recursive descent. This file holds the cursor that every rule uses.
//!
//! Rules match *phrases*: tokens written with spaces between them, such as `"if not exists"`.

mod copy;
mod definition;
mod expression;
mod name;
mod plpgsql;
mod query;
mod session;
mod statement;
mod type_name;

use std::borrow::Cow;

use crate::ast::Sourced;
use crate::error::{Result, SyntaxError};
use crate::lexer::{Lexer, Token, TokenKind};
use crate::room;

/// The bound on a tree's height. Nesting costs more than a link in a chain such as `a || b || c`,
/// as it takes more stack here and in later stages.
const MAX_HEIGHT: usize = 3000;
const NESTING_COST: usize = 10;
/// A token comes to over 100 bytes in the tree, and a file is parsed under no limit on memory.
const MOST_TOKENS: usize = 8_000_000;
/// How many tokens get their room unasked.
const FIRST_TOKENS: usize = 1 << 14;

pub struct Parser<'a> {
    source: &'a str,
    /// The last one is always `End`.
    tokens: Vec<Token<'a>>,
    /// For each `(`, the index of its `)`, or else of `End`.
    closers: Vec<u32>,
    index: usize,
    /// Why the tokens end early. As in Postgres, it is reported only if parsing gets that far.
    lexical_error: Option<SyntaxError>,
    depth: usize,
    height: usize,
    select_into: query::SelectInto,
    /// A byte offset and the number of its line, from which later lines are counted.
    line_mark: (usize, u32),
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut lexer = Lexer::new(source);
        let mut tokens = Vec::with_capacity(FIRST_TOKENS.min(source.len() / 8 + 4));
        let lexical_error = loop {
            match lexer.next_token() {
                Ok(token) if token.kind == TokenKind::End => break None,
                Ok(token) if tokens.len() == MOST_TOKENS => {
                    tokens = Vec::new();
                    let message = format!("SQL text has more than {MOST_TOKENS} tokens");
                    let error = SyntaxError::new(message, token.start).with_code("54000");
                    break Some(error.with_hint("Send it as several statements, or use COPY."));
                }
                Ok(token) => {
                    if tokens.len() == tokens.capacity()
                        && let Err(error) = room::require(source, size_of_val(&tokens[..]))
                    {
                        tokens = Vec::new();
                        break Some(error);
                    }
                    tokens.push(token);
                }
                Err(error) => break Some(error),
            }
        };
        Self {
            lexical_error,
            ..Self::over(source, tokens, source.len() as u32)
        }
    }

    fn over(source: &'a str, mut tokens: Vec<Token<'a>>, end: u32) -> Self {
        let mut closers = vec![tokens.len() as u32; tokens.len() + 1];
        let mut open = Vec::new();
        for (index, token) in tokens
            .iter()
            .enumerate()
            .filter(|(_, token)| token.kind == TokenKind::Symbol)
        {
            if token.is("(") {
                open.push(index);
            } else if token.is(")")
                && let Some(opener) = open.pop()
            {
                closers[opener] = index as u32;
            }
        }
        tokens.push(Token {
            kind: TokenKind::End,
            text: Cow::Borrowed(""),
            start: end,
            end,
        });
        Self {
            source,
            tokens,
            closers,
            index: 0,
            lexical_error: None,
            depth: 0,
            height: 0,
            select_into: query::SelectInto::Refused,
            line_mark: (0, 1),
        }
    }

    /// Applies a rule that must use up the text.
    pub fn whole<T>(mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let node = rule(&mut self)?;
        if self.at_end() && self.lexical_error.is_none() {
            Ok(node)
        } else {
            Err(self.unexpected())
        }
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.index]
    }

    fn peek_at(&self, ahead: usize) -> &Token<'a> {
        &self.tokens[(self.index + ahead).min(self.tokens.len() - 1)]
    }

    /// How far ahead the token lies that follows the parenthesis opened `ahead` tokens from here.
    fn past_parentheses(&self, ahead: usize) -> usize {
        self.closers[(self.index + ahead).min(self.closers.len() - 1)] as usize + 1 - self.index
    }

    fn position(&self) -> u32 {
        self.peek().start
    }

    fn previous_end(&self) -> u32 {
        self.index
            .checked_sub(1)
            .map_or(0, |previous| self.tokens[previous].end)
    }

    fn at_end(&self) -> bool {
        self.peek().kind == TokenKind::End
    }

    fn at_statement_end(&self) -> bool {
        self.at_end() || self.at(";")
    }

    fn skip(&mut self, count: usize) {
        self.index = (self.index + count).min(self.tokens.len() - 1);
    }

    /// Consumes the next token and gives its value.
    fn take(&mut self) -> String {
        let text = String::from(self.peek().text.as_ref());
        self.skip(1);
        text
    }

    fn take_if(&mut self, wanted: bool) -> Result<String> {
        if wanted {
            Ok(self.take())
        } else {
            Err(self.unexpected())
        }
    }

    /// The number of tokens in the phrase if it comes next, or else how many of them do.
    fn match_phrase(&self, phrase: &str) -> std::result::Result<usize, usize> {
        let mut rest = phrase.as_bytes();
        let mut matched = 0;
        loop {
            let word = self.tokens[self.index + matched].syntax().as_bytes();
            // Most tries end here, which saves a call to compare the rest.
            if word.first() != rest.first() {
                return Err(matched);
            }
            match rest.strip_prefix(word) {
                Some([]) => return Ok(matched + 1),
                Some([b' ', after @ ..]) => rest = after,
                _ => return Err(matched),
            }
            matched += 1;
        }
    }

    fn at(&self, phrase: &str) -> bool {
        self.match_phrase(phrase).is_ok()
    }

    fn at_any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.at(phrase))
    }

    fn eat(&mut self, phrase: &str) -> bool {
        self.match_phrase(phrase)
            .map(|length| self.index += length)
            .is_ok()
    }

    fn eat_any(&mut self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.eat(phrase))
    }

    fn expect(&mut self, phrase: &str) -> Result<()> {
        self.expect_choice(&[(phrase, ())])
    }

    fn expect_any(&mut self, phrases: &[&str]) -> Result<()> {
        if self.eat_any(phrases) {
            Ok(())
        } else {
            Err(self.unexpected_among(phrases.iter().copied()))
        }
    }

    /// Consumes the first of the phrases that comes next, and gives the value paired with it.
    fn choice<T: Clone>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices
            .iter()
            .find(|(phrase, _)| self.eat(phrase))
            .map(|(_, value)| value.clone())
    }

    fn expect_choice<T: Clone>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        self.choice(choices)
            .ok_or_else(|| self.unexpected_among(choices.iter().map(|(phrase, _)| *phrase)))
    }

    /// Applies the rule if the phrase comes first.
    fn after<T>(
        &mut self,
        phrase: &str,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if self.eat(phrase) {
            rule(self).map(Some)
        } else {
            Ok(None)
        }
    }

    fn separated<T>(
        &mut self,
        separator: &str,
        mut rule: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![rule(self)?];
        while self.eat(separator) {
            room::require(self.source, 0)?;
            items.push(rule(self)?);
        }
        Ok(items)
    }

    /// `a, b, c`
    fn list<T>(&mut self, rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.separated(",", rule)
    }

    /// `[phrase a, b, c]`
    fn list_after<T>(
        &mut self,
        phrase: &str,
        rule: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if self.eat(phrase) {
            self.list(rule)
        } else {
            Ok(Vec::new())
        }
    }

    fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect("(")?;
        let node = rule(self)?;
        self.expect(")")?;
        Ok(node)
    }

    /// `(a, b, c)`
    fn tuple<T>(&mut self, rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.parenthesized(|p| p.list(rule))
    }

    /// `(a, b, c)` or `()`
    fn tuple_or_empty<T>(&mut self, rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.eat("( )") {
            Ok(Vec::new())
        } else {
            self.tuple(rule)
        }
    }

    /// `[(a, b, c)]`
    fn optional_tuple<T>(&mut self, rule: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.at("(") {
            self.tuple(rule)
        } else {
            Ok(Vec::new())
        }
    }

    fn skip_parentheses(&mut self) -> Result<()> {
        self.parenthesized(|p| {
            p.index = p.closers[p.index - 1] as usize;
            Ok(())
        })
    }

    fn skip_statement(&mut self) {
        while !self.at_statement_end() {
            self.skip(1);
        }
    }

    /// The text from `start` to the end of the last token consumed.
    fn text_since(&self, start: u32) -> &'a str {
        &self.source[start as usize..self.previous_end().max(start) as usize]
    }

    fn sourced<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<Sourced<T>> {
        let start = self.position();
        let node = rule(self)?;
        Ok(Sourced {
            node,
            text: self.text_since(start).to_owned(),
        })
    }

    /// Wraps every rule that can reach itself.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += NESTING_COST;
        let outer_height = std::mem::replace(&mut self.height, self.depth);
        self.link()?;
        let node = rule(self);
        self.depth -= NESTING_COST;
        self.height = self.height.max(outer_height);
        node
    }

    /// Counts a node that a loop puts on top of what it has parsed so far.
    fn link(&mut self) -> Result<()> {
        self.height += 1;
        if self.height > MAX_HEIGHT {
            return Err(self.error("stack depth limit exceeded").with_code("54001"));
        }
        room::require(self.source, 0)
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(message, self.position())
    }

    fn unexpected(&self) -> SyntaxError {
        self.error_near("syntax error")
    }

    /// A syntax error at the first token that fits none of the phrases.
    fn unexpected_among<'p>(&mut self, phrases: impl Iterator<Item = &'p str>) -> SyntaxError {
        self.index += phrases
            .filter_map(|phrase| self.match_phrase(phrase).err())
            .max()
            .unwrap_or(0);
        self.unexpected()
    }

    fn error_near(&self, problem: &str) -> SyntaxError {
        let token = self.peek();
        match &self.lexical_error {
            Some(error) if self.at_end() => error.clone(),
            _ => SyntaxError::near(
                problem,
                &self.source[token.start as usize..token.end as usize],
                token.start,
            ),
        }
    }
}
