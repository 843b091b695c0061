//! LIKE, and the rewriting of SIMILAR TO into a regular expression.

use std::borrow::Cow;

use crate::registry::Registry;
use crate::{Result, Value, bail, error};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "~~ like(text, text) -> bool; ~~(bpchar, text) -> bool",
        |_, a| Ok(like(a)?.into()),
    );
    r.scalar(
        "!~~ notlike(text, text) -> bool; !~~(bpchar, text) -> bool",
        |_, a| Ok((!like(a)?).into()),
    );
    r.scalar(
        "~~*(text, text) -> bool; ~~*(bpchar, text) -> bool",
        |_, a| Ok(ilike(a)?.into()),
    );
    r.scalar(
        "!~~*(text, text) -> bool; !~~*(bpchar, text) -> bool",
        |_, a| Ok((!ilike(a)?).into()),
    );
    r.scalar("~~ like(bytea, bytea) -> bool", |_, a| {
        Ok(matches(a[0].bytes()?, a[1].bytes()?, |_| 1)?.into())
    });
    r.scalar("!~~ notlike(bytea, bytea) -> bool", |_, a| {
        Ok((!matches(a[0].bytes()?, a[1].bytes()?, |_| 1)?).into())
    });
    r.scalar("like_escape(bytea, bytea) -> bytea", |_, a| {
        // Each byte stands as the character with its number.
        let widened = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
        let escape = escape_character(Some(&widened(a[1].bytes()?).into()))?;
        let pattern = with_backslashes(&widened(a[0].bytes()?), escape);
        Ok(pattern.chars().map(|c| c as u8).collect::<Vec<_>>().into())
    });
    r.scalar("similar_escape(text, text) -> text", |_, a| {
        let escape = a.get(1).filter(|escape| !escape.is_null());
        Ok(a[0]
            .as_text()
            .map(|pattern| similar_to_regex(pattern, escape))
            .transpose()?
            .into())
    })
    .lax();
    r.scalar("like_escape(text, text) -> text", |_, a| {
        Ok(with_backslashes(a[0].text()?, escape_character(a.get(1))?).into())
    });
    r.scalar(
        "similar_to_escape(text) -> text; similar_to_escape(text, text) -> text",
        |_, a| Ok(similar_to_regex(a[0].text()?, a.get(1))?.into()),
    );
}

fn character_length(first_byte: u8) -> usize {
    first_byte.leading_ones().max(1) as usize
}

fn like(a: &[Value]) -> Result<bool> {
    matches(
        a[0].text()?.as_bytes(),
        a[1].text()?.as_bytes(),
        character_length,
    )
}

pub(super) fn ilike(a: &[Value]) -> Result<bool> {
    fn lower(text: &str) -> Cow<'_, str> {
        match text.is_ascii() && !text.bytes().any(|it| it.is_ascii_uppercase()) {
            true => text.into(),
            false => text.to_lowercase().into(),
        }
    }
    matches(
        lower(a[0].text()?).as_bytes(),
        lower(a[1].text()?).as_bytes(),
        character_length,
    )
}

/// One character of a LIKE pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LikePart {
    Literal(char),
    Wildcard,
}

pub(crate) fn like_parts(pattern: &str) -> impl Iterator<Item = LikePart> {
    let mut chars = pattern.chars();
    std::iter::from_fn(move || {
        Some(match chars.next()? {
            '%' | '_' => LikePart::Wildcard,
            '\\' => chars.next().map_or(LikePart::Wildcard, LikePart::Literal),
            other => LikePart::Literal(other),
        })
    })
}

/// What every text that matches a LIKE pattern starts with.
pub fn like_prefix(pattern: &str) -> String {
    let literal = |part| match part {
        LikePart::Literal(c) => Some(c),
        LikePart::Wildcard => None,
    };
    like_parts(pattern).map_while(literal).collect()
}

/// On a mismatch, only the last `%` takes one more character, so the time is at most the
/// product of the lengths.
fn matches(mut text: &[u8], mut pattern: &[u8], length: fn(u8) -> usize) -> Result<bool> {
    let mut retry: Option<(&[u8], &[u8])> = None;
    loop {
        (text, pattern) = match (text, pattern) {
            (_, [b'%']) | ([], []) => return Ok(true),
            (_, [b'%', rest @ ..]) => *retry.insert((text, rest)),
            ([], _) => return Ok(false),
            (_, [b'\\']) => bail!(
                INVALID_ESCAPE_SEQUENCE,
                "LIKE pattern must not end with escape character"
            ),
            ([first, ..], [b'_', rest @ ..]) => (&text[length(*first)..], rest),
            ([first, after @ ..], [b'\\', wanted, rest @ ..]) if first == wanted => (after, rest),
            ([first, after @ ..], [wanted, rest @ ..]) if first == wanted && *wanted != b'\\' => {
                (after, rest)
            }
            _ => match retry {
                Some((from @ [first, ..], rest)) => {
                    let mut from = &from[length(*first)..];
                    if let [wanted, ..] = rest
                        && !b"%_\\".contains(wanted)
                    {
                        let Some(at) = from.iter().position(|byte| byte == wanted) else {
                            return Ok(false);
                        };
                        from = &from[at..];
                    }
                    *retry.insert((from, rest))
                }
                _ => return Ok(false),
            },
        };
    }
}

/// The character that an ESCAPE clause gives: a backslash without one, and none for `''`.
fn escape_character(clause: Option<&Value>) -> Result<Option<char>> {
    let mut chars = clause.map_or(Ok("\\"), Value::text)?.chars();
    match (chars.next(), chars.next()) {
        (escape, None) => Ok(escape),
        _ => Err(error!(INVALID_ESCAPE_SEQUENCE, "invalid escape string")
            .with_hint("Escape string must be empty or one character.")),
    }
}

/// The same pattern with a backslash as its escape character.
fn with_backslashes(pattern: &str, escape: Option<char>) -> String {
    let (mut out, mut chars) = (String::new(), pattern.chars());
    while let Some(c) = chars.next() {
        match c {
            _ if Some(c) == escape => out.extend(['\\'].into_iter().chain(chars.next())),
            '\\' => out.push_str("\\\\"),
            _ => out.push(c),
        }
    }
    out
}

/// Up to two escaped double quotes mark the part that SUBSTRING returns.
pub(super) fn similar_to_regex(pattern: &str, clause: Option<&Value>) -> Result<String> {
    let escape = escape_character(clause)?;
    let (mut out, mut chars) = (String::from("^(?:"), pattern.chars());
    let mut markers = ["){1,1}?(", "){1,1}(?:"].into_iter();
    // How many brackets are open, and how many more characters may pass before `]` closes one.
    let (mut brackets, mut opening) = (0, 0_u8);
    while let Some(c) = chars.next() {
        match c {
            _ if Some(c) == escape => match chars.next() {
                Some('"') if brackets == 0 => out.push_str(markers.next().ok_or_else(|| {
                    error!(INVALID_USE_OF_ESCAPE_CHARACTER, "SQL regular expression may not contain more than two escape-double-quote separators")
                })?),
                Some(escaped) => { out.extend(['\\', escaped]); opening = 0; }
                None => {}
            },
            _ if brackets > 0 => {
out.extend((c == '\\').then_some(c).into_iter().chain([c]));
match c {
']' if opening == 0 => brackets -= 1,
'^' => opening = opening.saturating_sub(1),
_ => (brackets, opening) = (brackets + i32::from(c == '['), 0),
}
}
'[' => { out.push(c); (brackets, opening) = (1, 2); }
            '%' => out.push_str(".*"),
            '_' => out.push('.'),
            '(' => out.push_str("(?:"),
            '\\' | '.' | '^' | '$' => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    Ok(out + ")$")
}
