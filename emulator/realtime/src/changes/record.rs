//! The JSON of a change, as one role may see it.

use std::fmt::Write;

use emulator_engine::catalog::{Catalog, Oid, Privileges, Relation, ReplicaIdentity};
use emulator_engine::{Change, ChangeKind, Commit};
use emulator_types::{BareEnv, Value, write_json};
use serde_json::json;

/// Of a larger change, only the short values are sent.
const MAX_RECORD_BYTES: usize = 1024 * 1024;
const MAX_SHORT_VALUE_BYTES: usize = 64;

pub fn keyword(kind: ChangeKind) -> &'static str {
    match kind {
        ChangeKind::Insert => "INSERT",
        ChangeKind::Update => "UPDATE",
        ChangeKind::Delete => "DELETE",
    }
}

pub fn primary_key(table: &Relation) -> &[usize] {
    table.primary_key().map_or(&[], |key| &key.columns)
}

/// Whether Postgres would log this column's old value.
pub fn in_replica_identity(table: &Relation, column: usize) -> bool {
    match table.replica_identity {
        ReplicaIdentity::Default => primary_key(table).contains(&column),
        ReplicaIdentity::Full => true,
        ReplicaIdentity::Nothing => false,
        ReplicaIdentity::Index(index) => table
            .index(index)
            .and_then(|index| index.columns())
            .is_some_and(|columns| columns.contains(&column)),
    }
}

/// Why a role gets an error in place of a table's inserts and updates.
pub fn obstacle(catalog: &Catalog, table: &Relation, role: Oid) -> Option<&'static str> {
    match primary_key(table) {
        [] => Some("Error 400: Bad Request, no primary key"),
        key if key.iter().all(|column| {
            catalog.has_column_privilege(role, table, *column, Privileges::SELECT)
        }) =>
        {
            None
        }
        _ => Some("Error 401: Unauthorized"),
    }
}

/// The `data` of a `postgres_changes` message.
pub fn data(
    commit: &Commit,
    table: &Relation,
    change: &Change,
    role: Oid,
    selected: Option<&[String]>,
) -> String {
    let catalog = &commit.catalog;
    let (schema, name) = (json!(catalog.schema_name(table.schema)), json!(table.name));
    let mut data = format!(
        r#"{{"schema":{schema},"table":{name},"type":"{}""#,
        keyword(change.kind)
    );
    let deleted = change.kind == ChangeKind::Delete;
    if !deleted && let Some(error) = obstacle(catalog, table, role) {
        let old = if change.old.is_some() {
            r#""old_record":{},"#
        } else {
            ""
        };
        return format!(
            r#"{data},"commit_timestamp":null,"columns":[],"record":{{}},{old}"errors":["{error}"]}}"#
        );
    }
    let key = primary_key(table);
    let shown: Vec<usize> = table
        .live_columns()
        .map(|(position, _)| position)
        .filter(|position| {
            selected.is_none_or(|selected| {
                selected.contains(&table.columns[*position].name) || key.contains(position)
            })
        })
        .filter(|position| catalog.has_column_privilege(role, table, *position, Privileges::SELECT))
        .collect();
    // Row security cannot be tried on a row that is gone, so only its key is told.
    let old_shown = |position: &usize| {
        in_replica_identity(table, *position)
            && (!deleted || !table.row_security || key.contains(position))
    };
    let records = [
        (
            "record",
            change
                .new
                .as_ref()
                .map(|row| fields(row, shown.iter().copied())),
        ),
        (
            "old_record",
            change
                .old
                .as_ref()
                .map(|row| fields(row, shown.iter().copied().filter(old_shown))),
        ),
    ];
    let size: usize = records
        .iter()
        .flat_map(|(_, fields)| fields.iter().flatten())
        .map(|(_, text)| text.len())
        .sum();
    let too_large = size > MAX_RECORD_BYTES;
    for (label, fields) in records {
        let Some(fields) = fields else { continue };
        let kept = fields
            .iter()
            .filter(|(_, text)| !too_large || text.len() <= MAX_SHORT_VALUE_BYTES);
        let members: Vec<_> = kept
            .map(|(position, text)| format!("{}:{text}", json!(table.column_name(*position))))
            .collect();
        let _ = write!(data, r#","{label}":{{{}}}"#, members.join(","));
    }
    let columns: Vec<_> = shown
        .iter()
        .map(|position| describe_column(catalog, table, *position))
        .collect();
    let errors = if too_large {
        r#"["Error 413: Payload Too Large"]"#
    } else {
        "null"
    };
    let time = jiff::Timestamp::from_microsecond(commit.time).unwrap_or_default();
    format!(
        r#"{data},"commit_timestamp":"{time:.3}","columns":{},"errors":{errors}}}"#,
        json!(columns)
    )
}

fn fields(row: &[Value], positions: impl Iterator<Item = usize>) -> Vec<(usize, String)> {
    let field = |position: usize| {
        let mut text = String::new();
        write_json(
            row.get(position).unwrap_or(&Value::Null),
            &BareEnv,
            &mut text,
        );
        (position, text)
    };
    positions.map(field).collect()
}

fn describe_column(catalog: &Catalog, table: &Relation, position: usize) -> serde_json::Value {
    let column = &table.columns[position];
    let built_in = column.ty.info().map(|info| info.name);
    json!({"name": column.name, "type": built_in.or_else(|| Some(&catalog.user_type(column.ty)?.name))})
}
