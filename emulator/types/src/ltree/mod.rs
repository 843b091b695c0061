//! The ltree extension: paths of labels, such as `Top.Science.Astronomy`, held as their text.

mod query;

use std::cmp::Ordering;

pub(crate) use self::query::Query;
use crate::registry::Registry;
use crate::text::is_letter_or_digit;
use crate::{Result, Type, Value, bail};

const MAX_LEVELS: usize = 65_535;
const MAX_LABEL_LENGTH: usize = 1000;

fn is_label_character(c: char) -> bool {
    is_letter_or_digit(c) || c == '_' || c == '-'
}

fn check_label(label: &str) -> Result<()> {
    if label.chars().count() > MAX_LABEL_LENGTH {
        bail!(NAME_TOO_LONG, "label string is too long");
    }
    Ok(())
}

pub(crate) fn parse(text: &str) -> Result<Value> {
    let mut before = '.';
    for (at, c) in (1..).zip(text.chars()) {
        if !is_label_character(c) && (c != '.' || before == '.') {
            bail!(SYNTAX_ERROR, "ltree syntax error at character {at}");
        }
        before = c;
    }
    if text.ends_with('.') {
        bail!(SYNTAX_ERROR, "ltree syntax error");
    }
    text.split('.').try_for_each(check_label)?;
    check_levels(text.split_terminator('.').count())?;
    Ok(Value::Typed(Type::LTREE, text.into()))
}

pub(crate) fn order(a: &str, b: &str) -> Ordering {
    a.split_terminator('.').cmp(b.split_terminator('.'))
}

fn labels(path: &Value) -> Result<Vec<&str>> {
    Ok(path.text()?.split_terminator('.').collect())
}

fn check_levels(count: usize) -> Result<()> {
    if count > MAX_LEVELS {
        bail!(
            PROGRAM_LIMIT_EXCEEDED,
            "number of ltree labels ({count}) exceeds the maximum allowed ({MAX_LEVELS})"
        );
    }
    Ok(())
}

fn path(labels: &[&str]) -> Result<Value> {
    check_levels(labels.len())?;
    Ok(Value::Typed(Type::LTREE, labels.join(".").into()))
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar(
        "@> ^@> ltree_isparent(ltree, ltree) -> bool; @> ^@>(ltree[], ltree) -> bool; @> ^@>(ltree, ltree[]) -> bool",
        |_, a| any(&a[0], &a[1], is_ancestor),
    );
    r.scalar(
        "<@ ^<@ ltree_risparent(ltree, ltree) -> bool; <@ ^<@(ltree[], ltree) -> bool; <@ ^<@(ltree, ltree[]) -> bool",
        |_, a| any(&a[1], &a[0], is_ancestor),
    );
    r.scalar(
        "~ ^~ ltq_regex(ltree, lquery) -> bool; ~ ^~(ltree[], lquery) -> bool;
         ? ^? lt_q_regex(ltree, lquery[]) -> bool; ? ^?(ltree[], lquery[]) -> bool",
        |_, a| any(&a[0], &a[1], matches),
    );
    r.scalar(
        "~ ^~ ltq_rregex(lquery, ltree) -> bool; ~ ^~(lquery, ltree[]) -> bool;
         ? ^? lt_q_rregex(lquery[], ltree) -> bool; ? ^?(lquery[], ltree[]) -> bool",
        |_, a| any(&a[1], &a[0], matches),
    );
    r.scalar("?@>(ltree[], ltree) -> ltree", |_, a| {
        first(&a[0], &a[1], is_ancestor)
    });
    r.scalar("?<@(ltree[], ltree) -> ltree", |_, a| {
        first(&a[0], &a[1], |own, other| is_ancestor(other, own))
    });
    r.scalar("?~(ltree[], lquery) -> ltree", |_, a| {
        first(&a[0], &a[1], matches)
    });
    r.scalar(
        "|| ltree_addltree(ltree, ltree) -> ltree; || ltree_addtext(ltree, text) -> ltree; || ltree_textadd(text, ltree) -> ltree",
        |_, a| path(&[labels(&parse(a[0].text()?)?)?, labels(&parse(a[1].text()?)?)?].concat()),
    );
    r.scalar("nlevel(ltree) -> int4", |_, a| {
        Ok(labels(&a[0])?.len().into())
    });
    r.scalar("ltree2text(ltree) -> text", |_, a| Ok(a[0].text()?.into()));
    r.scalar("text2ltree(text) -> ltree", |_, a| parse(a[0].text()?));
    r.scalar("subltree(ltree, int4, int4) -> ltree", |_, a| {
        part(&labels(&a[0])?, a[1].int()?, a[2].int()?)
    });
    r.scalar(
        "subpath(ltree, int4) -> ltree; subpath(ltree, int4, int4) -> ltree",
        |_, a| subpath(a),
    );
    r.scalar(
        "index(ltree, ltree) -> int4; index(ltree, ltree, int4) -> int4",
        |_, a| {
            let (own, wanted) = (labels(&a[0])?, labels(&a[1])?);
            let start = a.get(2).map_or(Ok(0), Value::int)?;
            // Postgres cannot negate this offset, and finds nothing.
            if start == i64::from(i32::MIN) {
                return Ok((-1).into());
            }
            let start = (start + if start < 0 { own.len() as i64 } else { 0 }).max(0) as usize;
            let found =
                (start..own.len()).find(|at| !wanted.is_empty() && own[*at..].starts_with(&wanted));
            Ok(found.map_or(-1, |at| at as i64).into())
        },
    );
    r.scalar("lca(ltree[]) -> ltree", |_, a| {
        common_ancestor(members(&a[0])?)
    });
    r.scalar("lca(ltree, variadic ltree) -> ltree", |_, a| {
        common_ancestor(a)
    });
}

type Test = fn(&Value, &Value) -> Result<bool>;

fn is_ancestor(ancestor: &Value, other: &Value) -> Result<bool> {
    Ok(labels(other)?.starts_with(&labels(ancestor)?))
}

fn matches(path: &Value, query: &Value) -> Result<bool> {
    Ok(Query::parse(query.text()?)?.matches(&labels(path)?))
}

/// The elements of an array, or anything else as the only one.
fn members(value: &Value) -> Result<&[Value]> {
    match value.as_array() {
        None => Ok(std::slice::from_ref(value)),
        Some(array) if array.dimensions.len() > 1 => {
            bail!(ARRAY_SUBSCRIPT_ERROR, "array must be one-dimensional")
        }
        Some(array) if array.values.iter().any(Value::is_null) => {
            bail!(NULL_VALUE_NOT_ALLOWED, "array must not contain nulls")
        }
        Some(array) => Ok(&array.values),
    }
}

/// The first member of `left` that passes with some member of `right`, or NULL.
fn first(left: &Value, right: &Value, test: Test) -> Result<Value> {
    let right = members(right)?;
    for own in members(left)? {
        for other in right {
            if test(own, other)? {
                return Ok(own.clone());
            }
        }
    }
    Ok(Value::Null)
}

fn any(left: &Value, right: &Value, test: Test) -> Result<Value> {
    Ok((!first(left, right, test)?.is_null()).into())
}

fn part(labels: &[&str], start: i64, end: i64) -> Result<Value> {
    if !(0..labels.len() as i64).contains(&start) || start > end {
        bail!(INVALID_PARAMETER_VALUE, "invalid positions");
    }
    path(&labels[start as usize..labels.len().min(end as usize)])
}

fn subpath(a: &[Value]) -> Result<Value> {
    let labels = labels(&a[0])?;
    let count = labels.len() as i64;
    // Postgres counts back from the end twice, if once is not enough.
    let from_end = |at: i64| if at < 0 { count + at } else { at };
    let start = from_end(from_end(a[1].int()?));
    let end = match a.get(2).map(Value::int).transpose()? {
        Some(length @ ..0) => count + length,
        Some(length) => ((start + length) as i32).into(),
        None => count,
    };
    part(&labels, start, end)
}

/// The longest path that is above each of these.
fn common_ancestor(paths: &[Value]) -> Result<Value> {
    let mut common: Option<Vec<&str>> = None;
    for own in paths {
        let mut own = labels(own)?;
        if own.pop().is_none() {
            return Ok(Value::Null);
        }
        let shared = own
            .iter()
            .zip(common.as_ref().unwrap_or(&own))
            .take_while(|(a, b)| a == b);
        common = Some(own[..shared.count()].to_vec());
    }
    common.map_or(Ok(Value::Null), |common| path(&common))
}
