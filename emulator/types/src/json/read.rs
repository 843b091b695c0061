//! Reads JSON text, with Postgres's errors.

use std::borrow::Cow;

use super::{Jsonb, MAX_DEPTH};
use crate::memory;
use crate::{Error, Numeric, Result, error};

fn invalid(detail: impl Into<String>) -> Error {
    error!(
        INVALID_TEXT_REPRESENTATION,
        "invalid input syntax for type json"
    )
    .with_detail(detail)
}

fn invalid_token(token: &str) -> Error {
    invalid(format!("Token \"{token}\" is invalid."))
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// A place in JSON text.
pub(super) struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Reader {
            rest: text,
            depth: 0,
        }
    }

    fn peek(&mut self) -> Option<u8> {
        let spaces = self
            .rest
            .bytes()
            .take_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
            .count();
        self.rest = &self.rest[spaces..];
        self.rest.bytes().next()
    }

    fn eat(&mut self, expected: u8) -> bool {
        let found = self.peek() == Some(expected);
        self.take(usize::from(found));
        found
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// The error for the next token, which is not what the grammar wants.
    fn unexpected(&mut self, expected: &str) -> Error {
        let found = match self.peek() {
            None => return invalid("The input string ended unexpectedly."),
            Some(b'{' | b'}' | b'[' | b']' | b',' | b':') => Ok(self.take(1)),
            Some(_) => self.scalar(),
        };
        found.map_or_else(
            |error| error,
            |found| invalid(format!("Expected {expected}, but found \"{found}\".")),
        )
    }

    /// Reads a string, number or keyword, and gives it as written.
    fn scalar(&mut self) -> Result<&'a str> {
        match self.peek() {
            None | Some(b'{' | b'}' | b'[' | b']' | b',' | b':') => {
                Err(self.unexpected("JSON value"))
            }
            Some(b'"') => self.string(),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(_) => match self.take(
                self.rest
                    .bytes()
                    .take_while(|byte| is_word_byte(*byte))
                    .count()
                    .max(1),
            ) {
                keyword @ ("true" | "false" | "null") => Ok(keyword),
                other => Err(invalid_token(other)),
            },
        }
    }

    fn string(&mut self) -> Result<&'a str> {
        let bytes = self.rest.as_bytes();
        let mut at = 1;
        loop {
            at += match bytes[at..] {
                [] | [b'\\'] => return Err(invalid_token(self.rest)),
                [b'"', ..] => return Ok(self.take(at + 1)),
                [control @ ..0x20, ..] => {
                    return Err(invalid(format!(
                        "Character with value 0x{control:02x} must be escaped."
                    )));
                }
                [
                    b'\\',
                    b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't',
                    ..,
                ] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => {
                    6
                }
                [b'\\', b'u', ..] => {
                    return Err(invalid(
                        "\"\\u\" must be followed by four hexadecimal digits.",
                    ));
                }
                [b'\\', ..] => {
                    let escape: String = self.rest[at..].chars().take(2).collect();
                    return Err(invalid(format!("Escape sequence \"{escape}\" is invalid.")));
                }
                _ => 1,
            };
        }
    }

    fn number(&mut self) -> Result<&'a str> {
        let bytes = self.rest.as_bytes();
        let digits = |at: usize| {
            bytes[at..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit())
                .count()
        };
        let mut at = usize::from(bytes[0] == b'-');
        let mut run = if bytes.get(at) == Some(&b'0') {
            1
        } else {
            digits(at)
        };
        at += run;
        if run > 0 && bytes.get(at) == Some(&b'.') {
            run = digits(at + 1);
            at += 1 + run;
        }
        if run > 0 && matches!(bytes.get(at), Some(b'e' | b'E')) {
            at += 1 + usize::from(matches!(bytes.get(at + 1), Some(b'+' | b'-')));
            run = digits(at);
            at += run;
        }
        let junk = bytes[at..]
            .iter()
            .take_while(|byte| is_word_byte(**byte))
            .count();
        let token = self.take(at + junk);
        if run > 0 && junk == 0 {
            Ok(token)
        } else {
            Err(invalid_token(token))
        }
    }

    /// Reads the brackets and commas of the array or object that comes next.
    pub fn items(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let close = if self.peek() == Some(b'{') {
            b'}'
        } else {
            b']'
        };
        self.take(1);
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        if !self.eat(close) {
            if close == b'}' && self.peek() != Some(b'"') {
                return Err(self.unexpected("string or \"}\""));
            }
            item(self)?;
            while self.eat(b',') {
                item(self)?;
            }
            if !self.eat(close) {
                return Err(self.unexpected(&format!("\",\" or \"{}\"", char::from(close))));
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads a member's key and colon, and gives the key as written.
    pub fn key(&mut self) -> Result<&'a str> {
        if self.peek() != Some(b'"') {
            return Err(self.unexpected("string"));
        }
        let key = self.string()?;
        if self.eat(b':') {
            Ok(key)
        } else {
            Err(self.unexpected("\":\""))
        }
    }

    /// Reads any value, and gives it as written.
    pub fn span(&mut self) -> Result<&'a str> {
        let (first, start) = (self.peek(), self.rest);
        match first {
            Some(b'[') => self.items(|reader| reader.span().map(drop))?,
            Some(b'{') => {
                self.items(|reader| reader.key().and_then(|_| reader.span()).map(drop))?
            }
            _ => return self.scalar(),
        }
        Ok(&start[..start.len() - self.rest.len()])
    }

    fn tree(&mut self) -> Result<Jsonb> {
        match self.peek() {
            Some(b'[') => {
                let mut items = Vec::new();
                self.items(|reader| memory::push(&mut items, reader.tree()?))?;
                Ok(Jsonb::Array(items.into()))
            }
            Some(b'{') => {
                let mut members = Vec::new();
                self.items(|reader| {
                    memory::push(
                        &mut members,
                        (unquote(reader.key()?)?.into(), reader.tree()?),
                    )
                })?;
                Ok(Jsonb::object(members))
            }
            _ => Ok(match self.scalar()? {
                "null" => Jsonb::Null,
                "true" => Jsonb::Bool(true),
                "false" => Jsonb::Bool(false),
                quoted if quoted.starts_with('"') => Jsonb::String(unquote(quoted)?.into()),
                number => Jsonb::Number(Numeric::parse(number)?),
            }),
        }
    }

    fn end(&mut self) -> Result<()> {
        if self.peek().is_some() {
            Err(self.unexpected("end of input"))
        } else {
            Ok(())
        }
    }
}

/// The text of a valid string token.
pub(super) fn unquote(token: &str) -> Result<Cow<'_, str>> {
    let mut rest = &token[1..token.len() - 1];
    if !rest.contains('\\') {
        return Ok(rest.into());
    }
    let mut text = String::with_capacity(rest.len());
    while let Some((plain, escape)) = rest.split_once('\\') {
        text.push_str(plain);
        rest = &escape[1..];
        text.push(match escape.as_bytes()[0] {
            b'b' => '\x08',
            b'f' => '\x0c',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'u' => code_point(&mut rest)?,
            other => other.into(),
        });
    }
    Ok((text + rest).into())
}

/// Reads what follows `\u`, and a second escape if the first is half of a surrogate pair.
fn code_point(rest: &mut &str) -> Result<char> {
    let unit = |text: &str| u16::from_str_radix(&text[..4], 16).unwrap_or(0);
    let first = unit(rest);
    *rest = &rest[4..];
    let second = rest.strip_prefix("\\u").map(unit);
    match char::decode_utf16([first].into_iter().chain(second)).next() {
        Some(Ok('\0')) => Err(error!(
            UNTRANSLATABLE_CHARACTER,
            "unsupported Unicode escape sequence"
        )
        .with_detail("\\u0000 cannot be converted to text.")),
        Some(Ok(decoded)) => {
            *rest = &rest[(decoded.len_utf16() - 1) * 6..];
            Ok(decoded)
        }
        _ => Err(invalid(
            "Unicode low surrogate must follow a high surrogate.",
        )),
    }
}

/// Checks that each string in valid JSON can become text.
pub(super) fn check_escapes(json: &str) -> Result<()> {
    let mut reader = Reader::new(json);
    while let Some(start) = reader.rest.find('"') {
        reader.take(start);
        unquote(reader.string()?)?;
    }
    Ok(())
}

/// Checks that `text` is one JSON value.
pub(crate) fn validate(text: &str) -> Result<()> {
    let mut reader = Reader::new(text);
    reader.span()?;
    reader.end()
}

impl Jsonb {
    /// Reads JSON text.
    pub fn parse(text: &str) -> Result<Jsonb> {
        let mut reader = Reader::new(text);
        let document = reader.tree()?;
        reader.end().map(|()| document)
    }
}
