//! Numbers and parameters.

use std::borrow::Cow;

use super::{Lexer, Scanned, TokenKind, continues_name, starts_name};
use crate::error::Result;

impl<'a> Lexer<'a> {
    pub(super) fn number(&mut self) -> Result<Scanned<'a>> {
        match self.rest() {
            [b'0', b'x' | b'X', ..] => return self.prefixed_integer(16, "hexadecimal"),
            [b'0', b'o' | b'O', ..] => return self.prefixed_integer(8, "octal"),
            [b'0', b'b' | b'B', ..] => return self.prefixed_integer(2, "binary"),
            _ => self.skip_digits(10),
        }
        // In `1..5` the dots are a token of their own.
        if matches!(self.rest(), [b'.', ..]) && !matches!(self.rest(), [b'.', b'.', ..]) {
            self.offset += 1;
            if !matches!(self.rest(), [b'_', ..]) {
                self.skip_digits(10);
            }
        }
        if matches!(
            self.rest(),
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..]
        ) {
            self.offset += 2;
            self.skip_digits(10);
        }
        self.refuse_junk("numeric literal")?;
        let written = self.lexeme();
        Ok(classify(if written.contains('_') {
            Cow::Owned(written.replace('_', ""))
        } else {
            Cow::Borrowed(written)
        }))
    }

    fn prefixed_integer(&mut self, radix: u32, base: &str) -> Result<Scanned<'a>> {
        self.offset += 2;
        self.skip_digits(radix);
        self.refuse_junk("numeric literal")?;
        match u128::from_str_radix(&self.lexeme()[2..].replace('_', ""), radix) {
            Ok(value) => Ok(classify(Cow::Owned(value.to_string()))),
            Err(_) => Err(self.error(&format!("invalid {base} integer"))),
        }
    }

    pub(super) fn parameter(&mut self) -> Result<Scanned<'a>> {
        self.offset += 1;
        self.skip_while(|b| b.is_ascii_digit());
        self.refuse_junk("parameter")?;
        match self.lexeme()[1..].parse() {
            Ok(number) => Ok((TokenKind::Parameter(number), Cow::Borrowed(self.lexeme()))),
            Err(_) => Err(self.error("parameter number too large")),
        }
    }

    fn skip_digits(&mut self, radix: u32) {
        while let [b'_', digit, ..] | [digit, ..] = self.rest()
            && char::from(*digit).is_digit(radix)
        {
            self.offset += 1;
        }
    }

    fn refuse_junk(&mut self, what: &str) -> Result<()> {
        if self.rest().first().is_some_and(|b| starts_name(*b)) {
            self.skip_while(continues_name);
            return Err(self.error(&format!("trailing junk after {what}")));
        }
        Ok(())
    }
}

fn classify(decimal: Cow<'_, str>) -> Scanned<'_> {
    (
        decimal
            .parse()
            .map_or(TokenKind::Numeric, TokenKind::Integer),
        decimal,
    )
}
