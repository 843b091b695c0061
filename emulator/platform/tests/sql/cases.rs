//! Every recorded case gives PostgreSQL's answer.

use emulator_engine::{Column, Outcome, Session};
use emulator_types::{Result, Value, print};

use crate::records::{self, Record, normalize};

fn cell(value: &Value, session: &Session) -> String {
    match print(value, session) {
        _ if value.is_null() => "NULL".to_owned(),
        text if text.is_empty() => "(empty)".to_owned(),
        text => text,
    }
}

/// Runs a record as the Postgres port does: rows are printed before the commit, which may drop
/// what they name.
fn run(session: &mut Session, sql: &str) -> Result<(Outcome, Vec<String>)> {
    let statements = session.parse(sql)?;
    let mut last = None;
    for statement in &statements {
        if statements.len() > 1 || statement.is_bindable() {
            session.begin_batch();
        }
        let outcome = session.run(statement, &[])?;
        let cells = |row: &Vec<Value>| {
            row.iter()
                .map(|value| cell(value, session))
                .collect::<Vec<_>>()
        };
        let rows = outcome
            .rows
            .iter()
            .map(|row| normalize(&cells(row).join(" ")))
            .collect();
        last = Some((outcome, rows));
    }
    session.end_batch()?;
    Ok(last.unwrap())
}

/// `name:type` for each column, with a domain's base type, as the Postgres port reports it.
fn describe(session: &Session, columns: &[Column]) -> String {
    let catalog = session.catalog();
    let described = columns.iter().map(|column| {
        let (ty, _) = catalog.base_type(column.ty, column.typmod);
        let own = catalog.user_type(ty).map(|it| &*it.name);
        let name = ty.info().map(|info| info.name).or(own);
        format!("{}:{}", column.name, name.unwrap_or("dropped"))
    });
    described.collect::<Vec<_>>().join(" ")
}

/// The header and rows that describe what happened, in as much detail as the record has.
fn answer(session: &mut Session, record: &Record) -> (String, Vec<String>) {
    let kind = record.header.split(' ').next().unwrap();
    let (brief, full, rows) = match run(session, &record.sql) {
        Err(error) => {
            let brief = format!("{kind} error ({})", error.code);
            let full = format!("{brief} {}", error.message);
            (brief, full, Vec::new())
        }
        Ok((outcome, _)) if record.header.starts_with("statement count") => {
            return (format!("statement count {}", outcome.count), Vec::new());
        }
        Ok((outcome, _)) if kind == "statement" || outcome.columns.is_empty() => {
            return ("statement ok".to_owned(), Vec::new());
        }
        Ok((Outcome { columns, .. }, rows)) => (
            format!("query {}", "T".repeat(columns.len())),
            format!("query {}", describe(session, &columns)),
            rows,
        ),
    };
    let header = if brief == record.header {
        brief
    } else {
        normalize(&full)
    };
    (header, rows)
}

#[test]
fn recorded_cases_give_the_answers_of_postgres() {
    crate::on_large_stack(|| {
        let (mut total, mut failed) = (0, 0);
        for path in records::files() {
            let mut session = crate::fresh_database().session("postgres").unwrap();
            // As a connection, it is held to the rules of transaction blocks.
            session.backend().on_terminate(|| {});
            for record in records::read(&path) {
                total += 1;
                let (header, rows) = answer(&mut session, &record);
                if (&header, &rows) != (&record.header, &record.rows) {
                    failed += 1;
                    println!(
                        "{}:{}\n{}",
                        path.file_name().unwrap().display(),
                        record.line,
                        record.sql
                    );
                    println!("  expected: {} {:?}", record.header, record.rows);
                    println!("  actual:   {header} {rows:?}\n");
                }
            }
        }
        println!("{} of {total} records match", total - failed);
        assert_eq!(failed, 0);
    });
}
