//! Locking rows, and testing a row again after another transaction has changed it.

use std::sync::Arc;

use emulator_syntax::ast::{LockStrength, LockWait};

use super::{Expr, JoinKind, Plan, Slot};
use crate::catalog::Relation;

/// `FOR UPDATE` and its kin: locks the table rows that each input row was made of.
#[derive(Clone, Debug)]
pub struct LockRows {
    pub input: Plan,
    pub marks: Vec<RowMark>,
    pub recheck: Recheck,
}

/// One table to be locked.
#[derive(Clone, Debug)]
pub struct RowMark {
    pub table: Arc<Relation>,
    /// By column position.
    pub slots: Vec<Slot>,
    pub row_id: Slot,
    pub strength: LockStrength,
    pub wait: LockWait,
}

/// All that a plan does above the scans of its locked tables, in order.
///
/// Under READ COMMITTED, a row may have a newer version by the time that it is locked. That version
/// is put in the scan's slots and these steps run again. The other tables' slots stay as they are,
/// so as in Postgres the row is tested with the rows that it was joined to, and no others.
#[derive(Clone, Debug, Default)]
pub struct Recheck(pub Vec<RecheckStep>);

#[derive(Clone, Debug)]
pub enum RecheckStep {
    /// Unless all hold, the row is dropped.
    Test(Vec<Expr>),
    Compute(Vec<(Slot, Expr)>),
    /// Unless all hold, an outer join has no match, and the slots of its inner side become null.
    Match(Vec<Expr>, Vec<Slot>),
}

impl Recheck {
    /// For a plan that is bound and not yet optimized, and the `row_id` slots of its locked scans.
    pub fn of(plan: &mut Plan, row_ids: &[Slot]) -> Self {
        let mut recheck = Self::default();
        recheck.add(plan, row_ids);
        recheck
    }

    /// Gives whether the plan's rows come from a locked scan.
    fn add(&mut self, plan: &mut Plan, row_ids: &[Slot]) -> bool {
        let (is_locked, step) = match plan {
            Plan::Scan(scan) => return scan.row_id.is_some_and(|slot| row_ids.contains(&slot)),
            Plan::Sort { input, .. } | Plan::With { input, .. } => return self.add(input, row_ids),
            Plan::Filter { input, conditions } => (
                self.add(input, row_ids),
                RecheckStep::Test(conditions.clone()),
            ),
            Plan::Project { input, outputs } => (
                self.add(input, row_ids),
                RecheckStep::Compute(outputs.clone()),
            ),
            Plan::Join(join) => {
                let (left, right) = (
                    self.add(&mut join.left, row_ids),
                    self.add(&mut join.right, row_ids),
                );
                let conditions = join.conditions.clone();
                let step = match join.kind == JoinKind::Inner || right {
                    true => RecheckStep::Test(conditions),
                    false => RecheckStep::Match(conditions, join.right.written()),
                };
                (left || right, step)
            }
            _ => return false,
        };
        self.0.extend(is_locked.then_some(step));
        is_locked
    }

    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        for step in &mut self.0 {
            match step {
                RecheckStep::Test(conditions) | RecheckStep::Match(conditions, _) => {
                    conditions.iter_mut().for_each(&mut *visit)
                }
                RecheckStep::Compute(outputs) => outputs.iter_mut().for_each(|it| visit(&mut it.1)),
            }
        }
    }
}
