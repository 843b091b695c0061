//! Drawing from sequences. A rollback gives no value back.

use std::collections::BTreeMap;

use emulator_types::{Result, Value, bail, error};

use super::Session;
use super::statement::Need;
use crate::catalog::{Oid, Privileges, Sequence};
use crate::store::SequenceState;

/// What this session has drawn, for `currval` and `lastval`.
#[derive(Default)]
pub(super) struct Drawn {
    values: BTreeMap<Oid, i64>,
    pub last: Option<Oid>,
}

/// These check no privilege; the SQL functions of the same names do.
impl Session {
    fn sequence(&self, oid: Oid) -> Result<(&str, &Sequence)> {
        let relation = self.table(oid)?;
        match &relation.sequence {
            Some(sequence) => Ok((&relation.name, sequence)),
            None => bail!(WRONG_OBJECT_TYPE, "\"{}\" is not a sequence", relation.name),
        }
    }

    /// The sequence that an argument names, if the role holds one of the privileges on it.
    pub(super) fn permitted_sequence(&self, argument: &Value, any_of: Privileges) -> Result<Oid> {
        let oid = argument.int()? as Oid;
        let (name, _) = self.sequence(oid)?;
        if !self
            .catalog
            .has_table_privilege(self.current_role(), self.table(oid)?, any_of)
        {
            bail!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied for sequence {name}"
            );
        }
        Ok(oid)
    }

    /// `last_value` and `is_called`.
    pub fn sequence_state(&mut self, oid: Oid) -> Result<(i64, bool)> {
        self.statement(Need::Read, &mut |session| {
            let start = session.sequence(oid)?.1.start;
            let state = session.lease()?.sequence(oid)?;
            Ok(state.map_or((start, false), |state| (state.last_value, state.is_called)))
        })
    }

    /// Advances a sequence.
    pub fn nextval(&mut self, oid: Oid) -> Result<i64> {
        self.statement(Need::Write, &mut |session| {
            session.require_write("nextval()")?;
            let (last, is_called) = session.sequence_state(oid)?;
            let value = if is_called {
                session.value_after(oid, last)?
            } else {
                last
            };
            session.lease()?.set_sequence(
                oid,
                Some(SequenceState {
                    last_value: value,
                    is_called: true,
                }),
            );
            session.drawn.values.insert(oid, value);
            session.drawn.last = Some(oid);
            Ok(value)
        })
    }

    fn value_after(&self, oid: Oid, last: i64) -> Result<i64> {
        let (
            name,
            &Sequence {
                increment,
                min,
                max,
                cycle,
                ..
            },
        ) = self.sequence(oid)?;
        let (end, limit, wrapped) = if increment > 0 {
            ("maximum", max, min)
        } else {
            ("minimum", min, max)
        };
        match last
            .checked_add(increment)
            .filter(|next| (min..=max).contains(next))
        {
            Some(next) => Ok(next),
            None if cycle => Ok(wrapped),
            None => bail!(
                SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
                "nextval: reached {end} value of sequence \"{name}\" ({limit})"
            ),
        }
    }

    /// The value that this session last drew.
    pub fn currval(&self, oid: Oid) -> Result<i64> {
        let (name, _) = self.sequence(oid)?;
        self.drawn.values.get(&oid).copied().ok_or_else(|| {
            error!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "currval of sequence \"{name}\" is not yet defined in this session"
            )
        })
    }

    /// Moves a sequence.
    pub fn setval(&mut self, oid: Oid, value: i64, is_called: bool) -> Result<()> {
        self.statement(Need::Write, &mut |session| {
            session.require_write("setval()")?;
            let (name, &Sequence { min, max, .. }) = session.sequence(oid)?;
            if !(min..=max).contains(&value) {
                bail!(
                    NUMERIC_VALUE_OUT_OF_RANGE,
                    "setval: value {value} is out of bounds for sequence \"{name}\" ({min}..{max})"
                );
            }
            session.lease()?.set_sequence(
                oid,
                Some(SequenceState {
                    last_value: value,
                    is_called,
                }),
            );
            if is_called {
                session.drawn.values.insert(oid, value);
            }
            Ok(())
        })
    }

    /// For CREATE SEQUENCE and RESTART: the next value will be `value`. A rollback undoes it.
    pub(crate) fn restart_sequence(&mut self, oid: Oid, value: i64) -> Result<()> {
        let lease = self.write_lease()?;
        let before = lease.sequence(oid)?;
        lease.set_sequence(
            oid,
            Some(SequenceState {
                last_value: value,
                is_called: false,
            }),
        );
        self.transaction.restarts.push((oid, before));
        Ok(())
    }
}
