//! Bit strings.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::aggregate::fold;
use crate::bytea::checked_index;
use crate::registry::Registry;
use crate::size::check_size;
use crate::text::{overlay_spans, position, span};
use crate::{Cast, CastContext, Result, Type, Value, bail, error, format_type, integer};

/// A `bit` or `bit varying` value, held as its digits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bits(Arc<str>);

impl Bits {
    /// Reads binary digits, or hex digits after an `x`.
    pub(crate) fn parse(text: &str) -> Result<Bits> {
        let (digits, width, kind) = match text.strip_prefix(['x', 'X']) {
            Some(digits) => (digits, 4, "hexadecimal"),
            None => (text.strip_prefix(['b', 'B']).unwrap_or(text), 1, "binary"),
        };
        check_size(digits.len() * width)?;
        let groups = digits.chars().map(|c| match c.to_digit(1 << width) {
            Some(digit) => Ok(format!("{digit:0width$b}")),
            None => Err(error!(
                INVALID_TEXT_REPRESENTATION,
                "\"{c}\" is not a valid {kind} digit"
            )),
        });
        Ok(Bits(groups.collect::<Result<String>>()?.into()))
    }

    pub(crate) fn length(&self) -> usize {
        self.0.len()
    }

    /// Fits the value to `bit(length)` or `bit varying(length)`.
    pub(crate) fn fit(&self, ty: Type, length: usize, explicit: bool) -> Result<Bits> {
        let (own, name) = (self.0.len(), || format_type(ty, length as i32));
        match ty {
            Type::BIT if own != length && !explicit => bail!(
                STRING_DATA_LENGTH_MISMATCH,
                "bit string length {own} does not match type {}",
                name()
            ),
            _ if own > length && !explicit => bail!(
                STRING_DATA_RIGHT_TRUNCATION,
                "bit string too long for type {}",
                name()
            ),
            Type::BIT => Ok(Bits::from_fn(length, |at| self.get(at as i64))),
            _ => Ok(Bits(self.slice(0..length).into())),
        }
    }

    fn from_fn(length: usize, bit: impl Fn(usize) -> bool) -> Bits {
        Bits(
            (0..length)
                .map(|at| if bit(at) { '1' } else { '0' })
                .collect::<String>()
                .into(),
        )
    }

    /// A bit, counted from the left. Those outside the string are 0.
    fn get(&self, at: i64) -> bool {
        usize::try_from(at).is_ok_and(|at| self.0.as_bytes().get(at) == Some(&b'1'))
    }

    fn slice(&self, span: Range<usize>) -> &str {
        self.0
            .get(span.start..span.end.min(self.0.len()))
            .unwrap_or("")
    }
}

impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    match (from, to) {
        (Type::BIT, Type::VARBIT) | (Type::VARBIT, Type::BIT) => {
            Cast::unchanged(CastContext::Implicit)
        }
        (Type::INT4 | Type::INT8, Type::BIT) => {
            Cast::with(CastContext::Explicit, |value, _, length, _| {
                let (n, length) = (value.int()?, length.max(1) as usize);
                Ok(Bits::from_fn(length, |at| n >> (length - 1 - at).min(63) & 1 == 1).into())
            })
        }
        (Type::BIT, Type::INT4 | Type::INT8) => {
            Cast::with(CastContext::Explicit, |value, to, _, _| {
                let digits = &value.bits()?.0;
                let n = digits
                    .bytes()
                    .fold(0_i64, |n, digit| n << 1 | i64::from(digit & 1));
                let (n, width) = if to == Type::INT4 {
                    (i64::from(n as i32), 32)
                } else {
                    (n, 64)
                };
                integer::fit((digits.len() <= width).then_some(n), to)
            })
        }
        _ => None,
    }
}

pub(crate) fn register(r: &mut Registry) {
    r.extension("vector", register_distances);
    r.scalar("&(bit, bit) -> bit", |_, a| combine(&a[0], &a[1], "AND"));
    r.scalar("|(bit, bit) -> bit", |_, a| combine(&a[0], &a[1], "OR"));
    r.scalar("#(bit, bit) -> bit", |_, a| combine(&a[0], &a[1], "XOR"));
    r.aggregate("bit_and(bit) -> bit", || {
        fold(|_, a, b| combine(a, b, "AND"))
    });
    r.aggregate("bit_or(bit) -> bit", || fold(|_, a, b| combine(a, b, "OR")));
    r.aggregate("bit_xor(bit) -> bit", || {
        fold(|_, a, b| combine(a, b, "XOR"))
    });
    r.scalar("~(bit) -> bit", |_, a| {
        remap(&a[0], |bits, at| !bits.get(at))
    });
    r.scalar("<<(bit, int4) -> bit", |_, a| {
        a[1].int()
            .and_then(|by| remap(&a[0], |bits, at| bits.get(at + by)))
    });
    r.scalar(">>(bit, int4) -> bit", |_, a| {
        a[1].int()
            .and_then(|by| remap(&a[0], |bits, at| bits.get(at - by)))
    });
    r.scalar("||(varbit, varbit) -> varbit", |_, a| {
        joined(&[&a[0].bits()?.0, &a[1].bits()?.0])
    });
    r.scalar("length bit_length(bit) -> int4", |_, a| {
        Ok(a[0].bits()?.0.len().into())
    });
    r.scalar("octet_length(bit) -> int4", |_, a| {
        Ok(a[0].bits()?.0.len().div_ceil(8).into())
    });
    r.scalar("bit_count(bit) -> int8", |_, a| {
        Ok(a[0].bits()?.0.matches('1').count().into())
    });
    r.scalar("position(bit, bit) -> int4", |_, a| {
        Ok(match &*a[0].bits()?.0 {
            "" => 0.into(),
            bits => position(bits, &a[1].bits()?.0),
        })
    });
    r.scalar(
        "substring(bit, int4) -> bit; substring(bit, int4, int4) -> bit",
        |_, a| joined(&[a[0].bits()?.slice(span(&a[1..])?)]),
    );
    r.scalar(
        "overlay(bit, bit, int4) -> bit; overlay(bit, bit, int4, int4) -> bit",
        |_, a| {
            let (bits, new) = (a[0].bits()?, a[1].bits()?);
            let (before, after) = overlay_spans(&a[2..], new.0.len())?;
            joined(&[bits.slice(before), &new.0, bits.slice(after)])
        },
    );
    r.scalar("get_bit(bit, int4) -> int4", |_, a| {
        Ok(i64::from(a[0].bits()?.get(index(a)?)).into())
    });
    r.scalar("set_bit(bit, int4, int4) -> bit", |_, a| {
        match (index(a)?, a[2].int()?) {
            (index, new @ (0 | 1)) => {
                remap(
                    &a[0],
                    |bits, at| if at == index { new == 1 } else { bits.get(at) },
                )
            }
            _ => bail!(INVALID_PARAMETER_VALUE, "new bit must be 0 or 1"),
        }
    });
}

/// pgvector's distances between bit strings.
fn register_distances(r: &mut Registry) {
    r.scalar("<~> hamming_distance(bit, bit) -> float8", |_, a| {
        Ok(shared(a, |x, y| x != y)?.into())
    });
    r.scalar("<%> jaccard_distance(bit, bit) -> float8", |_, a| {
        Ok((1.0 - shared(a, |x, y| x && y)? / shared(a, |x, y| x || y)?.max(1.0)).into())
    });
}

/// The number of positions whose bits pass `test`.
fn shared(a: &[Value], test: fn(bool, bool) -> bool) -> Result<f64> {
    let (a, b) = (a[0].bits()?, a[1].bits()?);
    if a.0.len() != b.0.len() {
        bail!(
            DATA_EXCEPTION,
            "different bit lengths {} and {}",
            a.0.len(),
            b.0.len()
        );
    }
    Ok((0..a.0.len() as i64)
        .filter(|at| test(a.get(*at), b.get(*at)))
        .count() as f64)
}

fn index(a: &[Value]) -> Result<i64> {
    checked_index(a[1].int()?, a[0].bits()?.0.len()).map(|index| index as i64)
}

fn joined(parts: &[&str]) -> Result<Value> {
    check_size(parts.iter().map(|part| part.len()).sum())?;
    Ok(Bits(parts.concat().into()).into())
}

/// A string as long as `value`, with each bit made from it and the bit's position.
fn remap(value: &Value, bit: impl Fn(&Bits, i64) -> bool) -> Result<Value> {
    let bits = value.bits()?;
    Ok(Bits::from_fn(bits.0.len(), |at| bit(bits, at as i64)).into())
}

fn combine(a: &Value, b: &Value, operation: &str) -> Result<Value> {
    let other = b.bits()?;
    if a.bits()?.0.len() != other.0.len() {
        bail!(
            STRING_DATA_LENGTH_MISMATCH,
            "cannot {operation} bit strings of different sizes"
        );
    }
    remap(a, |bits, at| match operation {
        "AND" => bits.get(at) & other.get(at),
        "OR" => bits.get(at) | other.get(at),
        _ => bits.get(at) ^ other.get(at),
    })
}
