//! `CREATE PUBLICATION` and `ALTER PUBLICATION`.

use emulator_syntax::ast::{
    CreatePublication, Expr, LockMode, NamedOption, PublicationChange, PublicationObject, Sourced,
};
use emulator_types::{Result, bail, error, parse_bool};

use super::Editor;
use super::expression::{columns_read, define_optional};
use super::object::{permission, resolve};
use crate::catalog::{
    Definition, DefinitionKind, Oid, PG_CATALOG, Privileges, Publication, PublishedTable, Relation,
    RelationKind, Use,
};

/// Runs `CREATE PUBLICATION`.
pub(super) fn create(
    session: &mut dyn Editor,
    statement: &CreatePublication,
    owner: Oid,
) -> Result<()> {
    permission::require_on_database(session, Privileges::CREATE)?;
    if statement.all_tables && !permission::is_administrator(session) {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "must be superuser to create FOR ALL TABLES publication"
        );
    }
    if session
        .catalog()
        .publication_named(&statement.name)
        .is_some()
    {
        bail!(
            DUPLICATE_OBJECT,
            "publication \"{}\" already exists",
            statement.name
        );
    }
    let mut publication = Publication {
        oid: session.catalog_mut().allocate_oid(),
        name: statement.name.clone(),
        owner,
        all_tables: statement.all_tables,
        insert: true,
        update: true,
        delete: true,
        truncate: true,
        ..Publication::default()
    };
    set_options(&mut publication, &statement.options)?;
    add(session, &mut publication, &statement.objects)?;
    session.catalog_mut().put(publication);
    Ok(())
}

/// Runs `ALTER PUBLICATION`.
pub(super) fn alter(
    session: &mut dyn Editor,
    name: &str,
    change: &PublicationChange,
) -> Result<()> {
    let Some(mut publication) = session
        .catalog()
        .publication_named(name)
        .map(|found| Publication::clone(found))
    else {
        bail!(UNDEFINED_OBJECT, "publication \"{name}\" does not exist");
    };
    permission::require_owner(session, publication.owner, "publication", name)?;
    match change {
        PublicationChange::Options(options) => {
            set_options(&mut publication, options)?;
            if (publication.tables.iter()).any(|it| needs_root(session, &publication, it)) {
                bail!(
                    INVALID_PARAMETER_VALUE,
                    "cannot set parameter \"publish_via_partition_root\" to false for publication \"{name}\""
                );
            }
        }
        _ if publication.all_tables => {
            return Err(error!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "publication \"{name}\" is defined as FOR ALL TABLES"
            )
            .with_detail(
                "Tables cannot be added to or dropped from FOR ALL TABLES publications.",
            ));
        }
        PublicationChange::Add(objects) => add(session, &mut publication, objects)?,
        PublicationChange::Set(objects) => {
            (publication.tables, publication.schemas) = (Vec::new(), Vec::new());
            add(session, &mut publication, objects)?;
        }
        PublicationChange::Drop(objects) => objects
            .iter()
            .try_for_each(|object| remove(session, &mut publication, object))?,
    }
    session.catalog_mut().put(publication);
    Ok(())
}

fn set_options(publication: &mut Publication, options: &[NamedOption]) -> Result<()> {
    for (at, NamedOption { name, value }) in options.iter().enumerate() {
        if options[..at].iter().any(|it| it.name == *name) {
            bail!(SYNTAX_ERROR, "conflicting or redundant options");
        }
        let value = value.as_deref().unwrap_or("true").to_ascii_lowercase();
        match name.as_str() {
            "publish_via_partition_root" => {
                publication.via_partition_root = parse_bool(&value)
                    .ok_or_else(|| error!(SYNTAX_ERROR, "{name} requires a Boolean value"))?
            }
            "publish" => {
                const ACTIONS: [&str; 4] = ["insert", "update", "delete", "truncate"];
                let listed: Vec<_> = value
                    .split(',')
                    .map(str::trim)
                    .filter(|action| !action.is_empty())
                    .collect();
                if let Some(unknown) = listed.iter().find(|action| !ACTIONS.contains(action)) {
                    bail!(
                        SYNTAX_ERROR,
                        "unrecognized value for publication option \"publish\": \"{unknown}\""
                    );
                }
                [
                    publication.insert,
                    publication.update,
                    publication.delete,
                    publication.truncate,
                ] = ACTIONS.map(|action| listed.contains(&action));
            }
            _ => bail!(
                SYNTAX_ERROR,
                "unrecognized publication parameter: \"{name}\""
            ),
        }
    }
    Ok(())
}

/// A filter or a list of columns on a partitioned table holds only if rows go out in its name.
fn needs_root(session: &dyn Editor, publication: &Publication, entry: &PublishedTable) -> bool {
    !publication.via_partition_root
        && (entry.filter.is_some() || entry.columns.is_some())
        && (session.catalog().relation(entry.table)).is_some_and(|it| it.partition_key.is_some())
}

/// `None` is the first of the search path.
fn schema_named(session: &dyn Editor, name: Option<&str>) -> Result<(Oid, String)> {
    let oid = match name {
        Some(name) => resolve::schema(session, name)?.oid,
        None => *(session.search_path().explicit.first()).ok_or_else(|| {
            error!(
                INVALID_SCHEMA_NAME,
                "no schema has been selected for CURRENT_SCHEMA"
            )
        })?,
    };
    Ok((oid, session.catalog().schema_name(oid).to_owned()))
}

/// Binds a row filter, which may use only what is built in and immutable.
fn define_filter(
    session: &mut dyn Editor,
    table: &Relation,
    source: Option<&Sourced<Expr>>,
) -> Result<Option<Definition>> {
    let Some(filter) = define_optional(session, source, table.oid, DefinitionKind::Check)? else {
        return Ok(None);
    };
    let is_own_type = |used: &Use| match used {
        Use::Column(_, at) => table
            .columns
            .get(*at)
            .is_some_and(|it| it.ty.info().is_none()),
        other => matches!(other, Use::Type(_)),
    };
    let detail = if filter.uses().iter().any(is_own_type) {
        "User-defined types are not allowed."
    } else if filter.uses().iter().any(|it| matches!(it, Use::Object(_))) {
        "User-defined operators and collations are not allowed."
    } else if filter
        .uses()
        .iter()
        .any(|it| matches!(it, Use::Function(_)))
        || filter.is_mutable(session)?
    {
        "User-defined or built-in mutable functions are not allowed."
    } else {
        return Ok(Some(filter));
    };
    Err(error!(
        FEATURE_NOT_SUPPORTED,
        "invalid publication WHERE expression"
    )
    .with_detail(detail))
}

fn listed_columns(table: &Relation, names: &[String]) -> Result<Option<Vec<usize>>> {
    let mut columns = Vec::new();
    for name in names {
        let at = resolve::column(table, name)?;
        if table.columns[at].generated.is_some() {
            bail!(
                INVALID_COLUMN_REFERENCE,
                "cannot use generated column \"{name}\" in publication column list"
            );
        }
        if columns.contains(&at) {
            bail!(
                DUPLICATE_OBJECT,
                "duplicate column \"{name}\" in publication column list"
            );
        }
        columns.push(at);
    }
    columns.sort_unstable();
    Ok(Some(columns).filter(|it| !it.is_empty()))
}

fn add(
    session: &mut dyn Editor,
    publication: &mut Publication,
    objects: &[PublicationObject],
) -> Result<()> {
    let listed_before = publication.tables.len();
    let schemas_before = publication.schemas.len();
    for object in objects {
        let (name, columns, filter) = match object {
            PublicationObject::Table {
                name,
                columns,
                filter,
            } => (name, columns, filter),
            PublicationObject::Schema(name) => {
                if !permission::is_administrator(session) {
                    bail!(
                        INSUFFICIENT_PRIVILEGE,
                        "must be superuser to add or set schemas"
                    );
                }
                let (schema, name) = schema_named(session, name.as_deref())?;
                if schema == PG_CATALOG || name.starts_with("pg_temp_") {
                    bail!(
                        INVALID_PARAMETER_VALUE,
                        "cannot add schema \"{name}\" to publication"
                    );
                }
                if publication.schemas[schemas_before..].contains(&schema) {
                    continue;
                }
                if publication.schemas.contains(&schema) {
                    bail!(
                        DUPLICATE_OBJECT,
                        "schema \"{name}\" is already member of publication \"{}\"",
                        publication.name
                    );
                }
                publication.schemas.push(schema);
                continue;
            }
        };
        super::locks::lock_owned(session, name, LockMode::ShareUpdateExclusive)?;
        let table = resolve::owned_relation(session, name)?;
        if !session.catalog().children(&table).is_empty() {
            return Err(emulator_types::Error::unsupported(
                "publishing a table that others inherit from",
            ));
        }
        if !table.is_publishable() {
            let noun = if table.kind == RelationKind::Table {
                "temporary and unlogged table"
            } else {
                table.kind.noun()
            };
            return Err(error!(
                INVALID_PARAMETER_VALUE,
                "cannot add relation \"{}\" to publication", table.name
            )
            .with_detail(format!("This operation is not supported for {noun}s.")));
        }
        match publication
            .tables
            .iter()
            .position(|entry| entry.table == table.oid)
        {
            Some(at) if at < listed_before => {
                bail!(
                    DUPLICATE_OBJECT,
                    "relation \"{}\" is already member of publication \"{}\"",
                    table.name,
                    publication.name
                )
            }
            Some(at) => {
                let earlier = &publication.tables[at];
                let what = match () {
                    () if earlier.filter.is_some() || filter.is_some() => "WHERE clauses",
                    () if earlier.columns.is_some() || !columns.is_empty() => "column lists",
                    () => continue,
                };
                bail!(
                    DUPLICATE_OBJECT,
                    "conflicting or redundant {what} for table \"{}\"",
                    table.name
                )
            }
            None => {}
        }
        let filter = define_filter(session, &table, filter.as_ref())?;
        publication.tables.push(PublishedTable {
            table: table.oid,
            columns: listed_columns(&table, columns)?,
            filter_columns: filter
                .iter()
                .flat_map(|it| columns_read(it, table.oid))
                .collect(),
            filter: filter.map(|filter| filter.deparse(session)).transpose()?,
        });
    }
    for entry in &publication.tables {
        let (table, name) = (super::current(session, entry.table)?, &publication.name);
        let needs_root = needs_root(session, publication, entry);
        if entry.filter.is_some() && needs_root {
            bail!(
                INVALID_PARAMETER_VALUE,
                "cannot use publication WHERE clause for relation \"{}\"",
                table.name
            );
        }
        if entry.columns.is_some() && (needs_root || !publication.schemas.is_empty()) {
            let table = session.catalog().qualified(table.schema, &table.name);
            bail!(
                INVALID_PARAMETER_VALUE,
                "cannot use column list for relation \"{table}\" in publication \"{name}\""
            );
        }
    }
    Ok(())
}

fn remove(
    session: &dyn Editor,
    publication: &mut Publication,
    object: &PublicationObject,
) -> Result<()> {
    match object {
        PublicationObject::Table { columns, .. } if !columns.is_empty() => bail!(
            SYNTAX_ERROR,
            "column list must not be specified in ALTER PUBLICATION ... DROP"
        ),
        PublicationObject::Table {
            filter: Some(_), ..
        } => bail!(
            SYNTAX_ERROR,
            "cannot use a WHERE clause when removing a table from a publication"
        ),
        PublicationObject::Table { name, .. } => {
            let table = resolve::relation(session, name)?;
            let Some(at) = publication
                .tables
                .iter()
                .position(|entry| entry.table == table.oid)
            else {
                bail!(
                    UNDEFINED_OBJECT,
                    "relation \"{}\" is not part of the publication",
                    table.name
                );
            };
            publication.tables.remove(at);
        }
        PublicationObject::Schema(name) => {
            let (schema, name) = schema_named(session, name.as_deref())?;
            let Some(at) = publication
                .schemas
                .iter()
                .position(|listed| *listed == schema)
            else {
                bail!(
                    UNDEFINED_OBJECT,
                    "tables from schema \"{name}\" are not part of the publication"
                );
            };
            publication.schemas.remove(at);
        }
    }
    Ok(())
}
