//! The statements that add rows.

use std::collections::BTreeMap;

use emulator_engine::Session;
use emulator_engine::catalog::Relation;
use emulator_syntax::{quote_identifier, quote_literal};
use emulator_types::{Result, Value};

use super::cells::{Batch, Row};

/// An `INSERT` of a row's columns, up to where its values go.
fn statement(session: &Session, table: &Relation, row: &Row) -> String {
    let target = session.catalog().qualified(table.schema, &table.name);
    let names = (row.values.iter()).map(|(at, _)| quote_identifier(table.column_name(*at)));
    match names.collect::<Vec<_>>().join(", ").as_str() {
        "" => format!("insert into {target} default values"),
        names => format!("insert into {target} ({names}) overriding system value values"),
    }
}

pub(super) fn insert_row(
    session: &mut Session,
    table: &Relation,
    row: &Row,
    on_conflict: &str,
) -> Result<()> {
    let mut sql = statement(session, table, row);
    let marks: Vec<_> = (1..=row.values.len()).map(|it| format!("${it}")).collect();
    if !marks.is_empty() {
        sql += &format!(" ({}){on_conflict}", marks.join(", "));
    }
    let values: Vec<Value> = row.values.iter().map(|(_, value)| value.clone()).collect();
    session.query(&sql, &values).map(drop)
}

/// Adds rows that refer to each other in one statement, at whose end foreign keys are checked.
pub(super) fn insert_together(session: &mut Session, rows: &[(&Batch, &Row)]) -> Result<()> {
    let mut by_columns: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (batch, row) in rows {
        let literals = row.values.iter().map(|(_, value)| {
            (value.as_text()).map_or("null".into(), |text| quote_literal(text).to_string())
        });
        let literals = format!("({})", literals.collect::<Vec<_>>().join(", "));
        let start = statement(session, &batch.table, row);
        by_columns.entry(start).or_default().push(literals);
    }
    let parts = (by_columns.iter().enumerate())
        .map(|(number, (start, rows))| format!("part{number} as ({start} {})", rows.join(", ")));
    let sql = format!("with {} select", parts.collect::<Vec<_>>().join(", "));
    session.run_batch(&sql).map(drop)
}
