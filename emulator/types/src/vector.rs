//! pgvector's `vector`, and `halfvec`, which is held the same way after rounding.

use crate::aggregate::{fold, gather};
use crate::cast::convert_number;
use crate::io::trim_space;
use crate::registry::Registry;
use crate::{Array, Bits, Call, Cast, CastContext, Error, Result, Type, Value, bail, float};

pub(crate) const MAX_DIMENSIONS: usize = 16_000;
/// The largest finite float of 16 bits.
const MAX_HALF: f32 = 65_504.0;

pub(crate) fn parse(text: &str, ty: Type) -> Result<Value> {
    let invalid = || Error::invalid_input(&ty.to_string(), text);
    let opened = trim_space(text)
        .strip_prefix('[')
        .ok_or_else(|| invalid().with_detail("Vector contents must start with \"[\"."))?;
    let inner = trim_space(opened.strip_suffix(']').ok_or_else(invalid)?);
    let items = inner.split(',').filter(|_| !inner.is_empty()).map(|item| {
        match trim_space(item).parse::<f32>() {
            Ok(x) if x.is_infinite() && item.contains(|c: char| c.is_ascii_digit()) => bail!(
                NUMERIC_VALUE_OUT_OF_RANGE,
                "\"{item}\" is out of range for type {ty}"
            ),
            parsed => parsed.map_err(|_| invalid()),
        }
    });
    make(items.take(MAX_DIMENSIONS + 1).collect::<Result<_>>()?, ty)
}

pub(crate) fn print(values: &[f32], out: &mut String) {
    out.push('[');
    for (at, value) in values.iter().enumerate() {
        out.push_str(if at > 0 { "," } else { "" });
        float::print_f32(*value, out);
    }
    out.push(']');
}

fn make(mut values: Vec<f32>, ty: Type) -> Result<Value> {
    if values.is_empty() {
        bail!(DATA_EXCEPTION, "{ty} must have at least 1 dimension");
    }
    if values.len() > MAX_DIMENSIONS {
        bail!(
            PROGRAM_LIMIT_EXCEEDED,
            "{ty} cannot have more than {MAX_DIMENSIONS} dimensions"
        );
    }
    for value in &mut values {
        if !value.is_finite() {
            bail!(
                DATA_EXCEPTION,
                "{} not allowed in {ty}",
                if value.is_nan() {
                    "NaN"
                } else {
                    "infinite value"
                }
            );
        }
        if ty == Type::HALFVEC {
            *value = to_half(*value)?;
        }
    }
    Ok(Value::Vector(values.into()))
}

/// The nearest float of 16 bits, which has 10 after its point and an exponent from -14.
fn to_half(value: f32) -> Result<f32> {
    let exponent = (value.to_bits() >> 23 & 0xFF) as i32 - 127;
    let step = 2_f32.powi(exponent.max(-14) - 10);
    match (value / step).round_ties_even() * step {
        half if half.abs() > MAX_HALF => bail!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "\"{value}\" is out of range for type halfvec"
        ),
        half => Ok(half),
    }
}

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    use Type as T;
    let to_array = |value: &Value, _, _, _: &dyn crate::Env| {
        Ok(Array::of(T::FLOAT4, value.vector()?.iter().copied()).into())
    };
    match (from, to) {
        (T::VECTOR, T::HALFVEC) => Cast::with(CastContext::Implicit, |value, to, _, _| {
            make(value.vector()?.to_vec(), to)
        }),
        (T::HALFVEC, T::VECTOR) => Cast::unchanged(CastContext::Assignment),
        (T::VECTOR, T::FLOAT4_ARRAY) => Cast::with(CastContext::Implicit, to_array),
        (T::HALFVEC, T::FLOAT4_ARRAY) => Cast::with(CastContext::Assignment, to_array),
        (
            T::INT4_ARRAY | T::FLOAT4_ARRAY | T::FLOAT8_ARRAY | T::NUMERIC_ARRAY,
            T::VECTOR | T::HALFVEC,
        ) => Cast::with(CastContext::Assignment, |value, to, _, _| {
            let array = value.array()?;
            if array.dimensions.len() > 1 {
                bail!(DATA_EXCEPTION, "array must be 1-D");
            }
            let values = array.values.iter().map(|item| match item {
                Value::Null => bail!(NULL_VALUE_NOT_ALLOWED, "array must not contain nulls"),
                _ => Ok(convert_number(item, T::FLOAT8)?.float()? as f32),
            });
            make(values.collect::<Result<_>>()?, to)
        }),
        _ => None,
    }
}

pub(crate) fn register(r: &mut Registry) {
    macro_rules! declare {
        ($v:literal $norm:literal) => {
            r.scalar(
                concat!("<-> l2_distance(", $v, ",", $v, ") -> float8"),
                |_, a| {
                    Ok(
                        sum(a, |x, y| (x - y) * (x - y), |x, y| product(x - y, x - y))?
                            .sqrt()
                            .into(),
                    )
                },
            );
            r.scalar(
                concat!("<+> l1_distance(", $v, ",", $v, ") -> float8"),
                |_, a| Ok(sum(a, |x, y| (x - y).abs(), |x, y| (x - y).abs().into())?.into()),
            );
            r.scalar(concat!("<#>(", $v, ",", $v, ") -> float8"), |_, a| {
                Ok((-dot(a)?).into())
            });
            r.scalar(
                concat!("inner_product(", $v, ",", $v, ") -> float8"),
                |_, a| Ok(dot(a)?.into()),
            );
            r.scalar(
                concat!("<=> cosine_distance(", $v, ",", $v, ") -> float8"),
                cosine_distance,
            );
            r.scalar(concat!("+(", $v, ",", $v, ") -> ", $v), |c, a| {
                combine(c, &a[0], &a[1], |x, y| x + y)
            });
            r.scalar(concat!("-(", $v, ",", $v, ") -> ", $v), |c, a| {
                combine(c, &a[0], &a[1], |x, y| x - y)
            });
            r.scalar(concat!("*(", $v, ",", $v, ") -> ", $v), |c, a| {
                combine(c, &a[0], &a[1], |x, y| x * y)
            });
            r.scalar(concat!("||(", $v, ",", $v, ") -> ", $v), |c, a| {
                make([a[0].vector()?, a[1].vector()?].concat(), c.returns)
            });
            r.scalar(concat!("vector_dims(", $v, ") -> int4"), |_, a| {
                Ok(a[0].vector()?.len().into())
            });
            r.scalar(concat!($norm, "(", $v, ") -> float8"), |_, a| {
                Ok(norm(a[0].vector()?).into())
            });
            r.scalar(concat!("l2_normalize(", $v, ") -> ", $v), normalize);
            r.scalar(
                concat!("subvector(", $v, ", int4, int4) -> ", $v),
                subvector,
            );
            r.scalar(concat!("binary_quantize(", $v, ") -> bit"), quantize);
            r.aggregate(concat!("sum(", $v, ") -> ", $v), || {
                fold(|c, sum, next| combine(c, sum, next, |x, y| x + y))
            });
            r.aggregate(concat!("avg(", $v, ") -> ", $v), || gather(average));
        };
    }
    declare!("vector" "vector_norm");
    declare!("halfvec" "l2_norm");
}

fn pairs<'a>(a: &'a Value, b: &'a Value) -> Result<impl Iterator<Item = (f32, f32)> + 'a> {
    let (a, b) = (a.vector()?, b.vector()?);
    if a.len() != b.len() {
        bail!(
            DATA_EXCEPTION,
            "different vector dimensions {} and {}",
            a.len(),
            b.len()
        );
    }
    Ok(a.iter().copied().zip(b.iter().copied()))
}

/// Sums in single precision, as pgvector does: whole blocks side by side, and then the rest with one
/// rounding for each term, as with fused multiply-add. `exact` is `term` in double precision.
fn sum(a: &[Value], term: impl Fn(f32, f32) -> f32, exact: fn(f32, f32) -> f64) -> Result<f64> {
    const LANES: usize = 16;
    let pairs = pairs(&a[0], &a[1])?;
    let blocks = |at: usize| Ok::<_, crate::Error>(a[at].vector()?.as_chunks::<LANES>().0);
    let (left, right, mut lanes) = (blocks(0)?, blocks(1)?, [0.0; LANES]);
    for (x, y) in left.iter().zip(right) {
        lanes = std::array::from_fn(|at| lanes[at] + term(x[at], y[at]));
    }
    let add = |sum: f32, (x, y)| (f64::from(sum) + exact(x, y)) as f32;
    let rest = pairs.skip(left.len() * LANES);
    Ok(rest
        .fold(lanes.iter().fold(0.0, |sum, lane| sum + lane), add)
        .into())
}

fn dot(a: &[Value]) -> Result<f64> {
    sum(a, |x, y| x * y, product)
}

fn product(x: f32, y: f32) -> f64 {
    f64::from(x) * f64::from(y)
}

fn cosine_distance(_: &Call, a: &[Value]) -> Result<Value> {
    let square = |vector: &Value| dot(&[vector.clone(), vector.clone()]);
    let similarity = dot(a)? / (square(&a[0])? * square(&a[1])?).sqrt();
    Ok((1.0 - similarity.clamp(-1.0, 1.0)).into())
}

fn combine(call: &Call, a: &Value, b: &Value, operation: fn(f32, f32) -> f32) -> Result<Value> {
    let values: Vec<f32> = pairs(a, b)?.map(|(x, y)| operation(x, y)).collect();
    if values.iter().any(|value| value.is_infinite()) {
        bail!(NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: overflow");
    }
    make(values, call.returns)
}

fn norm(values: &[f32]) -> f64 {
    values
        .iter()
        .map(|x| f64::from(*x).powi(2))
        .sum::<f64>()
        .sqrt()
}

fn normalize(call: &Call, a: &[Value]) -> Result<Value> {
    let values = a[0].vector()?;
    let length = norm(values).max(f64::MIN_POSITIVE);
    make(
        values
            .iter()
            .map(|x| (f64::from(*x) / length) as f32)
            .collect(),
        call.returns,
    )
}

fn subvector(call: &Call, a: &[Value]) -> Result<Value> {
    let span = crate::text::span(&a[1..]).unwrap_or_default();
    make(
        a[0].vector()?
            .iter()
            .copied()
            .skip(span.start)
            .take(span.len())
            .collect(),
        call.returns,
    )
}

fn quantize(_: &Call, a: &[Value]) -> Result<Value> {
    let digits: String = a[0]
        .vector()?
        .iter()
        .map(|x| if *x > 0.0 { '1' } else { '0' })
        .collect();
    Ok(Bits::parse(&digits)?.into())
}

fn average(call: &Call, vectors: &[Value]) -> Result<Value> {
    let mut sums = vec![0.0; vectors[0].vector()?.len()];
    for vector in vectors {
        sums.iter_mut()
            .zip(pairs(&vectors[0], vector)?)
            .for_each(|(sum, (_, x))| *sum += f64::from(x));
    }
    make(
        sums.iter()
            .map(|sum| (sum / vectors.len() as f64) as f32)
            .collect(),
        call.returns,
    )
}
