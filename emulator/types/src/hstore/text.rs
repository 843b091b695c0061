//! The text form of `hstore`: `"a"=>"1", "b"=>NULL`.

use std::fmt;

use super::Hstore;
use crate::io::is_space;
use crate::{Error, Result, error};

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn unexpected(&self) -> Error {
        let at = self.text.len() - self.rest.len();
        match self.rest.chars().next() {
            Some(c) => error!(
                SYNTAX_ERROR,
                "syntax error in hstore, near \"{c}\" at position {at}"
            ),
            None => error!(
                SYNTAX_ERROR,
                "syntax error in hstore: unexpected end of string"
            ),
        }
    }

    fn next(&mut self) -> Result<char> {
        let next = self.rest.chars().next().ok_or_else(|| self.unexpected())?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    fn expect(&mut self, wanted: char) -> Result<()> {
        self.rest = self
            .rest
            .strip_prefix(wanted)
            .ok_or_else(|| self.unexpected())?;
        Ok(())
    }

    /// Skips white space, and gives whether anything follows.
    fn has_more(&mut self) -> bool {
        self.rest = self.rest.trim_start_matches(is_space);
        !self.rest.is_empty()
    }

    /// Reads a word in quotes, or one that runs to a space or `end`, and gives whether it had quotes.
    fn word(&mut self, end: char) -> Result<(String, bool)> {
        let quoted = self.has_more() && self.expect('"').is_ok();
        let goes_on = |rest: &str| rest.starts_with(|c| c != end && !is_space(c));
        let mut word = String::new();
        while quoted || word.is_empty() || goes_on(self.rest) {
            match self.next()? {
                '\\' => word.push(self.next()?),
                '"' if quoted => break,
                c => word.push(c),
            }
        }
        Ok((word, quoted))
    }
}

impl Hstore {
    pub(crate) fn parse(text: &str) -> Result<Hstore> {
        let (mut reader, mut pairs) = (Reader { text, rest: text }, Vec::new());
        while reader.has_more() {
            if reader.rest.starts_with('=') {
                return Err(reader.unexpected());
            }
            let (key, _) = reader.word('=')?;
            reader.has_more();
            reader.expect('=')?;
            reader.expect('>')?;
            let (value, quoted) = reader.word(',')?;
            pairs.push((
                key,
                (quoted || !value.eq_ignore_ascii_case("null")).then_some(value),
            ));
            if reader.has_more() {
                reader.expect(',')?;
            }
        }
        Ok(Hstore::new(pairs))
    }
}

impl fmt::Display for Hstore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted =
            |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        for (at, (key, value)) in self.0.iter().enumerate() {
            let value = value.as_deref().map_or("NULL".into(), quoted);
            write!(
                f,
                "{}{}=>{value}",
                if at > 0 { ", " } else { "" },
                quoted(key)
            )?;
        }
        Ok(())
    }
}
