//! Locks: those that a statement takes on tables, and `FOR UPDATE` and its kin. That clause also
//! asks for the right to update, and brings in the UPDATE policies.

use std::borrow::Cow;

use emulator_syntax::ast::{self, Distinct, LockMode, LockStrength, QueryBody};
use emulator_types::{Result, bail};

use crate::bind::Binder;
use crate::bind::scope::{Item, Level};
use crate::catalog::Oid;
use crate::plan::{JoinKind, LockRows, Plan, Recheck, RowMark};

impl Level {
    /// What the clauses that lock the item of FROM with this name come to.
    pub fn lock_on(&self, name: Option<&str>) -> Option<ast::Locking> {
        let clauses = self.locking.iter().filter(|lock| {
            lock.tables.is_empty() || lock.tables.iter().any(|it| Some(&*it.name) == name)
        });
        Some(ast::Locking {
            strength: clauses.clone().map(|lock| lock.strength).max()?,
            wait: clauses.map(|lock| lock.wait).max()?,
            tables: Vec::new(),
        })
    }
}

impl Binder<'_> {
    /// Notes that the statement needs a lock on a relation.
    pub fn lock_relation(&mut self, relation: Oid, mode: LockMode) {
        if !self.program.relations.contains(&(relation, mode)) {
            self.program.relations.push((relation, mode));
        }
    }

    /// Locks the rows of the tables that were marked since there were `first` marks.
    pub fn lock_rows(&mut self, mut input: Plan, first: usize) -> Plan {
        let mut marks = self.row_marks.split_off(first);
        lift_locks(&mut input, &mut marks);
        if marks.is_empty() {
            return input;
        }
        marks.sort_by_key(|mark| mark.row_id);
        let row_ids: Vec<_> = marks.iter().map(|mark| mark.row_id).collect();
        let recheck = Recheck::of(&mut input, &row_ids);
        Plan::LockRows(Box::new(LockRows {
            input,
            marks,
            recheck,
        }))
    }
}

/// Takes over the locks of plain views and subqueries, which Postgres merges into the outer query.
/// Their rows are then locked only if they pass its conditions and its limit.
fn lift_locks(plan: &mut Plan, marks: &mut Vec<RowMark>) {
    match plan {
        Plan::LockRows(lock) if !matches!(lock.input, Plan::Sort { .. }) => {
            marks.append(&mut lock.marks);
            *plan = std::mem::take(&mut lock.input);
        }
        Plan::Filter { .. } | Plan::Project { .. } | Plan::Sort { .. } | Plan::Join(_) => {
            (plan.inputs().into_iter()).for_each(|input| lift_locks(input, marks))
        }
        _ => {}
    }
}

/// The query of a subquery or a view, which passes on a lock to its own tables.
pub fn locked<'q>(query: &'q ast::Query, lock: Option<&ast::Locking>) -> Cow<'q, ast::Query> {
    let mut query = Cow::Borrowed(query);
    if let (Some(lock), QueryBody::Select(_)) = (lock, &query.body) {
        query.to_mut().locking.push(lock.clone());
    }
    query
}

pub fn keywords(strength: LockStrength) -> &'static str {
    match strength {
        LockStrength::KeyShare => "FOR KEY SHARE",
        LockStrength::Share => "FOR SHARE",
        LockStrength::NoKeyUpdate => "FOR NO KEY UPDATE",
        LockStrength::Update => "FOR UPDATE",
    }
}

/// `source` is the plan of FROM and WHERE.
pub fn check_locking(select: &ast::Select, level: &Level, source: &mut Plan) -> Result<()> {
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
        if let Some(kind) = select.from.iter().find_map(|item| unlockable(item, name)) {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "{clause} cannot be applied to a {kind}"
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

/// What the item of that name is, if it has no rows of its own to lock.
fn unlockable(item: &ast::FromItem, name: &str) -> Option<&'static str> {
    let is_named = |alias: &Option<ast::Alias>| alias.as_ref().is_some_and(|it| it.name == name);
    match item {
        ast::FromItem::Function(source) => is_named(&source.alias).then_some("function"),
        ast::FromItem::Join(join) if join.alias.is_some() => {
            is_named(&join.alias).then_some("join")
        }
        ast::FromItem::Join(join) => match &join.condition {
            ast::JoinCondition::Using {
                alias: Some(alias), ..
            } if alias == name => Some("join"),
            _ => unlockable(&join.left, name).or_else(|| unlockable(&join.right, name)),
        },
        _ => None,
    }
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
