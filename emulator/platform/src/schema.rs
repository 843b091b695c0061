//! The roles and schemas that Supabase puts in a database before a project's own SQL runs.

use emulator_engine::{Access, Database, FileKind, Identity, ScriptError, Session};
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
    ("publications.sql", include_str!("../sql/publications.sql")),
];

type Upgrade = fn(&mut Session) -> Result<()>;

/// What stored data needs that no script can say. Their names stand among those of the scripts.
const UPGRADES: &[(&str, Upgrade)] = &[
    ("function_numbers", Session::reindex_function_names),
    ("inherited_indexes", Session::inherit_indexes),
];

/// Where a database keeps the names of the scripts that it has run, with a space between them.
const INSTALLED: &str = "platform_scripts";

/// The classes of SQLSTATE that no project causes: the machine's, and our own.
const FAULTS: [&str; 4] = ["53", "57", "58", "XX"];

/// Whether the file of an object's origin is one of Supabase's scripts, and not a project's.
pub fn is_built_in(file: &str) -> bool {
    SCRIPTS.iter().any(|(name, _)| *name == file)
}

/// Runs the scripts that this database has not run, in one transaction. A stored project may have
/// dropped or remade what a statement names. That statement is then left out, so the data opens.
pub fn install(database: &Database) -> Result<()> {
    let superuser = Identity::new("supabase_admin").with("event_triggers", "off");
    database.transaction(Access::Write, &superuser, |session| {
        let before = session.meta(INSTALLED)?.unwrap_or_default();
        let is_stored = !before.is_empty();
        let mut installed = before.clone();
        for (name, sql) in SCRIPTS {
            if before.split(' ').any(|done| done == *name) {
                continue;
            }
            let report = session.run_project_file(name, sql, FileKind::Migration, is_stored);
            let is_fatal =
                |it: &&ScriptError| !is_stored || FAULTS.contains(&it.error.code.class());
            if let Some(failure) = report.failures.iter().find(is_fatal) {
                let (line, error) = (failure.line, &failure.error);
                return Err(Error::internal(format!("built-in {name}:{line}: {error}")));
            }
            installed = format!("{installed} {name}");
        }
        for (name, upgrade) in UPGRADES {
            if !before.split(' ').any(|done| done == *name) {
                if is_stored {
                    upgrade(session)?;
                }
                installed = format!("{installed} {name}");
            }
        }
        complete_graphql(session)?;
        if installed == before {
            Ok(())
        } else {
            session.set_meta(INSTALLED, installed.trim())
        }
    })
}

/// Data from an earlier release may hold pg_graphql without its functions. Where a project's own
/// functions are in their way, it stays as it is, so the data opens.
fn complete_graphql(session: &mut Session) -> Result<()> {
    let catalog = session.catalog().clone();
    if let Some(extension) = catalog.extension_named("pg_graphql")
        && (catalog.functions_in(extension.schema, "resolve").next()).is_none()
    {
        session.run_batch(
            "do $$ begin
               drop extension pg_graphql;
               create extension pg_graphql;
             exception when syntax_error_or_access_rule_violation or dependent_objects_still_exist then
             end $$",
        )?;
    }
    Ok(())
}
