//! FROM: subqueries, functions and joins. Each adds its items to the innermost query.

use std::sync::Arc;

use emulator_syntax::ast::{self, FromItem, JoinCondition};
use emulator_types::{Error, RecordShape, Result, Type, bail, error};

use super::locking::locked;
use super::output::column_name;
use crate::bind::Binder;
use crate::bind::expression::call::output_columns;
use crate::bind::scope::{Clause, Item, ItemColumn};
use crate::plan::{Comparison, Expr, FunctionSource, JoinKind, Op, Plan};

impl Binder<'_> {
    /// Joins each item to `plan`.
    pub fn join_items(&mut self, mut plan: Plan, items: &[FromItem]) -> Result<Plan> {
        for item in items {
            plan = plan.join(JoinKind::Inner, self.source_item(item)?, Vec::new());
        }
        Ok(plan)
    }

    pub fn source_item(&mut self, item: &FromItem) -> Result<Plan> {
        let (plan, item) = match item {
            FromItem::Join(join) => return self.nested(|binder| binder.join(join)),
            FromItem::Table(table) => self.table(table)?,
            FromItem::Sample(sample) => self.table_sample(sample)?,
            FromItem::Function(source) => self.function_source(source)?,
            FromItem::Subquery {
                query,
                lateral,
                alias,
            } => {
                let visible = if *lateral {
                    self.level().items.len()
                } else {
                    0
                };
                let name = alias.as_ref().map(|alias| &*alias.name);
                let query = locked(query, self.level().lock_on(name).as_ref());
                let bound = self.hiding(visible.., |binder| {
                    binder.in_clause(
                        Clause::Plain("FROM clause of their own query level"),
                        |it| it.typed_query(&query),
                    )
                })?;
                (
                    bound.plan,
                    Item::new(None, bound.columns).aliased(alias.as_ref())?,
                )
            }
            FromItem::Unsupported { feature, position } => {
                return Err(Error::unsupported(feature).at(*position));
            }
        };
        self.add_item(item)?;
        Ok(plan)
    }

    pub fn add_item(&mut self, item: Item) -> Result<()> {
        let unaliased = |it: &Item| {
            it.relation
                .as_ref()
                .filter(|_| it.replaces.is_none())
                .map(|it| it.oid)
        };
        let clashes = |known: &Item| {
            let are_different_tables = unaliased(known)
                .zip(unaliased(&item))
                .is_some_and(|(a, b)| a != b);
            known.name == item.name && !are_different_tables
        };
        let items = &mut self.level().items;
        if let Some(name) = item.name.as_ref().filter(|_| items.iter().any(clashes)) {
            bail!(
                DUPLICATE_ALIAS,
                "table name \"{name}\" specified more than once"
            );
        }
        items.push(item);
        Ok(())
    }

    /// Binds with some of the items so far out of sight.
    fn hiding<T>(
        &mut self,
        range: impl std::ops::RangeBounds<usize>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let start = match range.start_bound() {
            std::ops::Bound::Included(start) => *start,
            _ => 0,
        };
        let level = self.level();
        let already = level.hidden.len();
        level.hidden.extend(level.items.drain(range));
        let result = work(self);
        let level = self.level();
        level
            .items
            .splice(start..start, level.hidden.drain(already..));
        result
    }

    fn function_source(&mut self, source: &ast::FunctionSource) -> Result<(Plan, Item)> {
        let mut sources: Vec<FunctionSource> = Vec::new();
        let (mut columns, mut row_type) = (Vec::new(), Type::RECORD);
        let alias = source
            .alias
            .as_ref()
            .filter(|_| source.functions.len() == 1)
            .map(|it| &*it.name);
        let outer_calls = std::mem::take(&mut self.level().set_calls);
        for function in &source.functions {
            let expr = self.source_call(function)?;
            let shape = self.shape(&expr);
            let slots = self.new_slots(shape.as_ref().map_or(1, |shape| shape.names.len()));
            let mut own = match &shape {
                Some(_) => match self.catalog.type_relation(expr.ty) {
                    // The columns are tied to the relation behind the type, so that a view still
                    // finds them after that relation is altered.
                    Some(relation) => {
                        self.relation_item(relation, &vec![0; relation.columns.len()], None)
                            .columns
                    }
                    None => self.all_fields(expr.like(Op::Operand(0), Vec::new()))?,
                },
                None => {
                    let name = output_name(&expr)
                        .or(alias)
                        .unwrap_or(column_name(&function.call));
                    vec![ItemColumn::new(name, expr.clone())]
                }
            };
            for (column, slot) in own.iter_mut().zip(&slots) {
                column.expr = column.expr.like(Op::Slot(*slot), Vec::new());
            }
            columns.append(&mut own);
            row_type = expr.ty;
            sources.push(FunctionSource {
                expr,
                slots,
                expand: shape.is_some(),
                is_kept: false,
            });
        }
        if sources.iter().any(|it| it.expr.is_correlated()) {
            for it in &mut sources {
                it.is_kept = it.expr.is_volatile() && !it.expr.has_subquery();
            }
        }
        let inner_calls = std::mem::replace(&mut self.level().set_calls, outer_calls);
        if inner_calls.iter().any(|step| !step.is_empty()) {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "set-returning functions must appear at top level of FROM"
            );
        }
        let ordinality = source.ordinality.then(|| self.new_slot());
        columns.extend(
            ordinality.map(|slot| ItemColumn::new("ordinality", Expr::slot(slot, Type::INT8))),
        );
        let name = source
            .functions
            .first()
            .map(|first| column_name(&first.call).to_owned());
        let mut item = Item::new(name, columns).aliased(source.alias.as_ref())?;
        if let ([only], None) = (&sources[..], ordinality) {
            (item.row_type, item.is_scalar) = (row_type, !only.expand);
        }
        let input = Box::new(Plan::Unit);
        Ok((
            Plan::Functions {
                input,
                sources,
                ordinality,
            },
            item,
        ))
    }

    /// The call of a function in FROM, typed by its column definition list.
    fn source_call(&mut self, function: &ast::SourceFunction) -> Result<Expr> {
        let bound = self.in_clause(Clause::Source("functions in FROM"), |it| {
            it.expr(&function.call)
        })?;
        // A set-returning call has been moved out, as in a select list. Here it stays.
        let is_moved = |call: &mut FunctionSource| bound.as_slot() == Some(call.slots[0]);
        let moved = self
            .level()
            .set_calls
            .iter_mut()
            .find_map(|step| step.extract_if(.., is_moved).next());
        let mut expr = self.typed(moved.map_or(bound, |call| call.expr))?;
        let refusal = match (expr.ty, &expr.shape, function.columns.is_empty()) {
            (Type::RECORD, None, true) => {
                "a column definition list is required for functions returning \"record\""
            }
            (_, _, true) => return Ok(expr),
            (Type::RECORD, Some(_), _) if output_name(&expr).is_some() => {
                "a column definition list is redundant for a function with OUT parameters"
            }
            (Type::RECORD, ..) => "",
            (ty, ..) if self.catalog.is_row_type(ty) => {
                "a column definition list is redundant for a function returning a named composite type"
            }
            _ => "a column definition list is only allowed for functions returning \"record\"",
        };
        if !refusal.is_empty() {
            return Err(error!(SYNTAX_ERROR, "{refusal}").at(function.call.position));
        }
        let types = function
            .columns
            .iter()
            .map(|column| self.resolve_type(&column.ty));
        let (types, typmods) = types.collect::<Result<_>>()?;
        let names = function
            .columns
            .iter()
            .map(|column| column.name.clone())
            .collect();
        expr.shape = Some(Arc::new(RecordShape {
            ty: Type::RECORD,
            names,
            types,
            typmods,
        }));
        if let Op::Call(call) = &mut expr.op {
            call.signature.shape.clone_from(&expr.shape);
        }
        Ok(expr)
    }

    fn join(&mut self, join: &ast::Join) -> Result<Plan> {
        use ast::JoinKind::{Full, Inner, Left, Right};
        let start = self.level().items.len();
        let mut left = self.source_item(&join.left)?;
        let middle = self.level().items.len();
        let mut right = self.source_item(&join.right)?;
        let end = self.level().items.len();
        if matches!(join.kind, Right | Full) {
            let written = left.written();
            if right
                .free_slots(&[])
                .iter()
                .any(|slot| written.contains(slot))
            {
                let error = error!(
                    INVALID_COLUMN_REFERENCE,
                    "invalid reference to FROM-clause entry"
                );
                return Err(error.with_detail(
                    "The combining JOIN type must be INNER or LEFT for a LATERAL reference.",
                ));
            }
            left = self.nullable(left, start..middle);
        }
        if matches!(join.kind, Left | Full) {
            right = self.nullable(right, middle..end);
        }
        let conditions = match &join.condition {
            JoinCondition::Cross => Vec::new(),
            JoinCondition::On(on) => vec![self.hiding(..start, |binder| {
                binder.in_clause(Clause::Plain("JOIN conditions"), |it| {
                    it.row_condition("JOIN/ON", on)
                })
            })?],
            JoinCondition::Using { columns, alias } => {
                self.using(join.kind, Some(columns), alias.as_ref(), start, middle)?
            }
            JoinCondition::Natural => self.using(join.kind, None, None, start, middle)?,
        };
        if let Some(alias) = &join.alias {
            self.alias_join(start, alias)?;
        }
        Ok(match join.kind {
            Inner => left.join(JoinKind::Inner, right, conditions),
            Left => left.join(JoinKind::Left, right, conditions),
            Right => right.join(JoinKind::Left, left, conditions),
            Full => left.join(JoinKind::Full, right, conditions),
        })
    }

    /// Puts one item, with all their columns, in place of those of a join.
    pub fn alias_join(&mut self, start: usize, alias: &ast::Alias) -> Result<()> {
        let items = self
            .level()
            .items
            .split_off(start)
            .into_iter()
            .filter(|item| item.unqualified);
        let columns = items
            .flat_map(|item| item.columns)
            .filter(|column| !column.hidden);
        self.add_item(Item::new(None, columns.collect()).aliased(Some(alias))?)
    }

    /// Lets the items of one side of an outer join tell a missing row from a row of nulls.
    fn nullable(&mut self, side: Plan, items: std::ops::Range<usize>) -> Plan {
        let present = self.new_slot();
        for item in &mut self.level().items[items] {
            item.present.get_or_insert(present);
            // `tableoid` is computed, so the join does not make it null.
            for column in item
                .system
                .iter_mut()
                .filter(|it| it.expr.as_slot().is_none())
            {
                let branches = vec![
                    Expr::slot(present, Type::BOOL),
                    column.expr.clone(),
                    Expr::null(column.expr.ty),
                ];
                column.expr = column.expr.like(Op::Case, branches);
            }
        }
        side.project(vec![(present, Expr::constant(true, Type::BOOL))])
    }

    /// The conditions of USING, or with no names of NATURAL. Adds the item of merged columns.
    pub fn using(
        &mut self,
        kind: ast::JoinKind,
        names: Option<&Vec<String>>,
        alias: Option<&String>,
        start: usize,
        middle: usize,
    ) -> Result<Vec<Expr>> {
        let (left, right) = self.level().items[start..].split_at_mut(middle - start);
        let [mut left, mut right] = [left, right].map(|items| {
            let open = items.iter().filter(|item| item.unqualified);
            let columns: Vec<ItemColumn> = open.flat_map(Item::visible).cloned().collect();
            items.iter_mut().for_each(|item| item.unqualified = false);
            columns
        });
        let names = names.cloned().unwrap_or_else(|| {
            let shared = left
                .iter()
                .filter(|column| right.iter().any(|it| it.name == column.name));
            shared.map(|column| column.name.clone()).collect()
        });
        let (mut conditions, mut columns) = (Vec::new(), Vec::new());
        for name in &names {
            let first = self.read(take_column(&mut left, name, "left")?);
            let second = self.read(take_column(&mut right, name, "right")?);
            conditions.push(self.compare(
                Comparison::Equal,
                first.expr.clone(),
                second.expr.clone(),
            )?);
            let (mut sides, model) =
                self.unify("JOIN/USING", vec![first.expr.clone(), second.expr.clone()])?;
            // An inner join shows the side that needs no cast.
            let needs_cast = first.expr.ty != model.ty && second.expr.ty == model.ty;
            columns.push(
                match if kind == ast::JoinKind::Inner && needs_cast {
                    ast::JoinKind::Right
                } else {
                    kind
                } {
                    ast::JoinKind::Full => ItemColumn::new(name, model.like(Op::Coalesce, sides)),
                    ast::JoinKind::Right => ItemColumn {
                        expr: sides.remove(1),
                        ..second
                    },
                    _ => ItemColumn {
                        expr: sides.remove(0),
                        ..first
                    },
                },
            );
        }
        if let Some(alias) = alias {
            self.add_item(Item::new(None, columns.clone()).qualified_as(alias))?;
        }
        self.add_item(Item::new(None, [columns, left, right].concat()))?;
        Ok(conditions)
    }
}

/// The name of a called function's first OUT parameter.
fn output_name(call: &Expr) -> Option<&str> {
    match &call.op {
        Op::Call(call) => output_columns(&call.callee).first()?.0,
        _ => None,
    }
}

fn take_column(columns: &mut Vec<ItemColumn>, name: &str, side: &str) -> Result<ItemColumn> {
    let mut named: Vec<_> = columns
        .extract_if(.., |column| column.name == name)
        .collect();
    match named.len() {
        0 => bail!(
            UNDEFINED_COLUMN,
            "column \"{name}\" specified in USING clause does not exist in {side} table"
        ),
        1 => Ok(named.remove(0)),
        _ => bail!(
            AMBIGUOUS_COLUMN,
            "common column name \"{name}\" appears more than once in {side} table"
        ),
    }
}
