//! The item methods of paths, such as `.floor()`.

use crate::cast::convert_number;
use crate::numeric::Rounding;
use crate::pattern::Flags;
use crate::{
    BareEnv, Error, Jsonb, Numeric, Result, Type, Value, apply_typmod, bail, error, parse,
    parse_bool, typmod_from,
};

pub(super) const METHODS: &str = "type size abs floor ceiling keyvalue double number decimal integer bigint boolean string datetime date time time_tz timestamp timestamp_tz";

/// The flags of `like_regex`, which are XQuery's.
pub(super) fn regex_flags(letters: &str) -> Result<Flags> {
    if letters.contains(|c| !"ismxq".contains(c)) {
        bail!(SYNTAX_ERROR, "invalid input syntax for type jsonpath");
    }
    let has = |letter| letters.contains(letter);
    if has('x') && !has('q') {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "XQuery \"x\" flag (expanded regular expressions) is not implemented"
        );
    }
    Ok(Flags {
        ignores_case: has('i'),
        stops_at_newline: !has('s'),
        anchors_at_newline: has('m'),
        literal: has('q'),
        ..Flags::default()
    })
}

/// Applies any method but `size`, which depends on the mode.
pub(super) fn call(name: &str, arguments: &[Jsonb], item: &Jsonb) -> Result<Vec<Jsonb>> {
    let only = |what: &str| {
        error!(
            NON_NUMERIC_SQL_JSON_ITEM,
            "jsonpath item method .{name}() can only be applied to {what}"
        )
    };
    let result = match (name, item) {
        ("type", _) => Jsonb::String(item.kind().name().into()),
        ("abs", Jsonb::Number(number)) => Jsonb::Number(number.abs()),
        ("floor", Jsonb::Number(number)) => Jsonb::Number(number.rescale(0, Rounding::Down)),
        ("ceiling", Jsonb::Number(number)) => Jsonb::Number(number.rescale(0, Rounding::Up)),
        ("abs" | "floor" | "ceiling", _) => return Err(only("a numeric value")),
        ("keyvalue", Jsonb::Object(members)) => {
            let pair = |key, value| {
                Jsonb::object(vec![
                    ("id".into(), Jsonb::Number(Numeric::ZERO)),
                    ("key".into(), key),
                    ("value".into(), value),
                ])
            };
            return Ok(members
                .iter()
                .map(|(key, value)| pair(Jsonb::String(key.clone()), value.clone()))
                .collect());
        }
        ("keyvalue", _) => bail!(
            SQL_JSON_OBJECT_NOT_FOUND,
            "jsonpath item method .keyvalue() can only be applied to an object"
        ),
        ("string", Jsonb::String(_)) | ("boolean", Jsonb::Bool(_)) => item.clone(),
        ("string", Jsonb::Number(_) | Jsonb::Bool(_)) => Jsonb::String(item.to_string().into()),
        ("string", _) => return Err(only("a boolean, string, numeric, or datetime value")),
        ("boolean", Jsonb::String(text)) => {
            Jsonb::Bool(parse_bool(text).ok_or_else(|| invalid(name, item, Type::BOOL))?)
        }
        ("boolean", Jsonb::Number(number)) if number.scale() == 0 => Jsonb::Bool(!number.is_zero()),
        ("boolean", _) => return Err(only("a boolean, string, or numeric value")),
        (
            "double" | "number" | "decimal" | "integer" | "bigint",
            Jsonb::Number(_) | Jsonb::String(_),
        ) => {
            let ty = match name {
                "double" => Type::FLOAT8,
                "integer" => Type::INT4,
                "bigint" => Type::INT8,
                _ => Type::NUMERIC,
            };
            let number = to_number(item, ty, arguments)
                .ok()
                .filter(Numeric::is_finite);
            Jsonb::Number(number.ok_or_else(|| invalid(name, item, ty))?)
        }
        ("double" | "number" | "decimal" | "integer" | "bigint", _) => {
            return Err(only("a string or numeric value"));
        }
        _ => {
            return Err(Error::unsupported(format!(
                "jsonpath item method .{name}()"
            )));
        }
    };
    Ok(vec![result])
}

fn invalid(method: &str, item: &Jsonb, ty: Type) -> Error {
    let text = item
        .as_str()
        .map_or_else(|| item.to_string(), str::to_owned);
    error!(
        NON_NUMERIC_SQL_JSON_ITEM,
        "argument \"{text}\" of jsonpath item method .{method}() is invalid for type {ty}"
    )
}

/// A number or a string as a value of `ty`, with a precision and scale if there are `modifiers`.
fn to_number(item: &Jsonb, ty: Type, modifiers: &[Jsonb]) -> Result<Numeric> {
    let value = match item {
        Jsonb::Number(number) if ty == Type::FLOAT8 => {
            return convert_number(&number.clone().into(), ty).map(|_| number.clone());
        }
        Jsonb::Number(number) => convert_number(&Value::Numeric(number.clone()), ty)?,
        _ => parse(item.as_str().unwrap_or(""), ty, &BareEnv)?,
    };
    let modifiers: Vec<i32> = modifiers
        .iter()
        .filter_map(|modifier| modifier.to_string().parse().ok())
        .collect();
    let fitted = apply_typmod(value, ty, typmod_from(ty, &modifiers)?, true)?;
    convert_number(&fitted, Type::NUMERIC)?.numeric().cloned()
}
