//! Filters such as `room=eq.7,body=not.like.hey%`.

use std::cmp::Ordering;

use emulator_engine::Session;
use emulator_types::{
    BareEnv, Body, Call, Error, Result, ScalarFn, Type, Value, bail, compare, lookup,
    parse as parse_value,
};

const OPERATORS: [&str; 13] = [
    "eq",
    "neq",
    "lt",
    "lte",
    "gt",
    "gte",
    "in",
    "like",
    "ilike",
    "is",
    "match",
    "imatch",
    "isdistinct",
];
const MAX_LISTED: usize = 100;

/// One condition, before its column is known.
#[derive(Debug, PartialEq, Eq)]
pub struct Written {
    pub column: String,
    pub operator: String,
    pub value: String,
    pub negated: bool,
}

pub fn parse(text: &str) -> Result<Vec<Written>, String> {
    match text.trim() {
        "" => Ok(Vec::new()),
        text => split(text)
            .into_iter()
            .map(|part| parse_condition(part.trim()))
            .collect(),
    }
}

/// Splits at commas outside parentheses and quoted values.
fn split(text: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    let (mut depth, mut quoted, mut previous) = (0_usize, false, ' ');
    let mut characters = text.char_indices();
    while let Some((index, character)) = characters.next() {
        match character {
            '\\' if quoted => _ = characters.next(),
            '"' => quoted = !quoted && matches!(previous, '.' | '(' | ','),
            _ if quoted => {}
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                parts.push(&text[start..index]);
                start = index + 1;
            }
            _ => {}
        }
        previous = character;
    }
    parts.push(&text[start..]);
    parts
}

fn parse_condition(text: &str) -> Result<Written, String> {
    if text.is_empty() {
        return Err("filter must not contain empty segments (check for extra commas)".into());
    }
    let (column, test) = text
        .split_once('=')
        .ok_or_else(|| format!("{:?}", [text]))?;
    let (negated, test) = test
        .strip_prefix("not.")
        .map_or((false, test), |test| (true, test));
    let (operator, value) = test
        .split_once('.')
        .ok_or_else(|| format!("{:?}", [test]))?;
    let value = match operator {
        "in" => {
            let list = value
                .strip_prefix('(')
                .and_then(|list| list.strip_suffix(')'));
            format!(
                "{{{}}}",
                list.ok_or("`in` filter value must be wrapped by parentheses")?
            )
        }
        _ if OPERATORS.contains(&operator) => unquote(value).unwrap_or_else(|| value.into()),
        _ => return Err(format!("{:?}", [operator, value])),
    };
    Ok(Written {
        column: column.into(),
        operator: operator.into(),
        value,
        negated,
    })
}

fn unquote(value: &str) -> Option<String> {
    let mut characters = value.strip_prefix('"')?.chars();
    let mut text = String::new();
    loop {
        match characters.next()? {
            '"' => return characters.next().is_none().then_some(text),
            '\\' => text.push(characters.next()?),
            character => text.push(character),
        }
    }
}

/// A condition on one column of a table.
pub struct Filter {
    pub column: String,
    test: Test,
    negated: bool,
}

enum Test {
    Compare(fn(Ordering) -> bool, Value),
    In(Vec<Value>),
    /// `IS NOT DISTINCT FROM`, which is never unknown.
    Is(Value),
    Pattern(ScalarFn, Value),
}

impl Filter {
    pub fn new(session: &Session, written: &Written, ty: Type) -> Result<Self> {
        let (operator, text) = (written.operator.as_str(), written.value.as_str());
        let ty = session.catalog().base_type(ty, -1).0;
        let typed = |text: &str| parse_value(text, ty, session);
        let comparing =
            |accepts: fn(Ordering) -> bool| typed(text).map(|value| Test::Compare(accepts, value));
        let test = match operator {
            "eq" => comparing(Ordering::is_eq)?,
            "neq" => comparing(Ordering::is_ne)?,
            "lt" => comparing(Ordering::is_lt)?,
            "lte" => comparing(Ordering::is_le)?,
            "gt" => comparing(Ordering::is_gt)?,
            "gte" => comparing(Ordering::is_ge)?,
            "isdistinct" => Test::Is(typed(text)?),
            "is" => match text {
                "true" | "false" | "unknown" if ty != Type::BOOL => bail!(
                    RAISE_EXCEPTION,
                    "is {text} filter requires a boolean column, got {ty}"
                ),
                "true" | "false" => Test::Is((text == "true").into()),
                "null" | "unknown" => Test::Is(Value::Null),
                _ => bail!(
                    RAISE_EXCEPTION,
                    "invalid value for is filter: must be null, true, false, or unknown"
                ),
            },
            "in" => {
                let list = parse_value(text, Type::TEXT_ARRAY, session)?;
                let items = &list.array()?.values;
                if items.len() > MAX_LISTED {
                    bail!(
                        RAISE_EXCEPTION,
                        "too many values for `in` filter. Maximum {MAX_LISTED}"
                    );
                }
                Test::In(
                    items
                        .iter()
                        .filter_map(Value::as_text)
                        .map(typed)
                        .collect::<Result<_>>()?,
                )
            }
            _ => pattern_test(operator, text, ty)?,
        };
        Ok(Self {
            column: written.column.clone(),
            test,
            negated: written.negated != (operator == "isdistinct"),
        })
    }

    pub fn accepts(&self, value: &Value) -> bool {
        let holds = match &self.test {
            Test::Is(expected) => value == expected,
            _ if value.is_null() => return false,
            Test::Compare(accepts, other) => accepts(compare(value, other)),
            Test::In(list) => list.contains(value),
            Test::Pattern(operator, pattern) => {
                matches_pattern(*operator, value.as_text().into(), pattern).unwrap_or(false)
            }
        };
        holds != self.negated
    }
}

fn pattern_test(operator: &str, pattern: &str, ty: Type) -> Result<Test> {
    if !matches!(
        ty,
        Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::NAME | Type::CITEXT
    ) {
        bail!(
            RAISE_EXCEPTION,
            "operator {operator} requires a text-compatible column type, got {ty}"
        );
    }
    let any_case = operator.starts_with('i') || ty == Type::CITEXT;
    let symbol = format!(
        "{}{}",
        if operator.ends_with("like") {
            "~~"
        } else {
            "~"
        },
        if any_case { "*" } else { "" }
    );
    let function = lookup(&symbol)
        .iter()
        .find_map(|builtin| match builtin.body {
            Body::Scalar(function) if *builtin.args == [Type::TEXT; 2] => Some(function),
            _ => None,
        });
    let function = function.ok_or_else(|| Error::unsupported(operator))?;
    // A faulty pattern is refused now, and not on each change.
    matches_pattern(function, "".into(), &pattern.into())?;
    Ok(Test::Pattern(function, pattern.into()))
}

fn matches_pattern(operator: ScalarFn, text: Value, pattern: &Value) -> Result<bool> {
    let call = Call {
        env: &BareEnv,
        arg_types: &[Type::TEXT; 2],
        returns: Type::BOOL,
        shape: None,
    };
    Ok(operator(&call, &[text, pattern.clone()])?.is_true())
}
