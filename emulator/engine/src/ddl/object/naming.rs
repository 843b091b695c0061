//! Where new objects go, and the names that Postgres makes up for them.

use emulator_syntax::ast::QualifiedName;
use emulator_types::{Error, Result, bail, error};

use super::{permission, resolve};
use crate::catalog::{Catalog, Oid, Privileges, TypeKind};
use crate::ddl::{Editor, temporary};

const MAX_NAME_BYTES: usize = 63;

/// The schema in which an object of this name is created.
pub fn creation_schema(session: &mut dyn Editor, name: &QualifiedName) -> Result<Oid> {
    let schema = match name.schema.as_deref() {
        Some("pg_temp") => return temporary::schema(session),
        None if temporary::creates_temporary(session) => return temporary::schema(session),
        Some(schema) => {
            resolve::schema(session, schema).map_err(|error| error.at(name.position))?
        }
        None => {
            let first = session.search_path().explicit.first().copied();
            let Some(schema) = first.and_then(|oid| session.catalog().schema(oid)) else {
                return Err(error!(
                    INVALID_SCHEMA_NAME,
                    "no schema has been selected to create in"
                )
                .at(name.position));
            };
            schema.clone()
        }
    };
    permission::require_on_schema(session, &schema, Privileges::CREATE)?;
    Ok(schema.oid)
}

/// The error for a relation or index name that is taken, if it is.
pub fn class_conflict(catalog: &Catalog, schema: Oid, name: &str) -> Option<Error> {
    let taken = catalog.class_in(schema, name);
    taken.map(|_| error!(DUPLICATE_TABLE, "relation \"{name}\" already exists"))
}

/// Fails if a relation or index has this name.
pub fn require_free_class(catalog: &Catalog, schema: Oid, name: &str) -> Result<()> {
    class_conflict(catalog, schema, name).map_or(Ok(()), Err)
}

/// Fails if a type has this name. An array type gives way.
pub fn require_free_type(catalog: &Catalog, schema: Oid, name: &str) -> Result<()> {
    let taken = catalog.user_type_in(schema, name);
    if taken.is_some_and(|ty| !matches!(ty.kind, TypeKind::Array { .. })) {
        bail!(DUPLICATE_OBJECT, "type \"{name}\" already exists");
    }
    Ok(())
}

/// Whether a constraint of any table or domain in the schema has this name.
pub fn is_constraint_name(catalog: &Catalog, schema: Oid, name: &str) -> bool {
    let mut tables = catalog.relations().filter(|table| table.schema == schema);
    let domains = catalog
        .user_types()
        .filter(|ty| ty.schema == schema)
        .filter_map(|ty| ty.domain());
    tables.any(|table| table.constraint_named(name).is_some())
        || domains
            .flat_map(|domain| &domain.checks)
            .any(|check| check.name == name)
}

/// The first of `table_columns_label`, `table_columns_label1`, ... that is not taken.
pub fn choose(
    table: &str,
    columns: &[&str],
    label: &str,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let columns = columns.join("_");
    let mut name = join(table, &columns, label);
    let mut pass = 0;
    while is_taken(&name) {
        pass += 1;
        name = join(table, &columns, &format!("{label}{pass}"));
    }
    name
}

/// Joins the parts, shortening the longer of the first two until the whole fits.
fn join(first: &str, second: &str, label: &str) -> String {
    let separators = if second.is_empty() { 1 } else { 2 };
    let room = MAX_NAME_BYTES - label.len() - separators;
    let (mut first_length, mut second_length) = (first.len(), second.len());
    while first_length + second_length > room {
        if first_length > second_length {
            first_length -= 1;
        } else {
            second_length -= 1;
        }
    }
    let first = &first[..first.floor_char_boundary(first_length)];
    match &second[..second.floor_char_boundary(second_length)] {
        "" => format!("{first}_{label}"),
        second => format!("{first}_{second}_{label}"),
    }
}
