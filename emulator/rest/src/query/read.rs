//! The `SELECT` for a tree of resources.
//!
//! An embedded resource is a subquery that refers to its parent's row. Where the parent filters,
//! sorts or groups by it, it is joined laterally. Otherwise it stands in the select list, and is
//! computed only for the rows that are returned.

use emulator_syntax::ast::{
    Expr, ExprKind, FromItem, GroupItem, Join, JoinCondition, JoinKind, Literal, OrderBy,
    QualifiedName, Query, Select, SelectItem,
};

use super::{SOURCE, expression, sql};
use crate::error::{RestError, Result};
use crate::plan::read::{Child, Node};
use crate::request::tree::{Aggregate, Column, Item};
use crate::schema::{KeyJoin, Link, Relationship};

/// A column of a resource's result.
struct Output<'a> {
    /// `None` for `*`.
    name: Option<String>,
    value: Expr,
    /// Still to be applied. A spread resource leaves that to the row that it is spread into.
    aggregate: Option<&'a Aggregate>,
}

/// Where a resource's rows come from.
struct Source {
    from: Vec<FromItem>,
    conditions: Vec<Expr>,
}

/// The rows of the response.
pub fn rows(root: &Node) -> Result<Query> {
    Ok(resource(root, Source::root(root), Role::Result)?.0)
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
    fn root(root: &Node) -> Self {
        let name = match root.relation {
            Some(table) if !root.derived => root.cache.qualified(table.schema, &table.name),
            _ => QualifiedName::bare(SOURCE),
        };
        Self {
            from: vec![sql::table(name, &root.alias)],
            conditions: Vec::new(),
        }
    }

    fn child(parent: &Node, child: &Child) -> Self {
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The top level, or a resource under a key of its own.
    Result,
    /// Its columns join its parent's.
    Spread,
}

/// A resource's query, and its columns as its parent sees them.
fn resource<'a>(
    node: &Node<'a>,
    mut source: Source,
    role: Role,
) -> Result<(Query, Vec<Output<'a>>)> {
    let grouped = is_grouped(node);
    let mut outputs = own_outputs(node, grouped || role == Role::Spread)?;
    for child in &node.children {
        outputs.extend(embed(node, child, grouped, &mut source.from)?);
    }
    let mut select = Select {
        from: source.from,
        ..Select::default()
    };
    for (position, output) in (1..).zip(&outputs) {
        let expr = match output.aggregate {
            Some(aggregate) if role == Role::Result => {
                expression::aggregate(aggregate, output.value.clone())?
            }
            _ => output.value.clone(),
        };
        select.items.push(SelectItem {
            expr,
            alias: output.name.clone(),
        });
        if grouped && role == Role::Result && output.aggregate.is_none() {
            select
                .group_by
                .push(GroupItem::Expr(sql::literal(Literal::Integer(position))));
        }
    }
    let conditions = node
        .conditions
        .iter()
        .map(|condition| node.condition(condition, &is_joined));
    source.conditions.extend(conditions);
    select.filter = sql::all(source.conditions);
    let limit = match node.window {
        Some(window) => window.limit.map(sql::parameter),
        None => node
            .max_rows
            .map(|rows| sql::literal(Literal::Integer(rows))),
    };
    let offset = node
        .window
        .and_then(|window| window.offset)
        .map(sql::parameter);
    Ok((
        Query {
            order_by: order(node),
            limit,
            offset,
            ..select.into()
        },
        outputs,
    ))
}

/// Whether it has aggregates, its own or those of resources spread into it.
fn is_grouped(node: &Node) -> bool {
    node.columns().any(|column| column.aggregate.is_some())
        || node
            .children
            .iter()
            .any(|child| child.embed.spread && is_grouped(&child.node))
}

fn own_outputs<'a>(node: &Node<'a>, name_each: bool) -> Result<Vec<Output<'a>>> {
    let plain = |name, value| Output {
        name,
        value,
        aggregate: None,
    };
    let mut outputs = Vec::new();
    for item in node.items {
        match (item, node.relation) {
            (Item::Star, Some(table)) if name_each => {
                outputs.extend(table.live_columns().map(|(_, column)| {
                    plain(
                        Some(column.name.clone()),
                        sql::column(&node.alias, &column.name),
                    )
                }))
            }
            (Item::Star, _) => outputs.push(plain(None, sql::star(&node.alias))),
            (Item::Column(column), _) => {
                let value = column
                    .field
                    .as_ref()
                    .map_or(sql::literal(Literal::Integer(1)), |field| node.field(field));
                outputs.push(Output {
                    name: Some(output_name(column).into()),
                    value: expression::cast(value, column.cast.as_deref())?,
                    aggregate: column.aggregate.as_ref(),
                });
            }
            (Item::Embed(_), _) => {}
        }
    }
    Ok(outputs)
}

/// The alias, else the aggregate's name, else the last key of the JSON path, else the column's.
fn output_name(column: &Column) -> &str {
    let field = column.field.as_ref().map(|field| {
        field
            .steps
            .iter()
            .rfind(|step| !step.is_index)
            .map_or(field.name.as_str(), |step| &step.key)
    });
    let aggregate = column
        .aggregate
        .as_ref()
        .map(|aggregate| aggregate.function);
    column
        .alias
        .as_deref()
        .or(aggregate)
        .or(field)
        .unwrap_or_default()
}

/// Adds a child to its parent's `from` if it must be joined, and gives the columns that it adds.
fn embed<'a>(
    parent: &Node<'a>,
    child: &Child<'a>,
    grouped: bool,
    from: &mut Vec<FromItem>,
) -> Result<Vec<Output<'a>>> {
    let (alias, to_one) = (&child.alias, child.relationship.is_to_one());
    let role = if child.embed.spread {
        Role::Spread
    } else {
        Role::Result
    };
    let (rows, columns) = resource(&child.node, Source::child(parent, child), role)?;
    let gathered = |value| sql::builtin("jsonb_agg", [value]);
    let or_empty = |list| Expr::from(ExprKind::Coalesce(vec![list, sql::text("[]")]));
    let over_rows = |items, rows| sql::select(items, vec![sql::subquery(rows, alias, false)], None);
    let labelled = |json| {
        let value = if to_one { json } else { or_empty(json) };
        let output = Output {
            name: Some(child.embed.label().into()),
            value,
            aggregate: None,
        };
        if child.is_empty() {
            Vec::new()
        } else {
            vec![output]
        }
    };
    let json = if to_one {
        sql::builtin("to_jsonb", [sql::star(alias)])
    } else {
        gathered(sql::star(alias))
    };
    if role == Role::Result && !grouped && !must_join(parent, child) {
        return Ok(labelled(
            ExprKind::Subquery(over_rows(vec![sql::item(json)], rows).into()).into(),
        ));
    }
    let spread = columns
        .into_iter()
        .filter(|_| role == Role::Spread && !child.embed.items.is_empty());
    let spread: Vec<_> = spread
        .filter_map(|column| Some((column.name?, column.aggregate)))
        .collect();
    let (joined, own) = if to_one {
        (rows, json)
    } else if spread.iter().any(|(_, aggregate)| aggregate.is_some()) {
        return Err(RestError::NotImplemented(
            "Aggregates are not implemented for one-to-many or many-to-many spreads.",
        ));
    } else {
        let list = |name: &String| sql::named(or_empty(gathered(sql::column(alias, name))), name);
        let lists = spread.iter().map(|(name, _)| list(name));
        (
            over_rows(lists.chain([sql::named(json, alias)]).collect(), rows),
            sql::column(alias, alias),
        )
    };
    join(from, child, joined);
    if role == Role::Result {
        return Ok(labelled(own));
    }
    let output = |(name, aggregate): (String, _)| Output {
        value: sql::column(alias, &name),
        name: Some(name),
        aggregate,
    };
    Ok(spread.into_iter().map(output).collect())
}

fn must_join(parent: &Node, child: &Child) -> bool {
    let label = child.embed.label();
    // Joining both makes one key asked for twice the error that it is upstream.
    let is_repeated = parent
        .children
        .iter()
        .filter(|other| other.alias == child.alias)
        .count()
        > 1;
    child.embed.inner
        || is_repeated
        || may_repeat(child)
        || parent
            .order
            .iter()
            .any(|term| term.resource.as_deref() == Some(label))
        || parent
            .filters()
            .iter()
            .any(|(field, _)| field.name == label)
}

/// A view or function may give several rows where one is promised, and each repeats the parent.
fn may_repeat(child: &Child) -> bool {
    let Relationship { target, link, .. } = child.relationship;
    child.relationship.is_to_one()
        && (target.query.is_some()
            || matches!(link, Link::Computed(_))
            || child.node.children.iter().any(may_repeat))
}

fn join(from: &mut Vec<FromItem>, child: &Child, rows: Query) {
    let Some(left) = from.pop() else { return };
    let needs_rows = child.embed.inner && !child.relationship.is_to_one();
    from.push(FromItem::Join(Box::new(Join {
        kind: if child.embed.inner {
            JoinKind::Inner
        } else {
            JoinKind::Left
        },
        left,
        right: sql::subquery(rows, &child.alias, true),
        condition: JoinCondition::On(if needs_rows {
            is_joined(child)
        } else {
            sql::literal(Literal::Bool(true))
        }),
        alias: None,
    })));
}

/// Whether the join found any of a child's rows.
fn is_joined(child: &Child) -> Expr {
    let alias = &child.alias;
    expression::is_present(if child.relationship.is_to_one() {
        sql::builtin("to_jsonb", [sql::star(alias)])
    } else {
        sql::column(alias, alias)
    })
}

fn order(node: &Node) -> Vec<OrderBy> {
    let terms = node.order.iter().map(|term| {
        let expr = match term.resource.as_ref().and_then(|label| node.child(label)) {
            Some(child) => expression::follow(
                sql::column(&child.alias, &term.field.name),
                &term.field,
                false,
            ),
            None => node.field(&term.field),
        };
        OrderBy {
            expr,
            descending: term.descending,
            nulls_first: term.nulls_first,
        }
    });
    terms.collect()
}
