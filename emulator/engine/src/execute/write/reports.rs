//! The details of constraint violations. As in Postgres, they show no value that the role could
//! not have selected.

use emulator_syntax::quote_identifier;
use emulator_types::{Error, Result, Value, print};

use super::conflicts::key_value;
use crate::catalog::{KeySource, Privileges, Relation};
use crate::execute::Runtime;

/// A failing row's values are cut to this many bytes.
const MAX_FIELD: usize = 64;

/// Names the table in an error's fields.
pub(super) fn about(error: Error, session: &dyn Runtime, table: &Relation) -> Error {
    error
        .with_schema(session.catalog().schema_name(table.schema))
        .with_table(&table.name)
}

/// Whether the role may read a column of any row, or with `None` all columns.
pub(super) fn may_show(session: &dyn Runtime, table: &Relation, column: Option<usize>) -> bool {
    let (catalog, role) = (session.catalog(), session.current_role());
    let root = catalog
        .relation(table.oid)
        .map_or(table, |table| catalog.partition_root(table));
    catalog.bypasses_row_security(role, root)
        && match column {
            Some(column) => catalog.has_column_privilege(role, root, column, Privileges::SELECT),
            None => catalog.has_table_privilege(role, root, Privileges::SELECT),
        }
}

fn show(value: &Value, session: &dyn Runtime) -> String {
    if value.is_null() {
        "null".to_owned()
    } else {
        print(value, session)
    }
}

/// `(a, b)=(1, 2)`.
pub(super) fn key_text<'a>(
    session: &dyn Runtime,
    names: &[String],
    values: impl Iterator<Item = &'a Value>,
) -> String {
    let values: Vec<_> = values.map(|value| show(value, session)).collect();
    format!("({})=({})", names.join(", "), values.join(", "))
}

/// The text of a row's key in an index or partition key, if the role may see it.
pub(super) fn describe_key<'a>(
    session: &mut dyn Runtime,
    table: &Relation,
    keys: impl Iterator<Item = &'a KeySource>,
    row: &[Value],
) -> Result<Option<String>> {
    let (mut names, mut values) = (Vec::new(), Vec::new());
    for key in keys {
        if !may_show(session, table, key.column()) {
            return Ok(None);
        }
        names.push(match key {
            KeySource::Column(position) => {
                quote_identifier(table.column_name(*position)).into_owned()
            }
            KeySource::Expression(expression) => expression.deparse(session)?,
        });
        values.push(key_value(session, key, row)?);
    }
    Ok(Some(key_text(session, &names, values.iter())))
}

/// Adds the table, and a detail made from the row's key.
pub(super) fn with_key<'a>(
    mut error: Error,
    session: &mut dyn Runtime,
    table: &Relation,
    keys: impl Iterator<Item = &'a KeySource>,
    row: &[Value],
    detail: impl FnOnce(String) -> String,
) -> Error {
    error.detail = describe_key(session, table, keys, row)
        .ok()
        .flatten()
        .map(detail);
    about(error, session, table)
}

/// Adds the table, and "Failing row contains ...".
pub(super) fn with_failing_row(
    mut error: Error,
    session: &dyn Runtime,
    table: &Relation,
    row: &[Value],
) -> Error {
    let shown = table
        .live_columns()
        .filter(|(position, _)| may_show(session, table, Some(*position)));
    let (names, values): (Vec<_>, Vec<_>) = shown
        .map(|(position, column)| {
            let mut text = show(row.get(position).unwrap_or(&Value::Null), session);
            if text.len() > MAX_FIELD {
                text.replace_range(text.floor_char_boundary(MAX_FIELD).., "...");
            }
            (column.name.as_str(), text)
        })
        .unzip();
    if may_show(session, table, None) {
        error.detail = Some(format!("Failing row contains ({}).", values.join(", ")));
    } else if !names.is_empty() {
        error.detail = Some(format!(
            "Failing row contains ({}) = ({}).",
            names.join(", "),
            values.join(", ")
        ));
    }
    about(error, session, table)
}
