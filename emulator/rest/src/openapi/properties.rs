//! Columns and arguments as Swagger schemas.

use emulator_engine::Session;
use emulator_engine::catalog::{Column, Function, Relation};
use emulator_types::Type;
use serde_json::{Map, Value as Json, json};

use crate::schema::SchemaCache;

fn json_type(sql_type: &str) -> Option<&'static str> {
    Some(match sql_type {
        "boolean" => "boolean",
        "smallint" | "integer" | "bigint" => "integer",
        "numeric" | "real" | "double precision" => "number",
        "json" | "jsonb" => return None,
        _ if sql_type.ends_with("[]") => "array",
        _ => "string",
    })
}

pub fn typed(sql_type: &str) -> Json {
    let format = match sql_type {
        "smallint" | "integer" => "int32",
        "bigint" => "int64",
        other => other,
    };
    let items = sql_type
        .strip_suffix("[]")
        .map(|element| json!({ "type": json_type(element) }));
    json!({ "format": format, "type": json_type(sql_type), "items": items })
}

fn object(description: Option<&str>, properties: Map<String, Json>, required: Vec<&str>) -> Json {
    let required = (!required.is_empty()).then_some(required);
    json!({
        "description": description,
        "required": required,
        "properties": properties,
        "type": "object",
    })
}

pub fn table(session: &mut Session, cache: &SchemaCache, table: &Relation) -> Json {
    let columns = || table.live_columns().map(|(_, column)| column);
    let properties =
        columns().map(|column| (column.name.clone(), property(session, cache, table, column)));
    let required = columns()
        .filter(|column| column.not_null)
        .map(|column| column.name.as_str());
    object(
        table.comment.as_deref(),
        properties.collect(),
        required.collect(),
    )
}

pub fn arguments(cache: &SchemaCache, function: &Function) -> Json {
    let name = |name: &Option<String>| name.clone().unwrap_or_default();
    let properties = function
        .inputs()
        .map(|input| (name(&input.name), typed(&cache.type_name(input.ty))));
    let required = function.inputs().filter(|input| input.default.is_none());
    let required = required.map(|input| input.name.as_deref().unwrap_or(""));
    object(
        function.comment.as_deref(),
        properties.collect(),
        required.collect(),
    )
}

fn property(session: &mut Session, cache: &SchemaCache, table: &Relation, column: &Column) -> Json {
    let (ty, typmod) = cache.catalog.base_type(column.ty, column.typmod);
    let sql_type = cache.type_name(ty);
    let labels = cache.catalog.user_type(ty).and_then(|user| user.labels());
    let default = column
        .default
        .as_ref()
        .and_then(|default| session.deparse(default).ok());
    let mut property = typed(&sql_type);
    property["description"] = description(cache, table, column).into();
    property["enum"] = labels
        .map(|labels| {
            labels
                .iter()
                .map(|label| label.label.as_str())
                .collect::<Json>()
        })
        .into();
    property["maxLength"] = ([Type::VARCHAR, Type::BPCHAR].contains(&ty) && typmod >= 4)
        .then(|| typmod - 4)
        .into();
    property["default"] = match default {
        Some(text) if json_type(&sql_type) == Some("string") => {
            let literal = text
                .strip_prefix('\'')
                .and_then(|rest| rest.rsplit_once("'::"));
            literal.map_or(text.as_str(), |(literal, _)| literal).into()
        }
        text => text
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default(),
    };
    property
}

/// The column's comment, and the notes on keys that tools read.
fn description(cache: &SchemaCache, table: &Relation, column: &Column) -> Option<String> {
    let mut notes = String::new();
    if cache.primary_key(table).contains(&column.name) {
        notes.push_str("\nThis is a Primary Key.<pk/>");
    }
    let keys =
        cache
            .relationships(table)
            .iter()
            .filter_map(|key| match &key.held_key()?.columns[..] {
                [(near, far)] if *near == column.name && key.target.schema == table.schema => {
                    Some((&key.target, far))
                }
                _ => None,
            });
    if let Some((target, far)) = keys.min_by_key(|(target, _)| target.query.is_some()) {
        let name = &target.name;
        notes += &format!(
            "\nThis is a Foreign Key to `{name}.{far}`.<fk table='{name}' column='{far}'/>"
        );
    }
    match &column.comment {
        _ if notes.is_empty() => column.comment.clone(),
        Some(comment) => Some(format!("{comment}\n\nNote:{notes}")),
        None => Some(format!("Note:{notes}")),
    }
}
