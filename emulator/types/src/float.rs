//! `real` and `double precision`, and the mathematical functions on them.

use std::f64::consts::PI;
use std::fmt::{Display, LowerExp, Write};
use std::str::FromStr;

use crate::integer::split_sign;
use crate::io::trim_space;
use crate::registry::Registry;
use crate::{Call, Env, Error, Result, Type, Value, bail, error};

/// Reads a float of type `ty`.
pub(crate) fn parse(text: &str, ty: Type) -> Result<Value> {
    let trimmed = trim_space(text);
    if matches!(split_sign(trimmed).1.as_bytes(), [b'0', b'x' | b'X', ..]) {
        return Err(Error::unsupported("a float in hexadecimal"));
    }
    let parsed = match ty {
        Type::FLOAT4 => trimmed.parse().map(Value::Float4),
        _ => trimmed.parse().map(Value::Float8),
    };
    let value = parsed.map_err(|_| Error::invalid_input(&ty.to_string(), text))?;
    let mantissa = trimmed.split(['e', 'E']).next().unwrap_or("");
    let float = value.float()?;
    if (float == 0.0 || float.is_infinite()) && mantissa.contains(|c| ('1'..='9').contains(&c)) {
        bail!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "\"{trimmed}\" is out of range for type {ty}"
        );
    }
    Ok(value)
}

/// Appends the shortest text that reads back as the same `real`.
pub(crate) fn print_f32(value: f32, out: &mut String) {
    print(value, 6, out);
}

pub(crate) fn print_real(value: f32, env: &dyn Env, out: &mut String) {
    match env.style().extra_float_digits {
        extra @ ..=0 if value.is_finite() => print_rounded(value.into(), 6 + extra, out),
        _ => print_f32(value, out),
    }
}

pub(crate) fn print_double(value: f64, env: &dyn Env, out: &mut String) {
    match env.style().extra_float_digits {
        extra @ ..=0 if value.is_finite() => print_rounded(value, 15 + extra, out),
        _ => print(value, 15, out),
    }
}

/// As C's `%g`.
fn print_rounded(value: f64, digits: i8, out: &mut String) {
    let decimals = digits.max(1) as usize - 1;
    let scientific = format!("{value:.decimals$e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let trimmed = |text: &str| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text.to_owned(),
    };
    out.push_str(&if (-4..=decimals as i32).contains(&exponent) {
        trimmed(&format!(
            "{value:.*}",
            (decimals as i32 - exponent) as usize
        ))
    } else {
        format!("{}e{exponent:+03}", trimmed(mantissa))
    });
}

/// From `10^precision` up, and below 0.0001, a float has an exponent.
fn print<F: LowerExp + Display + FromStr + PartialEq>(value: F, precision: i32, out: &mut String) {
    let mut shortest = format!("{value:e}");
    // Postgres takes no text that lies exactly halfway to the next float, as `1e23` does.
    while let Some(decimals) = decimals_if_halfway(&shortest, &value, precision) {
        shortest = format!("{value:.*e}", decimals + 1);
    }
    let Some((mantissa, exponent)) = shortest.split_once('e') else {
        return out.push_str(&shortest.replace("inf", "Infinity"));
    };
    let exponent: i32 = exponent.parse().unwrap_or(0);
    let decimals = mantissa.split_once('.').map_or(0, |(_, rest)| rest.len());
    // Between two shortest forms that are equally near, Postgres takes the even one. Rust does
    // so only when it is told the number of digits.
    let even = (decimals as i32 >= precision).then(|| format!("{value:.decimals$e}"));
    let even = even.filter(|even| even.parse().is_ok_and(|read: F| read == value));
    let _ = match even.as_ref().and_then(|even| even.split_once('e')) {
        None if (-4..precision).contains(&exponent) => write!(out, "{value}"),
        Some(_) if (-4..precision).contains(&exponent) => {
            write!(out, "{value:.*}", (decimals as i32 - exponent) as usize)
        }
        even => write!(
            out,
            "{}e{exponent:+03}",
            even.map_or(mantissa, |even| even.0)
        ),
    };
}

/// How many decimals the text has, if it does not lie strictly among those that read as `value`.
/// Only a large number can be written both briefly and exactly halfway.
fn decimals_if_halfway<F: FromStr + PartialEq>(
    text: &str,
    value: &F,
    precision: i32,
) -> Option<usize> {
    let (mantissa, exponent) = text.split_once('e')?;
    let exponent = exponent
        .parse::<i32>()
        .ok()
        .filter(|exponent| *exponent >= precision)?;
    let decimals = mantissa.split_once('.').map_or(0, |(_, rest)| rest.len());
    let digits: i64 = mantissa.replace('.', "").parse().ok()?;
    let reads_back = |whole: u64, filler: &str| {
        let sign = if digits < 0 { "-" } else { "" };
        let nudged = format!(
            "{sign}{whole}.{}1e{}",
            filler.repeat(40),
            exponent - decimals as i32
        );
        nudged.parse().is_ok_and(|read: F| read == *value)
    };
    let whole = digits.unsigned_abs();
    (!reads_back(whole, "0") || !reads_back(whole - 1, "9")).then_some(decimals)
}

/// A result of type `ty`, unless it became infinite or zero where the operands give no reason.
pub(crate) fn checked(
    result: f64,
    ty: Type,
    may_be_infinite: bool,
    may_be_zero: bool,
) -> Result<Value> {
    let narrow = ty == Type::FLOAT4;
    let result = if narrow {
        f64::from(result as f32)
    } else {
        result
    };
    if result.is_infinite() && !may_be_infinite {
        bail!(NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: overflow");
    }
    if result == 0.0 && !may_be_zero {
        bail!(NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: underflow");
    }
    Ok(if narrow {
        Value::Float4(result as f32)
    } else {
        Value::Float8(result)
    })
}

/// `x + y` as a value of `ty`.
pub(crate) fn add(x: f64, y: f64, ty: Type) -> Result<Value> {
    checked(x + y, ty, x.is_infinite() || y.is_infinite(), true)
}

pub(crate) fn negative_root() -> Error {
    error!(
        INVALID_ARGUMENT_FOR_POWER_FUNCTION,
        "cannot take square root of a negative number"
    )
}

pub(crate) fn check_logarithm(x: f64) -> Result<()> {
    if x <= 0.0 {
        let what = if x == 0.0 {
            "zero"
        } else {
            "a negative number"
        };
        bail!(
            INVALID_ARGUMENT_FOR_LOGARITHM,
            "cannot take logarithm of {what}"
        );
    }
    Ok(())
}

pub(crate) fn check_power(base: f64, negative_exponent: bool, whole_exponent: bool) -> Result<()> {
    if base == 0.0 && negative_exponent {
        bail!(
            INVALID_ARGUMENT_FOR_POWER_FUNCTION,
            "zero raised to a negative power is undefined"
        );
    }
    if base < 0.0 && !whole_exponent {
        bail!(
            INVALID_ARGUMENT_FOR_POWER_FUNCTION,
            "a negative number raised to a non-integer power yields a complex result"
        );
    }
    Ok(())
}

/// The signatures of an operator on any two floats.
macro_rules! all_widths {
    ($name:literal) => {
        concat!(
            $name,
            "(float4, float4) -> float4;",
            $name,
            "(float8, float8) -> float8;",
            $name,
            "(float4, float8) -> float8;",
            $name,
            "(float8, float4) -> float8"
        )
    };
}

/// Declares functions from `float8` to `float8`.
macro_rules! unary {
    ($r:ident, $wrapper:ident: $($name:literal $function:expr),*) => {
        $($r.scalar(concat!($name, "(float8) -> float8"), |c, a| $wrapper(c, a, $function));)*
    };
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar(all_widths!("+"), |c, a| {
        add(a[0].float()?, a[1].float()?, c.returns)
    });
    r.scalar(all_widths!("-"), |c, a| {
        add(a[0].float()?, -a[1].float()?, c.returns)
    });
    r.scalar(all_widths!("*"), |c, a| {
        let (x, y) = (a[0].float()?, a[1].float()?);
        checked(
            x * y,
            c.returns,
            x.is_infinite() || y.is_infinite(),
            x == 0.0 || y == 0.0,
        )
    });
    r.scalar(all_widths!("/"), |c, a| {
        let (x, y) = (a[0].float()?, a[1].float()?);
        if y == 0.0 && !x.is_nan() {
            return Err(Error::division_by_zero());
        }
        checked(
            x / y,
            c.returns,
            x.is_infinite(),
            x == 0.0 || y.is_infinite(),
        )
    });
    r.scalar("^ power pow(float8, float8) -> float8", |c, a| {
        let (x, y) = (a[0].float()?, a[1].float()?);
        check_power(x, y < 0.0, y.is_nan() || y.floor() == y)?;
        let infinite = x.is_infinite() || y.is_infinite();
        checked(x.powf(y), c.returns, infinite, infinite || x == 0.0)
    });
    r.scalar("+(float4) -> float4; +(float8) -> float8", |_, a| {
        Ok(a[0].clone())
    });
    r.scalar("-(float4) -> float4; -(float8) -> float8", |c, a| {
        total(c, a, |x| -x)
    });
    r.scalar(
        "@ abs(float4) -> float4; @ abs(float8) -> float8",
        |c, a| total(c, a, f64::abs),
    );
    r.scalar("pi() -> float8", |_, _| Ok(PI.into()));
    r.scalar("|/ sqrt(float8) -> float8", |_, a| match a[0].float()? {
        x if x < 0.0 => Err(negative_root()),
        x => Ok(x.sqrt().into()),
    });
    r.scalar("atan2(float8, float8) -> float8", |_, a| {
        Ok(a[0].float()?.atan2(a[1].float()?).into())
    });
    r.scalar("atan2d(float8, float8) -> float8", |_, a| {
        Ok(atan_degrees(a[0].float()?.atan2(a[1].float()?)).into())
    });

    unary!(r, total: "ceil ceiling" f64::ceil, "floor" f64::floor, "trunc dtrunc" f64::trunc,
        "round dround" f64::round_ties_even, "||/ cbrt" |x| cbrt(x), "atan" f64::atan,
        "atand" |x| atan_degrees(x.atan()), "sinh" f64::sinh, "cosh" f64::cosh, "tanh" f64::tanh,
        "asinh" |x| asinh(x), "erf" |x| erf(x), "erfc" |x| erfc(x),
        "sign" |x| f64::from(i8::from(x > 0.0) - i8::from(x < 0.0)));
    unary!(r, partial: "sin" f64::sin, "cos" f64::cos, "tan" f64::tan, "cot" |x| 1.0 / x.tan(),
        "asin" f64::asin, "acos" f64::acos, "acosh" |x| acosh(x), "atanh" |x| atanh(x),
        "sind" |x| sin_cos_degrees(x).0, "cosd" |x| sin_cos_degrees(x).1,
        "tand" |x| tan_degrees(x, false), "cotd" |x| tan_degrees(x, true),
        "asind" asin_degrees, "acosd" acos_degrees);
    unary!(r, scaling: "exp dexp" f64::exp, "degrees" |x| x / RADIANS_PER_DEGREE, "radians" |x| x * RADIANS_PER_DEGREE);
    unary!(r, logarithm: "ln dlog1" f64::ln, "log log10 dlog10" f64::log10);
}

// The C library's versions, which Postgres calls. Rust's own are missing or less exact.
// SAFETY: these are C99 functions of one double, defined for every argument.
unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
    safe fn erfc(x: f64) -> f64;
    // Under its usual name, the linker would take the one from Rust's runtime.
    #[cfg_attr(all(target_os = "linux", target_env = "gnu"), link_name = "cbrtf64")]
    safe fn cbrt(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn acosh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
}

/// A function that cannot fail.
fn total(call: &Call, a: &[Value], function: fn(f64) -> f64) -> Result<Value> {
    checked(function(a[0].float()?), call.returns, true, true)
}

/// A function that gives NaN outside its domain.
fn partial(_: &Call, a: &[Value], function: fn(f64) -> f64) -> Result<Value> {
    let x = a[0].float()?;
    let result = function(x);
    if result.is_nan() && !x.is_nan() {
        bail!(NUMERIC_VALUE_OUT_OF_RANGE, "input is out of range");
    }
    Ok(result.into())
}

/// A function whose result may be too large or too small.
fn scaling(call: &Call, a: &[Value], function: fn(f64) -> f64) -> Result<Value> {
    let x = a[0].float()?;
    checked(
        function(x),
        call.returns,
        x.is_infinite(),
        x == 0.0 || x.is_infinite(),
    )
}

fn logarithm(call: &Call, a: &[Value], function: fn(f64) -> f64) -> Result<Value> {
    check_logarithm(a[0].float()?)?;
    total(call, a, function)
}

const RADIANS_PER_DEGREE: f64 = PI / 180.0;

// The functions in degrees are scaled so that 30, 45, 60 and 90 degrees give exact results.

fn atan_degrees(radians: f64) -> f64 {
    radians / 1.0_f64.atan() * 45.0
}

fn asin_degrees(x: f64) -> f64 {
    let size = x.abs();
    let angle = if size <= 0.5 {
        size.asin() / 0.5_f64.asin() * 30.0
    } else {
        90.0 - acos_degrees(size)
    };
    angle.copysign(x)
}

fn acos_degrees(x: f64) -> f64 {
    if x <= 0.5 {
        90.0 - asin_degrees(x)
    } else {
        x.acos() / 0.5_f64.acos() * 60.0
    }
}

fn sin_cos_degrees(angle: f64) -> (f64, f64) {
    let sine = |x: f64| (x * RADIANS_PER_DEGREE).sin() / (30.0 * RADIANS_PER_DEGREE).sin() / 2.0;
    let versine = |x: f64| 1.0 - (x * RADIANS_PER_DEGREE).cos();
    let cosine = |x: f64| 1.0 - versine(x) / versine(60.0) / 2.0;
    let (mut x, mut sin_sign, mut cos_sign) = (angle % 360.0, 1.0, 1.0);
    if x < 0.0 {
        (x, sin_sign) = (-x, -sin_sign);
    }
    if x > 180.0 {
        (x, sin_sign) = (360.0 - x, -sin_sign);
    }
    if x > 90.0 {
        (x, cos_sign) = (180.0 - x, -1.0);
    }
    let sin = if x <= 30.0 { sine(x) } else { cosine(90.0 - x) };
    let cos = if x <= 60.0 { cosine(x) } else { sine(90.0 - x) };
    (sin_sign * sin, cos_sign * cos)
}

fn tan_degrees(angle: f64, inverse: bool) -> f64 {
    let ratio = |(sin, cos): (f64, f64)| if inverse { cos / sin } else { sin / cos };
    // Adding zero turns -0 into 0.
    ratio(sin_cos_degrees(angle)) / ratio(sin_cos_degrees(45.0)) + 0.0
}
