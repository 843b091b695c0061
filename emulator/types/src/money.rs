//! `money`, in the en-US format.

use crate::aggregate::fold;
use crate::cast::convert_number;
use crate::io::is_space;
use crate::registry::Registry;
use crate::{Cast, CastContext, Error, Numeric, Result, Type, Value, error};

/// Reads an amount such as `-$1,234.50` or `(12)`, as cents.
pub(crate) fn parse(text: &str) -> Result<i64> {
    fn after_symbol(text: &str) -> &str {
        let text = text.trim_start_matches(is_space);
        text.strip_prefix('$')
            .unwrap_or(text)
            .trim_start_matches(is_space)
    }
    let signed = after_symbol(text);
    let unsigned = after_symbol(signed.strip_prefix(['-', '+', '(']).unwrap_or(signed));
    let amount = unsigned.trim_end_matches(|c| is_space(c) || "$+-)".contains(c));
    // Commas pass anywhere up to the first digit beyond the cents.
    let mut beyond = amount
        .split_once('.')
        .into_iter()
        .flat_map(|(_, fraction)| {
            fraction
                .match_indices(|c: char| c.is_ascii_digit())
                .nth(2)
                .map(|(at, _)| &fraction[at..])
        });
    if beyond.any(|rest| rest.contains(',')) {
        return Err(Error::invalid_input("money", text));
    }
    let digits = amount.replace(',', "");
    if digits.contains(|c: char| !c.is_ascii_digit() && c != '.') {
        return Err(Error::invalid_input("money", text));
    }
    let amount =
        Numeric::parse(&format!("0{digits}")).map_err(|_| Error::invalid_input("money", text))?;
    let cents = to_cents(&if text.contains(['-', '(']) {
        amount.neg()
    } else {
        amount
    })?;
    cents.ok_or_else(|| {
        error!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "value \"{text}\" is out of range for type money"
        )
    })
}

fn to_cents(amount: &Numeric) -> Result<Option<i64>> {
    Ok(amount.mul(&100.into())?.to_i64())
}

pub(crate) fn print(cents: i64, out: &mut String) {
    out.push_str(if cents < 0 { "-$" } else { "$" });
    let whole = (cents.unsigned_abs() / 100).to_string();
    for (at, digit) in whole.char_indices() {
        out.extend((at > 0 && (whole.len() - at).is_multiple_of(3)).then_some(','));
        out.push(digit);
    }
    crate::io::append(out, format_args!(".{:02}", cents.unsigned_abs() % 100));
}

fn fit(cents: Option<i64>) -> Result<Value> {
    cents
        .map(Value::Money)
        .ok_or_else(|| error!(NUMERIC_VALUE_OUT_OF_RANGE, "money out of range"))
}

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    match (from, to) {
        (Type::MONEY, Type::NUMERIC) => Cast::with(CastContext::Assignment, |value, _, _, _| {
            Ok(Numeric::from_scaled(value.money()?.into(), 2).into())
        }),
        (Type::INT4 | Type::INT8 | Type::NUMERIC, Type::MONEY) => {
            Cast::with(CastContext::Assignment, |value, _, _, _| {
                fit(to_cents(convert_number(value, Type::NUMERIC)?.numeric()?)?)
            })
        }
        _ => None,
    }
}

pub(crate) fn register(r: &mut Registry) {
    macro_rules! scaling {
        ($($ty:literal)*) => {$(
            r.scalar(concat!("*(money, ", $ty, ") -> money"), |_, a| multiply(a[0].money()?, &a[1]));
            r.scalar(concat!("*(", $ty, ", money) -> money"), |_, a| multiply(a[1].money()?, &a[0]));
            r.scalar(concat!("/(money, ", $ty, ") -> money"), |_, a| divide(a[0].money()?, &a[1]));
        )*};
    }
    scaling!("int2" "int4" "int8" "float4" "float8");
    r.scalar("+(money, money) -> money", |_, a| {
        fit(a[0].money()?.checked_add(a[1].money()?))
    });
    r.scalar("-(money, money) -> money", |_, a| {
        fit(a[0].money()?.checked_sub(a[1].money()?))
    });
    r.scalar("/(money, money) -> float8", |_, a| match a[1].money()? {
        0 => Err(Error::division_by_zero()),
        divisor => Ok((a[0].money()? as f64 / divisor as f64).into()),
    });
    r.scalar("cashlarger(money, money) -> money", |_, a| {
        Ok((&a[0]).max(&a[1]).clone())
    });
    r.scalar("cashsmaller(money, money) -> money", |_, a| {
        Ok((&a[0]).min(&a[1]).clone())
    });
    r.aggregate("sum(money) -> money", || {
        fold(|_, sum, next| fit(sum.money()?.checked_add(next.money()?)))
    });
}

fn rounded(cents: f64) -> Result<Value> {
    fit(convert_number(&cents.into(), Type::INT8)
        .ok()
        .and_then(|cents| cents.as_int()))
}

fn multiply(cents: i64, factor: &Value) -> Result<Value> {
    match factor {
        Value::Int(factor) => fit(cents.checked_mul(*factor)),
        _ => rounded(cents as f64 * factor.float()?),
    }
}

fn divide(cents: i64, divisor: &Value) -> Result<Value> {
    match divisor {
        _ if divisor.as_int() == Some(0) || divisor.as_float() == Some(0.0) => {
            Err(Error::division_by_zero())
        }
        Value::Int(divisor) => fit(cents.checked_div(*divisor)),
        _ => rounded(cents as f64 / divisor.float()?),
    }
}
