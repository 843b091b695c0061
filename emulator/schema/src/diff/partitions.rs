//! Tables that leave or join a partitioned table, and keep their rows.

use emulator_engine::catalog::{Catalog, Relation};

use super::Statement;
use super::names::{name_of, relations, twin, type_of};

/// Such as `alter table public.events`, and `FOR VALUES IN (1)`.
fn place(catalog: &Catalog, table: &Relation) -> Option<(String, String)> {
    let partition = table.partition.as_ref()?;
    let parent = name_of(catalog, catalog.relation(partition.parent)?);
    Some((format!("alter table {parent}"), partition.bound.clone()))
}

/// The partitions that live on, in another place or as plain tables.
pub fn detach(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let statements = relations(from).filter_map(|old| {
        let was = place(from, old)?;
        let sql = format!("{} detach partition {}", was.0, name_of(from, old));
        (place(to, twin(old, from, to)?) != Some(was))
            .then(|| Statement::new(Some(from.schema_name(old.schema)), sql))
    });
    statements.collect()
}

/// The plain tables that become partitions, where they already fit their parent. The others are
/// dropped and made again.
pub fn attach(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let plain = relations(from).filter(|it| it.has_rows() && it.partition.is_none());
    let statements = plain.filter_map(|old| {
        let new = twin(old, from, to)?;
        let (alter, bound) = place(to, new)?;
        let parent = twin(to.relation(new.partition.as_ref()?.parent)?, to, from)?;
        let sql = format!("{alter} attach partition {} {bound}", name_of(from, old));
        (parent.partition_key.is_some() && outline(from, parent) == outline(from, old))
            .then(|| Statement::new(Some(from.schema_name(old.schema)), sql))
    });
    statements.collect()
}

/// The columns and checks that a partition must share with its parent.
fn outline(catalog: &Catalog, table: &Relation) -> Vec<String> {
    let columns = table.live_columns().map(|(_, it)| {
        let ty = type_of(catalog, it.ty, it.typmod);
        format!("{} {ty} {}", it.name, it.not_null)
    });
    let checks = table.constraints.iter().filter(|it| it.check().is_some());
    let mut parts: Vec<_> = columns.chain(checks.map(|it| it.name.clone())).collect();
    parts.sort();
    parts
}
