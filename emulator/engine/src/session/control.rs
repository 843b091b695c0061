//! BEGIN, COMMIT, ROLLBACK and savepoints, as statements.

use emulator_syntax::ast::{Transaction, TransactionModes};
use emulator_types::{Result, bail, error};

use super::Session;
use super::setting_values::TRANSACTION_MODES;
use super::transaction::{Block, aborted};
use crate::outcome::{Outcome, Severity};

impl Session {
    pub(super) fn control_transaction(&mut self, statement: &Transaction) -> Result<Outcome> {
        let failed = self.progress.failed;
        let tag = match statement {
            Transaction::Commit { chain } => {
                self.end_block(!failed, *chain)?;
                if failed { "ROLLBACK" } else { "COMMIT" }
            }
            Transaction::Rollback { chain } => {
                self.end_block(false, *chain)?;
                "ROLLBACK"
            }
            Transaction::RollbackTo(name) => {
                let level = self.savepoint_level(name, "ROLLBACK TO SAVEPOINT")?;
                self.undo_savepoint(level);
                "ROLLBACK"
            }
            _ if failed => return Err(aborted()),
            Transaction::Begin { modes, start } => {
                if self.progress.block == Block::Explicit {
                    let report = error!(
                        ACTIVE_SQL_TRANSACTION,
                        "there is already a transaction in progress"
                    );
                    self.notice(Severity::Warning, report);
                }
                self.open(Block::Explicit);
                self.set_modes(modes, false)?;
                if *start { "START TRANSACTION" } else { "BEGIN" }
            }
            Transaction::Savepoint(name) => {
                self.require_block("SAVEPOINT")?;
                self.push_savepoint(Some(name.clone()));
                "SAVEPOINT"
            }
            Transaction::Release(name) => {
                let level = self.savepoint_level(name, "RELEASE SAVEPOINT")?;
                self.settings
                    .restore_access(&self.progress.savepoints[level].settings);
                self.release_savepoint(level);
                "RELEASE"
            }
            Transaction::SetModes { modes, session } => {
                if !session && self.progress.block == Block::None {
                    let report = error!(
                        NO_ACTIVE_SQL_TRANSACTION,
                        "SET TRANSACTION can only be used in transaction blocks"
                    );
                    self.notice(Severity::Warning, report);
                }
                self.set_modes(modes, *session)?;
                "SET"
            }
        };
        Ok(Outcome::command(tag))
    }

    fn end_block(&mut self, commit: bool, chain: bool) -> Result<()> {
        if chain {
            self.require_block(if commit {
                "COMMIT AND CHAIN"
            } else {
                "ROLLBACK AND CHAIN"
            })?;
        } else if self.progress.block != Block::Explicit {
            let report = error!(
                NO_ACTIVE_SQL_TRANSACTION,
                "there is no transaction in progress"
            );
            self.notice(Severity::Warning, report);
        }
        let mode = |name| (name, self.setting(name).unwrap_or_default());
        let chained = chain.then(|| TRANSACTION_MODES.map(mode));
        if commit {
            self.commit()?;
        } else {
            self.rollback();
        }
        if let Some(modes) = chained {
            self.open_chained(modes.into());
        }
        Ok(())
    }

    pub(super) fn set_modes(&mut self, modes: &TransactionModes, for_session: bool) -> Result<()> {
        let prefix = if for_session {
            "default_transaction"
        } else {
            "transaction"
        };
        if let Some(level) = modes.isolation {
            self.set_config(&format!("{prefix}_isolation"), level, !for_session)?;
        }
        for (name, value) in [
            ("read_only", modes.read_only),
            ("deferrable", modes.deferrable),
        ] {
            if let Some(value) = value {
                self.set_config(
                    &format!("{prefix}_{name}"),
                    &value.to_string(),
                    !for_session,
                )?;
            }
        }
        Ok(())
    }

    pub(super) fn require_block(&self, command: &str) -> Result<()> {
        if self.progress.block != Block::Explicit {
            bail!(
                NO_ACTIVE_SQL_TRANSACTION,
                "{command} can only be used in transaction blocks"
            );
        }
        Ok(())
    }

    fn savepoint_level(&self, name: &str, command: &str) -> Result<usize> {
        self.require_block(command)?;
        let mut savepoints = self.progress.savepoints.iter();
        savepoints
            .rposition(|savepoint| savepoint.name.as_deref() == Some(name))
            .ok_or_else(|| {
                error!(
                    INVALID_SAVEPOINT_SPECIFICATION,
                    "savepoint \"{name}\" does not exist"
                )
            })
    }
}
