//! Reads the stored form of values.

use std::sync::Arc;

use uuid::Uuid;

use super::tag;
use crate::memory;
use crate::range::Bound;
use crate::{
    Array, Dimension, Env, Error, Interval, Jsonb, Multirange, Numeric, Range, Record, RecordShape,
    Result, TsQuery, Type, UserType, Value, error, parse,
};

#[cold]
fn damaged() -> Error {
    error!(DATA_CORRUPTED, "a stored value is damaged")
}

#[inline(always)]
fn byte(input: &mut &[u8]) -> Result<u8> {
    let [first, rest @ ..] = *input else {
        return Err(damaged());
    };
    *input = rest;
    Ok(*first)
}

#[inline(always)]
fn integer(input: &mut &[u8]) -> Result<i64> {
    let (mut bits, mut shift, mut rest) = (0_u64, 0, *input);
    while let [next, after @ ..] = rest {
        bits |= u64::from(next & 0x7F).wrapping_shl(shift);
        if *next < 0x80 {
            *input = after;
            return Ok((bits >> 1) as i64 ^ -((bits & 1) as i64));
        }
        (shift, rest) = (shift.wrapping_add(7), after);
    }
    Err(damaged())
}

fn oid_type(input: &mut &[u8]) -> Result<Type> {
    Ok(Type(integer(input)? as u32))
}

#[inline(always)]
fn sized<'a>(input: &mut &'a [u8]) -> Result<&'a [u8]> {
    let length = integer(input)? as usize;
    let Some((bytes, rest)) = input.split_at_checked(length) else {
        return Err(damaged());
    };
    *input = rest;
    Ok(bytes)
}

fn utf8(bytes: &[u8]) -> Result<&str> {
    std::str::from_utf8(bytes).map_err(|_| damaged())
}

/// Reads a whole text value, tag included.
fn name<'a>(input: &mut &'a [u8]) -> Result<&'a str> {
    byte(input)?;
    utf8(sized(input)?)
}

/// Reads items until `input` ends.
fn list<T>(mut input: &[u8], mut item: impl FnMut(&mut &[u8]) -> Result<T>) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        memory::push(&mut items, item(&mut input)?)?;
    }
    Ok(items)
}

/// Steps over one value at the front of `input`.
#[inline(always)]
pub fn skip(input: &mut &[u8]) -> Result<()> {
    match byte(input)? {
        tag::FIRST_SIZED.. => sized(input).map(drop),
        tag::FIRST_INTEGER.. => integer(input).map(drop),
        _ => Ok(()),
    }
}

/// As [`decode`], in the place of the same column's value for the row before.
#[inline(always)]
pub fn decode_over(input: &mut &[u8], env: &dyn Env, place: &mut Value) -> Result<()> {
    let mut rest = *input;
    match (byte(&mut rest)?, &mut *place) {
        (tag::INT, Value::Int(old))
        | (tag::TIMESTAMP, Value::Timestamp(old))
        | (tag::TIMESTAMPTZ, Value::TimestampTz(old)) => *old = integer(&mut rest)?,
        (tag::DECIMAL, Value::Numeric(old)) => *old = decimal(sized(&mut rest)?)?,
        (tag::TEXT, Value::Text(old)) => {
            let bytes = sized(&mut rest)?;
            if old.as_bytes() != bytes {
                *old = utf8(bytes)?.into();
            }
        }
        _ => return decode(input, env).map(|value| *place = value),
    }
    *input = rest;
    Ok(())
}

/// As [`decode`], but a `jsonb` object comes with only the members that have these keys.
pub fn decode_members(input: &mut &[u8], keys: &[Arc<str>], env: &dyn Env) -> Result<Value> {
    let mut rest = *input;
    if byte(&mut rest)? != tag::JSONB {
        return decode(input, env);
    }
    let mut document = sized(&mut rest)?;
    if byte(&mut document)? != tag::JSONB_OBJECT {
        return decode(input, env);
    }
    let (mut body, mut members) = (sized(&mut document)?, Vec::with_capacity(keys.len()));
    while !body.is_empty() {
        byte(&mut body)?;
        let name = sized(&mut body)?;
        match keys.iter().find(|it| it.as_bytes() == name) {
            Some(key) => members.push((key.clone(), node(&mut body, env)?)),
            None => skip(&mut body)?,
        }
    }
    *input = rest;
    Ok(Jsonb::Object(members.into()).into())
}

#[inline(always)]
fn decimal(mut body: &[u8]) -> Result<Numeric> {
    let scale = integer(&mut body)? as u32;
    Ok(Numeric::from_scaled(integer(&mut body)?.into(), scale))
}

/// Reads one value from the front of `input`. `env` names enum labels and composite fields.
pub fn decode(input: &mut &[u8], env: &dyn Env) -> Result<Value> {
    Ok(match byte(input)? {
        tag::NULL => Value::Null,
        tag::FALSE => Value::Bool(false),
        tag::TRUE => Value::Bool(true),
        tag::INT => Value::Int(integer(input)?),
        tag::DATE => Value::Date(integer(input)? as i32),
        tag::TIME => Value::Time(integer(input)?),
        tag::TIMESTAMP => Value::Timestamp(integer(input)?),
        tag::TIMESTAMPTZ => Value::TimestampTz(integer(input)?),
        tag::MONEY => Value::Money(integer(input)?),
        tag::FLOAT4 => Value::Float4(f32::from_bits(integer(input)? as u32)),
        tag::FLOAT8 => Value::Float8(f64::from_bits(integer(input)? as u64)),
        tag::TEXT => Value::Text(utf8(sized(input)?)?.into()),
        tag::UUID => Value::Uuid(Uuid::from_slice(sized(input)?).map_err(|_| damaged())?),
        tag::DECIMAL => decimal(sized(input)?)?.into(),
        other => return compound(other, &mut sized(input)?, env),
    })
}

fn compound(tag: u8, body: &mut &[u8], env: &dyn Env) -> Result<Value> {
    Ok(match tag {
        tag::BPCHAR => Value::Bpchar(utf8(body)?.into()),
        tag::CITEXT => Value::Citext(utf8(body)?.into()),
        tag::JSON => Value::Json(utf8(body)?.into()),
        tag::BYTEA => Value::from(*body),
        tag::TIMETZ => Value::TimeTz(integer(body)?, integer(body)? as i32),
        tag::INTERVAL => Interval {
            months: integer(body)? as i32,
            days: integer(body)? as i32,
            micros: integer(body)?,
        }
        .into(),
        tag::REG => {
            let ty = oid_type(body)?;
            Value::Reg(ty, super::function_numbers::from_stored(ty, integer(body)?))
        }
        tag::ENUM => {
            let (Some(UserType::Enum(labels)), oid) =
                (env.user_type(oid_type(body)?), integer(body)? as u32)
            else {
                return Err(damaged());
            };
            labels
                .iter()
                .find(|label| label.oid == oid)
                .ok_or_else(damaged)?
                .clone()
                .into()
        }
        tag::JSONB => node(body, env)?.into(),
        tag::ARRAY => {
            let (element, spaced) = (oid_type(body)?, integer(body)? != 0);
            let dimensions = (0..integer(body)?).map(|_| {
                Ok(Dimension {
                    length: integer(body)? as i32,
                    lower: integer(body)? as i32,
                })
            });
            let dimensions = dimensions.collect::<Result<_>>()?;
            Array {
                element,
                dimensions,
                spaced,
                values: list(body, |body| decode(body, env))?,
            }
            .into()
        }
        tag::RECORD => record(body, env)?.into(),
        tag::RANGE => range(body, env)?.into(),
        tag::MULTIRANGE => Multirange {
            ty: oid_type(body)?,
            ranges: list(body, |body| range(body, env))?,
        }
        .into(),
        tag::VECTOR => Value::Vector(
            body.as_chunks()
                .0
                .iter()
                .map(|bytes| f32::from_le_bytes(*bytes))
                .collect(),
        ),
        tag::PRINTED => match oid_type(body)? {
            Type::TSQUERY if body.is_empty() => TsQuery::default().into(),
            ty => parse(utf8(body)?, ty, env)?,
        },
        _ => return Err(damaged()),
    })
}

/// Reads a record into the shape that its type has now. A stored field is found by its name, or,
/// if it has been renamed, by its position.
fn record(body: &mut &[u8], env: &dyn Env) -> Result<Record> {
    let ty = oid_type(body)?;
    let (mut names, mut types) = (Vec::new(), Vec::new());
    let values = list(body, |body| {
        names.push(name(body)?.to_owned());
        types.push(oid_type(body)?);
        decode(body, env)
    })?;
    let Some(UserType::Composite(shape)) = env.user_type(ty) else {
        return Ok(Record::new(
            Arc::new(RecordShape::new(ty, names, types)),
            values,
        ));
    };
    let current = shape
        .names
        .iter()
        .zip(&shape.types)
        .enumerate()
        .map(|(at, (name, ty))| {
            let renamed = || {
                names
                    .get(at)
                    .filter(|old| !shape.names.contains(old))
                    .map(|_| at)
            };
            let stored = names
                .iter()
                .position(|stored| stored == name)
                .or_else(renamed);
            stored
                .filter(|at| types[*at] == *ty)
                .map_or(Value::Null, |at| values[at].clone())
        });
    Ok(Record::new(shape.clone(), current.collect()))
}

fn range(body: &mut &[u8], env: &dyn Env) -> Result<Range> {
    let (ty, filled) = (oid_type(body)?, integer(body)? != 0);
    let mut bound = |side: fn(Value, bool) -> Bound| -> Result<Bound> {
        let inclusive = integer(body)? != 0;
        Ok(side(decode(body, env)?, inclusive))
    };
    let bounds = if filled {
        Some((bound(Bound::lower)?, bound(Bound::upper)?))
    } else {
        None
    };
    Ok(Range { ty, bounds })
}

fn node(input: &mut &[u8], env: &dyn Env) -> Result<Jsonb> {
    let Some(&kind @ (tag::JSONB_ARRAY | tag::JSONB_OBJECT)) = input.first() else {
        return match decode(input, env)? {
            Value::Null => Ok(Jsonb::Null),
            Value::Bool(value) => Ok(Jsonb::Bool(value)),
            Value::Numeric(number) => Ok(Jsonb::Number(number)),
            Value::Text(text) => Ok(Jsonb::String(text)),
            _ => Err(damaged()),
        };
    };
    byte(input)?;
    let body = sized(input)?;
    Ok(match kind {
        tag::JSONB_ARRAY => Jsonb::Array(list(body, |body| node(body, env))?.into()),
        _ => Jsonb::Object(list(body, |body| Ok((name(body)?.into(), node(body, env)?)))?.into()),
    })
}
