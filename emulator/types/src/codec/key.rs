//! Index keys: bytes that are equal when values are, and for most types sort as they do.

use crate::compare::time_tz_key;
use crate::{BareEnv, Jsonb, Numeric, Range, Type, Value, print};

/// The key of NULL.
pub const NULL_KEY: u8 = 0xFE;
/// The first byte of a key that has no other reason for one.
const PRESENT: u8 = 1;
/// Ends a list. It is below the first byte of any key.
const END: u8 = 0;

/// Whether keys of this built-in type sort as its values do.
pub fn key_is_ordered(ty: Type) -> bool {
    use Type as T;
    let number = matches!(
        ty,
        T::INT2 | T::INT4 | T::INT8 | T::OID | T::FLOAT4 | T::FLOAT8 | T::NUMERIC | T::MONEY
    );
    let time = matches!(
        ty,
        T::DATE | T::TIME | T::TIMETZ | T::TIMESTAMP | T::TIMESTAMPTZ | T::INTERVAL
    );
    number || time || matches!(ty, T::BOOL | T::UUID | T::BYTEA)
}

/// Appends a key. Equal values of one type give equal bytes, no key is a prefix of another, and
/// NULL is the single byte [`NULL_KEY`], above the first byte of any other key.
pub fn encode_key(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(NULL_KEY),
        Value::Bool(value) => integer(*value, out),
        Value::Int(n)
        | Value::Time(n)
        | Value::Timestamp(n)
        | Value::TimestampTz(n)
        | Value::Money(n) => integer(*n, out),
        Value::Date(days) => integer(*days, out),
        Value::Reg(_, oid) => integer(*oid, out),
        Value::Enum(label) => integer(label.oid, out),
        Value::Float4(value) => float((*value).into(), out),
        Value::Float8(value) => float(*value, out),
        Value::Numeric(number) => decimal(number, out),
        Value::Text(text) | Value::Json(text) | Value::Typed(_, text) => {
            bytes(text.as_bytes(), out)
        }
        Value::Bpchar(text) => bytes(text.trim_end_matches(' ').as_bytes(), out),
        Value::Citext(text) => bytes(text.to_lowercase().as_bytes(), out),
        Value::Bytea(data) => bytes(data, out),
        Value::Uuid(value) => {
            out.push(PRESENT);
            out.extend_from_slice(value.as_bytes());
        }
        Value::TimeTz(micros, offset) => {
            let (utc, zone) = time_tz_key(*micros, *offset);
            integer(utc, out);
            integer(zone, out);
        }
        Value::Interval(interval) => decimal(&Numeric::from_scaled(interval.span(), 0), out),
        Value::Jsonb(document) => node(document, out),
        Value::Array(array) => {
            list(&array.values, encode_key, out);
            list(
                &array.dimensions,
                |d, out| integer(i64::from(d.length) << 32 | i64::from(d.lower as u32), out),
                out,
            );
        }
        Value::Record(record) => list(&record.values, encode_key, out),
        Value::Range(range) => bounds(range, out),
        Value::Multirange(set) => list(&set.ranges, bounds, out),
        Value::Point(x, y) => list(&[*x, *y], |x, out| float(*x, out), out),
        Value::Vector(values) => list(values, |x, out| float((*x).into(), out), out),
        Value::Inet(address) => bytes(address.key_text().as_bytes(), out),
        Value::Bits(_) | Value::TsVector(_) | Value::TsQuery(_) => {
            bytes(print(value, &BareEnv).as_bytes(), out)
        }
    }
}

/// Whether [`decode_key`] gives back the values of this type.
pub fn key_is_readable(ty: Type) -> bool {
    use Type as T;
    let time = matches!(ty, T::DATE | T::TIMESTAMP | T::TIMESTAMPTZ);
    let other = matches!(ty, T::BOOL | T::UUID | T::TEXT | T::VARCHAR);
    time || other || matches!(ty, T::INT2 | T::INT4 | T::INT8)
}

/// Reads one key from the front of `input`. `None` if it is damaged.
pub fn decode_key(input: &mut &[u8], ty: Type) -> Option<Value> {
    let first = *input.split_off_first()?;
    let mut number = || {
        let (length, sign) = match first {
            0x80.. => (first - 0x80, 0),
            _ => (0x7F - first, -1),
        };
        let bytes = input.split_off(..usize::from(length))?.iter();
        Some(bytes.fold(sign, |high: i64, byte| high << 8 | i64::from(*byte)))
    };
    Some(match ty {
        _ if first == NULL_KEY => Value::Null,
        Type::BOOL => Value::Bool(number()? != 0),
        Type::DATE => Value::Date(number()? as i32),
        Type::TIMESTAMP => Value::Timestamp(number()?),
        Type::TIMESTAMPTZ => Value::TimestampTz(number()?),
        Type::UUID => Value::Uuid(crate::Uuid::from_slice(input.split_off(..16)?).ok()?),
        Type::TEXT | Type::VARCHAR => {
            let length = input.iter().position(|byte| *byte == END)?;
            let text = std::str::from_utf8(&input.split_off(..=length)?[..length]).ok()?;
            match text.contains('\x01') {
                true => (text.replace("\x01\x01", "\0").replace("\x01\x02", "\x01")).into(),
                false => text.into(),
            }
        }
        _ => Value::Int(number()?),
    })
}

/// A byte for the sign and the length, and then only the bytes that matter.
fn integer(value: impl Into<i64>, out: &mut Vec<u8>) {
    let value = value.into();
    let magnitude = if value < 0 { !value } else { value };
    let length = 8 - magnitude.leading_zeros() as u8 / 8;
    out.push(if value < 0 {
        0x7F - length
    } else {
        0x80 + length
    });
    out.extend_from_slice(&value.to_be_bytes()[usize::from(8 - length)..]);
}

fn float(value: f64, out: &mut Vec<u8>) {
    // Adding zero turns -0 into 0. The bits of a negative float sort backwards.
    let bits = if value.is_nan() {
        i64::MAX
    } else {
        (value + 0.0).to_bits() as i64
    };
    integer(if bits < 0 { bits ^ i64::MAX } else { bits }, out);
}

/// The kind of number, its exponent, and its digits. All is inverted for a negative one.
fn decimal(number: &Numeric, out: &mut Vec<u8>) {
    let sign = number.signum();
    let kind = match (number.is_nan(), number.is_finite()) {
        (true, _) => 3,
        (_, true) => sign,
        (_, false) => sign * 2,
    };
    integer(kind, out);
    if kind.abs() == 1 {
        let start = out.len();
        integer(number.exponent(), out);
        out.extend(number.digits().trim_end_matches('0').bytes());
        out.push(END);
        if sign < 0 {
            out[start..].iter_mut().for_each(|byte| *byte = !*byte);
        }
    }
}

/// The bytes, with 0 and 1 written as two bytes each, so that 0 can end them.
fn bytes(data: &[u8], out: &mut Vec<u8>) {
    out.reserve(data.len() + 2);
    out.push(PRESENT);
    for byte in data {
        match byte {
            0 | 1 => out.extend([1, byte + 1]),
            _ => out.push(*byte),
        }
    }
    out.push(END);
}

fn list<T>(items: &[T], key: fn(&T, &mut Vec<u8>), out: &mut Vec<u8>) {
    out.push(PRESENT);
    items.iter().for_each(|item| key(item, out));
    out.push(END);
}

fn bounds(range: &Range, out: &mut Vec<u8>) {
    integer(range.bounds.is_some(), out);
    for bound in range
        .bounds
        .iter()
        .flat_map(|(lower, upper)| [lower, upper])
    {
        encode_key(&bound.value, out);
        integer(bound.is_inclusive(), out);
    }
}

fn node(document: &Jsonb, out: &mut Vec<u8>) {
    integer(document.kind() as u8, out);
    match document {
        Jsonb::Null => {}
        Jsonb::Bool(value) => integer(*value, out),
        Jsonb::Number(number) => decimal(number, out),
        Jsonb::String(text) => bytes(text.as_bytes(), out),
        Jsonb::Array(items) => list(items, node, out),
        Jsonb::Object(members) => list(
            members,
            |(key, value), out| {
                bytes(key.as_bytes(), out);
                node(value, out);
            },
            out,
        ),
    }
}
