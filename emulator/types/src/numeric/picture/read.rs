//! Reads a number by a picture: `to_number`.

use super::{Item, Picture};
use crate::{Numeric, Result, bail};

struct Reader<'a> {
    picture: &'a Picture,
    /// Bytes, because a place steps over one byte of whatever it does not understand.
    rest: &'a [u8],
    sign: Option<u8>,
    whole: String,
    /// Set once the point is read.
    fraction: Option<String>,
}

impl Picture {
    pub(super) fn read(&self, text: &str) -> Result<Numeric> {
        if self.scientific || self.is_roman() {
            let keyword = if self.scientific { "EEEE" } else { "RN" };
            bail!(
                FEATURE_NOT_SUPPORTED,
                "\"{keyword}\" not supported for input"
            );
        }
        let mut reader = Reader {
            picture: self,
            rest: text.as_bytes(),
            sign: None,
            whole: String::new(),
            fraction: None,
        };
        self.items.iter().for_each(|item| reader.item(*item));
        let sign = char::from(reader.sign.unwrap_or(b' '));
        let fraction = reader.fraction.unwrap_or_default();
        let point = if fraction.is_empty() { "" } else { "." };
        let number = Numeric::parse(&format!("{sign}{}{point}{fraction}", reader.whole))?;
        let (shift, places) = (self.shift.unwrap_or(0), fraction.len());
        let number = number.fit((self.whole_digits + shift + places) as i32, places as i32)?;
        match self.shift {
            Some(_) => number.mul(&Numeric::from(10).pow(&(-(shift as i64)).into())?),
            None => Ok(number),
        }
    }
}

impl Reader<'_> {
    fn eat(&mut self, choices: &[u8]) -> Option<u8> {
        let next = *self.rest.first().filter(|next| choices.contains(next))?;
        self.rest = &self.rest[1..];
        Some(next)
    }

    fn skip_character(&mut self) {
        let length = self
            .rest
            .first()
            .map_or(1, |first| first.leading_ones().max(1));
        self.rest = self.rest.get(length as usize..).unwrap_or_default();
    }

    /// Skips a character that could be no part of a number.
    fn skip_decoration(&mut self) {
        if !self
            .rest
            .first()
            .is_some_and(|next| b"0123456789.,+-".contains(next))
        {
            self.skip_character();
        }
    }

    fn has_digits(&self) -> bool {
        !self.whole.is_empty()
            || self
                .fraction
                .as_ref()
                .is_some_and(|digits| !digits.is_empty())
    }

    fn item(&mut self, item: Item) {
        match item {
            Item::Nine | Item::Zero | Item::Point => self.place(item != Item::Point),
            Item::Group if !self.picture.compact => _ = self.eat(b","),
            Item::Sign(plus, minus) => {
                let signs =
                    [plus as u8, minus as u8].map(|sign| if sign == b' ' { 0 } else { sign });
                match self.eat(&signs) {
                    Some(sign) => self.sign = Some(sign),
                    None => self.skip_decoration(),
                }
            }
            Item::Ordinal { .. } if !self.picture.has_point => {
                self.skip_decoration();
                self.skip_decoration();
            }
            Item::Currency(_) => self.skip_decoration(),
            Item::Literal(_) => self.skip_character(),
            Item::Group | Item::Ordinal { .. } | Item::Roman { .. } => {}
        }
    }

    fn place(&mut self, is_digit: bool) {
        let picture = self.picture;
        self.eat(b" ");
        if is_digit && self.sign.is_none() && !self.has_digits() {
            let sign = self.eat(if picture.brackets { b"+-<" } else { b"+-" });
            self.sign = sign.map(|sign| if sign == b'<' { b'-' } else { sign });
        }
        let Some(&next) = self.rest.split_off_first() else {
            return;
        };
        match (next, &mut self.fraction) {
            (b'0'..=b'9', Some(digits)) if digits.len() == picture.fraction_digits => return,
            (b'0'..=b'9', Some(digits)) => digits.push(next.into()),
            (b'0'..=b'9', None) => self.whole.push(next.into()),
            (b'.', None) if picture.has_point => self.fraction = Some(String::new()),
            (b'+' | b'-', _) if picture.has_sign_place() => {
                self.sign = self.sign.or(self.has_digits().then_some(next));
                return;
            }
            _ => return,
        }
        if picture.anchored.is_some() && self.sign.is_none() && self.has_digits() {
            self.sign = self.eat(b"+-");
        }
    }
}
