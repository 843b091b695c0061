//! Renames, which keep the rows that a drop and an addition would lose. They can be told only where
//! one database grew out of the other.

use emulator_engine::catalog::{Catalog, RelationKind};
use emulator_syntax::quote_identifier;

use super::Statement;
use super::names::{name_of, relations, twin};

/// A table is the same if one statement of a migration made it, and no other table.
pub fn tables(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let mut statements = Vec::new();
    let lost = relations(from).filter(|it| it.origin.is_some() && twin(it, from, to).is_none());
    for old in lost {
        let made_with = |catalog| {
            let same =
                relations(catalog).filter(|it| it.origin == old.origin && it.kind == old.kind);
            same.collect::<Vec<_>>()
        };
        let ([_], [new]) = (&made_with(from)[..], &made_with(to)[..]) else {
            continue;
        };
        if old.kind != RelationKind::Table || twin(new, to, from).is_some() {
            continue;
        }
        let home = to.schema_name(new.schema);
        let mut alter = |name: String, action: &str, target: &str| {
            let sql = format!("alter table {name} {action} {}", quote_identifier(target));
            statements.push(Statement::new(Some(home), sql));
        };
        if old.name != new.name {
            alter(name_of(from, old), "rename to", &new.name);
        }
        if from.schema_name(old.schema) != home {
            alter(from.qualified(old.schema, &new.name), "set schema", home);
        }
    }
    statements
}

/// A dropped column keeps its place, so a column in the same place is the same column.
pub fn columns(from: &Catalog, to: &Catalog) -> Vec<Statement> {
    let mut statements = Vec::new();
    for old in relations(from).filter(|it| it.kind == RelationKind::Table && it.partition.is_none())
    {
        let Some(new) =
            twin(old, from, to).filter(|it| it.origin.is_some() && it.origin == old.origin)
        else {
            continue;
        };
        for (was, is) in old.columns.iter().zip(&new.columns) {
            let is_free = old.column_position(&is.name).is_none();
            if !was.dropped && !is.dropped && is_free {
                let [was, is] = [was, is].map(|column| quote_identifier(&column.name));
                let sql = format!(
                    "alter table {} rename column {was} to {is}",
                    name_of(from, old)
                );
                statements.push(Statement::new(Some(from.schema_name(old.schema)), sql));
            }
        }
    }
    statements
}
