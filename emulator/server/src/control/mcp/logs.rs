//! The tools that read the request log.

use emulator_engine::Database;
use emulator_platform::{Call, LogEntry, Sandbox, blocking};
use serde::Deserialize;
use serde_json::{Value, json};

use super::database::{limited, rows_of};
use crate::control::Result;

/// Views named as Supabase's log sources, with the paths that each one holds.
const SOURCES: [(&str, &str); 6] = [
    ("edge_logs", "/"),
    ("auth_logs", "/auth/"),
    ("function_edge_logs", "/functions/"),
    ("postgrest_logs", "/rest/"),
    ("realtime_logs", "/realtime/"),
    ("storage_logs", "/storage/"),
];

const LOAD: &str = "
    create table logs as
    select id, moment as timestamp, concat_ws(' | ', method, status, path) as event_message,
      method, path, query, status as status_code, ms, role, user_id, notes
    from jsonb_to_recordset($1::jsonb) as entry (
        id bigint, at bigint, method text, path text, query text, status int, ms float8,
        role text, user_id text, notes text[]
      ),
      to_timestamp(at / 1000.0) as moment
    where moment between coalesce($2::timestamptz, '-infinity') and coalesce($3::timestamptz, 'infinity')";

#[derive(Deserialize)]
pub(super) struct Query {
    sql: String,
    iso_timestamp_start: Option<String>,
    iso_timestamp_end: Option<String>,
}

/// Runs SQL in a database that holds the log and nothing else.
pub(super) async fn query(call: Call, query: Query) -> Result<String> {
    blocking(move || {
        let mut session = Database::memory()?.session("postgres")?;
        let values = [
            json!(call.sandbox.log.list(|_| true)).into(),
            query.iso_timestamp_start.into(),
            query.iso_timestamp_end.into(),
        ];
        session.query(LOAD, &values)?;
        for (view, prefix) in SOURCES {
            session.run_batch(&format!(
                "create view {view} as select * from logs where starts_with(path, '{prefix}')"
            ))?;
        }
        rows_of(limited(&call, session)?, &query.sql)
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct Refusals {
    #[serde(default)]
    path: String,
    limit: Option<usize>,
}

/// The latest requests that failed, or that have a note, as one whose rows a policy hid does.
pub(super) fn refusals(sandbox: &Sandbox, Refusals { path, limit }: Refusals) -> Value {
    let is_refused = |entry: &LogEntry| entry.status >= Some(400) || !entry.notes.is_empty();
    let mut found = (sandbox.log).list(|entry| is_refused(entry) && entry.path.contains(&path));
    found.truncate(limit.unwrap_or(5));
    json!({ "requests": found })
}
