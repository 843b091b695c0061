//! Tools over a database's definitions: [`diff`] writes the SQL from one schema to another,
//! [`lint`] finds faults in PL/pgSQL, [`advisors`] gives Supabase's advice, and [`nulls`] tells
//! generated types which columns of views are never null.

pub mod advisors;
pub mod diff;
pub mod lint;
pub mod nulls;

use emulator_engine::catalog::Oid;
use emulator_engine::{Database, Identity, Session};
use emulator_types::{Result, Value};

/// A session that may read everything, and that prints every name with its schema.
fn inspect(database: &Database) -> Result<Session> {
    let identity = Identity::new("supabase_admin").with("search_path", "");
    database.session_as(&identity.with("timezone", "UTC"))
}

/// Calls one of the functions that print a definition, such as `pg_get_indexdef`.
fn printed(session: &mut Session, function: &str, oid: Oid) -> Result<String> {
    let sql = format!("select pg_catalog.pg_get_{function}($1::text::oid)");
    let outcome = session.query(&sql, &[oid.to_string().into()])?;
    let text = outcome.value().and_then(Value::as_text).unwrap_or_default();
    Ok(text.trim().trim_end_matches(';').to_owned())
}
