//! `VACUUM`, `ANALYZE`, `CLUSTER` and `REINDEX`, which have nothing to do here but must be valid,
//! and the conditions under which any statement may rebuild a table.

use std::sync::Arc;

use emulator_syntax::ast::{
    ObjectKind, ObjectName, QualifiedName, Reindex, ReindexScope, Statement, TableAction,
};
use emulator_types::{Result, SqlState, bail, error};

use crate::catalog::{Oid, Privileges, Relation, RelationKind};
use crate::ddl::object::{permission, resolve};
use crate::ddl::{Editor, edit};
use crate::execute::in_function;

/// Checks the relations and columns that `VACUUM`, `ANALYZE` or `CLUSTER` names.
pub fn check(
    session: &mut dyn Editor,
    tag: &str,
    names: &[QualifiedName],
    columns: &[Vec<String>],
) -> Result<()> {
    for (at, name) in names.iter().enumerate() {
        let oid = resolve::class(session, name)?;
        let Some(table) = session.catalog().relation(oid) else {
            continue;
        };
        if tag == "CLUSTER" {
            require_may_maintain(session, table, table.kind.noun(), &table.name)?;
        }
        let listed = columns.get(at).map_or(&[][..], Vec::as_slice);
        for (at, column) in listed.iter().enumerate() {
            resolve::column(table, column)?;
            if listed[..at].contains(column) {
                bail!(
                    DUPLICATE_COLUMN,
                    "column \"{column}\" of relation \"{}\" appears more than once",
                    table.name
                );
            }
        }
    }
    Ok(())
}

fn require_may_maintain(
    session: &dyn Editor,
    table: &Relation,
    noun: &str,
    name: &str,
) -> Result<()> {
    if permission::owns(session, table.owner) {
        return Ok(());
    }
    permission::require_on_relation(session, table, Privileges::MAINTAIN).map_err(|_| {
        error!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied for {noun} {name}"
        )
    })
}

/// Runs `REINDEX`.
pub fn reindex(session: &mut dyn Editor, statement: &Reindex) -> Result<()> {
    let (catalog, role) = (session.catalog().clone(), session.current_role());
    let no_catalogs = || {
        error!(
            FEATURE_NOT_SUPPORTED,
            "cannot reindex system catalogs concurrently"
        )
    };
    let require_owner = |owner, noun, name| match catalog.maintains_all(role) {
        true => Ok(()),
        false => permission::require_owner(session, owner, noun, name),
    };
    let (table, noun, name) = match &statement.scope {
        ReindexScope::System(_) if statement.concurrently => return Err(no_catalogs()),
        ReindexScope::System(name) | ReindexScope::Database(name) => {
            let database = catalog.database();
            if name.as_ref().is_some_and(|it| *it != database.name) {
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "can only reindex the currently open database"
                );
            }
            return require_owner(database.owner, "database", &database.name);
        }
        ReindexScope::Schema(name) => {
            return require_owner(resolve::schema(session, name)?.owner, "schema", name);
        }
        ReindexScope::Index(name) => {
            let Some((table, index)) = catalog.index(resolve::class(session, name)?) else {
                bail!(WRONG_OBJECT_TYPE, "\"{}\" is not an index", name.name);
            };
            if statement.concurrently
                && !index.unique
                && table.index_constraint(index.oid).is_some()
            {
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "concurrent index creation for exclusion constraints is not supported"
                );
            }
            (table, "index", name)
        }
        ReindexScope::Table(name) => {
            let found = catalog.relation(resolve::class(session, name)?);
            let Some(table) = found.filter(|it| it.has_rows() || it.kind == RelationKind::System)
            else {
                bail!(
                    WRONG_OBJECT_TYPE,
                    "\"{}\" is not a table or materialized view",
                    name.name
                );
            };
            (table, table.kind.noun(), name)
        }
    };
    require_may_maintain(session, table, noun, &name.name)?;
    if table.kind == RelationKind::System && statement.concurrently {
        return Err(no_catalogs());
    }
    if table.partition_key.is_some() {
        session.require_own_transaction(&format!("REINDEX {}", noun.to_uppercase()))?;
    }
    let named = resolve::class(session, name)?;
    for part in catalog.partitions_under(table).into_iter().chain([table]) {
        for (at, index) in part.indexes.iter().enumerate() {
            if named == table.oid || catalog.index_lineage(index.oid).any(|it| it == named) {
                let number = Some(session.catalog_mut().allocate_oid());
                edit(session, part.oid, |it| {
                    Arc::make_mut(&mut it.indexes[at]).file_number = number
                });
            }
        }
    }
    Ok(())
}

/// Notes that Postgres would have written a table anew, which tools that check migrations look for.
pub fn note_rewrite(session: &mut dyn Editor, table: &Relation) {
    let catalog = session.catalog().clone();
    for oid in catalog
        .partitions_under(table)
        .iter()
        .map(|it| it.oid)
        .chain([table.oid])
    {
        let number = Some(session.catalog_mut().allocate_oid());
        edit(session, oid, |it| it.file_number = number);
    }
}

/// Fails for a statement that would change a table while its triggers run, or are yet to.
pub fn require_idle(session: &dyn Editor, statement: &Statement) -> Result<()> {
    use Statement as S;
    if session.state().writes.is_idle() {
        return Ok(());
    }
    let (command, names) = match statement {
        S::AlterTable(it) => ("ALTER TABLE", vec![&it.name]),
        S::CreateIndex(it) => ("CREATE INDEX", vec![&it.table]),
        S::CreateTable(it) => (
            "CREATE TABLE .. PARTITION OF",
            Vec::from_iter(it.partition_of.as_ref().map(|it| &it.0)),
        ),
        S::Truncate { tables, .. } => ("TRUNCATE", tables.iter().collect()),
        S::Drop(it) if it.kind == ObjectKind::Table => {
            let names = it.names.iter().filter_map(|name| match name {
                ObjectName::Relation(name) => Some(name),
                _ => None,
            });
            ("DROP TABLE", names.collect())
        }
        _ => return Ok(()),
    };
    let catalog = session.catalog();
    for table in names
        .into_iter()
        .filter_map(|it| resolve::relation(session, it).ok())
    {
        let mut tables = vec![&table];
        match statement {
            S::CreateTable(_) => {}
            S::AlterTable(it) => {
                for action in &it.actions {
                    // A foreign key has triggers on the table that it refers to as well.
                    if let TableAction::DropConstraint { name, .. } = action
                        && let Some(key) =
                            table.constraint_named(name).and_then(|it| it.foreign_key())
                    {
                        tables.extend(catalog.relation(key.referenced_table));
                    }
                    if !matches!(
                        action,
                        TableAction::AttachPartition { .. } | TableAction::DetachPartition { .. }
                    ) {
                        tables.extend(catalog.partitions_under(&table));
                    }
                }
            }
            _ => tables.extend(catalog.partitions_under(&table)),
        }
        for table in tables {
            let writes = &session.state().writes;
            let reason = match () {
                () if writes.triggered.contains(&table.oid) => {
                    "it is being used by active queries in this session"
                }
                () if writes.has_deferred_on(table.oid) => "it has pending trigger events",
                () => continue,
            };
            session.refuse(
                error!(OBJECT_IN_USE, "cannot {command} \"{}\" because {reason}", table.name),
                "Change the table outside its own triggers, and after SET CONSTRAINTS ALL IMMEDIATE.",
            )?;
        }
    }
    Ok(())
}

/// Runs a table's own code, to fill it or an index of it: as its owner and, since Postgres 17, with
/// no schema on the search path. It may leave no trigger to fire later, as someone else.
pub fn restricted<T>(
    session: &mut dyn Editor,
    owner: Oid,
    work: impl Fn(&mut dyn Editor) -> Result<T>,
) -> Result<T> {
    const NOT_FOUND: [SqlState; 3] = [
        SqlState::UNDEFINED_TABLE,
        SqlState::UNDEFINED_FUNCTION,
        SqlState::UNDEFINED_OBJECT,
    ];
    let path = [("search_path".to_owned(), "pg_catalog, pg_temp".to_owned())];
    let deferred = session.state().writes.deferred_count();
    let result = match in_function(session, Some(owner), &path, |it| work(it)) {
        Err(error) if NOT_FOUND.contains(&error.code) => {
            session.refuse(
                error,
                "Give the function a SET search_path clause, or name the schemas in its body.",
            )?;
            in_function(session, Some(owner), &[], |it| work(it))?
        }
        result => result?,
    };
    if session.state().writes.deferred_count() > deferred {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "cannot fire deferred trigger within security-restricted operation"
        );
    }
    Ok(result)
}
