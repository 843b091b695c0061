//! Every recorded case gives PostgreSQL's answer.

use emulator_engine::{Outcome, Session};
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

/// The header and rows that describe what happened, and an error's message.
fn answer(session: &mut Session, record: &Record) -> (String, Vec<String>, String) {
    let kind = record.header.split(' ').next().unwrap();
    let (header, rows) = match run(session, &record.sql) {
        Err(error) => {
            return (
                format!("{kind} error ({})", error.code),
                Vec::new(),
                error.message.clone(),
            );
        }
        Ok((outcome, _)) if record.header.starts_with("statement count") => {
            (format!("statement count {}", outcome.count), Vec::new())
        }
        Ok((outcome, _)) if kind == "statement" || outcome.columns.is_empty() => {
            ("statement ok".to_owned(), Vec::new())
        }
        Ok((outcome, rows)) => (format!("query {}", "T".repeat(outcome.columns.len())), rows),
    };
    (header, rows, String::new())
}

#[test]
fn recorded_cases_give_the_answers_of_postgres() {
    crate::on_large_stack(|| {
        let (mut total, mut failed) = (0, 0);
        for path in records::files() {
            let mut session = crate::fresh_database().session("postgres").unwrap();
            for record in records::read(&path) {
                total += 1;
                let (header, rows, message) = answer(&mut session, &record);
                if (&header, &rows) != (&record.header, &record.rows) {
                    failed += 1;
                    println!(
                        "{}:{}\n{}",
                        path.file_name().unwrap().display(),
                        record.line,
                        record.sql
                    );
                    println!("  expected: {} {:?}", record.header, record.rows);
                    println!("  actual:   {header} {rows:?} {message}\n");
                }
            }
        }
        println!("{} of {total} records match", total - failed);
        assert_eq!(failed, 0);
    });
}
