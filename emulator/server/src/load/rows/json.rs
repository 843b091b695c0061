//! A JSON array of objects, or one object on each line.

use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_engine::catalog::Relation;
use emulator_platform::FileProblem;
use serde_json::value::RawValue;

use super::{Cell, Sheet, find_column, unknown_column};
use crate::failure::{Failure, Result};

/// Values stay as written, so that no digit of a long number is lost.
type Object<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn read(file: String, table: Arc<Relation>, text: &str) -> Result<Sheet> {
    let objects: serde_json::Result<Vec<Object>> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .collect()
    };
    let objects = objects.map_err(|error| {
        FileProblem::new(&file, format!("must be a JSON array of objects: {error}."))
            .on_line(error.line())
    })?;

    let columns: Vec<usize> = table.live_columns().map(|(position, _)| position).collect();
    let mut rows = Vec::with_capacity(objects.len());
    for (row, object) in (1..).zip(objects) {
        let mut cells = vec![Cell::Absent; columns.len()];
        for (key, value) in object {
            let fail = |message: String| Failure::new(message).in_row(&file, row, Some(&key));
            let index = find_column(&table, &key)
                .and_then(|position| columns.binary_search(&position).ok());
            let cell = &mut cells[index.ok_or_else(|| fail(unknown_column(&table)))?];
            if std::mem::replace(cell, Cell::Json(value.get().to_owned())) != Cell::Absent {
                return Err(fail("the object names this column twice.".into()));
            }
        }
        rows.push((row, cells));
    }
    Ok(Sheet {
        file,
        table,
        columns,
        rows,
        maybe_decimal_comma: false,
    })
}
