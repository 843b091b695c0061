//! `DO INSTEAD NOTHING` rules, which make a statement pass over rows.

use emulator_types::{Result, Value};

use super::Event;
use crate::catalog::Relation;
use crate::execute::Runtime;

/// Whether a rule leaves a statement with nothing to do, not even to fire triggers.
pub(crate) fn cancels_statement(session: &dyn Runtime, table: &Relation, event: Event) -> bool {
    let mut rules = table.rules.iter();
    rules.any(|rule| {
        rule.event == event && rule.condition.is_none() && rule.firing.fires(session.is_replica())
    })
}

/// Whether a rule keeps one row from being written. `rows` are OLD and NEW.
pub(super) fn cancels_row(
    session: &mut dyn Runtime,
    table: &Relation,
    event: Event,
    rows: [&[Value]; 2],
) -> Result<bool> {
    for rule in table.rules.iter().filter(|rule| rule.event == event) {
        let applies = match &rule.condition {
            _ if !rule.firing.fires(session.is_replica()) => false,
            Some(condition) => condition.evaluate(session, &rows)?.is_true(),
            None => true,
        };
        if applies {
            return Ok(true);
        }
    }
    Ok(false)
}
