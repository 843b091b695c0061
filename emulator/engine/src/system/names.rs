//! The `reg*` types: from names to identifiers and back.

use std::sync::Arc;

use emulator_syntax::ast::{FunctionSignature, QualifiedName};
use emulator_syntax::quote_identifier;
use emulator_types::{Error, Result, Type, Value, bail, error};

use super::{Inspector, builtins, operators};
use crate::catalog::{Function, Oid, recorded, split_identifiers};
use crate::ddl::object::resolve;
use crate::outcome::syntax_error;

/// How a value of a `reg*` type prints. `None` prints its number.
pub(crate) fn reg_name(session: &dyn Inspector, ty: Type, oid: Oid) -> Option<String> {
    let (catalog, path) = (session.catalog(), session.search_path());
    match ty {
        _ if oid == 0 => Some("-".into()),
        _ if let Some(name) = super::auxiliaries::name(session, ty, oid) => Some(name),
        Type::REGCLASS => catalog.class_name(&path, oid),
        Type::REGTYPE => catalog
            .type_location(Type(oid))
            .map(|_| catalog.type_name(&path, Type(oid), -1)),
        Type::REGNAMESPACE => catalog
            .schema(oid)
            .map(|schema| quote_identifier(&schema.name).into_owned()),
        Type::REGROLE => catalog
            .role(oid)
            .map(|role| quote_identifier(&role.name).into_owned()),
        Type::REGPROC | Type::REGPROCEDURE => {
            let function = builtins::find(catalog, oid)?;
            let is_visible = match ty {
                Type::REGPROC => {
                    matches!(overloads(session, &QualifiedName::bare(&function.name)).as_deref(), Ok([only]) if only.oid == oid)
                }
                _ if catalog.function(oid).is_none() => path.schemas.contains(&function.schema),
                _ => catalog.is_function_visible(&path, &function),
            };
            let name = if is_visible {
                quote_identifier(&function.name).into_owned()
            } else {
                catalog.qualified(function.schema, &function.name)
            };
            let types: Vec<_> = function
                .inputs()
                .map(|input| catalog.type_name(&path, input.ty, -1))
                .collect();
            Some(if ty == Type::REGPROC {
                name
            } else {
                format!("{name}({})", types.join(","))
            })
        }
        Type::REGOPER | Type::REGOPERATOR => operators::name(session, ty, oid),
        Type::REGCOLLATION => recorded::row_of("pg_collation", oid)
            .map(|it| quote_identifier(it.text("collname")).into_owned()),
        _ => None,
    }
}

/// The identifier that a name stands for in a `reg*` type.
pub(crate) fn reg_oid(session: &dyn Inspector, ty: Type, text: &str) -> Result<Oid> {
    let parsed = |error| {
        let mut error = syntax_error(error);
        error.position = None;
        error
    };
    match ty {
        _ if text == "-" && !matches!(ty, Type::REGOPER | Type::REGOPERATOR) => Ok(0),
        Type::REGCLASS => {
            let name = qualified_name(text)?;
            resolve::class(session, &name).map_err(|error| match resolve::is_missing(&error) {
                true => error!(UNDEFINED_TABLE, "relation \"{name}\" does not exist"),
                false => error,
            })
        }
        Type::REGTYPE => {
            let name = emulator_syntax::parse_type_name(text).map_err(parsed)?;
            let ty = resolve::plain_type(session, &name)?;
            if !name.modifiers.is_empty() {
                crate::bind::resolve_type(session, &name)?;
            }
            Ok(ty.0)
        }
        Type::REGNAMESPACE => Ok(resolve::schema(session, &qualified_name(text)?.to_string())?.oid),
        Type::REGROLE => resolve::role_named(session, &qualified_name(text)?.to_string()),
        Type::REGPROC => match overloads(session, &qualified_name(text)?)?.as_slice() {
            [] => bail!(UNDEFINED_FUNCTION, "function \"{text}\" does not exist"),
            [only] => Ok(only.oid),
            _ => bail!(
                AMBIGUOUS_FUNCTION,
                "more than one function named \"{text}\""
            ),
        },
        Type::REGPROCEDURE => {
            if text.contains('(') && !text.trim_end().ends_with(')') {
                bail!(INVALID_TEXT_REPRESENTATION, "expected a right parenthesis");
            }
            let FunctionSignature { name, args, .. } =
                emulator_syntax::parse_function_signature(text).map_err(parsed)?;
            let Some(args) = args else {
                bail!(INVALID_TEXT_REPRESENTATION, "expected a left parenthesis")
            };
            let types = args
                .iter()
                .map(|name| resolve::plain_type(session, name))
                .collect::<Result<Vec<_>>>()?;
            match overloads(session, &name)?
                .iter()
                .find(|function| function.input_types() == types)
            {
                Some(function) => Ok(function.oid),
                None => bail!(UNDEFINED_FUNCTION, "function \"{text}\" does not exist"),
            }
        }
        Type::REGOPER | Type::REGOPERATOR => operators::find(session, ty, text),
        Type::REGCOLLATION if let Some(found) = super::search_object(session, ty, text) => found,
        Type::REGCOLLATION => {
            let name = qualified_name(text)?;
            let missing = || {
                error!(
                    UNDEFINED_OBJECT,
                    "collation \"{name}\" for encoding \"UTF8\" does not exist"
                )
            };
            let is_built_in = name.schema.as_deref().is_none_or(|it| it == "pg_catalog");
            super::types::collation_named(&name.name)
                .filter(|_| is_built_in)
                .ok_or_else(missing)
        }
        _ => Err(Error::unsupported(format!("looking up a {ty}"))),
    }
}

/// The functions of a name, built-ins included.
fn overloads(session: &dyn Inspector, name: &QualifiedName) -> Result<Vec<Arc<Function>>> {
    let schemas = match resolve::schemas_for(session, name) {
        Err(error) if resolve::is_missing(&error) => return Ok(Vec::new()),
        schemas => schemas?,
    };
    Ok(builtins::named(session.catalog(), &name.name)
        .into_iter()
        .filter(|function| schemas.contains(&function.schema))
        .chain(resolve::overloads(session, name)?)
        .collect())
}

/// Reads `name` or `schema.name`, in which a keyword needs no quotes.
pub(super) fn qualified_name(text: &str) -> Result<QualifiedName> {
    let mut parts: Vec<_> = split_identifiers(text, '.').take(4).collect();
    let is_unclosed = text.trim_start().starts_with('"') && text.matches('"').count() % 2 == 1;
    if is_unclosed || parts.len() > 3 || parts.iter().any(String::is_empty) {
        bail!(INVALID_NAME, "invalid name syntax");
    }
    let name = parts.pop().unwrap_or_default();
    Ok(QualifiedName {
        schema: parts.pop(),
        name,
        position: 0,
    })
}

/// An argument that gives an object by its identifier or by its name.
pub(super) fn oid_argument(session: &dyn Inspector, ty: Type, argument: &Value) -> Result<Oid> {
    match argument.as_int() {
        Some(oid) => Ok(oid as Oid),
        None => reg_oid(session, ty, argument.text()?),
    }
}

/// `to_regclass` and its kin, which give NULL for a name that stands for nothing.
pub(super) fn to_reg<const TYPE: u32>(
    session: &mut dyn Inspector,
    args: &[Value],
) -> Result<Value> {
    let text = args[0].text()?;
    match text.parse().or_else(|_| reg_oid(session, Type(TYPE), text)) {
        Ok(oid) => Ok(Value::Reg(Type(TYPE), oid)),
        Err(error)
            if resolve::is_missing(&error)
                || error.code == emulator_types::SqlState::AMBIGUOUS_FUNCTION =>
        {
            Ok(Value::Null)
        }
        Err(error) => Err(error),
    }
}

/// `to_regtypemod`.
pub(super) fn to_regtypemod(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    if to_reg::<{ Type::REGTYPE.0 }>(session, args)?.is_null() {
        return Ok(Value::Null);
    }
    let name = emulator_syntax::parse_type_name(args[0].text()?).map_err(syntax_error)?;
    Ok(crate::bind::resolve_type(session, &name)?.1.into())
}

/// `pg_get_serial_sequence`.
pub(super) fn serial_sequence(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let table = resolve::relation(session, &qualified_name(args[0].text()?)?)?;
    let column = Some((table.oid, resolve::column(&table, args[1].text()?)?));
    let catalog = session.catalog();
    let found = catalog.relations().find(|relation| {
        relation
            .sequence
            .as_ref()
            .is_some_and(|sequence| sequence.owned_by == column)
    });
    Ok(found
        .map(|sequence| catalog.qualified(sequence.schema, &sequence.name))
        .into())
}
