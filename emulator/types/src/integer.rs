//! `smallint`, `integer`, `bigint` and `oid`. All are held as an `i64`, and each operation checks
//! its result against the range of its result type.

use std::borrow::Cow;

use num_integer::Integer;

use crate::io::trim_space;
use crate::registry::Registry;
use crate::{Call, Error, Result, Type, Value, error};

#[inline]
fn in_range(value: i64, ty: Type) -> bool {
    match ty {
        Type::INT4 => i32::try_from(value).is_ok(),
        Type::INT2 => i16::try_from(value).is_ok(),
        _ => true,
    }
}

/// A result as a value of `ty`. `None` is one that has already overflowed.
#[inline]
pub(crate) fn fit(value: Option<i64>, ty: Type) -> Result<Value> {
    match value {
        Some(value) if in_range(value, ty) => Ok(Value::Int(value)),
        _ => Err(error!(NUMERIC_VALUE_OUT_OF_RANGE, "{ty} out of range")),
    }
}

/// Whether `text` starts with a minus, and what follows its sign.
pub(crate) fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// The radix that a prefix such as `0x` gives, and the digits after it.
pub(crate) fn split_radix(text: &str) -> (u32, &str) {
    let radix = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => return (10, text),
    };
    (radix, text[2..].strip_prefix('_').unwrap_or(&text[2..]))
}

/// The digits of `text`, which may have single underscores between them.
pub(crate) fn without_underscores(text: &str, radix: u32) -> Option<Cow<'_, str>> {
    let all_digits = |group: &str| group.chars().all(|c| c.is_digit(radix));
    if all_digits(text) {
        return Some(text.into());
    }
    let grouped = text
        .split('_')
        .all(|group| !group.is_empty() && all_digits(group));
    grouped.then(|| text.replace('_', "").into())
}

/// Reads an integer of type `ty`.
pub(crate) fn parse(text: &str, ty: Type) -> Result<i64> {
    let out_of_range = || {
        error!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "value \"{text}\" is out of range for type {ty}"
        )
    };
    let (negative, body) = split_sign(trim_space(text));
    let (radix, digits) = match split_radix(body) {
        // OIDs are read as C reads numbers.
        (10, digits) if ty == Type::OID && digits.starts_with('0') => (8, digits),
        split => split,
    };
    let Some(digits) = without_underscores(digits, radix).filter(|digits| !digits.is_empty())
    else {
        // Digits are read from the left, so too many of them are noticed before what follows.
        let leading = &digits[..digits
            .find(|c: char| !c.is_digit(radix))
            .unwrap_or(0)
            .saturating_sub(1)];
        let limit = match ty {
            Type::INT2 => 1 << 15,
            Type::INT4 => 1 << 31,
            _ => 1 << 63,
        } / u128::from(radix);
        let is_too_long =
            !leading.is_empty() && u128::from_str_radix(leading, radix).map_or(true, |n| n > limit);
        return Err(if is_too_long {
            out_of_range()
        } else {
            Error::invalid_input(&ty.to_string(), text)
        });
    };
    let magnitude = i128::from_str_radix(&digits, radix).ok();
    let value = magnitude.and_then(|n| i64::try_from(if negative { -n } else { n }).ok());
    let value = match ty {
        Type::OID | Type::XID | Type::CID => {
            let fits = |n: &i64| (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(n);
            value.filter(fits).map(|n| i64::from(n as u32))
        }
        _ => value.filter(|n| in_range(*n, ty)),
    };
    value.ok_or_else(out_of_range)
}

/// The signatures of a binary operation on two integers of one width.
macro_rules! same_widths {
    ($name:literal) => {
        concat!(
            $name,
            "(int2, int2) -> int2;",
            $name,
            "(int4, int4) -> int4;",
            $name,
            "(int8, int8) -> int8"
        )
    };
}

/// The signatures of an operator on any two integers.
macro_rules! all_widths {
    ($name:literal) => {
        concat!(
            same_widths!($name),
            ";",
            $name,
            "(int2, int4) -> int4;",
            $name,
            "(int4, int2) -> int4;",
            $name,
            "(int2, int8) -> int8;",
            $name,
            "(int8, int2) -> int8;",
            $name,
            "(int4, int8) -> int8;",
            $name,
            "(int8, int4) -> int8"
        )
    };
}

/// The signatures of an operation that keeps the width of its first argument.
macro_rules! each_width {
    ($name:literal $(, $more:literal)?) => {
        concat!(
            $name, "(int2", $($more,)? ") -> int2;",
            $name, "(int4", $($more,)? ") -> int4;",
            $name, "(int8", $($more,)? ") -> int8"
        )
    };
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar(all_widths!("+"), |c, a| binary(c, a, i64::checked_add));
    r.scalar(all_widths!("-"), |c, a| binary(c, a, i64::checked_sub));
    r.scalar(all_widths!("*"), |c, a| binary(c, a, i64::checked_mul));
    r.scalar(all_widths!("/"), |c, a| divide(c, a, i64::checked_div));
    r.scalar(same_widths!("% mod"), |c, a| {
        divide(c, a, |x, y| Some(x.wrapping_rem(y)))
    });
    r.scalar(same_widths!("&"), |c, a| binary(c, a, |x, y| Some(x & y)));
    r.scalar(same_widths!("|"), |c, a| binary(c, a, |x, y| Some(x | y)));
    r.scalar(same_widths!("#"), |c, a| binary(c, a, |x, y| Some(x ^ y)));
    r.scalar(each_width!("<<", ", int4"), |c, a| {
        shift(c, a, |x, by| x << by)
    });
    r.scalar(each_width!(">>", ", int4"), |c, a| {
        shift(c, a, |x, by| x >> by)
    });
    r.scalar(each_width!("+"), |_, a| Ok(a[0].clone()));
    r.scalar(each_width!("-"), |c, a| {
        fit(a[0].int()?.checked_neg(), c.returns)
    });
    r.scalar(each_width!("@ abs"), |c, a| {
        fit(a[0].int()?.checked_abs(), c.returns)
    });
    r.scalar(each_width!("~"), |_, a| Ok(Value::Int(!a[0].int()?)));
    r.scalar(
        "gcd(int4, int4) -> int4; gcd(int8, int8) -> int8",
        |c, a| binary(c, a, |x, y| i128::from(x).gcd(&y.into()).try_into().ok()),
    );
    r.scalar(
        "lcm(int4, int4) -> int4; lcm(int8, int8) -> int8",
        |c, a| binary(c, a, |x, y| i128::from(x).lcm(&y.into()).try_into().ok()),
    );
    r.scalar("to_hex(int4) -> text; to_hex(int8) -> text", |c, a| {
        Ok(format!("{:x}", unsigned(c, a)?).into())
    });
    r.scalar("to_oct(int4) -> text; to_oct(int8) -> text", |c, a| {
        Ok(format!("{:o}", unsigned(c, a)?).into())
    });
    r.scalar("to_bin(int4) -> text; to_bin(int8) -> text", |c, a| {
        Ok(format!("{:b}", unsigned(c, a)?).into())
    });
}

#[inline]
fn binary(call: &Call, a: &[Value], operation: impl Fn(i64, i64) -> Option<i64>) -> Result<Value> {
    fit(operation(a[0].int()?, a[1].int()?), call.returns)
}

fn divide(call: &Call, a: &[Value], operation: impl Fn(i64, i64) -> Option<i64>) -> Result<Value> {
    if a[1].int()? == 0 {
        return Err(Error::division_by_zero());
    }
    binary(call, a, operation)
}

/// Shifts wrap, and take their count modulo the width, as the processor does under Postgres.
fn shift(call: &Call, a: &[Value], operation: fn(i64, i64) -> i64) -> Result<Value> {
    let (x, by) = (a[0].int()?, a[1].int()?);
    Ok(match call.returns {
        Type::INT2 => (operation(x, by & 31) as i16).into(),
        Type::INT4 => (operation(x, by & 31) as i32).into(),
        _ => operation(x, by & 63).into(),
    })
}

/// The argument in two's complement, at the width of its type.
fn unsigned(call: &Call, a: &[Value]) -> Result<u64> {
    let x = a[0].int()?;
    Ok(if call.arg_types[0] == Type::INT4 {
        u64::from(x as u32)
    } else {
        x as u64
    })
}
