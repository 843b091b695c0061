//! `rows/[schema.]table.csv` and `.json`.
//!
//! [`delimited`] and [`json`] read a file into a [`Sheet`]. [`cells`] turns each cell into the
//! text that Postgres reads, with [`numbers`] and [`dates`] settling a spreadsheet's spellings.
//! [`insert`] then writes all files in the caller's transaction, parents first.

mod cells;
mod dates;
mod delimited;
mod insert;
mod json;
mod numbers;
mod quoting;
mod statements;

use std::sync::Arc;

use emulator_engine::Session;
use emulator_engine::catalog::{Catalog, Relation, RelationKind};
use emulator_platform::{FileProblem, Folder};

use crate::failure::Result;

/// What a file says about one column of one row.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Cell {
    /// A JSON object lacks the key.
    Absent,
    /// A field of a delimited file.
    Field(String),
    /// A field that is two quotes, where others have none.
    EmptyText,
    /// A JSON value, as written.
    Json(String),
}

/// A file's rows, matched to the columns of its table.
struct Sheet {
    file: String,
    table: Arc<Relation>,
    /// Positions in the table.
    columns: Vec<usize>,
    /// Each row's number as its author sees it, and a cell for each of `columns`.
    rows: Vec<(usize, Vec<Cell>)>,
    /// Whether the delimiter leaves room for a decimal comma.
    maybe_decimal_comma: bool,
}

/// Loads every file of `rows/`.
pub fn load(session: &mut Session, folder: &Folder) -> Result<()> {
    let mut batches = Vec::new();
    // Spreadsheets leave lock files beside an open file.
    for name in folder
        .list("rows")?
        .iter()
        .filter(|name| !name.contains('/') && !name.starts_with(['.', '~']))
    {
        let file = format!("rows/{name}");
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let read = match extension.to_ascii_lowercase().as_str() {
            "csv" | "tsv" => delimited::read,
            "json" => json::read,
            "xlsx" | "xls" | "ods" | "numbers" => {
                return Err(FileProblem::new(
                    &file,
                    "is a workbook. Save the sheet as CSV, and move the workbook out of rows/.",
                )
                .into());
            }
            _ => continue,
        };
        let table = find_table(session.catalog(), stem).ok_or_else(|| {
            FileProblem::new(&file, format!("there is no table {stem}. Name the file <table>.{extension} or <schema>.<table>.{extension}."))
        })?;
        let text = folder.read_text(&file)?.unwrap_or_default();
        batches.push(cells::convert(read(file, table, &text)?, session)?);
    }
    insert::insert(session, batches)
}

/// The table that a file is named for. The Supabase dashboard adds `_rows` to the name.
fn find_table(catalog: &Catalog, stem: &str) -> Option<Arc<Relation>> {
    let (schema, name) = stem.split_once('.').unwrap_or(("public", stem));
    let names = [
        name.to_owned(),
        plain(name),
        name.trim_end_matches("_rows").to_owned(),
    ];
    let found = names
        .iter()
        .find_map(|name| catalog.relation_named(schema, name));
    found
        .filter(|relation| relation.kind == RelationKind::Table)
        .cloned()
}

/// The column that a heading names: exactly, or else the only one that differs from it in case,
/// spaces and punctuation alone.
fn find_column(table: &Relation, heading: &str) -> Option<usize> {
    let letters = |name: &str| plain(name).replace('_', "");
    table.column_position(heading).or_else(|| {
        let wanted = letters(heading);
        let mut alike = table
            .live_columns()
            .filter(|(_, column)| letters(&column.name) == wanted);
        alike
            .next()
            .filter(|_| alike.next().is_none())
            .map(|(position, _)| position)
    })
}

/// `Full Name` as `full_name`.
fn plain(name: &str) -> String {
    let words = name
        .split(|character: char| character.is_whitespace() || matches!(character, '_' | '-' | '.'));
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
        .to_lowercase()
}

/// Says that a heading names no column, and which there are.
fn unknown_column(table: &Relation) -> String {
    let names: Vec<&str> = table
        .live_columns()
        .map(|(_, column)| column.name.as_str())
        .collect();
    format!(
        "table {} has no such column. Its columns are {}.",
        table.name,
        names.join(", ")
    )
}
