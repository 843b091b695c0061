//! The functions that walk a tree of partitions.

use emulator_types::{Result, Type, Value};

use super::Inspector;
use crate::catalog::{Catalog, Oid};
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

/// A table or an index that has partitions or is one.
struct Node {
    oid: Oid,
    parent: Option<Oid>,
    is_leaf: bool,
}

impl Node {
    fn find(catalog: &Catalog, oid: Oid) -> Option<Node> {
        let (table, parent) = match catalog.index(oid) {
            Some((table, index)) => (table, index.parent),
            None => catalog
                .relation(oid)
                .map(|it| (it, it.partition.as_ref().map(|of| of.parent)))?,
        };
        let is_leaf = table.partition_key.is_none();
        (parent.is_some() || !is_leaf).then_some(Node {
            oid,
            parent,
            is_leaf,
        })
    }

    /// The one that an argument names, and then each above it.
    fn lineage(catalog: &Catalog, argument: &Value) -> Result<Vec<Node>> {
        let first = Node::find(catalog, argument.int()? as Oid);
        Ok(std::iter::successors(first, |it| Node::find(catalog, it.parent?)).collect())
    }

    fn children(&self, catalog: &Catalog) -> Vec<Node> {
        let table = catalog.parent(self.oid).map_or(self.oid, |it| it.oid);
        let parts = (catalog.partitions(table))
            .flat_map(|it| it.indexes.iter().map(|it| it.oid).chain([it.oid]));
        let nodes = parts.filter_map(|oid| Node::find(catalog, oid));
        nodes.filter(|it| it.parent == Some(self.oid)).collect()
    }
}

/// `pg_partition_root`.
pub(super) fn root(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let line = Node::lineage(session.catalog(), &args[0])?;
    Ok(line.last().map(|it| class(it.oid)).into())
}

/// `pg_partition_ancestors`, which starts with the relation itself.
pub(super) fn ancestors(session: &mut dyn Inspector, args: &[Value]) -> Result<Vec<Row>> {
    let line = Node::lineage(session.catalog(), &args[0])?;
    Ok(line.iter().map(|it| vec![class(it.oid)]).collect())
}

/// `pg_partition_tree`, level by level.
pub(super) fn tree(session: &mut dyn Inspector, args: &[Value]) -> Result<Vec<Row>> {
    let catalog = session.catalog();
    let mut nodes = Vec::from_iter(Node::find(catalog, args[0].int()? as Oid));
    let (mut rows, mut level) = (Vec::new(), 0_i32);
    while !nodes.is_empty() {
        for node in std::mem::take(&mut nodes) {
            rows.push(vec![
                class(node.oid),
                node.parent.map(class).into(),
                node.is_leaf.into(),
                level.into(),
            ]);
            nodes.extend(node.children(catalog));
        }
        level += 1;
    }
    Ok(rows)
}

/// `pg_get_partition_constraintdef`.
pub(super) fn condition(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let partition = session
        .catalog()
        .relation(args[0].int()? as Oid)
        .and_then(|table| table.partition.clone());
    let text = partition.map(|partition| partition.condition.deparse(session));
    Ok(text.transpose()?.into())
}
