//! Built-in functions, described as if SQL had made them.
//!
//! Those of Postgres are recorded, under its identifiers. An extension's come from the registry, and
//! are identified by a hash of their signature, since stored rows can hold the number.

use std::sync::Arc;

use emulator_types::{Body, Builtin, Type};

use crate::catalog::recorded::{self, Record};
use crate::catalog::{
    Acl, BodyCache, Catalog, Function, FunctionKind, Language, Oid, PG_CATALOG, Parameter,
    ParameterMode, SUPERUSER, Volatility,
};

const OF_EXTENSION: Oid = Function::OF_EXTENSION;

/// FNV-1a, which unlike the standard library's hashes is the same in every release.
fn oid_of(builtin: &Builtin) -> Oid {
    let types = builtin.args.iter().flat_map(|ty| ty.0.to_le_bytes());
    let names = [builtin.extension.unwrap_or_default(), builtin.name].map(str::bytes);
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    let hash = (names.into_iter().flatten().chain(types)).fold(0x811c_9dc5, step);
    OF_EXTENSION | (hash % OF_EXTENSION)
}

fn of_extensions() -> impl Iterator<Item = &'static Builtin> {
    let is_function = |builtin: &Builtin| builtin.name.starts_with(char::is_alphabetic);
    (emulator_types::all().iter()).filter(move |it| it.extension.is_some() && is_function(it))
}

fn native(oid: Oid, name: &str, parameters: Vec<Parameter>, returns: Type) -> Function {
    Function {
        oid,
        schema: PG_CATALOG,
        name: name.into(),
        kind: FunctionKind::Function,
        owner: SUPERUSER,
        acl: Acl::default(),
        parameters,
        returns,
        returns_set: false,
        language: Language::Native,
        body: name.into(),
        standard_body: false,
        written_body: None,
        volatility: Volatility::Volatile,
        strict: false,
        security_definer: false,
        leakproof: false,
        parallel: 's',
        cost: None,
        rows: None,
        settings: Vec::new(),
        comment: None,
        extension: None,
        origin: None,
        body_offset: 0,
        aggregate: None,
        collation: None,
        cache: BodyCache::default(),
    }
}

fn parameter(ty: Type, name: &str, mode: ParameterMode) -> Parameter {
    Parameter {
        name: (!name.is_empty()).then(|| name.to_owned()),
        ty,
        mode,
        default: None,
    }
}

fn from_registry(catalog: &Catalog, builtin: &Builtin) -> Option<Arc<Function>> {
    let extension = catalog.extension_named(builtin.extension?)?;
    let parameters = (builtin.args.iter().zip(&builtin.arg_names))
        .map(|(ty, name)| parameter(*ty, name, ParameterMode::In))
        .collect();
    Some(Arc::new(Function {
        schema: extension.schema,
        extension: Some(extension.oid),
        returns_set: matches!(builtin.body, Body::Set(_)),
        volatility: builtin.volatility,
        strict: builtin.strict,
        ..native(oid_of(builtin), builtin.name, parameters, builtin.returns)
    }))
}

fn from_record(record: Record) -> Arc<Function> {
    let list = |column| {
        record
            .text(column)
            .trim_matches(['{', '}'])
            .split([',', ' '])
    };
    let types = match record.get("proallargtypes") {
        Some(_) => list("proallargtypes"),
        None => list("proargtypes"),
    };
    let (mut names, mut modes) = (list("proargnames"), list("proargmodes"));
    let parameters = types.filter_map(|oid| {
        let mode = match modes.next() {
            Some("o") => ParameterMode::Out,
            Some("b") => ParameterMode::InOut,
            Some("v") => ParameterMode::Variadic,
            Some("t") => ParameterMode::Table,
            _ => ParameterMode::In,
        };
        let name = names.next().unwrap_or_default().trim_matches('"');
        Some(parameter(Type(oid.parse().ok()?), name, mode))
    });
    let (oid, returns) = (record.oid("oid"), Type(record.oid("prorettype")));
    Arc::new(Function {
        returns_set: record.is("proretset"),
        strict: record.is("proisstrict"),
        volatility: match record.text("provolatile") {
            "i" => Volatility::Immutable,
            "s" => Volatility::Stable,
            _ => Volatility::Volatile,
        },
        kind: match record.text("prokind") {
            "a" | "w" => FunctionKind::Aggregate,
            _ => FunctionKind::Function,
        },
        ..native(oid, record.text("proname"), parameters.collect(), returns)
    })
}

/// The built-ins of the installed extensions, each with whether it is an aggregate.
pub(super) fn installed(catalog: &Catalog) -> impl Iterator<Item = (Arc<Function>, bool)> {
    of_extensions().filter_map(|builtin| {
        let is_aggregate = matches!(builtin.body, Body::Aggregate(_) | Body::OrderedSet(_));
        Some((from_registry(catalog, builtin)?, is_aggregate))
    })
}

/// The built-ins of one name.
pub(crate) fn named(catalog: &Catalog, name: &str) -> Vec<Arc<Function>> {
    let of_postgres = recorded::rows_of("pg_proc")
        .filter(|record| record.text("proname") == name)
        .map(from_record);
    let others = emulator_types::lookup(name).iter();
    (of_postgres.chain(others.filter_map(|it| from_registry(catalog, it)))).collect()
}

/// The function with this identifier, built in or not.
pub(super) fn find(catalog: &Catalog, oid: Oid) -> Option<Arc<Function>> {
    if oid & OF_EXTENSION != 0 {
        return from_registry(catalog, of_extensions().find(|it| oid_of(it) == oid)?);
    }
    (catalog.function(oid).cloned()).or_else(|| recorded::row_of("pg_proc", oid).map(from_record))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_functions_of_extensions_share_an_identifier() {
        let mut seen = std::collections::HashMap::new();
        for builtin in of_extensions() {
            let other = seen.insert(oid_of(builtin), builtin.describe());
            assert_eq!(other, None, "{}", builtin.describe());
        }
    }
}
