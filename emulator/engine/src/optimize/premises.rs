//! Optional filters, such as `$1 IS NULL OR status = $1`, which no index serves as they stand.
//!
//! On a large table, each choice that reads no row is made now, and is kept as a
//! [premise](crate::plan::Program::premises). The plan is used again only where those hold.

use std::mem::take;

use emulator_types::Type;

use super::Planner;
use super::estimate::is_fixed;
use super::inline::is_immutable;
use crate::plan::{Expr, Op, Plan};

/// A premise is checked only as a run starts, so no setting may count in it: not the time zone,
/// and not the claims that a policy reads.
fn is_decidable(test: &Expr) -> bool {
    is_fixed(test) && !test.any(&mut |part| !is_immutable(part))
}

fn has_choice(condition: &Expr) -> bool {
    condition.any(&mut |part| match part.op {
        Op::Or => part.args.iter().any(is_decidable),
        Op::Case | Op::Coalesce => part.args.first().is_some_and(is_decidable),
        _ => false,
    })
}

impl Planner<'_> {
    /// For the conditions of a filter, before they are prepared.
    pub(super) fn make_choices(&mut self, input: &mut Plan, conditions: &mut Vec<Expr>) {
        if !conditions.iter().any(has_choice)
            || !self.facts.may_specialize()
            || !self.reads_large(input)
        {
            return;
        }
        for mut condition in take(conditions) {
            self.choose_arms(&mut condition);
            condition.conjuncts(conditions);
        }
        conditions.retain(|it| !it.as_constant().is_some_and(|value| value.is_true()));
    }

    /// Whether a test is true, if the parameters alone decide that.
    fn decide(&mut self, test: &Expr) -> Option<bool> {
        let holds = (is_decidable(test).then(|| self.present_value(test))??).is_true();
        if test.as_constant().is_none() {
            self.premises.push((test.clone(), holds));
        }
        Some(holds)
    }

    /// Only whether the condition is true stays the same: a null may become false.
    fn choose_arms(&mut self, condition: &mut Expr) {
        match condition.op {
            Op::And => (condition.args.iter_mut()).for_each(|it| self.choose_arms(it)),
            Op::Or => {
                let mut open = Vec::new();
                for mut arm in take(&mut condition.args) {
                    match self.decide(&arm) {
                        Some(true) => return *condition = Expr::constant(true, Type::BOOL),
                        Some(false) => {}
                        None => {
                            self.choose_arms(&mut arm);
                            open.push(arm);
                        }
                    }
                }
                *condition = Expr::junction(Op::Or, open);
            }
            Op::Compare(_) => (condition.args.iter_mut()).for_each(|it| self.choose_value(it)),
            _ => self.choose_value(condition),
        }
    }

    fn choose_value(&mut self, expr: &mut Expr) {
        loop {
            let (test, width) = match (&expr.op, &expr.args[..]) {
                (Op::Case, [when, _, _, ..]) => (when.clone(), 2),
                (Op::Coalesce, [first, _, ..]) => {
                    let sides = vec![first.clone(), Expr::null(first.ty)];
                    (Expr::predicate(Op::IsDistinct, sides), 1)
                }
                _ => return,
            };
            let chosen = match self.decide(&test) {
                None => return,
                Some(true) => width - 1,
                Some(false) if expr.args.len() == width + 1 => width,
                Some(false) => {
                    expr.args.drain(..width);
                    continue;
                }
            };
            let chosen = expr.args.swap_remove(chosen);
            (expr.op, expr.args) = (chosen.op, chosen.args);
        }
    }
}
