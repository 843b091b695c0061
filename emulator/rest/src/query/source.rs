//! Which rows a resource has: its `FROM`, its join to its parent, and its filters.

use emulator_syntax::ast::{Expr, ExprKind, FromItem, Literal, QualifiedName, Query};

use super::resource::{Child, Node};
use super::{SOURCE, sql};
use crate::schema::{KeyJoin, Link};

/// Where a resource's rows come from.
pub struct Source {
    pub from: Vec<FromItem>,
    pub conditions: Vec<Expr>,
}

/// The number of rows that the filters leave, whatever the window.
pub fn count(root: &Node) -> Query {
    matching(root, Source::root(root), sql::count_rows())
}

/// One row, if the filters leave any.
pub fn any(root: &Node) -> Query {
    let one = || sql::literal(Literal::Integer(1));
    Query {
        limit: Some(one()),
        ..matching(root, Source::root(root), one())
    }
}

impl Source {
    pub fn root(root: &Node) -> Self {
        let name = match root.relation {
            Some(table) if !root.derived => root.cache.qualified(table.schema, &table.name),
            _ => QualifiedName::bare(SOURCE),
        };
        Self {
            from: vec![sql::table(name, &root.alias)],
            conditions: Vec::new(),
        }
    }

    pub fn child(parent: &Node, child: &Child) -> Self {
        let (cache, alias) = (parent.cache, &child.node.alias);
        let target = &child.relationship.target;
        let target = sql::table(cache.qualified(target.schema, &target.name), alias);
        let equalities = |join: &KeyJoin, near: &str, far: &str| -> Vec<_> {
            let equal = |(a, b): &(String, String)| {
                sql::binary(sql::column(far, b), "=", sql::column(near, a))
            };
            join.columns.iter().map(equal).collect()
        };
        match &child.relationship.link {
            Link::Key(_, join) => Self {
                from: vec![target],
                conditions: equalities(join, &parent.alias, alias),
            },
            Link::Junction {
                table,
                source,
                target: far,
            } => {
                let junction = format!("{alias}_junction");
                Self {
                    from: vec![
                        sql::table(cache.qualified(table.schema, &table.name), &junction),
                        target,
                    ],
                    conditions: [
                        equalities(source, &parent.alias, &junction),
                        equalities(far, alias, &junction),
                    ]
                    .concat(),
                }
            }
            Link::Computed(function) => {
                let call = sql::call(
                    cache.qualified(function.schema, &function.name),
                    [parent.typed_row()],
                );
                Self {
                    from: vec![sql::function(call, alias)],
                    conditions: Vec::new(),
                }
            }
        }
    }
}

/// Selects `value` from the rows that pass a resource's filters, and embeds nothing.
fn matching(node: &Node, mut source: Source, value: Expr) -> Query {
    source.conditions.extend(conditions(node));
    sql::select(
        vec![sql::item(value)],
        source.from,
        sql::all(source.conditions),
    )
}

/// A resource's filters, with `EXISTS` for what they and `!inner` ask of embedded resources.
pub fn conditions(node: &Node) -> Vec<Expr> {
    let exists = |child: &Child| -> Expr {
        let rows = matching(
            &child.node,
            Source::child(node, child),
            sql::literal(Literal::Integer(1)),
        );
        ExprKind::Exists(rows.into()).into()
    };
    let required = node
        .children
        .iter()
        .filter(|child| child.embed.inner)
        .map(exists);
    node.conditions
        .iter()
        .map(|condition| node.condition(condition, &exists))
        .chain(required)
        .collect()
}
