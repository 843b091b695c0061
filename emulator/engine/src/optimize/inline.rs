//! Putting the body of a SQL function that is one immutable expression in the place of a call for each row.

use emulator_types::{Type, Volatility};

use super::Planner;
use crate::catalog::{Function, Language};
use crate::plan::{Callee, Derived, Expr, Op};

/// A function may call itself.
pub(super) const MOST_NESTED: usize = 4;

/// Whether its body may run as a part of its caller. A search path is applied in binding the body.
pub(super) fn is_transparent(function: &Function) -> bool {
    matches!(function.language, Language::Sql)
        && !(function.strict || function.security_definer)
        && (function.settings.iter()).all(|(name, _)| name == "search_path")
}

/// Casts among these depend on no setting.
const PLAIN_TYPES: [Type; 11] = [
    Type::BOOL,
    Type::INT2,
    Type::INT4,
    Type::INT8,
    Type::NUMERIC,
    Type::FLOAT4,
    Type::FLOAT8,
    Type::TEXT,
    Type::VARCHAR,
    Type::UUID,
    Type::JSONB,
];

/// Any other belongs to the expression's place, and would not move with it.
pub(super) fn has_usual_collation(expr: &Expr) -> bool {
    !expr.bytewise && expr.collation == Derived::Usual
}

/// Whether this one operation does the same whenever it runs, and under any settings.
pub(super) fn is_immutable(part: &Expr) -> bool {
    match &part.op {
        Op::Subquery(_) | Op::Role { .. } | Op::NextValue(_) | Op::JsonQuery(_) => false,
        Op::Call(call) => call.callee.volatility() == Volatility::Immutable,
        Op::Cast(_) => [part, &part.args[0]]
            .iter()
            .all(|it| PLAIN_TYPES.contains(&it.ty)),
        _ => true,
    }
}

/// Whether this one operation does the same outside the function.
fn may_move_out(part: &Expr, function: &Function) -> bool {
    let needs_settings = matches!(&part.op, Op::Call(call) if !matches!(call.callee, Callee::Builtin(_)))
        && !function.settings.is_empty();
    is_immutable(part) && !needs_settings && has_usual_collation(part)
}

/// Whether an argument may be evaluated where the body reads it. A body may pass over it, as in a
/// CASE, and Postgres lets that hide its error only if the function has no settings.
fn may_move_in(arg: &Expr, index: usize, body: &Expr, function: &Function) -> bool {
    let mut uses = 0;
    body.any(&mut |part| {
        uses += usize::from(part.op == Op::Parameter(index));
        false
    });
    let is_bound_to_its_place =
        |part: &Expr| part.op.is_volatile() || matches!(part.op, Op::Operand(_) | Op::Subquery(_));
    arg.ty != Type::RECORD
        && has_usual_collation(arg)
        && (arg.args.is_empty() || (uses == 1 && function.settings.is_empty()))
        && !arg.any(&mut |part| is_bound_to_its_place(part))
}

fn substitute(body: &mut Expr, args: &[Expr]) {
    match body.op {
        Op::Parameter(index) => {
            (body.op, body.args) = (args[index].op.clone(), args[index].args.clone())
        }
        _ => body.args.iter_mut().for_each(|it| substitute(it, args)),
    }
}

impl Planner<'_> {
    /// Replaces a call whose arguments are prepared, if nothing but an error's context could tell.
    pub(super) fn inline(&mut self, expr: &mut Expr) {
        if let Op::Call(call) = &expr.op
            && let Callee::User(function) = &call.callee
            && self.inlining < MOST_NESTED
            && is_transparent(function)
            && !function.returns_set
            && call.signature.shape.is_none()
            && expr.is_correlated()
            && let Some(mut body) = self.facts.body(function, &call.signature)
            && !body.any(&mut |part| !may_move_out(part, function))
            && (expr.args.iter().enumerate()).all(|(at, arg)| may_move_in(arg, at, &body, function))
        {
            substitute(&mut body, &expr.args);
            self.inlining += 1;
            self.prepare(&mut body);
            self.inlining -= 1;
            (expr.op, expr.args) = (body.op, body.args);
        }
    }
}
