//! `format`, quoting for SQL, and sizes in words.

use emulator_syntax::{quote_identifier, quote_literal};

use super::cast_to_text;
use crate::io::{is_space, trim_space};
use crate::memory;
use crate::numeric::Rounding;
use crate::registry::Registry;
use crate::size::check_size;
use crate::{Array, Call, Error, Numeric, Result, Type, Value, bail, error, integer, print};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "format(text) -> text; format(text, variadic any) -> text",
        |c, a| match a[0].as_text() {
            Some(template) => Ok(Template {
                rest: template,
                arguments: &a[1..],
                next: 0,
            }
            .fill(c)?
            .into()),
            None => Ok(Value::Null),
        },
    )
    .lax()
    .stable();
    r.scalar("quote_ident(text) -> text", |_, a| {
        Ok(Value::from(&*quote_identifier(a[0].text()?)))
    });
    r.scalar("quote_literal(text) -> text", literal);
    r.scalar("quote_literal(anyelement) -> text", literal)
        .stable();
    r.scalar("quote_nullable(text) -> text", literal).lax();
    r.scalar("quote_nullable(anyelement) -> text", literal)
        .lax()
        .stable();
    r.scalar(
        "parse_ident(str text, strict bool = true) -> text[]",
        |_, a| Ok(Array::of(Type::TEXT, identifiers(a[0].text()?, a[1].bool()?)?).into()),
    );
    r.scalar("pg_size_pretty(int8) -> text", |_, a| {
        size_in_words(a[0].int()?.into())
    });
    r.scalar("pg_size_pretty(numeric) -> text", |_, a| {
        size_in_words(a[0].numeric()?.clone())
    });
    r.scalar("pg_size_bytes(text) -> int8", |_, a| {
        size_in_bytes(a[0].text()?)
    });
}

fn literal(call: &Call, a: &[Value]) -> Result<Value> {
    Ok(if a[0].is_null() {
        "NULL".into()
    } else {
        let text = cast_to_text(call, a, 0)?;
        check_size(text.len())?;
        quote_literal(&text).into()
    })
}

/// What is left of `format`'s first argument. A specifier is `%[position$][-][width]type`.
struct Template<'a> {
    rest: &'a str,
    arguments: &'a [Value],
    next: usize,
}

fn bad_specifier(message: String) -> Error {
    error!(INVALID_PARAMETER_VALUE, "{message}").with_hint("For a single \"%\" use \"%%\".")
}

impl<'a> Template<'a> {
    fn eat(&mut self, expected: char) -> bool {
        self.rest
            .strip_prefix(expected)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn number(&mut self) -> Result<Option<i64>> {
        let (digits, rest) = self
            .rest
            .split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        self.rest = rest;
        let number = (!digits.is_empty()).then(|| digits.parse::<i32>().map(i64::from));
        number
            .transpose()
            .map_err(|_| error!(NUMERIC_VALUE_OUT_OF_RANGE, "number is out of range"))
    }

    /// Reads `n$`, if it comes next.
    fn position(&mut self) -> Result<Option<usize>> {
        let start = self.rest;
        match self.number()? {
            Some(0) if self.eat('$') => bail!(
                INVALID_PARAMETER_VALUE,
                "format specifies argument 0, but arguments are numbered from 1"
            ),
            Some(number) if self.eat('$') => return Ok(Some(number as usize - 1)),
            _ => self.rest = start,
        }
        Ok(None)
    }

    fn argument(&mut self, position: Option<usize>) -> Result<&'a Value> {
        let at = position.unwrap_or(self.next);
        self.next = at + 1;
        self.arguments
            .get(at)
            .ok_or_else(|| error!(INVALID_PARAMETER_VALUE, "too few arguments for format()"))
    }

    /// Reads the width, which is negative for text that goes on the left.
    fn width(&mut self, call: &Call) -> Result<i64> {
        let mut left = false;
        while self.eat('-') {
            left = true;
        }
        let width = if self.eat('*') {
            let position = self.position()?;
            let width = self.argument(position)?;
            if width.is_null() {
                0
            } else {
                integer::parse(&print(width, call.env), Type::INT4)?
            }
        } else {
            self.number()?.unwrap_or(0)
        };
        Ok(if left { -width.abs() } else { width })
    }

    fn fill(mut self, call: &Call) -> Result<String> {
        let mut out = String::new();
        while let Some((plain, rest)) = self.rest.split_once('%') {
            out.push_str(plain);
            self.rest = rest;
            if self.eat('%') {
                out.push('%');
                continue;
            }
            let (position, width) = (self.position()?, self.width(call)?);
            let kind = match self.rest.chars().next() {
                Some(kind @ ('s' | 'I' | 'L')) => kind,
                Some(other) => {
                    return Err(bad_specifier(format!(
                        "unrecognized format() type specifier \"{other}\""
                    )));
                }
                None => return Err(bad_specifier("unterminated format() type specifier".into())),
            };
            self.eat(kind);
            let value = self.argument(position)?;
            let text = print(value, call.env);
            let text = match (kind, value.is_null()) {
                ('I', true) => bail!(
                    NULL_VALUE_NOT_ALLOWED,
                    "null values cannot be formatted as an SQL identifier"
                ),
                ('I', false) => quote_identifier(&text).into_owned(),
                ('L', true) => "NULL".into(),
                ('L', false) => quote_literal(&text),
                _ => text,
            };
            let spaces = (width.unsigned_abs() as usize).saturating_sub(text.chars().count());
            check_size(out.len() + text.len() + spaces)?;
            out.extend(if width < 0 {
                [text, " ".repeat(spaces)]
            } else {
                [" ".repeat(spaces), text]
            });
        }
        Ok(out + self.rest)
    }
}

/// Splits a qualified name. Unless `strict`, anything may follow it.
fn identifiers(text: &str, strict: bool) -> Result<Vec<String>> {
    let invalid = || {
        error!(
            INVALID_PARAMETER_VALUE,
            "string is not a valid identifier: \"{text}\""
        )
    };
    let (mut parts, mut rest) = (Vec::new(), trim_space(text));
    loop {
        let mut part = String::new();
        if rest.starts_with('"') {
            while let Some(inner) = rest.strip_prefix('"') {
                let (piece, after) = inner.split_once('"').ok_or_else(invalid)?;
                part.extend([piece, if after.starts_with('"') { "\"" } else { "" }]);
                rest = after;
            }
        } else if !rest.starts_with(|c: char| c.is_ascii_digit() || c == '$') {
            let end = rest
                .find(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_' && c != '$');
            let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
            (part, rest) = (word.to_ascii_lowercase(), after);
        }
        if part.is_empty() {
            return Err(invalid());
        }
        memory::push(&mut parts, part)?;
        match rest.trim_start_matches(is_space).strip_prefix('.') {
            Some(after) => rest = after.trim_start_matches(is_space),
            None if strict && !rest.is_empty() => return Err(invalid()),
            None => return Ok(parts),
        }
    }
}

const UNITS: [&str; 6] = ["bytes", "kB", "MB", "GB", "TB", "PB"];

/// A size in the first unit that shows it as less than 10240.
fn size_in_words(mut size: Numeric) -> Result<Value> {
    let mut unit = 0;
    let bytes = size.clone();
    while size.abs() >= 10240.into() && unit + 1 < UNITS.len() {
        unit += 1;
        size = bytes.div_to(&(1_i64 << (10 * unit)).into(), 0, Rounding::Nearest)?;
    }
    Ok(format!("{size} {}", UNITS[unit]).into())
}

fn size_in_bytes(text: &str) -> Result<Value> {
    let invalid = || error!(INVALID_PARAMETER_VALUE, "invalid size: \"{text}\"");
    let trimmed = trim_space(text);
    let (number, unit) = trimmed.split_at(
        trimmed
            .trim_end_matches(|c: char| c.is_ascii_alphabetic())
            .len(),
    );
    let power = match unit {
        "" | "b" | "B" => 0,
        _ => UNITS
            .iter()
            .position(|own| own.eq_ignore_ascii_case(unit))
            .ok_or_else(invalid)?,
    };
    let bytes = Numeric::parse(number)
        .map_err(|_| invalid())?
        .mul(&(1_i64 << (10 * power)).into())?;
    integer::fit(bytes.to_i64(), Type::INT8)
}
