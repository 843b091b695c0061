//! Writing the rows of all files, parents first.

use std::collections::{HashMap, HashSet};

use emulator_engine::Session;
use emulator_engine::catalog::{Catalog, Oid, Relation};
use emulator_syntax::quote_identifier;
use emulator_types::{Error, SqlState};

use super::cells::{Batch, Row};
use super::statements::{insert_row, insert_together};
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
    let mut replaceable = Replaceable::new();
    while !waiting.is_empty() {
        let (mut orphans, mut errors) = (Vec::new(), Vec::new());
        for &(batch, row) in &waiting {
            match write_row(session, &batches, batch, row, &mut replaceable) {
                Ok(()) => {}
                Err(error) if error.code == SqlState::FOREIGN_KEY_VIOLATION => {
                    orphans.push((batch, row));
                    errors.push(error);
                }
                Err(error) => return Err(located(error, batch, row)),
            }
        }
        if orphans.len() == waiting.len() {
            let added = session.savepoint(|session| insert_together(session, &orphans));
            return added.map_err(|error| blame(error, &orphans, errors));
        }
        // Going back and forth takes two passes, not one for each row, over a chain in reverse.
        orphans.reverse();
        waiting = orphans;
    }
    Ok(())
}

/// Finds which of the rows that were added together failed, by the error that it gave alone.
fn blame(error: Error, rows: &[(&Batch, &Row)], mut alone: Vec<Error>) -> Failure {
    let is_same = |it: &Error| (&it.constraint, &it.detail) == (&error.constraint, &error.detail);
    if let Some(at) = alone.iter().position(is_same) {
        return located(alone.swap_remove(at), rows[at].0, rows[at].1);
    }
    let of_table = rows
        .iter()
        .find(|(it, _)| Some(&it.table.name) == error.table.as_ref());
    Failure::from(error).in_file(&of_table.unwrap_or(&rows[0]).0.file)
}

/// For a file and a unique constraint, the rows that may replace one that a trigger made.
type Replaceable = HashMap<(String, Oid), HashSet<usize>>;

/// Adds a row. Where a trigger, such as one on sign-up, has made it already, sets its values.
fn write_row(
    session: &mut Session,
    batches: &[Batch],
    batch: &Batch,
    row: &Row,
    replaceable: &mut Replaceable,
) -> emulator_types::Result<()> {
    let table = &batch.table;
    let error = match session.savepoint(|session| insert_row(session, table, row, "")) {
        Err(error) if error.code == SqlState::UNIQUE_VIOLATION => error,
        outcome => return outcome,
    };
    let Some(key) = (error.constraint.as_ref()).and_then(|name| table.constraint_named(name))
    else {
        return Err(error);
    };
    let rows = replaceable
        .entry((batch.file.clone(), key.oid))
        .or_insert_with(|| {
            // A key that the database makes up may be another row's by chance.
            let is_made_up = |at: &usize| {
                let column = &table.columns[*at];
                column.identity.is_some()
                    || (column.default.iter()).any(|it| it.sql().contains("nextval"))
            };
            let is_only_file = batches
                .iter()
                .filter(|it| it.table.oid == table.oid)
                .count()
                == 1;
            match is_only_file
                && !key.columns.iter().any(is_made_up)
                && is_filled_by_trigger(session.catalog(), table)
            {
                true => rows_alone_with_key(batch, &key.columns),
                false => HashSet::new(),
            }
        });
    if !rows.contains(&row.number) {
        return Err(error);
    }
    let settable = (row.values.iter().map(|(at, _)| *at)).filter(|at| !key.columns.contains(at));
    let names = settable.map(|at| quote_identifier(table.column_name(at)));
    let assignments: Vec<_> = names.map(|it| format!("{it} = excluded.{it}")).collect();
    let action = match assignments.is_empty() {
        true => "nothing".to_owned(),
        false => format!("update set {}", assignments.join(", ")),
    };
    let clause = format!(
        " on conflict on constraint {} do {action}",
        quote_identifier(&key.name)
    );
    session.savepoint(|session| insert_row(session, table, row, &clause))
}

/// Whether a trigger's function inserts into the table, as far as its text tells.
fn is_filled_by_trigger(catalog: &Catalog, table: &Relation) -> bool {
    let triggers = catalog.relations().flat_map(|it| &it.triggers);
    triggers
        .filter_map(|it| catalog.function(it.function))
        .any(|function| {
            let body = function.body.to_lowercase().replace('"', "");
            body.split("into").skip(1).any(|rest| {
                let name = rest
                    .trim_start()
                    .split(|it: char| it.is_whitespace() || it == '(')
                    .next();
                name.and_then(|it| it.rsplit('.').next()) == Some(&table.name.to_lowercase())
            })
        })
}

/// The numbers of the rows that give a whole key, and one that no other row of the file gives.
fn rows_alone_with_key(batch: &Batch, columns: &[usize]) -> HashSet<usize> {
    let mut by_key: HashMap<Vec<String>, Vec<usize>> = HashMap::new();
    for row in &batch.rows {
        let of_key = row.values.iter().filter(|(at, _)| columns.contains(at));
        let key: Vec<_> = of_key
            .filter_map(|(_, it)| Some(it.as_text()?.to_owned()))
            .collect();
        if key.len() == columns.len() {
            by_key.entry(key).or_default().push(row.number);
        }
    }
    by_key
        .into_values()
        .filter(|rows| rows.len() == 1)
        .flatten()
        .collect()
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
