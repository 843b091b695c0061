//! The overloads by which `citext` matches without regard to case.

use super::functions::{Search, first_match, is_match, optional, replace, split};
use super::like::ilike;
use super::regex::{Flags, Pattern, whole};
use crate::registry::{Registry, rows};
use crate::size::check_size;
use crate::text::{position, translate};
use crate::{Array, Call, Result, Type, Value};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "~~ ~~*(citext, citext) -> bool; ~~ ~~*(citext, text) -> bool",
        |_, a| Ok(ilike(a)?.into()),
    );
    r.scalar(
        "!~~ !~~*(citext, citext) -> bool; !~~ !~~*(citext, text) -> bool",
        |_, a| Ok((!ilike(a)?).into()),
    );
    r.scalar(
        "~ ~*(citext, citext) -> bool; ~ ~*(citext, text) -> bool",
        |c, a| Ok(is_match(c, a, true)?.into()),
    );
    r.scalar(
        "!~ !~*(citext, citext) -> bool; !~ !~*(citext, text) -> bool",
        |c, a| Ok((!is_match(c, a, true)?).into()),
    );
    r.scalar(
        optional!("regexp_match(citext, citext", ["text"] "text[]"),
        first_match,
    );
    r.set(
        optional!("regexp_matches(citext, citext", ["text"] "text[]"),
        |c, a| Ok(rows(Search::new(c, a, 2)?.captured()?)),
    );
    r.scalar(
        optional!("regexp_replace(citext, citext, text", ["text"] "text"),
        replace,
    );
    r.scalar(
        optional!("regexp_split_to_array(citext, citext", ["text"] "text[]"),
        |c, a| Ok(Array::checked(Type::TEXT, split(c, a)?.into_iter())?.into()),
    );
    r.set(
        optional!("regexp_split_to_table(citext, citext", ["text"] "text"),
        |c, a| Ok(rows(split(c, a)?)),
    );
    r.scalar("strpos(citext, citext) -> int4", |_, a| {
        Ok(position(
            &a[0].text()?.to_lowercase(),
            &a[1].text()?.to_lowercase(),
        ))
    });
    r.scalar("replace(citext, citext, citext) -> text", |c, a| {
        let (parts, to) = (parts(c, a)?, a[2].text()?);
        check_size((parts.len() - 1) * to.len())?;
        Ok(parts.join(to).into())
    });
    r.scalar("split_part(citext, citext, int4) -> text", |c, a| {
        Ok(Array::of(Type::TEXT, parts(c, a)?).get(&[a[2].int()?]))
    });
    r.scalar("translate(citext, citext, text) -> text", |_, a| {
        let (from, to) = (a[1].text()?, a[2].text()?);
        Ok(translate(
            &translate(a[0].text()?, &from.to_lowercase(), to),
            &from.to_uppercase(),
            to,
        )
        .into())
    });
}

/// The first argument, split at the second in any case.
fn parts<'a>(call: &Call, a: &'a [Value]) -> Result<Vec<&'a str>> {
    let text = a[0].text()?;
    let separator = Pattern::compile(a[1].text()?, Flags::default().with("iq")?)?;
    let (mut parts, mut copied) = (Vec::new(), 0);
    for span in separator
        .find_all(text, 0, usize::MAX, call.env)?
        .iter()
        .map(whole)
    {
        parts.push(&text[copied..span.start]);
        copied = span.end;
    }
    parts.push(&text[copied..]);
    Ok(parts)
}
