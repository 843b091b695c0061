//! EXPLAIN. The emulator has no plan or cost of Postgres's to show, so the statement works only
//! where nothing reads its rows: in a script, and in PL/pgSQL's EXECUTE without INTO.

use emulator_syntax::ast::Statement;
use emulator_types::Result;

use super::Session;
use crate::execute::Prepared;
use crate::outcome::Outcome;
use crate::plan::Parameters;

impl Session {
    /// As [`Self::run_with`], for a caller that throws the rows away.
    pub(super) fn run_unread(
        &mut self,
        prepared: &Prepared,
        parameters: Parameters,
    ) -> Result<Outcome> {
        let Statement::Explain { options, statement } = prepared.statement() else {
            return self.run_with(prepared, parameters);
        };
        let explained = Prepared::new((**statement).clone());
        let analyze = options
            .iter()
            .rfind(|it| matches!(&*it.name, "analyze" | "analyse"));
        if analyze.is_some_and(|it| !matches!(it.value.as_deref(), Some("false" | "off" | "0"))) {
            self.run_with(&explained, parameters)?;
        } else {
            self.describe(&explained, parameters)?;
        }
        Ok(Outcome::command("EXPLAIN"))
    }
}
