//! The dependencies as `pg_depend` has them. Postgres records fewer than a drop follows here.

use std::collections::HashSet;

use crate::catalog::{Catalog, Oid};
use crate::ddl::object::address::Address;
use crate::ddl::object::dependency::{self, Dependency};

/// Each once, without those on a table that one on a column of it makes needless.
pub(super) fn all(catalog: &Catalog) -> Vec<Dependency> {
    let (mut edges, mut seen) = (dependency::all(catalog), HashSet::new());
    edges.retain(|it| seen.insert((it.dependent, it.on, it.automatic)));
    let on_column = |edge: &Dependency| match edge.on {
        Address::Column(table, _) => Some((edge.dependent, table, edge.automatic)),
        _ => None,
    };
    let by_column: HashSet<(Address, Oid, bool)> = edges.iter().filter_map(on_column).collect();
    edges.retain(|edge| match (edge.dependent, edge.on) {
        (Address::Index(_), Address::Index(_) | Address::Constraint(_)) => true,
        (Address::Index(oid), on) => catalog.index(oid).is_none_or(|(table, index)| {
            let has_column = index.keys.iter().any(|it| it.source.column().is_some());
            !edge.automatic
                || (table.index_constraint(oid).is_none()
                    && !(has_column && on == Address::Object(table.oid)))
        }),
        (dependent, Address::Object(table)) => {
            !by_column.contains(&(dependent, table, edge.automatic))
        }
        _ => true,
    });
    edges
}
