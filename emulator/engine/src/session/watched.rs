//! A session's part in coverage and in races.

use std::sync::Arc;
use std::time::Duration;

use emulator_types::{Error, Result};

use super::statement::Need;
use super::{Database, Session};
use crate::catalog::{Oid, Relation};
use crate::ddl::Editor;
use crate::execute::Runtime;
use crate::plpgsql::Host;
use crate::watch::{CallState, Coverage, Turns};

/// How often a session looks whether its turn has come.
const POLL: Duration = Duration::from_micros(500);

/// The columns of system relations that show row security.
const RULE_COLUMNS: [&str; 6] = [
    "relrowsecurity",
    "rowsecurity",
    "polqual",
    "polwithcheck",
    "qual",
    "with_check",
];

impl Database {
    /// Has what runs here counted. Only the first one given counts.
    pub fn set_coverage(&self, coverage: Coverage) {
        self.watchers.coverage.get_or_init(|| coverage);
    }

    /// Where what runs here is counted, while it is.
    pub fn coverage(&self) -> Option<&Coverage> {
        self.watchers.coverage.get().filter(|it| it.is_on())
    }

    /// What orders the statements of a race.
    pub fn turns(&self) -> &Arc<Turns> {
        self.watchers.turns.get_or_init(Arc::default)
    }

    /// Where each call of its race is, if it has one.
    pub fn call_states(&self) -> Option<Vec<CallState>> {
        (self.turns()).states(|pid| !self.shared.blocking_pids(pid).is_empty())
    }
}

impl Session {
    /// Changes a table's definition as no statement could: with no check, lock or event trigger.
    pub fn edit_table(&mut self, table: Oid, edit: impl FnOnce(&mut Relation)) -> Result<()> {
        self.statement(Need::Nothing, |session| {
            session.catalog_mut().update(table, edit);
            Ok(())
        })
    }

    /// For a transaction that begins.
    pub(super) fn find_watchers(&mut self) {
        let turns = self.database.watchers.turns.get();
        self.state.turns = turns.filter(|it| it.enter(self.id())).cloned();
        self.state.coverage = self.database.coverage().cloned();
    }

    /// See [`Runtime::aside`].
    pub(super) fn run_aside(
        &mut self,
        work: &mut dyn FnMut(&mut dyn Runtime) -> Result<()>,
    ) -> Result<()> {
        // What it read could make another transaction fail.
        if self.transaction.is_serializable() {
            return Err(Error::unsupported("counting in a serializable transaction"));
        }
        let watchers = (self.state.coverage.take(), self.state.turns.take());
        let (notes, notices) = (self.notes.len(), self.notices.len());
        let random = std::mem::take(&mut self.random);
        let level = self.begin_subtransaction();
        self.settings.make_read_only();
        self.state.is_aside = true;
        let result = work(self);
        self.state.is_aside = false;
        self.end_subtransaction(level, false);
        self.transaction.modes = self.settings.current.modes;
        self.random = random;
        self.notes.truncate(notes);
        self.notices.truncate(notices);
        (self.state.coverage, self.state.turns) = watchers;
        result
    }

    /// See [`Runtime::await_turn`].
    pub(super) fn stop_for_turn(&mut self, statement: String) -> Result<()> {
        let Some(turns) = &self.state.turns else {
            return Ok(());
        };
        let place = self.call_stack.innermost().and_then(|(function, line)| {
            let function = self.catalog().function(function)?;
            Some(match function.body_origin(line) {
                Some(origin) => format!("{}() {}:{}", function.name, origin.file, origin.line),
                None => format!("{}() line {line}", function.name),
            })
        });
        turns.ask(self.id(), statement, place);
        // How long the other calls take must not decide what becomes of this one.
        self.transaction.budget_mut().lift_deadline();
        while turns.is_waiting(self.id()) {
            self.transaction.budget().sleep(POLL)?;
        }
        Ok(())
    }

    /// In a race, stops before the transaction ends with this command.
    pub(super) fn stop_before_end(&mut self, command: &str) {
        if let Some(turns) = &self.state.turns
            && turns.is_end_a_turn(self.id(), self.backend().transaction_id().is_some())
        {
            // A session that is terminated meanwhile finds that out for itself.
            let _ = self.stop_for_turn(command.to_owned());
        }
    }

    /// A test that reads policies from the catalog can notice any change to them.
    pub(super) fn note_system_read(&self, relation: Oid, wanted: &[bool]) {
        if let Some(coverage) = &self.state.coverage
            && let Some(relation) = self.catalog().relation(relation)
            && relation.columns.iter().enumerate().any(|(at, column)| {
                RULE_COLUMNS.contains(&&*column.name) && wanted.get(at) != Some(&false)
            })
        {
            coverage.depend_on_every_rule();
        }
    }
}
