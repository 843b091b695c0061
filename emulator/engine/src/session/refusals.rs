//! Statements that Supabase refuses, and that we tolerate in a project's migrations and seeds.
//! Comments elsewhere say that those files "get past" the refusal.
//!
//! Many projects were written for an older Supabase, where `postgres` could do more. So that they
//! load, a check that they would fail calls [`Session::refuse`] instead of failing. That notes the
//! error while such a file runs, and the loader makes it a warning, or under `strict` an error.

use std::cell::Cell;

use emulator_syntax::ScriptStatement;
use emulator_syntax::ast::{Statement, Transaction};
use emulator_types::{Error, Result, error};

use super::Session;
use super::statement::needs_own_transaction;

/// Whether refusals are being tolerated, and the first one that the running statement has met.
#[derive(Default)]
pub(super) struct Refusals {
    pub are_tolerated: bool,
    pub first: Cell<Option<Error>>,
}

impl Session {
    /// Tolerates refusals from now on, as in a migration.
    pub fn tolerate_refusals(&mut self) {
        self.refusals.are_tolerated = true;
    }

    /// If PL/pgSQL is ready to catch the error, it is raised, so that the code takes the path that
    /// it takes on Supabase.
    pub(super) fn refuse(&self, error: Error, fix: &'static str) -> Result<()> {
        if !self.refusals.are_tolerated || self.call_stack.expects(error.code) {
            return Err(error);
        }
        let first = &self.refusals.first;
        first.set(first.take().or(Some(error.with_hint(fix))));
        Ok(())
    }

    /// Meets what the Supabase CLI cannot run, as it sends a file a statement at a time.
    /// `in_block` is whether it would have sent `BEGIN` by now.
    pub(super) fn check_sendable(
        &self,
        source: &ScriptStatement,
        statement: &Statement,
        in_block: bool,
    ) -> Result<()> {
        if source.follows_psql_command {
            return self.refuse(
                error!(SYNTAX_ERROR, "syntax error at or near \"\\\""),
                "Take out the backslash command before this statement: the CLI is not psql.",
            );
        }
        if source.copy_data.is_some() {
            return self.refuse(
                error!(
                    SYNTAX_ERROR,
                    "the Supabase CLI cannot send COPY ... FROM stdin"
                ),
                "Use INSERT, as `supabase db dump --data-only` writes without --use-copy.",
            );
        }
        if let Some(command) = needs_own_transaction(statement).filter(|_| in_block) {
            return self.refuse(
                error!(
                    ACTIVE_SQL_TRANSACTION,
                    "{command} cannot run inside a transaction block"
                ),
                "Put it in a migration, outside BEGIN and COMMIT.",
            );
        }
        let command = match statement {
            _ if in_block => return Ok(()),
            Statement::Lock { .. } => "LOCK TABLE",
            Statement::DeclareCursor { hold: false, .. } => "DECLARE CURSOR",
            Statement::Transaction(Transaction::Savepoint(_)) => "SAVEPOINT",
            _ => return Ok(()),
        };
        self.refuse(
            error!(
                NO_ACTIVE_SQL_TRANSACTION,
                "{command} can only be used in transaction blocks"
            ),
            "Put BEGIN and COMMIT around it: the CLI adds none.",
        )
    }
}
