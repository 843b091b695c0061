//! Paths and their parameters.

use emulator_engine::catalog::{Function, Relation, TriggerEvent, Volatility};
use serde_json::{Map, Value as Json, json};

use super::{MEDIA_TYPES, properties, split_comment};
use crate::schema::SchemaCache;

fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/parameters/{name}") })
}

fn definition(table: &Relation) -> Json {
    json!({ "$ref": format!("#/definitions/{}", table.name) })
}

fn text_parameter(name: &str, description: Option<&str>, place: &str) -> Json {
    json!({
        "name": name,
        "description": description,
        "required": false,
        "in": place,
        "type": "string",
    })
}

pub fn common_parameters() -> Map<String, Json> {
    const PAGING: &str = "Limiting and Pagination";
    let plain = [
        ("select", "select", "Filtering Columns", "query"),
        ("on_conflict", "on_conflict", "On Conflict", "query"),
        ("order", "order", "Ordering", "query"),
        ("range", "Range", PAGING, "header"),
        ("rangeUnit", "Range-Unit", PAGING, "header"),
        ("offset", "offset", PAGING, "query"),
        ("limit", "limit", PAGING, "query"),
    ];
    let returns = ["return=representation", "return=minimal", "return=none"];
    let resolutions = [
        "resolution=ignore-duplicates",
        "resolution=merge-duplicates",
    ];
    let preferences = [
        ("preferParams", Json::Null),
        ("preferReturn", json!(returns)),
        ("preferCount", json!(["count=none"])),
        (
            "preferPost",
            returns.into_iter().chain(resolutions).collect(),
        ),
    ];
    let mut parameters = Map::new();
    for (key, choices) in preferences {
        let mut parameter = text_parameter("Prefer", Some("Preference"), "header");
        parameter["enum"] = choices;
        parameters.insert(key.into(), parameter);
    }
    for (key, name, description, place) in plain {
        parameters.insert(key.into(), text_parameter(name, Some(description), place));
    }
    parameters
}

pub fn table_parameters(table: &Relation) -> impl Iterator<Item = (String, Json)> {
    let name = &table.name;
    let body = json!({
        "name": name,
        "description": name,
        "required": false,
        "in": "body",
        "schema": definition(table),
    });
    let filters = table.live_columns().map(move |(_, column)| {
        let filter = text_parameter(&column.name, column.comment.as_deref(), "query");
        (format!("rowFilter.{name}.{}", column.name), filter)
    });
    std::iter::once((format!("body.{name}"), body)).chain(filters)
}

pub fn root() -> Json {
    json!({ "get": {
        "tags": ["Introspection"],
        "summary": "OpenAPI description (this document)",
        "produces": ["application/openapi+json", "application/json"],
        "responses": { "200": { "description": "OK" } },
    } })
}

fn operation(tag: &str, comment: Option<&str>, parameters: Vec<Json>, responses: Json) -> Json {
    let (summary, description) = split_comment(comment);
    json!({
        "tags": [tag],
        "summary": summary,
        "description": description,
        "parameters": parameters,
        "responses": responses,
    })
}

pub fn table(cache: &SchemaCache, table: &Relation) -> Json {
    let body = format!("body.{}", table.name);
    let with = |filtered: bool, names: &[&str], responses| {
        let filters = table_parameters(table)
            .skip(1)
            .filter(|_| filtered)
            .map(|(key, _)| reference(&key));
        let parameters = filters
            .chain(names.iter().map(|name| reference(name)))
            .collect();
        operation(&table.name, table.comment.as_deref(), parameters, responses)
    };
    let rows = json!({
        "200": { "description": "OK", "schema": { "type": "array", "items": definition(table) } },
        "206": { "description": "Partial Content" },
    });
    let mut path = json!({});
    path["get"] = with(
        true,
        &[
            "select",
            "order",
            "range",
            "rangeUnit",
            "offset",
            "limit",
            "preferCount",
        ],
        rows,
    );
    let events = [
        TriggerEvent::Insert,
        TriggerEvent::Update,
        TriggerEvent::Delete,
    ];
    if events.into_iter().any(|event| cache.accepts(table, event)) {
        let (created, empty) = (
            json!({ "201": { "description": "Created" } }),
            json!({ "204": { "description": "No Content" } }),
        );
        path["post"] = with(false, &[&body, "select", "preferPost"], created);
        path["delete"] = with(true, &["preferReturn"], empty.clone());
        path["patch"] = with(true, &[&body, "preferReturn"], empty);
    }
    path
}

pub fn function(cache: &SchemaCache, function: &Function) -> Json {
    let with = |parameters| {
        let (tag, responses) = (
            format!("(rpc) {}", function.name),
            json!({ "200": { "description": "OK" } }),
        );
        let mut operation = operation(&tag, function.comment.as_deref(), parameters, responses);
        operation["produces"] = json!(MEDIA_TYPES[..3]);
        operation
    };
    let body = json!({
        "name": "args",
        "required": true,
        "in": "body",
        "schema": properties::arguments(cache, function),
    });
    let in_query = function.inputs().map(|input| {
        let mut parameter = text_parameter(input.name.as_deref().unwrap_or(""), None, "query");
        let mut typed = properties::typed(&cache.type_name(input.ty));
        parameter["required"] = input.default.is_none().into();
        parameter["format"] = typed["format"].take();
        if typed["type"].as_str().is_some_and(|kind| kind != "array") {
            parameter["type"] = typed["type"].take();
        }
        parameter
    });
    let get = (function.volatility != Volatility::Volatile).then(|| with(in_query.collect()));
    json!({ "get": get, "post": with(vec![body, reference("preferParams")]) })
}
