//! A session's temporary objects, which live in a schema of its own.

use emulator_types::{Result, bail};

use super::object::address::{self, Address};
use super::object::{drop, permission};
use super::{Editor, schema};
use crate::catalog::{Oid, OnCommit, Persistence, Privileges, SUPERUSER, split_identifiers};
use crate::execute::write;

fn existing_schema(session: &dyn Editor) -> Option<Oid> {
    Some(
        session
            .catalog()
            .schema_named(&session.temp_schema_name())?
            .oid,
    )
}

/// The session's temporary schema, made on first use.
pub(super) fn schema(session: &mut dyn Editor) -> Result<Oid> {
    permission::require_on_database(session, Privileges::TEMPORARY)?;
    let name = session.temp_schema_name();
    Ok(existing_schema(session).unwrap_or_else(|| schema::add(session, &name, SUPERUSER)))
}

/// Whether the search path starts with the temporary schema, which need not exist yet.
pub(crate) fn creates_temporary(session: &dyn Editor) -> bool {
    let path = session.setting_text("search_path").unwrap_or_default();
    split_identifiers(&path, ',')
        .next()
        .is_some_and(|it| it == "pg_temp")
}

/// Applies `ON COMMIT` to the session's temporary tables, and drops their schema once it is empty.
pub(crate) fn before_commit(session: &mut dyn Editor) -> Result<()> {
    let Some(schema) = existing_schema(session) else {
        return Ok(());
    };
    let catalog = session.catalog().clone();
    for table in catalog.relations().filter(|table| table.schema == schema) {
        match table.persistence {
            // A partition may have gone with its parent.
            _ if session.catalog().relation(table.oid).is_none() => {}
            Persistence::Temporary(OnCommit::DeleteRows) if table.partition_key.is_none() => {
                if (catalog.referencing(table.oid))
                    .any(|(other, ..)| other.persistence != table.persistence)
                {
                    bail!(
                        FEATURE_NOT_SUPPORTED,
                        "unsupported ON COMMIT and foreign key combination"
                    );
                }
                write::replace_rows(session, table.oid, Vec::new())?
            }
            Persistence::Temporary(OnCommit::Drop) => {
                drop::objects(session, &[Address::Object(table.oid)], true)?
            }
            _ => {}
        }
    }
    if !session
        .catalog()
        .objects()
        .any(|object| address::placement(object).0 == Some(schema))
    {
        session.catalog_mut().remove(schema);
    }
    Ok(())
}

/// Drops the session's temporary schema and all that is in it.
pub(crate) fn drop_temporary(session: &mut dyn Editor) -> Result<()> {
    let targets = Vec::from_iter(existing_schema(session).map(Address::Object));
    drop::objects(session, &targets, true)
}
