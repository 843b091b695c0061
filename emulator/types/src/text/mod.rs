//! Operators and functions on text. Positions and lengths count characters, from 1.

mod case;
mod format;
mod hash;
pub(crate) mod similarity;
mod unaccent;
mod unicode;

pub(crate) use unaccent::without_accents;

use std::ops::Range;

pub(crate) use self::unicode::{category, is_letter_or_digit};
use crate::memory;
use crate::registry::{Registry, rows};
use crate::size::check_size;
use crate::{Array, Call, Result, Type, Value, bail, find_cast, print_to};

pub(crate) fn register(r: &mut Registry) {
    case::register(r);
    format::register(r);
    hash::register(r);
    similarity::register(r);
    unicode::register(r);
    r.extension("unaccent", unaccent::register);
    register_measures(r);
    register_parts(r);
    register_edits(r);
}

fn register_measures(r: &mut Registry) {
    r.scalar(
        "length textlen char_length character_length(text) -> int4",
        |_, a| Ok(a[0].text()?.chars().count().into()),
    );
    r.scalar(
        "length char_length character_length(bpchar) -> int4",
        |_, a| Ok(a[0].text()?.trim_end_matches(' ').chars().count().into()),
    );
    r.scalar(
        "octet_length(text) -> int4; octet_length(bpchar) -> int4",
        |_, a| Ok(a[0].text()?.len().into()),
    );
    r.scalar("bit_length(text) -> int4", |_, a| {
        Ok((a[0].text()?.len() * 8).into())
    });
    r.scalar("strpos position(text, text) -> int4", |_, a| {
        Ok(position(a[0].text()?, a[1].text()?))
    });
    r.scalar("^@ starts_with(text, text) -> bool", |_, a| {
        Ok(a[0].text()?.starts_with(a[1].text()?).into())
    });
    macro_rules! bytewise {
        ($($symbol:literal $test:ident)*) => {$(
            r.scalar(concat!($symbol, "(text, text) -> bool;", $symbol, "(citext, citext) -> bool;", $symbol, "(bpchar, bpchar) -> bool"), |_, a| {
                Ok(crate::compare_bytewise(&a[0], &a[1]).$test().into())
            });
        )*};
    }
    bytewise!("~<~" is_lt "~<=~" is_le "~>~" is_gt "~>=~" is_ge);
}

fn register_parts(r: &mut Registry) {
    r.scalar(
        "substr substring(text, int4) -> text; substr substring(text, int4, int4) -> text",
        |_, a| Ok(slice(a[0].text()?, span(&a[1..])?).into()),
    );
    r.scalar("left(text, int4) -> text", |_, a| {
        let text = a[0].text()?;
        Ok(slice(text, 0..kept(text, a[1].int()?)).into())
    });
    r.scalar("right(text, int4) -> text", |_, a| {
        let (text, count) = (a[0].text()?, a[1].int()?);
        // The least integer has no negative, and Postgres then drops nothing.
        let count = if count == i64::from(i32::MIN) {
            -count
        } else {
            count
        };
        Ok(slice(
            text,
            text.chars().count().saturating_sub(kept(text, count))..usize::MAX,
        )
        .into())
    });
    r.scalar("btrim(text) -> text; btrim(text, text) -> text", |_, a| {
        Ok(a[0].text()?.trim_matches(trimmed(a)?).into())
    });
    r.scalar("ltrim(text) -> text; ltrim(text, text) -> text", |_, a| {
        Ok(a[0].text()?.trim_start_matches(trimmed(a)?).into())
    });
    r.scalar("rtrim(text) -> text; rtrim(text, text) -> text", |_, a| {
        Ok(a[0].text()?.trim_end_matches(trimmed(a)?).into())
    });
    r.scalar("split_part(text, text, int4) -> text", |_, a| {
        nth_part(a[0].text()?, a[1].text()?, a[2].int()?)
    });
    r.scalar(
        "string_to_array(text, text) -> text[]; string_to_array(text, text, text) -> text[]",
        |_, a| {
            Ok(fields(a)
                .map(|fields| Array::checked(Type::TEXT, fields))
                .transpose()?
                .into())
        },
    )
    .lax();
    r.set(
        "string_to_table(text, text) -> text; string_to_table(text, text, text) -> text",
        |_, a| {
            Ok(rows(memory::collect(
                fields(a).into_iter().flatten().map(Ok),
            )?))
        },
    )
    .lax();
}

fn register_edits(r: &mut Registry) {
    r.scalar("|| textcat(text, text) -> text", |_, a| {
        joined(&[a[0].text()?, a[1].text()?])
    });
    r.scalar(
        "||(anynonarray, text) -> text; ||(text, anynonarray) -> text",
        |c, a| joined(&[&cast_to_text(c, a, 0)?, &cast_to_text(c, a, 1)?]),
    )
    .stable();
    r.scalar("concat(variadic any) -> text", |c, a| concat(c, "", a))
        .lax()
        .stable();
    r.scalar("concat_ws(text, variadic any) -> text", |c, a| {
        a[0].as_text()
            .map_or(Ok(Value::Null), |separator| concat(c, separator, &a[1..]))
    })
    .lax()
    .stable();
    r.scalar("reverse(text) -> text", |_, a| {
        Ok(a[0].text()?.chars().rev().collect::<String>().into())
    });
    r.scalar("repeat(text, int4) -> text", |_, a| {
        let (text, count) = (a[0].text()?, a[1].int()?.max(0) as usize);
        check_size(text.len().saturating_mul(count))?;
        Ok(text.repeat(count).into())
    });
    r.scalar("replace(text, text, text) -> text", |_, a| {
        replace(a[0].text()?, a[1].text()?, a[2].text()?)
    });
    r.scalar("translate(text, text, text) -> text", |_, a| {
        Ok(translate(a[0].text()?, a[1].text()?, a[2].text()?).into())
    });
    r.scalar(
        "lpad(text, int4) -> text; lpad(text, int4, text) -> text",
        |_, a| pad(a).and_then(|(text, padding)| joined(&[&padding, text])),
    );
    r.scalar(
        "rpad(text, int4) -> text; rpad(text, int4, text) -> text",
        |_, a| pad(a).and_then(|(text, padding)| joined(&[text, &padding])),
    );
    r.scalar(
        "overlay(text, text, int4) -> text; overlay(text, text, int4, int4) -> text",
        |_, a| {
            let (text, new) = (a[0].text()?, a[1].text()?);
            let (before, after) = overlay_spans(&a[2..], new.chars().count())?;
            joined(&[slice(text, before), new, slice(text, after)])
        },
    );
}

fn joined(parts: &[&str]) -> Result<Value> {
    check_size(parts.iter().map(|part| part.len()).sum())?;
    Ok(parts.concat().into())
}

/// An argument as `::text` gives it, which for a few types is not how it prints.
fn cast_to_text(call: &Call, a: &[Value], at: usize) -> Result<String> {
    let cast = find_cast(call.env.base_type(call.arg_types[at]), Type::TEXT)
        .and_then(|cast| cast.function);
    let value = cast.map_or_else(
        || Ok(a[at].clone()),
        |cast| cast(&a[at], Type::TEXT, -1, call.env),
    )?;
    Ok(crate::print(&value, call.env))
}

fn concat(call: &Call, separator: &str, values: &[Value]) -> Result<Value> {
    let mut out = String::new();
    for (at, value) in values.iter().filter(|value| !value.is_null()).enumerate() {
        out.push_str(if at > 0 { separator } else { "" });
        print_to(value, call.env, &mut out);
        check_size(out.len())?;
    }
    Ok(out.into())
}

/// Where `needle` starts in `text`, or 0.
pub(crate) fn position(text: &str, needle: &str) -> Value {
    text.find(needle)
        .map_or(0, |at| text[..at].chars().count() + 1)
        .into()
}

/// The byte at which character number `count`, from 0, starts.
pub(crate) fn offset(text: &str, count: usize) -> usize {
    text.char_indices()
        .nth(count)
        .map_or(text.len(), |(at, _)| at)
}

fn slice(text: &str, characters: Range<usize>) -> &str {
    let rest = &text[offset(text, characters.start)..];
    &rest[..offset(rest, characters.len())]
}

/// The indexes, from 0, that SUBSTRING's start and optional length select.
pub(crate) fn span(a: &[Value]) -> Result<Range<usize>> {
    let start = a[0].int()? - 1;
    let end = match a.get(1).map(Value::int).transpose()? {
        Some(..0) => bail!(SUBSTRING_ERROR, "negative substring length not allowed"),
        Some(length) => (start + length).max(0) as usize,
        None => usize::MAX,
    };
    Ok(start.max(0) as usize..end)
}

/// The indexes that OVERLAY keeps before and after what it puts in.
pub(crate) fn overlay_spans(
    a: &[Value],
    new_length: usize,
) -> Result<(Range<usize>, Range<usize>)> {
    let start = a[0].int()? - 1;
    if start < 0 {
        bail!(SUBSTRING_ERROR, "negative substring length not allowed");
    }
    let end = start + a.get(1).map_or(Ok(new_length as i64), Value::int)?;
    crate::integer::fit(Some(end + 1), Type::INT4)?;
    Ok((0..start as usize, end.max(0) as usize..usize::MAX))
}

/// How many characters `left` and `right` keep. A negative count is of those they drop.
fn kept(text: &str, count: i64) -> usize {
    let kept = if count < 0 {
        text.chars().count() as i64 + count
    } else {
        count
    };
    kept.max(0) as usize
}

/// Whether a character is among those that the second argument lists for trimming.
fn trimmed(a: &[Value]) -> Result<impl Fn(char) -> bool> {
    let set = a.get(1).map_or(Ok(" "), Value::text)?;
    Ok(move |c| set.contains(c))
}

/// An empty separator splits nothing.
fn split<'a>(text: &'a str, separator: &str) -> impl Iterator<Item = &'a str> {
    text.splitn(if separator.is_empty() { 1 } else { usize::MAX }, separator)
}

fn replace(text: &str, from: &str, to: &str) -> Result<Value> {
    let count = split(text, from).count() - 1;
    check_size(text.len() - count * from.len() + count * to.len())?;
    Ok(text.replacen(from, to, count).into())
}

/// The part numbered `n` from 1, or from the end if `n` is negative.
fn nth_part(text: &str, separator: &str, n: i64) -> Result<Value> {
    let parts = || split(text, separator);
    let index = match n {
        0 => bail!(INVALID_PARAMETER_VALUE, "field position must not be zero"),
        1.. => Some(n as usize - 1),
        _ => parts().count().checked_sub(n.unsigned_abs() as usize),
    };
    Ok(index.and_then(|at| parts().nth(at)).unwrap_or("").into())
}

/// The fields for `string_to_array(text, separator, null_text)`.
fn fields(a: &[Value]) -> Option<impl Iterator<Item = Value>> {
    let (text, null) = (a[0].as_text()?, a.get(2).and_then(Value::as_text));
    let parts: Box<dyn Iterator<Item = &str>> = match a[1].as_text() {
        Some(separator) if !text.is_empty() => Box::new(split(text, separator)),
        _ => Box::new(text.split_inclusive(|_| true)),
    };
    Some(parts.map(move |part| (Some(part) != null).then_some(part).into()))
}

pub(crate) fn translate(text: &str, from: &str, to: &str) -> String {
    let translated = |c| {
        from.chars()
            .position(|own| own == c)
            .map_or(Some(c), |at| to.chars().nth(at))
    };
    let mut out = String::new();
    for c in text.chars().filter_map(translated) {
        if !memory::reserve(&mut out, c.len_utf8()) {
            break;
        }
        out.push(c);
    }
    out
}

/// The text, cut to the length that is asked for, and the padding that it needs.
fn pad(a: &[Value]) -> Result<(&str, String)> {
    let (length, fill) = (
        a[1].int()?.max(0) as usize,
        a.get(2).map_or(Ok(" "), Value::text)?,
    );
    check_size(length.saturating_mul(fill.len()) / fill.chars().count().max(1))?;
    let text = slice(a[0].text()?, 0..length);
    Ok((
        text,
        fill.chars()
            .cycle()
            .take(length - text.chars().count())
            .collect(),
    ))
}

/// The English ending of the ordinal with these digits.
pub(crate) fn ordinal_suffix(digits: &str) -> &'static str {
    match digits.as_bytes() {
        [.., b'1', _] => "th",
        [.., b'1'] => "st",
        [.., b'2'] => "nd",
        [.., b'3'] => "rd",
        _ => "th",
    }
}
