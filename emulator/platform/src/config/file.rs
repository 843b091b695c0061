//! Finding the project's settings file, in any of the Supabase CLI's formats.

use jsonc_parser::ParseOptions;
use serde_json::Value as Json;
use toml::{Table, Value};

use crate::{FileProblem, Folder};

const TOML: &str = "config.toml";

/// Either of these is read in place of `config.toml`.
pub(super) const JSON_FILES: [&str; 2] = ["config.json", "config.jsonc"];

/// The file's name and what it holds, which is nothing if there is none.
pub(super) fn read(
    folder: &Folder,
    warnings: &mut Vec<FileProblem>,
) -> Result<(&'static str, Table), FileProblem> {
    let [plain, commented] = JSON_FILES;
    let (file, text) = match (folder.read_text(plain)?, folder.read_text(commented)?) {
        (None, None) => return Ok((TOML, folder.read_toml(TOML)?.unwrap_or_default())),
        (Some(text), None) => (plain, text),
        (None, Some(text)) => (commented, text),
        (Some(_), Some(_)) => {
            let message = format!("{commented} exists too. Keep one, and delete the other.");
            return Err(FileProblem::new(plain, message));
        }
    };
    if folder.read(TOML)?.is_some() {
        let message = format!("passed over, because {file} takes precedence.");
        warnings.push(FileProblem::new(TOML, message));
    }
    Ok((file, parse_json(file, &text)?))
}

/// JSON with comments and trailing commas, which the CLI allows under either name.
fn parse_json(file: &str, text: &str) -> Result<Table, FileProblem> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        ..ParseOptions::default()
    };
    let json: Json = jsonc_parser::parse_to_serde_value(text, &options).map_err(|error| {
        FileProblem::new(file, format!("{}. Correct this line.", error.kind()))
            .on_line(error.line_display())
    })?;
    match as_toml(json) {
        Some(Value::Table(table)) => Ok(table),
        _ => Err(FileProblem::new(file, "must hold a JSON object.")),
    }
}

/// Null counts as absent.
fn as_toml(json: Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => number.as_i64().map_or(number.as_f64()?.into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => Value::Array(items.into_iter().filter_map(as_toml).collect()),
        Json::Object(members) => {
            let members = members.into_iter();
            let present = members.filter_map(|(name, value)| Some((name, as_toml(value)?)));
            Value::Table(present.collect())
        }
    })
}
