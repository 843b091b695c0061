//! WHERE, and the order in which its conditions run.
//!
//! Postgres runs the cheapest first, so `value::int > 0 AND kind = 'number'` never casts a word.
//! Here a condition moves ahead only if it cannot fail, so an inexact cost adds no error.

use emulator_syntax::ast;
use emulator_types::Result;

use crate::bind::scope::Clause;
use crate::bind::{Binder, Purpose};
use crate::plan::{Callee, Conversion, Expr, Op};

/// What Postgres takes a function of the user's to cost, in built-in operators.
const FUNCTION_COST: usize = 100;

/// The built-ins that conditions often call, and that no value of a row makes fail.
const INFALLIBLE: [&str; 14] = [
    "->",
    "->>",
    "#>",
    "#>>",
    "?",
    "@>",
    "<@",
    "&&",
    "lower",
    "upper",
    "btrim",
    "length",
    "jsonb_typeof",
    "json_typeof",
];

/// These fail only for their pattern.
const MATCHES: [&str; 8] = ["~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*"];

impl Binder<'_> {
    pub fn where_clause(&mut self, filter: Option<&ast::Expr>) -> Result<Vec<Expr>> {
        let bind = |filter| {
            self.in_clause(Clause::Plain("WHERE"), |it| {
                it.row_condition("WHERE", filter)
            })
        };
        filter.map(bind).into_iter().collect()
    }

    /// The condition of WHERE or ON, with its parts in the order in which they are to run.
    pub fn row_condition(&mut self, construct: &str, written: &ast::Expr) -> Result<Expr> {
        let bound = self.condition(construct, written)?;
        Ok(match self.purpose {
            Purpose::Run => cheap_first(bound),
            _ => bound,
        })
    }
}

fn cheap_first(condition: Expr) -> Expr {
    if condition.op != Op::And {
        return condition;
    }
    let mut written = Vec::new();
    condition.conjuncts(&mut written);
    let mut ordered: Vec<(usize, Expr)> = Vec::with_capacity(written.len());
    for condition in written {
        let cost = cost(&condition);
        let dearer = ordered.iter().rev().take_while(|(other, _)| *other > cost);
        let passed = if can_fail(&condition) {
            0
        } else {
            dearer.count()
        };
        ordered.insert(ordered.len() - passed, (cost, condition));
    }
    Expr::junction(Op::And, ordered.into_iter().map(|it| it.1).collect())
}

/// For each row.
fn cost(expr: &Expr) -> usize {
    let own = match &expr.op {
        _ if !expr.is_correlated() => return 0,
        Op::Subquery(_) => FUNCTION_COST,
        Op::Call(call) if matches!(call.callee, Callee::User(_)) => FUNCTION_COST,
        Op::Cast(cast) => match cast.conversion {
            Conversion::Same => 0,
            Conversion::Text(..) => 2,
            _ => 1,
        },
        Op::Call(_) | Op::Compare(_) | Op::Member { .. } | Op::IsDistinct => 1,
        _ => 0,
    };
    own + expr.args.iter().map(cost).sum::<usize>()
}

fn can_fail(expr: &Expr) -> bool {
    expr.any(&mut |part| match &part.op {
        Op::Cast(cast) => {
            !matches!(cast.conversion, Conversion::Same)
                && !matches!(part.args[0].op, Op::Const(_) | Op::Parameter(_))
        }
        Op::Call(call) => match (&call.callee, &part.args[..]) {
            (Callee::Builtin(it), [_, pattern]) if MATCHES.contains(&it.name) => {
                pattern.is_correlated()
            }
            (Callee::Builtin(it), _) => !INFALLIBLE.contains(&it.name),
            _ => true,
        },
        Op::Subquery(_) => true,
        _ => false,
    })
}
