//! `TRUNCATE`.

use emulator_syntax::ast::{LockMode, QualifiedName};
use emulator_types::{Result, error};

use super::sequence;
use crate::catalog::{Privileges, RelationKind};
use crate::ddl::Editor;
use crate::ddl::object::{permission, resolve};
use crate::execute::write;
use crate::outcome::Severity;

/// Empties tables, and under `CASCADE` those whose foreign keys point at them.
pub fn truncate(
    session: &mut dyn Editor,
    names: &[QualifiedName],
    only: &[QualifiedName],
    restart_identity: bool,
    cascade: bool,
) -> Result<()> {
    let catalog = session.catalog().clone();
    let mut tables = Vec::new();
    for name in names {
        let table = resolve::relation(session, name)?;
        resolve::require_kind(&table, RelationKind::Table)?;
        if table.partition_key.is_some() && only.contains(name) {
            return Err(error!(
                WRONG_OBJECT_TYPE,
                "cannot truncate only a partitioned table"
            )
            .with_hint(
                "Do not specify the ONLY keyword, or use TRUNCATE ONLY on the partitions directly.",
            ));
        }
        if !tables.contains(&table.oid) {
            tables.push(table.oid);
        }
    }
    let named = tables.len();
    for name in names.iter().filter(|it| !only.contains(it)) {
        let table = resolve::relation(session, name)?;
        for heir in catalog.heirs(&table) {
            if !tables.contains(&heir.oid) {
                tables.push(heir.oid);
            }
        }
    }
    let (heirs, mut done) = (named..tables.len(), 0);
    while let Some(table) = tables.get(done).and_then(|oid| catalog.relation(*oid)) {
        if !heirs.contains(&done) {
            permission::require_on_relation(session, table, Privileges::TRUNCATE)?;
        }
        for (other, ..) in catalog
            .referencing(table.oid)
            .chain(catalog.referencing(catalog.partition_root(table).oid))
        {
            if tables.contains(&other.oid) {
                continue;
            }
            let name = &other.name;
            if !cascade {
                return Err(error!(
                    FEATURE_NOT_SUPPORTED,
                    "cannot truncate a table referenced in a foreign key constraint"
                )
                .with_detail(format!("Table \"{name}\" references \"{}\".", table.name))
                .with_hint(format!(
                    "Truncate table \"{name}\" at the same time, or use TRUNCATE ... CASCADE."
                )));
            }
            session.notice(
                Severity::Notice,
                error!(
                    SUCCESSFUL_COMPLETION,
                    "truncate cascades to table \"{name}\""
                ),
            );
            tables.push(other.oid);
        }
        done += 1;
    }
    for table in &tables {
        (session.transaction_mut()).lock_table(*table, LockMode::AccessExclusive)?;
    }
    for table in tables.iter().filter(|_| restart_identity) {
        for owned in sequence::owned_by(session, *table) {
            permission::require_relation_owner(session, &owned)?;
            session.transaction_mut().restart_sequence(
                owned.oid,
                owned.sequence.as_ref().map_or(1, |sequence| sequence.start),
            )?;
        }
    }
    write::truncate(session, &tables)
}
