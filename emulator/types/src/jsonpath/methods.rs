//! The item methods of paths, such as `.floor()`.

use super::evaluate::Item;
use super::moment::{Clock, Moment, type_of_method};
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
    if let Some(letter) = letters.chars().find(|c| !"ismxq".contains(*c)) {
        let error = crate::error!(SYNTAX_ERROR, "invalid input syntax for type jsonpath");
        return Err(error.with_detail(format!(
            "Unrecognized flag character \"{letter}\" in LIKE_REGEX predicate."
        )));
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

/// Applies any method that gives one item whatever the mode: all but `size` and `keyvalue`.
pub(super) fn call(name: &str, arguments: &[Jsonb], item: &Item, clock: Clock) -> Result<Item> {
    if name == "datetime" || type_of_method(name).is_some() {
        let Some(text) = item.as_str() else {
            bail!(
                INVALID_ARGUMENT_FOR_SQL_JSON_DATETIME_FUNCTION,
                "jsonpath item method .{name}() can only be applied to a string"
            );
        };
        return Moment::read(name, arguments.first(), text, clock).map(Item::Moment);
    }
    Ok(Item::Json(match (name, item) {
        ("type", Item::Moment(moment)) => Jsonb::String(moment.ty().to_string().into()),
        ("string", Item::Moment(moment)) => moment.to_json(),
        // The other methods take a date no more than they take null.
        (_, Item::Moment(_)) => convert(name, arguments, &Jsonb::Null)?,
        (_, Item::Json(json)) => convert(name, arguments, json)?,
    }))
}

fn convert(name: &str, arguments: &[Jsonb], item: &Jsonb) -> Result<Jsonb> {
    let only = |what: &str| {
        error!(
            NON_NUMERIC_SQL_JSON_ITEM,
            "jsonpath item method .{name}() can only be applied to {what}"
        )
    };
    Ok(match (name, item) {
        ("type", _) => Jsonb::String(item.kind().name().into()),
        ("abs", Jsonb::Number(number)) => Jsonb::Number(number.abs()),
        ("floor", Jsonb::Number(number)) => Jsonb::Number(number.rescale(0, Rounding::Down)),
        ("ceiling", Jsonb::Number(number)) => Jsonb::Number(number.rescale(0, Rounding::Up)),
        ("abs" | "floor" | "ceiling", _) => return Err(only("a numeric value")),
        ("string", Jsonb::String(_)) | ("boolean", Jsonb::Bool(_)) => item.clone(),
        ("string", Jsonb::Number(_) | Jsonb::Bool(_)) => Jsonb::String(item.to_string().into()),
        ("string", _) => return Err(only("a boolean, string, numeric, or datetime value")),
        ("boolean", Jsonb::String(text)) => {
            Jsonb::Bool(parse_bool(text).ok_or_else(|| invalid(name, item, Type::BOOL))?)
        }
        ("boolean", Jsonb::Number(number)) => match number.to_string().parse::<i32>() {
            Ok(number) => Jsonb::Bool(number != 0),
            Err(_) => return Err(invalid(name, item, Type::BOOL)),
        },
        ("boolean", _) => return Err(only("a boolean, string, or numeric value")),
        (_, Jsonb::Number(_) | Jsonb::String(_)) => {
            let ty = match name {
                "double" => Type::FLOAT8,
                "integer" => Type::INT4,
                "bigint" => Type::INT8,
                _ => Type::NUMERIC,
            };
            let number = to_number(item, ty).ok().filter(Numeric::is_finite);
            let number = number.ok_or_else(|| invalid(name, item, ty))?;
            let fitted = apply_typmod(
                number.into(),
                ty,
                typmod_from(ty, &modifiers(arguments)?)?,
                true,
            );
            Jsonb::Number(
                fitted
                    .map_err(|_| invalid(name, item, ty))?
                    .numeric()?
                    .clone(),
            )
        }
        _ => return Err(only("a string or numeric value")),
    })
}

/// The precision and scale of `.decimal()`.
fn modifiers(arguments: &[Jsonb]) -> Result<Vec<i32>> {
    let each = arguments
        .iter()
        .zip(["precision", "scale"])
        .map(|(argument, name)| {
            argument.to_string().parse().map_err(|_| {
                error!(
                    NON_NUMERIC_SQL_JSON_ITEM,
                    "{name} of jsonpath item method .decimal() is out of range for type integer"
                )
            })
        });
    each.collect()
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

/// A number or a string as a value of `ty`.
fn to_number(item: &Jsonb, ty: Type) -> Result<Numeric> {
    let value = match item {
        Jsonb::Number(number) if ty == Type::FLOAT8 => {
            return convert_number(&number.clone().into(), ty).map(|_| number.clone());
        }
        Jsonb::Number(number) => convert_number(&Value::Numeric(number.clone()), ty)?,
        _ => parse(item.as_str().unwrap_or(""), ty, &BareEnv)?,
    };
    convert_number(&value, Type::NUMERIC)?.numeric().cloned()
}
