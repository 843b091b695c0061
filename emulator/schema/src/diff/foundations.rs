//! Roles, schemas, extensions and queues: made before all else, and dropped after it.

use emulator_engine::catalog::{Catalog, Extension, Oid, Persistence, Relation, Role, Schema};
use emulator_syntax::{quote_identifier, quote_literal};

use super::Statement;
use super::names::relations;

/// The extensions that can be made in any schema, and that Postgres cannot then move.
const UNMOVABLE: [&str; 5] = ["http", "pg_jsonschema", "pg_net", "pgjwt", "postgis"];

/// The roles that only `to` has, as yet without their attributes.
pub fn roles(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let create = |name| Statement::new(None, format!("create role {name}")).of_role();
    extra_roles(to, from).map(create).collect()
}

pub fn create(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let mut statements = Vec::new();
    for schema in extra_schemas(to, from) {
        let sql = format!(
            "create schema if not exists {}",
            quote_identifier(&schema.name)
        );
        statements.push(Statement::new(Some(&schema.name), sql));
    }
    for extension in to.all::<Extension>() {
        let home = to.schema_name(extension.schema);
        let (name, schema) = (quote_identifier(&extension.name), quote_identifier(home));
        let sql = match from.extension_named(&extension.name) {
            Some(old) if from.schema_name(old.schema) == home => continue,
            Some(_) if UNMOVABLE.contains(&extension.name.as_str()) => {
                format!("drop extension {name};\ncreate extension {name} with schema {schema}")
            }
            Some(_) => format!("alter extension {name} set schema {schema}"),
            None if is_demanded(to, extension.schema) => {
                format!("create extension if not exists {name}")
            }
            None => format!("create extension if not exists {name} with schema {schema}"),
        };
        statements.push(Statement::new(None, sql));
    }
    for (table, name) in extra_queues(to, from) {
        let suffix = if table.persistence == Persistence::Unlogged {
            "_unlogged"
        } else {
            ""
        };
        let sql = format!("select pgmq.create{suffix}({name})");
        statements.push(Statement::new(Some("pgmq"), sql));
    }
    statements
}

pub fn drop(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let mut statements = Vec::new();
    for (_, name) in extra_queues(from, to) {
        let sql = format!("select pgmq.drop_queue({name})");
        statements.push(Statement::new(Some("pgmq"), sql).losing_data(true));
    }
    let extensions = from.all::<Extension>();
    let extensions: Vec<_> = extensions
        .filter(|it| to.extension_named(&it.name).is_none())
        .collect();
    for extension in extensions.into_iter().rev() {
        let has_tables =
            relations(from).any(|it| it.extension == Some(extension.oid) && it.has_rows());
        let sql = format!("drop extension {}", quote_identifier(&extension.name));
        statements.push(Statement::new(None, sql).losing_data(has_tables));
    }
    for schema in extra_schemas(from, to) {
        let sql = format!("drop schema {}", quote_identifier(&schema.name));
        statements.push(Statement::new(Some(&schema.name), sql));
    }
    let drop = |name| Statement::new(None, format!("drop role {name}")).of_role();
    statements.extend(extra_roles(from, to).map(drop));
    statements
}

/// Whether a relation is one of those that `pgmq.create` makes.
pub fn is_of_queue(catalog: &Catalog, relation: &Relation) -> bool {
    let has_prefix = relation.name.starts_with("q_") || relation.name.starts_with("a_");
    has_prefix && catalog.schema_name(relation.schema) == "pgmq"
}

fn extra_queues<'a>(
    ours: &'a Catalog,
    theirs: &'a Catalog,
) -> impl Iterator<Item = (&'a Relation, String)> {
    let tables = relations(ours).filter(|it| it.has_rows() && is_of_queue(ours, it));
    let extra = tables.filter(|it| theirs.relation_named("pgmq", &it.name).is_none());
    extra.filter_map(|table| Some((table, quote_literal(table.name.strip_prefix("q_")?))))
}

fn extra_roles<'a>(ours: &'a Catalog, theirs: &'a Catalog) -> impl Iterator<Item = String> {
    let extra = ours
        .all::<Role>()
        .filter(|it| theirs.role_named(&it.name).is_none());
    extra.map(|role| quote_identifier(&role.name).into_owned())
}

fn extra_schemas<'a>(ours: &'a Catalog, theirs: &'a Catalog) -> impl Iterator<Item = &'a Schema> {
    let own = ours
        .all::<Schema>()
        .filter(|it| !it.is_temporary() && !is_demanded(ours, it.oid));
    own.filter(|it| theirs.schema_named(&it.name).is_none())
        .map(|it| &**it)
}

/// Whether creating an extension made the schema, which is then the superuser's.
fn is_demanded(catalog: &Catalog, schema: Oid) -> bool {
    catalog.schema(schema).is_some_and(|schema| {
        let is_home = catalog.all::<Extension>().any(|it| it.schema == schema.oid);
        schema.extension.is_some() || is_home && catalog.is_superuser(schema.owner)
    })
}
