//! Putting the query of a set-returning SQL function in the place of its call, as a view's is.
//! The conditions, order and limit around the call can then use the indexes of a large table.

use emulator_types::Volatility;

use super::Planner;
use super::inline::{MOST_NESTED, has_usual_collation, is_transparent};
use crate::catalog::Function;
use crate::plan::{Callee, Expr, FunctionSource, Numbering, Op, Plan, Program, Signature};

/// The function that a source calls, if nothing but an error's context could tell it from its body.
fn transparent_call(source: &FunctionSource) -> Option<(&Function, &Signature)> {
    let Op::Call(call) = &source.expr.op else {
        return None;
    };
    let Callee::User(function) = &call.callee else {
        return None;
    };
    let is_bound_to_its_place = &mut |part: &Expr| {
        part.op.is_volatile() || matches!(part.op, Op::Slot(_) | Op::Operand(_) | Op::Subquery(_))
    };
    let (args, types) = (&source.expr.args, &call.signature.args);
    let may_move_in = args.iter().map(|it| &it.ty).eq(types)
        && (args.iter()).all(|it| has_usual_collation(it) && !it.any(is_bound_to_its_place));
    let is_plain = is_transparent(function)
        && function.returns_set
        && function.settings.is_empty()
        && function.volatility != Volatility::Volatile;
    (is_plain && may_move_in).then_some((function, &call.signature))
}

/// Whether a body's columns are the source's as they stand, with no conversion.
fn fills(body: &Program, source: &FunctionSource, signature: &Signature) -> bool {
    let given = body.columns.iter();
    let fits = match &signature.shape {
        None => !source.expand && given.map(|it| it.ty).eq([signature.returns]),
        Some(shape) => {
            let mut typmods = given.clone().zip(&shape.typmods);
            source.expand
                && given.map(|it| &it.ty).eq(&shape.types)
                && typmods.all(|(it, typmod)| [-1, it.typmod].contains(typmod))
        }
    };
    fits && body.outputs.len() == source.slots.len() && body.outputs.iter().all(has_usual_collation)
}

impl Planner<'_> {
    /// Must come before the planner makes any slot of its own.
    pub(super) fn inline_sets(&mut self, plan: &mut Plan) {
        if let Some(body) = self.body_for(plan) {
            *plan = body;
            self.inlining += 1;
            self.inline_sets(plan);
            self.inlining -= 1;
            return;
        }
        plan.for_each_expr(&mut |expr| self.inline_sets_within(expr));
        (plan.inputs().into_iter()).for_each(|input| self.inline_sets(input));
    }

    fn inline_sets_within(&mut self, expr: &mut Expr) {
        if let Op::Subquery(subquery) = &mut expr.op {
            self.inline_sets(&mut subquery.plan);
        }
        (expr.args.iter_mut()).for_each(|arg| self.inline_sets_within(arg));
    }

    fn body_for(&mut self, plan: &Plan) -> Option<Plan> {
        let Plan::Functions {
            input,
            sources,
            ordinality: None,
        } = plan
        else {
            return None;
        };
        let (Plan::Unit, [source], ..MOST_NESTED) = (&**input, &sources[..], self.inlining) else {
            return None;
        };
        let (function, signature) = transparent_call(source)?;
        let first = Numbering {
            slots: self.slot_count,
            ctes: self.ctes.len(),
            subqueries: self.subquery_count,
        };
        let mut body = (self.facts).query(function, signature, &source.expr.args, first)?;
        if !fills(&body, source, signature) || body.plan.is_volatile() {
            return None;
        }
        self.ctes.extend(body.ctes.drain(first.ctes..));
        self.cte_sizes.resize(self.ctes.len(), None);
        if !self.reads_large(&mut body.plan) {
            self.ctes.truncate(first.ctes);
            self.cte_sizes.truncate(first.ctes);
            return None;
        }
        (self.slot_count, self.subquery_count) = (body.slot_count, body.subquery_count);
        self.relations.append(&mut body.relations);
        let outputs = source.slots.iter().copied().zip(body.outputs);
        Some(body.plan.project(outputs.collect()))
    }
}
