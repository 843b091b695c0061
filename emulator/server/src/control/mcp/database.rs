//! The CLI's tools for the database.

use emulator_engine::{Identity, Outcome, Session};
use emulator_platform::{Call, blocking, check_result_size};
use emulator_types::{Array, Error, Type, Value};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::control::Result;
use crate::query::{as_json, cells, require_closed};

/// Those whose tables no one is advised to guard with row security.
const PLATFORM_SCHEMAS: &str = "auth cron extensions graphql graphql_public information_schema net \
    pgbouncer pg_catalog pgmq pgsodium realtime storage supabase_functions supabase_migrations vault";

#[derive(Deserialize)]
pub(super) struct Tables {
    /// None means `public`, and an empty list means all.
    schemas: Option<Vec<String>>,
    #[serde(default)]
    verbose: bool,
}

pub(super) async fn list_tables(call: Call, Tables { schemas, verbose }: Tables) -> Result<Json> {
    let schemas = Array::of(Type::TEXT, schemas.unwrap_or(vec!["public".into()]));
    let values = vec![schemas.into(), verbose.into()];
    let mut tables = select(call, include_str!("tables.sql"), values).await?;
    let (mut open, mut remedies) = (Vec::new(), Vec::new());
    for table in tables.iter_mut().filter_map(Json::as_object_mut) {
        let [schema, remedy] =
            ["schema", "remedy"].map(|it| table.shift_remove(it).unwrap_or_default());
        table.retain(|_, value| !value.is_null());
        if table["rls_enabled"] == false && !PLATFORM_SCHEMAS.split(' ').any(|it| schema == it) {
            open.extend(table["name"].as_str().map(str::to_owned));
            remedies.extend(remedy.as_str().map(str::to_owned));
        }
    }
    let mut answer = json!({ "tables": tables });
    if !open.is_empty() {
        let message = format!(
            "Anyone with the publishable key may do whatever the grants allow on {}. Tell the user. \
             Enabling row security with no policy blocks everyone, so let them decide.",
            open.join(", ")
        );
        answer["advisory"] = json!({
            "id": "rls_disabled",
            "priority": 1,
            "level": "critical",
            "title": "Row Level Security is disabled",
            "message": message,
            "remediation_sql": remedies.join("\n"),
            "doc_url": "https://supabase.com/docs/guides/database/postgres/row-level-security",
        });
    }
    Ok(answer)
}

pub(super) async fn list_extensions(call: Call) -> Result<Json> {
    let sql = "select name, default_version, installed_version, comment,
                 (select extnamespace::regnamespace::text from pg_extension where extname = name) as schema
               from pg_available_extensions";
    Ok(json!({ "extensions": select(call, sql, Vec::new()).await? }))
}

pub(super) async fn list_migrations(call: Call) -> Result<Json> {
    let sql = "select version, name from supabase_migrations.schema_migrations order by version";
    Ok(json!({ "migrations": select(call, sql, Vec::new()).await? }))
}

#[derive(Deserialize)]
pub(super) struct Migration {
    name: String,
    query: String,
}

/// As the CLI's server, this adds to the history and writes no file.
pub(super) async fn apply_migration(
    call: Call,
    Migration { name, query }: Migration,
) -> Result<Json> {
    // Versions count seconds, so a second migration within one takes the next.
    const RECORD: &str = "
        insert into supabase_migrations.schema_migrations (version, name, statements)
        select min(version), $1::text, array[$2::text]
        from generate_series(0, 999) as later,
          to_char(now() + later * interval '1 second', 'YYYYMMDDHH24MISS') as version
        where version not in (select taken.version from supabase_migrations.schema_migrations taken)";
    blocking(move || {
        let mut session = limited(&call, call.sandbox.database.session("postgres")?)?;
        session.run_batch("begin")?;
        session.run_batch(&query)?;
        session.run_batch("reset role")?;
        session.query(RECORD, &[name.into(), query.into()])?;
        session.run_batch("commit")?;
        Ok(json!({ "success": true }))
    })
    .await
}

/// Gives rows as JSON.
pub(super) async fn execute(call: Call, query: String, is_read_only: bool) -> Result<String> {
    blocking(move || {
        let identity = match is_read_only {
            true => {
                Identity::new("supabase_read_only_user").with("default_transaction_read_only", "on")
            }
            false => Identity::new("postgres"),
        };
        let session = call.sandbox.database.session_as(&identity)?;
        rows_of(limited(&call, session)?, &query)
    })
    .await
}

/// Holds a session to `limits.statement_time`.
pub(super) fn limited(call: &Call, mut session: Session) -> Result<Session> {
    let timeout = call.config.emulator.limits.statement_time.as_millis();
    session.set_config("statement_timeout", &timeout.to_string(), false)?;
    Ok(session)
}

/// The rows of the last statement that has any, as a JSON list of objects.
pub(super) fn rows_of(mut session: Session, script: &str) -> Result<String> {
    let outcomes = session.run_batch(script)?;
    require_closed(&session)?;
    match outcomes.iter().rfind(|outcome| !outcome.rows.is_empty()) {
        Some(outcome) => Ok(objects(outcome, &session)?),
        None => Ok("[]".to_owned()),
    }
}

/// It is put together as text, so that no number loses digits.
fn objects(outcome: &Outcome, session: &Session) -> std::result::Result<String, Error> {
    let names: Vec<Json> = outcome
        .columns
        .iter()
        .map(|it| it.name.as_str().into())
        .collect();
    let mut text = String::new();
    for row in cells(outcome, |value| as_json(value, session))? {
        let members = names
            .iter()
            .zip(row)
            .map(|(name, cell)| format!("{name}:{cell}"));
        let separator = if text.is_empty() { "" } else { "," };
        text += &format!("{separator}{{{}}}", members.collect::<Vec<_>>().join(","));
        check_result_size(text.len())?;
    }
    Ok(format!("[{text}]"))
}

async fn select(call: Call, sql: &'static str, values: Vec<Value>) -> Result<Vec<Json>> {
    let rows = call.read(Identity::new("postgres"), move |session| {
        let outcome = session.query(sql, &values)?;
        serde_json::from_str(&objects(&outcome, session)?).map_err(Error::internal)
    });
    Ok(rows.await?)
}
