//! Rows as JSON or CSV, byte for byte as PostgREST has Postgres write them.

use std::ops::Range;
use std::sync::Arc;

use emulator_engine::Session;
use emulator_platform::check_result_size;
use emulator_types::{
    Env, Record, RecordShape, Type, Value, as_typed, print, write_json, write_json_string,
};

use crate::error::Result;
use crate::plan::Yield;
use crate::request::media::{Format, MediaType};
use crate::transaction::Table;

pub fn write(
    session: &mut Session,
    table: Table,
    yields: Yield,
    format: &Format,
) -> Result<Vec<u8>> {
    if !format.verbatim {
        return Ok(encode(session, table, yields, format.media)?.into());
    }
    Ok(match table.rows.first().and_then(|row| row.first()) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Bytea(bytes)) => bytes.to_vec(),
        Some(value) => print(value, session).into(),
    })
}

fn encode(
    session: &mut Session,
    table: Table,
    yields: Yield,
    format: &MediaType,
) -> Result<String> {
    let single = matches!(format, MediaType::Object { .. })
        || !matches!(yields, Yield::Rows | Yield::Scalars);
    let json = match format {
        _ if yields == Yield::Nothing => return Ok(String::new()),
        MediaType::Csv => return csv(table, session),
        _ => json(
            &table,
            matches!(yields, Yield::Scalar | Yield::Scalars),
            single,
            session,
        )?,
    };
    if !matches!(
        format,
        MediaType::StrippedArray | MediaType::Object { strip_nulls: true }
    ) {
        return Ok(json);
    }
    let stripped = session.query(
        "select pg_catalog.json_strip_nulls($1::json)",
        &[json.into()],
    )?;
    Ok(stripped
        .value()
        .and_then(Value::as_text)
        .unwrap_or("null")
        .into())
}

fn json(table: &Table, scalar: bool, single: bool, env: &dyn Env) -> Result<String> {
    /// Room for the first row. The rest are likely to be of its size.
    const USUAL_ROW: usize = 256;
    const MOST_RESERVED: usize = 1 << 20;
    // Where the first row has each key, with the comma before it and the colon after.
    let mut keys: Vec<Range<usize>> = Vec::with_capacity(table.columns.len());
    let mut write_row = |row: &[Value], out: &mut String| match row {
        [value] if scalar => {
            write_json(&as_typed(value, table.columns[0].ty), env, out);
            check_result_size(out.len())
        }
        _ => {
            out.push('{');
            for (at, (column, value)) in table.columns.iter().zip(row).enumerate() {
                let start = out.len();
                if let Some(key) = keys.get(at) {
                    out.extend_from_within(key.clone());
                } else {
                    out.push_str(if at == 0 { "" } else { "," });
                    write_json_string(&column.name, out);
                    out.push(':');
                    keys.push(start..out.len());
                }
                write_json(&as_typed(value, column.ty), env, out);
                check_result_size(out.len())?;
            }
            out.push('}');
            Ok(())
        }
    };
    let mut out = String::with_capacity(USUAL_ROW);
    match table.rows.first() {
        Some(row) if single => write_row(row, &mut out)?,
        None if single => out.push_str("null"),
        _ => {
            out.push('[');
            for (index, row) in table.rows.iter().enumerate() {
                if index == 1 {
                    // A quarter more, as later rows may be longer.
                    out.reserve((out.len() * table.rows.len() / 4 * 5).min(MOST_RESERVED));
                }
                if index > 0 {
                    out.push_str(if scalar { ", " } else { ", \n " });
                }
                write_row(row, &mut out)?;
            }
            out.push(']');
        }
    }
    Ok(out)
}

/// Each line is a row as Postgres prints a record, without the parentheses.
fn csv(table: Table, env: &dyn Env) -> Result<String> {
    let names = Vec::from_iter(table.columns.iter().map(|it| it.name.clone()));
    let mut out = if table.rows.is_empty() {
        "\n".to_owned()
    } else {
        names.join(",")
    };
    let types = vec![Type::UNKNOWN; names.len()];
    let shape = Arc::new(RecordShape::new(Type::RECORD, names, types));
    for row in table.rows {
        let record = print(&Record::new(shape.clone(), row).into(), env);
        out.push('\n');
        out.push_str(&record[1..record.len() - 1]);
        check_result_size(out.len())?;
    }
    Ok(out)
}

/// A value as `->>` would give it from the row's JSON.
pub fn json_text(value: &Value, env: &dyn Env) -> Option<String> {
    let mut json = String::new();
    write_json(value, env, &mut json);
    serde_json::from_str(&json).unwrap_or(Some(json))
}
