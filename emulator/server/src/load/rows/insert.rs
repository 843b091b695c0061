//! Writing the rows of all files, parents first.

use emulator_engine::Session;
use emulator_engine::catalog::Relation;
use emulator_syntax::quote_identifier;
use emulator_types::{Error, SqlState, Value};

use super::cells::{Batch, Row};
use crate::failure::{Failure, Result};

pub(super) fn insert(session: &mut Session, batches: Vec<Batch>) -> Result<()> {
    let batches = parents_first(batches);
    for batch in &batches {
        advance_sequences(session, batch)
            .map_err(|error| Failure::from(error).in_file(&batch.file))?;
    }
    // A row whose parent is further on, in its own table or in a cycle, waits for another pass.
    let mut waiting: Vec<(&Batch, &Row)> = batches
        .iter()
        .flat_map(|batch| batch.rows.iter().map(move |row| (batch, row)))
        .collect();
    while !waiting.is_empty() {
        let mut orphans = Vec::new();
        let mut first_failure = None;
        for &(batch, row) in &waiting {
            match session.savepoint(|session| insert_row(session, &batch.table, row)) {
                Ok(()) => {}
                Err(error) if error.code == SqlState::FOREIGN_KEY_VIOLATION => {
                    orphans.push((batch, row));
                    first_failure.get_or_insert_with(|| located(error, batch, row));
                }
                Err(error) => return Err(located(error, batch, row)),
            }
        }
        if let Some(failure) = first_failure.filter(|_| orphans.len() == waiting.len()) {
            return Err(failure);
        }
        // Going back and forth takes two passes, not one for each row, over a chain in reverse.
        orphans.reverse();
        waiting = orphans;
    }
    Ok(())
}

fn located(error: Error, batch: &Batch, row: &Row) -> Failure {
    let constraint = error
        .constraint
        .as_ref()
        .and_then(|name| batch.table.constraint_named(name));
    let constrained = constraint.and_then(|constraint| match constraint.columns[..] {
        [only] => Some(batch.table.column_name(only).to_owned()),
        _ => None,
    });
    let column = error.column.clone().or(constrained);
    Failure::from(error).in_row(&batch.file, row.number, column.as_deref())
}

/// Orders the files so that a table comes after those that it refers to, as far as cycles allow.
fn parents_first(mut batches: Vec<Batch>) -> Vec<Batch> {
    let mut ordered = Vec::with_capacity(batches.len());
    while !batches.is_empty() {
        let is_ready = |batch: &Batch| {
            let mut parents = batch
                .table
                .foreign_keys()
                .map(|(_, key)| key.referenced_table);
            parents.all(|parent| {
                parent == batch.table.oid || batches.iter().all(|other| other.table.oid != parent)
            })
        };
        let next = batches.iter().position(is_ready).unwrap_or(0);
        ordered.push(batches.remove(next));
    }
    ordered
}

fn insert_row(session: &mut Session, table: &Relation, row: &Row) -> emulator_types::Result<()> {
    let schema = quote_identifier(session.catalog().schema_name(table.schema));
    let target = format!("{schema}.{}", quote_identifier(&table.name));
    let names: Vec<_> = row
        .values
        .iter()
        .map(|(position, _)| quote_identifier(table.column_name(*position)))
        .collect();
    let marks: Vec<String> = (1..=names.len())
        .map(|number| format!("${number}"))
        .collect();
    let sql = match names.is_empty() {
        true => format!("insert into {target} default values"),
        false => format!(
            "insert into {target} ({}) overriding system value values ({})",
            names.join(", "),
            marks.join(", ")
        ),
    };
    let values: Vec<Value> = row.values.iter().map(|(_, value)| value.clone()).collect();
    session.query(&sql, &values).map(drop)
}

/// Moves the sequence of each serial or identity column past the file's own values.
fn advance_sequences(session: &mut Session, batch: &Batch) -> emulator_types::Result<()> {
    let catalog = session.catalog().clone();
    for relation in catalog.relations() {
        let Some(sequence) = relation
            .sequence
            .as_ref()
            .filter(|sequence| sequence.increment > 0)
        else {
            continue;
        };
        let Some((_, position)) = sequence
            .owned_by
            .filter(|(table, _)| *table == batch.table.oid)
        else {
            continue;
        };
        let given = batch
            .rows
            .iter()
            .flat_map(|row| &row.values)
            .filter(|(at, _)| *at == position);
        let highest = given
            .filter_map(|(_, value)| value.as_text()?.parse::<i64>().ok())
            .max();
        let (last, _) = session.sequence_state(relation.oid)?;
        if let Some(highest) = highest.filter(|&highest| highest >= last) {
            session.setval(relation.oid, highest, true)?;
        }
    }
    Ok(())
}
