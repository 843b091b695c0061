//! `rank(x) WITHIN GROUP (ORDER BY key)` and its kin, which say where a row would stand. They are
//! bound as counts of the rows that sort before it.

use emulator_syntax::ast::{self, ExprKind, IsTest, Literal, QualifiedName};
use emulator_types::{Result, Type, bail};

use crate::bind::Binder;
use crate::plan::Expr;

pub fn is_hypothetical(call: &ast::FunctionCall) -> bool {
    call.within_group
        && matches!(
            call.name.name.as_str(),
            "rank" | "dense_rank" | "percent_rank" | "cume_dist"
        )
}

/// Whether a row's `key` sorts before `value`, or on a tie, `tied`.
fn precedes(key: &ast::OrderBy, value: &ast::Expr, tied: ast::Expr) -> ast::Expr {
    let (left, right) = (Box::new(key.expr.clone()), Box::new(value.clone()));
    let same = ExprKind::IsDistinct {
        left: left.clone(),
        right: right.clone(),
        negated: true,
    };
    let negated = !key.nulls_first.unwrap_or(key.descending);
    let by_null = ExprKind::Is {
        operand: left.clone(),
        test: IsTest::Null,
        negated,
    };
    let by_value = ExprKind::Binary {
        operator: if key.descending { ">" } else { "<" }.into(),
        left,
        right,
    };
    let otherwise = ExprKind::Coalesce(vec![by_value.into(), by_null.into()]);
    ExprKind::Case {
        operand: None,
        branches: vec![(same.into(), tied)],
        otherwise: Some(Box::new(otherwise.into())),
    }
    .into()
}

impl Binder<'_> {
    pub fn hypothetical_call(&mut self, call: &ast::FunctionCall) -> Result<Expr> {
        self.note_lowered_form();
        let name = call.name.name.as_str();
        if call.args.len() != call.order_by.len() {
            bail!(
                UNDEFINED_FUNCTION,
                "{name} needs as many direct arguments as ordering columns"
            );
        }
        let tied: ast::Expr = ExprKind::Literal(Literal::Bool(name == "cume_dist")).into();
        let before = call
            .order_by
            .iter()
            .zip(&call.args)
            .rfold(tied, |tied, (key, value)| precedes(key, &value.value, tied));
        let keys: ast::Expr =
            ExprKind::Row(call.order_by.iter().map(|key| key.expr.clone()).collect()).into();
        let mut count = |condition: Option<ast::Expr>| {
            let conditions: Vec<_> = call.filter.iter().cloned().chain(condition).collect();
            self.call(&ast::FunctionCall {
                name: QualifiedName::new("pg_catalog", "count"),
                args: vec![keys.clone().into()],
                distinct: name == "dense_rank",
                filter: Some(ExprKind::And(conditions).into()),
                ..Default::default()
            })
        };
        let (earlier, all) = (count(Some(before))?, count(None)?);
        let one = || Expr::constant(1, Type::INT8);
        let (part, whole) = match name {
            "percent_rank" => (
                earlier,
                Expr::new(
                    crate::plan::Op::Extreme(std::cmp::Ordering::Greater),
                    vec![all, one()],
                    Type::INT8,
                ),
            ),
            "cume_dist" => (
                self.operator("+", vec![earlier, one()])?,
                self.operator("+", vec![all, one()])?,
            ),
            _ => return self.operator("+", vec![earlier, one()]),
        };
        let part = self.implicit(part, Type::FLOAT8)?;
        self.operator("/", vec![part, whole])
    }
}
