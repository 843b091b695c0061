//! The `SELECT` for a tree of resources.

use emulator_syntax::ast::{Expr, GroupItem, Literal, OrderBy, Query, Select, SelectItem};

use super::embed::{embed, is_joined};
use super::resource::Node;
use super::source::Source;
use super::{expression, sql};
use crate::error::Result;
use crate::request::tree::{Aggregate, Column, Item};

/// A column of a resource's result.
pub struct Output<'a> {
    /// `None` for `*`.
    pub name: Option<String>,
    pub value: Expr,
    /// Still to be applied. A spread resource leaves that to the row that it is spread into.
    pub aggregate: Option<&'a Aggregate>,
}

/// The rows of the response.
pub fn rows(root: &Node) -> Result<Query> {
    Ok(resource(root, Source::root(root), Role::Result)?.0)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The top level, or a resource under a key of its own.
    Result,
    /// Its columns join its parent's.
    Spread,
}

/// A resource's query, and its columns as its parent sees them.
pub fn resource<'a>(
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
