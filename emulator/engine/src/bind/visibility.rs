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

    /// Whether the current role would see this row in the table. Not if the table is gone.
    pub fn admits(&self, session: &mut Session, row: &[Value]) -> Result<bool> {
        let Some(table) = session.catalog().relation(self.table).cloned() else {
            return Ok(false);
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
                Ok(BoundQuery {
                    plan: Plan::Unit,
                    columns,
                })
            })
        })?;
        Ok(execute::evaluate_over(session, &program, &[], &[row], table.columns.len())?.is_true())
    }
}
