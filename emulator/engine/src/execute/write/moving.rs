//! A row that an update moves to another partition. To row triggers, that is a delete and an insert.

use emulator_syntax::ast::{LockStrength, LockWait};
use emulator_types::{Result, Value, bail};

use super::queue::Written;
use super::triggers::fire_for_row;
use super::{Event, Lineage, Timing, Writer, checks, indexes};
use crate::execute::Runtime;
use crate::execute::rows::{is_within_bounds, lock_row};
use crate::outcome::Row;
use crate::store::RowId;

impl Writer {
    /// Runs the BEFORE triggers of a move, if `new` belongs in another partition than `old`.
    pub(super) fn before_move(
        &mut self,
        session: &mut dyn Runtime,
        id: RowId,
        old: &[Value],
        new: Row,
    ) -> Result<Option<Row>> {
        let from = self.lineage(session, old)?;
        if is_within_bounds(session, from.leaf(), &new)? {
            return Ok(Some(new));
        }
        let to = self.lineage(session, &new)?;
        let has_triggers = from
            .tables()
            .chain(to.tables())
            .any(|it| !it.triggers.is_empty());
        // If the row has changed, the update finds that out and starts again.
        if has_triggers
            && lock_row(
                session,
                &self.table,
                id,
                LockStrength::Update,
                LockWait::Wait,
            )?
            .is_some()
        {
            return Ok(Some(new));
        }
        if fire_for_row(
            session,
            &from,
            Timing::Before,
            Event::Delete,
            &[],
            Some(old),
            None,
        )?
        .is_none()
        {
            return Ok(None);
        }
        let Some(new) = fire_for_row(
            session,
            &to,
            Timing::Before,
            Event::Insert,
            &[],
            None,
            Some(new),
        )?
        else {
            indexes::remove_row(session, &from, id, old, self.depth)?;
            let (old, new) = (Some((id, old)), None);
            return self
                .record(session, &from, Written { old, new }, &[])
                .map(|()| None);
        };
        require_in_place(session, &to, &new)?;
        checks::with_generated(session, to.leaf(), new, None).map(Some)
    }
}

/// Fails if a BEFORE INSERT trigger has made a row one of another partition.
pub(super) fn require_in_place(
    session: &mut dyn Runtime,
    lineage: &Lineage,
    row: &[Value],
) -> Result<()> {
    let leaf = lineage.leaf();
    let mut triggers = lineage
        .tables()
        .flat_map(|table| table.triggers.iter().map(|it| (table.oid, it)));
    let Some((table, _)) = triggers.find(|(_, it)| {
        it.timing == Timing::Before && it.for_each_row && it.events.contains(&Event::Insert)
    }) else {
        return Ok(());
    };
    if table != leaf.oid && !is_within_bounds(session, leaf, row)? {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "moving row to another partition during a BEFORE FOR EACH ROW trigger is not supported"
        );
    }
    checks::route(session, leaf, row).map(drop)
}
