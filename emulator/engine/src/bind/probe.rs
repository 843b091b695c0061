//! For coverage: queries that find the rows which a statement asks of each table with policies.
//!
//! A plan never meets most of the rows that a policy refuses, since the policy's own condition may
//! choose the index. So a statement is bound a second time, and each guarded scan becomes a query
//! of its own: the scan without its policies, under the joins and conditions that stand around it.
//! For `select * from a join b on b.a_id = a.id where a.id = 1`, the probe of `b` is that same
//! query with only `a`'s policies, and that of `a` has none at all: else a row that both tables
//! hide would count for neither. What cannot be run apart is left out, which only adds rows.

use std::sync::Arc;

use emulator_syntax::ast::{self, Statement};
use emulator_types::{Result, Type};

use super::query::BoundQuery;
use super::scope::ItemColumn;
use super::{Binder, Bound, Context, Purpose};
use crate::catalog::{Definition, Oid, Relation};
use crate::plan::{Expr, Guard, JoinKind, Op, Parameters, Plan, Probe, Program, Scan, Slot};

/// What a program was bound from.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Statement(&'a Statement),
    Expression(&'a ast::Expr),
}

/// The probes of a statement or expression, not yet optimized.
pub(crate) fn compile_probes(
    session: &dyn Context,
    source: Source,
    parameters: Parameters,
) -> Result<Vec<Probe>> {
    let mut binder = Binder::new(session, Purpose::Run, parameters);
    let BoundQuery { plan, columns } = match source {
        Source::Statement(statement) => binder.statement(statement, true)?,
        Source::Expression(expr) => binder.lone_expression(expr)?,
    };
    let outputs = columns.into_iter().map(|it| (binder.new_slot(), it.expr));
    let mut roots = vec![plan.project(outputs.collect())];
    for cte in std::mem::take(&mut binder.program.ctes) {
        roots.push(cte.plan);
        roots.extend(cte.recursion.map(|it| it.step));
    }
    let mut finder = Finder {
        guarded_slots: binder.guarded.iter().flat_map(|it| it.0.clone()).collect(),
        guarded: binder.guarded,
        slot_count: binder.program.slot_count,
        probes: Vec::new(),
    };
    for root in &mut roots {
        finder.plan(root, &Rows::default(), &[]);
    }
    Ok(finder.probes)
}

/// One expression of a policy, over a row of its table that fills the program's first slots.
pub(crate) fn compile_policy(
    session: &dyn Context,
    table: &Relation,
    definition: &Definition,
    role: Oid,
) -> Bound<Program> {
    super::compile::compile(session, Parameters::default(), |binder| {
        let slots = binder.new_slots(table.columns.len());
        let condition = binder.stored_expr(definition, role, &[&slots])?;
        let rows = Vec::new();
        Ok(BoundQuery {
            plan: Plan::Values { rows, slots },
            columns: vec![ItemColumn::new(String::new(), condition)],
        })
    })
}

/// One operator that stands above a scan in the statement's plan.
#[derive(Clone)]
enum Step {
    Filter(Vec<Expr>),
    Project(Vec<(Slot, Expr)>),
    Join(JoinKind, Plan, Vec<Expr>),
}

/// A plan that can run by itself, and the slots that it fills.
#[derive(Clone, Default)]
struct Rows {
    plan: Plan,
    slots: Vec<Slot>,
}

impl Rows {
    fn can_evaluate(&self, expr: &Expr) -> bool {
        !expr.reads(&mut |slot| !self.slots.contains(&slot)) && stands_apart(expr)
    }

    fn filter(mut self, conditions: &[Expr]) -> Self {
        let mut known = Vec::new();
        (conditions.iter()).for_each(|it| it.clone().conjuncts(&mut known));
        known.retain(|it| self.can_evaluate(it));
        self.plan = self.plan.filter(known);
        self
    }

    fn project(mut self, outputs: &[(Slot, Expr)]) -> Self {
        let mut outputs = outputs.to_vec();
        outputs.retain(|(_, expr)| self.can_evaluate(expr) && !expr.is_volatile());
        self.slots.extend(outputs.iter().map(|(slot, _)| *slot));
        self.plan = self.plan.project(outputs);
        self
    }

    fn join(mut self, kind: JoinKind, right: &Plan, conditions: &[Expr]) -> Self {
        let (mut right, known) = (right.clone(), self.slots.len());
        let mut free = right.free_slots(&[]).into_iter();
        if !free.all(|slot| self.slots.contains(&slot)) || !can_repeat(&mut right) {
            return self;
        }
        self.slots.extend(right.written());
        if kind == JoinKind::Inner {
            self.plan = self.plan.join(kind, right, Vec::new());
            return self.filter(conditions);
        }
        match conditions.iter().all(|it| self.can_evaluate(it)) {
            true => self.plan = self.plan.join(kind, right, conditions.to_vec()),
            false => self.slots.truncate(known),
        }
        self
    }

    fn beside(self, other: &Plan) -> Self {
        self.join(JoinKind::Inner, other, &[])
    }

    /// Applies the steps to these rows, the last step first.
    fn under(self, steps: &[Step]) -> Self {
        steps.iter().rev().fold(self, |rows, step| match step {
            Step::Filter(conditions) => rows.filter(conditions),
            Step::Project(outputs) => rows.project(outputs),
            Step::Join(kind, right, conditions) => rows.join(*kind, right, conditions),
        })
    }
}

/// Whether a plan only reads, and needs no other part of its statement.
fn can_repeat(plan: &mut Plan) -> bool {
    let mut can = true;
    plan.for_each_node(&mut |node| {
        // A function with no effects is volatile unless it says otherwise, and many policies call one.
        let is_condition = matches!(node, Plan::Filter { .. } | Plan::Join(_));
        can &= !matches!(node, Plan::Cte { .. } | Plan::With { .. })
            && !matches!(node, Plan::Modify(_) | Plan::LockRows(_));
        node.for_each_expr(&mut |it| {
            can &= stands_apart(it) && (is_condition || !it.is_volatile())
        });
    });
    can
}

fn stands_apart(expr: &Expr) -> bool {
    !expr.any(&mut |part| match &part.op {
        Op::Subquery(it) => !can_repeat(&mut it.plan.clone()) || !stands_apart(&it.output),
        _ => false,
    })
}

struct Finder {
    /// The slots of each guarded scan that has no probe yet.
    guarded: Vec<(Vec<Slot>, Guard)>,
    /// Those of every guarded scan.
    guarded_slots: Vec<Slot>,
    slot_count: usize,
    probes: Vec<Probe>,
}

impl Finder {
    /// Adds a probe for each guarded scan in `plan`. `outer` has the rows for each of which the
    /// plan runs, and `above` the operators that its rows go on to.
    fn plan(&mut self, plan: &mut Plan, outer: &Rows, above: &[Step]) {
        let then = |step| [above, &[step]].concat();
        let mut own_above = above;
        match plan {
            Plan::Filter { input, conditions } => {
                if let Plan::Scan(scan) = &**input
                    && let Some(asked) = self.probe(scan, conditions, outer, above)
                {
                    return conditions.iter_mut().for_each(|it| self.expr(it, &asked));
                }
                self.plan(input, outer, &then(Step::Filter(conditions.clone())));
            }
            Plan::Project { input, outputs } => {
                self.plan(input, outer, &then(Step::Project(outputs.clone())));
            }
            Plan::Join(join) if join.kind != JoinKind::Full => {
                let step = Step::Join(join.kind, join.right.clone(), join.conditions.clone());
                self.plan(&mut join.left, outer, &then(step));
                let left = outer.clone().beside(&join.left);
                let matching = Step::Filter(join.conditions.clone());
                match join.kind {
                    JoinKind::Inner => self.plan(&mut join.right, &left, &then(matching)),
                    // A condition above may be looking for the rows that have no match.
                    _ => self.plan(&mut join.right, &left.under(above), &[matching]),
                }
            }
            _ => {
                let keeps_rows = matches!(
                    plan,
                    Plan::Sort { .. }
                        | Plan::Barrier(_)
                        | Plan::With { .. }
                        | Plan::Functions { .. }
                        | Plan::Append(_)
                        | Plan::LockRows(_)
                );
                own_above = if keeps_rows { above } else { &[] };
                for input in plan.inputs() {
                    self.plan(input, outer, own_above);
                }
            }
        }
        self.subqueries(plan, outer, own_above);
    }

    /// Those in one operator's own expressions.
    fn subqueries(&mut self, plan: &mut Plan, outer: &Rows, above: &[Step]) {
        let mut own = Vec::new();
        plan.for_each_expr(&mut |expr| expr.clone().conjuncts(&mut own));
        let (mut nested, plain): (Vec<_>, Vec<_>) = own.into_iter().partition(Expr::has_subquery);
        if nested.is_empty() {
            return;
        }
        let inputs = plan.inputs().into_iter();
        let mut rows = inputs.fold(outer.clone(), |rows, input| rows.beside(input));
        if matches!(plan, Plan::Filter { .. }) {
            rows = rows.filter(&plain);
        }
        if !matches!(plan, Plan::Join(_)) {
            rows = rows.under(above);
        }
        nested.iter_mut().for_each(|it| self.expr(it, &rows));
    }

    fn expr(&mut self, expr: &mut Expr, rows: &Rows) {
        if let Op::Subquery(subquery) = &mut expr.op {
            let once = Rows::default();
            let outer = if subquery.free.is_empty() {
                &once
            } else {
                rows
            };
            self.plan(&mut subquery.plan, outer, &[]);
            if subquery.output.has_subquery() {
                self.expr(&mut subquery.output, &outer.clone().beside(&subquery.plan));
            }
        }
        expr.args.iter_mut().for_each(|arg| self.expr(arg, rows));
    }

    /// Adds a scan's probe if these conditions are its policies, and gives the rows that it finds.
    fn probe(
        &mut self,
        scan: &Scan,
        policies: &[Expr],
        outer: &Rows,
        above: &[Step],
    ) -> Option<Rows> {
        let ((_, first), row_id) = (scan.columns.first()?, scan.row_id?);
        let own = self.guarded.extract_if(.., |it| it.0.contains(first));
        let (slots, guards): (Vec<_>, Vec<_>) = own.unzip();
        let outputs = row_in(&scan.table, slots.first()?);
        let program = |rows: Rows| Program {
            plan: Plan::Distinct {
                input: Box::new(rows.plan),
                keys: vec![row_id],
            },
            outputs: outputs.clone(),
            slot_count: self.slot_count,
            ..Program::default()
        };
        let all = outer.clone().beside(&Plan::Scan(Box::new(scan.clone())));
        let mut opener = Opener {
            guarded_slots: &self.guarded_slots,
            has_opened: false,
        };
        let mut opened = above.to_vec();
        opened.iter_mut().for_each(|step| opener.step(step));
        let asked = all.clone().under(&opened);
        self.probes.push(Probe {
            guards,
            asked: program(asked.clone()),
            admitted: program(all.filter(policies).under(above)),
            meets_other_policies: opener.has_opened,
        });
        Some(asked)
    }
}

/// Removes the policies from the other scans that a probe joins to.
struct Opener<'a> {
    guarded_slots: &'a [Slot],
    has_opened: bool,
}

impl Opener<'_> {
    fn step(&mut self, step: &mut Step) {
        match step {
            Step::Filter(conditions) => conditions.iter_mut().for_each(|it| self.expr(it)),
            Step::Join(JoinKind::Inner, right, conditions) => {
                self.plan(right);
                conditions.iter_mut().for_each(|it| self.expr(it));
            }
            Step::Join(..) | Step::Project(_) => {}
        }
    }

    fn plan(&mut self, plan: &mut Plan) {
        plan.for_each_node(&mut |node| {
            if let Plan::Filter { input, .. } = node
                && let Plan::Scan(scan) = &**input
                && (scan.columns.first()).is_some_and(|it| self.guarded_slots.contains(&it.1))
            {
                *node = std::mem::take(&mut **input);
                self.has_opened = true;
            }
            node.for_each_expr(&mut |it| self.expr(it));
        });
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.op {
            Op::Not => return,
            Op::Subquery(subquery) => self.plan(&mut subquery.plan),
            _ => {}
        }
        expr.args.iter_mut().for_each(|arg| self.expr(arg));
    }
}

fn row_in(table: &Arc<Relation>, slots: &[Slot]) -> Vec<Expr> {
    let columns = table.columns.iter().zip(slots);
    let value = columns.map(|(column, slot)| match column.dropped {
        true => Expr::null(Type::TEXT),
        false => Expr::slot(*slot, column.ty),
    });
    value.collect()
}
