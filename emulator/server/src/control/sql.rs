//! Running a developer's SQL.

use emulator_engine::{Outcome, Session};
use emulator_platform::{Call, blocking};
use emulator_types::{Env, Error, Type, Value, format_type};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Refusal, Result};
use crate::query::{as_json, as_text, cells, column_names, open_session};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    query: String,
    params: Option<Vec<Box<RawValue>>>,
    #[serde(rename = "as")]
    actor: Option<String>,
    /// Gives each cell as Postgres prints it, instead of as JSON.
    #[serde(default)]
    text: bool,
}

/// The result of the last statement.
#[derive(Serialize)]
pub(super) struct Answer {
    columns: Vec<String>,
    types: Vec<String>,
    rows: Vec<Vec<Box<RawValue>>>,
    count: u64,
    command: String,
    notes: Vec<String>,
}

pub(super) async fn run(call: &Call, request: Request) -> Result<Answer> {
    let call = call.clone();
    blocking(move || {
        let mut session = open_session(&call.sandbox, request.actor.as_deref())?;
        let timeout = call.config.emulator.limits.statement_time.as_millis();
        session.set_config("statement_timeout", &timeout.to_string(), false)?;
        let outcome = match request.params.as_deref() {
            None | Some([]) => session
                .run_batch(&request.query)
                .map(|mut outcomes| outcomes.pop()),
            Some(params) => {
                crate::query::run_with_json(&mut session, &request.query, params).map(Some)
            }
        };
        let notes = std::mem::take(&mut session.notes);
        let outcome = outcome.map_err(|error| {
            // Counted in characters from 1, as Postgres does.
            let position = error
                .position
                .and_then(|offset| request.query.get(..offset as usize));
            Refusal::from(error)
                .with(
                    "position",
                    position.map(|before| before.chars().count() + 1),
                )
                .with("notes", notes.clone())
        })?;
        crate::query::require_closed(&session)?;
        describe(
            &outcome.unwrap_or_else(|| Outcome::command("")),
            &session,
            request.text,
            notes,
        )
    })
    .await
}

fn describe(
    outcome: &Outcome,
    session: &Session,
    text: bool,
    notes: Vec<String>,
) -> Result<Answer> {
    let cell = |value: &Value| match text {
        true => serde_json::Value::from(as_text(value, session)).to_string(),
        false => as_json(value, session),
    };
    let rows = cells(outcome, cell)?
        .into_iter()
        .map(|row| row.into_iter().map(RawValue::from_string).collect());
    let type_name = |ty: Type| {
        session
            .reg_name(Type::REGTYPE, ty.0)
            .unwrap_or_else(|| format_type(ty, -1))
    };
    Ok(Answer {
        columns: column_names(outcome),
        types: outcome
            .columns
            .iter()
            .map(|column| type_name(column.ty))
            .collect(),
        rows: rows
            .collect::<serde_json::Result<_>>()
            .map_err(Error::internal)?,
        count: outcome.count,
        command: outcome.tag.to_string(),
        notes,
    })
}
