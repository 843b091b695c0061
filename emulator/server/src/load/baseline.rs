//! What the Supabase CLI does to a new database, from `config.toml`, before any migration runs.

use emulator_engine::{Access, Database, Identity};
use emulator_platform::Config;
use emulator_syntax::quote_literal;

use super::{Record, as_postgres};
use crate::failure::Result;

/// What `api.auto_expose_new_tables = false` runs.
const WITHDRAW_DEFAULT_GRANTS: &str = "
    alter default privileges for role postgres in schema public
      revoke select, insert, update, delete on tables from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke usage, select on sequences from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke execute on functions from anon, authenticated, service_role;";

/// For a database that has only the platform's schemas.
pub fn prepare(database: &Database, config: &Config) -> Result<()> {
    add_jwt_settings(database, config)?;
    as_postgres(database, |session| {
        if !config.webhooks_enabled {
            session.run_batch("drop extension pg_net")?;
        }
        if !config.api.auto_expose_new_tables {
            session.run_batch(WITHDRAW_DEFAULT_GRANTS)?;
        }
        for (name, secret) in &config.db.vault {
            session.query(
                "select vault.create_secret($1, $2)",
                &[secret.as_str().into(), name.as_str().into()],
            )?;
        }
        Ok(Record::change(session, |_| {})?)
    })
}

/// Gives SQL the settings with which it signs tokens, unless it has them.
pub fn add_jwt_settings(database: &Database, config: &Config) -> Result<()> {
    let catalog = database.catalog();
    let settings = [
        ("app.settings.jwt_secret", config.auth.jwt_secret.clone()),
        ("app.settings.jwt_exp", config.auth.jwt_expiry.to_string()),
    ];
    let script: String = (settings.iter())
        .filter(|(name, _)| catalog.database().settings.iter().all(|(it, _)| it != name))
        .map(|(name, value)| {
            format!(
                "alter database postgres set {name} = {};",
                quote_literal(value)
            )
        })
        .collect();
    if script.is_empty() {
        return Ok(());
    }
    database.transaction(Access::Write, &Identity::new("supabase_admin"), |session| {
        Ok(session.run_batch(&script).map(drop)?)
    })
}
