//! GROUP BY, and the rule that what follows it may read only grouped values.

use std::mem::take;
use std::ops::Range;

use emulator_syntax::ast::{self, ExprKind, GroupItem};
use emulator_types::{Error, Result, bail, error};

use super::Key;
use super::select::{Projection, with_set_calls};
use crate::bind::Binder;
use crate::bind::scope::{Clause, Item, ItemColumn, Level};
use crate::catalog::Use;
use crate::plan::{Aggregate, Expr, Op, Plan, Slot};

/// As Postgres's own limit.
const MAX_SETS: usize = 4096;

/// Positions in a list of keys.
type Set = Vec<usize>;

pub struct GroupBy {
    keys: Vec<Expr>,
    sets: Vec<Set>,
}

/// What may be read once rows are grouped.
struct Grouped<'a> {
    keys: Vec<(Slot, Expr)>,
    /// The slots of FROM.
    source: Range<Slot>,
    /// Those of them that a grouped primary key determines.
    determined: Vec<Slot>,
    dependents: Vec<Slot>,
    items: &'a [Item],
}

/// Each expression in an item of GROUP BY.
fn written_keys(item: &GroupItem) -> Vec<&ast::Expr> {
    fn fields(unit: &ast::Expr) -> Vec<&ast::Expr> {
        match &unit.kind {
            ExprKind::Row(inner) => inner.iter().flat_map(fields).collect(),
            _ => vec![unit],
        }
    }
    match item {
        GroupItem::Expr(unit) => fields(unit),
        GroupItem::Empty => Vec::new(),
        GroupItem::Rollup(units) | GroupItem::Cube(units) => {
            units.iter().flat_map(fields).collect()
        }
        GroupItem::Sets(items) => items.iter().flat_map(written_keys).collect(),
    }
}

impl Binder<'_> {
    pub fn group_by(
        &mut self,
        select: &ast::Select,
        columns: &mut [ItemColumn],
    ) -> Result<GroupBy> {
        let mut keys = Vec::new();
        let mut sets = vec![Set::new()];
        for item in &select.group_by {
            let choices = self.in_clause(Clause::GroupBy, |it| {
                it.group_item(item, columns, &mut keys)
            })?;
            if sets.len() * choices.len() > MAX_SETS {
                bail!(
                    STATEMENT_TOO_COMPLEX,
                    "too many grouping sets present (maximum {MAX_SETS})"
                );
            }
            sets = sets
                .iter()
                .flat_map(|set| choices.iter().map(|more| [&set[..], more].concat()))
                .collect();
        }
        let mut kept: Vec<Set> = Vec::new();
        for mut set in sets {
            set.sort_unstable();
            set.dedup();
            if !(select.group_distinct && kept.contains(&set)) {
                kept.push(set);
            }
        }
        let is_repeated = |key: &Expr| columns.iter().filter(|it| it.expr == *key).count() > 1;
        if kept.len() > 1 && keys.iter().any(is_repeated) {
            self.in_clause(Clause::GroupBy, |it| {
                it.require_one_name_each(&select.group_by, columns)
            })?;
        }
        Ok(GroupBy { keys, sets: kept })
    }

    /// Postgres takes two outputs of one expression for two keys, and here they would be one.
    fn require_one_name_each(&mut self, items: &[GroupItem], columns: &[ItemColumn]) -> Result<()> {
        let mut named: Vec<usize> = Vec::new();
        for written in items.iter().flat_map(written_keys) {
            if let Key::Output(at) = self.group_key(written, columns)? {
                if (named.iter()).any(|it| *it != at && columns[*it].expr == columns[at].expr) {
                    return Err(Error::unsupported(
                        "grouping sets over two outputs of one expression",
                    ));
                }
                named.push(at);
            }
        }
        Ok(())
    }

    /// A column of FROM hides an output of its name.
    fn group_key(&mut self, written: &ast::Expr, columns: &[ItemColumn]) -> Result<Key> {
        let is_input = |level: &Level, name: &String| {
            let mut columns = level
                .items
                .iter()
                .filter(|it| it.unqualified)
                .flat_map(Item::visible);
            columns.any(|column| column.name == *name)
        };
        match &written.kind {
            ExprKind::Column(parts) if parts.len() == 1 && is_input(self.level(), &parts[0]) => {
                Ok(Key::Expr(self.expr(written)?))
            }
            _ => self.key("GROUP BY", written, columns),
        }
    }

    fn group_item(
        &mut self,
        item: &GroupItem,
        columns: &mut [ItemColumn],
        keys: &mut Vec<Expr>,
    ) -> Result<Vec<Set>> {
        let mut units = |exprs: &[ast::Expr]| -> Result<Vec<Set>> {
            exprs
                .iter()
                .map(|expr| self.group_unit(expr, columns, keys))
                .collect()
        };
        Ok(match item {
            GroupItem::Expr(expr) => units(std::slice::from_ref(expr))?,
            GroupItem::Empty => vec![Set::new()],
            GroupItem::Rollup(exprs) => {
                let units = units(exprs)?;
                (0..=units.len())
                    .rev()
                    .map(|length| units[..length].concat())
                    .collect()
            }
            GroupItem::Cube(exprs) if exprs.len() > 12 => {
                bail!(TOO_MANY_COLUMNS, "CUBE is limited to 12 elements")
            }
            GroupItem::Cube(exprs) => {
                let units = units(exprs)?;
                let subset = |mask: usize| {
                    let chosen = units
                        .iter()
                        .enumerate()
                        .filter(|(at, _)| mask >> at & 1 == 1);
                    chosen.flat_map(|(_, unit)| unit.clone()).collect()
                };
                (0..1 << units.len()).rev().map(subset).collect()
            }
            GroupItem::Sets(items) => {
                let each = items
                    .iter()
                    .map(|item| self.group_item(item, columns, keys));
                each.collect::<Result<Vec<_>>>()?.concat()
            }
        })
    }

    /// One key, or the several of `(a, b)`.
    pub fn group_unit(
        &mut self,
        written: &ast::Expr,
        columns: &mut [ItemColumn],
        keys: &mut Vec<Expr>,
    ) -> Result<Set> {
        if let ExprKind::Row(fields) = &written.kind {
            let each = fields
                .iter()
                .map(|field| self.group_unit(field, columns, keys));
            return Ok(each.collect::<Result<Vec<_>>>()?.concat());
        }
        let expr = match self.group_key(written, columns)? {
            Key::Expr(expr) => expr,
            Key::Output(at) => {
                columns[at].expr = self.typed(columns[at].expr.clone())?;
                columns[at].expr.clone()
            }
        };
        let level = self.level();
        if expr.reads(&mut |slot| level.aggregates.iter().any(|it| it.0 == slot)) {
            bail!(
                GROUPING_ERROR,
                "aggregate functions are not allowed in GROUP BY"
            );
        }
        if expr.reads(&mut |slot| {
            level
                .windows
                .iter()
                .flat_map(|it| &it.calls)
                .any(|it| it.0 == slot)
        }) {
            bail!(
                WINDOWING_ERROR,
                "window functions are not allowed in GROUP BY"
            );
        }
        self.require_equality(&expr)?;
        let known = keys.iter().position(|known| *known == expr);
        Ok(vec![known.unwrap_or_else(|| {
            keys.push(expr);
            keys.len() - 1
        })])
    }

    /// Puts the grouping on `input`, and makes every later clause read its results.
    pub fn group(
        &mut self,
        input: Plan,
        by: GroupBy,
        projection: &mut Projection,
        source: Range<Slot>,
    ) -> Result<Plan> {
        // Two arguments, or one and a literal, may look alike, and only one of them be a key that
        // a set leaves null. Such a body is not inlined.
        self.program.reusable &= self.arguments.is_empty() || by.sets.len() == 1;
        let input = with_set_calls(input, take_set_calls(self.level(), &by.keys));
        let mut outputs = Vec::new();
        let keys = by
            .keys
            .into_iter()
            .map(|key| (self.in_slot(key.clone(), source.start, &mut outputs).0, key));
        let keys: Vec<(Slot, Expr)> = keys.collect();
        let always = (0..keys.len()).filter(|at| by.sets.iter().all(|set| set.contains(at)));
        let always: Vec<Slot> = always.map(|at| keys[at].0).collect();
        let level = self.level();
        let determined = level
            .items
            .iter()
            .flat_map(|item| determined_by(item, &always))
            .collect();
        let mut groupings = Vec::new();
        for (slot, args) in take(&mut level.groupings) {
            let positions = args
                .iter()
                .map(|arg| keys.iter().position(|key| key.1 == *arg));
            let Some(positions) = positions.collect() else {
                bail!(
                    GROUPING_ERROR,
                    "arguments to GROUPING must be grouping expressions of the associated query level"
                );
            };
            groupings.push((slot, positions));
        }
        let mut grouped = Grouped {
            keys,
            source,
            determined,
            dependents: Vec::new(),
            items: &level.items,
        };
        let mut result = Ok(());
        let mut visit =
            |expr: &mut Expr| result = result.clone().and_then(|()| grouped.rewrite(expr));
        projection
            .columns
            .iter_mut()
            .map(|it| &mut it.expr)
            .chain(&mut projection.having)
            .for_each(&mut visit);
        level
            .windows
            .iter_mut()
            .for_each(|window| window.for_each_expr(&mut visit));
        level
            .set_calls
            .iter_mut()
            .flatten()
            .for_each(|call| visit(&mut call.expr));
        for (_, call) in &mut level.aggregates {
            call.args[..call.direct].iter_mut().for_each(&mut visit);
        }
        result?;
        let is_read = |item: &&Item| {
            (determined_by(item, &always).iter()).any(|it| grouped.dependents.contains(it))
        };
        let tables = level
            .items
            .iter()
            .filter(is_read)
            .flat_map(|it| &it.relation);
        let primary_keys: Vec<_> = tables
            .filter_map(|it| Some(it.primary_key()?.oid))
            .collect();
        let aggregate = Aggregate {
            input: input.project(outputs),
            keys: grouped.keys.iter().map(|key| key.0).collect(),
            sets: by.sets,
            calls: take(&mut level.aggregates),
            groupings,
            dependents: grouped.dependents,
            presorted: None,
        };
        for key in primary_keys {
            self.note_use(Use::Constraint(key));
        }
        Ok(Plan::Aggregate(Box::new(aggregate)))
    }
}

/// Takes out the set-returning calls that the keys read, since those run before the grouping.
fn take_set_calls(level: &mut Level, keys: &[Expr]) -> Vec<Vec<crate::plan::FunctionSource>> {
    let mut read = Vec::new();
    keys.iter().for_each(|key| key.collect_slots(&mut read));
    let mut taken = Vec::new();
    for step in level.set_calls.iter_mut().rev() {
        let calls: Vec<_> = step
            .extract_if(.., |call| read.contains(&call.slots[0]))
            .collect();
        calls
            .iter()
            .for_each(|call| call.expr.collect_slots(&mut read));
        taken.insert(0, calls);
    }
    taken
}

/// The slots of a table whose whole primary key is among the keys.
fn determined_by(item: &Item, keys: &[Slot]) -> Vec<Slot> {
    let is_grouped = |position: &usize| {
        let at_position =
            |it: &&ItemColumn| it.origin.is_some_and(|origin| origin.position == *position);
        item.columns
            .iter()
            .find(at_position)
            .and_then(|it| it.expr.as_slot())
            .is_some_and(|it| keys.contains(&it))
    };
    let primary_key = item.relation.as_ref().and_then(|table| table.primary_key());
    if !primary_key.is_some_and(|key| key.columns.iter().all(is_grouped)) {
        return Vec::new();
    }
    item.columns
        .iter()
        .filter_map(|column| column.expr.as_slot())
        .chain(item.present)
        .collect()
}

impl Grouped<'_> {
    fn rewrite(&mut self, expr: &mut Expr) -> Result<()> {
        if let Some((slot, _)) = self.keys.iter().find(|(_, key)| key == expr) {
            (expr.op, expr.args) = (Op::Slot(*slot), Vec::new());
            return Ok(());
        }
        let read = match &expr.op {
            Op::Slot(slot) => std::slice::from_ref(slot),
            Op::Subquery(subquery) => &subquery.free,
            _ => &[],
        };
        for slot in read {
            if self.determined.contains(slot) {
                self.dependents.push(*slot);
            } else if self.source.contains(slot) && !self.keys.iter().any(|key| key.0 == *slot) {
                return Err(self.ungrouped(*slot, expr));
            }
        }
        expr.args.iter_mut().try_for_each(|arg| self.rewrite(arg))
    }

    fn ungrouped(&self, slot: Slot, expr: &Expr) -> Error {
        let named = self.items.iter().find_map(|item| {
            let column = item
                .columns
                .iter()
                .find(|it| it.expr.as_slot() == Some(slot))?;
            Some(format!("{}.{}", item.name.as_ref()?, column.name))
        });
        let name = named.unwrap_or_else(|| "*".to_owned());
        let error = match expr.op {
            Op::Subquery(_) => error!(
                GROUPING_ERROR,
                "subquery uses ungrouped column \"{name}\" from outer query"
            ),
            _ => error!(
                GROUPING_ERROR,
                "column \"{name}\" must appear in the GROUP BY clause or be used in an aggregate function"
            ),
        };
        error.at(expr.position)
    }
}
