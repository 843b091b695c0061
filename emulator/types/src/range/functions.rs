//! Operators and functions on ranges and multiranges. Both are handled as lists of ranges.

use super::set::{difference, extent, hull, intersection, union};
use super::{Bound, Multirange, Range};
use crate::aggregate::{fold, gather};
use crate::registry::{Registry, rows};
use crate::{Call, Cast, CastContext, Result, Type, Value, bail, error};

/// The signatures of a test between any two of range and multirange.
macro_rules! between {
    ($name:literal) => {
        concat!(
            $name,
            "(anyrange, anyrange) -> bool;",
            $name,
            "(anyrange, anymultirange) -> bool;",
            $name,
            "(anymultirange, anyrange) -> bool;",
            $name,
            "(anymultirange, anymultirange) -> bool"
        )
    };
}

/// The signatures of a function of a range or a multirange.
macro_rules! of_either {
    ($name:literal $returns:literal) => {
        concat!(
            $name,
            "(anyrange) -> ",
            $returns,
            ";",
            $name,
            "(anymultirange) -> ",
            $returns
        )
    };
}

pub(crate) fn register(r: &mut Registry) {
    macro_rules! constructors {
        ($($prefix:literal $bound:literal)*) => {$(
            r.scalar(concat!($prefix, "range(", $bound, ",", $bound, ") -> ", $prefix, "range"), construct).lax();
            r.scalar(concat!($prefix, "range(", $bound, ",", $bound, ", text) -> ", $prefix, "range"), construct).lax();
            r.scalar(concat!($prefix, "multirange() -> ", $prefix, "multirange"), unite);
            r.scalar(concat!($prefix, "multirange(variadic ", $prefix, "range) -> ", $prefix, "multirange"), |c, a| match a {
                [Value::Null] => Ok(Value::Null),
                _ if a.contains(&Value::Null) => bail!(NULL_VALUE_NOT_ALLOWED, "multirange values cannot contain null members"),
                _ => unite(c, a),
            }).lax();
        )*};
    }
    constructors!("int4" "int4" "int8" "int8" "num" "numeric" "date" "date" "ts" "timestamp" "tstz" "timestamptz");
    r.scalar("multirange(anyrange) -> anymultirange", unite);

    r.scalar(between!("@>"), |_, a| {
        Ok(difference(ranges(&a[1])?, ranges(&a[0])?).is_empty().into())
    });
    r.scalar(between!("<@"), |_, a| {
        Ok(difference(ranges(&a[0])?, ranges(&a[1])?).is_empty().into())
    });
    r.scalar(between!("&&"), |_, a| {
        Ok((!intersection(ranges(&a[0])?, ranges(&a[1])?).is_empty()).into())
    });
    r.scalar(between!("<<"), |_, a| {
        placed(a, |a, b| a.1.cut() <= b.0.cut())
    });
    r.scalar(between!(">>"), |_, a| {
        placed(a, |a, b| a.0.cut() >= b.1.cut())
    });
    r.scalar(between!("&<"), |_, a| {
        placed(a, |a, b| a.1.cut() <= b.1.cut())
    });
    r.scalar(between!("&>"), |_, a| {
        placed(a, |a, b| a.0.cut() >= b.0.cut())
    });
    r.scalar(between!("-|-"), |_, a| {
        placed(a, |a, b| a.1.cut() == b.0.cut() || a.0.cut() == b.1.cut())
    });
    r.scalar(
        "@>(anyrange, anyelement) -> bool; @>(anymultirange, anyelement) -> bool",
        |_, a| has(&a[0], &a[1]),
    );
    r.scalar(
        "<@(anyelement, anyrange) -> bool; <@(anyelement, anymultirange) -> bool",
        |_, a| has(&a[1], &a[0]),
    );

    r.scalar(
        "+(anyrange, anyrange) -> anyrange; +(anymultirange, anymultirange) -> anymultirange",
        unite,
    );
    r.scalar(
        "*(anyrange, anyrange) -> anyrange; *(anymultirange, anymultirange) -> anymultirange",
        |c, a| intersect(c, &a[0], &a[1]),
    );
    r.scalar(
        "-(anyrange, anyrange) -> anyrange; -(anymultirange, anymultirange) -> anymultirange",
        |c, a| {
            result(
                c.returns,
                difference(ranges(&a[0])?, ranges(&a[1])?),
                "difference",
            )
        },
    );
    r.scalar(
        "range_merge(anyrange, anyrange) -> anyrange; range_merge(anymultirange) -> anyrange",
        merge,
    );

    r.scalar(of_either!("lower" "anyelement"), |_, a| {
        Ok(extent(ranges(&a[0])?)
            .map(|ends| ends.0.value.clone())
            .into())
    });
    r.scalar(of_either!("upper" "anyelement"), |_, a| {
        Ok(extent(ranges(&a[0])?)
            .map(|ends| ends.1.value.clone())
            .into())
    });
    r.scalar(of_either!("isempty" "bool"), |_, a| {
        Ok(extent(ranges(&a[0])?).is_none().into())
    });
    r.scalar(of_either!("lower_inc" "bool"), |_, a| {
        ends(&a[0], |ends| ends.0.inclusive)
    });
    r.scalar(of_either!("upper_inc" "bool"), |_, a| {
        ends(&a[0], |ends| ends.1.inclusive)
    });
    r.scalar(of_either!("lower_inf" "bool"), |_, a| {
        ends(&a[0], |ends| ends.0.value.is_null())
    });
    r.scalar(of_either!("upper_inf" "bool"), |_, a| {
        ends(&a[0], |ends| ends.1.value.is_null())
    });
    r.set("unnest(anymultirange) -> anyrange", |_, a| {
        Ok(rows(ranges(&a[0])?.to_vec()))
    });
    r.aggregate(of_either!("range_agg" "anymultirange"), || gather(unite));
    r.aggregate("range_intersect_agg(anyrange) -> anyrange; range_intersect_agg(anymultirange) -> anymultirange", || fold(intersect));
}

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    from.multirange().filter(|multirange| *multirange == to)?;
    Cast::with(CastContext::Explicit, |value, to, _, _| {
        result(to, union(ranges(value)?.to_vec()), "union")
    })
}

fn ranges(value: &Value) -> Result<&[Range]> {
    match value {
        Value::Range(range) => Ok(std::slice::from_ref(range)),
        _ => Ok(&value.multirange()?.ranges),
    }
}

fn construct(call: &Call, a: &[Value]) -> Result<Value> {
    let Some(flags) = a.get(2).map_or(Some("[)"), Value::as_text) else {
        bail!(
            DATA_EXCEPTION,
            "range constructor flags argument must not be null"
        );
    };
    if !matches!(flags, "[]" | "[)" | "(]" | "()") {
        return Err(error!(SYNTAX_ERROR, "invalid range bound flags")
            .with_hint(r#"Valid values are "[]", "[)", "(]", and "()"."#));
    }
    let (lower, upper) = (
        Bound::lower(a[0].clone(), flags.starts_with('[')),
        Bound::upper(a[1].clone(), flags.ends_with(']')),
    );
    Ok(Range::new(call.returns, lower, upper)?.into())
}

/// The outcome of a set operation as a value of `ty`. A range type cannot hold a gap.
fn result(ty: Type, mut ranges: Vec<Range>, operation: &str) -> Result<Value> {
    if ty.range_subtype().is_none() {
        return Ok(Multirange { ty, ranges }.into());
    }
    if ranges.len() > 1 {
        bail!(
            DATA_EXCEPTION,
            "result of range {operation} would not be contiguous"
        );
    }
    Ok(ranges.pop().unwrap_or(Range { ty, bounds: None }).into())
}

fn united(values: &[Value]) -> Result<Vec<Range>> {
    Ok(union(
        values
            .iter()
            .map(ranges)
            .collect::<Result<Vec<_>>>()?
            .concat(),
    ))
}

fn merge(call: &Call, values: &[Value]) -> Result<Value> {
    let all = values
        .iter()
        .map(ranges)
        .collect::<Result<Vec<_>>>()?
        .concat();
    let bounds = all
        .into_iter()
        .filter_map(|range| range.bounds)
        .reduce(|a, b| hull(&a, &b));
    Ok(Range {
        ty: call.returns,
        bounds,
    }
    .into())
}

fn unite(call: &Call, values: &[Value]) -> Result<Value> {
    match result(call.returns, united(values)?, "union")? {
        Value::Range(_) => merge(call, values),
        set => Ok(set),
    }
}

fn intersect(call: &Call, a: &Value, b: &Value) -> Result<Value> {
    result(
        call.returns,
        intersection(ranges(a)?, ranges(b)?),
        "intersection",
    )
}

fn has(set: &Value, value: &Value) -> Result<Value> {
    Ok(ranges(set)?.iter().any(|range| range.has(value)).into())
}

type Ends<'a> = (&'a Bound, &'a Bound);

/// A test of the outer bounds, which is false for an empty range.
fn ends(value: &Value, test: fn(Ends) -> bool) -> Result<Value> {
    Ok(extent(ranges(value)?).is_some_and(test).into())
}

fn placed(a: &[Value], test: fn(Ends, Ends) -> bool) -> Result<Value> {
    Ok(extent(ranges(&a[0])?)
        .zip(extent(ranges(&a[1])?))
        .is_some_and(|(a, b)| test(a, b))
        .into())
}
