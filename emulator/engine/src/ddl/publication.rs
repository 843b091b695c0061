//! `CREATE PUBLICATION` and `ALTER PUBLICATION`.

use emulator_syntax::ast::{
    CreatePublication, LockMode, NamedOption, PublicationChange, PublicationObject,
};
use emulator_types::{Result, bail, error};

use super::Editor;
use super::expression::define_optional;
use super::object::{permission, resolve};
use crate::catalog::{DefinitionKind, Oid, Privileges, Publication, PublishedTable, RelationKind};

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
        PublicationChange::Options(options) => set_options(&mut publication, options)?,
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
    for NamedOption { name, value } in options {
        let value = value.as_deref().unwrap_or("true").to_ascii_lowercase();
        match name.as_str() {
            "publish_via_partition_root" => {
                publication.via_partition_root = matches!(value.as_str(), "true" | "on" | "1")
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

fn add(
    session: &mut dyn Editor,
    publication: &mut Publication,
    objects: &[PublicationObject],
) -> Result<()> {
    let listed_before = publication.tables.len();
    for object in objects {
        let (name, columns, filter) = match object {
            PublicationObject::Table {
                name,
                columns,
                filter,
            } => (name, columns, filter),
            PublicationObject::Schema(name) => {
                let schema = resolve::schema(session, name)?.oid;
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
            Some(_) => continue,
            None => {}
        }
        let filter = define_optional(session, filter.as_ref(), table.oid, DefinitionKind::Check)?;
        let columns = columns
            .iter()
            .map(|name| resolve::column(&table, name))
            .collect::<Result<Vec<_>>>()?;
        publication.tables.push(PublishedTable {
            table: table.oid,
            columns: Some(columns).filter(|columns| !columns.is_empty()),
            filter: filter.map(|filter| filter.deparse(session)).transpose()?,
        });
    }
    Ok(())
}

fn remove(
    session: &dyn Editor,
    publication: &mut Publication,
    object: &PublicationObject,
) -> Result<()> {
    match object {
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
            let schema = resolve::schema(session, name)?.oid;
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
