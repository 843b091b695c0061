//! FOR UPDATE and its kin. With one writer there is no row to lock, but the clause still asks for
//! the right to update, brings in the UPDATE policies, and is refused where Postgres refuses it.

use std::borrow::Cow;

use emulator_syntax::ast::{self, Distinct, LockStrength, QueryBody};
use emulator_types::{Result, bail};

use super::scope::{Item, Level};
use crate::plan::{JoinKind, Plan};

impl Level {
    /// The clause that locks the item of FROM with this name.
    pub fn lock_on(&self, name: Option<&str>) -> Option<&ast::Locking> {
        self.locking.iter().find(|lock| {
            lock.tables.is_empty() || lock.tables.iter().any(|it| Some(&*it.name) == name)
        })
    }
}

/// The query of a subquery or a view, which passes on a lock to its own tables.
pub(super) fn locked<'q>(
    query: &'q ast::Query,
    lock: Option<&ast::Locking>,
) -> Cow<'q, ast::Query> {
    let mut query = Cow::Borrowed(query);
    if let (Some(lock), QueryBody::Select(_)) = (lock, &query.body) {
        query.to_mut().locking.push(ast::Locking {
            tables: Vec::new(),
            ..*lock
        });
    }
    query
}

pub(super) fn keywords(strength: LockStrength) -> &'static str {
    match strength {
        LockStrength::KeyShare => "FOR KEY SHARE",
        LockStrength::Share => "FOR SHARE",
        LockStrength::NoKeyUpdate => "FOR NO KEY UPDATE",
        LockStrength::Update => "FOR UPDATE",
    }
}

/// `source` is the plan of FROM and WHERE.
pub(super) fn check_locking(select: &ast::Select, level: &Level, source: &mut Plan) -> Result<()> {
    let Some(first) = level.locking.first() else {
        return Ok(());
    };
    let clause = keywords(first.strength);
    let conflicts = [
        (select.distinct != Distinct::No, "DISTINCT clause"),
        (!select.group_by.is_empty(), "GROUP BY clause"),
        (select.having.is_some(), "HAVING clause"),
        (!level.aggregates.is_empty(), "aggregate functions"),
        (!level.windows.is_empty(), "window functions"),
        (
            !level.set_calls.is_empty(),
            "set-returning functions in the target list",
        ),
    ];
    if let Some((_, what)) = conflicts.iter().find(|(present, _)| *present) {
        bail!(FEATURE_NOT_SUPPORTED, "{clause} is not allowed with {what}");
    }
    for ast::QualifiedName { name, .. } in level.locking.iter().flat_map(|lock| &lock.tables) {
        if !level.items.iter().any(|it| it.name.as_ref() == Some(name)) {
            bail!(
                UNDEFINED_TABLE,
                "relation \"{name}\" in {clause} clause not found in FROM clause"
            );
        }
    }
    let is_locked =
        |item: &&Item| item.relation.is_some() && level.lock_on(item.name.as_deref()).is_some();
    if level
        .items
        .iter()
        .filter(is_locked)
        .any(|item| stays_nullable(item, source))
    {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "{clause} cannot be applied to the nullable side of an outer join"
        );
    }
    Ok(())
}

/// Postgres makes an outer join an inner one if a condition above it rejects its rows of nulls.
/// Any condition there that reads the item is taken to do so.
fn stays_nullable(item: &Item, source: &mut Plan) -> bool {
    let Some(present) = item.present else {
        return false;
    };
    let slots: Vec<_> = item
        .columns
        .iter()
        .filter_map(|it| it.expr.as_slot())
        .collect();
    let mut is_restricted = false;
    source.for_each_node(&mut |node| {
        let is_above = node.written().contains(&present);
        let conditions = match node {
            Plan::Filter { conditions, .. } => &*conditions,
            Plan::Join(join) if join.kind == JoinKind::Inner => &join.conditions,
            _ => return,
        };
        is_restricted |= is_above && conditions.iter().any(|it| it.reads_any(&slots));
    });
    !is_restricted
}
