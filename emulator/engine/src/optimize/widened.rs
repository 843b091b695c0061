//! Comparisons that cast an indexed column, as `due < now()` does a date. The cast hides the column,
//! so bounds in its own type are added beside them.

use emulator_types::{Type, datetime};

use super::Planner;
use super::estimate::conjuncts;
use super::pushdown::is_movable;
use crate::plan::{Cast, Comparison, Conversion, Expr, Op};

/// The column under a cast that keeps its order.
fn widened_column(side: &Expr) -> Option<&Expr> {
    let (Op::Cast(cast), [column]) = (&side.op, &side.args[..]) else {
        return None;
    };
    let is_widened = matches!(
        (column.ty, side.ty),
        (Type::DATE, Type::TIMESTAMP | Type::TIMESTAMPTZ) | (Type::TIMESTAMP, Type::TIMESTAMPTZ)
    );
    // With a precision, it would round.
    (is_widened && matches!(cast.conversion, Conversion::Builtin(.., -1))).then_some(column)
}

impl Planner<'_> {
    /// For the conditions of a filter. What it adds follows from them.
    pub(super) fn add_bounds(&mut self, conditions: &mut Vec<Expr>) {
        let mut added = Vec::new();
        for condition in conjuncts(&*conditions) {
            if let (Op::Compare(test), [left, right]) = (&condition.op, &condition.args[..]) {
                self.bounds(left, *test, right, &mut added);
                self.bounds(right, test.mirrored(), left, &mut added);
            }
        }
        conditions.append(&mut added);
    }

    fn bounds(
        &mut self,
        side: &Expr,
        test: Comparison,
        value: &Expr,
        out: &mut Vec<Expr>,
    ) -> Option<()> {
        use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual};
        let column = widened_column(side)?;
        let (table, position) = self.origin(column)?;
        let mut keys = table.indexes.iter().flat_map(|it| &it.keys);
        if !keys.any(|key| key.source.column() == Some(position))
            || !is_movable(value)
            || value.is_correlated()
            || !self.is_large(&table)
        {
            return None;
        }
        let sides = [[GreaterOrEqual, Greater, Equal], [LessOrEqual, Less, Equal]];
        for (tests, bound) in sides.into_iter().zip(datetime::BOUNDS) {
            let cast = Cast {
                conversion: Conversion::Builtin(bound, column.ty, -1),
                explicit: true,
            };
            let bound = Expr::new(Op::Cast(cast.into()), vec![value.clone()], column.ty);
            let condition = Expr::predicate(Op::Compare(tests[0]), vec![column.clone(), bound]);
            out.extend(tests.contains(&test).then_some(condition));
        }
        Some(())
    }
}
