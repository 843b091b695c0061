//! Puts an embedded resource into its parent's `SELECT`.
//!
//! It is a subquery that refers to the parent's row. Where the parent filters, sorts or groups by
//! it, it is joined laterally. Otherwise it stands in the select list, and is computed only for the
//! rows that are returned.

use emulator_syntax::ast::{
    Expr, ExprKind, FromItem, Join, JoinCondition, JoinKind, Literal, Query,
};

use super::read::{Output, Role, resource};
use super::resource::{Child, Node};
use super::source::Source;
use super::{expression, sql};
use crate::error::{RestError, Result};
use crate::schema::{Link, Relationship};

/// Adds a child to its parent's `from` if it must be joined, and gives the columns that it adds.
pub fn embed<'a>(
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
    let is_apart = role == Role::Result && !grouped && !must_join(parent, child);
    let json = if to_one {
        sql::builtin("to_jsonb", [sql::star(alias)])
    } else if is_apart && parent.is_root {
        sql::builtin("jsonb_agg::json", [sql::star(alias)])
    } else {
        gathered(sql::star(alias))
    };
    if is_apart {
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
    // Upstream fails where two embeds have one key. Joining both gives the same error here.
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
pub fn is_joined(child: &Child) -> Expr {
    let alias = &child.alias;
    expression::is_present(if child.relationship.is_to_one() {
        sql::builtin("to_jsonb", [sql::star(alias)])
    } else {
        sql::column(alias, alias)
    })
}
