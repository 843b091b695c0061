//! Strings and quoted names.

use std::borrow::Cow;

use super::{Lexer, Scanned, TokenKind, continues_name, is_space, truncate_name};
use crate::error::{Result, SyntaxError};

impl<'a> Lexer<'a> {
    pub(super) fn plain_string(&mut self, prefix: usize) -> Result<Scanned<'a>> {
        self.offset += prefix;
        Ok((TokenKind::String, self.string_parts("quoted string")?))
    }

    pub(super) fn bit_string(&mut self, prefix: u8) -> Result<Scanned<'a>> {
        self.offset += 1;
        let base = char::from(prefix.to_ascii_lowercase());
        let digits = self.string_parts(if base == 'b' {
            "bit string literal"
        } else {
            "hexadecimal string literal"
        })?;
        Ok((TokenKind::BitString, Cow::Owned(format!("{base}{digits}"))))
    }

    pub(super) fn quoted_name(&mut self) -> Result<Cow<'a, str>> {
        let name = self.delimited('"', "quoted identifier")?;
        if name.is_empty() {
            return Err(self.error("zero-length delimited identifier"));
        }
        Ok(name)
    }

    fn string_parts(&mut self, what: &str) -> Result<Cow<'a, str>> {
        let mut text = self.delimited('\'', what)?;
        while self.reach_continuation() {
            text += self.delimited('\'', what)?;
        }
        Ok(text)
    }

    /// Reads from an opening quote to its closing one. A doubled quote stands for itself.
    fn delimited(&mut self, quote: char, what: &str) -> Result<Cow<'a, str>> {
        let mut text = Cow::Borrowed("");
        loop {
            let rest = &self.source[self.offset + 1..];
            let Some(length) = rest.find(quote) else {
                return Err(self.unterminated(what));
            };
            self.offset += length + 2;
            text += &rest[..length];
            if !rest[length + 1..].starts_with(quote) {
                return Ok(text);
            }
            text.to_mut().push(quote);
        }
    }

    /// Moves to the next quote if only space with a line break lies before it: SQL joins such strings.
    fn reach_continuation(&mut self) -> bool {
        let closed_at = self.offset;
        let mut line_break = false;
        loop {
            match self.rest() {
                [b'\'', ..] if line_break => return true,
                [b'-', b'-', ..] => self.skip_while(|b| b != b'\n' && b != b'\r'),
                [space, ..] if is_space(*space) => {
                    line_break |= matches!(space, b'\n' | b'\r');
                    self.offset += 1;
                }
                _ => {
                    self.offset = closed_at;
                    return false;
                }
            }
        }
    }

    pub(super) fn dollar_string(&mut self) -> Result<Scanned<'a>> {
        self.offset += 1;
        self.skip_while(|b| b != b'$' && continues_name(b));
        if !matches!(self.rest(), [b'$', ..]) {
            self.offset = self.start;
            return Ok(self.symbol(1));
        }
        self.offset += 1;
        let (tag, rest) = (self.lexeme(), &self.source[self.offset..]);
        let Some(length) = rest.find(tag) else {
            return Err(self.unterminated("dollar-quoted string"));
        };
        self.offset += length + tag.len();
        Ok((TokenKind::String, Cow::Borrowed(&rest[..length])))
    }

    pub(super) fn escape_string(&mut self) -> Result<Scanned<'a>> {
        self.offset += 2;
        let mut bytes = Vec::new();
        loop {
            match self.rest() {
                [] | [b'\\'] => return Err(self.unterminated("quoted string")),
                [b'\'', b'\'', ..] => {
                    bytes.push(b'\'');
                    self.offset += 2;
                }
                [b'\'', ..] => {
                    self.offset += 1;
                    if !self.reach_continuation() {
                        break;
                    }
                    self.offset += 1;
                }
                [b'\\', b'u' | b'U', ..] => {
                    let position = self.offset as u32;
                    let character = combine_surrogates(position, || self.code_point())?;
                    bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
                }
                [b'\\', escaped, ..] => bytes.push(self.escaped_byte(*escaped)),
                [byte, ..] => {
                    bytes.push(*byte);
                    self.offset += 1;
                }
            }
        }
        let invalid = match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => return Ok((TokenKind::String, Cow::Owned(text))),
            Ok(_) => 0,
            Err(error) => error.as_bytes()[error.utf8_error().valid_up_to()],
        };
        let message = format!("invalid byte sequence for encoding \"UTF8\": 0x{invalid:02x}");
        Err(SyntaxError::new(message, self.start as u32).with_code("22021"))
    }

    fn escaped_byte(&mut self, escaped: u8) -> u8 {
        self.offset += 1;
        if let Some(value) = self.digits(8, 1, 3) {
            return value as u8;
        }
        self.offset += 1;
        match escaped {
            b'b' => 8,
            b'f' => 12,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'v' => 11,
            b'x' => self.digits(16, 1, 2).map_or(b'x', |value| value as u8),
            other => other,
        }
    }

    /// `\uXXXX` or `\UXXXXXXXX`
    fn code_point(&mut self) -> Option<u32> {
        let length = match self.rest() {
            [b'\\', b'u', ..] => 4,
            [b'\\', b'U', ..] => 8,
            _ => return None,
        };
        self.offset += 2;
        self.digits(16, length, length)
    }

    fn digits(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let digits = self
            .rest()
            .iter()
            .take(most)
            .map_while(|b| char::from(*b).to_digit(radix));
        let (count, value) = digits.fold((0, 0), |(count, value), digit| {
            (count + 1, value * radix + digit)
        });
        (count >= least).then(|| {
            self.offset += count;
            value
        })
    }

    /// `U&'...'` or `U&"..."`, with an optional `UESCAPE 'c'`.
    pub(super) fn unicode_quoted(&mut self, quote: u8) -> Result<Scanned<'a>> {
        self.offset += 2;
        let written = if quote == b'"' {
            self.quoted_name()?
        } else {
            self.string_parts("quoted string")?
        };
        let escape = self.unicode_escape_character()?;
        let mut inner = Lexer::new(&written);
        let mut text = String::new();
        while let Some(next) = written[inner.offset..].chars().next() {
            if next != char::from(escape) {
                text.push(next);
                inner.offset += next.len_utf8();
            } else if inner.rest().starts_with(&[escape, escape]) {
                text.push(next);
                inner.offset += 2;
            } else {
                let position = (self.start + 3 + inner.offset) as u32;
                text.push(combine_surrogates(position, || {
                    inner.standard_code_point(escape)
                })?);
            }
        }
        Ok(match quote {
            b'"' => (TokenKind::QuotedName, truncate_name(Cow::Owned(text))),
            _ => (TokenKind::String, Cow::Owned(text)),
        })
    }

    /// `\XXXX` or `\+XXXXXX`
    fn standard_code_point(&mut self, escape: u8) -> Option<u32> {
        let (marker, length) = match self.rest().strip_prefix(&[escape])? {
            [b'+', ..] => (2, 6),
            _ => (1, 4),
        };
        self.offset += marker;
        self.digits(16, length, length)
    }

    fn unicode_escape_character(&mut self) -> Result<u8> {
        let mut ahead = Lexer::new(self.source);
        ahead.seek(self.offset);
        ahead.skip_space()?;
        ahead.start = ahead.offset;
        if ahead.word().1 != "uescape" {
            return Ok(b'\\');
        }
        ahead.skip_space()?;
        match ahead.rest() {
            [b'\'', escape, b'\'', ..]
                if !escape.is_ascii_hexdigit()
                    && !is_space(*escape)
                    && !b"+'\"".contains(escape) =>
            {
                self.offset = ahead.offset + 3;
                Ok(*escape)
            }
            _ => Err(SyntaxError::new(
                "invalid Unicode escape character",
                ahead.offset as u32,
            )),
        }
    }
}

/// Reads one escaped character, which may be written as a UTF-16 surrogate pair.
fn combine_surrogates(position: u32, mut next: impl FnMut() -> Option<u32>) -> Result<char> {
    let unpaired = || SyntaxError::new("invalid Unicode surrogate pair", position);
    let code = match next() {
        None => return Err(SyntaxError::new("invalid Unicode escape", position).with_code("22025")),
        Some(high @ 0xD800..0xDC00) => match next() {
            Some(low @ 0xDC00..0xE000) => 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00),
            _ => return Err(unpaired()),
        },
        Some(0xDC00..0xE000) => return Err(unpaired()),
        Some(code) => code,
    };
    char::from_u32(code)
        .filter(|c| *c != '\0')
        .ok_or_else(|| SyntaxError::new("invalid Unicode escape value", position))
}
