//! `to_char` and `to_number` for numbers, which follow a picture such as `FM9,990.00`.

mod read;
mod write;

use crate::registry::Registry;
use crate::{Env, Error, Result, Value, bail};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "to_char(int4, text) -> text; to_char(int8, text) -> text; to_char(numeric, text) -> text;
         to_char(float4, text) -> text; to_char(float8, text) -> text",
        |c, a| {
            let picture = Picture::parse(a[1].text()?, c.env)?;
            Ok(picture.write(&a[0], c.arg_types[0])?.into())
        },
    )
    .stable();
    r.scalar("to_number(text, text) -> numeric", |c, a| {
        match a[1].text()? {
            "" => Ok(Value::Null),
            picture => Ok(Picture::parse(picture, c.env)?.read(a[0].text()?)?.into()),
        }
    })
    .stable();
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Nine,
    /// A digit that shows even as a leading or trailing zero.
    Zero,
    Point,
    Group,
    Currency(char),
    /// A sign in a place of its own: what it shows for a positive number, and for a negative one.
    Sign(char, char),
    Ordinal {
        upper: bool,
    },
    Roman {
        upper: bool,
    },
    Literal(char),
}

/// Where `S` stands.
#[derive(Clone, Copy, PartialEq)]
enum Anchored {
    /// After so many digits, and before any point.
    InWhole(usize),
    InFraction,
}

#[derive(Default)]
struct Picture {
    items: Vec<Item>,
    anchored: Option<Anchored>,
    /// `PR`.
    brackets: bool,
    /// `FM`: no padding.
    compact: bool,
    /// A leading `B`, which changes nothing that is shown.
    blank: bool,
    scientific: bool,
    has_point: bool,
    whole_digits: usize,
    fraction_digits: usize,
    /// The place from which leading zeros show.
    first_zero: Option<usize>,
    /// How many digits there are up to the last `0`.
    through_last_zero: usize,
    /// The nines after `V`, by which the value is shifted.
    shift: Option<usize>,
}

const KEYWORDS: [&str; 20] = [
    "EEEE", "FM", "MI", "PL", "PR", "RN", "SG", "SP", "TH", "9", "0", ".", ",", "B", "C", "D", "G",
    "L", "S", "V",
];

/// Whether a locale setting is American English. The only other that we know is C.
fn is_american(setting: &str, env: &dyn Env) -> Result<bool> {
    let locale = env.setting_text(setting).unwrap_or_else(|| "en_US".into());
    match locale.split('.').next() {
        Some("en_US") => Ok(true),
        Some("C" | "POSIX" | "") => Ok(false),
        _ => Err(Error::unsupported(format!("{setting} \"{locale}\""))),
    }
}

impl Picture {
    fn parse(mut rest: &str, env: &dyn Env) -> Result<Picture> {
        crate::memory::require(rest.len() * 2 * size_of::<Item>())?;
        let mut picture = Picture::default();
        let mut quoted = false;
        while let Some(first) = rest.chars().next() {
            let starts = |word: &&str| {
                !quoted && (rest.starts_with(word) || rest.starts_with(&word.to_lowercase()))
            };
            if let Some(keyword) = KEYWORDS.into_iter().find(starts) {
                picture.check(keyword)?;
                picture.add(keyword, first.is_uppercase(), env)?;
                rest = &rest[keyword.len()..];
                continue;
            }
            rest = &rest[first.len_utf8()..];
            match (first, rest.chars().next()) {
                ('"', _) => quoted = !quoted,
                ('\\', Some(next)) if quoted || next == '"' => {
                    picture.items.push(Item::Literal(next));
                    rest = &rest[next.len_utf8()..];
                }
                _ => picture.items.push(Item::Literal(first)),
            }
        }
        Ok(picture)
    }

    fn has(&self, test: fn(&Item) -> bool) -> bool {
        self.items.iter().any(test)
    }

    /// Whether there is an `MI`, `PL` or `SG`.
    fn has_sign_place(&self) -> bool {
        self.has(|item| matches!(item, Item::Sign(..)))
    }

    fn is_roman(&self) -> bool {
        self.has(|item| matches!(item, Item::Roman { .. }))
    }

    /// Refuses a keyword that does not go with those before it.
    fn check(&self, keyword: &str) -> Result<()> {
        let (anchored, shifts) = (self.anchored.is_some(), self.shift.is_some());
        let has_any_sign = anchored || self.brackets || self.has_sign_place();
        let problem = match keyword {
            "EEEE" if self.scientific => "cannot use \"EEEE\" twice",
            _ if self.scientific => "\"EEEE\" must be the last pattern used",
            "9" | "0" if self.brackets => &format!("\"{keyword}\" must be ahead of \"PR\""),
            "." | "D" if self.has_point => "multiple decimal points",
            "." | "D" if shifts => "cannot use \"V\" and decimal point together",
            "V" if self.has_point => "cannot use \"V\" and decimal point together",
            "S" if anchored => "cannot use \"S\" twice",
            "S" if has_any_sign => "cannot use \"S\" and \"PL\"/\"MI\"/\"SG\"/\"PR\" together",
            "MI" | "PL" | "SG" if anchored => {
                &format!("cannot use \"S\" and \"{keyword}\" together")
            }
            "PR" if anchored || self.has_sign_place() => {
                "cannot use \"PR\" and \"S\"/\"PL\"/\"MI\"/\"SG\" together"
            }
            "EEEE" if self.blank || self.compact || has_any_sign || shifts || self.is_roman() => {
                "\"EEEE\" is incompatible with other formats"
            }
            _ => return Ok(()),
        };
        bail!(SYNTAX_ERROR, "{problem}")
    }

    fn add(&mut self, keyword: &str, upper: bool, env: &dyn Env) -> Result<()> {
        if matches!(keyword, "D" | "G") {
            is_american("lc_numeric", env)?;
        }
        match keyword {
            "9" | "0" => self.add_digit(keyword == "0"),
            "." | "D" => {
                self.has_point = true;
                self.items.push(Item::Point);
            }
            "," | "G" => self.items.push(Item::Group),
            "L" if is_american("lc_monetary", env)? => self.items.push(Item::Currency('$')),
            "L" => self.items.push(Item::Currency(' ')),
            "PL" => self.items.push(Item::Sign('+', ' ')),
            "MI" => self.items.push(Item::Sign(' ', '-')),
            "SG" => self.items.push(Item::Sign('+', '-')),
            "TH" => self.items.push(Item::Ordinal { upper }),
            "RN" => self.items.push(Item::Roman { upper }),
            "S" if self.has_point => self.anchored = Some(Anchored::InFraction),
            "S" => self.anchored = Some(Anchored::InWhole(self.whole_digits)),
            "PR" => self.brackets = true,
            "FM" => self.compact = true,
            "B" => self.blank |= self.whole_digits + self.fraction_digits == 0,
            "EEEE" => self.scientific = true,
            "V" => self.shift = self.shift.or(Some(0)),
            _ => {}
        }
        Ok(())
    }

    fn add_digit(&mut self, zero: bool) {
        self.items.push(if zero { Item::Zero } else { Item::Nine });
        match &mut self.shift {
            Some(shift) if !zero => *shift += 1,
            _ if self.has_point => self.fraction_digits += 1,
            _ => {
                self.first_zero = self.first_zero.or(zero.then_some(self.whole_digits));
                self.whole_digits += 1;
            }
        }
        if zero {
            self.through_last_zero = self.whole_digits + self.fraction_digits;
        }
    }
}
