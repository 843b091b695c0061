//! From the names in a statement to objects of the catalog, with Postgres's errors.

use std::sync::Arc;

use emulator_syntax::ast::{FunctionSignature, ObjectKind, QualifiedName, RoleSpec, TypeName};
use emulator_types::{Error, Result, SqlState, Type, bail, error};

use super::permission;
use crate::bind::type_name;
use crate::catalog::{
    Function, FunctionKind, Oid, PUBLIC, Privileges, Relation, RelationKind, Schema,
};
use crate::ddl::Editor;

/// Whether an error says only that a name stands for nothing, which `IF EXISTS` forgives.
pub(crate) fn is_missing(error: &Error) -> bool {
    [
        SqlState::UNDEFINED_TABLE,
        SqlState::UNDEFINED_OBJECT,
        SqlState::UNDEFINED_FUNCTION,
        SqlState::INVALID_SCHEMA_NAME,
    ]
    .contains(&error.code)
}

/// A schema, whatever the role may do with it.
pub(crate) fn schema(session: &dyn Editor, name: &str) -> Result<Arc<Schema>> {
    let catalog = session.catalog();
    let found = match name {
        "pg_temp" => catalog.schema_named(&session.temp_schema_name()),
        name => catalog.schema_named(name),
    };
    found
        .cloned()
        .ok_or_else(|| error!(INVALID_SCHEMA_NAME, "schema \"{name}\" does not exist"))
}

/// The schemas in which a name is looked for: its own, or those of the search path.
pub(crate) fn schemas_for(session: &dyn Editor, name: &QualifiedName) -> Result<Vec<Oid>> {
    let Some(name) = &name.schema else {
        return Ok(session.search_path().schemas.clone());
    };
    let schema = schema(session, name)?;
    permission::require_on_schema(session, &schema, Privileges::USAGE)?;
    Ok(vec![schema.oid])
}

/// A relation or index.
pub(crate) fn class(session: &dyn Editor, name: &QualifiedName) -> Result<Oid> {
    let schemas = schemas_for(session, name)?;
    let found = schemas
        .iter()
        .find_map(|schema| session.catalog().class_in(*schema, &name.name));
    found.ok_or_else(|| error!(UNDEFINED_TABLE, "relation \"{name}\" does not exist"))
}

/// A table, view, sequence or composite type.
pub(crate) fn relation(session: &dyn Editor, name: &QualifiedName) -> Result<Arc<Relation>> {
    let found = session.catalog().relation(class(session, name)?).cloned();
    found.ok_or_else(|| error!(WRONG_OBJECT_TYPE, "\"{}\" is an index", name.name))
}

/// A relation that the current role owns.
pub fn owned_relation(session: &dyn Editor, name: &QualifiedName) -> Result<Arc<Relation>> {
    let relation = relation(session, name)?;
    permission::require_relation_owner(session, &relation)?;
    Ok(relation)
}

/// Fails unless a relation is of the kind that the statement is for.
pub fn require_kind(relation: &Relation, kind: RelationKind) -> Result<()> {
    if relation.kind != kind {
        bail!(
            WRONG_OBJECT_TYPE,
            "\"{}\" is not a {}",
            relation.name,
            kind.noun()
        );
    }
    Ok(())
}

/// The position of a column.
pub(crate) fn column(relation: &Relation, name: &str) -> Result<usize> {
    relation.column_position(name).ok_or_else(|| {
        error!(
            UNDEFINED_COLUMN,
            "column \"{name}\" of relation \"{}\" does not exist", relation.name
        )
    })
}

/// The positions of columns. `usage` says where they were named, such as `named in key `.
pub fn columns(relation: &Relation, names: &[String], usage: &str) -> Result<Vec<usize>> {
    let position = |name: &String| {
        let found = relation.column_position(name);
        found.ok_or_else(|| error!(UNDEFINED_COLUMN, "column \"{name}\" {usage}does not exist"))
    };
    names.iter().map(position).collect()
}

/// A type without its modifier. Unlike the binder's look-up, it needs no mutable session.
pub(crate) fn plain_type(session: &dyn Editor, name: &TypeName) -> Result<Type> {
    let catalog = session.catalog();
    let schemas = schemas_for(session, &name.name)?;
    let element = schemas
        .iter()
        .find_map(|schema| catalog.type_in(*schema, &name.name.name));
    let (found, brackets) = match name.array {
        true => (element.and_then(|element| catalog.array_of(element)), "[]"),
        false => (element, ""),
    };
    found.ok_or_else(|| {
        error!(
            UNDEFINED_OBJECT,
            "type \"{}{brackets}\" does not exist", name.name
        )
    })
}

/// The overloads of a name, without those that an earlier schema hides.
pub(crate) fn overloads(session: &dyn Editor, name: &QualifiedName) -> Result<Vec<Arc<Function>>> {
    let temporary = session
        .search_path()
        .temporary
        .filter(|_| name.schema.is_none());
    let mut found: Vec<Arc<Function>> = Vec::new();
    for schema in schemas_for(session, name)?
        .into_iter()
        .filter(|oid| Some(*oid) != temporary)
    {
        for function in session.catalog().functions_in(schema, &name.name) {
            if found
                .iter()
                .all(|earlier| earlier.input_types() != function.input_types())
            {
                found.push(function.clone());
            }
        }
    }
    Ok(found)
}

/// The function, procedure or routine that a signature names.
pub fn function(
    session: &mut dyn Editor,
    kind: ObjectKind,
    signature: &FunctionSignature,
) -> Result<Arc<Function>> {
    if kind == ObjectKind::Aggregate {
        return crate::ddl::auxiliary::find_aggregate(session, signature);
    }
    let name = &signature.name;
    let noun = if kind == ObjectKind::Procedure {
        "procedure"
    } else {
        "function"
    };
    let is_of_kind = |function: &Function| match kind {
        ObjectKind::Function => function.kind != FunctionKind::Procedure,
        ObjectKind::Procedure => function.kind == FunctionKind::Procedure,
        _ => true,
    };
    let mut candidates = overloads(session, name)?;
    let Some(arguments) = &signature.args else {
        candidates.retain(|function| is_of_kind(function));
        if candidates.len() > 1 {
            let hint = format!("Specify the argument list to select the {noun} unambiguously.");
            return Err(
                error!(AMBIGUOUS_FUNCTION, "{noun} name \"{name}\" is not unique").with_hint(hint),
            );
        }
        let missing = || {
            error!(
                UNDEFINED_FUNCTION,
                "could not find a {noun} named \"{name}\""
            )
        };
        return candidates.pop().ok_or_else(missing);
    };
    let types = arguments
        .iter()
        .map(|ty| Ok(crate::bind::resolve_type(session, ty)?.0));
    let types = types.collect::<Result<Vec<Type>>>()?;
    let listed: Vec<_> = types.iter().map(|ty| type_name(session, *ty)).collect();
    let listed = listed.join(", ");
    // A procedure may also be named with its output parameters, as a call writes them.
    let by_inputs = candidates
        .iter()
        .find(|function| function.input_types() == types);
    let lists_all = |it: &&Arc<Function>| {
        it.kind == FunctionKind::Procedure && it.parameters.iter().map(|it| &it.ty).eq(&types)
    };
    let by_all = candidates
        .iter()
        .find(lists_all)
        .filter(|_| !signature.has_modes && kind != ObjectKind::Function);
    if by_inputs.zip(by_all).is_some_and(|(a, b)| a.oid != b.oid) {
        bail!(AMBIGUOUS_FUNCTION, "{noun} name \"{name}\" is not unique");
    }
    match by_inputs.or(by_all).cloned() {
        Some(function) if is_of_kind(&function) => Ok(function),
        Some(_) => bail!(WRONG_OBJECT_TYPE, "{name}({listed}) is not a {noun}"),
        None => bail!(UNDEFINED_FUNCTION, "{noun} {name}({listed}) does not exist"),
    }
}

/// A role by its name.
pub(crate) fn role_named(session: &dyn Editor, name: &str) -> Result<Oid> {
    let found = session.catalog().role_named(name).map(|role| role.oid);
    found.ok_or_else(|| error!(UNDEFINED_OBJECT, "role \"{name}\" does not exist"))
}

/// A role, which cannot be `PUBLIC`.
pub fn role(session: &dyn Editor, role: &RoleSpec) -> Result<Oid> {
    match role {
        RoleSpec::Named(name) => role_named(session, name),
        RoleSpec::Public => role_named(session, "public"),
        RoleSpec::CurrentUser => Ok(session.current_role()),
        RoleSpec::SessionUser => Ok(session.session_role()),
    }
}

/// Several roles, none of which can be `PUBLIC`.
pub fn roles(session: &dyn Editor, roles: &[RoleSpec]) -> Result<Vec<Oid>> {
    roles.iter().map(|spec| role(session, spec)).collect()
}

/// Roles among which `PUBLIC` may be.
pub fn grantees(session: &dyn Editor, roles: &[RoleSpec]) -> Result<Vec<Oid>> {
    let grantee = |spec: &RoleSpec| match spec {
        RoleSpec::Public => Ok(PUBLIC),
        spec => role(session, spec),
    };
    roles.iter().map(grantee).collect()
}
