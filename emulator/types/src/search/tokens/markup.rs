//! HTML tags and entities. Each function gives the length of one at the start.

use super::run;
use crate::text::is_letter_or_digit;

fn name(text: &str) -> usize {
    match text.starts_with(|c: char| c.is_ascii_alphabetic() || c == ':' || c == '_') {
        true => run(text, |c| is_letter_or_digit(c) || ":_.-".contains(c)),
        false => 0,
    }
}

pub(super) fn entity(text: &str) -> Option<usize> {
    let body = text.strip_prefix('&')?;
    let (start, length) = match body.as_bytes() {
        [b'#', b'x' | b'X', ..] => (3, run(&body[2..], |c| c.is_ascii_hexdigit())),
        [b'#', ..] => (2, super::digits(&body[1..])),
        _ => (1, name(body)),
    };
    (length > 0 && text[start + length..].starts_with(';')).then_some(start + length + 1)
}

/// `in_script` follows the elements whose content is not indexed.
pub(super) fn tag(text: &str, in_script: &mut bool) -> Option<usize> {
    let body = text.strip_prefix('<')?;
    if let Some(comment) = body.strip_prefix("!--") {
        return Some("<!---->".len() + comment.find("-->")?);
    }
    if matches!(body.as_bytes(), [b'?', b'x', ..] | [b'!', b'd' | b'D', ..]) {
        return Some(3 + attributes(&text[3..])?);
    }
    let closing = body
        .strip_prefix('/')
        .filter(|rest| !rest.starts_with([':', '_']));
    let named = closing.unwrap_or(body);
    let (element, rest) = named.split_at(Some(name(named)).filter(|length| *length > 0)?);
    let start = text.len() - rest.len();
    if rest.starts_with("/>") {
        return Some(start + 2);
    }
    if !rest.starts_with(|c: char| c == '>' || c.is_whitespace()) {
        return None;
    }
    if element.eq_ignore_ascii_case("script") || element.eq_ignore_ascii_case("style") {
        *in_script = closing.is_none();
    }
    Some(start + attributes(rest)?)
}

/// The rest of a tag, with its `>`.
fn attributes(text: &str) -> Option<usize> {
    let (mut chars, mut quote) = (text.char_indices(), None);
    loop {
        match (chars.next()?, quote) {
            ((at, '>'), None) => return Some(at + 1),
            ((_, c @ ('"' | '\'')), None) => quote = Some(c),
            ((_, '\\'), Some(_)) => _ = chars.next(),
            ((_, c), Some(_)) => quote = quote.filter(|quote| *quote != c),
            ((_, c), None) if c.is_ascii_alphanumeric() || c.is_whitespace() => {}
            ((_, c), None) if "=-_#/:.&?%~".contains(c) => {}
            _ => return None,
        }
    }
}
