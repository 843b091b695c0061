//! Writes the stored form of values.

use super::tag;
use crate::{BareEnv, Jsonb, Range, Type, Value, print};

/// Appends seven bits to a byte, low ones first, with the sign in the lowest bit.
fn integer(value: impl Into<i64>, out: &mut Vec<u8>) {
    let value = value.into();
    let mut bits = ((value << 1) ^ (value >> 63)) as u64;
    while bits >= 0x80 {
        out.push(bits as u8 | 0x80);
        bits >>= 7;
    }
    out.push(bits as u8);
}

fn tagged(tag: u8, value: impl Into<i64>, out: &mut Vec<u8>) {
    out.push(tag);
    integer(value, out);
}

fn sized(tag: u8, bytes: &[u8], out: &mut Vec<u8>) {
    tagged(tag, bytes.len() as i64, out);
    out.extend_from_slice(bytes);
}

/// Appends a sized value: some integers, and then what `rest` writes.
fn compound(tag: u8, integers: &[i64], out: &mut Vec<u8>, rest: impl FnOnce(&mut Vec<u8>)) {
    out.push(tag);
    let start = out.len();
    integers.iter().for_each(|value| integer(*value, out));
    rest(out);
    let end = out.len();
    integer((end - start) as i64, out);
    let length_bytes = out.len() - end;
    out[start..].rotate_right(length_bytes);
}

/// Appends one value. The bytes say what kind of value it is and where it ends.
pub fn encode(value: &Value, out: &mut Vec<u8>) {
    let printed = |ty: Type, out| {
        compound(tag::PRINTED, &[ty.0.into()], out, |out| {
            out.extend(print(value, &BareEnv).bytes())
        })
    };
    match value {
        Value::Null => out.push(tag::NULL),
        Value::Bool(value) => out.push(if *value { tag::TRUE } else { tag::FALSE }),
        Value::Int(value) => tagged(tag::INT, *value, out),
        Value::Date(days) => tagged(tag::DATE, *days, out),
        Value::Time(micros) => tagged(tag::TIME, *micros, out),
        Value::Timestamp(micros) => tagged(tag::TIMESTAMP, *micros, out),
        Value::TimestampTz(micros) => tagged(tag::TIMESTAMPTZ, *micros, out),
        Value::Money(cents) => tagged(tag::MONEY, *cents, out),
        Value::Float4(value) => tagged(tag::FLOAT4, value.to_bits(), out),
        Value::Float8(value) => tagged(tag::FLOAT8, value.to_bits() as i64, out),
        Value::Text(text) => sized(tag::TEXT, text.as_bytes(), out),
        Value::Bpchar(text) => sized(tag::BPCHAR, text.as_bytes(), out),
        Value::Citext(text) => sized(tag::CITEXT, text.as_bytes(), out),
        Value::Json(text) => sized(tag::JSON, text.as_bytes(), out),
        Value::Bytea(bytes) => sized(tag::BYTEA, bytes, out),
        Value::Uuid(value) => sized(tag::UUID, value.as_bytes(), out),
        Value::Numeric(number) => match number.small() {
            Some((coefficient, scale)) => {
                compound(tag::DECIMAL, &[scale.into(), coefficient], out, |_| {})
            }
            None => printed(Type::NUMERIC, out),
        },
        Value::TimeTz(micros, offset) => {
            compound(tag::TIMETZ, &[*micros, (*offset).into()], out, |_| {})
        }
        Value::Interval(span) => compound(
            tag::INTERVAL,
            &[span.months.into(), span.days.into(), span.micros],
            out,
            |_| {},
        ),
        Value::Enum(label) => compound(
            tag::ENUM,
            &[label.ty.0.into(), label.oid.into()],
            out,
            |_| {},
        ),
        Value::Reg(ty, oid) => {
            let number = super::function_numbers::to_stored(*ty, *oid);
            compound(tag::REG, &[ty.0.into(), number], out, |_| {})
        }
        Value::Jsonb(document) => compound(tag::JSONB, &[], out, |out| node(document, out)),
        Value::Array(array) => {
            let mut header = vec![
                array.element.0.into(),
                array.spaced.into(),
                array.dimensions.len() as i64,
            ];
            header.extend(
                array
                    .dimensions
                    .iter()
                    .flat_map(|d| [i64::from(d.length), i64::from(d.lower)]),
            );
            compound(tag::ARRAY, &header, out, |out| {
                array.values.iter().for_each(|value| encode(value, out))
            });
        }
        Value::Record(record) => compound(tag::RECORD, &[record.shape.ty.0.into()], out, |out| {
            for ((name, ty), value) in record
                .shape
                .names
                .iter()
                .zip(&record.shape.types)
                .zip(&record.values)
            {
                sized(tag::TEXT, name.as_bytes(), out);
                integer(ty.0, out);
                encode(value, out);
            }
        }),
        Value::Range(range) => compound(tag::RANGE, &[], out, |out| bounds(range, out)),
        Value::Multirange(set) => {
            compound(tag::MULTIRANGE, &[set.ty.0.into()], out, |out| {
                set.ranges.iter().for_each(|range| bounds(range, out))
            });
        }
        Value::Vector(values) => compound(tag::VECTOR, &[], out, |out| {
            out.extend(values.iter().flat_map(|x| x.to_le_bytes()))
        }),
        Value::Typed(ty, _) => printed(*ty, out),
        Value::Bits(_) => printed(Type::VARBIT, out),
        Value::Inet(address) => printed(address.ty(), out),
        Value::Point(..) => printed(Type::POINT, out),
        Value::TsVector(_) => printed(Type::TSVECTOR, out),
        Value::TsQuery(_) => printed(Type::TSQUERY, out),
    }
}

fn bounds(range: &Range, out: &mut Vec<u8>) {
    integer(range.ty.0, out);
    integer(range.bounds.is_some(), out);
    for bound in range
        .bounds
        .iter()
        .flat_map(|(lower, upper)| [lower, upper])
    {
        integer(bound.is_inclusive(), out);
        encode(&bound.value, out);
    }
}

fn node(document: &Jsonb, out: &mut Vec<u8>) {
    match document {
        Jsonb::Null => encode(&Value::Null, out),
        Jsonb::Bool(value) => encode(&Value::Bool(*value), out),
        Jsonb::Number(number) => encode(&Value::Numeric(number.clone()), out),
        Jsonb::String(text) => sized(tag::TEXT, text.as_bytes(), out),
        Jsonb::Array(items) => compound(tag::JSONB_ARRAY, &[], out, |out| {
            items.iter().for_each(|item| node(item, out))
        }),
        Jsonb::Object(members) => compound(tag::JSONB_OBJECT, &[], out, |out| {
            for (key, value) in members.iter() {
                sized(tag::TEXT, key.as_bytes(), out);
                node(value, out);
            }
        }),
    }
}
