//! Running what the catalog keeps as text: defaults, checks, index keys, views.

use emulator_types::{Error, Result, Value};

use super::Runtime;
use super::plans::{PlanCache, planned};
use crate::catalog::Definition;
use crate::outcome::Row;
use crate::plan::Parameters;

impl Definition {
    /// Evaluates an expression on no row (a default), one row of its subject, `[OLD, NEW]`
    /// (either may be empty), or `[[VALUE]]`.
    pub(crate) fn evaluate(&self, session: &mut dyn Runtime, rows: &[&[Value]]) -> Result<Value> {
        let plans = (self.plans()).get_or_make(|| Ok::<_, Error>(PlanCache::default()))?;
        let program = plans.get(session, Parameters::default(), |it| self.compile(it))?;
        let width = self.row_width(session.catalog());
        super::evaluate_over(session, &program, &[], rows, width)
    }

    /// Runs a view's query, to fill a materialized view.
    pub(crate) fn view_rows(&self, session: &mut dyn Runtime) -> Result<Vec<Row>> {
        let program = planned(session, &[], |it| self.compile_query(it))?;
        Ok(super::run(session, &program, &[], usize::MAX)?.rows)
    }
}
