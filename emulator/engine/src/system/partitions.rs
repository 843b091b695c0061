//! The functions that walk a tree of partitions.

use std::sync::Arc;

use emulator_types::{Result, Type, Value};

use super::Inspector;
use crate::catalog::{Catalog, Oid, Relation};
use crate::outcome::Row;

pub(super) const TREE_COLUMNS: &[(&str, Type)] = &[
    ("relid", Type::REGCLASS),
    ("parentrelid", Type::REGCLASS),
    ("isleaf", Type::BOOL),
    ("level", Type::INT4),
];

fn class(oid: Oid) -> Value {
    Value::Reg(Type::REGCLASS, oid)
}

/// The table that an argument names, if it has partitions or is one.
fn in_tree<'a>(catalog: &'a Catalog, argument: &Value) -> Result<Option<&'a Arc<Relation>>> {
    let table = catalog.relation(argument.int()? as Oid);
    Ok(table.filter(|table| table.partition.is_some() || table.partition_key.is_some()))
}

/// `pg_partition_root`.
pub(super) fn root(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let catalog = session.catalog();
    let root = in_tree(catalog, &args[0])?.map(|table| class(catalog.partition_root(table).oid));
    Ok(root.into())
}

/// `pg_partition_ancestors`, which starts with the table itself.
pub(super) fn ancestors(session: &mut dyn Inspector, args: &[Value]) -> Result<Vec<Row>> {
    let catalog = session.catalog();
    let line = std::iter::successors(in_tree(catalog, &args[0])?, |table| {
        catalog.relation(table.partition.as_ref()?.parent)
    });
    Ok(line.map(|table| vec![class(table.oid)]).collect())
}

/// `pg_partition_tree`, level by level.
pub(super) fn tree(session: &mut dyn Inspector, args: &[Value]) -> Result<Vec<Row>> {
    let catalog = session.catalog();
    let (mut tables, mut rows) = (Vec::from_iter(in_tree(catalog, &args[0])?), Vec::new());
    for level in 0_i32.. {
        if tables.is_empty() {
            break;
        }
        for table in std::mem::take(&mut tables) {
            let parent = table.partition.as_ref().map(|of| class(of.parent));
            let is_leaf = table.partition_key.is_none();
            rows.push(vec![
                class(table.oid),
                parent.into(),
                is_leaf.into(),
                level.into(),
            ]);
            tables.extend(catalog.partitions(table.oid));
        }
    }
    Ok(rows)
}

/// `pg_get_partition_constraintdef`.
pub(super) fn condition(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let partition = in_tree(session.catalog(), &args[0])?.and_then(|table| table.partition.clone());
    let text = partition.map(|partition| partition.condition.deparse(session));
    Ok(text.transpose()?.into())
}
