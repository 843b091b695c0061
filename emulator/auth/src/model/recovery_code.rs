//! `auth.mfa_recovery_code_sets`, of which a user has at most one, and the codes of each.

use std::time::Duration;

use uuid::Uuid;

use super::{Factor, Time};
use crate::context::Transaction;
use crate::error::Result;

const MOST_FAILURES: i64 = 5;
const LOCKOUT: Duration = Duration::from_secs(15 * 60);

record! {
    #[derive(Debug)]
    struct RecoverySet in "auth.mfa_recovery_code_sets" {
        id: Uuid,
        user_id: Uuid,
        mfa_factor_id: Uuid,
        failed_verification_count: i64,
        verification_locked_until: Option<Time>,
        created_at: Time,
        updated_at: Time,
    }
}

record! {
    #[derive(Debug)]
    struct RecoveryCode in "auth.mfa_recovery_codes" {
        id: Uuid,
        mfa_recovery_code_set_id: Uuid,
        code_hash: String,
        consumed_at: Option<Time>,
        created_at: Time,
    }
}

impl RecoverySet {
    /// Stores a set that has no codes yet.
    pub(crate) fn create(tx: &mut Transaction, factor: &Factor) -> Result<Self> {
        let set = Self {
            id: Uuid::new_v4(),
            user_id: factor.user_id,
            mfa_factor_id: factor.id,
            failed_verification_count: 0,
            verification_locked_until: None,
            created_at: tx.now(),
            updated_at: tx.now(),
        };
        tx.insert(&set)?;
        Ok(set)
    }

    pub(crate) fn codes(&self, tx: &mut Transaction) -> Result<Vec<RecoveryCode>> {
        tx.all("mfa_recovery_code_set_id = $1", &[self.id.into()])
    }

    pub(crate) fn add_code(&self, tx: &mut Transaction, code_hash: String) -> Result<()> {
        tx.insert(&RecoveryCode {
            id: Uuid::new_v4(),
            mfa_recovery_code_set_id: self.id,
            code_hash,
            consumed_at: None,
            created_at: tx.now(),
        })
    }

    pub(crate) fn delete_codes(&self, tx: &mut Transaction) -> Result<()> {
        tx.delete::<RecoveryCode>("mfa_recovery_code_set_id = $1", &[self.id.into()])
    }

    pub(crate) fn is_locked(&self, now: Time) -> bool {
        self.verification_locked_until.is_some_and(|end| now < end)
    }

    /// Counts a wrong code against a set that is not locked. After a lockout it counts from one.
    pub(crate) fn count_failure(&mut self, tx: &mut Transaction) -> Result<()> {
        let failures = match self.verification_locked_until {
            Some(_) => 1,
            None => self.failed_verification_count + 1,
        };
        update!(
            tx,
            self {
                failed_verification_count: failures,
                verification_locked_until: (failures >= MOST_FAILURES).then(|| tx.now() + LOCKOUT),
            }
        )
    }

    pub(crate) fn forgive(&mut self, tx: &mut Transaction) -> Result<()> {
        update!(
            tx,
            self {
                failed_verification_count: 0,
                verification_locked_until: None
            }
        )
    }
}

impl RecoveryCode {
    pub(crate) fn consume(&self, tx: &mut Transaction) -> Result<()> {
        let sql = "update auth.mfa_recovery_codes set consumed_at = $2 where id = $1";
        tx.execute(sql, &[self.id.into(), tx.now().into()])
    }
}
