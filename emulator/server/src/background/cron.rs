//! Runs pg_cron's jobs by the sandbox's clock. A jump over several of a job's times runs it once.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use emulator_engine::{Database, Outcome};
use emulator_platform::{Sandbox, blocking};
use emulator_types::{Result, Value};
use parking_lot::Mutex;
use tokio::sync::Notify;

/// A restore replaces the jobs with no commit, so they are read again this often.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// For each job and its schedule, when it runs next.
#[derive(Default)]
struct Timetable(Mutex<HashMap<(i64, String), i64>>);

pub(super) async fn work(sandbox: Weak<Sandbox>, jobs_changed: Arc<Notify>) {
    while let Some(sandbox) = sandbox.upgrade() {
        let clock = sandbox.clock.clone();
        let next = run_due(sandbox).await.unwrap_or(i64::MAX);
        tokio::select! {
            () = jobs_changed.notified() => {}
            () = clock.sleep_until(next) => {}
            () = tokio::time::sleep(LONGEST_WAIT) => {}
        }
    }
}

/// Runs the jobs whose time has come, and gives the time of the next.
pub async fn run_due(sandbox: Arc<Sandbox>) -> Option<i64> {
    sandbox.database.catalog().extension_named("pg_cron")?;
    let ran = blocking(move || {
        let next = run_jobs(&sandbox);
        next.inspect_err(|error| {
            sandbox
                .log
                .event("CRON", "scheduler", vec![error.to_string()])
        })
    });
    ran.await.ok().flatten()
}

fn run_jobs(sandbox: &Sandbox) -> Result<Option<i64>> {
    let timetable = sandbox.state(Timetable::default);
    let mut timetable = timetable.0.lock();
    let now = sandbox.clock.unix_micros();
    let jobs = sandbox.database.session("supabase_admin")?.query(
        "select jobid, schedule, cron._next_run(schedule, $1), username, command, jobname
         from cron.job where active order by jobid",
        &[Value::TimestampTz(now)],
    )?;
    let before = std::mem::take(&mut *timetable);
    for job in jobs.rows {
        let [id, schedule, next, role, command, name] = &job[..] else {
            continue;
        };
        let key = (id.int()?, schedule.text()?.to_owned());
        let planned = before.get(&key).copied();
        if planned.is_some_and(|planned| planned <= now) {
            let report = run_job(&sandbox.database, id, role, command)?;
            let name = name
                .as_text()
                .map_or_else(|| key.0.to_string(), str::to_owned);
            sandbox.log.event("CRON", name, vec![report]);
        }
        let times = planned
            .filter(|planned| *planned > now)
            .into_iter()
            .chain(next.as_timestamp());
        timetable.extend(times.min().map(|time| (key, time)));
    }
    Ok(timetable.values().min().copied())
}

/// Runs one job as its owner, and records and gives how it ended.
fn run_job(database: &Database, id: &Value, role: &Value, command: &Value) -> Result<String> {
    let started = Value::TimestampTz(database.now());
    let ran = database
        .session(role.text()?)
        .and_then(|mut it| it.run_batch(command.text()?));
    let (status, message) = match ran {
        Ok(outcomes) => (
            "succeeded",
            outcomes.last().map(summary).unwrap_or_default(),
        ),
        Err(error) => ("failed", format!("ERROR:  {}", error.message)),
    };
    database.session("supabase_admin")?.query(
        "insert into cron.job_run_details
           (jobid, database, username, command, status, return_message, start_time, end_time)
         values ($1, current_database(), $2, $3, $4, $5, $6, now())",
        &[
            id.clone(),
            role.clone(),
            command.clone(),
            status.into(),
            (&message).into(),
            started,
        ],
    )?;
    Ok(format!("{status}: {message}"))
}

fn summary(outcome: &Outcome) -> String {
    match outcome.rows.len() {
        _ if outcome.columns.is_empty() => outcome.command_tag(),
        1 => "1 row".to_owned(),
        count => format!("{count} rows"),
    }
}
