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
    aal: Option<Aal>,
    /// Gives each cell as Postgres prints it, instead of as JSON.
    #[serde(default)]
    text: bool,
}

/// The level of a user's session.
#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Aal {
    Aal1,
    Aal2,
}

const PASS_SECOND_FACTOR: &str = "
    select set_config('request.jwt.claims', (claims || jsonb_build_object('aal', 'aal2'))::text, false)
    from (select nullif(current_setting('request.jwt.claims', true), '')::jsonb as claims) as token
    where claims ? 'sub'";

/// The result of the last statement.
#[derive(Serialize)]
pub(super) struct Answer {
    columns: Vec<String>,
    types: Vec<String>,
    rows: Vec<Vec<Box<RawValue>>>,
    count: u64,
    command: String,
    notes: Vec<String>,
    notices: Vec<String>,
}

pub(super) async fn run(call: &Call, request: Request) -> Result<Answer> {
    let call = call.clone();
    blocking(move || {
        let mut session = open_session(&call.sandbox, request.actor.as_deref())?;
        if request.aal == Some(Aal::Aal2) && session.query(PASS_SECOND_FACTOR, &[])?.count == 0 {
            return Err(Refusal::bad_request("aal2 needs a user in `as`."));
        }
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
        let notices: Vec<_> = (session.take_notices().into_iter())
            .map(|it| format!("{}: {}", it.severity.keyword(), it.report.message))
            .collect();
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
                .with("notices", notices.clone())
        })?;
        crate::query::require_closed(&session)?;
        describe(
            &outcome.unwrap_or_else(|| Outcome::command("")),
            &session,
            request.text,
            (notes, notices),
        )
    })
    .await
}

fn describe(
    outcome: &Outcome,
    session: &Session,
    text: bool,
    (notes, notices): (Vec<String>, Vec<String>),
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
        notices,
    })
}
