//! Cuts date and time text into fields, and reads the numbers inside them.

use crate::datetime::calendar::{MONTHS, WEEKDAYS};
use crate::datetime::error::Malformed;

pub type Decoded<T> = Result<T, Malformed>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `20240131`, `1.5`
    Number,
    /// `march`, `-infinity`
    Word,
    /// `2024-01-31`, `5-mar-24`, and also `asia/kolkata`
    Date,
    /// `09:30:00.5`
    Time,
    /// `+05:30`, `-2`
    Signed,
}

/// A piece of the input, in lower case.
#[derive(Debug)]
pub struct Field {
    pub kind: Kind,
    pub text: String,
}

struct Scanner<'a> {
    rest: &'a [u8],
    text: String,
}

impl Scanner<'_> {
    fn peek(&self) -> u8 {
        self.rest.first().copied().unwrap_or(0)
    }

    fn take(&mut self) {
        if let Some((first, rest)) = self.rest.split_first() {
            self.text.push(char::from(first.to_ascii_lowercase()));
            self.rest = rest;
        }
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) {
        while wanted(self.peek()) {
            self.take();
        }
    }

    fn digits_or(&mut self, others: &[u8]) {
        self.take_while(|byte| byte.is_ascii_digit() || others.contains(&byte));
    }

    fn numeric(&mut self) -> Kind {
        self.digits_or(b"");
        let delimiter = self.peek();
        if delimiter == b':' {
            self.digits_or(b":.");
            return Kind::Time;
        }
        if !b"-/.".contains(&delimiter) {
            return Kind::Number;
        }
        self.take();
        if !self.peek().is_ascii_digit() {
            self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == delimiter);
            return Kind::Date;
        }
        self.digits_or(b"");
        if self.peek() != delimiter && delimiter == b'.' {
            return Kind::Number;
        }
        self.digits_or(&[delimiter]);
        Kind::Date
    }

    fn word(&mut self) -> Kind {
        self.take_while(|byte| byte.is_ascii_alphabetic());
        let continues = match self.peek() {
            b'-' | b'/' | b'.' => true,
            b'+' | b'0'..=b'9' => !is_keyword(&self.text),
            _ => false,
        };
        if !continues {
            return Kind::Word;
        }
        self.take_while(|byte| byte.is_ascii_alphanumeric() || b"+-/_.:".contains(&byte));
        Kind::Date
    }

    fn signed(&mut self) -> Decoded<Kind> {
        self.take();
        self.rest = self.rest.trim_ascii_start();
        if self.peek().is_ascii_digit() {
            self.digits_or(b":.-");
            Ok(Kind::Signed)
        } else if self.peek().is_ascii_alphabetic() {
            self.take_while(|byte| byte.is_ascii_alphabetic());
            Ok(Kind::Word)
        } else {
            Err(Malformed::Syntax)
        }
    }
}

pub fn split(text: &str) -> Decoded<Vec<Field>> {
    const MOST_FIELDS: usize = 25;
    let mut scanner = Scanner {
        rest: text.as_bytes(),
        text: String::new(),
    };
    let mut fields = Vec::new();
    while let Some((first, rest)) = scanner.rest.split_first() {
        let kind = match first {
            b'0'..=b'9' => scanner.numeric(),
            b'.' => {
                scanner.take();
                scanner.digits_or(b"");
                Kind::Number
            }
            b'+' | b'-' => scanner.signed()?,
            _ if first.is_ascii_alphabetic() => scanner.word(),
            _ if first.is_ascii_whitespace() || first.is_ascii_punctuation() => {
                scanner.rest = rest;
                continue;
            }
            _ => return Err(Malformed::Syntax),
        };
        if fields.len() == MOST_FIELDS {
            return Err(Malformed::Syntax);
        }
        fields.push(Field {
            kind,
            text: std::mem::take(&mut scanner.text),
        });
    }
    Ok(fields)
}

/// Words that a number may follow directly, where any other word would start a POSIX zone.
fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "t" | "j" | "jd" | "julian" | "y" | "m" | "d" | "h" | "mm" | "s"
    ) || matches!(word, "am" | "pm" | "ad" | "bc" | "at" | "on" | "dst")
        || month(word).is_some()
        || is_weekday(word)
}

fn names(name: &str, word: &str) -> bool {
    name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(word)
}

pub fn month(word: &str) -> Option<i64> {
    let word = if word == "sept" { "sep" } else { word };
    (1..)
        .zip(MONTHS)
        .find_map(|(number, name)| names(name, word).then_some(number))
}

pub fn is_weekday(word: &str) -> bool {
    matches!(word, "tues" | "weds" | "thur" | "thurs")
        || WEEKDAYS.iter().any(|day| names(day, word))
}

/// Splits a leading whole number from the rest. No digits read as zero.
pub fn leading_integer(text: &str) -> Decoded<(i64, &str)> {
    let sign = usize::from(text.starts_with(['+', '-']));
    let digits = text[sign..].bytes().take_while(u8::is_ascii_digit).count();
    if digits == 0 {
        return Ok((0, text));
    }
    let (number, rest) = text.split_at(sign + digits);
    Ok((number.parse().map_err(|_| Malformed::Field)?, rest))
}

/// Reads `.123`; an empty text is zero.
pub fn fraction(text: &str) -> Decoded<f64> {
    match text {
        "" | "." => Ok(0.0),
        _ if text.starts_with('.') => text.parse().map_err(|_| Malformed::Syntax),
        _ => Err(Malformed::Syntax),
    }
}

pub fn fraction_micros(text: &str) -> Decoded<i64> {
    Ok((fraction(text)? * 1e6).round_ties_even() as i64)
}

/// Reads `H:M`, `H:M:S[.f]` or `M:S.f` as hours, minutes and microseconds. With `short_is_minutes`,
/// two parts are minutes and seconds.
pub fn clock(text: &str, short_is_minutes: bool) -> Decoded<(i64, i64, i64)> {
    let (first, rest) = leading_integer(text)?;
    let (second, rest) = leading_integer(rest.strip_prefix(':').ok_or(Malformed::Syntax)?)?;
    let (hours, minutes, seconds, rest) = match rest.strip_prefix(':') {
        Some(rest) => {
            let (third, rest) = leading_integer(rest)?;
            (first, second, third, rest)
        }
        None if rest.is_empty() && !short_is_minutes => (first, second, 0, rest),
        None => (0, first, second, rest),
    };
    let micros = fraction_micros(rest)?;
    if hours < 0 || !(0..60).contains(&minutes) || !(0..=60).contains(&seconds) {
        return Err(Malformed::Field);
    }
    Ok((hours, minutes, seconds * 1_000_000 + micros))
}
