//! A WITH query that reads itself, and the columns that SEARCH and CYCLE add to it.

use emulator_syntax::ast::{self, QueryBody, SetOperator};
use emulator_types::{Result, Type, bail, error};

use super::cte::renamed;
use super::{Aligned, BoundQuery};
use crate::bind::Binder;
use crate::bind::expression::subquery::{numbered_row, row_of};
use crate::bind::scope::{CteName, CteState, ItemColumn};
use crate::plan::{Comparison, Expr, JoinKind, Op, Plan, Recursion, Slot};

/// What SEARCH and CYCLE add to one term.
#[derive(Default)]
struct Tracking {
    columns: Vec<ItemColumn>,
    /// Keeps the recursion from going on past a cycle.
    conditions: Vec<Expr>,
}

impl Binder<'_> {
    /// A query under RECURSIVE, whose name is at `place` in the scope. It need not read itself.
    pub fn recursive_query(
        &mut self,
        written: &ast::Cte,
        query: &ast::Query,
        place: usize,
        index: usize,
    ) -> Result<(BoundQuery, Option<Recursion>)> {
        let QueryBody::SetOperation {
            operator: SetOperator::Union,
            all,
            left,
            right,
        } = &query.body
        else {
            return Ok((self.typed_query(query)?, None));
        };
        let mut recursion = None;
        let bound = self.with_ctes(query.with.as_ref(), |binder| {
            let before = binder.scope.ctes.clone();
            let mut first = binder.typed_query(left)?;
            first.columns = renamed(written, first.columns)?;
            let token = binder.new_slot();
            let added = binder.tracking(written, &first.columns, None)?.columns;
            let name = &mut binder.scope.ctes[place];
            (name.index, name.depends) = (index, vec![token]);
            name.state = CteState::Working {
                columns: [first.columns.clone(), added].concat(),
                width: first.columns.len(),
                tracked: Vec::new(),
            };
            let mut step = binder.query(right)?;
            let CteName {
                references, state, ..
            } = binder.scope.ctes[place].clone();
            let (1.., CteState::Working { tracked, .. }) = (references, state) else {
                binder.scope.ctes = before;
                return binder.query(&ast::Query {
                    with: None,
                    ..query.clone()
                });
            };
            check_step(&written.name, query, &mut step.plan, references, token)?;
            for (side, term) in [("left", left), ("right", right)] {
if (written.search.is_some() || written.cycle.is_some()) && matches!(term.body, QueryBody::SetOperation { .. }) {
bail!(FEATURE_NOT_SUPPORTED, "with a SEARCH or CYCLE clause, the {side} side of the UNION must be a SELECT");
}
}
let aligned = binder.align_terms(&written.name, first, step)?;
            let Aligned {
                left,
                right,
                columns,
                ..
            } = binder.track(written, aligned, &tracked)?;
            if !all {
                columns
                    .iter()
                    .try_for_each(|it| binder.require_equality(&it.expr))?;
            }
            recursion = Some(Recursion {
                step: right,
                distinct: !all,
                token,
            });
            Ok(BoundQuery {
                plan: left,
                columns,
            })
        })?;
        Ok((bound, recursion))
    }

    /// The recursive term may not widen a type of the first.
    fn align_terms(&mut self, name: &str, first: BoundQuery, step: BoundQuery) -> Result<Aligned> {
        let type_of = |column: &ItemColumn| (column.expr.ty, column.expr.typmod);
        let types: Vec<_> = first.columns.iter().map(type_of).collect();
        let collations: Vec<_> = first.columns.iter().map(|it| it.expr.collation).collect();
        let aligned = self.align("UNION", first, step)?;
        let overall = aligned.columns.iter().map(|it| it.expr.collation);
        if let Some((number, (own, overall))) = (1..)
            .zip(collations.into_iter().zip(overall))
            .find(|(_, it)| it.0.passed_on() != it.1.passed_on())
        {
            let [own, overall] = [own, overall].map(|it| self.collation_label(it.oid()));
            let error = error!(
                COLLATION_MISMATCH,
                "recursive query \"{name}\" column {number} has collation \"{own}\" in non-recursive term but collation \"{overall}\" overall"
            );
            return Err(error.with_hint(
                "Use the COLLATE clause to set the collation of the non-recursive term.",
            ));
        }
        let pairs = types.into_iter().zip(aligned.columns.iter().map(type_of));
        let Some((number, (own, overall))) = (1..).zip(pairs).find(|(_, it)| it.0 != it.1) else {
            return Ok(aligned);
        };
        let path = self.session.search_path();
        let [own, overall] =
            [own, overall].map(|(ty, typmod)| self.catalog.type_name(&path, ty, typmod));
        let error = error!(
            DATATYPE_MISMATCH,
            "recursive query \"{name}\" column {number} has type {own} in non-recursive term but type {overall} overall"
        );
        Err(error.with_hint("Cast the output of the non-recursive term to the correct type."))
    }

    /// Adds the columns of SEARCH and CYCLE to both terms.
    fn track(
        &mut self,
        written: &ast::Cte,
        mut terms: Aligned,
        previous: &[Expr],
    ) -> Result<Aligned> {
        let first = self.tracking(written, &terms.columns, None)?.columns;
        let step = self.tracking(written, &terms.columns, Some(previous))?;
        let slots = self.new_slots(first.len());
        let outputs = |columns: &[ItemColumn]| {
            let values = columns.iter().map(|column| column.expr.clone());
            slots.iter().copied().zip(values).collect()
        };
        terms.left = terms.left.project(outputs(&first));
        terms.right = terms
            .right
            .filter(step.conditions)
            .project(outputs(&step.columns));
        for (ItemColumn { name, expr, .. }, slot) in first.into_iter().zip(slots) {
            if terms.columns.iter().any(|known| known.name == name) {
                bail!(
                    SYNTAX_ERROR,
                    "column name \"{name}\" already used in WITH query column list"
                );
            }
            terms
                .columns
                .push(ItemColumn::new(name, expr.like(Op::Slot(slot), Vec::new())));
        }
        Ok(terms)
    }

    /// In the recursive term, `previous` has the added columns of the row that led here.
    fn tracking(
        &mut self,
        written: &ast::Cte,
        columns: &[ItemColumn],
        previous: Option<&[Expr]>,
    ) -> Result<Tracking> {
        let mut previous = previous.unwrap_or_default().iter().cloned();
        let mut tracking = Tracking::default();
        if let Some(search) = &written.search {
            let mut keys = key_columns("search", &search.columns, columns)?;
            let sequence = if search.breadth_first {
                let depth = match previous.next() {
                    Some(before) => {
                        let depth = self.field(before, "*DEPTH*")?;
                        self.operator("+", vec![depth, Expr::constant(1, Type::INT8)])?
                    }
                    None => Expr::constant(0, Type::INT8),
                };
                keys.insert(0, ItemColumn::new("*DEPTH*", depth));
                row_of(keys)
            } else {
                self.extended_path(previous.next(), key_row(keys))?
            };
            tracking
                .columns
                .push(ItemColumn::new(&search.sequence, sequence));
        }
        if let Some(cycle) = &written.cycle {
            let row = key_row(key_columns("cycle", &cycle.columns, columns)?);
            let marks = vec![self.expr(&cycle.found)?, self.expr(&cycle.otherwise)?];
            let (mut marks, model) = self.unify("CYCLE", marks)?;
            self.require_equality(&model)?;
            let (found, mut mark) = (marks.remove(0), marks.remove(0));
            let (earlier_mark, path) = (previous.next(), previous.next());
            if let Some((earlier_mark, path)) = earlier_mark.zip(path.clone()) {
                let goes_on = self.compare(Comparison::NotEqual, earlier_mark, found.clone())?;
                tracking.conditions.push(goes_on);
                let is_seen = Expr::predicate(Op::Member { rows: false }, vec![row.clone(), path]);
                mark = model.like(Op::Case, vec![is_seen, found, mark]);
            }
            let path = self.extended_path(path, row)?;
            tracking.columns.push(ItemColumn::new(&cycle.mark, mark));
            tracking.columns.push(ItemColumn::new(&cycle.path, path));
        }
        Ok(tracking)
    }

    fn extended_path(&mut self, path: Option<Expr>, row: Expr) -> Result<Expr> {
        let array = Op::Array {
            element: Type::RECORD,
            nested: false,
        };
        let last = Expr {
            ty: Type::RECORD_ARRAY,
            ..row.wrap(array)
        };
        match path {
            Some(path) => self.builtin("array_cat", vec![path, last]),
            None => Ok(last),
        }
    }
}

fn key_row(keys: Vec<ItemColumn>) -> Expr {
    numbered_row(keys.into_iter().map(|key| key.expr).collect())
}

fn key_columns(clause: &str, names: &[String], columns: &[ItemColumn]) -> Result<Vec<ItemColumn>> {
    let mut keys: Vec<ItemColumn> = Vec::new();
    for name in names {
        if keys.iter().any(|key| key.name == *name) {
            bail!(
                DUPLICATE_COLUMN,
                "{clause} column \"{name}\" specified more than once"
            );
        }
        match columns.iter().find(|column| column.name == *name) {
            Some(column) => keys.push(column.clone()),
            None => bail!(
                SYNTAX_ERROR,
                "{clause} column \"{name}\" not in WITH query column list"
            ),
        }
    }
    Ok(keys)
}

/// Refuses the recursive terms that Postgres does. `token` stands for the working table.
fn check_step(
    name: &str,
    query: &ast::Query,
    step: &mut Plan,
    references: usize,
    token: Slot,
) -> Result<()> {
    let mut misplaced = (references > 1).then_some("more than once");
    let reads = |plan: &mut Plan| plan.free_slots(&[]).contains(&token);
    step.for_each_node(&mut |node| {
        node.for_each_expr(&mut |expr| {
            if expr.reads_any(&[token]) {
                misplaced = Some("within a subquery");
            }
        });
        match node {
            Plan::Join(join) if join.kind != JoinKind::Inner => {
                let is_nullable = reads(&mut join.right)
                    || (join.kind == JoinKind::Full && reads(&mut join.left));
                misplaced = is_nullable.then_some("within an outer join").or(misplaced);
            }
            Plan::Compare {
                right,
                intersect: false,
                ..
            } => {
                misplaced = reads(right).then_some("within EXCEPT").or(misplaced);
            }
            _ => {}
        }
    });
    if let Some(place) = misplaced {
        bail!(
            INVALID_RECURSION,
            "recursive reference to query \"{name}\" must not appear {place}"
        );
    }
    let clauses = [
        (!query.order_by.is_empty(), "ORDER BY"),
        (query.offset.is_some(), "OFFSET"),
        (query.limit.is_some(), "LIMIT"),
        (!query.locking.is_empty(), "FOR UPDATE/SHARE"),
    ];
    match clauses.iter().find(|(is_written, _)| *is_written) {
        Some((_, clause)) => bail!(
            FEATURE_NOT_SUPPORTED,
            "{clause} in a recursive query is not implemented"
        ),
        None => Ok(()),
    }
}
