//! `supabase_migrations.schema_migrations`, which the Supabase CLI reads and writes too.
//!
//! Its `migration fetch` writes each row's `statements` over the local file, so they must be whole.

use emulator_engine::Session;
use emulator_syntax::split_script;
use emulator_types::{Array, Result, Type, Value};

use super::Record;
use crate::project::Script;

/// Overwrites the row of the same file, which may date from when it was empty. The row of another
/// file with the same version is kept.
const RECORD: &str = "
    insert into supabase_migrations.schema_migrations as kept (version, name, statements)
    values ($1, $2, $3)
    on conflict (version) do update set statements = $3 where kept.name = $2";

/// Notes that a script has been applied, here and in our own record.
pub fn record(session: &mut Session, script: &Script) -> Result<()> {
    record_run(session, script, &ends(script))
}

/// As [`record`], for a script whose run has told where its statements end.
pub(super) fn record_run(session: &mut Session, script: &Script, ends: &[usize]) -> Result<()> {
    write_row(session, script, ends)?;
    if script.is_blank() {
        return Ok(());
    }
    Record::change(session, |record| {
        record
            .migrations
            .insert(script.file.clone(), script.digest());
    })
}

fn write_row(session: &mut Session, script: &Script, ends: &[usize]) -> Result<()> {
    if let Some((version, name)) = script.version() {
        let statements = Array::of(Type::TEXT, statements(&script.sql, ends));
        session.query("reset role", &[])?;
        session.query(RECORD, &[version.into(), name.into(), statements.into()])?;
    }
    Ok(())
}

/// Takes versions out of the table. Our own record keeps them, so only `migration up` runs them again.
pub fn forget(session: &mut Session, versions: &[String]) -> Result<()> {
    let sql = "delete from supabase_migrations.schema_migrations where version = any ($1)";
    session
        .query(sql, &[Array::of(Type::TEXT, versions).into()])
        .map(drop)
}

/// The versions that have been applied, in order.
pub fn versions(session: &mut Session) -> Result<Vec<String>> {
    let sql = "select version from supabase_migrations.schema_migrations order by version";
    let rows = session.query(sql, &[])?.rows;
    rows.iter()
        .map(|row| row[0].text().map(str::to_owned))
        .collect()
}

/// Brings the table and our record to agree on a project's migrations. The record gains those that
/// the Supabase CLI has applied, and the table the statements that an earlier release left out.
pub fn reconcile(session: &mut Session, migrations: &[Script], known: &Record) -> Result<()> {
    if session
        .catalog()
        .relation_named("supabase_migrations", "schema_migrations")
        .is_none()
    {
        return Ok(());
    }
    let sql = "select version, name, statements is null from supabase_migrations.schema_migrations";
    for row in session.query(sql, &[])?.rows {
        let named = row[0].as_text().zip(row[1].as_text());
        let Some(script) = migrations
            .iter()
            .find(|it| named.is_some() && it.version() == named)
        else {
            continue;
        };
        if matches!(row[2], Value::Bool(true)) {
            write_row(session, script, &ends(script))?;
        } else if !known.migrations.contains_key(&script.file)
            && has_run_something(session, &row[0])?
        {
            record(session, script)?;
        }
    }
    Ok(())
}

fn has_run_something(session: &mut Session, version: &Value) -> Result<bool> {
    let sql =
        "select unnest(statements) from supabase_migrations.schema_migrations where version = $1";
    let rows = session.query(sql, std::slice::from_ref(version))?.rows;
    Ok(rows
        .iter()
        .any(|row| !split_script(row[0].as_text().unwrap_or_default()).is_empty()))
}

fn ends(script: &Script) -> Vec<usize> {
    split_script(&script.sql)
        .iter()
        .map(|it| it.end())
        .collect()
}

/// A script cut at its semicolons. Comments stay, with the statement that follows them.
fn statements<'a>(sql: &'a str, ends: &[usize]) -> Vec<&'a str> {
    let mut start = 0;
    let pieces = ends.iter().copied().chain([sql.len()]).map(|end| {
        let piece = &sql[std::mem::replace(&mut start, end)..end];
        piece
            .trim_start_matches(|it: char| it == ';' || it.is_whitespace())
            .trim_end()
    });
    pieces.filter(|piece| !piece.is_empty()).collect()
}
