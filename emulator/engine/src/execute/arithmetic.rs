//! A short way through arithmetic on integers, which makes no [`Value`] for each step.

use emulator_types::{Type, Value};

use super::Run;
use crate::plan::{Callee, Expr, Op};

impl Run<'_> {
    /// The value of `+`, `-`, `*`, `/` or `%` over integers that are at hand. For all else, a null
    /// and an error among it, this gives `None` and the operator's own function must be called.
    #[inline(always)]
    pub(super) fn arithmetic(&self, expr: &Expr) -> Option<i64> {
        match &expr.op {
            Op::Call(call) if matches!(call.signature.returns, Type::INT4 | Type::INT8) => {
                self.integer(expr)
            }
            _ => None,
        }
    }

    fn integer(&self, expr: &Expr) -> Option<i64> {
        let (Op::Call(call), [left, right]) = (&expr.op, &expr.args[..]) else {
            return None;
        };
        let Callee::Builtin(builtin) = call.callee else {
            return None;
        };
        let [symbol @ (b'+' | b'-' | b'*' | b'/' | b'%')] = builtin.name.as_bytes() else {
            return None;
        };
        let operand = |expr| match self.peek(expr) {
            Some(Value::Int(number)) => Some(*number),
            Some(_) => None,
            None => self.arithmetic(expr),
        };
        let (left, right) = (operand(left)?, operand(right)?);
        let result = match symbol {
            b'+' => left.checked_add(right),
            b'-' => left.checked_sub(right),
            b'*' => left.checked_mul(right),
            b'/' => left.checked_div(right),
            _ => left.checked_rem(right),
        };
        // The expression has the type of any cast around it that the planner has dropped.
        result.filter(|it| call.signature.returns == Type::INT8 || i32::try_from(*it).is_ok())
    }
}
