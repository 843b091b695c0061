//! Whole queries: VALUES, set operations, ORDER BY and LIMIT.

pub(super) mod cte;
pub(super) mod filter;
pub(super) mod from;
pub(super) mod grouping;
pub(super) mod locking;
pub(super) mod output;
pub(super) mod recursion;
pub(super) mod relation;
pub(super) mod sample;
pub(super) mod select;

use emulator_syntax::ast::{self, ExprKind, Literal, QueryBody, SetOperator};
use emulator_types::{Result, Type, bail, error};

use super::Binder;
use super::scope::{Clause, Item, ItemColumn};
use crate::plan::{Direction, Expr, Limit, Op, Plan, Slot, SortKey};

/// A query's rows. Each column reads a slot of the plan, or is a literal that has no type yet.
pub(super) struct BoundQuery {
    pub plan: Plan,
    pub columns: Vec<ItemColumn>,
}

/// Two queries that write the same slots.
pub(super) struct Aligned {
    pub left: Plan,
    pub right: Plan,
    pub slots: Vec<Slot>,
    pub columns: Vec<ItemColumn>,
}

/// What an entry of ORDER BY, GROUP BY or DISTINCT ON stands for.
pub(super) enum Key {
    /// The result column at this position.
    Output(usize),
    Expr(Expr),
}

impl Binder<'_> {
    pub(super) fn query(&mut self, query: &ast::Query) -> Result<BoundQuery> {
        self.nested(|binder| {
            binder.with_ctes(query.with.as_ref(), |binder| {
                let body = match &query.body {
                    QueryBody::Select(select) => return Ok(binder.select(select, query)?.0),
                    QueryBody::Values(rows) => binder.values(rows)?,
                    QueryBody::SetOperation {
                        operator,
                        all,
                        left,
                        right,
                    } => {
                        let (left, right) = (binder.query(left)?, binder.query(right)?);
                        binder.set_operation(*operator, *all, left, right)?
                    }
                };
                binder.order_and_limit(body, query)
            })
        })
    }

    /// As [`Self::query`], with every column in a slot, and untyped literals as text.
    pub(super) fn typed_query(&mut self, query: &ast::Query) -> Result<BoundQuery> {
        let bound = self.query(query)?;
        self.type_columns(bound)
    }

    pub(super) fn type_columns(
        &mut self,
        BoundQuery { plan, mut columns }: BoundQuery,
    ) -> Result<BoundQuery> {
        let mut outputs = Vec::new();
        for column in columns
            .iter_mut()
            .filter(|column| column.expr.as_slot().is_none())
        {
            let typed = self.typed(column.expr.clone())?;
            column.expr = self.in_slot(typed, Slot::MAX, &mut outputs).1;
        }
        Ok(BoundQuery {
            plan: plan.project(outputs),
            columns,
        })
    }

    fn values(&mut self, rows: &[Vec<ast::Expr>]) -> Result<BoundQuery> {
        let bind = |it: &mut Self| {
            rows.iter()
                .map(|row| it.expanded(row))
                .collect::<Result<Vec<_>>>()
        };
        let bound = self.over(Vec::new(), Clause::Plain("VALUES"), bind)?;
        let width = equal_width(&bound)?;
        let mut sources: Vec<_> = bound.into_iter().map(Vec::into_iter).collect();
        let mut rows = vec![Vec::with_capacity(width); sources.len()];
        let slots = self.new_slots(width);
        let mut columns = Vec::new();
        for (number, slot) in (1..).zip(&slots) {
            let (cells, model) = self.unify(
                "VALUES",
                sources.iter_mut().filter_map(Iterator::next).collect(),
            )?;
            rows.iter_mut()
                .zip(cells)
                .for_each(|(row, cell)| row.push(cell));
            columns.push(ItemColumn::new(
                format!("column{number}"),
                model.like(Op::Slot(*slot), Vec::new()),
            ));
        }
        Ok(BoundQuery {
            plan: Plan::Values { rows, slots },
            columns,
        })
    }

    pub(super) fn align(
        &mut self,
        construct: &str,
        left: BoundQuery,
        right: BoundQuery,
    ) -> Result<Aligned> {
        if left.columns.len() != right.columns.len() {
            bail!(
                SYNTAX_ERROR,
                "each {construct} query must have the same number of columns"
            );
        }
        let slots = self.new_slots(left.columns.len());
        let (mut left_outputs, mut right_outputs, mut columns) =
            (Vec::new(), Vec::new(), Vec::new());
        for ((first, second), slot) in left.columns.into_iter().zip(right.columns).zip(&slots) {
            let (mut sides, model) = self.unify(construct, vec![first.expr, second.expr])?;
            self.note_collation(*slot, &model);

            left_outputs.push((*slot, sides.remove(0)));
            right_outputs.push((*slot, sides.remove(0)));
            columns.push(ItemColumn::new(
                first.name,
                model.like(Op::Slot(*slot), Vec::new()),
            ));
        }
        let (left, right) = (
            left.plan.project(left_outputs),
            right.plan.project(right_outputs),
        );
        Ok(Aligned {
            left,
            right,
            slots,
            columns,
        })
    }

    pub(super) fn set_operation(
        &mut self,
        operator: SetOperator,
        all: bool,
        left: BoundQuery,
        right: BoundQuery,
    ) -> Result<BoundQuery> {
        let construct = match operator {
            SetOperator::Union => "UNION",
            SetOperator::Intersect => "INTERSECT",
            SetOperator::Except => "EXCEPT",
        };
        let Aligned {
            left,
            right,
            slots,
            mut columns,
        } = self.align(construct, left, right)?;
        if !all || operator != SetOperator::Union {
            columns
                .iter()
                .try_for_each(|column| self.require_equality(&column.expr))?;
        }
        for column in &mut columns {
            column.expr.collation = column.expr.collation.passed_on();
        }
        let plan = match operator {
            SetOperator::Union if all => Plan::Append(vec![left, right]),
            SetOperator::Union => Plan::Distinct {
                input: Box::new(Plan::Append(vec![left, right])),
                keys: slots,
            },
            _ => {
                let intersect = operator == SetOperator::Intersect;
                Plan::Compare {
                    left: Box::new(left),
                    right: Box::new(right),
                    slots,
                    intersect,
                    all,
                }
            }
        };
        Ok(BoundQuery { plan, columns })
    }

    /// ORDER BY and LIMIT over VALUES or a set operation, which see the result's columns alone.
    fn order_and_limit(&mut self, body: BoundQuery, query: &ast::Query) -> Result<BoundQuery> {
        let BoundQuery { plan, columns } = body;
        if !query.locking.is_empty() {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "FOR UPDATE is not allowed with UNION/INTERSECT/EXCEPT"
            );
        }
        let items = vec![Item::new(None, columns.clone())];
        let order = self.over(items, Clause::Plain("ORDER BY"), |it| {
            it.order_by(&query.order_by, &columns)
        })?;
        let (mut keys, mut outputs) = (Vec::new(), Vec::new());
        for (key, direction) in order {
            let expr = match key {
                Key::Output(at) => columns[at].expr.clone(),
                Key::Expr(expr) if matches!(query.body, QueryBody::Values(_)) => expr,
                Key::Expr(expr) => {
                    let error = error!(
                        FEATURE_NOT_SUPPORTED,
                        "invalid UNION/INTERSECT/EXCEPT ORDER BY clause"
                    );
                    let detail =
                        "Only result column names can be used, not expressions or functions.";
                    return Err(error.with_detail(detail).at(expr.position));
                }
            };
            keys.push(SortKey {
                slot: self.in_slot(expr, 0, &mut outputs).0,
                direction,
            });
        }
        let plan = self.limit(plan.project(outputs).sort(keys.clone()), query, &keys)?;
        Ok(BoundQuery { plan, columns })
    }

    pub(super) fn order_by(
        &mut self,
        order: &[ast::OrderBy],
        columns: &[ItemColumn],
    ) -> Result<Vec<(Key, Direction)>> {
        let mut keys = Vec::new();
        for written in order {
            let key = self.key("ORDER BY", &written.expr, columns)?;
            let direction = self.direction(
                written,
                match &key {
                    Key::Output(at) => &columns[*at].expr,
                    Key::Expr(expr) => expr,
                },
            )?;
            keys.push((key, direction));
        }
        Ok(keys)
    }

    /// A result column's name or number, or else an expression.
    pub(super) fn key(
        &mut self,
        clause: &str,
        written: &ast::Expr,
        columns: &[ItemColumn],
    ) -> Result<Key> {
        let refuse = |error: emulator_types::Error| Err(error.at(written.position));
        match &written.kind {
            ExprKind::Column(parts) if parts.len() == 1 => {
                let name = &parts[0];
                let mut named = (0..columns.len()).filter(|at| columns[*at].name == *name);
                if let Some(first) = named.next() {
                    if named.any(|at| columns[at].expr != columns[first].expr) {
                        return refuse(error!(
                            AMBIGUOUS_COLUMN,
                            "{clause} \"{name}\" is ambiguous"
                        ));
                    }
                    return Ok(Key::Output(first));
                }
            }
            ExprKind::Literal(Literal::Integer(number)) => {
                return match usize::try_from(*number) {
                    Ok(number) if (1..=columns.len()).contains(&number) => {
                        Ok(Key::Output(number - 1))
                    }
                    _ => refuse(error!(
                        INVALID_COLUMN_REFERENCE,
                        "{clause} position {number} is not in select list"
                    )),
                };
            }
            ExprKind::Literal(_) => {
                return refuse(error!(SYNTAX_ERROR, "non-integer constant in {clause}"));
            }
            _ => {}
        }
        let expr = self.expr(written).and_then(|it| self.typed(it))?;
        let same = columns.iter().position(|it| it.expr == expr);
        Ok(same.map_or(Key::Expr(expr), Key::Output))
    }

    pub(super) fn limit(
        &mut self,
        input: Plan,
        query: &ast::Query,
        keys: &[SortKey],
    ) -> Result<Plan> {
        if query.with_ties
            && query
                .limit
                .as_ref()
                .is_some_and(|it| it.kind == ExprKind::Literal(Literal::Null))
        {
            bail!(
                INVALID_ROW_COUNT_IN_LIMIT_CLAUSE,
                "row count cannot be null in FETCH FIRST ... WITH TIES clause"
            );
        }
        let mut bind = |clause, expr: &Option<ast::Expr>| {
            let Some(expr) = expr else { return Ok(None) };
            let bound = self.over(Vec::new(), Clause::Plain(clause), |it| it.expr(expr))?;
            self.argument_of(clause, bound, Type::INT8).map(Some)
        };
        let (count, offset) = (bind("LIMIT", &query.limit)?, bind("OFFSET", &query.offset)?);
        if count.is_none() && offset.is_none() {
            return Ok(input);
        }
        let ties = keys
            .iter()
            .filter(|_| query.with_ties)
            .map(|key| key.slot)
            .collect();
        Ok(Plan::Limit(Box::new(Limit {
            input,
            count,
            offset,
            gives_skipped: false,
            ties,
        })))
    }
}

pub(super) fn equal_width<T>(rows: &[Vec<T>]) -> Result<usize> {
    let width = rows.first().map_or(0, Vec::len);
    if rows.iter().any(|row| row.len() != width) {
        bail!(SYNTAX_ERROR, "VALUES lists must all be the same length");
    }
    Ok(width)
}
