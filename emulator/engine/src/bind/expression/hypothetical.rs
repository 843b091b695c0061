//! `rank(x) WITHIN GROUP (ORDER BY key)` and its kin, which say where a row would stand.

use emulator_syntax::ast;
use emulator_types::{Error, Result, Type, bail};

use crate::bind::Binder;
use crate::plan::{AggregateCall, Expr, Op, WindowFunction};

/// The function, if the call is of one of them.
pub fn function_of(call: &ast::FunctionCall) -> Option<WindowFunction> {
    match call.name.name.as_str() {
        _ if !call.within_group => None,
        "rank" => Some(WindowFunction::Rank),
        "dense_rank" => Some(WindowFunction::DenseRank),
        "percent_rank" => Some(WindowFunction::PercentRank),
        "cume_dist" => Some(WindowFunction::CumeDist),
        _ => None,
    }
}

impl Binder<'_> {
    pub fn hypothetical_call(
        &mut self,
        call: &ast::FunctionCall,
        function: WindowFunction,
    ) -> Result<Expr> {
        if call.args.len() != call.order_by.len() {
            bail!(
                UNDEFINED_FUNCTION,
                "{} needs as many direct arguments as ordering columns",
                call.name.name
            );
        }
        let references = self.reference_counts();
        let (mut args, mut order) = (Vec::new(), Vec::new());
        for (arg, key) in call.args.iter().zip(&call.order_by) {
            let pair = vec![self.expr(&key.expr)?, self.expr(&arg.value)?];
            let (mut pair, model) = self.unify("WITHIN GROUP", pair)?;
            order.push((pair.remove(0), self.direction(key, &model)?));
            args.append(&mut pair);
        }
        let ty = match function {
            WindowFunction::Rank | WindowFunction::DenseRank => Type::INT8,
            _ => Type::FLOAT8,
        };
        // Every aggregate has a callee. This one's is never run.
        let Op::Call(count) = self.builtin("count", Vec::new())?.op else {
            return Err(Error::internal("count is no call"));
        };
        let aggregate = AggregateCall {
            hypothetical: Some(function),
            call: *count,
            direct: args.len(),
            args,
            distinct: false,
            filter: self.aggregate_filter(call)?,
            order,
        };
        let depth = self.owning_level(&references);
        Ok(Expr::slot(self.add_aggregate(depth, aggregate)?, ty))
    }
}
