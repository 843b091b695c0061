//! Row security for rows that are in hand, not read from their table: those of the change feed.

use emulator_types::{Result, Value};

use super::Runtime;
use super::plans::PlanCache;
use crate::bind::{Context, Part, compile_visibility};
use crate::catalog::Oid;
use crate::plan::Parameters;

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
    pub(crate) fn admits(
        &self,
        session: &mut dyn Runtime,
        rows: &[&[Value]],
    ) -> Result<Vec<Result<bool>>> {
        let Some(table) = session.catalog().relation(self.table).cloned() else {
            return Ok(vec![Ok(false); rows.len()]);
        };
        let compile = |it: &dyn Context| compile_visibility(it, &table);
        let program = self.plans.get(session, Parameters::default(), compile)?;
        if let Some(guard) = program.guards.iter().find(|it| it.table == table.oid) {
            super::watched::count_rows(session, *guard, Part::Using, rows)?;
        }
        Ok(super::test_each(
            session,
            &program,
            rows,
            table.columns.len(),
        ))
    }
}
