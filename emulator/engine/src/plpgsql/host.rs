//! What the interpreter needs of its session.

use emulator_syntax::ast::{FetchDirection, Query};
use emulator_types::{Error, Result};

use super::CallStack;
use crate::catalog::Origin;
use crate::execute::{Opened, Prepared, Runtime};
use crate::outcome::{Outcome, Severity};
use crate::plan::Parameters;

/// What closes a cursor, if nothing does so before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lifetime {
    Transaction,
    /// `WITH HOLD`: only the rollback of the transaction that opened it.
    Hold,
    /// The end of its `FOR` loop, whatever transactions end inside that.
    Loop,
}

/// A [`Runtime`] with messages, cursors and subtransactions.
pub(crate) trait Host: Runtime {
    fn call_stack(&self) -> &CallStack;
    fn call_stack_mut(&mut self) -> &mut CallStack;

    /// Where the running statement is, if it comes from a file.
    fn origin(&self) -> Option<&Origin>;
    /// Sends the client a message.
    fn notice(&mut self, severity: Severity, report: Error);
    /// Runs a statement whose rows will be thrown away.
    fn run_unread(&mut self, statement: &Prepared, parameters: Parameters) -> Result<Outcome>;

    /// A query's result for [`Self::open_cursor`].
    fn cursor_rows(&mut self, query: &Query, parameters: Parameters) -> Result<Opened>;
    /// Opens a cursor on a result, and gives its name.
    fn open_cursor(
        &mut self,
        name: Option<&str>,
        result: Opened,
        lifetime: Lifetime,
        scroll: Option<bool>,
    ) -> Result<String>;
    fn fetch_cursor(
        &mut self,
        name: &str,
        direction: FetchDirection<i64>,
        discards: bool,
    ) -> Result<Outcome>;
    fn close_cursor(&mut self, name: &str) -> Result<()>;

    /// COMMIT or ROLLBACK inside a procedure or DO block.
    fn end_and_chain(&mut self, commit: bool) -> Result<()>;
    /// Makes a savepoint, and gives its level.
    fn begin_subtransaction(&mut self) -> usize;
    /// Forgets a savepoint, and keeps or undoes what was done since.
    fn end_subtransaction(&mut self, level: usize, keep: bool);
}

impl dyn Host {
    /// Whether `plpgsql.extra_errors` names a check.
    pub(super) fn makes_error_of(&self, check: &str) -> bool {
        let listed = self.setting_text("plpgsql.extra_errors");
        listed.is_some_and(|it| {
            it.split(',')
                .any(|name| [check, "all"].contains(&name.trim()))
        })
    }

    /// Runs `work`, and if it fails undoes it and leaves the transaction usable.
    pub(super) fn savepoint<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let level = self.begin_subtransaction();
        let result = work(self);
        self.end_subtransaction(level, result.is_ok());
        result
    }

    /// Runs `work` and undoes it, whatever it gives.
    pub(super) fn dry_run<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let level = self.begin_subtransaction();
        let result = work(self);
        self.end_subtransaction(level, false);
        result
    }
}
