//! The binary forms of values, which drivers such as asyncpg, pgx and tokio-postgres ask for.

use std::net::IpAddr;

use bytes::{Buf, BufMut, BytesMut, TryGetError};
use emulator_engine::Session;
use emulator_platform::check_result_size;
use emulator_types::{
    Array, Bound, Dimension, Env, Error, Interval, Range, Result, Type, UserType, Uuid, Value,
    error, memory, parse, print,
};

use super::results::utf8;

/// The protocol counts from 2000, and values from 1970.
const EPOCH_DAYS: i32 = 10_957;
const EPOCH_MICROS: i64 = EPOCH_DAYS as i64 * 86_400_000_000;
const JSONB_VERSION: u8 = 1;

/// A numeric's sign word, for each value that has no digits.
const SPECIAL_NUMERICS: [(u16, &str); 3] =
    [(0xC000, "NaN"), (0xD000, "Infinity"), (0xF000, "-Infinity")];
const NEGATIVE: u16 = 0x4000;

// A range's flags. The pairs are for its lower and its upper bound.
const EMPTY: u8 = 1;
const INCLUSIVE: [u8; 2] = [2, 4];
const UNBOUNDED: [u8; 2] = [8, 16];

/// Types whose binary form is their text.
fn is_sent_as_text(ty: Type, session: &Session) -> bool {
    use Type as T;
    matches!(
        ty,
        T::TEXT
            | T::VARCHAR
            | T::BPCHAR
            | T::NAME
            | T::CHAR
            | T::CITEXT
            | T::JSON
            | T::XML
            | T::VOID
            | T::UNKNOWN
            | T::REFCURSOR
    ) || matches!(session.user_type(ty), Some(UserType::Enum(_)))
}

fn unsupported(ty: Type) -> Error {
    Error::unsupported(format!("the binary format of type {ty}"))
}

/// Moves a date or time to another epoch. The infinities stay.
fn shift_days(days: i32, by: i32) -> i32 {
    if [i32::MIN, i32::MAX].contains(&days) {
        days
    } else {
        days.saturating_add(by)
    }
}

fn shift_micros(micros: i64, by: i64) -> i64 {
    if [i64::MIN, i64::MAX].contains(&micros) {
        micros
    } else {
        micros.saturating_add(by)
    }
}

/// Writes a value after its length.
pub fn write_field(value: &Value, ty: Type, session: &Session, out: &mut BytesMut) -> Result<()> {
    out.put_i32(-1);
    let start = out.len();
    if !value.is_null() {
        write(value, session.catalog().base_type(ty, -1).0, session, out)?;
        check_result_size(out.len())?;
        let length = (out.len() - start) as i32;
        out[start - 4..start].copy_from_slice(&length.to_be_bytes());
    }
    Ok(())
}

fn write(value: &Value, ty: Type, session: &Session, out: &mut BytesMut) -> Result<()> {
    match value {
        Value::Bool(value) => out.put_u8((*value).into()),
        Value::Int(value) | Value::Money(value) | Value::Time(value) => {
            match ty.info().map(|info| info.length) {
                Some(2) => out.put_i16(*value as i16),
                Some(4) => out.put_i32(*value as i32),
                _ => out.put_i64(*value),
            }
        }
        Value::Reg(_, oid) => out.put_u32(*oid),
        Value::Float4(value) => out.put_f32(*value),
        Value::Float8(value) => out.put_f64(*value),
        Value::Numeric(_) => write_numeric(&print(value, session), out),
        Value::Bytea(bytes) => out.put_slice(bytes),
        Value::Uuid(uuid) => out.put_slice(uuid.as_bytes()),
        Value::Date(days) => out.put_i32(shift_days(*days, -EPOCH_DAYS)),
        Value::Timestamp(micros) | Value::TimestampTz(micros) => {
            out.put_i64(shift_micros(*micros, -EPOCH_MICROS))
        }
        Value::TimeTz(micros, east) => {
            out.put_i64(*micros);
            out.put_i32(-east);
        }
        Value::Interval(interval) => {
            out.put_i64(interval.micros);
            out.put_i32(interval.days);
            out.put_i32(interval.months);
        }
        Value::Jsonb(_) => {
            out.put_u8(JSONB_VERSION);
            out.put_slice(print(value, session).as_bytes());
        }
        Value::Array(array) => {
            out.put_i32(array.dimensions.len() as i32);
            out.put_i32(array.values.iter().any(Value::is_null).into());
            out.put_u32(array.element.0);
            array
                .dimensions
                .iter()
                .flat_map(|dimension| [dimension.length, dimension.lower])
                .for_each(|bound| out.put_i32(bound));
            array
                .values
                .iter()
                .try_for_each(|element| write_field(element, array.element, session, out))?;
        }
        Value::Record(record) => {
            out.put_i32(record.values.len() as i32);
            for (field, ty) in record.values.iter().zip(&record.shape.types) {
                out.put_u32(ty.0);
                write_field(field, *ty, session, out)?;
            }
        }
        Value::Range(range) => write_range(range, session, out)?,
        Value::Vector(numbers) if ty == Type::VECTOR => {
            out.put_u32((numbers.len() as u32) << 16);
            numbers.iter().for_each(|it| out.put_f32(*it));
        }
        Value::Point(x, y) => [x, y].into_iter().for_each(|it| out.put_f64(*it)),
        Value::Inet(_) => write_address(&print(value, session), ty, out)?,
        _ if is_sent_as_text(ty, session) => out.put_slice(print(value, session).as_bytes()),
        _ => return Err(unsupported(ty)),
    }
    Ok(())
}

fn write_range(range: &Range, session: &Session, out: &mut BytesMut) -> Result<()> {
    let (Some((lower, upper)), Some(subtype)) = (&range.bounds, range.ty.range_subtype()) else {
        out.put_u8(EMPTY);
        return Ok(());
    };
    let flags = |end: usize, bound: &Bound| match bound.value {
        Value::Null => UNBOUNDED[end],
        _ => INCLUSIVE[end] * u8::from(bound.is_inclusive()),
    };
    out.put_u8(flags(0, lower) | flags(1, upper));
    let mut values = [&lower.value, &upper.value]
        .into_iter()
        .filter(|value| !value.is_null());
    values.try_for_each(|value| write_field(value, subtype, session, out))
}

/// The family, the prefix's length, whether it is a `cidr`, and the address after its length.
fn write_address(text: &str, ty: Type, out: &mut BytesMut) -> Result<()> {
    let (address, prefix) = text.split_once('/').unwrap_or((text, ""));
    let (family, octets) = match address.parse().map_err(Error::internal)? {
        IpAddr::V4(address) => (2, address.octets().to_vec()),
        IpAddr::V6(address) => (3, address.octets().to_vec()),
    };
    let length = octets.len() as u8;
    out.put_slice(&[
        family,
        prefix.parse().unwrap_or(length * 8),
        (ty == Type::CIDR).into(),
        length,
    ]);
    out.put_slice(&octets);
    Ok(())
}

/// A count of base-10,000 digits, the weight of the first, a sign, the scale, and the digits.
fn write_numeric(text: &str, out: &mut BytesMut) {
    if let Some((sign, _)) = SPECIAL_NUMERICS.iter().find(|(_, name)| *name == text) {
        return [0, 0, *sign, 0]
            .into_iter()
            .for_each(|word| out.put_u16(word));
    }
    let unsigned = text.trim_start_matches('-');
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let padding = |digits: &str| "0".repeat(digits.len().next_multiple_of(4) - digits.len());
    let padded = [&padding(whole), whole, fraction, &padding(fraction)].concat();
    let group = |digits: &[u8]| {
        digits
            .iter()
            .fold(0, |group, digit| group * 10 + u16::from(digit - b'0'))
    };
    let groups: Vec<u16> = padded.as_bytes().chunks(4).map(group).collect();
    let first = groups.iter().position(|group| *group != 0).unwrap_or(0);
    let groups = &groups[first
        ..groups
            .iter()
            .rposition(|group| *group != 0)
            .map_or(0, |last| last + 1)];
    let weight = whole.len().div_ceil(4) as i32 - 1 - first as i32;
    let sign = if text.starts_with('-') { NEGATIVE } else { 0 };
    let header = [
        groups.len() as u16,
        weight as u16,
        sign,
        fraction.len() as u16,
    ];
    header
        .iter()
        .chain(groups)
        .for_each(|word| out.put_u16(*word));
}

fn malformed() -> Error {
    error!(
        INVALID_BINARY_REPRESENTATION,
        "incorrect binary data format in bind parameter"
    )
}

/// Reads a parameter of a type that is not a domain.
pub fn read(mut bytes: &[u8], ty: Type, session: &Session) -> Result<Value> {
    let element = match session.user_type(ty) {
        Some(UserType::Array { element }) => Some(element),
        _ => ty.element(),
    };
    let value = match (ty, element) {
        (_, Some(element)) => read_array(&mut bytes, element, session)?,
        (Type::INET | Type::CIDR, _) => {
            return parse(&read_address(bytes).ok_or_else(malformed)?, ty, session);
        }
        _ if let Some(subtype) = ty.range_subtype() => {
            read_range(&mut bytes, ty, subtype, session)?
        }
        _ if let Some(UserType::Composite(shape)) = session.user_type(ty) => {
            if bytes.try_get_u32().ok() != Some(shape.types.len() as u32) {
                return Err(malformed());
            }
            let field = |ty: &Type| {
                let _type = bytes.try_get_u32().map_err(|_| malformed())?;
                read_field(&mut bytes, session.catalog().base_type(*ty, -1).0, session)
            };
            let fields = shape.types.iter().map(field).collect::<Result<_>>()?;
            emulator_types::Record::new(shape, fields).into()
        }
        (Type::BYTEA, _) => std::mem::take(&mut bytes).into(),
        (Type::UUID, _) => Uuid::from_slice(std::mem::take(&mut bytes))
            .map_err(|_| malformed())?
            .into(),
        (Type::JSONB, _) => {
            return parse(
                utf8(bytes.strip_prefix(&[JSONB_VERSION]).ok_or_else(malformed)?)?,
                ty,
                session,
            );
        }
        (Type::NUMERIC, _) => parse(
            &read_numeric(&mut bytes).map_err(|_| malformed())?,
            ty,
            session,
        )?,
        _ if is_sent_as_text(ty, session) => return parse(utf8(bytes)?, ty, session),
        _ => {
            let value = read_fixed(&mut bytes, ty)
                .map_err(|_| malformed())?
                .ok_or_else(|| unsupported(ty))?;
            // Reading the text form refuses what is out of the type's range.
            parse(&print(&value, session), ty, session)?
        }
    };
    if bytes.is_empty() {
        Ok(value)
    } else {
        Err(malformed())
    }
}

fn read_fixed(bytes: &mut &[u8], ty: Type) -> Result<Option<Value>, TryGetError> {
    Ok(Some(match ty {
        Type::BOOL => (bytes.try_get_u8()? != 0).into(),
        Type::INT2 => bytes.try_get_i16()?.into(),
        Type::INT4 => bytes.try_get_i32()?.into(),
        Type::INT8 => bytes.try_get_i64()?.into(),
        Type::FLOAT4 => bytes.try_get_f32()?.into(),
        Type::FLOAT8 => bytes.try_get_f64()?.into(),
        Type::MONEY => Value::Money(bytes.try_get_i64()?),
        Type::DATE => Value::Date(shift_days(bytes.try_get_i32()?, EPOCH_DAYS)),
        Type::TIME => Value::Time(bytes.try_get_i64()?),
        Type::TIMETZ => Value::TimeTz(bytes.try_get_i64()?, bytes.try_get_i32()?.saturating_neg()),
        Type::TIMESTAMP => Value::Timestamp(shift_micros(bytes.try_get_i64()?, EPOCH_MICROS)),
        Type::TIMESTAMPTZ => Value::TimestampTz(shift_micros(bytes.try_get_i64()?, EPOCH_MICROS)),
        Type::INTERVAL => Interval {
            micros: bytes.try_get_i64()?,
            days: bytes.try_get_i32()?,
            months: bytes.try_get_i32()?,
        }
        .into(),
        Type::POINT => Value::Point(bytes.try_get_f64()?, bytes.try_get_f64()?),
        // The number of dimensions, and two unused bytes.
        Type::VECTOR => Value::Vector(
            (0..bytes.try_get_u32()? >> 16)
                .map(|_| bytes.try_get_f32())
                .collect::<Result<_, _>>()?,
        ),
        _ if matches!(ty, Type::OID | Type::XID) || ty.is_reg() => bytes.try_get_u32()?.into(),
        _ => return Ok(None),
    }))
}

/// Reads a value after its length.
fn read_field(bytes: &mut &[u8], ty: Type, session: &Session) -> Result<Value> {
    match usize::try_from(bytes.try_get_i32().map_err(|_| malformed())?) {
        Ok(length) => read(
            bytes.split_off(..length).ok_or_else(malformed)?,
            ty,
            session,
        ),
        Err(_) => Ok(Value::Null),
    }
}

fn read_range(bytes: &mut &[u8], ty: Type, subtype: Type, session: &Session) -> Result<Value> {
    let flags = bytes.try_get_u8().map_err(|_| malformed())?;
    if flags & EMPTY != 0 {
        return Ok(Range { ty, bounds: None }.into());
    }
    let mut value = |end: usize| match flags & UNBOUNDED[end] {
        0 => read_field(bytes, subtype, session),
        _ => Ok(Value::Null),
    };
    let lower = Bound::lower(value(0)?, flags & INCLUSIVE[0] != 0);
    let upper = Bound::upper(value(1)?, flags & INCLUSIVE[1] != 0);
    Range::new(ty, lower, upper).map(Value::from)
}

/// Gives the address's text.
fn read_address(bytes: &[u8]) -> Option<String> {
    let ([_, prefix, ..], octets) = bytes.split_first_chunk::<4>()?;
    let short = <[u8; 4]>::try_from(octets).map(IpAddr::from);
    let address = short
        .or(<[u8; 16]>::try_from(octets).map(IpAddr::from))
        .ok()?;
    Some(format!("{address}/{prefix}"))
}

/// Gives the number's text.
fn read_numeric(bytes: &mut &[u8]) -> Result<String, TryGetError> {
    let (count, weight) = (bytes.try_get_u16()?, i32::from(bytes.try_get_i16()?));
    let (sign, scale) = (bytes.try_get_u16()?, usize::from(bytes.try_get_u16()?));
    if let Some((_, name)) = SPECIAL_NUMERICS
        .iter()
        .find(|(special, _)| *special == sign)
    {
        return Ok(name.to_string());
    }
    let groups = (0..count)
        .map(|_| bytes.try_get_u16())
        .collect::<Result<Vec<_>, _>>()?;
    let digits = |power: i32| {
        format!(
            "{:04}",
            usize::try_from(weight - power)
                .ok()
                .and_then(|at| groups.get(at))
                .unwrap_or(&0)
        )
    };
    let whole: String = (0..=weight.max(0)).rev().map(digits).collect();
    let fraction: String = (1..=scale.div_ceil(4) as i32)
        .map(|place| digits(-place))
        .collect();
    Ok(format!(
        "{}{whole}.{}",
        if sign == NEGATIVE { "-" } else { "" },
        &fraction[..scale]
    ))
}

fn read_array(bytes: &mut &[u8], element: Type, session: &Session) -> Result<Value> {
    const MAX_DIMENSIONS: i32 = 6;
    let integer = |bytes: &mut &[u8]| bytes.try_get_i32().map_err(|_| malformed());
    let (rank, _has_nulls, _element) = (integer(bytes)?, integer(bytes)?, integer(bytes)?);
    let dimension = |_| {
        Ok(Dimension {
            length: integer(bytes)?,
            lower: integer(bytes)?,
        })
    };
    let dimensions = (0..rank.min(MAX_DIMENSIONS))
        .map(dimension)
        .collect::<Result<Vec<_>>>()?;
    let count = dimensions
        .iter()
        .try_fold(usize::from(rank > 0), |count, dimension| {
            dimension.lower.checked_add(dimension.length)?;
            count.checked_mul(usize::try_from(dimension.length).ok()?)
        });
    let (base, _) = session.catalog().base_type(element, -1);
    let mut values = Vec::new();
    for _ in 0..count.ok_or_else(malformed)? {
        memory::push(&mut values, read_field(bytes, base, session)?)?;
    }
    let mut array = Array::new(element, values);
    if !array.values.is_empty() {
        array.dimensions = dimensions;
    }
    Ok(array.into())
}
