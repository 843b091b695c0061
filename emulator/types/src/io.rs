//! The text form of values.

use std::fmt::Write;

use uuid::Uuid;

use crate::hstore::Hstore;
use crate::memory;
use crate::{
    Array, Bits, Env, Error, Inet, Jsonb, Multirange, Numeric, Range, Record, Result, TsQuery,
    TsVector, Type, UserType, Value, apply_typmod, bail, bytea, datetime, enumeration, float,
    integer, json, jsonpath, ltree, money, point, search, vector,
};

/// The most bytes in a `name`.
const NAME_LENGTH: usize = 63;

/// White space, as the C library knows it.
pub(crate) fn is_space(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\x0b'
}

pub(crate) fn trim_space(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Reads the text form of a value of any type. A domain's constraints are the caller's to check.
pub fn parse(text: &str, ty: Type, env: &dyn Env) -> Result<Value> {
    parse_with_typmod(text, ty, -1, env)
}

/// As [`parse`], for a literal with a modifier. Only an interval's fields change how text reads,
/// so the caller still applies the modifier.
pub fn parse_with_typmod(text: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    use Type as T;
    if text.contains('\0') {
        return Err(bytea::invalid_encoding(&[0]));
    }
    Ok(match ty {
        T::TEXT | T::VARCHAR | T::UNKNOWN | T::CSTRING => text.into(),
        T::BOOL => parse_bool(text)
            .ok_or_else(|| Error::invalid_input("boolean", text))?
            .into(),
        T::INT2 | T::INT4 | T::INT8 | T::OID | T::XID | T::CID | T::XID8 => {
            integer::parse(text, ty)?.into()
        }
        T::FLOAT4 | T::FLOAT8 => float::parse(text, ty)?,
        T::NUMERIC => Numeric::parse(text)?.into(),
        T::BPCHAR => Value::Bpchar(text.into()),
        T::CITEXT => Value::Citext(text.into()),
        T::NAME => text[..text.floor_char_boundary(NAME_LENGTH)].into(),
        T::CHAR => parse_char(text).into(),
        T::VOID => Value::void(),
        T::BYTEA => bytea::parse(text)?.into(),
        T::UUID => parse_uuid(text)
            .ok_or_else(|| Error::invalid_input("uuid", text))?
            .into(),
        T::DATE | T::TIME | T::TIMETZ | T::TIMESTAMP | T::TIMESTAMPTZ | T::INTERVAL => {
            datetime::parse(text, ty, typmod, env)?
        }
        T::JSON => json::validate(text).map(|()| Value::Json(text.into()))?,
        T::JSONB => Jsonb::parse(text)?.into(),
        T::JSONPATH => jsonpath::normalize(text)?.into(),
        T::MONEY => Value::Money(money::parse(text)?),
        T::BIT | T::VARBIT => Bits::parse(text)?.into(),
        T::INET | T::CIDR => Inet::parse(text, ty)?.into(),
        T::MACADDR | T::MACADDR8 => crate::mac_address::parse(text, ty)?,
        T::POINT => point::parse(text)?,
        T::LSEG | T::LINE | T::BOX | T::PATH | T::POLYGON | T::CIRCLE => {
            crate::shapes::parse(text, ty)?
        }
        T::PG_LSN => crate::lsn::parse(text)?,
        T::XML => crate::xml::parse(text)?,
        T::HSTORE => Hstore::read(text)?.into(),
        T::ACLITEM => crate::acl_item::parse(text, env)?,
        T::LTREE => ltree::parse(text)?,
        T::LQUERY => ltree::Query::parse(text)?.to_string().into(),
        T::VECTOR | T::HALFVEC => vector::parse(text, ty)?,
        T::GEOMETRY | T::GEOGRAPHY | T::BOX2D => crate::postgis::parse(text, ty)?,
        T::TSVECTOR => TsVector::parse(text)?.into(),
        T::TSQUERY => TsQuery::parse(text)?.into(),
        T::INT2VECTOR | T::OIDVECTOR => {
            let element = ty.element().unwrap_or(T::OID);
            let values = text.split_ascii_whitespace().map(|item| {
                // Postgres reads the digits of an OID, and names only what follows them.
                let junk = item.trim_start_matches(|c: char| c.is_ascii_digit());
                parse(item, element, env).map_err(|error| {
                    match ty == T::OIDVECTOR && !junk.is_empty() {
                        true => parse(junk, element, env).err().unwrap_or(error),
                        false => error,
                    }
                })
            });
            Array::vector(element, memory::collect(values)?).into()
        }
        T::RECORD => bail!(
            FEATURE_NOT_SUPPORTED,
            "input of anonymous composite types is not implemented"
        ),
        _ => return parse_by_kind(text, ty, typmod, env),
    })
}

/// Reads a value of a type that belongs to a family, or is the user's.
fn parse_by_kind(text: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    let Some(info) = ty.info() else {
        return match env.user_type(ty) {
            Some(UserType::Enum(labels)) => enumeration::parse(text, ty, &labels, env),
            Some(UserType::Composite(shape)) => Ok(Record::parse(text, shape, env)?.into()),
            Some(UserType::Array { element }) => {
                Ok(Array::parse(text, element, typmod, env)?.into())
            }
            Some(UserType::Domain { base, typmod }) => parse_field(text, base, typmod, env),
            None => Err(Error::internal(format!(
                "cache lookup failed for type {ty}"
            ))),
        };
    };
    if let Some(element) = ty.element() {
        Ok(Array::parse(text, element, typmod, env)?.into())
    } else if ty.range_subtype().is_some() {
        Ok(Range::parse(text, ty, env)?.into())
    } else if ty.multirange_member().is_some() {
        Ok(Multirange::parse(text, ty, env)?.into())
    } else if ty.is_reg() {
        Ok(Value::Reg(ty, parse_reg(text, ty, env)?))
    } else if info.category == crate::Category::Pseudo {
        bail!(FEATURE_NOT_SUPPORTED, "cannot accept a value of type {ty}")
    } else {
        Ok(text.into())
    }
}

/// Reads a value and fits it to its modifier, as input for a column does.
pub(crate) fn parse_field(text: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    apply_typmod(parse_with_typmod(text, ty, typmod, env)?, ty, typmod, false)
}

/// A `"char"` is one byte, which outside ASCII is written as an octal escape.
fn parse_char(text: &str) -> String {
    let escaped = text.strip_prefix('\\').filter(|digits| digits.len() == 3);
    let byte = escaped.and_then(|digits| u8::from_str_radix(digits, 8).ok());
    char_text(byte.or(text.bytes().next()).unwrap_or(0))
}

pub fn char_text(byte: u8) -> String {
    match byte {
        0 => String::new(),
        1..128 => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    }
}

fn parse_reg(text: &str, ty: Type, env: &dyn Env) -> Result<u32> {
    match text {
        "-" if !matches!(ty, Type::REGOPER | Type::REGOPERATOR) => Ok(0),
        _ if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) => {
            Ok(integer::parse(text, Type::OID)? as u32)
        }
        _ if matches!(ty, Type::REGCONFIG | Type::REGDICTIONARY)
            && let Some(found) = env.search_object(ty, text) =>
        {
            found
        }
        _ if ty == Type::REGCONFIG => search::configuration_oid(text),
        _ if ty == Type::REGDICTIONARY => search::dictionary_oid(text),
        _ => env.reg_oid(ty, text),
    }
}

/// Reads a boolean: `true`, `yes`, `on`, `1`, their opposites, or an unambiguous prefix.
pub fn parse_bool(text: &str) -> Option<bool> {
    let word = trim_space(text).to_ascii_lowercase();
    let starts = |words: [&str; 4]| words.iter().any(|whole| whole.starts_with(&word));
    let (yes, no) = (
        starts(["true", "yes", "on", "1"]),
        starts(["false", "no", "off", "0"]),
    );
    (yes != no).then_some(yes)
}

/// Reads 32 hex digits, perhaps in braces, with a hyphen allowed after any group of four.
fn parse_uuid(text: &str) -> Option<Uuid> {
    if text.len() == uuid::fmt::Hyphenated::LENGTH
        && let Ok(usual) = Uuid::try_parse(text)
    {
        return Some(usual);
    }
    let inner = match text.strip_prefix('{') {
        Some(rest) => rest.strip_suffix('}')?,
        None => text,
    };
    let (mut value, mut count) = (0_u128, 0);
    for group in inner.split('-') {
        count += group.len();
        if group.is_empty() || group.len() % 4 != 0 {
            return None;
        }
        for digit in group.chars() {
            value = value << 4 | u128::from(digit.to_digit(16)?);
        }
    }
    (count == 32).then(|| Uuid::from_u128(value))
}

/// The text form of a value. NULL gives an empty string.
pub fn print(value: &Value, env: &dyn Env) -> String {
    let mut out = String::new();
    print_to(value, env, &mut out);
    out
}

/// Appends anything that displays.
pub(crate) fn append(out: &mut String, item: impl std::fmt::Display) {
    // Writing to a string cannot fail.
    let _ = write!(out, "{item}");
}

/// Appends text in double quotes, with `escape` before each quote and each backslash doubled.
pub(crate) fn write_quoted(text: &str, escape: char, out: &mut String) {
    let escaped = text
        .bytes()
        .filter(|byte| matches!(byte, b'"' | b'\\'))
        .count();
    if !memory::reserve(out, text.len() + escaped + 2) {
        return;
    }
    out.push('"');
    let mut copied = 0;
    for (at, special) in text.match_indices(['"', '\\']) {
        out.push_str(&text[copied..at]);
        out.push(if special == "\"" { escape } else { '\\' });
        copied = at;
    }
    out.push_str(&text[copied..]);
    out.push('"');
}

/// Appends the text form of a value. Text that the statement has no [room](memory::has_room) for
/// stops short.
pub fn print_to(value: &Value, env: &dyn Env, out: &mut String) {
    match value {
        Value::Null => {}
        Value::Bool(value) => out.push(if *value { 't' } else { 'f' }),
        Value::Int(value) => out.push_str(itoa::Buffer::new().format(*value)),
        Value::Float4(value) => float::print_real(*value, env, out),
        Value::Float8(value) => float::print_double(*value, env, out),
        Value::Numeric(value) => append(out, value),
        Value::Typed(ty, text) if crate::shapes::TYPES.contains(ty) => {
            crate::shapes::print(text, *ty, env, out)
        }
        Value::Text(text)
        | Value::Bpchar(text)
        | Value::Citext(text)
        | Value::Json(text)
        | Value::Typed(_, text) => out.push_str(text),
        Value::Bytea(bytes) => bytea::print(bytes, env, out),
        Value::Uuid(value) => {
            out.push_str(value.hyphenated().encode_lower(&mut Uuid::encode_buffer()))
        }
        Value::Date(_)
        | Value::Time(_)
        | Value::TimeTz(..)
        | Value::Timestamp(_)
        | Value::TimestampTz(_)
        | Value::Interval(_) => datetime::print(value, env, out),
        Value::Jsonb(document) => document.print(out),
        Value::Enum(label) => out.push_str(&label.label),
        Value::Array(array) => array.print(env, out),
        Value::Record(record) => record.print(env, out),
        Value::Range(range) => range.print(env, out),
        Value::Multirange(ranges) => ranges.print(env, out),
        Value::Reg(Type::REGOPER | Type::REGOPERATOR, 0) => out.push('0'),
        Value::Reg(_, 0) => out.push('-'),
        Value::Reg(ty, oid) => {
            let name = match *ty {
                Type::REGCONFIG if let Some(name) = search::configuration_name(*oid) => {
                    Some(name.to_owned())
                }
                Type::REGDICTIONARY => env
                    .reg_name(*ty, *oid)
                    .or_else(|| search::dictionary_name(*oid)),
                _ => env.reg_name(*ty, *oid),
            };
            out.push_str(&name.unwrap_or_else(|| oid.to_string()));
        }
        Value::Money(cents) => money::print(*cents, out),
        Value::Bits(bits) => append(out, bits),
        Value::Inet(address) => append(out, address),
        Value::Point(x, y) => point::print(*x, *y, env, out),
        Value::Vector(values) => vector::print(values, out),
        Value::TsVector(document) => append(out, document),
        Value::TsQuery(query) => append(out, query),
    }
}
