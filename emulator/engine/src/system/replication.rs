//! Replication slots. Projects make them for sync services; here nothing reads from one.

use emulator_types::{Result, Value, bail};

use super::{Inspector, Scan, Source, emit};
use crate::catalog::{DATABASE, DatabaseProperties};

pub(super) const SOURCES: &[Source] = &[Source::new(
    "pg_replication_slots",
    "slot_name, plugin, slot_type = logical, datoid = 5, database = $database, temporary = f,
        active = f, wal_status = reserved",
    slots,
)];

fn slots(scan: &mut Scan) -> Result<()> {
    for (name, plugin) in &scan.catalog().database().replication_slots {
        emit! { scan, name, plugin }
    }
    Ok(())
}

fn has_slot(session: &dyn Inspector, name: &str) -> bool {
    session
        .catalog()
        .database()
        .replication_slots
        .iter()
        .any(|(slot, _)| slot == name)
}

fn change(
    session: &mut dyn Inspector,
    edit: impl FnOnce(&mut Vec<(String, String)>),
) -> Result<()> {
    if !session
        .catalog()
        .role(session.current_role())
        .is_some_and(|role| role.replication)
    {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to use replication slots"
        );
    }
    crate::execute::require_writable(session, "a change of replication slots", [])?;
    session
        .catalog_mut()
        .update(DATABASE, |database: &mut DatabaseProperties| {
            edit(&mut database.replication_slots)
        });
    Ok(())
}

/// `pg_create_logical_replication_slot`.
pub(super) fn create_slot(session: &mut dyn Inspector, args: &[Value]) -> Result<Vec<Vec<Value>>> {
    let (name, plugin) = (args[0].text()?, args[1].text()?);
    if has_slot(session, name) {
        bail!(
            DUPLICATE_OBJECT,
            "replication slot \"{name}\" already exists"
        );
    }
    change(session, |slots| slots.push((name.into(), plugin.into())))?;
    Ok(vec![vec![name.into(), Value::Null]])
}

/// `pg_drop_replication_slot`.
pub(super) fn drop_slot(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let name = args[0].text()?;
    if !has_slot(session, name) {
        bail!(
            UNDEFINED_OBJECT,
            "replication slot \"{name}\" does not exist"
        );
    }
    change(session, |slots| slots.retain(|(slot, _)| slot != name))?;
    Ok(Value::void())
}
