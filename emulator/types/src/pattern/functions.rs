//! Operators and functions that take a regular expression.

use super::like::similar_to_regex;
use super::regex::{Flags, Groups, Pattern, whole};
use crate::memory;
use crate::registry::{Registry, rows};
use crate::size::check_size;
use crate::text::offset;
use crate::{Array, Call, Result, Type, Value, bail};

/// The signatures of a function whose arguments after the first few may be left out.
macro_rules! optional {
    ($start:expr, [] $returns:literal) => {
        concat!($start, ") -> ", $returns)
    };
    ($start:expr, [$next:literal $($rest:literal)*] $returns:literal) => {
        concat!($start, ") -> ", $returns, ";", optional!(concat!($start, ", ", $next), [$($rest)*] $returns))
    };
}
pub(super) use optional;

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "~ textregexeq(text, text) -> bool; ~(bpchar, text) -> bool",
        |c, a| Ok(is_match(c, a, false)?.into()),
    );
    r.scalar(
        "!~(text, text) -> bool; !~(bpchar, text) -> bool",
        |c, a| Ok((!is_match(c, a, false)?).into()),
    );
    r.scalar(
        "~*(text, text) -> bool; ~*(bpchar, text) -> bool",
        |c, a| Ok(is_match(c, a, true)?.into()),
    );
    r.scalar(
        "!~*(text, text) -> bool; !~*(bpchar, text) -> bool",
        |c, a| Ok((!is_match(c, a, true)?).into()),
    );
    r.scalar("substring(text, text) -> text", |c, a| {
        substring(c, a[0].text()?, a[1].text()?)
    });
    r.scalar("substring(text, text, text) -> text", |c, a| {
        substring(c, a[0].text()?, &similar_to_regex(a[1].text()?, a.get(2))?)
    });
    r.scalar(
        optional!("regexp_like(text, text", ["text"] "bool"),
        |c, a| {
            Ok((!Search::new(c, a, 2)?
                .without_global("regexp_like")?
                .find(1, 1)?
                .is_empty())
            .into())
        },
    );
    r.scalar(
        optional!("regexp_match(text, text", ["text"] "text[]"),
        first_match,
    );
    r.set(
        optional!("regexp_matches(text, text", ["text"] "text[]"),
        |c, a| Ok(rows(Search::new(c, a, 2)?.captured()?)),
    );
    r.scalar(
        optional!("regexp_split_to_array(text, text", ["text"] "text[]"),
        |c, a| Ok(Array::checked(Type::TEXT, split(c, a)?.into_iter())?.into()),
    );
    r.set(
        optional!("regexp_split_to_table(text, text", ["text"] "text"),
        |c, a| Ok(rows(split(c, a)?)),
    );
    r.scalar(
        optional!("regexp_replace(text, text, text", ["text"] "text"),
        replace,
    );
    r.scalar(
        optional!("regexp_replace(text, text, text, int4", ["int4" "text"] "text"),
        |c, a| {
            let (search, start) = (Search::new(c, a, 5)?, parameter(a, 3, "start", 1, 1)?);
            let n = parameter(a, 4, "n", 1, 0)?;
            let matches = search.find(start, if n == 0 { usize::MAX } else { n })?;
            search.replaced(
                matches.get(n.saturating_sub(1)..).unwrap_or(&[]),
                a[2].text()?,
            )
        },
    );
    r.scalar(
        optional!("regexp_count(text, text", ["int4" "text"] "int4"),
        |c, a| {
            let start = parameter(a, 2, "start", 1, 1)?;
            Ok(Search::new(c, a, 3)?
                .without_global("regexp_count")?
                .find(start, usize::MAX)?
                .len()
                .into())
        },
    );
    r.scalar(
        optional!("regexp_substr(text, text", ["int4" "int4" "text" "int4"] "text"),
        |c, a| {
            let text = a[0].text()?;
            Ok(nth_group(c, a, 4, "regexp_substr")?
                .map(|span| &text[span])
                .into())
        },
    );
    r.scalar(
        optional!("regexp_instr(text, text", ["int4" "int4" "int4" "text" "int4"] "int4"),
        |c, a| {
            let (text, at_end) = (a[0].text()?, parameter(a, 4, "endoption", 0, 0)?);
            if at_end > 1 {
                bail!(
                    INVALID_PARAMETER_VALUE,
                    "invalid value for parameter \"endoption\": {at_end}"
                );
            }
            let byte = nth_group(c, a, 5, "regexp_instr")?
                .map(|span| if at_end == 1 { span.end } else { span.start });
            Ok(byte
                .map_or(0, |byte| text[..byte].chars().count() + 1)
                .into())
        },
    );
}

pub(super) fn is_match(call: &Call, a: &[Value], ignores_case: bool) -> Result<bool> {
    let flags = Flags {
        ignores_case,
        ..Flags::default()
    };
    Pattern::compile(a[1].text()?, flags)?.is_match(a[0].text()?, call.env)
}

/// The first group of the first match, or all of it if there is no group.
fn substring(call: &Call, text: &str, pattern: &str) -> Result<Value> {
    let found = Pattern::compile(pattern, Flags::default())?.find(text, 0, call.env)?;
    Ok(found
        .and_then(|groups| groups.get(1).unwrap_or(&groups[0]).clone())
        .map(|span| &text[span])
        .into())
}

fn parameter(a: &[Value], at: usize, name: &str, default: i64, least: i64) -> Result<usize> {
    match a.get(at).map_or(Ok(default), Value::int)? {
        value if value < least => bail!(
            INVALID_PARAMETER_VALUE,
            "invalid value for parameter \"{name}\": {value}"
        ),
        value => Ok(value as usize),
    }
}

/// The text, pattern and flags of a call.
pub(super) struct Search<'a> {
    call: &'a Call<'a>,
    text: &'a str,
    pattern: &'a str,
    flags: Flags,
}

impl<'a> Search<'a> {
    /// The flags are argument `flags_at`, if there is one. `citext` ignores case unless they say not to.
    pub fn new(call: &'a Call, a: &'a [Value], flags_at: usize) -> Result<Self> {
        let flags = Flags {
            ignores_case: matches!(a[1], Value::Citext(_)),
            ..Flags::default()
        };
        let flags = flags.with(a.get(flags_at).map_or(Ok(""), Value::text)?)?;
        Ok(Search {
            call,
            text: a[0].text()?,
            pattern: a[1].text()?,
            flags,
        })
    }

    fn without_global(self, function: &str) -> Result<Self> {
        if self.flags.global {
            bail!(
                INVALID_PARAMETER_VALUE,
                "{function}() does not support the \"global\" option"
            );
        }
        Ok(self)
    }

    /// Up to `limit` matches, from character `start` on.
    fn find(&self, start: usize, limit: usize) -> Result<Vec<Groups>> {
        let pattern = Pattern::compile(self.pattern, self.flags)?;
        if start > 1 && start - 1 > self.text.chars().count() {
            return Ok(Vec::new());
        }
        pattern.find_all(
            self.text,
            offset(self.text, start - 1),
            limit,
            self.call.env,
        )
    }

    /// The first match, or with the `g` flag every one.
    fn wanted(&self) -> Result<Vec<Groups>> {
        self.find(1, if self.flags.global { usize::MAX } else { 1 })
    }

    /// For each match, its groups, or all of it if there is no group.
    pub fn captured(&self) -> Result<Vec<Array>> {
        let texts = |groups: Groups| {
            let skipped = usize::from(groups.len() > 1);
            // Groups may overlap.
            check_size(
                groups
                    .iter()
                    .skip(skipped)
                    .flatten()
                    .map(|span| span.len())
                    .sum(),
            )?;
            Ok(Array::of(
                Type::TEXT,
                groups
                    .into_iter()
                    .skip(skipped)
                    .map(|group| group.map(|span| &self.text[span])),
            ))
        };
        memory::collect(self.wanted()?.into_iter().map(texts))
    }

    fn replaced(&self, matches: &[Groups], replacement: &str) -> Result<Value> {
        let (mut out, mut copied) = (String::new(), 0);
        for groups in matches {
            let group = |number: usize| {
                groups
                    .get(number)
                    .cloned()
                    .flatten()
                    .map_or("", |span| &self.text[span])
            };
            out.push_str(&self.text[copied..whole(groups).start]);
            copied = whole(groups).end;
            let mut rest = replacement;
            while let Some((plain, escape)) = rest.split_once('\\') {
                let (piece, length) = match escape.bytes().next() {
                    Some(digit @ b'1'..=b'9') => (group(usize::from(digit - b'0')), 1),
                    Some(b'&') => (group(0), 1),
                    Some(b'\\') => ("\\", 1),
                    _ => ("\\", 0),
                };
                check_size(out.len() + piece.len())?;
                out.extend([plain, piece]);
                rest = &escape[length..];
            }
            out.push_str(rest);
            check_size(out.len())?;
        }
        Ok((out + &self.text[copied..]).into())
    }
}

pub(super) fn first_match(call: &Call, a: &[Value]) -> Result<Value> {
    Ok(Search::new(call, a, 2)?
        .without_global("regexp_match")?
        .captured()?
        .pop()
        .into())
}

pub(super) fn replace(call: &Call, a: &[Value]) -> Result<Value> {
    let search = Search::new(call, a, 3)?;
    search.replaced(&search.wanted()?, a[2].text()?)
}

/// Empty matches at either end, or right after another match, split nothing.
pub(super) fn split(call: &Call, a: &[Value]) -> Result<Vec<Value>> {
    let name = if call.returns == Type::TEXT {
        "regexp_split_to_table"
    } else {
        "regexp_split_to_array"
    };
    let search = Search::new(call, a, 2)?.without_global(name)?;
    let (mut parts, mut copied) = (Vec::new(), 0);
    for span in search.find(1, usize::MAX)?.iter().map(whole) {
        if span.start < search.text.len() && span.end > copied {
            memory::push(&mut parts, search.text[copied..span.start].into())?;
            copied = span.end;
        }
    }
    parts.push(search.text[copied..].into());
    Ok(parts)
}

/// The bytes that the `start`, `n` and `subexpr` arguments select. `subexpr` follows the flags.
fn nth_group(
    call: &Call,
    a: &[Value],
    flags_at: usize,
    function: &str,
) -> Result<Option<std::ops::Range<usize>>> {
    let (start, n) = (parameter(a, 2, "start", 1, 1)?, parameter(a, 3, "n", 1, 1)?);
    let group = parameter(a, flags_at + 1, "subexpr", 0, 0)?;
    let matches = Search::new(call, a, flags_at)?
        .without_global(function)?
        .find(start, n)?;
    Ok(matches.get(n - 1).and_then(|groups| {
        groups
            .get(if groups.len() == 1 && group == 1 {
                0
            } else {
                group
            })?
            .clone()
    }))
}
