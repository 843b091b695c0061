//! The names of Postgres's operators, as `regoper` and `regoperator` read and print them.

use emulator_types::{Result, SqlState, Type, bail};

use super::Inspector;
use crate::bind::type_name;
use crate::catalog::recorded::{self, Record};
use crate::catalog::{AuxiliaryClass, Oid, PG_CATALOG};
use crate::ddl::auxiliary;
use crate::ddl::object::resolve;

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
    let (name, operands) = text.split_once('(').unwrap_or((text, ""));
    let name = super::names::qualified_name(name)?;
    let schemas = match resolve::schemas_for(session, &name) {
        Err(error) if error.code == SqlState::INVALID_SCHEMA_NAME => {
            bail!(UNDEFINED_FUNCTION, "operator does not exist: {text}")
        }
        schemas => schemas?,
    };
    let symbol = &name.name;
    let mut found = Vec::new();
    if ty == Type::REGOPERATOR {
        let Some((left, right)) = operands.trim_end().trim_end_matches(')').split_once(',') else {
            bail!(INVALID_TEXT_REPRESENTATION, "expected a left parenthesis");
        };
        let written = [left, right]
            .into_iter()
            .filter(|it| !it.trim().eq_ignore_ascii_case("none"));
        let types = written.map(|it| super::reg_oid(session, Type::REGTYPE, it).map(Type));
        let types: Vec<_> = types.collect::<Result<_>>()?;
        found.extend(auxiliary::lookup(
            session,
            AuxiliaryClass::Operator,
            &name,
            &types,
        )?);
    } else {
        found.extend(
            named(symbol)
                .filter(|_| schemas.contains(&PG_CATALOG))
                .map(|it| it.oid("oid")),
        );
        let declared = session
            .catalog()
            .auxiliaries(AuxiliaryClass::Operator, symbol);
        found.extend(
            declared
                .filter(|it| schemas.contains(&it.schema))
                .map(|it| it.oid),
        );
    }
    match found[..] {
        [] => bail!(UNDEFINED_FUNCTION, "operator does not exist: {text}"),
        [only] => Ok(only),
        _ => bail!(AMBIGUOUS_FUNCTION, "more than one operator named {text}"),
    }
}
