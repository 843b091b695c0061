//! What the Supabase CLI does to a new database, from `config.toml`, before any migration runs.

use emulator_engine::{Access, Database, Identity};
use emulator_platform::Config;
use emulator_syntax::quote_literal;

use super::{Record, as_postgres};
use crate::failure::Result;
use crate::project::digest;

/// What `api.auto_expose_new_tables = false` runs.
const WITHDRAW_DEFAULT_GRANTS: &str = "
    alter default privileges for role postgres in schema public
      revoke select, insert, update, delete on tables from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke usage, select on sequences from anon, authenticated, service_role;
    alter default privileges for role postgres in schema public
      revoke execute on functions from anon, authenticated, service_role;";

/// For a database that has only the platform's schemas.
pub fn prepare(database: &Database, config: &Config, keeps_pg_net: bool) -> Result<()> {
    set_jwt_settings(database, config, &Record::default())?;
    as_postgres(database, |session| {
        if !config.webhooks_enabled && !keeps_pg_net {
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
        Ok(())
    })
}

/// Gives SQL the settings with which it signs tokens, if they have changed since the record.
pub fn set_jwt_settings(database: &Database, config: &Config, record: &Record) -> Result<()> {
    let script = format!(
        "alter database postgres set app.settings.jwt_secret = {};
        alter database postgres set app.settings.jwt_exp = '{}'",
        quote_literal(&config.auth.jwt_secret),
        config.auth.jwt_expiry
    );
    let digest = Some(digest(script.as_bytes()));
    if record.jwt_settings == digest {
        return Ok(());
    }
    database.transaction(Access::Write, &Identity::new("supabase_admin"), |session| {
        session.run_batch(&script)?;
        Ok(Record::change(session, |record| {
            record.jwt_settings = digest
        })?)
    })
}
