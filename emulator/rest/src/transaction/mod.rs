//! Runs a plan in the request's transaction. A refusal here undoes the whole request.

mod explain;
mod hidden;
mod inputs;

use std::sync::Arc;

use emulator_engine::{Column, Outcome, Parameters, Prepared, Row, Session};
use emulator_platform::{Call, write_result};
use emulator_types::{Env, Value};

use crate::error::{RestError, Result};
use crate::plan::{Counting, Plan, Yield};
use crate::query::{self, write::MERGED_ROWS};
use crate::request::media::MediaType;
use crate::request::preferences::{Count, Ending, Return};
use crate::request::{Action, Request};
use crate::response::body;
use crate::schema::Settings;

/// Autovacuum gathers a table's statistics once more rows than this have changed.
const ANALYZE_THRESHOLD: u64 = 50;

/// A result's columns and rows.
pub struct Table {
    pub columns: Arc<[Column]>,
    pub rows: Vec<Row>,
}

/// What a request did, in the terms that its response needs.
#[derive(Default)]
pub struct Done {
    /// The rows returned or written.
    pub count: u64,
    pub total: Option<u64>,
    /// How many of those an upsert updated.
    pub merged: u64,
    pub body: Vec<u8>,
    /// The key of the one row inserted, as text.
    pub inserted_key: Vec<(String, Option<String>)>,
    /// `response.status` and `response.headers`, if SQL set them.
    pub status: Option<String>,
    pub headers: Option<String>,
}

pub fn run(
    call: &Call,
    session: &mut Session,
    settings: &Settings,
    plan: &Arc<Plan>,
    request: &Request,
) -> Result<Done> {
    session.safeupdate = true;
    let work = |session: &mut Session| {
        if let Some(timeout) = &plan.timeout {
            session.set_config("statement_timeout", timeout, true)?;
        }
        if let Some(function) = &settings.pre_request {
            let call = query::statement(query::call::without_arguments(function.clone()));
            session.run(&Prepared::new(call), &[])?;
        }
        perform(call, session, plan, request)
    };
    if request
        .preferences
        .ending
        .map_or(settings.rolls_back, |ending| ending == Ending::Rollback)
    {
        return session.dry_run(|session| {
            let done = work(session)?;
            session.query("set constraints all immediate", &[])?;
            Ok(done)
        });
    }
    work(session)
}

fn perform(
    call: &Call,
    session: &mut Session,
    plan: &Arc<Plan>,
    request: &Request,
) -> Result<Done> {
    let (values, types) = session
        .allowance()
        .during(|| inputs::parameters(session, plan, request))??;
    let parameters = Parameters {
        values: &values,
        types: &types,
        variables: None,
    };
    let (action, format) = (request.shape.target.action, request.format(plan)?);
    if let MediaType::Plan(asked) = format.media {
        return explain::run(session, plan, parameters, asked);
    }
    let outcome = session.run_with(&plan.statement, parameters)?;
    if outcome.count == 0 && request.range.first == 0 && !request.range.is_empty() {
        hidden::explain(call, session, plan, parameters);
    }
    let (count, total, table) = match &plan.count {
        Counting::No => (outcome.count, None, Table::from(outcome)),
        Counting::Separate(statement) => {
            let exact = total_of(&session.run_with(statement, parameters)?);
            let guessed = request.preferences.count == Some(Count::Planned)
                && exact <= Some(ANALYZE_THRESHOLD);
            let total = plan.guess.filter(|_| guessed).or(exact);
            (outcome.count, total, Table::from(outcome))
        }
        Counting::Together => {
            let table = Table::from_records(outcome.rows.first().and_then(|row| row.get(1)))?;
            (table.rows.len() as u64, total_of(&outcome), table)
        }
    };
    let count = if matches!(plan.yields, Yield::Rows | Yield::Scalars) {
        count
    } else {
        1
    };
    check_count(request, format.media, count)?;
    let sends_rows = !request.headers_only
        && (!action.is_write() || request.shape.returning == Return::Representation);
    let locates = action == Action::Insert && request.shape.returning == Return::HeadersOnly;
    let setting = |session: &Session, name| {
        session
            .assigned_setting(name)
            .filter(|value| !value.is_empty())
            .map(str::to_owned)
    };
    Ok(Done {
        count,
        total,
        merged: setting(session, MERGED_ROWS)
            .and_then(|rows| rows.parse().ok())
            .unwrap_or(0),
        inserted_key: if locates {
            table.only_key(&plan.primary_key, session)
        } else {
            Vec::new()
        },
        body: if sends_rows {
            write_result(|| body::write(session, table, plan.yields, &format))??
        } else {
            Vec::new()
        },
        status: setting(session, "response.status"),
        headers: setting(session, "response.headers"),
    })
}

fn total_of(outcome: &Outcome) -> Option<u64> {
    outcome.value()?.as_int()?.try_into().ok()
}

fn check_count(request: &Request, format: &MediaType, count: u64) -> Result<()> {
    let action = request.shape.target.action;
    let limited = action.is_call() || matches!(action, Action::Update | Action::Delete);
    if action == Action::Put && count != 1 {
        Err(RestError::PutMismatch)
    } else if matches!(format, MediaType::Object { .. }) && count != 1 {
        Err(RestError::NotSingular(count))
    } else if limited
        && request
            .preferences
            .most_affected()
            .is_some_and(|most| count as i64 > most)
    {
        Err(RestError::MaxAffected(count))
    } else {
        Ok(())
    }
}

impl From<Outcome> for Table {
    fn from(outcome: Outcome) -> Self {
        Self {
            columns: outcome.columns,
            rows: outcome.rows,
        }
    }
}

impl Table {
    fn from_records(array: Option<&Value>) -> Result<Self> {
        let mut table = Self {
            columns: Arc::default(),
            rows: Vec::new(),
        };
        for record in array
            .and_then(Value::as_array)
            .into_iter()
            .flat_map(|array| &array.values)
        {
            let record = record.record()?;
            if table.rows.is_empty() {
                let fields = record.shape.names.iter().zip(&record.shape.types);
                table.columns = fields.map(|(name, ty)| Column::new(name, *ty)).collect();
            }
            table.rows.push(record.values.to_vec());
        }
        Ok(table)
    }

    fn only_key(&self, key: &[String], env: &dyn Env) -> Vec<(String, Option<String>)> {
        let [row] = &self.rows[..] else {
            return Vec::new();
        };
        let cells = self.columns.iter().zip(row);
        cells
            .filter(|(column, _)| key.contains(&column.name))
            .map(|(column, value)| (column.name.clone(), body::json_text(value, env)))
            .collect()
    }
}
