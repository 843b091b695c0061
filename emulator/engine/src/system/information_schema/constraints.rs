//! Constraints and the columns that they use.

use emulator_types::Result;

use super::{visible_tables, yes_or_no};
use crate::catalog::{ConstraintKind, Relation, RelationKind};
use crate::system::{Scan, Source, emit};

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        "table_constraints",
        "constraint_catalog = $database, constraint_schema, constraint_name,
        table_catalog = $database, table_schema, table_name, constraint_type, is_deferrable,
        initially_deferred, enforced = YES, nulls_distinct",
        table_constraints,
    ),
    Source::new(
        "key_column_usage",
        "constraint_catalog = $database, constraint_schema, constraint_name,
        table_catalog = $database, table_schema, table_name, column_name, ordinal_position,
        position_in_unique_constraint",
        key_columns,
    ),
    Source::new(
        "constraint_column_usage",
        "table_catalog = $database, table_schema, table_name, column_name,
        constraint_catalog = $database, constraint_schema, constraint_name",
        used_columns,
    ),
    Source::new(
        "referential_constraints",
        "constraint_catalog = $database, constraint_schema, constraint_name,
        unique_constraint_catalog = $database, unique_constraint_schema, unique_constraint_name,
        match_option, update_rule, delete_rule",
        foreign_keys,
    ),
    Source::new(
        "check_constraints",
        "constraint_catalog = $database, constraint_schema, constraint_name, check_clause*",
        checks,
    ),
];

/// The standard counts `NOT NULL` as a check. Gives each one's made-up name and its column.
fn not_null_checks(table: &Relation) -> impl Iterator<Item = (String, &String)> {
    let columns = table
        .live_columns()
        .filter(|(_, column)| column.not_null && table.kind == RelationKind::Table);
    columns.map(|(at, column)| {
        (
            format!("{}_{}_{}_not_null", table.schema, table.oid, at + 1),
            &column.name,
        )
    })
}

fn table_constraints(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in visible_tables(scan) {
        let schema = catalog.schema_name(table.schema);
        for constraint in &table.constraints {
            let (kind, nulls_distinct) = match constraint.kind {
                ConstraintKind::Check(_) => ("CHECK", None),
                ConstraintKind::PrimaryKey { .. } => ("PRIMARY KEY", None),
                ConstraintKind::Unique { index } => (
                    "UNIQUE",
                    table.index(index).map(|index| !index.nulls_not_distinct),
                ),
                ConstraintKind::ForeignKey(_) => ("FOREIGN KEY", None),
                ConstraintKind::Exclusion { .. } => continue,
            };
            emit! { scan,
                schema, &constraint.name, schema, &table.name, kind, yes_or_no(constraint.deferrable),
                yes_or_no(constraint.initially_deferred), nulls_distinct.map(yes_or_no),
            }
        }
        for (name, _) in not_null_checks(&table) {
            emit! { scan, schema, name, schema, &table.name, "CHECK", "NO", "NO", None::<&str> }
        }
    }
    Ok(())
}

fn key_columns(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in visible_tables(scan) {
        let schema = catalog.schema_name(table.schema);
        let keys = table.constraints.iter().filter(|it| {
            !matches!(
                it.kind,
                ConstraintKind::Check(_) | ConstraintKind::Exclusion { .. }
            )
        });
        for constraint in keys {
            for (ordinal, at) in constraint.columns.iter().enumerate() {
                let in_unique = constraint.foreign_key().and_then(|key| {
                    let unique = catalog.index(key.referenced_index)?.1.columns()?;
                    unique
                        .iter()
                        .position(|at| *at == key.referenced_columns[ordinal])
                });
                emit! { scan, schema, &constraint.name, schema, &table.name, table.column_name(*at), ordinal + 1, in_unique.map(|at| at + 1) }
            }
        }
    }
    Ok(())
}

/// For a foreign key, these are the referenced columns.
fn used_columns(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for table in &Vec::from_iter(crate::system::implied::relations(&catalog)) {
        for constraint in table
            .constraints
            .iter()
            .filter(|it| !matches!(it.kind, ConstraintKind::Exclusion { .. }))
        {
            let referenced = constraint.foreign_key().and_then(|key| {
                Some((
                    catalog.relation(key.referenced_table)?,
                    &key.referenced_columns,
                ))
            });
            let (used, columns) = referenced.unwrap_or((table, &constraint.columns));
            for at in columns
                .iter()
                .filter(|_| catalog.has_privileges_of(role, used.owner))
            {
                emit! { scan, catalog.schema_name(used.schema), &used.name, used.column_name(*at), catalog.schema_name(table.schema), &constraint.name }
            }
        }
    }
    Ok(())
}

fn foreign_keys(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in visible_tables(scan) {
        for (constraint, key) in table.foreign_keys() {
            let Some(referenced) = catalog.relation(key.referenced_table) else {
                continue;
            };
            let unique = referenced.index_constraint(key.referenced_index);
            emit! { scan,
                catalog.schema_name(table.schema), &constraint.name,
                unique.map(|_| catalog.schema_name(referenced.schema)), unique.map(|unique| &unique.name),
                if key.match_full { "FULL" } else { "NONE" }, key.on_update.keyword(), key.on_delete.keyword(),
            }
        }
    }
    Ok(())
}

fn checks(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in visible_tables(scan) {
        let schema = catalog.schema_name(table.schema);
        for constraint in table
            .constraints
            .iter()
            .filter(|constraint| constraint.check().is_some())
        {
            emit! { scan, schema, &constraint.name, scan.deparse(constraint.check())? }
        }
        for (name, column) in not_null_checks(&table) {
            emit! { scan, schema, name, format!("{column} IS NOT NULL") }
        }
    }
    Ok(())
}
