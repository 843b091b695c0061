//! Type modifiers: lengths, precisions and scales.

use crate::{Result, Type, Value, bail, datetime, memory, postgis};

/// What Postgres adds to the modifiers of strings and decimals.
const HEADER: i32 = 4;
const MAX_CHARACTERS: i32 = 10_485_760;
const MAX_PRECISION: i32 = 1000;

fn is_temporal(ty: Type) -> bool {
    matches!(
        ty,
        Type::TIME | Type::TIMETZ | Type::TIMESTAMP | Type::TIMESTAMPTZ | Type::INTERVAL
    )
}

/// The modifier for `ty(modifiers)`, where `ty` is a scalar type.
pub fn typmod_from(ty: Type, modifiers: &[i32]) -> Result<i32> {
    let length = |name: &str, limit: i32| match modifiers {
        [..=0] => bail!(
            INVALID_PARAMETER_VALUE,
            "length for type {name} must be at least 1"
        ),
        [length] if *length > limit => bail!(
            INVALID_PARAMETER_VALUE,
            "length for type {name} cannot exceed {limit}"
        ),
        [length] => Ok(*length),
        _ => bail!(INVALID_PARAMETER_VALUE, "invalid type modifier"),
    };
    match ty {
        _ if modifiers.is_empty() => Ok(-1),
        Type::VARCHAR => Ok(length("varchar", MAX_CHARACTERS)? + HEADER),
        Type::BPCHAR => Ok(length("char", MAX_CHARACTERS)? + HEADER),
        Type::BIT => length("bit", MAX_CHARACTERS * 8),
        Type::VARBIT => length("varbit", MAX_CHARACTERS * 8),
        Type::VECTOR | Type::HALFVEC => {
            length(&ty.to_string(), crate::vector::MAX_DIMENSIONS as i32)
        }
        Type::SPARSEVEC => Ok(-1),
        Type::NUMERIC => match *modifiers {
            [precision] => pack_numeric(precision, 0),
            [precision, scale] => pack_numeric(precision, scale),
            _ => bail!(INVALID_PARAMETER_VALUE, "invalid NUMERIC type modifier"),
        },
        _ if is_temporal(ty) => datetime::typmod(ty, modifiers),
        _ => bail!(
            SYNTAX_ERROR,
            "type modifier is not allowed for type \"{}\"",
            ty.info().map_or("", |info| info.name)
        ),
    }
}

fn pack_numeric(precision: i32, scale: i32) -> Result<i32> {
    if !(1..=MAX_PRECISION).contains(&precision) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "NUMERIC precision {precision} must be between 1 and {MAX_PRECISION}"
        );
    }
    if !(-MAX_PRECISION..=MAX_PRECISION).contains(&scale) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "NUMERIC scale {scale} must be between -{MAX_PRECISION} and {MAX_PRECISION}"
        );
    }
    Ok((precision << 16 | scale & 0x7FF) + HEADER)
}

/// The precision and the scale, which is a signed number of 11 bits.
fn unpack_numeric(typmod: i32) -> (i32, i32) {
    let packed = typmod - HEADER;
    (packed >> 16, ((packed & 0x7FF) ^ 0x400) - 0x400)
}

/// Fits a value, or each element of an array, to a modifier. An explicit cast may cut text short.
pub fn apply_typmod(value: Value, ty: Type, typmod: i32, explicit: bool) -> Result<Value> {
    if typmod < 0 {
        return Ok(value);
    }
    match &value {
        Value::Array(array) => {
            let fit = |item: &Value| apply_typmod(item.clone(), array.element, typmod, explicit);
            Ok(array.map(array.element, fit)?.into())
        }
        Value::Numeric(number) => {
            let (precision, scale) = unpack_numeric(typmod);
            Ok(number.fit(precision, scale)?.into())
        }
        Value::Text(text) | Value::Bpchar(text) if matches!(ty, Type::VARCHAR | Type::BPCHAR) => {
            let length = (typmod - HEADER).max(0) as usize;
            let end = text
                .char_indices()
                .nth(length)
                .map_or(text.len(), |(at, _)| at);
            let (kept, cut) = text.split_at(end);
            if !explicit && cut.contains(|c| c != ' ') {
                bail!(
                    STRING_DATA_RIGHT_TRUNCATION,
                    "value too long for type {}",
                    format_type(ty, typmod)
                );
            }
            Ok(match ty {
                Type::BPCHAR => {
                    memory::require(length)?;
                    let padding = " ".repeat(length - kept.chars().count());
                    Value::Bpchar((kept.to_owned() + &padding).into())
                }
                _ if cut.is_empty() => value,
                _ => kept.into(),
            })
        }
        Value::Text(_) if matches!(ty, Type::GEOMETRY | Type::GEOGRAPHY) => {
            postgis::apply_typmod(&value, typmod)
        }
        Value::Bits(bits) => Ok(bits.fit(ty, typmod as usize, explicit)?.into()),
        Value::Vector(values) if values.len() != typmod as usize => {
            bail!(
                DATA_EXCEPTION,
                "expected {typmod} dimensions, not {}",
                values.len()
            )
        }
        _ if is_temporal(ty) && !value.is_null() => datetime::apply_typmod(&value, typmod),
        _ => Ok(value),
    }
}

/// The name of a built-in type with its modifier, as `format_type` gives it.
pub fn format_type(ty: Type, typmod: i32) -> String {
    match (ty, ty.element()) {
        _ if typmod < 0 => ty.to_string(),
        (_, Some(element)) => format!("{}[]", format_type(element, typmod)),
        (Type::VARCHAR | Type::BPCHAR, _) => format!("{ty}({})", typmod - HEADER),
        (Type::NUMERIC, _) => {
            let (precision, scale) = unpack_numeric(typmod);
            format!("numeric({precision},{scale})")
        }
        (Type::GEOMETRY | Type::GEOGRAPHY, _) => postgis::format_type(ty, typmod),
        _ if is_temporal(ty) => datetime::format_type(ty, typmod),
        _ => format!("{ty}({typmod})"),
    }
}
