//! Finding the expressions that depend on no row, such as `auth.uid()` or an uncorrelated subquery.

use std::collections::HashMap;

use emulator_types::{Type, Volatility};

use crate::plan::{Expr, Op, Plan};

pub(super) struct Hoisting {
    /// How many values are kept so far.
    pub count: usize,
    /// The statement calls `set_config`, so a stable function may answer differently for each row.
    pub changes_settings: bool,
    /// Which kept value each uncorrelated subquery has. Its copies share it, so it runs only once
    /// even if it is also an index's probe, or part of a recheck.
    pub subqueries: HashMap<usize, usize>,
}

pub(super) fn hoist_in_plan(plan: &mut Plan, state: &mut Hoisting) {
    plan.for_each_node(&mut |node| match node {
        // Each of these expressions is evaluated once anyway, or is a set.
        Plan::Values { .. } | Plan::Functions { .. } => {
            node.for_each_expr(&mut |expr| hoist_in_subqueries(expr, state));
        }
        _ => node.for_each_expr(&mut |expr| hoist(expr, state)),
    });
}

/// Leaves the expression itself to be evaluated each time.
pub(super) fn hoist_in_subqueries(expr: &mut Expr, state: &mut Hoisting) {
    if let Op::Subquery(subquery) = &mut expr.op {
        hoist_in_plan(&mut subquery.plan, state);
        hoist(&mut subquery.output, state);
    }
    expr.args
        .iter_mut()
        .for_each(|arg| hoist_in_subqueries(arg, state));
}

/// Wraps each largest part that is the same for every row in [`Op::Once`].
pub(super) fn hoist(expr: &mut Expr, state: &mut Hoisting) {
    if is_invariant(expr, state) {
        keep(expr, state);
    }
}

/// When the answer is no, the invariant operands have been wrapped.
fn is_invariant(expr: &mut Expr, state: &mut Hoisting) -> bool {
    if matches!(expr.op, Op::Call(_)) && expr.op.is_volatile() {
        // Its arguments may read what its last call changed, as in `set_config(.., current_setting(..))`.
        hoist_in_subqueries(expr, state);
        return false;
    }
    let own = match &mut expr.op {
        Op::Slot(_) | Op::Operand(_) => false,
        Op::Subquery(subquery) => {
            hoist_in_plan(&mut subquery.plan, state);
            hoist(&mut subquery.output, state);
            if subquery.free.is_empty() {
                let kept = *state.subqueries.entry(subquery.id).or_insert(state.count);
                state.count = state.count.max(kept + 1);
                wrap(expr, kept);
                return true;
            }
            false
        }
        Op::Call(call) if state.changes_settings => {
            call.callee.volatility() == Volatility::Immutable
        }
        op => !op.is_volatile(),
    };
    let invariant: Vec<bool> = expr
        .args
        .iter_mut()
        .map(|arg| is_invariant(arg, state))
        .collect();
    if own && invariant.iter().all(|each| *each) {
        return true;
    }
    let operands = expr.args.iter_mut().zip(invariant);
    operands
        .filter(|(_, invariant)| *invariant)
        .for_each(|(arg, _)| keep(arg, state));
    false
}

fn keep(expr: &mut Expr, state: &mut Hoisting) {
    if !matches!(expr.op, Op::Const(_) | Op::Parameter(_) | Op::Once(_)) {
        wrap(expr, state.count);
        state.count += 1;
    }
}

fn wrap(expr: &mut Expr, kept: usize) {
    *expr = std::mem::replace(expr, Expr::null(Type::UNKNOWN)).wrap(Op::Once(kept));
}
