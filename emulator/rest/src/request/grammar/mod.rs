//! The grammar of the query string. Each function here parses one parameter's name or value.
//!
//! Like PostgREST's, a parser stops where its grammar ends, and does not ask that the text does.

mod condition;
mod field;
mod order;
mod scanner;
mod select;

use emulator_types::Value;

use self::scanner::{Scanner, parse};
use super::tree::{Condition, Field, Item, OrderTerm, Path, Test};
use crate::error::Result;

pub fn select(text: &str) -> Result<Vec<Item>> {
    parse("select parameter", text, text, Scanner::items)
}

/// A list of columns, as `columns` and `on_conflict` take.
pub fn names(parameter: &str, text: &str) -> Result<Vec<String>> {
    parse(&format!("{parameter} parameter"), text, text, |scanner| {
        scanner.separated(Scanner::name, |scanner| scanner.spaced(","))
    })
}

pub fn order(text: &str) -> Result<Vec<OrderTerm>> {
    parse("order", text, text, |scanner| {
        scanner.separated(Scanner::order_term, |scanner| scanner.token(","))
    })
}

/// A parameter's name: `resource.resource.field->key`.
pub fn path(text: &str) -> Result<(Path, Field)> {
    parse("tree path", text, text, |scanner| {
        let mut path = scanner.separated(Scanner::name, Scanner::dot)?;
        let name = path.pop()?;
        Some((
            path,
            Field {
                name,
                steps: scanner.json_steps()?,
            },
        ))
    })
}

/// `not.eq.5`, with whether it is negated. Where it `may_be_argument`, a text that does not start
/// as a filter gives `None`.
pub fn filter(
    text: &str,
    values: &mut Vec<Value>,
    may_be_argument: bool,
) -> Result<Option<(bool, Test)>> {
    parse("filter", text, text, |scanner| {
        match scanner.test(values, false) {
            None if may_be_argument && scanner.rest() == text => Some(None),
            test => test.map(Some),
        }
    })
}

/// `resource.not.or=(a.eq.1,and(...))`
pub fn logic(name: &str, text: &str, values: &mut Vec<Value>) -> Result<(Path, Condition)> {
    let mut path = parse("logic path", name, name, |scanner| {
        scanner.separated(Scanner::name, Scanner::dot)
    })?;
    let operator = path.pop().unwrap_or_default();
    let negation = if path.iter().any(|step| step == "not") {
        "not."
    } else {
        ""
    };
    path.retain(|step| step != "not");
    let whole = format!("{negation}{operator}{text}");
    Ok((
        path,
        parse("logic tree", text, &whole, |scanner| {
            scanner.condition(values)
        })?,
    ))
}
