//! Reads the signatures by which built-ins are declared. They are constants of this crate, so a
//! malformed one panics, on the first look-up of any test.

use super::{Body, Builtin, Volatility};
use crate::Type;

/// Adds a built-in to `out` for each name in `names(arguments) -> result`.
pub(super) fn parse(
    text: &'static str,
    body: Body,
    extension: Option<&'static str>,
    out: &mut Vec<Builtin>,
) {
    let parts = text
        .split_once('(')
        .and_then(|(names, rest)| Some((names, rest.split_once(") -> ")?)));
    let Some((names, (arguments, result))) = parts else {
        panic!("malformed signature: {text}");
    };
    let columns: Vec<_> = match result.trim().strip_prefix('(') {
        Some(list) => list
            .trim_end_matches(')')
            .split(',')
            .map(named_type)
            .collect(),
        None => Vec::new(),
    };
    let mut builtin = Builtin {
        name: "",
        args: Vec::new(),
        arg_names: Vec::new(),
        defaults: Vec::new(),
        variadic: false,
        returns: match columns[..] {
            [] => named_type(result).1,
            [(_, only)] => only,
            _ => Type::RECORD,
        },
        columns,
        strict: true,
        volatility: Volatility::Immutable,
        extension,
        is_lacking: false,
        body,
    };
    for argument in arguments.split(',').filter(|argument| !argument.is_empty()) {
        let mut argument = argument.trim();
        if let Some(rest) = argument.strip_prefix("variadic ") {
            builtin.variadic = true;
            argument = rest;
        }
        if let Some((rest, default)) = argument.split_once('=') {
            builtin.defaults.push(default.trim());
            argument = rest;
        }
        let (name, ty) = named_type(argument);
        builtin.arg_names.push(name);
        builtin.args.push(ty);
    }
    let names: Vec<_> = names.split_ascii_whitespace().collect();
    let overloads = std::iter::repeat_n(builtin, names.len()).zip(names);
    out.extend(overloads.map(|(builtin, name)| Builtin { name, ..builtin }));
}

/// Reads `type` or `name type`.
fn named_type(text: &'static str) -> (&'static str, Type) {
    let text = text.trim();
    let (name, type_name) = text.split_once(' ').unwrap_or(("", text));
    let ty = match type_name.strip_suffix("[]") {
        Some(element) => Type::by_name(element).and_then(Type::array),
        None => Type::by_name(type_name),
    };
    (
        name,
        ty.unwrap_or_else(|| panic!("unknown type in a signature: {text}")),
    )
}
