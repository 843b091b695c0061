//! Row security for rows that are in hand, not read from their table: those of the change feed.

use emulator_types::{Result, Value};

use super::compile::compile;
use super::query::BoundQuery;
use super::scope::ItemColumn;
use crate::catalog::{Oid, PolicyCommand};
use crate::plan::{Expr, Op, Plan};
use crate::prepared::{Parameters, PlanCache};
use crate::{Session, execute};

/// One table's SELECT policies, compiled once for each role.
#[derive(Debug)]
pub struct RowVisibility {
    table: Oid,
    plans: PlanCache,
}

impl RowVisibility {
    /// For the table with this OID.
    pub fn new(table: Oid) -> Self {
        Self {
            table,
            plans: PlanCache::default(),
        }
    }

    /// For each row, whether the current role would see it in the table. A policy may fail on one
    /// row and not on others.
    pub fn admits(&self, session: &mut Session, rows: &[&[Value]]) -> Result<Vec<Result<bool>>> {
        let Some(table) = session.catalog().relation(self.table).cloned() else {
            return Ok(vec![Ok(false); rows.len()]);
        };
        let none = Parameters::default();
        let program = self.plans.get(session, none, |session| {
            compile(session, none, |binder| {
                let slots = binder.new_slots(table.columns.len());
                let filters = binder.row_filters(
                    &table,
                    &slots,
                    binder.scope.role,
                    &[PolicyCommand::Select],
                )?;
                let columns = vec![ItemColumn::new(
                    String::new(),
                    Expr::junction(Op::And, filters),
                )];
                // With rows to come, `auth.uid()` and its like are evaluated once for them all.
                let plan = Plan::Values {
                    rows: Vec::new(),
                    slots,
                };
                Ok(BoundQuery { plan, columns })
            })
        })?;
        Ok(execute::test_each(
            session,
            &program,
            rows,
            table.columns.len(),
        ))
    }
}
