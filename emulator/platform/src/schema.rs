//! The roles and schemas that Supabase puts in a database before a project's own SQL runs.

use emulator_engine::{Access, Database, Identity};
use emulator_types::{Error, Result};

/// Each script runs once in a database's life, in this order. Stored data may come from an
/// earlier release, so a released script never changes: a change is a new script at the end.
const SCRIPTS: &[(&str, &str)] = &[
    ("base.sql", include_str!("../sql/base.sql")),
    ("auth.sql", include_str!("../sql/auth.sql")),
    ("storage.sql", include_str!("../sql/storage.sql")),
    ("realtime.sql", include_str!("../sql/realtime.sql")),
    ("extensions.sql", include_str!("../sql/extensions.sql")),
    ("locks.sql", include_str!("../sql/locks.sql")),
    ("tables.sql", include_str!("../sql/tables.sql")),
    ("owners.sql", include_str!("../sql/owners.sql")),
];

/// Where a database keeps the names of the scripts that it has run, with a space between them.
const INSTALLED: &str = "platform_scripts";

/// Runs the scripts that this database has not run, all or none.
pub fn install(database: &Database) -> Result<()> {
    database.transaction(Access::Write, &Identity::new("supabase_admin"), |session| {
        let before = session.meta(INSTALLED)?.unwrap_or_default();
        let mut installed = before.clone();
        for (name, sql) in SCRIPTS {
            if !before.split(' ').any(|done| done == *name) {
                session.run_script(name, sql).map_err(|failure| {
                    Error::internal(format!(
                        "built-in {name}:{}: {}",
                        failure.line, failure.error
                    ))
                })?;
                installed = format!("{installed} {name}");
            }
        }
        if installed == before {
            Ok(())
        } else {
            session.set_meta(INSTALLED, installed.trim())
        }
    })
}
