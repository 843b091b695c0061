//! `db query`, whose values are printed as the Supabase CLI prints them.

use std::collections::BTreeMap;

use emulator_engine::{Database, Session};
use emulator_syntax::split_script;
use emulator_types::{Error, Type, Value};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::cli::supabase::{Query, QueryFormat};
use crate::commands::sql::read_source;
use crate::commands::task::Report;
use crate::failure::{Failure, Result};
use crate::query::{as_json, as_text, cells, column_names, require_closed};
use crate::terminal;

/// A statement to run.
#[derive(Serialize, Deserialize)]
pub struct Job {
    sql: String,
    read_only: bool,
    format: QueryFormat,
}

impl Job {
    pub fn read(flags: Query) -> Result<Self> {
        let (_, sql) = read_source(flags.sql, flags.file)?;
        match split_script(&sql).len() {
            0 => Err(Failure::new(
                "Give a statement, a file with -f, or standard input.",
            )),
            1 => Ok(Self {
                sql,
                read_only: flags.read_only,
                format: flags.output,
            }),
            _ => Err(
                Failure::new("cannot insert multiple commands into a prepared statement")
                    .explained(
                        "The Supabase CLI takes one statement too. `emulator sql` takes a script.",
                    ),
            ),
        }
    }

    pub fn run(&self, database: &Database) -> Result<Report> {
        let mut session = database.session("postgres")?;
        if self.read_only {
            session.set_config("default_transaction_read_only", "on", false)?;
        }
        let Some(outcome) = session.run_batch(&self.sql)?.pop() else {
            return Ok(Report::default());
        };
        require_closed(&session)?;
        let names = column_names(&outcome);
        if names.is_empty() {
            return Ok(Report::output(format!("{}\n", outcome.command_tag())));
        }
        let typed = |(text, column): (String, &emulator_engine::Column)| typed(&text, column.ty);
        let rows = cells(&outcome, |value| json_text(value, &session))?.into_iter();
        let rows = rows.map(|row| row.into_iter().zip(outcome.columns.iter()).map(typed));
        let plain_rows = rows
            .clone()
            .map(|row| row.map(|(_, plain)| plain).collect::<Vec<_>>());
        Ok(Report::output(match self.format {
            QueryFormat::Json => {
                let objects = rows.map(|row| {
                    let members = names.iter().zip(row.map(|(json, _)| json));
                    let sorted: BTreeMap<_, _> = members.collect();
                    sorted.into_iter().collect::<Json>()
                });
                format!("{:#}\n", objects.collect::<Json>())
            }
            QueryFormat::Table => terminal::boxed_table(names, plain_rows.collect()),
            QueryFormat::Csv => {
                let mut writer = csv::Writer::from_writer(Vec::new());
                for row in [names].into_iter().chain(plain_rows) {
                    writer.write_record(row).map_err(Error::internal)?;
                }
                String::from_utf8_lossy(&writer.into_inner().map_err(Error::internal)?).into_owned()
            }
        }))
    }
}

/// A `numeric` is a string, so that it keeps its digits.
fn json_text(value: &Value, session: &Session) -> String {
    match value {
        Value::Numeric(_) => Json::from(as_text(value, session)).to_string(),
        _ => as_json(value, session),
    }
}

/// A cell for JSON, and for a table.
fn typed(text: &str, ty: Type) -> (Json, String) {
    let json = serde_json::from_str(text).unwrap_or_else(|_| Json::from(text));
    let time = json.as_str().and_then(|text| match ty {
        Type::TIMESTAMPTZ => text.strip_suffix("+00:00").map(str::to_owned),
        _ if text.ends_with("infinity") => None,
        Type::TIMESTAMP => Some(text.to_owned()),
        Type::DATE => Some(format!("{text}T00:00:00")),
        _ => None,
    });
    match time {
        Some(time) => (
            format!("{time}Z").into(),
            format!("{} +0000 UTC", time.replace('T', " ")),
        ),
        None if json.is_null() => (json, "NULL".to_owned()),
        None => (json.clone(), plain(&json)),
    }
}

/// As Go prints a value.
fn plain(json: &Json) -> String {
    match json {
        Json::Null => "<nil>".to_owned(),
        Json::String(text) => text.clone(),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(plain).collect::<Vec<_>>().join(" ")
        ),
        Json::Object(members) => {
            let mut pairs: Vec<_> = members
                .iter()
                .map(|(key, it)| format!("{key}:{}", plain(it)))
                .collect();
            pairs.sort();
            format!("map[{}]", pairs.join(" "))
        }
        other => other.to_string(),
    }
}
