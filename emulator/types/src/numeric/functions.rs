//! Operators and functions on `numeric`.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Numeric, Rounding, overflow};
use crate::registry::Registry;
use crate::{Result, Value, bail};

pub(crate) fn register(r: &mut Registry) {
    super::picture::register(r);
    r.scalar("+(numeric, numeric) -> numeric", |_, a| {
        binary(a, Numeric::add)
    });
    r.scalar("-(numeric, numeric) -> numeric", |_, a| {
        binary(a, Numeric::sub)
    });
    r.scalar("*(numeric, numeric) -> numeric", |_, a| {
        binary(a, Numeric::mul)
    });
    r.scalar("/(numeric, numeric) -> numeric", |_, a| {
        binary(a, Numeric::div)
    });
    r.scalar("% mod(numeric, numeric) -> numeric", |_, a| {
        binary(a, Numeric::rem)
    });
    r.scalar("^ power pow(numeric, numeric) -> numeric", |_, a| {
        binary(a, Numeric::pow)
    });
    r.scalar(
        "div numeric_div_trunc(numeric, numeric) -> numeric",
        |_, a| binary(a, |x, y| x.div_to(y, 0, Rounding::TowardZero)),
    );
    r.scalar("log numeric_log(numeric, numeric) -> numeric", |_, a| {
        binary(a, |base, x| x.log(base))
    });
    r.scalar("gcd(numeric, numeric) -> numeric", |_, a| {
        on_coefficients(a, BigInt::gcd)
    });
    r.scalar("lcm(numeric, numeric) -> numeric", |_, a| {
        on_coefficients(a, BigInt::lcm)
    });

    r.scalar("+(numeric) -> numeric", |_, a| Ok(a[0].clone()));
    r.scalar("-(numeric) -> numeric", |_, a| {
        Ok(a[0].numeric()?.neg().into())
    });
    r.scalar("@ abs(numeric) -> numeric", |_, a| {
        Ok(a[0].numeric()?.abs().into())
    });
    r.scalar("sqrt numeric_sqrt(numeric) -> numeric", |_, a| {
        Ok(a[0].numeric()?.sqrt()?.into())
    });
    r.scalar("exp numeric_exp(numeric) -> numeric", |_, a| {
        Ok(a[0].numeric()?.exp()?.into())
    });
    r.scalar("ln numeric_ln(numeric) -> numeric", |_, a| {
        Ok(a[0].numeric()?.ln()?.into())
    });
    r.scalar("log log10(numeric) -> numeric", |_, a| {
        Ok(a[0].numeric()?.log(&10.into())?.into())
    });
    r.scalar("sign(numeric) -> numeric", |_, a| {
        let x = a[0].numeric()?;
        Ok(if x.is_nan() {
            Numeric::NAN
        } else {
            x.signum().into()
        }
        .into())
    });

    r.scalar(
        "round(numeric) -> numeric; round(numeric, int4) -> numeric",
        |_, a| rescale(a, Rounding::Nearest),
    );
    r.scalar(
        "trunc(numeric) -> numeric; trunc(numeric, int4) -> numeric",
        |_, a| rescale(a, Rounding::TowardZero),
    );
    r.scalar("ceil ceiling(numeric) -> numeric", |_, a| {
        rescale(a, Rounding::Up)
    });
    r.scalar("floor(numeric) -> numeric", |_, a| {
        rescale(a, Rounding::Down)
    });
    r.scalar("trim_scale(numeric) -> numeric", |_, a| {
        Ok(a[0].numeric()?.trim_scale().into())
    });
    r.scalar("scale(numeric) -> int4", |_, a| Ok(scale(a[0].numeric()?)));
    r.scalar("min_scale(numeric) -> int4", |_, a| {
        Ok(scale(&a[0].numeric()?.trim_scale()))
    });
    r.scalar("factorial(int8) -> numeric", |_, a| factorial(a[0].int()?));
    r.scalar(
        "width_bucket(numeric, numeric, numeric, int4) -> int4; width_bucket(float8, float8, float8, int4) -> int4",
        |_, a| width_bucket(a),
    );
}

fn binary(a: &[Value], operation: impl Fn(&Numeric, &Numeric) -> Result<Numeric>) -> Result<Value> {
    operation(a[0].numeric()?, a[1].numeric()?).map(Value::Numeric)
}

fn on_coefficients(a: &[Value], operation: fn(&BigInt, &BigInt) -> BigInt) -> Result<Value> {
    binary(a, |x, y| {
        if !x.is_finite() || !y.is_finite() {
            return Ok(Numeric::NAN);
        }
        let scale = x.scale().max(y.scale());
        Numeric::from_big(
            operation(&x.coefficient_at(scale), &y.coefficient_at(scale)),
            scale,
        )
        .checked()
    })
}

fn rescale(a: &[Value], rounding: Rounding) -> Result<Value> {
    let scale = a.get(1).map_or(Ok(0), Value::int)?;
    Ok(a[0]
        .numeric()?
        .rescale(scale as i32, rounding)
        .checked()?
        .into())
}

fn scale(number: &Numeric) -> Value {
    number.is_finite().then(|| number.scale()).into()
}

fn factorial(n: i64) -> Result<Value> {
    /// The largest number whose factorial fits.
    const LIMIT: i64 = 32_177;
    match n {
        ..0 => bail!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "factorial of a negative number is undefined"
        ),
        0..=LIMIT => Ok(Numeric::from_big((1..=n).product(), 0).into()),
        _ => Err(overflow()),
    }
}

fn width_bucket(a: &[Value]) -> Result<Value> {
    // Most values lie within the bounds, and need no exact test.
    if let [
        Value::Float8(x),
        Value::Float8(from),
        Value::Float8(to),
        Value::Int(count @ 1..),
    ] = a
        && (from..to).contains(&x)
        && (to - from).is_finite()
    {
        let index = (*count as f64 * ((x - from) / (to - from))) as i64;
        return Ok((index.min(count - 1) + 1).into());
    }
    let exact = |value: &Value| match value {
        Value::Float8(float) => Numeric::parse(&format!("{float:e}")),
        _ => value.numeric().cloned(),
    };
    let (x, from, to, count) = (exact(&a[0])?, exact(&a[1])?, exact(&a[2])?, a[3].int()?);
    let problem = if count <= 0 {
        Some("count must be greater than zero")
    } else if x.is_nan() || from.is_nan() || to.is_nan() {
        Some("operand, lower bound, and upper bound cannot be NaN")
    } else if !from.is_finite() || !to.is_finite() {
        Some("lower and upper bounds must be finite")
    } else {
        (from == to).then_some("lower bound cannot equal upper bound")
    };
    if let Some(problem) = problem {
        bail!(INVALID_ARGUMENT_FOR_WIDTH_BUCKET_FUNCTION, "{problem}");
    }
    let index = match (&a[0], &a[1], &a[2]) {
        (Value::Float8(x), Value::Float8(from), Value::Float8(to)) => {
            let part = if (to - from).is_finite() { 1.0 } else { 0.5 };
            let share = (x * part - from * part) / (to * part - from * part);
            Numeric::from_f64((count as f64 * share).floor())
        }
        _ => x
            .sub(&from)?
            .mul(&count.into())?
            .div_to(&to.sub(&from)?, 0, Rounding::Down)?,
    };
    // Rounding must not carry a value that is inside the bounds past the last bucket.
    let is_beyond = if from < to { x >= to } else { x <= to };
    let last = if is_beyond { count } else { count - 1 };
    let index = index.clamp((-1).into(), last.into()).to_i64();
    crate::integer::fit(index.map(|index| index + 1), crate::Type::INT4)
}
