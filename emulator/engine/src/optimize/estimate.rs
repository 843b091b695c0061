//! How many rows a plan gives. Where nothing is known, the guesses are those of Postgres.

use std::mem::take;
use std::sync::Arc;

use emulator_types::{Value, Volatility, compare_bytewise};

use super::Planner;
use crate::catalog::Relation;
use crate::plan::{Callee, Comparison, Expr, JoinKind, Op, Plan};
use crate::store::{ColumnStatistics, LARGE};
use crate::transaction::Avoided;

/// Times, as multiples of that for one row of a whole scan.
pub(super) mod cost {
    /// To start on an index.
    pub const SEEK: f64 = 18.0;
    /// For an entry of a B-tree, and for a row in a term's list.
    pub const ENTRY: f64 = 0.9;
    pub const POSTING: f64 = 0.1;
    /// To read a row by its number.
    pub const FETCH: f64 = 7.0;
    /// To put a row in a hash table, and to look for one.
    pub const BUILD: f64 = 1.5;
    pub const PROBE: f64 = 0.6;
    /// To hand on a row of a join.
    pub const PAIR: f64 = 0.3;
    pub const SORT: f64 = 1.0;
    /// The factor for what a setting has turned off.
    pub const AVOIDED: f64 = 1e9;
}

/// The share of rows that a search, a narrow range or a test of an unknown value keeps.
const FEW: f64 = 0.005;
const SOME: f64 = 1.0 / 3.0;
const UNKNOWN_ROWS: f64 = 100.0;
const UNKNOWN_ELEMENTS: f64 = 10.0;

/// Whether the planner may evaluate it: it reads no row and calls only built-ins.
pub(super) fn is_fixed(expr: &Expr) -> bool {
    !expr.any(&mut |part| match &part.op {
        Op::Slot(_) | Op::Subquery(_) | Op::NextValue(_) | Op::Operand(_) => true,
        Op::Call(call) => {
            !matches!(call.callee, Callee::Builtin(it) if it.volatility != Volatility::Volatile)
        }
        _ => false,
    })
}

/// The conditions that these are the AND of.
pub(super) fn conjuncts<'e>(conditions: impl IntoIterator<Item = &'e Expr>) -> Vec<&'e Expr> {
    let parts = |it: &'e Expr| match it.op {
        Op::And => conjuncts(&it.args),
        _ => vec![it],
    };
    conditions.into_iter().flat_map(parts).collect()
}

impl ColumnStatistics {
    fn share_equal(&self, value: Option<&Value>) -> f64 {
        let (steps, usual) = (self.quantiles.len().max(1) as f64, 1.0 / self.distinct);
        let hits = value.map(|value| self.quantiles.iter().filter(|it| *it == value).count());
        (1.0 - self.nulls)
            * match hits {
                None => usual,
                Some(0 | 1) => usual.min(1.0 / steps),
                Some(hits) => hits as f64 / steps,
            }
    }

    /// Of the values that are not null.
    fn share_holding(&self, comparison: Comparison, value: &Value) -> f64 {
        let holds = |it: &&Value| comparison.holds(compare_bytewise(it, value));
        self.quantiles.iter().filter(holds).count() as f64 / self.quantiles.len().max(1) as f64
    }
}

impl Planner<'_> {
    pub(super) fn table_rows(&mut self, table: &Relation) -> f64 {
        self.is_sized = true;
        self.facts.rows(table).max(1) as f64
    }

    /// Whether it is planned by cost. Every table is once an `enable_` setting is off.
    pub(super) fn is_large(&mut self, table: &Relation) -> bool {
        let is_large = self.avoided != Avoided::default() || self.table_rows(table) >= LARGE as f64;
        self.is_costed |= is_large;
        is_large
    }

    pub(super) fn reads_large(&mut self, plan: &mut Plan) -> bool {
        match plan {
            Plan::Scan(scan) => self.is_large(&scan.table),
            Plan::Cte { index, .. } => self.size_of_cte(*index).1,
            _ => plan.inputs().into_iter().any(|it| self.reads_large(it)),
        }
    }

    /// Its rows, and whether it reads a large table. Within itself, a recursive one has no plan.
    fn size_of_cte(&mut self, index: usize) -> (f64, bool) {
        if let Some(size) = self.cte_sizes[index] {
            return size;
        }
        let mut plan = take(&mut self.ctes[index].plan);
        let is_large = self.reads_large(&mut plan);
        let size = (self.rows(&plan), is_large);
        self.ctes[index].plan = plan;
        *self.cte_sizes[index].insert(size)
    }

    /// The table and the position of the column that an expression is.
    pub(super) fn origin(&self, expr: &Expr) -> Option<(Arc<Relation>, usize)> {
        let slot = expr.as_slot()?;
        self.tables.iter().find_map(|(first, table)| {
            let position = slot.checked_sub(*first)?;
            (position < table.columns.len()).then(|| (table.clone(), position))
        })
    }

    fn column(&mut self, expr: &Expr) -> Option<Arc<ColumnStatistics>> {
        let (table, position) = self.origin(expr)?;
        self.is_sized = true;
        self.facts.column(&table, position)
    }

    /// Its value, if that is the same for all parameters.
    pub(super) fn constant(&mut self, expr: &Expr) -> Option<Value> {
        let has_parameter = expr.any(&mut |part| matches!(part.op, Op::Parameter(_)));
        self.present_value(expr).filter(|_| !has_parameter)
    }

    /// Its value for the parameters at hand.
    pub(super) fn present_value(&mut self, expr: &Expr) -> Option<Value> {
        match expr.as_constant() {
            Some(value) => Some(value.clone()),
            None => is_fixed(expr).then(|| self.facts.value(expr))?,
        }
    }

    pub(super) fn distinct(&mut self, expr: &Expr) -> f64 {
        self.column(expr).map_or(1.0 / FEW, |it| it.distinct)
    }

    /// For a comparison of a column with something else: the column, and the test as it sees it.
    fn compared<'e>(
        &mut self,
        condition: &'e Expr,
    ) -> Option<(&'e Expr, Arc<ColumnStatistics>, Comparison, &'e Expr)> {
        let (Op::Compare(comparison), [left, right]) = (&condition.op, &condition.args[..]) else {
            return None;
        };
        match self.column(left) {
            Some(column) => Some((left, column, *comparison, right)),
            None => Some((right, self.column(right)?, comparison.mirrored(), left)),
        }
    }

    /// The share of rows that meet all the conditions.
    pub(super) fn share<'e>(&mut self, conditions: impl IntoIterator<Item = &'e Expr>) -> f64 {
        // For each column with bounds, the share that its lower and its upper one keep, if known.
        let mut ranges: Vec<(&Expr, f64, [_; 2])> = Vec::new();
        let mut share = 1.0;
        for condition in conjuncts(conditions) {
            let compared = self.compared(condition);
            let is_range = |it: &(_, _, Comparison, _)| {
                !matches!(it.2, Comparison::Equal | Comparison::NotEqual)
            };
            let Some((subject, column, comparison, other)) = compared.filter(is_range) else {
                share *= self.share_of_one(condition);
                continue;
            };
            let kept = (self.constant(other)).map(|it| column.share_holding(comparison, &it));
            let at = (ranges.iter().position(|it| it.0 == subject)).unwrap_or_else(|| {
                ranges.push((subject, column.nulls, [None; 2]));
                ranges.len() - 1
            });
            let is_upper = matches!(comparison, Comparison::Less | Comparison::LessOrEqual);
            ranges[at].2[usize::from(is_upper)] = Some(kept);
        }
        for (_, nulls, bounds) in ranges {
            let kept = match bounds {
                [Some(Some(lower)), Some(Some(upper))] => lower + upper - 1.0,
                [Some(_), Some(_)] => FEW,
                [one, None] | [None, one] => one.flatten().unwrap_or(SOME),
            };
            // A range may fall between two quantiles.
            share *= (1.0 - nulls) * kept.max(FEW / 5.0);
        }
        share
    }

    fn share_of_one(&mut self, condition: &Expr) -> f64 {
        let args = &condition.args[..];
        let share = match &condition.op {
            _ if !condition.is_correlated() => 1.0,
            Op::Or => {
                1.0 - args
                    .iter()
                    .map(|it| 1.0 - self.share([it]))
                    .product::<f64>()
            }
            Op::Not => (1.0 - self.share(args)).max(FEW),
            Op::Compare(Comparison::Equal) => self.share_equal(condition),
            Op::Compare(Comparison::NotEqual) => 1.0 - self.share_equal(condition),
            Op::Member { .. } => self.share_among(&args[0], &args[1]),
            Op::IsNull { negated } => {
                let nulls = self
                    .column(&args[0])
                    .map_or(FEW, |it| it.nulls.max(FEW / 5.0));
                if *negated { 1.0 - nulls } else { nulls }
            }
            Op::IsBool {
                value: Some(value),
                negated,
            } if value != negated => self.share(args),
            Op::Slot(slot) if *slot >= self.bound_slots => 0.0,
            Op::Slot(_) => {
                (self.column(condition)).map_or(0.5, |it| it.share_equal(Some(&Value::Bool(true))))
            }
            Op::Call(call) => match call.callee.name() {
                "~~" | "~~*" | "~" | "~*" | "@@" | "@>" | "<@" | "&&" | "?" | "?|" | "?&" => FEW,
                "%" | "<%" | "%>" | "<<%" | "%>>" => FEW,
                _ => SOME,
            },
            Op::Subquery(_) => 0.5,
            _ => SOME,
        };
        share.clamp(0.0, 1.0)
    }

    fn share_equal(&mut self, condition: &Expr) -> f64 {
        let Some((_, column, _, other)) = self.compared(condition) else {
            return FEW;
        };
        match self.column(other) {
            Some(other) => 1.0 / column.distinct.max(other.distinct),
            None => column.share_equal(self.constant(other).as_ref()),
        }
    }

    fn share_among(&mut self, subject: &Expr, list: &Expr) -> f64 {
        let count = match (&list.op, self.constant(list), self.column(subject)) {
            (_, Some(Value::Array(array)), Some(column)) if array.values.len() <= 100 => {
                return array
                    .values
                    .iter()
                    .map(|it| column.share_equal(Some(it)))
                    .sum();
            }
            (_, Some(Value::Array(array)), _) => array.values.len() as f64,
            (Op::Subquery(subquery), ..) => self.rows(&subquery.plan),
            (Op::Array { .. }, ..) => list.args.len() as f64,
            _ => UNKNOWN_ELEMENTS,
        };
        count / self.distinct(subject)
    }

    /// For one run of a plan, whether or not that has been planned.
    pub(super) fn rows(&mut self, plan: &Plan) -> f64 {
        let rows = match plan {
            Plan::Unit => 1.0,
            Plan::Values { rows, .. } => rows.len() as f64,
            Plan::Scan(scan) => self.table_rows(&scan.table),
            Plan::Computed { .. } => UNKNOWN_ROWS,
            Plan::Cte { index, .. } if self.ctes[*index].recursion.is_some() => UNKNOWN_ROWS,
            Plan::Cte { index, .. } => self.size_of_cte(*index).0,
            Plan::Functions { input, .. } => self.rows(input) * UNKNOWN_ROWS,
            Plan::Filter { input, conditions } => self.rows(input) * self.share(conditions),
            Plan::With { input, .. }
            | Plan::Project { input, .. }
            | Plan::Sort { input, .. }
            | Plan::Compare { left: input, .. }
            | Plan::Barrier(input) => self.rows(input),
            Plan::Window(window) => self.rows(&window.input),
            Plan::Modify(modify) => self.rows(&modify.source),
            Plan::LockRows(lock) => self.rows(&lock.input),
            Plan::Append(inputs) => inputs.iter().map(|input| self.rows(input)).sum(),
            Plan::Join(join) => {
                let each = self.rows(&join.right) * self.share(&join.conditions);
                let least = f64::from(join.kind != JoinKind::Inner);
                return self.rows(&join.left) * each.max(least);
            }
            Plan::Hashed(hashed) => {
                let links = hashed.keys.iter().zip(&hashed.probes);
                let values = links.map(|(key, probe)| self.distinct(key).max(self.distinct(probe)));
                let values: f64 = values.product();
                return self.rows(&hashed.input) / values;
            }
            Plan::Aggregate(aggregate) => self.groups(&aggregate.input, &aggregate.keys),
            Plan::Distinct { input, keys } => self.groups(input, keys),
            Plan::Limit(limit) => {
                let count = limit
                    .count
                    .as_ref()
                    .and_then(|it| self.present_value(it)?.as_int());
                (self.rows(&limit.input)).min(count.map_or(f64::MAX, |it| it as f64))
            }
        };
        rows.max(f64::MIN_POSITIVE)
    }

    fn groups(&mut self, input: &Plan, keys: &[crate::plan::Slot]) -> f64 {
        let keys = keys
            .iter()
            .map(|key| Expr::slot(*key, emulator_types::Type::UNKNOWN));
        let values: f64 = keys.map(|key| self.distinct(&key)).product();
        values.min(self.rows(input)).max(1.0)
    }
}
