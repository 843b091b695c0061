//! The planner. It keeps no statistics: it follows rules that suit indexed, selective queries.
//!
//! 1. `pushdown` moves each condition down to its table, `join` orders the joins, and `access`
//!    picks an index or a hash table for each scan.
//! 2. `prune` drops the columns that nothing reads.
//! 3. `once` marks what needs evaluating only once for a statement.

mod access;
mod join;
mod once;
mod prune;
mod pushdown;

use std::mem::take;

use crate::plan::{Conversion, Expr, Op, Plan, Program, SubqueryKind};

/// Plans a bound program. Its results stay the same.
pub fn optimize(program: &mut Program) {
    let mut planner = Planner::default();
    let mut used = vec![false; program.slot_count];
    let mut hoisting = once::Hoisting {
        count: 0,
        subqueries: Default::default(),
        changes_settings: program.changes_settings,
    };
    for output in &mut program.outputs {
        planner.prepare(output);
        prune::mark(output, &mut used);
        if matches!(program.plan, Plan::Unit) {
            once::hoist_in_subqueries(output, &mut hoisting);
        } else {
            once::hoist(output, &mut hoisting);
        }
    }
    let mut plans = vec![&mut program.plan];
    for cte in program.ctes.iter_mut().rev() {
        // A correlated one reads outer slots, which its `Plan::Cte` nodes mark.
        cte.slots.iter().for_each(|slot| used[*slot] = true);
        plans.push(&mut cte.plan);
        plans.extend(cte.recursion.as_mut().map(|recursion| &mut recursion.step));
    }
    for plan in plans {
        planner.plan(plan);
        prune::prune(plan, &mut used);
        once::hoist_in_plan(plan, &mut hoisting);
    }
    program.once_count = hoisting.count;
    program.hashed_count = planner.hashed_count;
}

#[derive(Default)]
struct Planner {
    hashed_count: usize,
}

impl Planner {
    fn plan(&mut self, plan: &mut Plan) {
        plan.for_each_node(&mut |node| {
            node.for_each_expr(&mut |expr| self.prepare(expr));
            if let Plan::Scan(scan) = node {
                scan.computed_keys
                    .iter_mut()
                    .for_each(|key| self.prepare(&mut key.expr));
            }
        });
        *plan = self.push_down(take(plan), Vec::new());
    }

    /// Removes the operations that do nothing, and plans subqueries.
    fn prepare(&mut self, expr: &mut Expr) {
        expr.args.iter_mut().for_each(|arg| self.prepare(arg));
        let is_idle = match &mut expr.op {
            Op::Cast(cast) => matches!(cast.conversion, Conversion::Same),
            Op::Keyword(_) => true,
            Op::Subquery(subquery) => {
                self.plan(&mut subquery.plan);
                self.prepare(&mut subquery.output);
                if subquery.kind == SubqueryKind::Exists {
                    access::allow_any_order(&mut subquery.plan);
                }
                false
            }
            _ => false,
        };
        if is_idle && let Some(inner) = expr.args.pop() {
            (expr.op, expr.args) = (inner.op, inner.args);
        }
    }
}
