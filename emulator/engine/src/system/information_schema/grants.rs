//! Privileges that the current role has given or been given.

use emulator_types::Result;

use super::routines::specific_name;
use super::yes_or_no;
use crate::catalog::{Acl, AclKind, Catalog, Oid, PUBLIC, Privileges, RelationKind, Role};
use crate::system::{Scan, Source, emit};

const TABLE_COLUMNS: &str =
    "grantor, grantee, table_catalog = $database, table_schema, table_name, privilege_type,
    is_grantable, with_hierarchy";
const COLUMN_COLUMNS: &str =
    "grantor, grantee, table_catalog = $database, table_schema, table_name, column_name,
    privilege_type, is_grantable";
const ROUTINE_COLUMNS: &str =
    "grantor, grantee, specific_catalog = $database, specific_schema, specific_name,
    routine_catalog = $database, routine_schema, routine_name, privilege_type, is_grantable";

pub(super) const SOURCES: &[Source] = &[
    Source::new("table_privileges", TABLE_COLUMNS, on_tables),
    Source::new("role_table_grants", TABLE_COLUMNS, on_tables),
    Source::new("column_privileges", COLUMN_COLUMNS, on_columns),
    Source::new("role_column_grants", COLUMN_COLUMNS, on_columns),
    Source::new("routine_privileges", ROUTINE_COLUMNS, on_routines),
    Source::new("role_routine_grants", ROUTINE_COLUMNS, on_routines),
    Source::new("enabled_roles", "role_name", enabled_roles),
];

/// Each privilege of a list that concerns `role`: the grantee, the keyword, and whether it may be
/// passed on.
fn grants<'a>(
    catalog: &'a Catalog,
    role: Oid,
    kind: AclKind,
    owner: Oid,
    acl: &Acl,
) -> Vec<(&'a str, &'static str, &'static str)> {
    let mut found = Vec::new();
    for item in acl.items(kind, owner).iter() {
        if !catalog.has_privileges_of(role, owner) && !catalog.has_privileges_of(role, item.grantee)
        {
            continue;
        }
        let grantee = if item.grantee == PUBLIC {
            "PUBLIC"
        } else {
            catalog.role_name(item.grantee)
        };
        for (privilege, keyword) in (item.privileges - Privileges::MAINTAIN).each() {
            let is_grantable = item.grantable.contains(privilege)
                || catalog.has_privileges_of(item.grantee, owner);
            found.push((grantee, keyword, yes_or_no(is_grantable)));
        }
    }
    found
}

fn on_tables(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for table in catalog
        .relations()
        .filter(|table| matches!(table.kind, RelationKind::Table | RelationKind::View))
    {
        let (grantor, schema) = (
            catalog.role_name(table.owner),
            catalog.schema_name(table.schema),
        );
        for (grantee, keyword, grantable) in
            grants(&catalog, role, AclKind::Table, table.owner, &table.acl)
        {
            emit! { scan, grantor, grantee, schema, &table.name, keyword, grantable, yes_or_no(keyword == "SELECT") }
        }
    }
    Ok(())
}

fn on_columns(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for table in catalog
        .relations()
        .filter(|table| matches!(table.kind, RelationKind::Table | RelationKind::View))
    {
        let (grantor, schema) = (
            catalog.role_name(table.owner),
            catalog.schema_name(table.schema),
        );
        let mut on_table = grants(&catalog, role, AclKind::Table, table.owner, &table.acl);
        on_table.retain(|(_, keyword, _)| {
            AclKind::Column
                .all()
                .each()
                .any(|(_, applies)| applies == *keyword)
        });
        for (_, column) in table.live_columns() {
            let own = grants(&catalog, role, AclKind::Column, table.owner, &column.acl);
            for (grantee, keyword, grantable) in on_table
                .iter()
                .chain(own.iter().filter(|grant| !on_table.contains(grant)))
            {
                emit! { scan, grantor, *grantee, schema, &table.name, &column.name, *keyword, *grantable }
            }
        }
    }
    Ok(())
}

fn on_routines(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for function in catalog.functions() {
        let (grantor, schema) = (
            catalog.role_name(function.owner),
            catalog.schema_name(function.schema),
        );
        for (grantee, keyword, grantable) in grants(
            &catalog,
            role,
            AclKind::Function,
            function.owner,
            &function.acl,
        ) {
            emit! { scan, grantor, grantee, schema, specific_name(function), schema, &function.name, keyword, grantable }
        }
    }
    Ok(())
}

fn enabled_roles(scan: &mut Scan) -> Result<()> {
    let (catalog, current) = (scan.catalog(), scan.session.current_role());
    for role in catalog
        .all::<Role>()
        .filter(|role| catalog.has_privileges_of(current, role.oid))
    {
        emit! { scan, &role.name }
    }
    Ok(())
}
