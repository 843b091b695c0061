//! Binary strings, and their encodings as text.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::general_purpose::STANDARD as BASE64;

use crate::io::{append, is_space};
use crate::memory;
use crate::registry::Registry;
use crate::size::check_size;
use crate::text::{overlay_spans, span};
use crate::{Env, Error, Result, Value, bail, error};

/// Base64 breaks its lines after this many bytes, which are 76 characters.
const BASE64_LINE: usize = 57;

/// Reads `\x` and hex digits, or text with octal escapes.
pub(crate) fn parse(text: &str) -> Result<Vec<u8>> {
    text.strip_prefix("\\x")
        .map_or_else(|| from_escaped(text), from_hex)
}

pub(crate) fn print(bytes: &[u8], env: &dyn Env, out: &mut String) {
    if env.style().escapes_bytes {
        write_escaped(bytes, |byte| !(b' '..=b'~').contains(&byte), out);
    } else if memory::reserve(out, 2 + bytes.len() * 2) {
        out.push_str("\\x");
        out.extend(bytes.chunks(1 << 16).map(hex::encode));
    }
}

fn write_escaped(bytes: &[u8], is_special: fn(u8) -> bool, out: &mut String) {
    for &byte in bytes {
        match byte {
            _ if !memory::reserve(out, 4) => return,
            b'\\' => out.push_str("\\\\"),
            _ if is_special(byte) => append(out, format_args!("\\{byte:03o}")),
            _ => out.push(byte.into()),
        }
    }
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar("|| byteacat(bytea, bytea) -> bytea", |_, a| {
        joined(&[a[0].bytes()?, a[1].bytes()?])
    });
    r.scalar("length octet_length(bytea) -> int4", |_, a| {
        Ok(a[0].bytes()?.len().into())
    });
    r.scalar("bit_length(bytea) -> int4", |_, a| {
        Ok((a[0].bytes()?.len() * 8).into())
    });
    r.scalar("bit_count(bytea) -> int8", |_, a| {
        Ok(a[0]
            .bytes()?
            .iter()
            .map(|byte| i64::from(byte.count_ones()))
            .sum::<i64>()
            .into())
    });
    r.scalar(
        "substr substring(bytea, int4) -> bytea; substr substring(bytea, int4, int4) -> bytea",
        |_, a| Ok(slice(a[0].bytes()?, span(&a[1..])?).into()),
    );
    r.scalar(
        "overlay(bytea, bytea, int4) -> bytea; overlay(bytea, bytea, int4, int4) -> bytea",
        |_, a| {
            let (bytes, new) = (a[0].bytes()?, a[1].bytes()?);
            let (before, after) = overlay_spans(&a[2..], new.len())?;
            joined(&[slice(bytes, before), new, slice(bytes, after)])
        },
    );
    r.scalar("position(bytea, bytea) -> int4", |_, a| {
        let (bytes, needle) = (a[0].bytes()?, a[1].bytes()?);
        Ok((0..=bytes.len())
            .find(|at| bytes[*at..].starts_with(needle))
            .map_or(0, |at| at + 1)
            .into())
    });
    r.scalar("btrim(bytea, bytea) -> bytea", |_, a| trim(a, true, true));
    r.scalar("ltrim(bytea, bytea) -> bytea", |_, a| trim(a, true, false));
    r.scalar("rtrim(bytea, bytea) -> bytea", |_, a| trim(a, false, true));
    r.scalar("get_byte(bytea, int4) -> int4", |_, a| field(a, 8));
    r.scalar("get_bit(bytea, int8) -> int4", |_, a| field(a, 1));
    r.scalar("set_byte(bytea, int4, int4) -> bytea", |_, a| field(a, 8));
    r.scalar("set_bit(bytea, int8, int4) -> bytea", |_, a| field(a, 1));
    r.scalar("encode(bytea, text) -> text", |_, a| {
        Ok(encode(a[0].bytes()?, a[1].text()?)?.into())
    });
    r.scalar("decode(text, text) -> bytea", |_, a| {
        Ok(decode(a[0].text()?, a[1].text()?)?.into())
    });
    r.scalar("convert_from(bytea, name) -> text", |_, a| {
        Ok(to_text(a[0].bytes()?, &a[1])?.into())
    })
    .stable();
    r.scalar("length(bytea, name) -> int4", |_, a| {
        Ok(to_text(a[0].bytes()?, &a[1])?.chars().count().into())
    })
    .stable();
    r.scalar("convert_to(text, name) -> bytea", |_, a| {
        from_text(a[0].text()?, &a[1])
    })
    .stable();
    r.scalar("convert(bytea, name, name) -> bytea", |_, a| {
        is_latin1(&a[1]).and(is_latin1(&a[2]))?;
        from_text(&to_text(a[0].bytes()?, &a[1])?, &a[2])
    })
    .stable();
    r.scalar("textsend(text) -> bytea", |_, a| {
        Ok(a[0].text()?.as_bytes().into())
    })
    .stable();
    r.scalar("uuid_send(uuid) -> bytea", |_, a| {
        Ok(a[0].uuid()?.as_bytes()[..].into())
    });
    r.scalar("int8send(int8) -> bytea", |_, a| {
        Ok(a[0].int()?.to_be_bytes()[..].into())
    });
    r.scalar("int2send(int2) -> bytea", |_, a| {
        Ok(a[0].int()?.to_be_bytes()[6..].into())
    });
    r.scalar("float4send(float4) -> bytea", |_, a| {
        Ok((a[0].float()? as f32).to_be_bytes()[..].into())
    });
    r.scalar("float8send(float8) -> bytea", |_, a| {
        Ok(a[0].float()?.to_be_bytes()[..].into())
    });
    r.scalar("int4send(int4) -> bytea", |_, a| {
        Ok(a[0].int()?.to_be_bytes()[4..].into())
    });
}

fn joined(parts: &[&[u8]]) -> Result<Value> {
    check_size(parts.iter().map(|part| part.len()).sum())?;
    Ok(parts.concat().into())
}

fn slice(bytes: &[u8], span: Range<usize>) -> &[u8] {
    bytes
        .get(span.start..span.end.min(bytes.len()))
        .unwrap_or(&[])
}

fn trim(a: &[Value], front: bool, back: bool) -> Result<Value> {
    let (bytes, set) = (a[0].bytes()?, a[1].bytes()?);
    let start = bytes
        .iter()
        .take_while(|byte| front && set.contains(byte))
        .count();
    let end = bytes.len()
        - bytes
            .iter()
            .rev()
            .take_while(|byte| back && set.contains(byte))
            .count();
    Ok(slice(bytes, start..end).into())
}

/// An index into `count` bits or bytes.
pub(crate) fn checked_index(index: i64, count: usize) -> Result<usize> {
    let valid = usize::try_from(index).ok().filter(|index| *index < count);
    valid.ok_or_else(|| {
        error!(
            ARRAY_SUBSCRIPT_ERROR,
            "index {index} out of valid range, 0..{}",
            count as i64 - 1
        )
    })
}

/// Gets a field of `width` bits, or sets it if there is a third argument.
fn field(a: &[Value], width: usize) -> Result<Value> {
    let bytes = a[0].bytes()?;
    let bit = checked_index(a[1].int()?, bytes.len() * 8 / width)? * width;
    let (at, shift, mask) = (bit / 8, bit % 8, u8::MAX >> (8 - width));
    let Some(new) = a.get(2).and_then(Value::as_int) else {
        return Ok(i64::from(bytes[at] >> shift & mask).into());
    };
    if width == 1 && !matches!(new, 0 | 1) {
        bail!(INVALID_PARAMETER_VALUE, "new bit must be 0 or 1");
    }
    let mut changed = bytes.to_vec();
    changed[at] = bytes[at] & !(mask << shift) | (new as u8) << shift;
    Ok(changed.into())
}

fn encode(bytes: &[u8], format: &str) -> Result<String> {
    check_size(bytes.len() * 2)?;
    let mut out = String::new();
    match format.to_ascii_lowercase().as_str() {
        "hex" => out = hex::encode(bytes),
        "base64" => {
            for line in bytes.chunks(BASE64_LINE) {
                BASE64.encode_string(line, &mut out);
                out.push_str(if line.len() == BASE64_LINE { "\n" } else { "" });
            }
        }
        "escape" => write_escaped(bytes, |byte| byte == 0 || !byte.is_ascii(), &mut out),
        _ => bail!(
            INVALID_PARAMETER_VALUE,
            "unrecognized encoding: \"{format}\""
        ),
    }
    Ok(out)
}

fn decode(text: &str, format: &str) -> Result<Vec<u8>> {
    match format.to_ascii_lowercase().as_str() {
        "hex" => from_hex(text),
        "base64" => from_base64(text),
        "escape" => from_escaped(text),
        _ => bail!(
            INVALID_PARAMETER_VALUE,
            "unrecognized encoding: \"{format}\""
        ),
    }
}

fn from_hex(text: &str) -> Result<Vec<u8>> {
    let digit = |c: char| {
        c.to_digit(16).ok_or_else(|| {
            error!(
                INVALID_PARAMETER_VALUE,
                "invalid hexadecimal digit: \"{c}\""
            )
        })
    };
    let (mut bytes, mut chars) = (Vec::with_capacity(text.len() / 2), text.chars());
    while let Some(first) = chars.find(|c| !is_space(*c)) {
        let high = digit(first)?;
        let Some(second) = chars.next() else {
            bail!(
                INVALID_PARAMETER_VALUE,
                "invalid hexadecimal data: odd number of digits"
            );
        };
        bytes.push((high << 4 | digit(second)?) as u8);
    }
    Ok(bytes)
}

fn from_base64(text: &str) -> Result<Vec<u8>> {
    let compact = text.replace(is_space, "");
    if let Some(symbol) = compact
        .chars()
        .find(|c| !c.is_ascii_alphanumeric() && !"+/=".contains(*c))
    {
        bail!(
            INVALID_PARAMETER_VALUE,
            "invalid symbol \"{symbol}\" found while decoding base64 sequence"
        );
    }
    // Once padding has been met, every later group is cut as short as that one.
    let (mut bytes, mut bits, mut kept) = (Vec::new(), 0_u32, 3);
    for (at, symbol) in compact.chars().enumerate() {
        if symbol == '=' && kept == 3 {
            kept = match at % 4 {
                filled @ (2 | 3) => filled - 1,
                _ => bail!(
                    INVALID_PARAMETER_VALUE,
                    "unexpected \"=\" while decoding base64 sequence"
                ),
            };
        }
        bits = bits << 6 | STANDARD.as_str().find(symbol).unwrap_or(0) as u32;
        if at % 4 == 3 {
            bytes.extend(&bits.to_be_bytes()[1..=kept]);
        }
    }
    if !compact.len().is_multiple_of(4) {
        return Err(
            error!(INVALID_PARAMETER_VALUE, "invalid base64 end sequence").with_hint(
                "Input data is missing padding, is truncated, or is otherwise corrupted.",
            ),
        );
    }
    Ok(bytes)
}

fn from_escaped(text: &str) -> Result<Vec<u8>> {
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    loop {
        let (byte, length) = match *rest {
            [] => return Ok(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', ..] => bail!(
                INVALID_TEXT_REPRESENTATION,
                "invalid input syntax for type bytea"
            ),
            [plain, ..] => (plain, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The error for bytes that are not UTF-8, or are a zero, from the first of `bytes` on.
pub(crate) fn invalid_encoding(bytes: &[u8]) -> Error {
    let length = bytes
        .first()
        .map(|first| first.leading_ones())
        .filter(|ones| (2..=4).contains(ones));
    let shown: Vec<_> = bytes
        .iter()
        .take(length.unwrap_or(1) as usize)
        .map(|byte| format!("0x{byte:02x}"))
        .collect();
    error!(
        CHARACTER_NOT_IN_REPERTOIRE,
        "invalid byte sequence for encoding \"UTF8\": {}",
        shown.join(" ")
    )
}

/// How the names start of the encodings that only Postgres has.
const OTHER_ENCODINGS: &str = "latin iso win euc sjis shift big5 gb koi8 uhc johab mule abc";

/// Whether an encoding is Latin-1. The only other one is UTF-8.
fn is_latin1(encoding: &Value) -> Result<bool> {
    let name = encoding.text()?;
    match name.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
        "utf8" | "unicode" | "sqlascii" => Ok(false),
        "latin1" | "iso88591" => Ok(true),
        other
            if OTHER_ENCODINGS
                .split(' ')
                .any(|prefix| other.starts_with(prefix)) =>
        {
            Err(Error::unsupported(format!("encoding \"{name}\"")))
        }
        _ => bail!(INVALID_PARAMETER_VALUE, "invalid encoding name \"{name}\""),
    }
}

fn to_text(bytes: &[u8], encoding: &Value) -> Result<String> {
    let is_latin1 = is_latin1(encoding)?;
    if bytes.contains(&0) {
        return Err(invalid_encoding(&[0]));
    }
    if is_latin1 {
        return Ok(bytes.iter().copied().map(char::from).collect());
    }
    std::str::from_utf8(bytes)
        .map(str::to_owned)
        .map_err(|error| invalid_encoding(&bytes[error.valid_up_to()..]))
}

fn from_text(text: &str, encoding: &Value) -> Result<Value> {
    if !is_latin1(encoding)? {
        return Ok(text.as_bytes().into());
    }
    let bytes = text.chars().map(|c| {
        u8::try_from(c).map_err(|_| {
            error!(
                UNTRANSLATABLE_CHARACTER,
                "character \"{c}\" has no equivalent in encoding \"LATIN1\""
            )
        })
    });
    Ok(bytes.collect::<Result<Vec<u8>>>()?.into())
}
