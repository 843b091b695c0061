//! `macaddr` and `macaddr8`, held as their normal text.

use crate::io::trim_space;
use crate::registry::Registry;
use crate::{Cast, CastContext, Error, Result, Type, Value, bail};

/// What a six-byte address has in its middle once it is made an eight-byte one.
const FILLER: [u8; 2] = [0xFF, 0xFE];

pub(crate) fn parse(text: &str, ty: Type) -> Result<Value> {
    let trimmed = trim_space(text);
    let separator = trimmed.chars().find(|c| ":-.".contains(*c)).unwrap_or(':');
    let groups: Vec<&str> = trimmed.split(separator).collect();
    let lengths: Vec<usize> = groups.iter().map(|group| group.len()).collect();
    let digits = match (ty, &lengths[..], separator) {
        (Type::MACADDR, [12], _)
        | (Type::MACADDR, [6, 6], ':' | '-')
        | (Type::MACADDR, [4, 4, 4], '.' | '-') => groups.concat(),
        (Type::MACADDR, [_, _, _, _, _, _], ':' | '-') if !lengths.contains(&0) => groups
            .iter()
            .map(|group| format!("{:0>2}", group.trim_start_matches('0')))
            .collect(),
        (Type::MACADDR8, [each @ .., last], _)
            if last % 2 == 0 && each.iter().all(|n| *n > 0 && n % 2 == 0) =>
        {
            groups.concat()
        }
        _ => String::new(),
    };
    match hex::decode(digits) {
        Ok(bytes) if bytes.len() == 6 || (bytes.len() == 8 && ty == Type::MACADDR8) => {
            convert(bytes, ty)
        }
        _ => Err(Error::invalid_input(&ty.to_string(), text)),
    }
}

fn bytes(value: &Value) -> Result<Vec<u8>> {
    hex::decode(value.text()?.replace(':', "")).map_err(Error::internal)
}

fn convert(mut bytes: Vec<u8>, ty: Type) -> Result<Value> {
    match (bytes.len(), ty) {
        (6, Type::MACADDR8) => drop(bytes.splice(3..3, FILLER)),
        (8, Type::MACADDR) if bytes[3..5] == FILLER => drop(bytes.drain(3..5)),
        (8, Type::MACADDR) => bail!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "macaddr8 data out of range to convert to macaddr"
        ),
        _ => {}
    }
    Ok(address(bytes))
}

fn address(bytes: impl IntoIterator<Item = u8>) -> Value {
    let pairs: Vec<_> = bytes
        .into_iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    pairs.join(":").into()
}

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    match (from, to) {
        (Type::MACADDR, Type::MACADDR8) | (Type::MACADDR8, Type::MACADDR) => {
            Cast::with(CastContext::Implicit, |value, to, _, _| {
                convert(bytes(value)?, to)
            })
        }
        _ => None,
    }
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar(
        "trunc(macaddr) -> macaddr; trunc(macaddr8) -> macaddr8",
        |_, a| remap(&a[0], |at, byte| if at < 3 { byte } else { 0 }),
    );
    r.scalar("macaddr8_set7bit(macaddr8) -> macaddr8", |_, a| {
        remap(&a[0], |at, byte| if at == 0 { byte | 2 } else { byte })
    });
    r.scalar("~(macaddr) -> macaddr; ~(macaddr8) -> macaddr8", |_, a| {
        remap(&a[0], |_, byte| !byte)
    });
    r.scalar(
        "&(macaddr, macaddr) -> macaddr; &(macaddr8, macaddr8) -> macaddr8",
        |_, a| combine(a, |x, y| x & y),
    );
    r.scalar(
        "|(macaddr, macaddr) -> macaddr; |(macaddr8, macaddr8) -> macaddr8",
        |_, a| combine(a, |x, y| x | y),
    );
}

fn remap(value: &Value, change: fn(usize, u8) -> u8) -> Result<Value> {
    Ok(address(
        bytes(value)?
            .into_iter()
            .enumerate()
            .map(|(at, byte)| change(at, byte)),
    ))
}

fn combine(a: &[Value], operation: fn(u8, u8) -> u8) -> Result<Value> {
    Ok(address(
        bytes(&a[0])?
            .into_iter()
            .zip(bytes(&a[1])?)
            .map(|(x, y)| operation(x, y)),
    ))
}
