//! One SELECT: from its FROM clause, through grouping and windows, to its sorted result.

use std::mem::take;

use emulator_syntax::ast::{self, Distinct};
use emulator_types::{Result, Type, bail};

use super::locking::check_locking;
use super::{BoundQuery, Key};
use crate::bind::Binder;
use crate::bind::scope::{Clause, Item, ItemColumn, Level};
use crate::plan::{Direction, Expr, FunctionSource, Plan, Slot, SortKey};

/// The clauses that are evaluated after grouping.
pub struct Projection {
    /// The result's columns, and after them the other sort and DISTINCT ON keys.
    pub columns: Vec<ItemColumn>,
    pub width: usize,
    pub having: Option<Expr>,
    /// Positions in `columns`.
    order: Vec<(usize, Direction)>,
    distinct: Option<Vec<usize>>,
    is_grouped: bool,
}

impl Projection {
    fn place(&mut self, key: Key) -> usize {
        match key {
            Key::Output(at) => at,
            Key::Expr(expr) => {
                self.columns.push(ItemColumn::new(String::new(), expr));
                self.columns.len() - 1
            }
        }
    }
}

/// Gives each row of `plan` once for each result of the set-returning calls.
pub fn with_set_calls(plan: Plan, steps: Vec<Vec<FunctionSource>>) -> Plan {
    let steps = steps.into_iter().filter(|sources| !sources.is_empty());
    steps.fold(plan, |input, sources| Plan::Functions {
        input: Box::new(input),
        sources,
        ordinality: None,
    })
}

impl Binder<'_> {
    /// The result, and the items of FROM if each row of the result comes from one row of theirs.
    pub fn select(
        &mut self,
        select: &ast::Select,
        query: &ast::Query,
    ) -> Result<(BoundQuery, Vec<Item>)> {
        let first = (self.program.slot_count, self.row_marks.len());
        let level = Level {
            locking: query.locking.clone(),
            ..Level::default()
        };
        let ((plan, projection), level) =
            self.in_level(level, |it| it.select_clauses(select, query))?;
        let plan = level.windows.into_iter().fold(plan, |input, window| {
            Plan::Window(Box::new(crate::plan::Window { input, ..window }))
        });
        let is_one_to_one = !projection.is_grouped && projection.distinct.is_none();
        let bound = self.project(plan, level.set_calls, projection, query, first)?;
        Ok((
            bound,
            if is_one_to_one {
                level.items
            } else {
                Vec::new()
            },
        ))
    }

    fn select_clauses(
        &mut self,
        select: &ast::Select,
        query: &ast::Query,
    ) -> Result<(Plan, Projection)> {
        let first = self.program.slot_count;
        let source = self.join_items(Plan::Unit, &select.from)?;
        let source_slots = first..self.program.slot_count;
        for (name, window) in &select.windows {
            if self.level().named_windows.iter().any(|it| it.0 == *name) {
                bail!(WINDOWING_ERROR, "window \"{name}\" is already defined");
            }
            let window = self.complete_window(window)?;
            self.level().named_windows.push((name.clone(), window));
        }
        let columns = self.outputs(&select.items)?;
        let mut plan = source.filter(self.where_clause(select.filter.as_ref())?);
        let having = select.having.as_ref();
        let having = having
            .map(|it| self.in_clause(Clause::Having, |binder| binder.condition("HAVING", it)));
        let mut projection = Projection {
            width: columns.len(),
            columns,
            having: having.transpose()?,
            order: Vec::new(),
            distinct: None,
            is_grouped: false,
        };
        for (key, direction) in self.order_by(&query.order_by, &projection.columns)? {
            let at = projection.place(key);
            projection.order.push((at, direction));
        }
        projection.distinct = self.distinct(&select.distinct, &mut projection)?;
        let group_by = self.group_by(select, &mut projection.columns[..projection.width])?;
        let level = self.level();
        if level.reads_working_table && !level.aggregates.is_empty() {
            bail!(
                INVALID_RECURSION,
                "aggregate functions are not allowed in a recursive query's recursive term"
            );
        }
        projection.is_grouped = !select.group_by.is_empty()
            || projection.having.is_some()
            || !level.aggregates.is_empty();
        check_locking(select, level, &mut plan)?;
        if projection.is_grouped || !level.groupings.is_empty() {
            plan = self.group(plan, group_by, &mut projection, source_slots)?;
        }
        Ok((
            plan.filter(projection.having.take().into_iter().collect()),
            projection,
        ))
    }

    fn distinct(
        &mut self,
        distinct: &Distinct,
        projection: &mut Projection,
    ) -> Result<Option<Vec<usize>>> {
        let keys: Vec<usize> = match distinct {
            Distinct::No => return Ok(None),
            Distinct::Rows if projection.columns.len() > projection.width => bail!(
                INVALID_COLUMN_REFERENCE,
                "for SELECT DISTINCT, ORDER BY expressions must appear in select list"
            ),
            Distinct::Rows => (0..projection.width).collect(),
            Distinct::On(written) => {
                let mut keys = Vec::new();
                for expr in written {
                    let key = self.key("DISTINCT ON", expr, &projection.columns)?;
                    keys.push(projection.place(key));
                }
                sort_by_keys_first(projection, &keys)?;
                keys
            }
        };
        keys.iter()
            .try_for_each(|at| self.require_equality(&projection.columns[*at].expr))?;
        Ok(Some(keys))
    }

    /// Computes the sort keys, sorts and limits, and only then computes the other columns.
    fn project(
        &mut self,
        mut input: Plan,
        mut set_calls: Vec<Vec<FunctionSource>>,
        projection: Projection,
        query: &ast::Query,
        (first, first_mark): (Slot, usize),
    ) -> Result<BoundQuery> {
        let Projection {
            mut columns,
            width,
            order,
            distinct,
            ..
        } = projection;
        let (mut early, mut late, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        for (at, column) in columns.iter_mut().enumerate() {
            let is_key = order.iter().any(|key| key.0 == at)
                || distinct.iter().flatten().any(|key| *key == at);
            if column.expr.ty == Type::UNKNOWN && column.expr.as_slot().is_none() && !is_key {
                slots.push(0);
                continue;
            }
            let expr = self.typed(column.expr.clone())?;
            let (slot, reference) =
                self.in_slot(expr, first, if is_key { &mut early } else { &mut late });
            column.expr = reference;
            slots.push(slot);
        }
        let keys: Vec<SortKey> = order
            .iter()
            .map(|(at, direction)| SortKey {
                slot: slots[*at],
                direction: *direction,
            })
            .collect();
        let key_slots = distinct
            .iter()
            .flatten()
            .map(|at| slots[*at])
            .chain(keys.iter().map(|key| key.slot));
        let mut read: Vec<Slot> = key_slots.collect();
        early
            .iter()
            .for_each(|(_, expr): &(Slot, Expr)| expr.collect_slots(&mut read));
        // Set-returning calls come after ORDER BY, unless a key needs their results.
        let is_read = |call: &FunctionSource| read.contains(&call.slots[0]);
        if query.order_by.is_empty() || set_calls.iter().flatten().any(is_read) {
            input = with_set_calls(input, take(&mut set_calls));
        }
        let mut plan = input.project(early).sort(keys.clone());
        if let Some(distinct) = distinct {
            plan = Plan::Distinct {
                input: Box::new(plan),
                keys: distinct.iter().map(|at| slots[*at]).collect(),
            };
        }
        plan = with_set_calls(plan, set_calls);
        if late
            .iter()
            .any(|(_, expr): &(Slot, Expr)| expr.is_volatile())
        {
            plan = plan.project(take(&mut late));
        }
        if !query.locking.is_empty() {
            plan = self.lock_rows(plan, first_mark);
        }
        columns.truncate(width);
        Ok(BoundQuery {
            plan: self.limit(plan, query, &keys)?.project(late),
            columns,
        })
    }
}

/// DISTINCT ON sorts by its keys, which ORDER BY must therefore lead with.
fn sort_by_keys_first(projection: &mut Projection, keys: &[usize]) -> Result<()> {
    let leading = projection
        .order
        .iter()
        .take_while(|(at, _)| keys.contains(at))
        .count();
    let mut unsorted = keys.to_vec();
    unsorted.retain(|key| !projection.order[..leading].iter().any(|(at, _)| at == key));
    if leading < projection.order.len() && !unsorted.is_empty() {
        bail!(
            INVALID_COLUMN_REFERENCE,
            "SELECT DISTINCT ON expressions must match initial ORDER BY expressions"
        );
    }
    projection
        .order
        .extend(unsorted.into_iter().map(|at| (at, Direction::default())));
    Ok(())
}
