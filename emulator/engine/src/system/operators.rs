//! The names of Postgres's operators, as `regoper` and `regoperator` read and print them.

use emulator_types::{Result, Type, bail};

use super::Inspector;
use crate::bind::type_name;
use crate::catalog::Oid;
use crate::catalog::recorded::{self, Record};

fn named(symbol: &str) -> impl Iterator<Item = Record> {
    recorded::rows_of("pg_operator").filter(move |it| it.text("oprname") == symbol)
}

pub(super) fn name(session: &dyn Inspector, ty: Type, oid: Oid) -> Option<String> {
    let operator = recorded::row_of("pg_operator", oid)?;
    let symbol = operator.text("oprname");
    let operand = |side| match operator.oid(side) {
        0 => "NONE".to_owned(),
        oid => type_name(session, Type(oid)),
    };
    Some(match ty {
        Type::REGOPERATOR => format!("{symbol}({},{})", operand("oprleft"), operand("oprright")),
        _ if named(symbol).count() > 1 => format!("pg_catalog.{symbol}"),
        _ => symbol.to_owned(),
    })
}

pub(super) fn find(session: &dyn Inspector, ty: Type, text: &str) -> Result<Oid> {
    let (symbol, operands) = text.split_once('(').unwrap_or((text, ""));
    let mut found: Vec<_> = named(symbol.trim().trim_start_matches("pg_catalog.")).collect();
    if ty == Type::REGOPERATOR {
        let Some((left, right)) = operands.trim_end().trim_end_matches(')').split_once(',') else {
            bail!(INVALID_TEXT_REPRESENTATION, "expected a left parenthesis");
        };
        let operand = |name: &str| match name.trim().eq_ignore_ascii_case("none") {
            true => Ok(0),
            false => super::reg_oid(session, Type::REGTYPE, name),
        };
        let wanted = (operand(left)?, operand(right)?);
        found.retain(|it| (it.oid("oprleft"), it.oid("oprright")) == wanted);
    }
    match found[..] {
        [] => bail!(UNDEFINED_FUNCTION, "operator does not exist: {text}"),
        [only] => Ok(only.oid("oid")),
        _ => bail!(AMBIGUOUS_FUNCTION, "more than one operator named {text}"),
    }
}
