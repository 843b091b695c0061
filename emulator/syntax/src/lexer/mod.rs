//! Text to tokens.

mod number;
mod quoted;

use std::borrow::Cow;

use crate::error::{Result, SyntaxError};
use crate::keywords::{WordClass, classify};

const MAX_NAME_BYTES: usize = 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword or an unquoted name.
    Word(WordClass),
    QuotedName,
    String,
    BitString,
    Integer(i64),
    Numeric,
    Parameter(u32),
    Operator,
    /// Punctuation, or a character that the grammar has no use for.
    Symbol,
    End,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// The value: a word in lower case, a string without its quotes and escapes.
    pub text: Cow<'a, str>,
    pub start: u32,
    pub end: u32,
}

impl Token<'_> {
    /// The text of a word, operator or symbol, and nothing for a constant or a quoted name.
    pub fn syntax(&self) -> &str {
        match self.kind {
            TokenKind::Word(_) | TokenKind::Operator | TokenKind::Symbol => &self.text,
            _ => "",
        }
    }

    pub fn is(&self, syntax: &str) -> bool {
        self.syntax() == syntax
    }

    /// Any word, or a quoted name.
    pub fn is_label(&self) -> bool {
        matches!(self.kind, TokenKind::Word(_) | TokenKind::QuotedName)
    }

    /// Whether it can name a column or a table.
    pub fn is_name(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Word(WordClass::Unreserved | WordClass::ColumnName) | TokenKind::QuotedName
        )
    }

    /// Whether it can name a function, a type or a parameter.
    pub fn is_function_name(&self) -> bool {
        matches!(
            self.kind,
            TokenKind::Word(WordClass::Unreserved | WordClass::FunctionName)
                | TokenKind::QuotedName
        )
    }
}

pub struct Lexer<'a> {
    source: &'a str,
    start: usize,
    offset: usize,
}

type Scanned<'a> = (TokenKind, Cow<'a, str>);

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str) -> Self {
        Self {
            source,
            start: 0,
            offset: 0,
        }
    }

    pub fn seek(&mut self, offset: usize) {
        self.offset = offset;
    }

    /// Where the last token began, even if it was faulty.
    pub fn token_start(&self) -> usize {
        self.start
    }

    pub fn next_token(&mut self) -> Result<Token<'a>> {
        self.skip_space()?;
        self.start = self.offset;
        let (kind, text) = self.scan()?;
        Ok(Token {
            kind,
            text,
            start: self.start as u32,
            end: self.offset as u32,
        })
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.offset..]
    }

    fn lexeme(&self) -> &'a str {
        &self.source[self.start..self.offset]
    }

    fn skip_while(&mut self, accept: impl Fn(u8) -> bool) {
        let bytes = self.source.as_bytes();
        while self.offset < bytes.len() && accept(bytes[self.offset]) {
            self.offset += 1;
        }
    }

    fn error(&self, problem: &str) -> SyntaxError {
        SyntaxError::near(problem, self.lexeme(), self.start as u32)
    }

    fn unterminated(&mut self, what: &str) -> SyntaxError {
        self.offset = self.source.len();
        self.error(&format!("unterminated {what}"))
    }

    fn skip_space(&mut self) -> Result<()> {
        loop {
            self.skip_while(is_space);
            match self.rest() {
                [b'-', b'-', ..] => self.skip_while(|b| b != b'\n' && b != b'\r'),
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<()> {
        self.start = self.offset;
        let mut depth = 0_usize;
        loop {
            match self.rest() {
                [b'/', b'*', ..] => depth += 1,
                [b'*', b'/', ..] => depth -= 1,
                [] => return Err(self.unterminated("/* comment")),
                _ => {
                    self.offset += 1;
                    continue;
                }
            }
            self.offset += 2;
            if depth == 0 {
                return Ok(());
            }
        }
    }

    fn scan(&mut self) -> Result<Scanned<'a>> {
        match self.rest() {
            [] => Ok((TokenKind::End, Cow::Borrowed(""))),
            [b'\'', ..] => self.plain_string(0),
            [b'n' | b'N', b'\'', ..] => self.plain_string(1),
            [b'e' | b'E', b'\'', ..] => self.escape_string(),
            [prefix @ (b'b' | b'B' | b'x' | b'X'), b'\'', ..] => self.bit_string(*prefix),
            [b'u' | b'U', b'&', quote @ (b'\'' | b'"'), ..] => self.unicode_quoted(*quote),
            [b'"', ..] => Ok((TokenKind::QuotedName, truncate_name(self.quoted_name()?))),
            [b'$', b'0'..=b'9', ..] => self.parameter(),
            [b'$', ..] => self.dollar_string(),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [b':', b':' | b'=', ..] | [b'.', b'.', ..] => Ok(self.symbol(2)),
            [first, ..] if starts_name(*first) => Ok(self.word()),
            [first, ..] if is_operator(*first) => self.operator(),
            _ => Ok(self.symbol(1)),
        }
    }

    fn symbol(&mut self, length: usize) -> Scanned<'a> {
        self.offset += length;
        (TokenKind::Symbol, Cow::Borrowed(self.lexeme()))
    }

    fn word(&mut self) -> Scanned<'a> {
        self.skip_while(continues_name);
        let written = self.lexeme();
        let word = if written.bytes().any(|b| b.is_ascii_uppercase()) {
            Cow::Owned(written.to_ascii_lowercase())
        } else {
            Cow::Borrowed(written)
        };
        (TokenKind::Word(classify(&word)), truncate_name(word))
    }

    fn operator(&mut self) -> Result<Scanned<'a>> {
        self.offset += 1;
        while let rest @ [next, ..] = self.rest()
            && is_operator(*next)
            && !matches!(rest, [b'-', b'-', ..] | [b'/', b'*', ..])
        {
            self.offset += 1;
        }
        if self.lexeme().len() > MAX_NAME_BYTES {
            return Err(self.error("operator too long"));
        }
        // `a=-1` is `a = -1`: only an operator with a character foreign to SQL may end in a sign.
        if !self
            .lexeme()
            .contains(['~', '!', '@', '#', '^', '&', '|', '`', '?', '%'])
        {
            self.offset = self.start + self.lexeme().trim_end_matches(['+', '-']).len().max(1);
        }
        Ok(match self.lexeme() {
            "=>" => (TokenKind::Symbol, Cow::Borrowed("=>")),
            "!=" => (TokenKind::Operator, Cow::Borrowed("<>")),
            operator => (TokenKind::Operator, Cow::Borrowed(operator)),
        })
    }
}

fn truncate_name(name: Cow<'_, str>) -> Cow<'_, str> {
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    Cow::Owned(name[..name.floor_char_boundary(MAX_NAME_BYTES)].to_owned())
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn starts_name(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80..)
}

fn continues_name(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.. | b'0'..=b'9' | b'$')
}

fn is_operator(byte: u8) -> bool {
    b"+-*/<>=~!@#%^&|`?".contains(&byte)
}
