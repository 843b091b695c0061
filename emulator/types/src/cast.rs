//! Casts between built-in scalar types.

use CastContext::{Assignment, Explicit, Implicit};

use crate::{
    Env, Jsonb, Numeric, Result, Type, Value, bail, bits, datetime, float, integer, money, network,
    parse, print, range, vector,
};

/// Where a cast applies without being written. Each context includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CastContext {
    Implicit,
    Assignment,
    Explicit,
}

/// Converts a value that is not NULL, given the target's type and modifier.
pub type CastFn = fn(&Value, Type, i32, &dyn Env) -> Result<Value>;

/// A row of `pg_cast`.
#[derive(Clone, Copy, Debug)]
pub struct Cast {
    pub context: CastContext,
    /// `None` when the value stays as it is. The caller applies the type modifier afterwards.
    pub function: Option<CastFn>,
}

impl Cast {
    pub(crate) fn with(context: CastContext, function: CastFn) -> Option<Cast> {
        Some(Cast {
            context,
            function: Some(function),
        })
    }

    pub(crate) fn unchanged(context: CastContext) -> Option<Cast> {
        Some(Cast {
            context,
            function: None,
        })
    }
}

/// The cast between two different built-in types, where one is a scalar. Casts that only go
/// through the text form are not listed.
pub fn find_cast(from: Type, to: Type) -> Option<Cast> {
    let families = [
        number_cast,
        string_cast,
        oid_cast,
        json_cast,
        datetime::find_cast,
        money::find_cast,
        bits::find_cast,
        network::find_cast,
        crate::postgis::find_cast,
        range::find_cast,
        crate::hstore::find_cast,
        crate::mac_address::find_cast,
        vector::find_cast,
    ];
    families
        .iter()
        .filter(|_| from != to)
        .find_map(|find| find(from, to))
}

/// Each of these converts implicitly to those after it.
const NUMBERS: [Type; 6] = [
    Type::INT2,
    Type::INT4,
    Type::INT8,
    Type::NUMERIC,
    Type::FLOAT4,
    Type::FLOAT8,
];

fn number_cast(from: Type, to: Type) -> Option<Cast> {
    let rank = |ty| NUMBERS.iter().position(|number| *number == ty);
    match (from, to) {
        (Type::INT4, Type::BOOL) => {
            Cast::with(Explicit, |value, _, _, _| Ok((value.int()? != 0).into()))
        }
        (Type::BOOL, Type::INT4) => Cast::with(Explicit, |value, _, _, _| {
            Ok(i64::from(value.bool()?).into())
        }),
        (Type::INT2, Type::INT4 | Type::INT8) | (Type::INT4, Type::INT8) => {
            Cast::unchanged(Implicit)
        }
        _ => {
            let context = if rank(from)? < rank(to)? {
                Implicit
            } else {
                Assignment
            };
            Cast::with(context, |value, to, _, _| convert_number(value, to))
        }
    }
}

/// Converts any number to a type of [`NUMBERS`].
pub(crate) fn convert_number(value: &Value, to: Type) -> Result<Value> {
    /// 2^63, the first float above every `bigint`.
    const LIMIT: f64 = -(i64::MIN as f64);
    match (value, to) {
        (Value::Int(n), Type::NUMERIC) => Ok(Numeric::from(*n).into()),
        (Value::Int(n), Type::FLOAT4) => Ok((*n as f32).into()),
        (Value::Int(n), Type::FLOAT8) => Ok((*n as f64).into()),
        (Value::Int(n), _) => integer::fit(Some(*n), to),
        (Value::Numeric(_), Type::NUMERIC) => Ok(value.clone()),
        (Value::Numeric(n), Type::FLOAT8) if n.to_f64().is_normal() => Ok(n.to_f64().into()),
        (Value::Numeric(n), Type::FLOAT4 | Type::FLOAT8) => float::parse(&n.to_string(), to),
        (Value::Numeric(n), _) if n.is_finite() => integer::fit(n.to_i64(), to),
        (Value::Numeric(n), _) => {
            let what = if n.is_nan() { "NaN" } else { "infinity" };
            bail!(FEATURE_NOT_SUPPORTED, "cannot convert {what} to {to}")
        }
        (Value::Float4(x), Type::NUMERIC) => Ok(Numeric::from_float_digits((*x).into(), 6).into()),
        (_, Type::NUMERIC) => Ok(Numeric::from_f64(value.float()?).into()),
        (_, Type::FLOAT4 | Type::FLOAT8) => {
            let x = value.float()?;
            float::checked(x, to, x.is_infinite(), x == 0.0)
        }
        _ => {
            let x = value.float()?.round_ties_even();
            integer::fit((-LIMIT..LIMIT).contains(&x).then_some(x as i64), to)
        }
    }
}

fn string_cast(from: Type, to: Type) -> Option<Cast> {
    use Type as T;
    let context = match (from, to) {
        (T::TEXT, T::VARCHAR) | (T::VARCHAR | T::NAME | T::CHAR | T::PG_NODE_TREE, T::TEXT) => {
            return Cast::unchanged(Implicit);
        }
        (T::BOOL, T::TEXT | T::VARCHAR | T::BPCHAR | T::CITEXT) => {
            return Cast::with(Assignment, |value, to, _, env| {
                parse(&value.bool()?.to_string(), to, env)
            });
        }
        (T::CHAR, T::INT4) => {
            return Cast::with(Explicit, |value, _, _, _| {
                let text = value.text()?;
                let escaped = text
                    .get(1..)
                    .and_then(|digits| u8::from_str_radix(digits, 8).ok());
                Ok(i64::from(escaped.or(text.bytes().next()).unwrap_or(0) as i8).into())
            });
        }
        (T::INT4, T::CHAR) => {
            return Cast::with(Explicit, |value, _, _, _| {
                match i8::try_from(value.int()?) {
                    Ok(code) => Ok(crate::io::char_text(code as u8).into()),
                    Err(_) => bail!(NUMERIC_VALUE_OUT_OF_RANGE, "\"char\" out of range"),
                }
            });
        }
        (T::TEXT | T::VARCHAR | T::BPCHAR, T::TEXT | T::VARCHAR | T::BPCHAR | T::NAME)
        | (T::TEXT | T::VARCHAR, T::REGCLASS)
        | (T::CITEXT, T::TEXT | T::VARCHAR) => Implicit,
        (T::TEXT | T::VARCHAR | T::BPCHAR, T::CHAR | T::CITEXT)
        | (T::NAME | T::CHAR, T::VARCHAR | T::BPCHAR)
        | (T::CITEXT, T::BPCHAR) => Assignment,
        _ => return None,
    };
    Cast::with(context, |value, to, _, env| match value {
        Value::Bpchar(padded) => parse(padded.trim_end_matches(' '), to, env),
        _ => parse(value.text()?, to, env),
    })
}

fn oid_cast(from: Type, to: Type) -> Option<Cast> {
    use Type as T;
    let is_oid = |ty: Type| ty == T::OID || ty.is_reg();
    let relabel: CastFn = |value, to, _, _| {
        let oid = value.int()? as u32;
        Ok(if to == T::OID {
            oid.into()
        } else {
            Value::Reg(to, oid)
        })
    };
    match (from, to) {
        (T::INT2 | T::INT4, _) if is_oid(to) => Cast::with(Implicit, relabel),
        (T::INT8, _) if is_oid(to) => Cast::with(Implicit, |value, to, _, _| {
            match u32::try_from(value.int()?) {
                Ok(_) if to == T::OID => Ok(value.clone()),
                Ok(oid) => Ok(Value::Reg(to, oid)),
                Err(_) => bail!(NUMERIC_VALUE_OUT_OF_RANGE, "OID out of range"),
            }
        }),
        (T::OID, _) | (_, T::OID) if is_oid(from) && is_oid(to) => Cast::with(Implicit, relabel),
        (T::REGPROC, T::REGPROCEDURE) | (T::REGPROCEDURE, T::REGPROC) => {
            Cast::with(Implicit, relabel)
        }
        (_, T::INT4) if is_oid(from) => {
            Cast::with(
                Assignment,
                |value, _, _, _| Ok((value.int()? as i32).into()),
            )
        }
        (_, T::INT8) if is_oid(from) => {
            Cast::with(Assignment, |value, _, _, _| Ok(value.int()?.into()))
        }
        _ => None,
    }
}

fn json_cast(from: Type, to: Type) -> Option<Cast> {
    match (from, to) {
        (Type::JSON, Type::JSONB) => Cast::with(Assignment, |value, _, _, _| {
            Ok(Jsonb::parse(value.text()?)?.into())
        }),
        (Type::JSONB, Type::JSON) => Cast::with(Assignment, |value, _, _, env| {
            Ok(Value::Json(print(value, env).into()))
        }),
        (Type::JSONB, _) if to == Type::BOOL || NUMBERS.contains(&to) => {
            Cast::with(Explicit, |value, to, _, _| match value.jsonb()? {
                Jsonb::Bool(value) if to == Type::BOOL => Ok((*value).into()),
                Jsonb::Number(number) if to != Type::BOOL => {
                    convert_number(&number.clone().into(), to)
                }
                other => {
                    let kind = other.kind().name().replace("number", "numeric");
                    bail!(
                        INVALID_PARAMETER_VALUE,
                        "cannot cast jsonb {kind} to type {to}"
                    )
                }
            })
        }
        _ => None,
    }
}
