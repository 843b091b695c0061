//! The SQL standard's views. Each shows only what the current role has some privilege on.
//!
//! Their text columns are `name` or `varchar`, where Postgres has domains over those types.

mod constraints;
mod grants;
mod routines;
mod tables;

use std::sync::Arc;

use emulator_types::Type;

use super::{Scan, Source};
use crate::catalog::{AclKind, Catalog, PG_CATALOG, Relation, RelationKind};

pub(super) const SOURCES: [&[Source]; 4] = [
    tables::SOURCES,
    constraints::SOURCES,
    routines::SOURCES,
    grants::SOURCES,
];

fn yes_or_no(value: bool) -> &'static str {
    if value { "YES" } else { "NO" }
}

/// The tables and views that the current role may know of.
fn visible_tables(scan: &Scan) -> Vec<Arc<Relation>> {
    let (catalog, role) = (scan.session.catalog(), scan.session.current_role());
    let tables = catalog
        .relations()
        .filter(|table| matches!(table.kind, RelationKind::Table | RelationKind::View));
    let is_visible = |table: &&Arc<Relation>| {
        catalog.has_privileges_of(role, table.owner)
            || catalog.has_any_column_privilege(role, table, AclKind::Table.all())
    };
    let completed = |table| super::implied::completed(catalog, table);
    tables.filter(is_visible).map(completed).collect()
}

/// A type as `data_type`, `udt_schema` and `udt_name` give it.
fn describe_type(catalog: &Catalog, ty: Type) -> (&str, &str, &str) {
    let (schema, name) = catalog.type_location(ty).unwrap_or_default();
    let data_type = match ty.info() {
        _ if catalog.element_type(ty).is_some() => "ARRAY",
        Some(info) if schema == PG_CATALOG => info.sql_name,
        _ => "USER-DEFINED",
    };
    (data_type, catalog.schema_name(schema), name)
}
